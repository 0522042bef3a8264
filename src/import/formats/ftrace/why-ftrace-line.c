/* The start of a line: "task-tid (pid) [cpu] flags time:" from ftrace, "task pid/tid [cpu] time:"
 * from perf. A task's name can hold anything, so the line is read outwards from the CPU. */
#include "why-ftrace-line.h"

#include "why-text.h"

#define FRACTION_DIGITS 9
#define MAX_FLAGS 8
#define MAX_ID_CHARS 12

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static inline void trim_end(WhyChars *chars)
{
    while (chars->end > chars->at && is_blank(chars->end[-1]))
        chars->end--;
}

WhyChars why_ftrace_take_line(WhyChars *text)
{
    const char *stop = memchr(text->at, '\n', why_chars_len(*text));
    WhyChars line = {text->at, stop ? stop : text->end};
    text->at = stop ? stop + 1 : text->end;
    why_chars_take(&line, WHY_LITERAL(WHY_BYTE_ORDER_MARK));
    trim_end(&line);
    why_chars_skip_blanks(&line);
    return line;
}

bool why_ftrace_take_seconds(WhyChars *rest, WhyTime *time)
{
    WhyChars after = *rest;
    uint64_t seconds;
    if (!why_chars_take_number(&after, &seconds) || why_chars_len(after) < 2 ||
        (*after.at != '.' && *after.at != ',') || !why_is_digit(after.at[1]))
        return false;
    static const WhyTime scales[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                     10000,      1000,      100,      10,      1};
    WhyTime fraction = 0;
    int digits = 0;
    for (after.at++; after.at < after.end && why_is_digit(*after.at); after.at++) {
        if (digits < FRACTION_DIGITS) {
            fraction = fraction * 10 + (*after.at - '0');
            digits++;
        }
    }
    *time = seconds < WHY_TIME_LIMIT / WHY_SECOND
                ? (WhyTime)seconds * WHY_SECOND + fraction * scales[digits]
                : WHY_TIME_NONE;
    *rest = after;
    return true;
}

static inline bool take_time(WhyChars *rest, WhyFtraceHeader *header)
{
    WhyChars after = *rest;
    uint64_t ticks;
    header->counts_ticks = !why_ftrace_take_seconds(&after, &header->time);
    if (header->counts_ticks) {
        if (!why_chars_take_number(&after, &ticks))
            return false;
        header->time = ticks < WHY_TIME_LIMIT ? (WhyTime)ticks : WHY_TIME_NONE;
    }
    if (!why_chars_take(&after, WHY_LITERAL(":")))
        return false;
    *rest = after;
    return true;
}

static WhySchedContext context_of_flags(WhyChars flags)
{
    /* The third flag is the context, or the fourth where a real-time kernel adds one for lazy
     * preemption. */
    for (const char *flag = flags.at + 2; flag < flags.end && flag < flags.at + 4; flag++) {
        if (*flag == 'h' || *flag == 'H' || *flag == 'z' || *flag == 'Z')
            return WHY_CONTEXT_IRQ;
        if (*flag == 's')
            return WHY_CONTEXT_SOFTIRQ;
    }
    return WHY_CONTEXT_TASK;
}

static inline bool parse_after_cpu(WhyChars rest, WhyFtraceHeader *header)
{
    why_chars_skip_blanks(&rest);
    header->context = WHY_CONTEXT_NONE;
    if (!take_time(&rest, header)) {
        WhyChars flags = {rest.at, rest.at};
        while (flags.end < rest.end && !is_blank(*flags.end) && why_chars_len(flags) < MAX_FLAGS)
            flags.end++;
        rest.at = flags.end;
        why_chars_skip_blanks(&rest);
        if (why_chars_len(flags) < 4 || rest.at == flags.end || !take_time(&rest, header))
            return false;
        header->context = context_of_flags(flags);
    }
    why_chars_skip_blanks(&rest);
    header->rest = rest;
    return true;
}

/* Takes an id off the end. perf gives -1 for a thread that has just died. */
static inline bool take_last_id(WhyChars *front, int32_t *id)
{
    WhyChars digits = {front->end, front->end};
    while (digits.at > front->at && why_is_digit(digits.at[-1]))
        digits.at--;
    front->end = digits.at;
    if (!why_chars_take_id(&digits, id))
        return false;
    if (*id == 1 && why_chars_len(*front) >= 2 && front->end[-1] == '-' &&
        (front->end[-2] == ' ' || front->end[-2] == '/')) {
        *id = WHY_SCHED_NOBODY;
        front->end--;
    }
    return true;
}

static inline bool parse_before_cpu(WhyChars front, WhyFtraceHeader *header)
{
    header->pid = WHY_SCHED_NOBODY;
    trim_end(&front);
    if (front.end > front.at && front.end[-1] == ')') {
        WhyChars tail = {front.end - MIN(why_chars_len(front), MAX_ID_CHARS), front.end};
        WhyChars pid;
        if (!why_chars_take_last(&tail, '(', &pid))
            return false;
        why_chars_skip_blanks(&pid);
        why_chars_take_id(&pid, &header->pid);
        front.end = tail.end;
        trim_end(&front);
    }
    if (!take_last_id(&front, &header->tid))
        return false;
    const char separator = front.end > front.at ? *--front.end : ' ';
    header->from_perf = separator != '-';
    if (separator == '/' ? !take_last_id(&front, &header->pid)
                         : separator != '-' && !is_blank(separator))
        return false;
    trim_end(&front);
    const bool unknown =
        front.end > front.at &&
        (header->from_perf ? *front.at == ':' : *front.at == '<' && front.end[-1] == '>');
    header->task = unknown ? (WhyChars){front.at, front.at} : front;
    return true;
}

/* Whether `rest` begins with "[period] name:", where a name may hold colons, or "PERF_RECORD_". */
static bool begins_with_perf_event(WhyChars rest)
{
    uint64_t period;
    why_chars_take_number(&rest, &period);
    why_chars_skip_blanks(&rest);
    const WhyChars name = why_chars_take_word(&rest);
    return (why_chars_len(name) > 1 && name.end[-1] == ':') ||
           why_chars_begins(name, WHY_LITERAL("PERF_RECORD_"));
}

/* perf prints no CPU when it records a single program. Such a line is read outwards from the
 * time. */
static bool parse_without_cpu(WhyChars line, WhyFtraceHeader *header)
{
    header->cpu = WHY_SCHED_NOBODY;
    for (const char *colon = line.at; (colon = memchr(colon, ':', line.end - colon)); colon++) {
        const char *time = colon;
        while (time > line.at && (why_is_digit(time[-1]) || time[-1] == '.' || time[-1] == ','))
            time--;
        if (time > line.at && time < colon && is_blank(time[-1]) &&
            parse_after_cpu((WhyChars){time, line.end}, header) && !header->counts_ticks &&
            begins_with_perf_event(header->rest) &&
            parse_before_cpu((WhyChars){line.at, time}, header) && header->from_perf)
            return true;
    }
    return false;
}

bool why_ftrace_parse_header(WhyChars line, WhyFtraceHeader *header)
{
    /* A comment is no event, whatever it holds. The blank matters, as a task's name can begin with
     * "#". */
    if (why_chars_begins(line, WHY_LITERAL("# ")))
        return false;
    for (const char *bracket = line.at; (bracket = memchr(bracket, '[', line.end - bracket));
         bracket++) {
        WhyChars rest = {bracket + 1, line.end};
        if (why_chars_take_id(&rest, &header->cpu) && why_chars_take(&rest, WHY_LITERAL("]")) &&
            parse_after_cpu(rest, header) && parse_before_cpu((WhyChars){line.at, bracket}, header))
            return true;
    }
    return parse_without_cpu(line, header);
}

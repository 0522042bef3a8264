/* Taking a line apart in place. */
#pragma once

#include "why-sched-builder.h"

typedef struct {
    const char *at;
    const char *end;
} WhyChars;

#define WHY_LITERAL(text) ((WhyChars){text, &(text)[sizeof(text) - 1]})

static inline size_t why_chars_len(WhyChars chars)
{
    return chars.end - chars.at;
}

static inline bool why_chars_begins(WhyChars chars, WhyChars part)
{
    return why_chars_len(chars) >= why_chars_len(part) &&
           memcmp(chars.at, part.at, why_chars_len(part)) == 0;
}

static inline bool why_chars_equal(WhyChars a, WhyChars b)
{
    return why_chars_len(a) == why_chars_len(b) && why_chars_begins(a, b);
}

static inline bool why_is_ascii_without_nul(const uint8_t *text, size_t len)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t seen = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= len; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        seen |= word | (word - ones);
    }
    for (; at < len; at++)
        seen |= text[at] | (uint8_t)(text[at] - 1);
    return !(seen & ones << 7);
}

/* The calls that take something off the front leave `rest` alone when they are false. */

static inline bool why_chars_take(WhyChars *rest, WhyChars part)
{
    const bool found = why_chars_begins(*rest, part);
    rest->at += found ? why_chars_len(part) : 0;
    return found;
}

static inline void why_chars_skip_blanks(WhyChars *rest)
{
    while (rest->at < rest->end && (*rest->at == ' ' || *rest->at == '\t'))
        rest->at++;
}

/* Takes all up to a blank or the end, and the blanks after it. */
static inline WhyChars why_chars_take_word(WhyChars *rest)
{
    WhyChars word = {rest->at, rest->at};
    while (word.end < rest->end && *word.end != ' ' && *word.end != '\t')
        word.end++;
    rest->at = word.end;
    why_chars_skip_blanks(rest);
    return word;
}

static inline bool why_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool why_chars_take_number(WhyChars *rest, uint64_t *number)
{
    const char *at = rest->at;
    uint64_t value = 0;
    for (; at < rest->end && why_is_digit(*at); at++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *at - '0', &value))
            return false;
    if (at == rest->at)
        return false;
    rest->at = at;
    *number = value;
    return true;
}

static inline bool why_chars_take_id(WhyChars *rest, int32_t *id)
{
    WhyChars after = *rest;
    uint64_t number;
    if (!why_chars_take_number(&after, &number) || number > INT32_MAX)
        return false;
    *rest = after;
    *id = (int32_t)number;
    return true;
}

/* Takes all up to the first `mark`, and the mark. `before` may be NULL. */
static inline bool why_chars_take_until(WhyChars *rest, WhyChars mark, WhyChars *before)
{
    /* What is looked for is near, where this beats the set-up of memmem(). */
    for (const char *at = rest->at; (size_t)(rest->end - at) >= why_chars_len(mark); at++) {
        if (at[why_chars_len(mark) - 1] != mark.end[-1] ||
            memcmp(at, mark.at, why_chars_len(mark)) != 0)
            continue;
        if (before)
            *before = (WhyChars){rest->at, at};
        rest->at = at + why_chars_len(mark);
        return true;
    }
    return false;
}

/* Takes all up to `stop` or the end, and `stop`. */
static inline WhyChars why_chars_take_field(WhyChars *rest, char stop)
{
    WhyChars field = {rest->at, rest->at};
    while (field.end < rest->end && *field.end != stop)
        field.end++;
    rest->at = field.end + (field.end < rest->end);
    return field;
}

/* Takes all from the last `mark` on off the end. */
static inline bool why_chars_take_last(WhyChars *rest, char mark, WhyChars *after)
{
    const char *found = memrchr(rest->at, mark, why_chars_len(*rest));
    if (!found)
        return false;
    *after = (WhyChars){found + 1, rest->end};
    rest->end = found;
    return true;
}

/* What every event's line begins with. */
typedef struct {
    /* Empty where the tracer did not know it. */
    WhyChars task;
    /* The ids and the CPU may be WHY_SCHED_NOBODY. */
    int32_t tid;
    int32_t pid;
    int32_t cpu;
    /* WHY_TIME_NONE if out of range. */
    WhyTime time;
    WhySchedContext context;
    bool counts_ticks;
    bool from_perf;
    WhyChars rest;
} WhyFtraceHeader;

bool why_ftrace_parse_header(WhyChars line, WhyFtraceHeader *header);
/* Takes seconds with a fraction. */
bool why_ftrace_take_seconds(WhyChars *rest, WhyTime *time);
/* Takes a line off the front, and gives it without its line break or what is blank at its ends. */
WhyChars why_ftrace_take_line(WhyChars *text);

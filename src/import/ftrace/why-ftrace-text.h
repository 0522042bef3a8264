/* Taking a line apart in place. */
#pragma once

#include "why-sched-builder.h"

typedef struct {
    const char *at;
    const char *end;
} WhySpan;

#define WHY_LITERAL(text) ((WhySpan){text, &(text)[sizeof(text) - 1]})

static inline size_t why_span_len(WhySpan span)
{
    return span.end - span.at;
}

static inline bool why_span_begins(WhySpan span, WhySpan part)
{
    return why_span_len(span) >= why_span_len(part) &&
           memcmp(span.at, part.at, why_span_len(part)) == 0;
}

static inline bool why_span_equal(WhySpan a, WhySpan b)
{
    return why_span_len(a) == why_span_len(b) && why_span_begins(a, b);
}

/* The calls that take something off the front leave `rest` alone when they are false. */

static inline bool why_span_take(WhySpan *rest, WhySpan part)
{
    const bool found = why_span_begins(*rest, part);
    rest->at += found ? why_span_len(part) : 0;
    return found;
}

static inline void why_span_skip_blanks(WhySpan *rest)
{
    while (rest->at < rest->end && (*rest->at == ' ' || *rest->at == '\t'))
        rest->at++;
}

static inline bool why_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool why_span_take_number(WhySpan *rest, uint64_t *number)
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

static inline bool why_span_take_id(WhySpan *rest, int32_t *id)
{
    WhySpan after = *rest;
    uint64_t number;
    if (!why_span_take_number(&after, &number) || number > INT32_MAX)
        return false;
    *rest = after;
    *id = (int32_t)number;
    return true;
}

/* Takes all up to the first `mark`, and the mark. `before` may be NULL. */
static inline bool why_span_take_until(WhySpan *rest, WhySpan mark, WhySpan *before)
{
    /* What is looked for is near, where this beats the set-up of memmem(). */
    for (const char *at = rest->at; (size_t)(rest->end - at) >= why_span_len(mark); at++) {
        if (memcmp(at, mark.at, why_span_len(mark)) != 0)
            continue;
        if (before)
            *before = (WhySpan){rest->at, at};
        rest->at = at + why_span_len(mark);
        return true;
    }
    return false;
}

/* Takes all up to `stop` or the end, and `stop`. */
static inline WhySpan why_span_take_field(WhySpan *rest, char stop)
{
    WhySpan field = {rest->at, rest->at};
    while (field.end < rest->end && *field.end != stop)
        field.end++;
    rest->at = field.end + (field.end < rest->end);
    return field;
}

/* Takes all from the last `mark` on off the end. */
static inline bool why_span_take_last(WhySpan *rest, char mark, WhySpan *after)
{
    const char *found = memrchr(rest->at, mark, why_span_len(*rest));
    if (!found)
        return false;
    *after = (WhySpan){found + 1, rest->end};
    rest->end = found;
    return true;
}

/* What every event's line begins with. */
typedef struct {
    /* Empty where the tracer did not know it. */
    WhySpan task;
    /* The ids may be WHY_SCHED_NOBODY. */
    int32_t tid;
    int32_t pid;
    int32_t cpu;
    /* WHY_TIME_NONE if out of range. */
    WhyTime time;
    WhySchedContext context;
    bool counts_ticks;
    bool from_perf;
    WhySpan rest;
} WhyFtraceHeader;

bool why_ftrace_parse_header(WhySpan line, WhyFtraceHeader *header);
/* Takes seconds with a fraction. */
bool why_ftrace_take_seconds(WhySpan *rest, WhyTime *time);
/* Takes a line off the front, and gives it without its line break or what is blank at its ends. */
WhySpan why_ftrace_take_line(WhySpan *text);

/* Times are whole nanoseconds. Nothing here passes through a double, and only what people read or
 * type follows the locale. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef int64_t WhyTime;

#define WHY_TIME_NONE INT64_MIN
/* Times from files lie strictly within plus and minus this (146 years), so any two subtract. */
#define WHY_TIME_LIMIT (INT64_C(1) << 62)
#define WHY_MICROSECOND INT64_C(1000)
#define WHY_MILLISECOND INT64_C(1000000)
#define WHY_SECOND INT64_C(1000000000)

typedef struct {
    WhyTime start;
    WhyTime end;
} WhyRange;

#define WHY_RANGE_ALL ((WhyRange){0, INT64_MAX})

/* Whether the spans share time; a moment counts when it lies in the range, ends included. */
static inline bool why_range_overlaps(WhyRange range, WhyTime start, WhyTime end)
{
    return start == end ? start >= range.start && start <= range.end
                        : start < range.end && end > range.start;
}

/* The part of a span inside a range; empty if there is none. */
static inline WhyRange why_range_clip(WhyRange span, WhyRange range)
{
    const WhyTime start = MAX(span.start, range.start);
    return (WhyRange){start, MAX(MIN(span.end, range.end), start)};
}

static inline WhyTime why_time_add_saturating(WhyTime a, WhyTime b)
{
    WhyTime sum;
    if (__builtin_add_overflow(a, b, &sum))
        return b > 0 ? INT64_MAX : INT64_MIN + 1;
    return sum;
}

/* Reads a decimal number, exponent allowed, times ten to the power `scale`, rounded to the nearest
 * whole. Returns its end, or NULL if there is no number. One beyond the limit gives WHY_TIME_NONE.
 */
const char *why_time_scan(const char *text, int scale, WhyTime *time);
/* Reads a number with a unit: "250us", "16.6ms", "1200ns", "2s". */
bool why_time_parse(const char *typed, WhyTime *time, GError **error);

/* Returned by value, so that `why_time_brief(t).text` works as an argument. */
typedef struct {
    char text[40];
} WhyShortText;

/* A comma where LC_NUMERIC has one, and else a point. */
char why_decimal_mark(void);
/* Four significant digits: "16.65 ms". */
WhyShortText why_time_brief(WhyTime time);
/* Every digit down to `step`, in the unit that suits `magnitude`: "1.250 300 s". */
WhyShortText why_time_to_step(WhyTime time, WhyTime magnitude, WhyTime step);
/* Every digit that matters. */
WhyShortText why_time_exact(WhyTime time);
/* Every digit that matters, as why_time_parse() and a shell take it: "-1.2503s". */
WhyShortText why_time_typed(WhyTime time);
/* Brief, with its sign: "+22 ms". */
WhyShortText why_time_signed(WhyTime time);

/* Times are whole nanoseconds. Nothing here passes through a double, and only what people read or
 * type follows the locale. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef int64_t WhyTime;

#define WHY_TIME_NONE INT64_MIN
/* Times from files lie strictly within ± this (146 years), so a difference cannot overflow. */
#define WHY_TIME_LIMIT (INT64_C(1) << 62)
#define WHY_MICROSECOND INT64_C(1000)
#define WHY_MILLISECOND INT64_C(1000000)
#define WHY_SECOND INT64_C(1000000000)

typedef struct {
    WhyTime start;
    WhyTime end;
} WhyRange;

#define WHY_RANGE_ALL ((WhyRange){0, INT64_MAX})

/* Whether `start` to `end` shares time with the range. An instant does if it lies in the range,
 * ends included. */
static inline bool why_range_overlaps(WhyRange range, WhyTime start, WhyTime end)
{
    return start == end ? start >= range.start && start <= range.end
                        : start < range.end && end > range.start;
}

/* The part of `range` that lies within `bounds`; empty if there is none. */
static inline WhyRange why_range_clip(WhyRange range, WhyRange bounds)
{
    const WhyTime start = MAX(range.start, bounds.start);
    return (WhyRange){start, MAX(MIN(range.end, bounds.end), start)};
}

/* The least range that holds both. */
static inline WhyRange why_range_span_both(WhyRange a, WhyRange b)
{
    return (WhyRange){MIN(a.start, b.start), MAX(a.end, b.end)};
}

static inline WhyTime why_time_add_saturating(WhyTime a, WhyTime b)
{
    WhyTime sum;
    if (__builtin_add_overflow(a, b, &sum))
        return b > 0 ? INT64_MAX : INT64_MIN + 1;
    return sum;
}

/* As g_ascii_isdigit(), without its table, for the loops that read every number of a capture. */
static inline bool why_is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* Reads a decimal number, exponent allowed, times ten to the power `scale`, rounded to the nearest
 * whole. Returns its end, or NULL if there is no number. A value that reaches WHY_TIME_LIMIT
 * becomes WHY_TIME_NONE. */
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
/* Every digit up to the last that is not 0, for reading: "1.250 300 s". */
WhyShortText why_time_exact(WhyTime time);
/* The exact time as why_time_parse() and a shell take it: "-1.2503s". */
WhyShortText why_time_typed(WhyTime time);
/* As why_time_brief(), always with a sign: "+22 ms". */
WhyShortText why_time_signed(WhyTime time);

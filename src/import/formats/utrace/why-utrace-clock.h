/* Turns a capture's cycles into nanoseconds since its start, rounded down, exactly. */
#pragma once

#include "why-time.h"

typedef struct {
    uint64_t start;
    /* Cycles a second; 0 until it is known. */
    uint64_t frequency;
    /* A cycle is `whole` + `remainder` / `frequency` nanoseconds. `fraction` is that quotient times
     * 2^64. */
    uint64_t whole;
    uint64_t remainder;
    uint64_t fraction;
} WhyUtraceClock;

/* `frequency` is not 0. */
static inline WhyUtraceClock why_utrace_clock_make(uint64_t start, uint64_t frequency)
{
    const uint64_t remainder = WHY_SECOND % frequency;
    return (WhyUtraceClock){start, frequency, WHY_SECOND / frequency, remainder,
                            (uint64_t)(((unsigned __int128)remainder << 64) / frequency)};
}

static inline WhyTime why_utrace_checked_time(__int128 time)
{
    return time > -WHY_TIME_LIMIT && time < WHY_TIME_LIMIT ? (WhyTime)time : WHY_TIME_NONE;
}

/* WHY_TIME_NONE if out of range. This runs twice for each scope, so it avoids dividing. */
static inline WhyTime why_utrace_clock_time(const WhyUtraceClock *clock, uint64_t cycle)
{
    if (G_UNLIKELY(cycle < clock->start)) {
        const __int128 before = (__int128)(clock->start - cycle) * WHY_SECOND;
        return why_utrace_checked_time(-((before + clock->frequency - 1) / clock->frequency));
    }
    const unsigned __int128 cycles = cycle - clock->start;
    if (clock->remainder == 0)
        return why_utrace_checked_time((__int128)(cycles * clock->whole));
    /* `fraction` is rounded down, so `rest` can be 1 too small. The next line corrects that. */
    uint64_t rest = (uint64_t)(cycles * clock->fraction >> 64);
    rest += (unsigned __int128)(rest + 1) * clock->frequency <= cycles * clock->remainder ? 1 : 0;
    return why_utrace_checked_time((__int128)(cycles * clock->whole + rest));
}

/* The time of microseconds that count from cycle 0, or WHY_TIME_NONE if out of range. */
static inline WhyTime why_utrace_clock_time_of_microseconds(const WhyUtraceClock *clock,
                                                            uint64_t microseconds)
{
    return why_utrace_checked_time((__int128)microseconds * WHY_MICROSECOND -
                                   (__int128)clock->start * WHY_SECOND / clock->frequency);
}

#include "clock.h"

#include <errno.h>
#include <time.h>

Nanoseconds clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (Nanoseconds)now.tv_sec * SECOND + (Nanoseconds)now.tv_nsec;
}

void clock_spin(Nanoseconds duration)
{
    const Nanoseconds end = clock_now() + duration;
    while (clock_now() < end)
        continue;
}

void clock_sleep_until(Nanoseconds time)
{
    const struct timespec until = {(time_t)(time / SECOND), (long)(time % SECOND)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

uint64_t clock_vary(uint64_t typical, uint64_t seed)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = (seed * golden_ratio + typical) * golden_ratio;
    mixed = (mixed ^ mixed >> 32) * golden_ratio;
    return typical * (920 + (mixed >> 32) % 161) / 1000;
}

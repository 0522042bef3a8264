/* Passing time, busily or asleep. */
#pragma once

#include <stdint.h>

/* Of CLOCK_MONOTONIC, as WhylateTime is. */
typedef uint64_t Nanoseconds;

#define MICROSECOND UINT64_C(1000)
#define SECOND UINT64_C(1000000000)

Nanoseconds clock_now(void);
/* Keeps a core busy, in place of a game's real work. */
void clock_spin(Nanoseconds duration);
void clock_sleep_until(Nanoseconds time);
/* `typical`, give or take 8%. A seed always gives the same result, so that runs can be compared. */
uint64_t clock_vary(uint64_t typical, uint64_t seed);

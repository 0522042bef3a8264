/* Skips chains of waits that last for all of a window.
 *
 * Behind a loading screen, each of a thousand frames lies in one wait for the last of a thousand
 * chained tasks: Main waits for Z, which waits for Y, and so on to the one task that is running.
 * Only that task is on a frame's path, but following the chain for each frame would cost frames
 * times tasks. So the chains are remembered as a skip list. Each worker has a height, drawn from a
 * hash of its number. A hop of level n leads to the next worker of at least that height, and is
 * kept with the range of time in which all of its waits last.
 *
 *   level 2          Z ----------------------> V
 *   level 1          Z ---------> X ---------> V
 *   level 0  Main -> Z --> Y ---> X --> W ---> V --> U (running)
 */
#pragma once

#include "why-graph.h"

/* The hops found so far in one capture. All zeroes is an empty set. */
typedef struct {
    WHY_COLUMN(struct WhyHop) hops;
    WhyMap hop_of_worker;
} WhyWaitChains;

/* Follows the chain from `at` while each worker is in one wait from `floor` until after `at->time`,
 * and sets `at` to the first worker that is not. False when memory is refused. */
bool why_wait_chains_skip(WhyWaitChains *chains, WhyMemory *memory, const WhyCapture *capture,
                          WhyTime floor, WhyPosition *at);

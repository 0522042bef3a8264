/* Builds summaries, so that the cost of painting depends on the pixels and not on the events.
 *
 * A long row gets levels of folds. A fold joins neighbours that together last no longer than the
 * level's resolution; a longer slice is a fold by itself. Each level folds the one before, at twice
 * its resolution or more. The painter reads the coarsest level that is still finer than a pixel.
 *
 *   slices     [a][b][c]  [d][e]    [f..............]  [g][h]
 *   level 0    [a b c..]  [d e.]    [f..............]  [g h.]
 *   level 1    [a b c d e......]    [f..............]  [g h.]
 *
 * A counter gets a tree. A node of level 0 holds the least, greatest and last value of
 * WHY_COUNTER_FANOUT samples, and a node of each further level those of that many nodes. */
#pragma once

#include "why-capture.h"

/* Both are false when memory is refused. */
bool why_summarize_row(WhyMemory *memory, const WhySlices *slices, WhyRow *row);
bool why_summarize_counter(WhyMemory *memory, WhyCounter *counter);

/* Sums of time by index, such as a name's id. Few of the indexes are used at once, so the used ones
 * are listed, and going through them or resetting them costs only their number. */
#pragma once

#include "why-memory.h"
#include "why-time.h"

typedef struct {
    WhyMemory *memory;
    WhyTime *sums;
    /* The indexes whose sum is not 0, in the order of first use. */
    WhyIndexes used;
} WhySums;

/* For indexes below `count`. This and why_sums_add() are false when memory is refused. */
static inline bool why_sums_init(WhySums *sums, WhyMemory *memory, size_t count)
{
    *sums = (WhySums){memory, why_memory_array(memory, WhyTime, count), {0}};
    return sums->sums != NULL;
}

static inline bool why_sums_add(WhySums *sums, uint32_t index, WhyTime time)
{
    if (sums->sums[index] == 0 && time > 0 && !why_column_push(sums->memory, &sums->used, index))
        return false;
    sums->sums[index] = why_time_add_saturating(sums->sums[index], time);
    return true;
}

static inline void why_sums_reset(WhySums *sums)
{
    while (sums->used.len > 0)
        sums->sums[sums->used.at[--sums->used.len]] = 0;
}

/* Finds a tree node's child by key: a map from the node's index (`row`) and a key to a value. Most
 * nodes have one child, so each node's first child is kept in an array, which avoids the hash
 * table's cache misses. A zeroed WhyBranches is empty. */
#pragma once

#include "why-map.h"

typedef struct {
    uint32_t key;
    uint32_t value;
} WhyBranch;

typedef struct {
    WHY_COLUMN(WhyBranch) first;
    WhyMap others;
    uint32_t numbered;
} WhyBranches;

/* Works like why_map_slot(). `row` is WHY_NONE for the root. The array grows to `row` entries, so
 * `row` must not be a number taken from a file. */
static inline uint32_t *why_branches_slot(WhyMemory *memory, WhyBranches *branches, uint32_t row,
                                          uint32_t key)
{
    const uint32_t index = row + 1;
    while (branches->first.len <= index)
        if (!why_column_push(memory, &branches->first, (WhyBranch){0, WHY_NONE}))
            return NULL;
    WhyBranch *first = &branches->first.at[index];
    if (first->value != WHY_NONE && first->key != key)
        return why_map_slot(memory, &branches->others, why_pair(row, key));
    first->key = key;
    return &first->value;
}

/* Numbers children from 0 in the order first seen. WHY_NONE when memory is refused. */
static inline uint32_t why_branches_number(WhyMemory *memory, WhyBranches *branches, uint32_t row,
                                           uint32_t key)
{
    uint32_t *slot = why_branches_slot(memory, branches, row, key);
    if (slot && *slot == WHY_NONE)
        *slot = branches->numbered++;
    return slot ? *slot : WHY_NONE;
}

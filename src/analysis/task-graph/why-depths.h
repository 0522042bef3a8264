/* Longest paths in a directed graph, in linear time and without recursion. */
#pragma once

#include "why-memory.h"

/* `to` lies at least `length` deeper than `from`. */
typedef struct {
    uint32_t from;
    uint32_t to;
    uint32_t length;
} WhyArc;

typedef WHY_COLUMN(WhyArc) WhyArcs;

/* Raises each of `count` depths to the least that meets the arcs. An arc that would close a cycle
 * is passed over. Empties `arcs`. False when memory is refused. */
bool why_depths_raise(WhyMemory *memory, WhyArcs *arcs, uint32_t *depths, uint32_t count);

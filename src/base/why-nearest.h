/* Finds the names that are most like a mistyped one. */
#pragma once

#include <glib.h>

#define WHY_NEAREST_COUNT 5

/* Set `wanted` and leave the rest zero. Names are borrowed. */
typedef struct {
    const char *wanted;
    struct WhyNearName {
        const char *name;
        size_t distance;
    } best[WHY_NEAREST_COUNT + 1];
} WhyNearest;

void why_nearest_offer(WhyNearest *nearest, const char *name);
/* Quoted and printable, the nearest first. */
char *why_nearest_dup_list(const WhyNearest *nearest);

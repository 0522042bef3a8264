/* Finds the names that are most like a mistyped one. */
#pragma once

#include <glib.h>

#define WHY_NEAREST_COUNT 5

/* Set `wanted`, leave the rest zero, and offer every name. The names are borrowed. */
typedef struct {
    const char *wanted;
    struct WhyNearName {
        const char *name;
        size_t distance;
    } best[WHY_NEAREST_COUNT + 1];
} WhyNearest;

void why_nearest_offer(WhyNearest *nearest, const char *name);
/* The nearest names for a message: quoted, printable, and the nearest first. */
char *why_nearest_dup_list(const WhyNearest *nearest);

/* Matches texts against lists of patterns such as "malloc|mem*|*_alloc". A bar separates patterns,
 * a star stands for any text, and everything else for itself. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Lists of patterns, each with a value. A text meets only the patterns that begin as it does. */
typedef struct WhyPatternIndex WhyPatternIndex;

WhyPatternIndex *why_pattern_index_new(void);
void why_pattern_index_free(WhyPatternIndex *index);
/* `patterns` must outlive the index. */
void why_pattern_index_add(WhyPatternIndex *index, const char *patterns, const void *value);
/* The value of the first list that matches, or NULL. */
const void *why_pattern_index_find(const WhyPatternIndex *index, const char *text, size_t len);

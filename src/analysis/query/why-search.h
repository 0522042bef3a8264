/* Finds slices. A query is a list of terms that must all hold; text matches in part and in any
 * case.
 *
 *   word, "two words"   in the name or in an argument's value
 *   name:text           in the name
 *   name=text           the whole name, in this very case
 *   cat:text            in the category
 *   track:text          in the track's or its process's name or id
 *   arg:text            in an argument's key or value
 *   arg:key=value       in one argument's key and value
 *   dur>2ms             also <, >= and <=; only finished slices have a duration */
#pragma once

#include "why-list.h"

/* The matches in ascending order. A query that makes no sense gets a WHY_ERROR_USAGE. */
WhyList *why_search(const WhyCapture *capture, const char *query, GCancellable *cancellable,
                    GError **error);

/* A bit for each slice, from `memory`. A plain word matches only names here, so that it picks whole
 * rows of a table. NULL with an error if the query makes no sense, and without one when cancelled
 * or refused memory. */
const uint64_t *why_search_as_filter(WhyMemory *memory, const WhyCapture *capture,
                                     const char *query, GCancellable *cancellable, GError **error);

static inline bool why_search_has(const uint64_t *bits, WhySliceId slice)
{
    return bits[slice / 64] >> slice % 64 & 1;
}

/* Takes the error of a query and passes it on. If that is NULL, as why_memory_explain_failure(). */
void why_search_explain_failure(GError *of_query, WhyMemory *memory, GCancellable *cancellable,
                                GError **error);

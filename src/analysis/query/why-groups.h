/* Decides which slices statistics count, and in which row: that of their name, their thread or an
 * argument's value. */
#pragma once

#include "why-scope.h"

typedef enum {
    WHY_BY_NAME,
    WHY_BY_THREAD,
    WHY_BY_NAME_AND_THREAD,
    /* Slices that lack the argument are left out. */
    WHY_BY_NAME_AND_ARGUMENT,
} WhyGroupBy;

/* All zeroes groups every slice by name. */
typedef struct {
    WhyGroupBy by;
    /* The argument's path of keys, such as "data.url". An array is one value. */
    const char *argument;
    /* Terms for why_search_as_filter(), or NULL. */
    const char *filter;
    /* A thread's title begins with its rank, and gives each id once. */
    bool has_brief_titles;
} WhyGrouping;

typedef struct {
    /* WHY_NONE when slices are grouped by thread alone. */
    WhyStr name;
    /* The thread's title or the argument's value, in the grouper's `texts`; or else empty. */
    WhyStr group;
} WhyGroupKey;

typedef struct {
    const WhyCapture *capture;
    WhyGrouping grouping;
    WhyStrings *texts;
    /* A bit for each slice that passes the filter, or NULL if all do. */
    const uint64_t *passes;
    /* Each track's title, or empty until it is needed. */
    WhyStr *titles;
    GString *value;
    bool refused;
} WhyGrouper;

/* `grouping` may be NULL. The texts live as long as `memory`. False with an error if the filter
 * makes no sense, and without one when cancelled or refused memory. */
bool why_grouper_init(WhyGrouper *grouper, WhyMemory *memory, WhyMemory *scratch,
                      const WhyCapture *capture, const WhyGrouping *grouping,
                      GCancellable *cancellable, GError **error);
void why_grouper_clear(WhyGrouper *grouper);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WhyGrouper, why_grouper_clear)

/* False if the slice is in no row, or if memory is refused, which sets `refused`. */
bool why_grouper_find_key(WhyGrouper *grouper, WhyTrackId track, WhySliceId slice,
                          WhyGroupKey *key);

#define WHY_MAX_LISTED_ARGUMENTS 200

/* The paths of the commonest arguments of the slices that are in scope and pass `filter`, which may
 * be NULL. Those whose values repeat come first, and each kind is in alphabetical order. */
GStrv why_list_arguments(const WhyCapture *capture, const WhyScope *scope, const char *filter,
                         GCancellable *cancellable, GError **error);

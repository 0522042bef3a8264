/* The calls in a part of a capture, from its samples or its slices, merged by function. */
#pragma once

#include "why-list.h"
#include "why-path.h"
#include "why-scope.h"

typedef struct {
    WhyScope scope;
    /* Those of the best event that the scope's tracks have. */
    bool of_samples;
    /* Only what runs on this path. May be NULL. */
    const WhyPath *path;
    /* Only the stacks that hold the name of one of these slices. May be NULL. */
    const WhyList *matches;
} WhyCallQuery;

/* A function of the samples, or a name of the slices. */
typedef uint32_t WhyCallee;

/* Weights are in the tree's unit. */
typedef struct {
    WhyCallee callee;
    uint32_t parent;
    uint32_t first_child;
    uint32_t next_sibling;
    int64_t total;
    int64_t self;
} WhyCall;

typedef struct {
    WhyMemory *memory;
    bool of_samples;
    WhyWeightUnit unit;
    /* The name of the samples' event; may be empty. */
    WhyStr event;
    WhyNames names;
    uint32_t callee_count;
    /* Parents come first. The first stands above all roots, and 0 for a child or sibling is none.
     */
    WHY_COLUMN(WhyCall) calls;
} WhyCallTree;

WhyCallTree *why_call_tree_new(const WhyCapture *capture, const WhyCallQuery *query,
                               GCancellable *cancellable, GError **error);
void why_call_tree_free(WhyCallTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyCallTree, why_call_tree_free)

/* The names of the capture's sampled events, of WhyStr, the default first. */
GArray *why_list_sampled_events(const WhyCapture *capture);
/* Narrows a scope to the samples that its threads have of one event. */
void why_scope_choose_event(const WhyCapture *capture, WhyScope *scope, WhyStr event);

/* Not made printable. */
char *why_callee_dup_name(const WhyCapture *capture, const WhyCallTree *tree, WhyCallee callee);
/* The one that slices of a function are coloured by. */
uint32_t why_callee_hash(const WhyCapture *capture, const WhyCallTree *tree, WhyCallee callee);
/* Where it ran: its slices, or its sampled frames and the samples that hold it. In ascending order.
 */
WhyList *why_callee_list_slices(const WhyCapture *capture, bool of_samples, WhyCallee callee,
                                GCancellable *cancellable, GError **error);

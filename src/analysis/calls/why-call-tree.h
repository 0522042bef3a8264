/* The calls in a part of a capture, from its samples or its slices, merged by function. */
#pragma once

#include "why-path.h"
#include "why-scope.h"

/* Ways to simplify a tree, as flags. */
typedef enum {
    /* Leaves out the samples that used no CPU, and the calls in which a thread waits for work. */
    WHY_CALLS_HIDE_IDLE = 1 << 0,
    /* Keeps the program's own code (why-code.h). The time of any other call goes to its nearest
     * caller that is kept, and is left out if there is none. */
    WHY_CALLS_OWN_CODE = 1 << 1,
    /* Merges the rounds of a recursion: a > a > b becomes a > b, and a > b > a > b > c becomes
     * a > b > c. No function's total or self weight changes. */
    WHY_CALLS_FOLD_RECURSION = 1 << 2,
} WhyCallFilters;

typedef struct {
    WhyScope scope;
    /* Use the samples of the best event that the scope's tracks have, instead of slices. */
    bool of_samples;
    /* Count only what runs on this path. May be NULL. */
    const WhyPath *path;
    /* Count only the stacks that contain the name of one of these slices. May be NULL. */
    const WhyList *matches;
    WhyCallFilters filters;
    /* Give a timer's samples the time of why-sampled-time.h, instead of counting them. */
    bool as_time;
} WhyCallQuery;

/* A WhyFunctionId in a tree of samples, and a WhyNameId in a tree of slices. */
typedef uint32_t WhyCallee;

/* All calls of one callee from one chain of callers. Weights are in the tree's unit. */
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
    /* With `as_time`, how many of a timer's samples the time is from, before filters; else 0. */
    int64_t timed_samples;
    /* The name of the samples' event; may be empty. */
    WhyStr event;
    WhyNames names;
    uint32_t callee_count;
    /* The weight that the filters leave out. With `matches`, it may include other stacks. */
    int64_t hidden;
    /* Parents come first. Call 0 is above all roots, so 0 also means no child or sibling. */
    WHY_COLUMN(WhyCall) calls;
} WhyCallTree;

WhyCallTree *why_call_tree_new(const WhyCapture *capture, const WhyCallQuery *query,
                               GCancellable *cancellable, GError **error);
WHY_DEFINE_RESULT(WhyCallTree, why_call_tree_free)

/* An array of WhyStr: the names of the capture's sampled events, the default first. */
GArray *why_list_sampled_events(const WhyCapture *capture);
/* Narrows a scope to the samples that its threads have of one event. */
void why_scope_choose_event(const WhyCapture *capture, WhyScope *scope, WhyStr event);

/* The name is as in the capture, and not made printable. */
char *why_callee_dup_name(const WhyCapture *capture, const WhyCallTree *tree, WhyCallee callee);
/* The hash that colours the callee's slices in the timeline. */
uint32_t why_callee_hash(const WhyCapture *capture, const WhyCallTree *tree, WhyCallee callee);
/* A callee's slices, or its sampled frames and the samples that contain it, in ascending order. */
WhyList *why_callee_list_slices(const WhyCapture *capture, bool of_samples, WhyCallee callee,
                                GCancellable *cancellable, GError **error);

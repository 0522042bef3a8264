/* The part of a capture that an analysis looks at, and the slices, tasks and log lines in it. */
#pragma once

#include "why-list.h"
#include "why-tasks.h"

typedef struct {
    WhyRange range;
    /* A bool for each track, or NULL for all of them. */
    GBytes *tracks;
    /* Whether statistics count async slices too. */
    bool with_async;
} WhyScope;

#define WHY_SCOPE_EVERYTHING ((WhyScope){WHY_RANGE_ALL, NULL, false})

WhyScope why_scope_copy(const WhyScope *scope);
void why_scope_clear(WhyScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WhyScope, why_scope_clear)

bool why_scope_has_track(const WhyScope *scope, WhyTrackId track);
/* Whether a task ran on one of the scope's tracks or, if it never ran, was launched from one. */
bool why_scope_has_task(const WhyScope *scope, const WhyTask *task);

/* Visits, in ascending order and in short runs, the slices that overlap the scope. False if the
 * visitor says so, or the work is cancelled. */
typedef bool (*WhyRunVisitor)(WhyTrackId track, WhySliceRun run, void *data);
bool why_scope_visit(const WhyCapture *capture, const WhyScope *scope, WhyRunVisitor visit,
                     void *data, GCancellable *cancellable);

/* The scope's tasks that pass a filter over its range, and whose name contains `text` or whose id
 * equals `text`. */
WhyList *why_tasks_list(const WhyCapture *capture, const WhyScope *scope, WhyTaskFilter filter,
                        const char *text, GCancellable *cancellable, GError **error);
/* The log lines in a scope, in time order, that are at least as severe as `level` and whose text or
 * category contains `text`. */
WhyList *why_log_list(const WhyCapture *capture, const WhyScope *scope, WhyLogLevel level,
                      const char *text, GCancellable *cancellable, GError **error);

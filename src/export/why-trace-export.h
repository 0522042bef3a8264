/* Writes a part of a capture as Trace Event JSON. docs/export.md says what goes in. */
#pragma once

#include "why-scope.h"

typedef enum {
    /* What was written. Slices include instants and async slices. */
    WHY_EXPORTED_SLICES,
    WHY_EXPORTED_TASKS,
    WHY_EXPORTED_FLOWS,
    WHY_EXPORTED_FRAMES,
    WHY_EXPORTED_GPU_WORK,
    WHY_EXPORTED_COUNTER_VALUES,
    WHY_EXPORTED_SAMPLES,
    /* What was written as ordinary slices or instants, and is read back as those. */
    WHY_PLAIN_STATES,
    WHY_PLAIN_LOG_LINES,
    WHY_PLAIN_BOOKMARKS,
    /* What was left out for reaching beyond the scope. Links are flows, relations and fences. */
    WHY_CUT_LINKS,
    WHY_CUT_FRAMES,
    /* What was left out because the format cannot hold it. */
    WHY_LOST_WAKEUPS,
    WHY_LOST_WAITS,
    WHY_LOST_GPU_LINKS,
    WHY_LOST_FRAMES,
    WHY_LOST_DETAILS,
    WHY_EXPORT_FIGURES,
} WhyExportFigure;

typedef struct {
    uint64_t of[WHY_EXPORT_FIGURES];
} WhyExportSummary;

/* Writes the scope to `out`, and may be called on any thread. `out` is flushed and left open; after
 * a failure it holds an incomplete file. `summary` may be NULL. */
bool why_export_trace(const WhyCapture *capture, const WhyScope *scope, GOutputStream *out,
                      WhyExportSummary *summary, GCancellable *cancellable, GError **error);

typedef struct {
    const WhyCapture *capture;
    WhyScope scope;
    WhyExportSummary summary;
} WhyRangeExport;

/* why_export_trace() in the form that why-save.h takes, with a WhyRangeExport for its data. It
 * fails if the summary is empty. */
bool why_content_of_range(GOutputStream *out, void *range_export, GCancellable *cancellable,
                          GError **error);

/* Whether nothing visible was written. No viewer would open such a file. */
bool why_export_summary_is_empty(const WhyExportSummary *summary);
/* Translated: what was written, and then what was changed or left out, if anything. */
char *why_export_summary_dup_sentence(const WhyExportSummary *summary);

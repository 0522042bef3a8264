/* Runs an export's stages in order. All choosing comes before any writing, because what one thing
 * needs can lie on another track or outside the range.
 *
 *     number   a pid for each process, and a tid for each track      why-export-threads.c
 *     choose   set a bit for each slice, flow and task to write      why-export-choice.c
 *       |        and for what frames need from outside the range
 *       v
 *     write    {"traceEvents":[ slices, flows                        why-export-slices.c
 *                               tasks, waits                         why-export-tasks.c
 *                               GPU queues                           why-export-gpu.c
 *                               frames                               why-export-frames.c
 *                               counters, log                        why-export-series.c
 *                               names of the threads used ],         why-export-threads.c
 *               "samples":[...], "stackFrames":{...}}                why-export-series.c
 *
 * The aim is that reading the file back gives the same capture. So what the reader infers by itself
 * is not written again, and the summary counts whatever will not come back. */
#include "why-trace-export-private.h"

#include "why-error.h"

#include <glib/gi18n-lib.h>

/* Other viewers hold microseconds in a double, which has every nanosecond only up to here. */
#define MAX_EXACT_TIME ((INT64_C(1) << 42) * WHY_MICROSECOND)

bool why_export_check_memory(WhyExport *self, bool granted)
{
    if (!granted && !self->error)
        why_memory_explain_failure(self->memory, self->cancellable, &self->error);
    return granted;
}

static void *allocate(WhyExport *self, size_t count, size_t size)
{
    void *block = why_memory_alloc(self->memory, count + 1, size);
    why_export_check_memory(self, block);
    return block;
}

static void allocate_tables(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    self->tracks = allocate(self, capture->tracks.len, sizeof(WhyExportTrack));
    self->processes = allocate(self, capture->groups.len, sizeof(WhyExportProcess));
    self->slices = allocate(self, capture->slices.len / 64, sizeof(uint64_t));
    self->paired = allocate(self, capture->slices.len / 64, sizeof(uint64_t));
    self->tasks = allocate(self, capture->tasks.list.len / 64, sizeof(uint64_t));
    self->flows = allocate(self, capture->edges.len / 64, sizeof(uint64_t));
    self->reached_tracks = allocate(self, capture->tracks.len / 64, sizeof(uint64_t));
    self->stacks = allocate(self, capture->stacks.len / 64, sizeof(uint64_t));
}

/* Times stay on the capture's clock. If they are too large for a double, the origin's whole seconds
 * move into baseTimeNanoseconds. */
static void write_head(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    const WhyTime stated = capture->sources.len > 0 ? capture->sources.at[0].clock_base : 0;
    const WhyTime base = stated == WHY_TIME_NONE ? 0 : stated;
    WhyTime shift =
        capture->origin > MAX_EXACT_TIME ? capture->origin / WHY_SECOND * WHY_SECOND : 0;
    if (base + shift >= WHY_TIME_LIMIT)
        shift = 0;
    self->origin = capture->origin - shift;
    g_string_append(self->text, "{\"displayTimeUnit\":\"ns\"");
    if (base + shift != 0)
        why_export_integer(self, "baseTimeNanoseconds", base + shift);
    g_string_append(self->text, ",\"traceEvents\":[");
}

static void write_tail(WhyExport *self)
{
    why_export_end_list(self, "\n]");
    why_export_write_samples(self);
    g_string_append(self->text, "}\n");
    why_export_flush(self);
    if (!self->error)
        g_output_stream_flush(self->stream, self->cancellable, &self->error);
}

bool why_export_trace(const WhyCapture *capture, const WhyScope *scope, GOutputStream *out,
                      WhyExportSummary *summary, GCancellable *cancellable, GError **error)
{
    static void (*const stages[])(WhyExport *) = {
        allocate_tables,
        why_export_number_threads,
        why_export_choose,
        write_head,
        why_export_write_slices,
        why_export_write_flows,
        why_export_write_tasks,
        why_export_write_waits,
        why_export_write_locks,
        why_export_write_queues,
        why_export_write_frames,
        why_export_write_counters,
        why_export_write_log,
        why_export_write_names,
        write_tail,
    };
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    g_autoptr(GString) text = g_string_new(NULL);
    WhyExport self = {.capture = capture,
                      .scope = scope,
                      .memory = memory,
                      .cancellable = cancellable,
                      .stream = out,
                      .text = text,
                      .correlated_source = WHY_NONE};
    for (size_t i = 0; i < G_N_ELEMENTS(stages) && !self.error; i++)
        if (!g_cancellable_set_error_if_cancelled(cancellable, &self.error))
            stages[i](&self);
    if (summary)
        *summary = self.summary;
    if (!self.error)
        return true;
    g_propagate_error(error, self.error);
    return false;
}

bool why_content_of_range(GOutputStream *out, void *range_export, GCancellable *cancellable,
                          GError **error)
{
    WhyRangeExport *range = range_export;
    if (!why_export_trace(range->capture, &range->scope, out, &range->summary, cancellable, error))
        return false;
    if (!why_export_summary_is_empty(&range->summary))
        return true;
    g_set_error_literal(error, WHY_ERROR, WHY_ERROR_USAGE,
                        _("There is nothing to export in this range."));
    return false;
}

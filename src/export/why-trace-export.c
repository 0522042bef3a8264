/* Runs an export's stages in order. All choosing comes before any writing, because what one thing
 * needs can lie on another track or outside the range.
 *
 *     number   a pid for each process, and a tid for each track      why-export-threads.c
 *     choose   set a bit for each slice, flow and task to write      why-export-choice.c
 *       |        and for what frames need from outside the range     why-export-context.c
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

static bool make_bits(WhyExport *self, WhyBits *bits, size_t len)
{
    bits->words = why_memory_array(self->memory, uint64_t, len / 64 + 1);
    return bits->words != NULL;
}

static bool allocate(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    self->tracks = why_memory_array(self->memory, WhyExportTrack, capture->tracks.len + 1);
    self->processes = why_memory_array(self->memory, WhyExportProcess, capture->groups.len + 1);
    return self->tracks && self->processes && make_bits(self, &self->slices, capture->slices.len) &&
           make_bits(self, &self->paired, capture->slices.len) &&
           make_bits(self, &self->tasks, capture->tasks.list.len) &&
           make_bits(self, &self->flows, capture->edges.len) &&
           make_bits(self, &self->reached_tracks, capture->tracks.len) &&
           make_bits(self, &self->stacks, capture->stacks.len);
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
    why_export_begin_list(self, ",\"traceEvents\":[");
}

static void write_tail(WhyExport *self)
{
    g_string_append(self->text, "\n]");
    why_export_write_samples(self);
    why_export_write_stacks(self);
    g_string_append(self->text, "}\n");
    why_export_flush(self);
    if (!self->error)
        g_output_stream_flush(self->stream, self->cancellable, &self->error);
}

bool why_export_trace(const WhyCapture *capture, const WhyScope *scope, GOutputStream *out,
                      WhyExportSummary *summary, GCancellable *cancellable, GError **error)
{
    static void (*const stages[])(WhyExport *) = {why_export_number_threads,
                                                  why_export_choose,
                                                  write_head,
                                                  why_export_write_slices,
                                                  why_export_write_flows,
                                                  why_export_write_tasks,
                                                  why_export_write_waits,
                                                  why_export_write_queues,
                                                  why_export_write_frames,
                                                  why_export_write_counters,
                                                  why_export_write_log,
                                                  why_export_write_names,
                                                  write_tail};
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    g_autoptr(GString) text = g_string_new(NULL);
    WhyExport self = {.capture = capture,
                      .scope = scope,
                      .memory = memory,
                      .cancellable = cancellable,
                      .stream = out,
                      .text = text,
                      .correlated_source = WHY_NONE};
    why_export_check_memory(&self, allocate(&self));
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

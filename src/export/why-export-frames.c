/* Frames. The reader finds some series again by itself, in the slices or on the queues, with their
 * names and budgets. The others are written as frame.begin and frame.end on their threads. Inferred
 * frames are not written, or a guess would come back as the program's own word. */
#include "why-trace-export-private.h"

#include "why-inputs.h"
#include "why-sort.h"

bool why_export_has_frame(const WhyExport *self, const WhyFrame *frame)
{
    return frame->start >= self->scope->range.start && frame->end <= self->scope->range.end &&
           why_scope_has_track(self->scope, frame->subject);
}

/* Whether the reader finds the series again in the rest of the file. */
static bool is_found_again(const WhyExport *self, const WhyFrameSeries *series)
{
    const WhyCapture *capture = self->capture;
    const WhyFrame *frame = &series->frames[0];
    const WhyTrack *subject = &capture->tracks.at[frame->subject];
    if (frame->slice == WHY_NONE)
        return subject->queue && subject->queue->boundaries.len > 0;
    return why_slice_has_role(capture, frame->slice, WHY_ROLE_FRAME) ||
           (why_slice_has_role(capture, frame->slice, WHY_ROLE_CORRELATED_FRAME) &&
            why_track_source(capture, frame->subject) == self->correlated_source);
}

/* Chooses the slices that mark the series' frames. If a frame lasts until the next marker, the next
 * marker is chosen too. So is every marker between two chosen markers, because the reader would
 * otherwise join two frames into one. */
void why_export_choose_markers(WhyExport *self, const WhyFrameSeries *series)
{
    const WhyCapture *capture = self->capture;
    if (series->origin != WHY_FRAMES_MARKED || !is_found_again(self, series))
        return;
    uint32_t first = WHY_NONE;
    uint32_t last = 0;
    for (uint32_t i = 0; i < series->len; i++) {
        const WhyFrame *frame = &series->frames[i];
        if (frame->slice == WHY_NONE)
            return;
        const bool outlasts_marker = why_slice_track(capture, frame->slice) == frame->subject &&
                                     capture->slices.end[frame->slice] < frame->end &&
                                     why_slice_kind(capture, frame->slice) == WHY_SLICE_SYNC;
        if (why_export_has_frame(self, frame)) {
            why_export_choose_slice(self, frame->slice);
            if (outlasts_marker)
                why_export_choose_slice(
                    self, why_track_slice_at(capture, frame->subject, WHY_TIER_STACK, frame->end));
        }
        if (outlasts_marker && why_bits_has(self->slices, frame->slice)) {
            first = MIN(first, i);
            last = i;
        }
    }
    for (uint32_t i = first; i < last; i++)
        why_export_choose_slice(self, series->frames[i].slice);
}

/* The reader ends an unfinished frame at the file's last event. That is right only for one that
 * reaches the capture's end; any other is given an end, and keeps its length. */
static bool stays_unfinished(const WhyExport *self, const WhyFrame *frame)
{
    return frame->status == WHY_FRAME_UNFINISHED && frame->end == self->capture->duration &&
           self->capture->tracks.at[frame->subject].kind != WHY_TRACK_ASYNC;
}

/* Writes frame.begin and frame.end. False if the frame overlaps the previous frame, or if its
 * thread already holds another series. */
static bool mark_frame(WhyExport *self, const WhyFrameSeries *series, const WhyFrame *frame)
{
    WhyExportTrack *track = &self->tracks[frame->subject];
    if (track->series && (track->series != series || frame->start < track->frames_end))
        return false;
    track->series = series;
    track->frames_end = frame->end;
    why_export_convention(self, "frame.begin", frame->subject, frame->start);
    if (!stays_unfinished(self, frame))
        why_export_convention(self, "frame.end", frame->subject, frame->end);
    return true;
}

static void write_series(WhyExport *self, const WhyFrameSeries *series, bool several_sources)
{
    const WhyRange range = self->scope->range;
    const bool found_again = is_found_again(self, series);
    const bool is_async =
        self->capture->tracks.at[series->frames[0].subject].kind == WHY_TRACK_ASYNC;
    /* Left to itself, the reader would merge the series of several sources into one. */
    const bool needs_marks = !found_again || (several_sources && !is_async);
    uint64_t *figures = self->summary.of;
    const uint32_t inside = WHY_BISECT(i, 0, series->len, series->frames[i].start >= range.start);
    for (uint32_t at = inside > 0 ? inside - 1 : 0;
         at < series->len && series->frames[at].start <= range.end && !self->error; at++) {
        const WhyFrame *frame = &series->frames[at];
        if (!why_export_has_frame(self, frame)) {
            if (needs_marks && why_scope_has_track(self->scope, frame->subject) &&
                why_range_overlaps(range, frame->start, frame->end))
                figures[WHY_CUT_FRAMES]++;
        } else if (needs_marks && !mark_frame(self, series, frame) && !found_again) {
            figures[WHY_LOST_FRAMES]++;
        } else {
            figures[WHY_EXPORTED_FRAMES]++;
            if (needs_marks &&
                ((frame->status != WHY_FRAME_NORMAL && !stays_unfinished(self, frame)) ||
                 (frame->budget > 0 && self->capture->queues.len == 0)))
                figures[WHY_LOST_DETAILS]++;
            /* Keeps the frame's length, as the capture's last event may not be in the export. */
            if (stays_unfinished(self, frame)) {
                why_export_begin_event(self, 'I', frame->subject, WHY_TRACK_TID, frame->end);
                why_export_text(self, "name", "Recording ends");
            }
        }
    }
}

void why_export_write_frames(WhyExport *self)
{
    const WhyCapture *capture = self->capture;
    const WhyFrameSeries *all = capture->frame_series.at;
    bool several_sources = false;
    for (size_t i = 1; i < capture->frame_series.len; i++)
        several_sources |= why_series_source(capture, &all[i]) != why_series_source(capture, all);
    for (size_t i = 0; i < capture->frame_series.len; i++)
        if (all[i].origin == WHY_FRAMES_MARKED)
            write_series(self, &all[i], several_sources);
}

#include "why-path-commands.h"

#include "why-navigation.h"

#include <glib/gi18n-lib.h>

/* A path narrower than this share of the view is zoomed to. */
#define NARROWEST 0.2

static bool can_be_subject(const WhyCapture *capture, WhyTrackId track)
{
    return track != WHY_NONE && !capture->tracks.at[track].counter &&
           capture->tracks.at[track].kind != WHY_TRACK_CPU;
}

/* The track that a drag began on, or else the frames' own, or else the first that was dragged over.
 */
static WhyTrackId find_track_of_range(WhyDocument *document)
{
    const WhyCapture *capture = why_document_get_capture(document);
    const WhyViewState *state = why_document_get_state(document);
    const WhyFrameSeries *frames = why_document_get_frames(document);
    const WhyTrackId likely[] = {state->current.track,
                                 frames ? frames->frames[0].subject : WHY_NONE};
    for (size_t i = 0; i < G_N_ELEMENTS(likely); i++)
        if (can_be_subject(capture, likely[i]) && why_scope_has_track(&state->range, likely[i]))
            return likely[i];
    for (WhyTrackId track = 0; state->range.tracks && track < capture->tracks.len; track++)
        if (can_be_subject(capture, track) && why_scope_has_track(&state->range, track))
            return track;
    return WHY_NONE;
}

static WhySubject find_subject(WhyDocument *document)
{
    const WhyCapture *capture = why_document_get_capture(document);
    const WhyViewState *state = why_document_get_state(document);
    if (state->task != WHY_NONE)
        return why_subject_of_task(capture, state->task);
    if (state->slice != WHY_NONE)
        return why_subject_of_slice(capture, state->slice);
    if (state->frame != WHY_NONE)
        return why_subject_of_frame(&why_document_get_frames(document)->frames[state->frame]);
    if (state->has_range)
        return (WhySubject){state->range.range, find_track_of_range(document), WHY_NONE};
    if (can_be_subject(capture, state->current.track))
        return why_subject_of_track(capture, state->current.track);
    return (WhySubject){.track = WHY_NONE};
}

static void show_path(WhyDocument *document, WhySubject subject)
{
    const WhyViewState *state = why_document_get_state(document);
    why_document_show_path(document, subject,
                           state->slice == WHY_NONE && state->task == WHY_NONE &&
                               state->frame != WHY_NONE);
    if ((double)(subject.window.end - subject.window.start) < NARROWEST * state->viewport.span)
        why_document_move(document, why_viewport_fit(subject.window, WHY_FIT_MARGIN), true);
}

void why_toggle_path(WhyDocument *document)
{
    const WhyFrameSeries *frames = why_document_get_frames(document);
    const WhyPath *shown = why_document_get_path(document);
    if (!shown && frames && find_subject(document).track == WHY_NONE)
        why_go_to_frame(document, frames->worst);

    const WhySubject subject = find_subject(document);
    if (shown && (subject.track == WHY_NONE || why_subject_equal(subject, shown->subject) ||
                  why_document_get_leg(document) != WHY_NONE))
        why_document_hide_path(document);
    else if (subject.track == WHY_NONE)
        why_document_notice(document,
                            _("Select a task, a slice or a thread to see its critical path"));
    else if (subject.window.start >= subject.window.end)
        why_document_notice(document, _("The selection takes no time, and so has no path"));
    else
        show_path(document, subject);
}

void why_show_only_path_tracks(WhyDocument *document)
{
    why_track_list_show_path(why_document_get_tracks(document), why_document_get_path(document));
    why_document_scroll(document, WHY_PANE_MAIN, 0);
    why_document_tracks_changed(document);
}

/* What best tells why: the task, a thread's state or wait, or the slice. */
static WhySliceId find_evidence(const WhyCapture *capture, const WhyPiece *piece,
                                const WhySegment *segment)
{
    const WhyTime middle = segment->range.start + (segment->range.end - segment->range.start) / 2;
    const bool runs = piece->state == WHY_PATH_RUNNING;
    const WhySliceId choices[] = {
        runs ? segment->slice : WHY_NONE,
        why_track_slice_at(capture, piece->track, runs ? WHY_TIER_GPU_WORK : WHY_TIER_TASKS,
                           middle),
        why_track_slice_at(capture, piece->track, WHY_TIER_STATES, middle),
        /* What was queued is what starts next. */
        piece->state == WHY_PATH_QUEUED || piece->state == WHY_PATH_TIMER
            ? why_track_slice_at(capture, piece->track, WHY_TIER_STACK, piece->range.end)
            : WHY_NONE,
        segment->slice,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        if (choices[i] != WHY_NONE)
            return choices[i];
    return WHY_NONE;
}

static void go_to(WhyDocument *document, const WhyPath *path, uint32_t index, WhyRange range)
{
    const WhyCapture *capture = why_document_get_capture(document);

    const WhySegment *segment = &path->segments.at[index];
    const WhyPiece *piece = &path->legs.at[segment->leg].piece;
    const bool is_of_task =
        piece->task != WHY_NONE && (piece->off_thread || piece->state == WHY_PATH_RUNNING);
    why_go_to_stretch(document, piece->track, is_of_task ? piece->task : WHY_NONE,
                      find_evidence(capture, piece, segment), range);
    if (path == why_document_get_path(document))
        why_document_set_leg(document, segment->leg);
}

void why_go_to_segment(WhyDocument *document, uint32_t segment)
{
    const WhyPath *path = why_document_get_path(document);
    if (path && segment < path->segments.len)
        go_to(document, path, segment, path->segments.at[segment].range);
}

void why_go_to_neighbour_leg(WhyDocument *document, int direction)
{
    const WhyPath *path = why_document_get_path(document);
    const uint32_t current = why_document_get_leg(document);
    const uint32_t leg = current != WHY_NONE ? current + direction
                         : direction > 0     ? 0
                                             : (uint32_t)path->legs.len - 1;
    if (leg < path->legs.len)
        go_to(document, path, path->legs.at[leg].longest_segment, path->legs.at[leg].piece.range);
}

void why_go_to_evidence(WhyDocument *document, uint32_t line)
{
    const WhyExplanation *explanation =
        why_findings_get_explanation(why_document_get_findings(document));
    const uint32_t segment = explanation && line < explanation->lines.len
                                 ? explanation->lines.at[line].segment
                                 : WHY_NONE;
    if (segment != WHY_NONE)
        go_to(document, explanation->path, segment, explanation->path->segments.at[segment].range);
}

/* Implements the commands on the critical path that why-path-commands.h declares. */
#include "why-path-commands.h"

#include "why-navigation.h"
#include "why-session-private.h"

#include <glib/gi18n-lib.h>

/* The view zooms to a path that is narrower than this fraction of its width. */
#define NARROWEST 0.2

static bool can_be_subject(const WhyCapture *capture, WhyTrackId track)
{
    return track != WHY_NONE && !capture->tracks.at[track].counter &&
           capture->tracks.at[track].kind != WHY_TRACK_CPU;
}

/* Chooses the track whose critical path is shown for the selected range: the track on which the
 * drag began, or else the frames' track, or else the first track that the drag covered. */
static WhyTrackId find_track_of_range(WhySession *session)
{
    const WhyCapture *capture = session->capture;
    const WhyViewState *state = &session->state;
    const WhyFrameSeries *frames = why_session_get_frames(session);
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

static WhySubject find_subject(WhySession *session)
{
    const WhyCapture *capture = session->capture;
    const WhyViewState *state = &session->state;
    if (state->task != WHY_NONE)
        return why_subject_of_task(capture, state->task);
    if (state->slice != WHY_NONE)
        return why_subject_of_slice(capture, state->slice);
    if (state->frame != WHY_NONE)
        return why_subject_of_frame(&why_session_get_frames(session)->frames[state->frame]);
    if (state->has_range)
        return (WhySubject){state->range.range, find_track_of_range(session), .task = WHY_NONE};
    if (can_be_subject(capture, state->current.track))
        return why_subject_of_track(capture, state->current.track);
    return (WhySubject){.track = WHY_NONE};
}

static void show_path(WhySession *session, WhySubject subject)
{
    const WhyViewState *state = &session->state;
    const bool of_frame =
        state->slice == WHY_NONE && state->task == WHY_NONE && state->frame != WHY_NONE;
    why_session_show_path(session, subject, of_frame);
    if ((double)(subject.window.end - subject.window.start) < NARROWEST * state->viewport.span)
        why_session_move(session, why_viewport_fit(subject.window, WHY_FIT_MARGIN), true);
}

void why_toggle_path(WhySession *session)
{
    const WhyFrameSeries *frames = why_session_get_frames(session);
    const WhyPath *shown = session->path;
    if (!shown && frames && find_subject(session).track == WHY_NONE)
        why_go_to_frame(session, frames->worst);

    const WhySubject subject = find_subject(session);
    if (shown && (subject.track == WHY_NONE || why_subject_equal(subject, shown->subject) ||
                  session->interval != WHY_NONE))
        why_session_hide_path(session);
    else if (subject.track == WHY_NONE)
        why_session_notice(session,
                           _("Select a task, a slice or a thread to see its critical path"));
    else if (subject.window.start >= subject.window.end)
        why_session_notice(session, _("The selection takes no time, and so has no path"));
    else
        show_path(session, subject);
}

void why_show_only_path_tracks(WhySession *session)
{
    why_track_list_show_path(session->tracks, session->path);
    why_session_scroll(session, WHY_PANE_MAIN, 0);
    why_session_tracks_changed(session);
}

/* The slice that best shows why a segment is on the path: the one that ran, or else the GPU work,
 * task or wait there, or else the thread's state. */
static WhySliceId find_evidence(const WhyCapture *capture, const WhyInterval *interval,
                                const WhySegment *segment)
{
    const WhyTime middle = segment->range.start + (segment->range.end - segment->range.start) / 2;
    const bool runs = interval->state == WHY_PATH_RUNNING;
    const WhySliceId choices[] = {
        runs ? segment->slice : WHY_NONE,
        why_track_slice_at(capture, interval->track, runs ? WHY_TIER_GPU_WORK : WHY_TIER_TASKS,
                           middle),
        why_track_slice_at(capture, interval->track, WHY_TIER_STATES, middle),
        /* After a wait in a queue or for a timer, show the slice that starts when the wait ends. */
        interval->state == WHY_PATH_QUEUED || interval->state == WHY_PATH_TIMER
            ? why_track_slice_at(capture, interval->track, WHY_TIER_STACK, interval->range.end)
            : WHY_NONE,
        segment->slice,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        if (choices[i] != WHY_NONE)
            return choices[i];
    return WHY_NONE;
}

static void go_to(WhySession *session, const WhyPath *path, uint32_t index, WhyRange range)
{
    const WhySegment *segment = &path->segments.at[index];
    const WhyInterval *interval = &path->intervals.at[segment->interval];
    const bool is_of_task =
        interval->task != WHY_NONE && (interval->off_thread || interval->state == WHY_PATH_RUNNING);
    why_go_to_work(session, interval->track, is_of_task ? interval->task : WHY_NONE,
                   find_evidence(session->capture, interval, segment), range);
    if (path == session->path)
        why_session_set_interval(session, segment->interval);
}

void why_go_to_segment(WhySession *session, uint32_t segment)
{
    const WhyPath *path = session->path;
    if (path && segment < path->segments.len)
        go_to(session, path, segment, path->segments.at[segment].range);
}

void why_go_to_neighbour_interval(WhySession *session, int direction)
{
    const WhyPath *path = session->path;
    const uint32_t first = direction > 0 ? 0 : (uint32_t)path->intervals.len - 1;
    const uint32_t interval = session->interval == WHY_NONE ? first : session->interval + direction;
    if (interval < path->intervals.len)
        go_to(session, path, path->intervals.at[interval].longest_segment,
              path->intervals.at[interval].range);
}

void why_go_to_evidence(WhySession *session, uint32_t line)
{
    const WhyExplanation *explanation = why_frame_analysis_get_explanation(session->analysis);
    if (!explanation || line >= explanation->lines.len)
        return;
    const uint32_t segment = explanation->lines.at[line].longest.segment;
    if (segment != WHY_NONE)
        go_to(session, explanation->diagnosis->path, segment,
              explanation->lines.at[line].longest.range);
}

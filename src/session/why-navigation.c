/* Implements the commands that move the selection and the viewport (see why-navigation.h). */
#include "why-navigation.h"

#include "why-session-private.h"

#include <glib/gi18n-lib.h>

/* The view zooms to a slice or task that is narrower than this fraction of its width. */
#define THINNEST 0.004
/* A range that reaches no further into the view than this fraction of its width is out of sight. */
#define EDGE_ZONE 0.02
/* After zooming to a thin slice or task, the margin on each side is this many times its length. */
#define WIDE_MARGIN 1.5

static bool is_in_sight(const WhyViewport *viewport, WhyRange range)
{
    return why_viewport_position(viewport, range.end) > EDGE_ZONE &&
           why_viewport_position(viewport, range.start) < 1 - EDGE_ZONE;
}

/* How long a range is, in widths of the view. */
static double length_in_view(WhySession *session, WhyRange range)
{
    return (double)(range.end - range.start) / session->state.viewport.span;
}

static void pan_to(WhySession *session, WhyRange range)
{
    const WhyViewport viewport = session->state.viewport;
    const double length = length_in_view(session, range);
    const double start = why_viewport_position(&viewport, range.start);
    const double margin = MAX((1 - length) / 2, EDGE_ZONE);
    const bool cut_off = start < 0 || why_viewport_position(&viewport, range.end) > 1;
    if (!is_in_sight(&viewport, range) || (cut_off && length < 1))
        why_session_move(session, why_viewport_pan(viewport, start - margin), true);
}

static void zoom_to(WhySession *session, WhyRange range, double margin)
{
    why_session_move(session, why_viewport_fit(range, margin), true);
}

static void select_and_reveal(WhySession *session, WhySliceId slice)
{
    const WhyCapture *capture = session->capture;
    const WhyTrackId track = why_slice_track(capture, slice);
    why_session_select_slice(session, slice);
    why_session_reveal(session, why_item_of_track(capture, track), slice);
}

/* The range to zoom to for a slice. An instant has no length, so it gets a range around it that is
 * as long as its parent, or 2 ms if it has no parent. */
static WhyRange range_to_fit(const WhyCapture *capture, WhySliceId slice)
{
    const WhyRange range = why_slice_range(capture, slice);
    const WhySliceId parent = capture->slices.parent[slice];
    if (range.end > range.start)
        return range;
    const WhyTime reach =
        parent == WHY_NONE ? WHY_MILLISECOND : why_slice_duration(capture, parent) / 2;
    return (WhyRange){range.start - reach, why_time_add_saturating(range.end, reach)};
}

void why_go_to_slice(WhySession *session, WhySliceId slice)
{
    const WhyCapture *capture = session->capture;
    const WhyRange range = range_to_fit(capture, slice);
    const double length = length_in_view(session, range);
    select_and_reveal(session, slice);
    if (length < THINNEST || (length > 1 && why_slice_duration(capture, slice) > 0))
        zoom_to(session, range, length > 1 ? WHY_FIT_MARGIN : WIDE_MARGIN);
    else
        pan_to(session, why_slice_range(capture, slice));
}

void why_zoom_to_slice(WhySession *session, WhySliceId slice)
{
    select_and_reveal(session, slice);
    zoom_to(session, range_to_fit(session->capture, slice), WIDE_MARGIN);
}

static WhyTime middle_of_view(WhySession *session)
{
    return why_viewport_time_at(&session->state.viewport, 0.5);
}

/* With nothing selected, the arrow keys start from the middle of the current or topmost track. */
static void start_selecting(WhySession *session)
{
    const WhyCapture *capture = session->capture;
    const WhyPane *pane = why_track_list_get_pane(session->tracks, WHY_PANE_MAIN);
    WhyTrackId id = session->state.current.track;
    for (uint32_t i = why_pane_find(pane, session->state.scroll[WHY_PANE_MAIN]);
         id == WHY_NONE && i < pane->len; i++)
        id = pane->entries[i].item.track;
    const WhyTrack *track = id == WHY_NONE ? NULL : &capture->tracks.at[id];
    if (track && track->counter) {
        const uint32_t sample = why_counter_find(track->counter, middle_of_view(session));
        why_session_select_sample(session, id, sample == WHY_NONE ? 0 : sample);
    } else if (track && track->row_count > 0) {
        const WhySliceId slice = why_row_nearest(capture, &track->rows[0], middle_of_view(session));
        select_and_reveal(session, slice);
        pan_to(session, why_slice_range(capture, slice));
    }
}

static void go_to_neighbour_sample(WhySession *session, WhyRelative relative)
{
    const WhyViewState *state = &session->state;
    const WhyCounter *counter = session->capture->tracks.at[state->current.track].counter;
    const uint32_t sample = relative == WHY_TO_NEXT       ? state->sample + 1
                            : relative == WHY_TO_PREVIOUS ? state->sample - 1
                                                          : state->sample;
    if (sample >= counter->len || sample == state->sample)
        return;
    why_session_select_sample(session, state->current.track, sample);
    pan_to(session, (WhyRange){counter->samples[sample].time, counter->samples[sample].time});
}

static WhySliceId find_relative(WhySession *session, WhySliceId slice, WhyRelative relative)
{
    const WhyCapture *capture = session->capture;
    if (relative == WHY_TO_PARENT)
        return capture->slices.parent[slice];
    if (relative == WHY_TO_CHILD) {
        const WhySliceRun children = why_slice_children(capture, slice);
        const WhyRow row = {.first = children.first, .len = children.end - children.first};
        const WhyViewport *viewport = &session->state.viewport;
        if (row.len == 0)
            return WHY_NONE;
        return is_in_sight(viewport, why_slice_range(capture, row.first))
                   ? row.first
                   : why_row_nearest(capture, &row, middle_of_view(session));
    }
    /* The neighbour in the row, even under another parent. */
    const WhyTrack *track = &capture->tracks.at[why_slice_track(capture, slice)];
    const WhyRow *row = &track->rows[why_slice_row(track, slice)];
    const WhySliceId neighbour = relative == WHY_TO_NEXT ? slice + 1 : slice - 1;
    return neighbour - row->first < row->len ? neighbour : WHY_NONE;
}

void why_go_to_relative(WhySession *session, WhyRelative relative)
{
    const WhyViewState *state = &session->state;
    if (state->sample != WHY_NONE) {
        go_to_neighbour_sample(session, relative);
    } else if (state->slice == WHY_NONE ||
               (state->current.track != WHY_NONE &&
                state->current.track != why_slice_track(session->capture, state->slice))) {
        start_selecting(session);
    } else {
        const WhySliceId found = find_relative(session, state->slice, relative);
        if (found == WHY_NONE)
            return;
        select_and_reveal(session, found);
        pan_to(session, why_slice_range(session->capture, found));
    }
}

void why_go_to_work(WhySession *session, WhyTrackId track, WhyTaskId task, WhySliceId slice,
                    WhyRange range)
{
    slice = task == WHY_NONE ? slice : why_task(session->capture, task)->slice;
    if (slice != WHY_NONE) {
        select_and_reveal(session, slice);
    } else if (task != WHY_NONE) {
        why_session_select_task(session, task);
    } else {
        why_session_select_track(session, track);
        why_session_reveal(session, why_item_of_track(session->capture, track), WHY_NONE);
    }
    pan_to(session, range);
}

void why_go_to_edge_end(WhySession *session, const WhyEdgeEnd *end)
{
    why_go_to_work(session, end->track, WHY_NONE, end->slice, (WhyRange){end->time, end->time});
}

/* Finds the range from a task's launch to its completion, as far as those are known. Returns false
 * if the task has no stamp. */
static bool find_lifetime(const WhyCapture *capture, WhyTaskId id, WhyRange *lifetime)
{
    const WhyTask *task = why_task(capture, id);
    const WhyStamp first = why_task_next_stamp(task, WHY_LAUNCHED);
    lifetime->start = lifetime->end =
        first < WHY_STAMPS ? task->time[first] : why_task_first_time(task);
    for (WhyStamp stamp = first; stamp <= WHY_COMPLETED; stamp++)
        lifetime->end = MAX(lifetime->end, task->time[stamp]);
    if (task->slice != WHY_NONE)
        lifetime->end = MAX(lifetime->end, capture->slices.end[task->slice]);
    return lifetime->start != WHY_TIME_NONE;
}

void why_go_to_task(WhySession *session, WhyTaskId task)
{
    const WhyCapture *capture = session->capture;
    const WhySliceId slice = why_task(capture, task)->slice;
    WhyRange lifetime;
    if (slice != WHY_NONE)
        select_and_reveal(session, slice);
    else
        why_session_select_task(session, task);
    if (!find_lifetime(capture, task, &lifetime))
        return;

    const double length = length_in_view(session, lifetime);
    if (length > 0 && length < THINNEST)
        zoom_to(session, lifetime, WIDE_MARGIN);
    else
        pan_to(session,
               length < 1 || slice == WHY_NONE ? lifetime : why_slice_range(capture, slice));
}

void why_go_to_log_line(WhySession *session, uint32_t line)
{
    const WhyTime time = session->capture->log.at[line].time;
    why_session_select_log_line(session, line);
    pan_to(session, (WhyRange){time, time});
}

void why_go_along_arrow(WhySession *session, WhyArrow arrow)
{
    if (arrow.task != WHY_NONE)
        why_go_to_task(session, arrow.task);
    else
        why_go_to_edge_end(session, &arrow.ends[arrow.far]);
}

static bool arrow_leads(const WhyArrow *arrow, WhyWay way)
{
    if (arrow->kind == WHY_ARROW_PARENT || arrow->kind == WHY_ARROW_NESTED)
        return way == (arrow->kind == WHY_ARROW_PARENT ? WHY_WAY_OUT : WHY_WAY_IN);
    return arrow->kind != WHY_ARROW_STAGE &&
           way == (arrow->far == WHY_FROM ? WHY_WAY_BACK : WHY_WAY_FORWARD);
}

void why_go_along_way(WhySession *session, WhyWay way)
{
    static const char *const dead_ends[] = {
        [WHY_WAY_BACK] = N_("No arrow leads to the selection"),
        [WHY_WAY_FORWARD] = N_("No arrow leaves the selection"),
        [WHY_WAY_OUT] = N_("The selection is not a nested task"),
        [WHY_WAY_IN] = N_("The selection has no nested tasks"),
    };
    const WhyCapture *capture = session->capture;
    const WhyViewState *state = &session->state;
    /* Find the arrows again, because the session's list omits the kinds that the user has hidden,
     * and the keyboard must follow hidden arrows too. */
    WhyArrows arrows;
    why_arrows_find(capture, state->slice, state->task, (WhyArrowChoice){0}, &arrows);

    const WhyArrow *best = NULL;
    for (const WhyArrow *arrow = arrows.at; arrow < arrows.at + arrows.len; arrow++)
        if (arrow_leads(arrow, way) &&
            (arrow->task != WHY_NONE || arrow->ends[arrow->far].slice != state->slice) &&
            (!best || (best->faint && !arrow->faint)))
            best = arrow;

    if (best) {
        why_go_along_arrow(session, *best);
    } else if (way == WHY_WAY_BACK && state->task != WHY_NONE &&
               why_task(capture, state->task)->time[WHY_LAUNCHED] != WHY_TIME_NONE) {
        const WhyEdgeEnd launch = why_task_stamp_point(capture, state->task, WHY_LAUNCHED);
        why_go_to_edge_end(session, &launch);
    } else {
        why_session_notice(session, state->slice == WHY_NONE && state->task == WHY_NONE
                                        ? _("Select a slice or a task to follow its arrows")
                                        : _(dead_ends[way]));
    }
}

static void select_frame(WhySession *session, uint32_t frame)
{
    const WhyFrame *chosen = &why_session_get_frames(session)->frames[frame];
    const WhyScope scope = {{chosen->start, chosen->end}, NULL, false};
    const bool was_on_frame = session->state.frame != WHY_NONE;
    why_session_select_range(session, &scope, frame);
    zoom_to(session, scope.range, WHY_FIT_MARGIN);
    /* Scroll to the frame's track only for the first frame. A user who steps from frame to frame
     * has already scrolled to the tracks that they want to watch. */
    if (!was_on_frame)
        why_session_reveal(session, why_item_of_track(session->capture, chosen->subject), WHY_NONE);
}

void why_go_to_frame(WhySession *session, uint32_t frame)
{
    select_frame(session, frame);
    why_session_show_spotlight(session);
}

void why_go_to_question(WhySession *session, const WhyQuestion *question)
{
    if (question->topic == WHY_ABOUT_FRAME) {
        why_go_to_frame(session, question->number);
        return;
    }
    const WhySubject *subject = &question->subject;
    why_session_select_range(session, &(WhyScope){.range = subject->window}, WHY_NONE);
    zoom_to(session, subject->window, WHY_FIT_MARGIN);
    why_session_reveal(session, why_item_of_track(session->capture, subject->track), WHY_NONE);
    why_session_show_spotlight(session);
}

static uint32_t find_median_frame(const WhyFrameSeries *series)
{
    for (uint32_t frame = 0; frame < series->len; frame++)
        if (why_frame_duration(&series->frames[frame]) == series->median)
            return frame;
    return 0;
}

void why_go_to_finding(WhySession *session, const WhyFinding *finding)
{
    WhyQuestion question;
    if (finding->has_example)
        why_go_to_question(session, &finding->example);
    else if (finding->kind == WHY_FINDING_BOUND)
        why_go_to_frame(session, find_median_frame(why_session_get_frames(session)));
    else if (why_session_find_default_question(session, &question))
        why_go_to_question(session, &question);
}

void why_go_to_worst(WhySession *session)
{
    const WhyFrameSeries *frames = why_session_get_frames(session);
    WhyQuestion worst;
    WhyQuestion selected;
    if (!why_session_find_default_question(session, &worst)) {
        why_session_notice(session,
                           _("This capture has no frames, and no stretch of work to go to"));
        return;
    }
    if (frames && why_session_find_selected_question(session, &selected) &&
        why_question_equal(&selected, &worst))
        worst = why_question_of_frame(frames, frames->worst);
    why_go_to_question(session, &worst);
}

void why_go_to_note(WhySession *session, uint32_t index)
{
    const WhyNote *note = &session->notes->at[index];
    const WhyCapture *capture = session->capture;
    const WhyFrameSeries *frames = why_session_get_frames(session);
    const WhyRange range =
        why_range_clip(why_note_range(capture, note), (WhyRange){0, capture->duration});
    if (why_note_is_inside(capture, note)) {
        why_session_select_range(session, &(WhyScope){.range = range},
                                 frames ? why_frame_series_match(frames, range) : WHY_NONE);
        pan_to(session, range);
    } else {
        why_session_notice(session, _("This mark lies outside the capture"));
    }
    why_session_set_note(session, index);
}

void why_go_to_neighbour_frame(WhySession *session, int direction)
{
    const WhyFrameSeries *frames = why_session_get_frames(session);
    const WhyViewState *state = &session->state;
    if (!frames)
        return;
    uint32_t frame = state->frame;
    if (frame != WHY_NONE && is_in_sight(&state->viewport, state->range.range)) {
        frame += direction;
    } else {
        const bool sees_start = state->viewport.start <= frames->frames[0].start;
        frame = sees_start ? 0 : why_frame_series_find(frames, middle_of_view(session));
    }
    if (frame < frames->len)
        select_frame(session, frame);
}

void why_go_to_neighbour_track(WhySession *session, int direction)
{
    const WhyItem current = session->state.current;
    const WhyPane *pinned = why_track_list_get_pane(session->tracks, WHY_PANE_PINNED);
    const WhyPane *main = why_track_list_get_pane(session->tracks, WHY_PANE_MAIN);
    WhyPaneId pane;
    const WhyEntry *entry =
        current.group == WHY_NONE ? NULL : why_track_list_locate(session->tracks, current, &pane);

    /* The index counts the pinned entries, and then those of the main pane. */
    uint32_t index = pinned->len + why_pane_find(main, session->state.scroll[WHY_PANE_MAIN]);
    if (entry)
        index = (uint32_t)(pane == WHY_PANE_PINNED ? entry - pinned->entries
                                                   : pinned->len + (entry - main->entries)) +
                direction;
    if (index >= pinned->len + main->len)
        return;
    const WhyItem item =
        (index < pinned->len ? pinned->entries[index] : main->entries[index - pinned->len]).item;
    why_session_set_current(session, item);
    why_session_reveal(session, item, WHY_NONE);
}

void why_fit_selection(WhySession *session)
{
    const WhyCapture *capture = session->capture;
    const WhyViewState *state = &session->state;
    WhyRange range = state->has_range ? state->range.range : (WhyRange){0, capture->duration};
    WhyRange lifetime;
    if (state->task != WHY_NONE && find_lifetime(capture, state->task, &lifetime) &&
        lifetime.end > lifetime.start)
        range = lifetime;
    else if (state->slice != WHY_NONE)
        range = range_to_fit(capture, state->slice);

    if (state->slice != WHY_NONE)
        select_and_reveal(session, state->slice);
    else
        why_session_remember(session);
    zoom_to(session, range, WHY_FIT_MARGIN);
}

void why_fit_all(WhySession *session)
{
    why_session_remember(session);
    zoom_to(session, (WhyRange){0, session->capture->duration}, WHY_FIT_ALL_MARGIN);
}

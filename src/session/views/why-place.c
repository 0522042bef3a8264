/* Converts between a WhyViewState and a WhyPlace (see why-place.h). */
#include "why-place.h"

#include "why-sort.h"

static char *dup_key(const WhyCapture *capture, WhyTrackId track)
{
    return g_strdup(why_capture_text(capture, capture->tracks.at[track].key));
}

static WhySliceId first_starting_at(const WhyCapture *capture, const WhyRow *row, WhyTime time)
{
    const WhySliceRun run = why_row_touching(capture, row, (WhyRange){time, time});
    return run.first < run.end && capture->slices.start[run.first] < time ? run.first + 1
                                                                          : run.first;
}

static uint32_t first_line_at(const WhyCapture *capture, WhyTime time)
{
    return WHY_BISECT(i, 0, (uint32_t)capture->log.len, capture->log.at[i].time >= time);
}

static WhyTime shift(WhyTime time, WhyTime by)
{
    return time == WHY_TIME_NONE ? time : time + by;
}

WhyPlace *why_place_new(const WhyCapture *capture, const WhyTrackList *tracks,
                        const WhyViewState *state)
{
    WhyPlace *place = g_new0(WhyPlace, 1);
    place->viewport = state->viewport;
    place->viewport.start = why_time_add_saturating(state->viewport.start, capture->origin);

    const WhyPane *pane = why_track_list_get_pane(tracks, WHY_PANE_MAIN);
    place->top_offset = state->scroll[WHY_PANE_MAIN];
    for (uint32_t i = why_pane_find(pane, place->top_offset); i < pane->len && !place->top_track;
         i++) {
        if (pane->entries[i].item.track != WHY_NONE) {
            place->top_track = dup_key(capture, pane->entries[i].item.track);
            place->top_offset -= pane->entries[i].top;
        }
    }

    if (state->slice != WHY_NONE) {
        const WhyTrackId track = why_slice_track(capture, state->slice);
        const WhyTime start = capture->slices.start[state->slice];
        place->selected = WHY_SELECTED_SLICE;
        place->track = dup_key(capture, track);
        place->row = why_slice_row(&capture->tracks.at[track], state->slice);
        place->time = start + capture->origin;
        place->index_at_time =
            state->slice -
            first_starting_at(capture, &capture->tracks.at[track].rows[place->row], start);
    } else if (state->task != WHY_NONE) {
        const WhyTask *task = why_task(capture, state->task);
        WhyShortText buffer;
        place->selected = WHY_SELECTED_TASK;
        place->task_id = g_strdup(why_id_format(capture->strings, task->id, &buffer));
        place->time = shift(why_task_first_time(task), capture->origin);
    } else if (state->log_line != WHY_NONE) {
        const WhyTime time = capture->log.at[state->log_line].time;
        place->selected = WHY_SELECTED_LOG_LINE;
        place->time = time + capture->origin;
        place->index_at_time = state->log_line - first_line_at(capture, time);
    } else if (state->sample != WHY_NONE) {
        place->selected = WHY_SELECTED_SAMPLE;
        place->track = dup_key(capture, state->current.track);
        place->time =
            capture->tracks.at[state->current.track].counter->samples[state->sample].time +
            capture->origin;
    }

    if (!state->has_range)
        return place;
    place->has_range = true;
    place->range_is_frame = state->frame != WHY_NONE;
    place->range_with_async = state->range.with_async;
    place->range = (WhyRange){state->range.range.start + capture->origin,
                              state->range.range.end + capture->origin};
    if (!state->range.tracks)
        return place;
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        if (why_scope_has_track(&state->range, track))
            g_strv_builder_add(keys, why_capture_text(capture, capture->tracks.at[track].key));
    place->range_tracks = g_strv_builder_end(keys);
    return place;
}

void why_place_free(WhyPlace *place)
{
    g_free(place->top_track);
    g_free(place->track);
    g_free(place->task_id);
    g_strfreev(place->range_tracks);
    g_free(place);
}

void why_place_shift(WhyPlace *place, WhyTime by)
{
    place->viewport.start = why_time_add_saturating(place->viewport.start, by);
    place->selected = WHY_SELECTED_NOTHING;
    place->has_range = false;
}

bool why_place_equal(const WhyPlace *a, const WhyPlace *b)
{
    return a->viewport.start == b->viewport.start && a->viewport.span == b->viewport.span &&
           a->selected == b->selected && g_strcmp0(a->task_id, b->task_id) == 0 &&
           g_strcmp0(a->track, b->track) == 0 && a->row == b->row && a->time == b->time &&
           a->index_at_time == b->index_at_time && a->has_range == b->has_range &&
           a->range.start == b->range.start && a->range.end == b->range.end &&
           a->shows_findings == b->shows_findings && a->shows_comparison == b->shows_comparison;
}

static void resolve_on_track(const WhyPlace *place, const WhyCapture *capture, WhyViewState *state)
{
    const WhyTrackId id = place->track ? why_capture_find_track(capture, place->track) : WHY_NONE;
    if (id == WHY_NONE)
        return;
    const WhyTrack *track = &capture->tracks.at[id];
    const WhyTime time = place->time - capture->origin;
    state->current = why_item_of_track(capture, id);
    if (place->selected == WHY_SELECTED_SAMPLE && track->counter) {
        state->sample = why_counter_find(track->counter, time);
    } else if (place->selected == WHY_SELECTED_SLICE && place->row < track->row_count) {
        const WhyRow *row = &track->rows[place->row];
        const uint64_t slice =
            (uint64_t)first_starting_at(capture, row, time) + place->index_at_time;
        if (slice < row->first + row->len && capture->slices.start[slice] == time)
            state->slice = (WhySliceId)slice;
    }
}

static void resolve_range(const WhyPlace *place, const WhyCapture *capture,
                          const WhyFrameSeries *frames, WhyViewState *state)
{
    const WhyRange range = {place->range.start - capture->origin,
                            place->range.end - capture->origin};
    if (range.end < 0 || range.start > capture->duration)
        return;
    state->has_range = true;
    state->range = (WhyScope){why_range_clip(range, (WhyRange){0, capture->duration}), NULL,
                              place->range_with_async};
    if (place->range_tracks) {
        g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
        for (char **key = place->range_tracks; *key; key++)
            g_hash_table_add(keys, *key);
        bool *chosen = g_new(bool, capture->tracks.len);
        for (WhyTrackId track = 0; track < capture->tracks.len; track++)
            chosen[track] = g_hash_table_contains(
                keys, why_capture_text(capture, capture->tracks.at[track].key));
        state->range.tracks = g_bytes_new_take(chosen, capture->tracks.len);
    }
    if (place->range_is_frame && frames)
        state->frame = why_frame_series_match(frames, range);
}

int64_t why_place_find_scroll(const WhyPlace *place, const WhyCapture *capture,
                              const WhyTrackList *tracks)
{
    const WhyTrackId top =
        place->top_track ? why_capture_find_track(capture, place->top_track) : WHY_NONE;
    WhyPaneId pane = WHY_PANE_MAIN;
    const WhyEntry *entry =
        top == WHY_NONE ? NULL
                        : why_track_list_locate(tracks, why_item_of_track(capture, top), &pane);
    return MAX(place->top_offset + (entry && pane == WHY_PANE_MAIN ? entry->top : 0), 0);
}

WhyViewState why_place_resolve(const WhyPlace *place, const WhyCapture *capture,
                               const WhyTrackList *tracks, const WhyFrameSeries *frames)
{
    WhyViewState state = WHY_VIEW_STATE_EMPTY;
    state.viewport = place->viewport;
    state.viewport.start = why_time_add_saturating(place->viewport.start, -capture->origin);
    state.viewport = why_viewport_clamp(state.viewport, capture->duration);
    state.scroll[WHY_PANE_MAIN] = why_place_find_scroll(place, capture, tracks);

    const WhyTime time = shift(place->time, -capture->origin);
    if (place->selected == WHY_SELECTED_TASK) {
        state.task = why_task_find(capture, place->task_id, time);
    } else if (place->selected == WHY_SELECTED_LOG_LINE) {
        const uint32_t line = first_line_at(capture, time) + place->index_at_time;
        if (line < capture->log.len && capture->log.at[line].time == time)
            state.log_line = line;
    } else {
        resolve_on_track(place, capture, &state);
        state.task = why_slice_task(capture, state.slice);
    }
    if (place->has_range)
        resolve_range(place, capture, frames, &state);
    return state;
}

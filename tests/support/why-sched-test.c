#include "why-sched-test.h"

#include <inttypes.h>

static const char *tid_of(const WhyCapture *capture, WhyTrackId track)
{
    return why_capture_text(capture, capture->tracks.at[track].tid);
}

static int64_t microseconds(const WhyCapture *capture, WhyTime time)
{
    return (capture->origin + time) / WHY_MICROSECOND;
}

static void append_string(GString *text, const WhyCapture *capture, const char *before,
                          WhyStr string, const char *after)
{
    if (string != WHY_STR_EMPTY)
        g_string_append_printf(text, "%s%s%s", before, why_capture_text(capture, string), after);
}

static void append_states(GString *text, const WhyCapture *capture, WhyTrackId track)
{
    const WhySliceRun run = why_tier_slices(&capture->tracks.at[track], WHY_TIER_STATES);
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyThreadSpan *span = why_slice_thread_span(capture, slice);
        g_string_append_printf(text, "%s%s %" PRId64 "-%" PRId64 "%s",
                               slice > run.first ? ", " : "", why_thread_state_get_id(span->state),
                               microseconds(capture, capture->slices.start[slice]),
                               microseconds(capture, capture->slices.end[slice]),
                               why_sched_slice_is_partial(capture, slice) ? "?" : "");
        if (span->waker != WHY_NONE)
            g_string_append_printf(text, " by %s", tid_of(capture, span->waker));
        if (span->state == WHY_THREAD_RUNNABLE)
            continue;
        if (span->woken_by != WHY_PATH_BLOCKED)
            g_string_append_printf(text, " by %s", why_path_state_get_id(span->woken_by));
        append_string(text, capture, " (", span->interrupt, ")");
        append_string(text, capture, " in ", span->reason, "");
    }
}

char *why_test_dup_states(const WhyCapture *capture, const char *tid)
{
    GString *text = g_string_new(NULL);
    append_states(text, capture, why_test_track(capture, tid));
    return g_string_free(text, FALSE);
}

static void append_vertices(GString *text, const WhyCapture *capture, const WhyTrack *track)
{
    for (uint32_t i = 0; i < track->vertex_count; i++) {
        const WhyVertex *vertex = &track->vertices[i];
        g_string_append_printf(text, "%s%s%" PRId64, i > 0 ? " " : "", vertex->joined ? "" : "|",
                               microseconds(capture, vertex->time));
        if (vertex->joined)
            g_string_append_printf(text, ":%s", why_path_state_get_id(vertex->before));
        append_string(text, capture, "(", vertex->label, ")");
        if (vertex->source == WHY_NONE)
            continue;
        const WhyVertex *source =
            &capture->tracks.at[vertex->source].vertices[vertex->source_vertex];
        g_string_append_printf(
            text, "<%s%s@%" PRId64, vertex->transit == WHY_PATH_NETWORK ? "~" : "",
            tid_of(capture, vertex->source), microseconds(capture, source->time));
    }
}

char *why_test_dup_vertices(const WhyCapture *capture, const char *tid)
{
    GString *text = g_string_new(NULL);
    append_vertices(text, capture, &capture->tracks.at[why_test_track(capture, tid)]);
    return g_string_free(text, FALSE);
}

char *why_test_dup_tracks(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhyGroupId group = capture->tracks.at[track].group;
        g_autofree char *title = why_group_dup_title(capture, group);
        if (track == capture->groups.at[group].first_track)
            g_string_append_printf(text, "%s%s: ", track > 0 ? "; " : "", title);
        else
            g_string_append(text, ", ");
        g_string_append(text, why_track_name(capture, track));
    }
    return g_string_free(text, FALSE);
}

char *why_test_dup_own_slices(const WhyCapture *capture)
{
    g_autofree char *all = why_test_dup_slices(capture);
    g_auto(GStrv) lines = g_strsplit(all, "\n", -1);
    GString *text = g_string_new(NULL);
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++)
        if (!why_slice_is_derived(capture, slice))
            g_string_append_printf(text, "%s\n", lines[slice]);
    return g_string_free(text, FALSE);
}

char *why_test_dup_with_sched(const WhyCapture *capture)
{
    g_autofree char *general = why_test_dup_everything(capture);
    g_autofree char *tracks = why_test_dup_tracks(capture);
    GString *text = g_string_new(general);
    g_string_append(text, tracks);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        if (capture->tracks.at[track].kind != WHY_TRACK_THREAD)
            continue;
        append_states(g_string_append_c(text, '\n'), capture, track);
        append_vertices(g_string_append_c(text, '\n'), capture, &capture->tracks.at[track]);
    }
    return g_string_free(text, FALSE);
}

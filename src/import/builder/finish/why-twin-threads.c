/* Gives one track to a thread that both a program's trace and a recording of the scheduler show.
 * The scheduler's track, the twin, is merged into the program's.
 *
 * Only the scheduler vouches for ids being the operating system's, so two programs' traces never
 * merge. Where an id could mean two threads, it matches neither: a wrong match would blame one
 * machine's preemptions on another's work. */
#include "why-finish-private.h"

#include "why-inputs.h"
#include "why-sample-tracker.h"
#include "why-sched-tracker.h"
#include "why-slice-tracker.h"

#include <glib/gi18n-lib.h>

/* A program's track, and a thread of the scheduler tracker's that it could be. */
typedef struct {
    WhyTrackId track;
    uint32_t thread;
} TwinMatch;

typedef WHY_COLUMN(TwinMatch) TwinMatches;

static bool may_be_one_machine(const WhySource *a, const WhySource *b)
{
    return a->input != b->input && why_extents_meet(a->extent, b->extent) &&
           (a->host == WHY_STR_EMPTY || b->host == WHY_STR_EMPTY || a->host == b->host);
}

static bool is_program_thread(const WhyBuilder *builder, WhyTrackId id)
{
    const WhyStagedTrack *track = &builder->tracks.at[id];
    return why_sched_tid_of_track(track) > 0 &&
           (why_builder_own_slices(builder, id)->len > 0 || why_sample_tracker_has(builder, id) ||
            track->referenced) &&
           !why_sched_has_thread_states(builder, why_builder_source_of(builder, id));
}

static bool list_matches(WhyBuilder *builder, WhyTrackId track, TwinMatches *matches)
{
    const WhySource *sources = builder->capture->sources.at;
    for (uint32_t source = 0; source < builder->sources.len; source++) {
        if (!may_be_one_machine(&sources[source], &sources[why_builder_source_of(builder, track)]))
            continue;
        const uint32_t thread = why_sched_find_thread(builder, source, track);
        if (thread != WHY_NONE &&
            !why_column_push(builder->memory, matches, (TwinMatch){track, thread}))
            return false;
    }
    return true;
}

static void report_ambiguous(WhyBuilder *builder, WhyTrackId track)
{
    g_autofree char *tid = g_strdup_printf("%d", (int)builder->tracks.at[track].id.value);
    g_autofree char *place = g_strdup_printf(_("Thread %s"), tid);
    why_builder_report_in_source(builder, WHY_PROBLEM_AMBIGUOUS_THREAD,
                                 why_builder_source_of(builder, track), place);
}

static bool accept_match(WhyBuilder *builder, TwinMatch match)
{
    const WhyTrackId twin = why_sched_thread_track(builder, match.thread);
    if (twin == WHY_NONE)
        return false;
    /* Two profilers' samples do not mix, as each has its own interval. */
    if (why_sample_tracker_has(builder, twin) && why_sample_tracker_has(builder, match.track))
        return true;
    WhyStagedTrack *track = &builder->tracks.at[match.track];
    /* Sched slices are named after the twin, whose name from the kernel is cut short. */
    if (track->name != WHY_STR_EMPTY)
        builder->tracks.at[twin].name = track->name;
    track->twin = twin;
    return true;
}

bool why_twin_threads_match(WhyBuilder *builder)
{
    if (!builder->trackers.sched || why_capture_count_inputs(builder->capture) < 2)
        return true;
    why_sched_describe_sources(builder);
    TwinMatches matches = {0};
    WhyMap matches_of_thread = {0};
    bool ok = true;
    for (WhyTrackId track = 0; ok && track < builder->tracks.len; track++)
        ok = !is_program_thread(builder, track) || list_matches(builder, track, &matches);
    for (size_t i = 0; ok && i < matches.len; i++)
        ok = why_map_count(builder->memory, &matches_of_thread, matches.at[i].thread) > 0;
    for (size_t i = 0, end = 0; ok && i < matches.len; i = end) {
        while (end < matches.len && matches.at[end].track == matches.at[i].track)
            end++;
        if (end == i + 1 && why_map_get(&matches_of_thread, matches.at[i].thread) == 1)
            ok = accept_match(builder, matches.at[i]);
        else
            report_ambiguous(builder, matches.at[i].track);
    }
    why_map_clear(builder->memory, &matches_of_thread);
    why_column_clear(builder->memory, &matches);
    return ok;
}

bool why_twin_threads_merge(WhyBuilder *builder)
{
    for (WhyTrackId id = 0; id < builder->tracks.len; id++) {
        WhyStagedTrack *track = &builder->tracks.at[id];
        if (track->twin == WHY_NONE)
            continue;
        if (!why_slice_tracker_move(builder, track->twin, id) ||
            !why_sample_tracker_move(builder, track->twin, id))
            return false;
        WhyStagedTrack *twin = &builder->tracks.at[track->twin];
        if (track->name == WHY_STR_EMPTY)
            track->name = twin->name;
        track->referenced = true;
        twin->referenced = false;
    }
    return true;
}

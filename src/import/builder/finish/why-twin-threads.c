/* Gives one track to a thread that both a program's trace and a recording of the scheduler show.
 * The scheduler's track, the twin, is merged into the program's.
 *
 * Only a scheduler recording is sure to use the operating system's thread ids, so the traces of
 * two programs are never merged. An id that could mean two threads matches neither, because a
 * wrong match would blame one machine's preemptions on another machine's work. */
#include "why-finish-private.h"

#include "why-inputs.h"
#include "why-sched-tracker.h"
#include "why-slice-tracker.h"

#include <glib/gi18n-lib.h>

/* A program's track, the `count` of the scheduler tracker's threads that match it, and the last
 * such `thread`. */
typedef struct {
    WhyTrackId track;
    uint32_t count;
    uint32_t thread;
} TwinMatch;

static bool may_be_one_machine(const WhySource *a, const WhySource *b)
{
    return a->input != b->input && why_extents_meet(a->extent, b->extent) &&
           (a->host == WHY_STR_EMPTY || b->host == WHY_STR_EMPTY || a->host == b->host);
}

static bool is_program_thread(const WhyBuilder *builder, WhyTrackId id)
{
    const WhyStagedTrack *track = &builder->tracks.at[id];
    return why_sched_tid_of_track(track) > 0 &&
           (why_builder_own_slices(builder, id)->len > 0 || track->sampled || track->referenced) &&
           !builder->sources.at[why_builder_source_of(builder, id)].has_thread_states;
}

/* Also counts, in `tracks_of_thread`, how many tracks each thread could be. */
static TwinMatch find_match(WhyBuilder *builder, WhyTrackId track, WhyMap *tracks_of_thread)
{
    const WhySource *sources = builder->capture->sources.at;
    TwinMatch match = {.track = track};
    for (uint32_t source = 0; source < builder->sources.len; source++) {
        const uint32_t thread = why_sched_find_thread(builder, source, track);
        if (thread == WHY_NONE ||
            !may_be_one_machine(&sources[source], &sources[why_builder_source_of(builder, track)]))
            continue;
        match = (TwinMatch){track, match.count + 1, thread};
        why_builder_check(builder, why_map_count(builder->scratch, tracks_of_thread, thread) > 0);
    }
    return match;
}

static void report_ambiguous(WhyBuilder *builder, WhyTrackId track)
{
    g_autofree char *tid = g_strdup_printf("%d", (int)builder->tracks.at[track].id.value);
    g_autofree char *place = g_strdup_printf(_("Thread %s"), tid);
    why_builder_report_in_source(builder, WHY_PROBLEM_AMBIGUOUS_THREAD,
                                 why_builder_source_of(builder, track), place);
}

static void accept_match(WhyBuilder *builder, TwinMatch match)
{
    const WhyTrackId twin =
        why_builder_checked(builder, why_sched_thread_track(builder, match.thread));
    WhyStagedTrack *track = &builder->tracks.at[match.track];
    /* Two profilers' samples do not mix, as each has its own interval. */
    if (track->sampled && builder->tracks.at[twin].sampled)
        return;
    /* Sched slices take the twin's name. The kernel cuts names short, so the program's is
     * better. */
    if (track->name != WHY_STR_EMPTY)
        builder->tracks.at[twin].name = track->name;
    track->twin = twin;
}

void why_twin_threads_match(WhyBuilder *builder)
{
    if (!builder->trackers.sched || why_capture_count_inputs(builder->capture) < 2)
        return;
    why_sched_describe_sources(builder);
    WHY_COLUMN(TwinMatch) matches = {0};
    WhyMap tracks_of_thread = {0};
    for (WhyTrackId track = 0; track < builder->tracks.len; track++)
        if (is_program_thread(builder, track))
            why_builder_push(builder, builder->scratch, &matches,
                             find_match(builder, track, &tracks_of_thread));
    for (size_t i = 0; i < matches.len; i++) {
        const TwinMatch match = matches.at[i];
        if (match.count == 1 && why_map_get(&tracks_of_thread, match.thread) == 1)
            accept_match(builder, match);
        else if (match.count > 0)
            report_ambiguous(builder, match.track);
    }
}

void why_twin_threads_merge(WhyBuilder *builder)
{
    for (WhyTrackId id = 0; id < builder->tracks.len; id++) {
        WhyStagedTrack *track = &builder->tracks.at[id];
        if (track->twin == WHY_NONE)
            continue;
        WhyStagedTrack *twin = &builder->tracks.at[track->twin];
        why_builder_check(builder, why_slice_tracker_move(builder, twin, track));
        if (twin->sampled)
            track->sampled = g_steal_pointer(&twin->sampled);
        if (track->name == WHY_STR_EMPTY)
            track->name = twin->name;
        track->referenced = true;
        twin->referenced = false;
    }
}

/* One track for a thread that both a program's trace and a recording of the scheduler show.
 *
 * Only the scheduler vouches for ids being the operating system's, so two programs' traces never
 * join each other. Where an id could mean two threads, it joins neither: a wrong join would blame
 * one machine's preemptions on another's work. */
#include "why-sources.h"

#include "why-sched-private.h"

#include <glib/gi18n-lib.h>

/* The scheduler's thread that a program's track could be. */
typedef struct {
    WhyTrackId track;
    uint32_t thread;
} Match;

typedef WHY_COLUMN(Match) Matches;

static bool may_be_one_machine(const WhySource *a, const WhySource *b)
{
    return a->input != b->input && why_extents_meet(a->extent, b->extent) &&
           (a->host == WHY_STR_EMPTY || b->host == WHY_STR_EMPTY || a->host == b->host);
}

static bool is_program_thread(const WhyBuilder *builder, WhyTrackId id)
{
    const WhyStagedTrack *track = &builder->tracks.at[id];
    return why_sched_tid_of_track(track) > 0 &&
           (track->slices.len > 0 || track->sampled || track->referenced) &&
           !builder->sources.at[why_builder_source_of(builder, id)].has_thread_states;
}

static void note_schedulers(WhyBuilder *builder)
{
    const WhySched *sched = builder->sched;
    WhyStagedSource *sources = builder->sources.at;
    for (size_t i = 0; i < sched->hosts.len; i++) {
        WhyStagedSource *source = &sources[sched->hosts.at[i].source];
        source->speaks_of_scheduler = true;
        source->has_thread_states = source->has_only_scheduler = sched->hosts.at[i].has_switches;
    }
    for (size_t i = 0; i < sched->turns.len; i++)
        sources[sched->hosts.at[sched->cpus.at[sched->turns.at[i].cpu].host].source]
            .has_thread_states = true;
    for (WhyTrackId track = 0; track < builder->tracks.len; track++)
        if (builder->tracks.at[track].slices.len > 0 || builder->tracks.at[track].queue)
            sources[why_builder_source_of(builder, track)].has_only_scheduler = false;
}

static bool list_matches(WhyBuilder *builder, WhyTrackId track, Matches *matches)
{
    const WhySched *sched = builder->sched;
    const WhySource *sources = builder->capture->sources.at;
    for (uint32_t host = 0; host < sched->hosts.len; host++) {
        const uint32_t source = sched->hosts.at[host].source;
        if (!builder->sources.at[source].has_thread_states ||
            !may_be_one_machine(&sources[source], &sources[why_builder_source_of(builder, track)]))
            continue;
        const uint32_t thread =
            why_map_get(&sched->thread_of_tid,
                        why_pair(host, why_sched_tid_of_track(&builder->tracks.at[track])));
        if (thread != WHY_NONE &&
            why_sched_may_be_one_process(builder, track, &sched->threads.at[thread]) &&
            !why_column_push(builder->memory, matches, (Match){track, thread}))
            return false;
    }
    return true;
}

static void report_ambiguous(WhyBuilder *builder, WhyTrackId track)
{
    WhyCapture *capture = builder->capture;
    g_autofree char *tid = g_strdup_printf("%d", (int)builder->tracks.at[track].id.value);
    g_autofree char *place = g_strdup_printf(_("Thread %s"), tid);
    capture->report.file =
        why_capture_text(capture, capture->sources.at[why_builder_source_of(builder, track)].name);
    why_report_add(&capture->report, WHY_PROBLEM_AMBIGUOUS_THREAD, 1, place);
    capture->report.file = NULL;
}

static bool take_match(WhyBuilder *builder, Match match)
{
    const WhyTrackId id = why_sched_thread_track(builder->sched, match.thread);
    if (id == WHY_NONE)
        return false;
    WhyStagedTrack *scheduled = &builder->tracks.at[id];
    /* Two profilers' samples do not mix, as each has its own interval. */
    if (scheduled->sampled && builder->tracks.at[match.track].sampled)
        return true;
    /* Turns on CPUs take this name, and the kernel's own is cut short. */
    if (builder->tracks.at[match.track].name != WHY_STR_EMPTY)
        scheduled->name = builder->tracks.at[match.track].name;
    return why_column_push(builder->memory, &builder->joins, (WhyJoin){id, match.track});
}

bool why_shared_threads_match(WhyBuilder *builder)
{
    if (!builder->sched || why_capture_count_inputs(builder->capture) < 2)
        return true;
    note_schedulers(builder);
    Matches matches = {0};
    uint32_t *claims = why_memory_array(builder->memory, uint32_t, builder->sched->threads.len + 1);
    bool ok = claims != NULL;
    for (WhyTrackId track = 0; ok && track < builder->tracks.len; track++)
        ok = !is_program_thread(builder, track) || list_matches(builder, track, &matches);
    for (size_t i = 0; ok && i < matches.len; i++)
        claims[matches.at[i].thread]++;
    for (size_t i = 0, end = 0; ok && i < matches.len; i = end) {
        while (end < matches.len && matches.at[end].track == matches.at[i].track)
            end++;
        if (end == i + 1 && claims[matches.at[i].thread] == 1)
            ok = take_match(builder, matches.at[i]);
        else
            report_ambiguous(builder, matches.at[i].track);
    }
    why_memory_release(builder->memory, claims);
    why_column_clear(builder->memory, &matches);
    return ok;
}

static bool move_slices(WhyMemory *memory, WhyStagedSlices *from, WhyStagedSlices *to)
{
    for (size_t i = 0; i < from->len; i++)
        if (!why_column_push(memory, to, from->at[i]))
            return false;
    why_column_clear(memory, from);
    return true;
}

static bool join(WhyBuilder *builder, WhyJoin pair)
{
    WhyStagedTrack *from = &builder->tracks.at[pair.from];
    WhyStagedTrack *to = &builder->tracks.at[pair.to];
    /* An end closes a begin of its own file only. */
    if (!why_slice_tracker_pair(builder, from) || !why_slice_tracker_pair(builder, to))
        return false;
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++)
        if (!move_slices(builder->memory, why_staged_tier(from, tier), why_staged_tier(to, tier)))
            return false;
    if (from->stray_ends.count > 0) {
        why_tally_add(&to->stray_ends, from->stray_ends.first);
        to->stray_ends.count += from->stray_ends.count - 1;
    }
    if (from->sampled)
        to->sampled = g_steal_pointer(&from->sampled);
    if (to->name == WHY_STR_EMPTY)
        to->name = from->name;
    /* Adding a file must not change the keys of those before it. */
    if (why_builder_source_of(builder, pair.from) < why_builder_source_of(builder, pair.to)) {
        to->key_group = from->group;
        to->has_key_group = true;
    }
    to->referenced = true;
    from->referenced = false;
    return true;
}

bool why_shared_threads_join(WhyBuilder *builder)
{
    for (size_t i = 0; i < builder->joins.len; i++)
        if (!join(builder, builder->joins.at[i]))
            return false;
    return true;
}

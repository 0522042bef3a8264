/* Turns what was staged into the capture: orders and names the tracks, then runs the trackers. */
#include "why-builder-private.h"

#include "why-parallel.h"
#include "why-sort.h"
#include "why-sources.h"
#include "why-summary.h"

#include <glib/gi18n-lib.h>

#define WAVE_SLICES ((size_t)12 << 20)

static bool shown_earlier(const WhyTrackId *first, const WhyTrackId *second, const void *context)
{
    const WhyBuilder *builder = context;
    const WhyStagedTrack *a = &builder->tracks.at[*first];
    const WhyStagedTrack *b = &builder->tracks.at[*second];
    const WhyStrings *strings = builder->capture->strings;
    const WhyStagedGroup *part_a = &builder->groups.at[a->group];
    const WhyStagedGroup *part_b = &builder->groups.at[b->group];
    const WhyStagedGroup *process_a = &builder->groups.at[part_a->process];
    const WhyStagedGroup *process_b = &builder->groups.at[part_b->process];
    if (process_a->source != process_b->source)
        return process_a->source < process_b->source;
    if (part_a->leads != part_b->leads)
        return part_a->leads;
    if ((process_a->pid.form == WHY_ID_ABSENT) != (process_b->pid.form == WHY_ID_ABSENT))
        return process_b->pid.form == WHY_ID_ABSENT;
    if (process_a->rank != process_b->rank)
        return process_a->rank < process_b->rank;
    if (process_a != process_b)
        return why_id_compare(strings, process_a->pid, process_b->pid) < 0;
    if (part_a != part_b && (part_a == process_a || part_b == process_b))
        return part_a == process_a;
    if (part_a->rank != part_b->rank)
        return part_a->rank < part_b->rank;
    if (part_a != part_b)
        return why_id_compare(strings, (WhyId){part_a->name, WHY_ID_TEXT},
                              (WhyId){part_b->name, WHY_ID_TEXT}) < 0;
    const WhyStagedTrack *head_a = a->owner == WHY_NONE ? a : &builder->tracks.at[a->owner];
    const WhyStagedTrack *head_b = b->owner == WHY_NONE ? b : &builder->tracks.at[b->owner];
    if (head_a != head_b) {
        a = head_a;
        b = head_b;
    }
    if (a->kind != b->kind)
        return a->kind < b->kind;
    return a->rank != b->rank ? a->rank < b->rank : why_id_compare(strings, a->id, b->id) < 0;
}

WHY_DEFINE_SORT(sort_tracks, WhyTrackId, shown_earlier)

static WhyStr make_group_key(WhyBuilder *builder, const WhyStagedGroup *staged)
{
    const WhyCapture *capture = builder->capture;
    const WhyStr pid = why_builder_id_text(builder, staged->pid);
    if (pid == WHY_NONE)
        return WHY_NONE;
    g_autoptr(GString) key = g_string_new(NULL);
    if (staged->pid.form == WHY_ID_ABSENT) {
        g_string_printf(key, "%u/global", staged->source);
    } else {
        g_string_printf(key, "%u/process:", staged->source);
        g_string_append_uri_escaped(key, why_capture_text(capture, pid), " ", TRUE);
    }
    if (staged != &builder->groups.at[staged->process])
        g_string_append_uri_escaped(
            g_string_append(key, "/part:"),
            staged->derived ? "derived" : why_capture_text(capture, staged->name), " ", TRUE);
    return why_strings_add(capture->strings, key->str, key->len);
}

static bool add_group(WhyBuilder *builder, const WhyStagedGroup *staged)
{
    WhyCapture *capture = builder->capture;
    WhyStrings *strings = capture->strings;
    const WhyStr pid = why_builder_id_text(builder, staged->pid);
    if (pid == WHY_NONE)
        return false;
    const char *pid_text = why_capture_text(capture, pid);
    WhyGroup group = {.source = staged->source,
                      .key = make_group_key(builder, staged),
                      .pid = pid,
                      .name = staged->title != WHY_STR_EMPTY ? staged->title : staged->name,
                      .first_track = (WhyTrackId)capture->tracks.len,
                      .is_part = staged != &builder->groups.at[staged->process],
                      .derived = staged->derived};
    const WhyGroup *previous =
        capture->groups.len > 0 ? &capture->groups.at[capture->groups.len - 1] : NULL;
    const bool part_of_nothing = group.is_part && staged->pid.form == WHY_ID_ABSENT;
    capture->counts.processes +=
        !part_of_nothing && (!previous || previous->source != group.source || previous->pid != pid);
    if (staged->pid.form == WHY_ID_ABSENT) {
        group.pid = WHY_NONE;
        if (!group.is_part)
            group.name =
                why_strings_add_text(strings, why_builder_translate(builder, N_("Global")));
    }
    if (group.name == WHY_STR_EMPTY)
        group.name = staged->pid.form == WHY_ID_TEXT && pid != WHY_STR_EMPTY
                         ? pid
                         : why_strings_add_printf(
                               strings, why_builder_translate(builder, N_("Process %s")), pid_text);
    if (group.name != WHY_NONE && staged->label != WHY_STR_EMPTY)
        group.name =
            why_strings_add_printf(strings, "%s (%s)", why_capture_text(capture, group.name),
                                   why_capture_text(capture, staged->label));
    return group.key != WHY_NONE && group.name != WHY_NONE &&
           why_column_push(builder->memory, &capture->groups, group);
}

static size_t count_slices(WhyStagedTrack *staged)
{
    size_t count = 0;
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++)
        count += why_staged_tier(staged, tier)->len + why_sample_rows_count(staged, tier);
    return count;
}

static bool add_track(WhyBuilder *builder, WhyStagedTrack *staged)
{
    WhyCapture *capture = builder->capture;
    WhyGroup *group = &capture->groups.at[capture->groups.len - 1];
    const WhyStr id = why_builder_id_text(builder, staged->id);
    const WhyStr group_key = staged->has_key_group
                                 ? make_group_key(builder, &builder->groups.at[staged->key_group])
                                 : group->key;
    if (id == WHY_NONE || group_key == WHY_NONE)
        return false;
    if (count_slices(staged) >= WHY_NONE - capture->slices.len)
        return why_memory_refuse_rows(builder->memory);
    const char *id_text = why_capture_text(capture, id);
    WhyTrack track = {
        .kind = staged->kind,
        .group = (WhyGroupId)capture->groups.len - 1,
        .key = why_strings_add_printf(capture->strings, "%s/%s%s%s",
                                      why_capture_text(capture, group_key),
                                      why_track_kind_get_id(staged->kind),
                                      staged->id.form == WHY_ID_ABSENT ? "" : ":", id_text),
        .tid = staged->kind == WHY_TRACK_THREAD || staged->kind == WHY_TRACK_GPU ? id : WHY_NONE,
        .name = staged->name,
        .first_slice = capture->slices.len,
        .slice_count = (uint32_t)count_slices(staged),
        .runs_in_gaps = staged->runs_in_gaps,
    };
    if (track.name == WHY_STR_EMPTY && staged->id.form == WHY_ID_TEXT)
        track.name = id;
    if (track.name == WHY_STR_EMPTY && track.kind == WHY_TRACK_THREAD)
        track.name = why_strings_add_printf(
            capture->strings, why_builder_translate(builder, N_("Thread %s")), id_text);
    else if (track.name == WHY_STR_EMPTY && track.kind == WHY_TRACK_GPU)
        track.name = why_strings_add_printf(
            capture->strings, why_builder_translate(builder, N_("Queue %s")), id_text);
    else if (track.name == WHY_STR_EMPTY)
        track.name = why_strings_add_text(capture->strings,
                                          staged->id.form == WHY_ID_ABSENT
                                              ? why_builder_translate(builder, N_("Instants"))
                                              : why_builder_translate(builder, N_("(no name)")));

    staged->finished = (WhyTrackId)capture->tracks.len;
    group->track_count++;
    capture->slices.len += track.slice_count;
    capture->counts.threads += track.kind == WHY_TRACK_THREAD;
    capture->counts.counter_samples += group->derived ? 0 : staged->samples.len;
    return track.key != WHY_NONE && track.name != WHY_NONE &&
           why_column_push(builder->memory, &capture->tracks, track);
}

/* Gives the capture its groups and tracks, and lists the staged tracks in that order. */
static bool arrange_tracks(WhyBuilder *builder, WhyIndexes *order)
{
    for (WhyTrackId track = 0; track < builder->tracks.len; track++) {
        WhyStagedTrack *staged = &builder->tracks.at[track];
        const bool used =
            count_slices(staged) || staged->ends.len || staged->samples.len || staged->referenced;
        if (used && !why_column_push(builder->memory, order, track))
            return false;
    }
    if (!sort_tracks(builder->memory, order->at, order->len, builder))
        return false;
    WhyGroupId group = WHY_NONE;
    for (size_t i = 0; i < order->len; i++) {
        WhyStagedTrack *staged = &builder->tracks.at[order->at[i]];
        if (staged->group != group && !add_group(builder, &builder->groups.at[staged->group]))
            return false;
        group = staged->group;
        if (!add_track(builder, staged))
            return false;
    }
    for (size_t i = 0; i < builder->joins.len; i++)
        builder->tracks.at[builder->joins.at[i].from].finished =
            builder->tracks.at[builder->joins.at[i].to].finished;
    return true;
}

#define RESIZE(column)                                                                             \
    ((column) = why_memory_resize(builder->memory, column, len, sizeof *(column)))

static bool resize_slices(WhyBuilder *builder, size_t len)
{
    WhySlices *slices = &builder->capture->slices;
    return RESIZE(slices->start) && RESIZE(slices->end) && RESIZE(slices->label) &&
           RESIZE(slices->parent) && RESIZE(slices->args) && RESIZE(slices->flags) &&
           (!builder->has_cpu_times || RESIZE(slices->cpu));
}

static inline bool sampled_earlier(const WhyCounterSample *a, const WhyCounterSample *b,
                                   const void *context)
{
    return a->time < b->time;
}

WHY_DEFINE_SORT(sort_samples, WhyCounterSample, sampled_earlier)

bool why_sort_samples(WhyMemory *memory, WhyCounterSamples *samples)
{
    return sort_samples(memory, samples->at, samples->len, NULL);
}

static bool finish_counter(WhyBuilder *builder, WhyStagedTrack *staged)
{
    WhyCounter *counter = why_memory_array(builder->memory, WhyCounter, 1);
    if (!counter || !why_sort_samples(builder->memory, &staged->samples))
        return false;
    for (size_t i = 0; i < staged->samples.len; i++)
        staged->samples.at[i].time -= builder->capture->origin;
    counter->samples = staged->samples.at;
    counter->len = (uint32_t)staged->samples.len;
    counter->unit = staged->unit;
    builder->capture->tracks.at[staged->finished].counter = counter;
    return why_summarize_counter(builder->memory, counter);
}

typedef struct {
    WhyBuilder *builder;
    const WhyTrackId *order;
    size_t first;
} TrackJobs;

static bool finish_track(size_t index, void *data)
{
    const TrackJobs *jobs = data;
    WhyStagedTrack *staged = &jobs->builder->tracks.at[jobs->order[jobs->first + index]];
    if (staged->kind == WHY_TRACK_COUNTER)
        return finish_counter(jobs->builder, staged);
    return why_slice_tracker_pair(jobs->builder, staged) && why_nest_track(jobs->builder, staged);
}

/* The columns grow in waves while the staged slices go, so both never count in full. */
static bool finish_tracks(WhyBuilder *builder, const WhyIndexes *order)
{
    const unsigned width = why_parallel_width();
    const WhyTrack *tracks = builder->capture->tracks.at;
    size_t first = 0;
    size_t slices = 0;
    do {
        size_t end = first;
        for (const size_t full = slices + WAVE_SLICES;
             end < order->len && (slices < full || end % width != 0); end++)
            slices += tracks[end].slice_count;
        TrackJobs jobs = {builder, order->at, first};
        if (!resize_slices(builder, slices) ||
            !why_parallel_run(width, end - first, finish_track, &jobs, builder->cancellable))
            return false;
        first = end;
    } while (first < order->len);
    return true;
}

static void gather_findings(WhyBuilder *builder, const WhyStagedTrack *staged)
{
    WhyCapture *capture = builder->capture;
    for (WhySliceKind kind = 0; kind < WHY_SLICE_KINDS; kind++)
        capture->counts.slices[kind] += staged->finished_by_kind[kind];
    capture->counts.unfinished += staged->unfinished.count;
    const struct {
        WhyProblem problem;
        WhyTally tally;
    } findings[] = {
        {WHY_PROBLEM_STRAY_END, staged->stray_ends},
        {WHY_PROBLEM_OVERLAP, staged->overlaps},
        {WHY_PROBLEM_UNFINISHED, staged->unfinished},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(findings); i++)
        why_builder_report_at(
            builder, findings[i].problem, findings[i].tally.count, staged->finished,
            findings[i].tally.count ? findings[i].tally.first - capture->origin : 0);
}

WhyCapture *why_builder_finish(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    if (!why_sources_settle(builder) || !why_shared_threads_match(builder))
        return NULL;
    if (builder->extent.start <= builder->extent.end) {
        capture->origin = builder->extent.start;
        capture->duration = builder->extent.end - builder->extent.start;
    }

    WhyIndexes order = {0};
    if (!why_sched_tracker_play(builder) || !why_task_tracker_settle(builder) ||
        !why_task_counters_derive(builder) || !why_gpu_tracker_resolve(builder) ||
        !why_wait_tracker_pair(builder) || !why_async_tracker_pair(builder) ||
        !why_sample_tracker_settle(builder) || !why_shared_threads_join(builder) ||
        !arrange_tracks(builder, &order) || !finish_tracks(builder, &order))
        return NULL;
    for (size_t i = 0; i < order.len; i++)
        gather_findings(builder, &builder->tracks.at[order.at[i]]);
    why_column_clear(builder->memory, &order);

    why_frame_tracker_find_ends(builder);
    capture->bookmarks = why_builder_finished_track(builder, builder->bookmarks);
    if (!why_sched_tracker_link(builder) || !why_flow_bind_points(builder) ||
        !why_flow_tracker_link(builder) || !why_task_tracker_link(builder) ||
        !why_gpu_tracker_link(builder) || !why_wait_tracker_link(builder) ||
        !why_log_tracker_link(builder) || !why_edges_index(builder) ||
        !why_frame_tracker_add_marked(builder))
        return NULL;
    for (uint32_t source = 0; source < builder->sources.len; source++) {
        const WhyFrameFinder find_frames = builder->sources.at[source].find_frames;
        if (find_frames && !find_frames(builder, capture, source))
            return NULL;
    }
    if (!why_frame_tracker_add_gpu(builder) || !why_sources_name_series(builder))
        return NULL;
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        if (builder->tallies[problem].count > 0)
            why_builder_report_at(builder, problem, builder->tallies[problem].count, WHY_NONE,
                                  builder->tallies[problem].first - capture->origin);
    return g_cancellable_is_cancelled(builder->cancellable)
               ? NULL
               : (WhyCapture *)why_capture_ref(capture);
}

/* Turns what was staged into the capture: orders and names the tracks, then runs the trackers. */
#include "why-builder-private.h"

#include "why-parallel.h"
#include "why-sort.h"
#include "why-summary.h"

#include <glib/gi18n-lib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_ids(const WhyBuilder *builder, WhyId a, WhyId b)
{
    if (a.form != b.form)
        return COMPARE(a.form, b.form);
    if (a.form != WHY_ID_TEXT)
        return COMPARE(a.value, b.value);
    return strverscmp(why_capture_text(builder->capture, (WhyStr)a.value),
                      why_capture_text(builder->capture, (WhyStr)b.value));
}

static bool shown_earlier(const WhyTrackId *first, const WhyTrackId *second, const void *context)
{
    const WhyBuilder *builder = context;
    const WhyStagedTrack *a = &builder->tracks.at[*first];
    const WhyStagedTrack *b = &builder->tracks.at[*second];
    const WhyStagedGroup *group_a = &builder->groups.at[a->group];
    const WhyStagedGroup *group_b = &builder->groups.at[b->group];
    if (group_a->source != group_b->source)
        return group_a->source < group_b->source;
    if ((group_a->pid.form == WHY_ID_ABSENT) != (group_b->pid.form == WHY_ID_ABSENT))
        return group_b->pid.form == WHY_ID_ABSENT;
    if (group_a->rank != group_b->rank)
        return group_a->rank < group_b->rank;
    if (group_a != group_b)
        return compare_ids(builder, group_a->pid, group_b->pid) < 0;
    if (a->kind != b->kind)
        return a->kind < b->kind;
    return a->rank != b->rank ? a->rank < b->rank : compare_ids(builder, a->id, b->id) < 0;
}

WHY_DEFINE_SORT(sort_tracks, WhyTrackId, shown_earlier)

static bool add_group(WhyBuilder *builder, const WhyStagedGroup *staged)
{
    WhyCapture *capture = builder->capture;
    WhyStrings *strings = capture->strings;
    const WhyStr pid = why_builder_id_text(builder, staged->pid);
    if (pid == WHY_NONE)
        return false;
    const char *pid_text = why_capture_text(capture, pid);
    WhyGroup group = {
        staged->source, WHY_NONE, pid, staged->name, (WhyTrackId)capture->tracks.len, 0};
    if (staged->pid.form == WHY_ID_ABSENT) {
        group.pid = WHY_NONE;
        group.name = why_strings_add_printf(strings, "%s", _("Global"));
        group.key = why_strings_add_printf(strings, "%u/global", staged->source);
    } else {
        g_autofree char *escaped = g_uri_escape_string(pid_text, " ", TRUE);
        group.key = why_strings_add_printf(strings, "%u/process:%s", staged->source, escaped);
    }
    if (group.name == WHY_STR_EMPTY)
        group.name = staged->pid.form == WHY_ID_TEXT && pid != WHY_STR_EMPTY
                         ? pid
                         : why_strings_add_printf(strings, _("Process %s"), pid_text);
    if (group.name != WHY_NONE && staged->label != WHY_STR_EMPTY)
        group.name =
            why_strings_add_printf(strings, "%s (%s)", why_capture_text(capture, group.name),
                                   why_capture_text(capture, staged->label));
    return group.key != WHY_NONE && group.name != WHY_NONE &&
           why_column_push(builder->memory, &capture->groups, group);
}

static bool add_track(WhyBuilder *builder, WhyStagedTrack *staged)
{
    WhyCapture *capture = builder->capture;
    WhyGroup *group = &capture->groups.at[capture->groups.len - 1];
    const WhyStr id = why_builder_id_text(builder, staged->id);
    if (id == WHY_NONE || staged->slices.len >= WHY_NONE - capture->slices.len)
        return false;
    const char *id_text = why_capture_text(capture, id);
    WhyTrack track = {
        .kind = staged->kind,
        .group = (WhyGroupId)capture->groups.len - 1,
        .key = why_strings_add_printf(capture->strings, "%s/%s%s%s",
                                      why_capture_text(capture, group->key),
                                      why_track_kind_get_id(staged->kind),
                                      staged->id.form == WHY_ID_ABSENT ? "" : ":", id_text),
        .tid = staged->kind == WHY_TRACK_THREAD ? id : WHY_NONE,
        .name = staged->name,
        .first_slice = capture->slices.len,
        .slice_count = (uint32_t)staged->slices.len,
    };
    if (track.name == WHY_STR_EMPTY && staged->id.form == WHY_ID_TEXT)
        track.name = id;
    if (track.name == WHY_STR_EMPTY && track.kind == WHY_TRACK_THREAD)
        track.name = why_strings_add_printf(capture->strings, _("Thread %s"), id_text);
    else if (track.name == WHY_STR_EMPTY)
        track.name = why_strings_add_printf(capture->strings, "%s",
                                            staged->id.form == WHY_ID_ABSENT ? _("Instants")
                                                                             : _("(no name)"));

    staged->finished = (WhyTrackId)capture->tracks.len;
    group->track_count++;
    capture->slices.len += track.slice_count;
    capture->counts.threads += track.kind == WHY_TRACK_THREAD;
    capture->counts.counter_samples += staged->samples.len;
    return track.key != WHY_NONE && track.name != WHY_NONE &&
           why_column_push(builder->memory, &capture->tracks, track);
}

/* Gives the capture its groups and tracks, and lists the staged tracks in that order. */
static bool arrange_tracks(WhyBuilder *builder, WhyIndexes *order)
{
    for (WhyTrackId track = 0; track < builder->tracks.len; track++) {
        const WhyStagedTrack *staged = &builder->tracks.at[track];
        const bool used =
            staged->slices.len || staged->ends.len || staged->samples.len || staged->has_flows;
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
    return true;
}

static bool allocate_slices(WhyBuilder *builder)
{
    WhyMemory *memory = builder->memory;
    WhySlices *slices = &builder->capture->slices;
    slices->start = why_memory_array(memory, WhyTime, slices->len);
    slices->end = why_memory_array(memory, WhyTime, slices->len);
    slices->label = why_memory_array(memory, WhyLabelId, slices->len);
    slices->parent = why_memory_array(memory, WhySliceId, slices->len);
    slices->args = why_memory_array(memory, WhyArgsRef, slices->len);
    slices->flags = why_memory_array(memory, uint8_t, slices->len);
    if (builder->has_cpu_times)
        slices->cpu = why_memory_array(memory, WhyTime, slices->len);
    return slices->start && slices->end && slices->label && slices->parent && slices->args &&
           slices->flags && (slices->cpu || !builder->has_cpu_times);
}

static inline bool sampled_earlier(const WhyCounterSample *a, const WhyCounterSample *b,
                                   const void *context)
{
    return a->time < b->time;
}

WHY_DEFINE_SORT(sort_samples, WhyCounterSample, sampled_earlier)

static bool finish_counter(WhyBuilder *builder, WhyStagedTrack *staged)
{
    WhyCounter *counter = why_memory_array(builder->memory, WhyCounter, 1);
    if (!counter || !sort_samples(builder->memory, staged->samples.at, staged->samples.len, NULL))
        return false;
    for (size_t i = 0; i < staged->samples.len; i++)
        staged->samples.at[i].time -= builder->capture->origin;
    counter->samples = staged->samples.at;
    counter->len = (uint32_t)staged->samples.len;
    builder->capture->tracks.at[staged->finished].counter = counter;
    return why_summarize_counter(builder->memory, counter);
}

typedef struct {
    WhyBuilder *builder;
    const WhyTrackId *order;
} TrackJobs;

static bool finish_track(size_t index, void *data)
{
    const TrackJobs *jobs = data;
    WhyStagedTrack *staged = &jobs->builder->tracks.at[jobs->order[index]];
    if (staged->kind == WHY_TRACK_COUNTER)
        return finish_counter(jobs->builder, staged);
    return why_slice_tracker_pair(jobs->builder, staged) && why_nest_track(jobs->builder, staged);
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
        why_builder_report_at(builder, findings[i].problem, findings[i].tally.count,
                              staged->finished, findings[i].tally.first);
}

WhyCapture *why_builder_finish(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    if (builder->extent.start <= builder->extent.end) {
        capture->origin = builder->extent.start;
        capture->duration = builder->extent.end - builder->extent.start;
    }

    WhyIndexes order = {0};
    if (!why_async_tracker_pair(builder) || !arrange_tracks(builder, &order) ||
        !allocate_slices(builder))
        return NULL;
    TrackJobs jobs = {builder, order.at};
    if (!why_parallel_run(why_parallel_width(), order.len, finish_track, &jobs,
                          builder->cancellable))
        return NULL;
    for (size_t i = 0; i < order.len; i++)
        gather_findings(builder, &builder->tracks.at[order.at[i]]);
    why_column_clear(builder->memory, &order);

    if (!why_flow_bind_points(builder) || !why_flow_tracker_link(builder))
        return NULL;
    for (uint32_t source = 0; source < builder->sources.len; source++) {
        const WhyFrameFinder find_frames = builder->sources.at[source].find_frames;
        if (find_frames && !find_frames(builder, capture, source))
            return NULL;
    }
    return g_cancellable_is_cancelled(builder->cancellable)
               ? NULL
               : (WhyCapture *)why_capture_ref(capture);
}

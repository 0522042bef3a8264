/* Sums up by name what ran during a wait, for why-occupants.h. */
#include "why-occupants.h"

#include "why-sched.h"

/* The inspector calls this code on the main loop, so it looks at no more slices than this. */
#define MAX_SLICES 100000
#define WORKER_SAMPLES 16

typedef struct {
    const WhyCapture *capture;
    WhyRange range;
    /* From a name's key to its WhyOccupant. */
    GHashTable *by_name;
    uint32_t slices_left;
    WhyOccupants result;
    /* The last slice that was added, and its time so far: tasks can split it into parts. */
    WhySliceId latest;
    WhyTime latest_time;
} Survey;

static Survey begin_survey(const WhyCapture *capture, WhyRange range)
{
    return (Survey){capture, range, g_hash_table_new_full(NULL, NULL, NULL, g_free), MAX_SLICES,
                    .latest = WHY_NONE};
}

static void add_row(Survey *survey, const WhyRow *row, WhyRange range)
{
    const WhyCapture *capture = survey->capture;
    const WhySliceRun run = why_row_touching(capture, row, range);
    for (WhySliceId slice = run.first; slice < run.end && survey->slices_left > 0; slice++) {
        const WhyRange part = why_range_clip(why_slice_range(capture, slice), range);
        const WhyTime time = part.end - part.start;
        survey->slices_left--;
        if (time == 0)
            continue;
        void *name = GUINT_TO_POINTER(why_slice_label(capture, slice)->key);
        WhyOccupant *occupant = g_hash_table_lookup(survey->by_name, name);
        if (!occupant)
            g_hash_table_insert(survey->by_name, name, occupant = g_new0(WhyOccupant, 1));
        occupant->time = why_time_add_saturating(occupant->time, time);
        if (slice != survey->latest)
            occupant->count++;
        survey->latest_time = time + (slice == survey->latest ? survey->latest_time : 0);
        survey->latest = slice;
        survey->result.busy = why_time_add_saturating(survey->result.busy, time);
        if (survey->latest_time > occupant->longest_time) {
            occupant->longest = slice;
            occupant->longest_time = survey->latest_time;
        }
    }
}

static void add_slices_between_tasks(Survey *survey, const WhyRow *slices, const WhyRow *tasks)
{
    const WhySliceRun run = why_row_touching(survey->capture, tasks, survey->range);
    WhyTime free_from = survey->range.start;
    for (WhySliceId task = run.first; task < run.end && survey->slices_left > 0; task++) {
        const WhyRange running = why_slice_range(survey->capture, task);
        add_row(survey, slices,
                why_range_clip((WhyRange){free_from, running.start}, survey->range));
        free_from = running.end;
    }
    add_row(survey, slices, why_range_clip((WhyRange){free_from, INT64_MAX}, survey->range));
}

bool why_track_is_worker(const WhyCapture *capture, WhyTrackId id)
{
    const WhyTrack *track = &capture->tracks.at[id];
    if (track->tier_rows[WHY_TIER_TASKS] == track->tier_rows[WHY_TIER_TASKS + 1])
        return false;
    const WhyRow *top = &track->rows[track->tier_rows[WHY_TIER_TASKS]];
    unsigned unpinned = 0;
    for (uint64_t i = 0; i < WORKER_SAMPLES; i++) {
        const WhyTaskId task =
            why_slice_task(capture, top->first + (uint32_t)(i * top->len / WORKER_SAMPLES));
        if (task != WHY_NONE && !why_task(capture, task)->pinned)
            unpinned++;
    }
    return unpinned > WORKER_SAMPLES / 2;
}

static bool in_same_process(const WhyCapture *capture, WhyTrackId a, WhyTrackId b)
{
    const WhyGroup *first = &capture->groups.at[capture->tracks.at[a].group];
    const WhyGroup *second = &capture->groups.at[capture->tracks.at[b].group];
    return first->source == second->source && first->pid == second->pid;
}

static int compare_occupants(const void *first, const void *second)
{
    const WhyOccupant *a = first;
    const WhyOccupant *b = second;
    return (a->time != b->time ? a->time > b->time : a->longest < b->longest) ? -1 : 1;
}

static WhyOccupants end_survey(Survey *survey)
{
    g_autoptr(GHashTable) by_name = survey->by_name;
    g_autoptr(GList) ranked = g_list_sort(g_hash_table_get_values(by_name), compare_occupants);
    WhyOccupants *result = &survey->result;
    for (const GList *each = ranked; each && result->len < WHY_OCCUPANTS_MAX; each = each->next)
        result->at[result->len++] = *(const WhyOccupant *)each->data;
    result->partial = survey->slices_left == 0;
    return *result;
}

static void add_worker(Survey *survey, const WhyTrack *track)
{
    add_row(survey, &track->rows[track->tier_rows[WHY_TIER_TASKS]], survey->range);
    survey->result.workers++;
    survey->result.available =
        why_time_add_saturating(survey->result.available, survey->range.end - survey->range.start);
}

WhyOccupants why_pool_occupants(const WhyCapture *capture, WhyTrackId thread, WhyRange range)
{
    Survey survey = begin_survey(capture, range);
    for (WhyTrackId each = 0; each < capture->tracks.len; each++)
        if (why_track_is_worker(capture, each) && in_same_process(capture, each, thread))
            add_worker(&survey, &capture->tracks.at[each]);
    return end_survey(&survey);
}

WhyOccupants why_task_occupants(const WhyCapture *capture, WhyTaskId id)
{
    const WhyTask *task = why_task(capture, id);
    WhyRange range;
    if (!why_task_state_range(task, WHY_SCHEDULED, &range))
        return (WhyOccupants){0};
    range.end = MIN(range.end, capture->duration);
    if (!task->pinned)
        return why_pool_occupants(capture, task->thread[WHY_SCHEDULED], range);
    if (why_task_track(task) == WHY_NONE)
        return (WhyOccupants){0};

    const WhyTrack *track = &capture->tracks.at[why_task_track(task)];
    Survey survey = begin_survey(capture, range);
    add_worker(&survey, track);
    if (why_tier_slices(track, WHY_TIER_STACK).end > 0)
        add_slices_between_tasks(&survey, &track->rows[track->tier_rows[WHY_TIER_STACK]],
                                 &track->rows[track->tier_rows[WHY_TIER_TASKS]]);
    return end_survey(&survey);
}

/* The CPU that a preempted thread was taken off, or else the one that it waits for and gets. */
static WhyTrackId find_contested_cpu(const WhyCapture *capture, WhyTrackId thread, WhyTime time)
{
    const WhySliceId state = why_track_slice_at(capture, thread, WHY_TIER_STATES, time);
    if (state == WHY_NONE)
        return WHY_NONE;
    const WhyThreadSpan *span = why_slice_thread_span(capture, state);
    const bool is_first =
        state == why_tier_slices(&capture->tracks.at[thread], WHY_TIER_STATES).first;
    const WhyThreadSpan *before = is_first ? NULL : why_slice_thread_span(capture, state - 1);
    return span->state == WHY_THREAD_PREEMPTED && before && before->state == WHY_THREAD_RUNNING
               ? before->cpu
               : span->cpu;
}

WhyOccupants why_cpu_occupants(const WhyCapture *capture, WhyTrackId thread, WhyRange range)
{
    const WhyTrackId cpu = find_contested_cpu(capture, thread, range.start);
    if (cpu == WHY_NONE || capture->tracks.at[cpu].row_count == 0)
        return (WhyOccupants){0};
    Survey survey = begin_survey(capture, range);
    survey.result = (WhyOccupants){.workers = 1, .available = range.end - range.start};
    add_row(&survey, &capture->tracks.at[cpu].rows[0], range);
    return end_survey(&survey);
}

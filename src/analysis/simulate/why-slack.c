#include "why-slack.h"

typedef struct {
    WhyMemory *memory;
    WhyMap seen;
    WhySlackVisitor visit;
    void *data;
    bool ok;
} Visit;

/* Returns whether the slice is new. */
static bool visit_once(Visit *visit, WhySliceId slice, WhyTime slack)
{
    uint32_t *seen = why_map_slot(visit->memory, &visit->seen, slice);
    const bool is_new = seen && *seen == WHY_NONE;
    if (is_new)
        *seen = 0;
    visit->ok = visit->ok && seen && (!is_new || visit->visit(slice, slack, visit->data));
    return is_new;
}

/* Latest first, as what counts is the slack at a task's or pass's end. */
bool why_replay_visit_slack(WhyReplay *replay, const WhyCapture *capture, WhySlackVisitor visitor,
                            void *data)
{
    const WhyPath *spans = replay->spans;
    Visit visit = {spans->walk.memory, {0}, visitor, data, true};
    uint32_t end = (uint32_t)spans->segments.len;
    why_replay_find_slack(replay);

    for (size_t i = replay->nodes.len; visit.ok && i-- > 0;) {
        const WhyReplayNode *node = &replay->nodes.at[i];
        if (node->interval == WHY_NONE)
            continue;
        const WhyInterval *interval = &spans->intervals.at[node->interval];
        const bool counts = !interval->off_thread && node->slack != INT64_MAX;
        if (counts && interval->task != WHY_NONE &&
            why_task(capture, interval->task)->slice != WHY_NONE)
            visit_once(&visit, why_task(capture, interval->task)->slice, node->slack);
        for (; counts && interval->state == WHY_PATH_RUNNING &&
               capture->tracks.at[interval->track].queue && end > interval->first_segment;
             end--)
            for (WhySliceId pass = spans->segments.at[end - 1].slice;
                 pass != WHY_NONE && visit_once(&visit, pass, node->slack);)
                pass = capture->slices.parent[pass];
        end = interval->first_segment;
    }
    why_map_clear(visit.memory, &visit.seen);
    return visit.ok;
}

/* Both hold the slack plus one, so that zeroed memory means none. */
struct WhySlack {
    WhyMemory *memory;
    const WhyCapture *capture;
    WhyTime *of_task;
    /* For each track that is a queue, for each of its slices. */
    WhyTime **of_pass;
};

static WhyTime *place_of(const WhySlack *slack, const WhyCapture *capture, WhySliceId slice)
{
    if (why_slice_task(capture, slice) != WHY_NONE)
        return &slack->of_task[why_slice_task(capture, slice)];
    const WhyTrackId track = why_slice_track(capture, slice);
    return slack->of_pass[track]
               ? &slack->of_pass[track][slice - capture->tracks.at[track].first_slice]
               : NULL;
}

static bool keep_least(WhySliceId slice, WhyTime time, void *data)
{
    const WhySlack *slack = data;
    WhyTime *place = place_of(slack, slack->capture, slice);
    if (place && (*place == 0 || time < *place))
        *place = time + 1;
    return true;
}

WhySlack *why_slack_new(const WhyCapture *capture, const WhyFrameSeries *series,
                        GCancellable *cancellable, GError **error)
{
    g_autoptr(WhySlack) slack = g_atomic_rc_box_new0(WhySlack);
    g_autoptr(WhyReplay) replay = why_replay_new();
    WhyMemory *memory = slack->memory = why_memory_new(0);
    slack->capture = capture;
    slack->of_task = why_memory_array(memory, WhyTime, capture->tasks.list.len);
    slack->of_pass = why_memory_array(memory, WhyTime *, capture->tracks.len);
    bool ok = slack->of_task && slack->of_pass;
    for (size_t i = 0; ok && i < capture->queues.len; i++) {
        const WhyTrackId track = capture->queues.at[i];
        ok = (slack->of_pass[track] =
                  why_memory_array(memory, WhyTime, capture->tracks.at[track].slice_count)) != NULL;
    }
    for (uint32_t frame = 0; ok && frame < series->len; frame++)
        ok = why_replay_build(replay, capture, why_subject_of_frame(&series->frames[frame]),
                              cancellable) &&
             why_replay_visit_slack(replay, capture, keep_least, slack) &&
             !g_cancellable_is_cancelled(cancellable);
    if (ok)
        return g_steal_pointer(&slack);
    why_memory_explain_failure(memory, cancellable, error);
    return NULL;
}

WhySlack *why_slack_ref(WhySlack *slack)
{
    return g_atomic_rc_box_acquire(slack);
}

static void clear_slack(void *slack)
{
    why_memory_free(((WhySlack *)slack)->memory);
}

void why_slack_unref(WhySlack *slack)
{
    g_atomic_rc_box_release_full(slack, clear_slack);
}

WhyTime why_slack_of_slice(const WhySlack *slack, const WhyCapture *capture, WhySliceId slice)
{
    const WhyTime *place = slack && slice != WHY_NONE ? place_of(slack, capture, slice) : NULL;
    return place && *place > 0 ? *place - 1 : WHY_TIME_NONE;
}

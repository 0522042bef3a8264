/* Computes the slack of tasks and GPU passes from a replay, as why-slack.h explains. */
#include "why-slack.h"

/* Adds a slice to `slacks`, and its ancestors if asked, stopping at a slice already in `listed`. */
static bool list_slice(WhyReplay *replay, WhyMap *listed, WhySliceSlack item, bool with_ancestors)
{
    while (item.slice != WHY_NONE) {
        const uint32_t index = why_map_number(replay->memory, listed, item.slice);
        if (index < replay->slacks.len)
            break;
        if (index == WHY_NONE || !why_column_push(replay->memory, &replay->slacks, item))
            return false;
        item.slice = with_ancestors ? replay->capture->slices.parent[item.slice] : WHY_NONE;
    }
    return true;
}

/* Adds to `slacks` the task or GPU passes that run in the interval that ends at a node. */
static bool list_node(WhyReplay *replay, WhyMap *listed, const WhyReplayNode *node)
{
    const WhyCapture *capture = replay->capture;
    const WhySegment *segments = replay->recorded.segments.at;
    const WhyInterval *interval = why_segment_interval(&replay->recorded, node->first_segment);
    if (interval->off_thread)
        return true;
    const WhySliceId task =
        interval->task == WHY_NONE ? WHY_NONE : why_task(capture, interval->task)->slice;
    bool ok = list_slice(replay, listed, (WhySliceSlack){task, node->slack}, false);
    if (interval->state == WHY_PATH_RUNNING && capture->tracks.at[interval->track].queue)
        for (uint32_t i = node->first_segment; ok && i < node->end_segment; i++)
            ok = list_slice(replay, listed, (WhySliceSlack){segments[i].slice, node->slack}, true);
    return ok;
}

/* Visits the latest node first, so that a task or pass gets the slack that it has at its end. */
bool why_replay_find_slack(WhyReplay *replay)
{
    WhyReplayNode *nodes = replay->nodes.at;
    for (size_t i = 0; i < replay->nodes.len; i++)
        nodes[i].slack = i + 1 < replay->nodes.len ? INT64_MAX : 0;
    replay->slacks.len = 0;
    WhyMap listed = {0};
    bool ok = true;
    for (const WhyReplayNode *node = nodes + replay->nodes.len - 1; ok && node > nodes; node--) {
        for (uint32_t i = 0; i < node->predecessor_count; i++) {
            WhyReplayNode *before = &nodes[replay->predecessors.at[node->first_predecessor + i]];
            const WhyTime lead = node->time - node->length - before->time;
            before->slack = MIN(before->slack, why_time_add_saturating(node->slack, lead));
        }
        if (node->length > 0 && node->slack != INT64_MAX)
            ok = list_node(replay, &listed, node);
    }
    why_map_clear(replay->memory, &listed);
    return ok;
}

WhySlack *why_slack_new(const WhyCapture *capture, const WhyFrameSeries *series,
                        GCancellable *cancellable, GError **error)
{
    g_autoptr(WhySlack) slack = why_result_new(sizeof(WhySlack));
    g_autoptr(WhyReplay) replay = why_replay_new();
    slack->of_task = why_memory_array(slack->memory, WhyTime, capture->tasks.list.len);
    slack->of_pass = why_memory_array(slack->memory, WhyTime *, capture->tracks.len);
    bool ok = slack->of_task && slack->of_pass;
    for (size_t i = 0; ok && i < capture->queues.len; i++) {
        const WhyTrackId id = capture->queues.at[i];
        slack->of_pass[id] =
            why_memory_array(slack->memory, WhyTime, capture->tracks.at[id].slice_count);
        ok = slack->of_pass[id] != NULL;
    }
    for (uint32_t frame = 0; ok && frame < series->len; frame++) {
        ok = why_replay_build(replay, capture, why_subject_of_frame(&series->frames[frame]),
                              cancellable) &&
             why_replay_find_slack(replay) && !g_cancellable_is_cancelled(cancellable);
        for (size_t i = 0; ok && i < replay->slacks.len; i++) {
            const WhySliceSlack found = replay->slacks.at[i];
            WhyTime *cell = why_slack_cell(slack, capture, found.slice);
            if (cell && (*cell == 0 || found.slack < *cell))
                *cell = found.slack + 1;
        }
    }
    if (ok)
        return g_steal_pointer(&slack);
    why_memory_explain_failure(replay->memory, cancellable, error);
    return NULL;
}

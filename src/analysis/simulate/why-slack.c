#include "why-slack.h"

typedef struct {
    WhyMemory *memory;
    WhyMap seen;
    WhySlackVisitor visit;
    void *data;
    bool ok;
} Visitor;

/* Calls the visitor for a slice that it has not had yet. Returns whether the slice was new. */
static bool visit_once(Visitor *visit, WhySliceId slice, WhyTime slack)
{
    uint32_t *seen = why_map_slot(visit->memory, &visit->seen, slice);
    const bool is_new = seen && *seen == WHY_NONE;
    if (is_new)
        *seen = 0;
    visit->ok = visit->ok && seen && (!is_new || visit->visit(slice, slack, visit->data));
    return is_new;
}

/* Goes from the latest node back, since what counts is the slack at a task's or pass's end. */
bool why_replay_visit_slack(WhyReplay *replay, const WhyCapture *capture, WhySlackVisitor visitor,
                            void *data)
{
    const WhyPath *recorded = replay->recorded;
    Visitor visit = {replay->memory, {0}, visitor, data, true};
    uint32_t end = (uint32_t)recorded->segments.len;
    why_replay_find_slack(replay);

    for (size_t i = replay->nodes.len; visit.ok && i-- > 0;) {
        const WhyReplayNode *node = &replay->nodes.at[i];
        if (node->interval == WHY_NONE)
            continue;
        const WhyInterval *interval = &recorded->intervals.at[node->interval];
        const bool counts = !interval->off_thread && node->slack != INT64_MAX;
        if (counts && interval->task != WHY_NONE &&
            why_task(capture, interval->task)->slice != WHY_NONE)
            visit_once(&visit, why_task(capture, interval->task)->slice, node->slack);
        for (; counts && interval->state == WHY_PATH_RUNNING &&
               capture->tracks.at[interval->track].queue && end > interval->first_segment;
             end--)
            for (WhySliceId pass = recorded->segments.at[end - 1].slice;
                 pass != WHY_NONE && visit_once(&visit, pass, node->slack);)
                pass = capture->slices.parent[pass];
        end = interval->first_segment;
    }
    why_map_clear(visit.memory, &visit.seen);
    return visit.ok;
}

static bool keep_least(WhySliceId slice, WhyTime time, void *slack)
{
    why_slack_keep_least(slack, slice, time);
    return true;
}

WhySlack *why_slack_new(const WhyCapture *capture, const WhyFrameSeries *series,
                        GCancellable *cancellable, GError **error)
{
    g_autoptr(WhySlack) slack = why_slack_new_empty(capture);
    g_autoptr(WhyReplay) replay = why_replay_new();
    bool ok = slack != NULL;
    for (uint32_t frame = 0; ok && frame < series->len; frame++)
        ok = why_replay_build(replay, capture, why_subject_of_frame(&series->frames[frame]),
                              cancellable) &&
             why_replay_visit_slack(replay, capture, keep_least, slack) &&
             !g_cancellable_is_cancelled(cancellable);
    if (ok)
        return g_steal_pointer(&slack);
    why_memory_explain_failure(replay->memory, cancellable, error);
    return NULL;
}

#include "why-replay.h"

#include <math.h>

/* The most scaled names that are counted on one call stack. */
#define MAX_SCALED_NAMES 16
/* A longer climb up a stack is remembered, so that a deep stack is climbed once. */
#define SHORT_CLIMB 16

static WhyNameId name_of(const WhyCapture *capture, WhyScaling scaling, WhySliceId slice)
{
    return scaling.names->of_label[capture->slices.label[slice]];
}

/* The slice or its nearest ancestor that has a factor, or WHY_NONE. */
static WhySliceId find_scaled(WhyReplay *replay, const WhyCapture *capture, WhyScaling scaling,
                              WhySliceId from)
{
    const WhySliceId *parent = capture->slices.parent;
    WhySliceId found = from;
    uint32_t climbed = 0;
    for (; found != WHY_NONE && scaling.factors[name_of(capture, scaling, found)] == 1; climbed++) {
        const uint32_t known =
            climbed < SHORT_CLIMB ? WHY_NONE : why_map_get(&replay->scaled_ancestors, found);
        if (known != WHY_NONE) {
            found = known - 1;
            break;
        }
        found = parent[found];
    }
    for (uint32_t i = 0; climbed > SHORT_CLIMB && i < climbed; i++, from = parent[from]) {
        uint32_t *slot = why_map_slot(replay->memory, &replay->scaled_ancestors, from);
        if (slot)
            *slot = found + 1;
    }
    return found;
}

/* The product of the factors of a segment's task and enclosing slices. A name counts once, even if
 * it is both the task's and a slice's, or calls itself. */
static double factor_of(WhyReplay *replay, const WhyCapture *capture, WhyScaling scaling,
                        uint32_t segment)
{
    const WhyInterval *interval = why_segment_interval(replay->recorded, segment);
    if (scaling.scaled_count == 0 || interval->state != WHY_PATH_RUNNING)
        return 1;

    WhyNameId counted[MAX_SCALED_NAMES] = {
        why_segment_name_id(capture, scaling.names, replay->recorded, segment)};
    double factor = scaling.factors[counted[0]];
    unsigned len = factor != 1;
    /* The slices around a task are those of a thread that runs it while waiting, and no part of
     * it. */
    const WhyTime earliest = interval->task == WHY_NONE
                                 ? WHY_TIME_NONE
                                 : why_task(capture, interval->task)->time[WHY_STARTED];
    for (WhySliceId slice = replay->recorded->segments.at[segment].slice;
         len < MIN(scaling.scaled_count, MAX_SCALED_NAMES); slice = capture->slices.parent[slice]) {
        slice = find_scaled(replay, capture, scaling, slice);
        if (slice == WHY_NONE || capture->slices.start[slice] < earliest)
            break;
        const WhyNameId name = name_of(capture, scaling, slice);
        unsigned known = 0;
        while (known < len && counted[known] != name)
            known++;
        if (known == len) {
            counted[len++] = name;
            factor *= scaling.factors[name];
        }
    }
    return factor;
}

static WhyTime scale_segment(WhyReplay *replay, const WhyCapture *capture, WhyScaling scaling,
                             uint32_t segment)
{
    const WhyTime length = why_segment_duration(replay->recorded, segment);
    const double factor = factor_of(replay, capture, scaling, segment);
    return factor == 1 ? length : llround(fmin((double)length * factor, (double)WHY_TIME_LIMIT));
}

static uint32_t end_of_interval(const WhyPath *recorded, uint32_t interval)
{
    return interval + 1 < recorded->intervals.len
               ? recorded->intervals.at[interval + 1].first_segment
               : (uint32_t)recorded->segments.len;
}

/* The predecessor that the last run reached latest. A tie goes to the worker's own past. */
static uint32_t latest_predecessor(const WhyReplay *replay, const WhyReplayNode *node)
{
    const uint32_t *predecessors = replay->predecessors.at + node->first_predecessor;
    uint32_t latest = predecessors[0];
    for (uint32_t i = 1; i < node->predecessor_count; i++)
        if (replay->nodes.at[predecessors[i]].replayed > replay->nodes.at[latest].replayed)
            latest = predecessors[i];
    return latest;
}

void why_replay_forget_factors(WhyReplay *replay)
{
    why_map_clear(replay->memory, &replay->scaled_ancestors);
}

WhyTime why_replay_run(WhyReplay *replay, const WhyCapture *capture, WhyScaling scaling)
{
    WhyReplayNode *nodes = replay->nodes.at;
    nodes[0].replayed = 0;
    for (WhyReplayNode *node = nodes + 1; node < nodes + replay->nodes.len; node++) {
        node->replayed = nodes[latest_predecessor(replay, node)].replayed;
        if (node->interval == WHY_NONE)
            continue;
        for (uint32_t segment = replay->recorded->intervals.at[node->interval].first_segment;
             segment < end_of_interval(replay->recorded, node->interval); segment++)
            node->replayed = why_time_add_saturating(
                node->replayed, scale_segment(replay, capture, scaling, segment));
    }
    return nodes[replay->nodes.len - 1].replayed;
}

bool why_replay_visit_path(WhyReplay *replay, const WhyCapture *capture, WhyScaling scaling,
                           WhyReplayVisitor visit, void *data)
{
    for (uint32_t index = (uint32_t)replay->nodes.len - 1; index > 0;
         index = latest_predecessor(replay, &replay->nodes.at[index])) {
        const uint32_t interval = replay->nodes.at[index].interval;
        for (uint32_t end = interval == WHY_NONE ? 0 : end_of_interval(replay->recorded, interval);
             interval != WHY_NONE && end > replay->recorded->intervals.at[interval].first_segment;
             end--)
            if (!visit(end - 1, scale_segment(replay, capture, scaling, end - 1), data))
                return false;
    }
    return true;
}

void why_replay_find_slack(WhyReplay *replay)
{
    WhyReplayNode *nodes = replay->nodes.at;
    for (size_t i = 0; i < replay->nodes.len; i++)
        nodes[i].slack = i + 1 < replay->nodes.len ? INT64_MAX : 0;
    for (size_t i = replay->nodes.len; i-- > 1;) {
        const WhyReplayNode *node = &nodes[i];
        for (uint32_t k = 0; k < node->predecessor_count; k++) {
            WhyReplayNode *predecessor =
                &nodes[replay->predecessors.at[node->first_predecessor + k]];
            predecessor->slack = MIN(
                predecessor->slack, why_time_add_saturating(node->slack, node->time - node->length -
                                                                             predecessor->time));
        }
    }
}

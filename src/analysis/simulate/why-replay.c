/* Runs a replay with scaled running times. why-replay.h explains the graph. */
#include "why-replay.h"

#include <math.h>

/* The most scaled names that are counted on one call stack. */
#define MAX_SCALED_NAMES 16
/* A search through more ancestors than this is cached, so that a deep stack is searched once. */
#define SHORT_CLIMB 16

/* The slice or its nearest ancestor that has a factor, or WHY_NONE. */
static WhySliceId find_scaled(WhyReplay *replay, WhyScaling scaling, WhySliceId from)
{
    const WhySliceId *parent = replay->capture->slices.parent;
    const WhyLabelId *label = replay->capture->slices.label;
    WhySliceId found = from;
    uint32_t climbed = 0;
    for (; found != WHY_NONE && scaling.factors[scaling.names->of_label[label[found]]] == 1;
         climbed++) {
        const uint32_t known =
            climbed < SHORT_CLIMB ? WHY_NONE : why_map_get(&replay->scaled_ancestors, found);
        if (known != WHY_NONE) {
            found = known - 1;
            break;
        }
        found = parent[found];
    }
    for (uint32_t i = 0; climbed > SHORT_CLIMB && i < climbed; i++, from = parent[from])
        why_map_set(replay->memory, &replay->scaled_ancestors, from, found + 1);
    return found;
}

/* The product of the factors of a segment's task and enclosing slices. A name counts once, even if
 * it is both the task's and a slice's, or calls itself. */
static double factor_of(WhyReplay *replay, WhyScaling scaling, uint32_t segment)
{
    const WhyCapture *capture = replay->capture;
    const WhyInterval *interval = why_segment_interval(&replay->recorded, segment);
    if (scaling.scaled_count == 0 || interval->state != WHY_PATH_RUNNING)
        return 1;

    WhyNameId counted[MAX_SCALED_NAMES] = {
        why_segment_name_id(capture, scaling.names, &replay->recorded, segment)};
    double factor = scaling.factors[counted[0]];
    unsigned len = factor != 1 ? 1 : 0;
    /* Slices that began before the task belong to the thread that runs it, and do not scale it. */
    const WhyTime earliest = interval->task == WHY_NONE
                                 ? WHY_TIME_NONE
                                 : why_task(capture, interval->task)->time[WHY_STARTED];
    for (WhySliceId slice = replay->recorded.segments.at[segment].slice;
         len < MIN(scaling.scaled_count, MAX_SCALED_NAMES); slice = capture->slices.parent[slice]) {
        slice = find_scaled(replay, scaling, slice);
        if (slice == WHY_NONE || capture->slices.start[slice] < earliest)
            break;
        const WhyNameId name = scaling.names->of_label[capture->slices.label[slice]];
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

static WhyTime scale_segment(WhyReplay *replay, WhyScaling scaling, uint32_t segment)
{
    const WhyTime length = why_segment_duration(&replay->recorded, segment);
    const double factor = factor_of(replay, scaling, segment);
    return factor == 1 ? length : llround(fmin((double)length * factor, (double)WHY_TIME_LIMIT));
}

/* The predecessor reached last in the latest run. In a tie, the one on the same worker wins. */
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

WhyTime why_replay_run(WhyReplay *replay, WhyScaling scaling)
{
    WhyReplayNode *nodes = replay->nodes.at;
    nodes[0].replayed = 0;
    for (WhyReplayNode *node = nodes + 1; node < nodes + replay->nodes.len; node++) {
        node->replayed = nodes[latest_predecessor(replay, node)].replayed;
        for (uint32_t segment = node->first_segment; segment < node->end_segment; segment++)
            node->replayed =
                why_time_add_saturating(node->replayed, scale_segment(replay, scaling, segment));
    }
    return nodes[replay->nodes.len - 1].replayed;
}

void why_replay_sum_path(WhyReplay *replay, WhyScaling scaling, WhyTime *by_name)
{
    const WhyPath *recorded = &replay->recorded;
    const WhyReplayNode *nodes = replay->nodes.at;
    for (const WhyReplayNode *node = &nodes[replay->nodes.len - 1]; node > nodes;
         node = &nodes[latest_predecessor(replay, node)]) {
        for (uint32_t i = node->first_segment; i < node->end_segment; i++) {
            WhyTime *sum =
                &by_name[why_segment_name_id(replay->capture, scaling.names, recorded, i)];
            if (why_segment_interval(recorded, i)->state == WHY_PATH_RUNNING)
                *sum = why_time_add_saturating(*sum, scale_segment(replay, scaling, i));
        }
    }
}

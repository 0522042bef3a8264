/* Counts the slices of a name in some windows of time, for why-census.h. */
#include "why-census.h"

static void count_row(const WhyCapture *capture, const WhyRow *row, WhyNodeName name,
                      WhyRange window, WhyCensusCount *count)
{
    const WhySliceRun run = why_row_touching(capture, row, window);
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyLabel *label = why_slice_label(capture, slice);
        if (label->key != name.key ||
            (name.detail != WHY_STR_EMPTY && label->detail != name.detail))
            continue;
        const WhyRange part = why_range_clip(why_slice_range(capture, slice), window);
        count->longest =
            MAX(count->longest, MIN(why_slice_self_time(capture, slice), part.end - part.start));
        count->calls += part.end > part.start;
        count->time = why_time_add_saturating(count->time, part.end - part.start);
    }
}

/* A task may run on any worker, and other work that the subject waits for on any thread of its
 * pool or any queue of its GPU. */
static bool is_peer(const WhyTree *tree, bool is_in_task, WhyTrackId a, WhyTrackId b)
{
    const WhyCapture *capture = tree->capture;
    if (a == b || is_in_task || (capture->tracks.at[a].queue && capture->tracks.at[b].queue))
        return true;
    const WhyTrackId subject = tree->subjects.len > 0 ? tree->subjects.at[0].track : WHY_NONE;
    const char *name = why_track_name(capture, a);
    const char *other = why_track_name(capture, b);
    const size_t len = why_name_key_length(name);
    return a != subject && b != subject && len == why_name_key_length(other) &&
           strncmp(name, other, len) == 0;
}

WhyCensusCount why_census_count(const WhyTree *tree, const WhyNode *node, bool is_in_task,
                                WhyTrackId track)
{
    const WhyCapture *capture = tree->capture;
    const WhyGroup *process = &capture->groups.at[capture->tracks.at[track].group];
    const WhyTier tier = node->kind == WHY_NODE_TASK ? WHY_TIER_TASKS : WHY_TIER_STACK;

    const size_t frames = why_surveyed_count(tree);
    WhyCensusCount count = {0};
    for (WhyTrackId id = process->first_track; id < process->first_track + process->track_count;
         id++) {
        const WhyTrack *each = &capture->tracks.at[id];
        if (!is_peer(tree, is_in_task, track, id))
            continue;
        for (uint32_t row = each->tier_rows[tier]; row < each->tier_rows[tier + 1]; row++)
            for (size_t frame = 0; frame < frames; frame++)
                count_row(capture, &each->rows[row], node->name, why_surveyed_window(tree, frame),
                          &count);
    }
    return (WhyCensusCount){count.calls / (double)MAX(frames, 1),
                            count.time / (WhyTime)MAX(frames, 1), count.longest};
}

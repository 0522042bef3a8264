#include "why-slack-table.h"

/* Each cell holds the slack plus one, so that zeroed memory means none. */
struct WhySlack {
    WhyMemory *memory;
    const WhyCapture *capture;
    WhyTime *of_task;
    /* For each track that is a queue, a cell for each of its slices. */
    WhyTime **of_pass;
};

WhySlack *why_slack_new_empty(const WhyCapture *capture)
{
    g_autoptr(WhySlack) slack = g_atomic_rc_box_new0(WhySlack);
    WhyMemory *memory = why_memory_new(0);
    *slack = (WhySlack){memory, capture, why_memory_array(memory, WhyTime, capture->tasks.list.len),
                        why_memory_array(memory, WhyTime *, capture->tracks.len)};
    bool ok = slack->of_task && slack->of_pass;
    for (size_t i = 0; ok && i < capture->queues.len; i++) {
        const WhyTrackId track = capture->queues.at[i];
        ok = (slack->of_pass[track] =
                  why_memory_array(memory, WhyTime, capture->tracks.at[track].slice_count)) != NULL;
    }
    return ok ? g_steal_pointer(&slack) : NULL;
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

/* NULL for a slice that is neither a task nor on a GPU queue. */
static WhyTime *cell_of(const WhySlack *slack, const WhyCapture *capture, WhySliceId slice)
{
    if (why_slice_task(capture, slice) != WHY_NONE)
        return &slack->of_task[why_slice_task(capture, slice)];
    const WhyTrackId track = why_slice_track(capture, slice);
    return slack->of_pass[track]
               ? &slack->of_pass[track][slice - capture->tracks.at[track].first_slice]
               : NULL;
}

void why_slack_keep_least(WhySlack *slack, WhySliceId slice, WhyTime time)
{
    WhyTime *cell = cell_of(slack, slack->capture, slice);
    if (cell && (*cell == 0 || time < *cell))
        *cell = time + 1;
}

WhyTime why_slack_of_slice(const WhySlack *slack, const WhyCapture *capture, WhySliceId slice)
{
    const WhyTime *cell = slack && slice != WHY_NONE ? cell_of(slack, capture, slice) : NULL;
    return cell && *cell > 0 ? *cell - 1 : WHY_TIME_NONE;
}

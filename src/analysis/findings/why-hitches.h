/* Hitches: the slow frames of a series, grouped by their causes. */
#pragma once

#include "why-result.h"
#include "why-usual.h"

typedef struct {
    uint32_t frame;
    uint32_t group;
    /* How much longer it took than the usual frame, or than the trend at its time. */
    WhyTime lost;
    /* How much of its excess is inside the group's cause. */
    WhyTime extra;
} WhyHitch;

typedef struct {
    /* The key is WHY_NONE for frames in which nothing can be blamed. */
    WhyNodeName name;
    WhyPathState state;
    /* Its hitches, which are in time order, and the number of the longest frame. */
    uint32_t first;
    uint32_t count;
    uint32_t worst;
    WhyTime lost;
    WhyTime extra;
    /* The source in which the cause lies in all of its frames, or else WHY_NONE. */
    uint32_t source;
    /* These are the least of too many slow frames, and no cause was looked for. */
    bool is_unexamined;
} WhyHitchGroup;

typedef struct {
    WhyMemory *memory;
    /* A frame is a hitch if it takes longer than this, unless a trend makes all frames around it
     * nearly as long. */
    WhyTime threshold;
    /* The group that lost most comes first. */
    WHY_COLUMN(WhyHitchGroup) groups;
    WHY_COLUMN(WhyHitch) list;
} WhyHitches;

/* `budget` is 0 if there is none. */
WhyHitches *why_hitches_new(const WhyCapture *capture, const WhyFrameSeries *series,
                            const WhyUsual *usual, WhyTime budget, GCancellable *cancellable,
                            GError **error);
WHY_DEFINE_SHARED_RESULT(WhyHitches, why_hitches_ref, why_hitches_unref)
/* The number of frames from one of a group's hitches to the next if that is regular, or else 0. */
uint32_t why_hitch_group_find_period(const WhyHitches *hitches, const WhyHitchGroup *group);

/* A call is one cause whether it runs or blocks. That it is queued or preempted is another's doing,
 * and a whole thread has as many causes as states. */
static inline bool why_hitch_group_is_told_by_state(const WhyHitchGroup *group)
{
    return group->state == WHY_PATH_QUEUED || group->state == WHY_PATH_PREEMPTED ||
           group->name.detail == WHY_NONE;
}

/* Frames that overlap, or lie in one deep stack, visit the same slices again. So the segments and
 * nodes of all examined frames are kept within a limit, which is in proportion to the capture. */
size_t why_work_limit(const WhyCapture *capture);
size_t why_work_measure(const WhyPath *path, const WhyTree *tree);

/* Puts together the stages of a frame (WhyStage), for the producers whose frames pass through a
 * pipeline. */
#pragma once

#include "why-frames.h"

/* No real pipeline has this many. */
#define WHY_MAX_STAGES 32

/* To initialize, set `frame` and zero the rest. */
typedef struct {
    WhyFrame *frame;
    WhyStage at[WHY_MAX_STAGES];
    uint32_t len;
} WhyStageList;

/* A stage that is one thread's until `end`, and says nothing else. */
static inline WhyStage why_stage_of_thread(WhyTrackId thread, WhyTime end)
{
    return (WhyStage){end, thread, WHY_NONE, WHY_NONE, .idle = WHY_PATH_UNKNOWN};
}

/* A stage until `end` in which the capture shows no worker, but only a slice that stands for it. */
static inline WhyStage why_stage_of_slice(WhySliceId slice, WhyTime end, WhyPathState state,
                                          WhyAwaited awaits)
{
    return (WhyStage){end, WHY_NONE, WHY_NONE, slice, state, .awaits = awaits};
}

/* Where the next stage will begin. */
static inline WhyTime why_stage_list_end(const WhyStageList *list)
{
    return list->len > 0 ? list->at[list->len - 1].end : list->frame->start;
}

/* Appends the part of a stage that is after the others and within the frame, if there is one. */
void why_stage_list_add(WhyStageList *list, WhyStage stage);
/* Hands the frame to another thread, whose slice `work` is for it. Until that begins, the frame is
 * queued, or is behind what the thread still does. */
void why_stage_list_hand_over(WhyStageList *list, const WhyCapture *capture, WhySliceId work);
/* Gives the frame its stages. The last is stretched to its end. False when memory is refused. */
bool why_stage_list_finish(const WhyStageList *list, WhyMemory *memory);

/* The first thread of that name in the process or the source of the track `near`, or WHY_NONE. */
WhyTrackId why_find_thread_of_process(const WhyCapture *capture, WhyTrackId near, const char *name);
WhyTrackId why_find_thread_of_source(const WhyCapture *capture, WhyTrackId near, const char *name);

static inline const WhyGroup *why_process_of_track(const WhyCapture *capture, WhyTrackId track)
{
    return &capture->groups.at[capture->tracks.at[track].group];
}

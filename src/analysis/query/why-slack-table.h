/* The slack of every task and GPU pass: how much longer it could take before any frame grows.
 * why_slack_new() works the figures out. Threads share a table once it is filled. */
#pragma once

#include "why-result.h"
#include "why-tasks.h"

/* Each cell holds the slack plus one, so that zeroed memory means none. */
typedef struct {
    WhyMemory *memory;
    WhyTime *of_task;
    /* For each track that is a queue, a cell for each of its slices. */
    WhyTime **of_pass;
} WhySlack;

static inline bool why_capture_has_slack(const WhyCapture *capture)
{
    return capture->tasks.list.len > 0 || capture->queues.len > 0;
}

WHY_DEFINE_SHARED_RESULT(WhySlack, why_slack_ref, why_slack_unref)

/* NULL for a slice that is neither a task nor on a GPU queue. */
WhyTime *why_slack_cell(const WhySlack *slack, const WhyCapture *capture, WhySliceId slice);
/* WHY_TIME_NONE if no frame waits for the slice. `slack` may be NULL, and `slice` WHY_NONE. */
WhyTime why_slack_of_slice(const WhySlack *slack, const WhyCapture *capture, WhySliceId slice);
/* A translated sentence on how a task on the critical path can have slack or, for 0, how one off it
 * can have none. */
const char *why_slack_get_reason(WhyTime slack);

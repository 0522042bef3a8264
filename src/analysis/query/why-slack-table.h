/* The slack of every task and GPU pass: how much longer it could take before any frame grows.
 * why_slack_new() works the figures out. Threads share a table once it is filled. */
#pragma once

#include "why-tasks.h"

typedef struct WhySlack WhySlack;

static inline bool why_capture_has_slack(const WhyCapture *capture)
{
    return capture->tasks.list.len > 0 || capture->queues.len > 0;
}

/* NULL when memory is refused. The capture must outlive the filling of the table. */
WhySlack *why_slack_new_empty(const WhyCapture *capture);
WhySlack *why_slack_ref(WhySlack *slack);
void why_slack_unref(WhySlack *slack);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhySlack, why_slack_unref)

/* Lowers the slack of a task's or pass's slice to `time`, if it has more or none yet. */
void why_slack_keep_least(WhySlack *slack, WhySliceId slice, WhyTime time);
/* WHY_TIME_NONE if no frame waits for the slice. `slack` may be NULL, and `slice` WHY_NONE. */
WhyTime why_slack_of_slice(const WhySlack *slack, const WhyCapture *capture, WhySliceId slice);

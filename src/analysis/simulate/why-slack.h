/* Slack: how much longer a task or pass could take before a frame grows. */
#pragma once

#include "why-frames.h"
#include "why-replay.h"

/* Visits each task and pass that a replay's end depends on, by its slice. */
typedef bool (*WhySlackVisitor)(WhySliceId slice, WhyTime slack, void *data);
bool why_replay_visit_slack(WhyReplay *replay, const WhyCapture *capture, WhySlackVisitor visit,
                            void *data);

/* That of every task and pass: the least in any frame. Threads share it. */
typedef struct WhySlack WhySlack;

static inline bool why_capture_has_slack(const WhyCapture *capture)
{
    return capture->tasks.list.len > 0 || capture->queues.len > 0;
}

WhySlack *why_slack_new(const WhyCapture *capture, const WhyFrameSeries *series,
                        GCancellable *cancellable, GError **error);
WhySlack *why_slack_ref(WhySlack *slack);
void why_slack_unref(WhySlack *slack);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhySlack, why_slack_unref)

/* WHY_TIME_NONE if no frame waits for it. `slack` may be NULL, and `slice` WHY_NONE. */
WhyTime why_slack_of_slice(const WhySlack *slack, const WhyCapture *capture, WhySliceId slice);

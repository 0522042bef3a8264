/* Slack: how much later a task or GPU pass could end before a frame grows. In a frame's replay, the
 * end has none. Going back, a node's slack is the least, over the nodes that follow it, of their
 * slack plus the time by which it was ahead of their latest predecessor.
 *
 *   Animation  [..........]            slack 0
 *   Physics    [......]<-->            slack 4
 *   Submit                 [....]      needs both
 */
#pragma once

#include "why-frames.h"
#include "why-replay.h"
#include "why-slack-table.h"

/* Visits each task and pass that a replay's end depends on, by its slice. */
typedef bool (*WhySlackVisitor)(WhySliceId slice, WhyTime slack, void *data);
bool why_replay_visit_slack(WhyReplay *replay, const WhyCapture *capture, WhySlackVisitor visit,
                            void *data);

/* Replays every frame, and keeps each task's and pass's least slack in any of them. */
WhySlack *why_slack_new(const WhyCapture *capture, const WhyFrameSeries *series,
                        GCancellable *cancellable, GError **error);

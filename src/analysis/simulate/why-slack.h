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

/* Sets the slack of every node, and lists `slacks`. False when memory is refused. */
bool why_replay_find_slack(WhyReplay *replay);

/* Replays every frame, and keeps each task's and pass's least slack in any of them. */
WhySlack *why_slack_new(const WhyCapture *capture, const WhyFrameSeries *series,
                        GCancellable *cancellable, GError **error);

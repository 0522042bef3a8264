/* Slack: how much later a task or GPU pass could end before a frame ends later. A frame's end has
 * none. Going back through the network, a moment's slack is the least, over all that follows it, of
 * their slack plus the time by which it was early for them.
 *
 *   Animation  [..........]            slack 0
 *   Physics    [......]<-->            slack 4
 *   Submit                 [....]      needs both
 *
 * A task is also followed by the next one that needs its worker. */
#pragma once

#include "why-network.h"
#include "why-slack-table.h"

/* Both give NULL when memory is refused or work is cancelled. */
WhySlack *why_slack_new_of_network(const WhyNetwork *network, GCancellable *cancellable,
                                   GError **error);
WhySlack *why_slack_new(const WhyCapture *capture, const WhyFrameSeries *series,
                        GCancellable *cancellable, GError **error);

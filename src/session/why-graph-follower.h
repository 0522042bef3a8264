/* Keeps a task graph of what a session has selected, for as long as it shows the graph's page. The
 * signal "changed" is emitted as each job starts and ends. */
#pragma once

#include "why-session.h"
#include "why-task-graph.h"

#define WHY_TYPE_GRAPH_FOLLOWER (why_graph_follower_get_type())
G_DECLARE_FINAL_TYPE(WhyGraphFollower, why_graph_follower, WHY, GRAPH_FOLLOWER, GObject)

WhyGraphFollower *why_graph_follower_new(WhySession *session);

/* The last graph that was made, or NULL before the first and after a failure. */
WhyTaskGraph *why_graph_follower_get_graph(WhyGraphFollower *self);
bool why_graph_follower_is_busy(WhyGraphFollower *self);
/* Says what the graph is of, or why there is none. */
const char *why_graph_follower_get_heading(WhyGraphFollower *self);
/* These explain the graph's frame or span. They are NULL for a range, and until that is done. */
const WhySpotlight *why_graph_follower_get_spotlight(WhyGraphFollower *self);
const char *why_graph_follower_get_sentence(WhyGraphFollower *self);
/* The node of the session's selected task or slice, or WHY_NONE. */
uint32_t why_graph_follower_find_selected(WhyGraphFollower *self);

/* Does nothing while the graph of other tasks is being made. */
void why_graph_follower_refold(WhyGraphFollower *self, uint32_t node, bool unfolds);
/* Selects the frame before (-1) or after (1) the graph's. */
void why_graph_follower_step_frame(WhyGraphFollower *self, int direction);

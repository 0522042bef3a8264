/* The task graph of a session's frame. A click or an arrow key selects a node's weightiest task,
 * Space unfolds the node, and Enter goes to the task in the timeline. */
#pragma once

#include "why-picture.h"
#include "why-session.h"

#include <gtk/gtk.h>

#define WHY_TYPE_TASK_GRAPH_VIEW (why_task_graph_view_get_type())
G_DECLARE_FINAL_TYPE(WhyTaskGraphView, why_task_graph_view, WHY, TASK_GRAPH_VIEW, GtkWidget)

/* Call it once. */
void why_task_graph_view_set_session(WhyTaskGraphView *self, WhySession *session);
/* The whole graph, with its own sentence in place of the picture's. */
GBytes *why_task_graph_view_make_picture(WhyTaskGraphView *self, WhyPicture picture,
                                         GError **error);

/* A frame's tasks as a graph that people can read. Like tasks fold into one node, and so do the
 * lesser ones of a large graph. Nodes stand in columns, so that links lead from left to right:
 *
 *     [Input] --> [Animation] - -> [Animate characters × 64] --> [Submit]
 *          `----> [Audio] ------------- lane --------------------^
 *
 * A link is drawn as wires, one from each column to the next. It passes a column in a lane, which
 * it shares with the links of its kind from the same node. A graph never changes: unfolding a node
 * makes another. */
#pragma once

#include "why-frame-tasks.h"
#include "why-slack-table.h"

/* The room that a node takes in its column. Heights are in pixels before any zoom. */
#define WHY_TASK_ROW_HEIGHT 84

typedef struct {
    uint32_t count;
    /* The member that matters most, and one of another name or WHY_NONE. */
    uint32_t lead;
    uint32_t second;
    bool has_third_name;
    bool critical;
    /* The node came out of an unfolded one. */
    bool can_fold;
    WhyStanding standing;
    /* Sums. */
    WhyTime ran;
    WhyTime on_path;
    WhyTime held;
    /* The longest run and time in the queue, and the least slack or WHY_TIME_NONE. */
    WhyTime longest;
    WhyRange queued;
    WhyTime slack;
    /* From the first start to the last finish; empty if nothing ran. */
    WhyRange running;
    uint32_t column;
    /* Of its middle. */
    double y;
} WhyTaskNode;

typedef struct {
    /* By WhyEdgeSide. */
    uint32_t column[2];
    double y[2];
    /* The wire that leads to this one, or WHY_NONE if it leaves a node. */
    uint32_t previous;
    WhyTaskLinkKind kind;
    bool critical;
    bool ends_in_lane;
} WhyWire;

typedef struct {
    WhyMemory *memory;
    WhyFrameTasks *tasks;
    bool knows_slack;
    /* For each member: its node, the like tasks that it belongs with, and how it was unfolded. */
    uint32_t *node_of;
    uint32_t *like;
    uint8_t *unfolded;
    WHY_COLUMN(WhyTaskNode) nodes;
    /* Between nodes, without those that others imply. The first wires are the links' last. */
    WhyTaskLinks links;
    WHY_COLUMN(WhyWire) wires;
    /* A bit for each WhyTaskLinkKind among the links. */
    unsigned link_kinds;
    uint32_t columns;
    double height;
} WhyTaskGraph;

WhyTaskGraph *why_task_graph_ref(WhyTaskGraph *graph);
void why_task_graph_unref(WhyTaskGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyTaskGraph, why_task_graph_unref)

/* A graph to take the unfolded nodes from, and one of its nodes to fold or unfold, or WHY_NONE. */
typedef struct {
    WhyTaskGraph *graph;
    uint32_t node;
    bool unfolds;
} WhyRefolding;

/* `slack` may be NULL. So may the graph of `from`, which must otherwise be of the same tasks. */
WhyTaskGraph *why_task_graph_new(WhyFrameTasks *tasks, const WhySlack *slack, WhyRefolding from,
                                 GCancellable *cancellable, GError **error);

/* The node that holds a task, or WHY_NONE. `task` may be WHY_NONE. */
uint32_t why_task_graph_find(const WhyTaskGraph *graph, WhyTaskId task);

/* The node of the interlude that a slice stands for, or WHY_NONE. `slice` may be WHY_NONE. */
uint32_t why_task_graph_find_interlude(const WhyTaskGraph *graph, WhySliceId slice);
/* The node with most of the path in a range, or WHY_NONE. Time on `track` counts for far more than
 * time elsewhere, which decides only where the track waits. */
uint32_t why_task_graph_find_on_path(const WhyTaskGraph *graph, WhyTrackId track, WhyRange range);

/* The segment of the path that stands for an interlude's node; NULL for a node of tasks. */
static inline const WhySegment *why_task_graph_get_segment(const WhyTaskGraph *graph, uint32_t node)
{
    const WhyInterlude *interlude =
        why_member_get_interlude(graph->tasks, graph->nodes.at[node].lead);
    return interlude ? &graph->tasks->path->segments.at[interlude->segment] : NULL;
}

/* WHY_NONE for an interlude. */
static inline WhyTaskId why_task_graph_get_lead(const WhyTaskGraph *graph, uint32_t node)
{
    return graph->tasks->members.at[graph->nodes.at[node].lead].task;
}

/* The node that an arrow key leads to, or WHY_NONE. Sideways it follows a link, the path's if it
 * can. From WHY_NONE, any key leads to the start of the path. */
uint32_t why_task_graph_step(const WhyTaskGraph *graph, uint32_t node, int right, int down);

/* "Animation", "Solve and Sync", "Various" or "GPU wait", without the count. It is printable. */
char *why_task_graph_dup_name(const WhyTaskGraph *graph, uint32_t node);
/* "Physics, Audio and others", for a node of several names. For an interlude it is the name of its
 * longest part, or else of its track. */
char *why_task_graph_dup_examples(const WhyTaskGraph *graph, uint32_t node);
/* The name and count, and a line for each fact. */
char *why_task_graph_dup_description(const WhyTaskGraph *graph, uint32_t node);

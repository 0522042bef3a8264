/* The steps that make a task graph. Each is false when memory is refused. */
#pragma once

#include "why-depths.h"
#include "why-task-graph.h"

/* How much a member matters: its running time, and above all what it cost the frame. */
double why_member_weigh(const WhyFrameTasks *tasks, uint32_t member);
/* WHY_NONE for an interlude. */
WhyStr why_member_get_key(const WhyFrameTasks *tasks, uint32_t member);

/* Fills `unfolded`, `like` and `node_of`, and gives the number of nodes. */
bool why_task_graph_fold(WhyTaskGraph *graph, WhyMemory *scratch, WhyRefolding from,
                         uint32_t *count);
/* Thins out the links, places the nodes, and lays the wires. */
bool why_task_graph_place(WhyTaskGraph *graph, WhyMemory *scratch);

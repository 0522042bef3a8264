/* Sums folded tasks up into the nodes and links of why-task-graph.h, and walks among those. */
#include "why-task-graph-private.h"

#include <math.h>

static void add_figures(WhyTaskNode *node, const WhyCapture *capture, const WhyMember *member,
                        const WhySlack *all_slack)
{
    const WhyRange run = why_task_period(capture, member->task, WHY_STARTED);
    const WhyRange queued = why_task_period(capture, member->task, WHY_SCHEDULED);
    const WhySliceId slice = why_task(capture, member->task)->slice;
    const WhyTime slack = why_slack_of_slice(all_slack, capture, slice);
    if (slice != WHY_NONE)
        node->running = node->running.end > 0 ? why_range_span_both(node->running, run) : run;
    if (queued.end - queued.start > node->queued.end - node->queued.start)
        node->queued = queued;
    if (slack != WHY_TIME_NONE && (node->slack == WHY_TIME_NONE || slack < node->slack))
        node->slack = slack;
    node->ran = why_time_add_saturating(node->ran, run.end - run.start);
    node->held = why_time_add_saturating(node->held, member->held);
    node->longest = MAX(node->longest, run.end - run.start);
    node->on_path += member->on_path;
    node->critical |= member->critical;
    node->standing = node->count > 0 ? MIN(node->standing, member->standing) : member->standing;
    node->count++;
}

static bool add_nodes(WhyTaskGraph *graph, uint32_t count, const WhySlack *slack)
{
    const WhyFrameTasks *tasks = graph->tasks;
    const WhyTaskNode empty = {.lead = WHY_NONE, .second = WHY_NONE, .slack = WHY_TIME_NONE};
    while (graph->nodes.len < count)
        if (!why_column_push(graph->memory, &graph->nodes, empty))
            return false;
    for (uint32_t i = 0; i < tasks->members.len; i++) {
        WhyTaskNode *node = &graph->nodes.at[graph->node_of[i]];
        const WhyInterlude *interlude = why_member_get_interlude(tasks, i);
        if (interlude) {
            node->count = 1;
            node->critical = true;
            node->ran = node->on_path = tasks->members.at[i].on_path;
            node->running = interlude->range;
        } else {
            add_figures(node, tasks->capture, &tasks->members.at[i], slack);
        }
        if (node->lead == WHY_NONE ||
            why_member_weigh(tasks, i) > why_member_weigh(tasks, node->lead))
            node->lead = i;
    }
    for (uint32_t i = 0; i < tasks->members.len; i++) {
        WhyTaskNode *node = &graph->nodes.at[graph->node_of[i]];
        const WhyStr key = why_member_get_key(tasks, i);
        node->can_fold = graph->unfolded[node->lead] != 0;
        if (key == why_member_get_key(tasks, node->lead))
            continue;
        node->second = MIN(node->second, i);
        node->has_third_name |= key != why_member_get_key(tasks, node->second);
    }
    return true;
}

static bool add_links(WhyTaskGraph *graph, WhyMemory *scratch)
{
    WhyMap numbers = {0};
    for (size_t i = 0; i < graph->tasks->links.len; i++) {
        WhyTaskLink link = graph->tasks->links.at[i];
        link.from = graph->node_of[link.from];
        link.to = graph->node_of[link.to];
        if (link.from == link.to)
            continue;
        const uint32_t number = why_map_number(scratch, &numbers, why_pair(link.from, link.to));
        if (number == WHY_NONE ||
            (number == graph->links.len && !why_column_push(graph->memory, &graph->links, link)))
            return false;
        WhyTaskLink *kept = &graph->links.at[number];
        if (link.critical != kept->critical ? link.critical : link.kind < kept->kind)
            *kept = link;
    }
    return true;
}

WhyTaskGraph *why_task_graph_new(WhyFrameTasks *tasks, const WhySlack *slack, WhyRefolding from,
                                 GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyTaskGraph) graph = why_result_new(sizeof *graph);
    graph->tasks = why_frame_tasks_ref(tasks);
    graph->knows_slack = slack != NULL;
    why_memory_set_cancellable(graph->memory, cancellable);
    g_autoptr(WhyMemory) scratch = why_memory_new_child(graph->memory);
    uint32_t count;
    if (why_task_graph_fold(graph, scratch, from, &count) && add_nodes(graph, count, slack) &&
        add_links(graph, scratch) && why_task_graph_place(graph, scratch))
        return g_steal_pointer(&graph);
    why_memory_explain_failure(graph->memory, cancellable, error);
    return NULL;
}

WhyTaskGraph *why_task_graph_ref(WhyTaskGraph *graph)
{
    return g_atomic_rc_box_acquire(graph);
}

static void clear_graph(void *graph)
{
    why_frame_tasks_unref(((WhyTaskGraph *)graph)->tasks);
    why_result_clear(graph);
}

void why_task_graph_unref(WhyTaskGraph *graph)
{
    g_atomic_rc_box_release_full(graph, clear_graph);
}

uint32_t why_task_graph_find(const WhyTaskGraph *graph, WhyTaskId task)
{
    const uint32_t member = why_map_get(&graph->tasks->member_of_task, task);
    return member == WHY_NONE ? WHY_NONE : graph->node_of[member];
}

uint32_t why_task_graph_find_interlude(const WhyTaskGraph *graph, WhySliceId slice)
{
    const WhyFrameTasks *tasks = graph->tasks;
    for (size_t i = 0; slice != WHY_NONE && i < tasks->interludes.len; i++)
        if (tasks->path->segments.at[tasks->interludes.at[i].segment].slice == slice)
            return graph->node_of[tasks->task_count + i];
    return WHY_NONE;
}

uint32_t why_task_graph_find_on_path(const WhyTaskGraph *graph, WhyTrackId track, WhyRange range)
{
    const WhyFrameTasks *tasks = graph->tasks;
    /* The last stands for all that has no node. */
    const uint32_t count = (uint32_t)graph->nodes.len;
    g_autofree double *shares = g_try_new0(double, count + 1);
    uint32_t best = count;
    for (size_t i = 0; shares && count > 0 && i < tasks->path->intervals.len; i++) {
        const WhyInterval *interval = &tasks->path->intervals.at[i];
        const WhyRange part = why_range_clip(interval->range, range);
        const uint32_t member = tasks->member_of_interval[i];
        const uint32_t node = member == WHY_NONE ? count : graph->node_of[member];
        shares[node] += (double)(part.end - part.start) * (interval->track == track ? 10 : 1);
        best = shares[node] > shares[best] ? node : best;
    }
    return best < count ? best : WHY_NONE;
}

/* The best node so far: of the lowest tier, and in that the nearest. */
typedef struct {
    uint32_t node;
    uint32_t tier;
    double distance;
} Nearest;

static void consider(Nearest *best, Nearest other)
{
    if (other.tier != best->tier ? other.tier < best->tier : other.distance < best->distance)
        *best = other;
}

uint32_t why_task_graph_step(const WhyTaskGraph *graph, uint32_t from, int right, int down)
{
    const WhyTaskNode *nodes = graph->nodes.at;
    Nearest best = {WHY_NONE, UINT32_MAX, INFINITY};
    for (uint32_t i = 0; i < graph->nodes.len; i++) {
        if (from == WHY_NONE) {
            const uint32_t tier = nodes[i].column + (nodes[i].critical ? 0 : graph->columns);
            consider(&best, (Nearest){i, tier, nodes[i].y});
            continue;
        }
        const int across = (int)nodes[i].column - (int)nodes[from].column;
        const double below = nodes[i].y - nodes[from].y;
        /* Tiers 0 and 1 are for the links. */
        if (right ? across * right > 0 : across == 0 && below * down > 0)
            consider(&best, (Nearest){i, 2 + abs(across), fabs(below)});
    }
    for (size_t i = 0; right && i < graph->links.len; i++) {
        const WhyTaskLink link = graph->links.at[i];
        const uint32_t to = right > 0 ? link.to : link.from;
        if ((right > 0 ? link.from : link.to) != from)
            continue;
        const int across = abs((int)nodes[to].column - (int)nodes[from].column);
        consider(&best, (Nearest){to, !link.critical,
                                  across * graph->height + fabs(nodes[to].y - nodes[from].y)});
    }
    return best.node;
}

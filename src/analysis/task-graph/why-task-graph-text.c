/* Words the nodes of why-task-graph.h. */
#include "why-task-graph-private.h"

#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_NAMED_LINKS 3

static char *dup_key(const WhyFrameTasks *tasks, uint32_t member)
{
    return why_text_dup_printable(
        why_capture_text(tasks->capture, why_member_get_key(tasks, member)), WHY_TEXT_NAME_CHARS);
}

static char *dup_track(const WhyFrameTasks *tasks, const WhySegment *segment)
{
    return why_text_dup_printable(
        why_track_name(tasks->capture, tasks->path->intervals.at[segment->interval].track),
        WHY_TEXT_NAME_CHARS);
}

static char *dup_interlude_name(const WhyFrameTasks *tasks, const WhySegment *segment)
{
    const WhyInterval *interval = &tasks->path->intervals.at[segment->interval];
    g_autofree char *track = dup_track(tasks, segment);
    if (interval->state != WHY_PATH_RUNNING)
        return g_strdup_printf("%s · %s", why_path_state_get_title(interval->state), track);
    if (interval->crossing > 0 && tasks->capture->tracks.at[interval->track].queue)
        return g_strdup(_("GPU wait"));
    /* Translators: with the name of a thread. */
    return g_strdup_printf(interval->crossing > 0 ? _("Wait for %s") : _("Work on %s"), track);
}

char *why_task_graph_dup_name(const WhyTaskGraph *graph, uint32_t number)
{
    const WhyTaskNode *node = &graph->nodes.at[number];
    const WhySegment *segment = why_task_graph_get_segment(graph, number);
    if (segment)
        return dup_interlude_name(graph->tasks, segment);
    if (node->count == 1)
        return why_text_dup_printable(
            why_task_name(graph->tasks->capture, why_task_graph_get_lead(graph, number)),
            WHY_TEXT_NAME_CHARS);
    if (node->has_third_name)
        return g_strdup(_("Various"));
    return node->second == WHY_NONE ? dup_key(graph->tasks, node->lead)
                                    : why_task_graph_dup_examples(graph, number);
}

char *why_task_graph_dup_examples(const WhyTaskGraph *graph, uint32_t number)
{
    const WhyTaskNode *node = &graph->nodes.at[number];
    const WhyFrameTasks *tasks = graph->tasks;
    const WhyInterlude *interlude = why_member_get_interlude(tasks, node->lead);
    if (interlude) {
        const WhyName name = why_segment_name(tasks->capture, tasks->path, interlude->segment);
        return why_text_dup_printable(why_capture_text(tasks->capture, name.name),
                                      WHY_TEXT_NAME_CHARS);
    }
    g_autofree char *lead = dup_key(graph->tasks, node->lead);
    g_autofree char *second = dup_key(graph->tasks, node->second);
    /* Translators: the names of tasks that are shown as one. */
    return g_strdup_printf(node->has_third_name ? _("%s, %s and others") : _("%s and %s"), lead,
                           second);
}

/* The nodes at the other end of a node's links for held workers. NULL if there are none. */
static char *dup_held_names(const WhyTaskGraph *graph, uint32_t node, WhyEdgeSide far)
{
    g_autoptr(GString) names = g_string_new(NULL);
    uint32_t count = 0;
    for (size_t i = 0; i < graph->links.len && count <= MAX_NAMED_LINKS; i++) {
        const uint32_t ends[] = {graph->links.at[i].from, graph->links.at[i].to};
        if (graph->links.at[i].kind != WHY_TASK_LINK_HELD || ends[!far] != node)
            continue;
        g_autofree char *name = why_task_graph_dup_name(graph, ends[far]);
        g_string_append_printf(names, "%s%s", count > 0 ? ", " : "",
                               count < MAX_NAMED_LINKS ? name : "…");
        count++;
    }
    return count > 0 ? g_strdup(names->str) : NULL;
}

static GString *new_line(GString *text)
{
    return g_string_append_c(text, '\n');
}

static void describe_interlude(GString *text, const WhyTaskGraph *graph, uint32_t number)
{
    const WhyTaskNode *node = &graph->nodes.at[number];
    const WhyInterlude *interlude = why_member_get_interlude(graph->tasks, node->lead);
    const WhySegment *segment = why_task_graph_get_segment(graph, number);
    g_string_append_printf(new_line(text), _("On the critical path for %s, in no task"),
                           why_time_brief(node->on_path).text);
    if (interlude->elsewhere > 0)
        g_string_append_printf(new_line(text), _("Of that, %s came in short bits at other times"),
                               why_time_brief(interlude->elsewhere).text);
    if (segment->slice == WHY_NONE)
        return;
    g_autofree char *part = why_task_graph_dup_examples(graph, number);
    g_autofree char *track = dup_track(graph->tasks, segment);
    /* Translators: a name, a length of time, and a thread or GPU queue. */
    g_string_append_printf(new_line(text), _("Longest part: %s, for %s on %s"), part,
                           why_time_brief(segment->range.end - segment->range.start).text, track);
}

/* An explanation counts what is queued on the path, and a node the task's own time in the queue. */
static void describe_path(GString *text, const WhyTaskGraph *graph, const WhyTaskNode *node)
{
    const WhyTime queued = node->queued.end - node->queued.start;
    const WhyTime on_path = graph->tasks->members.at[node->lead].queued_on_path;
    g_string_append_printf(new_line(text), _("On the critical path for %s"),
                           why_time_brief(node->on_path).text);
    if (node->count == 1 && strcmp(why_time_brief(on_path).text, why_time_brief(queued).text) != 0)
        g_string_append_printf(
            new_line(text),
            on_path < queued ? _("The path counts %s as queued: for the rest, it was elsewhere")
                             : _("The path counts %s as queued, with the hand-overs between tasks"),
            why_time_brief(on_path).text);
}

char *why_task_graph_dup_description(const WhyTaskGraph *graph, uint32_t number)
{
    const WhyTaskNode *node = &graph->nodes.at[number];
    const bool is_one = node->count == 1;
    g_autofree char *name = why_task_graph_dup_name(graph, number);
    g_autofree char *holders = dup_held_names(graph, number, WHY_FROM);
    g_autofree char *held = dup_held_names(graph, number, WHY_TO);
    GString *text = g_string_new(name);
    if (why_task_graph_get_segment(graph, number)) {
        describe_interlude(text, graph, number);
        return g_string_free(text, FALSE);
    }
    if (!is_one)
        g_string_append_printf(text, " × %s", why_text_count(node->count).text);
    if (node->has_third_name) {
        g_autofree char *examples = why_task_graph_dup_examples(graph, number);
        g_string_append(new_line(text), examples);
    }

    if (node->running.end == 0)
        g_string_append(new_line(text), _("Never ran"));
    else if (is_one)
        g_string_append_printf(new_line(text), _("Ran for %s"), why_time_brief(node->ran).text);
    else
        g_string_append_printf(new_line(text), _("Ran for %s in all, and the longest for %s"),
                               why_time_brief(node->ran).text, why_time_brief(node->longest).text);
    if (node->queued.end > node->queued.start)
        g_string_append_printf(new_line(text),
                               is_one ? _("Queued for %s") : _("Queued for up to %s"),
                               why_time_brief(node->queued.end - node->queued.start).text);
    if (holders)
        g_string_append_printf(new_line(text), _("Workers were held by %s"), holders);
    if (node->critical)
        describe_path(text, graph, node);
    if (node->slack > 0 || (node->slack == 0 && !node->critical))
        g_string_append_printf(new_line(text), is_one ? _("Slack: %s") : _("Least slack: %s"),
                               why_time_brief(node->slack).text);
    if (node->critical ? node->slack > 0 : node->slack == 0)
        g_string_append(new_line(text), why_slack_get_reason(node->slack));
    if (node->standing != WHY_STANDING_OWN)
        g_string_append(new_line(text), node->standing == WHY_STANDING_EARLIER
                                            ? _("Launched earlier")
                                            : _("Background work, which nothing waits for"));
    if (held)
        g_string_append_printf(new_line(text), _("Kept in the queue: %s"), held);
    return g_string_free(text, FALSE);
}

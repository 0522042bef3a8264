/* The tables of tasks and of edges. */
#include "why-cli-listing.h"

#include "why-task-list.h"

static void write_task_id(const WhyListing *listing, WhyTaskId task)
{
    WhyShortText buffer;
    why_write_text(listing->writer,
                   task == WHY_NONE ? NULL
                                    : why_id_format(listing->capture->strings,
                                                    why_task(listing->capture, task)->id, &buffer));
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void write_task(const WhyListing *listing, WhyTaskId id, GPtrArray *texts)
{
    const WhyCapture *capture = listing->capture;
    const WhyTask *task = why_task(capture, id);
    write_task_id(listing, id);
    why_write_text(listing->writer, why_task_name(capture, id));
    why_list_track(listing, why_task_track(task));
    for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++)
        why_write_time(listing->writer, task->time[stamp]);
    for (WhyRelativeKind kinship = 0; kinship < WHY_RELATIVE_KINDS; kinship++) {
        const WhyRelatives relatives = why_task_relatives(capture, id, kinship);
        WhyShortText buffer;
        for (uint32_t i = 0; i < relatives.len; i++)
            g_ptr_array_add(
                texts, g_strdup(why_id_format(
                           capture->strings,
                           why_task(capture, why_relatives_task(&relatives, i))->id, &buffer)));
        g_ptr_array_sort(texts, compare_texts);
        why_write_texts(listing->writer, texts);
    }
    static const char *const stamps[WHY_STAMPS] = {"created",  "launched",  "scheduled", "started",
                                                   "finished", "completed", "destroyed"};
    for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++)
        if ((task->omitted | task->moved) & 1U << stamp)
            g_ptr_array_add(texts, g_strdup(stamps[stamp]));
    why_write_texts(listing->writer, texts);
    why_write_count(listing->writer, task->size);
    why_write_flag(listing->writer, task->pinned);
    why_write_duration(listing->writer, why_slack_of_slice(listing->slack, capture, task->slice));
}

static bool list_tasks(const WhyListing *listing, GError **error)
{
    const WhyCliOptions *options = listing->options;
    const bool filtered = options->state != WHY_TASK_FILTERS ||
                          options->range.start != WHY_TIME_NONE ||
                          options->range.end != WHY_TIME_NONE;
    const WhyTaskFilter filter =
        options->state == WHY_TASK_FILTERS ? WHY_TASKS_ALIVE : options->state;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (WhyTaskId id = 0; id < listing->capture->tasks.list.len; id++) {
        const WhyTask *task = why_task(listing->capture, id);
        if (why_scope_has_task(listing->scope, task) &&
            (!filtered || why_task_passes(listing->capture, task, filter, listing->scope->range)))
            write_task(listing, id, texts);
    }
    return true;
}

const WhyCliTable why_tasks_table = {
    "tasks",
    list_tasks,
    {"id", "name", "track", "track_name", "created_ns", "launched_ns", "scheduled_ns", "started_ns",
     "finished_ns", "completed_ns", "destroyed_ns", "prerequisites", "subsequents", "parents",
     "nested", "restored", "size", "pinned", "slack_ns"},
};

static bool is_in_scope(const WhyScope *scope, const WhyEdgeEnd ends[2])
{
    const WhyTime earlier = MIN(ends[WHY_FROM].time, ends[WHY_TO].time);
    const WhyTime later = MAX(ends[WHY_FROM].time, ends[WHY_TO].time);
    bool has_track = !scope->tracks;
    for (WhyEdgeSide side = WHY_FROM; side <= WHY_TO; side++)
        has_track |= ends[side].track != WHY_NONE && why_scope_has_track(scope, ends[side].track);
    return has_track && earlier <= scope->range.end && MAX(later, 0) >= scope->range.start;
}

static void write_edge(const WhyListing *listing, const char *kind, const WhyEdgeEnd ends[2],
                       const WhyTaskId tasks[2], WhyStr name)
{
    if (!is_in_scope(listing->scope, ends))
        return;
    why_write_text(listing->writer, kind);
    for (WhyEdgeSide side = WHY_FROM; side <= WHY_TO; side++) {
        const WhySliceId slice = ends[side].slice;
        why_list_track(listing, ends[side].track);
        why_write_time(listing->writer, ends[side].time);
        why_write_index(
            listing->writer,
            slice == WHY_NONE || why_slice_is_derived(listing->capture, slice) ? WHY_NONE : slice);
        write_task_id(listing, tasks[side]);
    }
    why_list_string(listing, name);
}

static bool list_edges(const WhyListing *listing, GError **error)
{
    static const char *const kinds[] = {
        [WHY_EDGE_FLOW] = "flow", [WHY_EDGE_SUBMIT] = "submit", [WHY_EDGE_FENCE] = "fence"};
    const WhyCapture *capture = listing->capture;
    for (uint32_t i = 0; i < capture->edges.len; i++) {
        const WhyEdge *edge = &capture->edges.at[i];
        const WhyEdgeEnd *from = &edge->ends[WHY_FROM];
        const WhyTaskId submitter = edge->kind == WHY_EDGE_SUBMIT
                                        ? why_task_at(capture, from->track, from->time)
                                        : WHY_NONE;
        write_edge(listing, kinds[edge->kind], edge->ends, (WhyTaskId[]){submitter, WHY_NONE},
                   edge->kind == WHY_EDGE_FLOW ? edge->name : WHY_NONE);
    }
    for (size_t i = 0; i < capture->tasks.relations.len; i++) {
        const WhyRelation *relation = &capture->tasks.relations.at[i];
        WhyEdgeEnd ends[2];
        why_relation_get_ends(capture, relation, ends);
        write_edge(listing, relation->kind == WHY_RELATION_NESTED ? "nested" : "prerequisite", ends,
                   (WhyTaskId[]){relation->from, relation->to}, WHY_NONE);
    }
    return true;
}

const WhyCliTable why_edges_table = {
    "edges",
    list_edges,
    {"kind", "from_track", "from_track_name", "from_ns", "from_slice", "from_task", "to_track",
     "to_track_name", "to_ns", "to_slice", "to_task", "name"},
};

/* The inputs in cases/, against cases/expected.json. A key that nothing here checks is a failure.
 */
#include "why-sched-test.h"

#include "why-path.h"
#include "why-stats.h"

static int64_t busy_union(const WhyCapture *capture)
{
    int64_t busy = 0;
    for (WhyTime time = 0; time < capture->duration; time += WHY_MICROSECOND) {
        bool covered = false;
        for (WhySliceId slice = 0; slice < capture->slices.len; slice++)
            covered |= capture->slices.start[slice] <= time && time < capture->slices.end[slice];
        busy += covered * WHY_MICROSECOND;
    }
    return busy;
}

static int64_t measure(const WhyCapture *capture, const char *key)
{
    int64_t lost = 0;
    int64_t children = 0;
    int64_t total = 0;
    int64_t sampled = 0;
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        lost += why_problem_get_severity(problem) == WHY_SEVERITY_LOST
                    ? (int64_t)capture->report.entries[problem].count
                    : 0;
    int64_t cpus = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        cpus += capture->tracks.at[track].kind == WHY_TRACK_CPU;
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++) {
        if (why_slice_kind(capture, slice) >= WHY_SLICE_SAMPLE) {
            sampled++;
            continue;
        }
        children += capture->slices.parent[slice] != WHY_NONE;
        total += why_slice_duration(capture, slice);
    }
    const struct {
        const char *key;
        int64_t value;
    } figures[] = {
        {"threads", capture->counts.threads},
        {"processes", (int64_t)capture->groups.len},
        {"slice_count", capture->slices.len - sampled},
        {"sample_count", (int64_t)capture->counts.samples},
        {"unfinished", (int64_t)capture->counts.unfinished},
        {"cpus", cpus},
        {"gpu_queues", (int64_t)capture->queues.len},
        {"unparsed_lines", lost},
        {"dropped", lost},
        {"errors", lost},
        {"parent_child_pairs", children},
        {"sum_dur_ns", total},
        {"busy_union_ns", busy_union(capture)},
        {"repaired", (int64_t)capture->report.entries[WHY_PROBLEM_REPAIRED_TEXT].count},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (strcmp(key, figures[i].key) == 0)
            return figures[i].value;
    g_error("Nothing checks “%s”", key);
}

/* One end is not known, and is drawn from or to that of its thread. */
static void check_open_slice(const WhyCapture *capture, WhySliceId slice, JsonObject *expected)
{
    const bool start_known =
        json_object_get_boolean_member_with_default(expected, "start_known", TRUE);
    g_assert_true(why_slice_is_unfinished(capture, slice));
    g_assert_cmpint(!(capture->slices.flags[slice] & WHY_SLICE_UNBEGUN), ==, start_known);
    g_assert_cmpint(
        capture->origin + capture->slices.start[slice], ==,
        json_object_get_int_member(expected, start_known ? "start_ns" : "drawn_from_ns"));
    if (!start_known)
        g_assert_cmpint(capture->origin + capture->slices.end[slice], ==,
                        json_object_get_int_member(expected, "end_ns"));
}

/* Of several with one name, the one at the expected start. */
static WhySliceId find_slice(const WhyCapture *capture, JsonObject *expected)
{
    const char *name = json_object_get_string_member(expected, "name");
    const WhyTime start = json_object_get_int_member_with_default(expected, "start_ns", -1);
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++)
        if (capture->origin + capture->slices.start[slice] == start &&
            strcmp(why_slice_name(capture, slice), name) == 0)
            return slice;
    return why_test_find(capture, name);
}

static void check_slice(const WhyCapture *capture, JsonObject *expected)
{
    const WhySliceId slice = find_slice(capture, expected);
    const WhyTrackId id = why_slice_track(capture, slice);
    const WhyTrack *track = &capture->tracks.at[id];
    if (json_object_has_member(expected, "start_known") ||
        json_object_has_member(expected, "end_known")) {
        check_open_slice(capture, slice, expected);
        return;
    }
    g_assert_cmpint(capture->origin + capture->slices.start[slice], ==,
                    json_object_get_int_member(expected, "start_ns"));
    g_assert_cmpint(why_slice_duration(capture, slice), ==,
                    json_object_get_int_member(expected, "dur_ns"));
    if (json_object_has_member(expected, "depth"))
        g_assert_cmpint(track->rows[why_slice_row(track, slice)].depth, ==,
                        json_object_get_int_member(expected, "depth"));
    if (json_object_has_member(expected, "self_ns"))
        g_assert_cmpint(why_slice_self_time(capture, slice), ==,
                        json_object_get_int_member(expected, "self_ns"));
    if (json_object_has_member(expected, "thread"))
        g_assert_cmpstr(why_track_name(capture, id), ==,
                        json_object_get_string_member(expected, "thread"));
}

static void check_flow(const WhyCapture *capture, const WhyEdge *edge, JsonObject *expected)
{
    g_assert_cmpstr(why_slice_name(capture, edge->ends[WHY_FROM].slice), ==,
                    json_object_get_string_member(expected, "from"));
    g_assert_cmpstr(why_slice_name(capture, edge->ends[WHY_TO].slice), ==,
                    json_object_get_string_member(expected, "to"));
    g_assert_cmpint(why_edge_delay(edge), ==, json_object_get_int_member(expected, "latency_ns"));
}

static void check_warning(const WhyCapture *capture, const char *warning)
{
    const bool truncated = g_str_has_prefix(warning, "truncated");
    g_autofree char *message = why_report_dup_message(
        &capture->report, truncated ? WHY_PROBLEM_TRUNCATED : WHY_PROBLEM_BACKWARD_FLOW);
    why_assert_contains(message, warning + (truncated ? strlen("truncated") : 0));
}

/* The lists leave out a last state that the end of the trace cuts off. */
static void check_states(JsonObject *by_tid, const char *tid, JsonNode *node, void *data)
{
    const WhyCapture *capture = data;
    JsonArray *states = json_object_get_array_member(json_node_get_object(node), "states");
    const WhyTrackId track = why_test_track(capture, tid);
    g_assert_cmpstr(why_track_name(capture, track), ==,
                    json_object_get_string_member(json_node_get_object(node), "name"));
    const WhySliceRun run = why_tier_slices(&capture->tracks.at[track], WHY_TIER_STATES);
    g_assert_cmpuint(run.end - run.first - why_slice_is_unfinished(capture, run.end - 1), ==,
                     json_array_get_length(states));
    for (unsigned i = 0; i < json_array_get_length(states); i++) {
        JsonObject *state = json_array_get_object_element(states, i);
        const WhySliceId slice = run.first + i;
        g_assert_cmpstr(why_thread_state_get_id(why_slice_thread_span(capture, slice)->state), ==,
                        json_object_get_string_member(state, "state"));
        g_assert_cmpint(capture->slices.start[slice], ==,
                        json_object_get_int_member(state, "start_ns"));
        g_assert_cmpint(why_slice_duration(capture, slice), ==,
                        json_object_get_int_member(state, "dur_ns"));
    }
}

static void check_wake_up(const WhyCapture *capture, JsonObject *expected)
{
    g_autofree char *wakee = json_to_string(json_object_get_member(expected, "wakee"), FALSE);
    const WhyTime time = json_object_get_int_member(expected, "at_ns");
    const WhySliceId slice =
        why_track_slice_at(capture, why_test_track(capture, wakee), WHY_TIER_STATES, time);
    const WhyThreadSpan *span = why_slice_thread_span(capture, slice);
    g_assert_cmpint(capture->slices.start[slice], ==, time);
    JsonNode *waker = json_object_get_member(expected, "waker");
    if (json_node_get_value_type(waker) == G_TYPE_STRING) {
        g_assert_cmpuint(span->waker, ==, WHY_NONE);
        g_assert_cmpstr(why_capture_text(capture, span->interrupt), ==,
                        json_node_get_string(waker));
    } else {
        g_autofree char *tid = json_to_string(waker, FALSE);
        g_assert_cmpuint(span->waker, ==, why_test_track(capture, tid));
    }
}

static const WhyGpuWork *find_job(const WhyCapture *capture, const char *fence)
{
    for (size_t i = 0; i < capture->queues.len; i++) {
        const WhyQueue *queue = capture->tracks.at[capture->queues.at[i]].queue;
        for (size_t j = 0; j < queue->work.len; j++)
            if (g_strcmp0(
                    why_args_find_text(why_slice_args(capture, queue->work.at[j].slice), "fence"),
                    fence) == 0)
                return &queue->work.at[j];
    }
    g_error("No job has the fence %s", fence);
}

static void check_job(const WhyCapture *capture, JsonObject *expected)
{
    const WhyGpuWork *job = find_job(capture, json_object_get_string_member(expected, "fence"));
    g_assert_cmpstr(why_track_name(capture, why_slice_track(capture, job->slice)), ==,
                    json_object_get_string_member(expected, "queue"));
    g_assert_cmpint(job->submitted, ==, json_object_get_int_member(expected, "queued_ns"));
    g_assert_cmpint(job->range.start, ==, json_object_get_int_member(expected, "start_ns"));
    g_assert_cmpint(job->range.end - job->range.start, ==,
                    json_object_get_int_member(expected, "dur_ns"));
}

static void check_dependency(const WhyCapture *capture, const WhyWait *wait, JsonObject *expected)
{
    const WhyGpuWork *from = find_job(capture, json_object_get_string_member(expected, "from"));
    const WhyGpuWork *to = find_job(capture, json_object_get_string_member(expected, "to"));
    g_assert_cmpuint(wait->queue, ==, why_slice_track(capture, from->slice));
    g_assert_cmpint(wait->signalled, ==, from->range.end);
    g_assert_cmpuint(wait->track, ==, why_slice_track(capture, to->slice));
    g_assert_cmpint(wait->range.start, ==, to->submitted);
}

static WhyPath *find_path(const WhyCapture *capture, WhySubject subject)
{
    WhyPath *path = why_path_new();
    g_assert_true(why_path_find(path, capture, subject, NULL, NULL));
    return path;
}

static void check_path(const WhyCapture *capture, JsonObject *expected)
{
    const WhySubject subject = {
        {json_object_get_int_member(expected, "from_ns"), capture->duration},
        why_test_track(capture, json_object_get_string_member(expected, "track")),
        .task = WHY_NONE};
    g_autoptr(WhyPath) path = find_path(capture, subject);
    JsonArray *segments = json_object_get_array_member(expected, "segments");
    g_assert_cmpuint(path->intervals.len, ==, json_array_get_length(segments));
    for (unsigned i = 0; i < path->intervals.len; i++) {
        const WhyInterval *interval = &path->intervals.at[i];
        JsonArray *segment = json_array_get_array_element(segments, i);
        g_assert_cmpint(interval->range.start, ==, json_array_get_int_element(segment, 0));
        g_assert_cmpint(interval->range.end, ==, json_array_get_int_element(segment, 1));
        g_assert_cmpstr(why_path_state_get_id(interval->state), ==,
                        json_array_get_string_element(segment, 2));
        g_assert_cmpstr(why_track_name(capture, interval->track), ==,
                        json_array_get_string_element(segment, 3));
    }
}

/* Keys are "total_ns", or the name of a thread and "_ns". */
static void check_path_shares(const WhyCapture *capture, const char *tid, JsonObject *expected)
{
    g_autoptr(WhyPath) path =
        find_path(capture, why_subject_of_track(capture, why_test_track(capture, tid)));
    g_autoptr(GList) keys = json_object_get_members(expected);
    for (const GList *key = keys; key; key = key->next) {
        WhyTime share = 0;
        for (size_t i = 0; i < path->intervals.len; i++) {
            const WhyInterval *interval = &path->intervals.at[i];
            if (strcmp(key->data, "total_ns") == 0 ||
                g_str_has_prefix(key->data, why_track_name(capture, interval->track)))
                share += interval->range.end - interval->range.start;
        }
        g_assert_cmpint(share, ==, json_object_get_int_member(expected, key->data));
    }
}

static void check_list(const WhyCapture *capture, const char *key, JsonArray *list)
{
    for (unsigned i = 0; i < json_array_get_length(list); i++) {
        if (strcmp(key, "slices") == 0) {
            check_slice(capture, json_array_get_object_element(list, i));
        } else if (strcmp(key, "flows") == 0) {
            g_assert_cmpuint(capture->edges.len, ==, json_array_get_length(list));
            check_flow(capture, &capture->edges.at[i], json_array_get_object_element(list, i));
        } else if (strcmp(key, "wakeups") == 0) {
            check_wake_up(capture, json_array_get_object_element(list, i));
        } else if (strcmp(key, "jobs") == 0) {
            check_job(capture, json_array_get_object_element(list, i));
        } else if (strcmp(key, "dependencies") == 0) {
            g_assert_cmpuint(capture->waits.len, ==, json_array_get_length(list));
            check_dependency(capture, &capture->waits.at[i],
                             json_array_get_object_element(list, i));
        } else if (strcmp(key, "warnings") == 0) {
            check_warning(capture, json_array_get_string_element(list, i));
        } else if (strcmp(key, "names") == 0) {
            g_assert_cmpstr(why_slice_name(capture, i), ==, json_array_get_string_element(list, i));
        } else {
            g_assert_cmpstr(key, ==, "starts_ns");
            g_assert_cmpint(capture->origin + capture->slices.start[i], ==,
                            json_array_get_int_element(list, i));
        }
    }
}

static void check_stats(const WhyCapture *capture, JsonObject *by_name)
{
    g_autoptr(WhyStats) stats = why_stats_new(capture, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
    unsigned checked = 0;
    for (const WhyStat *row = stats->rows.at; row < stats->rows.at + stats->rows.len; row++) {
        if (!json_object_has_member(by_name, why_capture_text(capture, row->name)))
            continue;
        JsonObject *expected =
            json_object_get_object_member(by_name, why_capture_text(capture, row->name));
        g_assert_cmpint(row->count, ==, json_object_get_int_member(expected, "finished_count"));
        g_assert_cmpint(row->total, ==, json_object_get_int_member(expected, "total_ns"));
        g_assert_cmpint(row->mean, ==, json_object_get_int_member(expected, "mean_ns"));
        g_assert_cmpint(row->max, ==, json_object_get_int_member(expected, "max_ns"));
        checked++;
    }
    g_assert_cmpuint(checked, ==, json_object_get_size(by_name));
}

static void check_member(JsonObject *object, const char *key, JsonNode *expected, void *data)
{
    const WhyCapture *capture = data;
    if (JSON_NODE_HOLDS_ARRAY(expected)) {
        check_list(capture, key, json_node_get_array(expected));
    } else if (strcmp(key, "stats") == 0) {
        check_stats(capture, json_node_get_object(expected));
    } else if (strcmp(key, "thread_states") == 0) {
        json_object_foreach_member(json_node_get_object(expected), check_states, data);
    } else if (strcmp(key, "critical_path") == 0) {
        check_path(capture, json_node_get_object(expected));
    } else if (g_str_has_prefix(key, "critical_path_of_")) {
        check_path_shares(capture, key + strlen("critical_path_of_"),
                          json_node_get_object(expected));
    } else if (strcmp(key, "origin_ns") == 0) {
        g_assert_cmpint(capture->origin, ==,
                        g_ascii_strtoll(json_node_get_string(expected), NULL, 10));
    } else if (strcmp(key, "times_relative_to_origin") == 0) {
        g_assert_true(json_node_get_boolean(expected));
    } else if (strcmp(key, "minimum_slice_count") == 0) {
        g_assert_cmpint(capture->slices.len, >=, json_node_get_int(expected));
    } else if (strcmp(key, "each_dur_ns") == 0) {
        for (WhySliceId slice = 0; slice < capture->slices.len; slice++)
            g_assert_cmpint(why_slice_duration(capture, slice), ==, json_node_get_int(expected));
    } else {
        g_assert_cmpint(measure(capture, key), ==, json_node_get_int(expected));
    }
}

static void test_case(const void *data)
{
    JsonObject *entry = (JsonObject *)data;
    g_autoptr(WhyCapture) capture = why_test_load_path(g_test_get_filename(
        G_TEST_DIST, "cases", json_object_get_string_member(entry, "file"), NULL));
    json_object_foreach_member(json_object_get_object_member(entry, "expected"), check_member,
                               capture);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *list_path = g_test_build_filename(G_TEST_DIST, "cases", "expected.json", NULL);
    g_autoptr(JsonNode) root = why_test_parse_file(list_path);
    JsonArray *entries = json_object_get_array_member(json_node_get_object(root), "cases");
    for (unsigned i = 0; i < json_array_get_length(entries); i++) {
        JsonObject *entry = json_array_get_object_element(entries, i);
        g_autofree char *path =
            g_strconcat("/cases/", json_object_get_string_member(entry, "file"), NULL);
        g_test_add_data_func(path, entry, test_case);
    }
    return g_test_run();
}

/* The inputs in cases/, against cases/expected.json. A key that nothing here checks is a failure.
 */
#include "why-test.h"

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
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        lost += why_problem_get_severity(problem) == WHY_SEVERITY_LOST
                    ? (int64_t)capture->report.entries[problem].count
                    : 0;
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++) {
        children += capture->slices.parent[slice] != WHY_NONE;
        total += why_slice_duration(capture, slice);
    }
    const struct {
        const char *key;
        int64_t value;
    } figures[] = {
        {"threads", capture->counts.threads},
        {"processes", (int64_t)capture->groups.len},
        {"slice_count", capture->slices.len},
        {"unfinished", (int64_t)capture->counts.unfinished},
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

static void check_slice(const WhyCapture *capture, JsonObject *expected)
{
    const WhySliceId slice =
        why_test_find(capture, json_object_get_string_member(expected, "name"));
    const WhyTrackId id = why_slice_track(capture, slice);
    const WhyTrack *track = &capture->tracks.at[id];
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

static void check_list(const WhyCapture *capture, const char *key, JsonArray *list)
{
    for (unsigned i = 0; i < json_array_get_length(list); i++) {
        if (strcmp(key, "slices") == 0) {
            check_slice(capture, json_array_get_object_element(list, i));
        } else if (strcmp(key, "flows") == 0) {
            g_assert_cmpuint(capture->edges.len, ==, json_array_get_length(list));
            check_flow(capture, &capture->edges.at[i], json_array_get_object_element(list, i));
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
    g_autoptr(WhyStats) stats = why_stats_new(capture, &WHY_SCOPE_EVERYTHING, NULL, NULL);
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

/* Other people's kernel traces, in the folder that WHYLATE_CORPUS names, against the figures that
 * separate scripts and Trace Compass's own code gave for them. */
#include "why-sched-test.h"

static JsonObject *traces;

static char *dup_corpus_path(const char *name)
{
    return g_build_filename(g_getenv("WHYLATE_CORPUS"), "kernel", name, NULL);
}

static WhyCapture *load(const char *name, WhySchedRules rules)
{
    g_autofree char *path = dup_corpus_path(name);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GError) error = NULL;
    WhyCapture *capture = why_load(&(WhyInput){.file = file, .name = name}, 1,
                                   &(WhyLoadOptions){.rules = rules}, NULL, &error);
    g_assert_no_error(error);
    why_test_assert_sound(capture);
    return capture;
}

/* Counts by vertices, as a run of no length has no slice. Running without a switch follows unknown
 * time, or begins the row. */
static int64_t count_switches_in(const WhyCapture *capture, const WhyTrack *track)
{
    const WhySliceRun run = why_tier_slices(track, WHY_TIER_STATES);
    const WhyVertex *last = &track->vertices[track->vertex_count - 1];
    const bool is_first = why_slice_thread_span(capture, run.first)->state == WHY_THREAD_RUNNING &&
                          !why_sched_slice_is_partial(capture, run.first);
    const bool is_last =
        last->before == WHY_PATH_PREEMPTED && !why_slice_is_unfinished(capture, run.end - 1);
    int64_t count = is_first + is_last;
    for (const WhyVertex *vertex = track->vertices + 1; vertex < last; vertex++)
        count += vertex[1].before == WHY_PATH_RUNNING && vertex->before != WHY_PATH_RUNNING &&
                 vertex->before != WHY_PATH_UNKNOWN;
    return count;
}

static void check_thread(const WhyCapture *capture, JsonObject *expected)
{
    g_autofree char *tid = json_to_string(json_object_get_member(expected, "tid"), FALSE);
    const WhyTrack *track = &capture->tracks.at[why_test_track(capture, tid)];
    g_assert_cmpstr(why_capture_text(capture, track->name), ==,
                    json_object_get_string_member(expected, "name"));
    WhyTime running = 0;
    const WhySliceRun run = why_tier_slices(track, WHY_TIER_STATES);
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        if (why_slice_thread_span(capture, slice)->state == WHY_THREAD_RUNNING &&
            !why_sched_slice_is_partial(capture, slice))
            running += why_slice_duration(capture, slice);
    g_assert_cmpint(running, ==, json_object_get_int_member(expected, "running_ns"));

    const int64_t switches = count_switches_in(capture, track);
    g_assert_cmpint(switches, ==, json_object_get_int_member(expected, "switches_in"));
}

static void test_trace(const void *data)
{
    const char *name = data;
    JsonObject *expected = json_object_get_object_member(traces, name);
    g_autoptr(WhyCapture) own = load(name, WHY_RULES_WHYLATE);
    g_assert_cmpint(
        own->origin, ==,
        g_ascii_strtoll(json_object_get_string_member(expected, "first_event_ns"), NULL, 10));
    g_assert_cmpint(own->duration, ==, json_object_get_int_member(expected, "span_ns"));
    g_assert_cmpint(own->report.entries[WHY_PROBLEM_MISSING_SWITCH].count, ==,
                    json_object_get_int_member(expected, "switch_mismatches"));
    g_assert_cmpuint(own->report.entries[WHY_PROBLEM_UNREADABLE_LINE].count, ==, 0);
    g_assert_cmpuint(own->report.entries[WHY_PROBLEM_ODD_PAYLOAD].count, ==, 0);
    int64_t cpus = 0;
    for (WhyTrackId track = 0; track < own->tracks.len; track++) {
        cpus += own->tracks.at[track].kind == WHY_TRACK_CPU;
        g_assert_cmpstr(why_capture_text(own, own->tracks.at[track].tid), !=, "0");
    }
    JsonArray *threads = json_object_get_array_member(expected, "threads");
    for (unsigned i = 0; i < json_array_get_length(threads); i++)
        check_thread(own, json_array_get_object_element(threads, i));

    g_autoptr(WhyCapture) reference = load(name, WHY_RULES_TRACE_COMPASS);
    int64_t vertices = 0;
    for (WhyTrackId track = 0; track < reference->tracks.len; track++)
        vertices += reference->tracks.at[track].vertex_count;
    g_assert_cmpint(vertices, ==, json_object_get_int_member(expected, "graph_vertices"));
    g_assert_cmpint(cpus, ==, json_object_get_int_member(expected, "cpus_with_events"));
}

static void test_absent(void)
{
    g_test_skip("WHYLATE_CORPUS is not set");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_add_func("/ftrace-corpus/all", test_absent);
        return g_test_run();
    }
    g_autofree char *list_path = dup_corpus_path("expected.json");
    g_autoptr(JsonNode) root = why_test_parse_file(list_path);
    traces = json_object_get_object_member(json_node_get_object(root), "traces");
    g_autoptr(GList) names = json_object_get_members(traces);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path = g_strconcat("/ftrace-corpus/", name->data, NULL);
        /* The archives are CTF. */
        if (!strstr(name->data, ".tar"))
            g_test_add_data_func(path, name->data, test_trace);
    }
    return g_test_run();
}

/* The Perfetto traces in the folder that WHYLATE_CORPUS names, against a separate script's figures.
 */
#include "why-path.h"
#include "why-test.h"

static JsonObject *files;

static WhyCapture *load(const char *name)
{
    g_autofree char *path = g_build_filename(g_getenv("WHYLATE_CORPUS"), "perfetto", name, NULL);
    return why_test_load_path(path);
}

static int64_t figure(JsonObject *object, const char *name)
{
    return object ? json_object_get_int_member_with_default(object, name, 0) : 0;
}

typedef struct {
    int64_t count;
    int64_t total;
    int64_t with_detail;
} Sum;

/* Sums the finished slices of a kind whose names begin with `prefix`, or are the `whole` of it. */
static Sum sum_named(const WhyCapture *capture, WhySliceKind kind, const char *prefix, bool whole)
{
    Sum sum = {0};
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++) {
        if (why_slice_kind(capture, slice) != kind || why_slice_is_unfinished(capture, slice) ||
            strncmp(why_slice_name(capture, slice), prefix, strlen(prefix) + whole) != 0)
            continue;
        sum.count++;
        sum.total += why_slice_duration(capture, slice);
        sum.with_detail += why_slice_label(capture, slice)->detail != WHY_STR_EMPTY;
    }
    return sum;
}

static void check_async(const WhyCapture *capture, JsonObject *expected, const char *name)
{
    static const char *const kinds[][2] = {{"actual_display", "Display frame"},
                                           {"actual_surface", "App frame"},
                                           {"expected_display", "Expected display frame"},
                                           {"expected_surface", "Expected app frame"}};
    JsonObject *frames = json_object_has_member(expected, "frames")
                             ? json_object_get_object_member(expected, "frames")
                             : NULL;
    int64_t closed = figure(expected, "async_slices");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_assert_cmpint(sum_named(capture, WHY_SLICE_ASYNC, kinds[i][1], true).count, ==,
                        figure(frames, kinds[i][0]));
        closed += figure(frames, kinds[i][0]);
    }
    g_assert_cmpint(sum_named(capture, WHY_SLICE_ASYNC, "App frame", true).with_detail, ==,
                    figure(frames, "actual_surface_janky"));
    const int64_t found = (int64_t)capture->counts.slices[WHY_SLICE_ASYNC];
    /* The script pairs legacy events by name, and so leaves open what this file's 80 ends with an
     * empty name close. */
    g_assert_cmpint(found, ==, closed + (g_str_has_prefix(name, "chrome-page-loads") ? 80 : 0));
    if (!frames)
        g_assert_cmpint(found + capture->counts.unfinished, ==,
                        closed + figure(expected, "unclosed_async") +
                            figure(expected, "unclosed_begins"));
}

/* The script does not count the memory that is polled from /proc. */
static uint64_t count_polled_sizes(const WhyCapture *capture)
{
    uint64_t count = 0;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        const char *name = why_track_name(capture, id);
        if (track->counter &&
            (g_str_has_prefix(name, "Vm") || g_str_has_prefix(name, "Rss") ||
             strcmp(why_capture_text(capture, capture->groups.at[track->group].name), "Memory") ==
                 0))
            count += track->counter->len;
    }
    return count;
}

static void test_file(const void *name)
{
    JsonObject *expected = json_object_get_object_member(files, name);
    g_autoptr(WhyCapture) capture = load(name);
    const WhyCounts *counts = &capture->counts;
    g_assert_cmpint(capture->origin, ==, figure(expected, "start_ns"));
    g_assert_cmpint(capture->duration, ==, figure(expected, "duration_ns"));
    g_assert_cmpint(counts->slices[WHY_SLICE_SYNC], ==,
                    figure(expected, "complete_slices") + figure(expected, "gpu_render_stages"));
    g_assert_cmpint(capture->report.entries[WHY_PROBLEM_STRAY_END].count, ==,
                    figure(expected, "stray_ends"));
    g_assert_cmpint(counts->slices[WHY_SLICE_INSTANT] -
                        sum_named(capture, WHY_SLICE_INSTANT, "binder ", false).count,
                    ==, figure(expected, "instants"));
    /* Chromium has counters of its own with such names. */
    const uint64_t polled = g_str_has_prefix(name, "chrom") ? 0 : count_polled_sizes(capture);
    g_assert_cmpint(counts->counter_samples - polled, ==,
                    figure(expected, "counter_samples") + figure(expected, "cpu_frequency_events") +
                        figure(expected, "cpu_idle_events") +
                        figure(expected, "gpu_frequency_events") +
                        figure(expected, "gpu_counter_samples"));
    if (figure(expected, "profile_chunks") > 0)
        g_assert_cmpint(counts->samples, >, figure(expected, "profile_chunks"));
    else
        g_assert_cmpint(counts->samples, ==, figure(expected, "stack_samples"));
    check_async(capture, expected, name);

    int64_t flows = 0;
    for (const WhyEdge *edge = capture->edges.at;
         edge && edge < capture->edges.at + capture->edges.len; edge++)
        flows += edge->kind == WHY_EDGE_FLOW &&
                 capture->tracks.at[edge->ends[WHY_FROM].track].kind != WHY_TRACK_GPU &&
                 !g_str_has_prefix(why_capture_text(capture, edge->name), "binder ");
    g_assert_cmpint(flows, ==, figure(expected, "flow_edges"));
    int64_t cpus = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        cpus += capture->tracks.at[track].kind == WHY_TRACK_CPU;
    g_assert_cmpint(cpus, ==, figure(expected, "sched_cpus"));

    JsonArray *top = json_object_get_array_member(expected, "top_slices");
    for (unsigned i = 0; i < json_array_get_length(top); i++) {
        JsonObject *entry = json_array_get_object_element(top, i);
        const Sum sum =
            sum_named(capture, WHY_SLICE_SYNC, json_object_get_string_member(entry, "name"), true);
        g_assert_cmpint(sum.count, ==, figure(entry, "count"));
        g_assert_cmpint(sum.total, ==, figure(entry, "total_ns"));
    }
    if (json_object_has_member(expected, "pipeline_reporter_states")) {
        g_assert_cmpuint(capture->frame_series.len, ==, 2);
        g_assert_cmpint(capture->frame_series.at[0].budget, ==, 16666000);
    }
}

/* The plain file says that the idle task left at each CPU's first switch. On CPU 2 a thread was
 * seen to run before that, so there the end of its sched slice is not known. */
static char *dup_comparable_slices(const WhyCapture *capture)
{
    static const char first_sched_slice[] = " 157479551094.025+";
    char *slices = why_test_dup_slices(capture);
    for (char *at = slices; (at = strstr(at, first_sched_slice));)
        for (at += strlen(first_sched_slice); *at != '\n'; at++)
            *at = '0';
    return slices;
}

static void test_derived(void)
{
    static const char *const names[] = {"derived-compressed-packets.perfetto-trace",
                                        "derived-plain-sched-switch.perfetto-trace.gz"};
    g_autoptr(WhyCapture) original = load("android-startup.perfetto-trace");
    g_autofree char *slices = dup_comparable_slices(original);
    g_autofree char *edges = why_test_dup_edges(original);
    g_autofree char *report = why_test_dup_report(original);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(WhyCapture) derived = load(names[i]);
        g_autofree char *derived_slices = dup_comparable_slices(derived);
        why_assert_text(why_test_dup_report(derived), report);
        why_assert_text(why_test_dup_edges(derived), edges);
        g_assert_true(strcmp(derived_slices, slices) == 0);
    }
}

/* The figures come from replaying the main thread's markers in a separate script. */
static void test_longest_frame(void)
{
    g_autoptr(WhyCapture) capture = load("android-frame-timeline.perfetto-trace");
    int64_t late = 0;
    for (size_t series = 0; series < capture->frame_series.len; series++)
        for (uint32_t i = 0; i < capture->frame_series.at[series].len; i++)
            late += capture->frame_series.at[series].frames[i].status == WHY_FRAME_LATE;
    g_assert_cmpint(late, ==, 64);

    const WhyFrame *frame = &capture->frame_series.at[0].frames[capture->frame_series.at[0].worst];
    g_assert_cmpint(capture->origin + frame->start, ==, 578090209797551);
    g_assert_cmpint(why_frame_duration(frame), ==, 75374308);
    g_assert_cmpint(frame->budget, ==, 16600000);
    g_autoptr(WhyPath) path = why_path_new();
    g_assert_true(why_path_find(path, capture, why_subject_of_frame(frame), NULL, NULL));
    WhyTime in_buttons = 0;
    for (uint32_t i = 0; i < path->segments.len; i++)
        if (path->segments.at[i].slice != WHY_NONE &&
            strcmp(why_slice_name(capture, path->segments.at[i].slice), "SingleTopicButton") == 0)
            in_buttons += why_segment_duration(path, i);
    g_assert_cmpint(in_buttons, ==, 26185018);
}

static void test_absent(void)
{
    g_test_skip("WHYLATE_CORPUS is not set");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_add_func("/perfetto-corpus/all", test_absent);
        return g_test_run();
    }
    g_autofree char *list_path =
        g_build_filename(g_getenv("WHYLATE_CORPUS"), "perfetto", "expected.json", NULL);
    g_autoptr(JsonNode) root = why_test_parse_file(list_path);
    files = json_object_get_object_member(json_node_get_object(root), "files");
    g_autoptr(GList) names = json_object_get_members(files);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path = g_strconcat("/perfetto-corpus/", name->data, NULL);
        g_test_add_data_func(path, name->data, test_file);
    }
    g_test_add_func("/perfetto-corpus/longest-frame", test_longest_frame);
    g_test_add_func("/perfetto-corpus/same-model", test_derived);
    return g_test_run();
}

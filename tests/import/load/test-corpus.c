/* Other people's captures, in the folder that WHYLATE_CORPUS names, against the figures that a
 * separate script computed for them. */
#include "why-test.h"

#include "why-stats.h"

static JsonObject *files;

static char *dup_corpus_path(const char *name)
{
    return g_build_filename(g_getenv("WHYLATE_CORPUS"), "chrome", name, NULL);
}

static int64_t reported(const WhyCapture *capture, WhyProblem problem)
{
    return (int64_t)capture->report.entries[problem].count;
}

/* The greatest sum first, and ties by name. */
static int compare_sums(const void *first, const void *second, void *capture)
{
    const WhyStat *a = first;
    const WhyStat *b = second;
    if (a->sum != b->sum)
        return a->sum > b->sum ? -1 : 1;
    return strcmp(why_capture_text(capture, a->name), why_capture_text(capture, b->name));
}

static void check_top_slices(const WhyCapture *capture, JsonArray *expected)
{
    g_autoptr(WhyStats) stats = why_stats_new(capture, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
    g_qsort_with_data(stats->rows.at, (int)stats->rows.len, sizeof(WhyStat), compare_sums,
                      (void *)capture);
    g_assert_cmpuint(stats->rows.len, >=, json_array_get_length(expected));
    for (unsigned i = 0; i < json_array_get_length(expected); i++) {
        JsonObject *row = json_array_get_object_element(expected, i);
        g_assert_cmpstr(why_capture_text(capture, stats->rows.at[i].name), ==,
                        json_object_get_string_member(row, "name"));
        g_assert_cmpint(stats->rows.at[i].count, ==, json_object_get_int_member(row, "count"));
        g_assert_cmpint(stats->rows.at[i].sum, ==, json_object_get_int_member(row, "total_ns"));
    }
}

static int64_t count_edges(const WhyCapture *capture, WhyEdgeKind kind)
{
    int64_t count = 0;
    for (uint32_t i = 0; i < capture->edges.len; i++)
        count += capture->edges.at[i].kind == kind;
    return count;
}

static const char *category_of(const WhyCapture *capture, WhySliceId slice)
{
    return why_capture_text(capture, why_slice_label(capture, slice)->category);
}

static int64_t correlation_of(const WhyCapture *capture, WhySliceId slice)
{
    int64_t correlation;
    g_assert_true(
        why_args_find_integer(why_slice_args(capture, slice), "correlation", &correlation));
    return correlation;
}

static void check_gpu(const WhyCapture *capture, JsonObject *expected)
{
    JsonObject *streams = json_object_get_object_member(expected, "gpu_kernels_per_stream");
    int64_t operations = 0;
    unsigned streams_with_kernels = 0;
    for (size_t i = 0; i < capture->queues.len; i++) {
        const WhyQueue *queue = capture->tracks.at[capture->queues.at[i]].queue;
        g_autofree char *name =
            g_strdup_printf("device %u stream %u", queue->key.gpu, queue->key.index);
        int64_t kernels = 0;
        for (size_t work = 0; work < queue->work.len; work++)
            kernels += strcmp(category_of(capture, queue->work.at[work].slice), "kernel") == 0;
        g_assert_cmpint(kernels, ==, json_object_get_int_member_with_default(streams, name, 0));
        streams_with_kernels += kernels > 0;
        operations += (int64_t)queue->work.len;
    }
    g_assert_cmpuint(streams_with_kernels, ==, json_object_get_size(streams));
    g_assert_cmpint(operations, ==, json_object_get_int_member(expected, "gpu_ops"));

    const int64_t submits = count_edges(capture, WHY_EDGE_SUBMIT);
    const int64_t flows = json_object_get_int_member(expected, "flow_edges");
    g_assert_cmpint(submits, ==, json_object_get_int_member(expected, "gpu_ops_with_launch"));
    /* Where a file has flows, each submit takes the place of one. */
    g_assert_cmpint(count_edges(capture, WHY_EDGE_FLOW) +
                        (flows > 0 ? submits - reported(capture, WHY_PROBLEM_BACKWARD_FLOW) : 0),
                    ==, flows);
    for (const WhyEdge *edge = capture->edges.at; edge < capture->edges.at + capture->edges.len;
         edge++)
        if (edge->kind == WHY_EDGE_SUBMIT)
            g_assert_cmpint(correlation_of(capture, edge->ends[WHY_FROM].slice), ==,
                            correlation_of(capture, edge->ends[WHY_TO].slice));
}

/* The frames of all samples together and of the deepest, without V8's "(root)", as a script
 * counted them by following the files' parent links. */
static void check_depths(const WhyCapture *capture, const char *name)
{
    static const struct {
        const char *name;
        uint64_t frames;
        uint32_t deepest;
    } figures[] = {
        {"catapult-perf-sampling-trace-with-trace-events.json.gz", 138969, 64},
        {"catapult-simple-trace.json", 2, 2},
        {"chrome-unchunked-cpuprofile.json", 173, 17},
        {"chromium-animation.json.gz", 157986, 52},
        {"node.cpuprofile", 2187, 32},
        {"speedscope-chrome116-devtools.json.gz", 2052, 4},
        {"speedscope-chrome65-sucrase.cpuprofile.gz", 754437, 107},
        {"speedscope-string-samples.json", 12, 2},
    };
    uint64_t frames = 0;
    uint32_t deepest = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhySamples *samples = &capture->tracks.at[track].samples;
        for (uint32_t i = 0; i < samples->len; i++) {
            const WhyStackId stack = samples->at[i].stack;
            const uint32_t depth = stack == WHY_NONE ? 0 : capture->stacks.at[stack].depth + 1;
            frames += depth;
            deepest = MAX(deepest, depth);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        if (strcmp(figures[i].name, name) == 0) {
            g_assert_cmpuint(frames, ==, figures[i].frames);
            g_assert_cmpuint(deepest, ==, figures[i].deepest);
        }
    }
}

static void check_leaves(const WhyCapture *capture, JsonArray *expected)
{
    const WhySliceRun samples = why_tier_slices(&capture->tracks.at[0], WHY_TIER_CPU_USE);
    for (unsigned i = 0; i < json_array_get_length(expected); i++) {
        JsonObject *row = json_array_get_object_element(expected, i);
        const char *name = json_object_get_string_member(row, "name");
        int64_t count = 0;
        for (WhySliceId slice = samples.first; slice < samples.end; slice++)
            count += strcmp(why_slice_name(capture, slice), name) == 0;
        g_assert_cmpint(count, ==, json_object_get_int_member(row, "samples"));
    }
}

static void test_file(const void *name)
{
    JsonObject *expected = json_object_get_object_member(files, name);
    g_autofree char *path = dup_corpus_path(name);

#define FIGURE(key) json_object_get_int_member(expected, key)
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    const WhyCounts *counts = &capture->counts;
    g_assert_cmpint(capture->origin, ==, FIGURE("start_ns"));
    g_assert_cmpint(capture->duration, ==, FIGURE("duration_ns"));
    g_assert_cmpint(counts->samples, ==, FIGURE("stack_samples"));
    check_depths(capture, name);
    if (json_object_has_member(expected, "top_leaf_functions")) {
        g_assert_cmpstr(capture->sources.at[0].format, ==, "cpuprofile");
        check_leaves(capture, json_object_get_array_member(expected, "top_leaf_functions"));
        return;
    }
    g_assert_cmpint(counts->slices[WHY_SLICE_SYNC], ==, FIGURE("complete_slices"));
    g_assert_cmpint(counts->slices[WHY_SLICE_ASYNC], ==, FIGURE("async_slices"));
    g_assert_cmpint(counts->slices[WHY_SLICE_INSTANT], ==, FIGURE("instants"));
    g_assert_cmpint(counts->counter_samples, ==, FIGURE("counter_samples"));
    g_assert_cmpint(reported(capture, WHY_PROBLEM_STRAY_END), ==, FIGURE("stray_ends"));
    /* The script counts neither complete events without a duration nor flows that run backwards. */
    g_assert_cmpint(counts->unfinished - reported(capture, WHY_PROBLEM_NO_DURATION), ==,
                    FIGURE("unclosed_begins") + FIGURE("unclosed_async"));
    if (json_object_has_member(expected, "gpu_ops"))
        check_gpu(capture, expected);
    else
        g_assert_cmpint(capture->edges.len - reported(capture, WHY_PROBLEM_BACKWARD_FLOW), ==,
                        FIGURE("flow_edges"));
    check_top_slices(capture, json_object_get_array_member(expected, "top_slices"));

    int64_t slice_threads = 0;
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++) {
        if (why_slice_kind(capture, slice) == WHY_SLICE_SYNC &&
            !why_slice_is_unfinished(capture, slice)) {
            slice_threads++;
            slice = why_track_slices(&capture->tracks.at[why_slice_track(capture, slice)]).end - 1;
        }
    }
    g_assert_cmpint(slice_threads, ==, FIGURE("slice_threads"));
}

/* Steps 101 to 105 launch about 94.5 ms of GPU work each, while the CPU runs a step ahead. */
static void test_gpu_bound_steps(void)
{
    g_autofree char *path = dup_corpus_path("kineto-ns-resolution.json.gz");
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    const WhyFrameSeries *series = &capture->frame_series.at[0];
    g_assert_cmpstr(series->name, ==, "ProfilerStep (GPU)");
    g_assert_cmpuint(series->len, ==, 5);
    for (uint32_t i = 0; i < series->len; i++) {
        g_assert_cmpstr(
            why_capture_text(capture, capture->tracks.at[series->frames[i].subject].tid), ==, "7");
        g_assert_true(why_frame_duration(&series->frames[i]) > 94 * WHY_MILLISECOND &&
                      why_frame_duration(&series->frames[i]) < 102 * WHY_MILLISECOND);
    }
}

static void test_cpu_bound_steps(void)
{
    g_autofree char *path = dup_corpus_path("kineto-nccl-training.json.gz");
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    const WhyFrameSeries *series = &capture->frame_series.at[0];
    g_assert_cmpstr(series->name, ==, "ProfilerStep");
    g_assert_cmpuint(series->len, ==, 3);
    g_assert_cmpint(why_frame_duration(&series->frames[0]), ==, 222442191);
}

static void test_absent(void)
{
    g_test_skip("WHYLATE_CORPUS is not set");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_add_func("/corpus/chrome", test_absent);
        return g_test_run();
    }
    g_autofree char *list_path = dup_corpus_path("expected.json");
    g_autoptr(JsonNode) root = why_test_parse_file(list_path);
    files = json_object_get_object_member(json_node_get_object(root), "files");
    g_autoptr(GList) names = json_object_get_members(files);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path = g_strconcat("/corpus/chrome/", name->data, NULL);
        g_test_add_data_func(path, name->data, test_file);
    }
    g_test_add_func("/corpus/frames/gpu-bound-steps", test_gpu_bound_steps);
    g_test_add_func("/corpus/frames/cpu-bound-steps", test_cpu_bound_steps);
    return g_test_run();
}

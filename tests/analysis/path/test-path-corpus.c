/* Critical paths in the captures of WHYLATE_CORPUS: against the simulation's own records, Trace
 * Compass's answers, and what the events say when read by eye. */
#include "why-script.h"

#include "why-sched.h"

static char *dup_corpus_path(const char *folder, const char *name)
{
    return g_build_filename(g_getenv("WHYLATE_CORPUS"), folder, name, NULL);
}

static WhyCapture *load(const char *folder, const char *name)
{
    g_autofree char *path = dup_corpus_path(folder, name);
    return why_test_load_path(path);
}

static WhyPath *find_path(const WhyCapture *capture, WhySubject subject)
{
    WhyPath *path = why_path_new();
    g_assert_true(why_path_find(path, capture, subject, NULL, NULL));
    why_test_assert_tiles(path);
    return path;
}

static WhyPath *find_frame_path(const WhyCapture *capture, unsigned series, uint32_t frame)
{
    return find_path(capture,
                     why_subject_of_frame(&capture->frame_series.at[series].frames[frame]));
}

static WhyTime length_of(WhyRange range)
{
    return range.end - range.start;
}

/* On tracks whose name matches a glob; WHY_PATH_STATES stands for any state. */
static WhyTime time_on(const WhyCapture *capture, const WhyPath *path, const char *tracks,
                       WhyPathState state)
{
    WhyTime time = 0;
    for (const WhyInterval *interval = path->intervals.at;
         interval < path->intervals.at + path->intervals.len; interval++)
        if ((state == WHY_PATH_STATES || interval->state == state) &&
            g_pattern_match_simple(tracks, why_track_name(capture, interval->track)))
            time += length_of(interval->range);
    return time;
}

static char *dup_simulated_interval(const WhyCapture *capture, const WhyInterval *interval)
{
    const WhyQueue *queue = capture->tracks.at[interval->track].queue;
    const char *state = why_path_state_get_id(interval->state);
    WhyShortText buffer;
    if (interval->task != WHY_NONE)
        return g_strconcat(
            state, " task ",
            why_id_format(capture->strings, why_task(capture, interval->task)->id, &buffer), NULL);
    return g_strconcat(state, " ",
                       queue ? why_queue_type_get_id(queue->key.type)
                             : why_track_name(capture, interval->track),
                       NULL);
}

static void check_simulated(const char *file, JsonObject *run)
{
    g_autoptr(WhyCapture) capture = load("simulated", file);
    JsonArray *frames = json_object_get_array_member(run, "frames");
    g_assert_cmpuint(capture->frame_series.at[0].len, ==, json_array_get_length(frames));
    for (uint32_t frame = 0; frame < json_array_get_length(frames); frame++) {
        JsonArray *intervals =
            json_object_get_array_member(json_array_get_object_element(frames, frame), "path");
        g_autoptr(WhyPath) path = find_frame_path(capture, 0, frame);
        g_assert_cmpuint(path->intervals.len, ==, json_array_get_length(intervals));
        for (uint32_t i = 0; i < path->intervals.len; i++) {
            JsonArray *interval = json_array_get_array_element(intervals, i);
            g_autofree char *expected =
                g_strconcat(json_array_get_string_element(interval, 2), " ",
                            json_array_get_string_element(interval, 3), NULL);
            g_assert_cmpint(path->intervals.at[i].range.end, ==,
                            json_array_get_int_element(interval, 1));
            why_assert_text(dup_simulated_interval(capture, &path->intervals.at[i]), expected);
        }
    }
}

static void test_simulated(void)
{
    g_autofree char *path = dup_corpus_path("simulated", "expected.json");
    g_autoptr(JsonNode) root = why_test_parse_file(path);
    JsonObject *runs = json_node_get_object(root);
    check_simulated("engine.json", json_object_get_object_member(runs, "engine"));
    check_simulated("engine.utrace", json_object_get_object_member(runs, "engine"));
    check_simulated("engine-gpu-bound.json",
                    json_object_get_object_member(runs, "engine-gpu-bound"));
}

/* The page's "tick" runs for over 70 ms twelve times. Otherwise the main thread waits for the next
 * vsync, which a timer in the display compositor sends on through the renderer's compositor. */
static void test_chromium(void)
{
    g_autoptr(WhyCapture) capture = load("chrome", "chromium-animation.json.gz");
    const WhyFrameSeries *series = &capture->frame_series.at[0];
    unsigned stalls = 0;
    unsigned crossing = 0;
    for (uint32_t frame = 0; frame < series->len; frame++) {
        g_autoptr(WhyPath) path = find_frame_path(capture, 0, frame);
        WhyPathSums sums = {0};
        g_assert_true(why_path_sum(path->memory, capture, path, WHY_SUM_BY_NAME, &sums));
        const WhyName name = why_segment_name(capture, path, sums.at[0].segment);
        if (length_of(path->subject.window) > 70 * WHY_MILLISECOND) {
            why_assert_text(why_name_dup_text(capture, name.name, name.detail),
                            "FunctionCall · tick");
            stalls++;
        }
        crossing += time_on(capture, path, "VizCompositorThread", WHY_PATH_TIMER) > 0 &&
                    time_on(capture, path, "Compositor", WHY_PATH_RUNNING) > 0;
    }
    g_assert_cmpuint(stalls, ==, 12);
    g_assert_cmpuint(crossing, >, series->len * 3 / 4);
}

/* cudaDeviceSynchronize lasts 20 µs, and the GEMM on stream 24 ends 7 µs into it. */
static void test_kineto_sync(void)
{
    g_autoptr(WhyCapture) capture = load("chrome", "kineto-event-sync-multi-stream.json.gz");
    g_autofree char *text = why_test_dup_path(
        capture, why_subject_of_track(capture, why_test_track(capture, "3727853")));
    g_assert_true(g_pattern_match_simple("*running *, ampere_sgemm_128x64_nn running 62445-62452, "
                                         "cudaDeviceSynchronize queued 62452-62465",
                                         text));
}

static void test_kineto_backward(void)
{
    g_autoptr(WhyCapture) capture = load("chrome", "kineto-nccl-training.json.gz");
    for (uint32_t step = 0; step < capture->frame_series.at[0].len; step++) {
        g_autoptr(WhyPath) path = find_frame_path(capture, 0, step);
        /* Each "## backward ##" lasts a little over 100 ms. */
        g_assert_cmpint(time_on(capture, path, "*pt_autograd*", WHY_PATH_RUNNING), >,
                        95 * WHY_MILLISECOND);
    }
}

/* The GPU is busy 98% of the time. The CPU runs a step ahead, until its launches block. */
static void test_kineto_gpu_bound(void)
{
    g_autoptr(WhyCapture) capture = load("chrome", "kineto-ns-resolution.json.gz");
    g_autoptr(WhyPath) on_gpu = find_frame_path(capture, 0, 3);
    g_autoptr(WhyPath) on_cpu = find_frame_path(capture, 1, 3);
    g_assert_cmpint(time_on(capture, on_gpu, "stream*", WHY_PATH_RUNNING), >,
                    length_of(on_gpu->subject.window) * 95 / 100);
    g_assert_cmpint(time_on(capture, on_cpu, "stream*", WHY_PATH_RUNNING), >,
                    length_of(on_cpu->subject.window) / 2);
}

static WhyTime member(JsonObject *object, const char *name)
{
    return json_object_get_int_member_with_default(object, name, 0);
}

/* The reference gives the time of its hops to no type and no thread. For us it is unknown, and the
 * next thread's. */
static void check_reference_path(const WhyCapture *capture, JsonObject *thread)
{
    JsonObject *expected = json_object_get_object_member(thread, "critical_path");
    JsonObject *types = json_object_get_object_member(expected, "ns_by_type");
    JsonObject *tids = json_object_get_object_member(expected, "ns_by_tid");
    g_autofree char *tid = g_strdup_printf("%d", (int)member(thread, "tid"));
    g_autoptr(WhyPath) path =
        find_path(capture, why_subject_of_track(capture, why_test_track(capture, tid)));
    g_assert_cmpint(path->subject.window.start, ==, member(expected, "start"));
    g_assert_cmpint(path->subject.window.end, ==, member(expected, "end"));

    const WhyTime by_state[WHY_PATH_STATES] = {
        [WHY_PATH_RUNNING] = member(types, "RUNNING"),
        [WHY_PATH_PREEMPTED] = member(types, "PREEMPTED"),
        [WHY_PATH_TIMER] = member(types, "TIMER"),
        [WHY_PATH_DISK] = member(types, "BLOCK_DEVICE"),
        [WHY_PATH_NETWORK] = member(types, "NETWORK"),
        [WHY_PATH_INTERRUPT] = member(types, "INTERRUPTED"),
        [WHY_PATH_BLOCKED] = member(types, "BLOCKED"),
        [WHY_PATH_UNKNOWN] =
            member(types, "UNKNOWN") + member(types, "DEFAULT") + member(expected, "hop_ns"),
    };
    for (unsigned state = 0; state < WHY_PATH_STATES; state++)
        g_assert_cmpint(time_on(capture, path, "*", state), ==, by_state[state]);

    WhyTime surplus = 0;
    g_autoptr(GList) names = json_object_get_members(tids);
    for (const GList *name = names; name; name = name->next) {
        const WhyTrackId track = why_test_track(capture, name->data);
        WhyTime time = 0;
        for (size_t i = 0; i < path->intervals.len; i++)
            time +=
                path->intervals.at[i].track == track ? length_of(path->intervals.at[i].range) : 0;
        g_assert_cmpint(time, >=, member(tids, name->data));
        surplus += time - member(tids, name->data);
    }
    g_assert_cmpint(surplus, <=, member(expected, "hop_ns"));
}

static void check_idle_is_never_blamed(const WhyCapture *capture, JsonObject *thread)
{
    g_autofree char *tid = g_strdup_printf("%d", (int)member(thread, "tid"));
    g_autoptr(WhyPath) path =
        find_path(capture, why_subject_of_track(capture, why_test_track(capture, tid)));
    g_assert_cmpuint(path->intervals.len, >, 0);
    for (size_t i = 0; i < path->intervals.len; i++)
        g_assert_cmpstr(
            why_capture_text(capture, capture->tracks.at[path->intervals.at[i].track].tid), !=,
            "0");
}

static void test_kernel(void)
{
    g_autofree char *list = dup_corpus_path("kernel", "expected.json");
    g_autoptr(JsonNode) root = why_test_parse_file(list);
    JsonObject *traces = json_object_get_object_member(json_node_get_object(root), "traces");
    g_autoptr(GList) names = json_object_get_members(traces);
    g_assert_nonnull(names);
    for (const GList *name = names; name; name = name->next) {
        g_test_message("%s", (const char *)name->data);
        g_autofree char *path = dup_corpus_path("kernel", name->data);
        g_autoptr(GFile) file = g_file_new_for_path(path);
        g_autoptr(WhyCapture) ours = why_test_load_path(path);
        g_autoptr(WhyCapture) theirs =
            why_load(&(WhyInput){.file = file, .name = path}, 1,
                     &(WhyLoadOptions){.rules = WHY_RULES_TRACE_COMPASS}, NULL, NULL);
        JsonArray *threads = json_object_get_array_member(
            json_object_get_object_member(traces, name->data), "threads");
        for (unsigned i = 0; i < json_array_get_length(threads); i++) {
            JsonObject *thread = json_array_get_object_element(threads, i);
            if (json_object_has_member(thread, "critical_path"))
                check_reference_path(theirs, thread);
            check_idle_is_never_blamed(ours, thread);
        }
    }
}

/* The program was written to go round its four threads six times, with a 4 ms sleep in "filter". */
static void test_designed_pipeline(void)
{
    g_autoptr(WhyCapture) capture = load("kernel", "perf-script-pipeline.txt");
    g_autoptr(WhyPath) path =
        find_path(capture, why_subject_of_track(capture, why_test_track(capture, "20457")));
    g_autoptr(GString) order = g_string_new(NULL);
    for (const WhyInterval *interval = path->intervals.at;
         interval < path->intervals.at + path->intervals.len; interval++)
        if (interval == path->intervals.at || interval[-1].track != interval->track)
            why_test_append_word(order, "%s", why_track_name(capture, interval->track));
    g_assert_true(g_regex_match_simple("^(frame decode filter encode ){6}frame", order->str, 0, 0));
    g_assert_cmpint(time_on(capture, path, "decoy", WHY_PATH_STATES) +
                        time_on(capture, path, "filler*", WHY_PATH_STATES),
                    ==, 0);
    g_assert_cmpint(time_on(capture, path, "filter", WHY_PATH_TIMER) / WHY_MILLISECOND, ==, 24);
}

static void test_absent(void)
{
    g_test_skip("WHYLATE_CORPUS is not set");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_add_func("/path-corpus/all", test_absent);
        return g_test_run();
    }
    g_test_add_func("/path-corpus/chromium", test_chromium);
    g_test_add_func("/path-corpus/kineto-sync", test_kineto_sync);
    g_test_add_func("/path-corpus/kineto-backward", test_kineto_backward);
    g_test_add_func("/path-corpus/kineto-gpu-bound", test_kineto_gpu_bound);
    g_test_add_func("/path-corpus/simulated", test_simulated);
    g_test_add_func("/path-corpus/designed-pipeline", test_designed_pipeline);
    g_test_add_func("/path-corpus/kernel", test_kernel);
    return g_test_run();
}

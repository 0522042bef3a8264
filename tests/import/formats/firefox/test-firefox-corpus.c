/* Real Firefox and samply profiles, against figures computed apart from this code. */
#include "why-test.h"

#include "why-path.h"
#include "why-samples.h"

#define GECKO "firefox153-gecko-v34.json.gz"
#define PROCESSED "firefox153-processed-v70.json.gz"
/* The files hold milliseconds as floating-point numbers. */
#define SPAN_TOLERANCE 1000
#define MAX_SIDE_ROWS 99

static JsonObject *files;

static WhyCapture *load(const char *name)
{
    g_autofree char *path = g_build_filename(g_getenv("WHYLATE_CORPUS"), "firefox", name, NULL);
    return why_test_load_path(path);
}

static int64_t figure(JsonObject *expected, const char *key)
{
    return json_object_get_int_member(expected, key);
}

/* Threads come in the file's order within each process; those without events are left out. */
static void check_threads(const WhyCapture *capture, JsonArray *threads)
{
    unsigned shown = 0;
    for (unsigned i = 0; i < json_array_get_length(threads); i++) {
        JsonObject *thread = json_array_get_object_element(threads, i);
        if (figure(thread, "samples") + figure(thread, "markers") == 0)
            continue;
        shown++;
        if (json_object_get_null_member(thread, "tid"))
            continue;
        g_autofree char *key =
            g_strdup_printf("0/process:%s/thread:%s", json_object_get_string_member(thread, "pid"),
                            json_object_get_string_member(thread, "tid"));
        const WhyTrackId track = why_capture_find_track(capture, key);
        g_assert_cmpuint(track, !=, WHY_NONE);
        g_assert_true(g_str_has_prefix(why_track_name(capture, track),
                                       json_object_get_string_member(thread, "name")));
        g_assert_cmpint(capture->tracks.at[track].samples.len, ==, figure(thread, "samples"));
    }
    g_assert_cmpuint(capture->counts.threads, ==, shown);
}

static void check_samples(const WhyCapture *capture, JsonObject *expected)
{
    int64_t count = 0;
    int64_t depths = 0;
    WhyRange span = {INT64_MAX, INT64_MIN};
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhySamples *samples = &capture->tracks.at[track].samples;
        for (uint32_t i = 0; i < samples->len; i++, count++) {
            const WhySample *sample = &samples->at[i];
            depths += sample->stack == WHY_NONE ? 0 : capture->stacks.at[sample->stack].depth + 1;
            span = (WhyRange){MIN(span.start, sample->time), MAX(span.end, sample->time)};
        }
    }
    g_assert_cmpint(count, ==, figure(expected, "stack_samples"));
    g_assert_cmpint(depths, ==, figure(expected, "stack_depth_sum"));
    g_assert_cmpint(ABS(span.end - span.start - figure(expected, "sample_span_ns")), <=,
                    SPAN_TOLERANCE);
}

static void check_total(const WhyCapture *capture, JsonObject *expected)
{
    const WhyStr name =
        why_strings_find(capture->strings, json_object_get_string_member(expected, "name"));
    int64_t count = 0;
    int64_t total = 0;
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++) {
        if (why_slice_kind(capture, slice) <= WHY_SLICE_ASYNC &&
            why_slice_label(capture, slice)->name == name &&
            !why_slice_is_unfinished(capture, slice)) {
            count++;
            total += why_slice_duration(capture, slice);
        }
    }
    g_assert_cmpint(count, ==, figure(expected, "count"));
    g_assert_cmpint(ABS(total - figure(expected, "total_ns")), <=, count);
}

static void check_markers(const WhyCapture *capture, JsonObject *expected)
{
    const WhyCounts *counts = &capture->counts;
    const int64_t intervals =
        (int64_t)(counts->slices[WHY_SLICE_SYNC] + counts->slices[WHY_SLICE_ASYNC]);
    const int64_t instants = (int64_t)counts->slices[WHY_SLICE_INSTANT];
    if (!json_object_has_member(expected, "complete_slices")) {
        /* An interval is made of one row or two. */
        const int64_t shown = intervals + instants + (int64_t)counts->unfinished;
        g_assert_cmpint(shown, <=, figure(expected, "markers"));
        g_assert_cmpint(shown + intervals, >=, figure(expected, "markers"));
        return;
    }
    g_assert_cmpint(intervals, ==, figure(expected, "complete_slices"));
    g_assert_cmpint(instants, ==, figure(expected, "instants"));
    g_assert_cmpint(counts->unfinished, ==,
                    figure(expected, "unclosed_begins") + figure(expected, "stray_ends"));
    g_assert_cmpint(capture->edges.len, ==,
                    figure(expected, "ipc_messages") + figure(expected, "flow_edges"));
    g_assert_cmpint(ABS(capture->duration - figure(expected, "duration_ns")), <=, SPAN_TOLERANCE);
    JsonArray *totals = json_object_get_array_member(expected, "top_slices");
    for (unsigned i = 0; i < json_array_get_length(totals); i++)
        check_total(capture, json_array_get_object_element(totals, i));
}

static void test_file(const void *name)
{
    JsonObject *expected = json_object_get_object_member(files, name);
    g_autoptr(WhyCapture) capture = load(name);
    g_assert_cmpstr(capture->sources.at[0].format, ==,
                    json_object_get_string_member(expected, "format"));
    check_threads(capture, json_object_get_array_member(expected, "per_thread"));
    check_samples(capture, expected);
    check_markers(capture, expected);
    g_assert_cmpint(capture->counts.counter_samples, ==, figure(expected, "counter_samples"));
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        if (why_problem_get_severity(problem) != WHY_SEVERITY_NOTE)
            g_assert_cmpuint(capture->report.entries[problem].count, ==, 0);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        if (capture->tracks.at[track].kind == WHY_TRACK_ASYNC)
            g_assert_cmpuint(capture->tracks.at[track].row_count, <=, MAX_SIDE_ROWS);
}

static void assert_same_stack(const WhyCapture *a, WhyStackId in_a, const WhyCapture *b,
                              WhyStackId in_b)
{
    for (; in_a != WHY_NONE && in_b != WHY_NONE;
         in_a = a->stacks.at[in_a].parent, in_b = b->stacks.at[in_b].parent) {
        const WhyFunction *ours = why_stack_function(a, in_a);
        const WhyFunction *theirs = why_stack_function(b, in_b);
        g_assert_cmpstr(why_function_name(a, ours), ==, why_function_name(b, theirs));
        g_assert_cmpstr(why_capture_text(a, ours->library), ==,
                        why_capture_text(b, theirs->library));
        g_assert_cmpstr(why_capture_text(a, ours->file), ==, why_capture_text(b, theirs->file));
        g_assert_cmpuint(ours->line, ==, theirs->line);
        g_assert_cmpstr(why_capture_text(a, a->stacks.at[in_a].category), ==,
                        why_capture_text(b, b->stacks.at[in_b].category));
    }
    g_assert_cmpuint(in_a, ==, in_b);
}

/* The page that was recorded blocks for 70 ms in every 30th animation frame, at 60 Hz. */
static void check_frames(const WhyCapture *capture)
{
    g_assert_cmpuint(capture->frame_series.len, ==, 2);
    const WhyFrameSeries *series = &capture->frame_series.at[0];
    const WhyFrame *worst = &series->frames[series->worst];
    g_assert_cmpstr(series->name, ==, "RefreshDriverTick");
    g_assert_cmpstr(why_track_name(capture, worst->subject), ==,
                    "GeckoMain (Isolated Web Content)");
    g_assert_cmpint(ABS(series->budget - WHY_SECOND / 60), <, WHY_MILLISECOND / 2);
    g_assert_cmpint(worst->status, ==, WHY_FRAME_LATE);

    g_autoptr(WhyPath) path = why_path_new();
    g_assert_true(why_path_find(
        path, capture, (WhySubject){{worst->start, worst->end}, worst->subject, .task = WHY_NONE},
        NULL, NULL));
    WhyTime running = 0;
    for (size_t i = 0; i < path->intervals.len; i++) {
        const WhyInterval *interval = &path->intervals.at[i];
        if (interval->track == worst->subject && interval->state == WHY_PATH_RUNNING)
            running += interval->range.end - interval->range.start;
    }
    g_assert_cmpint(running, >=, 70 * WHY_MILLISECOND);
}

static void test_layouts_agree(void)
{
    g_autoptr(WhyCapture) gecko = load(GECKO);
    g_autoptr(WhyCapture) processed = load(PROCESSED);
    g_assert_cmpuint(gecko->tracks.len, ==, processed->tracks.len);
    unsigned marker_stacks = 0;
    for (WhyTrackId track = 0; track < gecko->tracks.len; track++) {
        const WhyTrack *ours = &gecko->tracks.at[track];
        const WhyTrack *theirs = &processed->tracks.at[track];
        g_assert_cmpstr(why_capture_text(gecko, ours->key), ==,
                        why_capture_text(processed, theirs->key));
        g_assert_cmpuint(ours->samples.len, ==, theirs->samples.len);
        for (uint32_t i = 0; i < ours->samples.len; i++)
            assert_same_stack(gecko, ours->samples.at[i].stack, processed,
                              theirs->samples.at[i].stack);
        const WhySliceRun run = why_tier_slices(ours, WHY_TIER_STACK);
        const WhySliceRun other = why_tier_slices(theirs, WHY_TIER_STACK);
        g_assert_cmpuint(run.end - run.first, ==, other.end - other.first);
        for (WhySliceId a = run.first, b = other.first; a < run.end; a++, b++) {
            g_assert_cmpstr(why_slice_name(gecko, a), ==, why_slice_name(processed, b));
            assert_same_stack(gecko, why_slice_stack(gecko, a), processed,
                              why_slice_stack(processed, b));
            marker_stacks += why_slice_stack(gecko, a) != WHY_NONE;
        }
    }
    g_assert_cmpuint(marker_stacks, >, 0);
    check_frames(gecko);
    check_frames(processed);
}

static void test_nothing(void)
{
    g_test_skip("WHYLATE_CORPUS is not set");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_add_func("/firefox-corpus/absent", test_nothing);
        return g_test_run();
    }
    g_autofree char *list =
        g_build_filename(g_getenv("WHYLATE_CORPUS"), "firefox", "expected.json", NULL);
    g_autoptr(JsonNode) root = why_test_parse_file(list);
    files = json_object_get_object_member(json_node_get_object(root), "files");
    g_autoptr(GList) names = json_object_get_members(files);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path = g_strconcat("/firefox-corpus/", name->data, NULL);
        g_test_add_data_func(path, name->data, test_file);
    }
    g_test_add_func("/firefox-corpus/layouts-agree", test_layouts_agree);
    return g_test_run();
}

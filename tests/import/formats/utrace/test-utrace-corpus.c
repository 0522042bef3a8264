/* Unreal traces in the folder that WHYLATE_CORPUS names: a real one against the figures of a
 * separate decoder, and a simulated run against its twin in JSON. */
#include "why-test.h"

#include "why-gpu.h"
#include "why-stats.h"
#include "why-tasks.h"

#include <inttypes.h>

#define REAL_CAPTURE "ue58-editor-nullrhi.utrace"
#define CUT_LENGTH 999885

/* NULL, with the test skipped, if there is no corpus. */
static char *dup_corpus_path(const char *folder, const char *name)
{
    const char *corpus = g_getenv("WHYLATE_CORPUS");
    if (!corpus)
        g_test_skip("WHYLATE_CORPUS is not set");
    return corpus ? g_build_filename(corpus, folder, name, NULL) : NULL;
}

/* The member at a path such as "cpu/all_scopes". */
static JsonNode *member(JsonNode *node, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, "/", 0);
    for (char **name = names; *name; name++)
        node = json_object_get_member(json_node_get_object(node), *name);
    g_assert_nonnull(node);
    return node;
}

static int64_t figure(JsonNode *node, const char *path)
{
    return json_node_get_int(member(node, path));
}

static const char *words(JsonNode *node, const char *path)
{
    return json_node_get_string(member(node, path));
}

static JsonNode *read_expected(void)
{
    g_autofree char *path = dup_corpus_path("unreal", "expected.json");
    g_autoptr(JsonNode) root = why_test_parse_file(path);
    return json_node_ref(member(root, "files/" REAL_CAPTURE));
}

static void check_top_scopes(const WhyCapture *capture, JsonArray *expected)
{
    g_autoptr(WhyStats) stats = why_stats_new(capture, &WHY_SCOPE_EVERYTHING, NULL, NULL, NULL);
    for (unsigned i = 0; i < json_array_get_length(expected); i++) {
        JsonNode *scope = json_array_get_element(expected, i);
        int64_t count = 0;
        WhyTime total = 0;
        for (size_t row = 0; row < stats->rows.len; row++) {
            if (strcmp(why_capture_text(capture, stats->rows.at[row].name), words(scope, "name")) ==
                0) {
                count = (int64_t)stats->rows.at[row].count;
                total = stats->rows.at[row].sum;
            }
        }
        g_assert_cmpint(count, ==, figure(scope, "count"));
        g_assert_cmpint(total, ==, figure(scope, "total_ns"));
    }
}

/* Threads on which nothing was recorded have no track. */
static void check_threads(const WhyCapture *capture, JsonNode *expected)
{
    JsonArray *threads = json_node_get_array(member(expected, "threads"));
    int64_t with_scopes = 0;
    for (unsigned i = 0; i < json_array_get_length(threads); i++) {
        JsonNode *thread = json_array_get_element(threads, i);
        const int64_t scopes = figure(thread, "batch_scopes") + figure(thread, "marker_scopes");
        const int64_t system_id = figure(thread, "system_id");
        for (WhyTrackId id = 0; scopes > 0 && id < capture->tracks.len; id++) {
            const WhyTrack *track = &capture->tracks.at[id];
            const char *tid = why_capture_text(capture, track->tid);
            if (!tid || g_ascii_strtoll(tid, NULL, 10) != system_id ||
                strcmp(why_track_name(capture, id), words(thread, "name")) != 0)
                continue;
            const WhyGroup *group = &capture->groups.at[track->group];
            g_assert_cmpstr(group->is_part ? why_capture_text(capture, group->name) : NULL, ==,
                            words(thread, "group"));
            g_assert_cmpint(track->slice_count, ==, scopes);
            with_scopes++;
        }
    }
    g_assert_cmpint(with_scopes, ==, figure(expected, "threads_with_scopes"));
    g_assert_cmpstr(why_track_name(capture, 0), ==, "GameThread");
    g_assert_cmpstr(why_capture_text(capture, capture->groups.at[0].name), ==,
                    words(expected, "app"));
}

static void check_frames(const WhyCapture *capture, JsonNode *expected)
{
    g_assert_cmpuint(capture->frame_series.len, ==, 1);
    const WhyFrameSeries *series = &capture->frame_series.at[0];
    WhyTime total = 0;
    for (uint32_t i = 0; i < series->len; i++)
        total += why_frame_duration(&series->frames[i]);
    g_assert_cmpstr(series->name, ==, "Game");
    g_assert_cmpint(series->len, ==, figure(expected, "count"));
    g_assert_cmpint(total, ==, figure(expected, "total_ns"));
    g_assert_cmpint(why_frame_duration(&series->frames[series->worst]), ==,
                    figure(expected, "longest_ns"));
    g_assert_cmpint(capture->origin + series->frames[0].start, ==,
                    figure(expected, "first_begin_ns"));
}

static void check_bookmarks(const WhyCapture *capture, JsonNode *expected)
{
    const WhySliceRun run = why_track_slices(&capture->tracks.at[capture->bookmarks]);
    JsonObject *by_text = json_node_get_object(member(expected, "by_text"));
    g_autoptr(GList) texts = json_object_get_members(by_text);
    g_assert_cmpint(run.end - run.first, ==, figure(expected, "count"));
    for (const GList *text = texts; text; text = text->next) {
        int64_t count = 0;
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            count += strcmp(why_slice_name(capture, slice), text->data) == 0;
        g_assert_cmpint(count, ==, json_object_get_int_member(by_text, text->data));
    }
    g_assert_cmpint(capture->origin + capture->slices.start[run.first], ==,
                    figure(expected, "first/time_ns"));
}

static void check_log_line(const WhyCapture *capture, const WhyLogLine *line, JsonNode *expected)
{
    g_assert_cmpint(capture->origin + line->time, ==, figure(expected, "time_ns"));
    g_assert_cmpstr(why_capture_text(capture, line->category), ==, words(expected, "category"));
    g_assert_cmpstr(why_capture_text(capture, line->text), ==, words(expected, "text"));
}

static void check_log(const WhyCapture *capture, JsonNode *expected)
{
    int64_t by_level[WHY_LOG_VERBOSE + 1] = {0};
    g_assert_cmpint(capture->log.len, ==, figure(expected, "count"));
    for (size_t i = 0; i < capture->log.len; i++)
        by_level[capture->log.at[i].level]++;
    g_assert_cmpint(by_level[WHY_LOG_ERROR], ==, figure(expected, "by_verbosity/2"));
    g_assert_cmpint(by_level[WHY_LOG_WARNING], ==, figure(expected, "by_verbosity/3"));
    check_log_line(capture, &capture->log.at[0], member(expected, "first"));
    check_log_line(capture, &capture->log.at[capture->log.len - 1], member(expected, "last"));
}

static void test_real(void)
{
    g_autofree char *path = dup_corpus_path("unreal", REAL_CAPTURE);
    if (!path)
        return;
    g_autoptr(JsonNode) expected = read_expected();
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    g_assert_cmpint(capture->origin + capture->duration, ==, figure(expected, "duration_ns"));
    g_assert_cmpint(capture->counts.slices[WHY_SLICE_SYNC], ==, figure(expected, "cpu/all_scopes"));
    g_assert_cmpint(capture->counts.counter_samples, ==, figure(expected, "counters/samples"));
    check_top_scopes(capture, json_node_get_array(member(expected, "cpu/top5_batch_scopes")));
    check_top_scopes(capture, json_node_get_array(member(expected, "cpu/top5_marker_scopes")));
    check_threads(capture, expected);
    check_frames(capture, member(expected, "frames/game"));
    check_bookmarks(capture, member(expected, "bookmarks"));
    check_log(capture, member(expected, "logs"));
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        if (problem != WHY_PROBLEM_UNREAD_EVENT)
            g_assert_cmpuint(capture->report.entries[problem].count, ==, 0);
}

static void test_real_cut_short(void)
{
    g_autofree char *path = dup_corpus_path("unreal", REAL_CAPTURE);
    g_autofree char *bytes = NULL;
    if (!path)
        return;
    g_assert_true(g_file_get_contents(path, &bytes, NULL, NULL));
    g_autoptr(JsonNode) whole = read_expected();
    JsonNode *expected = member(whole, "truncated_copy");
    g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes, CUT_LENGTH, NULL, NULL);
    g_assert_cmpint(capture->origin + capture->duration, ==, figure(expected, "duration_ns"));
    g_assert_cmpint(capture->counts.slices[WHY_SLICE_SYNC], ==,
                    figure(expected, "batch_scopes_closed") + figure(expected, "marker_scopes"));
    g_assert_cmpint(capture->counts.unfinished, ==, figure(expected, "batch_scopes_left_open"));
    g_assert_cmpint(figure(expected, "game_frames"), ==, 0);
    for (size_t i = 0; i < capture->frame_series.len; i++)
        g_assert_cmpint(capture->frame_series.at[i].origin, !=, WHY_FRAMES_MARKED);
    g_assert_cmpint(capture->counts.slices[WHY_SLICE_INSTANT], ==, figure(expected, "bookmarks"));
    g_assert_cmpint(capture->log.len, ==, figure(expected, "logs"));
    g_autofree char *place = g_strdup_printf(
        "byte %" PRId64, CUT_LENGTH - figure(expected, "undecoded_bytes/after_last_whole_packet"));
    g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_TRUNCATED].count, ==, 1);
    g_assert_cmpstr(capture->report.entries[WHY_PROBLEM_TRUNCATED].places[0], ==, place);
}

static void assert_same_track(const WhyCapture *a, WhyTrackId in_a, const WhyCapture *b,
                              WhyTrackId in_b)
{
    g_assert_cmpstr(in_a == WHY_NONE ? NULL : why_track_name(a, in_a), ==,
                    in_b == WHY_NONE ? NULL : why_track_name(b, in_b));
}

static void compare_tasks(const WhyCapture *utrace, const WhyCapture *json)
{
    g_assert_cmpuint(json->tasks.relations.len, >, 0);
    g_assert_cmpuint(utrace->tasks.list.len, ==, json->tasks.list.len);
    for (WhyTaskId id = 0; id < json->tasks.list.len; id++) {
        const WhyTask *ours = why_task(utrace, id);
        const WhyTask *twin = why_task(json, id);
        g_assert_cmpuint(ours->id.value, ==, twin->id.value);
        g_assert_cmpstr(why_task_name(utrace, id), ==, why_task_name(json, id));
        g_assert_cmpmem(ours->time, sizeof ours->time, twin->time, sizeof twin->time);
        g_assert_true(ours->omitted == twin->omitted && ours->pinned == twin->pinned);
        for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++)
            assert_same_track(utrace, ours->thread[stamp], json, twin->thread[stamp]);
    }
    g_assert_cmpuint(utrace->tasks.relations.len, ==, json->tasks.relations.len);
    for (size_t i = 0; i < json->tasks.relations.len; i++) {
        const WhyRelation *ours = &utrace->tasks.relations.at[i];
        const WhyRelation *twin = &json->tasks.relations.at[i];
        g_assert_true(ours->from == twin->from && ours->to == twin->to);
        g_assert_true(ours->kind == twin->kind && ours->added == twin->added);
    }
    g_assert_cmpmem(utrace->awaited.at, utrace->awaited.len * sizeof(WhyTaskId), json->awaited.at,
                    json->awaited.len * sizeof(WhyTaskId));
}

static void check_queues(const WhyCapture *capture, JsonNode *expected)
{
    g_assert_cmpuint(capture->queues.len, ==, json_object_get_size(json_node_get_object(expected)));
    for (size_t i = 0; i < capture->queues.len; i++) {
        const WhyQueue *queue = capture->tracks.at[capture->queues.at[i]].queue;
        JsonNode *totals = member(expected, why_queue_type_get_id(queue->key.type));
        const WhyGpuSplit split = why_queue_split(queue, WHY_RANGE_ALL);
        g_assert_cmpint(split.busy, ==, figure(totals, "busy_ns"));
        g_assert_cmpint(split.wait, ==, figure(totals, "wait_ns"));
        g_assert_cmpint(why_queue_draw_counts(queue, WHY_RANGE_ALL).of[WHY_DRAWS], ==,
                        figure(totals, "draws"));
    }
}

static void test_simulated_twins(void)
{
    g_autofree char *path = dup_corpus_path("simulated", "engine.utrace");
    if (!path)
        return;
    g_autofree char *json_path = dup_corpus_path("simulated", "engine.json");
    g_autofree char *expected_path = dup_corpus_path("simulated", "expected.json");
    g_autoptr(JsonNode) expected = why_test_parse_file(expected_path);
    g_autoptr(WhyCapture) utrace = why_test_load_path(path);
    g_autoptr(WhyCapture) json = why_test_load_path(json_path);
    g_assert_cmpint(utrace->origin, ==, json->origin);
    compare_tasks(utrace, json);
    check_queues(utrace, member(expected, "engine/gpu"));
    check_queues(json, member(expected, "engine/gpu"));
    g_autofree char *slices = why_test_dup_slices(json);
    why_assert_text(why_test_dup_slices(utrace), slices);
    why_assert_text(why_test_dup_report(utrace), "");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/utrace-corpus/real", test_real);
    g_test_add_func("/utrace-corpus/real-cut-short", test_real_cut_short);
    g_test_add_func("/utrace-corpus/simulated-twins", test_simulated_twins);
    return g_test_run();
}

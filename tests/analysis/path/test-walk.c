/* The bounded walk on graphs of vertices: Trace Compass's answers, and graphs made to break it. */
#include "why-script.h"

#include "why-path.h"
#include "why-sched.h"

#define MAX_WORKERS 16

/* A capture that holds nothing but rows of vertices. */
static WhyCapture *new_graph(uint32_t workers)
{
    WhyCapture *capture = why_capture_new(why_memory_new(0));
    capture->strings = why_strings_new(capture->memory);
    capture->duration = INT32_MAX;
    for (uint32_t i = 0; i < workers; i++)
        g_assert_true(why_column_push(capture->memory, &capture->tracks,
                                      (WhyTrack){.kind = WHY_TRACK_THREAD}));
    return capture;
}

static WhyVertex *vertex_at(WhyCapture *capture, WhyTrackId worker, uint32_t index)
{
    return (WhyVertex *)&capture->tracks.at[worker].vertices[index];
}

static WhyVertex *add_vertex(WhyCapture *capture, WhyTrackId worker, WhyTime time,
                             WhyPathState before, bool joined)
{
    WhyTrack *track = &capture->tracks.at[worker];
    track->vertices = why_memory_resize(capture->memory, (void *)track->vertices,
                                        track->vertex_count + 1, sizeof(WhyVertex));
    WhyVertex *vertex = vertex_at(capture, worker, track->vertex_count++);
    *vertex =
        (WhyVertex){time, WHY_NONE, WHY_NONE, WHY_STR_EMPTY, before, WHY_PATH_UNKNOWN, joined};
    return vertex;
}

static WhyPath *find_path(const WhyCapture *capture, WhyTrackId subject, WhyRange window)
{
    WhyPath *path = why_path_new();
    g_assert_true(
        why_path_find(path, capture, (WhySubject){window, subject, .task = WHY_NONE}, NULL, NULL));
    why_test_assert_tiles(path);
    return path;
}

static WhyPathState state_of_type(const char *type)
{
    static const struct {
        const char *type;
        WhyPathState state;
    } types[] = {{"RUNNING", WHY_PATH_RUNNING},       {"PREEMPTED", WHY_PATH_PREEMPTED},
                 {"TIMER", WHY_PATH_TIMER},           {"BLOCK_DEVICE", WHY_PATH_DISK},
                 {"INTERRUPTED", WHY_PATH_INTERRUPT}, {"IPI", WHY_PATH_INTERRUPT},
                 {"USER_INPUT", WHY_PATH_INPUT},      {"BLOCKED", WHY_PATH_BLOCKED},
                 {"NETWORK", WHY_PATH_NETWORK}};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (strcmp(type, types[i].type) == 0)
            return types[i].state;
    return WHY_PATH_UNKNOWN;
}

typedef struct {
    JsonObject *object;
    WhyCapture *capture;
} Case;

static WhyTrackId worker_named(const Case *graph, const char *name)
{
    JsonArray *workers = json_object_get_array_member(graph->object, "workers");
    WhyTrackId worker = 0;
    while (strcmp(json_array_get_string_element(workers, worker), name) != 0)
        worker++;
    return worker;
}

#define FOR_EACH_ROW(row, object, member)                                                          \
    for (unsigned row##_index = 0;                                                                 \
         row##_index < json_array_get_length(json_object_get_array_member(object, member)) &&      \
         ((row) = json_array_get_array_element(json_object_get_array_member(object, member),       \
                                               row##_index));                                      \
         row##_index++)
#define TEXT(row, index) json_array_get_string_element(row, index)
#define NUMBER(row, index) json_array_get_int_element(row, index)

/* The vertices of a worker before a time. */
static uint32_t count_before(const WhyTrack *track, WhyTime time)
{
    uint32_t count = 0;
    while (count < track->vertex_count && track->vertices[count].time < time)
        count++;
    return count;
}

/* An end of a link that matches no edge is a vertex of its own. */
static void add_lone_vertex(Case *graph, WhyTrackId worker, WhyTime time)
{
    const WhyTrack *track = &graph->capture->tracks.at[worker];
    const uint32_t place = count_before(track, time);
    if (place < track->vertex_count && track->vertices[place].time == time)
        return;
    const WhyVertex lone = *add_vertex(graph->capture, worker, time, WHY_PATH_UNKNOWN, false);
    WhyVertex *hole = vertex_at(graph->capture, worker, place);
    memmove(hole + 1, hole, (track->vertex_count - 1 - place) * sizeof *hole);
    *hole = lone;
}

static void add_edges(Case *graph)
{
    JsonArray *row;
    FOR_EACH_ROW(row, graph->object, "edges")
    {
        const WhyTrackId worker = worker_named(graph, TEXT(row, 0));
        const WhyTrack *track = &graph->capture->tracks.at[worker];
        if (track->vertex_count == 0 ||
            track->vertices[track->vertex_count - 1].time != NUMBER(row, 1))
            add_vertex(graph->capture, worker, NUMBER(row, 1), WHY_PATH_UNKNOWN, false);
        /* No reader makes spacers, so queued, which these graphs lack, stands in for them. */
        add_vertex(graph->capture, worker, NUMBER(row, 2),
                   strcmp(TEXT(row, 3), "EPS") == 0 ? WHY_PATH_QUEUED : state_of_type(TEXT(row, 3)),
                   true);
    }
    FOR_EACH_ROW(row, graph->object, "links")
    {
        add_lone_vertex(graph, worker_named(graph, TEXT(row, 0)), NUMBER(row, 1));
        add_lone_vertex(graph, worker_named(graph, TEXT(row, 2)), NUMBER(row, 3));
    }
}

static void add_links(Case *graph)
{
    const WhyTrack *tracks = graph->capture->tracks.at;
    JsonArray *row;
    FOR_EACH_ROW(row, graph->object, "links")
    {
        const bool chooses = json_array_get_length(row) > 5;
        const WhyTrackId from = worker_named(graph, TEXT(row, 0));
        const WhyTrackId to = worker_named(graph, TEXT(row, 2));
        WhyVertex *vertex = vertex_at(graph->capture, to,
                                      count_before(&tracks[to], NUMBER(row, 3)) +
                                          (chooses ? (uint32_t)NUMBER(row, 6) : 0));
        vertex->source = from;
        vertex->source_vertex =
            count_before(&tracks[from], NUMBER(row, 1)) + (chooses ? (uint32_t)NUMBER(row, 5) : 0);
        vertex->transit = state_of_type(TEXT(row, 4));
    }
    /* A wake-up behind a spacer belongs to the vertex before it. */
    for (WhyTrackId worker = 0; worker < graph->capture->tracks.len; worker++) {
        for (uint32_t i = tracks[worker].vertex_count; i-- > 1;) {
            WhyVertex *vertex = vertex_at(graph->capture, worker, i);
            if (vertex->before == WHY_PATH_QUEUED && vertex[-1].source == WHY_NONE) {
                vertex[-1].source = vertex->source;
                vertex[-1].source_vertex = vertex->source_vertex;
                vertex[-1].transit = vertex->transit;
            }
        }
    }
}

/* A word for each nanosecond, which joins equal neighbours and drops empty intervals. */
static void fill(char **words, WhyRange range, WhyPathState state, WhyTrackId worker)
{
    for (WhyTime time = range.start; time < range.end; time++) {
        g_free(words[time]);
        words[time] = g_strdup_printf("%s@%u", why_path_state_get_id(state), worker);
    }
}

static void compare(const Case *graph, const WhyPath *path)
{
    JsonObject *expected = json_object_get_object_member(graph->object, "expected");
    const WhyRange window = path->subject.window;
    char **ours = g_new0(char *, window.end + 1);
    char **theirs = g_new0(char *, window.end + 1);
    for (const WhyInterval *interval = path->intervals.at;
         interval < path->intervals.at + path->intervals.len; interval++)
        fill(ours, interval->range, interval->state, interval->track);

    WhyTime reached = window.start;
    JsonArray *row;
    FOR_EACH_ROW(row, expected, "segments")
    {
        fill(theirs, (WhyRange){NUMBER(row, 1), NUMBER(row, 2)}, state_of_type(TEXT(row, 3)),
             worker_named(graph, TEXT(row, 0)));
        reached = MAX(reached, NUMBER(row, 2));
    }
    FOR_EACH_ROW(row, expected, "hops")
    {
        fill(theirs, (WhyRange){NUMBER(row, 1), NUMBER(row, 3)}, state_of_type(TEXT(row, 4)),
             worker_named(graph, TEXT(row, 2)));
        reached = MAX(reached, NUMBER(row, 3));
    }
    /* The reference drops the edge that the end time falls in, and we clip it. */
    g_assert_true(reached == window.end || json_object_has_member(graph->object, "end"));
    for (WhyTime time = window.start; time < window.end; time++) {
        if (time < reached && g_strcmp0(ours[time], theirs[time]) != 0)
            g_test_fail_printf("%s at %d: %s, not %s",
                               json_object_get_string_member(graph->object, "name"), (int)time,
                               ours[time], theirs[time]);
        g_free(ours[time]);
        g_free(theirs[time]);
    }
    g_free(ours);
    g_free(theirs);
}

static bool covers(JsonObject *object, const char *tag)
{
    JsonArray *tags = json_object_get_array_member(object, "covers");
    for (unsigned i = 0; i < json_array_get_length(tags); i++)
        if (strcmp(TEXT(tags, i), tag) == 0)
            return true;
    return false;
}

static void test_reference_graphs(void)
{
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_skip("WHYLATE_CORPUS is not set");
        return;
    }
    g_autofree char *file =
        g_build_filename(g_getenv("WHYLATE_CORPUS"), "critical-path", "graphs.json", NULL);
    g_autoptr(JsonNode) root = why_test_parse_file(file);
    JsonArray *cases = json_object_get_array_member(json_node_get_object(root), "cases");
    g_assert_cmpuint(json_array_get_length(cases), ==, 68);

    for (unsigned i = 0; i < json_array_get_length(cases); i++) {
        JsonObject *object = json_array_get_object_element(cases, i);
        g_autoptr(WhyCapture) capture =
            new_graph(json_array_get_length(json_object_get_array_member(object, "workers")));
        capture->trace_compass_rules = true;
        Case graph = {object, capture};
        add_edges(&graph);
        add_links(&graph);

        const WhyTrackId subject =
            worker_named(&graph, json_object_get_string_member(object, "start"));
        const WhyTrack *track = &capture->tracks.at[subject];
        uint32_t last = 0;
        while (last + 1 < track->vertex_count && track->vertices[last + 1].joined)
            last++;
        const WhyTime end = MIN(track->vertices[last].time,
                                json_object_get_int_member_with_default(object, "end", INT64_MAX));
        g_autoptr(WhyPath) path =
            find_path(capture, subject, (WhyRange){track->vertices[0].time, end});
        if (!covers(object, "rewind_empties"))
            compare(&graph, path);
    }
}

/* Worker 0 waits from 0 to 9 for worker 1. That waits from 1 to 4 for something unrecorded, and at
 * once again, until worker 2 wakes it at 7. Worker 2 has been running since 2. */
static void test_two_waits_in_a_row(void)
{
    g_autoptr(WhyCapture) capture = new_graph(3);
    add_vertex(capture, 2, 2, WHY_PATH_UNKNOWN, false);
    add_vertex(capture, 2, 7, WHY_PATH_RUNNING, true);
    add_vertex(capture, 1, 0, WHY_PATH_UNKNOWN, false);
    add_vertex(capture, 1, 1, WHY_PATH_RUNNING, true);
    add_vertex(capture, 1, 4, WHY_PATH_BLOCKED, true);
    WhyVertex *woken = add_vertex(capture, 1, 7, WHY_PATH_BLOCKED, true);
    woken->source = 2;
    woken->source_vertex = 1;
    add_vertex(capture, 1, 9, WHY_PATH_RUNNING, true);
    add_vertex(capture, 0, 0, WHY_PATH_UNKNOWN, false);
    woken = add_vertex(capture, 0, 9, WHY_PATH_BLOCKED, true);
    woken->source = 1;
    woken->source_vertex = 4;

    static const char *const expected[] = {
        [false] = "running@1 0-1 unknown@1 1-4 running@2 4-7 running@1 7-9",
        [true] = "running@1 0-1 unknown@2 1-2 running@2 2-7 running@1 7-9",
    };
    for (size_t trace_compass = 0; trace_compass < G_N_ELEMENTS(expected); trace_compass++) {
        capture->trace_compass_rules = trace_compass;
        g_autoptr(WhyPath) path = find_path(capture, 0, (WhyRange){0, 9});
        g_autoptr(GString) text = g_string_new(NULL);
        for (const WhyInterval *each = path->intervals.at;
             each < path->intervals.at + path->intervals.len; each++)
            why_test_append_word(text, "%s@%u %d-%d", why_path_state_get_id(each->state),
                                 each->track, (int)each->range.start, (int)each->range.end);
        g_assert_cmpstr(text->str, ==, expected[trace_compass]);
    }
}

/* Few distinct times make ties, and links go anywhere: backward, and in circles. */
static void test_random_graphs(void)
{
    for (int round = 0; round < 3000; round++) {
        const int workers = g_test_rand_int_range(1, MAX_WORKERS);
        const int vertices = g_test_rand_int_range(1, 30);
        const int longest_edge = g_test_rand_int_range(1, 5);
        g_autoptr(WhyCapture) capture = new_graph(workers);
        capture->trace_compass_rules = round % 2;
        for (int worker = 0; worker < workers; worker++) {
            WhyTime time = g_test_rand_int_range(0, 5);
            for (int i = 0; i < vertices; i++, time += g_test_rand_int_range(0, longest_edge + 1)) {
                WhyVertex *vertex =
                    add_vertex(capture, worker, time,
                               g_test_rand_bit() ? WHY_PATH_BLOCKED
                                                 : g_test_rand_int_range(0, WHY_PATH_STATES),
                               g_test_rand_int_range(0, 5) > 0);
                if (g_test_rand_int_range(0, 4) > 0) {
                    vertex->source = g_test_rand_int_range(0, workers);
                    vertex->source_vertex =
                        g_test_rand_bit() ? i : g_test_rand_int_range(0, vertices);
                }
            }
        }
        const WhyTime start = g_test_rand_int_range(0, 20);
        why_path_unref(
            find_path(capture, 0, (WhyRange){start, start + g_test_rand_int_range(0, 80)}));
    }
}

/* Each worker sleeps from 0 until the next wakes it, and then runs for `pace` before it wakes the
 * one before. */
static void check_chain(WhyTime pace, size_t intervals)
{
    const uint32_t workers = 1000001;
    g_autoptr(WhyCapture) capture = new_graph(workers);
    WhyVertex *vertices = why_memory_array(capture->memory, WhyVertex, (size_t)3 * workers);
    for (uint32_t worker = 0; worker < workers; worker++) {
        const WhyTime woken = 1 + (workers - 1 - worker) * pace;
        const bool is_last = worker == workers - 1;
        WhyVertex *row = vertices + (size_t)3 * worker;
        row[0] = (WhyVertex){.source = WHY_NONE};
        row[1] = (WhyVertex){woken,
                             is_last ? WHY_NONE : worker + 1,
                             2,
                             WHY_STR_EMPTY,
                             is_last ? WHY_PATH_DISK : WHY_PATH_BLOCKED,
                             WHY_PATH_UNKNOWN,
                             true};
        row[2] = (WhyVertex){
            .time = woken + pace, .source = WHY_NONE, .before = WHY_PATH_RUNNING, .joined = true};
        capture->tracks.at[worker].vertices = row;
        capture->tracks.at[worker].vertex_count = 3;
    }
    g_autoptr(WhyPath) path = find_path(capture, 0, (WhyRange){0, 1 + workers * pace});
    g_assert_cmpuint(path->intervals.len, ==, intervals);
    g_assert_cmpuint(path->intervals.at[0].track, ==, workers - 1);
    g_assert_cmpint(path->intervals.at[0].state, ==, WHY_PATH_DISK);
}

static void test_million_nested_waits(void)
{
    check_chain(1, 1000002);
    check_chain(0, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/walk/reference-graphs", test_reference_graphs);
    g_test_add_func("/walk/two-waits-in-a-row", test_two_waits_in_a_row);
    g_test_add_func("/walk/random-graphs", test_random_graphs);
    g_test_add_func("/walk/million-nested-waits", test_million_nested_waits);
    return g_test_run();
}

/* Several files on one timeline: clocks, twin threads, ranks, and the command line. */
#include "why-config.h"
#include "why-ctf-sim.h"
#include "why-inputs.h"
#include "why-proto.h"
#include "why-run.h"
#include "why-sched-test.h"
#include "why-utrace-test.h"

#define SLICE(name, ts, dur)                                                                       \
    "{'ph':'X','name':'" name "','pid':7,'tid':7,'ts':" #ts ",'dur':" #dur "}"
#define BASE_FIRST(base, events) "{'baseTimeNanoseconds':" #base ",'traceEvents':[" events "]}"
#define BASE_LAST(base, events) "{'traceEvents':[" events "],'baseTimeNanoseconds':" #base "}"
#define RANK(rank, events)                                                                         \
    "{'distributedInfo':{'pg':[{'rank':9}],'rank':" #rank "},'traceEvents':[" events "]}"
#define SWITCH(time, from, state, to)                                                              \
    "t-" #from " [000] 0.000" #time ": sched_switch: prev_comm=t prev_pid=" #from                  \
    " prev_prio=120 prev_state=" #state " ==> next_comm=t next_pid=" #to " next_prio=120\n"
#define MARKER(time, text) "t-7 [000] 0.000" #time ": tracing_mark_write: " text "\n"

/* Thread 7 runs from 10 to 90, except that thread 8 runs from 30 to 50. */
#define KERNEL                                                                                     \
    "# tracer: nop\n" SWITCH(010, 8, S, 7) SWITCH(030, 7, R, 8) SWITCH(050, 8, S, 7)               \
        SWITCH(090, 7, S, 8)
/* Each of the switches gives thread 7 a vertex. */
#define SWITCHES 4
#define STATES "running 10-30, preempted 30-50, running 50-90"

/* The input lasts until the test ends. */
static WhyInput input_at(const char *path, const char *name, WhyTime offset)
{
    GFile *file = g_file_new_for_path(path);
    g_test_queue_unref(file);
    return (WhyInput){.file = file, .name = name, .offset = offset};
}

static const char *write_file(const char *name, const char *quoted)
{
    g_autofree char *text = why_test_dup_json(quoted);
    char *path = why_test_dup_temp_file(name, text, -1);
    g_test_queue_free(path);
    return path;
}

static WhyInput input_of(const char *name, const char *quoted, WhyTime offset)
{
    return input_at(write_file(name, quoted), name, offset);
}

static void unref_capture(void *capture)
{
    why_capture_unref(capture);
}

/* The capture lasts until the test ends. */
static const WhyCapture *load(const WhyInput *inputs, size_t count)
{
    g_autoptr(GError) error = NULL;
    WhyCapture *capture = why_load(inputs, count, NULL, NULL, &error);
    g_assert_no_error(error);
    why_test_assert_sound(capture);
    g_test_queue_destroy(unref_capture, capture);
    return capture;
}

#define LOAD(...) load((WhyInput[]){__VA_ARGS__}, G_N_ELEMENTS(((WhyInput[]){__VA_ARGS__})))

static WhyTime distance(const WhyCapture *capture, const char *from, const char *to)
{
    return capture->slices.start[why_test_find(capture, to)] -
           capture->slices.start[why_test_find(capture, from)];
}

static const WhyTrack *track_of_slice(const WhyCapture *capture, const char *name)
{
    return &capture->tracks.at[why_slice_track(capture, why_test_find(capture, name))];
}

static void assert_keeps_keys(const WhyCapture *alone, const WhyCapture *together)
{
    for (size_t i = 0; i < alone->tracks.len; i++)
        g_assert_cmpuint(
            why_capture_find_track(together, why_capture_text(alone, alone->tracks.at[i].key)), !=,
            WHY_NONE);
}

/* In Unix time, a starts at 1,700,000,000 s and 10 us, and b 25 us later. */
static void test_bases(void)
{
    static const char *const as[] = {BASE_FIRST(1700000000000000000, SLICE("a", 10, 90)),
                                     BASE_LAST(1700000000000000000, SLICE("a", 10, 90)),
                                     "[" SLICE("a", 1700000000000010, 90) "]"};
    static const char *const bs[] = {BASE_FIRST(1700000000000030000, SLICE("b", 5, 9)),
                                     BASE_LAST(1700000000000030000, SLICE("b", 5, 9)),
                                     BASE_LAST(1700000000000000000, SLICE("b", 35, 9)),
                                     "[" SLICE("b", 1700000000000035, 9) "]"};
    for (size_t i = 0; i < G_N_ELEMENTS(as) * G_N_ELEMENTS(bs); i++) {
        const WhyInput a = input_of("a", as[i % G_N_ELEMENTS(as)], 0);
        const WhyInput b = input_of("b", bs[i / G_N_ELEMENTS(as)], US(-3));
        const WhyCapture *orders[] = {LOAD(a, b), LOAD(b, a)};
        for (size_t order = 0; order < G_N_ELEMENTS(orders); order++) {
            g_assert_cmpint(distance(orders[order], "a", "b"), ==, US(22));
            why_assert_text(why_test_dup_report(orders[order]), "");
        }
        g_assert_cmpint(orders[0]->origin, ==, LOAD(a)->origin);
    }
}

static WhyInput input_of_proto(const char *name, const char *text, WhyTime offset)
{
    g_autoptr(GByteArray) bytes = why_proto_encode(text);
    g_autofree char *path = why_test_dup_temp_file(name, bytes->data, bytes->len);
    return input_at(path, name, offset);
}

/* A slice from boot time 900 us to 990. It starts at that Unix time and that monotonic time. */
#define BRIDGE(name, unix_time, monotonic)                                                         \
    "1{6{1{1:6 2:900000} 1{1:1 2:" #unix_time "} 1{1:3 2:" #monotonic "}}} 1{60{1:1 4{1:9 2:9}}} " \
    "1{8:900000 11{9:1 11:1 23'" name "'}} 1{8:990000 11{9:2 11:1}}"
#define UNIX_TIME INT64_C(1700000000000000000)

static void test_monotonic_clock(void)
{
    const WhyInput inputs[] = {
        input_of_proto("a", BRIDGE("a", 1700000000000000000, 500000), 0),
        input_of("monotonic", "[" SLICE("b", 510, 9) "]", US(2)),
        input_of("unix", "[" SLICE("c", 1700000000000020, 9) "]", 0),
        input_of("based", BASE_LAST(1700000000000000000, SLICE("d", 30, 9)), 0),
        input_of_proto("other boot", BRIDGE("e", 1700000000000040000, 7000000000), 0),
    };
    const size_t count = G_N_ELEMENTS(inputs);
    /* With a prime count, each step visits them all, and each pair comes first once. */
    for (size_t order = 0; order < count * (count - 1); order++) {
        WhyInput ordered[G_N_ELEMENTS(inputs)];
        for (size_t i = 0; i < count; i++)
            ordered[i] = inputs[(order + i * (1 + order / count)) % count];
        const WhyCapture *capture = load(ordered, count);
        g_assert_cmpint(distance(capture, "a", "b"), ==, US(12));
        g_assert_cmpint(distance(capture, "a", "c"), ==, US(20));
        g_assert_cmpint(distance(capture, "a", "d"), ==, US(30));
        g_assert_cmpint(distance(capture, "a", "e"), ==, US(40));
        why_assert_text(why_test_dup_report(capture), "");
    }
    /* The machine slept between two snapshots. */
    const WhyInput woken = input_of_proto(
        "a", "1{6{1{1:6 2:1000} 1{1:3 2:1000}}} " BRIDGE("a", 1700000000000000000, 500000), 0);
    g_assert_cmpint(distance(LOAD(woken, inputs[1]), "a", "b"), ==, US(12));
    const WhyInput baseless =
        input_of_proto("a", "1{6{1{1:6 2:900000} 1{1:3 2:500000}}} 1{8:900000 11{9:3 23'a'}}", 0);
    g_assert_cmpint(distance(LOAD(baseless, inputs[1]), "a", "b"), ==, US(12));
}

/* Scripts and stored views have offsets that put a monotonic file on Unix time. */
static void test_offsets_to_unix_time(void)
{
    const WhyTime offset = UNIX_TIME - US(507);
    WhyInput a = input_of_proto("a", BRIDGE("a", 1700000000000000000, 500000), 0);
    WhyInput b = input_of("b", "[" SLICE("b", 510, 9) "]", offset);
    g_assert_cmpint(distance(LOAD(a, b), "a", "b"), ==, US(3));
    b.offset = 0;
    a.offset = -offset;
    g_assert_cmpint(distance(LOAD(b, a), "a", "b"), ==, US(3));

    /* Without an offset, a mark on the second file was decades from the first. */
    a.offset = 0;
    const WhyTime base = UNIX_TIME - US(900);
    g_assert_cmpint(why_inputs_move_stored_time(LOAD(a, b), US(512) - base), ==, US(912));
    g_assert_cmpint(why_inputs_move_stored_time(LOAD(b, a), US(950) + base), ==, US(550));
    g_assert_cmpint(why_inputs_move_stored_time(LOAD(a, b), US(5000)), ==, US(5000));
}

static void test_sandboxed_threads(void)
{
#define SANDBOXED(pid, tid)                                                                        \
    "1{60{1:1 4{1:" #pid " 2:" #tid                                                                \
    "} 7{3:1}}} 1{8:20000 11{9:1 11:1 23'a'}} 1{8:80000 11{9:2 11:1}}"
    const WhyInput kernel = input_of("kernel", KERNEL, 0);
    g_assert_cmpuint(
        track_of_slice(LOAD(input_of_proto("p", SANDBOXED(6, 7), 0), kernel), "a")->vertex_count,
        ==, 0);
    g_assert_cmpuint(
        track_of_slice(LOAD(input_of_proto("p", SANDBOXED(7, 1), 0), kernel), "a")->vertex_count, >,
        0);
}

static void test_apart(void)
{
    const WhyInput a = input_of("a", "[" SLICE("a", 10, 10) "]", 0);
    const WhyInput b = input_of("b", "[" SLICE("b", 1500010.001, 10) "]", US(7));
    const WhyCapture *capture = LOAD(a, b);
    why_assert_text(why_report_dup_message(&capture->report, WHY_PROBLEM_APART),
                    "1 capture does not overlap the first in time; for b, an offset of "
                    "-1.500000001s lines up the starts");
    const WhyInput bridge = input_of("c", "[" SLICE("c", 15, 1500005) "]", 0);
    why_assert_text(why_test_dup_report(LOAD(a, b, bridge)), "");
}

static void test_places_name_files(void)
{
#define UNTIMED "{'ph':'X','name':'x','dur':1},"
    const WhyInput a =
        input_of("a", "[" UNTIMED UNTIMED UNTIMED UNTIMED UNTIMED UNTIMED SLICE("a", 0, 9) "]", 0);
    const WhyInput b =
        input_of("b", "[" UNTIMED "{'ph':'B','name':'b','pid':7,'tid':7,'ts':4}]", 0);
    const WhyReportEntry *entries = LOAD(a, b)->report.entries;
    g_assert_true(g_str_has_prefix(entries[WHY_PROBLEM_NO_TIME].places[0], "a, line 1"));
    g_assert_true(
        g_str_has_prefix(entries[WHY_PROBLEM_NO_TIME].places[WHY_REPORT_PLACES - 1], "b, line 1"));
    g_assert_cmpstr(entries[WHY_PROBLEM_UNFINISHED].places[0], ==, "b, 4 µs on Thread 7");
}

static void assert_joined(WhyInput program, WhyInput kernel)
{
    const WhyCapture *orders[] = {LOAD(program, kernel), LOAD(kernel, program)};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        g_assert_cmpuint(orders[i]->counts.threads, ==, 2);
        g_assert_cmpuint(track_of_slice(orders[i], "a")->vertex_count, ==, SWITCHES);
        g_autofree char *states = why_test_dup_states(orders[i], "7");
        why_assert_contains(states, STATES);
    }
    assert_keeps_keys(LOAD(program), orders[0]);
    assert_keeps_keys(LOAD(kernel), orders[1]);
}

static void test_threads_join(void)
{
    const WhyInput json = input_of("game", "[" SLICE("a", 20, 60) "]", 0);
    const WhyInput ftrace = input_of("kernel", KERNEL, 0);
    assert_joined(json, ftrace);

    g_autoptr(GByteArray) bytes = why_test_write_utrace(
        7, 4000,
        WHY_UTRACE_CLOCK WHY_UTRACE_TIMERS "2 $Trace.ThreadInfo ThreadId=2 SystemId=7 Name=Main\n"
                                           "2 CpuProfiler.EventBatchV2 Data='b@20 v1 e60'\n");
    g_autofree char *path = why_test_dup_temp_file("game.utrace", bytes->data, bytes->len);
    assert_joined(input_at(path, "game", 0), ftrace);
}

static void test_ends_stay_in_their_file(void)
{
    const WhyInput json = input_of("game",
                                   "[{'ph':'B','name':'a','pid':7,'tid':7,'ts':20},"
                                   "{'ph':'E','pid':7,'tid':7,'ts':60}]",
                                   0);
    const WhyInput ftrace = input_of("kernel", KERNEL MARKER(055, "B|7|m") MARKER(070, "E|7"), 0);
    const WhyCapture *capture = LOAD(ftrace, json);
    g_assert_true(track_of_slice(capture, "a") == track_of_slice(capture, "m"));
    g_assert_cmpint(why_slice_duration(capture, why_test_find(capture, "a")), ==, US(40));
    g_assert_cmpint(why_slice_duration(capture, why_test_find(capture, "m")), ==, US(15));
}

static void test_samples_follow_their_thread(void)
{
    const WhyInput perf =
        input_of("perf",
                 "t 7 [000] 0.000010: sched:sched_switch: prev_comm=t prev_pid=8 prev_prio=120 "
                 "prev_state=S ==> next_comm=t next_pid=7 next_prio=120\n"
                 "t 7 [000] 0.000025: 1000 cpu-clock: \n\t401000 main+0x1 (game)\n\n"
                 "t 7 [000] 0.000090: sched:sched_switch: prev_comm=t prev_pid=7 prev_prio=120 "
                 "prev_state=S ==> next_comm=t next_pid=8 next_prio=120\n",
                 0);
    const WhyCapture *capture = LOAD(perf, input_of("game", "[" SLICE("a", 20, 60) "]", 0));
    g_assert_cmpuint(capture->counts.threads, ==, 2);
    g_assert_cmpuint(track_of_slice(capture, "a")->samples.len, ==, 1);
}

static void test_threads_stay_apart(void)
{
    const WhyInput kernel = input_of("kernel", KERNEL, 0);
    const WhyCapture *later = LOAD(input_of("game", "[" SLICE("a", 200, 60) "]", 0), kernel);
    g_assert_cmpuint(track_of_slice(later, "a")->vertex_count, ==, 0);

    const WhyCapture *other_process =
        LOAD(input_of("game", "[{'ph':'X','name':'a','pid':6,'tid':7,'ts':20,'dur':9}]", 0),
             input_of("kernel", KERNEL MARKER(055, "B|7|m") MARKER(070, "E|7"), 0));
    g_assert_cmpuint(track_of_slice(other_process, "a")->vertex_count, ==, 0);

    const WhyCapture *twins = LOAD(input_of("0", RANK(0, SLICE("a", 20, 60)), 0),
                                   input_of("1", RANK(1, SLICE("b", 20, 60)), 0), kernel);
    g_assert_cmpuint(twins->counts.threads, ==, 4);
    g_assert_cmpuint(twins->report.entries[WHY_PROBLEM_AMBIGUOUS_THREAD].count, ==, 2);
}

static void test_ctf(void)
{
    WhySim *sim = why_sim_new(WHY_SIM_KERNEL);
    why_sim_switch(sim, 0, 10, 8, 1, 7);
    why_sim_switch(sim, 0, 30, 7, 0, 8);
    why_sim_switch(sim, 0, 50, 8, 1, 7);
    why_sim_switch(sim, 0, 90, 7, 1, 8);
    const WhyInput kernel = input_at(why_sim_write(sim, "kernel"), "kernel", 0);
    assert_joined(input_of("game", "[" SLICE("a", 20, 60) "]", 0), kernel);

    const WhyCapture *hosts =
        LOAD(kernel, input_of("0", "{'host_name':'far','traceEvents':[" SLICE("a", 20, 60) "]}", 0),
             input_of("1",
                      "{'traceEvents':[" SLICE(
                          "b", 5, 9) "],'host_name':'sim','baseTimeNanoseconds':15000}",
                      0));
    g_assert_cmpint(distance(hosts, "a", "b"), ==, 0);
    g_assert_cmpuint(track_of_slice(hosts, "a")->vertex_count, ==, 0);
    g_assert_cmpuint(track_of_slice(hosts, "b")->vertex_count, ==, SWITCHES);
}

#define STEP_WITH_KERNEL(ts, dur)                                                                  \
    "{'ph':'X','cat':'user_annotation','name':'ProfilerStep#1','pid':7,'tid':7,'ts':0,'dur':100}," \
    "{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','pid':7,'tid':7,'ts':5,'dur':1,"     \
    "'args':{'correlation':1}},"                                                                   \
    "{'ph':'X','cat':'kernel','name':'k','pid':0,'tid':7,'ts':" #ts ",'dur':" #dur                 \
    ",'args':{'correlation':1,'device':0,'stream':7}}"

static const WhyFrameSeries *find_series(const WhyCapture *capture, const char *name)
{
    size_t i = 0;
    while (i < capture->frame_series.len && strcmp(capture->frame_series.at[i].name, name) != 0)
        i++;
    g_assert_cmpuint(i, <, capture->frame_series.len);
    return &capture->frame_series.at[i];
}

static void test_ranks_with_equal_ids(void)
{
    const WhyCapture *capture = LOAD(input_of("x", RANK(0, STEP_WITH_KERNEL(10, 20)), 0),
                                     input_of("y", RANK(1, STEP_WITH_KERNEL(50, 30)), 0));
    g_assert_cmpuint(capture->counts.threads, ==, 2);
    g_assert_cmpuint(capture->queues.len, ==, 2);
    g_assert_cmpint(find_series(capture, "ProfilerStep (rank 0)")->gpu_times[0], ==, US(20));
    g_assert_cmpint(find_series(capture, "ProfilerStep (rank 1)")->gpu_times[0], ==, US(30));
    why_assert_text(why_group_dup_title(capture, capture->tracks.at[capture->queues.at[1]].group),
                    "rank 1 · GPU 0");

    const WhyInput twice = input_of("x", RANK(0, STEP_WITH_KERNEL(10, 20)), 0);
    g_assert_cmpuint(find_series(LOAD(twice, twice), "ProfilerStep (x #2)")->len, ==, 1);
}

static void test_tasks_stay_apart(void)
{
    g_autofree char *json = why_script_dup_json(
        "0 1 task.launched id=1 name=A; 2 1 task.started id=1; 9 1 task.finished id=1;");
    const WhyInput a = input_of("a", json, 0);
    const WhyCapture *capture = LOAD(a, input_of("b", json, US(1)));
    g_assert_cmpuint(capture->tasks.list.len, ==, 2);
    assert_keeps_keys(LOAD(a), capture);
    for (size_t i = 0; i < capture->tracks.len; i++)
        if (strcmp(why_track_name(capture, (WhyTrackId)i), "Tasks running") == 0)
            g_assert_cmpfloat(capture->tracks.at[i].counter->max, ==, 1);
}

/* In the events, task 98 runs on thread 19381 from 5536.187622140 to 5536.188490268. That thread is
 * switched out runnable at 5536.188055472, and in again at 5536.188486450. */
static void test_recorded_pair(void)
{
    const WhyInput game = input_at(
        g_test_get_filename(G_TEST_DIST, "cases", "example-game-pinned.json.zst", NULL), "game", 0);
    const WhyInput perf = input_at(
        g_test_get_filename(G_TEST_DIST, "cases", "example-game-sched.txt.zst", NULL), "perf", 0);
    const WhyCapture *orders[] = {LOAD(game, perf), LOAD(perf, game)};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        /* The recording's first event is at 5536.079103703. */
        g_assert_cmpint(orders[i]->origin, ==, 5536079103703);
        const WhyFrameSeries *frames = find_series(orders[i], "Game");
        g_autofree char *path =
            why_test_dup_path(orders[i], why_subject_of_frame(&frames->frames[5]));
        why_assert_contains(path, "Solve island preempted 108952-109383");
    }
    assert_keeps_keys(LOAD(game), orders[0]);
    assert_keeps_keys(LOAD(perf), orders[1]);
}

static void test_kineto_ranks(void)
{
    const char *corpus = g_getenv("WHYLATE_CORPUS");
    if (!corpus) {
        g_test_skip("WHYLATE_CORPUS is not set");
        return;
    }
    /* From the corpus's expected.json. */
    static const struct {
        const char *file;
        const char *series;
        WhyTime start;
        uint64_t slices;
        WhyTime steps[2];
    } ranks[] = {
        {"kineto-rank0-no-flows.json.gz",
         "ProfilerStep (rank 0)",
         1682725897226747000,
         4811,
         {607312000, 622928000}},
        {"kineto-rank1-no-flows.json.gz",
         "ProfilerStep (rank 1)",
         1682725897227300000,
         4676,
         {607904000, 630639000}},
    };
    WhyInput inputs[G_N_ELEMENTS(ranks)];
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++) {
        g_autofree char *path = g_build_filename(corpus, "chrome", ranks[i].file, NULL);
        inputs[i] = input_at(path, ranks[i].file, 0);
    }
    const WhyCapture *both = load(inputs, G_N_ELEMENTS(inputs));
    g_assert_cmpuint(both->counts.slices[WHY_SLICE_SYNC], ==, ranks[0].slices + ranks[1].slices);
    why_assert_text(why_test_dup_report(both), "");
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++) {
        const WhyFrameSeries *alone = find_series(LOAD(inputs[i]), "ProfilerStep");
        const WhyFrameSeries *steps = find_series(both, ranks[i].series);
        g_assert_cmpint(both->sources.at[i].extent.start, ==, ranks[i].start);
        g_assert_cmpuint(steps->len, ==, 2);
        for (uint32_t step = 0; step < 2; step++) {
            g_assert_cmpint(why_frame_duration(&steps->frames[step]), ==, ranks[i].steps[step]);
            g_assert_cmpint(steps->gpu_times[step], ==, alone->gpu_times[step]);
        }
    }
}

static void test_command_line(void)
{
    /* Each command's standard input is a, from 10 to 100 us; b is at 50. */
    static const struct {
        const char *arguments;
        int status;
        const char *printed;
    } cases[] = {
        {"info - B", 0, "b.json: chrome-json, from 40 µs to 49 µs\n"},
        {"info - B --offset -15us", 0, "from 25 µs to 34 µs, offset -15us\n"},
        {"info B - --offset b.json=1us --offset 2=-1us --format json", 0,
         "\"offset_ns\": \"1000\", \"start_ns\": 42000, \"end_ns\": 51000"},
        {"table tracks - B --format csv", 0, "1/process:7/thread:7,b.json"},
        {"info - B --offset 1ms", 0, "b.json, an offset of -40us lines up"},
        {"info - B --offset c=1ms", 2, "none of the files"},
        {"info - B --offset 12", 2, "is not a time"},
        {"info - -", 2, "Only one"},
        {"diff B B B", 2, "OLD NEW"},
        {"info B absent.json", 3, "absent.json: There is no such file"},
    };
    const char *b = write_file("b.json", "[" SLICE("b", 50, 9) "]");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) arguments = g_string_new(cases[i].arguments);
        g_string_replace(arguments, "B", b, 0);
        const WhyOutcome outcome = why_run_cli(arguments->str, "[" SLICE("a", 10, 90) "]");
        g_assert_cmpint(outcome.status, ==, cases[i].status);
        why_assert_contains(outcome.status == 0 ? outcome.out : outcome.err, cases[i].printed);
    }
    g_autofree char *piped = g_strdup_printf("info %s -", b);
    why_assert_contains(why_run_cli(piped, BASE_LAST(3000, SLICE("a", 10, 90))).err,
                        "for standard input, an offset of 3us makes up for it");
}

int main(int argc, char **argv)
{
    why_sim_test_init(&argc, &argv);
    g_test_add_func("/sources/bases", test_bases);
    g_test_add_func("/sources/monotonic-clock", test_monotonic_clock);
    g_test_add_func("/sources/offsets-to-unix-time", test_offsets_to_unix_time);
    g_test_add_func("/sources/sandboxed-threads", test_sandboxed_threads);
    g_test_add_func("/sources/apart", test_apart);
    g_test_add_func("/sources/places-name-files", test_places_name_files);
    g_test_add_func("/sources/threads-join", test_threads_join);
    g_test_add_func("/sources/ends-stay-in-their-file", test_ends_stay_in_their_file);
    g_test_add_func("/sources/samples-follow-their-thread", test_samples_follow_their_thread);
    g_test_add_func("/sources/threads-stay-apart", test_threads_stay_apart);
    if (WHY_HAVE_CTF)
        g_test_add_func("/sources/ctf", test_ctf);
    g_test_add_func("/sources/ranks-with-equal-ids", test_ranks_with_equal_ids);
    g_test_add_func("/sources/tasks-stay-apart", test_tasks_stay_apart);
    g_test_add_func("/sources/recorded-pair", test_recorded_pair);
    g_test_add_func("/sources/kineto-ranks", test_kineto_ranks);
    g_test_add_func("/sources/command-line", test_command_line);
    return why_sim_test_run();
}

/* Inferred frames and the busiest stretch, on made-up programs whose loops are known. Times are
 * microseconds. */
#include "why-run.h"
#include "why-script.h"

#define TURNS 30
#define SLOW_TURN 20

/* "name origin: median worst@index budget" for the default series, or else "tid start+length" for
 * the default span. It frees `input`. */
static char *dup_inferred(GString *input)
{
    g_autoptr(GString) owned = input;
    g_autofree char *bytes = why_test_dup_json(owned->str);
    g_autoptr(GError) error = NULL;
    g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes, strlen(bytes), NULL, &error);
    g_assert_no_error(error);
    if (capture->frame_series.len == 0) {
        g_assert_cmpuint(capture->spans.len, ==, 1);
        const WhySpan *span = capture->spans.at;
        return g_strdup_printf(
            "%s %.0f+%.0f", why_capture_text(capture, capture->tracks.at[span->subject].tid),
            why_test_us(span->range.start), why_test_us(span->range.end - span->range.start));
    }
    const WhyFrameSeries *series = capture->frame_series.at;
    return g_strdup_printf("%s %s: %.0f %.0f@%u %.0f", series->bare_name,
                           why_frame_origin_get_id(series->origin), why_test_us(series->median),
                           why_test_us(why_frame_duration(&series->frames[series->worst])),
                           series->worst, why_test_us(series->budget));
}

/* Slices. This returns the slice's end. */

static int add_slice(GString *json, int tid, const char *name, int start, int length)
{
    g_string_append_printf(json, "%s{'ph':'X','pid':1,'tid':%d,'name':'%s','ts':%d,'dur':%d}",
                           json->len > 0 ? "," : "[", tid, name, start, length);
    return start + length;
}

/* A tick every 10 ms, with a stall before one of them in which nothing is recorded. */
static GString *make_ticks(const char *name, int stall)
{
    GString *json = g_string_new(NULL);
    for (int i = 0; i < TURNS; i++)
        add_slice(json, 1, name, i * 10000 + (i > SLOW_TURN ? stall : 0), 2000);
    return json;
}

static void test_stall_between_ticks(void)
{
    why_assert_text(dup_inferred(make_ticks("Tick", 70000)),
                    "Tick repetition: 10000 80000@20 10000");
    /* After five seconds of nothing, the loop had stopped. */
    why_assert_text(dup_inferred(make_ticks("Tick", 5000000)),
                    "Tick repetition: 10000 10000@0 10000");
}

/* There are six turns, and the stall between the steps of one is not taken for the loop's rest. */
static void test_few_turns(void)
{
    GString *json = g_string_new(NULL);
    for (int turn = 0, time = 0; turn < 6; turn++) {
        time = add_slice(json, 1, "Update", time, 4000) + (turn == 3 ? 50000 : 0);
        time = add_slice(json, 1, "Draw", time, 6000);
    }
    why_assert_text(dup_inferred(json), "Update repetition: 10000 60000@3 10000");
}

/* The steps have no slice around them, and physics takes four steps to each frame. The work sets
 * the pace, so there is no budget. */
static void test_steps_inside_main(void)
{
    GString *json = g_string_new(NULL);
    int time = add_slice(json, 1, "Load", 0, 50000);
    for (int i = 0; i < TURNS; i++) {
        time = add_slice(json, 1, "Input", time, 1000);
        for (int step = 0; step < 4; step++)
            time = add_slice(json, 1, "Physics", time, 1500);
        if (i == SLOW_TURN)
            time = add_slice(json, 1, "Save", time, 40000);
        time = add_slice(json, 1, "Draw", time, 3000);
    }
    add_slice(json, 1, "main", 0, time);
    why_assert_text(dup_inferred(json), "Input repetition: 10000 50000@20 0");
}

/* Each tick is in a task of another name. */
static void test_ticks_inside_tasks(void)
{
    GString *json = make_ticks("Tick", 70000);
    for (int i = 0; i < TURNS; i++) {
        g_autofree char *name = g_strdup_printf("%dth task", i);
        add_slice(json, 1, name, i * 10000 + (i > SLOW_TURN ? 70000 : 0), 2100);
    }
    why_assert_text(dup_inferred(json), "Tick repetition: 10000 80000@20 10000");
}

/* Requests come at any time, so the wait for one is no part of a frame. The second worker is the
 * less busy, but has the slow request. */
static void test_requests(void)
{
    GString *json = g_string_new(NULL);
    for (int tid = 2; tid <= 3; tid++)
        for (int i = 0, time = 0; i < TURNS; i++) {
            const int length = tid == 2 ? 3000 : i == SLOW_TURN ? 9000 : 2000;
            time = add_slice(json, tid, "Request", time, length) + (3000 << i % 6);
        }
    why_assert_text(dup_inferred(json), "Request repetition: 2000 9000@20 0");
}

static void test_recursion(void)
{
    GString *json = g_string_new(NULL);
    for (int length = 64000; length >= 1000; length /= 2)
        for (int start = 0; start < 64000; start += length)
            add_slice(json, 1, "sort", start, length);
    why_assert_text(dup_inferred(json), "1 0+64000");
}

static void test_unlike_files(void)
{
    GString *json = g_string_new(NULL);
    /* Five rounds of 0.1, 0.4, 1.6, 6.4 and 25.6 ms. */
    for (int i = 0, time = 0; i < 25; i++)
        time = add_slice(json, 1, "Parse", time, 100 << i % 5 * 2);
    why_assert_text(dup_inferred(json), "1 0+170500");
}

static void test_busiest_stretch(void)
{
    GString *json = g_string_new(NULL);
    add_slice(json, 2, "early", 0, 10);
    add_slice(json, 2, "a", 1000, 100);
    add_slice(json, 2, "b", 1150, 100);
    add_slice(json, 2, "late", 5000, 150);
    add_slice(json, 3, "other", 0, 300);
    why_assert_text(dup_inferred(json), "2 1000+250");
}

/* Scheduler data. Each thread has the CPU of its own number. */

static void add_switch(GString *text, int tid, int time, bool starts)
{
    const char *name = tid == 1 ? "game" : "audio";
    g_string_append_printf(
        text,
        "%s-%d (1) [%03d] .... 1.%06d: sched_switch: prev_comm=%s prev_pid=%d prev_prio=120 "
        "prev_state=%s ==> next_comm=%s next_pid=%d next_prio=120\n",
        starts ? "idle" : name, starts ? 0 : tid, tid, time, starts ? "idle" : name,
        starts ? 0 : tid, starts ? "R" : "S", starts ? name : "idle", starts ? tid : 0);
}

static int add_run(GString *text, int tid, int start, int length)
{
    add_switch(text, tid, start, true);
    add_switch(text, tid, start + length, false);
    return start + length;
}

typedef int (*SlowTurn)(GString *text, int start);

/* The game works for 3 or 4 ms every 10 ms. The slow turn gives the start of the next. The first
 * wake-up begins frame 0, so turn 20 is frame 19. */
static GString *make_game(SlowTurn add_slow_turn)
{
    GString *text = g_string_new(NULL);
    for (int i = 0, time = 0; i < TURNS; i++) {
        if (i != SLOW_TURN)
            add_run(text, 1, time, 3000 + i % 2 * 1000);
        time = i == SLOW_TURN ? add_slow_turn(text, time) : time + 10000;
    }
    /* The audio thread is the busier. */
    for (int time = 0; time < 300000; time += 5000)
        add_run(text, 2, time, 3000);
    return text;
}

static int wait_for_lock(GString *text, int start)
{
    add_run(text, 1, start, 100);
    add_run(text, 1, start + 45000, 3000);
    return start + 50000;
}

static int read_in_pieces(GString *text, int start)
{
    for (int i = 0; i < 28; i++)
        add_run(text, 1, start + i * 2000, 500);
    return start + 60000;
}

/* It overruns, and the next turn follows at once. */
static int skip_sleep(GString *text, int start)
{
    add_run(text, 1, start, 45000 + 3000);
    return start + 45000 + 10000;
}

static void test_sleeps(void)
{
    why_assert_text(dup_inferred(make_game(wait_for_lock)), "game cadence: 10000 50000@19 10000");
    why_assert_text(dup_inferred(make_game(read_in_pieces)), "game cadence: 10000 60000@19 10000");
    why_assert_text(dup_inferred(make_game(skip_sleep)), "game cadence: 10000 45000@19 10000");
}

/* A worker that the game wakes is the busier, and is still not what the recording is about. */
static void test_driven_worker(void)
{
    GString *text = g_string_new(NULL);
    for (int time = 0; time < 800000; time += 20000)
        g_string_append_printf(
            text,
            "<idle>-0 [000] 1.%06d: sched_switch: swapper/0:0 [120] R ==> game:1 [120]\n"
            "game-1 [000] 1.%06d: sched_wakeup: worker:2 [120] success=1 CPU:000\n"
            "game-1 [000] 1.%06d: sched_switch: game:1 [120] S ==> worker:2 [120]\n"
            "worker-2 [000] 1.%06d: sched_switch: worker:2 [120] S ==> swapper/0:0 [120]\n",
            time, time + 990, time + 1000, time + 4000);
    why_assert_text(dup_inferred(text), "game cadence: 20000 20000@0 20000");
}

/* Go runs each turn on one of two threads, by chance. */
static void test_main_goroutine(void)
{
    GString *text = g_string_new(NULL);
    for (int turn = 0, time = 0; turn < TURNS;
         turn++, time += turn == SLOW_TURN + 1 ? 30000 : 10000)
        for (int sample = 0; sample < (turn == SLOW_TURN ? 25 : 3); sample++)
            g_string_append_printf(
                text,
                "arena %d 1.%06d: 1000000 cpu-clock:\n\t1 main.main (/a)\n\t2 runtime.main (/a)\n"
                "\t3 runtime.goexit.abi0 (/a)\n\n",
                7 + turn * turn / 3 % 2, time + 1000 * sample);
    why_assert_text(dup_inferred(text), "arena/main cadence: 10000 30000@19 10000");
}

static void test_helper_alone(void)
{
    GString *text = g_string_new(NULL);
    add_run(text, 1, 0, 300000);
    for (int time = 0; time < 300000; time += 5000)
        add_run(text, 2, time, 1000);
    why_assert_text(dup_inferred(text), "1 0+300000");
}

/* Samples. A profile has one each millisecond: '.' is idle, 'u' and 'd' are functions, and at '_'
 * the profiler took none. */

static GString *make_profile(const char *usual, const char *slow)
{
    GString *json =
        g_string_new("{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},"
                     "'children':[2,3,4]},{'id':2,'callFrame':{'functionName':'(idle)'}},"
                     "{'id':3,'callFrame':{'functionName':'update'}},"
                     "{'id':4,'callFrame':{'functionName':'draw'}}],"
                     "'startTime':0,'endTime':0,'samples':[");
    g_autoptr(GString) deltas = g_string_new(NULL);
    int delta = 0;
    for (int i = 0; i < TURNS; i++)
        for (const char *c = i == SLOW_TURN ? slow : usual; *c; c++, delta += 1000) {
            if (*c == '_')
                continue;
            const char *comma = deltas->len > 0 ? "," : "";
            g_string_append_printf(json, "%s%d", comma, *c == '.' ? 2 : *c == 'u' ? 3 : 4);
            g_string_append_printf(deltas, "%s%d", comma, delta);
            delta = 0;
        }
    g_string_append_printf(json, "],'timeDeltas':[%s]}", deltas->str);
    return json;
}

static void test_idle_samples(void)
{
    why_assert_text(dup_inferred(make_profile("uu........", "uuuuuuuuu________uuuuuuuuuuu..")),
                    "JavaScript cadence: 10000 30000@19 10000");
    /* The profiler missed two whole ticks, which is no hitch. */
    why_assert_text(dup_inferred(make_profile("uu........", "uu..______________________....")),
                    "JavaScript cadence: 10000 10000@0 10000");
    /* Two short ticks may fall between samples, but not six. */
    why_assert_text(dup_inferred(make_profile("uu........", "uu............................")),
                    "JavaScript cadence: 10000 10000@0 10000");
    g_autofree char *rest = g_strnfill(68, '.');
    g_autofree char *stall = g_strconcat("uu", rest, NULL);
    why_assert_text(dup_inferred(make_profile("uu........", stall)),
                    "JavaScript cadence: 10000 70000@19 10000");
}

static void test_busy_samples(void)
{
    why_assert_text(
        dup_inferred(make_profile("uuuudddddd", "uuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuudddddd")),
        "update repetition: 10000 40000@20 0");
}

/* The commands */

static char *dup_ticks_file(const char *name, int stall)
{
    g_autoptr(GString) json = g_string_append_c(make_ticks(name, stall), ']');
    return why_test_dup_json_file("ticks.json", json->str);
}

G_GNUC_PRINTF(1, 2) static WhyOutcome run(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    g_autofree char *arguments = g_strdup_vprintf(format, list);
    va_end(list);
    return why_run_cli(arguments, "");
}

/* Every command must find the frames that `info` tells of. */
static void test_sampled_loop_in_commands(void)
{
    g_autoptr(GString) json =
        make_profile("uuuudddddd", "uuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuudddddd");
    g_autofree char *file = why_test_dup_json_file("busy.cpuprofile", json->str);
    why_assert_contains(run("why %s", file).out,
                        "Frame 20 took 40 ms, 30 ms more than usual: update took 30 ms longer");
}

static void test_commands(void)
{
    g_autofree char *ticks = dup_ticks_file("Tick", 70000);
    g_autofree char *others = dup_ticks_file("Step", 0);
    why_assert_contains(run("info %s", ticks).out, "inferred from a call that repeats");
    why_assert_contains(run("info %s --format json", ticks).out,
                        "\"frames_origin\": \"repetition\"");
    why_assert_contains(run("table frames %s", ticks).err, "inferred");
    why_assert_contains(run("what-if %s", ticks).err, "inferred");
    const WhyOutcome checked = run("check %s --budget max=50ms", ticks);
    g_assert_cmpint(checked.status, ==, 1);
    why_assert_contains(checked.err, "inferred");
    why_assert_contains(run("diff %s %s", ticks, ticks).out, "The median frame");
    why_assert_contains(run("diff %s %s", ticks, others).out, "these are times in all");

    const WhyOutcome exported = run("export %s -o -", ticks);
    g_assert_null(strstr(exported.out, "frame.begin"));
    why_assert_text(dup_inferred(g_string_new(exported.out)),
                    "Tick repetition: 10000 80000@20 10000");
}

/* A build that has lost its frame events must not pass on a guess, even one of the same name. */
static void test_marked_baseline(void)
{
    g_autofree char *ticks = dup_ticks_file("Thread 1", 0);
    g_autofree char *json = why_script_dup_json("0 1 frame.begin; 10000 1 frame.end");
    g_autofree char *marked = why_test_dup_json_file("marked.json", json);
    const WhyOutcome checked = run("check %s --baseline %s", ticks, marked);
    g_assert_cmpint(checked.status, ==, 1);
    why_assert_contains(checked.err, "lacks the baseline’s frame series");
}

/* A stall in turn `slow`: in its Draw, or between its steps. */
static GString *make_stalling_steps(int slow, int length, bool is_in_draw)
{
    GString *json = g_string_new(NULL);
    for (int turn = 0, time = 0; turn < TURNS; turn++) {
        const int stall = turn == slow ? length : 0;
        time = add_slice(json, 1, "Update", time, 4000) + (is_in_draw ? 0 : stall);
        time = add_slice(json, 1, "Draw", time, 3000 + (is_in_draw ? stall : 0)) + 3000;
    }
    return json;
}

static void test_long_stalls(void)
{
    why_assert_text(dup_inferred(make_stalling_steps(TURNS - 1, 90000, true)),
                    "Update repetition: 10000 97000@29 10000");
    why_assert_text(dup_inferred(make_stalling_steps(SLOW_TURN, 2000000, false)),
                    "Update repetition: 10000 2010000@20 10000");
    g_autofree char *paused = dup_ticks_file("Tick", 5000000);
    why_assert_contains(run("findings %s", paused).out,
                        "The loop stood still for 5.008 s after frame 20.");
}

/* Two anonymous functions, of which only the one in b.js is slow. */
static void test_anonymous_functions(void)
{
    g_autoptr(GString) json = make_profile("uu........", "uudddddddddddddddddddddddddd..");
    g_string_replace(json, "'update'", "'','url':'file:///a.js','lineNumber':3", 1);
    g_string_replace(json, "'draw'", "'','url':'file:///b.js','lineNumber':6", 1);
    g_autofree char *file = why_test_dup_json_file("closures.cpuprofile", json->str);
    why_assert_contains(run("why %s", file).out, "the function at b.js:7 took 26 ms");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/inference/stall-between-ticks", test_stall_between_ticks);
    g_test_add_func("/inference/steps-inside-main", test_steps_inside_main);
    g_test_add_func("/inference/ticks-inside-tasks", test_ticks_inside_tasks);
    g_test_add_func("/inference/requests", test_requests);
    g_test_add_func("/inference/recursion", test_recursion);
    g_test_add_func("/inference/unlike-files", test_unlike_files);
    g_test_add_func("/inference/busiest-stretch", test_busiest_stretch);
    g_test_add_func("/inference/sleeps", test_sleeps);
    g_test_add_func("/inference/helper-alone", test_helper_alone);
    g_test_add_func("/inference/idle-samples", test_idle_samples);
    g_test_add_func("/inference/busy-samples", test_busy_samples);
    g_test_add_func("/inference/few-turns", test_few_turns);
    g_test_add_func("/inference/driven-worker", test_driven_worker);
    g_test_add_func("/inference/main-goroutine", test_main_goroutine);
    g_test_add_func("/inference/sampled-loop-in-commands", test_sampled_loop_in_commands);
    g_test_add_func("/inference/commands", test_commands);
    g_test_add_func("/inference/marked-baseline", test_marked_baseline);
    g_test_add_func("/inference/long-stalls", test_long_stalls);
    g_test_add_func("/inference/anonymous-functions", test_anonymous_functions);
    return g_test_run();
}

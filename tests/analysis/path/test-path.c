/* Each rule of the execution graph, on traces small enough to work by hand. */
#include "why-run.h"
#include "why-script.h"

#include "why-repeat.h"

#define TASK(id, name, launch, thread, start, finish)                                              \
#launch " 1 task.launched id=" #id " name=" #name ";" #start " " #thread                       \
            " task.started id=" #id ";" #finish " " #thread " task.finished id=" #id ";"
#define DONE(id, time, thread) #time " " #thread " task.completed id=" #id ";"

/* The game launches A, B and C at 0 and waits from 1 to 9. C needs the other two. */
static const char three_tasks[] =
    "0 1 frame.begin; 9 1 frame.end; 0 1 Tick dur=1; 1 1 wait.begin tasks=[3]; 9 1 wait.end;" TASK(
        1, A, 0, 2, 0, 3) DONE(1, 3, 2) TASK(2, B, 0, 3, 6, 7) DONE(2, 7, 3) TASK(3, C, 0, 2, 7, 9)
        DONE(3, 9, 2) "0 1 task.depends id=3 on=1; 0 1 task.depends id=3 on=2;";

static void check(const char *script, const char *tid, int start, int end, const char *expected)
{
    g_autoptr(WhyCapture) capture = why_script_load(script);
    why_assert_text(
        why_test_dup_path(capture, (WhySubject){US_RANGE(start, end), why_test_track(capture, tid),
                                                .task = WHY_NONE}),
        expected);
}

static void test_tasks(void)
{
    check(three_tasks, "1", 0, 9, "Tick running 0-1, B queued 1-6, B running 6-7, C running 7-9");
    /* Waits are clipped at both edges. */
    check(three_tasks, "1", 2, 8, "B queued 2-6, B running 6-7, C running 7-8");
    /* A worker idles until its next task is ready. */
    check(three_tasks, "2", 0, 9, "A running 0-3, B queued 3-6, B running 6-7, C running 7-9");

    g_autoptr(WhyCapture) capture = why_script_load(three_tasks);
    why_assert_text(
        why_test_dup_path(capture, why_subject_of_task(capture, why_test_task(capture, "3"))),
        "B queued 0-6, B running 6-7, C running 7-9");
}

static void test_nested_and_launcher(void)
{
    check("0 1 wait.begin tasks=[1]; 20 1 wait.end;" TASK(1, Outer, 0, 2, 1, 8)
              DONE(1, 18, 3) "4 2 task.launched id=2 name=Inner; 4 2 task.depends id=1 on=2; 10 3 "
                             "task.started id=2;" DONE(2, 16, 3),
          "1", 0, 20,
          "Outer queued 0-1, Outer running 1-8, Inner queued 8-10, Inner running 10-16, Outer "
          "queued 16-18, Thread 1 queued 18-20");
    check("0 1 wait.begin tasks=[2]; 16 1 wait.end;" TASK(
              1, Launcher, 0, 2, 1,
              8) "4 2 task.launched id=2 name=Late; 10 3 task.started id=2;" DONE(2, 16, 3),
          "1", 0, 16,
          "Launcher queued 0-1, Launcher running 1-4, Late queued 4-10, Late running 10-16");
}

static void test_odd_waits(void)
{
    /* What was done before the wait began held nobody up. */
    check(TASK(1, A, 0, 2, 0, 3) DONE(1, 3, 2) "5 1 wait.begin tasks=[1]; 7 1 wait.end;", "1", 0, 7,
          "Thread 1 running 0-5, Thread 1 queued 5-7");
    check("0 1 wait.begin tasks=[9]; 7 1 wait.end;", "1", 0, 7, "Thread 1 blocked 0-7");
    /* A task that the waiter runs meanwhile counts only if it is awaited. */
    check("0 1 wait.begin tasks=[2]; 9 1 wait.end;" TASK(1, Help, 0, 1, 1, 5)
              TASK(2, Wanted, 0, 1, 5, 9),
          "1", 0, 9, "Wanted queued 0-5, Wanted running 5-9");
    /* An event leads to the thread that triggered it. */
    check("0 1 wait.begin tasks=[1]; 9 1 wait.end; 0 1 task.launched id=1 name=Loaded; 0 2 Read "
          "dur=8;" DONE(1, 8, 2),
          "1", 0, 9, "Read running 0-8, Thread 1 queued 8-9");
    /* A task's own wait leads on. */
    check("0 1 wait.begin tasks=[1]; 9 1 wait.end;" TASK(
              1, A, 0, 2, 0, 9) "2 2 wait.begin tasks=[2]; 7 2 wait.end;" TASK(2, B, 0, 3, 1, 6),
          "1", 0, 9, "A running 0-2, B running 2-6, A queued 6-7, A running 7-9");
}

static void test_flows(void)
{
    const char *const script =
        "0 1 First dur=2; 10 1 Second dur=2; 3 2 Sender dur=4; 0 2 Earlier dur=1;"
        "6 2 F ph=~s flow=1; 10 1 F ph=~f flow=1;"
        "15 1 Timed dur=1; 11 1 F ph=~s flow=2; 15 1 F ph=~f flow=2;"
        "20 1 Posted dur=1; 4 2 F ph=~s flow=3; 20 1 F ph=~f flow=3;"
        "25 1 Unasked dur=1;";
    check(script, "1", 0, 26,
          "First running 0-2, Thread 2 unknown 2-3, Sender running 3-6, Thread 1 queued 6-10, "
          "Second running 10-12, Thread 1 timer 12-15, Timed running 15-16, Thread 1 queued 16-20, "
          "Posted running 20-21, Thread 1 blocked 21-25, Unasked running 25-26");
    /* A flow into a slice inside counts too, but not one sent after the top began. */
    check("0 2 Sender dur=9; 5 1 Top dur=5; 6 1 Inner dur=1; 8 1 Late dur=1; 3 2 F ph=~s "
          "flow=1; 6 1 F ph=~f flow=1; 7 2 F ph=~s flow=2; 8 1 F ph=~f flow=2;",
          "1", 0, 7, "Sender running 0-3, Thread 1 queued 3-5, Top running 5-6, Inner running 6-7");
    check("0 2 Sender dur=2; 5 1 Task dur=1 chrome_task_annotator={\"task_delay_us\":4}; 1 2 F "
          "ph=~s flow=1; 5 1 F ph=~f flow=1;",
          "1", 0, 6, "Thread 1 timer 0-5, Task running 5-6");
    check("0 1 A dur=2; 5 1 B dur=1;", "1", 0, 6,
          "A running 0-2, Thread 1 unknown 2-5, B running 5-6");
}

/* The example in docs/critical-path.md: queue 7 is Graphics, and queue 8 Compute. */
/* The example of docs/critical-path.md. */
static void test_gpu(void)
{
    g_autoptr(WhyCapture) capture =
        why_test_load_path(g_test_get_filename(G_TEST_DIST, "cases", "gpu-fence.json", NULL));
    why_assert_text(
        why_test_dup_path(capture, why_subject_of_frame(capture->frame_series.at[0].frames)),
        "Record running 0-4000, Upload running 4000-6000, GPU0-Compute0 queued 6000-7000, "
        "Cull running 7000-12000, GPU0-Graphics0 queued 12000-14000, Light running 14000-20000, "
        "Game queued 20000-21000");
}

#define SWITCH(time, cpu, from, to)                                                                \
    "t" #from "-" #from " [00" #cpu "] 0.0000" #time ": sched_switch: prev_comm=t" #from           \
    " prev_pid=" #from " prev_prio=120 prev_state=S ==> next_comm=t" #to " next_pid=" #to          \
    " next_prio=120\n"
#define WAKE(time, cpu, by, woken)                                                                 \
    "t" #by "-" #by " [00" #cpu "] 0.0000" #time ": sched_waking: comm=t" #woken " pid=" #woken    \
    " prio=120 target_cpu=000\n"

/* Thread 1 sleeps from 10 until 2 wakes it at 40. The first that is seen of 2 is that it goes to
 * sleep at 20, on a CPU that 4 was given. Then 3, which has been running since 5, wakes it at 30.
 */
static void test_waker_seen_late(void)
{
    static const char *const events[] = {SWITCH(05, 0, 0, 1),
                                         SWITCH(05, 1, 0, 3),
                                         SWITCH(05, 2, 0, 4),
                                         SWITCH(10, 0, 1, 0),
                                         SWITCH(20, 2, 2, 0),
                                         WAKE(30, 1, 3, 2),
                                         SWITCH(32, 2, 0, 2),
                                         WAKE(40, 2, 2, 1),
                                         SWITCH(42, 0, 0, 1),
                                         SWITCH(50, 0, 1, 0),
                                         SWITCH(50, 1, 3, 0),
                                         SWITCH(50, 2, 2, 0),
                                         NULL};
    static const char *const expected[] = {
        [WHY_RULES_WHYLATE] = "t1 running 0-5, t2 unknown 5-15, t3 running 15-25, t2 preempted "
                              "25-27, t2 running 27-35",
        [WHY_RULES_TRACE_COMPASS] =
            "t1 running 0-5, t3 running 5-25, t2 preempted 25-27, t2 running 27-35",
    };
    g_autofree char *text = g_strjoinv("", (char **)events);
    g_autofree char *name = why_test_dup_temp_file("late.txt", text, -1);
    g_autoptr(GFile) file = g_file_new_for_path(name);
    for (WhySchedRules rules = 0; rules < G_N_ELEMENTS(expected); rules++) {
        g_autoptr(WhyCapture) capture = why_load(&(WhyInput){.file = file, .name = name}, 1,
                                                 &(WhyLoadOptions){.rules = rules}, NULL, NULL);
        /* The path's times count from the first event, at 5. */
        why_assert_text(
            why_test_dup_path(capture, (WhySubject){US_RANGE(0, 35), why_test_track(capture, "1"),
                                                    .task = WHY_NONE}),
            expected[rules]);
    }
}

static void test_autograd(void)
{
    check("0 1 Step dur=20 cat=~user_annotation; 0 1 Forward dur=4 cat=~cpu_op id=1; 17 1 Adam "
          "dur=3 cat=~cpu_op id=1;"
          "6 2 autograd::engine::evaluate_function dur=3 cat=~cpu_op id=1; 11 2 Reduce dur=4 "
          "cat=~cpu_op id=1;",
          "1", 0, 20,
          "Forward running 0-4, Step running 4-6, autograd::engine::evaluate_function running 6-9, "
          "Thread 2 running 9-11, Reduce running 11-15, Step running 15-17, Adam running 17-20");
}

static WhyCapture *load_random_trace(GRand *dice, bool has_no_gpu)
{
    static const char *const stamps[] = {"launched", "started", "finished", "completed"};
    g_autoptr(GString) script = g_string_new("0 1 A dur=1; 30 1 A dur=1;");
    for (int i = 0; i < 60; i++) {
        const int a = g_rand_int_range(dice, 1, 7);
        const int b = g_rand_int_range(dice, 1, 7);
        g_string_append_printf(script, "%d %d ", g_rand_int_range(dice, 0, 30),
                               g_rand_int_range(dice, 1, 4));
        switch (g_rand_int_range(dice, 0, 12)) {
        case 0:
            g_string_append_printf(script, "task.depends id=%d on=%d;", a, b);
            break;
        case 1:
            g_string_append_printf(script, "wait.begin tasks=[%d,%d];", a, b);
            break;
        case 2:
            g_string_append(script, "wait.end;");
            break;
        case 3:
            g_string_append_printf(script, "Slice dur=%d;", a);
            break;
        case 4:
            g_string_append_printf(script, "F ph=~%s flow=%d;", b % 2 ? "s" : "f", a);
            break;
        case 5:
            g_string_append_printf(
                script, has_no_gpu ? "Slice dur=%d n=%d;" : "gpu.begin submitted=%d by=%d;", 4 * a,
                b);
            break;
        case 6:
            g_string_append_printf(
                script, has_no_gpu ? "Slice dur=%d n=%d;" : "gpu.wait queue=%d value=%d;", a, b);
            break;
        case 7:
            g_string_append_printf(script,
                                   has_no_gpu ? "Slice dur=%d;"
                                   : b % 2    ? "gpu.signal value=%d;"
                                              : "gpu.end n=%d;",
                                   a);
            break;
        default:
            g_string_append_printf(script, "task.%s id=%d;", stamps[b % 4], a);
        }
    }
    return why_script_load(script->str);
}

/* Stamps in any order, dependencies in circles, and waits that make no sense. */
static void test_random_traces(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed((uint32_t)g_test_rand_int());
    for (int round = 0; round < 400; round++) {
        g_autoptr(WhyCapture) capture = load_random_trace(dice, round % 2);
        for (WhyTrackId track = 0; track < capture->tracks.len; track++)
            g_free(why_test_dup_path(capture, why_subject_of_track(capture, track)));
        for (WhySliceId slice = 0; slice < capture->slices.len; slice++)
            g_free(why_test_dup_path(capture, why_subject_of_slice(capture, slice)));
    }
}

/* A simulation repeats even these, with any thread's time as the frame. */
static void test_random_simulations(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(15);
    for (int round = 0; round < 300; round++) {
        g_autoptr(WhyCapture) capture = load_random_trace(dice, round % 2);
        for (WhyTrackId track = 0; track < capture->tracks.len; track++)
            why_test_assert_repeats_subject(capture, why_subject_of_track(capture, track));
    }
}

static void test_command(void)
{
    g_autofree char *json = why_script_dup_json(three_tasks);
    why_assert_cli_json("path - --task 2 --to 6500ns --format json", json,
                        "{'start_ns':0,'end_ns':6500,'segments':["
                        "{'start_ns':0,'dur_ns':6000,'state':'queued','task':'2','track':2,'track_"
                        "name':'Thread 3','tid':'3','slice':null,'label':null,'name':'B'},"
                        "{'start_ns':6000,'dur_ns':500,'state':'running','task':'2','track':2,'"
                        "track_name':'Thread 3','tid':'3','slice':null,'label':null,'name':'B'}]}");
    why_assert_contains(why_run_cli("path - --frame 0", json).out, "5 µs  queued   B");
    why_assert_contains(why_run_cli("path - --tid 3 --format csv", json).out,
                        "6000,1000,running,2,");

    static const char *const misuses[][2] = {{"path - --task 8", "No task has the id"},
                                             {"path - --tid 8", "No thread has the id"},
                                             {"path - --frame 1", "no such frame"},
                                             {"path - --frame 0 --tid 1", "only one of"},
                                             {"path - --frame 0 --from 1s", "leave nothing"}};
    for (size_t i = 0; i < G_N_ELEMENTS(misuses); i++) {
        const WhyOutcome outcome = why_run_cli(misuses[i][0], json);
        g_assert_cmpint(outcome.status, ==, 2);
        why_assert_contains(outcome.err, misuses[i][1]);
    }
    why_assert_contains(
        why_run_cli("path - --tid 1", "[{'ph':'X','name':'A','tid':1,'ts':0,'dur':1}]").err,
        "perf sched record");
}

#define MARK(time, text) "t1-1 [000] 0.0000" #time ": tracing_mark_write: " text "\n"
#define WAKE_FROM_IDLE(time)                                                                       \
    "<idle>-0 [000] d.h1 0.0000" #time ": sched_waking: comm=t1 pid=1 prio=120 target_cpu=000\n"

/* Interrupts end two sleeps, and only the first is in a call that is known to wait for a timer. */
static void test_sleep_call(void)
{
    static const char *const events[] = {SWITCH(10, 0, 0, 1),
                                         MARK(10, "B|1|sleep"),
                                         SWITCH(12, 0, 1, 0),
                                         WAKE_FROM_IDLE(30),
                                         SWITCH(30, 0, 0, 1),
                                         MARK(32, "E|1"),
                                         MARK(32, "B|1|activityResume"),
                                         SWITCH(34, 0, 1, 0),
                                         WAKE_FROM_IDLE(50),
                                         SWITCH(50, 0, 0, 1),
                                         MARK(52, "E|1"),
                                         SWITCH(52, 0, 1, 0),
                                         NULL};
    g_autofree char *text = g_strjoinv("", (char **)events);
    g_autoptr(WhyCapture) capture =
        why_test_try_bytes(text, strlen(text), &(WhyLoadOptions){0}, NULL);
    why_assert_text(
        why_test_dup_path(
            capture, (WhySubject){US_RANGE(0, 42), why_test_track(capture, "1"), .task = WHY_NONE}),
        "sleep running 0-2, sleep timer 2-20, sleep running 20-22, activityResume running 22-24, "
        "activityResume interrupt 24-40, activityResume running 40-42");
}

static void test_only_samples(void)
{
    check("0 1 s ph=P stack=['main','tick']; 10 1 s ph=P stack=['main','draw'];"
          "20 1 s ph=P stack=['main','nanosleep']; 30 1 s ph=P stack=['main','tick'];"
          "40 1 s ph=P stack=['main','tick']",
          "1", 0, 40, "Thread 1 running 0-20, Thread 1 unknown 20-30, Thread 1 running 30-40");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/path/tasks", test_tasks);
    g_test_add_func("/path/nested-and-launcher", test_nested_and_launcher);
    g_test_add_func("/path/odd-waits", test_odd_waits);
    g_test_add_func("/path/flows", test_flows);
    g_test_add_func("/path/gpu", test_gpu);
    g_test_add_func("/path/waker-seen-late", test_waker_seen_late);
    g_test_add_func("/path/autograd", test_autograd);
    g_test_add_func("/path/random-traces", test_random_traces);
    g_test_add_func("/path/random-simulations", test_random_simulations);
    g_test_add_func("/path/command", test_command);
    g_test_add_func("/path/sleep-call", test_sleep_call);
    g_test_add_func("/path/only-samples", test_only_samples);
    return g_test_run();
}

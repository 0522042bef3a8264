/* Holds, waits for locks and the paths across them, on traces small enough to work by hand. */
#include "why-script.h"

#include "why-locks.h"
#include "why-repeat.h"
#include "why-trace-export.h"

#define ON(time, thread, action) #time " " #thread " lock." #action " id=7 name=Cache;"
#define SHARED(time, thread, action) #time " " #thread " lock." #action " id=7 shared=true;"
#define WORK(thread, name) "0 " #thread " " #name " dur=100;"
#define THREADS WORK(1, Tick) WORK(2, Inflate) WORK(3, Parse) WORK(4, Save)

static WhyCapture *export_and_load(const WhyCapture *capture, WhyRange range)
{
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    WhyExportSummary summary;
    g_assert_true(
        why_export_trace(capture, &(WhyScope){.range = range}, out, &summary, NULL, NULL));
    g_assert_cmpuint(summary.of[WHY_LOST_WAITS], ==, 0);
    GMemoryOutputStream *bytes = G_MEMORY_OUTPUT_STREAM(out);
    return why_test_try_bytes(g_memory_output_stream_get_data(bytes),
                              g_memory_output_stream_get_data_size(bytes), NULL, NULL);
}

static char *dup_path(const WhyCapture *capture, WhyRange window)
{
    return why_test_dup_path(capture,
                             (WhySubject){window, why_test_track(capture, "1"), .task = WHY_NONE});
}

/* "1:Cache<2" for each wait: its tid, its name and the holder's tid. */
static char *dup_waits(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < capture->waits.len; i++) {
        const WhyWait *wait = &capture->waits.at[i];
        g_assert_cmpint(wait->awaits, ==, WHY_AWAITS_LOCK);
        why_test_append_word(text, "%s:%s<%s",
                             why_capture_text(capture, capture->tracks.at[wait->track].tid),
                             why_capture_text(capture, wait->name),
                             wait->queue == WHY_NONE
                                 ? "-"
                                 : why_capture_text(capture, capture->tracks.at[wait->queue].tid));
    }
    return g_string_free(text, FALSE);
}

/* Checks thread 1's path from 0 to 100, and the waits, in the script and in its export. */
static void check(const char *script, const char *path, const char *waits)
{
    g_autoptr(WhyCapture) capture = why_script_load(script);
    g_autoptr(WhyCapture) again = export_and_load(capture, US_RANGE(0, 100));
    why_assert_text(dup_path(capture, US_RANGE(0, 100)), path);
    why_assert_text(dup_path(again, US_RANGE(0, 100)), path);
    why_assert_text(dup_waits(capture), waits);
    why_assert_text(dup_waits(again), waits);
    g_assert_cmpuint(again->locks.holds.len, ==, capture->locks.holds.len);
}

#define TWO_HOLDERS                                                                                \
    THREADS ON(5, 2, acquired) ON(10, 1, wait) ON(40, 2, released) ON(42, 3, acquired)             \
        ON(80, 3, released) ON(83, 1, acquired) ON(90, 1, released)

static void test_holders_in_turn(void)
{
    check(TWO_HOLDERS,
          "Tick running 0-10, Inflate running 10-40, Tick queued 40-42, Parse running 42-80, "
          "Tick queued 80-83, Tick running 83-100",
          "1:Cache<3");

    /* The window and the exported range both end inside the second hold. */
    g_autoptr(WhyCapture) capture = why_script_load(TWO_HOLDERS);
    g_autoptr(WhyCapture) part = export_and_load(capture, US_RANGE(45, 50));
    const char *expected = "Inflate running 20-40, Tick queued 40-42, Parse running 42-50";
    why_assert_text(dup_path(capture, US_RANGE(20, 50)), expected);
    why_assert_text(dup_path(part, US_RANGE(20, 50)), expected);
}

static void test_holder_waits_too(void)
{
    check(THREADS ON(5, 2, acquired) ON(10, 1, wait) ON(60, 2, released)
              ON(60, 1, acquired) "0 3 lock.acquired id=Disk name=Disk; 20 2 lock.wait id=Disk; 50 "
                                  "3 lock.released id=Disk;"
                                  "50 2 lock.acquired id=Disk;",
          "Tick running 0-10, Inflate running 10-20, Parse running 20-50, Inflate running 50-60, "
          "Tick running 60-100",
          "1:Cache<2 2:Disk<3");
}

static void test_shared(void)
{
    /* A writer waits for the reader that leaves last, and not for the one that came last. */
    check(THREADS SHARED(0, 2, acquired) ON(10, 1, wait) SHARED(20, 3, acquired)
              SHARED(30, 4, acquired) ON(35, 4, released) ON(40, 2, released) ON(70, 3, released)
                  ON(70, 1, acquired),
          "Tick running 0-10, Inflate running 10-20, Parse running 20-70, Tick running 70-100",
          "1:Cache<3");
    /* Readers do not wait for each other, unless a writer is queued between them. */
    check(THREADS SHARED(0, 2, acquired) SHARED(10, 1, wait) SHARED(11, 1, acquired),
          "Tick running 0-100", "");
    check(THREADS SHARED(0, 2, acquired) SHARED(10, 1, wait) ON(30, 2, released) ON(30, 3, acquired)
              ON(60, 3, released) SHARED(60, 4, acquired) SHARED(61, 1, acquired),
          "Tick running 0-10, Inflate running 10-30, Parse running 30-60, Tick queued 60-61, "
          "Tick running 61-100",
          "1:Cache<3");
}

static void test_no_contention(void)
{
    check(THREADS ON(0, 2, acquired) ON(5, 2, released) ON(10, 1, wait) ON(12, 1, acquired)
              ON(20, 1, wait) ON(21, 1, acquired),
          "Tick running 0-100", "");
}

static void test_recursion(void)
{
    check(THREADS ON(0, 2, acquired) ON(5, 2, acquired) ON(10, 1, wait) ON(20, 2, released)
              ON(50, 2, released) ON(50, 1, acquired),
          "Tick running 0-10, Inflate running 10-50, Tick running 50-100", "1:Cache<2");
}

static void test_missing_events(void)
{
    const char *until_50 = "Tick running 0-10, Inflate running 10-50, Tick running 50-100";
    /* The hold began before the recording; its release is late; the waiter gives up. */
    check(THREADS ON(10, 1, wait) ON(50, 2, released) ON(50, 1, acquired), until_50, "1:Cache<2");
    check(THREADS ON(0, 2, acquired) ON(10, 1, wait) ON(50, 1, acquired) ON(55, 2, released),
          until_50, "1:Cache<2");
    check(THREADS ON(0, 2, acquired) ON(10, 1, wait) ON(50, 1, abandoned), until_50, "1:Cache<2");
    check(THREADS ON(10, 1, wait) ON(50, 1, abandoned),
          "Tick running 0-10, Tick blocked 10-50, Tick running 50-100", "1:Cache<-");
}

static void test_deadlock(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(THREADS ON(0, 2, acquired) ON(
        10, 1, wait) "0 1 lock.acquired id=8 name=Log; 30 2 lock.wait id=8;");
    why_assert_text(dup_waits(capture), "1:Cache<2 2:Log<1");
    g_autofree char *path = dup_path(capture, US_RANGE(0, 100));
    why_assert_contains(path, "Tick running 0-10, Inflate running 10-30, ");
    why_assert_contains(path, " unknown 30-100");
}

/* Every thread queues at once, so each waits for all those before it. */
static void test_long_queue(void)
{
    const int threads = 5000;
    const int64_t end = INT64_C(10) * threads;
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < threads; i++)
        g_string_append_printf(script,
                               "0 %d lock.wait id=7; %d %d lock.acquired id=7;"
                               "%d %d lock.released id=7;",
                               threads - i, 10 * i, threads - i, 10 * i + 10, threads - i);
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    const WhySubject subject = {US_RANGE(0, end), why_test_track(capture, "1"), .task = WHY_NONE};
    g_autoptr(WhyPath) path = why_path_new();
    g_assert_true(why_path_find(path, capture, subject, NULL, NULL));
    g_assert_cmpuint(path->intervals.len, ==, threads);
    why_test_assert_repeats_subject(capture, subject);
}

static void test_named_holder(void)
{
    check(THREADS "10 1 wait.begin lock=Cache holder=2; 50 1 wait.end;",
          "Tick running 0-10, Inflate running 10-50, Tick running 50-100", "1:Cache<2");
}

#define MARK(tid, time, text)                                                                      \
    "t-" #tid " [00" #tid "] 0.000" time ": tracing_mark_write: " text "\n"
#define MONITOR(tid)                                                                               \
    "B|1|monitor contention with owner pool (2) thread (" #tid ") at void a.b.Cache.put(int, "     \
    "a.Key)(Cache.java:7) waiters=0 blocking from int a.b.Cache.get()(Cache.java:9)"
#define BEGUN                                                                                      \
    MARK(1, "000", "B|1|Tick")                                                                     \
    MARK(2, "000", "B|1|Inflate") MARK(3, "000", "B|1|Parse") MARK(4, "000", "B|4|Other")
#define ENDED                                                                                      \
    MARK(1, "100", "E|1") MARK(2, "100", "E|1") MARK(3, "100", "E|1") MARK(4, "100", "E|4")

static WhyCapture *load_text(const char *text)
{
    return why_test_try_bytes(text, strlen(text), NULL, NULL);
}

static void test_android(void)
{
    static const char *const cases[][2] = {
        {MARK(1, "010", "B|1|Lock contention on thread list lock (owner tid: 2)"),
         "1:thread list lock<2"},
        {MARK(1, "010", "B|1|Lock contention on a monitor lock (owner tid: 18446744073709551615)"),
         "1:monitor lock<-"},
        {MARK(1, "010",
              "B|1|monitor contention with owner bg (2) waiters=0 blocking from void "
              "a.Queue.next()(Queue.java:3)"),
         "1:monitor in Queue.next<2"},
        /* The number is no thread of this process. */
        {MARK(1, "010", "B|1|monitor contention with owner bg (4)"), "1:<-"},
        {MARK(1, "010", MONITOR(4))
             MARK(1, "011", "B|1|Lock contention on a monitor lock (owner tid: 3)")
                 MARK(1, "049", "E|1"),
         "1:monitor in Cache.put<3"},
        {MARK(1, "010", "B|1|Lock contention on nothing"), ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(BEGUN, cases[i][0], MARK(1, "050", "E|1") ENDED, NULL);
        g_autoptr(WhyCapture) capture = load_text(text);
        g_autoptr(WhyCapture) again = export_and_load(capture, US_RANGE(0, 100));
        why_assert_text(dup_waits(capture), cases[i][1]);
        why_assert_text(dup_waits(again), cases[i][1]);
        if (i == 0)
            why_assert_text(dup_path(capture, US_RANGE(0, 100)),
                            "Tick running 0-10, Inflate running 10-50, Tick running 50-100");
    }
}

#define SWITCH(cpu, time, from, state, to)                                                         \
    "t-" #from " [00" #cpu "] 0.000" time ": sched_switch: t:" #from " [120] " #state              \
    " ==> t:" #to " [120]\n"
#define ASLEEP                                                                                     \
    SWITCH(1, "000", 0, R, 1)                                                                      \
    SWITCH(2, "000", 0, R, 2)                                                                      \
    SWITCH(3, "000", 0, R, 3)                                                                      \
    BEGUN MARK(1, "010", "B|1|Lock contention on L (owner tid: 2)") SWITCH(1, "010", 1, S, 0)
#define AWAKE SWITCH(1, "050", 0, R, 1) MARK(1, "050", "E|1") ENDED

/* The slice names only the first holder. Whoever wakes the thread is the last. */
static void test_android_with_scheduler(void)
{
    g_autoptr(WhyCapture) woken = load_text(
        ASLEEP "t-3 [003] 0.000040: sched_waking: comm=t pid=1 prio=120 target_cpu=001\n" AWAKE);
    why_assert_text(dup_path(woken, US_RANGE(0, 100)),
                    "Tick running 0-10, Parse running 10-40, Lock contention on L (owner tid: 2) "
                    "preempted 40-50, Tick running 50-100");
    g_autoptr(WhyCapture) unwoken = load_text(ASLEEP AWAKE);
    why_assert_text(dup_path(unwoken, US_RANGE(0, 100)),
                    "Tick running 0-10, Inflate running 10-50, Tick running 50-100");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/locks/holders-in-turn", test_holders_in_turn);
    g_test_add_func("/locks/holder-waits-too", test_holder_waits_too);
    g_test_add_func("/locks/shared", test_shared);
    g_test_add_func("/locks/no-contention", test_no_contention);
    g_test_add_func("/locks/recursion", test_recursion);
    g_test_add_func("/locks/missing-events", test_missing_events);
    g_test_add_func("/locks/deadlock", test_deadlock);
    g_test_add_func("/locks/long-queue", test_long_queue);
    g_test_add_func("/locks/named-holder", test_named_holder);
    g_test_add_func("/locks/android", test_android);
    g_test_add_func("/locks/android-with-scheduler", test_android_with_scheduler);
    return g_test_run();
}

/* What a recording of one program, or one without interrupts, says of why threads left the CPU. */
#include "why-sched-test.h"

#include "why-occupants.h"
#include "why-samples.h"

static WhyCapture *load(const char *text)
{
    g_autoptr(GError) error = NULL;
    WhyCapture *capture = why_test_try_bytes(text, strlen(text), NULL, &error);
    g_assert_no_error(error);
    why_test_assert_sound(capture);
    return capture;
}

static WhyTrackId find_thread(const WhyCapture *capture, const char *tid)
{
    for (WhyTrackId id = 0; id < capture->tracks.len; id++)
        if (capture->tracks.at[id].kind == WHY_TRACK_THREAD &&
            strcmp(why_capture_text(capture, capture->tracks.at[id].tid), tid) == 0)
            return id;
    g_assert_not_reached();
}

static WhyTime at(const WhyCapture *capture, WhyTime microseconds)
{
    return microseconds * WHY_MICROSECOND - capture->origin;
}

/* The stack of thread 7's state at a time, the leaf first. */
static char *dup_stack(const WhyCapture *capture, WhyTime microseconds)
{
    GString *text = g_string_new(NULL);
    const WhySliceId state = why_track_slice_at(capture, find_thread(capture, "7"), WHY_TIER_STATES,
                                                at(capture, microseconds));
    for (WhyStackId stack = why_slice_stack(capture, state); stack != WHY_NONE;
         stack = capture->stacks.at[stack].parent)
        g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "",
                               why_function_name(capture, why_stack_function(capture, stack)));
    return g_string_free(text, FALSE);
}

#define KERNEL(function) "\tffffffff81454eee " function "+0x1e ([kernel.kallsyms])\n"
#define OWN(function) "\t1234 " function "+0x1e (/game)\n"
#define SWITCH(cpu, time, from, state, to)                                                         \
    "t " from " [00" cpu "] 0.00" time ": sched:sched_switch: t" from ":" from " [120] " state     \
    " ==> t" to ":" to " [120]\n"
#define SAMPLE(time) "t 7 0.00" time ": 100000 cpu-clock: 11 draw (/game)\n"

static void test_stacks_of_perf(void)
{
    g_autoptr(WhyCapture) capture = load(
        SAMPLE("0000") SWITCH("0", "0010", "7", "S", "8") KERNEL("schedule") OWN("take")
            OWN("main") "t 8 [000] 0.000020: sched:sched_waking: comm=t pid=7 prio=120 "
                        "target_cpu=000\n" KERNEL("try_to_wake_up") OWN("give")
                            SWITCH("0", "0030", "8", "S", "7") SWITCH("0", "0040", "7", "R", "8")
                                OWN("draw") SWITCH("0", "0050", "8", "S", "7")
                                    SWITCH("0", "0060", "7", "S", "8") SAMPLE("0090"));
    why_assert_text(dup_stack(capture, 15), "schedule take main");
    why_assert_text(dup_stack(capture, 25), "schedule take main");
    why_assert_text(dup_stack(capture, 35), "");
    why_assert_text(dup_stack(capture, 45), "draw");
    why_assert_text(dup_stack(capture, 65), "");
    g_assert_cmpuint(capture->counts.samples, ==, 2);
}

/* Another CPU's line comes between the switch and its stack. The second stack is a wake-up's. */
static void test_stacks_of_ftrace(void)
{
    static const char *const forms[][2] = {{"<stack trace>", "+0x5e/0xd0"},
                                           {"kernel_stack: <stack trace >", " (ffffffff81a3)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *text = g_strdup_printf(
            "a-7 [000] 0.000010: sched_switch: a:7 [120] D ==> b:8 [120]\n"
            "c-9 [001] 0.000011: sched_switch: c:9 [120] S ==> d:6 [120]\n"
            "a-7 [000] 0.000012: %s\n => schedule%s\n => pipe_read%s\n"
            "b-8 [000] 0.000030: sched_waking: comm=a pid=7 prio=120 target_cpu=000\n"
            "b-8 [000] 0.000031: %s\n => try_to_wake_up\n",
            forms[i][0], forms[i][1], forms[i][1], forms[i][0]);
        g_autoptr(WhyCapture) capture = load(text);
        why_assert_text(dup_stack(capture, 20), "schedule pipe_read");
        why_assert_text(why_test_dup_report(capture), "unread-samples=1");
    }
}

/* Both kinds of sample stay off the thread's own track, which is for where its time went. */
static void test_sampled_switches(void)
{
    static const char *const samples[] = {"t 7 0.000009: 1 context-switches: 11 take (/game)\n",
                                          "t 7 0.005011: 5000000 offcpu-time: 11 take (/game)\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *text = g_strconcat("t 7 0.000001: PERF_RECORD_SWITCH IN\n"
                                            "t 7 0.000010: PERF_RECORD_SWITCH OUT\n"
                                            "t 7 0.005010: PERF_RECORD_SWITCH IN\n",
                                            samples[i], NULL);
        g_autoptr(WhyCapture) capture = load(text);
        why_assert_text(dup_stack(capture, 100), "take");
        g_assert_cmpuint(capture->counts.samples, ==, 1);
        g_assert_cmpuint(capture->tracks.at[find_thread(capture, "7")].samples.len, ==, 0);
    }
}

/* The innermost call that waits decides, and only if no thread is known to have ended the sleep. */
static void test_endings_by_stack(void)
{
    static const char *const cases[][2] = {
        {KERNEL("schedule") KERNEL("do_nanosleep") OWN("main"), "50:timer"},
        {KERNEL("schedule") KERNEL("io_schedule") OWN("main"), "50:disk"},
        {KERNEL("schedule") KERNEL("futex_wait") OWN("fsync"), "50:blocked"},
        {KERNEL("schedule") OWN("main"), "50:blocked"},
        {KERNEL("io_schedule") "t 8 [000] 0.000050: sched:sched_waking: comm=t pid=7 prio=120 "
                               "target_cpu=000\n",
         "50:blocked<8"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(SWITCH("0", "0010", "7", "S", "8"), cases[i][0],
                                            SWITCH("0", "0050", "8", "S", "7"), NULL);
        g_autoptr(WhyCapture) capture = load(text);
        g_autofree char *vertices = why_test_dup_vertices(capture, "7");
        why_assert_contains(vertices, cases[i][1]);
    }
}

/* No switch into thread 7 is recorded. Its second run is too short to be sampled. */
static void test_samples_date_returns(void)
{
    g_autoptr(WhyCapture) capture =
        load(SAMPLE("0000") SWITCH("0", "0010", "7", "S", "0") SAMPLE("1000") SAMPLE("1100")
                 SWITCH("0", "1150", "7", "S", "0") SWITCH("0", "2000", "7", "D", "0")
                     SAMPLE("3000") SWITCH("0", "3050", "7", "S", "0"));
    why_assert_text(why_test_dup_states(capture, "7"),
                    "sleeping 10-1000, running 1000-1150?, sleeping 1150-2000, "
                    "uninterruptible 2000-3000, running 3000-3050?");
}

#define CHARGE(cpu, time, ns)                                                                      \
    "t 7 [00" cpu "] 0.00" time ": sched:sched_stat_runtime: comm=t pid=7 runtime=" ns " [ns]\n"

/* Thread 9 is never seen to leave. Thread 7 goes on at 900, on the same CPU or on another. */
static void test_taker_of_cpu(void)
{
    static const char *const endings[] = {
        CHARGE("0", "1000", "100000") SWITCH("0", "1000", "7", "S", "0"),
        CHARGE("1", "1000", "100000") SWITCH("1", "1000", "7", "S", "0")
            SWITCH("0", "2000", "8", "S", "0")};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *text =
            g_strconcat(SWITCH("0", "0000", "8", "S", "7") SWITCH("0", "0100", "7", "R", "9"),
                        endings[i], NULL);
        g_autoptr(WhyCapture) capture = load(text);
        const WhyOccupants occupants = why_cpu_occupants(
            capture, find_thread(capture, "7"), (WhyRange){at(capture, 100), at(capture, 900)});
        g_assert_cmpuint(occupants.len, ==, 1);
        g_assert_cmpint(occupants.at[0].time, ==, 800 * WHY_MICROSECOND);
        g_assert_cmpuint(why_slice_thread_on_cpu(capture, occupants.at[0].longest), ==,
                         find_thread(capture, "9"));
        g_assert_true(why_sched_slice_is_partial(capture, occupants.at[0].longest));
        g_autofree char *states = why_test_dup_states(capture, "9");
        g_assert_null(strstr(states, "running"));
    }
}

/* Thread 7 is woken twelve times, by as many as `wakers` threads in turn. Gives the number of its
 * sleeps that are put down to a timer. */
static unsigned count_timers(unsigned wakers, unsigned drift, const char *flags)
{
    g_autoptr(GString) text =
        g_string_new("a-7 [000] 1.000000: sched_switch: a:7 [1] S ==> w:20 [1]\n");
    for (unsigned i = 0; i < 12; i++) {
        const unsigned time = 10000 * (i + 1) + drift * i * i;
        const unsigned waker = 20 + i % wakers;
        g_string_append_printf(
            text,
            "w-%u [000] %s 1.%06u: sched_waking: comm=a pid=7 prio=1 target_cpu=000\n"
            "w-%u [000] %s 1.%06u: sched_switch: w:%u [1] R ==> a:7 [1]\n"
            "a-7 [000] %s 1.%06u: sched_switch: a:7 [1] S ==> w:%u [1]\n",
            waker, flags, time, waker, flags, time + 10, waker, flags, time + 300 * (i + 1),
            20 + (i + 1) % wakers);
    }
    g_autoptr(WhyCapture) capture = load(text->str);
    unsigned timers = 0;
    for (size_t i = 0; i < capture->thread_spans.len; i++)
        timers += capture->thread_spans.at[i].state == WHY_THREAD_SLEEPING &&
                  capture->thread_spans.at[i].woken_by == WHY_PATH_TIMER;
    return timers;
}

static void test_rhythm(void)
{
    g_assert_cmpuint(count_timers(3, 0, ""), ==, 12);
    /* One waker is a true one, as is each of several without a rhythm, or in no interrupt. */
    g_assert_cmpuint(count_timers(1, 0, ""), ==, 0);
    g_assert_cmpuint(count_timers(3, 700, ""), ==, 0);
    g_assert_cmpuint(count_timers(3, 0, "d..2"), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/departures/stacks-of-perf", test_stacks_of_perf);
    g_test_add_func("/departures/stacks-of-ftrace", test_stacks_of_ftrace);
    g_test_add_func("/departures/sampled-switches", test_sampled_switches);
    g_test_add_func("/departures/endings-by-stack", test_endings_by_stack);
    g_test_add_func("/departures/samples-date-returns", test_samples_date_returns);
    g_test_add_func("/departures/taker-of-cpu", test_taker_of_cpu);
    g_test_add_func("/departures/rhythm", test_rhythm);
    return g_test_run();
}

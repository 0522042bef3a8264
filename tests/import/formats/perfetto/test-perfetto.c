/* Perfetto traces written by hand, whole and damaged. */
#include "why-formats.h"
#include "why-proto.h"
#include "why-sched-test.h"
#include "why-test.h"

#define THREAD "1{10:1 60{1:7 4{1:1 2:2 5'main'}}} "

static const char interning[] =
    THREAD "1{8:1000 11{9:1 11:7 10:1 4{1:1 11{10'x' 4:-3}}} 12{2{1:1 2'a'} 3{1:1 2'k'}} 10:1} "
           "1{10:2 8:2000 12{2{1:1 2'other'}} 11{9:3 11:7 10:1} 999:1} "
           "1{10:1 8:3000 11{9:3 11:7 10:1}} "
           "1{10:1 13:1 8:4000 12{2{1:1 2'b'}} 11{9:3 11:7 10:1}} "
           "1{10:1 8:5000 11{9:2 11:7}} 1{10:1 38{}} ";
static const char clocks[] =
    THREAD "1{10:9 6{1{1:3 2:1000} 1{1:6 2:101000}}} 1{10:9 6{1{1:3 2:20000} 1{1:6 2:220000}}} "
           "1{10:1 13:1 59{58:64 11{11:7}} 6{1{1:3 2:5000} 1{1:64 2:50 3:1 4:1000}}} "
           "1{10:1 8:1 11{9:3 23'a'}} 1{10:1 8:2} 1{10:1 58:3 8:7000 11{9:3 23'b'}} "
           "1{10:1 8:1 11{9:3 23'c'}} 1{10:1 8:20 11{9:3 23'd'}} "
           "1{10:1 58:9 8:300000 11{9:3 23'e'}} ";
static const char loss[] = THREAD
    "1{10:2 42:1 13:1 8:1000 11{9:3 11:7 23'a'}} 1{10:2 42:1 13:2 8:2000 11{9:3 11:7 23'b'}} "
    "1{10:2 8:3000 11{9:3 11:7 23'c'}} 1{10:2 13:3 8:4000 11{9:3 11:7 23'd'}} ";
static const char tracks[] =
    "1{10:1 8:1000 11{9:1 11:21 23'a' 47#5}} 1{10:1 8:2000 11{9:2 11:21}} "
    "1{10:1 8:3000 11{9:3 11:21 23'b' 48#5 2000{1:1}}} 1{10:1 8:4000 11{9:3 11:21 23'c' 48#5}} "
    "1{10:1 8:1000 11{9:4 11:22 30:2}} 1{10:1 8:2000 11{9:4 11:22 30:3}} "
    "1{60{1:21 5:20 2'in'}} 1{60{1:20 2'out'}} 1{60{1:22 2'n' 8{4:10 5:1}}} "
    "1{72{1{1{2'p' 4{1'M' 2{1'on' 3:1 5:8}} "
    "7{1'ext' 2'.perfetto.protos.TrackEvent' 3:2000 5:11 6'.p.M'}}}}} ";
static const char kernel[] = THREAD
    "1{1{1:0 2{1:2000 2:2 3{2'B|1|work\n'}} 2{1:3000 2:2 50{1:9}} 2{1:4000 2:2 3{2'E|1'}} "
    "2{1:4000 2:2 3{2'G|1|lane|job|4'}} 2{1:6000 2:3 51{1:9}} 2{1:7000 2:3 3{2'H|1|lane|4'}} "
    "4{5'main' 5'peer' 1:1000 1:4000 2:0 2:1 3:2 3:3 6:0 6:1}}} ";
static const char tasks_and_gpu[] = THREAD
    "1{10:1 8:1000 11{9:3 11:7 22'whylate' 23'task.started' 4{10'id' 3:4} 4{10'name' 6'T'}}} "
    "1{10:1 8:2000 11{9:3 11:7 22'whylate' 23'task.finished' 4{10'id' 3:4}}} "
    "1{10:1 8:3000 11{9:1 11:7 23'sync' 3000{1:1 2:1}}} 1{10:1 8:9000 11{9:2 11:7}} "
    "1{10:1 8:4000 12{24{1:1 2'q'} 24{1:2 2'draw'}} 53{1:1 2:4000 13:1 14:2}} "
    "1{10:1 8:5000 12{5{1:1 2'f'} 6{1:1 2:1} 7{1:1 2:1 2:1}} 66{2:1 3:2 4:1}} "
    "1{10:1 8:6000 12{20{1:1 2'hello'}} 11{9:3 11:7 23'log' 21{2:1 3:6}}} "
    "1{8:1000 76{3{1:1 2:5 4:1}}} 1{8:3000 76{5{1:1}}} "
    "1{8:1000 76{4{1:2 2:5 4:1 6:4 9:1024}}} 1{8:8000 76{5{1:2}}} ";

static WhyCapture *load(const char *text)
{
    g_autoptr(GByteArray) bytes = why_proto_encode(text);
    g_autoptr(GError) error = NULL;
    WhyCapture *capture =
        why_test_try_bytes(bytes->data, bytes->len, &(WhyLoadOptions){.block_size = 7}, &error);
    g_assert_no_error(error);
    return capture;
}

static void test_interning(void)
{
    g_autoptr(WhyCapture) capture = load(interning);
    why_assert_text(why_test_dup_slices(capture),
                    "main|0|a 1+4\nmain|1|other 2\nmain|1|a 3\nmain|1|b 4\n");
    why_assert_text(why_test_dup_args(capture, 0), "k.x=-3");
    why_assert_text(why_test_dup_report(capture), "unread-packet=1");
}

static void test_large_iids(void)
{
    g_autoptr(WhyCapture) capture = load(
        THREAD
        "1{10:1 8:1000 12{2{1:1 2'a'} 2{1:1729382256910270465 2'b'} 2{1:144115188075855873 2'c'}}} "
        "1{10:1 8:1000 11{9:3 11:7 10:1}} 1{10:1 8:2000 11{9:3 11:7 10:1729382256910270465}} "
        "1{10:1 8:3000 11{9:3 11:7 10:144115188075855873 34:1}} ");
    why_assert_text(why_test_dup_slices(capture), "main|0|a 1\nmain|0|b 2\nmain|0|c 3\n");
    why_assert_text(why_test_dup_report(capture), "undefined-id=1");
}

static void test_clocks(void)
{
    g_autoptr(WhyCapture) capture = load(clocks);
    why_assert_text(why_test_dup_slices(capture),
                    "main|0|a 106\nmain|0|b 107\nmain|0|c 109\nmain|0|d 229\nmain|0|e 300\n");
    why_assert_text(why_test_dup_report(capture), "unrelated-clock=1");
}

static void test_loss(void)
{
    g_autoptr(WhyCapture) capture = load(loss);
    why_assert_text(why_test_dup_slices(capture), "main|0|a 1\nmain|0|c 3\nmain|0|d 4\n");
    why_assert_text(why_test_dup_report(capture), "lost-packets=1 stateless-packet=1");
}

static void test_late_descriptors(void)
{
    g_autoptr(WhyCapture) capture = load(tracks);
    why_assert_text(why_test_dup_slices(capture),
                    "out / in|0|a 1+1\nout / in|0|b 3\nout / in|0|c 4\n");
    why_assert_text(why_test_dup_edges(capture), "a@1>b@3");
    why_assert_text(why_test_dup_args(capture, why_test_find(capture, "b")), "ext.on=true");
    g_assert_cmpfloat(capture->tracks.at[0].counter->samples[1].value, ==, 50);
}

static void test_kernel(void)
{
    g_autoptr(WhyCapture) capture = load(kernel);
    g_autofree char *slices = why_test_dup_slices(capture);
    why_assert_contains(slices, "main|0|Running 1+4\n");
    why_assert_contains(slices, "main|0|work 2+2\n");
    why_assert_contains(slices, "lane|0|job 4+3\n");
    why_assert_text(why_test_dup_edges(capture), "binder transaction@3>binder received@6");
    g_assert_cmpuint(capture->counts.threads, ==, 2);
}

static void test_tasks_and_gpu(void)
{
    g_autoptr(WhyCapture) capture = load(tasks_and_gpu);
    g_assert_cmpuint(capture->tasks.list.len, ==, 1);
    why_assert_text(why_test_dup_edges(capture), "sync@3>draw@4 draw@8>Waiting for the GPU@9");
    g_assert_cmpuint(capture->stacks.len, ==, 2);
    g_assert_cmpstr(why_capture_text(capture, capture->log.at[0].text), ==, "hello");
    g_assert_cmpint(capture->log.at[0].level, ==, WHY_LOG_ERROR);
    g_assert_cmpint(capture->frame_series.at[0].frames[0].status, ==, WHY_FRAME_DROPPED);
    g_assert_cmpint(capture->frame_series.at[0].frames[0].budget, ==, 2000);
}

static void test_memory(void)
{
    g_autoptr(WhyCapture) capture =
        load("1{8:1000 7{1{1:3 2:5} 1{1:999 2:1}}} 1{8:2000 7{2{1:1 2:1}}} "
             "1{8:3000 9{1{1:40 3:7 10:900}}} 1{8:4000 9{1{1:40 3:8}}} ");
    why_assert_text(why_test_dup_tracks(capture), "Process 40: VmRSS; Memory: MemAvailable");
    g_assert_cmpfloat(capture->tracks.at[1].counter->samples[0].value, ==, 5120);
    g_assert_cmpfloat(capture->tracks.at[0].counter->samples[1].value, ==, 8192);
    g_assert_cmpint(capture->tracks.at[1].counter->unit, ==, WHY_UNIT_BYTES);
    why_assert_text(why_test_dup_report(capture), "unread-packet=1");
}

static void test_jank(void)
{
    static const struct {
        unsigned mask;
        WhyFrameStatus status;
    } cases[] = {{2048, WHY_FRAME_NORMAL},    {8192 + 32768, WHY_FRAME_NORMAL},
                 {2048 + 64, WHY_FRAME_LATE}, {4096, WHY_FRAME_LATE},
                 {16384, WHY_FRAME_LATE},     {1U << 20, WHY_FRAME_LATE}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(
            "1{8:1000 76{4{1:2 2:5 4:1 6:2 9:%u}}} 1{8:8000 76{5{1:2}}} ", cases[i].mask);
        g_autoptr(WhyCapture) capture = load(text);
        g_assert_cmpint(capture->frame_series.at[0].frames[0].status, ==, cases[i].status);
    }
}

/* Three slices end at 4 and another begins then. The flow is on the middle one's end. */
static void test_flow_on_end(void)
{
    static const char *const descriptors[] = {THREAD, "1{60{1:7 2'lane'}} "};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++) {
        g_autofree char *text = g_strconcat(
            descriptors[i],
            "1{60{1:8 4{1:1 2:3}}} 1{8:1000 11{9:1 11:7 23'outer'}} 1{8:1000 11{9:1 11:7 23'mid'}} "
            "1{8:2000 11{9:1 11:7 23'inner'}} 1{8:4000 11{9:2 11:7}} 1{8:4000 11{9:2 11:7 47#5}} "
            "1{8:4000 11{9:2 11:7}} 1{8:4000 11{9:1 11:7 23'next'}} 1{8:9000 11{9:2 11:7}} "
            "1{8:3000 11{9:1 11:8 23'wait'}} 1{8:6000 11{9:2 11:8 48#5}} ",
            NULL);
        g_autoptr(WhyCapture) capture = load(text);
        why_assert_text(why_test_dup_edges(capture), "mid@4>wait@6");
    }
}

static void test_counter_namesakes(void)
{
    g_autoptr(WhyCapture) capture =
        load("1{60{1:1 2'n' 8{}}} 1{60{1:2 2'n (2)' 8{}}} 1{60{1:3 2'n' 8{}}} 1{60{1:4 2'n' 8{}}} "
             "1{8:1 11{9:4 11:1 30:1}} 1{8:1 11{9:4 11:2 30:2}} 1{8:1 11{9:4 11:3 30:3}} "
             "1{8:1 11{9:4 11:4 30:4}} ");
    g_assert_cmpuint(capture->tracks.len, ==, 4);
    const WhyTrackId first = why_capture_find_track(capture, "0/global/counter:n");
    g_assert_cmpfloat(capture->tracks.at[first].counter->max, ==, 1);
}

/* The kernel's events. Times are in microseconds. */
#define SWITCH(time, from, state, to)                                                              \
    "2{1:" #time "000 2:" #from " 4{2:" #from " 4:" #state " 6:" #to "}} "
#define WAKING(time, waker, tid) "2{1:" #time "000 2:" #waker " 20{2:" #tid "}} "
#define BUNDLE(cpu, rest) "1{1{1:" #cpu " " rest "} 10:4} "

static void assert_states(const char *text, const char *tid, const char *states, const char *report)
{
    g_autoptr(WhyCapture) capture = load(text);
    why_assert_text(why_test_dup_states(capture, tid), states);
    why_assert_text(why_test_dup_report(capture), report);
}

/* Thread 2 wakes 3 at 20, which runs on CPU 1 from 60 to 70. */
#define FIRST_CPU BUNDLE(0, SWITCH(10, 0, 0, 2) WAKING(20, 2, 3) SWITCH(90, 2, 1, 0) "10:0")
#define SECOND_CPU(field, value)                                                                   \
    BUNDLE(1, SWITCH(60, 0, 0, 3) SWITCH(70, 3, 1, 0) #field ":" #value)

static void test_ring_buffer(void)
{
    static const char whole[] = "runnable 20-60 by 2, running 60-70, sleeping 70-90?";
    assert_states(FIRST_CPU SECOND_CPU(10, 0), "3", whole, "");
    assert_states(FIRST_CPU SECOND_CPU(10, 5000), "3", whole, "");
    assert_states(FIRST_CPU SECOND_CPU(3, 0), "3", whole, "");

    static const char late[] = "unknown 20-50, runnable 50-60?, running 60-70, sleeping 70-90?";
    assert_states(FIRST_CPU SECOND_CPU(10, 50000), "3", late, "partly-recorded-cpu=1");
    assert_states(FIRST_CPU SECOND_CPU(9, 50000), "3", late, "partly-recorded-cpu=1");

    /* An old recorder says only that its buffer wrapped. */
    g_autoptr(WhyCapture) old = load(FIRST_CPU SECOND_CPU(3, 0) "1{35{1{3:7}}}");
    g_autofree char *states = why_test_dup_states(old, "3");
    why_assert_contains(states, "unknown 20-59");
}

static void test_missing_bundles(void)
{
#define AFTER_LOSS(end)                                                                            \
    FIRST_CPU BUNDLE(1, SWITCH(11, 0, 0, 4) SWITCH(12, 4, 1, 0)) "1{1{1:1 " SWITCH(60, 0, 0, 3)    \
        SWITCH(90, 3, 1, 0) "10:" #end "} 10:4 42:1} " BUNDLE(0, WAKING(90, 0, 4) "10:90000")
    assert_states(AFTER_LOSS(12000), "3", "runnable 20-60 by 2, running 60-90", "lost-packets=1");
    assert_states(AFTER_LOSS(40000), "3", "unknown 20-59, runnable 59-60?, running 60-90",
                  "lost-packets=1 lost-events=1");
    /* Field 0 cannot be, so what follows it in the bundle is lost. */
    assert_states(BUNDLE(0, SWITCH(10, 0, 0, 3) "0:0 " SWITCH(20, 3, 1, 0))
                      BUNDLE(0, SWITCH(60, 0, 0, 3) SWITCH(90, 3, 1, 0)),
                  "3", "unknown 10-60, running 60-90", "bad-event=1 lost-events=1");
    /* A full buffer that discards has each CPU up to another time. */
    assert_states(FIRST_CPU BUNDLE(1, SWITCH(60, 0, 0, 3)) "1{35{1{18:1}}}", "3",
                  "runnable 20-60 by 2", "discarded-packets=1 partly-recorded-cpu=1");
}

static void test_overwritten_state(void)
{
#define HEADLESS                                                                                   \
    THREAD "1{10:2 42:1 13:2 8:1000 11{9:3 11:7 10:1}} 1{10:3 8:2000 11{9:3 11:7 23'a'}} "
    g_autoptr(WhyCapture) recovers = load(HEADLESS "1{10:2 13:1}");
    why_assert_text(why_test_dup_report(recovers), "overwritten-state=1");
    g_autoptr(WhyCapture) never = load(HEADLESS);
    why_assert_text(why_test_dup_report(never), "stateless-packet=1");
}

static void test_timers(void)
{
#define WOKEN_IN(entry, exit)                                                                      \
    BUNDLE(0, SWITCH(10, 2, 1, 3) "2{1:19000 2:3 " entry "} " WAKING(                              \
                  20, 3, 2) "2{1:21000 2:3 " exit "} " WAKING(25, 3, 4) SWITCH(30, 3, 0, 2))
    assert_states("1{10:4 12{26{1:1 2'hrtimer_wakeup'}}} " WOKEN_IN("553{3:1}", "554{}"), "2",
                  "sleeping 10-20 by timer (hrtimer_wakeup), runnable 20-30", "");
    assert_states(WOKEN_IN("559{1:236}", "560{1:236}"), "2",
                  "sleeping 10-20 by timer, runnable 20-30", "");
    assert_states(WOKEN_IN("553{}", "554{}"), "4", "runnable 25-30? by 3", "");
}

/* In the events of Linux 6.17. The copy waits for the drawing. */
static void test_gpu_jobs(void)
{
    g_autoptr(WhyCapture) capture = load("1{2{2{1:2 2'game' 3:1}}} " BUNDLE(
        0, "2{1:1000 2:2 593{1'gfx' 4'card' 5:9 6:1}} 2{1:2000 2:5 594{1'gfx' 4'card' 5:9 6:1}} "
           "2{1:3000 2:2 593{1'sdma' 4'card' 5:8 6:1}} 2{1:3000 2:2 591{1:8 2:1 3:9 4:1}} "
           "2{1:6000 592{1:9 2:1}} 2{1:7000 2:5 594{1'sdma' 4'card' 5:8 6:1}} "
           "2{1:9000 592{1:8 2:1}} 2{1:9000 409{1:1}} "));
    g_autofree char *slices = why_test_dup_own_slices(capture);
    why_assert_contains(slices, "gfx|0|game 2+4\n");
    why_assert_contains(slices, "sdma|0|game 7+2\n");
    g_autofree char *tracks_shown = why_test_dup_tracks(capture);
    why_assert_contains(tracks_shown, "CRTC 1");
    why_assert_text(why_test_dup_edges(capture),
                    "-@1>game@2 -@3>game@7 game@6>Waiting for a fence@6");
    why_assert_text(why_test_dup_report(capture), "");
}

/* The kernel's thread 41 of process 40 runs from 10 to 30, and its thread 5 from 30 to 50. */
#define SWITCHES BUNDLE(0, SWITCH(10, 0, 0, 41) SWITCH(30, 41, 1, 5) SWITCH(50, 5, 1, 0))
#define WORK "1{8:12000 11{9:1 11:7 23'work'}} 1{8:20000 11{9:2 11:7}} "

static void test_inner_ids(void)
{
    static const struct {
        const char *text;
        const char *key;
        bool has_states;
    } cases[] = {
        /* Nested containers, whose tree comes last. */
        {"1{60{1:7 4{1:2 2:5}} 79:40} " WORK SWITCHES
         "1{2{1{1:40 6:20 6:2} 2{1:41 3:40 4:21 4:5}}}",
         "0/process:40/thread:41", true},
        {"1{2{1{1:40 6:2}}} 1{60{1:7 4{1:2 2:5}} 79:40} " WORK SWITCHES, "0/process:40/thread:5",
         false},
        /* A writer in a container that describes another process. */
        {"1{2{1{1:60 6:2}}} 1{60{1:7 4{1:40 2:41}} 79:60} " WORK SWITCHES, "0/process:40/thread:41",
         true},
        /* A sandbox's threads keep their ids. */
        {"1{2{2{1:41 3:40 4:5}}} 1{60{1:7 4{1:40 2:5} 7{3:1}}} " WORK SWITCHES,
         "0/process:40/thread:5", true},
        {"1{60{1:7 4{1:41 2:1} 7{3:1}}} " WORK SWITCHES, "0/process:41/thread:1", true},
        {"1{60{1:7 4{1:40 2:5} 7{3:1}}} " WORK SWITCHES, "0/process:40/thread:5", false},
        /* An older Chromium does not say, but the kernel has that id in another process. */
        {"1{2{1{1:5}}} 1{60{1:7 4{1:40 2:5}}} " WORK SWITCHES, "0/process:40/thread:5", false},
        {"1{60{1:7 4{1:40 2:41}} 98:2} " WORK SWITCHES, "0/process:40/thread:41", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(WhyCapture) capture = load(cases[i].text);
        const WhyTrack *track =
            &capture->tracks.at[why_slice_track(capture, why_test_find(capture, "work"))];
        const WhySliceRun states = why_tier_slices(track, WHY_TIER_STATES);
        g_assert_cmpstr(why_capture_text(capture, track->key), ==, cases[i].key);
        g_assert_cmpint(states.end > states.first, ==, cases[i].has_states);
        if (cases[i].has_states)
            g_assert_cmpint(capture->slices.start[states.first] + capture->origin, ==, US(10));
        why_assert_text(why_test_dup_report(capture),
                        cases[i].has_states ? "" : "private-thread=1");
    }
}

static void test_other_machine(void)
{
    assert_states(SWITCHES "1{1{1:0 " SWITCH(20, 0, 0, 9) "} 10:5 98:2}", "41",
                  "running 10-30, sleeping 30-50?", "other-machine=1");
}

/* Stack 1 has two addresses of one build of a library, and stack 2 the second in another build. */
#define STACKS(sequence, defaults)                                                                 \
    "1{10:" #sequence " 13:1 59{" defaults "} 12{16{1:1 2'old'} 16{1:2 2'new'} 17{1:1 2'lib'} "    \
    "17{1:2 2'a.so'} 19{1:1 2:1 7:1 7:2} 19{1:2 2:2 7:1 7:2} 6{1:1 3:1 4:16} 6{1:2 3:1 4:32} "     \
    "6{1:3 3:2 4:32} 7{1:1 2:1 2:2} 7{1:2 2:3}}} "
#define SAMPLE(sequence, time, tid, rest)                                                          \
    "1{10:" #sequence " 8:" #time "000 66{2:1 3:" #tid " " rest "}} "

static void test_module_symbols(void)
{
    g_autoptr(WhyCapture) capture = load(THREAD STACKS(2, "") SAMPLE(2, 1, 2, "4:1") SAMPLE(
        2, 2, 2,
        "4:2") "1{10:2 13:1} 1{61{1'/lib/a.so' 2'old' 3{1:32 2{1'inlined'} 2{1'caller'}}}} ");
    g_autofree char *slices = why_test_dup_slices(capture);
    why_assert_contains(slices, "|0|a.so+0x10 1+");
    why_assert_contains(slices, "|1|caller 1+");
    why_assert_contains(slices, "|2|inlined 1+");
    why_assert_contains(slices, "|0|a.so+0x20 2+");
    why_assert_text(why_test_dup_report(capture), "");
}

static void test_samplers(void)
{
    /* Sequences 3 and 4 sample by time: thread 2 is in both, and thread 3 only in the second. */
    g_autoptr(WhyCapture) capture =
        load(THREAD STACKS(2, "12{1{1:1 4:2}}") STACKS(3, "12{1{2:1000}}")
                 STACKS(4, "12{1{2:1000 4:1}}") SAMPLE(2, 1, 2, "4:1") SAMPLE(3, 2, 2, "4:1")
                     SAMPLE(4, 3, 2, "4:1") SAMPLE(4, 4, 3, "4:1") SAMPLE(4, 5, 3, "18:1")
                         SAMPLE(4, 6, 3, "18:4") SAMPLE(4, 7, 3, "18:3"));
    why_assert_text(why_test_dup_tracks(capture),
                    "Process 1: main, main · cpu-clock:2, main · page-faults, Thread 3");
    why_assert_text(why_test_dup_report(capture), "discarded-events=1 stackless-sample=2");
}

static WhyCapture *load_damaged(const char *before, const char *damage, size_t len,
                                const char *after)
{
    g_autoptr(GByteArray) bytes = why_proto_encode(before);
    g_autoptr(GByteArray) rest = why_proto_encode(after);
    g_byte_array_append(bytes, (const uint8_t *)damage, len);
    g_byte_array_append(bytes, rest->data, rest->len);
    WhyCapture *capture =
        why_test_try_bytes(bytes->data, bytes->len, &(WhyLoadOptions){.block_size = 7}, NULL);
    g_assert_nonnull(capture);
    return capture;
}

#define INSTANT(time, name) "1{10:1 8:" #time "000 11{9:3 11:7 23'" name "'}} "

static void test_damage(void)
{
    static const struct {
        const char *bytes;
        size_t len;
    } damages[] = {
        {"\0\0\0\0", 4},
        {"error: device offline\n", 22},
        /* Lengths that end inside the next packet, with it, beyond the file, and beyond reason. */
        {"\x0a\x05\x50\x01", 4},
        {"\x0a\x19\x5a\x00", 4},
        {"\x0a\xff\x7f\x50\x01", 5},
        {"\x0a\xff\xff\xff\xff\x7f", 6},
        /* The inside of a process tree, whose entries have the tag of packets. */
        {"\x01\x0a\x02\x08\x01\x0a\x02\x08\x02", 9},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
        g_autoptr(WhyCapture) capture =
            load_damaged(THREAD, damages[i].bytes, damages[i].len, INSTANT(1, "a") INSTANT(2, "b"));
        why_assert_text(why_test_dup_slices(capture), "main|0|a 1\nmain|0|b 2\n");
        /* The descriptor takes 30 bytes. */
        g_autofree char *message = g_strdup_printf(
            "1 damaged stretch of the file was skipped at bytes 30 to %zu", 29 + damages[i].len);
        why_assert_text(why_test_dup_report(capture), "bad-packet=1");
        why_assert_text(why_report_dup_message(&capture->report, WHY_PROBLEM_BAD_PACKET), message);
    }
}

/* The gap may have held a clear of sequence 2, a delta of sequence 3's clock, or the start of 4. */
static void test_state_lost_in_damage(void)
{
    g_autoptr(WhyCapture) capture = load_damaged(
        THREAD
        "1{10:2 13:1 12{2{1:1 2'stale'}}} 1{10:3 13:1 59{58:64} 6{1{1:6 2:0} 1{1:64 2:0 3:1}}} ",
        "\0\0\0", 3,
        "1{10:2 13:2 8:1000 11{9:3 11:7 10:1}} 1{10:3 8:2000 11{9:3 11:7 23'early'}} "
        "1{10:4 13:2 8:3000 11{9:3 11:7 10:1}} 1{10:1 13:2 8:4000 11{9:3 11:7 23'a'}} "
        "1{10:2 13:3 8:5000 12{2{1:1 2'b'}} 11{9:3 11:7 10:1}} "
        "1{10:3 13:1 59{58:64} 6{1{1:6 2:5000} 1{1:64 2:0 3:1}}} 1{10:3 8:1000 11{9:3 11:7 "
        "23'c'}} ");
    why_assert_text(why_test_dup_slices(capture), "main|0|a 4\nmain|0|b 5\nmain|0|c 6\n");
    why_assert_text(why_test_dup_report(capture), "stateless-packet=3 bad-packet=1");
}

static void test_zstd_packets(void)
{
    g_autoptr(GByteArray) bytes = why_proto_encode(THREAD "1{10:1 8:1000 11{9:3 11:7 23'a'}}");
    const uint8_t len = bytes->len;
    /* A packet with field 133, which holds a zstd frame of one stored block. */
    const uint8_t head[] = {0x0a,     len + 12, 0xaa, 0x08, len + 9, 0x28,
                            0xb5,     0x2f,     0xfd, 0x20, len,     (uint8_t)(len << 3 | 1),
                            len >> 5, 0};
    g_byte_array_prepend(bytes, head, sizeof head);
    g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes->data, bytes->len, NULL, NULL);
    g_assert_nonnull(capture);
    why_assert_text(why_test_dup_slices(capture), "main|0|a 1\n");
    why_assert_text(why_test_dup_report(capture), "");
}

static void test_text_is_no_trace(void)
{
    static const char *const texts[] = {
        "\n", "\n\n\n", "\n{\"traceEvents\":[]}", "\n\tPP\n", "\n# tracer: nop\n", "\n\"é\""};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const WhyFormat *format =
            why_format_detect((const uint8_t *)texts[i], strlen(texts[i]), NULL);
        g_assert_cmpstr(format ? format->id : "", !=, "perfetto");
    }
}

static void test_cuts(void)
{
    g_autoptr(GByteArray) bytes = why_proto_encode(interning);
    uint32_t kept = 0;
    unsigned whole = 0;
    for (size_t len = 1; len < bytes->len; len++) {
        g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes->data, len, NULL, NULL);
        g_assert_cmpuint(capture ? capture->slices.len : 0, >=, kept);
        kept = capture ? capture->slices.len : 0;
        if (!capture)
            continue;
        g_autofree char *report = why_test_dup_report(capture);
        g_assert_true(g_str_has_prefix(report, "truncated=1") || !strstr(report, "bad-"));
        whole += !g_str_has_prefix(report, "truncated=1");
    }
    /* Only the cuts after the second to the sixth packet leave no trace. */
    g_assert_cmpuint(whole, ==, 5);
    g_assert_cmpuint(kept, ==, 4);
}

static void test_corruption(void)
{
    const char *const texts[] = {
        interning,
        clocks,
        loss,
        tracks,
        kernel,
        tasks_and_gpu,
        STACKS(2, "12{1{2:50}}") SAMPLE(2, 1, 2, "4:1") "1{61{1'lib/a.so' 2'old' 3{1:32 2{1'f'}}}}",
        AFTER_LOSS(40000)};
    const int rounds = g_test_thorough() ? 12000 : 600;
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    int loaded = 0;
    for (int round = 0; round < rounds; round++) {
        g_autoptr(GByteArray) bytes = why_proto_encode(texts[round % G_N_ELEMENTS(texts)]);
        for (int i = 0; i < 3; i++)
            bytes->data[g_rand_int_range(random, 0, (int)bytes->len)] ^= 1
                                                                         << g_rand_int(random) % 8;
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes->data, bytes->len, NULL, &error);
        g_assert_true(!capture != !error);
        loaded += capture != NULL;
    }
    g_assert_cmpint(loaded, >, rounds / 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/perfetto/interning", test_interning);
    g_test_add_func("/perfetto/large-iids", test_large_iids);
    g_test_add_func("/perfetto/clocks", test_clocks);
    g_test_add_func("/perfetto/loss", test_loss);
    g_test_add_func("/perfetto/late-descriptors", test_late_descriptors);
    g_test_add_func("/perfetto/kernel", test_kernel);
    g_test_add_func("/perfetto/tasks-and-gpu", test_tasks_and_gpu);
    g_test_add_func("/perfetto/memory", test_memory);
    g_test_add_func("/perfetto/jank", test_jank);
    g_test_add_func("/perfetto/flow-on-end", test_flow_on_end);
    g_test_add_func("/perfetto/counter-namesakes", test_counter_namesakes);
    g_test_add_func("/perfetto/ring-buffer", test_ring_buffer);
    g_test_add_func("/perfetto/missing-bundles", test_missing_bundles);
    g_test_add_func("/perfetto/overwritten-state", test_overwritten_state);
    g_test_add_func("/perfetto/timers", test_timers);
    g_test_add_func("/perfetto/gpu-jobs", test_gpu_jobs);
    g_test_add_func("/perfetto/inner-ids", test_inner_ids);
    g_test_add_func("/perfetto/other-machine", test_other_machine);
    g_test_add_func("/perfetto/module-symbols", test_module_symbols);
    g_test_add_func("/perfetto/samplers", test_samplers);
    g_test_add_func("/perfetto/damage", test_damage);
    g_test_add_func("/perfetto/state-lost-in-damage", test_state_lost_in_damage);
    g_test_add_func("/perfetto/zstd-packets", test_zstd_packets);
    g_test_add_func("/perfetto/text-is-no-trace", test_text_is_no_trace);
    g_test_add_func("/perfetto/cuts", test_cuts);
    g_test_add_func("/perfetto/corruption", test_corruption);
    return g_test_run();
}

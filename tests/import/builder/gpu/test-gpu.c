/* The GPU tracker, on made-up queues whose results were worked out by hand. */
#include "why-script.h"

#include "why-passes.h"

static const WhyQueue *queue_of(const WhyCapture *capture, const char *tid)
{
    return capture->tracks.at[why_test_track(capture, tid)].queue;
}

static void test_queues(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(
        "[{'ph':'i','cat':'whylate','name':'gpu.queue','tid':7,"
        "'args':{'type':'copy','gpu':1,'index':2}},"
        "{'ph':'i','cat':'whylate','name':'gpu.queue','tid':8,'ts':0,'args':{'type':'graphics'}},"
        "{'ph':'M','name':'thread_name','tid':8,'args':{'name':'Direct'}},"
        "{'ph':'i','cat':'whylate','name':'gpu.vsync','tid':9,'ts':50}]");
    const WhyTrackId copy = why_test_track(capture, "7");
    g_assert_cmpuint(capture->queues.len, ==, 3);
    g_assert_cmpint(capture->origin, ==, US(50));
    g_assert_cmpstr(why_track_name(capture, copy), ==, "GPU1-Copy2");
    g_assert_cmpstr(
        why_capture_text(capture, capture->groups.at[capture->tracks.at[copy].group].name), ==,
        "GPU 1");
    g_assert_cmpstr(why_track_name(capture, why_test_track(capture, "8")), ==, "Direct");
    g_assert_cmpint(queue_of(capture, "8")->key.type, ==, WHY_QUEUE_GRAPHICS);
    g_assert_cmpstr(why_track_name(capture, why_test_track(capture, "9")), ==, "Queue 9");
}

/* Queue 8 works from 5 to 30 and then signals 3. */
#define SIGNALLER "5 8 gpu.begin submitted=0; 30 8 gpu.end; 1 8 gpu.signal value=3;"
#define EXTENT "0 1 Frame dur=100;"

typedef struct {
    const char *name;
    const char *script;
    const char *waits;
    /* How queue 7's time splits, over the whole capture. */
    const char *split;
    const char *report;
} Case;

static const Case cases[] = {
    {"wait-begins-after-earlier-work",
     EXTENT SIGNALLER "4 7 gpu.begin submitted=2; 10 7 gpu.end; 3 7 gpu.wait queue=8 value=3;"
                      "32 7 gpu.begin submitted=4; 40 7 gpu.end",
     "7:10-30<8@30", "14/20/66", ""},
    {"wait-begins-when-enqueued", EXTENT SIGNALLER "12 7 gpu.wait queue=8 value=3", "7:12-30<8@30",
     "0/18/82", ""},
    {"already-signalled", EXTENT SIGNALLER "50 7 gpu.wait queue=8 value=3", "7:50-50<8@30",
     "0/0/100", ""},
    {"first-signal-that-is-high-enough",
     EXTENT SIGNALLER "40 8 gpu.signal value=6; 60 8 gpu.signal value=7;"
                      "12 7 gpu.wait queue=8 value=4",
     "7:12-40<8@40", "0/28/72", ""},
    {"signal-behind-a-wait",
     EXTENT SIGNALLER "2 7 gpu.wait queue=9 value=1; 2 9 gpu.wait queue=8 value=3;"
                      "3 9 gpu.signal value=1",
     "9:2-30<8@30 7:2-30<9@30", "0/28/72", ""},
    {"file-order-in-one-tick",
     EXTENT "2 8 gpu.signal value=1; 5 8 gpu.begin submitted=2; 30 8 gpu.end;"
            "2 8 gpu.signal value=2; 0 7 gpu.wait queue=8 value=1; 9 7 gpu.wait queue=8 value=2",
     "7:0-2<8@2 7:9-30<8@30", "0/23/77", ""},
    {"no-signal", EXTENT SIGNALLER "12 7 gpu.wait queue=8 value=4", "7:12-12<8", "0/0/100",
     "unseen-signal=1"},
    {"signal-before-the-recording",
     EXTENT SIGNALLER "12 7 gpu.wait queue=8 value=2; 14 7 gpu.begin submitted=13; 20 7 gpu.end",
     "7:12-12<8", "6/0/94", "unseen-signal=1"},
    {"work-resumes-before-the-signal",
     EXTENT SIGNALLER "12 7 gpu.wait queue=8 value=3; 28 7 gpu.begin submitted=13; 40 7 gpu.end",
     "7:12-28<8@28", "12/16/72", "bad-fence=1"},
    {"thread-waits",
     EXTENT SIGNALLER "0 7 gpu.queue; 9 1 wait.begin queue=8 value=3; 33 1 wait.end", "1:9-33<8@30",
     "0/0/100", ""},
    {"overlapping-work", EXTENT "10 7 gpu.begin; 18 7 gpu.begin; 20 7 gpu.end; 30 7 gpu.end", "",
     "20/0/80", ""},
    {"missing-ends",
     EXTENT "5 7 gpu.end; 10 7 gpu.begin; 20 7 gpu.begin; 30 7 gpu.end; 90 7 gpu.begin", "",
     "30/0/70", "lone-mark=3"},
    {"recording-begins-between-two-works", EXTENT "5 7 gpu.end; 5 7 gpu.begin; 9 7 gpu.end", "",
     "4/0/96", "lone-mark=1"},
    {"work-of-no-length",
     EXTENT "8 7 gpu.begin; 8 7 gpu.end; 5 7 gpu.begin; 5 7 gpu.end; 20 7 gpu.end; 20 7 gpu.begin",
     "", "0/0/100", ""},
    {"malformed",
     EXTENT "0 7 gpu.queue; 1 7 gpu.signal; 2 7 gpu.wait value=1; 3 7 gpu.signal value=-1", "",
     "0/0/100", "bad-whylate-event=3"},
};

static void test_case(const void *data)
{
    const Case *each = data;
    g_autoptr(WhyCapture) capture = why_script_load(each->script);
    why_assert_text(why_test_dup_queue_waits(capture), each->waits);
    why_assert_text(why_test_dup_split(why_queue_split(queue_of(capture, "7"), US_RANGE(0, 100))),
                    each->split);
    why_assert_text(why_test_dup_report(capture), each->report);
    for (size_t i = 0; i < capture->waits.len; i++)
        g_assert_cmpuint(capture->waits.at[i].blocker, ==, WHY_NONE);
}

/* Queues that wait for each other cannot have run, so one of the waits goes unanswered. */
static void test_deadlock(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "1 7 gpu.wait queue=8 value=1; 5 7 gpu.signal value=1; 2 8 gpu.wait queue=7 value=1;"
        "6 8 gpu.signal value=1");
    const WhyWait *waits = capture->waits.at;
    g_assert_cmpuint(capture->waits.len, ==, 2);
    g_assert_true((waits[0].signalled == WHY_TIME_NONE) != (waits[1].signalled == WHY_TIME_NONE));
    why_assert_text(why_test_dup_report(capture), "bad-fence=1");
}

static void test_edges(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "0 1 Submit dur=4; 5 8 gpu.begin submitted=1 by=1; 30 8 gpu.end; 2 8 gpu.signal value=1;"
        "3 7 gpu.wait queue=8 value=1; 40 9 gpu.wait queue=8 value=1;"
        "45 9 gpu.begin submitted=41; 50 9 gpu.end; 46 9 Blur dur=2; 60 9 Outside dur=2");
    why_assert_text(why_test_dup_edges(capture),
                    "Submit@1>GPU work@5 GPU work@30>Waiting for a fence@30 "
                    "GPU work@30>GPU work@45");
    g_assert_true(capture->edges.at[0].kind == WHY_EDGE_SUBMIT &&
                  capture->edges.at[1].kind == WHY_EDGE_FENCE);
    g_assert_cmpint(why_slice_gpu_work(capture, why_test_find(capture, "Blur"))->submitted, ==,
                    US(41));
    g_assert_null(why_slice_gpu_work(capture, why_test_find(capture, "Outside")));
}

static void append_figures(GString *text, const WhyPassFigures *figures)
{
    g_autofree char *split = why_test_dup_split(figures->time);
    why_test_append_word(text, "%s", split);
    for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
        g_string_append_printf(text, ",%" G_GUINT64_FORMAT, figures->counts.of[figure]);
}

/* A line for each row of queue 7: depth, name, instances, own figures and totals. */
static char *dup_passes(const WhyCapture *capture, WhyRange range)
{
    g_autoptr(WhyPassTree) tree = why_pass_tree_new();
    g_assert_true(
        why_pass_tree_add(tree, capture, why_test_track(capture, "7"), range, NULL, NULL));
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < tree->rows.len; i++) {
        const WhyPassRow *row = &tree->rows.at[i];
        if (row->slice == WHY_NONE)
            g_string_append(text, "queue");
        else
            g_string_append_printf(text, "%u %s x%u", row->depth,
                                   why_slice_name(capture, row->slice), row->instances);
        append_figures(text, &row->own);
        append_figures(text, &row->total);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

/* Queue 7 is busy from 10 to 20 and from 35 to 60, and blocked from 20 to 30. */
static void test_pass_tree(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        EXTENT SIGNALLER
        "10 7 gpu.begin submitted=1; 20 7 gpu.end; 2 7 gpu.wait queue=8 value=3;"
        "35 7 gpu.begin submitted=3; 60 7 gpu.end;"
        "10 7 Scene dur=40 draws=1; 12 7 Shadow dur=4 draws=10 primitives=100 vertices=300;"
        "18 7 Light dur=20 dispatches=2; 40 7 Shadow dur=6 draws=20; 41 7 Cull dur=1 dispatches=5;"
        "52 7 Shadow dur=3 draws=7; 58 7 Clear ph=~i draws=4");
    why_assert_text(dup_passes(capture, WHY_RANGE_ALL),
                    "queue 7/0/50,4,0,0,0 35/10/55,42,7,100,300\n"
                    "0 Scene x1 10/0/0,1,0,0,0 25/10/5,31,7,100,300\n"
                    "1 Shadow x2 9/0/0,30,0,100,300 10/0/0,30,5,100,300\n"
                    "2 Cull x1 1/0/0,0,5,0,0 1/0/0,0,5,0,0\n"
                    "1 Light x1 5/10/5,0,2,0,0 5/10/5,0,2,0,0\n"
                    "0 Shadow x1 3/0/0,7,0,0,0 3/0/0,7,0,0,0\n");
    why_assert_text(dup_passes(capture, US_RANGE(25, 41)),
                    "queue 0/0/0,0,0,0,0 6/5/5,20,0,0,0\n"
                    "0 Scene x1 2/0/0,0,0,0,0 6/5/5,20,0,0,0\n"
                    "1 Light x1 3/5/5,0,0,0,0 3/5/5,0,0,0,0\n"
                    "1 Shadow x1 1/0/0,20,0,0,0 1/0/0,20,0,0,0\n");
}

static void test_overlapping_passes(void)
{
    g_autoptr(WhyCapture) capture =
        why_script_load("0 7 gpu.begin; 20 7 gpu.end; 0 7 First dur=15; 5 7 Second dur=13;"
                        "1 7 Inner dur=1; 6 7 Deep dur=11");
    why_assert_text(dup_passes(capture, WHY_RANGE_ALL),
                    "queue 2/0/0,0,0,0,0 20/0/0,0,0,0,0\n"
                    "0 First x1 14/0/0,0,0,0,0 15/0/0,0,0,0,0\n"
                    "1 Inner x1 1/0/0,0,0,0,0 1/0/0,0,0,0,0\n"
                    "0 Second x1 2/0/0,0,0,0,0 13/0/0,0,0,0,0\n"
                    "1 Deep x1 11/0/0,0,0,0,0 11/0/0,0,0,0,0\n");
    why_assert_text(dup_passes(capture, US_RANGE(16, 20)),
                    "queue 2/0/0,0,0,0,0 4/0/0,0,0,0,0\n"
                    "0 Second x1 1/0/0,0,0,0,0 2/0/0,0,0,0,0\n"
                    "1 Deep x1 1/0/0,0,0,0,0 1/0/0,0,0,0,0\n");
}

static char *dup_gpu_times(const WhyFrameSeries *series)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; series->gpu_times && i < series->len; i++) {
        if (series->gpu_times[i] == WHY_TIME_NONE)
            why_test_append_word(text, "-");
        else
            why_test_append_word(text, "%g", why_test_us(series->gpu_times[i]));
    }
    return g_string_free(text, FALSE);
}

#define THREE_FRAMES                                                                               \
    "0 1 frame.begin; 10 1 frame.end; 10 1 frame.begin; 20 1 frame.end; 20 1 frame.begin;"         \
    "30 1 frame.end;"
/* The GPU runs a frame behind. The first frame's work covers 11 to 19 on two queues. */
#define THREE_FRAMES_WORK                                                                          \
    "11 7 gpu.begin submitted=8; 16 7 gpu.end; 14 8 gpu.begin submitted=9; 19 8 gpu.end;"          \
    "21 7 gpu.begin submitted=18; 24 7 gpu.end; 31 7 gpu.begin submitted=28; 35 7 gpu.end;"

static void test_frame_time_by_submit(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(THREE_FRAMES THREE_FRAMES_WORK);
    g_assert_cmpuint(capture->frame_series.len, ==, 1);
    why_assert_text(dup_gpu_times(&capture->frame_series.at[0]), "8 3 4");
    g_assert_cmpint(capture->frame_series.at[0].budget, ==, 0);
}

static void test_frame_time_by_boundary(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        THREE_FRAMES THREE_FRAMES_WORK
        "16 7 gpu.frame number=500; 19 8 gpu.frame number=500; 24 7 gpu.frame number=501 time=2.5;"
        "35 7 gpu.frame; 0 9 gpu.vsync; 8 9 gpu.vsync; 16 9 gpu.vsync; 32 9 gpu.vsync;"
        "17 9 gpu.flip");
    const WhyFrameSeries *series = capture->frame_series.at;
    g_assert_cmpuint(capture->frame_series.len, ==, 2);
    why_assert_text(dup_gpu_times(&series[0]), "8 2.5 4");
    g_assert_cmpstr(series[1].name, ==, "GPU");
    why_assert_text(why_test_dup_frames(&series[1]), "11-19 19-24 24-35");
    why_assert_text(dup_gpu_times(&series[1]), "8 2.5 4");
    g_assert_cmpuint(series[1].frames[0].subject, ==, why_test_track(capture, "8"));
    g_assert_true(series[0].budget == US(8) && series[1].budget == US(8));
    g_assert_cmpuint(capture->counts.slices[WHY_SLICE_DISPLAY], ==, 5);
}

static void test_frame_missing_on_the_gpu(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        THREE_FRAMES "11 7 gpu.begin submitted=8; 16 7 gpu.end; 16 7 gpu.frame number=1;"
                     "31 7 gpu.begin submitted=28; 35 7 gpu.end; 35 7 gpu.frame number=3");
    why_assert_text(dup_gpu_times(&capture->frame_series.at[0]), "5 - 4");
    why_assert_text(dup_gpu_times(&capture->frame_series.at[1]), "5 4");
}

static void test_stated_time_without_work(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        THREE_FRAMES "10 7 gpu.frame number=4 time=6; 20 7 gpu.frame number=5 time=7;"
                     "30 7 gpu.frame number=6 time=3");
    why_assert_text(dup_gpu_times(&capture->frame_series.at[0]), "6 7 3");
    why_assert_text(why_test_dup_frames(&capture->frame_series.at[1]), "10-20 20-30");
    why_assert_text(dup_gpu_times(&capture->frame_series.at[1]), "7 3");
}

static void test_frames_in_one_tick(void)
{
    static const char *const scripts[] = {
        "0 1 frame.begin; 10 1 frame.begin; 10 1 frame.end; 20 1 frame.end",
        "0 1 frame.end; 0 1 frame.begin; 10 1 frame.end; 10 1 frame.begin; 20 1 frame.end",
        "20 1 frame.end; 10 1 frame.begin; 10 1 frame.end; 0 1 frame.begin; 20 1 frame.begin",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_autoptr(WhyCapture) capture = why_script_load(scripts[i]);
        why_assert_text(why_test_dup_frames(&capture->frame_series.at[0]), "0-10 10-20");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/gpu/commands/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/gpu/queues", test_queues);
    g_test_add_func("/gpu/deadlock", test_deadlock);
    g_test_add_func("/gpu/edges", test_edges);
    g_test_add_func("/gpu/pass-tree", test_pass_tree);
    g_test_add_func("/gpu/overlapping-passes", test_overlapping_passes);
    g_test_add_func("/gpu/frame-time-by-submit", test_frame_time_by_submit);
    g_test_add_func("/gpu/frame-time-by-boundary", test_frame_time_by_boundary);
    g_test_add_func("/gpu/frame-missing-on-the-gpu", test_frame_missing_on_the_gpu);
    g_test_add_func("/gpu/stated-time-without-work", test_stated_time_without_work);
    g_test_add_func("/gpu/frames-in-one-tick", test_frames_in_one_tick);
    return g_test_run();
}

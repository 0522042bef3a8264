/* The table of frame markers, on made-up events whose frames are worked out by hand. */
#include "why-test.h"

#include "why-proto.h"

/* "name: start+duration …" for each series, in microseconds, with "!" after a late frame. */
static char *dup_frames(const void *bytes, size_t len)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes, len, NULL, &error);
    g_assert_no_error(error);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < capture->frame_series.len; i++) {
        const WhyFrameSeries *series = &capture->frame_series.at[i];
        g_string_append_printf(text, "%s:", series->name);
        for (const WhyFrame *frame = series->frames; frame < series->frames + series->len; frame++)
            g_string_append_printf(text, " %d+%d%s", (int)(frame->start / WHY_MICROSECOND),
                                   (int)(why_frame_duration(frame) / WHY_MICROSECOND),
                                   frame->status == WHY_FRAME_LATE ? "!" : "");
    }
    return g_string_free(text, false);
}

static char *dup_json_frames(const char *quoted)
{
    g_autofree char *json = why_test_dup_json(quoted);
    return dup_frames(json, strlen(json));
}

#define MARKER "ProxyMain::BeginMainFrame"
#define JSON_THREAD(tid, name)                                                                     \
    "{'ph':'M','name':'thread_name','pid':1,'tid':" #tid ",'args':{'name':'" name "'}},"
#define JSON_MARKER(tid, ts, dur)                                                                  \
    "{'ph':'X','name':'" MARKER "','pid':1,'tid':" #tid ",'ts':" #ts ",'dur':" #dur "},"
#define PACKET_MARKER(ns) "1{8:" #ns " 10:1 11{9:3 11:1 23'" MARKER "'}}"
#define LINE_MARKER(seconds)                                                                       \
    "CrRendererMain-7 [000] .... " #seconds ": tracing_mark_write: I|1|" MARKER "\n"

static void test_every_format(void)
{
    const char *expected = MARKER ": 0+10 10+30";
    why_assert_text(dup_json_frames("[" JSON_THREAD(7, "CrRendererMain") JSON_MARKER(7, 100, 1)
                                        JSON_MARKER(7, 110, 1) JSON_MARKER(7, 140, 1)),
                    expected);

    g_autoptr(GByteArray) packets =
        why_proto_encode("1{10:1 60{1:1 4{1:1 2:7 5'CrRendererMain'}}}" PACKET_MARKER(100000)
                             PACKET_MARKER(110000) PACKET_MARKER(140000));
    why_assert_text(dup_frames(packets->data, packets->len), expected);

    const char *lines = LINE_MARKER(1.000100) LINE_MARKER(1.000110) LINE_MARKER(1.000140);
    why_assert_text(dup_frames(lines, strlen(lines)), expected);
}

/* Thread 9 is the busiest of all, but has another name. */
static void test_busiest_thread(void)
{
    const char *json = "[" JSON_THREAD(7, "CrRendererMain") JSON_THREAD(8, "CrRendererMain")
        JSON_THREAD(9, "Other") JSON_MARKER(7, 100, 1) JSON_MARKER(7, 110, 1) JSON_MARKER(8, 102, 5)
            JSON_MARKER(8, 122, 5) JSON_MARKER(9, 104, 9) JSON_MARKER(9, 134, 9);
    why_assert_text(dup_json_frames(json), MARKER ": 2+20");
}

/* With a vsync every 10 µs, a frame is late once it is over 15. */
static void test_late_frames(void)
{
    const char *json =
        "[{'ph':'X','name':'Scheduler::BeginImplFrame','pid':1,'tid':8,'ts':100,'dur':1,'args':{'"
        "args':{'interval_us':10}}}," JSON_THREAD(7, "CrRendererMain") JSON_MARKER(7, 100, 1)
            JSON_MARKER(7, 115, 1) JSON_MARKER(7, 131, 1);
    why_assert_text(dup_json_frames(json), MARKER ": 0+15 15+16!");
}

/* PyTorch's steps have another category in its older versions, and copies on the GPU. */
static void test_category(void)
{
#define STEP(category, ts)                                                                         \
    "{'ph':'X','name':'ProfilerStep#1','cat':'" category "','ts':" #ts ",'dur':5},"
    why_assert_text(dup_json_frames("[" STEP("user_annotation", 0)), "ProfilerStep: 0+5");
    why_assert_text(dup_json_frames("[" STEP("gpu_user_annotation", 10)), "");
    why_assert_text(dup_json_frames("[" STEP("Operator", 0)), "ProfilerStep: 0+5");
}

#define PAGE_FRAME(pid, ts)                                                                        \
    "{'ph':'X','name':'RunTask','pid':" #pid ",'tid':1,'ts':" #ts ",'dur':2000},"                  \
    "{'ph':'I','name':'BeginMainThreadFrame','pid':" #pid ",'tid':1,'ts':" #ts "},"
#define PAGE_TASK(name, ts, dur)                                                                   \
    "{'ph':'X','name':'" name "','pid':2,'tid':1,'ts':" #ts ",'dur':" #dur "},"

/* Process 3 is the busier, but the browser says that the page is in process 2. */
static void test_devtools_page(void)
{
    const char *json =
        "[{'ph':'I','name':'TracingStartedInBrowser','pid':1,'tid':9,'ts':0,"
        "'args':{'data':{'frames':[{'processId':2}]}}}," JSON_THREAD(9, "CrBrowserMain")
            PAGE_FRAME(2, 0) PAGE_FRAME(2, 10000) PAGE_FRAME(3, 0) PAGE_FRAME(3, 20000)
                PAGE_FRAME(3, 40000);
    why_assert_text(dup_json_frames(json), "BeginMainThreadFrame: 0+10000");
}

/* Three of the four intervals are those of a 60 Hz display, so the fourth frame is late. */
static void test_display_pace(void)
{
    why_assert_text(dup_json_frames("[" PAGE_FRAME(2, 0) PAGE_FRAME(2, 16700) PAGE_FRAME(2, 33300)
                                        PAGE_FRAME(2, 50000) PAGE_FRAME(2, 90000)),
                    "BeginMainThreadFrame: 0+16700 16700+16600 33300+16700 50000+40000!");
}

/* The page stands still for half a second, until a click leads to the next frame. If a script has
 * asked for that frame, it was held up instead. */
static void test_still_page(void)
{
#define STILL_PAGE                                                                                 \
    "[" PAGE_FRAME(2, 0) PAGE_TASK("UpdateLayoutTree", 100, 100) PAGE_TASK("Click", 500000, 30000) \
        PAGE_FRAME(2, 530000) PAGE_FRAME(2, 540000)
    why_assert_text(dup_json_frames(STILL_PAGE), "BeginMainThreadFrame: 0+2000 500000+40000");
    why_assert_text(dup_json_frames(STILL_PAGE PAGE_TASK("RequestAnimationFrame", 50, 1)),
                    "BeginMainThreadFrame: 0+530000 530000+10000");
}

/* The system's UI has the worst frame of all, and still comes last. */
static void test_choreographer(void)
{
#define APP(pid, name, dur)                                                                        \
    "{'ph':'M','name':'process_name','pid':" #pid ",'args':{'name':'" name "'}},"                  \
    "{'ph':'X','name':'Choreographer#doFrame 7','pid':" #pid ",'tid':1,'ts':0,'dur':" #dur "},"
    why_assert_text(
        dup_json_frames("[" APP(1, "com.android.systemui", 9) APP(2, "a", 3) APP(3, "b", 5)),
        "Choreographer#doFrame (b 3 / 1): 0+5"
        "Choreographer#doFrame (a 2 / 1): 0+3"
        "Choreographer#doFrame (com.android.systemui 1 / 1): 0+9");
}

/* "Frame" is Flutter's only in its category, and only without the engine's own slice. */
static void test_flutter(void)
{
#define SLICE(name, category, dur)                                                                 \
    "{'ph':'X','name':'" name "','cat':'" category "','ts':0,'dur':" #dur "},"
    why_assert_text(dup_json_frames("[" SLICE("Frame", "dart", 5)), "Frame: 0+5");
    why_assert_text(dup_json_frames("[" SLICE("Frame", "game", 5)), "");
    why_assert_text(
        dup_json_frames("[" SLICE("Animator::BeginFrame", "Embedder", 7) SLICE("Frame", "dart", 5)),
        "Animator::BeginFrame: 0+7");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/frame-markers/every-format", test_every_format);
    g_test_add_func("/frame-markers/busiest-thread", test_busiest_thread);
    g_test_add_func("/frame-markers/late-frames", test_late_frames);
    g_test_add_func("/frame-markers/category", test_category);
    g_test_add_func("/frame-markers/devtools-page", test_devtools_page);
    g_test_add_func("/frame-markers/display-pace", test_display_pace);
    g_test_add_func("/frame-markers/still-page", test_still_page);
    g_test_add_func("/frame-markers/choreographer", test_choreographer);
    g_test_add_func("/frame-markers/flutter", test_flutter);
    return g_test_run();
}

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

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/frame-markers/every-format", test_every_format);
    g_test_add_func("/frame-markers/busiest-thread", test_busiest_thread);
    g_test_add_func("/frame-markers/late-frames", test_late_frames);
    g_test_add_func("/frame-markers/category", test_category);
    return g_test_run();
}

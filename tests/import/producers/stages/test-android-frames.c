/* The paths of Android's frames and Binder calls, in Perfetto traces written by hand. Times are in
 * microseconds. Process 1 has the UI thread 1, the render thread 2 and the fences' thread 3. */
#include "why-proto.h"
#include "why-script.h"

#include "why-name-text.h"

enum { UI = 1, RENDER, FENCES };
enum { ON_TIME = 1, DISPLAY_HAL = 8, SURFACE_FLINGER = 16, APP_LATE = 64, STUFFING = 128 };

static void add_slice(GString *trace, int tid, int start, int end, const char *name)
{
    g_string_append_printf(trace, "1{1{1:0 2{1:%d 2:%d 3{2'B|1|%s'}} 2{1:%d 2:%d 3{2'E|1'}}}} ",
                           start * 1000, tid, name, end * 1000, tid);
}

static void add_frame(GString *trace, int pid, int token, int start, int end, int jank)
{
    g_string_append_printf(trace, "1{8:%d 76{4{1:%d 2:%d 4:%d 9:%d}}} 1{8:%d 76{5{1:%d}}} ",
                           start * 1000, token, token, pid, jank, end * 1000, token);
}

/* `fields` are those of a sent transaction, or NULL for one that is received. */
static void add_binder(GString *trace, int tid, int time, int id, const char *fields)
{
    g_string_append_printf(trace, "1{1{1:0 2{1:%d 2:%d %d{1:%d %s}}}} ", time * 1000, tid,
                           fields ? 50 : 51, id, fields ? fields : "");
}

static WhyCapture *load(const GString *trace)
{
    g_autoptr(GByteArray) bytes = why_proto_encode(trace->str);
    WhyCapture *capture = why_test_try_bytes(bytes->data, bytes->len, &(WhyLoadOptions){0}, NULL);
    g_assert_nonnull(capture);
    return capture;
}

static char *dup_path(const WhyCapture *capture, uint32_t frame)
{
    return why_test_dup_path(capture,
                             why_subject_of_frame(&capture->frame_series.at[0].frames[frame]));
}

/* The second frame begins while the GPU has the first, and its own GPU work comes after that. */
static void test_gpu_bound(void)
{
    g_autoptr(GString) trace = g_string_new(NULL);
    add_frame(trace, 1, 7, 0, 40, APP_LATE);
    add_slice(trace, UI, 0, 5, "Choreographer#doFrame 7");
    add_slice(trace, RENDER, 4, 10, "DrawFrames 7");
    add_slice(trace, RENDER, 8, 9, "Trace GPU completion fence 1");
    add_slice(trace, FENCES, 9, 40, "waiting for GPU completion 1");
    add_frame(trace, 1, 8, 16, 44, APP_LATE);
    add_slice(trace, UI, 16, 25, "Choreographer#doFrame 8");
    add_slice(trace, RENDER, 24, 30, "DrawFrames 8");
    add_slice(trace, RENDER, 29, 30, "Trace GPU completion fence 2");
    add_slice(trace, FENCES, 41, 43, "waiting for GPU completion 2");
    g_autoptr(WhyCapture) capture = load(trace);
    why_assert_text(dup_path(capture, 0),
                    "Choreographer#doFrame 7 running 0-4, DrawFrames 7 running 4-8, "
                    "Trace GPU completion fence 1 running 8-9, DrawFrames 7 running 9-10, "
                    "waiting for GPU completion 1 blocked 10-40");
    why_assert_text(dup_path(capture, 1),
                    "Choreographer#doFrame 8 running 16-24, DrawFrames 8 running 24-29, "
                    "Trace GPU completion fence 2 running 29-30, "
                    "waiting for GPU completion 1 blocked 30-41, "
                    "waiting for GPU completion 2 blocked 41-43, App frame queued 43-44");
    const WhyStage *behind = &capture->frame_series.at[0].frames[1].stages.at[2];
    g_assert_true(behind->is_behind);
    g_assert_cmpint(behind->awaits, ==, WHY_AWAITS_GPU);
}

/* The second frame starts late and gets a new id. It then waits for the first one's drawing. */
static void test_behind_render_thread(void)
{
    g_autoptr(GString) trace = g_string_new(NULL);
    add_frame(trace, 1, 7, 0, 30, APP_LATE);
    add_slice(trace, UI, 0, 5, "Choreographer#doFrame 7");
    add_slice(trace, RENDER, 4, 30, "DrawFrames 7");
    add_frame(trace, 1, 9, 16, 36, APP_LATE);
    add_slice(trace, UI, 16, 34, "Choreographer#doFrame 8");
    add_slice(trace, UI, 17, 33, "Choreographer#doFrame - resynced to 9 in 2.5ms");
    add_slice(trace, UI, 20, 32, "postAndWait");
    add_slice(trace, RENDER, 31, 36, "DrawFrames 9");
    g_autoptr(WhyCapture) capture = load(trace);
    why_assert_text(
        dup_path(capture, 1),
        "Choreographer#doFrame 8 running 16-17, "
        "Choreographer#doFrame - resynced to 9 in 2.5ms running 17-20, "
        "DrawFrames 7 running 20-30, Thread 2 queued 30-31, DrawFrames 9 running 31-36");
    const WhyStage *stages = capture->frame_series.at[0].frames[1].stages.at;
    g_assert_true(!stages[0].is_behind && stages[1].is_behind && !stages[2].is_behind);
}

static void test_display_frame(void)
{
    g_autoptr(GString) trace = g_string_new("1{8:0 76{2{1:5 2:5 3:1}}} 1{8:30000 76{5{1:5}}} ");
    add_slice(trace, UI, 0, 2, "commit 5");
    add_slice(trace, UI, 2, 6, "composite 5");
    add_slice(trace, UI, 16, 18, "commit 6");
    g_autoptr(WhyCapture) capture = load(trace);
    why_assert_text(dup_path(capture, 0),
                    "commit 5 running 0-2, composite 5 running 2-6, Display frame timer 6-30");
}

static void test_late_stage(void)
{
    static const struct {
        int jank;
        const char *late_stage;
    } cases[] = {{ON_TIME, ""},
                 {APP_LATE | SURFACE_FLINGER, ""},
                 {SURFACE_FLINGER | STUFFING, "SurfaceFlinger"},
                 {DISPLAY_HAL, "Display HAL"},
                 {STUFFING, "BufferQueue"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) trace = g_string_new(NULL);
        add_frame(trace, 1, 7, 0, 5, cases[i].jank);
        g_autoptr(WhyCapture) capture = load(trace);
        g_assert_cmpstr(why_capture_text(capture, capture->frame_series.at[0].frames[0].late_stage),
                        ==, cases[i].late_stage);
    }
}

static void test_long_stuffed_frame(void)
{
    g_autoptr(GString) trace = g_string_new("1{8:0 76{3{1:99 2:7 4:1}}} 1{8:16000 76{5{1:99}}} ");
    add_frame(trace, 1, 7, 0, 23, STUFFING);
    g_autoptr(WhyCapture) capture = load(trace);
    g_assert_cmpuint(capture->frame_series.at[0].frames[0].late_stage, ==, WHY_STR_EMPTY);
}

/* Thread 5 forks the app's main thread, 30 µs into the window. */
static void test_cold_launch(void)
{
    g_autoptr(GString) trace =
        g_string_new("1{1{1:0 2{1:0 2:0 4{2:0 4:0 5'zygote' 6:5}} 2{1:30000 2:5 235{1:9 2'app'}} "
                     "2{1:30000 2:5 114{1'app' 2:9}} 2{1:35000 2:5 4{2:5 4:1 5'app' 6:9}} "
                     "2{1:50000 2:9 4{2:9 4:1 6:0}}}} ");
    g_autoptr(WhyCapture) capture = load(trace);
    why_assert_text(
        why_test_dup_path(
            capture, (WhySubject){US_RANGE(0, 50), why_test_track(capture, "9"), .task = WHY_NONE}),
        "zygote running 0-30, app preempted 30-35, app running 35-50");
}

static void test_default_series(void)
{
    g_autoptr(GString) trace =
        g_string_new("1{2{1{1:1 3'com.android.systemui'} 1{1:2 3'org.mail'} 1{1:3 3'org.game'}}} ");
    add_frame(trace, 1, 1, 0, 90, APP_LATE);
    add_frame(trace, 2, 2, 0, 20, APP_LATE);
    add_frame(trace, 2, 3, 20, 40, APP_LATE);
    add_frame(trace, 3, 4, 0, 30, APP_LATE);
    g_autoptr(WhyCapture) capture = load(trace);
    g_assert_cmpstr(capture->frame_series.at[0].name, ==, "org.game 3");
    g_assert_cmpstr(capture->frame_series.at[1].name, ==, "org.mail 2");
}

/* Thread 4 serves the call, and calls back from 10 to 14. */
static void test_binder_call(void)
{
    g_autoptr(GString) trace = g_string_new(NULL);
    add_frame(trace, 1, 7, 0, 30, APP_LATE);
    add_slice(trace, UI, 0, 30, "ask");
    add_binder(trace, UI, 2, 1, "");
    add_binder(trace, 4, 2, 1, NULL);
    add_slice(trace, 4, 2, 21, "serve");
    add_binder(trace, 4, 10, 2, "");
    add_binder(trace, UI, 10, 2, NULL);
    add_binder(trace, UI, 14, 3, "5:1");
    add_binder(trace, 4, 14, 3, NULL);
    add_binder(trace, 4, 20, 4, "5:1");
    add_binder(trace, UI, 22, 4, NULL);
    g_autoptr(WhyCapture) capture = load(trace);
    why_assert_text(dup_path(capture, 0), "ask running 0-2, serve running 2-10, ask running 10-14, "
                                          "serve running 14-20, ask running 20-30");
    g_assert_cmpuint(capture->waits.len, ==, 3);
    g_assert_cmpint(capture->waits.at[0].awaits, ==, WHY_AWAITS_REPLY);
}

/* A one-way call, and one that fails before its thread is given other work. */
static void test_binder_without_reply(void)
{
    g_autoptr(GString) trace = g_string_new(NULL);
    add_binder(trace, UI, 0, 1, "7:1");
    add_binder(trace, 4, 1, 1, NULL);
    add_binder(trace, UI, 2, 2, "");
    add_binder(trace, 5, 50, 3, "");
    add_binder(trace, UI, 51, 3, NULL);
    g_autoptr(WhyCapture) capture = load(trace);
    g_assert_cmpuint(capture->edges.len, ==, 2);
    g_assert_cmpuint(capture->waits.len, ==, 0);
}

/* The kernel keeps 15 characters of a thread's name. */
static void test_main_thread(void)
{
    g_autoptr(GString) trace =
        g_string_new("1{2{1{1:1 3'com.example.shopping'} 2{1:1 2'xample.shopping' 3:1} 2{1:2 "
                     "2'RenderThread' 3:1}}} ");
    add_slice(trace, UI, 0, 5, "Choreographer#doFrame 7");
    add_slice(trace, RENDER, 4, 10, "DrawFrames 7");
    g_autoptr(WhyCapture) capture = load(trace);
    const WhyTrackId ui = why_test_track(capture, "1");
    why_assert_text(why_track_dup_short(capture, ui, ui), "xample.shopping (main thread)");
    why_assert_text(why_track_dup_short(capture, why_test_track(capture, "2"), ui), "RenderThread");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/android/gpu-bound", test_gpu_bound);
    g_test_add_func("/android/behind-render-thread", test_behind_render_thread);
    g_test_add_func("/android/display-frame", test_display_frame);
    g_test_add_func("/android/late-stage", test_late_stage);
    g_test_add_func("/android/long-stuffed-frame", test_long_stuffed_frame);
    g_test_add_func("/android/cold-launch", test_cold_launch);
    g_test_add_func("/android/default-series", test_default_series);
    g_test_add_func("/android/binder-call", test_binder_call);
    g_test_add_func("/android/binder-without-reply", test_binder_without_reply);
    g_test_add_func("/android/main-thread", test_main_thread);
    return g_test_run();
}

/* The paths of frames that pass through Chromium's, Flutter's and Firefox's pipelines. */
#include "why-script.h"

#define CHROMIUM_THREADS                                                                           \
    "0 1 thread_name ph=M name=CrRendererMain; 0 2 thread_name ph=M name=Compositor;"              \
    "0 3 thread_name ph=M name=CompositorTileWorker1; 0 4 thread_name ph=M name=CrGpuMain;"
#define STAGE(id, name, start, end)                                                                \
#start " 2 " name " ph=~b cat=~cc flow=" #id ";" #end " 2 " name " ph=~e cat=~cc flow=" #id ";"

static char *dup_path(const WhyCapture *capture, const char *series, uint32_t frame)
{
    size_t index = 0;
    while (index < capture->frame_series.len &&
           strcmp(capture->frame_series.at[index].name, series) != 0)
        index++;
    g_assert_cmpuint(index, <, capture->frame_series.len);
    return why_test_dup_path(capture,
                             why_subject_of_frame(&capture->frame_series.at[index].frames[frame]));
}

/* The second reporter is dropped while the main thread has the first. The third one's tiles take
 * long, and so does its swap. */
static void test_reporters(void)
{
    // clang-format off
    g_autoptr(WhyCapture) capture = why_script_load(
        CHROMIUM_THREADS
        STAGE(1, "PipelineReporter", 0, 45)
        STAGE(1, "BeginImplFrameToSendBeginMainFrame", 1, 2)
        STAGE(1, "SendBeginMainFrameToCommit", 2, 40)
        STAGE(1, "EndActivateToSubmitCompositorFrame", 40, 44)
        "3 1 script dur=37;"
        STAGE(2, "PipelineReporter", 16, 32)
        STAGE(2, "BeginImplFrameToSendBeginMainFrame", 17, 31)
        STAGE(3, "PipelineReporter", 48, 100)
        STAGE(3, "EndCommitToActivation", 49, 70)
        "50 3 RasterTask dur=18; 64 2 tick dur=1;"
        STAGE(3, "SubmitCompositorFrameToPresentationCompositorFrame", 71, 99)
        STAGE(3, "Swap", 72, 90)
        STAGE(3, "SwapEndToPresentationCompositorFrame", 91, 98)
        "70 4 GPUTask dur=20");
    // clang-format on
    why_assert_text(dup_path(capture, "PipelineReporter", 0),
                    "BeginImplFrameToSendBeginMainFrame timer 0-2, "
                    "SendBeginMainFrameToCommit queued 2-3, script running 3-40, "
                    "EndActivateToSubmitCompositorFrame timer 40-45");
    why_assert_text(dup_path(capture, "PipelineReporter", 1), "script running 16-32");
    why_assert_text(dup_path(capture, "PipelineReporter", 2),
                    "EndCommitToActivation blocked 48-50, RasterTask running 50-64, "
                    "tick running 64-65, RasterTask running 65-68, "
                    "EndCommitToActivation blocked 68-70, GPUTask running 70-90, "
                    "SwapEndToPresentationCompositorFrame timer 90-98, "
                    "SubmitCompositorFrameToPresentationCompositorFrame blocked 98-100");
}

/* The main thread is done with the second frame long before the first one's tiles are. */
static void test_commit_behind_raster(void)
{
    // clang-format off
    g_autoptr(WhyCapture) capture = why_script_load(
        CHROMIUM_THREADS
        STAGE(1, "PipelineReporter", 0, 51) STAGE(1, "EndCommitToActivation", 1, 50)
        "1 3 RasterTask dur=49;"
        STAGE(2, "PipelineReporter", 16, 53) STAGE(2, "SendBeginMainFrameToCommit", 17, 52)
        "16 1 script dur=4");
    // clang-format on
    why_assert_text(
        dup_path(capture, "PipelineReporter", 1),
        "script running 16-20, RasterTask running 20-50, SendBeginMainFrameToCommit queued 50-53");
}

/* The first frame's swap keeps the second from being drawn. Nothing says what keeps the third. */
static void test_pending_swap(void)
{
    // clang-format off
    g_autoptr(WhyCapture) capture = why_script_load(
        CHROMIUM_THREADS
        STAGE(1, "PipelineReporter", 0, 41) STAGE(1, "Swap", 1, 40) "1 4 GPUTask dur=39;"
        STAGE(2, "PipelineReporter", 16, 49) STAGE(2, "ReceiveCompositorFrameToStartDraw", 17, 48)
        STAGE(3, "PipelineReporter", 100, 50001)
        STAGE(3, "ReceiveCompositorFrameToStartDraw", 101, 50000));
    // clang-format on
    why_assert_text(dup_path(capture, "PipelineReporter", 1),
                    "GPUTask running 16-40, ReceiveCompositorFrameToStartDraw timer 40-49");
    why_assert_text(dup_path(capture, "PipelineReporter", 2),
                    "ReceiveCompositorFrameToStartDraw blocked 100-33333.3, "
                    "ReceiveCompositorFrameToStartDraw timer 33333.3-50001");
}

/* Vsyncs are 16.667 ms apart. The second frame's tiles keep the third from the next vsync, and
 * nothing says why the fourth comes late. */
static void test_main_frames(void)
{
    // clang-format off
    g_autoptr(WhyCapture) capture = why_script_load(
        CHROMIUM_THREADS
        "0 1 task dur=4000; 0 1 BeginMainThreadFrame ph=I;"
        "16000 1 task dur=4000; 16000 1 BeginMainThreadFrame ph=I;"
        STAGE(1, "PipelineReporter", 15000, 61000)
        STAGE(1, "SendBeginMainFrameToCommit", 15500, 20000)
        STAGE(1, "EndCommitToActivation", 20000, 60000)
        "21000 3 RasterTask dur=39000;"
        "66000 1 task dur=4000; 66000 1 BeginMainThreadFrame ph=I;"
        "116000 1 task dur=4000; 116000 1 BeginMainThreadFrame ph=I");
    // clang-format on
    why_assert_text(dup_path(capture, "BeginMainThreadFrame", 0),
                    "task running 0-4000, CrRendererMain timer 4000-16000");
    why_assert_text(dup_path(capture, "BeginMainThreadFrame", 1),
                    "task running 16000-20000, EndCommitToActivation blocked 20000-21000, "
                    "RasterTask running 21000-60000, CrRendererMain timer 60000-66000");
    why_assert_text(dup_path(capture, "BeginMainThreadFrame", 2),
                    "task running 66000-70000, CrRendererMain timer 70000-82666.7, "
                    "CrRendererMain blocked 82666.7-99333.3, CrRendererMain timer 99333.3-116000");
}

/* The display compositor takes long to draw one frame, so the next cannot be submitted, and no
 * main frame begins. */
static void test_slow_draw(void)
{
    // clang-format off
    g_autoptr(WhyCapture) capture = why_script_load(
        CHROMIUM_THREADS "0 5 thread_name ph=M name=VizCompositorThread; 1 4 GPUTask dur=1;"
        STAGE(1, "PipelineReporter", 0, 81000) STAGE(1, "StartDrawToSwapStart", 15000, 80000)
        "15000 5 draw dur=65000;"
        "16000 1 task dur=4000; 16000 1 BeginMainThreadFrame ph=I;"
        STAGE(2, "PipelineReporter", 15500, 90000)
        STAGE(2, "SendBeginMainFrameToCommit", 15600, 19000) STAGE(2, "Commit", 19000, 20000)
        STAGE(2, "EndActivateToSubmitCompositorFrame", 20000, 80000)
        "82000 1 task dur=4000; 82000 1 BeginMainThreadFrame ph=I");
    // clang-format on
    why_assert_text(
        dup_path(capture, "BeginMainThreadFrame", 0),
        "task running 16000-20000, draw running 20000-80000, CrRendererMain timer 80000-82000");
}

/* The first frame is slow to raster, the second waits for that, and the third draws nothing. */
static void test_flutter(void)
{
    g_autoptr(WhyCapture) capture =
        why_script_load("0 1 Animator::BeginFrame dur=5 frame_number=~1; 4 2 Rasterizer::DoDraw "
                        "dur=26 frame_number=~1;"
                        "6 2 compile dur=24;"
                        "16 1 Animator::BeginFrame dur=5 frame_number=~2; 31 2 Rasterizer::DoDraw "
                        "dur=3 frame_number=~2;"
                        "32 1 Animator::BeginFrame dur=5 frame_number=~3");
    why_assert_text(
        dup_path(capture, "Animator::BeginFrame", 0),
        "Animator::BeginFrame running 0-4, Rasterizer::DoDraw running 4-6, compile running 6-30");
    why_assert_text(dup_path(capture, "Animator::BeginFrame", 1),
                    "Animator::BeginFrame running 16-21, compile running 21-30, Thread 2 queued "
                    "30-31, Rasterizer::DoDraw running 31-34");
    why_assert_text(dup_path(capture, "Animator::BeginFrame", 2),
                    "Animator::BeginFrame running 32-37");
}

/* Together the threads take longer than the budget in both frames, but only one alone does. */
static void test_flutter_budget(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "0 1 VsyncProcessCallback dur=7000 StartTime=~1000000 TargetTime=~9000000;"
        "1 1 Animator::BeginFrame dur=6000 frame_number=~1;"
        "6000 2 Rasterizer::DoDraw dur=6000 frame_number=~1;"
        "8000 1 VsyncProcessCallback dur=7000 StartTime=~9000000 TargetTime=~17000000;"
        "8001 1 Animator::BeginFrame dur=6000 frame_number=~2;"
        "14000 2 Rasterizer::DoDraw dur=9000 frame_number=~2");
    const WhyFrame *frames = capture->frame_series.at[0].frames;
    g_assert_cmpint(frames[0].budget, ==, US(8000));
    g_assert_cmpint(frames[0].status, ==, WHY_FRAME_NORMAL);
    g_assert_cmpint(frames[1].status, ==, WHY_FRAME_LATE);
}

/* A tick, two vsyncs at which the refresh driver waits, and the next tick. */
static void test_refresh_driver(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(
        "{'meta':{'version':34,'startTime':0,'interval':1,'categories':[{'name':'Graphics'}],"
        "'markerSchema':[{'name':'N','isStackBased':true}]},'threads':["
        "{'name':'GeckoMain','pid':1,'tid':1,"
        "'stringTable':['RefreshDriverTick','RefreshDriverTick waiting for paint'],"
        "'markers':{'schema':{'name':0,'startTime':1,'endTime':2,'phase':3,'category':4,'data':5},"
        "'data':[[0,0,4,1,0,{'type':'N'}],[1,16,0,0,0],[1,32,0,0,0],[0,48,50,1,0,{'type':'N'}]]}},"
        "{'name':'Renderer','pid':1,'tid':2,'stringTable':['Composite'],"
        "'markers':{'schema':{'name':0,'startTime':1,'endTime':2,'phase':3,'category':4,'data':5},"
        "'data':[[0,5,45,1,0,{'type':'N'}]]}}]}");
    why_assert_text(dup_path(capture, "RefreshDriverTick", 0),
                    "RefreshDriverTick running 0-4000, GeckoMain unknown 4000-16000, "
                    "Composite running 16000-45000, GeckoMain blocked 45000-48000");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stages/reporters", test_reporters);
    g_test_add_func("/stages/commit-behind-raster", test_commit_behind_raster);
    g_test_add_func("/stages/pending-swap", test_pending_swap);
    g_test_add_func("/stages/main-frames", test_main_frames);
    g_test_add_func("/stages/slow-draw", test_slow_draw);
    g_test_add_func("/stages/flutter", test_flutter);
    g_test_add_func("/stages/flutter-budget", test_flutter_budget);
    g_test_add_func("/stages/refresh-driver", test_refresh_driver);
    return g_test_run();
}

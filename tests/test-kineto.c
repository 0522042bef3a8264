/* PyTorch's launches, syncs and events, made up and worked out by hand. test-corpus.c has real
 * ones. */
#include "why-script.h"

#define CALL " cat=~cuda_runtime correlation="
#define KERNEL " cat=~kernel device=0 correlation="
#define SYNC " cat=~cuda_sync correlation="

/* Stream 7 works from 5 to 30, and stream 8 from 6 to 40. An event is recorded on 7. */
#define TWO_STREAMS                                                                                \
    "0 1 cudaLaunchKernel dur=1" CALL "1; 5 7 short dur=25 stream=7" KERNEL "1;"                   \
    "2 1 cudaLaunchKernel dur=1" CALL "2; 6 8 long dur=34 stream=8" KERNEL "2;"                    \
    "4 1 cudaEventRecord dur=1" CALL "3;"
#define ON_THE_EVENT " wait_on_stream=7 wait_on_cuda_event_record_corr_id=3"

typedef struct {
    const char *name;
    const char *script;
    const char *waits;
} Case;

static const Case cases[] = {
    {"context-sync",
     TWO_STREAMS "10 1 cudaDeviceSynchronize dur=32" CALL "4; 10 -1 Context~Sync dur=32" SYNC "4",
     "1:10-42<8@40"},
    {"stream-sync",
     TWO_STREAMS "10 1 cudaStreamSynchronize dur=32" CALL "4; 10 7 Stream~Sync dur=32" SYNC "4",
     "1:10-42<7@30"},
    {"event-sync",
     TWO_STREAMS "6 1 cudaLaunchKernel dur=1" CALL "4; 30 7 later dur=5 stream=7" KERNEL "4;"
                 "10 1 cudaEventSynchronize dur=32" CALL "5;"
                 "10 -1 Event~Sync dur=32" SYNC "5" ON_THE_EVENT,
     "1:10-42<7@30"},
    {"unknown-event",
     TWO_STREAMS "10 1 cudaEventSynchronize dur=22" CALL "4; 10 -1 Event~Sync dur=22" SYNC
                 "4 wait_on_stream=-1 wait_on_cuda_event_record_corr_id=-1",
     "1:10-32<7@30?"},
    {"event-query",
     TWO_STREAMS "29 1 cudaEventQuery dur=2" CALL "4; 29 -1 Event~Sync dur=2" SYNC "4" ON_THE_EVENT,
     ""},
    {"stream-waits-for-event",
     TWO_STREAMS "8 1 cudaStreamWaitEvent dur=1" CALL "4;"
                 "8 9 Stream~Wait~Event dur=1" SYNC "4" ON_THE_EVENT ";"
                 "10 1 cudaLaunchKernel dur=1" CALL "5; 31 9 after dur=5 stream=9" KERNEL "5",
     "9:8-30<7@30"},
    {"no-sync-record", TWO_STREAMS "10 1 cudaDeviceSynchronize dur=32" CALL "4", "1:10-42<8@40?"},
    {"nothing-to-wait-for", TWO_STREAMS "50 1 cudaDeviceSynchronize dur=2" CALL "4", ""},
    {"work-launched-during-the-call",
     TWO_STREAMS "10 1 cudaDeviceSynchronize dur=40" CALL "4; 12 2 cudaLaunchKernel dur=1" CALL "5;"
                 "41 7 other dur=5 stream=7" KERNEL "5",
     "1:10-50<8@40?"},
    {"driver-call-inside",
     TWO_STREAMS "11 1 cuCtxSynchronize dur=30 cat=~cuda_driver correlation=4;"
                 "10 1 cudaDeviceSynchronize dur=32" CALL "4",
     "1:10-42<8@40?"},
    {"blocking-copy",
     "0 1 cudaMemcpyAsync dur=10" CALL "1; 2 7 Memcpy~DtoH dur=6 cat=~gpu_memcpy correlation=1",
     "1:0-10<7@8?"},
    {"copy-that-happens-to-end-early",
     "0 1 cudaMemcpyAsync dur=10" CALL "1; 2 7 Memcpy~HtoD dur=6 cat=~gpu_memcpy correlation=1",
     ""},
};

static void test_case(const void *data)
{
    const Case *each = data;
    g_autoptr(WhyCapture) capture = why_script_load(each->script);
    why_assert_text(why_test_dup_queue_waits(capture), each->waits);
}

static void test_launches(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "0 1 cudaGraphLaunch dur=2" CALL "1; 5 7 first dur=5 stream=7" KERNEL "1;"
        "12 7 second dur=3 stream=7" KERNEL "1; 20 7 orphan dur=4 stream=7" KERNEL "2;"
        "0 1 ac2g ph=~s cat=~ac2g flow=1; 5 7 ac2g ph=~f cat=~ac2g flow=1;"
        "3 1 unmatched dur=1; 3 1 ac2g ph=~s cat=~ac2g flow=2; 20 7 ac2g ph=~f cat=~ac2g flow=2;"
        "5 7 step dur=12 cat=~gpu_user_annotation stream=7");
    why_assert_text(why_test_dup_edges(capture),
                    "cudaGraphLaunch@0>first@5 cudaGraphLaunch@0>second@12 unmatched@3>orphan@20");
    g_assert_true(capture->edges.at[0].kind == WHY_EDGE_SUBMIT &&
                  capture->edges.at[2].kind == WHY_EDGE_FLOW);
    const WhyTrackId stream = why_test_track(capture, "7");
    g_assert_cmpstr(why_track_name(capture, stream), ==, "GPU0-Compute7");
    why_assert_text(
        why_test_dup_split(why_queue_split(capture->tracks.at[stream].queue, US_RANGE(0, 24))),
        "12/0/12");
}

static void test_other_kernels(void)
{
    g_autoptr(WhyCapture) capture = why_script_load("0 1 read dur=2 cat=~kernel fd=3");
    g_assert_cmpuint(capture->queues.len, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/kineto/waits/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/kineto/launches", test_launches);
    g_test_add_func("/kineto/other-kernels", test_other_kernels);
    return g_test_run();
}

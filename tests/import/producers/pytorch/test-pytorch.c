/* PyTorch's launches, syncs and events, made up and worked out by hand. test-corpus.c has real
 * ones. */
#include "why-script.h"

#include "why-series.h"

#define CALL " cat=~cuda_runtime correlation="
#define KERNEL " cat=~kernel device=0 correlation="
#define SYNC " cat=~cuda_sync correlation="

/* Stream 7 works from 5 to 30, and stream 8 from 6 to 40. An event is recorded on 7. */
#define TWO_STREAMS                                                                                \
    "0 1 cudaLaunchKernel dur=1" CALL "1; 5 7 short dur=25 stream=7" KERNEL "1;"                   \
    "2 1 cudaLaunchKernel dur=1" CALL "2; 6 8 long dur=34 stream=8" KERNEL "2;"                    \
    "4 1 cudaEventRecord dur=1" CALL "3;"
#define GRAPH "0 1 cudaGraphLaunch dur=2" CALL "1;"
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
    {"stream-sync-on-its-own-row",
     TWO_STREAMS "10 1 cudaStreamSynchronize dur=32" CALL "4;"
                 "10 1000007 Stream~Sync dur=32 stream=7" SYNC "4",
     "1:10-42<7@30"},
    {"context-sync-of-one-gpu",
     TWO_STREAMS "6 1 cudaLaunchKernel dur=1" CALL "4;"
                 "8 9 far dur=33 stream=9 cat=~kernel device=1 correlation=4;"
                 "10 1 cudaDeviceSynchronize dur=32" CALL
                 "5; 10 -1 Context~Sync dur=32 device=0" SYNC "5",
     "1:10-42<8@40"},
    {"whole-numbers-with-a-point",
     TWO_STREAMS "10 1 cudaStreamSynchronize dur=32" CALL "4.0;"
                 "10 1000007 Stream~Sync dur=32 stream=7.0" SYNC "4.0",
     "1:10-42<7@30"},
    {"intel",
     "0 1 urEnqueueKernelLaunch dur=3 cat=~xpu_runtime correlation=1;"
     "1 1 zeCommandListAppendLaunchKernel dur=1 cat=~xpu_driver correlation=1;"
     "5 64 gemm dur=20" KERNEL "1; 6 1 urQueueFinish dur=21 cat=~xpu_runtime correlation=2",
     "1:6-27<64@25?"},
    {"graph-forks-and-joins",
     GRAPH "5 7 root dur=20" KERNEL "1; 26 8 side dur=50" KERNEL "1; 27 7 beside dur=9" KERNEL "1;"
           "78 7 join dur=5" KERNEL "1",
     "8:0-25<7@25? 7:36-76<8@76?"},
    {"graph-branches-side-by-side",
     GRAPH "5 7 a dur=20" KERNEL "1; 5 8 b dur=21" KERNEL "1; 27 7 c dur=9" KERNEL "1", ""},
    {"graph-between-kernels",
     "0 1 cudaLaunchKernel dur=1" CALL "1; 2 1 cudaGraphLaunch dur=1" CALL "2;"
     "4 1 cudaLaunchKernel dur=1" CALL "3; 5 7 before dur=95" KERNEL "1;"
     "101 7 a dur=9" KERNEL "2; 102 8 b dur=98" KERNEL "2; 202 7 after dur=5" KERNEL "3",
     "8:2-100<7@100? 7:110-200<8@200?"},
    {"graph-still-being-launched",
     "0 1 hipGraphLaunch dur=500" CALL "1; 5 7 a dur=20" KERNEL "1; 400 8 b dur=5" KERNEL "1", ""},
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
    {"pageable-copy",
     "0 1 cudaMemcpyAsync dur=10" CALL
     "1; 2 7 Memcpy~HtoD~(Pageable) dur=9 cat=~gpu_memcpy correlation=1",
     "1:0-10<7@10?"},
    {"free", TWO_STREAMS "10 1 cudaFree dur=90" CALL "4", "1:10-40<8@40?"},
    {"stream-waits-without-a-record",
     TWO_STREAMS "8 1 hipStreamWaitEvent dur=1" CALL "4;"
                 "10 1 hipLaunchKernel dur=1" CALL "5; 31 9 after dur=5 stream=9" KERNEL "5",
     "9:10-30<7@30?"},
    {"stream-starts-late-by-chance",
     TWO_STREAMS "10 1 cudaLaunchKernel dur=1" CALL "5; 31 9 after dur=5 stream=9" KERNEL "5", ""},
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

static char *dup_path(const char *script, const char *tid, WhyRange window)
{
    g_autoptr(WhyCapture) capture = why_script_load(script);
    return why_test_dup_path(capture,
                             (WhySubject){window, why_test_track(capture, tid), .task = WHY_NONE});
}

static void test_slow_launch(void)
{
    why_assert_text(dup_path("0 1 cudaLaunchKernel dur=900" CALL
                             "1; 890 7 first dur=20 stream=7" KERNEL "1",
                             "7", US_RANGE(0, 910)),
                    "cudaLaunchKernel running 0-890, first running 890-910");
}

/* The GPU is busy with something from before the recording, whichever worker the path starts on. */
static void test_unrecorded_work(void)
{
    const char *script = "0 1 hipMemcpyWithStream dur=5020" CALL "1;"
                         "5000 7 Memcpy~DtoH dur=20 cat=~gpu_memcpy correlation=1";
    const char *expected = "hipMemcpyWithStream blocked 0-5000, Memcpy DtoH running 5000-5020";
    why_assert_text(dup_path(script, "1", US_RANGE(0, 5020)), expected);
    why_assert_text(dup_path(script, "7", US_RANGE(0, 5020)), expected);
    g_autoptr(WhyCapture) capture = why_script_load(script);
    g_assert_cmpuint(capture->waits.len, ==, 2);
    g_assert_true(capture->waits.at[0].awaits == WHY_AWAITS_GPU &&
                  capture->waits.at[1].awaits == WHY_AWAITS_GPU);
}

static void test_loaders(void)
{
#define NEXT(kind)                                                                                 \
    "0 1 enumerate(DataLoader)#_" kind "DataLoaderIter.__next__ dur=9 cat=~user_annotation id=1"
    g_autoptr(WhyCapture) with_workers = why_script_load(NEXT("MultiProcessing"));
    g_assert_cmpuint(with_workers->waits.len, ==, 1);
    const WhyWait *wait = with_workers->waits.at;
    g_assert_true(wait->awaits == WHY_AWAITS_DATA && wait->range.start == 0 &&
                  wait->range.end == US(9));
    g_autoptr(WhyCapture) without = why_script_load(NEXT("SingleProcess"));
    g_assert_cmpuint(without->waits.len, ==, 0);
}

static void test_other_kernels(void)
{
    g_autoptr(WhyCapture) capture = why_script_load("0 1 read dur=2 cat=~kernel fd=3");
    g_assert_cmpuint(capture->queues.len, ==, 0);
}

static void test_stalled_branch(void)
{
    g_autoptr(WhyCapture) capture =
        why_script_load(GRAPH "5 7 root dur=20" KERNEL "1; 26 8 side dur=50" KERNEL
                              "1; 78 7 join dur=5" KERNEL "1");
    const WhyQueue *queue = capture->tracks.at[why_test_track(capture, "7")].queue;
    why_assert_text(why_test_dup_split(why_queue_split(queue, US_RANGE(0, 83))), "25/51/7");
}

static void test_memory(void)
{
#define MEMORY(ts, type, id, totals)                                                               \
    "{'ph':'i','name':'[memory]','ts':" #ts ",'args':{'Device Type':" #type ",'Device Id':" #id    \
    ",'Bytes':8" totals "}},"
#define TOTALS(allocated, reserved) ",'Total Allocated':" #allocated ",'Total Reserved':" #reserved
    g_autoptr(WhyCapture) capture = why_test_load("[" MEMORY(1, 1, 1, TOTALS(8, 64)) MEMORY(
        2, 0, -1, TOTALS(5, 0)) MEMORY(3, 1, 1, TOTALS(16, 64)) MEMORY(4, 1, 0, ""));
    g_autoptr(GString) text = g_string_new(NULL);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhyCounter *counter = capture->tracks.at[track].counter;
        if (!counter)
            continue;
        g_assert_cmpint(counter->unit, ==, WHY_UNIT_BYTES);
        why_test_append_word(text, "%s:", why_track_name(capture, track));
        for (uint32_t i = 0; i < counter->len; i++)
            why_test_append_word(text, "%g", counter->samples[i].value);
    }
    g_assert_cmpstr(text->str, ==, "CPU allocated: 5 GPU 1 allocated: 8 16 GPU 1 reserved: 64 64");
    g_assert_cmpuint(capture->slices.len, ==, 4);
}

/* Ranks 1 and 2 each launch a kernel and wait for it, with the same correlations. */
#define RECORD(pid, tid, cat, name, ts, dur, more)                                                 \
    "{'ph':'X','pid':" #pid ",'tid':" #tid ",'cat':'" #cat "','name':'" #name "','ts':" #ts        \
    ",'dur':" #dur ",'args':{'correlation':" #more "}},"
#define STEP(rank, ts) RECORD(rank, rank, user_annotation, ProfilerStep, ts, 60, 0)
#define LAUNCH(rank, ts) RECORD(rank, rank, cuda_runtime, cudaLaunchKernel, ts, 1, 1)
#define WAIT(rank, ts, dur) RECORD(rank, rank, cuda_runtime, cudaDeviceSynchronize, ts, dur, 2)
#define WORK(gpu, name, ts, dur) RECORD(gpu, 7, kernel, name, ts, dur, 1)
#define RANK_1(gpu) STEP(1, 0) LAUNCH(1, 0) WORK(gpu, one, 5, 30) WAIT(1, 6, 35)
#define RANK_2(gpu) STEP(2, 2) LAUNCH(2, 2) WORK(gpu, two, 4, 36) WAIT(2, 7, 35)

static void test_merged_ranks(const void *trace)
{
    g_autoptr(WhyCapture) capture = why_test_load(trace);
    why_assert_text(why_test_dup_queue_waits(capture), "1:6-41<7@35? 2:7-42<7@40?");
    why_assert_text(why_test_dup_report(capture), "");
    g_assert_cmpuint(capture->queues.len, ==, 2);
    g_autofree char *edges = why_test_dup_edges(capture);
    why_assert_contains(edges, "cudaLaunchKernel@0>one@5 cudaLaunchKernel@2>two@4");

    const WhyFrameSeries *series = capture->frame_series.at;
    g_assert_cmpuint(capture->frame_series.len, ==, 4);
    g_assert_cmpstr(series[0].name, ==, "ProfilerStep (process #1)");
    g_assert_cmpstr(series[2].name, ==, "ProfilerStep (process #2)");
    g_assert_cmpstr(series[2].bare_name, ==, "ProfilerStep");
    g_assert_true(series[0].len == 1 && series[0].gpu_times[0] == US(30));
    g_assert_true(series[2].len == 1 && series[2].gpu_times[0] == US(36));

    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyFrameSeries named;
    g_assert_true(why_frame_series_from_key(memory, capture,
                                            why_strings_find(capture->strings, "ProfilerStep"),
                                            series[2].frames[0].subject, &named, NULL));
    g_assert_cmpint(named.gpu_times[0], ==, US(36));
}

/* Only rank 1 has launched when the first kernel starts. The second could be either's. */
static void test_sorted_ranks(void)
{
    g_autoptr(WhyCapture) capture = why_test_load("[" LAUNCH(1, 0) WORK(10, one, 1, 30) LAUNCH(2, 2)
                                                      WORK(11, two, 4, 36) WAIT(1, 6, 35));
    g_autofree char *edges = why_test_dup_edges(capture);
    g_assert_true(g_str_has_prefix(edges, "cudaLaunchKernel@0>one@1") && !strstr(edges, "two"));
    why_assert_text(why_test_dup_queue_waits(capture), "1:6-41<7@31?");
    why_assert_text(why_test_dup_report(capture), "unknown-rank=1");
}

/* Each rank waits for its own autograd thread, and its flow stays in it. */
static void test_backward_in_ranks(void)
{
#define FLOW(ph, rank, tid, ts)                                                                    \
    "{'ph':'" #ph "','cat':'fwdbwd','id':1,'bp':'e','pid':" #rank ",'tid':" #tid ",'ts':" #ts "},"
#define PASSES(rank, worker, ts, back)                                                             \
    RECORD(rank, rank, cpu_op, mm, ts, 2, 0)                                                       \
    RECORD(rank, worker, cpu_op, autograd::engine::evaluate_function, back, 5, 0)                  \
    FLOW(s, rank, rank, ts) FLOW(f, rank, worker, back)
    g_autoptr(WhyCapture) capture = why_test_load("[" PASSES(1, 11, 0, 10) PASSES(2, 12, 1, 12));
    why_assert_text(why_test_dup_queue_waits(capture), "1:10-15<11@15? 2:12-17<12@17?");
    why_assert_text(why_test_dup_edges(capture), "mm@0>autograd::engine::evaluate_function@10 "
                                                 "mm@1>autograd::engine::evaluate_function@12");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/pytorch/waits/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/pytorch/launches", test_launches);
    g_test_add_func("/pytorch/slow-launch", test_slow_launch);
    g_test_add_func("/pytorch/unrecorded-work", test_unrecorded_work);
    g_test_add_func("/pytorch/loaders", test_loaders);
    g_test_add_func("/pytorch/other-kernels", test_other_kernels);
    g_test_add_func("/pytorch/stalled-branch", test_stalled_branch);
    g_test_add_func("/pytorch/memory", test_memory);
    g_test_add_data_func("/pytorch/ranks/own-gpus", "[" RANK_1(10) RANK_2(11), test_merged_ranks);
    g_test_add_data_func("/pytorch/ranks/same-gpu-number", "[" RANK_1(0) RANK_2(0),
                         test_merged_ranks);
    g_test_add_func("/pytorch/ranks/sorted", test_sorted_ranks);
    g_test_add_func("/pytorch/ranks/backward", test_backward_in_ranks);
    return g_test_run();
}

/* The critical path across collectives, in made-up ranks that are worked out by hand. */
#include "why-script.h"

#include "why-load.h"

#define OP " cat=~cpu_op id=1;"
#define NOTE " cat=~user_annotation id=1;"
#define CALL " cat=~cuda_runtime correlation="
#define KERNEL " cat=~kernel device=0 correlation="

/* Thread 1 calls an all-reduce at 10, which gloo's thread 2 runs from 13 to 100. */
#define CALLS_GLOO                                                                                 \
    "0 1 aten::mm dur=10" OP "10 1 c10d::allreduce_ dur=2" OP "13 2 gloo:all_reduce dur=87" NOTE
#define EARLY_RANK CALLS_GLOO "101 1 aten::add dur=4" OP
/* This rank calls it only at 90. */
#define LATE_RANK                                                                                  \
    "0 11 load dur=80" NOTE "80 11 aten::mm dur=10" OP "90 11 c10d::allreduce_ dur=2" OP           \
    "93 12 gloo:all_reduce dur=7" NOTE
#define BEFORE "aten::mm running 0-10, c10d::allreduce_ running 10-12, "
#define AFTER ", Thread 1 running 100-101, aten::add running 101-105"
#define NOT_FOLLOWED BEFORE "Thread 1 blocked 12-100" AFTER
#define FOLLOWED                                                                                   \
    BEFORE "load running 12-80, aten::mm running 80-90, Thread 12 queued 90-93, "                  \
           "Thread 1 blocked 93-100" AFTER

/* Stream 8 runs an all-reduce from 5 to 100, and stream 7 needs its result. */
#define EARLY_GPU(more)                                                                            \
    "0 1 cudaLaunchKernel dur=1" CALL "1; 5 8 ncclDevKernel_AllReduce dur=95 stream=8" more KERNEL \
    "1; 2 1 cudaLaunchKernel dur=1" CALL "2; 101 7 update dur=4 stream=7" KERNEL "2"
#define LATE_GPU(more)                                                                             \
    "0 11 cudaLaunchKernel dur=1" CALL "1; 1 17 backward dur=88 stream=17" KERNEL "1;"             \
    "2 11 cudaLaunchKernel dur=1" CALL                                                             \
    "2; 90 18 ncclDevKernel_AllReduce dur=10 stream=18" more KERNEL "2"
#define GPU_BEFORE "GPU0-Compute8 queued 0-5, "
#define GPU_AFTER "-100, GPU0-Compute7 queued 100-101, update running 101-105"
#define GPU_NOT_FOLLOWED GPU_BEFORE "ncclDevKernel_AllReduce running 5" GPU_AFTER

typedef struct {
    const char *name;
    const char *first;
    /* The other rank, or NULL; top-level members for both; and how far its clock is ahead. */
    const char *second;
    const char *members;
    int skew;
    /* The worker whose path from 0 to 105 is expected. */
    const char *tid;
    const char *path;
} Case;

static const Case cases[] = {
    {"alone", EARLY_RANK, .tid = "1", .path = NOT_FOLLOWED},
    {"late-rank", EARLY_RANK, LATE_RANK, "", 0, "1", FOLLOWED},
    {"caller-resumes-before-the-record-ends",
     CALLS_GLOO "96 1 aten::view dur=1" OP "98 1 aten::add dur=7" OP, LATE_RANK, "", 0, "1",
     BEFORE "load running 12-80, aten::mm running 80-90, Thread 12 queued 90-93, Thread 1 blocked "
            "93-96, aten::view running 96-97, Thread 1 running 97-98, aten::add running 98-105"},
    {"record-ends-between-operators",
     CALLS_GLOO "96 1 aten::view dur=1" OP "101 1 aten::add dur=4" OP, .tid = "1",
     .path = BEFORE "Thread 1 blocked 12-96, aten::view running 96-97, Thread 1 running "
                    "97-101, aten::add running 101-105"},
    {"caller-resumes-long-before", CALLS_GLOO "60 1 aten::add dur=45" OP, .tid = "1",
     .path = BEFORE "Thread 1 running 12-60, aten::add running 60-105"},
    {"own-rank-is-last", EARLY_RANK, "0 12 gloo:all_reduce dur=100" NOTE, "", 0, "1", NOT_FOLLOWED},
    {"other-collective", EARLY_RANK, "93 12 gloo:broadcast dur=7" NOTE, "", 0, "1", NOT_FOLLOWED},
    {"recording-begins-earlier", EARLY_RANK, "1 12 gloo:all_reduce dur=2" NOTE LATE_RANK, "", 0,
     "1", FOLLOWED},
    {"small-skew", EARLY_RANK, LATE_RANK, "", 2, "1",
     BEFORE "load running 12-82, aten::mm running 82-92, Thread 12 queued 92-95, Thread 1 blocked "
            "95-100" AFTER},
    {"large-skew", EARLY_RANK, LATE_RANK, "", 30, "1", NOT_FOLLOWED},
    {"one-host-has-no-skew", EARLY_RANK, LATE_RANK, "'host_name':'a',", 500, "1", NOT_FOLLOWED},
    {"late-rank-may-wait-for-a-third", EARLY_RANK,
     "20 11 c10d::allreduce_ dur=2" OP "23 12 gloo:all_reduce dur=77" NOTE,
     "'distributedInfo':{'world_size':3},", 0, "1", NOT_FOLLOWED},
    {"late-rank-of-three", EARLY_RANK, LATE_RANK, "'distributedInfo':{'world_size':3},", 0, "1",
     FOLLOWED},
    {"caller-computes", CALLS_GLOO "12 1 aten::conv dur=93" OP, .tid = "1",
     .path = BEFORE "aten::conv running 12-105"},
    {"caller-waits-later", CALLS_GLOO "12 1 aten::conv dur=8" OP "101 1 aten::add dur=4" OP,
     .tid = "1", .path = BEFORE "aten::conv running 12-20, Thread 1 blocked 20-100" AFTER},
    {"caller-is-busy-in-python", CALLS_GLOO "12 1 aten::conv dur=8" OP "900 1 aten::add dur=4" OP,
     .tid = "1", .path = BEFORE "aten::conv running 12-20, Thread 1 running 20-105"},
    {"operator-that-waits", CALLS_GLOO "12 1 _c10d_functional::wait_tensor dur=93" OP, .tid = "1",
     .path = BEFORE
     "_c10d_functional::wait_tensor blocked 12-100, _c10d_functional::wait_tensor running 100-105"},
    {"gpu-alone", EARLY_GPU(""), .tid = "7", .path = GPU_NOT_FOLLOWED},
    {"gpu-late-rank", EARLY_GPU(" Seq=4"), LATE_GPU(" Seq=4"), "", 0, "7",
     GPU_BEFORE "backward running 5-89, GPU0-Compute18 queued 89-90, ncclDevKernel_AllReduce "
                "running 90" GPU_AFTER},
    {"gpu-other-sequence", EARLY_GPU(" Seq=4"), LATE_GPU(" Seq=5"), "", 0, "7", GPU_NOT_FOLLOWED},
};

static GFile *new_rank_file(const char *name, const char *members, const char *script)
{
    g_autofree char *events = why_script_dup_json(script);
    g_autofree char *json = g_strdup_printf("{%s'traceEvents':%s}", members, events);
    g_autofree char *path = why_test_dup_json_file(name, json);
    return g_file_new_for_path(path);
}

static WhyCapture *load_ranks(const Case *each)
{
    if (!each->second)
        return why_script_load(each->first);
    g_autoptr(GFile) first = new_rank_file("first.json", each->members, each->first);
    g_autoptr(GFile) second = new_rank_file("second.json", each->members, each->second);
    const WhyInput inputs[] = {{.file = first, .name = "first"},
                               {.file = second, .name = "second", .offset = US(each->skew)}};
    return why_load(inputs, G_N_ELEMENTS(inputs), NULL, NULL, NULL);
}

static void test_case(const void *data)
{
    const Case *each = data;
    g_autoptr(WhyCapture) capture = load_ranks(each);
    why_test_assert_sound(capture);
    const WhySubject subject = {US_RANGE(0, 105), why_test_track(capture, each->tid),
                                .task = WHY_NONE};
    why_assert_text(why_test_dup_path(capture, subject), each->path);
}

static void test_what_is_awaited(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(EARLY_RANK);
    const WhyWait *wait = why_slice_wait(
        capture, why_track_slice_at(capture, why_test_track(capture, "1"), WHY_TIER_TASKS, US(50)));
    g_assert_cmpint(wait->awaits, ==, WHY_AWAITS_RANKS);
    g_assert_cmpstr(why_capture_text(capture, wait->name), ==, "gloo:all_reduce");

    g_autoptr(WhyCapture) gpu = why_script_load(EARLY_GPU(""));
    g_assert_cmpint(
        why_slice_label(gpu, why_test_find(gpu, "ncclDevKernel_AllReduce"))->code.awaits, ==,
        WHY_AWAITS_RANKS);
    g_assert_cmpint(why_slice_label(gpu, why_test_find(gpu, "update"))->code.awaits, ==,
                    WHY_AWAITS_NOTHING);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/collectives/path/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/collectives/what-is-awaited", test_what_is_awaited);
    return g_test_run();
}

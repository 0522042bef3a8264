/* The steps of PyTorch, its inference servers and JAX, made up and worked out by hand. */
#include "why-script.h"

#define NOTE " cat=~user_annotation id=1;"
#define LAUNCH " 1 cudaLaunchKernel dur=1 cat=~cuda_runtime correlation="
#define KERNEL " cat=~kernel stream=7 correlation="
#define PREFILL "execute_context_1(90)_generation_0(0)"
#define DECODE "execute_context_0(0)_generation_1(1)"

typedef struct {
    const char *name;
    const char *script;
    /* Each series with its frames. The first is the default. */
    const char *series;
} Case;

static const Case cases[] = {
    {"vllm-waits-for-requests",
     "0 1 " PREFILL " dur=10" NOTE "15 1 " DECODE " dur=5" NOTE "90 1 " PREFILL " dur=10" NOTE,
     "execute_context: 0-15 15-20 90-100"},
    {"vllm-behind-unrecorded-work",
     "0 1 " DECODE " dur=5" NOTE "1" LAUNCH "1; 30 7 gemm dur=20" KERNEL "1",
     "execute_context (GPU): 30-50 execute_context: 0-5"},
    {"older-vllm", "0 1 execute_new_2_cached_0 dur=5" NOTE "8 1 execute_new_0_cached_2 dur=5" NOTE,
     "execute_new: 0-8 8-13"},
    {"sglang",
     "0 1 step[DECODE~bs=3] dur=5" NOTE "8 1 step[DECODE~bs=2] dur=5" NOTE
     "50 1 step[EXTEND~bs=1~toks=9] dur=7" NOTE
     "1 7 step[DECODE~bs=3] dur=2 cat=~gpu_user_annotation id=1",
     "step: 0-8 8-13 50-57"},
    {"python-stack",
     "0 1 vllm/v1/worker/gpu_worker.py(7):~execute_model dur=5 cat=~python_function id=1",
     "execute_model: 0-5"},
    {"two-optimizers",
     "0 1 Optimizer.step#SGD.step dur=2" NOTE "5 1 Optimizer.step#Adam.step dur=2" NOTE
     "10 1 Optimizer.step#SGD.step dur=2" NOTE "15 1 Optimizer.step#Adam.step dur=2" NOTE
     "40 1 Optimizer.step#SGD.step dur=3" NOTE,
     "Optimizer.step: 2-12 12-43"},
    {"schedule-comes-first",
     "0 1 ProfilerStep#1 dur=20" NOTE "1 1 Optimizer.step#SGD.step dur=2" NOTE
     "9 1 Optimizer.step#SGD.step dur=2" NOTE,
     "ProfilerStep: 0-20"},
    {"first-step-behind-recorded-work",
     "0 1 ProfilerStep#1 dur=30" NOTE "0 7 earlier dur=20" KERNEL "1; 1" LAUNCH
     "2; 21 7 gemm dur=29" KERNEL "2",
     "ProfilerStep (GPU): 20-50 ProfilerStep: 0-30"},
};

static char *dup_series(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < capture->frame_series.len; i++) {
        g_autofree char *frames = why_test_dup_frames(&capture->frame_series.at[i]);
        why_test_append_word(text, "%s: %s", capture->frame_series.at[i].name, frames);
    }
    return g_string_free(text, FALSE);
}

static void test_case(const void *data)
{
    const Case *each = data;
    g_autoptr(WhyCapture) capture = why_script_load(each->script);
    why_assert_text(dup_series(capture), each->series);
}

/* The second step waits for a kernel that the first one launched. */
static void test_work_of_the_step_before(void)
{
    g_autoptr(WhyCapture) capture =
        why_script_load("0 1 ProfilerStep#1 dur=10" NOTE "1" LAUNCH "1; 3 7 slow dur=87" KERNEL "1;"
                        "10 1 ProfilerStep#2 dur=80" NOTE
                        "10 1 cudaStreamSynchronize dur=80 cat=~cuda_runtime correlation=2");
    why_assert_text(
        why_test_dup_path(capture, why_subject_of_frame(&capture->frame_series.at[0].frames[1])),
        "slow running 10-90");
}

static void test_steps_share_a_key(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(cases[0].script);
    g_assert_cmpuint(why_slice_label(capture, why_test_find(capture, PREFILL))->key, ==,
                     why_slice_label(capture, why_test_find(capture, DECODE))->key);
}

#define NAME(kind, pid, tid, name)                                                                 \
    "{'ph':'M','name':'" #kind "_name','pid':" #pid ",'tid':" #tid ",'args':{'name':'" name "'}},"
#define SLICE(pid, tid, name, ts, dur, args)                                                       \
    "{'ph':'X','pid':" #pid ",'tid':" #tid ",'name':'" name "','ts':" #ts ",'dur':" #dur           \
    ",'args':{" args "}},"
#define HOST                                                                                       \
    NAME(process, 7, 0, "/host:CPU")                                                               \
    SLICE(7, 1, "train", 0, 5, "'step_num':'0'")                                                   \
    SLICE(7, 1, "load", 5, 3, "") SLICE(7, 1, "train", 8, 2, "'step_num':'1'")
#define DEVICE                                                                                     \
    NAME(process, 3, 0, "/device:TPU:0")                                                           \
    NAME(thread, 3, 1, "Steps")                                                                    \
    NAME(thread, 3, 2, "XLA Ops")                                                                  \
    SLICE(3, 1, "0", 2, 40, "") SLICE(3, 1, "1", 45, 40, "") SLICE(3, 2, "fusion", 2, 40, "")

static void test_jax(void)
{
    g_autoptr(WhyCapture) host = why_test_load("[" HOST);
    why_assert_text(dup_series(host), "Steps: 0-5 5-10");
    g_autoptr(WhyCapture) both = why_test_load("[" HOST DEVICE);
    why_assert_text(dup_series(both), "Steps (device): 2-42 42-85 Steps: 0-5 5-10");
    why_assert_text(
        why_test_dup_path(both, why_subject_of_frame(&both->frame_series.at[1].frames[0])),
        "train running 0-2, fusion running 2-5");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/ml-steps/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/ml-steps/share-a-key", test_steps_share_a_key);
    g_test_add_func("/ml-steps/work-of-the-step-before", test_work_of_the_step_before);
    g_test_add_func("/ml-steps/jax", test_jax);
    return g_test_run();
}

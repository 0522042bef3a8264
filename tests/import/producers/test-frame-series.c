/* The frames that are found in the captures of Chromium and PyTorch. */
#include "why-script.h"

/* The sample's page blocks for 70 ms every 30th frame, 12 times in all. The other figures come from
 * a separate script. */
static void test_chromium(void)
{
    g_autofree char *path = why_test_dup_sample_path();
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    const WhyFrameSeries *main_frames = &capture->frame_series.at[0];
    g_assert_cmpstr(why_track_name(capture, main_frames->frames[0].subject), ==, "CrRendererMain");
    g_assert_cmpint((main_frames->median + 5000) / 10000, ==, 1665);
    g_assert_cmpint(main_frames->budget, ==, 16666000);
    int stalls = 0;
    for (uint32_t i = 0; i < main_frames->len; i++)
        stalls += why_frame_duration(&main_frames->frames[i]) >= 70 * WHY_MILLISECOND &&
                  main_frames->frames[i].status == WHY_FRAME_LATE;
    g_assert_cmpint(stalls, ==, 12);

    g_assert_cmpstr(capture->frame_series.at[1].name, ==, "PipelineReporter");
    g_assert_cmpuint(capture->frame_series.at[1].len, ==, 447);
    g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_UNBOUND_FLOW].count, ==, 0);
}

static void test_forked_reporters(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(
        "[{'ph':'b','name':'PipelineReporter','id':1,'ts':0,'args':{'chrome_frame_reporter':{'"
        "frame_sequence':1}}},{'ph':'e','id':1,'ts':10},"
        "{'ph':'b','name':'PipelineReporter','id':2,'ts':0,'args':{'chrome_frame_reporter':{'frame_"
        "sequence':1,'state':'STATE_DROPPED'}}},{'ph':'e','id':2,'ts':25},"
        "{'ph':'b','name':'PipelineReporter','id':1,'ts':16,'args':{'chrome_frame_reporter':{'"
        "frame_sequence':2}}},{'ph':'e','id':1,'ts':20}]");
    const WhyFrameSeries *series = &capture->frame_series.at[0];
    why_assert_text(why_test_dup_frames(series), "0-25 16-20");
    g_assert_true(series->frames[0].status == WHY_FRAME_DROPPED &&
                  series->frames[1].status == WHY_FRAME_NORMAL);
}

#define STEP(number, start, kernel_start, kernel_length)                                           \
    "{'ph':'X','cat':'user_annotation','name':'ProfilerStep#" #number "','pid':9,'ts':" #start     \
    ",'dur':10},"                                                                                  \
    "{'ph':'X','cat':'cuda_runtime','name':'launch','pid':9,'ts':" #start                          \
    ",'dur':1,'args':{'correlation':" #number "}},"                                                \
    "{'ph':'X','cat':'gpu_user_annotation','name':'ProfilerStep#" #number                          \
    "','tid':7,'ts':" #kernel_start ",'dur':" #kernel_length "},"                                  \
    "{'ph':'X','cat':'kernel','name':'k','tid':7,'ts':" #kernel_start ",'dur':" #kernel_length     \
    ",'args':{'stream':7,'correlation':" #number "}},"

static void test_pytorch(void)
{
    g_autoptr(WhyCapture) gpu_bound = why_test_load("[" STEP(1, 0, 2, 18) STEP(2, 10, 20, 18));
    why_assert_text(why_test_dup_frames(&gpu_bound->frame_series.at[0]), "0-20 20-38");
    why_assert_text(why_test_dup_frames(&gpu_bound->frame_series.at[1]), "0-10 10-20");
    g_assert_cmpstr(why_track_name(gpu_bound, gpu_bound->frame_series.at[0].frames[0].subject), ==,
                    "GPU0-Compute7");

    g_autoptr(WhyCapture) cpu_bound = why_test_load("[" STEP(1, 0, 9, 2) STEP(2, 10, 19, 2));
    why_assert_text(why_test_dup_frames(&cpu_bound->frame_series.at[0]), "0-10 10-20");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/frame-series/chromium", test_chromium);
    g_test_add_func("/frame-series/forked-reporters", test_forked_reporters);
    g_test_add_func("/frame-series/pytorch", test_pytorch);
    return g_test_run();
}

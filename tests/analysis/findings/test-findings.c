/* The findings of made-up loops, whose figures were worked out by hand. */
#include "why-loop.h"
#include "why-plan.h"
#include "why-run.h"

#include "why-load.h"
#include "why-ranking.h"

/* A line for each finding: its kind, the time lost, its frames and its sentence. */
static char *dup_findings(WhyLoop *loop, int budget)
{
    g_autoptr(WhyCapture) capture = why_loop_load(loop);
    const WhyFrameSeries *series = capture->frame_series.at;
    g_autoptr(WhyUsual) usual = why_usual_new(capture, series, NULL, NULL);
    g_autoptr(WhyFindings) findings =
        why_findings_new(capture, series, usual, US(budget), WHY_FINDINGS_OF_CAPTURE, NULL, NULL);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < findings->list->len; i++) {
        const WhyFinding *finding = &g_array_index(findings->list, WhyFinding, i);
        g_string_append_printf(text, "%s %g %u: %s\n", why_finding_kind_get_id(finding->kind),
                               why_test_us(finding->lost), finding->frames->len, finding->sentence);
    }
    return g_string_free(text, FALSE);
}

static void add_plain(WhyLoop *loop)
{
    why_loop_add(loop, 100, "0 1 Update dur=60; 60 1 Draw dur=40");
}

#define PLAIN_BOUND                                                                                \
    "The usual frame of 100 µs is bound by the work of Thread 1. "                                \
    "Its largest parts are Update (60 µs) and Draw (40 µs)."

static void test_healthy(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 20; frame++)
        add_plain(&loop);
    why_assert_text(dup_findings(&loop, 0), "bound 0 0: Nothing stands out. " PLAIN_BOUND "\n");
}

static void add_hitchy(WhyLoop *loop)
{
    for (int frame = 0; frame < 40; frame++) {
        if (frame % 10 == 5)
            why_loop_add(loop, 200 + frame,
                         "0 1 Update dur=60; 60 1 Draw dur=40; 100 1 Save dur=%d", 100 + frame);
        else if (frame == 12)
            why_loop_add(loop, 700, "0 1 Update dur=660; 660 1 Draw dur=40");
        else
            add_plain(loop);
    }
}

static void test_hitches_by_cause(void)
{
    WhyLoop loop = {0};
    add_hitchy(&loop);
    why_assert_text(dup_findings(&loop, 0),
                    "hitch 600 1: Frame 12 took 700 µs, 600 µs more than usual: Update took 600 µs "
                    "longer.\n"
                    "hitch 480 4: 4 frames, about one in every 10, lost 480 µs to one cause. The "
                    "worst: Frame 35 took 235 µs, 135 µs more than usual: Save took 135 µs; it "
                    "does not usually run.\n"
                    "bound 0 0: " PLAIN_BOUND "\n");
}

static void test_budget(void)
{
    WhyLoop loop = {0};
    add_hitchy(&loop);
    g_autofree char *roomy = dup_findings(&loop, 300);
    why_assert_contains(roomy, "hitch 600 1");
    g_assert_null(strstr(roomy, "Save"));
    add_hitchy(&loop);
    g_autofree char *tight = dup_findings(&loop, 80);
    why_assert_contains(tight,
                        "bound 800 0: " PLAIN_BOUND " It is 20 µs over the budget of 80 µs.");
}

/* Frames that only vary, here evenly from 20 to 180, are no hitches. */
static void test_wide_spread(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 51; frame++) {
        const int length = 20 + 10 * (frame * 7 % 17);
        why_loop_add(&loop, length, "0 1 Update dur=%d", length);
    }
    g_autofree char *findings = dup_findings(&loop, 0);
    g_assert_true(g_str_has_prefix(findings, "bound 0 0:"));
}

/* Each eighth has 5 frames, so the medians are those of frames 2, 7, … 37. */
static void test_growth(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 40; frame++)
        why_loop_add(&loop, 100 + 10 * frame, "0 1 Draw dur=40; 40 1 Decals dur=%d",
                     60 + 10 * frame);
    g_autofree char *findings = dup_findings(&loop, 0);
    g_assert_true(g_str_has_prefix(
        findings, "trend 7000 35: Frames grow steadily over the recording, from 120 µs to 470 µs: "
                  "by the end, Decals took 350 µs longer.\nbound"));
}

/* Most frames are slow, and a hitch among them is still found. */
static void test_step(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 40; frame++) {
        if (frame < 13)
            add_plain(&loop);
        else
            why_loop_add(&loop, frame == 30 ? 900 : 300,
                         "0 1 Update dur=60; 60 1 Draw dur=240; 300 1 Save dur=%d",
                         frame == 30 ? 600 : 0);
    }
    g_autofree char *findings = dup_findings(&loop, 0);
    why_assert_contains(findings, "trend 5400 27: At frame 13, frames rise from 100 µs to 300 µs "
                                  "and stay there: from then on, Draw took 200 µs longer.\n"
                                  "hitch 600 1: Frame 30");
}

static void test_many_causes(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 100; frame++) {
        if (frame % 10 == 0)
            why_loop_add(&loop, 1000 - frame, "0 1 Load%c dur=%d", 'A' + frame / 10, 1000 - frame);
        else
            add_plain(&loop);
    }
    g_autofree char *findings = dup_findings(&loop, 0);
    why_assert_contains(findings, "hitch 2460 3: 3 other frames lost 2.46 ms to 3 lesser causes.");
}

static void test_blind(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 10; frame++)
        why_loop_add(&loop, frame == 4 ? 1100 : 100, "0 1 Update dur=60; %d 1 Draw dur=40",
                     frame == 4 ? 1060 : 60);
    g_autofree char *findings = dup_findings(&loop, 0);
    why_assert_contains(findings, "Thread 1 spent 1 ms on something that is not recorded between "
                                  "Update and Draw.");
    why_assert_contains(findings, "blind 0 0: The capture does not explain 1 ms of the critical "
                                  "path, most of it on Thread 1. To see it, add slices");
}

/* Animation waits 10 for one of two workers, which Streaming holds. */
static void test_pool_bound(void)
{
    static const WhyPlan plans[] = {{6, 5, 10}, {6, 5, 10}, {6, 5, 10}, {6, 5, 10}};
    WhyLoop loop = {g_string_new(NULL), 0};
    g_autofree char *script = why_plan_dup_script(plans, G_N_ELEMENTS(plans));
    g_string_append(loop.script, script);
    g_autofree char *findings = dup_findings(&loop, 0);
    why_assert_contains(findings,
                        "The usual frame of 19 µs is bound by the pool of workers: the "
                        "tasks that it needs are queued for 10 µs. Its 2 workers are busy "
                        "89% of the time, most of all with Streaming.");
}

static void test_paced(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 10; frame++)
        why_loop_add(&loop, 100, "0 1 Update dur=30; 30 1 WaitForVsync dur=70");
    why_assert_text(
        dup_findings(&loop, 0),
        "bound 0 0: Nothing stands out. The usual frame is paced by a timer or vsync: one starts "
        "every 100 µs, and needs 30 µs of that. Its largest part is Update (30 µs).\n");
}

/* Two frames make nothing usual, so their mean is not told of. */
static void test_two_frames(void)
{
    WhyLoop loop = {0};
    why_loop_add(&loop, 10, "0 1 Update dur=10");
    why_loop_add(&loop, 90, "0 1 Update dur=90");
    why_assert_text(dup_findings(&loop, 0), "bound 0 0: Frame 1 (90 µs) is bound by the work of "
                                            "Thread 1. Its largest part is Update (90 µs).\n");
}

static void test_commands(void)
{
    g_autofree char *json = why_plan_dup_json(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    why_assert_contains(why_run_cli("findings - --format json", json).out,
                        "\"lost_ns\": 21500, \"frames\": [1], \"cause\": {\"name\": \"Animation\", "
                        "\"state\": \"queued\"");
    why_assert_contains(why_run_cli("findings - --format csv", json).out,
                        "hitch,21500,1,Animation,");
    const WhyOutcome failed = why_run_cli("check - --budget max=20us", json);
    g_assert_cmpint(failed.status, ==, 1);
    why_assert_contains(failed.out, "Hitch: Frame 1 took 31 µs");
    why_assert_contains(why_run_cli("check - --budget max=20us --format json", json).out,
                        "\"findings\": [\n  {\"kind\": \"hitch\"");
    why_assert_contains(
        why_run_cli("findings -", "[{'ph':'C','name':'A','ts':0,'args':{'n':1}}]").out,
        "Blind spot: The capture shows no work");
}

static void test_mostly_slow(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 41; frame++) {
        if (frame % 2 == 0)
            why_loop_add(&loop, 900, "0 1 Update dur=860; 860 1 Draw dur=40");
        else
            add_plain(&loop);
    }
    g_autofree char *findings = dup_findings(&loop, 0);
    g_assert_null(strstr(findings, "Nothing stands out"));
    why_assert_contains(
        findings, "20 frames take only about 100 µs; against those, Update took 800 µs longer.");
}

/* The hitch is shorter than the frames after the step, and is told against those around it. */
static void test_hitch_before_step(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 40; frame++) {
        if (frame == 5)
            why_loop_add(&loop, 300, "0 1 Update dur=60; 60 1 Draw dur=40; 100 1 Save dur=200");
        else if (frame < 13)
            add_plain(&loop);
        else
            why_loop_add(&loop, 500, "0 1 Update dur=60; 60 1 Draw dur=440");
    }
    g_autofree char *findings = dup_findings(&loop, 0);
    why_assert_contains(
        findings, "hitch 200 1: Frame 5 took 300 µs, 200 µs more than usual: Save took 200 µs");
}

/* A frame starts every 1000, so one of 190 is in time. */
static void test_pace_without_budget(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 20; frame++) {
        const int length = frame == 7 ? 190 : 100 + frame % 2;
        why_loop_add(&loop, length, "0 1 Update dur=%d", length);
        loop.start += 1000 - length;
    }
    g_autofree char *findings = dup_findings(&loop, 0);
    g_assert_true(g_str_has_prefix(findings, "bound 0 0: Nothing stands out. The usual frame is "
                                             "paced by a timer or vsync: one starts every 1 ms"));
}

/* A line for each finding: its length against the usual, and each share against its own. */
static char *dup_shares(WhyLoop *loop)
{
    g_autoptr(WhyCapture) capture = why_loop_load(loop);
    const WhyFrameSeries *series = capture->frame_series.at;
    g_autoptr(WhyUsual) usual = why_usual_new(capture, series, NULL, NULL);
    g_autoptr(WhyFindings) findings =
        why_findings_new(capture, series, usual, 0, WHY_FINDINGS_OF_CAPTURE, NULL, NULL);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < findings->list->len; i++) {
        const WhyShares *shares = &g_array_index(findings->list, WhyFinding, i).shares;
        g_string_append_printf(text, "%g/%g", why_test_us(shares->duration),
                               why_test_us(shares->usual_duration));
        for (const WhyShare *share = shares->at; share < shares->at + shares->len; share++)
            g_string_append_printf(text, ", %s %g/%g", share->name, why_test_us(share->time),
                                   why_test_us(share->usual));
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

static void test_shares(void)
{
    WhyLoop loop = {0};
    add_hitchy(&loop);
    why_assert_text(dup_shares(&loop), "700/100, Update 660/60\n"
                                       "235/100, Save 135/0\n"
                                       "100/0, Update 60/0, Draw 40/0\n");
}

static char *dup_walk(WhyRanking ranking, uint32_t frame, int direction)
{
    GString *text = g_string_new(NULL);
    while ((frame = why_ranking_step(ranking, frame, direction)) != WHY_NONE)
        g_string_append_printf(text, "%u", frame);
    return g_string_free(text, FALSE);
}

/* The frames take 9, 31, 9, 19, 9, 11, 9 and 9. */
static void test_ranking(void)
{
    g_autoptr(WhyCapture) capture = why_plan_load(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    WhyRanking ranking = {capture->frame_series.at, NULL};
    why_assert_text(dup_walk(ranking, WHY_NONE, 1), "13502467");
    why_assert_text(dup_walk(ranking, 4, -1), "20531");
    g_assert_cmpuint(why_ranking_count_before(ranking, 2), ==, 4);

    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    ranking.chosen = g_array_append_vals(chosen, (uint32_t[]){4, 5}, 2);
    why_assert_text(dup_walk(ranking, WHY_NONE, 1), "54130267");
    why_assert_text(dup_walk(ranking, 3, -1), "145");
}

/* A step takes 100, of which loading takes 10 on rank 0 and 50 on rank 1. In a step whose character
 * in `late` is a rank's digit, that rank loads for 850 and the step takes 900. */
static GFile *new_rank_file(int rank, const char *late)
{
    g_autoptr(GString) script = g_string_new(NULL);
    const int tid = 10 * rank + 1;
    for (int step = 0, start = 0; late[step]; step++) {
        const int length = late[step] == '-' ? 100 : 900;
        const int load = late[step] == '0' + rank ? 850 : 10 + 40 * rank;
        g_string_append_printf(script,
                               "%d %d ProfilerStep#%d dur=%d cat=~user_annotation id=1;"
                               "%d %d load dur=%d cat=~user_annotation id=1;"
                               "%d %d c10d::allreduce_ dur=2 cat=~cpu_op id=1;"
                               "%d %d gloo:all_reduce dur=%d cat=~user_annotation id=1;"
                               "%d %d aten::add dur=4 cat=~cpu_op id=1;",
                               start, tid, step + 3, length, start, tid, load, start + load, tid,
                               start + load + 3, tid + 1, length - load - 8, start + length - 4,
                               tid);
        start += length;
    }
    g_autofree char *events = why_script_dup_json(script->str);
    g_autofree char *json =
        g_strdup_printf("{'distributedInfo':{'rank':%d},'traceEvents':%s}", rank, events);
    g_autofree char *path = why_test_dup_json_file(rank == 0 ? "a.json" : "b.json", json);
    return g_file_new_for_path(path);
}

/* The first finding's count of frames, its rank and its sentence. */
static char *dup_straggler(const char *late)
{
    g_autoptr(GFile) first = new_rank_file(0, late);
    g_autoptr(GFile) second = new_rank_file(1, late);
    const WhyInput inputs[] = {{.file = first, .name = "a"}, {.file = second, .name = "b"}};
    g_autoptr(WhyCapture) capture = why_load(inputs, G_N_ELEMENTS(inputs), NULL, NULL, NULL);
    const WhyFrameSeries *series = capture->frame_series.at;
    g_autoptr(WhyUsual) usual = why_usual_new(capture, series, NULL, NULL);
    g_autoptr(WhyFindings) findings =
        why_findings_new(capture, series, usual, 0, WHY_FINDINGS_OF_CAPTURE, NULL, NULL);
    const WhyFinding *finding = &g_array_index(findings->list, WhyFinding, 0);
    return g_strdup_printf("%u [%s] %s", finding->frames->len,
                           why_capture_text(capture, finding->rank), finding->sentence);
}

static void test_straggler(void)
{
    g_autofree char *one = dup_straggler("--1--1----");
    why_assert_contains(
        one, "2 [rank 1] 2 frames lost 1.6 ms to one cause. The worst: Frame 2 "
             "(ProfilerStep#5) took 900 µs, 800 µs more than usual: rank 0 waited for rank 1");
    g_autofree char *both = dup_straggler("--1--0----");
    why_assert_contains(both, "2 [] 2 frames");
}

/* Two instances of a template. */
static void test_parts_of_one_name(void)
{
    WhyLoop loop = {0};
    for (int frame = 0; frame < 5; frame++)
        why_loop_add(
            &loop, 100,
            "0 1 Draw dur=45; 45 1 ns::Sort<int>(int) dur=30; 75 1 ns::Sort<char>(char) dur=25");
    why_assert_text(dup_shares(&loop), "100/0, ns::Sort 55/0, Draw 45/0\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/findings/healthy", test_healthy);
    g_test_add_func("/findings/hitches-by-cause", test_hitches_by_cause);
    g_test_add_func("/findings/budget", test_budget);
    g_test_add_func("/findings/wide-spread", test_wide_spread);
    g_test_add_func("/findings/growth", test_growth);
    g_test_add_func("/findings/step", test_step);
    g_test_add_func("/findings/many-causes", test_many_causes);
    g_test_add_func("/findings/blind", test_blind);
    g_test_add_func("/findings/pool-bound", test_pool_bound);
    g_test_add_func("/findings/paced", test_paced);
    g_test_add_func("/findings/two-frames", test_two_frames);
    g_test_add_func("/findings/commands", test_commands);
    g_test_add_func("/findings/mostly-slow", test_mostly_slow);
    g_test_add_func("/findings/hitch-before-step", test_hitch_before_step);
    g_test_add_func("/findings/pace-without-budget", test_pace_without_budget);
    g_test_add_func("/findings/shares", test_shares);
    g_test_add_func("/findings/ranking", test_ranking);
    g_test_add_func("/findings/straggler", test_straggler);
    g_test_add_func("/findings/parts-of-one-name", test_parts_of_one_name);
    return g_test_run();
}

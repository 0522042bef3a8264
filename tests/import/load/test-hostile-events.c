/* Task and GPU events that no program should write. Each gives a sound capture that can be
 * analysed. The large ones take quadratic time, or the C stack, if handled in the obvious way. */
#include "why-script.h"

#include "why-arrows.h"
#include "why-error.h"
#include "why-occupants.h"
#include "why-passes.h"

enum { MANY = 100000, SAMPLES = 40 };

static void check_arrows(const WhyCapture *capture, WhySliceId slice, WhyTaskId task)
{
    WhyArrows arrows;
    why_arrows_find(capture, slice, task, (WhyArrowChoice){.all_depths = true}, &arrows);
    for (uint32_t i = 0; i < 2 * arrows.len; i++) {
        const WhyEdgeEnd *end = &arrows.at[i / 2].ends[i % 2];
        g_assert_true(end->track < capture->tracks.len);
        g_assert_true(end->time >= 0 && end->time <= capture->duration);
        g_assert_true(end->slice == WHY_NONE || why_slice_track(capture, end->slice) == end->track);
    }
}

static void check_passes(const WhyCapture *capture, WhyTrackId queue, WhyRange range)
{
    g_autoptr(WhyPassTree) tree = why_pass_tree_new();
    g_assert_true(why_pass_tree_add(tree, capture, queue, range, NULL, NULL));
    for (size_t i = 0; i < tree->rows.len; i++) {
        const WhyGpuSplit *own = &tree->rows.at[i].own.time;
        g_assert_true(own->busy >= 0 && own->wait >= 0 && own->idle >= 0);
    }
}

static void check_analyses(const WhyCapture *capture)
{
    const uint32_t tasks = (uint32_t)capture->tasks.list.len;
    for (WhyTaskId task = 0; task < tasks; task += tasks / SAMPLES + 1) {
        check_arrows(capture, why_task(capture, task)->slice, task);
        const WhyOccupants occupants = why_task_occupants(capture, task);
        g_assert_true(occupants.busy >= 0 && occupants.busy <= occupants.available);
    }
    for (WhySliceId slice = 0; slice < capture->slices.len;
         slice += capture->slices.len / SAMPLES + 1)
        check_arrows(capture, slice, WHY_NONE);
    for (size_t i = 0; i < capture->waits.len; i++) {
        const WhyWait *wait = &capture->waits.at[i];
        const WhyTaskId blocker = wait->blocker;
        g_assert_true(blocker == WHY_NONE || blocker < tasks);
        g_assert_true(wait->range.start >= 0 && wait->range.start <= wait->range.end);
    }
    for (size_t i = 0; i < MIN(capture->queues.len, SAMPLES); i++)
        check_passes(capture, capture->queues.at[i], WHY_RANGE_ALL);
    for (size_t i = 0; i < capture->frame_series.len; i++) {
        const WhyFrameSeries *series = &capture->frame_series.at[i];
        for (uint32_t frame = 0; series->gpu_times && frame < series->len; frame++)
            g_assert_true(series->gpu_times[frame] >= 0 ||
                          series->gpu_times[frame] == WHY_TIME_NONE);
    }
}

static WhyCapture *load(const char *script)
{
    WhyCapture *capture = why_script_load(script);
    check_analyses(capture);
    return capture;
}

/* Repeats a script, with "#" for the number of the round and "^" for that of the next. */
static WhyCapture *load_repeated(const char *pattern, int count, const char *ending)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int round = 0; round < count; round++) {
        for (const char *at = pattern; *at; at++) {
            if (*at == '#' || *at == '^')
                g_string_append_printf(script, "%d", round + (*at == '^'));
            else
                g_string_append_c(script, *at);
        }
    }
    return load(g_string_append(script, ending)->str);
}

static void test_cycles(void)
{
    g_autoptr(WhyCapture) capture =
        load_repeated("0 1 task.launched id=#; 0 1 task.depends id=# on=^; 5 2 task.started id=#;"
                      "6 2 task.depends id=^ on=#; 9 2 task.completed id=#;",
                      3, "0 1 task.depends id=2 on=0; 6 2 task.depends id=0 on=2");
    const WhyTaskId first = why_test_task(capture, "0");
    why_assert_text(why_test_dup_relatives(capture, first, WHY_SUBSEQUENTS), "2");
    why_assert_text(why_test_dup_relatives(capture, first, WHY_NESTED), "2");
    why_assert_text(why_test_dup_stamps(capture, first), "(0@1) 0@1 (5@1) 5@2 (9@2) 9@2 -");
}

static void test_many_prerequisites(void)
{
    g_autoptr(WhyCapture) capture =
        load_repeated("0 1 task.depends id=Last on=#; ^ 2 task.completed id=#;", MANY,
                      "0 1 task.launched id=Last; 200000 2 task.started id=Last");
    const WhyTaskId last = why_test_task(capture, "Last");
    g_assert_cmpuint(why_task_relatives(capture, last, WHY_PREREQUISITES).len, ==, MANY);
    g_assert_cmpint(why_task(capture, last)->time[WHY_SCHEDULED], ==, US(MANY));
    g_assert_cmpuint(why_task_blocker(capture, last, WHY_PREREQUISITES), ==,
                     why_test_task(capture, "99999"));
    WhyArrows arrows;
    why_arrows_find(capture, WHY_NONE, last, (WhyArrowChoice){0}, &arrows);
    g_assert_true(arrows.partial && arrows.len > 0);
}

static void test_chain_of_unfinished_tasks(void)
{
    g_autoptr(WhyCapture) capture = load_repeated(
        "# 1 task.started id=#; 0 1 task.depends id=^ on=#; # 1 wait.begin tasks=[^];", MANY, "");
    g_assert_cmpuint(capture->tasks.list.len, ==, MANY + 1);
    g_assert_cmpuint(capture->tracks.at[why_test_track(capture, "1")].row_count, ==, MANY + MANY);
}

/* Every queue waits for the next, and only the last has work. */
static void test_chain_of_queues(void)
{
    g_autoptr(WhyCapture) capture =
        load_repeated("0 # gpu.wait queue=^ value=1; 1 # gpu.signal value=1;", MANY,
                      "2 100000 gpu.begin submitted=0; 9 100000 gpu.end;"
                      "1 100000 gpu.signal value=1");
    const WhyQueue *first = capture->tracks.at[why_test_track(capture, "0")].queue;
    why_assert_text(why_test_dup_split(why_queue_split(first, US_RANGE(0, 9))), "0/9/0");
}

static void test_unbalanced_work_and_passes(void)
{
    g_autoptr(WhyCapture) capture = load_repeated(
        "# 7 gpu.begin; # 7 Pass ph=B draws=1; # 8 gpu.end; # 8 Pass ph=E;", MANY, "");
    const WhyQueue *queue = capture->tracks.at[why_test_track(capture, "7")].queue;
    g_assert_cmpint(why_queue_split(queue, US_RANGE(0, MANY)).busy, ==, US(MANY - 1));
    g_assert_cmpuint(why_queue_draw_counts(queue, WHY_RANGE_ALL).of[WHY_DRAWS], ==, MANY);
    why_assert_text(why_test_dup_report(capture),
                    "stray-end=100000 lone-mark=200000 unfinished=100000");
}

static void test_deep_passes_before_many_frames(void)
{
    g_autoptr(WhyCapture) capture =
        load_repeated("0 7 Pass dur=1; ^0 7 gpu.begin; ^5 7 gpu.end; ^5 7 gpu.frame;", MANY, "");
    const WhyFrameSeries *series = &capture->frame_series.at[0];
    g_assert_cmpuint(series->queue_frame_count, ==, MANY);
    for (uint32_t i = 0; i < series->queue_frame_count; i++)
        check_passes(capture, series->queue_frames[i].queue, series->queue_frames[i].range);
}

static void test_frames_on_every_thread(void)
{
    g_autoptr(WhyCapture) capture =
        load_repeated("0 ^ frame.begin; 9999999 ^ frame.end; #0 0 gpu.begin; #5 0 gpu.end;"
                      "#0 0 gpu.vsync;",
                      MANY, "");
    g_assert_cmpuint(capture->frame_series.len, ==, MANY);
    g_assert_cmpint(capture->frame_series.at[0].gpu_times[0], ==, US(5) * MANY);
    g_assert_cmpint(capture->frame_series.at[MANY - 1].budget, ==, US(10));
}

#define LARGEST "18446744073709551615"

static void test_huge_figures(void)
{
    g_autoptr(WhyCapture) capture = load(
        "0 1 task.launched id=" LARGEST " size=" LARGEST "; 0 1 task.launched id=1e999;"
        "0 7 gpu.queue gpu=" LARGEST " index=" LARGEST
        "; 1 7 gpu.begin submitted=-4611686018427387 by=" LARGEST
        "; 5 7 gpu.end; 2 7 gpu.signal value=" LARGEST "; 3 8 gpu.wait queue=7 value=" LARGEST ";"
        "1 7 A dur=1 draws=" LARGEST "; 3 7 A dur=1 draws=2; 5 7 gpu.frame number=" LARGEST
        " time=1e99;"
        "6 7 gpu.frame");
    const WhyQueue *queue = capture->tracks.at[why_test_track(capture, "7")].queue;
    g_assert_cmpuint(why_task(capture, why_test_task(capture, LARGEST))->size, ==, UINT32_MAX);
    g_assert_cmpuint(why_queue_draw_counts(queue, WHY_RANGE_ALL).of[WHY_DRAWS], ==, UINT64_MAX);
    why_assert_text(why_test_dup_queue_waits(capture), "8:3-5<7@5");
    why_assert_text(why_test_dup_report(capture), "bad-whylate-event=1");
}

#define PICK(words) (words)[g_test_rand_int_range(0, G_N_ELEMENTS(words))]

static char *dup_random_script(int events)
{
    static const char *const names[] = {"task.created",
                                        "task.launched",
                                        "task.scheduled",
                                        "task.started",
                                        "task.finished",
                                        "task.completed",
                                        "task.destroyed",
                                        "task.depends",
                                        "wait.begin",
                                        "wait.end",
                                        "frame.begin",
                                        "frame.end",
                                        "gpu.queue",
                                        "gpu.begin",
                                        "gpu.end",
                                        "gpu.signal",
                                        "gpu.wait",
                                        "gpu.frame",
                                        "gpu.flip",
                                        "gpu.vsync",
                                        "lock.wait",
                                        "lock.acquired",
                                        "lock.abandoned",
                                        "lock.released",
                                        "Pass dur=2",
                                        "Pass dur=7",
                                        "Pass ph=B",
                                        "Pass ph=E",
                                        "kernel dur=3 cat=~kernel",
                                        "cudaMemcpy dur=9 cat=~cuda_runtime",
                                        "cudaDeviceSynchronize dur=9 cat=~cuda_runtime",
                                        "Stream~Wait~Event dur=1 cat=~cuda_sync",
                                        "Stream~Sync dur=1 cat=~cuda_sync",
                                        "ProfilerStep#1 dur=5 cat=~user_annotation"};
    static const char *const keys[] = {"id",
                                       "on",
                                       "tasks",
                                       "queue",
                                       "value",
                                       "submitted",
                                       "by",
                                       "number",
                                       "time",
                                       "size",
                                       "pinned",
                                       "shared",
                                       "lock",
                                       "holder",
                                       "draws",
                                       "correlation",
                                       "wait_on_stream",
                                       "wait_on_cuda_event_record_corr_id"};
    static const char *const plain[] = {"0", "1", "2", "3"};
    static const char *const odd[] = {
        "-1",   "1.5",  LARGEST, "4611686018427387", "-4611686018427387",
        "null", "true", "Text",  "[1,2,[3]]",        "{'a':1}"};
    static const char *const extremes[] = {"-4611686018427387", "4611686018427370"};
    GString *script = g_string_new(NULL);
    for (int i = 0; i < events; i++) {
        if (g_test_rand_int_range(0, 4 * events) == 0)
            g_string_append(script, PICK(extremes));
        else
            g_string_append_printf(script, "%d", g_test_rand_int_range(0, 20));
        g_string_append_printf(script, " %s %s", PICK(plain), PICK(names));
        for (size_t key = 0; key < G_N_ELEMENTS(keys); key++)
            if (g_test_rand_int_range(0, 4) > 0)
                g_string_append_printf(script, " %s=%s", keys[key],
                                       g_test_rand_int_range(0, 6) ? PICK(plain) : PICK(odd));
        g_string_append_c(script, ';');
    }
    return g_string_free(script, FALSE);
}

static void test_random_events(void)
{
    for (int round = 0; round < 600; round++) {
        g_autofree char *script = dup_random_script(10 + round % 150);
        why_capture_unref(load(script));
    }
}

static void test_every_budget(void)
{
    g_autofree char *script = dup_random_script(150);
    g_autofree char *json = why_script_dup_json(script);
    g_autoptr(WhyCapture) unlimited = why_test_load(json);
    g_autoptr(WhyCapture) capture = NULL;
    for (size_t budget = 1; !capture; budget += 997) {
        g_autoptr(GError) error = NULL;
        capture = why_test_try_bytes(json, strlen(json),
                                     &(WhyLoadOptions){.memory_budget = budget, .block_size = 256},
                                     &error);
        if (!capture)
            g_assert_error(error, WHY_ERROR, WHY_ERROR_NO_MEMORY);
    }
    g_autofree char *whole = why_test_dup_everything(unlimited);
    why_assert_text(why_test_dup_everything(capture), whole);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hostile-events/cycles", test_cycles);
    g_test_add_func("/hostile-events/many-prerequisites", test_many_prerequisites);
    g_test_add_func("/hostile-events/chain-of-unfinished-tasks", test_chain_of_unfinished_tasks);
    g_test_add_func("/hostile-events/chain-of-queues", test_chain_of_queues);
    g_test_add_func("/hostile-events/unbalanced-work-and-passes", test_unbalanced_work_and_passes);
    g_test_add_func("/hostile-events/deep-passes-before-many-frames",
                    test_deep_passes_before_many_frames);
    g_test_add_func("/hostile-events/frames-on-every-thread", test_frames_on_every_thread);
    g_test_add_func("/hostile-events/huge-figures", test_huge_figures);
    g_test_add_func("/hostile-events/random-events", test_random_events);
    g_test_add_func("/hostile-events/every-budget", test_every_budget);
    return g_test_run();
}

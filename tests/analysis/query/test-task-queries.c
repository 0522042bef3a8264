/* Arrows, occupants and lists, on made-up captures whose results were worked out by hand. */
#include "why-script.h"

#include "why-arrows.h"
#include "why-builder.h"
#include "why-finish.h"
#include "why-occupants.h"
#include "why-scope.h"

/* Main launches A, B and C, and waits for B and C. C needs A and B, and B needs Z. N is nested in
 * C. */
static const char graph[] =
    "0 1 Tick dur=5; 0 2 task.started id=Z; 2 2 task.completed id=Z;"
    "1 1 task.launched id=A name=Audio; 3 2 task.started id=A; 10 2 task.completed id=A;"
    "2 1 task.launched id=B name=Bones; 2 1 task.depends id=B on=Z; 6 3 task.started id=B;"
    "20 3 task.completed id=B;"
    "3 1 task.launched id=C name=Cloth; 3 1 task.depends id=C on=A; 3 1 task.depends id=C on=B;"
    "20 3 task.scheduled id=C; 22 2 task.started id=C; 30 2 task.finished id=C;"
    "41 3 task.completed id=C;"
    "24 2 task.launched id=N name=Clothes; 24 2 task.depends id=C on=N; 26 3 task.started id=N;"
    "40 3 task.completed id=N;"
    "6 1 wait.begin tasks=['B','C']; 42 1 wait.end; 43 1 task.launched id=Never name=Late";

#define ONLY(kind) ((WhyArrowChoice){.hidden = ~(1U << (kind))})

/* "A 10@2>22@2" for each arrow: the task at its far end, and both ends. Faint ones are in brackets.
 */
static char *dup_arrows(const WhyCapture *capture, WhySliceId slice, WhyTaskId task,
                        WhyArrowChoice choice)
{
    WhyArrows arrows;
    why_arrows_find(capture, slice, task, choice, &arrows);
    g_assert_false(arrows.partial);
    GString *text = g_string_new(NULL);
    for (const WhyArrow *arrow = arrows.at; arrow < arrows.at + arrows.len; arrow++) {
        const WhyEdgeEnd *ends = arrow->ends;
        why_test_append_task(text, capture, arrow->task);
        why_test_append_word(
            text, arrow->faint ? "(%g@%s>%g@%s)" : "%g@%s>%g@%s", why_test_us(ends[WHY_FROM].time),
            why_capture_text(capture, capture->tracks.at[ends[WHY_FROM].track].tid),
            why_test_us(ends[WHY_TO].time),
            why_capture_text(capture, capture->tracks.at[ends[WHY_TO].track].tid));
    }
    return g_string_free(text, FALSE);
}

static char *dup_task_arrows(const WhyCapture *capture, const char *id, WhyArrowChoice choice)
{
    const WhyTaskId task = why_test_task(capture, id);
    return dup_arrows(capture, why_task(capture, task)->slice, task, choice);
}

static void test_arrows_of_tasks(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(graph);
    WhyArrowChoice prerequisites = ONLY(WHY_ARROW_PREREQUISITE);
    why_assert_text(dup_task_arrows(capture, "C", prerequisites), "B 20@3>22@2 A (10@2>22@2)");
    prerequisites.all_depths = true;
    why_assert_text(dup_task_arrows(capture, "C", prerequisites),
                    "B 20@3>22@2 A (10@2>22@2) Z (2@2>6@3)");
    why_assert_text(dup_task_arrows(capture, "A", ONLY(WHY_ARROW_SUBSEQUENT)), "C 10@2>22@2");
    why_assert_text(dup_task_arrows(capture, "C", ONLY(WHY_ARROW_NESTED)),
                    "N 40@3>41@2 N (24@2>26@3)");
    why_assert_text(dup_task_arrows(capture, "N", ONLY(WHY_ARROW_PARENT)),
                    "C 40@3>41@2 C (24@2>26@3)");
    why_assert_text(dup_task_arrows(capture, "C", ONLY(WHY_ARROW_STAGE)),
                    "- 3@1>20@3 - 20@3>22@2 - 30@2>41@3");
    why_assert_text(dup_task_arrows(capture, "Never", (WhyArrowChoice){0}), "");
}

static void test_arrows_of_slices(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(graph);
    const WhyArrowChoice all = {0};
    why_assert_text(dup_arrows(capture, why_test_find(capture, "Tick"), WHY_NONE, all),
                    "A (1@1>3@2) B (2@1>6@3) C (3@1>22@2)");
    why_assert_text(dup_arrows(capture, capture->waits.at[0].slice, WHY_NONE, all),
                    "C 41@2>42@1 B (20@3>42@1)");

    g_autoptr(WhyCapture) gpu =
        why_script_load("0 1 Submit dur=4; 5 8 gpu.begin submitted=1 by=1; 30 8 gpu.end;"
                        "2 8 gpu.signal value=1; 3 7 gpu.wait queue=8 value=1");
    const WhySliceId work = why_test_find(gpu, "GPU work");
    why_assert_text(dup_arrows(gpu, work, WHY_NONE, ONLY(WHY_ARROW_SUBMIT)), "- 1@1>5@8");
    why_assert_text(dup_arrows(gpu, work, WHY_NONE, ONLY(WHY_ARROW_FENCE)), "- 30@8>30@7");
}

/* "workers busy/available", then each name with its time and count. */
static char *dup_occupants(const WhyCapture *capture, const char *id)
{
    const WhyOccupants occupants = why_task_occupants(capture, why_test_task(capture, id));
    GString *text = g_string_new(NULL);
    why_test_append_word(text, "%u %g/%g", occupants.workers, why_test_us(occupants.busy),
                         why_test_us(occupants.available));
    for (const WhyOccupant *each = occupants.at; each < occupants.at + occupants.len; each++)
        why_test_append_word(text, "%s=%gx%u", why_slice_name(capture, each->longest),
                             why_test_us(each->time), each->count);
    return g_string_free(text, FALSE);
}

#define RUN(id, name, tid, start, end)                                                             \
    "0 1 task.launched id=" #id " name=" #name ";" #start " " #tid " task.started id=" #id         \
    ";" #end " " #tid " task.finished id=" #id ";"

/* Late is queued from 10 to 30. Thread 1 runs a task only while it waits, and so is no worker. */
static void test_occupants(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "10 1 task.launched id=Late; 30 2 task.started id=Late; 31 2 task.finished id=Late;"
        "11 1 wait.begin tasks=['Late']; 32 1 wait.end; 5 4 task.started id=Old;"
        "6 4 task.finished id=Old;" RUN(1, Stream, 2, 5, 18) RUN(2, Stream, 2, 20, 30)
            RUN(3, Bake, 3, 11, 50) RUN(4, Help, 1, 12, 20));
    why_assert_text(dup_occupants(capture, "Late"), "3 37/60 Bake=19x1 Stream=18x2");
    why_assert_text(dup_occupants(capture, "Old"), "0 0/0");
}

static void test_occupants_of_a_named_thread(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "10 1 task.launched id=Late pinned=true; 30 2 task.started id=Late; 5 2 Tick dur=22;"
        "28 2 Log dur=1;" RUN(1, Small, 2, 12, 14) RUN(2, Elsewhere, 3, 0, 40));
    why_assert_text(dup_occupants(capture, "Late"), "1 18/20 Tick=15x1 Small=2x1 Log=1x1");
}

static char *dup_listed(const WhyCapture *capture, WhyList *taken)
{
    g_autoptr(WhyList) list = taken;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < list->items.len; i++)
        why_test_append_task(text, capture, list->items.at[i]);
    return g_string_free(text, FALSE);
}

static void test_task_list(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(graph);
    const WhyScope all = WHY_SCOPE_EVERYTHING;
    why_assert_text(
        dup_listed(capture, why_tasks_list(capture, &all, WHY_TASKS_ALIVE, "CLOTH", NULL, NULL)),
        "C N");
    why_assert_text(
        dup_listed(capture, why_tasks_list(capture, &all, WHY_TASKS_ALIVE, "Z", NULL, NULL)), "Z");

    /* C is launched at 3, scheduled at 20, started at 22, finished at 30 and completed at 41. */
    static const int times[] = {[WHY_TASK_WAITING] = 17,
                                [WHY_TASK_QUEUED] = 2,
                                [WHY_TASK_RUNNING] = 8,
                                [WHY_TASK_NESTED] = 11,
                                [WHY_TASK_TOTAL] = 38};
    for (WhyTaskField field = WHY_TASK_WAITING; field <= WHY_TASK_TOTAL; field++)
        g_assert_cmpint(why_task_get_field(capture, why_test_task(capture, "C"), field), ==,
                        US(times[field]));
    g_assert_cmpint(why_task_get_field(capture, why_test_task(capture, "Never"), WHY_TASK_TOTAL),
                    ==, WHY_TIME_NONE);
}

/* Trace Event JSON has no log. */
static WhyCapture *build_log(void)
{
    static const struct {
        int time;
        WhyLogLevel level;
        const char *category;
        const char *text;
    } lines[] = {{130, WHY_LOG_ERROR, "Net", "lost"},
                 {100, WHY_LOG_INFO, "Core", "began"},
                 {120, WHY_LOG_WARNING, "Core", "internet"}};
    g_autoptr(WhyBuilder) builder = why_builder_new(why_memory_new(0), NULL);
    g_assert_true(why_builder_begin_source(builder, "log", "test", 0, NULL));
    WhyStrings *strings = why_builder_get_strings(builder);
    const WhyId one = {1, WHY_ID_DECIMAL};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        const WhyLogLine line = {
            US(lines[i].time),
            why_builder_thread(builder, why_builder_process(builder, one), one),
            why_strings_add_printf(strings, "%s", lines[i].text),
            why_strings_add_printf(strings, "%s", lines[i].category),
            WHY_STR_EMPTY,
            lines[i].level};
        g_assert_true(why_builder_cover(builder, line.time, 0) &&
                      why_builder_add_log_line(builder, &line));
    }
    return why_builder_finish(builder);
}

static char *dup_log(const WhyCapture *capture, WhyRange range, WhyLogLevel level,
                     const char *wanted)
{
    g_autoptr(WhyList) list =
        why_log_list(capture, &(WhyScope){.range = range}, level, wanted, NULL, NULL);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < list->items.len; i++)
        why_test_append_word(text, "%s",
                             why_capture_text(capture, capture->log.at[list->items.at[i]].text));
    return g_string_free(text, FALSE);
}

static void test_log_list(void)
{
    g_autoptr(WhyCapture) capture = build_log();
    why_assert_text(dup_log(capture, WHY_RANGE_ALL, WHY_LOG_VERBOSE, ""), "began internet lost");
    why_assert_text(dup_log(capture, WHY_RANGE_ALL, WHY_LOG_ERROR, ""), "lost");
    why_assert_text(dup_log(capture, WHY_RANGE_ALL, WHY_LOG_VERBOSE, "NET"), "internet lost");
    why_assert_text(dup_log(capture, US_RANGE(1, 20), WHY_LOG_VERBOSE, ""), "internet");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/task-queries/arrows-of-tasks", test_arrows_of_tasks);
    g_test_add_func("/task-queries/arrows-of-slices", test_arrows_of_slices);
    g_test_add_func("/task-queries/occupants", test_occupants);
    g_test_add_func("/task-queries/occupants-of-a-named-thread", test_occupants_of_a_named_thread);
    g_test_add_func("/task-queries/task-list", test_task_list);
    g_test_add_func("/task-queries/log-list", test_log_list);
    return g_test_run();
}

/* A path must not change with the depth of a stack, or with the length of a chain of waits. */
#include "why-script.h"

#define DEEP 700

/* Main waits for Outer, which runs Inner while it waits for that and for Far. Then a flow wakes it.
 */
static const char program[] =
    "0 1 Tick dur=60; 0 1 task.launched id=1 name=Outer; 2 1 wait.begin tasks=[1]; 52 1 wait.end;"
    "5 2 task.started id=1; 6 2 Prepare dur=3; 10 2 task.launched id=2 name=Inner;"
    "10 2 task.launched id=3 name=Far; 11 2 wait.begin tasks=[2,3]; 12 2 task.started id=2;"
    "20 2 task.completed id=2; 15 3 task.started id=3; 40 3 task.completed id=3; 42 2 wait.end;"
    "50 2 task.completed id=1; 55 3 Decode dur=20; 70 3 Post ph=~s flow=1 cat=C;"
    "80 1 Show dur=20; 80 1 Post ph=~f flow=1 cat=C;";

static void test_same_path_when_deep(void)
{
    g_autoptr(GString) script = g_string_new(program);
    for (int tid = 1; tid <= 3; tid++)
        for (int level = 0; level < DEEP; level++)
            g_string_append_printf(
                script, "%d %d Later dur=%d; %d %d task.started id=%d; %d %d task.completed id=%d;",
                1000 + level, tid, 2 * (DEEP - level), 1000 + level, tid, tid * 1000 + level,
                1000 + 2 * DEEP - level, tid, tid * 1000 + level);
    const char *const scripts[] = {program, script->str};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_autoptr(WhyCapture) capture = why_script_load(scripts[i]);
        g_assert_cmpint(capture->tracks.at[1].tier_indexes[WHY_TIER_TASKS] != NULL, ==, i);
        why_assert_text(
            why_test_dup_path(capture, (WhySubject){US_RANGE(0, 100), 0, .task = WHY_NONE}),
            "Tick running 0-2, Outer queued 2-5, Outer running 5-11, Far queued 11-15, Far running "
            "15-40, Outer queued 40-42, Outer running 42-50, Tick queued 50-52, Tick running "
            "52-60, "
            "Decode running 60-70, Thread 1 queued 70-80, Show running 80-100");
    }
}

typedef enum { BY_PREREQUISITE, BY_LAUNCH, BY_NESTING, LINKS } Link;

/* Main waits for a chain of tasks, of which task N runs from 10 N + 2 to 10 N + 9. */
static WhyCapture *load_chain(Link link)
{
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script, "0 1 wait.begin tasks=[%d]; %d 1 wait.end;",
                    link == BY_NESTING ? 0 : DEEP - 1, 10 * DEEP + 5);
    for (int id = 0; id < DEEP; id++) {
        const bool by_previous = link != BY_PREREQUISITE && id > 0;
        g_string_append_printf(script,
                               "%d %d task.launched id=%d name=Step; %d 2 task.started id=%d;"
                               "%d 2 task.finished id=%d; %d 2 task.completed id=%d;",
                               by_previous ? 10 * id - 1 : 0, by_previous ? 2 : 3, id, 10 * id + 2,
                               id, 10 * id + 9, id,
                               link == BY_NESTING ? 10 * DEEP - 1 : 10 * id + 9, id);
        if (id > 0 && link != BY_LAUNCH)
            g_string_append_printf(script, "%d %d task.depends id=%d on=%d;",
                                   by_previous ? 10 * id - 1 : 0, by_previous ? 2 : 3,
                                   id - (link == BY_NESTING), id - (link != BY_NESTING));
    }
    return why_script_load(script->str);
}

/* One path serves all windows, in no order, so what it remembers must hold for each. */
static void test_chains(void)
{
    for (Link link = 0; link < LINKS; link++) {
        g_autoptr(WhyCapture) capture = load_chain(link);
        g_autoptr(WhyPath) path = why_path_new();
        for (int round = 0; round < 3 * DEEP; round++) {
            const int id = round < DEEP - 1 ? round + 1 : g_test_rand_int_range(1, DEEP);
            const WhySubject subject = {{id * US(10), id * US(10) + US(8)}, 0, .task = WHY_NONE};
            g_assert_true(why_path_find(path, capture, subject, NULL, NULL));
            g_assert_cmpuint(path->intervals.len, ==, 2);
            for (uint32_t i = 0; i < 2; i++) {
                const WhyInterval *interval = &path->intervals.at[i];
                g_assert_cmpuint(why_task(capture, interval->task)->id.value, ==, id);
                g_assert_cmpint(interval->state, ==, i == 0 ? WHY_PATH_QUEUED : WHY_PATH_RUNNING);
            }
        }
        /* A level is a wait that was entered. Without skipping, there are hundreds for a window. */
        g_assert_cmpuint(path->walk.level_count, <, (uint64_t)5 * 3 * DEEP);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/deep-paths/same-path-when-deep", test_same_path_when_deep);
    g_test_add_func("/deep-paths/chains", test_chains);
    return g_test_run();
}

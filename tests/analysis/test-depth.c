/* Answers must not change with the depth of a stack, or with the length of a chain of waits. */
#include "why-script.h"

#include "why-explanation.h"
#include "why-what-if.h"

#define DEEP 700

static WhySliceId find_innermost(const WhyCapture *capture, WhyTime time)
{
    WhySliceId found = WHY_NONE;
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++) {
        const WhyRange range = why_slice_range(capture, slice);
        if (range.start <= time && time < range.end &&
            (found == WHY_NONE || range.start >= capture->slices.start[found]))
            found = slice;
    }
    return found;
}

static void test_index_against_search(void)
{
    g_autoptr(GString) script = g_string_new("0 1 First dur=1;");
    for (int i = 0; i < 2 * DEEP; i++)
        g_string_append_printf(script, "%d 1 Call dur=%d;", g_test_rand_int_range(5, 1000),
                               g_test_rand_int_range(1, i % 2 ? 2000 : 20));
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    g_assert_nonnull(capture->tracks.at[0].tier_indexes[WHY_TIER_STACK]);
    for (WhyTime time = 0; time <= capture->duration; time += US(1))
        g_assert_cmpuint(why_track_slice_at(capture, 0, WHY_TIER_STACK, time), ==,
                         find_innermost(capture, time));
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++) {
        const WhyRange range = why_slice_range(capture, slice);
        const WhySliceId found = why_track_find_range(capture, &capture->tracks.at[0], range);
        g_assert_cmpint(capture->slices.start[found], ==, range.start);
        g_assert_cmpint(capture->slices.end[found], ==, range.end);
    }
}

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
            why_test_dup_path(capture, (WhySubject){US_RANGE(0, 100), 0, WHY_NONE}),
            "Tick running 0-2, Outer queued 2-5, Outer running 5-11, Far queued 11-15, Far running "
            "15-40, Outer queued 40-42, Outer running 42-50, Tick queued 50-52, Tick running "
            "52-60, "
            "Decode running 60-70, Thread 1 queued 70-80, Show running 80-100");
    }
}

static char *dup_sentence(const WhyCapture *capture)
{
    const WhyFrameSeries *series = &capture->frame_series.at[0];
    g_autoptr(WhyBreakdown) breakdown = why_breakdown_new(capture, series, NULL, NULL);
    g_autoptr(WhyExplanation) explanation =
        why_explanation_new(capture, series, breakdown, series->worst, NULL, NULL);
    return why_explanation_dup_sentence(capture, explanation);
}

/* Each leak begins inside a slice that ends, so each takes a lane of its own. */
static void test_leaks_in_lanes(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int frame = 0; frame < DEEP; frame++) {
        const int start = 100 * frame;
        const int length = frame == DEEP - 10 ? 60 : 10;
        g_string_append_printf(script,
                               "%d 1 frame.begin; %d 1 Tick dur=%d; %d 1 Leak ph=B;"
                               "%d 1 Physics dur=%d; %d 1 frame.end;",
                               start, start, length + 4, start + 1, start + 2, length,
                               start + length + 4);
    }
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    why_assert_text(dup_sentence(capture),
                    "Frame 690 took 64 µs, 50 µs more than usual: Physics ran 50 µs longer.");
}

/* Three names share the excess, far below the slice that holds all of them. */
static void test_far_ancestor(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int frame = 0; frame < 5; frame++) {
        const int start = 100000 * frame;
        const int part = frame == 3 ? 10000 : 1000;
        const int length = 2 * DEEP + 3 * part;
        g_string_append_printf(script, "%d 1 frame.begin; %d 1 frame.end; %d 1 Parse dur=%d;",
                               start, start + length, start, length);
        for (int level = 1; level < DEEP; level++)
            g_string_append_printf(script, "%d 1 Descend dur=%d;", start + level,
                                   length - 2 * level);
        for (int leaf = 0; leaf < 3; leaf++)
            g_string_append_printf(script, "%d 1 Leaf%c dur=%d;", start + DEEP + leaf * part,
                                   'A' + leaf, part);
    }
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    why_assert_text(
        dup_sentence(capture),
        "Frame 3 took 31.4 ms, 27 ms more than usual: 27 ms of that was inside Descend, "
        "in many parts; the largest is that LeafA ran 9 ms longer.");

    const WhyWhatIfQuery question = {3, 1, &(WhyScale){"Parse", 0.5, false}, 1, 0.5, NULL};
    g_autoptr(WhyWhatIf) what_if =
        why_what_if_new(capture, &capture->frame_series.at[0], &question, NULL, NULL);
    g_assert_cmpint(what_if->estimate, ==, US(15700));
}

static void test_deep_flow(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int level = 0; level < DEEP; level++)
        g_string_append_printf(script, "%d 1 Leak ph=B;", level);
    g_string_append(script, "1000 1 Send dur=10; 1005 1 Post ph=~s flow=1 cat=C;"
                            "1020 1 Receive dur=10; 1015 1 Post ph=~f flow=1 cat=C;");
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    why_assert_text(why_test_dup_edges(capture), "Send@1005>Receive@1020");
}

static void test_many_arguments(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int value = 1; value <= 2; value++) {
        g_string_append(script, value == 1 ? "0 1 Call ph=B" : "; 5 1 Call ph=E");
        for (int key = 0; key < 100; key++)
            g_string_append_printf(script, " key%d=%d", key, value);
    }
    for (int key = 0; key < 100; key++)
        why_test_append_word(expected, "key%d=2", key);
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    why_assert_text(why_test_dup_args(capture, 0), expected->str);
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
            const WhySubject subject = {{id * US(10), id * US(10) + US(8)}, 0, WHY_NONE};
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
    g_test_add_func("/depth/index-against-search", test_index_against_search);
    g_test_add_func("/depth/same-path-when-deep", test_same_path_when_deep);
    g_test_add_func("/depth/leaks-in-lanes", test_leaks_in_lanes);
    g_test_add_func("/depth/far-ancestor", test_far_ancestor);
    g_test_add_func("/depth/flow", test_deep_flow);
    g_test_add_func("/depth/many-arguments", test_many_arguments);
    g_test_add_func("/depth/chains", test_chains);
    return g_test_run();
}

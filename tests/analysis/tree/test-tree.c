/* The stacks and states that a path's pieces get, in traces that were worked out by hand. */
#include "why-loop.h"

#include "why-sched.h"

/* "tick>draw running 300, tick blocked 100": the leaves of thread 1 from 0 to `end`. */
static char *dup_leaves(const char *script, int end)
{
    g_autoptr(WhyCapture) capture = why_script_load(script);
    const WhySubject subject =
        why_question_of_range(why_test_track(capture, "1"), US_RANGE(0, end)).subject;
    g_autoptr(WhyTree) tree = why_tree_new_of_subjects(capture, &subject, 1, NULL, NULL);
    g_assert_cmpint(tree->time.all, ==, US(end));
    GString *text = g_string_new(NULL);
    for (const WhyLeaf *leaf = tree->leaves.at; leaf < tree->leaves.at + tree->leaves.len; leaf++) {
        g_string_append(text, text->len > 0 ? ", " : "");
        const gssize start = (gssize)text->len;
        for (const WhyNode *node = &tree->nodes.at[leaf->node]; node->kind != WHY_NODE_TRACK;
             node = &tree->nodes.at[node->parent]) {
            g_string_insert(text, start, (gssize)text->len > start ? ">" : " ");
            g_string_insert(text, start, why_capture_text(capture, node->name.key));
            if (node->parent == WHY_NONE)
                break;
        }
        g_string_append_printf(text, "%s %g", why_path_state_get_id(leaf->state),
                               why_test_us(leaf->time));
    }
    return g_string_free(text, FALSE);
}

/* Tick has 600 of its own, and of its 500 on the CPU, Draw used 400. */
static void test_cpu_time(void)
{
    why_assert_text(dup_leaves("0 1 Tick dur=1000 tdur=500; 600 1 Draw dur=400 tdur=400", 1000),
                    "Tick running 100, Tick blocked 500, Tick>Draw running 400");
    why_assert_text(dup_leaves("0 1 Tick dur=1000 tdur=960", 1000), "Tick running 1000");
}

/* The wait explains why Tick lacks CPU time, so what it ran before is not off the CPU too. */
static void test_cpu_time_with_wait(void)
{
    why_assert_text(dup_leaves("0 1 Tick dur=1000 tdur=400; 400 1 wait.begin tasks=[7];"
                               "1000 1 wait.end; 0 1 task.launched id=7 name=Job;"
                               "0 2 task.started id=7; 1000 2 task.completed id=7",
                               1000),
                    "Tick running 400, Job running 600");
    /* A short wait explains only its own time. */
    why_assert_text(dup_leaves("0 1 Tick dur=1000 tdur=300; 900 1 wait.begin tasks=[7];"
                               "1000 1 wait.end; 0 1 task.launched id=7 name=Job;"
                               "0 2 task.started id=7; 1000 2 task.completed id=7",
                               1000),
                    "Tick running 300, Tick blocked 600, Job running 100");
}

static void test_samples_below_slices(void)
{
    g_autofree char *script =
        g_strconcat("0 1 Tick dur=500;", why_loop_samples(0, 300, "'update','steer'"),
                    why_loop_samples(300, 700, "'draw'"), NULL);
    why_assert_text(dup_leaves(script, 600),
                    "Tick>update>steer running 300, Tick>draw running 200, draw running 100");
}

static void test_samples_above_service(void)
{
    g_autofree char *script =
        g_strconcat("0 1 Tick dur=400; 100 1 Layout dur=200 cat=~devtools.timeline;",
                    why_loop_samples(0, 500, "'fitRows'"), NULL);
    why_assert_text(dup_leaves(script, 400),
                    "Tick>fitRows running 200, Tick>fitRows>Layout running 200");
    g_autofree char *nested =
        g_strconcat(script, "200 1 HitTest dur=100 cat=~devtools.timeline;", NULL);
    g_autofree char *leaves = dup_leaves(nested, 400);
    why_assert_contains(leaves, "Tick>fitRows>Layout>HitTest running 100");
}

/* From 400 to 1400 there is no sample, and all that is known is that the thread stayed in load. */
static void test_gap_between_samples(void)
{
    g_autofree char *script =
        g_strconcat("0 1 Tick dur=1800;", why_loop_samples(0, 400, "'load','parse'"),
                    why_loop_samples(1400, 1900, "'load','link'"), NULL);
    why_assert_text(dup_leaves(script, 1800),
                    "Tick>load>parse running 400, Tick>load running 1000, "
                    "Tick>load>link running 400");
}

static void test_collection_without_callers(void)
{
    g_autofree char *script = g_strconcat(why_loop_samples(0, 200, "'load','parse'"),
                                          why_loop_samples(200, 500, "'runtime.GC'"),
                                          why_loop_samples(500, 700, "'load','link'"), NULL);
    why_assert_text(dup_leaves(script, 600), "load>parse running 200, load>runtime.GC running 300, "
                                             "load>link running 100");
}

static void test_recursion(void)
{
    const char *script = "0 1 Sort dur=100; 10 1 Sort dur=80; 20 1 Merge dur=60; 30 1 Sort dur=40";
    why_assert_text(dup_leaves(script, 100),
                    "Sort running 40, Sort>Merge running 20, Sort>Merge>Sort running 40");
    g_autoptr(WhyCapture) capture = why_script_load(script);
    const WhySubject subject = why_subject_of_track(capture, why_test_track(capture, "1"));
    g_autoptr(WhyTree) tree = why_tree_new_of_subjects(capture, &subject, 1, NULL, NULL);
    const WhyNodeName sort = {why_strings_find(capture->strings, "Sort"), WHY_STR_EMPTY};
    g_assert_cmpint(why_tree_find_total(tree, sort)->time.all, ==, US(100));
}

static void test_missing_names(void)
{
    static const char *const missing[] = {"", "0x7f12", "libc.so.6+0xb27a8", "[libfoo.so]",
                                          "(anonymous)"};
    static const char *const named[] = {"main", "(anonymous namespace)::load", "[Foo bar:]", "x0x"};
    for (size_t i = 0; i < G_N_ELEMENTS(missing); i++)
        g_assert_true(why_function_name_is_missing(missing[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        g_assert_false(why_function_name_is_missing(named[i]));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tree/cpu-time", test_cpu_time);
    g_test_add_func("/tree/cpu-time-with-wait", test_cpu_time_with_wait);
    g_test_add_func("/tree/samples-below-slices", test_samples_below_slices);
    g_test_add_func("/tree/samples-above-service", test_samples_above_service);
    g_test_add_func("/tree/gap-between-samples", test_gap_between_samples);
    g_test_add_func("/tree/collection-without-callers", test_collection_without_callers);
    g_test_add_func("/tree/recursion", test_recursion);
    g_test_add_func("/tree/missing-names", test_missing_names);
    return g_test_run();
}

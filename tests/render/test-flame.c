/* The flame graph, on calls worked out by hand. */
#include "why-stacks.h"

#include "why-flame.h"

typedef struct {
    const WhyCallView *view;
    double width_by_depth[8];
} Widths;

static void add_width(uint32_t node, double left, double right, void *data)
{
    Widths *widths = data;
    widths->width_by_depth[widths->view->nodes.at[node].depth] += right - left;
}

/* At 100 pixels a sample, each row is as wide as the samples that reach down to it. */
static void test_flame(void)
{
    static const int reaching[] = {7, 7, 6, 4, 1, 0};
    g_autoptr(WhyCapture) capture = why_test_load_stacks(sample_stacks);
    g_autoptr(WhyCallTree) tree = why_call_tree_new(
        capture, &(WhyCallQuery){WHY_SCOPE_EVERYTHING, .of_samples = true}, NULL, NULL);
    for (WhyCallViewKind way = WHY_CALLS_TOP_DOWN; way <= WHY_CALLS_INVERTED; way++) {
        g_autoptr(WhyCallView) view = why_call_view_new(tree, way, WHY_NONE);
        WhyFlame flame = {
            .capture = capture, .view = view, .width = 700, .height = 200, .scale = 1};
        Widths widths = {.view = view};
        why_flame_visit(&flame, UINT32_MAX, add_width, &widths);
        for (size_t depth = 0; depth < G_N_ELEMENTS(reaching); depth++)
            g_assert_cmpfloat_with_epsilon(widths.width_by_depth[depth], 100 * reaching[depth],
                                           0.01);
        if (way == WHY_CALLS_INVERTED)
            continue;

        /* Zoomed to "draw", its "read" has the left half. */
        flame.zoomed = why_flame_hit(&flame, 450, 2.5 * WHY_FLAME_ROW_HEIGHT);
        why_assert_text(why_callee_dup_name(capture, tree, view->nodes.at[flame.zoomed].callee),
                        "draw");
        why_assert_text(
            why_callee_dup_name(
                capture, tree,
                view->nodes.at[why_flame_hit(&flame, 340, 3.5 * WHY_FLAME_ROW_HEIGHT)].callee),
            "read");
        g_assert_cmpuint(why_flame_hit(&flame, 360, 3.5 * WHY_FLAME_ROW_HEIGHT), ==, WHY_NONE);
    }
}

static void test_deep_stack(void)
{
    g_autoptr(GString) deep = g_string_new("f");
    for (int depth = 1; depth < 10000; depth++)
        g_string_append_printf(deep, ">f%d", depth % 7);
    g_autoptr(WhyCapture) capture =
        why_test_load_stacks((const char *const[]){deep->str, deep->str, NULL});
    g_autoptr(WhyCallTree) tree = why_call_tree_new(
        capture, &(WhyCallQuery){WHY_SCOPE_EVERYTHING, .of_samples = true}, NULL, NULL);
    for (WhyCallViewKind way = WHY_CALLS_TOP_DOWN; way <= WHY_CALLS_INVERTED; way++) {
        g_autoptr(WhyCallView) view = why_call_view_new(tree, way, WHY_NONE);
        WhyFlame flame = {.view = view, .width = 100};
        g_assert_cmpuint(why_flame_count_rows(&flame), <, 5000);
        flame.scroll = (int64_t)9900 * WHY_FLAME_ROW_HEIGHT;
        g_assert_cmpuint(why_flame_count_rows(&flame), ==, 10001);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/flame/flame", test_flame);
    g_test_add_func("/flame/deep-stack", test_deep_stack);
    return g_test_run();
}

/* Look-ups in a tier of so many rows that it has an index. */
#include "why-script.h"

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

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tier-index/index-against-search", test_index_against_search);
    g_test_add_func("/tier-index/flow", test_deep_flow);
    return g_test_run();
}

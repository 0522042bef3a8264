/* Frame series that are made from the name of a slice. */
#include "why-script.h"

#include "why-error.h"
#include "why-series.h"

static void test_by_name(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(
        "[{'ph':'X','name':'Frame 1','ts':0,'dur':10},{'ph':'X','name':'Frame "
        "1','ts':1,'dur':2},{'ph':'X','name':'Frame 2','ts':12,'dur':30},{'ph':'X','name':'Frame "
        "3','ts':50,'dur':5},"
        "{'ph':'B','name':'Frame "
        "4','ts':60},{'ph':'i','name':'vsync','tid':1,'ts':5},{'ph':'i','name':'vsync','tid':1,'ts'"
        ":21},{'ph':'i','name':'vsync','tid':1,'ts':38},{'ph':'i','name':'once','ts':70}]");
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhySeriesList list;
    g_assert_cmpuint(capture->frame_series.len, ==, 0);
    g_assert_true(why_series_list_from_name(memory, capture, "Frame", &list, NULL));
    why_assert_text(why_test_dup_frames(list.at), "0-10 12-42 50-55");
    g_assert_true(list.at->median == 10000 && list.at->p95 == 30000 && list.at->worst == 1);
    g_assert_true(why_series_list_from_name(memory, capture, "vsync", &list, NULL));
    why_assert_text(why_test_dup_frames(list.at), "5-21 21-38");

    g_autoptr(GError) error = NULL;
    g_assert_false(why_series_list_from_name(memory, capture, "vsinc", &list, &error));
    why_assert_contains(error->message, "are: “vsync”");
    g_clear_error(&error);
    g_assert_false(why_series_list_from_name(memory, capture, "once", &list, &error));
    g_assert_error(error, WHY_ERROR, WHY_ERROR_USAGE);
}

/* Threads of a pool that take turns make one series, and those that work side by side one each. */
static void test_pool(void)
{
    g_autoptr(WhyCapture) capture =
        why_script_load("0 1 Tick dur=5; 10 2 Tick dur=5; 20 1 Tick dur=5;"
                        "30 1 Draw dur=5; 32 2 Draw dur=5; 40 2 Draw dur=5");
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhySeriesList list;
    g_assert_true(why_series_list_from_name(memory, capture, "Tick", &list, NULL));
    why_assert_text(why_test_dup_frames(list.at), "0-5 10-15 20-25");
    g_assert_true(why_series_list_from_name(memory, capture, "Draw", &list, NULL));
    why_assert_text(why_test_dup_frames(&list.at[0]), "32-37 40-45");
    why_assert_text(why_test_dup_frames(&list.at[1]), "30-35");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/series/by-name", test_by_name);
    g_test_add_func("/series/pool", test_pool);
    return g_test_run();
}

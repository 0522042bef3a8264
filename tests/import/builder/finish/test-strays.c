/* Events far from all others in time: which are left out, and which belong to the capture. */
#include "why-script.h"

#define HOUR "3600e6"
#define UNIX_TIME 1700000000000000

/* Forty slices that last for 39.5 ms from `start`, and the events of a script. */
static char *dup_json(int64_t start, const char *others)
{
    g_autoptr(GString) script = g_string_new(others);
    for (int64_t i = 0; i < 40; i++)
        g_string_append_printf(script, ";%" G_GINT64_FORMAT " 1 Step dur=500", start + 1000 * i);
    return why_script_dup_json(script->str);
}

static void test_rules(void)
{
    static const struct {
        int64_t start;
        const char *others;
        uint64_t strays;
        /* In microseconds. */
        int64_t duration;
    } cases[] = {
        {UNIX_TIME, "0 2 Copy dur=5", 1, 39500},
        {UNIX_TIME, "0 2 Copy dur=1700000000000100", 1, 39500},
        {UNIX_TIME, "0 2 Copy ph=B; 1700000000000100 2 Copy ph=E", 1, 39500},
        {UNIX_TIME, "0 2 Copy dur=5; 86400e6 2 Boot dur=5; 1800000000e6 2 Late dur=5", 3, 39500},
        {3600000000, "0 1 Step dur=5", 1, 39500},
        {3600000000, "0 2 Load ph=B", 1, 39500},
        {0, "600e6 2 Lag ph=~b flow=1; 600000900 2 Lag ph=~e flow=1", 2, 39500},
        {0, "100 1 frame.begin; 40000e6 2 Lag ph=~b flow=1; 40001e6 2 Lag ph=~e flow=1", 2, 39500},
        {0, "40000e6 3 Kernel dur=5", 1, 39500},
        {0, HOUR " 2 Lag ph=~b flow=1; 3600000900 2 Lag ph=~e flow=1", 2, 39500},
        /* A start-up before a pause, and a watchdog. */
        {100000000, "0 2 Start dur=5", 0, 100039500},
        {0, "600e6 2 Watchdog dur=0", 0, 600000000},
        /* The slow frame comes after a long rest. */
        {0, "40000e6 1 Step dur=90000", 0, 40000090000},
        {0, "40000e6 2 frame.begin; 40001e6 2 frame.end", 0, 40001000000},
        /* What spans the silence shows that there is one clock. */
        {0, "0 2 Sleep dur=" HOUR, 0, 3600000000},
        {0, "0 2 Sleep ph=B; 7200e6 2 Sleep ph=E", 0, 7200000000},
        {7200000000, "1 2 Load ph=B; 7200e6 2 Load ph=E", 0, 7200039499},
        {0, "100 1 frame.begin; 7200e6 2 Watchdog dur=0", 0, 7200000000},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *json = dup_json(cases[i].start, cases[i].others);
        g_autofree char *path = why_test_dup_temp_file("strays.json", json, -1);
        g_autoptr(WhyCapture) capture = why_test_load_path(path);
        g_test_message("%s", cases[i].others);
        why_test_assert_sound(capture);
        g_assert_cmpint(capture->duration, ==, US(cases[i].duration));
        g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_STRAY_TIME].count, ==,
                         cases[i].strays);
    }
}

static void test_many_are_no_strays(void)
{
    g_autoptr(GString) others = g_string_new(NULL);
    for (int64_t hour = 1; hour <= 100; hour++)
        g_string_append_printf(others, "%" G_GINT64_FORMAT " 2 Poll dur=0;", hour * 3600000000);
    g_autofree char *json = dup_json(0, others->str);
    g_autofree char *path = why_test_dup_temp_file("sparse.json", json, -1);
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    g_assert_cmpuint(capture->slices.len, ==, 140);
}

static void test_pipe(void)
{
    g_autofree char *json = dup_json(UNIX_TIME, "0 2 Copy dur=5");
    g_autoptr(WhyCapture) capture = why_test_load(json);
    why_assert_text(why_test_dup_report(capture), "kept-strays=1");
}

static void test_kernel_text(void)
{
    g_autoptr(GString) text = g_string_new("# tracer: nop\n");
    for (int i = 0; i <= 20; i++)
        g_string_append_printf(text, "game-7 [000] .... %d.%06d: tracing_mark_write: C|7|heap|1\n",
                               i > 0 ? 5000 : 0, 100 * i);
    g_autofree char *path = why_test_dup_temp_file("trace.txt", text->str, -1);
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    g_assert_cmpint(capture->duration, ==, US(1900));
    why_assert_text(why_test_dup_report(capture), "stray-time=1");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/strays/rules", test_rules);
    g_test_add_func("/strays/many-are-none", test_many_are_no_strays);
    g_test_add_func("/strays/pipe", test_pipe);
    g_test_add_func("/strays/kernel-text", test_kernel_text);
    return g_test_run();
}

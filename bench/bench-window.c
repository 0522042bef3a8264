/* Measures the longest time that the real window's main loop does not answer while it lists and
 * sorts a million simulated tasks. The argument is their generator. */
#include "why-driver.h"
#include "why-test.h"

#include <stdio.h>

#define WATCH_US ((int64_t)2 * G_USEC_PER_SEC)
#define PING_US 1000

static void *click(void *place)
{
    const WhyRect *rect = place;
    why_driver_do("mousemove %d %d click 1", rect->x + rect->width / 2, rect->y + rect->height / 2);
    return NULL;
}

static void measure(const char *what, const char *pattern)
{
    WhyRect place = why_driver_expect(pattern);
    GThread *hand = g_thread_new("hand", click, &place);
    int64_t longest = 0;
    for (const int64_t end = g_get_monotonic_time() + WATCH_US; g_get_monotonic_time() < end;
         g_usleep(PING_US)) {
        const int64_t asked = g_get_monotonic_time();
        why_driver_ping();
        const int64_t answered = g_get_monotonic_time();
        longest = MAX(longest, answered - asked);
    }
    g_thread_join(hand);
    printf("%-28s longest stall %s\n", what, why_time_brief(longest * WHY_MICROSECOND).text);
}

static void run(const void *generator)
{
    static const char *const sizes[] = {"1000", "1000000"};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autofree char *path = why_test_dup_temp_file("tasks.json", "", 0);
        g_autoptr(GSubprocessLauncher) launcher =
            g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
        g_subprocess_launcher_set_stdout_file_path(launcher, path);
        g_autoptr(GSubprocess) child =
            g_subprocess_launcher_spawn(launcher, NULL, generator, sizes[i], "32", "1", NULL);
        g_assert_true(child && g_subprocess_wait_check(child, NULL, NULL));

        why_driver_start(path);
        printf("%s tasks\n", sizes[i]);
        why_driver_expect("Frame * took *");
        why_driver_click("Tasks");
        why_driver_expect("Whole capture · 1* rows");
        measure("  sorting by time queued", "Queued");
        measure("  sorting by name", "Name");
        why_driver_expect("Whole capture · 1* rows");
        why_driver_quit();
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/bench/tasks-table", argv[1], run);
    return argc == 2 ? g_test_run() : 2;
}

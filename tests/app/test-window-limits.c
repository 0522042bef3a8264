/* The real window lives through what its captures do to it. */
#include "why-driver.h"
#include "why-test.h"

#include <sys/stat.h>
#include <unistd.h>

#define CAP ((size_t)2 << 30)

/* A slice of one second on each of that many threads. */
static char *dup_trace_file(const char *name, int threads)
{
    g_autoptr(GString) json = g_string_new("[");
    for (int tid = 0; tid < threads; tid++)
        g_string_append_printf(
            json, "{\"ph\":\"X\",\"name\":\"Work\",\"ts\":0,\"dur\":1000000,\"tid\":%d},\n", tid);
    return why_test_dup_temp_file(name, json->str, -1);
}

static void test_shrinking_file(void)
{
    g_autofree char *path = dup_trace_file("shrinks.json", 300);
    g_autofree char *text = why_test_dup_contents(path);
    why_driver_start(path);
    why_driver_expect("1 s · 300 threads");
    g_assert_cmpint(truncate(path, strstr(text, "\"tid\":3}") - text), ==, 0);
    why_driver_expect("1 s · 3 threads");
    g_assert_cmpint(truncate(path, 0), ==, 0);
    why_driver_expect("*The file is empty.");
    why_driver_do("key ctrl+f type Work");
    why_driver_expect("3 found");
    why_driver_quit();
}

static void test_out_of_memory(void)
{
    g_autofree char *kept = dup_trace_file("kept.json", 2);
    g_autofree char *endless = g_build_filename(why_test_make_folder(), "endless.json", NULL);
    g_assert_cmpint(mkfifo(endless, 0600), ==, 0);
    g_autoptr(GSubprocess) writer =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL, "sh", "-c",
                         "exec yes '{\"ph\":\"X\",\"ts\":1,\"dur\":1}' >\"$0\"", endless, NULL);
    why_driver_launch(kept, (WhyLaunch){.memory_cap = CAP});
    why_driver_expect("1 s · 2 threads");
    why_driver_hand_over(endless);
    why_driver_expect("endless.json: There is not enough memory*");
    g_assert_true(g_subprocess_wait(writer, NULL, NULL));
    why_driver_focus("^kept.json");
    why_driver_do("key ctrl+f type Work");
    why_driver_expect("2 found");
    why_driver_quit();
}

static unsigned count_open_files(void)
{
    g_autofree char *path = why_driver_dup_proc_path("fd");
    g_autoptr(GDir) files = g_dir_open(path, 0, NULL);
    unsigned count = 0;
    while (g_dir_read_name(files))
        count++;
    return count;
}

/* Under sanitizers, any leak makes the program complain when it quits. */
static void test_many_captures(void)
{
    enum { CAPTURES = 12, SETTLED = 4 };
    g_autofree char *kept = dup_trace_file("kept.json", 2);
    g_autofree char *path = why_test_dup_example_path();
    why_driver_start(kept);
    unsigned files = 0;
    for (int i = 0; i < CAPTURES; i++) {
        why_driver_hand_over(path);
        why_driver_focus("^example-game");
        why_driver_expect("Frame * took *");
        why_driver_do("key ctrl+w");
        why_driver_expect_gone("example-game*");
        files = i == SETTLED ? count_open_files() : files;
    }
    g_assert_cmpuint(count_open_files(), <, files + SETTLED);
    why_driver_focus("^kept.json");
    why_driver_quit();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/window-limits/shrinking-file", test_shrinking_file);
    g_test_add_func("/window-limits/out-of-memory", test_out_of_memory);
    g_test_add_func("/window-limits/many-captures", test_many_captures);
    return g_test_run();
}

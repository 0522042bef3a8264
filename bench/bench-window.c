/* Measures the longest time that the real window's main loop does not answer, and its memory, while
 * it works on the largest simulated captures. It needs 14 GB in $TMPDIR. $WHYLATE_BENCH_DIVISOR
 * makes them smaller. Arguments: the generators of slices and of tasks, and the sample capture. */
#include "command.h"
#include "why-accessible.h"
#include "why-driver.h"
#include "why-test.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define PING_US 2000
#define LOOK_US 250000

static const char *slice_generator;
static const char *task_generator;
static const char *sample;

static struct {
    GThread *thread;
    atomic_bool ends;
    int64_t started;
    int64_t longest;
} watch;

static char *dup_proc_text(const char *name)
{
    g_autofree char *path = why_driver_dup_proc_path(name);
    return why_test_dup_contents(path);
}

static double read_megabytes(const char *key)
{
    g_autofree char *status = dup_proc_text("status");
    return g_ascii_strtod(strstr(status, key) + strlen(key), NULL) * 1024 / 1e6;
}

static int64_t read_cpu_us(void)
{
    enum { USER_TICKS = 13, SYSTEM_TICKS };
    g_autofree char *stat = dup_proc_text("stat");
    g_auto(GStrv) fields = g_strsplit(stat, " ", -1);
    return (g_ascii_strtoll(fields[USER_TICKS], NULL, 10) +
            g_ascii_strtoll(fields[SYSTEM_TICKS], NULL, 10)) *
           G_USEC_PER_SEC / sysconf(_SC_CLK_TCK);
}

/* By processor time, as reading the widgets would itself keep the main loop busy. */
static void await_rest(void)
{
    for (int64_t before = -LOOK_US, now; (now = read_cpu_us()) - before > LOOK_US / 10;
         before = now)
        g_usleep(LOOK_US);
}

static void *ping(void *unused)
{
    for (; !watch.ends; g_usleep(PING_US)) {
        const int64_t asked = g_get_monotonic_time();
        why_accessible_ping();
        const int64_t answered = g_get_monotonic_time();
        watch.longest = MAX(watch.longest, answered - asked);
    }
    return NULL;
}

static void begin(void)
{
    await_rest();
    why_accessible_ping();
    watch.ends = false;
    watch.longest = 0;
    watch.started = g_get_monotonic_time();
    watch.thread = g_thread_new("watch", ping, NULL);
}

static void end(const char *what)
{
    await_rest();
    watch.ends = true;
    g_thread_join(watch.thread);
    printf(
        "  %-26s at rest after %5.1f s  longest stall %4.0f ms  resident %5.0f MB  peak %5.0f MB\n",
        what, (double)(g_get_monotonic_time() - watch.started - LOOK_US) / 1e6,
        (double)watch.longest / 1e3, read_megabytes("VmRSS:"), read_megabytes("VmHWM:"));
    (void)fflush(stdout);
}

static void measure(const char *what, const char *input)
{
    begin();
    why_driver_do("%s", input);
    end(what);
}

static void measure_click(const char *what, const char *pattern)
{
    const WhyRect place = why_driver_expect(pattern);
    g_autofree char *input = g_strdup_printf("mousemove %d %d click 1", place.x + place.width / 2,
                                             place.y + place.height / 2);
    measure(what, input);
}

/* `variant` is the generator's last argument, or NULL. */
static char *generate(const char *generator, uint64_t count, const char *threads,
                      const char *variant)
{
    const char *divisor = g_getenv("WHYLATE_BENCH_DIVISOR");
    count /= divisor ? MAX(g_ascii_strtoull(divisor, NULL, 10), 1) : 1;
    g_autofree char *amount = g_strdup_printf("%" G_GUINT64_FORMAT, count);
    char *path = why_test_dup_temp_file("large.json", "", 0);
    command_run((const char *[]){generator, amount, threads, "1", variant, NULL}, NULL, path);
    command_run((const char *[]){"sync", path, NULL}, NULL, NULL);
    printf("%s %s on %s threads %s\n", amount, generator == task_generator ? "tasks" : "slices",
           threads, variant ? variant : "");
    return path;
}

static void load_and_move(const char *path)
{
    why_driver_launch(NULL, (WhyLaunch){.animates = true});
    why_driver_expect("Open Folder…");
    begin();
    why_driver_hand_over(path);
    end("loading");
    why_driver_focus("^large.json");
    why_driver_show_timeline();
    measure("zooming and panning", "mousemove 700 300 keydown w sleep 3 keyup w keydown d sleep 1 "
                                   "keyup d keydown s sleep 3 keyup s");
    measure("scrolling", "click --repeat 60 --delay 30 5");
}

static void bench_slices(void)
{
    g_autofree char *path = generate(slice_generator, 100000000, "32", NULL);
    load_and_move(path);
    measure("searching for a name", "key ctrl+f type SolveMesh");
    measure("searching for nearly all", "key ctrl+a e");
    measure_click("sorting those by duration", "Duration");
    measure("zooming among them", "key ctrl+1 mousemove 700 300 keydown w sleep 3 keyup w");
    measure("ending the search", "key Escape");
    measure("cancelling a reload", "key F5 sleep 2 key Escape");

    why_driver_hand_over(sample);
    why_driver_expect("Frame * took *");
    why_driver_focus("^large.json");
    measure("closing", "key ctrl+w");
    why_driver_focus("^chromium");
    why_driver_quit();
}

static void bench_tracks(void)
{
    g_autofree char *path = generate(slice_generator, 16000000, "10000", NULL);
    load_and_move(path);
    why_driver_quit();
}

static void bench_tasks(void)
{
    g_autofree char *path = generate(task_generator, 10000000, "32", NULL);
    load_and_move(path);
    measure("showing a frame's path", "key l");
    measure("leaving the frame", "key Escape Escape");
    measure_click("listing the tasks", "Tasks");
    measure_click("sorting by time queued", "Queued");
    why_driver_quit();
}

static void bench_edges(void)
{
    g_autofree char *path = generate(task_generator, 5000000, "32", "flows");
    load_and_move(path);
    measure("showing all flows", "key backslash");
    measure("zooming among them", "keydown w sleep 3 keyup w");
    why_driver_quit();
}

static void bench_fifty_captures(void)
{
    g_autofree char *kept = generate(slice_generator, 1000, "1", NULL);
    why_driver_start(kept);
    for (int closed = 1; closed <= 50; closed++) {
        why_driver_hand_over(sample);
        why_driver_focus("^chromium");
        why_driver_expect("Frame * took *");
        why_driver_do("key ctrl+w");
        await_rest();
        if (closed == 1 || closed % 10 == 0)
            printf("  after closing %2d captures  resident %5.0f MB\n", closed,
                   read_megabytes("VmRSS:"));
    }
    why_driver_focus("^large.json");
    why_driver_quit();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    if (argc != 4)
        return 2;
    slice_generator = argv[1];
    task_generator = argv[2];
    sample = argv[3];
    g_test_add_func("/bench/slices", bench_slices);
    g_test_add_func("/bench/tracks", bench_tracks);
    g_test_add_func("/bench/tasks", bench_tasks);
    g_test_add_func("/bench/edges", bench_edges);
    g_test_add_func("/bench/fifty-captures", bench_fifty_captures);
    return g_test_run();
}

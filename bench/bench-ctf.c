/* Times whole runs of `whylate-cli info` and of `babeltrace2 TRACE -o dummy`, taking turns.
 * Arguments: the CLI, then traces as folders or tar archives. Without any, it takes the archives
 * in $WHYLATE_CORPUS/kernel. */
#include "why-percentile.h"

#include <glob.h>
#include <stdio.h>
#include <sys/resource.h>

#define ROUNDS 9
#define STATUS_SKIPPED 77

typedef enum { THEIRS, OURS, OURS_PACKED, CONTENDERS } Contender;

typedef struct {
    WhyTime wall[ROUNDS];
    WhyTime cpu[ROUNDS];
} Costs;

static void run(const char *const *command)
{
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)command, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                      NULL, NULL, NULL, NULL, &status, &error) ||
        !g_spawn_check_wait_status(status, &error))
        g_error("%s: %s", command[0], error->message);
}

/* It includes the decoder's, as the CLI waits for it. */
static WhyTime cpu_time_of_children(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * WHY_SECOND +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * WHY_MICROSECOND;
}

static void measure(const char *const *command, Costs *costs, int round)
{
    const WhyTime cpu = cpu_time_of_children();
    const int64_t started = g_get_monotonic_time();
    run(command);
    costs->wall[round] = (g_get_monotonic_time() - started) * WHY_MICROSECOND;
    costs->cpu[round] = cpu_time_of_children() - cpu;
}

/* `archive` may be NULL. */
static void compare(const char *cli, const char *folder, const char *archive)
{
    static const char *const titles[] = {"babeltrace2", "folder", "archive"};
    const char *const commands[CONTENDERS][5] = {
        {"babeltrace2", folder, "-o", "dummy"}, {cli, "info", folder}, {cli, "info", archive}};
    const Contender count = archive ? CONTENDERS : OURS_PACKED;
    Costs costs[CONTENDERS];
    for (int round = 0; round < ROUNDS; round++)
        for (Contender i = 0; i < count; i++)
            measure(commands[i], &costs[i], round);

    g_autofree char *name = g_path_get_basename(archive ? archive : folder);
    puts(name);
    const double their_wall = (double)why_percentile(costs[THEIRS].wall, ROUNDS, 50);
    const double their_cpu = (double)why_percentile(costs[THEIRS].cpu, ROUNDS, 50);
    for (Contender i = 0; i < count; i++) {
        const WhyTime wall = why_percentile(costs[i].wall, ROUNDS, 50);
        const WhyTime cpu = why_percentile(costs[i].cpu, ROUNDS, 50);
        printf("  %-12s wall %9s  ratio %.2f   CPU %9s  ratio %.2f\n", titles[i],
               why_time_brief(wall).text, (double)wall / their_wall, why_time_brief(cpu).text,
               (double)cpu / their_cpu);
    }
}

static void compare_trace(const char *cli, const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        compare(cli, path, NULL);
        return;
    }
    g_autofree char *folder = g_dir_make_tmp("whylate-bench-XXXXXX", NULL);
    if (!folder)
        g_error("There is nowhere to unpack %s", path);
    run((const char *[]){"tar", "-xf", path, "-C", folder, NULL});
    compare(cli, folder, path);
    run((const char *[]){"rm", "-rf", folder, NULL});
}

int main(int argc, char **argv)
{
    const char *corpus = g_getenv("WHYLATE_CORPUS");
    g_autofree char *pattern = corpus ? g_build_filename(corpus, "kernel", "*.tar.*", NULL) : NULL;
    glob_t found = {0};
    if (argc < 2 || (argc == 2 && (!pattern || glob(pattern, 0, NULL, &found) != 0))) {
        puts("Name CTF traces after the CLI, or set WHYLATE_CORPUS.");
        return STATUS_SKIPPED;
    }
    printf("Medians of %d runs on %u cores\n", ROUNDS, g_get_num_processors());
    for (char **path = argc > 2 ? argv + 2 : found.gl_pathv; *path; path++)
        compare_trace(argv[1], *path);
    globfree(&found);
    return 0;
}

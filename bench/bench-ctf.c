/* Times whole runs of `whylate-cli info` and of `babeltrace2 TRACE -o dummy`, taking turns.
 * Arguments: the CLI, then traces as folders or tar archives. Without any, it takes the archives
 * in $WHYLATE_CORPUS/kernel. */
#include "command.h"

#include <glob.h>
#include <stdio.h>

#define ROUNDS 9
#define STATUS_SKIPPED 77

typedef enum { THEIRS, OURS, OURS_PACKED, CONTENDERS } Contender;

/* `archive` may be NULL. */
static void compare(const char *cli, const char *folder, const char *archive)
{
    static const char *const titles[] = {"babeltrace2", "folder", "archive"};
    const char *const commands[CONTENDERS][5] = {
        {"babeltrace2", folder, "-o", "dummy"}, {cli, "info", folder}, {cli, "info", archive}};
    const Contender count = archive ? CONTENDERS : OURS_PACKED;
    Cost costs[CONTENDERS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (Contender i = 0; i < count; i++)
            costs[i][round] = command_run(commands[i], NULL, NULL);

    g_autofree char *name = g_path_get_basename(archive ? archive : folder);
    puts(name);
    const Cost theirs = command_sum_up(costs[THEIRS], ROUNDS);
    for (Contender i = 0; i < count; i++) {
        const Cost cost = command_sum_up(costs[i], ROUNDS);
        printf("  %-12s wall %9s  ratio %.2f   CPU %9s  ratio %.2f\n", titles[i],
               why_time_brief(cost.wall).text, (double)cost.wall / (double)theirs.wall,
               why_time_brief(cost.cpu).text, (double)cost.cpu / (double)theirs.cpu);
    }
}

static void compare_trace(const char *cli, const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        compare(cli, path, NULL);
        return;
    }
    g_autofree char *folder = command_make_folder();
    command_run((const char *[]){"tar", "-xf", path, "-C", folder, NULL}, NULL, NULL);
    compare(cli, folder, path);
    command_remove(folder);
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

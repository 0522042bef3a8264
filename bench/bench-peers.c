/* Runs `whylate-cli info` and its peers in turns on the same JSON files, up to 100 million slices,
 * and prints the table of docs/performance.md. It needs 14 GB in $TMPDIR, and npm for one peer.
 * Arguments: the CLI, the generator of slices, the sample capture and the simdjson program. */
#include "command.h"

#include <stdio.h>

#define MAX_ROUNDS 7
#define ENGINE "@paulirish/trace_engine"
#define ENGINE_VERSION "0.0.71"

typedef enum { WHYLATE, JSON_VERIFY, SIMDJSON, DEVTOOLS, CONTENDERS } Contender;

typedef struct {
    const char *cli;
    const char *simdjson;
    const char *engine;
    const char *path;
} Bench;

static void print_cost(Cost cost)
{
    if (cost.succeeded)
        printf(" %s, %.0f MB |", why_time_brief(cost.wall).text, (double)cost.peak_bytes / 1e6);
    else
        printf(" fails |");
}

static void compare(const Bench *bench, const char *title, int rounds)
{
    const char *const commands[CONTENDERS][4] = {
        [WHYLATE] = {bench->cli, "info", bench->path},
        [JSON_VERIFY] = {"json_verify", "-q"},
        [SIMDJSON] = {bench->simdjson, bench->path},
        [DEVTOOLS] = {"node", bench->engine, bench->path},
    };
    /* This also brings the file into the cache. */
    const double slices = command_ask(bench->cli, bench->path, "slices");
    Cost costs[CONTENDERS][MAX_ROUNDS];
    for (int round = 0; round < rounds; round++)
        for (Contender i = 0; i < CONTENDERS; i++)
            costs[i][round] = round > 0 && !costs[i][0].succeeded
                                  ? costs[i][0]
                                  : command_try(commands[i], bench->path, NULL);

    const Cost ours = command_sum_up(costs[WHYLATE], rounds);
    const Cost verified = command_sum_up(costs[JSON_VERIFY], rounds);
    printf("| %s, %.0f MB |", title, file_megabytes(bench->path));
    print_cost(ours);
    printf(" %.0f | %s | %.2f |", (double)ours.peak_bytes / slices,
           why_time_brief(verified.wall).text, (double)ours.wall / (double)verified.wall);
    print_cost(command_sum_up(costs[SIMDJSON], rounds));
    if (bench->engine)
        print_cost(command_sum_up(costs[DEVTOOLS], rounds));
    puts(bench->engine ? "" : " not installed |");
    (void)fflush(stdout);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *title;
        const char *slices;
        int rounds;
    } sizes[] = {{"1 million slices", "1000000", MAX_ROUNDS},
                 {"10 million", "10000000", 3},
                 {"100 million", "100000000", 3}};
    if (argc != 5)
        return 2;
    g_autofree char *folder = command_make_folder();
    g_autofree char *path = g_build_filename(folder, "trace.json", NULL);
    g_autofree char *engine =
        g_build_filename(folder, "node_modules", ENGINE, "analyze-trace.mjs", NULL);
    const char *const package = ENGINE "@" ENGINE_VERSION;
    const char *const install[] = {"npm",   "install", "--ignore-scripts", "--prefix", folder,
                                   package, NULL};
    const Bench bench = {argv[1], argv[4],
                         command_try(install, NULL, NULL).succeeded ? engine : NULL, path};

    puts("| Trace | Whylate | Bytes a slice | `json_verify` | Ratio | simdjson | DevTools |\n"
         "|---|---|---|---|---|---|---|");
    command_run((const char *[]){"zstd", "-dc", NULL}, argv[3], path);
    compare(&bench, "chromium-animation", MAX_ROUNDS);
    const char *corpus = g_getenv("WHYLATE_CORPUS");
    if (corpus) {
        g_autofree char *packed =
            g_build_filename(corpus, "chrome", "kineto-ns-resolution.json.gz", NULL);
        command_run((const char *[]){"gzip", "-dc", NULL}, packed, path);
        compare(&bench, "kineto-ns-resolution", MAX_ROUNDS);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        command_run((const char *[]){argv[2], sizes[i].slices, "32", "1", NULL}, NULL, path);
        command_run((const char *[]){"sync", path, NULL}, NULL, NULL);
        compare(&bench, sizes[i].title, sizes[i].rounds);
    }
    command_remove(folder);
    return 0;
}

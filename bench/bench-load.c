/* Times whole runs of `whylate-cli info` on each format, taking turns with what it is measured by:
 * `json_verify -q` on JSON of that size, or for a compressed file the load of the plain one.
 * Real captures come from $WHYLATE_CORPUS, if that is set.
 * Arguments: the CLI, the generators of slices and of kernel traces, and the sample capture. */
#include "command.h"

#include <stdio.h>

#define ROUNDS 9
#define GENERATED_SLICES "1560000"

typedef struct {
    const char *cli;
    const char *generator;
    const char *kernel_generator;
    char *json;
    char *other;
} Bench;

/* Loads `path`, and by turns has the JSON file verified or loaded. */
static void compare(const Bench *bench, const char *title, const char *path, bool with_own_load)
{
    const char *const verify[] = {"json_verify", "-q", NULL};
    const char *const load[] = {bench->cli, "info", bench->json, NULL};
    Cost ours[ROUNDS];
    Cost theirs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = command_run((const char *[]){bench->cli, "info", path, NULL}, NULL, NULL);
        theirs[round] = command_run(with_own_load ? load : verify, bench->json, NULL);
    }
    const Cost our = command_sum_up(ours, ROUNDS);
    const Cost their = command_sum_up(theirs, ROUNDS);
    printf("%-28s %5.0f MB  load %9s  CPU %9s  peak %4.0f MB  %-11s %9s  ratio %.2f\n", title,
           file_megabytes(path), why_time_brief(our.wall).text, why_time_brief(our.cpu).text,
           (double)our.peak_bytes / 1e6, with_own_load ? "as JSON" : "json_verify",
           why_time_brief(their.wall).text, (double)our.wall / (double)their.wall);
}

static void compare_plain_and_packed(const Bench *bench, const char *title)
{
    static const char *const packers[] = {"gzip", "zstd"};
    compare(bench, title, bench->json, false);
    for (size_t i = 0; i < G_N_ELEMENTS(packers); i++) {
        g_autofree char *packed_title = g_strconcat("  with ", packers[i], NULL);
        command_run((const char *[]){packers[i], NULL}, bench->json, bench->other);
        compare(bench, packed_title, bench->other, true);
    }
}

static void compare_simulated(const Bench *bench)
{
    static const char *const formats[] = {"utrace", "utrace-metadata"};
    command_run((const char *[]){bench->generator, GENERATED_SLICES, "32", "1", NULL}, NULL,
                bench->json);
    compare_plain_and_packed(bench, "simulated JSON");
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *title = g_strconcat("  as ", formats[i], NULL);
        command_run(
            (const char *[]){bench->generator, GENERATED_SLICES, "32", "1", formats[i], NULL}, NULL,
            bench->other);
        compare(bench, title, bench->other, true);
    }
    g_autofree char *bytes = g_strdup_printf("%.0f", file_megabytes(bench->json) * 1e6);
    command_run((const char *[]){bench->kernel_generator, bytes, "1", NULL}, NULL, bench->other);
    compare(bench, "simulated ftrace text", bench->other, false);
}

static void compare_corpus(const Bench *bench, const char *corpus)
{
    static const char *const names[] = {"chrome/kineto-ns-resolution",
                                        "firefox/firefox153-gecko-v34",
                                        "firefox/firefox153-processed-v70"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *packed = g_strdup_printf("%s/%s.json.gz", corpus, names[i]);
        g_autofree char *title = g_path_get_basename(names[i]);
        command_run((const char *[]){"gzip", "-dc", NULL}, packed, bench->json);
        compare(bench, title, bench->json, false);
    }
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    g_autofree char *folder = command_make_folder();
    g_autofree char *json = g_build_filename(folder, "json", NULL);
    g_autofree char *other = g_build_filename(folder, "other", NULL);
    const Bench bench = {argv[1], argv[2], argv[3], json, other};
    const char *corpus = g_getenv("WHYLATE_CORPUS");
    printf("Medians of %d runs on %u cores\n", ROUNDS, g_get_num_processors());
    compare_simulated(&bench);
    command_run((const char *[]){"zstd", "-dc", NULL}, argv[4], json);
    compare_plain_and_packed(&bench, "chromium-animation");
    if (corpus) {
        g_autofree char *packed =
            g_build_filename(corpus, "perfetto", "chromium-animation.pftrace.gz", NULL);
        command_run((const char *[]){"gzip", "-dc", NULL}, packed, other);
        compare(&bench, "  as Perfetto protobuf", other, true);
        compare_corpus(&bench, corpus);
    }
    command_remove(folder);
    return 0;
}

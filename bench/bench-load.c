/* Times whole runs of `whylate-cli info` and of `json_verify -q` on the same files, taking turns.
 * Then the same for one simulated run, as JSON and as Unreal traces.
 * Then a simulated kernel trace against JSON of its size.
 * Last, the Firefox recordings in $WHYLATE_CORPUS, if that is set.
 * Arguments: the generator, the CLI, the sample capture and the generator of kernel traces. */
#include "why-percentile.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUNDS 9
#define GENERATED_SLICES "1560000"

typedef struct {
    WhyTime wall;
    int64_t peak_bytes;
} Cost;

static Cost run(const char *const *command, const char *input, const char *output)
{
    const int in = open(input, O_RDONLY | O_CLOEXEC);
    const int out = open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    g_autoptr(GError) error = NULL;
    const int64_t started = g_get_monotonic_time();
    GPid child;
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, in,
            out, -1, NULL, NULL, 0, &child, NULL, NULL, NULL, &error))
        g_error("%s", error->message);
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child || status != 0)
        g_error("%s failed", command[0]);
    const Cost cost = {(g_get_monotonic_time() - started) * WHY_MICROSECOND,
                       usage.ru_maxrss * 1024};
    close(in);
    close(out);
    return cost;
}

/* Asked of the CLI, since a child's peak memory starts from that of this process. */
static double count_slices(const char *cli, const char *path)
{
    g_autofree char *output = NULL;
    if (!g_spawn_sync(NULL, (char *[]){(char *)cli, "info", "--format=csv", (char *)path, NULL},
                      NULL, 0, NULL, NULL, &output, NULL, NULL, NULL) ||
        !strstr(output, "\nslices,"))
        g_error("%s could not be loaded", path);
    return g_ascii_strtod(strstr(output, "\nslices,") + strlen("\nslices,"), NULL);
}

static double megabytes(const char *path)
{
    GStatBuf file = {0};
    g_stat(path, &file);
    return (double)file.st_size / 1e6;
}

static void compare(const char *title, const char *cli, const char *loaded, const char *plain)
{
    WhyTime ours[ROUNDS];
    WhyTime theirs[ROUNDS];
    int64_t peak = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const Cost cost =
            run((const char *[]){cli, "info", loaded, NULL}, "/dev/null", "/dev/null");
        ours[round] = cost.wall;
        peak = MAX(peak, cost.peak_bytes);
        theirs[round] = run((const char *[]){"json_verify", "-q", NULL}, plain, "/dev/null").wall;
    }
    const WhyTime our_median = why_percentile(ours, ROUNDS, 50);
    const WhyTime their_median = why_percentile(theirs, ROUNDS, 50);
    const double slices = count_slices(cli, loaded);
    printf("%-28s %4.0f MB %9.0f slices  load %9s  json_verify %9s  ratio %.2f  peak %.0f bytes a "
           "slice\n",
           title, megabytes(plain), slices, why_time_brief(our_median).text,
           why_time_brief(their_median).text, (double)our_median / (double)their_median,
           (double)peak / slices);
}

static void compare_formats(const char *generator, const char *cli, const char *folder)
{
    /* The generator's last argument. JSON comes first, as the measure of the others. */
    static const char *const formats[] = {NULL, "utrace", "utrace-metadata"};
    enum { FORMATS = G_N_ELEMENTS(formats) };
    char *paths[FORMATS];
    WhyTime walls[FORMATS][ROUNDS];
    int64_t peaks[FORMATS] = {0};
    for (size_t i = 0; i < FORMATS; i++) {
        paths[i] = g_build_filename(folder, formats[i] ? formats[i] : "json", NULL);
        run((const char *[]){generator, GENERATED_SLICES, "32", "1", formats[i], NULL}, "/dev/null",
            paths[i]);
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < FORMATS; i++) {
            const Cost cost =
                run((const char *[]){cli, "info", paths[i], NULL}, "/dev/null", "/dev/null");
            walls[i][round] = cost.wall;
            peaks[i] = MAX(peaks[i], cost.peak_bytes);
        }
    }
    double json_cost = 0;
    for (size_t i = 0; i < FORMATS; i++) {
        const double slices = count_slices(cli, paths[i]);
        const WhyTime median = why_percentile(walls[i], ROUNDS, 50);
        const double cost = (double)median / slices;
        json_cost = i == 0 ? cost : json_cost;
        printf("simulated, %-17s %4.0f MB %9.0f slices  load %9s  %3.0f ns a slice  %.1f times "
               "JSON's speed  peak %.0f bytes a slice\n",
               formats[i] ? formats[i] : "JSON", megabytes(paths[i]), slices,
               why_time_brief(median).text, cost, json_cost / cost, (double)peaks[i] / slices);
        g_remove(paths[i]);
        g_free(paths[i]);
    }
}

static void compare_kernel_text(const char *kernel_generator, const char *generator,
                                const char *cli, const char *folder)
{
    g_autofree char *json = g_build_filename(folder, "measure.json", NULL);
    g_autofree char *text = g_build_filename(folder, "ftrace.txt", NULL);
    run((const char *[]){generator, GENERATED_SLICES, "32", "1", NULL}, "/dev/null", json);
    g_autofree char *bytes = g_strdup_printf("%.0f", megabytes(json) * 1e6);
    run((const char *[]){kernel_generator, bytes, "1", NULL}, "/dev/null", text);
    compare("simulated ftrace text", cli, text, json);
    g_remove(json);
    g_remove(text);
}

static void compare_firefox(const char *cli, const char *plain)
{
    static const char *const names[] = {"firefox153-gecko-v34", "firefox153-processed-v70"};
    const char *corpus = g_getenv("WHYLATE_CORPUS");
    for (size_t i = 0; corpus && i < G_N_ELEMENTS(names); i++) {
        g_autofree char *packed = g_strdup_printf("%s/firefox/%s.json.gz", corpus, names[i]);
        run((const char *[]){"gzip", "-dc", NULL}, packed, plain);
        compare(names[i], cli, plain, plain);
    }
}

int main(int argc, char **argv)
{
    g_autofree char *folder = g_dir_make_tmp("whylate-bench-XXXXXX", NULL);
    if (argc != 5 || !folder)
        return 2;
    g_autofree char *plain = g_build_filename(folder, "trace.json", NULL);
    g_autofree char *packed = g_build_filename(folder, "trace.json.gz", NULL);
    const struct {
        const char *title;
        const char *packed_title;
        const char *command[5];
        const char *input;
    } traces[] = {
        {"simulated", "simulated, gzip", {argv[1], GENERATED_SLICES, "32", "1"}, "/dev/null"},
        {"chromium-animation", "chromium-animation, gzip", {"zstd", "-dc"}, argv[3]},
    };
    printf("Medians of %d runs on %u cores\n", ROUNDS, g_get_num_processors());
    for (size_t i = 0; i < G_N_ELEMENTS(traces); i++) {
        run(traces[i].command, traces[i].input, plain);
        run((const char *[]){"gzip", NULL}, plain, packed);
        compare(traces[i].title, argv[2], plain, plain);
        compare(traces[i].packed_title, argv[2], packed, plain);
    }
    compare_formats(argv[1], argv[2], folder);
    compare_kernel_text(argv[4], argv[1], argv[2], folder);
    compare_firefox(argv[2], plain);
    return g_remove(plain) || g_remove(packed) || g_rmdir(folder);
}

/* Times the critical path and what is built on it, beside the load, on simulated captures and those
 * in WHYLATE_CORPUS. The arguments are the generators of slices and of tasks. */
#include "why-call-view.h"
#include "why-findings.h"
#include "why-finish.h"
#include "why-load.h"
#include "why-percentile.h"
#include "why-sample-builder.h"
#include "why-what-if.h"

#include <stdio.h>

#define ROUNDS 5
#define PATHS 2000
/* Starting a program takes longer than this, so a shorter load is not what a user waits for. */
#define SHORTEST_LOAD (2 * WHY_MILLISECOND)

static WhyTime now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * WHY_SECOND + time.tv_nsec;
}

static GBytes *generate(const char *generator, const char *count, const char *threads)
{
    g_autoptr(GSubprocess) child = g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, generator,
                                                    count, threads, "1", NULL);
    GBytes *bytes = NULL;
    if (!child || !g_subprocess_communicate(child, NULL, NULL, &bytes, NULL, NULL))
        g_error("%s did not run", generator);
    return bytes;
}

static WhyCapture *load(GBytes *bytes)
{
    g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_bytes(bytes);
    return why_load(&(WhyInput){.stream = stream, .name = "generated"}, 1, NULL, NULL, NULL);
}

/* Without frames of its own, each top-level slice of the first thread is one. */
static WhyFrameSeries get_frames(WhyMemory *memory, const WhyCapture *capture)
{
    if (capture->frame_series.len > 0)
        return capture->frame_series.at[0];
    WhyTrackId thread = 0;
    while (capture->tracks.at[thread].kind != WHY_TRACK_THREAD)
        thread++;
    const WhyRow *top = capture->tracks.at[thread].rows;
    WhyFrameColumn frames = {0};
    WhyFrameSeries series;
    for (WhySliceId slice = top->first; slice + 2 < top->first + top->len; slice += 2)
        if (!why_column_push(memory, &frames,
                             (WhyFrame){.start = capture->slices.start[slice],
                                        .end = capture->slices.start[slice + 2],
                                        .subject = thread,
                                        .slice = WHY_NONE}))
            g_error("no memory");
    if (!why_frame_series_init(memory, &series, "frames", &frames))
        g_error("no memory");
    return series;
}

static WhyTime time_one_path(const WhyCapture *capture, const WhyFrameSeries *series)
{
    g_autoptr(WhyPath) path = why_path_new();
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    WhyTime costs[PATHS];
    for (int i = 0; i < PATHS; i++) {
        const WhyFrame *frame = &series->frames[g_rand_int_range(dice, 0, (int)series->len)];
        const WhyTime started = now();
        why_path_find(path, capture, why_subject_of_frame(frame), NULL, NULL);
        costs[i] = now() - started;
    }
    return why_percentile(costs, PATHS, 50);
}

/* `series` is NULL for a capture without frames. */
static void find_findings(const WhyCapture *capture, const WhyFrameSeries *series)
{
    g_autoptr(WhyUsual) usual = series ? why_usual_new(capture, series, NULL, NULL) : NULL;
    why_findings_unref(why_findings_new(capture, series, usual, series ? series->budget : 0,
                                        WHY_FINDINGS_OF_CAPTURE, NULL, NULL));
}

/* Adds the findings' share of the load, in thousandths, unless the file is no capture or is small.
 */
static void measure_file(const char *path, GArray *shares)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autofree char *name = g_path_get_basename(path);
    WhyTime loads[ROUNDS];
    WhyTime findings[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        const WhyTime started = now();
        g_autoptr(WhyCapture) capture =
            why_load(&(WhyInput){.file = file, .name = name}, 1, NULL, NULL, NULL);
        if (!capture)
            return;
        loads[round] = now() - started;
        find_findings(capture, capture->frame_series.len > 0 ? capture->frame_series.at : NULL);
        findings[round] = now() - started - loads[round];
    }
    const WhyTime load_time = why_percentile(loads, ROUNDS, 50);
    const WhyTime findings_time = why_percentile(findings, ROUNDS, 50);
    if (load_time < SHORTEST_LOAD)
        return;
    const WhyTime share = 1000 * findings_time / load_time;
    g_array_append_val(shares, share);
    printf("%-56s load %9s  findings %9s  %5.3f\n", name, why_time_brief(load_time).text,
           why_time_brief(findings_time).text, (double)share / 1000);
}

static void measure_corpus(const char *corpus)
{
    static const char *const folders[] = {"chrome",       "field",           "firefox",
                                          "kernel",       "perfetto",        "planted/cpu",
                                          "planted/pool", "planted/pytorch", "unreal"};
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(WhyTime));
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *folder = g_build_filename(corpus, folders[i], NULL);
        g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
        for (const char *name; dir && (name = g_dir_read_name(dir));) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            measure_file(path, shares);
        }
    }
    WhyTime *values = (WhyTime *)(void *)shares->data;
    if (shares->len > 0)
        printf("findings over load, in %u real captures: median %.3f, greatest %.3f\n", shares->len,
               (double)why_percentile(values, shares->len, 50) / 1000,
               (double)why_percentile(values, shares->len, 100) / 1000);
}

/* The time since `*started`, which becomes now. */
static WhyTime lap(WhyTime *started)
{
    const WhyTime before = *started;
    *started = now();
    return *started - before;
}

/* With the last name halved and, if there is a pool, three workers in it. */
static void simulate_once(const WhyNetwork *network)
{
    const WhyCapture *capture = network->capture;
    const WhyChanges changes = {
        &(WhyScale){why_slice_name(capture, capture->slices.len - 1), 0.5, false}, 1,
        &(WhyStaffing){NULL, 3}, network->pools.len > 0};
    g_autoptr(WhySimulation) simulation = why_simulation_new(network);
    WhyPlannedChanges plan;
    if (!why_changes_plan(simulation->memory, network, &changes, &plan, NULL, NULL) ||
        !why_simulation_run(simulation, plan.scenario, NULL))
        g_error("the simulation failed");
}

static void measure(const char *what, const char *generator, const char *count, const char *threads)
{
    g_autoptr(GBytes) bytes = generate(generator, count, threads);
    enum { LOAD, WHY, ONE_PATH, NETWORK, RUN, SLACK, RANKING, MEASURES };
    WhyTime costs[MEASURES][ROUNDS];
    uint32_t frames = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(WhyMemory) memory = why_memory_new(0);
        WhyTime started = now();
        g_autoptr(WhyCapture) capture = load(bytes);
        costs[LOAD][round] = now() - started;
        const WhyFrameSeries series = get_frames(memory, capture);
        frames = series.len;

        started = now();
        find_findings(capture, &series);
        costs[WHY][round] = now() - started;
        costs[ONE_PATH][round] = time_one_path(capture, &series);

        started = now();
        g_autoptr(WhyNetwork) network = why_network_new(capture, &series, NULL, NULL);
        costs[NETWORK][round] = lap(&started);
        simulate_once(network);
        costs[RUN][round] = lap(&started);
        why_slack_unref(why_slack_new_of_network(network, NULL, NULL));
        costs[SLACK][round] = lap(&started);
        why_what_if_free(
            why_what_if_new(network, &(WhyWhatIfQuery){WHY_NONE, .trial_factor = 0.5}, NULL, NULL));
        costs[RANKING][round] = lap(&started);
    }
    static const char *const titles[MEASURES] = {
        "load", "findings", "one path", "network", "one simulation", "slack of all", "ranking"};
    printf("%8s %-7s %6u frames", count, what, frames);
    for (int i = 0; i < MEASURES; i++)
        printf("  %s %s", titles[i], why_time_brief(why_percentile(costs[i], ROUNDS, 50)).text);
    putchar('\n');
}

/* Each sample returns from a few calls and makes a few, mostly to the usual callees. */
static WhyCapture *simulate_samples(int count)
{
    enum { DEEPEST = 60, FUNCTIONS = 5000 };
    g_autoptr(WhyBuilder) builder = why_builder_new(why_memory_new(0), NULL);
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    bool ok = why_builder_begin_source(builder, "simulated", "simulated", 0, NULL);
    const WhyTrackId thread = why_builder_thread(builder, why_builder_process(builder, (WhyId){0}),
                                                 (WhyId){1, WHY_ID_DECIMAL});
    WhyStackId stack[DEEPEST + 1] = {WHY_NO_STACK};
    uint32_t function[DEEPEST + 1] = {0};
    for (int sample = 0, depth = 0; ok && sample < count; sample++) {
        depth = sample % 50 == 0 ? 0 : depth - g_rand_int_range(dice, 0, MIN(depth, 4) + 1);
        for (const int wanted = MIN(MAX(depth + g_rand_int_range(dice, 0, 4), 25), DEEPEST);
             depth < wanted; depth++) {
            function[depth + 1] =
                (function[depth] * 31 + 1 + (g_rand_int_range(dice, 0, 12) == 0)) % FUNCTIONS;
            stack[depth + 1] = why_builder_stack(
                builder, stack[depth],
                &(WhyStackFrame){.name = why_strings_add_printf(why_builder_get_strings(builder),
                                                                "f%u", function[depth + 1])});
        }
        const WhyTime time = sample * WHY_MILLISECOND;
        ok = why_builder_cover(builder, time, 0) &&
             why_builder_add_sample(builder, thread, time, stack[depth], 1, -1);
    }
    return why_builder_finish(builder);
}

static void measure_call_tree(void)
{
    g_autoptr(WhyCapture) capture = simulate_samples(1000000);
    for (WhyCallViewKind way = WHY_CALLS_TOP_DOWN; way <= WHY_CALLS_INVERTED; way++) {
        WhyTime costs[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            const WhyTime started = now();
            g_autoptr(WhyCallTree) tree = why_call_tree_new(
                capture, &(WhyCallQuery){WHY_SCOPE_EVERYTHING, .of_samples = true}, NULL, NULL);
            why_call_view_free(why_call_view_new(tree, way, WHY_NONE));
            costs[round] = now() - started;
        }
        printf("%s call tree of a million samples with %zu stacks: %s\n",
               way == WHY_CALLS_INVERTED ? "inverted" : "top-down", capture->stacks.len,
               why_time_brief(why_percentile(costs, ROUNDS, 50)).text);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    measure("tasks", argv[2], "6400", "8");
    measure("tasks", argv[2], "640000", "8");
    /* One thread, so that every slice is on a path. */
    measure("slices", argv[1], "2600", "1");
    measure("slices", argv[1], "260000", "1");
    measure_call_tree();
    if (g_getenv("WHYLATE_CORPUS"))
        measure_corpus(g_getenv("WHYLATE_CORPUS"));
    return 0;
}

/* Times whylate-trace.h per event, writing to a real file in the temporary folder.
 *
 * "In bursts" is what an instrumented thread feels: it records less than its buffer holds, then
 * rests while the writer catches up. "All CPU" is the whole process's processor time in that run,
 * so it adds formatting and writing. "Flat out" never rests, so the threads do the writing too; it
 * is wall time over the events of all threads. Each figure is a median. */
#include "why-percentile.h"
#include "whylate-trace.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <time.h>

#define MAX_THREADS 2
#define BURST_EVENTS 6000
#define BURSTS 25
#define REST_US 15000
#define FLAT_OUT_EVENTS 600000
#define IDLE_EVENTS 60000000
#define RUNS 5

typedef struct {
    const char *name;
    void (*record)(int events);
} Workload;

typedef struct {
    const Workload *workload;
    WhyTime bursts[BURSTS];
} Recorder;

static void record_scopes(int events)
{
    for (int i = 0; i < events; i += 2) {
        WHYLATE_SCOPE("Update transforms");
    }
}

static void record_tasks(int events)
{
    for (int i = 0; i < events; i += 6) {
        const WhylateTask task = whylate_task_new_id();
        whylate_task_launched(task, "Animate characters", WHYLATE_TASK_ANY_WORKER);
        whylate_task_depends(task, task - 1);
        whylate_task_scheduled(task);
        whylate_task_started(task);
        whylate_task_finished(task);
        whylate_task_completed(task);
    }
}

static void record_counters(int events)
{
    for (int i = 0; i < events; i++)
        whylate_counter("Load", i / 7.0);
}

static void record_passes(int events)
{
    const WhylateQueue queue = whylate_gpu_queue(0, WHYLATE_QUEUE_GRAPHICS, 0);
    const WhylatePassCounts counts = {.draws = 120, .primitives = 90000, .vertices = 270000};
    const WhylateTime now = whylate_now();
    whylate_gpu_calibrate(0, 1000000000, now, now);
    for (int i = 0; i < events; i++)
        whylate_gpu_pass(queue, "Shadows", now - events + i, now - events + i + 1, &counts);
}

static void read_clock(int events)
{
    for (int i = 0; i < events; i++)
        whylate_now();
}

static WhyTime time_events(void (*record)(int), int events)
{
    const WhylateTime started = whylate_now();
    record(events);
    return (WhyTime)(whylate_now() - started);
}

static void *run_bursts(void *data)
{
    Recorder *recorder = data;
    for (int i = 0; i < BURSTS; i++) {
        recorder->bursts[i] = time_events(recorder->workload->record, BURST_EVENTS);
        g_usleep(REST_US);
    }
    return NULL;
}

static void *run_flat_out(void *data)
{
    const Recorder *recorder = data;
    recorder->workload->record(FLAT_OUT_EVENTS);
    return NULL;
}

/* Returns how far `clock` moved from the start of the recording until its file was complete. */
static WhyTime time_recording(const char *path, GThreadFunc run, Recorder *recorders, int count,
                              clockid_t clock)
{
    GThread *threads[MAX_THREADS];
    struct timespec before, after;
    int error = whylate_trace_start(path);
    clock_gettime(clock, &before);
    for (int i = 0; i < count; i++)
        threads[i] = g_thread_new("recorder", run, &recorders[i]);
    for (int i = 0; i < count; i++)
        g_thread_join(threads[i]);
    error = error ? error : whylate_trace_stop();
    clock_gettime(clock, &after);
    if (error)
        g_error("%s: %s", path, g_strerror(error));
    g_unlink(path);
    return (after.tv_sec - before.tv_sec) * WHY_SECOND + after.tv_nsec - before.tv_nsec;
}

static double median_per_event(WhyTime *costs, size_t count, int events)
{
    return (double)why_percentile(costs, count, 50) / events;
}

static void measure(const char *path, const Workload *workload, int threads)
{
    Recorder recorders[MAX_THREADS] = {{.workload = workload}, {.workload = workload}};
    WhyTime felt[RUNS], cpu[RUNS], flat_out[RUNS];
    for (int run = 0; run < RUNS; run++) {
        cpu[run] = time_recording(path, run_bursts, recorders, threads, CLOCK_PROCESS_CPUTIME_ID);
        felt[run] = why_percentile(recorders[0].bursts, BURSTS, 50);
        flat_out[run] = time_recording(path, run_flat_out, recorders, threads, CLOCK_MONOTONIC);
    }
    printf("%-20s %7d %10.1f %8.1f %9.1f\n", workload->name, threads,
           median_per_event(felt, RUNS, BURST_EVENTS),
           median_per_event(cpu, RUNS, threads * BURSTS * BURST_EVENTS),
           median_per_event(flat_out, RUNS, threads * FLAT_OUT_EVENTS));
}

int main(void)
{
    static const Workload workloads[] = {
        {"scopes", record_scopes},
        {"tasks", record_tasks},
        {"fractional counters", record_counters},
        {"GPU passes", record_passes},
    };
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("bench-emit-XXXXXX", &error);
    if (!folder)
        g_error("%s", error->message);
    g_autofree char *path = g_build_filename(folder, "trace.json", NULL);

    printf("not recording: %.1f ns an event; reading the clock: %.1f ns\n",
           (double)time_events(record_scopes, IDLE_EVENTS) / IDLE_EVENTS,
           (double)time_events(read_clock, FLAT_OUT_EVENTS) / FLAT_OUT_EVENTS);
    printf("%-20s %7s %10s %8s %9s\n", "ns an event", "threads", "in bursts", "all CPU",
           "flat out");
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++)
        for (int threads = 1; threads <= MAX_THREADS; threads++)
            measure(path, &workloads[i], threads);
    g_rmdir(folder);
    return 0;
}

/* A loop of tasks for bench-compare.py to record again and again:
 *
 *     steady-loop OUTPUT sleep|paced|compute|serial FRAMES [TASK=FACTOR]...
 *
 * Each frame runs Read, then Solve, Shade and Mix side by side, then Write. The tasks sleep, or do
 * a fixed amount of arithmetic. A paced frame includes the sleep until its next tick, and a serial
 * one makes plain calls on one thread. */
#include "clock.h"
#include "jobs.h"
#include "whylate-trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PERIOD (20000 * MICROSECOND)
#define STEPS_PER_MICROSECOND 150

typedef enum { READ, SOLVE, SHADE, MIX, WRITE, TASKS } TaskKind;

typedef struct {
    const char *name;
    double microseconds;
} Task;

static Task tasks[TASKS] = {
    {"Read", 2000}, {"Solve", 7000}, {"Shade", 4000}, {"Mix", 1500}, {"Write", 3000}};
static bool computes;
/* Each run draws other lengths for its tasks. */
static uint64_t seed;

static void run(void *data, unsigned piece)
{
    const uint64_t length = clock_vary((uint64_t)((const Task *)data)->microseconds, seed + piece);
    if (!computes) {
        clock_sleep_until(clock_now() + length * MICROSECOND);
        return;
    }
    volatile uint64_t state = piece;
    for (uint64_t step = 0; step < length * STEPS_PER_MICROSECOND; step++)
        state = state * 6364136223846793005U + 1;
}

static Job *launch(TaskKind kind, unsigned frame, Job *const *after, size_t count)
{
    JobSpec spec = {.name = tasks[kind].name, .run = run, .data = &tasks[kind], .piece = frame};
    for (size_t i = 0; i < count; i++)
        spec.after[i] = after[i];
    return jobs_launch(&spec);
}

static void run_frame(unsigned frame)
{
    Job *jobs[TASKS];
    jobs[READ] = launch(READ, frame, NULL, 0);
    for (TaskKind kind = SOLVE; kind != WRITE; kind++)
        jobs[kind] = launch(kind, frame, &jobs[READ], 1);
    jobs[WRITE] = launch(WRITE, frame, &jobs[SOLVE], WRITE - SOLVE);
    jobs_wait(jobs, TASKS);
}

static void run_serial_frame(unsigned frame)
{
    for (Task *task = tasks; task < tasks + TASKS; task++) {
        WHYLATE_SCOPE(task->name);
        run(task, frame);
    }
}

static void scale(const char *text)
{
    for (Task *task = tasks; task < tasks + TASKS; task++) {
        const size_t len = strlen(task->name);
        if (strncmp(text, task->name, len) == 0 && text[len] == '=')
            task->microseconds *= strtod(text + len + 1, NULL);
    }
}

int main(int argc, char **argv)
{
    if (argc < 4 || whylate_trace_start(argv[1]) != 0) {
        (void)fputs(
            "Usage: steady-loop OUTPUT sleep|paced|compute|serial FRAMES [TASK=FACTOR]...\n",
            stderr);
        return EXIT_FAILURE;
    }
    const bool is_paced = strcmp(argv[2], "paced") == 0;
    const unsigned long frames = strtoul(argv[3], NULL, 10);
    const bool is_serial = strcmp(argv[2], "serial") == 0;
    computes = is_serial || strcmp(argv[2], "compute") == 0;
    for (int i = 4; i < argc; i++)
        scale(argv[i]);
    const Nanoseconds start = seed = clock_now();
    jobs_start(2);
    for (unsigned frame = 0; frame < frames; frame++) {
        whylate_frame_begin();
        (is_serial ? run_serial_frame : run_frame)(frame);
        if (is_paced)
            clock_sleep_until(start + ((clock_now() - start) / PERIOD + 1) * PERIOD);
        whylate_frame_end();
    }
    jobs_stop();
    return whylate_trace_stop() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

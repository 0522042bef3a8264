/* A thread pool with prerequisites and nested jobs. Its whylate_ calls are all that a job system
 * needs to be traced. */
#pragma once

#include <stddef.h>

#define JOBS_MAX_WORKERS 64
#define JOBS_MAX_AWAITED 16

typedef struct Job Job;

typedef enum { JOB_ON_ANY_WORKER, JOB_ON_MAIN_THREAD } JobPlace;

typedef struct {
    const char *name;
    void (*run)(void *data, unsigned piece);
    void *data;
    unsigned piece;
    JobPlace place;
    /* Jobs that must complete first, up to the first NULL. */
    Job *after[4];
} JobSpec;

/* The calling thread becomes the main thread. */
/* Starts from 1 to JOBS_MAX_WORKERS workers. */
void jobs_start(unsigned count);
/* Lets the workers empty their queue, and joins them. */
void jobs_stop(void);

/* The caller owns the job, and gives it up with jobs_release() or jobs_wait(). */
Job *jobs_launch(const JobSpec *spec);
void jobs_release(Job *job);
/* From inside a job, which then completes only once this one has. */
void jobs_launch_nested(const JobSpec *spec);
/* Waits for up to JOBS_MAX_AWAITED jobs, then releases them. Meanwhile a worker runs those of them
 * that are still queued, and the main thread runs its own jobs. */
void jobs_wait(Job *const *jobs, size_t count);
/* Runs pieces 0 to count - 1 as jobs, and waits for them. */
void jobs_parallel_for(JobSpec spec, unsigned count);

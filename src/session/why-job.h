/* Jobs: work that runs off the main loop, at a lower priority than the window.
 *
 * Each kind of job is a struct of its inputs and its result, and a WhyJobType. The struct holds its
 * own references, since the job may outlive whoever started it:
 *
 *     main loop:  why_job_start() ...................... done(), clear()
 *                        \                              /
 *     pool:               `-------- run() -------------'
 *
 * A job runs in a slot: a GCancellable pointer in its owner, NULL while nothing runs there. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef struct {
    /* The size of the job's struct. */
    size_t size;
    /* Runs in the pool, and leaves its result in the struct or sets `error`. */
    void (*run)(void *job, GCancellable *cancellable, GError **error);
    /* Runs on the main loop, unless the job's slot was cancelled. It may steal the result. */
    void (*done)(void *owner, void *job, const GError *error);
    /* Releases what the struct still holds. Always runs, last, on the main loop. */
    void (*clear)(void *job);
} WhyJobType;

/* Cancels any job that runs in `slot`, and starts a new job there. `job` is copied, and the copy
 * takes over its references. */
void why_job_start(GCancellable **slot, const WhyJobType *type, const void *job, void *owner);
/* Starts a job outside any slot. Its done() runs even after `cancellable` is cancelled, so `owner`
 * must live until then. done() gets no error if the job finished despite the cancelling. */
void why_job_start_detached(const WhyJobType *type, const void *job, void *owner,
                            GCancellable *cancellable);
/* Cancels the slot's job without waiting for it. An owner must call this before it is freed. */
void why_job_cancel(GCancellable **slot);

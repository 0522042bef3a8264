/* The pool that jobs run in.
 *
 * It is exclusive and never shrinks, because a thread cannot raise its priority again: one that was
 * handed back to GLib would slow down whatever GLib gave it next. It always has a thread to spare,
 * so no job waits behind a long one, or behind a load that is blocked on a pipe. */
#include "why-job.h"

#include <sys/resource.h>
#include <unistd.h>

#define EXTRA_NICENESS 5

typedef struct {
    const WhyJobType *type;
    void *data;
    void *owner;
    GCancellable **slot;
    GCancellable *cancellable;
    GError *error;
} Job;

static GThreadPool *pool;
static GMutex busy_lock;
static int busy_threads;

static void count_busy_threads(int change)
{
    g_mutex_lock(&busy_lock);
    busy_threads += change;
    if (busy_threads == g_thread_pool_get_max_threads(pool))
        g_thread_pool_set_max_threads(pool, busy_threads + 1, NULL);
    g_mutex_unlock(&busy_lock);
}

static gboolean finish_job(void *data)
{
    Job *job = data;
    if (!g_cancellable_is_cancelled(job->cancellable)) {
        g_clear_object(job->slot);
        job->type->done(job->owner, job->data, job->error);
    }
    job->type->clear(job->data);
    g_clear_error(&job->error);
    g_object_unref(job->cancellable);
    g_free(job->data);
    g_free(job);
    return G_SOURCE_REMOVE;
}

static void run_job(void *data, void *unused)
{
    Job *job = data;
    /* On Linux each thread has its own priority, and the process's id is its main thread's. The
     * threads that a job starts inherit it. */
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + EXTRA_NICENESS);
    if (!g_cancellable_is_cancelled(job->cancellable)) {
        count_busy_threads(1);
        job->type->run(job->data, job->cancellable, &job->error);
        count_busy_threads(-1);
    }
    g_idle_add_full(G_PRIORITY_DEFAULT, finish_job, job, NULL);
}

void why_job_start(GCancellable **slot, const WhyJobType *type, const void *job, void *owner)
{
    if (!pool)
        pool = g_thread_pool_new(run_job, NULL, 1, TRUE, NULL);
    why_job_cancel(slot);
    *slot = g_cancellable_new();
    const Job started = {type, g_memdup2(job, type->size), owner, slot, g_object_ref(*slot), NULL};
    g_thread_pool_push(pool, g_memdup2(&started, sizeof started), NULL);
}

void why_job_cancel(GCancellable **slot)
{
    g_cancellable_cancel(*slot);
    g_clear_object(slot);
}

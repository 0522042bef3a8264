/* The pool that jobs run in.
 *
 * The pool is exclusive and never shrinks, because a thread cannot raise its priority again. If it
 * went back to GLib's shared threads, it would slow down unrelated work. The pool always has a
 * spare thread, so no job waits behind a long job, or behind a load that is blocked on a pipe. */
#include "why-job.h"

#include <sys/resource.h>
#include <unistd.h>

#define EXTRA_NICENESS 5

typedef struct {
    const WhyJobType *type;
    void *data;
    void *owner;
    /* NULL for a detached job. */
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
    const bool is_wanted = !job->slot || !g_cancellable_is_cancelled(job->cancellable);
    if (is_wanted && job->slot)
        g_clear_object(job->slot);
    if (is_wanted)
        job->type->done(job->owner, job->data, job->error);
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
    /* On Linux each thread has its own priority, and getpid() names the main thread. Threads that a
     * job starts inherit the lowered priority. */
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + EXTRA_NICENESS);
    if (!g_cancellable_set_error_if_cancelled(job->cancellable, &job->error)) {
        count_busy_threads(1);
        job->type->run(job->data, job->cancellable, &job->error);
        count_busy_threads(-1);
    }
    g_idle_add_full(G_PRIORITY_DEFAULT, finish_job, job, NULL);
}

static void push_job(Job job)
{
    if (!pool)
        pool = g_thread_pool_new(run_job, NULL, 1, TRUE, NULL);
    job.data = g_memdup2(job.data, job.type->size);
    g_object_ref(job.cancellable);
    g_thread_pool_push(pool, g_memdup2(&job, sizeof job), NULL);
}

void why_job_start(GCancellable **slot, const WhyJobType *type, const void *job, void *owner)
{
    why_job_cancel(slot);
    *slot = g_cancellable_new();
    push_job((Job){type, (void *)job, owner, slot, *slot, NULL});
}

void why_job_start_detached(const WhyJobType *type, const void *job, void *owner,
                            GCancellable *cancellable)
{
    push_job((Job){type, (void *)job, owner, NULL, cancellable, NULL});
}

void why_job_cancel(GCancellable **slot)
{
    g_cancellable_cancel(*slot);
    g_clear_object(slot);
}

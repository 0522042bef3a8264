#include "why-parallel.h"

#include <stdatomic.h>

/* Beyond this the stages that must run in order are the limit. */
#define MAX_WIDTH 16

typedef struct {
    size_t count;
    WhyJob job;
    void *data;
    GCancellable *cancellable;
    atomic_size_t next;
    atomic_bool failed;
} Run;

unsigned why_parallel_width(void)
{
    return MIN(g_get_num_processors(), MAX_WIDTH);
}

static void *take_jobs(void *data)
{
    Run *run = data;
    for (size_t index = run->next++; !run->failed && index < run->count; index = run->next++)
        if (g_cancellable_is_cancelled(run->cancellable) || !run->job(index, run->data))
            run->failed = true;
    return NULL;
}

bool why_parallel_run(unsigned threads, size_t count, WhyJob job, void *data,
                      GCancellable *cancellable)
{
    Run run = {.count = count, .job = job, .data = data, .cancellable = cancellable};
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();
    for (size_t i = 1; i < MIN(threads, count); i++) {
        GThread *helper = g_thread_try_new("why-worker", take_jobs, &run, NULL);
        if (helper)
            g_ptr_array_add(helpers, helper);
    }
    take_jobs(&run);
    for (unsigned i = 0; i < helpers->len; i++)
        g_thread_join(helpers->pdata[i]);
    return !run.failed;
}

/* Implements why-parallel.h: each thread takes the next index from an atomic counter. */
#include "why-parallel.h"

#include <stdatomic.h>

/* More threads gain nothing, as the stages that must run in order then set the pace. */
#define MAX_WIDTH 16

typedef struct {
    size_t count;
    WhyParallelFunc func;
    void *data;
    GCancellable *cancellable;
    atomic_size_t next;
    atomic_bool failed;
} Loop;

unsigned why_parallel_width(void)
{
    return MIN(g_get_num_processors(), MAX_WIDTH);
}

static void *run_rounds(void *data)
{
    Loop *loop = data;
    for (size_t index = loop->next++; !loop->failed && index < loop->count; index = loop->next++)
        if (g_cancellable_is_cancelled(loop->cancellable) || !loop->func(index, loop->data))
            loop->failed = true;
    return NULL;
}

bool why_parallel_run(unsigned threads, size_t count, WhyParallelFunc func, void *data,
                      GCancellable *cancellable)
{
    Loop loop = {.count = count, .func = func, .data = data, .cancellable = cancellable};
    g_autoptr(GPtrArray) started = g_ptr_array_new();
    for (size_t i = 1; i < MIN(threads, count); i++) {
        GThread *thread = g_thread_try_new("why-worker", run_rounds, &loop, NULL);
        if (thread)
            g_ptr_array_add(started, thread);
    }
    run_rounds(&loop);
    for (unsigned i = 0; i < started->len; i++)
        g_thread_join(started->pdata[i]);
    return !loop.failed;
}

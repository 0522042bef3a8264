/* What kernel text and Perfetto's ftrace bundles share, beside the scheduler's events
 * (why-sched-builder.h) and GPU jobs (why-gpu-jobs.h). False means that memory was refused. */
#pragma once

#include "why-atrace.h"
#include "why-binder.h"
#include "why-slice-builder.h"

#define WHY_KERNEL_THREAD_CACHE_SIZE 1024

/* A cache of the pids and names that the builder already has, since every event repeats them.
 * Initialize it with zeroes. */
typedef struct {
    struct WhyKernelThread {
        int32_t tid;
        int32_t pid;
        WhyStr name;
    } recent[WHY_KERNEL_THREAD_CACHE_SIZE];
} WhyKernelThreads;

/* Tells the builder the process and the name of the thread that an event happened on. Either may be
 * unknown. `marker` is the event's atrace marker, or NULL. The kernel's `pid` is preferred to the
 * marker's, because a program in a sandbox sees other ids. */
static inline bool why_kernel_describe_thread(WhyBuilder *builder, WhyKernelThreads *threads,
                                              int32_t tid, int32_t pid, WhyStr name,
                                              const WhyAtraceMarker *marker)
{
    if (tid <= 0)
        return true;
    struct WhyKernelThread *known = &threads->recent[tid % WHY_KERNEL_THREAD_CACHE_SIZE];
    if (known->tid != tid)
        *known = (struct WhyKernelThread){tid, WHY_SCHED_NOBODY, WHY_STR_EMPTY};
    if (pid <= 0 && marker && (known->pid <= 0 || why_atrace_names_own_process(marker)))
        pid = marker->owner;
    if (pid > 0 && pid != known->pid) {
        known->pid = pid;
        if (!why_builder_set_process_of_tid(builder, tid, pid))
            return false;
    }
    if (name == WHY_STR_EMPTY || name == known->name)
        return true;
    known->name = name;
    return why_builder_suggest_name_of_tid(builder, tid, name);
}

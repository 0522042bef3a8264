/* What the readers of ftrace's bundles and of their events share. */
#pragma once

#include "why-gpu-jobs.h"
#include "why-kernel-events.h"
#include "why-perfetto-private.h"

typedef struct {
    WhySchedEvent writer;
    WhyAtraceMarker marker;
} WhyPerfettoMarker;

/* One end of a Binder transaction. */
typedef struct {
    WhyEvent event;
    int32_t tid;
    uint32_t id;
    WhyBinderRole role;
} WhyPerfettoTransaction;

/* The bundles that one sequence has of one CPU. */
typedef struct {
    int32_t number;
    uint32_t sequence;
    /* The time from which no event of the CPU is missing, or WHY_TIME_NONE if none ever was. */
    WhyTime whole_from;
    /* An old recorder does not state `whole_from`, so it is only the time of the first event. */
    bool is_guessed;
    /* The count of gaps and losses as of the latest bundle, and the last event's raw timestamp. */
    uint32_t losses;
    uint64_t last_reading;
} WhyPerfettoCpu;

/* The scheduler's events go straight to the builder. Those that need a thread's track are staged
 * here, until all descriptors are known. */
typedef struct WhyPerfettoKernel {
    WhyInterner text;
    WHY_COLUMN(WhyPerfettoMarker) markers;
    WhyKernelThreads threads;
    WHY_COLUMN(WhyPerfettoTransaction) transactions;
    WhyGpuJobEvents jobs;
    WHY_COLUMN(WhyPerfettoCpu) cpus;
    WhyMap cpu_of_key;
    WhyMap counters;
    /* The bundle's own table of thread names. */
    WhyIndexes names;
    /* The times of all kernel events. Without any, it ends at WHY_TIME_NONE. */
    WhyRange extent;
} WhyPerfettoKernel;

/* `event` already has the time, the CPU, the current thread and the context. */
void why_perfetto_read_kernel_event(WhyPerfettoReader *reader, WhySchedEvent *event,
                                    const WhyWireField *payload);
/* Tells the builder of the CPUs whose events begin late or end early. */
void why_perfetto_mark_unrecorded(WhyPerfettoReader *reader);

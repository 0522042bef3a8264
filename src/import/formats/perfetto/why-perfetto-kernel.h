/* What the readers of ftrace's bundles and of their events share. */
#pragma once

#include "why-perfetto-private.h"

typedef struct {
    WhyEvent event;
    int32_t tid;
    uint32_t id;
    bool is_arrival;
} WhyPfTransaction;

/* The bundles that one sequence has of one CPU. */
typedef struct {
    int32_t number;
    uint32_t sequence;
    /* When its events begin to be whole, or WHY_TIME_NONE if they are from the start. */
    WhyTime whole_from;
    /* An old recorder does not say, so that is only the time of its first event. */
    bool is_guessed;
    /* The gaps and losses up to its latest bundle, and its last event's own timestamp. */
    uint32_t losses;
    uint64_t last_reading;
} WhyPfCpu;

/* The scheduler's events go straight to the builder. Those that need a thread's track wait. */
struct WhyPfKernel {
    WhyFtraceBatch markers;
    WhyFtraceCommitter committer;
    WHY_COLUMN(WhyPfTransaction) transactions;
    WhyJobEvents jobs;
    WHY_COLUMN(WhyPfCpu) cpus;
    WhyMap cpu_of_key;
    WhyMap counters;
    /* The bundle's own table of thread names. */
    WhyIndexes names;
    bool is_used;
    uint32_t machine;
    /* Of all events. Without any, it ends at WHY_TIME_NONE. */
    WhyRange extent;
};

/* `event` has what all kinds have in common. */
void why_pf_read_kernel_event(WhyPf *pf, WhySchedEvent *event, const WhyField *payload);
/* Tells the builder of the CPUs whose events begin late or end early. */
void why_pf_mark_unrecorded(WhyPf *pf);

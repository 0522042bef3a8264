/* PyTorch's GPU records. API calls, GPU work and syncs come in any order and are joined by their
 * "correlation", so they are gathered first. What returns bool is false when memory is refused. */
#pragma once

#include "why-builder.h"

typedef struct WhyKineto WhyKineto;

/* A finished slice or an instant, which need not be PyTorch's. */
typedef struct {
    WhyGroupId process;
    WhyId tid;
    WhyTrackId thread;
    WhyRange range;
    WhyStr name;
    WhyStr category;
    WhyArgReader args;
} WhyKinetoRecord;

typedef enum {
    WHY_KINETO_NO_FLOW,
    /* From a call to the GPU. It must go through why_kineto_hold_flow(). */
    WHY_KINETO_LAUNCH_FLOW,
    /* From an operator to its backward one. Its id holds only within its process. */
    WHY_KINETO_BACKWARD_FLOW,
} WhyKinetoFlow;

/* It lives in the builder's memory. NULL when that is refused. */
WhyKineto *why_kineto_new(WhyBuilder *builder);
/* Changes the record's thread where another rank has the stream of that pid and tid. */
bool why_kineto_note_slice(WhyKineto *kineto, WhyKinetoRecord *record);
bool why_kineto_is_memory_event(const WhyKineto *kineto, WhyStr name);
/* Adds the totals that such an instant states to the counters of its device. */
bool why_kineto_count_memory(WhyKineto *kineto, const WhyKinetoRecord *record);
WhyKinetoFlow why_kineto_classify_flow(const WhyKineto *kineto, WhyStr category, WhyStr name);
/* Keeps a point until it is known whether a submit edge takes its flow's place. */
bool why_kineto_hold_flow(WhyKineto *kineto, WhyGroupId process, const WhyEvent *event,
                          WhyLink link, WhyFlowRole role);
/* Gives the builder the queues, and frees `kineto`. */
bool why_kineto_finish(WhyKineto *kineto);

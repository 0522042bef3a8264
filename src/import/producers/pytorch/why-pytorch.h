/* PyTorch's profiler, Kineto. It writes GPU work as slices of made-up threads, and states few
 * waits. These calls gather its records, and at the end give the builder queues, submits and waits:
 *
 *     CPU thread   [ operator [launch 7] ]  [ synchronize 8 ........ ]
 *                                 |                                ^
 *                                 | submit, by "correlation"       | wait
 *                                 v                                |
 *     GPU stream                      [ kernel 7                   ]
 *
 * Records come in any order. What returns bool is false when memory is refused. */
#pragma once

#include "why-flow-builder.h"

#define WHY_PYTORCH_ANNOTATION_CATEGORY "user_annotation"
#define WHY_PYTORCH_GPU_ANNOTATION_CATEGORY "gpu_user_annotation"
#define WHY_PYTORCH_LAUNCH_CATEGORY "ac2g"
#define WHY_PYTORCH_CORRELATION_ARG "correlation"
/* Top-level JSON members: the host's name, an object with the "rank", and the Unix time of time
 * 0. */
#define WHY_PYTORCH_HOST_KEY "host_name"
#define WHY_PYTORCH_RANK_KEY "distributedInfo"
#define WHY_PYTORCH_CLOCK_BASE_KEY "baseTimeNanoseconds"

typedef struct WhyPytorch WhyPytorch;

/* A finished slice or an instant, which need not be PyTorch's. */
typedef struct {
    WhyGroupId process;
    WhyId tid;
    WhyTrackId thread;
    WhyRange range;
    WhyStr name;
    WhyStr category;
    WhyArgReader args;
} WhyPytorchRecord;

typedef enum {
    WHY_PYTORCH_NO_FLOW,
    /* From an API call to GPU work. Its points must go through why_pytorch_hold_flow(). */
    WHY_PYTORCH_LAUNCH_FLOW,
    /* From an operator to its backward one. Its id holds only within its process. */
    WHY_PYTORCH_BACKWARD_FLOW,
} WhyPytorchFlow;

/* The gatherer and its tables live until `memory` is freed. NULL when that is refused. */
WhyPytorch *why_pytorch_new(WhyBuilder *builder, WhyMemory *memory);
/* How many ranks the job has. */
void why_pytorch_set_world_size(WhyPytorch *pytorch, uint32_t size);
/* Call these before the builder gets the event. A slice's `thread` is changed if another rank
 * already has the GPU stream with its pid and tid. */
bool why_pytorch_add_slice(WhyPytorch *pytorch, WhyPytorchRecord *record);
bool why_pytorch_add_instant(WhyPytorch *pytorch, const WhyPytorchRecord *record);
WhyPytorchFlow why_pytorch_classify_flow(const WhyPytorch *pytorch, WhyStr category, WhyStr name);
/* Keeps a flow point until it is known whether a submit edge takes its flow's place. */
bool why_pytorch_hold_flow(WhyPytorch *pytorch, WhyGroupId process, const WhyEvent *event,
                           WhyLink link, WhyFlowRole role);
/* After the last event: gives the builder the GPU work, the waits and the flows that were held. */
bool why_pytorch_finish(WhyPytorch *pytorch);

/* Whether a slice is the one that the profiler lays over its whole recording. */
static inline bool why_pytorch_is_bookkeeping(const WhyStrings *strings, WhyId pid, WhyStr category)
{
    return pid.form == WHY_ID_TEXT &&
           strcmp(why_strings_get(strings, (WhyStr)pid.value), "Spans") == 0 &&
           strcmp(why_strings_get(strings, category), "Trace") == 0;
}

/* Sets the WhyLabelRoles of the labels of PyTorch's operators, calls, GPU work and annotations,
 * and says which kernels wait for other ranks. */
void why_pytorch_set_roles(WhyCapture *capture);

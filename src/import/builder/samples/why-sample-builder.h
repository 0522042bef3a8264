/* What readers tell the builder about sampled stacks, by the rules of why-builder.h. */
#pragma once

#include "why-builder.h"

/* Strings may be empty, and lines and columns 0. */
typedef struct {
    WhyStr name;
    WhyStr library;
    WhyStr file;
    /* Where the function begins, and the line being executed. All count from 1. In a minified
     * script only the column tells functions apart. */
    uint32_t first_line;
    uint32_t first_column;
    uint32_t line;
    WhyStr category;
    bool idle;
} WhyStackFrame;

/* The names of the events whose weights a profile gives as plain time or memory. */
#define WHY_EVENT_TIME "time"
#define WHY_EVENT_BYTES "bytes"

/* Stands for no stack in the calls below, as WHY_NONE means that memory was refused. */
#define WHY_NO_STACK ((WhyStackId)(WHY_NONE - 1))

/* Equal stacks get equal numbers, which are those of the finished capture. A root's parent is
 * WHY_NO_STACK. A frame without a category takes its parent's, and is idle if that is. */
WhyStackId why_builder_stack(WhyBuilder *builder, WhyStackId parent, const WhyStackFrame *frame);

/* What to give the calls below in place of a thread, for its samples of an event. The thread itself
 * stands for a timer, and so for an empty name. Events are kept apart by name, and a name keeps its
 * first unit. The one that is most like time ends up on the thread's own track. This is cheap
 * enough to call for each sample. */
WhyTrackId why_builder_sampled_event(WhyBuilder *builder, WhyTrackId thread, WhyStr name,
                                     WhyWeightUnit unit);
/* The unit of an event's periods, by a name such as "cpu-clock:u" or "page-faults". */
WhyWeightUnit why_unit_of_event(const char *name);

typedef enum { WHY_CPU_UNMEASURED, WHY_CPU_NANOSECONDS, WHY_CPU_CYCLES } WhyCpuUnit;

/* `interval` is the declared one, or 0. A thread that is not described has neither. */
bool why_builder_describe_samples(WhyBuilder *builder, WhyTrackId thread, WhyTime interval,
                                  WhyCpuUnit unit);
/* Where no interval is declared, takes the median gap over all such threads of the source. A thread
 * that is sampled only while it runs may have nothing but long gaps of its own. */
bool why_builder_pool_sample_interval(WhyBuilder *builder, WhyTrackId thread);
/* In any order. `weight` counts samples, or is in the event's unit, as a period is. Where all of an
 * event's weights are equal they become counts, so 1 will do for a period that is not known.
 * `cpu_used` is since the thread's sample before, in its unit; negative if missing. */
bool why_builder_add_sample(WhyBuilder *builder, WhyTrackId thread, WhyTime time, WhyStackId stack,
                            uint64_t weight, double cpu_used);

/* Like why_builder_args(), with a WHY_STACK_ARGUMENT that is null until it is given. */
WhyArgsRef why_builder_args_awaiting_stack(WhyBuilder *builder, const uint8_t *list, size_t len);
bool why_builder_give_stack(WhyBuilder *builder, WhyArgsRef args, WhyStackId stack);

/* The most slices that the stack charts may have together before their depth is limited. With 0
 * there are no charts. */
void why_builder_limit_stack_chart(WhyBuilder *builder, uint64_t slices);

/* What readers tell the builder about sampled stacks, by the rules of why-builder.h. */
#pragma once

#include "why-builder.h"

/* One frame of a stack. Strings may be empty, and lines and columns 0. */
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

/* Interns `frame` called from `parent`, which is WHY_NO_STACK for a root. Equal stacks get equal
 * numbers, which are those of the finished capture. A frame without a category takes its parent's,
 * and is idle if the parent is. */
WhyStackId why_builder_stack(WhyBuilder *builder, WhyStackId parent, const WhyStackFrame *frame);

/* Gives the track to pass as `thread` below, for a thread's samples of a named event such as page
 * faults. An empty name means a timer, and gives the thread itself. Later calls with the same name
 * do not change its unit. The event that best measures time ends up on the thread's own track, and
 * the others on side tracks. This is cheap enough to call for each sample. */
WhyTrackId why_builder_sampled_event(WhyBuilder *builder, WhyTrackId thread, WhyStr name,
                                     WhyWeightUnit unit);
/* The unit of an event's periods, by a name such as "cpu-clock:u" or "page-faults". */
WhyWeightUnit why_unit_of_event(const char *name);

typedef enum { WHY_CPU_UNMEASURED, WHY_CPU_NANOSECONDS, WHY_CPU_CYCLES } WhyCpuUnit;

/* Gives the declared interval between a thread's samples, or 0, and the unit of their `cpu_used`. A
 * thread that is not described has neither. */
bool why_builder_describe_samples(WhyBuilder *builder, WhyTrackId thread, WhyTime interval,
                                  WhyCpuUnit unit);
/* Says that if the thread declares no interval, it gets the median gap between samples over all
 * such threads of the source. Its own gaps can all be long, if it is sampled only while it runs. */
bool why_builder_pool_sample_interval(WhyBuilder *builder, WhyTrackId thread);
/* `weight` counts samples, or is in the event's unit, as a period is. Where all of an event's
 * weights are equal they become counts, so 1 will do for a period that is not known. `cpu_used` is
 * the CPU use since the thread's previous sample; negative if missing. */
bool why_builder_add_sample(WhyBuilder *builder, WhyTrackId thread, WhyTime time, WhyStackId stack,
                            uint64_t weight, double cpu_used);

/* Like why_builder_args(), but with a WHY_STACK_ARGUMENT that is null until
 * why_builder_give_stack() sets it. */
WhyArgsRef why_builder_args_awaiting_stack(WhyBuilder *builder, const uint8_t *list, size_t len);
bool why_builder_give_stack(WhyBuilder *builder, WhyArgsRef args, WhyStackId stack);

/* Sampled call stacks. why-samples.h has the look-ups. */
#pragma once

#include "why-code.h"
#include "why-id.h"

typedef uint32_t WhyFunctionId;
typedef uint32_t WhyStackId;

/* Stack frames of one name, library, file, line and column are one function in all processes. */
typedef struct {
    /* Its name, and the category that it was first seen with. */
    WhyLabelId label;
    /* The library and file may be empty. Line and column count from 1, and are 0 if unknown. */
    WhyStr library;
    WhyStr file;
    uint32_t line;
    uint32_t column;
    /* Unlike its label's, this takes the library and the file into account. */
    WhyCode code;
    /* Its name, with its file where the name alone would stand for other functions too. */
    WhyStr distinct_name;
} WhyFunction;

/* A stack frame and, through `parent`, its callers. Parents come before their children. */
typedef struct {
    WhyFunctionId function;
    /* WHY_NONE at a root, whose depth is 0. */
    WhyStackId parent;
    uint32_t depth;
    /* The line being executed, or 0. */
    uint32_t line;
    /* The frame's own category, or else its parent's; may be empty. */
    WhyStr category;
    /* A thread with this on top is doing nothing. */
    bool idle;
} WhyStack;

/* The unit of samples' weights. Units that show better where time goes are listed first. */
typedef enum {
    /* A count of samples that are each worth their event's period. */
    WHY_WEIGHT_SAMPLES,
    WHY_WEIGHT_NANOSECONDS,
    WHY_WEIGHT_CYCLES,
    WHY_WEIGHT_EVENTS,
    WHY_WEIGHT_BYTES,
} WhyWeightUnit;

/* What triggers samples: a timer, or a hardware or software counter such as page faults. */
typedef struct {
    /* The profiler's name for it, such as "cycles:u". Empty if it is the profiler's only timer. */
    WhyStr name;
    /* Never WHY_WEIGHT_SAMPLES. */
    WhyWeightUnit unit;
    /* If all samples are worth the same, that amount in `unit`, and their weights count samples.
     * Otherwise 0, and their weights are in `unit`. */
    uint64_t period;
    /* The event's place in the order of preference. The lowest rank is shown by default. */
    uint32_t rank;
} WhySampleEvent;

typedef struct {
    WhyTime time;
    /* In the unit that why_weight_unit() gives. */
    uint64_t weight;
    /* WHY_NONE if no stack was taken. */
    WhyStackId stack;
    /* The share of one core, from 0 to 1. */
    float cpu;
} WhySample;

/* A thread's samples of one event, in time order. The samples of the event with the lowest rank are
 * on the thread's own track, and each other event has its own track below the thread. */
typedef struct {
    const WhySample *at;
    uint32_t len;
    WhyTrackId thread;
    WhySampleEvent event;
    /* The usual time between two samples. */
    WhyTime interval;
    /* The profiler measured CPU use. If not, `cpu` is 1, or 0 for an idle or missing stack. */
    bool measures_cpu;
    /* Prefix sums: entry i is the sum of `cpu` over the first i samples, for i from 0 to `len`. */
    const double *cpu_before;
} WhySamples;

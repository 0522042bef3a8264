/* Sampled call stacks. why-samples.h has the look-ups. */
#pragma once

#include "why-id.h"

typedef uint32_t WhyFunctionId;
typedef uint32_t WhyStackId;

/* Frames with the same name, library, file and line are one function, in every process. */
typedef struct {
    /* Its name, and the category that it was first seen with. */
    WhyLabelId label;
    /* These may be empty, and the line 0. Lines count from 1. */
    WhyStr library;
    WhyStr file;
    uint32_t line;
} WhyFunction;

/* A frame with all that called it. Parents come before their children. */
typedef struct {
    WhyFunctionId function;
    /* WHY_NONE at a root, whose depth is 0. */
    WhyStackId parent;
    uint32_t depth;
    /* The line being executed, or 0. */
    uint32_t line;
    /* Its own, or else its parent's; may be empty. */
    WhyStr category;
    /* A thread with this on top is doing nothing. */
    bool idle;
} WhyStack;

typedef struct {
    WhyTime time;
    /* WHY_NONE if none was taken. */
    WhyStackId stack;
    /* How many samples it counts for. */
    uint32_t weight;
    /* The share of one core, from 0 to 1. */
    float cpu;
} WhySample;

/* A thread's, in time order. */
typedef struct {
    const WhySample *at;
    uint32_t len;
    /* The usual time from one to the next. */
    WhyTime interval;
    /* Without it, `cpu` is 1, or 0 for an idle or missing stack. */
    bool measures_cpu;
    /* The sum of `cpu` over the samples before each, and over all. */
    const double *cpu_before;
} WhySamples;

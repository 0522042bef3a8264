/* The sample tracker's state. Stacks and functions are interned straight into the capture. */
#pragma once

#include "why-branches.h"
#include "why-sample-builder.h"
#include "why-staging.h"

typedef struct {
    WhyTime time;
    /* The CPU use since the previous sample; negative if missing. */
    double cpu_used;
    uint64_t weight;
    WhyStackId stack;
} WhyStagedSample;

/* When an event is sampled. */
typedef enum {
    WHY_SAMPLED_WHILE_RUNNING,
    WHY_SAMPLED_ON_LEAVING,
    /* Back on the CPU. The sample's weight is the time that the thread was away. */
    WHY_SAMPLED_ON_RETURN,
} WhySampleMoment;

/* The samples of one event on one thread. */
typedef struct WhySampledThread {
    WHY_COLUMN(WhyStagedSample) staged;
    WhyCpuUnit unit;
    bool pools_interval;
    WhyStr event_name;
    WhyWeightUnit weight_unit;
    WhySampleMoment moment;
    /* The tracks of the thread's named events. */
    WhyMap track_of_event;
    /* These are set while finishing, except that a reader may declare `samples.interval`. `profile`
     * is the row of the event's EventProfile. If the samples were moved to their thread's own
     * track, `side_track` is the track that they came from. */
    uint32_t profile;
    WhyTrackId side_track;
    WhySamples samples;
    /* How many slices each row of its stack chart has, and all of them together. */
    WhyIndexes row_lengths;
    size_t frame_count;
} WhySampledThread;

/* What the stack chart needs to know of a stack. */
typedef struct {
    /* Equal for stacks with the same functions, whatever their lines and categories. */
    uint32_t chain;
    /* An ancestor, chosen so that any other ancestor is a logarithmic number of jumps away. */
    WhyStackId jump;
    WhyLabelId label;
} WhyStackLinks;

typedef struct WhySampleTracker {
    /* These maps find equal functions and stacks. A map's key holds only two numbers, so a longer
     * key is folded pair by pair: (library, file) gets a number n, then (n, line) does, and so
     * on. */
    WhyMap places;
    WhyBranches function_of_key;
    WhyBranches lines_of_function;
    WhyBranches keys_of_line;
    WhyBranches stack_of_key;
    WhyBranches chains;
    WhyMap idle_labels;
    /* For each of the capture's stacks. */
    WHY_COLUMN(WhyStackLinks) links;
    /* How many frames readers have described, equal or not. */
    uint64_t described_frames;
    WhyLabelId no_stack_label;
} WhySampleTracker;

/* Counts the slices of every thread's stack chart, once the samples are in order. */
void why_sample_rows_plan(WhyBuilder *builder);

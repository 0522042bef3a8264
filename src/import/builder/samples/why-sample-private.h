/* What the parts of the sample tracker share. */
#pragma once

#include "why-builder-private.h"
#include "why-sample-builder.h"

typedef struct {
    WhyTime time;
    /* Negative if missing. */
    double cpu_used;
    uint64_t weight;
    WhyStackId stack;
} WhyStagedSample;

struct WhySampledThread {
    WHY_COLUMN(WhyStagedSample) staged;
    WhyTime declared_interval;
    WhyCpuUnit unit;
    bool pools_interval;
    WhyStr event_name;
    WhyWeightUnit weight_unit;
    /* The tracks of the thread's named events. */
    WhyMap track_of_event;
    /* Set while finishing. Samples that move to their thread's own track came from `side_track`. */
    uint32_t profile;
    WhyTrackId side_track;
    WhySamples samples;
    /* How many slices each row of its stack chart has, and all of them together. */
    WhyIndexes row_lengths;
    size_t frame_count;
};

/* What the stack chart needs to know of a stack. */
struct WhyStackLinks {
    /* Equal for stacks with the same functions, whatever their lines and categories. */
    uint32_t chain;
    /* An ancestor, so spaced that any other is a logarithmic number of steps away. */
    WhyStackId jump;
    WhyLabelId label;
};

/* Counts the slices of every thread's stack chart, once the samples are settled. */
bool why_sample_rows_plan(WhyBuilder *builder);

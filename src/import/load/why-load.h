/* Loading captures. This is all that the layers above see of importing. */
#pragma once

#include "why-capture.h"
#include "why-stream.h"

typedef struct {
    /* One of these. The file may be a folder of CTF traces. */
    GFile *file;
    GInputStream *stream;
    /* For messages. */
    const char *name;
    /* Added to the source's times, once clocks are aligned by their bases. */
    WhyTime offset;
} WhyInput;

/* How scheduler events become the execution graph. docs/kernel-traces.md compares the two. */
typedef enum { WHY_RULES_WHYLATE, WHY_RULES_TRACE_COMPASS } WhySchedRules;

/* Zeroes are the defaults. The result does not depend on `block_size` or `kernels`. */
typedef struct {
    WhyProgress *progress;
    size_t memory_budget;
    WhySchedRules rules;
    /* Leaves the names that Whylate gives to tracks and slices untranslated. */
    bool english_names;
    /* For work that draws nothing: samples then get no slices for their frames. */
    bool without_stack_chart;
    size_t block_size;
    /* Which of the scanner's instruction sets, counted from the fastest. */
    unsigned kernels;
    /* The program that decodes CTF, how long it may be silent, and the most bytes to unpack. */
    const char *ctf_decoder;
    WhyTime ctf_patience;
    uint64_t unpack_limit;
} WhyLoadOptions;

/* Builds one capture from a list of sources. `options` may be NULL. Errors name the input. */
WhyCapture *why_load(const WhyInput *inputs, size_t count, const WhyLoadOptions *options,
                     GCancellable *cancellable, GError **error);

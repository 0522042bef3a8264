/* What to load and how: the arguments of why_load(), which it passes on to the readers. */
#pragma once

#include "why-sched-rules.h"
#include "why-stream.h"
#include "why-time.h"

typedef struct {
    /* Set either `file` or `stream`. The file may be a folder, for a format that comes as one. */
    GFile *file;
    GInputStream *stream;
    /* What messages call the input. */
    const char *name;
    /* Added to the source's times, once clocks are aligned by their bases. */
    WhyTime offset;
} WhyInput;

/* All zeroes gives the defaults. */
typedef struct {
    WhyProgress *progress;
    /* In bytes, as for why_memory_new(). */
    size_t memory_budget;
    WhySchedRules rules;
    /* Leaves the names that Whylate gives to tracks and slices untranslated. */
    bool english_names;

    /* Only tests set these two, to show that the result depends on neither: how many bytes a reader
     * takes at a time, and an index into why_json_kernels(). */
    size_t block_size;
    unsigned kernels;
    /* Only tests set these: the program that decodes CTF, how long it may write nothing, and the
     * most bytes to unpack from an archive for it. */
    const char *ctf_decoder;
    WhyTime ctf_patience;
    uint64_t unpack_limit;

    /* Set by why_load(), for a reader whose files embed another format: the row of the format table
     * with that id. */
    const struct WhyFormat *(*find_format)(const char *id);
} WhyLoadOptions;

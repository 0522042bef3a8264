/* Checks the decoder's records about events, and gives what they say to the builder. */
#pragma once

#include "why-ctf-child.h"
#include "why-reader.h"

typedef struct {
    WhyStr name;
    uint64_t unread;
} WhyCtfEventName;

typedef struct {
    WhyBuilder *builder;
    WhyMemory *memory;
    const WhyInput *input;
    uint64_t events;
    /* The trace being read. It is given a source at its first event. */
    WhyCtfOrigin origin;
    WhyStr host;
    bool has_source;
    /* The current source's host; WHY_NONE before the first source. */
    WhyStr source_host;
    bool source_has_kernel;
    /* The time of the last event of the kernel trace being read, or WHY_TIME_NONE. */
    WhyTime kernel_end;
    /* Rows of `names` by class and by string. Classes of several traces can share a name. */
    WhyIndexes name_of_class;
    WhyMap name_numbers;
    WHY_COLUMN(WhyCtfEventName) names;
    WhyBytes args;
    WhyStringCache cache;
} WhyCtfCommit;

typedef enum { WHY_CTF_ACCEPTED, WHY_CTF_INVALID, WHY_CTF_NO_MEMORY } WhyCtfOutcome;

/* It lasts as long as `memory`. NULL when that is refused. */
WhyCtfCommit *why_ctf_commit_new(WhyMemory *memory, WhyBuilder *builder, const WhyInput *input);
WhyCtfOutcome why_ctf_commit_record(WhyCtfCommit *commit, WhyCtfRecord *record);
/* Reports the events that are not shown. False when memory is refused. */
bool why_ctf_commit_finish(WhyCtfCommit *commit);

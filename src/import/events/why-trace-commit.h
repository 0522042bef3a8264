/* Turns Trace Event's phases into calls to the builder, and passes producer-specific events on to
 * import/producers. docs/trace-event.md has the rules. False means that memory was refused. */
#pragma once

#include "why-convention.h"
#include "why-pytorch.h"
#include "why-trace-stacks.h"
#include "why-v8.h"

#define WHY_TRACE_THREAD_CACHE_SIZE 256

/* Reports a problem with the event at `offset`, which the reader turns into a place in the file. */
typedef void (*WhyTraceReporter)(void *reader, WhyProblem problem, size_t offset);

typedef struct {
    WhyBuilder *builder;
    WhyMemory *memory;
    WhyTraceReporter report;
    void *reader;
    /* How many events had a phase or were samples. */
    uint64_t event_count;
    WhyStr function_call;
    WhyStr request;
    WhyStr detail_key;
    WhyStr path_key;
    WhyV8Profiles *v8;
    WhyPytorch *pytorch;
    WhyConvention convention;
    bool saw_convention;
    WhyTraceStacks stacks;
    /* The tracks of counters; see why-trace-counters.c. */
    WhyMap counter_numbers;
    WhyMap series_tracks;
    /* A cache of recent threads, because asking the builder for each event's track is slow. */
    struct WhyTraceThread {
        WhyId pid;
        WhyId tid;
        WhyGroupId process;
        WhyTrackId track;
    } threads[WHY_TRACE_THREAD_CACHE_SIZE];
} WhyTraceCommitter;

/* `memory` keeps the committer's tables until it is freed. */
bool why_trace_committer_init(WhyTraceCommitter *committer, WhyBuilder *builder, WhyMemory *memory,
                              WhyTraceReporter reporter, void *reader);
/* `args` is the encoded arguments that the events point into. */
bool why_trace_commit_events(WhyTraceCommitter *committer, const WhyTraceEvent *events, size_t len,
                             const uint8_t *args);
/* The same for the entries of the top-level "samples" list, which have no phase. */
bool why_trace_commit_samples(WhyTraceCommitter *committer, const WhyTraceEvent *samples,
                              size_t len, const uint8_t *args);
/* Call this after the last event. It adds the samples, V8 profiles and PyTorch records. */
bool why_trace_committer_finish(WhyTraceCommitter *committer);

/* The link that joins the events whose "bind_id" is `id`. */
WhyLink why_trace_bound_link(WhyBuilder *builder, WhyId id);
/* The part of why_trace_commit_events() for the phase "C". */
bool why_trace_commit_counter(WhyTraceCommitter *committer, const WhyTraceEvent *event,
                              WhyGroupId process, WhyArgReader args);

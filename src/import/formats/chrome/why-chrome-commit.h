/* Gives parsed events their meaning, by telling the builder about them in file order. */
#pragma once

#include "why-chrome-list.h"
#include "why-chrome-stacks.h"
#include "why-convention.h"
#include "why-map.h"
#include "why-pytorch.h"
#include "why-v8.h"

#define WHY_CHROME_THREAD_CACHE_SIZE 256

/* A piece of the file, and where it lies. */
typedef struct {
    /* NULL for events from a binary format. */
    const char *text;
    uint64_t offset;
    /* How many line breaks come before it. */
    uint64_t lines;
} WhyChromePiece;

typedef struct {
    WhyBuilder *builder;
    WhyMemory *memory;
    const WhyJsonKernels *kernels;
    WhyChromePiece piece;
    /* How many had a phase or were samples. */
    uint64_t event_count;
    WhyStr function_call;
    WhyStr detail_key;
    WhyV8Profiles *v8;
    WhyChromeStacks stacks;
    WhyConvention convention;
    bool saw_convention;
    WhyPytorch *pytorch;
    WhyMap series_paths;
    WhyMap series_tracks;
    struct WhyChromeThread {
        WhyId pid;
        WhyId tid;
        WhyGroupId process;
        WhyTrackId track;
    } threads[WHY_CHROME_THREAD_CACHE_SIZE];
} WhyChromeCommitter;

/* Those that return bool are false when memory is refused. */
bool why_chrome_committer_init(WhyChromeCommitter *committer, WhyBuilder *builder,
                               WhyMemory *memory, const WhyJsonKernels *kernels);
/* Hands in what had to wait for the last event. */
bool why_chrome_committer_finish(WhyChromeCommitter *committer);
bool why_chrome_commit_events(WhyChromeCommitter *committer, const WhyChromeBatch *batch);
bool why_chrome_commit_counter(WhyChromeCommitter *committer, const WhyChromeEvent *event,
                               WhyGroupId process, WhyArgReader args);
/* For the entries of the top-level "samples" list. */
bool why_chrome_commit_samples(WhyChromeCommitter *committer, const WhyChromeBatch *batch);
/* What joins the events that have one "bind_id". */
WhyLink why_chrome_bound_link(WhyBuilder *builder, WhyId id);
/* Reports a problem at an offset in the current piece. */
void why_chrome_report(WhyChromeCommitter *committer, WhyProblem problem, size_t offset);

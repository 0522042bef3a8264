/* A network while it is made. why_network_new() calls the steps below.
 * Every function here that returns bool is false when memory is refused or work is cancelled, and
 * one that makes a row then gives WHY_NONE. */
#pragma once

#include "why-map.h"
#include "why-network.h"
#include "why-tasks.h"

/* What a dependency waits for: a place, and a time since then that no change affects. */
typedef struct {
    /* The strand is WHY_NONE if there is nothing to wait for. */
    WhyStrandTime place;
    WhyTime met;
    /* It is the end of work, and so comes before whatever the strand begins at that time. */
    bool is_end;
} WhyLinkSource;

typedef struct {
    WhyTime from_time;
    WhyTime to_time;
    WhyTime met;
    /* Strands at first, and moments once there are some. */
    uint32_t from;
    uint32_t to;
    /* See WhyLinkSource, and why_draft_mark_starts(). */
    bool leaves_end;
    bool reaches_start;
    bool is_paced;
} WhyDraftLink;

/* Asks for a moment. */
typedef struct {
    WhyTime time;
    WhyStrandId strand;
    uint32_t of;
    WhyMomentKind kind;
    bool is_start;
} WhyMomentRequest;

typedef struct {
    /* As recorded. */
    WhyTime ready;
    WhyRange range;
    WhyStrandId strand;
    /* WHY_NONE for a lock's hold. */
    WhyTaskId task;
    WhySlotId slot;
    uint32_t lines[2];
} WhyDraftClaim;

typedef struct {
    /* The pool that it is a worker of, and the one that it helps in its waits; or WHY_NONE. */
    WhyPoolId pool;
    WhyPoolId helps;
    WhySlotId slot;
    /* Frames begin on it. */
    bool leads;
} WhyDraftTrack;

typedef struct {
    /* WHY_NONE if only its own thread can run it. */
    WhyPoolId pool;
    /* The pool's task that it is, or that it runs inside; or WHY_NONE. */
    WhyTaskId host;
    WhyStrandId completion;
    /* The helper that ran it, and the line of a helper that waits for it; or WHY_NONE. */
    WhySlotId helper;
    uint32_t awaiting_line;
    bool has_nested;
    /* Its thread waits or runs other tasks during it. */
    bool has_inside;
} WhyDraftTask;

typedef struct {
    WhyIndexes tasks;
    /* Those who wait take any task, and not only those that they wait for. */
    bool helpers_take_any;
    bool workers_help;
    bool is_needed;
} WhyDraftPool;

typedef struct {
    WhyNetwork *network;
    const WhyCapture *capture;
    const WhyFrameSeries *series;
    /* For all but the network's own tables. */
    WhyMemory *scratch;
    /* The usual time from one frame's start to the next one's. */
    WhyTime period;
    /* Frames begin at this steady rate, whether or not the program would keep to it; or 0. */
    WhyTime beat;
    /* The times at which frames begin or end, in order. */
    WhyTimes boundaries;
    WhyDraftTrack *tracks;
    WhyDraftTask *tasks;
    WhyDraftPool *pools;
    /* For each lock: it has no readers, so its holds are claims. */
    bool *is_exclusive;
    WHY_COLUMN(WhyDraftLink) links;
    WHY_COLUMN(WhyMomentRequest) requests;
    WHY_COLUMN(WhyDraftClaim) claims;

    /* For each moment, the recorded time at which its inputs were met. */
    WhyTime *arrivals;

    /* For why-stints.c. */
    struct WhyKnownContext *context_of_row;
    WhyMap context_of_stack;
    WhyMap context_of_call;
    WhyContextId *context_of_task_label;
    WhyContextId *context_of_track;
    WhyIndexes pending;
} WhyDraft;

/* Stints shorter than this are too short to be the wait for a timer. */
static inline WhyTime why_draft_least_sleep(const WhyDraft *draft)
{
    return MAX(draft->period / 32, 1);
}

/* How many frames begin after the range's start and by its end. */
static inline uint32_t why_draft_count_frames(const WhyDraft *draft, WhyRange range)
{
    return why_frame_series_find(draft->series, range.end) -
           why_frame_series_find(draft->series, range.start);
}

/* Whether frames begin on the strand. */
static inline bool why_strand_leads(const WhyDraft *draft, const WhyStrand *strand)
{
    return strand->kind == WHY_STRAND_TRACK && draft->tracks[strand->of].leads;
}

/* The thread on which a frame begins. */
static inline WhyTrackId why_frame_leader(const WhyFrame *frame)
{
    return frame->stages.len > 0 && frame->stages.at[0].worker != WHY_NONE
               ? frame->stages.at[0].worker
               : frame->subject;
}

/* The steps, in order. */
bool why_draft_find_pools(WhyDraft *draft);     /* why-pools.c */
bool why_draft_need_locks(WhyDraft *draft);     /* why-claims.c */
bool why_draft_trace_strands(WhyDraft *draft);  /* why-strands.c */
bool why_draft_place_frames(WhyDraft *draft);   /* why-frame-places.c */
bool why_draft_find_pace(WhyDraft *draft);      /* why-pace.c */
bool why_draft_tie_to_frames(WhyDraft *draft);  /* why-frame-ties.c */
bool why_draft_list_claims(WhyDraft *draft);    /* why-claims.c */
bool why_draft_make_moments(WhyDraft *draft);   /* why-moments.c */
bool why_draft_measure_claims(WhyDraft *draft); /* why-claim-delays.c */

/* why-places.c: these add the strands that they need, to be traced later. */
WhyStrandId why_draft_need_track(WhyDraft *draft, WhyTrackId track);
WhyStrandId why_draft_need_frame(WhyDraft *draft, uint32_t frame);
bool why_draft_find_source(WhyDraft *draft, WhyTrackId track, WhyTime time, WhyLinkSource *source);
bool why_draft_find_finish(WhyDraft *draft, WhyTaskId task, WhyLinkSource *source);
/* Where a task releases those that wait for it. */
bool why_draft_find_release(WhyDraft *draft, WhyTaskId task, WhyLinkSource *source);
/* Does nothing if the source has no strand, or is met after the target's time. */
bool why_draft_link(WhyDraft *draft, WhyLinkSource source, WhyStrandTime target);
bool why_draft_link_from_track(WhyDraft *draft, WhyTrackId track, WhyTime time,
                               WhyStrandTime target);
/* The links from `first_link` on lead to the start of work. They then do not hold up the end of the
 * work before it, though that may have the same time. */
void why_draft_mark_starts(WhyDraft *draft, size_t first_link);
/* Makes a place keep its recorded position in the progress of the frames' thread. */
bool why_draft_link_from_frames(WhyDraft *draft, WhyStrandTime target);
bool why_draft_request_moment(WhyDraft *draft, WhyStrandTime place, WhyMomentKind kind,
                              uint32_t of);

/* why-stints.c: these append to the strand that is being traced. */
bool why_draft_init_contexts(WhyDraft *draft);
/* Cuts a range in which a track is in one state, and in `task` unless that is WHY_NONE. */
bool why_draft_add_work(WhyDraft *draft, WhyStrandId strand, WhyTrackId track, WhyTaskId task,
                        WhyRange range, WhyPathState state);
bool why_draft_add_wait(WhyDraft *draft, WhyStrandId strand, WhyRange range);

/* why-dependencies.c: these link what the capture states. */
bool why_draft_link_tasks_and_waits(WhyDraft *draft, WhyStrandId strand);
bool why_draft_link_completion(WhyDraft *draft, WhyStrandId strand);

/* Parts of the steps, each in its own file. */
bool why_draft_trace_queue(WhyDraft *draft, WhyStrandId strand);
bool why_draft_cut_cycles(WhyDraft *draft);
bool why_draft_find_priorities(WhyDraft *draft);

/* What the builder holds until it is finished, shared with its trackers. */
#pragma once

#include "why-builder.h"
#include "why-map.h"

#define WHY_LABEL_BITS 28
#define WHY_LABEL_MASK ((1U << WHY_LABEL_BITS) - 1)
/* The end of a staged slice that has none. */
#define WHY_TIME_OPEN INT64_MAX

typedef struct {
    WhyTime start;
    WhyTime end;
    union {
        /* The CPU duration; the CPU clock while `awaits_end`. */
        WhyTime cpu;
        /* On async tracks: the tree that it nests in, and the number of its begin event. */
        struct {
            uint32_t tree;
            uint32_t event;
        };
        /* When `collapsed`: the begun slice around it, and how many there are. */
        struct {
            uint32_t opener;
            uint32_t open_count;
        };
    };
    WhyArgsRef args;
    uint32_t label : WHY_LABEL_BITS;
    uint32_t kind : 2;
    uint32_t awaits_end : 1;
    /* Begun and ended at one time. Times alone cannot nest it, so `end` holds the end that sorts
     * it straight after its parent. */
    uint32_t collapsed : 1;
} WhyStagedSlice;

typedef struct {
    WhyTime time;
    WhyTime cpu_clock;
    WhyArgsRef args;
    /* How many slices the track held when this came, which keeps the file's order. */
    uint32_t position;
} WhyStagedEnd;

/* A problem found while tracks are worked on in parallel, to be reported afterwards. */
typedef struct {
    uint64_t count;
    WhyTime first;
} WhyTally;

static inline void why_tally_add(WhyTally *tally, WhyTime time)
{
    if (tally->count++ == 0)
        tally->first = time;
}

typedef struct {
    WHY_COLUMN(WhyStagedSlice) slices;
    WHY_COLUMN(WhyStagedEnd) ends;
    WHY_COLUMN(WhyCounterSample) samples;
    WhyTrackKind kind;
    WhyGroupId group;
    /* A thread's tid, or the text that identifies another track. */
    WhyId id;
    WhyStr name;
    int64_t rank;
    bool has_flows;
    /* Set while finishing: the track in the capture, and what was found on it. */
    WhyTrackId finished;
    uint32_t finished_by_kind[WHY_SLICE_KINDS];
    WhyTally stray_ends;
    WhyTally overlaps;
    WhyTally unfinished;
} WhyStagedTrack;

typedef struct {
    uint32_t source;
    WhyId pid;
    WhyStr name;
    WhyStr label;
    int64_t rank;
} WhyStagedGroup;

typedef struct {
    WhyFrameFinder find_frames;
    bool parents_come_last;
} WhyStagedSource;

typedef struct {
    WhyTime time;
    uint64_t id;
    uint32_t space;
    WhyTrackId thread;
    WhyLabelId label;
    WhyArgsRef args;
    WhyAsyncRole role;
    WhyInstantScope scope;
    /* The number of the event that began this one's slice, and then that slice. */
    uint32_t begin;
    WhySliceId slice;
} WhyAsyncEvent;

typedef struct {
    WhyTime time;
    uint64_t id;
    uint32_t space;
    WhyTrackId thread;
    WhySliceId slice;
    uint32_t label : WHY_LABEL_BITS;
    uint32_t role : 4;
} WhyFlowPoint;

struct WhyBuilder {
    WhyCapture *capture;
    WhyMemory *memory;
    GCancellable *cancellable;
    WHY_COLUMN(WhyStagedSource) sources;
    WHY_COLUMN(WhyStagedGroup) groups;
    WHY_COLUMN(WhyStagedTrack) tracks;
    WHY_COLUMN(WhyAsyncEvent) async_events;
    WHY_COLUMN(WhyFlowPoint) flow_points;
    /* Of the source being read. */
    WhyTime offset;
    uint32_t root_space;
    WhyRange extent;
    bool has_cpu_times;
    /* Held to merge arguments while tracks are worked on in parallel. */
    GMutex args_lock;

    WhyMap id_values;
    WhyMap spaces;
    WhyMap group_of_id;
    WhyMap track_of_id;
    WhyMap label_of_name;
    WhyMap label_of_detail;
};

WhyTrackId why_builder_track(WhyBuilder *builder, WhyGroupId group, WhyTrackKind kind, WhyId id);
WhyGroupId why_builder_group(WhyBuilder *builder, uint32_t source, WhyId pid);
/* Reports a problem at a time, from the origin, on a finished track. */
void why_builder_report_at(WhyBuilder *builder, WhyProblem problem, uint64_t count,
                           WhyTrackId track, WhyTime time);

static inline bool why_event_is_whole(const WhyEvent *event)
{
    return event->thread != WHY_NONE && event->label != WHY_NONE && event->args != WHY_NONE;
}

/* The arguments of both; WHY_NONE when memory is refused. Safe from any thread. */
WhyArgsRef why_builder_merge_args(WhyBuilder *builder, WhyArgsRef earlier, WhyArgsRef later);

/* The trackers' last steps, in the order they run. */

/* Turns async events into staged slices on tracks of their own. */
bool why_async_tracker_pair(WhyBuilder *builder);
/* Matches a track's begins with its ends. */
bool why_slice_tracker_pair(WhyBuilder *builder, WhyStagedTrack *staged);
/* Sorts a track's slices into rows and writes them to the capture. */
bool why_nest_track(WhyBuilder *builder, WhyStagedTrack *staged);
/* Finds each flow point's slice. Afterwards points name finished tracks and count from the origin.
 */
bool why_flow_bind_points(WhyBuilder *builder);
/* Joins flow points into edges, and indexes them. */
bool why_flow_tracker_link(WhyBuilder *builder);

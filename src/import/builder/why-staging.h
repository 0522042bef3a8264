/* The inside of the builder, for its trackers. Readers use why-builder.h instead.
 *
 * The core holds what every tracker needs: sources, groups, tracks with their staged slices,
 * labels, edges, the extent and the report. Each tracker holds the rest in a state of its own.
 *
 * A time is on one of three clocks, and a track has one of two numbers:
 *
 *   reader             staged                    finished
 *   own time           + builder->offset         - capture->origin
 *   why_builder_...()  row of builder->tracks    row of capture->tracks
 *
 * A call that returns nothing, or is called "checked" here, sets `builder->failed` when memory is
 * refused. The flag stays set, and finishing stops once the current step has returned. Until then
 * a refused row is missing from its table, so test the flag before reading such a row back. */
#pragma once

#include "why-builder.h"
#include "why-clusters.h"
#include "why-sort.h"

#define WHY_LABEL_BITS 26
#define WHY_LABEL_MASK ((1U << WHY_LABEL_BITS) - 1)
/* The end of a staged slice that has none. */
#define WHY_TIME_OPEN INT64_MAX
/* The extent of no events, which any time widens. */
#define WHY_NO_EXTENT ((WhyRange){INT64_MAX, INT64_MIN})

/* A slice before it is nested. Large captures are mostly these, so it is kept to 32 bytes. */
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
        /* When `collapsed`: the index of the innermost slice that was open around this slice, and
         * how many were open. */
        struct {
            uint32_t opener;
            uint32_t open_count;
        };
    };
    WhyArgsRef args;
    uint32_t label : WHY_LABEL_BITS;
    uint32_t kind : 4;
    uint32_t awaits_end : 1;
    /* The slice has a begin and an end event of the same time. Times alone cannot nest such a
     * slice, so `end` is not its true end, but a value that sorts it straight after its parent. */
    uint32_t collapsed : 1;
} WhyStagedSlice;

/* Counts a problem, to be reported once the origin is known and no threads run in parallel. */
typedef struct {
    uint64_t count;
    WhyTime first;
} WhyTally;

static inline void why_tally_add(WhyTally *tally, WhyTime time)
{
    if (tally->count++ == 0 || time < tally->first)
        tally->first = time;
}

typedef WHY_COLUMN(WhyStagedSlice) WhyStagedSlices;
typedef WHY_COLUMN(WhyCounterSample) WhyCounterSamples;

typedef struct {
    /* The reader's own slices are those of WHY_TIER_STACK. Trackers derive the other tiers. */
    WhyStagedSlices tiers[WHY_TIERS];
    WhyCounterSamples samples;
    WhyUnit unit;
    WhyTrackKind kind;
    WhyGroupId group;
    /* A thread's tid, or the text that identifies another track. */
    WhyId id;
    /* The kernel's id for a thread: 0 if that is `id`, and negative if it is not known. */
    int32_t system_tid;
    WhyStr name;
    int64_t sort_index;
    /* The thread of a side track, or WHY_NONE. */
    WhyTrackId owner;
    /* The twin is the track that a recording of the scheduler, in another file, has for the same
     * thread. The twin is merged into this track. WHY_NONE if there is none. */
    WhyTrackId twin;
    /* Its number in the capture, once tracks are ordered; WHY_NONE if it is left out. */
    WhyTrackId finished;
    /* Another table names the track, so it is kept even without events of its own. */
    bool referenced;
    bool runs_in_gaps;
    /* What writing the track found: its finished slices by kind, and its problems. */
    uint32_t finished_slices[WHY_SLICE_KINDS];
    WhyTally stray_ends;
    WhyTally overlaps;
    WhyTally unfinished;
    /* What trackers keep for this track, or NULL. Only a tracker's folder knows its type. */
    struct WhyTrackEnds *ends;
    struct WhyStagedQueue *queue;
    struct WhySampledThread *sampled;
} WhyStagedTrack;

typedef struct {
    uint32_t source;
    WhyId pid;
    /* The process that this group is a part of, or else the group itself. */
    WhyGroupId process;
    bool derived;
    /* Shown before all other groups of its source. */
    bool leads;
    WhyStr name;
    /* If not empty, this is shown in place of `name`, which still makes the key and the order. */
    WhyStr title;
    /* What the process calls itself, which is shown if `name` is a command line. May be empty. */
    WhyStr own_name;
    WhyStr label;
    int64_t sort_index;
} WhyStagedGroup;

/* What the builder knows of a source beyond the capture's WhySource of the same number. */
typedef struct {
    WhyFrameFinder find_frames;
    bool parents_come_last;
    bool has_one_buffer;
    WhyClusters clusters;
    /* The source stated its clock base (why-sources.c) too late to move its events by it. */
    bool base_came_late;
    /* What its own clock and the monotonic one read at the same time; zeroes unless stated. */
    bool states_monotonic;
    WhyTime own_reading;
    WhyTime monotonic_reading;
    /* With several files, these tell which source a problem can be blamed on, and which threads can
     * have twins. Set while finishing. */
    bool has_scheduler;
    bool has_only_scheduler;
    bool has_thread_states;
} WhyStagedSource;

#define WHY_RECENT_LABELS 2048

typedef struct {
    WhyStr name;
    WhyStr category;
    WhyLabelId label;
} WhyRecentLabel;

struct WhyBuilder {
    WhyCapture *capture;
    /* Blocks of `memory` stay with the capture, and those of `staging` with the builder. Those of
     * `scratch` are also freed before the tracks are written, when most memory is in use. */
    WhyMemory *memory;
    WhyMemory *staging;
    WhyMemory *scratch;
    GCancellable *cancellable;
    bool failed;
    bool english_names;
    /* Some staged slice has a CPU time, so the capture needs that column. */
    bool has_cpu_times;

    WHY_COLUMN(WhyStagedSource) sources;
    /* The file of the source being read, and what puts its times on the capture's clock. */
    uint32_t input;
    WhyTime offset;
    /* The extent of the source being read, and of the whole capture while finishing. */
    WhyRange extent;
    /* What a first reading of the inputs found (why-sources.h, why-strays.h), or NULL. */
    const GArray *known_bases;
    const GArray *kept_ranges;
    /* The time that why_builder_cover() refused last was outside `kept_ranges`. */
    bool refused_stray;

    WHY_COLUMN(WhyStagedGroup) groups;
    WHY_COLUMN(WhyStagedTrack) tracks;
    WhyMap large_ids;
    WhyMap group_of_id;
    WhyMap track_of_id;
    /* The namespaces of links, and the outermost of the source being read. */
    WhyMap spaces;
    uint32_t root_space;
    WhyMap label_of_name;
    WhyMap label_of_detail;
    /* A cache in front of `label_of_name`, as nearly every event looks up a label. */
    WhyRecentLabel recent_labels[WHY_RECENT_LABELS];
    /* Held to merge arguments while tracks are worked on in parallel. */
    GMutex args_lock;
    /* The edges that trackers add, in the finished capture's times, tracks and slices. */
    WHY_COLUMN(WhyEdge) edges;
    WhyTally tallies[WHY_PROBLEM_KINDS];

    /* Each type is known only in its tracker's folder. NULL until a reader calls the tracker. */
    struct {
        struct WhySliceTracker *slices;
        struct WhyFlowTracker *flows;
        struct WhyTaskTracker *tasks;
        struct WhyWaitTracker *waits;
        struct WhyCollectiveTracker *collectives;
        struct WhyLockTracker *locks;
        struct WhyLockSlices *lock_slices;
        struct WhySchedTracker *sched;
        struct WhyDepartures *departures;
        struct WhySampleTracker *samples;
        struct WhyFrameTracker *frames;
    } trackers;
};

/* Gives a tracker's `state`, which is first made of zeroes if it is NULL. NULL if that fails. */
#define why_builder_ensure(builder, state)                                                         \
    (G_LIKELY(state) ? (state)                                                                     \
                     : ((state) = why_memory_alloc((builder)->staging, 1, sizeof *(state))))

/* Sets `builder->failed` unless `ok`, which it returns. */
static inline bool why_builder_check(WhyBuilder *builder, bool ok)
{
    if (G_UNLIKELY(!ok))
        builder->failed = true;
    return ok;
}

/* Sets `builder->failed` if a new string, label or row is WHY_NONE, and gives 0 in its place. Only
 * string 0, the empty string, is sure to exist. */
static inline uint32_t why_builder_checked(WhyBuilder *builder, uint32_t id)
{
    return why_builder_check(builder, id != WHY_NONE) ? id : 0;
}

/* The row of `column` that a map's `slot` names. For an empty slot, the last argument is evaluated
 * and added as that row. WHY_NONE if `slot` is NULL or memory is refused. */
#define why_column_intern(memory, column, slot, ...)                                               \
    ({                                                                                             \
        uint32_t *interned = (slot);                                                               \
        if (interned && *interned == WHY_NONE && why_column_push(memory, column, __VA_ARGS__))     \
            *interned = (uint32_t)(column)->len - 1;                                               \
        interned ? *interned : WHY_NONE;                                                           \
    })

/* Checked forms of why_column_push() and why_strings_add_printf(). */
#define why_builder_push(builder, ...) why_builder_check(builder, why_column_push(__VA_ARGS__))
#define why_builder_printf(builder, ...)                                                           \
    why_builder_checked(builder, why_strings_add_printf((builder)->capture->strings, __VA_ARGS__))

/* Sources, groups and tracks */

static inline WhyStagedSource *why_builder_current_source(const WhyBuilder *builder)
{
    return &builder->sources.at[builder->sources.len - 1];
}

WhyGroupId why_builder_group(WhyBuilder *builder, uint32_t source, WhyId pid);
WhyTrackId why_builder_track(WhyBuilder *builder, WhyGroupId group, WhyTrackKind kind, WhyId id);

static inline WhyGroupId why_builder_process_of(const WhyBuilder *builder, WhyTrackId track)
{
    return builder->groups.at[builder->tracks.at[track].group].process;
}

static inline uint32_t why_builder_source_of(const WhyBuilder *builder, WhyTrackId track)
{
    return builder->groups.at[builder->tracks.at[track].group].source;
}

/* The capture's number for a staged track. Either may be WHY_NONE. */
static inline WhyTrackId why_builder_finished_track(const WhyBuilder *builder, WhyTrackId staged)
{
    return staged == WHY_NONE ? WHY_NONE : builder->tracks.at[staged].finished;
}

/* The staged times of one source from `range.start` to `range.end`, both included. */
typedef struct {
    uint32_t source;
    WhyRange range;
} WhySourceRange;

static inline bool why_source_range_has(const WhyBuilder *builder, WhySourceRange part,
                                        WhyTrackId track, WhyTime time)
{
    return time >= part.range.start && time <= part.range.end &&
           why_builder_source_of(builder, track) == part.source;
}

/* A count of what a tracker has staged in a WhySourceRange. why-strays.c decides by it. */
typedef struct {
    bool has_any;
    /* Begin events minus end events. `open` counts threads' slices, or frames. */
    int64_t open;
    int64_t open_async;
} WhyCensus;

/* Events */

/* False if a field of the event is WHY_NONE, because an earlier call was refused memory. */
static inline bool why_event_is_whole(const WhyEvent *event)
{
    return event->thread != WHY_NONE && event->label != WHY_NONE && event->args != WHY_NONE;
}

/* The slices that the reader gave a staged track. */
static inline WhyStagedSlices *why_builder_own_slices(const WhyBuilder *builder, WhyTrackId track)
{
    return &builder->tracks.at[track].tiers[WHY_TIER_STACK];
}

/* Translates `english`, which is marked with N_. This and the next two calls are checked. */
WhyStr why_builder_own_text(WhyBuilder *builder, const char *english);
/* Both make a label for derived slices, which no reader's slice shares. */
WhyLabelId why_builder_own_label(WhyBuilder *builder, const char *english, WhyTint tint);
WhyLabelId why_builder_new_label(WhyBuilder *builder, WhyStr name, WhyStr detail, WhyTint tint);
/* Readers still find the label by its old name. */
void why_builder_rename_label(WhyBuilder *builder, WhyLabelId label, WhyStr name);
/* Stages a slice that shows row `row` of a tracker's table, such as a task. `range` counts from the
 * origin, and ends at WHY_TIME_OPEN if it has no end. */
void why_builder_derive(WhyBuilder *builder, WhyTrackId track, WhySliceKind kind, WhyRange range,
                        WhyLabelId label, uint32_t row);
/* Appends rows to a finished track, for the caller to fill. NULL when memory is refused. */
WhyRow *why_track_add_rows(WhyMemory *memory, WhyTrack *track, size_t count);
bool why_sort_counter_samples(WhyMemory *memory, WhyCounterSamples *samples);

/* The report */

/* Counts a problem at a time from the origin. */
static inline void why_builder_tally(WhyBuilder *builder, WhyProblem problem, WhyTime time)
{
    why_tally_add(&builder->tallies[problem], time + builder->capture->origin);
}

/* Reports a problem at a time from the origin, on a finished track or WHY_NONE. */
void why_builder_report_at(WhyBuilder *builder, WhyProblem problem, uint64_t count,
                           WhyTrackId track, WhyTime time);
void why_builder_report_tally(WhyBuilder *builder, WhyProblem problem, WhyTally tally,
                              WhyTrackId track);
void why_builder_report_in_source(WhyBuilder *builder, WhyProblem problem, uint32_t source,
                                  const char *place);

/* The core's own finishing steps. why-finish.c gives their order. */

/* Sets the capture's origin and duration, labels the sources, and reports ill-fitting clocks. */
void why_builder_close_sources(WhyBuilder *builder);
void why_builder_finish_log(WhyBuilder *builder);
void why_builder_report_tallies(WhyBuilder *builder);

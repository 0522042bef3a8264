/* What the builder holds until it is finished, shared with its trackers. */
#pragma once

#include "why-branches.h"
#include "why-builder.h"
#include "why-inputs.h"
#include "why-load.h"
#include "why-map.h"
#include "why-strays.h"

#define WHY_LABEL_BITS 26
#define WHY_LABEL_MASK ((1U << WHY_LABEL_BITS) - 1)
/* The end of a staged slice that has none. */
#define WHY_TIME_OPEN INT64_MAX
/* In place of the begin event, for an interval that has none. */
#define WHY_EVENT_LACKING(lack) (WHY_NONE - (lack))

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
    uint32_t kind : 4;
    uint32_t awaits_end : 1;
    /* Begun and ended at one time. Times alone cannot nest it, so `end` holds the end that sorts
     * it straight after its parent. */
    uint32_t collapsed : 1;
} WhyStagedSlice;

typedef WHY_COLUMN(WhyStagedSlice) WhyStagedSlices;

/* Ends the innermost of the begun slices that `open` lists. */
static inline WhyStagedSlice *why_staged_slice_close(WhyStagedSlice *slices, WhyIndexes *open,
                                                     WhyTime time)
{
    WhyStagedSlice *slice = &slices[open->at[--open->len]];
    slice->end = time;
    if (slice->end == slice->start) {
        slice->collapsed = true;
        slice->opener = open->len > 0 ? open->at[open->len - 1] : WHY_NONE;
        slice->open_count = (uint32_t)open->len;
    }
    return slice;
}

/* Gives a collapsed slice its sorting end, once its opener has its own. */
static inline void why_staged_slice_place(const WhyStagedSlice *slices, WhyStagedSlice *slice)
{
    if (slice->collapsed)
        slice->end = slice->opener != WHY_NONE && slices[slice->opener].start == slice->start
                         ? slices[slice->opener].end
                         : WHY_TIME_OPEN;
}

typedef struct {
    WhyTime time;
    WhyTime cpu_clock;
    WhyArgsRef args;
    /* How many slices the track held when this came, which keeps the file's order. */
    uint32_t position;
} WhyStagedEnd;

/* A problem to be reported once the origin is known, or tracks are no longer worked on in parallel.
 */
typedef struct {
    uint64_t count;
    WhyTime first;
} WhyTally;

static inline void why_tally_add(WhyTally *tally, WhyTime time)
{
    if (tally->count++ == 0 || time < tally->first)
        tally->first = time;
}

typedef struct WhyStagedQueue WhyStagedQueue;
typedef struct WhySched WhySched;
typedef struct WhySampledThread WhySampledThread;
typedef struct WhyStackLinks WhyStackLinks;
typedef WHY_COLUMN(WhyCounterSample) WhyCounterSamples;

typedef struct {
    WhyStagedSlices slices;
    /* For the tiers but the stack. */
    WhyStagedSlices derived[WHY_TIERS];
    WHY_COLUMN(WhyStagedEnd) ends;
    /* Beside the ends, as far as the last that has a name. */
    WHY_COLUMN(WhyStr) end_names;
    WhyCounterSamples samples;
    WhyTrackKind kind;
    WhyGroupId group;
    /* A thread's tid, or the text that identifies another track. */
    WhyId id;
    /* The thread of a side track, or WHY_NONE. */
    WhyTrackId owner;
    WhyStr name;
    int64_t rank;
    WhyUnit unit;
    WhyStagedQueue *queue;
    /* NULL without samples. */
    WhySampledThread *sampled;
    /* Another table names it, so it is kept even without events of its own. */
    bool referenced;
    bool runs_in_gaps;
    /* What the kernel calls a thread: 0 if that is its id, and negative if it is not known. */
    int32_t system_tid;
    /* A joined thread keeps the key that it has in an earlier file's group. */
    bool has_key_group;
    WhyGroupId key_group;
    /* Set while finishing: the track in the capture, and what was found on it. */
    WhyTrackId finished;
    uint32_t finished_by_kind[WHY_SLICE_KINDS];
    WhyTally stray_ends;
    WhyTally overlaps;
    WhyTally unfinished;
} WhyStagedTrack;

static inline WhyStagedSlices *why_staged_tier(WhyStagedTrack *track, WhyTier tier)
{
    return tier == WHY_TIER_STACK ? &track->slices : &track->derived[tier];
}

typedef struct {
    uint32_t source;
    WhyId pid;
    /* The process that this is a part of, or else itself. */
    WhyGroupId process;
    bool derived;
    /* Shown before all else of its source. */
    bool leads;
    WhyStr name;
    /* If not empty, shown in place of the name, which makes the key and the order. */
    WhyStr title;
    WhyStr label;
    int64_t rank;
} WhyStagedGroup;

typedef struct {
    WhyFrameFinder find_frames;
    bool parents_come_last;
    bool base_came_late;
    bool has_one_buffer;
    WhyClusters clusters;
    /* One instant on the source's own clock and on the monotonic one. */
    bool states_monotonic;
    WhyTime own_reading;
    WhyTime monotonic_reading;
    /* Set while several files are finished. */
    bool speaks_of_scheduler;
    bool has_thread_states;
    bool has_only_scheduler;
} WhyStagedSource;

/* Two files' tracks for one thread: the scheduler's, which goes, and the program's. */
typedef struct {
    WhyTrackId from;
    WhyTrackId to;
} WhyJoin;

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

/* A begin or an end that is matched by time with another of the same owner. */
typedef struct {
    WhyTime time;
    uint32_t owner;
    /* What begins; WHY_NONE for an end. */
    uint32_t subject;
} WhyMark;

typedef WHY_COLUMN(WhyMark) WhyMarks;

typedef struct {
    WhyStr name;
    WhyTrackId thread;
    WhyFrameColumn frames;
    /* The last frame that has no end, if there is one. */
    bool has_unfinished;
    WhyFrame unfinished;
} WhyMarkedSeries;

#define WHY_RECENT_LABELS 2048

typedef struct {
    WhyStr name;
    WhyStr category;
    WhyLabelId label;
} WhyRecentLabel;

struct WhyBuilder {
    WhyCapture *capture;
    WhyMemory *memory;
    GCancellable *cancellable;
    WHY_COLUMN(WhyStagedSource) sources;
    WHY_COLUMN(WhyStagedGroup) groups;
    WHY_COLUMN(WhyStagedTrack) tracks;
    WHY_COLUMN(WhyAsyncEvent) async_events;
    WHY_COLUMN(WhyFlowPoint) flow_points;
    WHY_COLUMN(WhyEdge) edges;
    WhyMarks wait_marks;
    WhyMarks frame_marks;
    WHY_COLUMN(WhyMarkedSeries) marked_series;
    WhyTrackId bookmarks;
    /* NULL until a reader speaks of the scheduler. */
    WhySched *sched;
    WhySchedRules sched_rules;
    bool english_names;
    /* Beside the capture's stacks. */
    WHY_COLUMN(WhyStackLinks) stack_links;
    WhyLabelId no_stack_label;
    uint64_t sampled_frame_limit;
    /* How many frames readers have described, equal or not. */
    uint64_t described_frames;
    WhyTally tallies[WHY_PROBLEM_KINDS];
    WHY_COLUMN(WhyJoin) joins;
    /* Each source's clock base, from the first's, as an earlier reading found it; or NULL. */
    const GArray *known_bases;
    /* From an earlier reading too, or NULL; and whether the last time refused was outside them. */
    const GArray *kept_ranges;
    bool refused_stray;
    /* Of the source being read. */
    uint32_t input;
    WhyTime offset;
    uint32_t root_space;
    WhyMap task_of_id[WHY_ID_FORMS];
    WhyRange extent;
    bool has_cpu_times;
    /* Held to merge arguments while tracks are worked on in parallel. */
    GMutex args_lock;

    WhyMap id_values;
    WhyMap spaces;
    WhyMap group_of_id;
    WhyMap track_of_id;
    WhyMap label_of_name;
    WhyRecentLabel recent_labels[WHY_RECENT_LABELS];
    WhyMap label_of_detail;
    WhyMap series_of_mark;
    WhyMap frame_parts;
    WhyBranches function_of_key;
    WhyBranches lines_of_function;
    WhyBranches keys_of_line;
    WhyBranches stack_of_key;
    WhyBranches chains;
    WhyMap idle_label_of_label;
};

/* Counts a problem at a time from the origin. */
static inline void why_builder_tally(WhyBuilder *builder, WhyProblem problem, WhyTime time)
{
    why_tally_add(&builder->tallies[problem], time + builder->capture->origin);
}

WhyTrackId why_builder_track(WhyBuilder *builder, WhyGroupId group, WhyTrackKind kind, WhyId id);
WhyGroupId why_builder_group(WhyBuilder *builder, uint32_t source, WhyId pid);
/* A label of our own making, for derived slices. `name` is taken as it is. */
WhyLabelId why_builder_own_label(WhyBuilder *builder, const char *name, WhyTint tint);
/* `range` counts from the origin, and ends at WHY_TIME_OPEN if it has no end. */
bool why_builder_derive(WhyBuilder *builder, WhyTrackId track, WhySliceKind kind, WhyRange range,
                        WhyLabelId label, uint32_t row);
static inline WhyGroupId why_builder_process_of(const WhyBuilder *builder, WhyTrackId track)
{
    return builder->groups.at[builder->tracks.at[track].group].process;
}

static inline uint32_t why_builder_source_of(const WhyBuilder *builder, WhyTrackId track)
{
    return builder->groups.at[builder->tracks.at[track].group].source;
}

/* The capture's number for a staged track, which may be WHY_NONE. */
static inline WhyTrackId why_builder_finished_track(const WhyBuilder *builder, WhyTrackId staged)
{
    return staged == WHY_NONE ? WHY_NONE : builder->tracks.at[staged].finished;
}
/* Reports a problem at a time, from the origin, on a finished track. */
void why_builder_report_at(WhyBuilder *builder, WhyProblem problem, uint64_t count,
                           WhyTrackId track, WhyTime time);

static inline bool why_event_is_whole(const WhyEvent *event)
{
    return event->thread != WHY_NONE && event->label != WHY_NONE && event->args != WHY_NONE;
}

/* Visits what begins, innermost first, with its range from the origin; one that never ends has
 * WHY_TIME_OPEN. Reports the marks without a partner, and empties the column. */
typedef bool (*WhyMarkVisitor)(WhyBuilder *builder, const WhyMark *begin, WhyRange range);
typedef enum { WHY_MARKS_NEST, WHY_MARKS_TAKE_TURNS } WhyMarkHabit;
bool why_marks_pair(WhyBuilder *builder, WhyMarks *marks, WhyMarkHabit habit, WhyMarkVisitor visit);

/* The task's row while staging. WHY_NONE when memory is refused. */
WhyTaskId why_builder_task(WhyBuilder *builder, WhyId id);
void why_builder_forget_task_ids(WhyBuilder *builder);
/* Makes a track a queue. NULL when memory is refused. */
WhyStagedQueue *why_builder_queue(WhyBuilder *builder, WhyTrackId track);
/* When the first signal of at least that value fired, at the latest when the wait for it ended.
 * WHY_TIME_NONE if there is none. It reports what does not fit. */
WhyTime why_gpu_find_signal(WhyBuilder *builder, WhyTrackId queue, uint64_t value, WhyRange wait);
bool why_sort_samples(WhyMemory *memory, WhyCounterSamples *samples);

/* The trackers' last steps, in the order they run. Until tracks are arranged, tables count from the
 * origin but name staged tracks. */

/* Plays the scheduler's events through, and stages thread states and turns on CPUs. */
bool why_sched_tracker_play(WhyBuilder *builder);
/* Restores stamps, orders the tasks, sorts out their relations and stages their spans. */
bool why_task_tracker_settle(WhyBuilder *builder);
bool why_task_counters_derive(WhyBuilder *builder);
/* Pairs work, plays the fences through, and stages their spans. */
bool why_gpu_tracker_resolve(WhyBuilder *builder);
bool why_wait_tracker_pair(WhyBuilder *builder);
/* Orders the samples, works out their CPU use and counts their slices. */
bool why_sample_tracker_settle(WhyBuilder *builder);
/* The slices of samples are not staged, but counted and then written to the capture. */
size_t why_sample_rows_count(const WhyStagedTrack *staged, WhyTier tier);
bool why_sample_rows_write(WhyBuilder *builder, WhyStagedTrack *staged, WhyTier tier,
                           WhySliceId first);

/* Turns async events into staged slices on tracks of their own. */
bool why_async_tracker_pair(WhyBuilder *builder);
/* Matches a track's begins with its ends. */
bool why_slice_tracker_pair(WhyBuilder *builder, WhyStagedTrack *staged);
/* Sorts a track's slices into rows and writes them to the capture. */
bool why_nest_track(WhyBuilder *builder, WhyStagedTrack *staged);
/* Finds each flow point's slice. Afterwards points name finished tracks and count from the origin.
 */
bool why_flow_bind_points(WhyBuilder *builder);
bool why_flow_tracker_link(WhyBuilder *builder);
/* These tie their tables to the finished tracks and slices, and add their edges. */
bool why_sched_tracker_link(WhyBuilder *builder);
bool why_task_tracker_link(WhyBuilder *builder);
bool why_gpu_tracker_link(WhyBuilder *builder);
bool why_wait_tracker_link(WhyBuilder *builder);
bool why_log_tracker_link(WhyBuilder *builder);
bool why_edges_index(WhyBuilder *builder);
/* Works out each source's `traced_until`. */
void why_frame_tracker_find_ends(WhyBuilder *builder);
/* Adds the series that were marked by begins and ends, and then that of the GPU's boundaries. */
bool why_frame_tracker_add_marked(WhyBuilder *builder);
bool why_frame_tracker_add_gpu(WhyBuilder *builder);

/* A finished capture: tables that never change, so threads share it without locks. Tables refer to
 * each other by row number, with WHY_NONE for no row, and to text by its number in `strings`. Times
 * are nanoseconds from the origin, which is the earliest timed event.
 *
 *    source <-- group <-- track --+-> rows ---> slices --+-> label, arguments, parent slice
 *    (a file)  (a process)  ^     +-> counter     ^      +-> the task, wait, GPU work, thread
 *                           |     +-> GPU queue   |          state or sample that it shows
 *                           |     +-> vertices    |
 *                           |     +-> samples ----|---> stack --> function
 *                           |                     |
 *                           +---------------------+-- edges (both ends), frames, tasks, waits
 *
 *    frame series --> frames        relation --> two tasks        wait --> tasks, a track or a lock
 *
 * Slices, tasks, locks, GPU queues, scheduler data and samples each have a why-*-tables.h for their
 * types, and another header for their look-ups. */
#pragma once

#include "why-gpu-tables.h"
#include "why-peaks.h"
#include "why-report.h"
#include "why-sample-tables.h"
#include "why-sched-tables.h"
#include "why-slice-tables.h"
#include "why-task-tables.h"

/* A file, or one host's part of a CTF trace. Ids from one source mean nothing in another. */
typedef struct {
    WhyStr name;
    const char *format;
    /* The number of its file among those that were loaded together; see why-inputs.h. */
    uint32_t input;
    /* Tells its file from the others, such as "rank 1". Empty if only one file was loaded. */
    WhyStr label;
    /* The machine and the rank in a distributed job: empty and WHY_NONE unless stated. */
    WhyStr host;
    uint32_t rank;
    /* The Unix time of the source's time 0, or WHY_TIME_NONE if the source does not state it. */
    WhyTime clock_base;
    /* `offset` is added to the source's times to put them on the capture's clock. `given_offset` is
     * the part of it that the user asked for. */
    WhyTime offset;
    WhyTime given_offset;
    /* First to last event, on the capture's clock and not from the origin. For a source without
     * events, it ends before it starts. */
    WhyRange extent;
    /* When the programs' own events end. Scheduler events can go on for longer. */
    WhyTime traced_until;
} WhySource;

/* A process, or a part of one such as a GPU or a pool of threads. Its tracks are consecutive. */
typedef struct {
    uint32_t source;
    /* Identifies the group in stored views, so it is the same at every load of the file. */
    WhyStr key;
    /* WHY_NONE for the group of events that belong to no process. */
    WhyStr pid;
    /* As in the file, where it may be a whole command line; and as it is shown. */
    WhyStr name;
    WhyStr short_name;
    WhyTrackId first_track;
    uint32_t track_count;
    /* The group is only a part of its process. */
    bool is_part;
    /* The group holds only tracks that Whylate worked out from other events. */
    bool derived;
} WhyGroup;

/* A group shows its tracks in this order. */
typedef enum {
    WHY_TRACK_CPU,
    WHY_TRACK_COUNTER,
    WHY_TRACK_THREAD,
    WHY_TRACK_GPU,
    WHY_TRACK_ASYNC
} WhyTrackKind;

typedef enum { WHY_UNIT_PLAIN, WHY_UNIT_BYTES, WHY_UNIT_NANOSECONDS } WhyUnit;

#define WHY_COUNTER_FANOUT 4
#define WHY_COUNTER_LEVELS 16

typedef struct {
    WhyTime start;
    double min;
    double max;
    double last;
} WhyCounterNode;

typedef struct {
    WhyTime time;
    double value;
} WhyCounterSample;

/* A counter's samples in time order. Each value holds until the next sample. */
typedef struct {
    const WhyCounterSample *samples;
    uint32_t len;
    double min;
    double max;
    /* The summary tree; see why-summary.h. */
    const WhyCounterNode *levels[WHY_COUNTER_LEVELS];
    uint32_t level_count;
    WhyUnit unit;
} WhyCounter;

typedef struct {
    WhyTrackKind kind;
    WhyGroupId group;
    /* Identifies the track in stored views, so it is the same at every load of the file. */
    WhyStr key;
    /* WHY_NONE unless this is a thread or a queue. */
    WhyStr tid;
    WhyStr name;
    WhySliceId first_slice;
    uint32_t slice_count;
    const WhyRow *rows;
    uint32_t row_count;
    /* Tier t has the rows from tier_rows[t] up to tier_rows[t + 1]. */
    uint32_t tier_rows[WHY_TIERS + 1];
    /* NULL for a tier of few rows; see why-tier-index.h. */
    const WhyTierIndex *tier_indexes[WHY_TIERS];
    /* NULL unless the track is a counter, or a GPU queue. */
    const WhyCounter *counter;
    const WhyQueue *queue;
    /* A thread's scheduler vertices in time order. There are none without scheduler data. */
    const WhyVertex *vertices;
    uint32_t vertex_count;
    WhySamples samples;
    /* In a gap between its slices, the thread runs untraced code such as Python and is not idle. */
    bool runs_in_gaps;
    /* The thread is an app's main thread, and its name does not say so. */
    bool is_main;
} WhyTrack;

/* Dependencies between tasks are WhyRelations instead of edges, as a task may have no slice. */
typedef enum __attribute__((packed)) { WHY_EDGE_FLOW, WHY_EDGE_SUBMIT, WHY_EDGE_FENCE } WhyEdgeKind;
typedef enum { WHY_FROM, WHY_TO } WhyEdgeSide;

typedef struct {
    WhyTime time;
    WhyTrackId track;
    /* WHY_NONE when no slice is there. */
    WhySliceId slice;
} WhyEdgeEnd;

typedef struct {
    WhyEdgeEnd ends[2];
    WhyStr name;
    WhyEdgeKind kind;
    /* The sender asked the receiver to start only after a delay. */
    bool delayed;
} WhyEdge;

/* All edges, ordered by the time of their WHY_FROM end. */
typedef struct {
    const WhyEdge *at;
    uint32_t len;
    /* Edge numbers ordered by the slice at each side, and by the time of the WHY_TO end. */
    const uint32_t *by_slice[2];
    const uint32_t *by_arrival;
} WhyEdges;

typedef enum {
    WHY_FRAME_NORMAL,
    WHY_FRAME_LATE,
    WHY_FRAME_DROPPED,
    /* The frame never ends, and is given the end of its recording. */
    WHY_FRAME_UNFINISHED,
} WhyFrameStatus;

/* In a pipeline a frame passes from worker to worker, and each is busy with other frames before and
 * after. A stage is the part of the frame's time that is one worker's:
 *
 *     main thread     [frame 1..]   [frame 2]
 *     render thread              [frame 1........][frame 2..]
 *     stages of 2                   [main...][behind][render....]
 *
 * It begins where the previous stage ends, and the last ends with the frame. */
typedef struct {
    WhyTime end;
    /* Who has the frame, and whom that worker waits for whenever it has nothing to do. Either may
     * be WHY_NONE. */
    WhyTrackId worker;
    WhyTrackId helper;
    /* While neither is at work, the time goes to `slice` or, if that is WHY_NONE, to the worker. It
     * then has the state `idle` and is a wait for `awaits`. With WHY_PATH_UNKNOWN, the stage says
     * nothing of such time. */
    WhySliceId slice;
    WhyPathState idle;
    WhyAwaited awaits;
    /* The frame is held up behind earlier work, so what runs in this stage is not its own. */
    bool is_behind;
} WhyStage;

typedef struct {
    const WhyStage *at;
    uint32_t len;
} WhyStages;

typedef struct {
    WhyTime start;
    WhyTime end;
    /* 0 if the capture gives none. */
    WhyTime budget;
    /* The worker whose progress ends the frame. */
    WhyTrackId subject;
    /* The slice or instant that marks the frame, or WHY_NONE. */
    WhySliceId slice;
    WhyFrameStatus status;
    /* If the frame was done in time and still shown late: the later stage that the capture blames,
     * such as "SurfaceFlinger". Otherwise empty. */
    WhyStr late_stage;
    /* Without stages, all of the frame is the subject's. */
    WhyStages stages;
} WhyFrame;

typedef WHY_COLUMN(WhyFrame) WhyFrameColumn;

/* How a series' frames were found. */
typedef enum {
    /* The program or its profiler marks them, or the user named their slice. */
    WHY_FRAMES_MARKED,
    /* A slice repeats. The series has its name. */
    WHY_FRAMES_FROM_REPETITION,
    /* A thread sleeps and wakes in a rhythm. */
    WHY_FRAMES_FROM_CADENCE,
} WhyFrameOrigin;

/* Frames that overlap are dealt to two lanes. Where more than two are in flight, a frame covers the
 * rest of an earlier one in its lane. */
typedef struct {
    uint32_t frame;
    /* Of the lane's earlier frames, the one that ends last; WHY_NONE for the first. */
    uint32_t covered;
} WhyLaneEntry;

typedef WHY_COLUMN(WhyLaneEntry) WhyFrameLane;

/* The frames of one loop, such as a game thread's, ordered by start. There is at least one. */
typedef struct {
    const char *name;
    /* `name` without the file, rank or process that was added to make it unique. */
    const char *bare_name;
    /* The program itself marked the begin and end of each frame. */
    bool is_marked;
    WhyFrameOrigin origin;
    const WhyFrame *frames;
    uint32_t len;
    WhyTime median;
    WhyTime p95;
    /* The frames' median budget, or 0. */
    WhyTime budget;
    /* The number of the longest frame. */
    uint32_t worst;
    /* These find the longest of some frames, and the one with the gravest status. */
    WhyPeaks by_duration;
    WhyPeaks by_status;
    /* Both are empty if no frames overlap. */
    WhyFrameLane lanes[2];
    /* Each frame's GPU time, or WHY_TIME_NONE. NULL if no frame has one. */
    const WhyTime *gpu_times;
    /* Each frame's part of each GPU queue, ordered by frame. */
    const WhyQueueFrame *queue_frames;
    uint32_t queue_frame_count;
} WhyFrameSeries;

typedef enum {
    WHY_SPAN_LAUNCH,
    WHY_SPAN_PAGE_LOAD,
    WHY_SPAN_BUILD,
    WHY_SPAN_COMPILATION,
    /* The busiest stretch of the busiest thread. */
    WHY_SPAN_BUSIEST,
} WhySpanKind;

/* A stretch of time that happens once and is worth explaining, as a frame is. */
typedef struct {
    WhySpanKind kind;
    WhyRange range;
    /* The worker whose progress ends the span. */
    WhyTrackId subject;
    /* What is launched, loaded or built; may be empty. */
    WhyStr name;
    /* The recording was made for this span, and not for the frames in it. */
    bool outranks_frames;
    /* As a frame's; it may have none. */
    WhyStages stages;
} WhySpan;

typedef enum {
    WHY_LOG_FATAL,
    WHY_LOG_ERROR,
    WHY_LOG_WARNING,
    WHY_LOG_INFO,
    WHY_LOG_VERBOSE
} WhyLogLevel;

typedef struct {
    WhyTime time;
    WhyTrackId thread;
    WhyStr text;
    WhyStr category;
    /* Where in the source code, such as "Main.cpp:12"; may be empty. */
    WhyStr origin;
    WhyLogLevel level;
} WhyLogLine;

typedef struct {
    /* Finished slices, by kind. */
    uint64_t slices[WHY_SLICE_KINDS];
    uint64_t unfinished;
    /* Samples of derived counters are not counted. */
    uint64_t counter_samples;
    uint64_t samples;
    uint32_t processes;
    uint32_t threads;
} WhyCounts;

/* Names that the capture's producer uses, and that an export must use too to be read back. */
typedef struct {
    /* The category of a flow from a call to the GPU work that it launched, and the work's argument
     * that holds the flow's id. */
    const char *launch_category;
    const char *launch_id_arg;
    /* The arguments that a label's detail is read from. */
    const char *detail_args[4];
} WhyProducerNames;

typedef struct {
    WhyMemory *memory;
    WhyStrings *strings;
    WHY_COLUMN(WhySource) sources;
    /* The time of the earliest event, on the capture's clock. */
    WhyTime origin;
    WhyTime duration;
    WHY_COLUMN(WhyGroup) groups;
    WHY_COLUMN(WhyTrack) tracks;
    WHY_COLUMN(WhyLabel) labels;
    /* From each mangled symbol in the file to the name that its labels have instead. */
    WhyMap demangled;
    WhySlices slices;
    WhyBytes args;
    WhyEdges edges;
    WhyTasks tasks;
    WhyLocks locks;
    WHY_COLUMN(WhyWait) waits;
    WHY_COLUMN(WhyTaskId) awaited;
    WHY_COLUMN(WhyThreadSpan) thread_spans;
    /* Scheduler events were read by Trace Compass's rules, which the critical path then follows. */
    bool trace_compass_rules;
    WHY_COLUMN(WhyFunction) functions;
    WHY_COLUMN(WhyStack) stacks;
    /* The tracks that are GPU queues. */
    WHY_COLUMN(WhyTrackId) queues;
    /* In time order. */
    WHY_COLUMN(WhyLogLine) log;
    /* The track of the bookmarks that the program recorded, or WHY_NONE. */
    WhyTrackId bookmarks;
    /* The first series is the default one. */
    WHY_COLUMN(WhyFrameSeries) frame_series;
    /* The first span is the default one. */
    WHY_COLUMN(WhySpan) spans;
    WhyProducerNames producer_names;
    WhyCounts counts;
    WhyReport report;
} WhyCapture;

/* An empty capture for the builder to fill. It takes ownership of `memory`. */
WhyCapture *why_capture_new(WhyMemory *memory);
const WhyCapture *why_capture_ref(const WhyCapture *capture);
void why_capture_unref(const WhyCapture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyCapture, why_capture_unref)

static inline const char *why_capture_text(const WhyCapture *capture, WhyStr id)
{
    return id == WHY_NONE ? NULL : why_strings_get(capture->strings, id);
}

static inline const char *why_track_name(const WhyCapture *capture, WhyTrackId track)
{
    return why_capture_text(capture, capture->tracks.at[track].name);
}

static inline WhySliceRun why_track_slices(const WhyTrack *track)
{
    return (WhySliceRun){track->first_slice, track->first_slice + track->slice_count};
}

static inline WhySliceRun why_tier_slices(const WhyTrack *track, WhyTier tier)
{
    if (track->tier_rows[tier] == track->tier_rows[tier + 1])
        return (WhySliceRun){0, 0};
    const WhyRow *last = &track->rows[track->tier_rows[tier + 1] - 1];
    return (WhySliceRun){track->rows[track->tier_rows[tier]].first, last->first + last->len};
}

static inline uint32_t why_track_source(const WhyCapture *capture, WhyTrackId track)
{
    return capture->groups.at[capture->tracks.at[track].group].source;
}

static inline const WhySource *why_series_source(const WhyCapture *capture,
                                                 const WhyFrameSeries *series)
{
    return &capture->sources.at[why_track_source(capture, series->frames[0].subject)];
}

/* The label of a group's file, such as "rank 1", or NULL if only one file was loaded. */
static inline const char *why_group_source_label(const WhyCapture *capture, WhyGroupId group)
{
    const WhyStr label = capture->sources.at[capture->groups.at[group].source].label;
    return label == WHY_STR_EMPTY ? NULL : why_capture_text(capture, label);
}

/* The id of a name that a user or a stored view gives, or WHY_NONE. A mangled symbol finds the name
 * that it was demangled to. */
WhyStr why_capture_find_name(const WhyCapture *capture, const char *name);
/* The length of a name without a number that is set apart at its end: "Frame 12", "Step#5",
 * "Job (3)". Digits that are part of a word or a version, as in "conv2d" or "v1.2", stay. An
 * object's address, as in "<Tensor at 0x7f10>", is such a number too. */
size_t why_name_key_length(const char *name);
/* Throughout the model, an id is a fixed name for scripts, and a title is translated for people. */
const char *why_track_kind_get_id(WhyTrackKind kind);
const char *why_log_level_get_id(WhyLogLevel level);
const char *why_log_level_get_title(WhyLogLevel level);
/* WHY_NONE if there is no such track. */
WhyTrackId why_capture_find_track(const WhyCapture *capture, const char *key);
/* "Renderer 11916", or among several files "rank 1 · GPU 0". */
char *why_group_dup_title(const WhyCapture *capture, WhyGroupId group);
/* The same with the name as in the file. Series are named by this, so it must not change. */
char *why_group_dup_whole_title(const WhyCapture *capture, WhyGroupId group);
/* Whether the track's or its process's name or id, or its file's label, contains `folded` (see
 * why_text_contains()). */
bool why_track_matches(const WhyCapture *capture, WhyTrackId track, const char *folded);

/* The sample in force at `time`, or WHY_NONE before the first. */
uint32_t why_counter_find(const WhyCounter *counter, WhyTime time);
/* A value in a few characters, with the counter's unit. */
WhyShortText why_counter_brief(const WhyCounter *counter, double value);

/* The numbers of the edges whose slice at `side` is one of those from `first` up to `end`. */
const uint32_t *why_edges_of_slices(const WhyCapture *capture, WhySliceId first, WhySliceId end,
                                    WhyEdgeSide side, uint32_t *len);

static inline WhyTime why_edge_delay(const WhyEdge *edge)
{
    return edge->ends[WHY_TO].time - edge->ends[WHY_FROM].time;
}

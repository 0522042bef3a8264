/* A finished capture: tables of columns that never change, so threads share it without locks.
 * Every time is in nanoseconds from the origin, the earliest timed event. */
#pragma once

#include "why-args.h"
#include "why-gpu-tables.h"
#include "why-report.h"
#include "why-sample-tables.h"
#include "why-sched-tables.h"
#include "why-task-tables.h"

/* A file, or one host's part of it. Its ids mean nothing in another. */
typedef struct {
    WhyStr name;
    const char *format;
    /* Which of the files that were loaded together; see why-inputs.h. */
    uint32_t input;
    /* Tells that file from the others, such as "rank 1"; empty if there are none. */
    WhyStr label;
    /* The machine and the rank in a distributed job: empty and WHY_NONE unless stated. */
    WhyStr host;
    uint32_t rank;
    /* What the source says that its clock's zero is, in Unix time, or WHY_TIME_NONE. */
    WhyTime clock_base;
    /* Added to the source's times to put them on the capture's clock, and the user's part of it. */
    WhyTime offset;
    WhyTime given_offset;
    /* On the capture's clock, not from the origin. Without events it ends before it starts. */
    WhyRange extent;
    /* From the origin: until when programs' own events were recorded. A scheduler's can go on. */
    WhyTime traced_until;
} WhySource;

/* A process, or a part of one such as a GPU or a pool of threads, with the tracks from
 * `first_track` on. */
typedef struct {
    uint32_t source;
    /* The same at every load of the same file. */
    WhyStr key;
    /* WHY_NONE for the group of events that belong to no process. */
    WhyStr pid;
    WhyStr name;
    WhyTrackId first_track;
    uint32_t track_count;
    bool is_part;
    /* It holds only what we worked out from other events. */
    bool derived;
} WhyGroup;

/* In the order that a group shows them. */
typedef enum {
    WHY_TRACK_CPU,
    WHY_TRACK_COUNTER,
    WHY_TRACK_THREAD,
    WHY_TRACK_GPU,
    WHY_TRACK_ASYNC
} WhyTrackKind;

/* Neighbouring slices that together fit in their level's resolution, or one longer slice. */
typedef struct {
    WhyTime start;
    WhyTime end;
    WhySliceId first;
    /* The longest one's. */
    WhyLabelId label;
} WhyFold;

typedef struct WhyFoldLevel {
    WhyTime resolution;
    const WhyFold *folds;
    uint32_t len;
    const struct WhyFoldLevel *coarser;
} WhyFoldLevel;

/* Slices of one depth that do not overlap, in time order. Their children are in the next row.
 * A row of depth 0 begins a lane; lanes after the first hold what overlaps. */
typedef struct {
    WhySliceId first;
    uint32_t len;
    uint32_t depth;
    /* NULL for a short row. */
    const WhyFoldLevel *summary;
} WhyRow;

/* A track's rows come in these sets, each nested by itself. All but the stack are derived. */
typedef enum {
    /* One row: a thread's states, or the threads on a CPU. */
    WHY_TIER_STATES,
    /* One row, with a slice for each sample. */
    WHY_TIER_CPU_USE,
    WHY_TIER_GPU_WORK,
    /* Tasks and waits. */
    WHY_TIER_TASKS,
    WHY_TIER_STACK,
    /* The samples' stacks, with a frame joined across the samples that share it. */
    WHY_TIER_SAMPLED_STACK,
    /* Flips and vsyncs. */
    WHY_TIER_DISPLAY,
    WHY_TIERS,
} WhyTier;

typedef struct WhyTierIndex WhyTierIndex;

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

/* A value holds until the next. */
typedef struct {
    const WhyCounterSample *samples;
    uint32_t len;
    double min;
    double max;
    /* A node of level n covers WHY_COUNTER_FANOUT to the power n + 1 samples. */
    const WhyCounterNode *levels[WHY_COUNTER_LEVELS];
    uint32_t level_count;
    WhyUnit unit;
} WhyCounter;

typedef struct {
    WhyTrackKind kind;
    WhyGroupId group;
    /* The same at every load of the same file. */
    WhyStr key;
    /* WHY_NONE unless this is a thread or a queue. */
    WhyStr tid;
    WhyStr name;
    WhySliceId first_slice;
    uint32_t slice_count;
    const WhyRow *rows;
    uint32_t row_count;
    /* The first row of each tier, and the number of rows. */
    uint32_t tier_rows[WHY_TIERS + 1];
    /* NULL for a tier of few rows; see why-tier-index.h. */
    const WhyTierIndex *tier_indexes[WHY_TIERS];
    /* NULL unless the track is of that kind. */
    const WhyCounter *counter;
    const WhyQueue *queue;
    /* In time order; none without scheduler data. */
    const WhyVertex *vertices;
    uint32_t vertex_count;
    WhySamples samples;
    /* Between its slices it runs code that is not traced, and does not wait. */
    bool runs_in_gaps;
} WhyTrack;

/* What a colour says, where it does not follow the name. */
typedef enum __attribute__((packed)) {
    WHY_TINT_OWN,
    WHY_TINT_WAITING,
    WHY_TINT_RUNNING,
    WHY_TINT_RUNNABLE,
    WHY_TINT_ASLEEP,
    WHY_TINT_UNINTERRUPTIBLE,
    WHY_TINTS
} WhyTint;

/* What slices of one sort have in common. */
typedef struct {
    WhyStr name;
    /* The name without per-instance numbers. */
    WhyStr key;
    WhyStr category;
    /* Shown after a name that says little alone, such as the function of a FunctionCall. */
    WhyStr detail;
    /* Of the key's and the category's text, and so the same at every load. */
    uint32_t hash;
    uint32_t category_hash;
    /* The recorder's own slices, which statistics leave out. */
    bool bookkeeping;
    WhyTint tint;
} WhyLabel;

typedef enum {
    WHY_SLICE_SYNC,
    WHY_SLICE_ASYNC,
    WHY_SLICE_INSTANT,
    /* A named part of an async slice. */
    WHY_SLICE_STEP,
    /* From here on they are derived: no slices of the file's, but the spans of rows of other
       tables. */
    WHY_SLICE_TASK,
    WHY_SLICE_WAIT,
    WHY_SLICE_WORK,
    /* A flip or a vsync. */
    WHY_SLICE_DISPLAY,
    WHY_SLICE_STATE,
    /* A thread's turn on a CPU. */
    WHY_SLICE_ON_CPU,
    WHY_SLICE_SAMPLE,
    WHY_SLICE_SAMPLED_FRAME,
    WHY_SLICE_KINDS
} WhySliceKind;

typedef enum {
    WHY_SLICE_KIND_MASK = 15,
    /* It has no end, and is given the capture's or its thread's. */
    WHY_SLICE_UNFINISHED = 1 << 4,
    /* With the flag above: what it lacks is its start, and it is given its thread's. */
    WHY_SLICE_UNBEGUN = 1 << 5,
} WhySliceFlags;

/* Ordered by track, row and start. */
typedef struct {
    uint32_t len;
    WhyTime *start;
    WhyTime *end;
    WhyLabelId *label;
    WhySliceId *parent;
    /* For a derived slice, the number of its task, wait, GPU work, thread span, thread, sample
     * within its thread, or stack. */
    WhyArgsRef *args;
    uint8_t *flags;
    /* NULL when the capture has no CPU clock; WHY_TIME_NONE for a slice without it. */
    WhyTime *cpu;
} WhySlices;

/* The relations of tasks have a table of their own, as a task need not have a slice. */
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
    /* Its receiver was asked to start only after a delay. */
    bool delayed;
} WhyEdge;

/* Ordered by the time they leave. */
typedef struct {
    const WhyEdge *at;
    uint32_t len;
    /* For each side, edge numbers in the order of that end's slice. */
    const uint32_t *by_slice[2];
    const uint32_t *by_arrival;
} WhyEdges;

typedef enum {
    WHY_FRAME_NORMAL,
    WHY_FRAME_LATE,
    WHY_FRAME_DROPPED,
    /* It never ends, and is given the time at which its recording does. */
    WHY_FRAME_UNFINISHED,
} WhyFrameStatus;

typedef struct {
    WhyTime start;
    WhyTime end;
    /* 0 if the capture gives none. */
    WhyTime budget;
    /* The worker whose progress ends the frame. */
    WhyTrackId subject;
    /* The slice or instant that marks it, or WHY_NONE. */
    WhySliceId slice;
    WhyFrameStatus status;
} WhyFrame;

typedef WHY_COLUMN(WhyFrame) WhyFrameColumn;

/* At least one frame, in the order of their starts. */
typedef struct {
    const char *name;
    /* The name without what tells it from the same series of another file, rank or process. */
    const char *bare_name;
    /* The program itself marked the begin and end of each frame. */
    bool is_marked;
    const WhyFrame *frames;
    uint32_t len;
    WhyTime median;
    WhyTime p95;
    /* The frames' median budget, or 0. */
    WhyTime budget;
    uint32_t worst;
    /* For each frame, or WHY_TIME_NONE; NULL when no frame has any. */
    const WhyTime *gpu_times;
    /* In the order of their frames. */
    const WhyQueueFrame *queue_frames;
    uint32_t queue_frame_count;
} WhyFrameSeries;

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
    /* Finished ones, by kind. */
    uint64_t slices[WHY_SLICE_KINDS];
    uint64_t unfinished;
    /* Without the derived ones. */
    uint64_t counter_samples;
    uint64_t samples;
    uint32_t processes;
    uint32_t threads;
} WhyCounts;

typedef struct {
    WhyMemory *memory;
    WhyStrings *strings;
    WHY_COLUMN(WhySource) sources;
    /* On the capture's clock. */
    WhyTime origin;
    WhyTime duration;
    WHY_COLUMN(WhyGroup) groups;
    WHY_COLUMN(WhyTrack) tracks;
    WHY_COLUMN(WhyLabel) labels;
    WhySlices slices;
    WhyBytes args;
    WhyEdges edges;
    WhyTasks tasks;
    WHY_COLUMN(WhyWait) waits;
    WHY_COLUMN(WhyTaskId) awaited;
    WHY_COLUMN(WhyThreadSpan) thread_spans;
    WHY_COLUMN(WhyFunction) functions;
    WHY_COLUMN(WhyStack) stacks;
    /* The tracks that are GPU queues. */
    WHY_COLUMN(WhyTrackId) queues;
    /* In time order. */
    WHY_COLUMN(WhyLogLine) log;
    /* The track of the program's own landmarks, or WHY_NONE. */
    WhyTrackId bookmarks;
    /* The first is the default. */
    WHY_COLUMN(WhyFrameSeries) frame_series;
    WhyCounts counts;
    WhyReport report;
} WhyCapture;

/* An empty one for the builder to fill. Takes `memory`. */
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

/* The length of a name without a number that is set apart at its end: "Frame 12", "Step#5",
 * "Job (3)". Digits that are part of a word or a version, as in "conv2d" or "v1.2", stay. */
size_t why_name_key_length(const char *name);
const char *why_track_kind_get_id(WhyTrackKind kind);
const char *why_log_level_get_id(WhyLogLevel level);
/* Translated. */
const char *why_log_level_get_title(WhyLogLevel level);
/* WHY_NONE if there is no such track. */
WhyTrackId why_capture_find_track(const WhyCapture *capture, const char *key);
/* "Renderer 11916", or among several files "rank 1 · GPU 0". */
char *why_group_dup_title(const WhyCapture *capture, WhyGroupId group);
/* Whether the track's or its process's name or id, or its file's label, contains `folded` (see
 * why_text_contains()). */
bool why_track_matches(const WhyCapture *capture, WhyTrackId track, const char *folded);

/* The sample in force at `time`, or WHY_NONE before the first. */
uint32_t why_counter_find(const WhyCounter *counter, WhyTime time);
/* A value in a few characters, with the counter's unit. */
WhyShortText why_counter_brief(const WhyCounter *counter, double value);

/* The numbers of the edges that have a slice from `first` up to `end` at that side. */
const uint32_t *why_edges_of_slices(const WhyCapture *capture, WhySliceId first, WhySliceId end,
                                    WhyEdgeSide side, uint32_t *len);

static inline WhyTime why_edge_delay(const WhyEdge *edge)
{
    return edge->ends[WHY_TO].time - edge->ends[WHY_FROM].time;
}

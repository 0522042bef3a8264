/* One export. It first chooses what goes in, with a bit for each row, and then writes that. */
#pragma once

#include "why-gpu.h"
#include "why-tasks.h"
#include "why-trace-export.h"

/* Of the slices that repeat tasks for other viewers. */
#define WHY_TASK_COPY_CATEGORY "whylate.task"
#define WHY_TORCH_CATEGORIES 18

typedef struct {
    uint64_t *words;
} WhyBits;

static inline bool why_bits_has(WhyBits bits, uint32_t row)
{
    return bits.words[row / 64] >> row % 64 & 1;
}

static inline void why_bits_add(WhyBits bits, uint32_t row)
{
    bits.words[row / 64] |= UINT64_C(1) << row % 64;
}

/* The first member from `row` on, or `end` if none is before that. */
static inline uint32_t why_bits_next(WhyBits bits, uint32_t row, uint32_t end)
{
    for (uint64_t at = row; at < end; at = (at | 63) + 1) {
        const uint64_t rest = bits.words[at / 64] >> at % 64;
        if (rest)
            return (uint32_t)MIN(at + __builtin_ctzll(rest), end);
    }
    return end;
}

#define WHY_FOR_BITS(row, bits, first, end)                                                        \
    for (uint32_t row = why_bits_next(bits, first, (uint32_t)(end)); (row) < (end);                \
         (row) = why_bits_next(bits, (row) + 1, (uint32_t)(end)))

/* What would not nest with a track's slices goes on threads beside it. */
typedef enum { WHY_SIDE_OWN, WHY_SIDE_TASKS, WHY_SIDE_STATES, WHY_SIDE_LOG, WHY_SIDES } WhySide;

typedef struct {
    /* The group that stands for its process. */
    WhyGroupId process;
    int32_t tid;
    /* A bit for each side that has events. */
    uint8_t used;
    /* Another counter of the process has its name. */
    bool is_namesake;
    /* The scope's range, which a queue widens to the work that belongs to it. */
    WhyRange window;
    /* The series whose frames are marked on it, and where the last of them ended. */
    const WhyFrameSeries *series;
    WhyTime frames_end;
} WhyExportTrack;

typedef struct {
    int32_t pid;
    /* The group that it is named after, or WHY_NONE. */
    WhyGroupId named_by;
    bool used;
} WhyExportProcess;

typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    WhyMemory *memory;
    GCancellable *cancellable;
    /* The first failure. Nothing is written after it, so loops need it only to stop early. */
    GError *error;
    WhyExportSummary summary;

    GOutputStream *stream;
    GString *text;
    bool list_is_empty;
    /* The origin on the file's clock. */
    WhyTime origin;

    WhyExportTrack *tracks;
    /* By group. */
    WhyExportProcess *processes;

    /* A slice's parent is always chosen with it. */
    WhyBits slices;
    /* Those that must be written as a begin and an end. */
    WhyBits paired;
    WhyBits tasks;
    WhyBits flows;
    /* Those that were given a flow, if any reaches them. */
    WhyBits reached_tracks;
    WhyBits stacks;
    bool tasks_span_sources;

    WhyStr torch_categories[WHY_TORCH_CATEGORIES];
    /* The source whose queues, waits and steps a reader works out from PyTorch's slices. It joins
     * them by ids that hold across the file, so there can only be one. */
    uint32_t torch_source;
} WhyExport;

/* False if it has failed or is cancelled. */
bool why_export_goes_on(WhyExport *job);
/* Makes refused memory the job's failure. Returns `granted`. */
bool why_export_check_memory(WhyExport *job, bool granted);

static inline bool why_range_holds(WhyRange range, WhyTime time)
{
    return time >= range.start && time <= range.end;
}

/* Choosing */

void why_export_choose(WhyExport *job);
/* These do nothing for WHY_NONE, or off the scope's tracks. */
void why_export_choose_slice(WhyExport *job, WhySliceId slice);
void why_export_choose_task(WhyExport *job, WhyTaskId task);
void why_export_choose_flow(WhyExport *job, const WhyEdge *flow);
void why_export_widen_queue(WhyExport *job, WhyTrackId track, WhyTime time);
/* What the frames in the range need from outside it. */
void why_export_choose_context(WhyExport *job);
void why_export_choose_frame_markers(WhyExport *job);
bool why_export_has_frame(const WhyExport *job, const WhyFrame *frame);
bool why_export_is_torch(const WhyExport *job, WhySliceId slice);
/* The first work from `index` on that touches the queue's window, or the number of all. */
uint32_t why_export_next_work(const WhyExport *job, WhyTrackId track, uint32_t index);

/* Output. A member is written into the event or the arguments that were begun last. */

void why_export_flush(WhyExport *job);
/* Begins a list, or an object whose members are written like events. */
void why_export_begin_list(WhyExport *job, const char *text);
void why_export_next_item(WhyExport *job);
/* Without a time, give WHY_TIME_NONE. */
void why_export_begin_event(WhyExport *job, char phase, WhyTrackId track, WhySide side,
                            WhyTime time);
/* An event of docs/instrumenting.md, with its arguments begun. */
void why_export_begin_convention(WhyExport *job, const char *name, WhyTrackId track, WhyTime time);
void why_export_begin_args(WhyExport *job);
void why_export_end(WhyExport *job);
/* Ends the arguments and their event. */
void why_export_end_args(WhyExport *job);
void why_export_key(WhyExport *job, const char *key);
void why_export_text(WhyExport *job, const char *key, const char *text);
void why_export_integer(WhyExport *job, const char *key, int64_t value);
void why_export_count(WhyExport *job, const char *key, uint64_t value);
void why_export_duration(WhyExport *job, const char *key, WhyTime duration);
void why_export_time(WhyExport *job, const char *key, WhyTime time);
/* The "args" of a slice, and the "sf" of one that has a stack. */
void why_export_slice_args(WhyExport *job, WhySliceId slice);

/* Processes and threads */

void why_export_number_threads(WhyExport *job);
/* Writes "pid" and "tid". The thread is named at the end. */
void why_export_thread(WhyExport *job, WhyTrackId track, WhySide side);
/* Whether an event on one can name the other, which it does by its tid alone. */
bool why_export_can_refer(const WhyExport *job, WhyTrackId from, WhyTrackId to);
void why_export_refer(WhyExport *job, const char *key, WhyTrackId track);
void why_export_write_names(WhyExport *job);

/* Writing */

typedef void (*WhySliceVisitor)(WhyExport *job, WhyTrackId track, WhySliceId slice,
                                WhySliceId root);
/* Visits a tier's chosen slices in the order of a call stack, lane by lane. `leave` may be NULL. */
void why_export_walk(WhyExport *job, WhyTrackId track, WhyTier tier, WhySliceVisitor enter,
                     WhySliceVisitor leave);
void why_export_write_slices(WhyExport *job);
void why_export_write_arrow(WhyExport *job, const WhyEdge *edge, const char *category, uint64_t id);
void why_export_write_flows(WhyExport *job);
void why_export_write_tasks(WhyExport *job);
void why_export_write_waits(WhyExport *job);
/* Whether the signal that ended a wait is known, and is not written. */
bool why_export_misses_signal(const WhyExport *job, const WhyWait *wait);
void why_export_write_queues(WhyExport *job);
void why_export_write_frames(WhyExport *job);
void why_export_write_counters(WhyExport *job);
void why_export_write_log(WhyExport *job);
bool why_export_has_samples(const WhyExport *job, WhyTrackId track);
/* These two are members of the file, after its events. */
void why_export_write_samples(WhyExport *job);
void why_export_write_stacks(WhyExport *job);

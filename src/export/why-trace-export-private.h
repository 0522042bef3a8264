/* The state of one export, and the calls between its files. why-trace-export.c shows the stages. */
#pragma once

#include "why-gpu.h"
#include "why-tasks.h"
#include "why-trace-export.h"

/* The category of the slices that repeat tasks for other viewers. */
#define WHY_TASK_COPY_CATEGORY "whylate.task"

/* A set of row numbers of one of the capture's tables, with a bit for each. */
typedef uint64_t *WhyBits;

static inline bool why_bits_has(const uint64_t *bits, uint32_t row)
{
    return bits[row / 64] >> row % 64 & 1;
}

static inline void why_bits_add(WhyBits bits, uint32_t row)
{
    bits[row / 64] |= UINT64_C(1) << row % 64;
}

/* The first member from `row` on, or `end` if none is before that. */
static inline uint32_t why_bits_next(const uint64_t *bits, uint32_t row, uint32_t end)
{
    for (uint64_t at = row; at < end; at = (at | 63) + 1) {
        const uint64_t rest = bits[at / 64] >> at % 64;
        if (rest)
            return (uint32_t)MIN(at + __builtin_ctzll(rest), end);
    }
    return end;
}

#define WHY_FOR_BITS(row, bits, first, end)                                                        \
    for (uint32_t row = why_bits_next(bits, first, (uint32_t)(end)); (row) < (end);                \
         (row) = why_bits_next(bits, (row) + 1, (uint32_t)(end)))

/* Which thread of the file an event is written on. WHY_TRACK_TID is the track itself. Tasks, states
 * and log lines would not nest with its slices, and get extra threads like "Main (tasks)". */
typedef enum {
    WHY_TRACK_TID,
    WHY_TASKS_TID,
    WHY_STATES_TID,
    WHY_LOG_TID,
    WHY_TID_KINDS
} WhyTidKind;

typedef struct {
    /* The first group of the track's process, which indexes `processes`. */
    WhyGroupId process;
    int32_t tid;
    /* A bit for each WhyTidKind that has events. */
    uint8_t used;
    /* Another counter of the process has the same name, so this one needs an id. */
    bool is_namesake;
    /* The scope's range, which for a queue is widened to the work that belongs to it. */
    WhyRange window;
    /* The series whose frames are marked on this track, and where the last one ended. */
    const WhyFrameSeries *series;
    WhyTime frames_end;
} WhyExportTrack;

typedef struct {
    int32_t pid;
    /* The group that gives the process its name, or WHY_NONE. */
    WhyGroupId named_by;
    bool used;
} WhyExportProcess;

typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    WhyMemory *memory;
    GCancellable *cancellable;
    /* The first failure. Nothing is written after it, so loops check it only to stop early. */
    GError *error;
    WhyExportSummary summary;

    GOutputStream *stream;
    GString *text;
    /* How many JSON objects of the current item are still open; 0 before a list's first item. */
    int open_objects;
    /* The origin on the file's clock. */
    WhyTime origin;

    WhyExportTrack *tracks;
    /* Indexed by group. */
    WhyExportProcess *processes;

    /* What is chosen to be written. A slice's parent is always chosen with it. */
    WhyBits slices;
    /* The slices that must be written as a begin and an end, not as one complete event. */
    WhyBits paired;
    WhyBits tasks;
    WhyBits flows;
    /* The tracks for which choose_evidence() has already looked for an incoming flow. */
    WhyBits reached_tracks;
    WhyBits stacks;
    /* Several sources have tasks, so their ids need a prefix. */
    bool tasks_span_sources;

    /* The first source with chosen slices of WHY_ROLE_CORRELATED, or WHY_NONE. The reader infers
     * queues, waits and frames from those slices. Correlation ids must be unique in a file, so such
     * slices of other sources are written under a category from which the reader infers nothing. */
    uint32_t correlated_source;
} WhyExport;

/* Unless `granted`, makes the allocator's refusal the export's failure. Returns `granted`. */
bool why_export_check_memory(WhyExport *self, bool granted);

static inline bool why_slice_has_role(const WhyCapture *capture, WhySliceId slice,
                                      WhyLabelRoles role)
{
    return why_slice_label(capture, slice)->roles & role;
}

/* Choosing */

void why_export_choose(WhyExport *self);
/* Does nothing for WHY_NONE, or for a slice that is not on the scope's tracks. */
void why_export_choose_slice(WhyExport *self, WhySliceId slice);
void why_export_choose_markers(WhyExport *self, const WhyFrameSeries *series);
/* Whether the frame lies wholly in the scope. */
bool why_export_has_frame(const WhyExport *self, const WhyFrame *frame);
/* The first work from `index` on that touches the queue's window, or the queue's count of work. */
uint32_t why_export_next_work(const WhyExport *self, WhyTrackId track, uint32_t index);

/* Output. A call with a key writes a member of the open event, or of its open arguments, and with
 * NULL for the key an element of an array. The next item, or the end of the list, closes them. */

void why_export_flush(WhyExport *self);
/* Starts a line for an item of a list. The caller opens the item's object. */
void why_export_next_item(WhyExport *self);
void why_export_end_list(WhyExport *self, const char *closer);
/* `time` may be WHY_TIME_NONE. */
void why_export_begin_event(WhyExport *self, char phase, WhyTrackId track, WhyTidKind kind,
                            WhyTime time);
/* Writes one of Whylate's own events (docs/instrumenting.md), and opens its arguments. */
void why_export_convention(WhyExport *self, const char *name, WhyTrackId track, WhyTime time);
void why_export_label(WhyExport *self, const char *category, const char *name);
/* Events call it even without arguments, as DevTools fails on one that has no "args". */
void why_export_begin_args(WhyExport *self);
/* `json` is written as it is. */
void why_export_literal(WhyExport *self, const char *key, const char *json);
void why_export_text(WhyExport *self, const char *key, const char *text);
void why_export_integer(WhyExport *self, const char *key, int64_t value);
void why_export_count(WhyExport *self, const char *key, uint64_t value);
void why_export_duration(WhyExport *self, const char *key, WhyTime duration);
void why_export_time(WhyExport *self, const char *key, WhyTime time);
/* Writes a slice's "args" and, if it has a call stack, "sf": its id in "stackFrames". */
void why_export_slice_args(WhyExport *self, WhySliceId slice);

/* Processes and threads */

void why_export_number_threads(WhyExport *self);
/* Writes "pid" and "tid", and remembers to name the thread at the end. */
void why_export_thread(WhyExport *self, WhyTrackId track, WhyTidKind kind);
/* Whether an event on `from` can name `to` by a tid, as they are in one process. */
bool why_export_can_refer(const WhyExport *self, WhyTrackId from, WhyTrackId to);
void why_export_refer(WhyExport *self, const char *key, WhyTrackId track);
void why_export_write_names(WhyExport *self);

/* Writing */

typedef void (*WhySliceVisitor)(WhyExport *self, WhyTrackId track, WhySliceId slice,
                                WhySliceId root);
/* Visits a tier's chosen slices in the order of a call stack, lane by lane. `leave` may be NULL. */
void why_export_walk(WhyExport *self, WhyTrackId track, WhyTier tier, WhySliceVisitor enter,
                     WhySliceVisitor leave);
void why_export_write_slices(WhyExport *self);
void why_export_write_arrow(WhyExport *self, const WhyEdge *edge, const char *category,
                            uint64_t id);
void why_export_write_flows(WhyExport *self);
void why_export_write_tasks(WhyExport *self);
void why_export_write_waits(WhyExport *self);
void why_export_write_locks(WhyExport *self);
/* Whether the capture has the signal that ended a wait, but the export leaves it out. */
bool why_export_misses_signal(const WhyExport *self, const WhyWait *wait);
void why_export_write_queues(WhyExport *self);
void why_export_write_frames(WhyExport *self);
void why_export_write_counters(WhyExport *self);
void why_export_write_log(WhyExport *self);
/* Writes "samples" and "stackFrames", which follow "traceEvents" in the top object. */
void why_export_write_samples(WhyExport *self);

/* Slices, and how a track arranges them. why-slices.h has the look-ups.
 *
 * All slices are in one table, ordered by track, then row, then start. So a track, a tier and a row
 * are each a run of slice ids, and a row is searched by bisection. One thread might have:
 *
 *     tier     row  depth
 *     states    0     0    [0 Running.......][1 Sleeping][2 Running.....]
 *     tasks     1     0       [3 Physics]   [4 Wait.......]
 *     stack     2     0    [5 Frame...............................]         first lane
 *               3     1      [6 Update....]                [7 Draw]
 *               4     0                                        [8 Load..]   second lane
 *
 * Each tier nests by itself, so Physics is no child of Frame. Load only partly overlaps Frame and
 * cannot nest in it, so it begins another lane and has no parent. */
#pragma once

#include "why-args.h"
#include "why-code.h"
#include "why-id.h"

/* The colour of a slice. WHY_TINT_OWN follows the slice's name; the others show a state. */
typedef enum __attribute__((packed)) {
    WHY_TINT_OWN,
    WHY_TINT_WAITING,
    WHY_TINT_RUNNING,
    WHY_TINT_RUNNABLE,
    WHY_TINT_ASLEEP,
    WHY_TINT_UNINTERRUPTIBLE,
    WHY_TINTS
} WhyTint;

/* What the Trace Event JSON reader infers from slices with a label. An export keeps the slices that
 * the reader needs for this, and does not write the inferred data itself. */
typedef enum __attribute__((packed)) {
    /* GPU work, waits and frames are inferred by matching such slices' correlation ids. */
    WHY_ROLE_CORRELATED = 1 << 0,
    /* Set with WHY_ROLE_CORRELATED for a call that records a GPU fence or waits for one. */
    WHY_ROLE_FENCE_CALL = 1 << 1,
    /* The slice marks a frame. */
    WHY_ROLE_FRAME = 1 << 2,
    /* The slice marks a frame, but only in the source whose correlated slices are read. */
    WHY_ROLE_CORRELATED_FRAME = 1 << 3,
} WhyLabelRoles;

/* What all slices of one name and category have in common. */
typedef struct {
    WhyStr name;
    /* The name without per-instance numbers. */
    WhyStr key;
    WhyStr category;
    /* Shown after a name that says little alone, such as the function of a FunctionCall. */
    WhyStr detail;
    /* Hashes of the key's and the category's text, so that colours are the same at every load. */
    uint32_t hash;
    uint32_t category_hash;
    /* The slices measure the profiler's own overhead, and statistics leave them out. */
    bool bookkeeping;
    WhyTint tint;
    WhyLabelRoles roles;
    WhyCode code;
} WhyLabel;

typedef enum {
    WHY_SLICE_SYNC,
    WHY_SLICE_ASYNC,
    WHY_SLICE_INSTANT,
    /* A named part of an async slice. */
    WHY_SLICE_STEP,
    /* The kinds below are derived: they are not in the file, but show a row of another table. */
    WHY_SLICE_TASK,
    WHY_SLICE_WAIT,
    WHY_SLICE_WORK,
    /* A flip or a vsync. */
    WHY_SLICE_DISPLAY,
    WHY_SLICE_STATE,
    /* A sched slice: a thread's run on a CPU, shown on the CPU's track. */
    WHY_SLICE_ON_CPU,
    WHY_SLICE_SAMPLE,
    WHY_SLICE_SAMPLED_FRAME,
    WHY_SLICE_KINDS
} WhySliceKind;

typedef enum {
    WHY_SLICE_KIND_MASK = 15,
    /* The slice has no end in the file, and is given the capture's or its thread's. */
    WHY_SLICE_UNFINISHED = 1 << 4,
    /* Set with WHY_SLICE_UNFINISHED if the start is missing. The thread's start is used instead. */
    WHY_SLICE_UNBEGUN = 1 << 5,
} WhySliceFlags;

/* The table of slices, as one array for each column. */
typedef struct {
    uint32_t len;
    WhyTime *start;
    WhyTime *end;
    WhyLabelId *label;
    WhySliceId *parent;
    /* A derived slice has no arguments. This then holds the number of its task, wait, GPU work,
     * thread span, thread, sample within its thread, or stack. */
    WhyArgsRef *args;
    uint8_t *flags;
    /* CPU time. NULL if the capture has no CPU clock; WHY_TIME_NONE for a slice without it. */
    WhyTime *cpu;
} WhySlices;

/* The slices from `first` up to `end`, which is not among them. */
typedef struct {
    WhySliceId first;
    WhySliceId end;
} WhySliceRun;

/* Neighbouring slices of a row that are painted as one block; see why-summary.h. */
typedef struct {
    WhyTime start;
    WhyTime end;
    WhySliceId first;
    /* The label of the longest slice in the fold. */
    WhyLabelId label;
} WhyFold;

typedef struct WhyFoldLevel {
    WhyTime resolution;
    const WhyFold *folds;
    uint32_t len;
    const struct WhyFoldLevel *coarser;
} WhyFoldLevel;

/* Slices of one depth that do not overlap, in time order. Their children are in the next row. A row
 * of depth 0 and the deeper rows after it make a lane. */
typedef struct {
    WhySliceId first;
    uint32_t len;
    uint32_t depth;
    /* The finest level of the row's summary, or NULL if the row is short. */
    const WhyFoldLevel *summary;
} WhyRow;

/* The sets of rows of a track, from top to bottom. Only the stack holds the file's own slices. */
typedef enum {
    /* One row: a thread's states, or the threads on a CPU. */
    WHY_TIER_STATES,
    /* One row, with a slice for each sample. */
    WHY_TIER_CPU_USE,
    WHY_TIER_GPU_WORK,
    /* Tasks and waits. */
    WHY_TIER_TASKS,
    WHY_TIER_STACK,
    /* The samples' stacks, with one slice for a stack frame that consecutive samples share. */
    WHY_TIER_SAMPLED_STACK,
    /* Flips and vsyncs. */
    WHY_TIER_DISPLAY,
    WHY_TIERS,
} WhyTier;

typedef struct WhyTierIndex WhyTierIndex;

/* A tier of more rows than this is not searched row by row, but has a WhyTierIndex. */
#define WHY_MAX_SEARCHED_ROWS 128

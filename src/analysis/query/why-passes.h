/* The tree of passes on GPU queues. Passes of one name under one parent are summed. */
#pragma once

#include "why-gpu.h"
#include "why-scope.h"
#include "why-slack-table.h"

typedef struct {
    WhyGpuSplit time;
    WhyDrawCounts counts;
} WhyPassFigures;

typedef struct {
    WhyTrackId queue;
    /* The pass's longest instance, or WHY_NONE for the row that stands for the whole queue. */
    WhySliceId slice;
    /* A queue's row is followed by its passes of depth 0, and each pass by its children. */
    uint32_t depth;
    uint32_t instances;
    /* The figures without the pass's children, and with them. */
    WhyPassFigures own;
    WhyPassFigures total;
    /* The least slack of its instances, or WHY_TIME_NONE. */
    WhyTime slack;
} WhyPassRow;

typedef struct {
    WhyMemory *memory;
    WHY_COLUMN(WhyPassRow) rows;
    /* The caller sets this for rows to have slack, and keeps it alive while adding them. */
    const WhySlack *slack;
} WhyPassTree;

WhyPassTree *why_pass_tree_new(void);
WHY_DEFINE_RESULT(WhyPassTree, why_pass_tree_free)

/* Appends a queue's rows. Times are those inside the range; draws count where their pass starts. */
bool why_pass_tree_add(WhyPassTree *tree, const WhyCapture *capture, WhyTrackId queue,
                       WhyRange range, GCancellable *cancellable, GError **error);

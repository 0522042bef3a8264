/* Look-ups on GPU queues: busy time, draw counts, work, and each frame's part of a queue. */
#pragma once

#include "why-slices.h"

/* Busy is executing, wait is blocked on a fence, and idle is the rest. */
typedef struct {
    WhyTime busy;
    WhyTime wait;
    WhyTime idle;
} WhyGpuSplit;

const char *why_queue_type_get_id(WhyQueueType type);
/* The id is also the key of the argument in which a pass holds that figure. */
const char *why_draw_figure_get_id(WhyDrawFigure figure);

/* Adds a range that starts no earlier than any before it. False when memory is refused. */
bool why_range_union_add(WhyMemory *memory, WhyRangeUnion *cover, WhyRange range);
/* The length of the part of `range` that the union covers. */
WhyTime why_range_union_length_within(const WhyRangeUnion *cover, WhyRange range);
WhyGpuSplit why_queue_split(const WhyQueue *queue, WhyRange range);

void why_draw_counts_add(WhyDrawCounts *sum, const WhyDrawCounts *part);
/* A pass's own draw counts, without its children's. */
WhyDrawCounts why_pass_draw_counts(const WhyCapture *capture, WhySliceId pass);
/* The draw counts from the range's start up to, but not at, its end. */
WhyDrawCounts why_queue_draw_counts(const WhyQueue *queue, WhyRange range);

/* The index of the first work that starts at or after `time`, or the length of the column. */
uint32_t why_queue_work_from(const WhyQueue *queue, WhyTime time);
/* The GPU work that a slice on a queue shows, or during which the slice begins; or NULL. */
const WhyGpuWork *why_slice_gpu_work(const WhyCapture *capture, WhySliceId slice);

/* Fills in a series' `queue_frames` and `gpu_times`. False when memory is refused. */
bool why_frame_series_measure_gpu(WhyMemory *memory, const WhyCapture *capture,
                                  WhyFrameSeries *series);
/* A frame's queue frames, in the order of their queues. */
const WhyQueueFrame *why_frame_queue_frames(const WhyFrameSeries *series, uint32_t frame,
                                            uint32_t *len);

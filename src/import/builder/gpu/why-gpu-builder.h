/* What readers tell the builder about GPU queues, by the rules of why-builder.h.
 *
 * A queue starts as a thread from why_builder_thread(), and any call here makes it a queue. Its
 * passes are ordinary slices, whose own draw counts are the arguments that
 * why_draw_figure_get_id() names. All times are on the CPU's clock. */
#pragma once

#include "why-builder.h"

/* Moves it to its GPU's group. Unless the reader names it, it is named like "GPU0-Graphics0". */
bool why_builder_declare_queue(WhyBuilder *builder, WhyTrackId queue, WhyQueueKey key);
/* Shows another track in a GPU's group, without making it a queue. */
bool why_builder_move_to_gpu(WhyBuilder *builder, WhyTrackId track, uint32_t gpu);

/* Either may be unknown: WHY_TIME_NONE, WHY_NONE. The time need not be covered. */
typedef struct {
    WhyTime time;
    WhyTrackId thread;
} WhySubmit;

bool why_builder_begin_gpu_work(WhyBuilder *builder, WhyTrackId queue, WhyTime time,
                                WhySubmit submit);
bool why_builder_end_gpu_work(WhyBuilder *builder, WhyTrackId queue, WhyTime time);
/* Work that the reader also adds as a slice of the same range, and so needs no row of its own. */
bool why_builder_add_gpu_work(WhyBuilder *builder, WhyTrackId queue, WhyRange range,
                              WhySubmit submit);

/* Fence commands that take effect in the order of enqueueing, once all before them have ended. */
bool why_builder_enqueue_signal(WhyBuilder *builder, WhyTrackId queue, WhyTime time,
                                uint64_t value);
bool why_builder_enqueue_wait(WhyBuilder *builder, WhyTrackId queue, WhyTime time, WhyTrackId other,
                              uint64_t value);
/* The same, where the capture says when they took effect. `blocked` may be empty. */
bool why_builder_add_signal(WhyBuilder *builder, WhyTrackId queue, WhyTime time, uint64_t value);
bool why_builder_add_fence_wait(WhyBuilder *builder, WhyTrackId queue, WhyRange blocked,
                                WhyTrackId other, uint64_t value);
/* A wait that the capture does not state, for the work that ended on `other` when it did. */
bool why_builder_infer_fence_wait(WhyBuilder *builder, WhyTrackId queue, WhyRange blocked,
                                  WhyTrackId other);

/* For frame finders: sets a finished queue's `rank_pid`. */
void why_builder_give_queue_to_rank(WhyBuilder *builder, WhyTrackId queue, WhyStr pid);

/* Draws that belong to no pass. */
bool why_builder_add_draws(WhyBuilder *builder, WhyTrackId queue, WhyTime time,
                           const WhyDrawCounts *counts);
/* That frame has ended on this queue. Without a `number` (-1) it is the one after the last. */
bool why_builder_end_gpu_frame(WhyBuilder *builder, WhyTrackId queue, WhyFrameBoundary boundary);

typedef enum { WHY_DISPLAY_FLIP, WHY_DISPLAY_VSYNC } WhyDisplayEvent;

bool why_builder_add_display_event(WhyBuilder *builder, WhyTrackId queue, WhyTime time,
                                   WhyDisplayEvent event);

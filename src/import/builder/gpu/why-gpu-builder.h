/* What readers tell the builder about GPU queues, by the rules of why-builder.h.
 *
 * A queue starts as a thread from why_builder_thread(), and any call here makes it a queue. Its
 * passes are ordinary slices, whose own draw counts are the arguments that
 * why_draw_figure_get_id() names. All times are on the CPU's clock. */
#pragma once

#include "why-builder.h"

/* Moves a queue to its GPU's group. Without a name from the reader it is like "GPU0-Graphics0". */
bool why_builder_declare_queue(WhyBuilder *builder, WhyTrackId queue, WhyQueueKey key);
/* Shows another track in a GPU's group, without making it a queue. */
bool why_builder_move_to_gpu(WhyBuilder *builder, WhyTrackId track, uint32_t gpu);

/* When and by which thread work was submitted: WHY_TIME_NONE or WHY_NONE if that is not known. The
 * time need not pass through why_builder_cover(). */
typedef struct {
    WhyTime time;
    WhyTrackId thread;
} WhySubmit;

bool why_builder_begin_gpu_work(WhyBuilder *builder, WhyTrackId queue, WhyTime time,
                                WhySubmit submit);
bool why_builder_end_gpu_work(WhyBuilder *builder, WhyTrackId queue, WhyTime time);
/* Adds work that the reader also adds as a slice of the same range, so that it needs no other. */
bool why_builder_add_gpu_work(WhyBuilder *builder, WhyTrackId queue, WhyRange range,
                              WhySubmit submit);

/* Fence commands, at the time they were enqueued. Each takes effect once those before it on its
 * queue have ended. A wait is for the fence of the queue `other` to reach `value`. */
bool why_builder_enqueue_signal(WhyBuilder *builder, WhyTrackId queue, WhyTime time,
                                uint64_t value);
bool why_builder_enqueue_wait(WhyBuilder *builder, WhyTrackId queue, WhyTime time, WhyTrackId other,
                              uint64_t value);
/* Fence commands, at the time they took effect. `blocked` may be empty. */
bool why_builder_add_signal(WhyBuilder *builder, WhyTrackId queue, WhyTime time, uint64_t value);
bool why_builder_add_fence_wait(WhyBuilder *builder, WhyTrackId queue, WhyRange blocked,
                                WhyTrackId other, uint64_t value);
/* Adds a wait that the capture does not state, for the work on `other` that ended with it. */
bool why_builder_infer_fence_wait(WhyBuilder *builder, WhyTrackId queue, WhyRange blocked,
                                  WhyTrackId other);

/* Says that the latest why_builder_begin_wait() is for a queue's fence to reach `value`. */
bool why_builder_await_fence(WhyBuilder *builder, WhyTrackId queue, uint64_t value);
/* Adds a thread's whole wait for the work that ended on `queue` at `done`. */
bool why_builder_add_wait_for_work(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                                   WhyTrackId queue, WhyTime done, bool inferred);

/* For a WhyFrameFinder: sets a finished queue's `rank_pid`. */
void why_builder_give_queue_to_rank(WhyBuilder *builder, WhyTrackId queue, WhyStr pid);

/* Adds draws that belong to no pass. */
bool why_builder_add_draws(WhyBuilder *builder, WhyTrackId queue, WhyTime time,
                           const WhyDrawCounts *counts);
/* Says that a frame has ended on a queue. A `number` of -1 means the one after the last. */
bool why_builder_end_gpu_frame(WhyBuilder *builder, WhyTrackId queue, WhyFrameBoundary boundary);

typedef enum { WHY_DISPLAY_FLIP, WHY_DISPLAY_VSYNC } WhyDisplayEvent;

bool why_builder_add_display_event(WhyBuilder *builder, WhyTrackId queue, WhyTime time,
                                   WhyDisplayEvent event);

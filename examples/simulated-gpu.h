/* Stands in for a GPU, its driver and a 60 Hz display. Nothing is drawn: each command's times are
 * worked out when it is enqueued. It knows nothing of tracing. One thread at a time may use it. */
#pragma once

#include "clock.h"

/* What the driver claims. Like a real one, the clock is a little off. */
#define GPU_TICKS_PER_SECOND 19200000

typedef uint64_t GpuTicks;

typedef struct {
    /* When all that has been enqueued will be done. */
    Nanoseconds busy_until;
} GpuQueue;

typedef struct {
    Nanoseconds signalled_at;
} GpuFence;

/* The GPU's clock and the CPU's, read together. */
void gpu_sample_clocks(GpuTicks *ticks, Nanoseconds *time);

/* Begins a batch of commands. */
void gpu_submit(GpuQueue *queue);
void gpu_execute(GpuQueue *queue, Nanoseconds duration);
/* The GPU's clock when the queue gets this far. */
GpuTicks gpu_timestamp(const GpuQueue *queue);
GpuFence gpu_signal(const GpuQueue *queue);
void gpu_wait(GpuQueue *queue, GpuFence fence);
/* Blocks the calling thread. */
void gpu_wait_on_cpu(GpuFence fence);

/* The first vsync after `time`. */
Nanoseconds gpu_next_vsync(Nanoseconds time);

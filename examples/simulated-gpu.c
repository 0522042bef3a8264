#include "simulated-gpu.h"

#define FIRST_TICK UINT64_C(0x7a00000000000000)
#define TRUE_TICKS_PER_SECOND (GPU_TICKS_PER_SECOND + 1500)
#define SUBMIT_LATENCY (60 * MICROSECOND)
#define FENCE_LATENCY (15 * MICROSECOND)
#define VSYNC_PERIOD (SECOND / 60)

static GpuTicks ticks_at(Nanoseconds time)
{
    return FIRST_TICK + time / SECOND * TRUE_TICKS_PER_SECOND +
           time % SECOND * TRUE_TICKS_PER_SECOND / SECOND;
}

static void stall_until(GpuQueue *queue, Nanoseconds time)
{
    if (queue->busy_until < time)
        queue->busy_until = time;
}

void gpu_sample_clocks(GpuTicks *ticks, Nanoseconds *time)
{
    *time = clock_now();
    *ticks = ticks_at(*time);
}

void gpu_submit(GpuQueue *queue)
{
    stall_until(queue, clock_now() + SUBMIT_LATENCY);
}

void gpu_execute(GpuQueue *queue, Nanoseconds duration)
{
    queue->busy_until += duration;
}

GpuTicks gpu_timestamp(const GpuQueue *queue)
{
    return ticks_at(queue->busy_until);
}

GpuFence gpu_signal(const GpuQueue *queue)
{
    return (GpuFence){queue->busy_until};
}

void gpu_wait(GpuQueue *queue, GpuFence fence)
{
    stall_until(queue, fence.signalled_at + FENCE_LATENCY);
}

void gpu_wait_on_cpu(GpuFence fence)
{
    clock_sleep_until(fence.signalled_at + FENCE_LATENCY);
}

Nanoseconds gpu_next_vsync(Nanoseconds time)
{
    return (time / VSYNC_PERIOD + 1) * VSYNC_PERIOD;
}

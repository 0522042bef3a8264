#include "renderer.h"

#include "simulated-gpu.h"
#include "whylate-trace.h"

#include <assert.h>

#define GPU_NUMBER 0
#define MAX_PASSES 32
#define MAX_BATCHES 4
#define TRIANGLES_PER_DRAW 900

typedef struct {
    GpuQueue device;
    WhylateQueue traced;
    uint64_t fence_value;
    GpuFence fence;
    GpuTicks last_end;
} Queue;

typedef struct {
    Queue *queue;
    WhylateSubmission submission;
    GpuTicks begin, end;
} Batch;

typedef struct {
    Queue *queue;
    const char *name;
    WhylatePassCounts counts;
    GpuTicks begin, end;
} Pass;

static Queue graphics, compute;
static WhylateQueue swapchain;
static Nanoseconds next_vsync;

/* Timestamps stay here until the GPU is done, as they would in a query pool. */
static struct {
    unsigned number;
    Batch batches[MAX_BATCHES];
    Pass passes[MAX_PASSES];
    size_t batch_count, pass_count;
} in_flight;

static void calibrate(void)
{
    GpuTicks ticks;
    Nanoseconds time;
    gpu_sample_clocks(&ticks, &time);
    whylate_gpu_calibrate(GPU_NUMBER, GPU_TICKS_PER_SECOND, ticks, time);
}

void renderer_start(void)
{
    graphics.traced = whylate_gpu_queue(GPU_NUMBER, WHYLATE_QUEUE_GRAPHICS, 0);
    compute.traced = whylate_gpu_queue(GPU_NUMBER, WHYLATE_QUEUE_COMPUTE, 0);
    swapchain = whylate_gpu_queue(GPU_NUMBER, WHYLATE_QUEUE_SWAPCHAIN, 0);
    next_vsync = gpu_next_vsync(clock_now());
    calibrate();
}

static Batch *begin_batch(Queue *queue)
{
    assert(in_flight.batch_count < MAX_BATCHES);
    Batch *batch = &in_flight.batches[in_flight.batch_count++];
    *batch = (Batch){.queue = queue, .submission = whylate_gpu_submission()};
    gpu_submit(&queue->device);
    batch->begin = gpu_timestamp(&queue->device);
    return batch;
}

/* Every batch signals its queue's fence. */
static void end_batch(Batch *batch)
{
    Queue *queue = batch->queue;
    batch->end = queue->last_end = gpu_timestamp(&queue->device);
    queue->fence = gpu_signal(&queue->device);
    queue->fence_value++;
    whylate_gpu_signal(queue->traced, queue->fence_value);
}

static void wait_for_queue(Queue *queue, const Queue *other)
{
    whylate_gpu_wait(queue->traced, other->traced, other->fence_value);
    gpu_wait(&queue->device, other->fence);
}

static Pass *begin_pass(Queue *queue, const char *name)
{
    assert(in_flight.pass_count < MAX_PASSES);
    Pass *pass = &in_flight.passes[in_flight.pass_count++];
    *pass = (Pass){.queue = queue, .name = name, .begin = gpu_timestamp(&queue->device)};
    return pass;
}

static void end_pass(Pass *pass)
{
    pass->end = gpu_timestamp(&pass->queue->device);
}

static void run_pass(Queue *queue, const char *name, uint64_t microseconds,
                     WhylatePassCounts counts)
{
    Pass *pass = begin_pass(queue, name);
    pass->counts = counts;
    gpu_execute(&queue->device, clock_vary(microseconds * MICROSECOND, in_flight.number));
    end_pass(pass);
}

static WhylatePassCounts draws(uint64_t typical)
{
    const uint64_t count = clock_vary(typical, in_flight.number);
    const uint64_t triangles = count * TRIANGLES_PER_DRAW;
    return (WhylatePassCounts){.draws = count, .primitives = triangles, .vertices = 3 * triangles};
}

static WhylatePassCounts dispatches(uint64_t count)
{
    return (WhylatePassCounts){.dispatches = count};
}

void renderer_submit(unsigned frame, bool redraw_shadows)
{
    const WhylatePassCounts full_screen = {.draws = 1, .primitives = 1, .vertices = 3};
    in_flight.number = frame;

    Batch *batch = begin_batch(&graphics);
    run_pass(&graphics, "Depth prepass", 700, draws(420));
    end_batch(batch);

    wait_for_queue(&compute, &graphics);
    batch = begin_batch(&compute);
    run_pass(&compute, "Light culling", 900, dispatches(4));
    run_pass(&compute, "Ambient occlusion", 1500, dispatches(6));
    end_batch(batch);

    batch = begin_batch(&graphics);
    Pass *group = begin_pass(&graphics, "Shadows");
    run_pass(&graphics, "Sun cascades", 1300, draws(610));
    run_pass(&graphics, "Spot lights", redraw_shadows ? 38000 : 500,
             draws(redraw_shadows ? 11000 : 140));
    end_pass(group);
    end_batch(batch);

    wait_for_queue(&graphics, &compute);
    batch = begin_batch(&graphics);
    group = begin_pass(&graphics, "Scene");
    run_pass(&graphics, "Opaque", 2600, draws(950));
    run_pass(&graphics, "Transparent", 800, draws(120));
    end_pass(group);
    group = begin_pass(&graphics, "Post-processing");
    run_pass(&graphics, "Bloom", 600, dispatches(10));
    run_pass(&graphics, "Tone mapping", 250, full_screen);
    end_pass(group);
    run_pass(&graphics, "HUD", 200, draws(35));
    end_batch(batch);
}

static void report_timings(void)
{
    /* Calibrating first puts every timestamp between two pairs. */
    calibrate();
    for (size_t i = 0; i < in_flight.batch_count; i++) {
        const Batch *batch = &in_flight.batches[i];
        whylate_gpu_work(batch->queue->traced, batch->submission, batch->begin, batch->end);
    }
    uint64_t draw_count = 0;
    for (size_t i = 0; i < in_flight.pass_count; i++) {
        const Pass *pass = &in_flight.passes[i];
        whylate_gpu_pass(pass->queue->traced, pass->name, pass->begin, pass->end, &pass->counts);
        draw_count += pass->counts.draws;
    }
    whylate_counter("Draw calls", (double)draw_count);
    whylate_gpu_frame_end(graphics.traced, in_flight.number, graphics.last_end);
    whylate_gpu_frame_end(compute.traced, in_flight.number, compute.last_end);
}

/* A frame reaches the screen at the first vsync after it is finished that no other has taken. */
static void report_display(void)
{
    Nanoseconds vsync;
    do {
        vsync = next_vsync;
        whylate_gpu_vsync(swapchain, vsync);
        next_vsync = gpu_next_vsync(vsync);
    } while (vsync <= graphics.fence.signalled_at);
    whylate_gpu_flip(swapchain, vsync);
}

void renderer_finish_frame(void)
{
    if (in_flight.batch_count == 0)
        return;
    whylate_scope_begin("Wait for GPU");
    whylate_wait_begin_fence(graphics.traced, graphics.fence_value);
    gpu_wait_on_cpu(graphics.fence);
    whylate_wait_end();
    whylate_scope_end();

    WHYLATE_SCOPE("Read GPU timings");
    report_timings();
    report_display();
    in_flight.batch_count = in_flight.pass_count = 0;
}

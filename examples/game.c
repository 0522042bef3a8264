/* Each frame runs this graph, waits for the GPU to finish the frame before, and runs Submit:
 *
 *     Input -+- Animation (a parallel-for) -+- Culling (a parallel-for)
 *            +- Pathfinding ----------------+
 *            +- Physics (nested islands) ---+- Audio
 *
 * The sleep until the next vsync lies between frames, so a frame's length is its work. */
#include "game.h"

#include "jobs.h"
#include "renderer.h"
#include "simulated-gpu.h"
#include "whylate-trace.h"

#include <string.h>

/* Each hitch has a cause of its own, and comes round again. */
#define HITCH_PERIOD 240
typedef enum {
    STREAMING_BURST_FRAME = 50,
    SLOW_PATHFINDING_FRAME = 100,
    SLOW_ISLAND_FRAME = 150,
    /* The CPU feels it a frame later. */
    SLOW_SHADOWS_FRAME = 199,
} Hitch;

#define STREAMING_BURST_TASKS 6
#define ANIMATION_PIECES 4
#define PHYSICS_ISLANDS 3
#define CULLING_PIECES 4

typedef enum {
    TASK_INPUT,
    TASK_ANIMATION,
    TASK_ANIMATE_CHARACTERS,
    TASK_PHYSICS,
    TASK_SOLVE_ISLAND,
    TASK_PATHFINDING,
    TASK_AUDIO,
    TASK_CULLING,
    TASK_CULL_VIEW,
    TASK_SUBMIT,
    TASK_STREAM_TEXTURE,
    TASK_KIND_COUNT
} TaskKind;

typedef struct {
    const char *name;
    double scale;
} Task;

static Task tasks[TASK_KIND_COUNT] = {
    [TASK_INPUT] = {"Input", 1},
    [TASK_ANIMATION] = {"Animation", 1},
    [TASK_ANIMATE_CHARACTERS] = {"Animate characters", 1},
    [TASK_PHYSICS] = {"Physics", 1},
    [TASK_SOLVE_ISLAND] = {"Solve island", 1},
    [TASK_PATHFINDING] = {"Pathfinding", 1},
    [TASK_AUDIO] = {"Audio", 1},
    [TASK_CULLING] = {"Culling", 1},
    [TASK_CULL_VIEW] = {"Cull view", 1},
    [TASK_SUBMIT] = {"Submit", 1},
    [TASK_STREAM_TEXTURE] = {"Stream texture", 1},
};

/* Atomic because streaming tasks may outlive their frame. */
static _Atomic unsigned frame;

bool game_scale_task(const char *name, double factor)
{
    for (size_t i = 0; i < TASK_KIND_COUNT; i++) {
        if (strcmp(tasks[i].name, name) == 0) {
            tasks[i].scale = factor;
            return true;
        }
    }
    return false;
}

static bool frame_is(Hitch hitch)
{
    return frame % HITCH_PERIOD == hitch;
}

static JobSpec job(TaskKind kind, void (*run)(void *, unsigned))
{
    return (JobSpec){.name = tasks[kind].name, .run = run, .data = &tasks[kind]};
}

static void work(const Task *task, unsigned piece, const char *scope, uint64_t microseconds)
{
    WHYLATE_SCOPE(scope);
    const Nanoseconds duration = clock_vary(microseconds * MICROSECOND, frame * 16U + piece);
    clock_spin((Nanoseconds)((double)duration * task->scale));
}

static void run_input(void *task, unsigned piece)
{
    work(task, piece, "Poll devices", 120);
    work(task, piece, "Apply actions", 180);
}

static void run_animate_characters(void *task, unsigned piece)
{
    work(task, piece, "Sample clips", 250);
    work(task, piece, "Blend poses", 170);
}

static void run_animation(void *task, unsigned piece)
{
    work(task, piece, "Update state machines", 250);
    jobs_parallel_for(job(TASK_ANIMATE_CHARACTERS, run_animate_characters), ANIMATION_PIECES);
    work(task, piece, "Upload bones", 150);
}

static void run_solve_island(void *task, unsigned piece)
{
    if (frame_is(SLOW_ISLAND_FRAME) && piece == PHYSICS_ISLANDS - 1)
        work(task, piece, "Wake sleeping bodies", 19000);
    work(task, piece, "Solve contacts", 300);
    work(task, piece, "Integrate", 80);
}

static void run_physics(void *task, unsigned piece)
{
    work(task, piece, "Broad phase", 400);
    work(task, piece, "Narrow phase", 700);
    whylate_counter("Contacts", (double)clock_vary(1800, frame / 8));
    JobSpec island = job(TASK_SOLVE_ISLAND, run_solve_island);
    for (; island.piece < PHYSICS_ISLANDS; island.piece++)
        jobs_launch_nested(&island);
}

static void run_pathfinding(void *task, unsigned piece)
{
    if (frame_is(SLOW_PATHFINDING_FRAME))
        work(task, piece, "Rebuild navigation mesh", 22000);
    work(task, piece, "Find paths", 450);
}

static void run_audio(void *task, unsigned piece)
{
    work(task, piece, "Update voices", 150);
    work(task, piece, "Mix", 300);
}

static void run_cull_view(void *task, unsigned piece)
{
    work(task, piece, "Test bounds", 220);
}

static void run_culling(void *task, unsigned piece)
{
    jobs_parallel_for(job(TASK_CULL_VIEW, run_cull_view), CULLING_PIECES);
    work(task, piece, "Sort draws", 300);
    whylate_counter("Visible objects", (double)clock_vary(5200, frame / 8));
}

static void run_submit(void *task, unsigned piece)
{
    work(task, piece, "Record commands", 900);
    WHYLATE_SCOPE("Submit to queues");
    renderer_submit(frame, frame_is(SLOW_SHADOWS_FRAME));
}

static void run_stream_texture(void *task, unsigned piece)
{
    work(task, piece, "Decompress", 7000);
    work(task, piece, "Build mipmaps", 2500);
}

/* The pool has no priorities, so these take every worker ahead of the frame's own tasks. */
static void launch_streaming_burst(void)
{
    whylate_instant("Entered a new area");
    JobSpec texture = job(TASK_STREAM_TEXTURE, run_stream_texture);
    for (; texture.piece < STREAMING_BURST_TASKS; texture.piece++)
        jobs_release(jobs_launch(&texture));
}

static Job *launch_after(JobSpec spec, Job *first, Job *second, Job *third)
{
    spec.after[0] = first;
    spec.after[1] = second;
    spec.after[2] = third;
    return jobs_launch(&spec);
}

static void update(void)
{
    WHYLATE_SCOPE("Update");
    JobSpec input_spec = job(TASK_INPUT, run_input);
    input_spec.place = JOB_ON_MAIN_THREAD;
    Job *input = jobs_launch(&input_spec);
    Job *physics = launch_after(job(TASK_PHYSICS, run_physics), input, NULL, NULL);
    Job *animation = launch_after(job(TASK_ANIMATION, run_animation), input, NULL, NULL);
    Job *paths = launch_after(job(TASK_PATHFINDING, run_pathfinding), input, NULL, NULL);
    Job *const last[] = {
        launch_after(job(TASK_CULLING, run_culling), physics, animation, paths),
        launch_after(job(TASK_AUDIO, run_audio), physics, NULL, NULL),
    };
    jobs_release(input);
    jobs_release(physics);
    jobs_release(animation);
    jobs_release(paths);
    if (frame_is(STREAMING_BURST_FRAME))
        launch_streaming_burst();
    jobs_wait(last, 2);
}

static void render(void)
{
    WHYLATE_SCOPE("Render");
    renderer_finish_frame();
    const JobSpec spec = job(TASK_SUBMIT, run_submit);
    Job *submit = jobs_launch(&spec);
    jobs_wait(&submit, 1);
}

void game_run(unsigned frames, unsigned workers)
{
    whylate_name_thread("Game");
    jobs_start(workers);
    renderer_start();
    for (frame = 0; frame < frames; frame++) {
        clock_sleep_until(gpu_next_vsync(clock_now()));
        whylate_frame_begin();
        update();
        render();
        whylate_frame_end();
    }
    renderer_finish_frame();
    jobs_stop();
}

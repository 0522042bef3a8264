/* Pools, locks, frames in flight and timers, in simulated programs that are worked out by hand.
 * Times are in microseconds. */
#include "why-estimate.h"
#include "why-repeat.h"
#include "why-run.h"

#define WORKERS "0 2 thread_name ph=M name=Worker~1; 0 3 thread_name ph=M name=Worker~2;"

static WhyCapture *load(const char *script)
{
    WhyCapture *capture = why_script_load(script);
    why_test_assert_repeats(capture, capture->frame_series.at);
    return capture;
}

static void assert_scaled(const WhyCapture *capture, const char *name, double factor, double mean)
{
    g_assert_cmpfloat_with_epsilon(why_test_estimate(capture, name, factor, 0, NULL), mean, 0.01);
}

static void assert_staffed(const WhyCapture *capture, uint32_t workers, double mean)
{
    g_assert_cmpfloat_with_epsilon(why_test_estimate(capture, NULL, 1, workers, NULL), mean, 0.01);
}

static void add_task(GString *script, int id, const char *name, int launch, int thread, int start,
                     int end)
{
    g_string_append_printf(script,
                           "%d 1 task.launched id=%d name=%s; %d %d task.started id=%d;"
                           "%d %d task.finished id=%d;",
                           launch, id, name, start, thread, id, end, thread, id);
}

/* Nobody waits for Stream, but it holds one of two workers while three Parts of 100 need them. */
static void test_pool(void)
{
    g_autoptr(GString) script = g_string_new(
        WORKERS "0 1 frame.begin; 0 1 wait.begin tasks=[2,3,4]; 300 1 wait.end; 300 1 frame.end;");
    add_task(script, 1, "Stream", 0, 2, 0, 400);
    for (int i = 0; i < 3; i++)
        add_task(script, 2 + i, "Part", 0, 3, 100 * i, 100 * i + 100);
    g_autoptr(WhyCapture) capture = load(script->str);
    assert_scaled(capture, "Stream", 0, 200);
    assert_scaled(capture, "Part", 3, 700);
    assert_staffed(capture, 1, 700);
    assert_staffed(capture, 3, 200);
    assert_staffed(capture, 1000, 100);
}

/* Worker 1 is free before Worker 2 has stamped the start of the last task, which had queued for
 * 100. That is no reason for the task to queue when there are workers enough. */
static void test_race_for_the_last_task(void)
{
    g_autoptr(GString) script = g_string_new(
        WORKERS "0 1 frame.begin; 0 1 wait.begin tasks=[1,2,3]; 210 1 wait.end; 210 1 frame.end;");
    add_task(script, 1, "Part", 0, 2, 0, 100);
    add_task(script, 2, "Part", 0, 3, 0, 100);
    add_task(script, 3, "Part", 0, 3, 110, 210);
    g_autoptr(WhyCapture) capture = load(script->str);
    assert_staffed(capture, 3, 100);
}

/* In each frame the only worker runs Input. Meanwhile Bake and then Step are queued, and it takes
 * Step first. Bake runs beside the game's Draw. */
static void test_priorities(void)
{
    g_autoptr(GString) script = g_string_new("0 2 thread_name ph=M name=Worker~1;");
    for (int i = 0, start = 0; i < 10; i++, start += 300) {
        g_string_append_printf(script, "%d 1 frame.begin;", start);
        add_task(script, 10 * i + 1, "Input", start, 2, start, start + 100);
        add_task(script, 10 * i + 2, "Bake", start + 10, 2, start + 200, start + 290);
        add_task(script, 10 * i + 3, "Step", start + 20, 2, start + 100, start + 200);
        g_string_append_printf(script,
                               "%d 1 wait.begin tasks=[%d]; %d 1 wait.end; %d 1 Draw dur=100;"
                               "%d 1 frame.end;",
                               start + 20, 10 * i + 3, start + 200, start + 200, start + 300);
    }
    g_autoptr(WhyCapture) capture = load(script->str);
    /* A Bake of 180 reaches 80 into the next frame. */
    assert_scaled(capture, "Bake", 2, (300 + 9 * 380) / 10.0);
    /* With two workers Bake starts at once, and Step follows Input. */
    assert_staffed(capture, 2, 300);
    /* Without Draw, the next Input is ready as Step ends, and no Bake ever gets its turn. */
    assert_scaled(capture, "Draw", 0, 200);
}

/* The game thread takes tasks while it waits, and cannot go on before it has finished one. */
static void test_helping(void)
{
    g_autoptr(GString) script = g_string_new(
        "0 2 thread_name ph=M name=Worker~1; 0 1 frame.begin; 0 1 wait.begin tasks=[1,2,3,4];");
    for (int i = 0; i < 4; i++)
        add_task(script, 1 + i, "Part", 0, 2 - i % 2, i / 2 * 100 + i % 2,
                 i / 2 * 100 + 100 + i % 2);
    g_string_append(script, "201 1 wait.end; 201 1 frame.end;");
    g_autoptr(WhyCapture) capture = load(script->str);
    assert_staffed(capture, 3, 101);
    assert_scaled(capture, "Part", 2, 401);
}

/* Outer keeps its worker while it waits for Inner, so one worker is too few. */
static void test_deadlock(void)
{
    g_autoptr(WhyCapture) capture =
        load(WORKERS
             "0 1 frame.begin; 0 1 task.launched id=1 name=Outer; 0 1 wait.begin tasks=[1];"
             "0 2 task.started id=1; 10 2 task.launched id=2 name=Inner; 10 2 wait.begin tasks=[2];"
             "10 3 task.started id=2; 50 3 task.finished id=2; 50 2 wait.end;"
             "60 2 task.finished id=1; 60 1 wait.end; 60 1 frame.end;");
    uint32_t deadlocks;
    g_assert_cmpfloat(why_test_estimate(capture, NULL, 1, 1, &deadlocks), ==, 60);
    g_assert_cmpuint(deadlocks, ==, 1);
}

/* Four tasks each build for 60 and insert for 40 under a lock, which one worker never waits for. */
static void test_lock(void)
{
    g_autoptr(GString) script = g_string_new("0 2 thread_name ph=M name=Worker~1; 0 1 frame.begin;"
                                             "0 1 wait.begin tasks=[1,2,3,4]; 400 1 wait.end;"
                                             "400 1 frame.end;");
    for (int i = 0; i < 4; i++) {
        add_task(script, 1 + i, "Chunk", 0, 2, 100 * i, 100 * i + 100);
        g_string_append_printf(
            script, "%d 2 lock.acquired id=9; %d 2 Insert dur=40; %d 2 lock.released id=9;",
            100 * i + 60, 100 * i + 60, 100 * i + 100);
    }
    g_autoptr(WhyCapture) capture = load(script->str);
    assert_staffed(capture, 4, 60 + 4 * 40);
    g_assert_cmpfloat(why_test_estimate(capture, "Insert", 0.25, 4, NULL), ==, 60 + 4 * 10);
}

/* Update takes 100, and then the game waits for the GPU to finish the frame before, which takes 60.
 */
static void test_frames_in_flight(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < 10; i++) {
        const int end = 100 * i + 100;
        g_string_append_printf(script, "%d 1 frame.begin; %d 1 Update dur=100;", end - 100,
                               end - 100);
        if (i > 0)
            g_string_append_printf(script, "%d 1 wait.begin queue=7 value=%d; %d 1 wait.end;", end,
                                   i, end);
        g_string_append_printf(script,
                               "%d 7 gpu.begin submitted=%d by=1; %d 7 Shade dur=60; %d 7 gpu.end;"
                               "%d 7 gpu.signal value=%d; %d 1 frame.end;",
                               end, end, end, end + 60, end, i + 1, end);
    }
    g_autoptr(WhyCapture) capture = load(script->str);
    assert_scaled(capture, "Shade", 0.5, 100);
    assert_scaled(capture, "Shade", 2.5, (100 + 9 * 150) / 10.0);
    assert_scaled(capture, "Update", 0.25, (25 + 9 * 60) / 10.0);
}

/* The raster thread takes 20 for each frame, and the frames that begin every 16 queue up for it. */
static void test_pipeline(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < 3; i++)
        g_string_append_printf(script,
                               "%d 1 Animator::BeginFrame dur=4 frame_number=%d;"
                               "%d 2 Rasterizer::DoDraw dur=20 frame_number=%d;",
                               16 * i, i + 1, 4 + 20 * i, i + 1);
    g_autoptr(WhyCapture) capture = load(script->str);
    assert_scaled(capture, "Rasterizer::DoDraw", 1, (24 + 28 + 32) / 3.0);
    assert_scaled(capture, "Rasterizer::DoDraw", 0.5, 14);
    assert_scaled(capture, "Rasterizer::DoDraw", 2, (44 + 68 + 92) / 3.0);
}

typedef enum { GRID, DEADLINE, FIXED_SLEEP } Timer;

/* Update takes from 400 to 790, and 1300 in two of the 40 frames. The period is 1000. */
static int work_of(int frame)
{
    return frame % 20 == 9 ? 1300 : 400 + frame * 130 % 400;
}

static int end_frame(Timer timer, int start, int work)
{
    return timer == GRID       ? (start + work) / 1000 * 1000 + 1000
           : timer == DEADLINE ? MAX(start + 1000, start + work)
                               : start + work + 300;
}

/* The sleep is a slice of that name, or a gap if that is NULL. */
static void check_timer(Timer timer, const char *sleep)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0, start = 0; i < 40; i++) {
        const int end = end_frame(timer, start, work_of(i));
        g_string_append_printf(script, "%d 1 frame.begin; %d 1 Update dur=%d; %d 1 frame.end;",
                               start, start, work_of(i), end);
        if (sleep)
            g_string_append_printf(script, "%d 1 %s dur=%d;", start + work_of(i), sleep,
                                   end - start - work_of(i));
        start = end;
    }
    g_autoptr(WhyCapture) capture = load(script->str);
    for (int tenths = 0; tenths < 40; tenths += 7) {
        int end = 0;
        for (int i = 0; i < 40; i++)
            end = end_frame(timer, end, work_of(i) * tenths / 10);
        assert_scaled(capture, "Update", tenths / 10.0, end / 40.0);
    }
    double work = 0;
    for (int i = 0; i < 40; i++)
        work += work_of(i) / 40.0;
    if (sleep)
        assert_scaled(capture, sleep, 0, work);
}

static void test_timers(void)
{
    for (Timer timer = GRID; timer <= FIXED_SLEEP; timer++) {
        check_timer(timer, NULL);
        check_timer(timer, "Present");
        check_timer(timer, "usleep");
    }
}

/* Update takes longer than the wait for the tick, and swells and ebbs from 700 to 900. */
static void test_slowly_changing_work(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < 80; i++)
        g_string_append_printf(script, "%d 1 frame.begin; %d 1 Update dur=%d; %d 1 frame.end;",
                               1000 * i, 1000 * i, 700 + 10 * ABS(i % 40 - 20) + i % 3,
                               1000 * i + 1000);
    g_autoptr(WhyCapture) capture = load(script->str);
    assert_scaled(capture, "Update", 0.5, 1000);
    assert_scaled(capture, "Update", 2, 2000);
}

/* A render thread that sleeps for a fixed 100 in place of work, back to back, is no timer. */
static void test_sleep_is_no_pace(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < 20; i++) {
        const int start = 100 * i;
        g_string_append_printf(
            script,
            "%d 1 frame.begin; %d 1 task.launched id=%d name=Draw pinned=true; %d 1 Update dur=%d;"
            "%d 1 wait.begin tasks=[%d]; %d 1 wait.end; %d 1 frame.end;"
            "%d 2 task.started id=%d; %d 2 usleep dur=100; %d 2 task.finished id=%d;",
            start, start, i + 1, start, 20 + i, start + 20 + i, i + 1, start + 100, start + 100,
            start, i + 1, start, start + 100, i + 1);
    }
    g_autoptr(WhyCapture) capture = load(script->str);
    assert_scaled(capture, "Draw", 0.5, 50);
}

/* A loader wakes by itself in frame 5, and works for 55, of which the game waits 20. However fast
 * the frames get, that stays in frame 5, and the game does not wait for the time at which it woke.
 */
static void test_thread_from_outside(void)
{
    g_autoptr(GString) script =
        g_string_new("565 2 Wake dur=5;"
                     "570 2 task.launched id=1 name=Load pinned=true; 570 2 task.started id=1;"
                     "620 2 task.finished id=1; 600 1 wait.begin tasks=[1]; 620 1 wait.end;");
    for (int i = 0; i < 10; i++) {
        const int start = 100 * i + (i > 5 ? 20 : 0);
        g_string_append_printf(script, "%d 1 frame.begin; %d 1 Update dur=100; %d 1 frame.end;",
                               start, start, start + (i == 5 ? 120 : 100));
    }
    g_autoptr(WhyCapture) capture = load(script->str);
    /* It wakes 13 into the frame of 20, and is done 55 later. */
    assert_scaled(capture, "Update", 0.2, (9 * 20 + 13 + 55) / 10.0);
}

static void test_sampled_function(void)
{
    /* Ten samples of 100: six in draw, of which two are in blit below it, and four in think. */
    static const char profile[] =
        "{\"traceEvents\":["
        "{\"ph\":\"X\",\"name\":\"Step\",\"ts\":0,\"dur\":1000,\"pid\":1,\"tid\":1},"
        "{\"ph\":\"P\",\"name\":\"Profile\",\"id\":\"1\",\"ts\":0,\"pid\":1,\"tid\":1,"
        "\"args\":{\"data\":{\"startTime\":0}}},"
        "{\"ph\":\"P\",\"name\":\"ProfileChunk\",\"id\":\"1\",\"ts\":0,\"pid\":1,\"tid\":1,"
        "\"args\":{\"data\":{\"cpuProfile\":{\"nodes\":["
        "{\"id\":1,\"callFrame\":{\"functionName\":\"(root)\"}},"
        "{\"id\":2,\"parent\":1,\"callFrame\":{\"functionName\":\"draw\"}},"
        "{\"id\":3,\"parent\":2,\"callFrame\":{\"functionName\":\"blit\"}},"
        "{\"id\":4,\"parent\":1,\"callFrame\":{\"functionName\":\"think\"}}],"
        "\"samples\":[2,2,3,3,2,2,4,4,4,4]},"
        "\"timeDeltas\":[0,100,100,100,100,100,100,100,100,100]}}}]}";
    why_assert_contains(
        why_run_cli("what-if - --frames Step --scale draw=0.5 --format json", profile).out,
        "\"estimate_ns\": 700000");
    why_assert_contains(
        why_run_cli("what-if - --frames Step --scale blit=3 --format json", profile).out,
        "\"estimate_ns\": 1400000");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/simulation/pool", test_pool);
    g_test_add_func("/simulation/race-for-the-last-task", test_race_for_the_last_task);
    g_test_add_func("/simulation/priorities", test_priorities);
    g_test_add_func("/simulation/helping", test_helping);
    g_test_add_func("/simulation/deadlock", test_deadlock);
    g_test_add_func("/simulation/lock", test_lock);
    g_test_add_func("/simulation/frames-in-flight", test_frames_in_flight);
    g_test_add_func("/simulation/pipeline", test_pipeline);
    g_test_add_func("/simulation/timers", test_timers);
    g_test_add_func("/simulation/slowly-changing-work", test_slowly_changing_work);
    g_test_add_func("/simulation/sleep-is-no-pace", test_sleep_is_no_pace);
    g_test_add_func("/simulation/thread-from-outside", test_thread_from_outside);
    g_test_add_func("/simulation/sampled-function", test_sampled_function);
    return g_test_run();
}

/* Properties of the simulation, on random task graphs. A plain list scheduler here both makes the
 * recordings and runs the changed programs again. All of it is simulated. */
#include "why-estimate.h"
#include "why-repeat.h"

enum { FRAMES = 6, TASKS = 14, MOST_WORKERS = 12, NAMES = 3, PROGRAMS = 60 };

static const char *const names[NAMES] = {"Cloth", "Audio", "Paths"};

/* A frame launches all its tasks and waits for them. Times are in microseconds. */
typedef struct {
    int length[TASKS];
    int name[TASKS];
    /* A bit for each earlier task that it needs. */
    unsigned needs[TASKS];
} Frame;

typedef struct {
    int workers;
    /* The first name's tasks take this many halves of their length. */
    int halves;
    /* Whether a free worker takes the newest ready task, and not the oldest. */
    bool takes_newest;
} Setting;

static int length_of(const Frame *frame, int task, Setting setting)
{
    return frame->name[task] == 0 ? frame->length[task] * setting.halves / 2 : frame->length[task];
}

static Frame draw_frame(GRand *dice)
{
    Frame frame = {0};
    for (int task = 0; task < TASKS; task++) {
        frame.length[task] = 2 * g_rand_int_range(dice, 500, 4000);
        frame.name[task] = g_rand_int_range(dice, 0, NAMES);
        for (int other = 0; other < task; other++)
            frame.needs[task] |= (unsigned)(g_rand_int_range(dice, 0, 8) == 0) << other;
    }
    return frame;
}

/* When all that a task needs has ended, or INT_MAX if some of that has not started. */
static int find_ready(const Frame *frame, int task, const int *ends, int start)
{
    for (int other = 0; other < task; other++)
        if (frame->needs[task] >> other & 1)
            start = MAX(start, ends[other]);
    return start;
}

/* Runs a frame from `start`, and returns its end. Its events go to `script` unless that is NULL. */
static int run_frame(const Frame *frame, Setting setting, int start, GString *script)
{
    int ends[TASKS];
    int free_from[MOST_WORKERS];
    int end = start;
    for (int i = 0; i < TASKS; i++)
        ends[i] = INT_MAX;
    for (int i = 0; i < setting.workers; i++)
        free_from[i] = start;
    for (int count = 0; count < TASKS; count++) {
        int worker = 0;
        int now = INT_MAX;
        int next = -1;
        for (int i = 1; i < setting.workers; i++)
            worker = free_from[i] < free_from[worker] ? i : worker;
        for (int task = 0; task < TASKS; task++)
            if (ends[task] == INT_MAX)
                now = MIN(now, MAX(find_ready(frame, task, ends, start), free_from[worker]));
        for (int task = 0; task < TASKS; task++) {
            const int ready = find_ready(frame, task, ends, start);
            if (ends[task] == INT_MAX && ready <= now &&
                (next < 0 ||
                 (ready < find_ready(frame, next, ends, start)) != setting.takes_newest))
                next = task;
        }
        free_from[worker] = ends[next] = now + length_of(frame, next, setting);
        end = MAX(end, ends[next]);
        if (script)
            g_string_append_printf(script, "%d %d task.started id=%d; %d %d task.finished id=%d;",
                                   now, 2 + worker, start + next, ends[next], 2 + worker,
                                   start + next);
    }
    return end;
}

static WhyCapture *record(const Frame *frames, Setting setting)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int worker = 0; worker < setting.workers; worker++)
        g_string_append_printf(script, "0 %d thread_name ph=M name=Worker~%d;", 2 + worker, worker);
    for (int i = 0, start = 0; i < FRAMES; i++) {
        g_string_append_printf(script, "%d 1 frame.begin;", start);
        for (int task = 0; task < TASKS; task++) {
            g_string_append_printf(script, "%d 1 task.launched id=%d name=%s;", start, start + task,
                                   names[frames[i].name[task]]);
            for (int other = 0; other < task; other++)
                if (frames[i].needs[task] >> other & 1)
                    g_string_append_printf(script, "%d 1 task.depends id=%d on=%d;", start,
                                           start + task, start + other);
        }
        g_string_append_printf(script, "%d 1 wait.begin tasks=[%d", start, start);
        for (int task = 1; task < TASKS; task++)
            g_string_append_printf(script, ",%d", start + task);
        g_string_append(script, "];");
        start = run_frame(&frames[i], setting, start, script);
        g_string_append_printf(script, "%d 1 wait.end; %d 1 frame.end;", start, start);
    }
    return why_script_load(script->str);
}

/* The greater of the longest chain and the work over the workers. */
static double find_bound(const Frame *frame, Setting setting)
{
    int ends[TASKS];
    int chain = 0;
    int work = 0;
    for (int task = 0; task < TASKS; task++) {
        ends[task] = find_ready(frame, task, ends, 0) + length_of(frame, task, setting);
        chain = MAX(chain, ends[task]);
        work += length_of(frame, task, setting);
    }
    return MAX(chain, (double)work / setting.workers);
}

static void test_random_graphs(const void *takes_newest)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(15);
    double error = 0;
    for (int program = 0; program < PROGRAMS; program++) {
        Frame frames[FRAMES];
        for (int i = 0; i < FRAMES; i++)
            frames[i] = draw_frame(dice);
        const Setting recorded = {g_rand_int_range(dice, 1, 6), 2, takes_newest != NULL};
        const Setting changed = {g_rand_int_range(dice, 1, MOST_WORKERS + 1),
                                 g_rand_int_range(dice, 0, 7), takes_newest != NULL};
        g_autoptr(WhyCapture) capture = record(frames, recorded);
        why_test_assert_repeats(capture, capture->frame_series.at);

        double bound = 0;
        double again = 0;
        for (int i = 0; i < FRAMES; i++) {
            bound += find_bound(&frames[i], changed) / FRAMES;
            again += (double)run_frame(&frames[i], changed, 0, NULL) / FRAMES;
        }
        const double estimate = why_test_estimate(capture, names[0], changed.halves / 2.0,
                                                  (uint32_t)changed.workers, NULL);
        g_assert_cmpfloat(estimate, >=, bound - 0.001);
        error += ABS(estimate / again - 1) / PROGRAMS;
    }
    g_test_message("mean error %.2f%%", 100 * error);
    /* The simulation takes the oldest task first, so it only comes close to the other order. */
    g_assert_cmpfloat(error, <, takes_newest ? 0.03 : 0.005);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/schedules/oldest-first", NULL, test_random_graphs);
    g_test_add_data_func("/schedules/newest-first", "newest", test_random_graphs);
    return g_test_run();
}

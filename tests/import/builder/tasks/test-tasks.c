/* The task tracker and its look-ups, on made-up lives whose results were worked out by hand. */
#include "why-script.h"

typedef struct {
    const char *name;
    const char *script;
    /* The stamps of task 1. */
    const char *stamps;
    bool ran;
    const char *report;
} Life;

static const Life lives[] = {
    {"whole",
     "0 1 task.created id=1; 1 1 task.launched id=1; 2 3 task.scheduled id=1;"
     "3 2 task.started id=1; 4 2 task.finished id=1; 5 3 task.completed id=1;"
     "6 1 task.destroyed id=1",
     "0@1 1@1 2@3 3@2 4@2 5@3 6@1", true, ""},
    {"no-created",
     "0 1 task.launched id=1; 2 1 task.scheduled id=1; 3 2 task.started id=1;"
     "4 2 task.finished id=1; 5 2 task.completed id=1; 6 1 task.destroyed id=1",
     "(0@1) 0@1 2@1 3@2 4@2 5@2 6@1", true, ""},
    {"no-scheduled", "0 1 task.launched id=1; 7 2 task.started id=1; 9 2 task.finished id=1",
     "(0@1) 0@1 (0@1) 7@2 9@2 - -", true, ""},
    {"no-scheduled-after-prerequisites",
     "0 1 task.depends id=1 on=2; 0 1 task.depends id=1 on=3; 1 1 task.launched id=1;"
     "4 3 task.finished id=2; 5 3 task.completed id=2; 3 4 task.completed id=3;"
     "7 2 task.started id=1",
     "(1@1) 1@1 (5@1) 7@2 - - -", true, ""},
    {"prerequisite-only-finishes",
     "0 1 task.depends id=1 on=2; 1 1 task.launched id=1; 4 3 task.finished id=2;"
     "7 2 task.started id=1",
     "(1@1) 1@1 (4@1) 7@2 - - -", true, ""},
    {"prerequisite-completes-before-launch",
     "0 3 task.completed id=2; 2 1 task.depends id=1 on=2; 3 1 task.launched id=1;"
     "7 2 task.started id=1",
     "(3@1) 3@1 (3@1) 7@2 - - -", true, ""},
    {"prerequisite-completes-after-start",
     "0 1 task.depends id=1 on=2; 1 1 task.launched id=1; 8 3 task.completed id=2;"
     "7 2 task.started id=1",
     "(1@1) 1@1 (7@1) 7@2 - - -", true, ""},
    {"parallel-for-chunk",
     "0 1 task.launched id=1; 2 2 task.started id=1; 6 2 task.completed id=1;"
     "8 1 task.destroyed id=1",
     "(0@1) 0@1 (0@1) 2@2 (6@2) 6@2 8@1", true, ""},
    {"cancelled", "0 1 task.launched id=1; 8 3 task.destroyed id=1",
     "(0@1) 0@1 (0@1) (8@1) (8@3) (8@3) 8@3", false, ""},
    {"event-only", "0 1 task.launched id=1; 5 2 task.completed id=1; 8 3 task.destroyed id=1",
     "(0@1) 0@1 (0@1) (5@1) (5@2) 5@2 8@3", false, ""},
    {"no-launched", "0 2 task.started id=1; 5 2 task.completed id=1; 8 3 task.destroyed id=1",
     "- - - 0@2 - 5@2 8@3", true, ""},
    {"only-referred-to", "0 1 task.depends id=2 on=1", "- - - - - - -", false, ""},
    {"never-scheduled", "0 1 task.launched id=1; 0 1 Other dur=9", "(0@1) 0@1 - - - - -", false,
     ""},
    {"started-before-scheduled",
     "0 1 task.launched id=1; 4 2 task.started id=1; 5 1 task.scheduled id=1;"
     "9 2 task.finished id=1",
     "(0@1) 0@1 4@1! 4@2 9@2 - -", true, "racing-stamp=1"},
    {"started-before-launched",
     "0 1 task.created id=1; 4 2 task.started id=1; 5 1 task.launched id=1",
     "0@1 4@1! (4@1) 4@2 - - -", true, "racing-stamp=1"},
    {"destroyed-before-completed",
     "0 2 task.started id=1; 4 2 task.finished id=1; 6 2 task.completed id=1;"
     "5 1 task.destroyed id=1",
     "- - - 0@2 4@2 6@2 6@1!", true, "racing-stamp=1"},
    {"repeated-stamp", "5 3 task.started id=1; 0 2 task.started id=1; 7 4 task.started id=1",
     "- - - 0@2 - - -", true, "repeated-stamp=2"},
    {"depends-on-itself", "0 1 task.launched id=1; 1 1 task.depends id=1 on=1",
     "(0@1) 0@1 - - - - -", false, "self-dependency=1"},
    {"spellings-of-an-id",
     "0 1 task.launched id=1; 2 2 task.started id=1.0; 3 2 task.finished id='1'",
     "(0@1) 0@1 (0@1) 2@2 3@2 - -", true, ""},
    {"malformed",
     "0 1 task.launched id=1; 1 1 task.started; 1 1 task.started id=null; 1 1 task.paused id=1;"
     "1 1 task.started id=[1]; 1 1 task.depends id=1; 2 1 wait.begin tasks=true; 3 1 wait.end",
     "(0@1) 0@1 - - - - -", false, "bad-whylate-event=6"},
};

static void test_life(const void *data)
{
    const Life *life = data;
    g_autoptr(WhyCapture) capture = why_script_load(life->script);
    const WhyTaskId id = why_test_task(capture, "1");
    why_assert_text(why_test_dup_stamps(capture, id), life->stamps);
    why_assert_text(why_test_dup_report(capture), life->report);
    g_assert_cmpint(why_task_ran(why_task(capture, id)), ==, life->ran);
    g_assert_cmpuint(why_slice_task(capture, why_task(capture, id)->slice), ==,
                     life->ran ? id : WHY_NONE);
    g_assert_cmpuint(capture->counts.slices[WHY_SLICE_INSTANT], ==, 0);
}

static void test_facts(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "0 1 task.created id=A size=64; 1 1 task.launched id=A name=Physics pinned=true;"
        "2 1 task.launched id=18446744073709551615 pinned=false; 3 1 task.launched id=-4");
    const WhyTaskId named = why_task_find(capture, "A", 0);
    const WhyTaskId plain = why_task_find(capture, "18446744073709551615", US(2));
    g_assert_cmpstr(why_task_name(capture, named), ==, "Physics");
    g_assert_true(why_task(capture, named)->size == 64 && why_task(capture, named)->pinned);
    g_assert_cmpstr(why_task_name(capture, plain), ==, "Task");
    g_assert_true(why_task(capture, plain)->size == 0 && !why_task(capture, plain)->pinned);
    g_assert_cmpuint(why_task_find(capture, "-4", US(3)), ==, 2);
    g_assert_cmpuint(why_task_find(capture, "-4", US(2)), ==, WHY_NONE);
}

static char *dup_holders(const WhyCapture *capture, const char *id)
{
    GString *text = g_string_new(NULL);
    const WhyTaskId task = why_test_task(capture, id);
    why_test_append_task(text, capture, why_task_blocker(capture, task, WHY_PREREQUISITES));
    why_test_append_task(text, capture, why_task_blocker(capture, task, WHY_NESTED));
    return g_string_free(text, FALSE);
}

static void test_nested_against_prerequisite(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "0 1 task.launched id=P; 10 2 task.started id=P; 20 2 task.finished id=P;"
        "30 3 task.completed id=P;"
        "1 1 task.depends id=P on=Before; 2 4 task.depends id=P on=Before;"
        "10 2 task.depends id=P on=Tie; 10.001 2 task.depends id=P on=After;"
        "12 2 task.depends id=P on=Quick;"
        "5 3 task.completed id=Before; 8 3 task.completed id=Tie; 15 3 task.completed id=Quick;"
        "29 3 task.completed id=After");
    const WhyTaskId parent = why_test_task(capture, "P");
    const WhyTaskId after = why_test_task(capture, "After");
    const WhyTaskId tie = why_test_task(capture, "Tie");
    why_assert_text(why_test_dup_relatives(capture, parent, WHY_PREREQUISITES), "Before Tie");
    why_assert_text(why_test_dup_relatives(capture, parent, WHY_NESTED), "Quick After");
    why_assert_text(why_test_dup_relatives(capture, after, WHY_PARENTS), "P");
    why_assert_text(why_test_dup_relatives(capture, after, WHY_SUBSEQUENTS), "");
    why_assert_text(why_test_dup_relatives(capture, tie, WHY_PARENTS), "");
    why_assert_text(why_test_dup_relatives(capture, tie, WHY_SUBSEQUENTS), "P");
    why_assert_text(dup_holders(capture, "P"), "Tie After");

    const WhyRelatives relatives = why_task_relatives(capture, parent, WHY_PREREQUISITES);
    g_assert_cmpint(why_relatives_relation(&relatives, 0)->added, ==, US(1));
    g_assert_cmpuint(why_relatives_relation(&relatives, 0)->added_on, ==,
                     why_test_track(capture, "1"));
}

static void test_holders(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "0 3 task.completed id=Early; 6 3 task.completed id=Late; 1 3 task.started id=Stuck;"
        "2 1 task.depends id=Free on=Early; 2 1 task.launched id=Free; 3 2 task.started id=Free;"
        "4 2 task.depends id=Free on=Late; 9 2 task.finished id=Free;"
        "2 1 task.launched id=Held; 2 1 task.depends id=Held on=Late;"
        "2 1 task.depends id=Held on=Stuck;"
        "2 4 task.started id=Running; 3 4 task.depends id=Running on=Late");
    why_assert_text(dup_holders(capture, "Free"), "- -");
    why_assert_text(dup_holders(capture, "Held"), "Stuck -");
    why_assert_text(dup_holders(capture, "Running"), "- -");
}

/* The innermost wait at that time, or NULL. */
static const WhyWait *find_wait(const WhyCapture *capture, WhyTime time)
{
    const WhyWait *found = NULL;
    for (const WhyWait *wait = capture->waits.at; wait < capture->waits.at + capture->waits.len;
         wait++)
        if (wait->range.start <= time && time < wait->range.end &&
            (!found || wait->range.start > found->range.start))
            found = wait;
    return found;
}

/* Thread 1 runs Outer, which waits and meanwhile runs Inner, which waits too. */
static void test_tasks_inside_a_wait(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "0 1 task.launched id=1 name=Outer; 0 1 task.started id=1; 1 1 task.launched id=2 "
        "name=Inner;"
        "2 1 wait.begin tasks=[2,3]; 3 1 task.started id=2; 4 1 wait.begin tasks=[4];"
        "5 2 task.completed id=4; 6 1 wait.end; 7 1 task.completed id=2; 8 2 task.completed id=3;"
        "9 1 wait.end; 10 1 task.finished id=1");
    why_assert_text(why_test_dup_slices(capture),
                    "Thread 1|0|Outer 0+10\nThread 1|1|Waiting for tasks 2+7\n"
                    "Thread 1|2|Inner 3+4\nThread 1|3|Waiting for tasks 4+2\n");
    const WhyTrackId thread = why_test_track(capture, "1");
    g_autoptr(GString) running = g_string_new(NULL);
    g_autoptr(GString) holding = g_string_new(NULL);
    for (int time = 0; time <= 10; time++) {
        const WhyWait *wait = find_wait(capture, US(time));
        why_test_append_task(running, capture, why_task_at(capture, thread, US(time)));
        why_test_append_task(holding, capture, wait ? wait->blocker : WHY_NONE);
    }
    g_assert_cmpstr(running->str, ==, "1 1 1 2 2 2 2 1 1 1 -");
    g_assert_cmpstr(holding->str, ==, "- - 3 3 4 4 3 3 3 - -");
    const WhyWait *outer = find_wait(capture, US(2));
    g_assert_cmpuint(outer->task_count, ==, 2);
    g_assert_cmpuint(capture->awaited.at[outer->first_task], ==, why_test_task(capture, "2"));
    g_assert_cmpuint(capture->counts.slices[WHY_SLICE_SYNC], ==, 0);
}

static void test_missing_ends(void)
{
    g_autoptr(WhyCapture) capture =
        why_script_load("0 1 wait.end; 1 1 task.launched id=1 name=Stuck; 2 1 wait.begin tasks=[1];"
                        "3 2 task.started id=1; 4 3 Other dur=5");
    why_assert_text(why_test_dup_slices(capture),
                    "Thread 1|0|Waiting for tasks 2+?\nThread 2|0|Stuck 3+?\n"
                    "Thread 3|0|Other 4+5\n");
    why_assert_text(why_test_dup_report(capture), "lone-mark=2");
    g_assert_cmpint(capture->waits.at[0].range.end, ==, US(9));
    g_assert_cmpuint(capture->waits.at[0].blocker, ==, 0);
}

static void test_waits_in_one_tick(void)
{
    /* The recording begins as one wait ends and the next begins. */
    g_autoptr(WhyCapture) cut =
        why_script_load("0 1 wait.end; 0 1 wait.begin tasks=[]; 4 1 wait.begin tasks=[];"
                        "4 1 wait.end; 9 1 wait.end");
    why_assert_text(why_test_dup_slices(cut),
                    "Thread 1|0|Waiting for tasks 0+9\nThread 1|1|Waiting for tasks 4+0\n");
    g_autoptr(WhyCapture) reversed =
        why_script_load("8 1 wait.end; 8 1 wait.begin tasks=[]; 0 1 wait.end;"
                        "0 1 wait.begin tasks=[]");
    why_assert_text(why_test_dup_slices(reversed),
                    "Thread 1|0|Waiting for tasks 0+0\nThread 1|0|Waiting for tasks 8+0\n");
}

static void test_launched_in(void)
{
    g_autoptr(WhyCapture) capture =
        why_script_load("0 1 task.launched id=1; 2 1 ParallelFor dur=6; 5 1 task.launched id=2;"
                        "0 1 task.created id=3; 6 1 task.launched id=3; 2 1 task.launched id=4;"
                        "4 2 task.launched id=5; 9 1 task.launched id=6; 10 1 Idle dur=1");
    uint32_t len;
    const WhyTaskId *pieces =
        why_tasks_launched_in(capture, why_test_find(capture, "ParallelFor"), &len);
    g_autoptr(GString) ids = g_string_new(NULL);
    for (uint32_t i = 0; i < len; i++)
        why_test_append_task(ids, capture, pieces[i]);
    g_assert_cmpstr(ids->str, ==, "4 2 3");
    why_tasks_launched_in(capture, why_test_find(capture, "Idle"), &len);
    g_assert_cmpuint(len, ==, 0);
}

/*            created  launched  scheduled  started  finished  completed  destroyed
 *  A  100 B     0        10        20         30       40        50         60
 *  B   28 B              15        15         35       45        45                  pinned
 *  C                                                   25        25         55       older
 *  D                     22                                                 38       cancelled */
static const char four_tasks[] =
    "0 1 task.created id=A size=100; 10 1 task.launched id=A; 20 1 task.scheduled id=A;"
    "30 2 task.started id=A; 40 2 task.finished id=A; 50 2 task.completed id=A;"
    "60 1 task.destroyed id=A;"
    "15 1 task.launched id=B size=28 pinned=true; 35 3 task.started id=B; 45 3 task.completed id=B;"
    "25 2 task.finished id=C; 25 2 task.completed id=C; 55 1 task.destroyed id=C;"
    "22 1 task.launched id=D; 38 1 task.destroyed id=D";

static void test_counters(void)
{
    static const char *const expected[][2] = {
        {"Tasks waiting for prerequisites", "0:0 10:1 20:0"},
        {"Tasks queued for any worker", "0:0 20:1 22:2 30:1 38:0"},
        {"Tasks queued for a named thread", "0:0 15:1 35:0"},
        {"Tasks running", "0:0 30:1 35:2 40:1 45:0"},
        {"Tasks alive", "0:2 15:3 22:4 38:3 55:2 60:1"},
        {"Task bytes alive", "0:100 15:128 60:28"},
        {"Task latency", "30:10000 35:20000"},
        {"Task execution time", "40:10000 45:10000"},
    };
    g_autoptr(WhyCapture) capture = why_script_load(four_tasks);
    size_t seen = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhyCounter *counter = capture->tracks.at[track].counter;
        if (!counter)
            continue;
        g_autoptr(GString) samples = g_string_new(NULL);
        for (uint32_t i = 0; i < counter->len; i++)
            why_test_append_word(samples, "%g:%g", why_test_us(counter->samples[i].time),
                                 counter->samples[i].value);
        g_assert_cmpuint(seen, <, G_N_ELEMENTS(expected));
        g_assert_cmpstr(why_track_name(capture, track), ==, expected[seen][0]);
        g_assert_cmpstr(samples->str, ==, expected[seen++][1]);
    }
    g_assert_cmpuint(seen, ==, G_N_ELEMENTS(expected));
    g_assert_cmpuint(capture->counts.counter_samples, ==, 0);
}

static void test_filters(void)
{
    static const struct {
        WhyTaskFilter filter;
        int from;
        int to;
        const char *ids;
    } cases[] = {
        {WHY_TASKS_ALIVE, 1, 5, "A C"},
        {WHY_TASKS_ALIVE, 20, 23, "A B D C"},
        {WHY_TASKS_ALIVE, 55, 60, "A B"},
        {WHY_TASKS_ACTIVE, 0, 30, ""},
        {WHY_TASKS_ACTIVE, 30, 30, "A"},
        {WHY_TASKS_ACTIVE, 37, 39, "A B"},
        {WHY_TASKS_ACTIVE, 40, 60, "B"},
        {WHY_TASKS_LAUNCHED, 10, 15, "A B"},
        {WHY_TASKS_LAUNCHED, 16, 60, "D"},
        {WHY_TASKS_WAITING_FOR_PREREQUISITES, 10, 20, "A"},
        {WHY_TASKS_WAITING_FOR_PREREQUISITES, 10, 21, ""},
        {WHY_TASKS_WAITING_FOR_PREREQUISITES, 20, 20, ""},
        {WHY_TASKS_QUEUED, 20, 20, "A B"},
        {WHY_TASKS_QUEUED, 22, 30, "A B D"},
        {WHY_TASKS_QUEUED, 22, 36, "D"},
        {WHY_TASKS_EXECUTING, 35, 40, "A B"},
        {WHY_TASKS_EXECUTING, 34, 40, "A"},
        {WHY_TASKS_EXECUTING, 38, 38, "A B"},
        {WHY_TASKS_WAITING_FOR_NESTED, 45, 45, "A"},
        {WHY_TASKS_WAITING_FOR_NESTED, 39, 45, ""},
        {WHY_TASKS_COMPLETED, 50, 55, "A B C"},
        {WHY_TASKS_COMPLETED, 46, 60, "B"},
    };
    g_autoptr(WhyCapture) capture = why_script_load(four_tasks);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) ids = g_string_new(NULL);
        for (WhyTaskId task = 0; task < capture->tasks.list.len; task++)
            if (why_task_passes(capture, why_task(capture, task), cases[i].filter,
                                US_RANGE(cases[i].from, cases[i].to)))
                why_test_append_task(ids, capture, task);
        g_test_message("%s from %d to %d", why_task_filter_get_id(cases[i].filter), cases[i].from,
                       cases[i].to);
        g_assert_cmpstr(ids->str, ==, cases[i].ids);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(lives); i++) {
        g_autofree char *path = g_strconcat("/tasks/life/", lives[i].name, NULL);
        g_test_add_data_func(path, &lives[i], test_life);
    }
    g_test_add_func("/tasks/facts", test_facts);
    g_test_add_func("/tasks/nested-against-prerequisite", test_nested_against_prerequisite);
    g_test_add_func("/tasks/holders", test_holders);
    g_test_add_func("/tasks/tasks-inside-a-wait", test_tasks_inside_a_wait);
    g_test_add_func("/tasks/missing-ends", test_missing_ends);
    g_test_add_func("/tasks/waits-in-one-tick", test_waits_in_one_tick);
    g_test_add_func("/tasks/launched-in", test_launched_in);
    g_test_add_func("/tasks/counters", test_counters);
    g_test_add_func("/tasks/filters", test_filters);
    return g_test_run();
}

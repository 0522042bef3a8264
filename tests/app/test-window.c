/* The real window, used as a person would. Without a window manager it sits at the screen's corner.
 */
#include "why-driver.h"
#include "why-test.h"
#include "why-ticks.h"

#include "why-scene.h"

#include <glib/gstdio.h>
#include <sys/stat.h>

/* One second, with a thread of two rows above one of a single row. */
static const char trace[] =
    "[{'ph':'M','name':'thread_name','tid':1,'args':{'name':'Game'}},{'ph':'M','name':'thread_name'"
    ",'tid':2,'args':{'name':'Worker'}},"
    "{'ph':'X','name':'Frame 1','tid':1,'ts':0,'dur':400000},{'ph':'X','name':'Frame "
    "2','tid':1,'ts':400000,'dur':600000},"
    "{'ph':'X','name':'<b>Physics</b> "
    "%n','tid':1,'ts':490000,'dur':20000,'tdur':5000,'args':{'world':{'bodies':"
    "18446744073709551615}}},"
    "{'ph':'X','name':'Audio','tid':1,'ts':530000,'dur':40000},{'ph':'X','name':'Solve','tid':2,'"
    "ts':520000,'dur':30000},{'ph':'X','name':'Solve','tid':2,'ts':900000,'dur':70000},"
    "{'ph':'s','id':1,'tid':1,'ts':495000},{'ph':'f','id':1,'tid':2,'ts':520000}]";

/* The timeline's description, which follows the selection. */
#define PHYSICS "<b>Physics</b> %n\n20 ms*"
#define FIRST_SOLVE "Solve\n30 ms*"
#define SECOND_SOLVE "Solve\n70 ms*"

static char *dup_trace_file(void)
{
    return why_test_dup_json_file("game.json", trace);
}

static void open_trace(WhyLaunch launch)
{
    g_autofree char *path = dup_trace_file();
    why_driver_launch(path, launch);
    why_driver_expect("1 s · 2 threads");
    why_driver_show_timeline();
}

/* At a share of the tracks' width, `y` below the top of the first thread's first row. */
static void point_below(double position, int y)
{
    const WhyRect timeline = why_driver_expect("Timeline");
    why_driver_do("mousemove %d %d",
                  timeline.x + WHY_NAMES_WIDTH +
                      (int)(position * (timeline.width - WHY_NAMES_WIDTH)),
                  timeline.y + WHY_RULER_HEIGHT + WHY_GROUP_HEIGHT + WHY_TRACK_PADDING + y);
}

static void point_at(double position, int row)
{
    point_below(position, row * WHY_ROW_HEIGHT + WHY_ROW_HEIGHT / 2);
}

static void test_main_job(void)
{
    open_trace((WhyLaunch){0});
    point_at(0.55, 1);
    why_driver_do("click 1");
    why_driver_expect("Audio\n40 ms*");

    /* Seven steps about the middle leave 1.01 s / 1.5^7 = 59 ms in view, so Physics now lies there.
     */
    point_at(0.5, 1);
    why_driver_do("key --delay 30 plus plus plus plus plus plus plus");
    why_driver_do("key ctrl+a");
    why_driver_expect("Selected range (59.1? ms)");
    point_at(0.55, 1);
    why_driver_do("click 1");
    why_driver_expect(PHYSICS);
    why_driver_expect("<b>Physics</b> %n");
    why_driver_expect("490 ms");
    why_driver_expect("5 ms (25%)");
    why_driver_expect("18446744073709551615");

    /* The outgoing flow is the link that shows its delay. */
    why_driver_click("25 ms");
    why_driver_expect(FIRST_SOLVE);
    why_driver_expect("Incoming Arrows");
    why_driver_do("key bracketleft");
    why_driver_expect(PHYSICS);
    why_driver_do("key Right");
    why_driver_expect("Audio\n40 ms*");
    why_driver_do("key Up");
    why_driver_expect("Frame 2\n600 ms (self 540 ms)");
    why_driver_do("key alt+Left alt+Left");
    why_driver_expect(PHYSICS);
    why_driver_do("key bracketright");
    why_driver_expect(FIRST_SOLVE);

    why_driver_do("key ctrl+f type 'track:work dur>40ms'");
    why_driver_expect("1 found");
    why_driver_do("key Return");
    why_driver_expect(SECOND_SOLVE);
    why_driver_do("key ctrl+a type solve");
    why_driver_expect("2 found");
    why_driver_do("key shift+Return");
    why_driver_expect("2 of 2");
    why_driver_do("key Return");
    why_driver_expect(FIRST_SOLVE);
    why_driver_quit();
}

static void test_ranges_tracks_and_frames(void)
{
    open_trace((WhyLaunch){.animates = true});
    point_at(0.45, 1);
    why_driver_do("mousedown 1");
    point_at(0.7, 3);
    point_at(0.99, 3);
    why_driver_do("mouseup 1");
    why_driver_expect("2 tracks");
    why_driver_click("Solve");
    why_driver_expect("2 found");
    why_driver_expect("Histogram of durations");
    why_driver_do("key F3 F3");
    why_driver_expect(SECOND_SOLVE);

    why_driver_do("key Escape h");
    why_driver_click("Show 1 Hidden");
    why_driver_expect_gone("Show 1 Hidden");

    why_driver_do("key ctrl+0 ctrl+Up Down");
    why_driver_expect("Frame 2\n*");
    why_driver_do("key u");
    const WhyRect chart = why_driver_expect("Frame chart");
    why_driver_do("mousemove %d %d click 1", chart.x + 10, chart.y + chart.height - 10);
    why_driver_expect("Frame 0 (400 ms)");
    why_driver_do("key Page_Down");
    why_driver_expect("Frame 1 (marked “Frame 2”) took 600 ms*");
    why_driver_quit();
}

#define EVENT(name, tid, ms, args)                                                                 \
    "{'ph':'i','cat':'whylate','name':'" name "','tid':" #tid ",'ts':" #ms "e3,'args':{" args "}}" \
    ","
#define TASK(id, name, launcher, launch, worker, start, finish, complete)                          \
    EVENT("task.launched", launcher, launch, "'id':" #id ",'name':'" name "'")                     \
    EVENT("task.started", worker, start, "'id':" #id)                                              \
    EVENT("task.finished", worker, finish, "'id':" #id)                                            \
    EVENT("task.completed", worker, complete, "'id':" #id)

/* Draw needs Animate and Input. Animate completes only when its nested Skin does, at 50 ms. */
static const char tasks[] = "[" TASK(1, "Animate", 1, 0, 1, 0, 30, 50)
    TASK(2, "Skin", 1, 10, 2, 35, 50, 50) TASK(3, "Input", 1, 0, 2, 2, 9, 9)
        TASK(4, "Draw", 1, 0, 3, 70, 100, 100) EVENT("task.depends", 1, 0, "'id':4,'on':3")
            EVENT("task.depends", 1, 0, "'id':4,'on':1")
                EVENT("task.depends", 1, 10, "'id':1,'on':2")
                    EVENT("task.launched", 1, 5, "'id':5,'name':'Cancelled'")
                        EVENT("task.destroyed", 1, 6, "'id':5") "]";
#define DRAW "Draw\nTask, ran 30 ms after 20 ms queued"
#define ANIMATE "Animate\nTask, ran 30 ms*"
#define SKIN "Skin\nTask, ran 15 ms after 25 ms queued"

/* Each of those threads has one row. */
static void click_thread(double position, int thread)
{
    point_below(position, WHY_BAND_HEIGHT +
                              (thread - 1) * (WHY_ROW_HEIGHT + 2 * WHY_TRACK_PADDING) +
                              WHY_ROW_HEIGHT / 2);
    why_driver_do("click 1");
}

static void test_tasks(void)
{
    g_autofree char *path = why_test_dup_json_file("tasks.json", tasks);
    why_driver_start(path);
    why_driver_show_timeline();
    click_thread(0.85, 3);
    why_driver_expect(DRAW);
    why_driver_expect("Held it up for 50 ms · Thread 1");
    why_driver_expect("20 ms (20%)");

    why_driver_do("key bracketleft");
    why_driver_expect(ANIMATE);
    why_driver_do("key braceright");
    why_driver_expect(SKIN);
    why_driver_do("key alt+Left");
    why_driver_expect(ANIMATE);
    why_driver_do("key alt+Left");
    why_driver_expect(DRAW);

    /* Halfway along, the arrow from Animate crosses the thread between them. */
    why_driver_do("key ctrl+0 bar");
    why_driver_expect("Relatives to Any Depth");
    why_driver_do("key o Escape");
    why_driver_expect_gone("Relatives to Any Depth");
    click_thread(0.595, 2);
    why_driver_expect(ANIMATE);
    why_driver_click("Held it up for 20 ms · Thread 2");
    why_driver_expect(SKIN);
    why_driver_do("key braceleft");
    why_driver_expect(ANIMATE);

    why_driver_click("Tasks");
    why_driver_expect("Whole capture · 5 rows");
    why_driver_click("Cancelled");
    why_driver_expect("Cancelled\nTask that never ran");
    why_driver_do("key alt+Left");
    why_driver_expect(ANIMATE);
    why_driver_do("key alt+Right");
    why_driver_expect("Task 5 · never ran");
    why_driver_quit();
}

static void test_path(void)
{
    g_autofree char *path = why_test_dup_json_file("tasks.json", tasks);
    why_driver_start(path);
    why_driver_show_timeline();
    click_thread(0.85, 3);
    why_driver_expect(DRAW);
    why_driver_do("key c ctrl+F9");
    why_driver_expect("Draw, 100 ms from 0 ns");

    /* Animate runs to 30 ms, its nested Skin is queued to 35 and runs to 50, and then Draw is
     * queued. */
    why_driver_do("key period period");
    why_driver_expect("Step 2 of 5 on the path: Queued, 5 ms, on Thread 2");
    why_driver_expect(SKIN);
    why_driver_do("key comma");
    why_driver_expect(ANIMATE);
    why_driver_click("20.0%");
    why_driver_expect("Step 4 of 5 on the path: Queued, 20 ms, on Thread 3");
    why_driver_click("Show Only Tracks on the Path");
    why_driver_expect("All Tracks");
    why_driver_do("key Escape");
    why_driver_expect_gone("Draw, 100 ms from 0 ns");
    why_driver_quit();
}

static void test_real_capture(void)
{
    g_autofree char *path = why_test_dup_sample_path();
    why_driver_start(path);
    why_driver_expect("7.387 s · *");
    why_driver_do("key l");
    why_driver_expect("Hitch");
    why_driver_do("key slash type 'name=FunctionCall dur>65ms tick'");
    why_driver_do("key Return");
    why_driver_expect("1 of 12");
    why_driver_expect("FunctionCall · tick");
    why_driver_do("key Escape bracketleft");
    why_driver_expect("AsyncTask Scheduled\n*");
    why_driver_quit();
}

/* The example was written to have these hitches; docs/instrumenting.md lists them. */
static void test_why(void)
{
    g_autofree char *path = why_test_dup_example_path();
    why_driver_start(path);
    why_driver_expect("Frame 200 took *Spot lights *");
    why_driver_do("key l");
    why_driver_expect("Path Against the Usual *");
    why_driver_do("key y");
    why_driver_expect("Spot lights\n*");

    why_driver_click("Hitches");
    why_driver_expect("4 of 240 frames are hitches, *");
    why_driver_click("Frame 50 took *: Animation was queued * Stream texture held both workers.");
    why_driver_expect("Frame 50");
    why_driver_click("Queued 28.* ms, usually *");
    why_driver_expect("Animation\nTask, ran * after 28.* ms queued");
    why_driver_click("Held it up for *");
    why_driver_expect("Input\nTask*");
    /* It could have ended as late as the workers came free. */
    why_driver_expect("Slack");
    why_driver_expect("27.??? ??? ms");
    why_driver_do("key alt+Left alt+Left");
    why_driver_expect("Frame 50");

    why_driver_do("key F9 ctrl+Page_Down ctrl+Page_Down");
    why_driver_expect_gone("Path Against the Usual *");
    why_driver_click("Submit");
    why_driver_expect("The frame took 33.16 ms. The estimate is 32.6? ms *");
    why_driver_quit();
}

#define NAME_THREAD(tid, name)                                                                     \
    "{'ph':'M','name':'thread_name','tid':" #tid ",'args':{'name':'" name "'}},"

/* One frame of 80 ms. Two workers run three tasks of 40 ms, so Audio has to queue. */
static const char pool[] =
    "[" NAME_THREAD(2, "Worker 1") NAME_THREAD(3, "Worker 2") EVENT("frame.begin", 1, 0, "")
        EVENT("wait.begin", 1, 0, "'tasks':[1,2,3]") TASK(1, "<b>Cloth", 1, 0, 2, 0, 40, 40)
            TASK(2, "<b>Cloth", 1, 0, 3, 0, 40, 40) TASK(3, "Audio", 1, 0, 2, 40, 80, 80)
                EVENT("wait.end", 1, 80, "") EVENT("frame.end", 1, 80, "") "]";
#define ESTIMATE(text) "The mean frame took 80 ms. The estimate is " text " *"

static void test_what_if(void)
{
    g_autofree char *path = why_test_dup_json_file("pool.json", pool);
    why_driver_start(path);
    why_driver_click("What If");
    why_driver_expect("2 workers (the recorded number): 80 ms");
    why_driver_expect(
        "The mean frame took 80 ms. Most would be gained in *60 ms. With 4 workers * 40 ms.");

    /* Under the heading are the lanes of the wait and of each worker, with one row each. */
    const WhyRect sketch = why_driver_expect("Recorded and simulated frame");
    why_driver_do("mousemove %d %d click 1", sketch.x + sketch.width / 3,
                  sketch.y + 5 * WHY_ROW_HEIGHT);
    why_driver_expect("<b>Cloth\nRecorded: 40 ms from 0 ns, on Worker 2\n*");
    why_driver_do("key ctrl+F9 Up Right x type 0.25");
    why_driver_do("key Return");
    why_driver_expect(ESTIMATE("50 ms"));
    why_driver_expect("The median goes from 80 ms to 50 ms, *");
    why_driver_expect("2 workers (the recorded number): 50 ms");

    /* The first of ten bars is for one worker. */
    const WhyRect curve = why_driver_expect("Mean frame time by workers");
    why_driver_do("mousemove %d %d click 1", curve.x + curve.width / 14,
                  curve.y + curve.height / 2);
    why_driver_expect(ESTIMATE("90 ms"));
    why_driver_do("key Right Right");
    why_driver_expect(
        "Audio\nRecorded: 40 ms from 40 ms, on Worker 1\nSimulated: 10 ms from 0 ns, on Worker 3");

    why_driver_click("Add a name");
    why_driver_do("type Cloth");
    why_driver_do("key Return");
    why_driver_expect("Nothing is named “Cloth”. *“<b>Cloth”*");
    why_driver_click("Undo the Change to Cloth");
    why_driver_do("key ctrl+F9");
    why_driver_click("<b>Cloth");
    why_driver_expect(ESTIMATE("20 ms"));

    why_driver_do("key ctrl+F9 X");
    why_driver_expect(ESTIMATE("80 ms"));
    why_driver_do("key Return");
    why_driver_expect("Audio\nTask, ran 40 ms after 40 ms queued");
    why_driver_expect_gone("Recorded and simulated frame");

    /* Changes outlive a reload, even if their name does not. */
    why_driver_do("key x");
    why_driver_expect(ESTIMATE("60 ms"));
    g_autoptr(GString) renamed = g_string_new(pool);
    g_string_replace(renamed, "Audio", "Music", 0);
    g_autofree char *json = why_test_dup_json(renamed->str);
    g_assert_true(g_file_set_contents(path, json, -1, NULL));
    why_driver_do("key F5");
    why_driver_expect("Nothing is named “Audio”. *");
    why_driver_quit();
}

static void test_findings_by_keyboard(void)
{
    g_autofree char *path = why_test_dup_example_path();
    why_driver_start(path);
    why_driver_show_timeline();
    why_driver_expect("The Longest Frame");
    why_driver_do("key ctrl+Page_Down ctrl+Page_Down ctrl+Page_Down");
    why_driver_expect("Frame 150 took *Wake sleeping bodies*");
    why_driver_do("key ctrl+3 Return");
    why_driver_expect("Frame 200");
    why_driver_do("key Down Down");
    why_driver_expect("Frame 100");
    why_driver_do("key y");
    why_driver_expect("Rebuild navigation mesh\n*");

    why_driver_click("Findings");
    why_driver_click("Findings and their frames");
    why_driver_click("*Frame 50 (33.16 ms): Animation · Queued");
    why_driver_expect("Frame 50");
    why_driver_quit();
}

/* Nothing repeats, so the second is a span. Its cause has 700 ms, and is called from Compile. */
static void test_span(void)
{
    g_autofree char *path = why_test_dup_json_file(
        "build.json", "[{'ph':'X','name':'Build','tid':1,'ts':0,'dur':1000e3},"
                      "{'ph':'X','name':'Compile','tid':1,'ts':100e3,'dur':750e3},"
                      "{'ph':'X','name':'<i>Parse&','tid':1,'ts':120e3,'dur':700e3}]");
    why_driver_start(path);
    why_driver_show_timeline();
    why_driver_expect("The Main Span");
    why_driver_do("key l");
    why_driver_expect("Where the Time Went");
    why_driver_expect("Called from*");
    why_driver_do("key y");
    why_driver_expect("<i>Parse&\n700 ms*");
    why_driver_expect("<i>Parse& took 700 ms*");

    why_driver_click("Hitches");
    why_driver_click("The busiest stretch of Thread 1 took 1 s: *<i>Parse&*");
    why_driver_expect("Called from*");
    why_driver_click("750 ms");
    why_driver_expect("Compile\n750 ms*");
    why_driver_expect("Compile took 750 ms: *<i>Parse&*");
    why_driver_do("key ctrl+1 ctrl+0 plus ctrl+a");
    why_driver_expect("This range of Thread 1 took *<i>Parse&*");
    why_driver_quit();
}

static void test_path_of_make(void)
{
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_skip("WHYLATE_CORPUS is not set");
        return;
    }
    g_autofree char *path =
        g_build_filename(g_getenv("WHYLATE_CORPUS"), "kernel", "lttng-wget-make.tar.zst", NULL);
    why_driver_start(path);
    why_driver_show_timeline();
    why_driver_do("key ctrl+t type make");
    why_driver_do("key Return ctrl+Down c ctrl+F9");
    why_driver_expect("make, 331.4 ms from 4.716 s");
    why_driver_expect("cc1");
    why_driver_do("key ctrl+1 period");
    why_driver_expect("Step 1 of * on the path: *, on *");
    why_driver_do("key ctrl+t ctrl+a BackSpace Return C");
    why_driver_expect("All Tracks");
    why_driver_quit();
}

/* Of ten samples, four are in "parse" under "load" and three in "parse" under "draw". */
static void test_calls(void)
{
    g_autofree char *json = why_test_dup_json(
        "{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[2,3]},{'id':2,'"
        "callFrame':{'functionName':'load'},'children':[4]},{'id':3,'callFrame':{'functionName':'"
        "draw'},'children':[5]},{'id':4,'callFrame':{'functionName':'parse','url':'app.js','"
        "lineNumber':6}},{'id':5,'callFrame':{'functionName':'parse','url':'app.js','lineNumber':6}"
        "}],'startTime':0,'endTime':10000,'samples':[4,4,4,4,2,2,5,5,5,3],'timeDeltas':[0,1000,"
        "1000,1000,1000,1000,1000,1000,1000,1000]}");
    g_autofree char *path = why_test_dup_temp_file("app.cpuprofile", json, -1);
    why_driver_start(path);
    why_driver_show_timeline();
    why_driver_click("Call Tree");
    why_driver_expect("Whole capture · 10 samples ≈ 10 ms");
    point_at(0.25, 0);
    why_driver_do("mousedown 1");
    point_at(0.5, 0);
    point_at(0.999, 0);
    why_driver_do("mouseup 1");
    why_driver_expect("Selected range * · 8 samples ≈ 7.* ms");
    /* The inspector names the same functions. */
    why_driver_do("key F9");
    why_driver_expect_gone("Range");
    why_driver_click("Inverted");
    why_driver_click("parse");
    why_driver_expect("4.* ms in all, 4.* ms in itself");
    why_driver_expect("app.js:7");

    why_driver_do("key ctrl+Page_Down");
    why_driver_click("Flame graph");
    why_driver_do("key Down Return");
    why_driver_expect("*\n3.* ms · * · fills the width");
    why_driver_do("key BackSpace");
    why_driver_expect("All\n7.* ms · 100.0% · fills the width");
    why_driver_quit();
}

/* The page faults come first, but the clock's samples are the profile. */
static void test_sampled_events(void)
{
    g_autofree char *path = why_test_dup_temp_file("perf.txt",
                                                   "a 7 0.001: 30 page-faults: 11 map (/a)\n"
                                                   "a 7 0.002: 1000000 cpu-clock: 11 step (/a)\n"
                                                   "a 7 0.003: 1000000 cpu-clock: 11 step (/a)\n"
                                                   "a 7 0.004: 4 page-faults: 11 grow (/a)\n",
                                                   -1);
    why_driver_start(path);
    why_driver_show_timeline();
    why_driver_click("Call Tree");
    why_driver_expect("Whole capture · 2 samples ≈ * · cpu-clock");
    why_driver_click("cpu-clock");
    why_driver_click("page-faults");
    why_driver_expect("Whole capture · 34 events · page-faults");
    why_driver_quit();
}

static void test_compare(void)
{
    g_autofree char *path = why_test_dup_example_path();
    g_autofree char *older = dup_trace_file();
    why_driver_launch(path, (WhyLaunch){.uses_chooser = true});
    why_driver_expect("Findings");
    why_driver_choose("ctrl+d", "^Open a Capture$", older, "Open");
    why_driver_expect("Not both captures have frames*");
    why_driver_focus("^game.json");
    why_driver_do("key ctrl+w");
    why_driver_expect_gone("Not both captures have frames*");
    why_driver_focus("^example-game");
    why_driver_quit();
}

static void test_diff_flame(void)
{
    g_autofree char *older = why_ticks_dup_file("older.json", (WhyTicks){.draw = 1000});
    g_autofree char *path = why_ticks_dup_file("newer.json", (WhyTicks){.update = 4000});
    why_driver_launch(path, (WhyLaunch){.uses_chooser = true});
    why_driver_expect("Findings");
    why_driver_choose("ctrl+d", "^Open a Capture$", older, "Open");
    why_driver_expect("The median frame went from 11 ms to 14 ms (+27%): Update took 4 ms longer*");
    why_driver_focus("^newer.json");
    /* Below the frame, the thread and Tick, Update has the left 8 of 12.5 ms. */
    const WhyRect flame = why_driver_expect("Flame graph of the changes");
    why_driver_do("mousemove %d %d click 1", flame.x + flame.width / 4, flame.y + 3 * 18 + 9);
    why_driver_expect("Update?Slower: from 6 ms to 10 ms (+4 ms)*");
    why_driver_do("key Right");
    why_driver_expect("Draw?Faster: from 5 ms to 4 ms (-1 ms)*");
    why_driver_expect("Slower, and it matters");
    why_driver_expect("older.json");
    why_driver_click("Show in the Timeline");
    why_driver_expect_gone("Flame graph of the changes");
    why_driver_expect("Draw\n4 ms*");
    why_driver_do("key ctrl+shift+d");
    why_driver_expect("Flame graph of the changes");
    why_driver_do("key Down F5");
    why_driver_expect_gone("*Slower: from*");

    why_driver_expect("Flame graph of the changes");
    g_autofree char *csv = g_build_filename(why_test_make_folder(), "changes.csv", NULL);
    why_driver_choose("ctrl+shift+e", "^Export the Table as CSV$", csv, "Save");
    why_driver_expect("Saved*changes.csv*");
    g_autofree char *table = why_test_dup_contents(csv);
    why_assert_contains(table, "Update,\"Slower, and it matters\",6000000,10000000,4000000,");
    why_driver_focus("^newer.json");
    why_driver_quit();
}

static void test_wrong_files(void)
{
    g_autofree char *empty = why_test_dup_temp_file("empty.json", "", 0);
    g_autofree char *folder = g_path_get_dirname(empty);
    g_autofree char *picture = why_test_dup_temp_file("<i>.png", "\x89PNG\r\n\x1a\n", 8);
    g_autofree char *package = why_test_dup_temp_file("package.json", "{\"name\": \"app\"}", -1);
    g_autofree char *wide = why_test_dup_temp_file("wide.json", "[\0]\0", 4);
    g_autofree char *good = dup_trace_file();
    const char *const refusals[][2] = {
        {empty, "empty.json: The file is empty."},
        {folder, "*: This is a folder.*"},
        {picture, "<i>.png: The file is a PNG image*"},
        {package, "package.json: The file is JSON, but not a trace*"},
        {wide, "wide.json: The file * UTF-16 text*"},
    };
    why_driver_launch(NULL, (WhyLaunch){.uses_chooser = true});
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        why_driver_hand_over(refusals[i][0]);
        why_driver_expect(refusals[i][1]);
    }
    why_driver_focus("^Whylate$");
    why_driver_choose("ctrl+o", "^Open a Capture$", good, "Open");
    why_driver_focus("^game.json");
    why_driver_expect("1 s · 2 threads");
    why_driver_quit();
}

static void test_open_folder(void)
{
    g_autofree char *metadata = why_test_dup_temp_file("metadata", "/* CTF 1.8 */ trace {", -1);
    g_autofree char *folder = g_path_get_dirname(metadata);
    why_driver_launch(NULL, (WhyLaunch){.uses_chooser = true});
    why_driver_expect("Open Folder…");
    why_driver_choose("ctrl+shift+o", "^Open a CTF", folder, "Open");
    why_driver_expect("whylate-test-*: * CTF trace*");
    why_driver_focus("^Whylate$");
    why_driver_quit();
}

/* A pipe that nobody closes loads forever. */
static void test_cancel(void)
{
    g_autofree char *path = why_test_dup_temp_file("endless.json", "", 0);
    g_assert_true(g_remove(path) == 0 && mkfifo(path, 0600) == 0);
    FILE *writer = fopen(path, "r+e");
    g_assert_true(writer && fputs("[{\"ph\":\"i\",\"ts\":1},", writer) > 0 && fflush(writer) == 0);
    why_driver_start(path);
    why_driver_click("Cancel");

    why_driver_focus("^Whylate$");
    g_assert_cmpint(fclose(writer), ==, 0);
    why_driver_quit();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/window/main-job", test_main_job);
    g_test_add_func("/window/ranges-tracks-and-frames", test_ranges_tracks_and_frames);
    g_test_add_func("/window/tasks", test_tasks);
    g_test_add_func("/window/path", test_path);
    g_test_add_func("/window/why", test_why);
    g_test_add_func("/window/what-if", test_what_if);
    g_test_add_func("/window/findings-by-keyboard", test_findings_by_keyboard);
    g_test_add_func("/window/span", test_span);
    g_test_add_func("/window/path-of-make", test_path_of_make);
    g_test_add_func("/window/calls", test_calls);
    g_test_add_func("/window/sampled-events", test_sampled_events);
    g_test_add_func("/window/compare", test_compare);
    g_test_add_func("/window/diff-flame", test_diff_flame);
    g_test_add_func("/window/real-capture", test_real_capture);
    g_test_add_func("/window/wrong-files", test_wrong_files);
    g_test_add_func("/window/open-folder", test_open_folder);
    g_test_add_func("/window/cancel", test_cancel);
    return g_test_run();
}

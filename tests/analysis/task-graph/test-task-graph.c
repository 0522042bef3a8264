/* Gathering, folding and placing a frame's tasks, against graphs that were worked out by hand. */
#include "why-plan.h"
#include "why-slack.h"
#include "why-task-chart.h"

#include <math.h>

/* A frame that waits for all its tasks. They run in turn on one worker, for 2 us each. */
typedef struct {
    GString *script;
    int count;
} Frame;

static int add(Frame *frame, const char *name)
{
    frame->script = frame->script ? frame->script : g_string_new(NULL);
    frame->count++;
    why_plan_add_task(frame->script, frame->count, name, 0, 2, 2 * frame->count, 2);
    return frame->count;
}

static int needs(Frame *frame, int task, int prerequisite)
{
    g_string_append_printf(frame->script, "0 1 task.depends id=%d on=%d;", task, prerequisite);
    return task;
}

static WhyCapture *load(Frame *frame)
{
    g_autoptr(GString) script = frame->script;
    const int end = 2 * frame->count + 2;
    g_string_append(script, "0 1 frame.begin; 0 1 wait.begin tasks=[1");
    for (int task = 2; task <= frame->count; task++)
        g_string_append_printf(script, ",%d", task);
    g_string_append_printf(script, "]; %d 1 wait.end; %d 1 frame.end;", end, end);
    return why_script_load(script->str);
}

/* Names without digits, which would count as one name. */
static WhyShortText name_of(int number)
{
    return (WhyShortText){{'N', (char)('a' + number / 676), (char)('a' + number / 26 % 26),
                           (char)('a' + number % 26)}};
}

/* Each task is in one node, nodes do not overlap, and no wire passes through one. */
static void assert_sound(const WhyTaskGraph *graph)
{
    const WhyTaskNode *nodes = graph->nodes.at;
    size_t count = 0;
    for (size_t i = 0; i < graph->nodes.len; i++) {
        count += nodes[i].count;
        g_assert_cmpuint(nodes[i].column, <, graph->columns);
        g_assert_true(nodes[i].y > 0 && nodes[i].y < graph->height);
        for (size_t k = 0; k < i; k++)
            g_assert_true(nodes[k].column != nodes[i].column ||
                          fabs(nodes[k].y - nodes[i].y) > WHY_TASK_ROW_HEIGHT - 0.01);
        for (const WhyWire *wire = graph->wires.at;
             wire && wire < graph->wires.at + graph->wires.len; wire++)
            g_assert_true(!wire->ends_in_lane || wire->column[WHY_TO] != nodes[i].column ||
                          fabs(wire->y[WHY_TO] - nodes[i].y) > WHY_TASK_ROW_HEIGHT / 2.0);
    }
    g_assert_cmpuint(count, ==, graph->tasks->members.len);
}

static WhyTaskGraph *make(const WhyCapture *capture, uint32_t frame)
{
    const WhyFrameSeries *series = capture->frame_series.at;
    g_autoptr(WhySlack) slack = why_slack_new(capture, series, NULL, NULL);
    g_autoptr(WhyFrameTasks) tasks =
        why_frame_tasks_new(capture, why_subject_of_frame(&series->frames[frame]), NULL, NULL);
    WhyTaskGraph *graph = why_task_graph_new(tasks, slack, (WhyRefolding){0}, NULL, NULL);
    assert_sound(graph);
    return graph;
}

static uint32_t node_of(const WhyTaskGraph *graph, const char *task)
{
    return why_task_graph_find(graph, why_test_task(graph->tasks->capture, task));
}

static WhyTaskGraph *refold(WhyTaskGraph *old, const char *task, bool unfolds)
{
    WhyTaskGraph *graph = why_task_graph_new(
        old->tasks, NULL, (WhyRefolding){old, node_of(old, task), unfolds}, NULL, NULL);
    assert_sound(graph);
    return graph;
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *join_sorted(GPtrArray *words)
{
    g_ptr_array_sort(words, compare_words);
    g_ptr_array_add(words, NULL);
    char *text = g_strjoinv(", ", (char **)words->pdata);
    g_ptr_array_unref(words);
    return text;
}

/* "1 Animation×4!": the column, the name, the count, and "!" on the path. */
static char *dup_nodes(const WhyTaskGraph *graph)
{
    static const char *const standings[WHY_STANDINGS] = {"", " (earlier)", " (background)"};
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < graph->nodes.len; i++) {
        const WhyTaskNode *node = &graph->nodes.at[i];
        g_autofree char *name = why_task_graph_dup_name(graph, i);
        g_autofree char *count = node->count > 1 ? g_strdup_printf("×%u", node->count) : NULL;
        g_ptr_array_add(words,
                        g_strdup_printf("%u %s%s%s%s", node->column, name, count ? count : "",
                                        node->critical ? "!" : "", standings[node->standing]));
    }
    return join_sorted(words);
}

static char *dup_links(const WhyTaskGraph *graph)
{
    static const char *const kinds[WHY_TASK_LINK_KINDS] = {
        "before", "nests", "awaits", "launches", "then", "leads to", "holds"};
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < graph->links.len; i++) {
        const WhyTaskLink link = graph->links.at[i];
        g_autofree char *from = why_task_graph_dup_name(graph, link.from);
        g_autofree char *to = why_task_graph_dup_name(graph, link.to);
        g_ptr_array_add(words, g_strdup_printf("%s %s %s%s", from, kinds[link.kind], to,
                                               link.critical ? "!" : ""));
    }
    return join_sorted(words);
}

/* Input runs from 9 to 10, Streaming on both workers until 32, Animation until 38 beside Physics
 * until 37, and Submit until 40. */
static void test_held_workers(void)
{
    g_autoptr(WhyCapture) capture = why_plan_load(hitchy_plans, G_N_ELEMENTS(hitchy_plans));
    g_autoptr(WhyTaskGraph) graph = make(capture, 1);
    why_assert_text(dup_nodes(graph),
                    "0 Input!, 0 Streaming×2 (background), 1 Animation!, 1 Physics, 2 Submit!");
    why_assert_text(dup_links(graph),
                    "Animation before Submit!, Input before Animation!, Input before Physics, "
                    "Physics before Submit, Streaming holds Animation!, Streaming holds Physics");
    why_assert_text(why_task_graph_dup_description(graph, node_of(graph, "13")),
                    "Physics\nRan for 5 µs\nQueued for 22 µs\nWorkers were held by Streaming\n"
                    "Slack: 1 µs");
    g_assert_cmpint(graph->nodes.at[node_of(graph, "12")].on_path, ==, US(28));
    g_assert_cmpint(graph->nodes.at[node_of(graph, "15")].ran, ==, US(44));

    const uint32_t input = node_of(graph, "11");
    const uint32_t animation = node_of(graph, "12");
    const uint32_t physics = node_of(graph, "13");
    g_assert_cmpuint(why_task_graph_step(graph, WHY_NONE, 0, 1), ==, input);
    g_assert_cmpuint(why_task_graph_step(graph, input, 1, 0), ==, animation);
    g_assert_cmpuint(why_task_graph_step(graph, input, -1, 0), ==, WHY_NONE);
    g_assert_cmpuint(why_task_graph_step(graph, animation, 0, 1), ==, physics);
    g_assert_cmpuint(why_task_graph_step(graph, physics, 0, 1), ==, WHY_NONE);
    g_assert_cmpuint(why_task_graph_step(graph, physics, 1, 0), ==, node_of(graph, "14"));
}

/* Load, from before the frame, holds worker 2 while Sim is queued. Late is queued as long, but its
 * worker is idle, so nothing is blamed for it. Done has ended before the frame. */
static void test_earlier_tasks(void)
{
    g_autoptr(GString) script = g_string_new(
        "10 1 frame.begin; 11 1 wait.begin tasks=[3,4]; 50 1 wait.end; 50 1 frame.end;");
    why_plan_add_task(script, 1, "Done", 0, 2, 0, 5);
    why_plan_add_task(script, 2, "Load", 0, 2, 5, 35);
    why_plan_add_task(script, 3, "Sim", 10, 2, 40, 10);
    why_plan_add_task(script, 4, "Late", 10, 3, 40, 5);
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    why_assert_text(dup_nodes(graph), "0 Late, 0 Load (earlier), 1 Sim!");
    why_assert_text(dup_links(graph), "Load holds Sim!");
}

/* Parent nests Child, and Next needs Parent. Next waits for Piece, and launches Log for nobody. The
 * frame's thread waits for Next and then launches Submit. */
static void test_kinds_of_link(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(
        "0 1 frame.begin; 0 1 task.launched id=1 name=Parent; 0 1 task.launched id=3 name=Next;"
        "0 1 task.depends id=3 on=1; 1 1 wait.begin tasks=[3];"
        "1 2 task.started id=1; 2 2 task.launched id=2 name=Child; 2 2 task.depends id=1 on=2;"
        "4 2 task.finished id=1; 3 3 task.started id=2; 9 3 task.completed id=2;"
        "9 3 task.completed id=1; 10 2 task.started id=3; 11 2 task.launched id=4 name=Piece;"
        "12 2 wait.begin tasks=[4]; 12 3 task.started id=4; 15 3 task.completed id=4;"
        "16 2 wait.end; 17 2 task.launched id=5 name=Log; 18 2 task.completed id=3;"
        "17 3 task.started id=5; 19 3 task.completed id=5; 19 1 wait.end;"
        "20 1 task.launched id=6 name=Submit; 21 1 wait.begin tasks=[6]; 21 2 task.started id=6;"
        "95 2 task.completed id=6; 96 1 wait.end; 96 1 frame.end;");
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    why_assert_text(dup_nodes(graph),
                    "0 Parent!, 1 Child!, 2 Next!, 3 Log (background), 3 Piece!, 4 Submit!");
    why_assert_text(dup_links(graph), "Next awaits Piece!, Next launches Log, Next then Submit!, "
                                      "Parent before Next!, Parent nests Child!");
    /* Two links pass a column each. */
    g_assert_cmpuint(graph->wires.len, ==, 7);
}

/* Each task needs all before it. The second A stays apart from the first, as B lies between. */
static void test_implied_links(void)
{
    Frame frame = {0};
    for (int i = 0; i < 4; i++)
        for (int task = add(&frame, (const char *[]){"A", "B", "A", "C"}[i]), k = 1; k < task; k++)
            needs(&frame, task, k);
    g_autoptr(WhyCapture) capture = load(&frame);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    why_assert_text(dup_nodes(graph), "0 A!, 1 B!, 2 A!, 3 C!");
    why_assert_text(dup_links(graph), "A before B!, A before C!, B before A!");
}

/* 2,000 tasks: a root, 400 pairs side by side, 99 rounds of nine and one, a chain of 208, an end.
 */
static void test_repeats(void)
{
    Frame frame = {0};
    const int root = add(&frame, "Root");
    for (int i = 0; i < 400; i++) {
        const int read = needs(&frame, add(&frame, "Read"), root);
        needs(&frame, add(&frame, "Decode"), read);
    }
    int last = root;
    for (int round = 0; round < 99; round++) {
        for (int i = 0; i < 9; i++)
            needs(&frame, add(&frame, "Solve"), last);
        last = add(&frame, "Sync");
        for (int i = 1; i <= 9; i++)
            needs(&frame, last, last - i);
    }
    for (int i = 0; i < 208; i++)
        last = needs(&frame, add(&frame, "Step"), last);
    needs(&frame, needs(&frame, add(&frame, "End"), last), 3);
    g_assert_cmpint(frame.count, ==, 2000);
    g_autoptr(WhyCapture) capture = load(&frame);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    /* The first round stands out, as it is queued on the path behind all the pairs. */
    const char *folded = "0 Root!, 1 Read×400, 1 Solve×9!, 2 Decode×400, 2 Solve and Sync×981!, "
                         "3 Step×208!, 4 End!";
    why_assert_text(dup_nodes(graph), folded);
    g_assert_cmpuint(graph->links.len, ==, 7);

    /* The tasks are alike, so the first 64 come out, and then the next. */
    g_autoptr(WhyTaskGraph) opened = refold(graph, "2", true);
    g_assert_cmpuint(opened->nodes.len, ==, 7 + 64);
    g_assert_cmpuint(opened->nodes.at[node_of(opened, "128")].count, ==, 1);
    g_assert_cmpuint(opened->nodes.at[node_of(opened, "130")].count, ==, 400 - 64);
    g_autoptr(WhyTaskGraph) wider = refold(opened, "130", true);
    g_assert_cmpuint(wider->nodes.len, ==, 7 + 128);
    g_autoptr(WhyTaskGraph) closed = refold(wider, "2", false);
    why_assert_text(dup_nodes(closed), folded);
}

/* A and B take turns for 100 tasks. The 51st takes half the time, and so is shown. */
static void test_slow_round(void)
{
    g_autoptr(GString) script = g_string_new(
        "0 1 frame.begin; 0 1 wait.begin tasks=[100]; 400 1 wait.end; 400 1 frame.end;");
    for (int task = 1; task <= 100; task++) {
        why_plan_add_task(script, task, task % 2 ? "A" : "B", 0, 2,
                          2 * (task - 1) + (task > 51 ? 200 : 0), task == 51 ? 202 : 2);
        if (task > 1)
            g_string_append_printf(script, "0 1 task.depends id=%d on=%d;", task, task - 1);
    }
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    why_assert_text(dup_nodes(graph), "0 A and B×50!, 1 A!, 2 B and A×49!");
}

/* A fan of 1,998 names. Its root and join keep their nodes, as do the last task, which is on the
 * path, and the first. */
static void test_many_names(void)
{
    Frame frame = {0};
    const int root = add(&frame, "Root");
    for (int i = 0; i < 1998; i++)
        needs(&frame, add(&frame, name_of(i).text), root);
    const int join = add(&frame, "Join");
    for (int task = root + 1; task < join; task++)
        needs(&frame, join, task);
    g_autoptr(WhyCapture) capture = load(&frame);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    const char *folded = "0 Root!, 1 Naaa, 1 Ncyv!, 1 Various×1996, 2 Join!";
    why_assert_text(dup_nodes(graph), folded);
    g_autoptr(WhyTaskGraph) opened = refold(graph, "3", true);
    g_assert_cmpuint(opened->nodes.len, ==, 5 + 12);
    g_autoptr(WhyTaskGraph) closed = refold(opened, "3", false);
    why_assert_text(dup_nodes(closed), folded);

    /* Every node can be brought into sight and hit, and fitting shows them all. */
    WhyPalette palette;
    why_palette_init(&palette, (WhyStyle){0});
    WhyTaskChart chart = {opened, &palette, WHY_NONE, WHY_NONE, 250, 300, .scale = 1};
    for (int legibly = 0; legibly < 2; legibly++) {
        why_task_chart_fit(&chart, legibly);
        for (uint32_t i = 0; i < opened->nodes.len; i++) {
            if (legibly)
                why_task_chart_reveal(&chart, i);
            const WhyBox box =
                why_task_chart_place(&chart, opened->nodes.at[i].column, opened->nodes.at[i].y);
            g_assert_cmpuint(why_task_chart_hit(&chart, box.left, box.top), ==, i);
            g_assert_cmpuint(why_task_chart_hit(&chart, box.right - 1, box.bottom - 1), ==, i);
        }
    }
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    why_task_chart_reveal(&chart, node_of(opened, "2000"));
    why_task_chart_layout(&chart, list);
    g_assert_nonnull(memmem(list->text.at, list->text.len, "Join", 5));
    g_assert_null(memmem(list->text.at, list->text.len, "Root", 5));
}

/* 2,000 names with random prerequisites. At most 14 keep their nodes, with a node of others before,
 * between and after them. Without cycles, every link leads to the right. */
static void test_tangle(const void *has_cycles)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    Frame frame = {0};
    for (int i = 0; i < 2000; i++) {
        const int task = add(&frame, name_of(i).text);
        for (int k = 0; k < 3 && i > 0; k++)
            needs(&frame, task, g_rand_int_range(random, 1, has_cycles ? 2001 : task));
    }
    g_autoptr(WhyCapture) capture = load(&frame);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    g_assert_cmpuint(graph->nodes.len, <=, 2 * 14 + 1);
    for (size_t i = 0; !has_cycles && i < graph->links.len; i++)
        g_assert_cmpuint(graph->nodes.at[graph->links.at[i].from].column, <,
                         graph->nodes.at[graph->links.at[i].to].column);
}

/* In a chain whose every other task is from earlier, those cannot be kept apart. */
static void test_mixed_standings(void)
{
    g_autoptr(GString) script = g_string_new("1 1 frame.begin; 500 1 frame.end;");
    for (int task = 1; task <= 200; task++) {
        why_plan_add_task(script, task, "Step", task % 2, 2, 2 * task, 2);
        if (task > 1)
            g_string_append_printf(script, "1 1 task.depends id=%d on=%d;", task, task - 1);
    }
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    g_assert_cmpuint(graph->nodes.len, <=, 2 * 14 + 1);
}

static bool draws(const WhyTaskChart *chart, const char *text)
{
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    why_task_chart_layout(chart, list);
    for (size_t i = 0; i < list->shapes.len; i++)
        if (list->shapes.at[i].kind == WHY_SHAPE_TEXT &&
            strcmp((const char *)list->text.at + list->shapes.at[i].text, text) == 0)
            return true;
    return false;
}

static WhyTaskChart make_chart(const WhyTaskGraph *graph, int width)
{
    static WhyPalette palette;
    why_palette_init(&palette, (WhyStyle){0});
    WhyTaskChart chart = {graph, &palette, WHY_NONE, WHY_NONE, width, 500, .scale = 1};
    why_task_chart_fit(&chart, true);
    return chart;
}

/* The thread works until 10, waits for Cull until 20 and for the GPU until 88, works for 2, waits
 * for Submit until 98, and works for 2 more. Cull could end 68 later. */
static WhyCapture *load_gpu_bound(void)
{
    g_autoptr(GString) script = g_string_new(
        "0 1 frame.begin; 0 1 Tick dur=10; 10 1 wait.begin tasks=[1]; 20 1 wait.end;"
        "20 1 wait.begin queue=7 value=1; 88 1 wait.end; 90 1 wait.begin tasks=[2]; 98 1 wait.end;"
        "100 1 frame.end; 0 7 gpu.begin submitted=0 by=1; 0 7 Shadows dur=80; 80 7 Light dur=8;"
        "88 7 gpu.end; 1 7 gpu.signal value=1;");
    why_plan_add_task(script, 1, "Cull", 10, 2, 10, 10);
    why_plan_add_task(script, 2, "Submit", 90, 2, 90, 8);
    return why_script_load(script->str);
}

static void test_interludes(void)
{
    g_autoptr(WhyCapture) capture = load_gpu_bound();
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    why_assert_text(dup_nodes(graph), "0 Work on Thread 1!, 1 Cull!, 2 GPU wait!, 3 Submit!");
    why_assert_text(
        dup_links(graph),
        "Cull leads to GPU wait!, GPU wait leads to Submit!, Work on Thread 1 leads to Cull!");
    WhyTime on_path = 0;
    for (size_t i = 0; i < graph->nodes.len; i++)
        on_path += graph->nodes.at[i].on_path;
    g_assert_cmpint(on_path, ==, US(100));

    const uint32_t work = why_task_graph_step(graph, node_of(graph, "1"), -1, 0);
    const uint32_t wait = why_task_graph_step(graph, node_of(graph, "1"), 1, 0);
    why_assert_text(why_task_graph_dup_description(graph, work),
                    "Work on Thread 1\nOn the critical path for 14 µs, in no task\n"
                    "Of that, 4 µs came in short bits at other times\nLongest part: Tick, for 10 "
                    "µs on Thread 1");
    g_autofree char *of_wait = why_task_graph_dup_description(graph, wait);
    why_assert_contains(of_wait, "for 68 µs, in no task\nLongest part: Shadows, for 60 µs");
    g_assert_cmpuint(
        why_task_graph_find_interlude(graph, why_task_graph_get_segment(graph, wait)->slice), ==,
        wait);

    g_autoptr(WhyUsual) usual = why_usual_new(capture, capture->frame_series.at, NULL, NULL);
    const WhyQuestion question = why_question_of_frame(capture->frame_series.at, 0);
    g_autoptr(WhyExplanation) explanation =
        why_explanation_new(capture, &question, usual, NULL, NULL);
    g_autoptr(WhySpotlight) spotlight = why_spotlight_new(explanation, NULL, NULL);
    WhyTaskChart chart = make_chart(graph, 1000);
    why_task_chart_mark(&chart, spotlight);
    why_assert_contains(why_task_chart_get_mark(&chart, wait), "Shadows");
    g_assert_null(why_task_chart_get_mark(&chart, node_of(graph, "2")));
    g_assert_true(draws(&chart, why_task_chart_get_mark(&chart, wait)));

    g_autofree char *of_cull = why_task_graph_dup_description(graph, node_of(graph, "1"));
    why_assert_contains(of_cull, "Slack: 68 µs\nIt could grow by this much");
    g_assert_false(draws(&chart, "slack 68 µs"));
}

/* Upload runs from 0 to 100, and waits for the GPU from 10 to 90. */
static void test_interlude_in_task(void)
{
    g_autoptr(GString) script = g_string_new(
        "0 1 frame.begin; 0 1 wait.begin tasks=[1]; 100 1 wait.end; 100 1 frame.end;"
        "0 1 task.launched id=1 name=Upload; 0 2 task.started id=1; 10 2 wait.begin queue=7 "
        "value=1;"
        "90 2 wait.end; 100 2 task.completed id=1;"
        "5 7 gpu.begin submitted=5 by=2; 5 7 Copy dur=85; 90 7 gpu.end; 6 7 gpu.signal value=1;");
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    why_assert_text(dup_links(graph), "Upload awaits GPU wait!");
}

/* First and Last share a worker. Last is launched at 0, but the thread only waits for it from 1. */
static void test_off_path_without_slack(void)
{
    g_autoptr(GString) script =
        g_string_new("0 1 frame.begin; 1 1 wait.begin tasks=[1,2]; 40 1 wait.end; 40 1 frame.end;");
    why_plan_add_task(script, 1, "First", 0, 2, 0, 30);
    why_plan_add_task(script, 2, "Last", 0, 2, 30, 10);
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    const WhyTaskChart chart = make_chart(graph, 1000);
    g_assert_true(draws(&chart, "must not grow"));
    g_autofree char *first = why_task_graph_dup_description(graph, node_of(graph, "1"));
    why_assert_contains(first, "or its worker");
    g_autofree char *last = why_task_graph_dup_description(graph, node_of(graph, "2"));
    why_assert_contains(
        last, "Queued for 30 µs\nOn the critical path for 39 µs\nThe path counts 29 µs as queued");
}

static WhyCapture *load_chain(int length)
{
    Frame frame = {0};
    for (int task = 1; task <= length; task++) {
        add(&frame, name_of(task).text);
        if (task > 1)
            needs(&frame, task, task - 1);
    }
    return load(&frame);
}

static void test_opens_whole(void)
{
    g_autoptr(WhyCapture) capture = load_chain(7);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    const WhyTaskChart chart = make_chart(graph, 930);
    g_assert_cmpuint(graph->columns, >=, 7);
    g_assert_cmpint(why_task_chart_place(&chart, graph->columns - 1, 0).right, <=, 930);
}

/* A small window shows a few of 20 nodes. The picture has room for each to be 150 pixels wide. */
static void test_picture_is_whole(void)
{
    g_autoptr(WhyCapture) capture = load_chain(20);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    const WhyTaskChart chart = make_chart(graph, 400);
    g_autoptr(GBytes) png = why_task_chart_make_picture(
        &(WhyPicture){WHY_PICTURE_PNG, "game", .sentence = "Late."}, chart, "Frame 0", NULL);
    /* The header has the width and the height after 16 bytes. */
    uint32_t size[2];
    memcpy(size, (const char *)g_bytes_get_data(png, NULL) + 16, sizeof size);
    g_assert_cmpuint(GUINT32_FROM_BE(size[0]), >, 3000);
    g_assert_cmpuint(GUINT32_FROM_BE(size[1]), <, 400);
    g_autoptr(GBytes) svg = why_task_chart_make_picture(
        &(WhyPicture){WHY_PICTURE_SVG, .title = "game"}, chart, "Frame 0", NULL);
    g_assert_nonnull(memmem(g_bytes_get_data(svg, NULL), g_bytes_get_size(svg), "</svg>", 6));
}

static void test_no_tasks(void)
{
    g_autoptr(GString) script = g_string_new("10 1 frame.begin; 20 1 frame.end;");
    why_plan_add_task(script, 1, "Done", 0, 2, 0, 5);
    g_autoptr(WhyCapture) capture = why_script_load(script->str);
    g_autoptr(WhyTaskGraph) graph = make(capture, 0);
    g_assert_cmpuint(graph->nodes.len, ==, 0);
    g_assert_cmpuint(why_task_graph_step(graph, WHY_NONE, 1, 0), ==, WHY_NONE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/task-graph/held-workers", test_held_workers);
    g_test_add_func("/task-graph/earlier-tasks", test_earlier_tasks);
    g_test_add_func("/task-graph/kinds-of-link", test_kinds_of_link);
    g_test_add_func("/task-graph/implied-links", test_implied_links);
    g_test_add_func("/task-graph/repeats", test_repeats);
    g_test_add_func("/task-graph/slow-round", test_slow_round);
    g_test_add_func("/task-graph/many-names", test_many_names);
    g_test_add_data_func("/task-graph/tangle", NULL, test_tangle);
    g_test_add_data_func("/task-graph/cycles", "cycles", test_tangle);
    g_test_add_func("/task-graph/mixed-standings", test_mixed_standings);
    g_test_add_func("/task-graph/interludes", test_interludes);
    g_test_add_func("/task-graph/interlude-in-task", test_interlude_in_task);
    g_test_add_func("/task-graph/off-path-without-slack", test_off_path_without_slack);
    g_test_add_func("/task-graph/opens-whole", test_opens_whole);
    g_test_add_func("/task-graph/picture-is-whole", test_picture_is_whole);
    g_test_add_func("/task-graph/no-tasks", test_no_tasks);
    return g_test_run();
}

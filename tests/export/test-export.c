/* The export of tiny traces, read with json-glib and compared with what was written by hand. */
#include "why-run.h"
#include "why-test.h"

#include "why-tasks.h"
#include "why-trace-export.h"

#include <locale.h>

#define MICROSECONDS(from, to) ((WhyScope){.range = {(from)*WHY_MICROSECOND, (to)*WHY_MICROSECOND}})
#define TASK(name, ts, tid, args)                                                                  \
    "{'ph':'i','cat':'whylate','name':'" name "','ts':" #ts ",'pid':1,'tid':" #tid                 \
    ",'args':{" args "}},"

static WhyExportSummary summary;

static char *dup_export(const WhyCapture *capture, WhyScope scope)
{
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    g_assert_true(why_export_trace(capture, &scope, out, &summary, NULL, NULL));
    g_assert_cmpint(g_output_stream_write(out, "", 1, NULL, NULL), ==, 1);
    g_assert_true(g_output_stream_close(out, NULL, NULL));
    return g_memory_output_stream_steal_data(G_MEMORY_OUTPUT_STREAM(out));
}

static WhyCapture *reload(const char *json)
{
    WhyCapture *capture = why_test_try_bytes(json, strlen(json), NULL, NULL);
    g_assert_nonnull(capture);
    return capture;
}

/* A line for each event of those phases, with the values of those of the keys that it has. */
static char *dup_events(const char *json, const char *phases, const char *keys)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) root = json_from_string(json, &error);
    g_assert_no_error(error);
    JsonArray *events = json_object_get_array_member(json_node_get_object(root), "traceEvents");
    g_auto(GStrv) wanted = g_strsplit(keys, " ", -1);
    GString *lines = g_string_new(NULL);
    for (unsigned i = 0; i < json_array_get_length(events); i++) {
        JsonObject *event = json_array_get_object_element(events, i);
        if (!strstr(phases, json_object_get_string_member(event, "ph")))
            continue;
        for (char **key = wanted; *key; key++) {
            JsonNode *member = json_object_get_member(event, *key);
            g_autofree char *value = member ? json_to_string(member, FALSE) : NULL;
            if (value)
                g_string_append_printf(lines, "%s%s", key == wanted ? "" : " ", value);
        }
        g_string_append_c(lines, '\n');
    }
    g_string_replace(lines, "\"", "", 0);
    return g_string_free(lines, FALSE);
}

static void test_range(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(
        "[{'ph':'X','name':'before','ts':0,'dur':10,'pid':1,'tid':2},"
        "{'ph':'X','name':'crosses','cat':'a,b','ts':10,'dur':15.5,'tdur':3,'pid':1,'tid':2},"
        "{'ph':'X','name':'early child','ts':11,'dur':1,'pid':1,'tid':2},"
        "{'ph':'i','name':'tick','ts':21,'pid':1,'tid':2},"
        "{'ph':'B','name':'open','ts':28,'pid':1,'tid':2},"
        "{'ph':'X','name':'after','ts':30,'dur':5,'pid':1,'tid':2},"
        "{'ph':'b','name':'load','id':9,'ts':5,'pid':1,'tid':2},"
        "{'ph':'e','name':'load','id':9,'ts':40,'pid':1,'tid':2},"
        "{'ph':'C','name':'heap','ts':1,'pid':1,'args':{'used':1}},"
        "{'ph':'C','name':'heap','ts':2,'pid':1,'args':{'used':2.5}},"
        "{'ph':'C','name':'heap','ts':22,'pid':1,'args':{'used':3}},"
        "{'ph':'C','name':'heap','ts':31,'pid':1,'args':{'used':4}}]");
    g_autofree char *json = dup_export(capture, MICROSECONDS(20, 30));
    why_assert_text(dup_events(json, "XBEIbe", "ph name ts dur tdur cat"),
                    "X crosses 10 15.5 3 a,b\nI tick 21 \nB open 28 \nb load 5 \ne load 40 \n");
    why_assert_text(dup_events(json, "C", "name ts args"),
                    "heap used 20 {:2.5}\nheap used 22 {:3}\n");
    why_assert_text(why_export_summary_dup_sentence(&summary),
                    "Exported 4 slices, 2 counter values.");

    g_free(dup_export(capture, MICROSECONDS(100, 200)));
    g_assert_true(why_export_summary_is_empty(&summary));
}

static void test_numbers(void)
{
    g_autoptr(WhyCapture) capture =
        why_test_load("[{'ph':'X','name':'a','ts':1712195495406752.797,'dur':0.001,'args':{'big':"
                      "18446744073709551615,'low':-9223372036854775808,'real':1.50e-3,'odd':01.5,"
                      "'deep':{'list':[1,[],{'k':null},true],'none':{}}}},"
                      "{'ph':'C','name':'c','ts':1712195495406753.05,'args':{'v':1234.5}}]");
    g_autofree char *json = dup_export(capture, WHY_SCOPE_EVERYTHING);
    why_assert_contains(json, "\"baseTimeNanoseconds\":1712195495000000000,");
    g_autofree char *slice = why_test_dup_json(
        "'ts':406752.797,'dur':0.001,'cat':'','name':'a','args':{'big':18446744073709551615,"
        "'low':-9223372036854775808,'real':1.50e-3,'odd':'01.5',"
        "'deep':{'list':[1,[],{'k':null},true],'none':{}}}}");
    why_assert_contains(json, slice);
    why_assert_contains(json, "\"ts\":406753.05,");
    why_assert_contains(json, "{\"\":1234.5}");

    g_autoptr(WhyCapture) negative = why_test_load("[{'ph':'i','name':'a','ts':-0.02}]");
    g_autofree char *negative_json = dup_export(negative, WHY_SCOPE_EVERYTHING);
    why_assert_contains(negative_json, "\"ts\":-0.02,");
}

static void test_decimal_comma(void)
{
    why_test_use_german(LC_NUMERIC);
    test_numbers();
}

static void test_hostile_names(void)
{
#define HOSTILE "<b>%n%s \\'q\\' \\\\ \\n\\t\\u0001\\u007f\\u0085 =1+1 é"
    static const char name[] = "<b>%n%s \"q\" \\ \n\t\x01\x7f\xc2\x85 =1+1 é";
    g_autoptr(WhyCapture) capture = why_test_load(
        "[{'ph':'X','name':'" HOSTILE "','cat':'" HOSTILE "','ts':0,'dur':1,'pid':'" HOSTILE
        "','tid':'" HOSTILE "','args':{'" HOSTILE "':'" HOSTILE "'}}]");
    g_autofree char *json = dup_export(capture, WHY_SCOPE_EVERYTHING);
    for (const char *c = json; *c; c++)
        g_assert_true(*c == '\n' || !g_ascii_iscntrl(*c));
    g_autoptr(JsonNode) root = json_from_string(json, NULL);
    JsonObject *event = json_array_get_object_element(
        json_object_get_array_member(json_node_get_object(root), "traceEvents"), 0);
    g_assert_cmpstr(json_object_get_string_member(event, "name"), ==, name);
    g_assert_cmpstr(json_object_get_string_member(event, "cat"), ==, name);
    g_assert_cmpstr(
        json_object_get_string_member(json_object_get_object_member(event, "args"), name), ==,
        name);
    why_assert_text(dup_events(json, "X", "pid tid"), "1000000000 1000000000\n");
    g_autoptr(WhyCapture) again = reload(json);
    g_assert_cmpstr(why_track_name(again, 0), ==, name);
    g_assert_cmpstr(why_capture_text(again, again->groups.at[0].name), ==, name);
}

static void test_slices_of_no_length(void)
{
    g_autoptr(WhyCapture) capture =
        why_test_load("[{'ph':'B','name':'outer','ts':0},{'ph':'B','name':'last','ts':5},"
                      "{'ph':'B','name':'inner','ts':5},{'ph':'E','ts':5},{'ph':'E','ts':5},"
                      "{'ph':'E','ts':5},{'ph':'B','name':'next','ts':5},{'ph':'E','ts':9}]");
    g_autofree char *json = dup_export(capture, WHY_SCOPE_EVERYTHING);
    why_assert_text(dup_events(json, "XBE", "ph name"),
                    "B outer\nB last\nB inner\nE inner\nE last\nE outer\nX next\n");
}

static void test_flows(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(
        "[{'ph':'X','name':'sender','ts':0,'dur':2,'tid':1},"
        "{'ph':'X','name':'unrelated','ts':3,'dur':2,'tid':1},"
        "{'ph':'X','name':'middle','ts':10,'dur':5,'tid':2},"
        "{'ph':'X','name':'later','ts':30,'dur':5,'tid':1},"
        "{'ph':'s','name':'in','id':1,'ts':1,'tid':1},{'ph':'f','name':'in','id':1,'ts':9,'tid':2},"
        "{'ph':'s','name':'out','id':2,'ts':12,'tid':2},"
        "{'ph':'f','name':'out','id':2,'ts':30,'tid':1}]");
    g_autofree char *json = dup_export(capture, MICROSECONDS(8, 20));
    why_assert_text(dup_events(json, "Xsf", "ph name ts tid"),
                    "X sender 0 1\nX middle 10 2\ns in 1 1\nf in 10 2\n");
    why_assert_text(
        why_export_summary_dup_sentence(&summary),
        "Exported 2 slices, 1 flow. Left out for reaching beyond the selection: 1 link.");

    const bool second_only[] = {false, true};
    g_autoptr(GBytes) tracks = g_bytes_new(second_only, sizeof second_only);
    g_autofree char *one_track = dup_export(capture, (WhyScope){WHY_RANGE_ALL, tracks, false});
    why_assert_text(dup_events(one_track, "Xsf", "name"), "middle\n");
    g_assert_cmpuint(summary.of[WHY_CUT_LINKS], ==, 2);
}

/* clang-format off */
/* C needs B, which needs A. */
static const char chain[] = "["
    TASK("task.launched", 0, 1, "'id':1,'name':'A'")
    TASK("task.started", 1, 2, "'id':1")
    TASK("task.completed", 4, 2, "'id':1")
    TASK("task.launched", 2, 1, "'id':2,'name':'B'")
    TASK("task.depends", 2, 1, "'id':2,'on':1")
    TASK("task.started", 5, 2, "'id':2")
    TASK("task.completed", 7, 2, "'id':2")
    TASK("task.launched", 6, 1, "'id':3,'name':'C','size':64,'pinned':true")
    TASK("task.depends", 6, 1, "'id':3,'on':2")
    TASK("wait.begin", 8, 1, "'tasks':[3]")
    TASK("task.started", 10, 2, "'id':3")
    TASK("task.completed", 20, 2, "'id':3")
    TASK("wait.end", 21, 1, "")
    "]";
/* clang-format on */

/* The recording's last event is on a thread that is left out. */
static void test_unfinished_frame(void)
{
    static const char trace[] = "[" TASK("frame.begin", 0, 1, "") TASK("frame.end", 10, 1, "")
        TASK("frame.begin", 10, 1, "") "{'ph':'X','name':'a','ts':0,'dur':5,'pid':1,'tid':1},"
                                       "{'ph':'X','name':'b','ts':80,'dur':20,'pid':1,'tid':2}]";
    const WhyOutcome outcome = why_run_cli("export - -o - --track 'Thread 1'", trace);
    g_autoptr(WhyCapture) again = reload(outcome.out);
    const WhyFrameSeries *series = &again->frame_series.at[0];
    g_assert_cmpuint(series->len, ==, 2);
    g_assert_cmpint(series->frames[1].status, ==, WHY_FRAME_UNFINISHED);
    g_assert_cmpint(why_frame_duration(&series->frames[1]), ==, 90 * WHY_MICROSECOND);
}

static void test_tasks(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(chain);
    g_autofree char *json = dup_export(capture, MICROSECONDS(12, 13));
    /* B's scheduling is stated, as A is no longer there to tell it. */
    why_assert_text(dup_events(json, "I", "name ts tid args"),
                    "task.launched 2 1 {id:2,name:B}\n"
                    "task.scheduled 4 1 {id:2}\n"
                    "task.started 5 2 {id:2}\n"
                    "task.completed 7 2 {id:2}\n"
                    "task.depends 6 1 {id:3,on:2}\n"
                    "task.launched 6 1 {id:3,name:C,size:64,pinned:true}\n"
                    "task.started 10 2 {id:3}\n"
                    "task.completed 20 2 {id:3}\n"
                    "wait.begin 8 1 {tasks:[3]}\n"
                    "wait.end 21 1 {}\n");
    why_assert_text(dup_events(json, "X", "name ts dur cat"),
                    "B 5 2 whylate.task\nC 10 10 whylate.task\n");
    g_assert_cmpuint(summary.of[WHY_EXPORTED_TASKS], ==, 2);
    g_assert_cmpuint(summary.of[WHY_CUT_LINKS], ==, 1);

    g_autoptr(WhyCapture) again = reload(json);
    g_autofree char *twice = dup_export(again, WHY_SCOPE_EVERYTHING);
    why_assert_text(dup_events(twice, "X", "name"), "B\nC\n");
}

static WhyCapture *load_twice(const char *quoted)
{
    g_autofree char *json = why_test_dup_json(quoted);
    g_autoptr(GInputStream) a = g_memory_input_stream_new_from_data(json, -1, NULL);
    g_autoptr(GInputStream) b = g_memory_input_stream_new_from_data(json, -1, NULL);
    const WhyInput inputs[] = {{.stream = a, .name = "a"},
                               {.stream = b, .name = "b", .offset = WHY_MILLISECOND}};
    return why_load(inputs, G_N_ELEMENTS(inputs), NULL, NULL, NULL);
}

static void test_several_captures(void)
{
    g_autoptr(WhyCapture) capture = load_twice(chain);
    g_autofree char *json = dup_export(capture, WHY_SCOPE_EVERYTHING);
    g_autoptr(WhyCapture) again = reload(json);
    g_assert_cmpuint(again->counts.processes, ==, 2);
    g_assert_cmpuint(again->tasks.list.len, ==, 6);
    const WhyTaskId later = why_task_find(again, "2:3", 1006 * WHY_MICROSECOND);
    g_assert_cmpuint(later, !=, WHY_NONE);
    g_assert_cmpuint(why_task_blocker(again, later, WHY_PREREQUISITES), ==,
                     why_task_find(again, "2:2", 1002 * WHY_MICROSECOND));
}

/* Both ranks use one correlation id, and the second's kernel must not go to the first's call. */
static void test_several_ranks(void)
{
    g_autoptr(WhyCapture) capture =
        load_twice("[{'ph':'X','cat':'cuda_runtime','name':'launch','ts':0,'dur':2,'pid':9,'tid':9,"
                   "'args':{'correlation':5}},"
                   "{'ph':'X','cat':'kernel','name':'add','ts':4,'dur':3,'pid':0,'tid':7,"
                   "'args':{'correlation':5,'stream':7}}]");
    g_autofree char *json = dup_export(capture, WHY_SCOPE_EVERYTHING);
    g_assert_cmpuint(summary.of[WHY_LOST_GPU_LINKS], ==, 1);
    g_autoptr(WhyCapture) again = reload(json);
    g_assert_cmpuint(again->queues.len, ==, 2);
    g_assert_cmpuint(again->edges.len, ==, 2);
    for (uint32_t i = 0; i < 2; i++) {
        const WhyQueue *queue = again->tracks.at[again->queues.at[i]].queue;
        g_assert_cmpuint(queue->work.len, ==, 1);
        g_assert_cmpint(queue->work.at[0].submitted, ==, i * WHY_MILLISECOND);
        g_assert_cmpint(why_edge_delay(&again->edges.at[i]), ==, 4 * WHY_MICROSECOND);
    }
}

static void test_thread_states(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(
        "# tracer: nop\n"
        "  a-1 [000] d..2 1.000000: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 "
        "prev_state=S ==> next_comm=b next_pid=2 next_prio=120\n"
        "  b-2 [000] d..2 1.000010: sched_waking: comm=a pid=1 prio=120 target_cpu=000\n"
        "  b-2 [000] d..2 1.000020: sched_switch: prev_comm=b prev_pid=2 prev_prio=120 "
        "prev_state=S ==> next_comm=a next_pid=1 next_prio=120\n");
    g_autofree char *json = dup_export(capture, MICROSECONDS(2, 10));
    g_autofree char *states = dup_events(json, "X", "name ts dur");
    why_assert_contains(states, "Sleeping 1000000 10\n");
    why_assert_contains(states, "Running 1000000 20\n");
    why_assert_text(
        why_export_summary_dup_sentence(&summary),
        "Written as ordinary slices: 3 thread states. The format cannot hold 1 wake-up.");
}

static void *cancel_on_growth(void *block, size_t size)
{
    g_cancellable_cancel(g_cancellable_get_current());
    return g_realloc(block, size);
}

static void test_failures(void)
{
    g_autoptr(WhyCapture) capture = why_test_load_path(
        g_test_get_filename(G_TEST_DIST, "..", "data", "samples", "example-game.json.zst", NULL));
    const size_t room = 200000;
    g_autoptr(GOutputStream) small = g_memory_output_stream_new(g_malloc(room), room, NULL, g_free);
    g_autoptr(GError) error = NULL;
    g_assert_false(why_export_trace(capture, &WHY_SCOPE_EVERYTHING, small, NULL, NULL, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
    g_clear_error(&error);

    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GOutputStream) out = g_memory_output_stream_new(NULL, 0, cancel_on_growth, g_free);
    g_cancellable_push_current(cancellable);
    g_assert_false(
        why_export_trace(capture, &WHY_SCOPE_EVERYTHING, out, &summary, cancellable, &error));
    g_cancellable_pop_current(cancellable);
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    /* Of several megabytes, only the first block was written. */
    const size_t written = g_memory_output_stream_get_data_size(G_MEMORY_OUTPUT_STREAM(out));
    g_assert_true(written > 0 && written < room);
    g_assert_cmpuint(summary.of[WHY_EXPORTED_TASKS], ==, 0);
}

G_GNUC_PRINTF(1, 2) static WhyOutcome run(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *arguments = g_strdup_vprintf(format, args);
    va_end(args);
    return why_run_cli(arguments, "[{'ph':'X','name':'step','ts':0,'dur':5},"
                                  "{'ph':'X','name':'step','ts':10,'dur':7}]");
}

static char *dup_contents(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void test_command(void)
{
    const WhyOutcome piped = run("export - -o - --frames step --frame 1");
    g_assert_cmpint(piped.status, ==, 0);
    why_assert_text(dup_events(piped.out, "X", "ts dur"), "10 7\n");
    g_assert_cmpstr(piped.err, ==, "Exported 1 slice.\n");
    g_assert_cmpint(run("export -").status, ==, 2);
    g_assert_cmpint(run("export - -o - --frame 0 --to 1us").status, ==, 2);
    why_assert_contains(run("export - -o /dev/full").err, "could not be written");

    g_autofree char *path = why_test_dup_temp_file("out.png", "old", -1);
    why_assert_contains(run("export - %s -o %s", path, path).err, "overwrite the capture");
    why_assert_contains(run("render - %s -o %s", path, path).err, "overwrite the capture");
    g_autofree char *folder = g_path_get_dirname(path);
    why_assert_contains(run("export %s -o %s", folder, path).err, "overwrite the capture");
    why_assert_contains(run("export - -o %s --from 6us --to 7us", path).err, "nothing to export");
    why_assert_text(dup_contents(path), "old");

    g_assert_cmpint(run("export - -o %s --to 6us", path).status, ==, 0);
    g_autofree char *json = dup_contents(path);
    why_assert_text(dup_events(json, "X", "ts dur"), "0 5\n");
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    g_assert_cmpstr(g_dir_read_name(files), ==, "out.png");
    g_assert_null(g_dir_read_name(files));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/export/range", test_range);
    g_test_add_func("/export/numbers", test_numbers);
    g_test_add_func("/export/decimal-comma", test_decimal_comma);
    g_test_add_func("/export/hostile-names", test_hostile_names);
    g_test_add_func("/export/slices-of-no-length", test_slices_of_no_length);
    g_test_add_func("/export/flows", test_flows);
    g_test_add_func("/export/unfinished-frame", test_unfinished_frame);
    g_test_add_func("/export/tasks", test_tasks);
    g_test_add_func("/export/several-captures", test_several_captures);
    g_test_add_func("/export/several-ranks", test_several_ranks);
    g_test_add_func("/export/thread-states", test_thread_states);
    g_test_add_func("/export/failures", test_failures);
    g_test_add_func("/export/command", test_command);
    return g_test_run();
}

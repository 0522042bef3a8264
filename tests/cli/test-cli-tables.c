/* The CLI's tables of tasks and GPU queues, on a made-up frame that was worked out by hand. */
#include "why-run.h"
#include "why-script.h"

static const char script[] =
    "0 1 frame.begin; 20 1 frame.end;"
    "1 1 task.launched id=1 name=First size=8; 2 2 task.started id=1; 5 2 task.completed id=1;"
    "3 1 task.launched id=2 name=Second pinned=true; 3 1 task.depends id=2 on=1;"
    "3 1 task.depends id=2 on=Old;"
    "0 7 gpu.queue type=~graphics; 0 8 gpu.queue type=~compute index=1;"
    "10 8 gpu.begin submitted=9; 14 8 gpu.end; 10 8 gpu.signal value=1;"
    "11 7 gpu.wait queue=8 value=1; 15 7 gpu.begin submitted=12; 25 7 gpu.end;"
    "15 7 Scene dur=10 draws=2; 16 7 Mesh dur=4 draws=3 dispatches=1 primitives=50 vertices=150;"
    "28 7 Stray dur=2";

static WhyOutcome run(const char *arguments)
{
    g_autofree char *json = why_script_dup_json(script);
    return why_run_cli(arguments, json);
}

static void assert_json(const char *arguments, const char *quoted)
{
    g_autofree char *json = why_script_dup_json(script);
    why_assert_cli_json(arguments, json, quoted);
}

static char *dup_task_ids(const char *options)
{
    g_autofree char *arguments = g_strconcat("table tasks - --format json ", options, NULL);
    g_autoptr(JsonNode) root = json_from_string(run(arguments).out, NULL);
    JsonArray *rows = json_node_get_array(root);
    GString *ids = g_string_new(NULL);
    for (unsigned i = 0; i < json_array_get_length(rows); i++)
        why_test_append_word(
            ids, "%s", json_object_get_string_member(json_array_get_object_element(rows, i), "id"));
    return g_string_free(ids, FALSE);
}

static void test_tasks(void)
{
    assert_json("table tasks - --format json --track 'Thread 2'",
                "[{'id':'1','name':'First','track':1,'track_name':'Thread 2','created_ns':1000,"
                "'launched_ns':1000,'scheduled_ns':1000,'started_ns':2000,'finished_ns':5000,"
                "'completed_ns':5000,'destroyed_ns':null,'prerequisites':[],'subsequents':['2'],"
                "'parents':[],'nested':[],'restored':['created','scheduled','finished'],'size':8,"
                "'pinned':false,'slack_ns':null}]");
    why_assert_contains(run("table tasks - --format csv").out,
                        "\n2,Second,,,3000,3000,,,,,,1 Old,,,,created,0,true,\n");
    why_assert_contains(run("info - --format csv").out, "\ntasks,3\n");
}

static void test_states(void)
{
    why_assert_text(dup_task_ids(""), "Old 1 2");
    why_assert_text(dup_task_ids("--to 2us"), "1");
    why_assert_text(dup_task_ids("--state alive"), "1 2");
    why_assert_text(dup_task_ids("--state launched --from 2us"), "2");
    why_assert_text(dup_task_ids("--state active"), "1");
    why_assert_text(dup_task_ids("--state waiting-for-prerequisites --from 3us"), "2");
    why_assert_text(dup_task_ids("--state queued --from 1us --to 2us"), "1");
    why_assert_text(dup_task_ids("--state executing --from 3us --to 4us"), "1");
    why_assert_text(dup_task_ids("--state waiting-for-nested --from 5us --to 5us"), "");
    why_assert_text(dup_task_ids("--state completed --from 5us"), "1");

    const WhyOutcome unknown = run("table tasks - --state asleep");
    g_assert_cmpint(unknown.status, ==, 2);
    why_assert_contains(unknown.err, "alive, active, launched");
    g_assert_cmpint(run("table gpu - --state queued").status, ==, 2);
}

static void test_edges(void)
{
    const char *out = run("table edges - --format csv").out;
    why_assert_contains(out, "\nfence,3,GPU0-Compute1,14000,,,2,GPU0-Graphics0,14000,,,\n");
    why_assert_contains(out, "\nprerequisite,1,Thread 2,5000,,1,,,,,2,\n");
}

static void test_gpu(void)
{
    assert_json("table gpu - --format json",
                "[{'track':2,'track_name':'GPU0-Graphics0','busy_ns':10000,'wait_ns':3000,"
                "'idle_ns':17000,'draws':5,'dispatches':1,'primitives':50,'vertices':150,"
                "'type':'graphics','gpu':0,'index':0,'source':null},"
                "{'track':3,'track_name':'GPU0-Compute1','busy_ns':4000,'wait_ns':0,"
                "'idle_ns':26000,'draws':0,'dispatches':0,'primitives':0,'vertices':0,"
                "'type':'compute','gpu':0,'index':1,'source':null}]");
    why_assert_contains(run("table gpu - --format csv --from 12us --to 16us").out,
                        "\n2,GPU0-Graphics0,1000,2000,1000,2,0,0,0,graphics,0,0,\n");
    why_assert_contains(run("table frames - --format csv").out, "\n0,0,Thread 1,0,20000,14000,,\n");
}

static void test_passes(void)
{
    g_assert_cmpstr(run("table passes - --format csv").out, ==,
                    "frame,track,track_name,name,depth,count,busy_ns,wait_ns,idle_ns,draws,"
                    "dispatches,primitives,vertices,total_busy_ns,total_wait_ns,total_idle_ns,"
                    "total_draws,total_dispatches,total_primitives,total_vertices,slack_ns\n"
                    "0,2,GPU0-Graphics0,Scene,0,1,6000,0,0,2,0,0,0,10000,0,0,5,1,50,150,\n"
                    "0,2,GPU0-Graphics0,Mesh,1,1,4000,0,0,3,1,50,150,4000,0,0,3,1,50,150,\n"
                    ",2,GPU0-Graphics0,Stray,0,1,0,0,2000,0,0,0,0,0,0,2000,0,0,0,0,\n");
    assert_json("table passes - --format json --track GPU0-Compute1", "[]");
}

static void test_no_log(void)
{
    g_assert_cmpstr(run("table log - --format csv").out, ==,
                    "time_ns,track,track_name,level,category,text,source\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cli-tables/tasks", test_tasks);
    g_test_add_func("/cli-tables/states", test_states);
    g_test_add_func("/cli-tables/edges", test_edges);
    g_test_add_func("/cli-tables/gpu", test_gpu);
    g_test_add_func("/cli-tables/passes", test_passes);
    g_test_add_func("/cli-tables/no-log", test_no_log);
    return g_test_run();
}

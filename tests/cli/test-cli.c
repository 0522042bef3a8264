/* whylate-cli as scripts see it. The keys, flags and statuses here are promises. */
#include "why-run.h"
#include "why-test.h"

#include <cairo.h>

static const char trace[] =
    "[{'ph':'M','name':'thread_name','pid':7,'tid':8,'args':{'name':'Main'}},\n"
    "{'ph':'X','name':'Frame "
    "1','cat':'game','pid':7,'tid':8,'ts':1000,'dur':16.5,'tdur':3},{'ph':'X','name':'Frame "
    "2','pid':7,'tid':8,'ts':1020,'dur':40},\n"
    "{'ph':'X','name':'=1+1,\\'%n\\'\\u001b[2J','pid':7,'tid':9,'ts':1002,'dur':1},{'ph':'C','name'"
    ":'heap','pid':7,'ts':1001,'args':{'MB':0.1}},\n"
    "{'ph':'s','name':'go','id':1,'pid':7,'tid':8,'ts':1001},{'ph':'f','name':'go','id':1,'pid':7,'"
    "tid':9,'ts':1002},\n{'ph':'X','na";

static WhyOutcome run(const char *arguments)
{
    return why_run_cli(arguments, trace);
}

static void assert_json(const char *arguments, const char *quoted)
{
    why_assert_cli_json(arguments, trace, quoted);
}

static void test_info(void)
{
    assert_json(
        "info - --format json --frames Frame",
        "{'format':'chrome-json','origin_ns':'1000000','duration_ns':60000,'series':[],"
        "'frames_origin':'marked','spans':[{'kind':'busiest','name':null,'start_ns':0,'dur_ns':"
        "60000,'track':1,'track_name':'Main'}],"
        "'sources':[{'format':'chrome-json','file':'standard input','label':null,'host':null,"
        "'rank':null,'clock_base_ns':null,'offset_ns':'0','start_ns':0,'end_ns':60000}],"
        "'counts':{'processes':1,'threads':2,'slices':3,'unfinished':0,'async':0,'instants'"
        ":0,'edges':1,'tasks':0,'samples':0,'counter_samples':1,'frames':2,'gpu_queues':0,"
        "'log_lines':0},"
        "'report':[{'kind':'truncated','severity':'lost','count':1,'message':'the file "
        "stops inside an event at line 5, byte 474','places':['line 5, byte 474']}]}");
    g_assert_cmpuint(strrchr(trace, '{') - trace, ==, 474);
    why_assert_contains(run("info -").err,
                        "standard input: warning: the file stops inside an event at line 5");
    why_assert_contains(run("info - --format csv").out, "\nslices,3\n");
}

static void test_tables(void)
{
    assert_json("table tracks - --format json --track Main",
                "[{'track':1,'track_name':'Main','kind':'thread','pid':'7','tid':'8','process_name'"
                ":'Process 7','key':'0/process:7/thread:8','source':null}]");
    assert_json("table slices - --format json --track Main --to 20us",
                "[{'id':0,'track':1,'track_name':'Main','name':'Frame "
                "1','kind':'slice','start_ns':0,'dur_ns':16500,'self_ns':16500,'cpu_ns':3000,'"
                "depth':0,'parent':null,'unfinished':false,'category':'game'}]");
    assert_json("table stats - --format json --from 0.05ms",
                "[{'name':'Frame "
                "2','count':1,'total_ns':10000,'self_ns':10000,'mean_ns':10000,'median_ns':10000,'"
                "p95_ns':10000,'max_ns':10000,'sum_ns':10000,'cpu_ns':null,'group':null}]");
    assert_json(
        "table edges - --format json",
        "[{'kind':'flow','name':'go','from_track':1,'from_track_name':'Main','from_ns':1000,'from_"
        "slice':0,'from_task':null,"
        "'to_track':2,'to_track_name':'Thread 9','to_ns':2000,'to_slice':2,'to_task':null}]");
    assert_json("table counters - --format json",
                "[{'track':0,'track_name':'heap MB','time_ns':1000,'value':0.1}]");
    assert_json("table frames - --format json --frames Frame --from 18us",
                "[{'index':1,'track':1,'track_name':'Main','start_ns':20000,'dur_ns':40000,"
                "'gpu_ns':null,'budget_ns':null,'status':null}]");
    assert_json("table frames - --format json", "[]");
}

static void test_text_stays_text(void)
{
    g_assert_cmpstr(run("table stats - --format csv --track 'Thread 9'").out, ==,
                    "name,count,total_ns,self_ns,mean_ns,median_ns,p95_ns,max_ns,sum_ns,cpu_ns,"
                    "group\n\"'=1+1,\"\"%"
                    "n\"\"\\u001b[2J\",1,1000,1000,1000,1000,1000,1000,1000,,\n");
    g_assert_cmpstr(run("table stats - --track 'Thread 9'").out, ==,
                    "name                count  total  self  mean  median   p95   "
                    "max   sum  cpu  group\n=1+1,\"%n\"\\u001b[2J      1   1 µs  1 µs  1 µs    1 "
                    "µs  1 µs  1 µs  1 µs    -  -\n");
    why_assert_contains(run("table stats - --format json").out, "\"=1+1,\\\"%n\\\"\\u001b[2J\"");
}

static void test_failures(void)
{
    static const struct {
        const char *arguments;
        int status;
        const char *message;
    } failures[] = {
        {"", 2, "Usage"},
        {"dance", 2, "not a command"},
        {"info", 2, "Usage"},
        {"info - --format xml", 2, "text, json or csv"},
        {"table nothing -", 2, "tracks, slices"},
        {"table slices - --from 5", 2, "unit"},
        {"table slices - --from 2s --to 1s", 2, "earlier"},
        {"table slices - --track Mian", 2, "“Main”"},
        {"table frames - --frames Frme", 2, "are: “Frame”"},
        {"info - --series x", 2, "No frame series"},
        {"render -", 2, "-o OUT.png"},
        {"render - -o x.png --size 1x1", 2, "not a size"},
        {"render - -o x.png --frame 0", 2, "--frames"},
        {"render - -o x.png --frames Frame --frame 2", 2, "0 to 1"},
        {"info /nonexistent/trace.json", 3, "/nonexistent/trace.json: There is no such file"},
        {"info /", 3, "folder"},
        {"info /dev/null", 3, "empty"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
        const WhyOutcome outcome = run(failures[i].arguments);
        why_assert_contains(outcome.err, failures[i].message);
        g_assert_cmpint(outcome.status, ==, failures[i].status);
        g_assert_cmpstr(outcome.out, ==, "");
    }
}

static void test_render(void)
{
    g_autofree char *png = why_test_dup_temp_file("out.png", "", 0);
    g_autofree char *svg = why_test_dup_temp_file("out.svg", "", 0);
    g_autofree char *to_png =
        g_strdup_printf("render - -o '%s' --size 640x200 --dark --frames Frame --frame 1", png);
    g_autofree char *to_svg = g_strdup_printf("render - -o '%s' --flows", svg);
    g_autofree char *onto_itself = g_strdup_printf("render '%s' -o '%s'", svg, svg);
    g_assert_true(run(to_png).status == 0 && run(to_svg).status == 0);
    why_assert_contains(run(onto_itself).err, "overwrite the capture");

    cairo_surface_t *image = cairo_image_surface_create_from_png(png);
    g_assert_true(cairo_image_surface_get_width(image) == 640 &&
                  cairo_image_surface_get_height(image) == 200);
    g_assert_cmpuint(cairo_image_surface_get_data(image)[1], <, 0x40);
    cairo_surface_destroy(image);

    g_autofree char *markup = NULL;
    g_assert_true(g_file_get_contents(svg, &markup, NULL, NULL));
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
    why_assert_contains(markup, "width=\"1920px\"");
    g_assert_true(g_markup_parse_context_parse(parser, markup, -1, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cli/info", test_info);
    g_test_add_func("/cli/tables", test_tables);
    g_test_add_func("/cli/text-stays-text", test_text_stays_text);
    g_test_add_func("/cli/failures", test_failures);
    g_test_add_func("/cli/render", test_render);
    return g_test_run();
}

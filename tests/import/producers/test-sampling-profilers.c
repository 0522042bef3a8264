/* Samples from V8, Trace Event JSON and perf script. */
#include "why-test.h"

#include "why-run.h"
#include "why-samples.h"

#include <inttypes.h>

#define NODE(id, name, more) "{'id':" #id ",'callFrame':{'functionName':'" name "'}" more "}"
#define NODES                                                                                      \
    "'nodes':[" NODE(3, "g", "") "," NODE(1, "(root)", ",'children':[2,4]") "," NODE(              \
        2, "", ",'children':[3]") "," NODE(4, "(idle)", "") "]"
#define PART(name, pid, tid, ts, data)                                                             \
    "{'ph':'P','name':'" name "','id':'0x1','pid':" #pid ",'tid':" #tid ",'ts':" #ts               \
    ",'args':{'data':{" data "}}},"
/* Two samples of one function, with a "startTime" that is on another clock. */
#define PROFILE(id, ts, source, function, deltas)                                                  \
    "{'ph':'P','name':'Profile','id':" #id ",'pid':1,'tid':5,'ts':" #ts                            \
    ",'args':{'data':{'startTime':3,'source':'" source "','timeDeltas':[" deltas                   \
    "],'cpuProfile':{'samples':[1,1],'nodes':[" NODE(1, function, "") "]}}}},"

typedef struct {
    const char *name;
    const char *text;
    /* "track@microseconds:leaf<caller" for each. */
    const char *samples;
    const char *report;
} Case;

static const Case cases[] = {
    {"cpuprofile",
     "{'timeDeltas':[5,10,-3],'samples':[3,4,1],'endTime':200," NODES ",'startTime':100}",
     "JavaScript@105:g<(anonymous) JavaScript@112: JavaScript@115:(idle)", ""},
    {"cut-cpuprofile", "{" NODES ",'startTime':100,'samples':[3,4,2],'timeDeltas':[5,10,1",
     "JavaScript@105:g<(anonymous) JavaScript@115:(idle)", "unclosed-document=1 bad-sample=1"},
    {"broken-nodes",
     "{'nodes':[" NODE(1, "a", ",'parent':2") "," NODE(2, "b", ",'parent':1") "," NODE(
         3, "c", ",'parent':4000000000") "],'samples':[1,3,9,1],'timeDeltas':[1,1,1,null]}",
     "JavaScript@1:a<b JavaScript@2:c JavaScript@3:", "bad-sample=1 broken-stack=3"},
    {"chunks",
     "[" PART("ProfileChunk", 1, 9, 40, "'timeDeltas':[7],'cpuProfile':{'samples':[3]}")
         PART("ProfileChunk", 1, 9, 30, "'cpuProfile':{'samples':[4]," NODES "},'timeDeltas':[2]")
             PART("Profile", 1, 5, 11, "'startTime':10")
                 PART("ProfileChunk", 2, 6, 50,
                      "'cpuProfile':{'nodes':[" NODE(3, "x", "") "],'samples':[3]},"
                                                                 "'timeDeltas':[4]") "]",
     "Thread 5@13:(idle) Thread 5@20:g<(anonymous) Thread 6@50:x", "undated-profile=1"},
    {"whole",
     "[{'ph':'I','name':'CpuProfile','tid':2,'ts':90,'args':{'data':{'cpuProfile':{" NODES
     ",'startTime':10,'samples':[3],'timeDeltas':[1.5]}}}}]",
     "Thread 2@11:g<(anonymous)", ""},
    {"stack-frames",
     "{'samples':[{'ts':'3','tid':'7','sf':2},{'ts':4,'tid':8,'comm':'other','sf':'top'},{'sf':2}],"
     "'traceEvents':[{'ph':'P','pid':1,'tid':7,'ts':5,'stack':['0x1','0x2']}],"
     "'stackFrames':{'2':{'name':'b','parent':'top'},'top':{'name':'a'}}}",
     "Thread 7@3:b<a Thread 7@5:0x2<0x1 other@4:a", "bad-sample=1"},
    {"perf",
     "my app 7/7 0.000010: 100 cpu_core/cycles/P:\n"
     "\t 11 f<void (int)>::g+0x2 (/lib/a.so (deleted))\n  a.cc:12\n"
     "\t 12 [unknown] (/lib/b.so)\n\t 13 [unknown] ([unknown])\n\n"
     "my app 7/7 0.000020: 100 cache-misses:\n\t 11 h (/lib/a.so)\n\n"
     "  my app 7/7 0.000030: 100 cpu_atom/cycles/P: ffffffff81000000 k+0x1 ([kernel.kallsyms])\n"
     "swapper 0/0 [001] 0.000040: 100 cycles:\n",
     "my app@10:f<void (int)>::g<[b.so]<[unknown] my app@30:k my app · cache-misses@20:h "
     "swapper/1@40:",
     ""},
    {"perf-event-settings",
     "a 7 0.000010: 1 page-faults/freq=2000/u: 11 f (/a)\n"
     "a 7 0.000020: 500 cpu-clock/period=500/: 11 g (/a)\n"
     "a 7 0.000030: 9 cpu_core/cycles:k/: 11 h (/a)\n"
     "a 7 0.000040: 9 armv8_cortex_a55/cycles/kP: 11 i (/a)\n"
     "a 7 0,000050: cpu_atom/cycles:uP/: 11 j (/a)\n",
     "a@20:g a · cycles:k@30:h a · cycles:k@40:i a · cycles:u@50:j a · "
     "page-faults/freq=2000/u@10:f",
     ""},
    {"simpleperf",
     "my app\t7/8 [000] 0.000010:\t\t100 task-clock:u:\n\t  a0\tf(int const&)\t(/a.so)\n"
     "\t  b0\tmain (/a.so)\n\n",
     "my app@10:f(int const&)<main", ""},
    {"profiles-at-once",
     "[" PROFILE(1, 10, "Inspector", "a", "1,30") PROFILE(2, 20, "Internal", "b", "1,2")
         PROFILE(3, 22, "SelfProfiling", "c", "0,9") PROFILE(4, 50, "Inspector", "d", "1,1") "]",
     "Thread 5@21:b Thread 5@23:b Thread 5@51:d Thread 5@52:d 5 · profile-1@11:a "
     "5 · profile-1@41:a 5 · profile-3@22:c 5 · profile-3@31:c",
     ""},
};

static void append_stack(GString *text, const WhyCapture *capture, WhyStackId leaf)
{
    for (WhyStackId stack = leaf; stack != WHY_NONE; stack = capture->stacks.at[stack].parent)
        g_string_append_printf(text, "%s%s", stack == leaf ? "" : "<",
                               why_function_name(capture, why_stack_function(capture, stack)));
}

static char *dup_samples(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhySamples *samples = &capture->tracks.at[track].samples;
        for (uint32_t i = 0; i < samples->len; i++) {
            g_string_append_printf(text, "%s%s@%" PRId64 ":", text->len ? " " : "",
                                   why_track_name(capture, track),
                                   (capture->origin + samples->at[i].time) / WHY_MICROSECOND);
            append_stack(text, capture, samples->at[i].stack);
        }
    }
    return g_string_free(text, FALSE);
}

/* Wherever blocks are cut the result is the same, and wherever the file is cut it is sound. */
static void test_case(const void *data)
{
    const Case *tested = data;
    g_autofree char *text = why_test_dup_json(tested->text);
    for (size_t block_size = 0; block_size < 40; block_size += 3) {
        g_autoptr(WhyCapture) capture = why_test_try_bytes(
            text, strlen(text), &(WhyLoadOptions){.block_size = block_size}, NULL);
        g_assert_nonnull(capture);
        why_test_assert_sound(capture);
        why_assert_text(dup_samples(capture), tested->samples);
        why_assert_text(why_test_dup_report(capture), tested->report);
    }
    for (size_t len = 1; len < strlen(text); len += 2) {
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) capture = why_test_try_bytes(text, len, NULL, &error);
        g_assert_true(!capture == (error != NULL));
        if (capture)
            why_test_assert_sound(capture);
    }
}

static void test_stacks_of_events(void)
{
    g_autoptr(WhyCapture) capture =
        why_test_load("{'traceEvents':[{'ph':'B','name':'x','ts':1,'sf':2,'args':{'k':1}},"
                      "{'ph':'E','ts':2,'args':{'l':2}},{'ph':'i','name':'y','ts':3,'sf':9}],"
                      "'stackFrames':{'1':{'name':'a'},'2':{'name':'b','parent':1}}}");
    GString *text = g_string_new(NULL);
    append_stack(text, capture, why_slice_stack(capture, why_test_find(capture, "x")));
    why_assert_text(g_string_free(text, FALSE), "b<a");
    why_assert_text(why_test_dup_args(capture, 0), WHY_STACK_ARGUMENT "=1 k=1 l=2");
    g_assert_cmpuint(why_slice_stack(capture, why_test_find(capture, "y")), ==, WHY_NONE);
    why_assert_text(why_test_dup_report(capture), "broken-stack=1");
}

/* perf report gives 31 samples to grind and 3 to tidy. */
static void test_recorded(void)
{
    g_autofree char *path =
        g_test_build_filename(G_TEST_DIST, "cases", "perf-call-chains.txt", NULL);
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    const WhySamples *samples = &capture->tracks.at[0].samples;
    unsigned hot = 0;
    for (uint32_t i = 0; i < samples->len; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_stack(text, capture, samples->at[i].stack);
        hot += g_str_has_prefix(text->str, "grind<step<main<");
    }
    g_assert_cmpuint(hot, ==, 31);
    g_assert_cmpuint(samples->len, ==, 34);
    g_assert_cmpint(samples->interval, ==, 5025125);
    g_assert_cmpstr(
        why_capture_text(capture, why_stack_function(capture, samples->at[0].stack)->library), ==,
        "/usr/local/bin/spin");
    g_assert_cmpstr(capture->sources.at[0].format, ==, "perf-script");
    why_assert_text(why_test_dup_report(capture), "");
}

static void test_weights_in_json(void)
{
    static const char json[] =
        "{'traceEvents':[],'stackFrames':{'1':{'name':'a'},'2':{'name':'b'}},'samples':["
        "{'ts':1,'tid':7,'sf':2,'name':'cache-misses','weight':900},"
        "{'ts':2,'tid':7,'sf':1,'name':'cycles:HG','weight':'5000000000'},"
        "{'ts':3,'tid':7,'sf':2,'name':'cycles:HG','weight':30}]}";
    g_assert_cmpstr(why_run_cli("folded -", json).out, ==, "a 5000000000\nb 30\n");
    g_autofree char *exported = g_strdup(why_run_cli("export - -o -", json).out);
    g_assert_cmpstr(why_run_cli("folded -", exported).out, ==, "a 5000000000\nb 30\n");
    g_assert_cmpstr(why_run_cli("folded - --event cache-misses", exported).out, ==, "b 1\n");
}

static void test_minified_functions(void)
{
#define AT_COLUMN(id, column)                                                                      \
    "{'id':" #id ",'callFrame':{'url':'a.js','lineNumber':0,'columnNumber':" #column "}}"
    g_assert_cmpstr(
        why_run_cli("table calltree - --format csv",
                    "{'nodes':[" AT_COLUMN(1, 0) "," AT_COLUMN(2, 70) "," AT_COLUMN(
                        3, 70) "],'samples':[1,2,3],'timeDeltas':[1,1,1]}")
            .out,
        ==,
        "id,parent,total,self,unit,name,library,file,line,event,column\n"
        "0,,2,2,samples,(anonymous),,a.js,1,,71\n1,,1,1,samples,(anonymous),,a.js,1,,1\n");
}

static void test_table(void)
{
    why_assert_cli_json("table samples - --format json --from 13us", cases[0].text,
                        "[{'track':0,'track_name':'JavaScript','time_ns':15000,'cpu':0,'weight':1,"
                        "'category':'Idle','stack':['(idle)'],'unit':'samples','event':null}]");
    why_assert_contains(why_run_cli("table samples -", cases[0].text).out, "(anonymous);g ");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/sampling-profilers/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/sampling-profilers/stacks-of-events", test_stacks_of_events);
    g_test_add_func("/sampling-profilers/recorded", test_recorded);
    g_test_add_func("/sampling-profilers/weights-in-json", test_weights_in_json);
    g_test_add_func("/sampling-profilers/minified-functions", test_minified_functions);
    g_test_add_func("/sampling-profilers/table", test_table);
    return g_test_run();
}

/* Small traces beside what they must give, worked out from the format's rules. */
#include "why-test.h"

#include "why-error.h"
#include "why-proto.h"

typedef struct {
    const char *name;
    const char *trace;
    const char *slices;
    const char *edges;
    const char *report;
} Case;

#define A "{'ph':'X','name':'a','ts':1,'dur':2}"
#define B "{'ph':'X','name':'b','ts':5,'dur':2}"
#define BOTH "Thread 0|0|a 1+2\nThread 0|0|b 5+2\n"
#define BEGIN(name, ts) "{'ph':'B','name':'" #name "','ts':" #ts "},"
#define END(name, ts) "{'ph':'E','name':'" #name "','ts':" #ts "},"
/* Slices a and b on thread 1, and c on thread 2. */
#define THREE                                                                                      \
    "{'ph':'X','name':'a','tid':1,'ts':0,'dur':10},{'ph':'X','name':'b','tid':1,'ts':2,'dur':4},{" \
    "'ph':'X','name':'c','tid':2,'ts':20,'dur':10},"

static const Case cases[] = {
    {"array", "[" A "," B "]", BOTH, "", ""},
    {"unterminated", "[" A ",\n" B ",\n", BOTH, "", ""},
    {"lines", A "\n" B "\n", BOTH, "", ""},
    {"bom-crlf", "\xef\xbb\xbf{\r\n'traceEvents':[\r\n" A ",\r\n" B "\r\n]}\r\n", BOTH, "", ""},
    {"keys-around", "{'x':{'traceEvents':[1]},'n':1.5,'traceEvents':[" A "," B "],'y':['}']}", BOTH,
     "", ""},
    {"wrapped", "{'id':1,'r':{'x':{},'y':[{'traceEvents':[" A "," B "],'z':2}]},'n':3}", BOTH, "",
     ""},
    {"several-wrapped", "{'a':{'traceEvents':[" A "]},'n':[1],'b':{'traceEvents' : [" B "]}}", BOTH,
     "", ""},
    {"array-of-documents", "[{'n':1,'traceEvents':[" A "]},\n{'traceEvents':[" B "]}]", BOTH, "",
     ""},
    {"wrapped-copy-first", "{'x':{'traceEvents':[" A "]},'y':[],'traceEvents':[" A "," B "]}", BOTH,
     "", ""},
    {"wrapped-copy-last", "{'traceEvents':[" A "," B "],'x':{'traceEvents':[" A "]}}", BOTH, "",
     ""},
    {"wrapped-unclosed", "{'r':{'traceEvents':[" A "," B "]}", BOTH, "", "unclosed-document=1"},
    {"wrapped-cut", "{'r':{'traceEvents':[" A "," B ",{'ph':'X','t", BOTH, "", "truncated=1"},
    {"cut-after-list", "{'traceEvents':[" A "," B "],'otherData':{'a", BOTH, "",
     "unclosed-document=1"},
    {"cut-then-line-break", "[" A "," B ",{'ph':'X','name':'lo\n", BOTH, "",
     "truncated=1 damaged=1"},
    {"damaged-then-cut", "{'traceEvents':[" A "," B ",oops", BOTH, "",
     "unclosed-document=1 damaged=1"},
    {"last-event-damaged", "{'traceEvents':[" A "," B ",{'ph':oops}]}\n", BOTH, "", "damaged=1"},
    {"killed-recorder", "[{'ph':'i','cat':'whylate','name':'frame.end','ts':1}," A "," B ",\n",
     BOTH, "", "unclosed-document=1 lone-mark=1"},
    {"recorded-lines", "{'ph':'i','cat':'whylate','name':'frame.end','ts':1}\n" A "\n" B, BOTH, "",
     "lone-mark=1"},
    {"decimal-commas",
     "{'ts':1,5,'ph':'X','name':'a','x':-0,5,'dur':2,25e1}\n{'ph':'X','name':'b','ts':'30,125','"
     "dur':1}",
     "Thread 0|0|a 1.500+22.500\nThread 0|0|b 30.125+1\n", "", "decimal-comma=2"},
    {"thousands",
     "[{'ph':'i','ts':1,234,567}," A ",{'ph':'i','ts':1,234.5}," B
     ",{'ph':'i','ts':1,'tid':1,234}]",
     BOTH, "", "damaged=3"},
    {"writer-restarted-twice", "[" A ",{'ph':'X','name':'lo{'ph':'X','name':'lo" B "]", BOTH, "",
     "damaged=2"},
    {"arguments-first-after-damage",
     "[" A ",oops,{'args':{'s':'}\\'{','l':[{}]},'ph':'X','name':'b','ts':5,'dur':2}]", BOTH, "",
     "damaged=1"},
    {"concatenated", "{'traceEvents':[" A "]}\n[" B "]", BOTH, "", ""},
    {"reopened", "[" A ",\n[\n" B "]", BOTH, "", ""},
    {"closed-early", "{'traceEvents':[" A "]" B "]}", BOTH, "", "damaged=1"},
    {"unclosed-object", "{'traceEvents':[" A "," B, BOTH, "", "unclosed-document=1"},
    {"garbage-between", "[" A ",{'ph':'X','na\x01\x02 ::: ," B "]", BOTH, "", "damaged=1"},
    {"writer-restarted", "[" A ",\n{'ph':'X','name':'lo\n" B "]", BOTH, "", "damaged=1"},
    {"open-value-swallows", "[" A ",{'ph':'X','args':[" B, BOTH, "", "damaged=1"},
    {"broken-header", "{'meta':{'a':'b'c'},'traceEvents':[" A "," B "]}", BOTH, "", "damaged=1"},
    {"non-events", "[1,'x',[2]," A ",{'name':'x'},null," B "]", BOTH, "", "not-an-event=5"},
    {"bad-times", "[{'ph':'X','dur':1},{'ph':'i','ts':'soon'},{'ph':'i','ts':1.7e18}," A "," B "]",
     BOTH, "", "no-time=2 time-out-of-range=1"},
    {"unread", "[" A "," B ",{'ph':'O','ts':1},{'ph':'P','ts':1},{'ph':'M','name':'num_cpus'}]",
     BOTH, "", "unread-metadata=1 unread-event=2"},
    {"exact-times",
     "[{'ph':'X','name':'a','ts':1712195495406752.797,'dur':'0.002'},{'ph':'X','name':'b','ts':"
     "1712195495406752.798,'dur':1e-3}]",
     "Thread 0|0|a 1712195495406752.797+0.002\nThread 0|1|b 1712195495406752.798+0.001\n", "", ""},
    {"negative-time", "[{'ph':'X','name':'a','ts':-5.5,'dur':1}]", "Thread 0|0|a -5.500+1\n", "",
     ""},
    {"no-duration", "[{'ph':'X','name':'a','ts':1,'dur':-1}," B "]",
     "Thread 0|0|a 1+?\nThread 0|1|b 5+2\n", "", "no-duration=1 unfinished=1"},
    {"duration-on-instant", "[{'ph':'I','name':'i','ts':2,'dur':9}," A "]",
     "Thread 0|0|a 1+2\nThread 0|1|i 2\n", "", ""},
    {"begin-end-unsorted",
     "[{'ph':'E','ts':9},{'ph':'E','ts':4},{'ph':'B','name':'in','ts':2},{'ph':'B','name':'out','"
     "ts':1},{'ph':'E','ts':10}]",
     "Thread 0|0|out 1+8\nThread 0|1|in 2+2\n", "", "stray-end=1"},
    {"ends-by-name",
     "[" BEGIN(a, 0) BEGIN(b, 1) BEGIN(a, 2) BEGIN(c, 3) END(a, 4) END(, 5) END(a, 6) END(b, 8),
     "Thread 0|0|a 0+6\nThread 0|1|c 3+2\nThread 0|0|b 1+7\nThread 0|1|a 2+2\n", "", "overlap=1"},
    {"end-skips-a-lost-one", "[" BEGIN(a, 0) BEGIN(b, 1) END(a, 2),
     "Thread 0|0|a 0+2\nThread 0|0|b 1+?\n", "", "unfinished=1"},
    {"ends-of-other-names", "[" BEGIN(a, 0) BEGIN(b, 1) END(done, 2) END(, 3),
     "Thread 0|0|a 0+3\nThread 0|1|b 1+1\n", "", ""},
    {"ends-name-the-caller",
     "[" BEGIN(main, 0) BEGIN(f, 1) END(main, 2) BEGIN(g, 3) END(main, 4) END(, 5),
     "Thread 0|0|main 0+5\nThread 0|1|f 1+1\nThread 0|1|g 3+1\n", "", ""},
    {"coarse-clock",
     "[{'ph':'B','name':'p','ts':0},{'ph':'B','name':'first','ts':0},{'ph':'E','ts':0},{'ph':'B','"
     "name':'all','ts':0},{'ph':'E','ts':5},"
     "{'ph':'B','name':'last','ts':5},{'ph':'B','name':'deep','ts':5},{'ph':'E','ts':5},{'ph':'E','"
     "ts':5},{'ph':'E','ts':5},"
     "{'ph':'B','name':'between','ts':5},{'ph':'E','ts':5},{'ph':'B','name':'q','ts':5},{'ph':'E','"
     "ts':6}]",
     "Thread 0|0|p 0+5\nThread 0|0|between 5+0\nThread 0|0|q 5+1\nThread 0|1|first 0+0\nThread "
     "0|1|all 0+5\nThread 0|1|last 5+0\nThread 0|2|deep 5+0\n",
     "", ""},
    {"clang-twins",
     "{'traceEvents':[{'ph':'X','name':'in','ts':1,'dur':2},{'ph':'X','name':'out','ts':1,'dur':2}]"
     ",'beginningOfTime':7}",
     "Thread 0|0|out 1+2\nThread 0|1|in 1+2\n", "", ""},
    {"overlap-keeps-children",
     "[{'ph':'X','name':'p','ts':0,'dur':10},{'ph':'X','name':'o','ts':5,'dur':6},{'ph':'X','name':"
     "'c','ts':6,'dur':1},{'ph':'X','name':'n','ts':12,'dur':1}]",
     "Thread 0|0|p 0+10\nThread 0|0|n 12+1\nThread 0|0|o 5+6\nThread 0|1|c 6+1\n", "", "overlap=1"},
    {"ids-are-text",
     "[{'ph':'i','name':'a','tid':7,'ts':1},{'ph':'i','name':'b','tid':'7','ts':2},{'ph':'i','name'"
     ":'c','tid':'07','ts':3},"
     "{'ph':'i','name':'d','tid':18446744073709551615,'ts':4},{'ph':'i','name':'e','tid':"
     "18446744073709551614,'ts':5},{'ph':'i','name':'f','tid':-7,'ts':6}]",
     "Thread 7|0|a 1\nThread 7|0|b 2\nThread 18446744073709551614|0|e 5\nThread "
     "18446744073709551615|0|d 4\nThread -7|0|f 6\n07|0|c 3\n",
     "", ""},
    {"sort-index",
     "[{'ph':'i','name':'a','tid':1,'ts':1},{'ph':'i','name':'b','tid':2,'ts':1},{'ph':'M','name':'"
     "thread_sort_index','tid':2,'args':{'sort_index':'-1'}},"
     "{'ph':'M','name':'thread_name','tid':2,'args':{'name':'First'}},{'ph':'M','name':'thread_"
     "name','tid':3,'args':{'name':'Unused'}}]",
     "First|0|b 1\nThread 1|0|a 1\n", "", ""},
    {"instant-scopes",
     "[{'ph':'i','name':'t','ts':1},{'ph':'i','name':'p','s':'p','ts':2},{'ph':'R','name':'g','s':'"
     "g','ts':3}]",
     "Thread 0|0|t 1\nInstants|0|p 2\nInstants|0|g 3\n", "", ""},
    {"async-tree",
     "[{'ph':'e','name':'req','id':'0x1','pid':2,'ts':9},{'ph':'b','name':'req','id':'0x1','ts':1},"
     "{'ph':'b','name':'dns','id':'0x1','ts':2},"
     "{'ph':'n','name':'hit','id':'0x1','ts':3},{'ph':'e','id':'0x1','ts':4},{'ph':'b','name':'req'"
     ",'id':'0x2','ts':5},{'ph':'e','name':'req','id':'0x2','ts':6}]",
     "req|0|req 1+8\nreq|1|dns 2+2\nreq|2|hit 3\nreq|0|req 5+1\n", "", ""},
    {"async-ids",
     "[{'ph':'b','name':'a','id2':{'local':1},'pid':1,'ts':1},{'ph':'e','name':'a','id2':{'local':"
     "1},'pid':2,'ts':2},"
     "{'ph':'b','name':'b','id2':{'global':0},'pid':1,'ts':1},{'ph':'e','name':'b','id':0,'scope':'"
     "x','ts':2},{'ph':'e','name':'b','id':0,'cat':'x','ts':3},{'ph':'e','name':'b','id':0,'ts':4}"
     "]",
     "a|0|a 1+?\nb|0|b 1+3\n", "", "stray-async=3 unfinished=1"},
    {"old-async",
     "[{'ph':'S','name':'s','id':1,'ts':1},{'ph':'p','name':'s','id':1,'ts':2,'args':{'step':'past'"
     "}},{'ph':'T','name':'s','id':1,'ts':3,'args':{'step':'into'}},{'ph':'F','name':'s','id':1,'"
     "ts':7}]",
     "s|0|s 1+6\ns|1|past 1+1\ns|1|into 3+4\n", "", ""},
    {"flow-steps",
     "[" THREE "{'ph':'f','id':1,'tid':2,'ts':15},{'ph':'t','id':1,'tid':1,'ts':8},{'ph':'s','id':"
     "1,'tid':1,'ts':3}]",
     NULL, "b@3>a@8 a@8>c@20", ""},
    {"flow-inclusive-end",
     "[" THREE "{'ph':'s','id':1,'tid':1,'ts':6},{'ph':'f','bp':'e','id':1,'tid':2,'ts':30}]", NULL,
     "b@6>c@30", ""},
    {"flow-from-instant",
     "[" THREE "{'ph':'I','name':'x','tid':1,'ts':3},{'ph':'I','name':'post','tid':1,'ts':3},{'ph':"
     "'I','name':'y','tid':1,'ts':3},{'ph':'I','name':'z','tid':2,'ts':20},"
     "{'ph':'s','name':'post','id':1,'tid':1,'ts':3},{'ph':'f','name':'post','bp':'e','id':1,'tid':"
     "2,'ts':20}]",
     NULL, "post@3>c@20", ""},
    {"flow-from-async",
     "[" THREE "{'ph':'b','name':'job','id':1,'tid':2,'ts':1},{'ph':'e','name':'job','id':1,'tid':"
     "1,'ts':8},{'ph':'s','id':1,'tid':1,'ts':8},{'ph':'f','id':1,'tid':2,'ts':9}]",
     NULL, "job@8>c@20", ""},
    {"flow-unbound",
     "[" THREE "{'ph':'s','id':1,'tid':3,'ts':3},{'ph':'f','id':1,'tid':2,'ts':9},{'ph':'s','id':2,"
     "'tid':1,'ts':3}]",
     NULL, "-@3>c@20", "unbound-flow=1 lone-flow=1"},
    {"flow-id-reused",
     "[" THREE "{'ph':'f','bp':'e','id':1,'tid':1,'ts':1},{'ph':'s','id':1,'tid':1,'ts':3},{'ph':'"
     "f','id':1,'tid':2,'ts':9}]",
     NULL, "b@3>c@20", "lone-flow=1"},
    {"bind-id",
     "[{'ph':'X','name':'p','ts':0,'dur':1,'bind_id':'0xa','flow_out':true},{'ph':'X','name':'c','"
     "ts':2,'dur':1,'bind_id':'0xa','flow_in':true},"
     "{'ph':'X','name':'r','ts':4,'dur':2,'bind_id':'0xa','flow_in':true,'flow_out':true},{'ph':'X'"
     ",'name':'in','ts':4,'dur':1},{'ph':'B','name':'d','ts':7,'bind_id':'0xa','flow_in':true},{'"
     "ph':'E','ts':8}]",
     NULL, "p@0>c@2 p@0>r@4 r@4>d@7", ""},
    {"windows-paths",
     "[{'ph':'X','name':'C:\\temp\\core','ts':1,'dur':2},{'ph':'X','name':'D:\\out\\','ts':5,'dur':"
     "2}]",
     "Thread 0|0|C:\\temp\\core 1+2\nThread 0|0|D:\\out\\ 5+2\n", "", "repaired-text=2"},
    {"bare-quotes",
     "[{'ph':'X','name':'f('x', "
     "'y')','ts':1,'dur':2},{'ph':'X','name':'two\nlines','ts':5,'dur':2}]",
     "Thread 0|0|f(\"x\", \"y\") 1+2\nThread 0|0|two\nlines 5+2\n", "", "repaired-text=2"},
    {"bad-escapes", "[{'ph':'i','name':'\\ud800-\\u0000','ts':1}]",
     "Thread 0|0|\xef\xbf\xbd-\xef\xbf\xbd 1\n", "", "repaired-text=1"},
};

static void test_case(const void *data)
{
    const Case *expected = data;
    g_autoptr(WhyCapture) capture = why_test_load(expected->trace);
    if (expected->slices)
        why_assert_text(why_test_dup_slices(capture), expected->slices);
    why_assert_text(why_test_dup_edges(capture), expected->edges);
    why_assert_text(why_test_dup_report(capture), expected->report);

    g_autofree char *whole = why_test_dup_everything(capture);
    g_autofree char *json = why_test_dup_json(expected->trace);
    for (size_t size = 1; size < strlen(json); size += 1 + size / 8) {
        g_autoptr(WhyCapture) in_blocks =
            why_test_try_bytes(json, strlen(json), &(WhyLoadOptions){.block_size = size}, NULL);
        why_assert_text(why_test_dup_everything(in_blocks), whole);
    }
}

static void test_arguments(void)
{
    g_autoptr(WhyCapture) capture =
        why_test_load("[{'ph':'B','name':'a','ts':1,'tts':10,'args':{'big':18446744073709551615,'"
                      "huge':123456789012345678901,'same':1,'o':{'l':[1,{'x':NaN}],'e':{}}}},"
                      "{'ph':'E','ts':9,'tts':13.5,'args':{'same':2}},{'ph':'X','name':'b','ts':10,"
                      "'dur':1,'tdur':0.5,'args':'__stripped__'},"
                      "{'ph':'X','name':'FunctionCall','ts':20,'dur':1,'args':{'data':{'"
                      "functionName':'tick'}}}]");
    why_assert_text(
        why_test_dup_args(capture, 0),
        "big=18446744073709551615 huge=123456789012345678901 o.l[0]=1 o.l[1].x=NaN o.e={} same=2");
    why_assert_text(why_test_dup_args(capture, 1), "value=__stripped__");
    g_assert_cmpint(why_slice_cpu_time(capture, 0), ==, 3500);
    g_assert_cmpint(why_slice_cpu_time(capture, 1), ==, 500);
    g_assert_cmpint(why_slice_cpu_time(capture, 2), ==, WHY_TIME_NONE);
    why_assert_text(why_label_dup_title(capture, why_slice_label(capture, 2), 100),
                    "FunctionCall · tick");
}

static void test_commas_in_arguments(void)
{
    g_autoptr(WhyCapture) capture =
        why_test_load("[{'ph':'i','ts':1,'args':{'a':0,0625,'l':[4,1],'o':{'b':-12,5},'c':3}}]");
    why_assert_text(why_test_dup_args(capture, 0), "a=0.0625 l[0]=4 l[1]=1 o.b=-12.5 c=3");
    why_assert_text(why_test_dup_report(capture), "decimal-comma=1");
}

/* What a crash leaves where the file's length was saved and its last block was not. */
static void test_nuls_after_half_an_event(void)
{
    static const char bytes[] = "[{\"ph\":\"i\",\"ts\":1},{\"ph\":\"i\",\"t\0\0\0";
    g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes, sizeof bytes, NULL, NULL);
    why_assert_text(why_test_dup_report(capture), "truncated=1 damaged=1");
}

static void assert_partial_frames(const WhyCapture *capture)
{
    const WhyFrameSeries *series = capture->frame_series.at;
    g_assert_true(capture->frame_series.len == 1 && series->len == 2);
    g_assert_cmpint(series->frames[0].status, ==, WHY_FRAME_NORMAL);
    g_assert_cmpint(series->frames[1].status, ==, WHY_FRAME_LATE);
}

/* Both are partial, and only the second affects smoothness. */
static void test_partial_frames(void)
{
#define REPORTER(ts, affects)                                                                      \
    "{'ph':'b','name':'PipelineReporter','id':1,'ts':" #ts ",'args':{'frame_reporter':{'state':"   \
    "'STATE_PRESENTED_PARTIAL','affects_smoothness':" #affects "}}},{'ph':'e','id':1,'ts':" #ts    \
    ".5},"
    g_autoptr(WhyCapture) json = why_test_load("[" REPORTER(1, false) REPORTER(2, true));
    assert_partial_frames(json);

    g_autoptr(GByteArray) bytes =
        why_proto_encode("1{10:1 60{1:7 3{1:1}}} 1{10:1 60{1:8 5:7}} "
                         "1{10:1 8:10 11{9:1 11:8 23'PipelineReporter' 32{1:2 4:1 5:0}}} "
                         "1{10:1 8:15 11{9:2 11:8}} "
                         "1{10:1 8:20 11{9:1 11:8 23'PipelineReporter' 1075{1:2 4:2 5:1}}} "
                         "1{10:1 8:25 11{9:2 11:8}}");
    g_autoptr(WhyCapture) proto = why_test_try_bytes(bytes->data, bytes->len, NULL, NULL);
    assert_partial_frames(proto);
}

static void test_counters(void)
{
    g_autoptr(WhyCapture) capture =
        why_test_load("[{'ph':'C','name':'heap','ts':9,'args':{'used':'2.5','free':true}},{'ph':'C'"
                      ",'name':'heap','tid':4,'ts':1,'args':{'used':-1}},"
                      "{'ph':'C','name':'heap','id':'0x2','ts':5,'args':{'used':7}}]");
    g_assert_cmpuint(capture->tracks.len, ==, 2);
    g_assert_cmpstr(why_track_name(capture, 0), ==, "heap used");
    g_assert_cmpstr(why_track_name(capture, 1), ==, "heap[0x2] used");
    const WhyCounter *used = capture->tracks.at[0].counter;
    g_assert_true(used->len == 2 && used->samples[1].time == 8000 &&
                  used->samples[1].value == 2.5 && used->min == -1 && used->max == 2.5);
    g_assert_cmpuint(why_counter_find(used, 7999), ==, 0);
    why_assert_text(why_test_dup_report(capture), "bad-counter-value=1");
}

static void test_name_keys(void)
{
    static const char *const names[][2] = {
        {"ProfilerStep#551", "ProfilerStep"},
        {"Frame 12", "Frame"},
        {"Frame #12", "Frame"},
        {"Job (3)", "Job"},
        {"tick_7", "tick"},
        {"conv2d", "conv2d"},
        {"sha256", "sha256"},
        {"v1.2", "v1.2"},
        {"42", "42"},
        {"#1", "#1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *trace = g_strdup_printf("[{'ph':'i','ts':0,'name':'%s'}]", names[i][0]);
        g_autoptr(WhyCapture) capture = why_test_load(trace);
        g_assert_cmpstr(why_capture_text(capture, why_slice_label(capture, 0)->key), ==,
                        names[i][1]);
    }
}

static void test_sources_keep_their_ids(void)
{
    g_autofree char *json =
        why_test_dup_json("[" A ",{'ph':'s','id':1,'ts':1},{'ph':'f','bp':'e','id':2,'ts':2},{'ph':"
                          "'s','id':2,'cat':'x','ts':1}]");
    g_autofree char *other = why_test_dup_json("[" B ",{'ph':'f','bp':'e','id':1,'ts':5}]");
    g_autoptr(GInputStream) first = g_memory_input_stream_new_from_data(json, -1, NULL);
    g_autoptr(GInputStream) second = g_memory_input_stream_new_from_data(other, -1, NULL);
    g_autoptr(WhyCapture) capture =
        why_load((WhyInput[]){{NULL, first, "first", 0}, {NULL, second, "second", 100000}}, 2, NULL,
                 NULL, NULL);
    why_assert_text(why_test_dup_slices(capture), "Thread 0|0|a 1+2\nThread 0|0|b 105+2\n");
    why_assert_text(why_test_dup_edges(capture), "");
    g_assert_cmpuint(why_capture_find_track(capture, "1/process:0/thread:0"), ==, 1);
}

static void test_whole_numbers_with_a_point(void)
{
    g_autoptr(WhyCapture) capture =
        why_test_load("[{'ph':'X','name':'a','tid':53,'ts':0,'dur':9},"
                      "{'ph':'X','name':'b','tid':53.0,'ts':1,'dur':2},"
                      "{'ph':'X','name':'c','tid':'53.0','ts':5,'dur':1},"
                      "{'ph':'s','id':53.0,'tid':53,'ts':2},"
                      "{'ph':'f','id':53,'tid':'53.0','ts':5}]");
    why_assert_text(why_test_dup_slices(capture),
                    "Thread 53|0|a 0+9\nThread 53|1|b 1+2\n53.0|0|c 5+1\n");
    why_assert_text(why_test_dup_edges(capture), "b@2>c@5");
}

static void test_refusals(void)
{
#define BYTES(text) text, sizeof(text) - 1
    static const struct {
        const char *bytes;
        size_t len;
        const char *message;
    } refusals[] = {
        {BYTES(""), "test: The file is empty."},
        {BYTES("\x89PNG\r\n\x1a\n"), "PNG image"},
        {BYTES("[\0{\0"), "UTF-16"},
        {BYTES("{\"name\": \"left-pad\", \"version\": \"1.0.0\"}"), "no “traceEvents” list"},
        {BYTES("{\"traceEvents\": []}"), "has no events"},
        {BYTES("{\"nodes\":[],\"samples\":[],\"timeDeltas\":[]}"), "V8 CPU profile"},
        {BYTES("[\n{\"ph\":\"X\",\"ts"), "stops inside an event at line 2"},
        {BYTES("name,start\n"), "text, but neither Trace Event JSON nor a kernel trace"},
        {BYTES("\x7f"
               "ELF\0\0"),
         "binary data"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(why_test_try_bytes(refusals[i].bytes, refusals[i].len, NULL, &error));
        g_assert_error(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE);
        why_assert_contains(error->message, refusals[i].message);
    }
}

static void test_times_of_every_length(void)
{
    static const char digits[] = "1928374655647382";
    static const struct {
        const char *text;
        WhyTime nanoseconds;
    } fractions[] = {{"", 0},       {".5", 500},    {".09", 90},
                     {".901", 901}, {".9016", 902}, {".123456789", 123}};
    WhyTime microseconds = 0;
    for (int len = 1; len < (int)sizeof digits; len++) {
        microseconds = microseconds * 10 + digits[len - 1] - '0';
        for (size_t i = 0; i < G_N_ELEMENTS(fractions); i++) {
            g_autofree char *json =
                g_strdup_printf("[{'ph':'X','ts':%.*s%s,'dur':%.*s%s}]", len, digits,
                                fractions[i].text, len, digits, fractions[i].text);
            g_autoptr(WhyCapture) capture = why_test_load(json);
            g_assert_cmpint(capture->origin, ==, microseconds * 1000 + fractions[i].nanoseconds);
            g_assert_cmpint(capture->duration, ==, capture->origin);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/chrome/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/chrome/arguments", test_arguments);
    g_test_add_func("/chrome/commas-in-arguments", test_commas_in_arguments);
    g_test_add_func("/chrome/nuls-after-half-an-event", test_nuls_after_half_an_event);
    g_test_add_func("/chrome/partial-frames", test_partial_frames);
    g_test_add_func("/chrome/counters", test_counters);
    g_test_add_func("/chrome/name-keys", test_name_keys);
    g_test_add_func("/chrome/sources-keep-their-ids", test_sources_keep_their_ids);
    g_test_add_func("/chrome/whole-numbers-with-a-point", test_whole_numbers_with_a_point);
    g_test_add_func("/chrome/refusals", test_refusals);
    g_test_add_func("/chrome/times-of-every-length", test_times_of_every_length);
    return g_test_run();
}

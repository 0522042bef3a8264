/* Firefox profiles: small ones for each change in the layouts, and damaged ones. */
#include "why-test.h"

#include "why-path.h"
#include "why-samples.h"

#define CATEGORIES                                                                                 \
    "'categories':[{'name':'Idle','color':'transparent'},{'name':'Other','color':'grey'},{'name':" \
    "'JS','color':'yellow'}]"
#define SCHEMAS                                                                                    \
    "'markerSchema':["                                                                             \
    "{'name':'Nest','isStackBased':true,'chartLabel':'{marker.name} - "                            \
    "{marker.data.what}(flow={marker.data.flow})',"                                                \
    "'data':[{'key':'what','format':'unique-string'},{'key':'flow','format':'terminating-flow-id'" \
    "}]},"                                                                                         \
    "{'name':'Post','data':[{'key':'flow','format':'flow-id'},{'key':'at','format':'time'}]}]"
#define MARKERS(rows)                                                                              \
    "'markers':{'data':[" rows                                                                     \
    "],'schema':{'name':0,'startTime':1,'endTime':2,'phase':3,'category':4,'data':5}}"
#define MESSAGE(direction, pid)                                                                    \
    "{'type':'IPC','direction':'" direction "','otherPid':" pid                                    \
    ",'messageSeqno':-3,'messageType':'Ping'}"
#define ONE_THREAD(members)                                                                        \
    "{'meta':{'version':34,'startTime':1000,'interval':1," CATEGORIES "," SCHEMAS                  \
    "},'threads':[{'name':'T','pid':1,'tid':1," members "}]}"

/* A parent that sends to a child, which starts 10 ms later and sleeps until the message comes. */
static const char gecko[] =
    "{'processes':[{'meta':{'version':34,'startTime':1010," SCHEMAS
    "},'threads':[{'name':'Child','pid':2,'tid':2," MARKERS(
        "[0,0,1,1,1],[0,5,9,1,1],[1,5,0,0,1," MESSAGE(
            "receiving",
            "1") "],"
                 "[2,6,8,1,2,{'what':3,'type':'Nest','flow':4}],[5,8.5,0,0,1,{'type':'Post','at':0."
                 "5}]") ",'stringTable':['Awake','IPC','Run','job','f1','Note']}]}],"
                        "'libs':[{'name':'b.so','start':8192,'end':9000,'offset':4096},{'name':'/"
                        "lib/a.so','start':4096,'end':5000}],"
                        "'threads':[{'name':'Main','pid':1,'tid':1,"
                        "'samples':{'schema':{'threadCPUDelta':2,'stack':1,'time':0},'data':[[10,3,"
                        "0],[12,4,1000],[14,null,2000],[16,5,0]]},"
                        "'stackTable':{'schema':{'prefix':0,'frame':1},'data':[[null,0],[0,1],[1,2]"
                        ",[2,3],[0,4],[0,5]]},"
                        "'frameTable':{'schema':{'location':0,'line':1,'category':2},'data':[[0],["
                        "1],[2,9,2],[3],[4],[5,null,0]]}," MARKERS(
                            "[6,12,null,0,1,{'stack':{'samples':{'data':[[12,4]],'schema':{'time':"
                            "0,'stack':1}}},'type':'Post','flow':7}],"
                            "[8,13,0,0,1," MESSAGE(
                                "sending",
                                "2") "]") ",'stringTable':['main (in a.so) + 4','0x2010','get x "
                                          "(http://h:80/"
                                          "a.js:7:3)[2]','b.js:1:1','0x1004','Wait','Post','f1','"
                                          "IPC']}],"
                                          "'counters':[{'name':'malloc','category':'Memory','"
                                          "samples':{'schema':{'time':0,'count':1},'data':[[10,100]"
                                          ",[12,-30]]}},"
                                          "{'name':'cpu','category':'CPU','samples':{'schema':{'"
                                          "time':0,'count':1},'data':[[10,9],[12,500],[16,4000]]}}]"
                                          ","
                                          "'meta':{'version':34,'startTime':1000,'interval':2,'"
                                          "sampleUnits':{'threadCPUDelta':'\\u00b5s'}," CATEGORIES
                                          "}}";

#define FUNCTIONS(more) "'funcTable':{'name':[0,1],'lineNumber':[null,7]," more ",'length':2}"
#define OLD_TABLES(file)                                                                           \
    "'stackTable':{'frame':[0,1],'prefix':[null,0],'length':2},'frameTable':{'func':[0,1],'"       \
    "length':2},"                                                                                  \
    "'resourceTable':{'lib':[0],'length':1}," FUNCTIONS("'resource':[0,-1]," file)
#define STRINGS "'stringArray':['main','f','a.js']"
#define LIBS "'libs':[{'name':'a.so'}]"
#define SAMPLES "'samples':{'stack':[1,0],'time':[1,3],'length':2}"
#define DELTAS "'samples':{'stack':[1,0],'timeDeltas':[1,2],'length':2}"
#define VERSION(number) "'meta':{'version':24,'preprocessedProfileVersion':" #number "}"
#define SOURCES "'sources':{'filename':[2],'length':1}"

/* The same two samples in each generation of the processed layout. */
static const char *const processed[] = {
    "{'meta':{'version':3},'threads':[{" SAMPLES "," LIBS
    "," OLD_TABLES("'fileName':[null,2]") "," STRINGS "}]}",
    "{" VERSION(41) "," LIBS ",'threads':[{" SAMPLES
                    "," OLD_TABLES("'fileName':[null,2]") "," STRINGS "}]}",
    "{" VERSION(56) "," LIBS ",'threads':[{" DELTAS
                    "," OLD_TABLES("'fileName':[null,2]") "}],'shared':{" STRINGS "}}",
    "{" VERSION(58) "," LIBS ",'threads':[{" DELTAS
                    "," OLD_TABLES("'source':[null,0]") "}],'shared':{" STRINGS "," SOURCES "}}",
    "{" VERSION(60) "," LIBS ",'threads':[{" DELTAS "}],'shared':{" STRINGS "," SOURCES
                    "," OLD_TABLES("'source':[null,0]") "}}",
    "{'threads':[{" DELTAS ",'pid':'7.1'}],'shared':{" STRINGS "," SOURCES
    ",'stackTable':{'frame':[0,1],'prefixOffset':[0,1]},"
    "'frameTable':{'func':[0,1],'lib':[0,-1]}," FUNCTIONS("'source':[null,0]") "}," LIBS
                                                                               "," VERSION(70) "}",
};

static void append_stack(GString *text, const WhyCapture *capture, WhyStackId stack)
{
    for (; stack != WHY_NONE; stack = capture->stacks.at[stack].parent) {
        const WhyFunction *function = why_stack_function(capture, stack);
        g_string_append_printf(text, " %s[%s%s:%u]", why_function_name(capture, function),
                               why_capture_text(capture, function->library),
                               why_capture_text(capture, function->file), function->line);
    }
}

/* A line for each sample: its time in milliseconds, its weight and its frames from the leaf. */
static char *dup_samples(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhySamples *samples = &capture->tracks.at[track].samples;
        for (uint32_t i = 0; i < samples->len; i++) {
            g_string_append_printf(text, "%d*%" G_GUINT64_FORMAT,
                                   (int)((capture->origin + samples->at[i].time) / WHY_MILLISECOND),
                                   samples->at[i].weight);
            append_stack(text, capture, samples->at[i].stack);
            g_string_append_c(text, '\n');
        }
    }
    return g_string_free(text, FALSE);
}

static const WhyTrack *find_track(const WhyCapture *capture, const char *key)
{
    const WhyTrackId track = why_capture_find_track(capture, key);
    g_assert_cmpuint(track, !=, WHY_NONE);
    return &capture->tracks.at[track];
}

static void test_gecko_samples(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(gecko);
    g_assert_cmpstr(capture->sources.at[0].format, ==, "firefox-gecko");
    g_assert_cmpint(capture->sources.at[0].clock_base, ==, WHY_SECOND);
    why_assert_text(why_test_dup_report(capture), "");
    why_assert_text(dup_samples(capture),
                    "10*1 (root scope) b.js[b.js:1] get x[http://h:80/a.js:7] b.so+0x1010[b.so:0] "
                    "main[a.so:0]\n"
                    "12*1 a.so+0x4[a.so:0] main[a.so:0]\n14*1\n16*1 Wait[:0] main[a.so:0]\n");
    const WhySample *samples = find_track(capture, "0/process:1/thread:1")->samples.at;
    const WhyStack *stacks = capture->stacks.at;
    g_assert_cmpfloat_with_epsilon(samples[1].cpu, 0.5, 1e-6);
    g_assert_cmpstr(why_capture_text(capture, stacks[samples[0].stack].category), ==, "JS");
    g_assert_cmpstr(why_capture_text(capture, stacks[samples[1].stack].category), ==, "Other");
    g_assert_cmpuint(stacks[stacks[samples[0].stack].parent].line, ==, 9);
    g_assert_true(stacks[samples[3].stack].idle && !stacks[samples[1].stack].idle);
    g_assert_cmpuint(why_slice_stack(capture, why_test_find(capture, "Post")), ==,
                     samples[1].stack);
}

static void test_links(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(gecko);
    const WhySliceId run = why_test_find(capture, "Run");
    g_assert_cmpstr(why_capture_text(capture, why_slice_label(capture, run)->detail), ==, "job");
    why_assert_text(why_test_dup_args(capture, run), "what=job type=Nest flow=f1");
    why_assert_text(why_test_dup_args(capture, why_test_find(capture, "Note")),
                    "type=Post at=10.5");
    why_assert_text(why_test_dup_edges(capture), "Post@12000>Run@16000 IPC@13000>IPC@15000");

    /* The child sleeps from 11 to 15, and the first thing sent to it leaves at 12. */
    const WhyTrackId child = why_slice_track(capture, run);
    g_assert_cmpstr(why_track_name(capture, child + 1), ==, "Awake");
    g_assert_cmpuint(capture->waits.len, ==, 1);
    g_autoptr(WhyPath) path = why_path_new();
    const WhySubject subject = {
        {2 * WHY_MILLISECOND, 6 * WHY_MILLISECOND}, child, .task = WHY_NONE};
    g_assert_true(why_path_find(path, capture, subject, NULL, NULL));
    g_assert_cmpstr(why_track_name(capture, capture->waits.at[0].queue), ==, "Main");
    g_assert_cmpint(capture->origin + capture->waits.at[0].signalled, ==, 12 * WHY_MILLISECOND);
    g_assert_cmpint(path->intervals.at[0].state, ==, WHY_PATH_QUEUED);
    g_assert_cmpint(path->intervals.at[0].range.end, ==, 5 * WHY_MILLISECOND);
    g_assert_cmpint(path->intervals.at[1].state, ==, WHY_PATH_RUNNING);
}

static void test_counters(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(gecko);
    const WhyCounter *memory = find_track(capture, "0/process:1/counter:malloc")->counter;
    const WhyCounter *cpu = find_track(capture, "0/process:1/counter:cpu (cores)")->counter;
    g_assert_cmpint(memory->unit, ==, WHY_UNIT_BYTES);
    g_assert_cmpfloat_with_epsilon(memory->samples[1].value, 70, 1e-9);
    g_assert_cmpfloat_with_epsilon(cpu->samples[0].value, 0.25, 1e-9);
    g_assert_cmpfloat_with_epsilon(cpu->samples[1].value, 1, 1e-9);

#define POWER "{'samples':{'time':[0,3.6],'count':[0,2000000]}}"
    static const char *const layouts[] = {"'sampleGroups':" POWER, "'sampleGroups':[" POWER "]",
                                          "'samples':{'timeDeltas':[0,3.6],'count':[0,2e6]}"};
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autofree char *text =
            g_strconcat("{" VERSION(25) ",'counters':[{'name':'P','category':'power','pid':4,",
                        layouts[i], "}]}", NULL);
        g_autoptr(WhyCapture) power = why_test_load(text);
        g_assert_cmpfloat_with_epsilon(
            find_track(power, "0/process:4/counter:P (watts)")->counter->max, 2, 1e-9);
    }
}

static void test_processed_versions(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(processed); i++) {
        g_autoptr(WhyCapture) capture = why_test_load(processed[i]);
        g_assert_cmpstr(capture->sources.at[0].format, ==, "firefox-processed");
        why_assert_text(why_test_dup_report(capture), "");
        why_assert_text(dup_samples(capture), "1*1 f[a.js:7] main[a.so:0]\n3*1 main[a.so:0]\n");
    }
}

static void test_weights_and_bad_rows(void)
{
    g_autoptr(WhyCapture) capture =
        why_test_load("{" VERSION(71) ",'threads':[{" STRINGS
                                      ",'funcTable':{'name':[0]},'frameTable':{'func':[0]},"
                                      "'stackTable':{'frame':[0,0],'prefix':[null,1]},"
                                      "'samples':{'stack':[0,1,4000000000,0,0],'time':[1,2,3,4,"
                                      "null],'weight':[3,1,1,-1,1]}}]}");
    why_assert_text(dup_samples(capture), "1*3 main[:0]\n2*1 main[:0]\n3*1\n");
    why_assert_text(why_test_dup_report(capture), "bad-event=2 missing-row=2 newer-version=1");
}

static void test_weight_types(void)
{
#define WEIGHED(type, weights)                                                                     \
    "{" VERSION(                                                                                   \
        70) ",'threads':[{" STRINGS ",'funcTable':{'name':[0]},'frameTable':{'func':[0]},"         \
            "'stackTable':{'frame':[0],'prefix':[null]},'samples':{'stack':[0,0],'time':[1,2],"    \
            "'weightType':'" type "','weight':[" weights "]}}]}"
    g_autoptr(WhyCapture) times = why_test_load(WEIGHED("tracing-ms", "0.002,5000"));
    why_assert_text(dup_samples(times), "1*2000 main[:0]\n2*5000000000 main[:0]\n");
    g_assert_cmpint(why_weight_unit(&times->tracks.at[0].samples.event), ==,
                    WHY_WEIGHT_NANOSECONDS);
    g_autoptr(WhyCapture) sizes = why_test_load(WEIGHED("bytes", "16,6000000000"));
    why_assert_text(dup_samples(sizes), "1*16 main[:0]\n2*6000000000 main[:0]\n");
    g_assert_cmpint(why_weight_unit(&sizes->tracks.at[0].samples.event), ==, WHY_WEIGHT_BYTES);
}

static void test_side_tracks(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(ONE_THREAD(MARKERS(
        "[1,1,4,1,1,{'type':'Nest'}],[0,1,4,1,1,{'type':'Nest'}],[2,3,6,1,1,{'type':'Nest'}],"
        "[3,4,7,1,1],[4,1,2,1,2,{'type':'Network','id':9,'status':'STATUS_START'}],"
        "[4,2,5,1,2,{'type':'Network','id':9,'status':'STATUS_STOP'}],"
        "[5,8,99,2,1,{'type':'Text','name':0,'a':1}],[5,99,9,3,1,{'a':2}]") ",'stringTable':['"
                                                                            "outer','inner','"
                                                                            "across','free','load',"
                                                                            "'pair']"));
    why_assert_text(
        why_test_dup_slices(capture),
        "T|0|outer 1000+3000\nT|1|inner 1000+3000\nJS|0|load 1000+4000\nJS|1|load 2000+3000\n"
        "Other|0|across 3000+3000\nOther|0|pair 8000+1000\nOther|0|free 4000+3000\n");
    why_assert_text(why_test_dup_report(capture), "");
    const WhyArgReader args = why_slice_args(capture, why_test_find(capture, "pair"));
    int64_t later = 0;
    g_assert_true(why_args_find_integer(args, "a", &later));
    g_assert_cmpint(later, ==, 2);
    g_assert_cmpstr(why_args_find_text(args, "name"), ==, "outer");
}

/* Before phases, with a child in a string, inside a DevTools recording. */
static void test_old_gecko(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(
        "{'markers':[{}],'profile':{'meta':{'version':3,'startTime':5},'libs':'[]','threads':[{'"
        "name':'T',"
        "'markers':{'schema':{'name':0,'time':1,'data':2},'data':[[0,1,{'type':'tracing','interval'"
        ":'start'}],"
        "[0,3,{'type':'tracing','interval':'end'}],[1,9,{'startTime':4,'endTime':6}]]},'"
        "stringTable':['a','b']},"
        "'{\\'meta\\':{\\'startTime\\':15},\\'threads\\':[{\\'name\\':\\'C\\',\\'stringTable\\':["
        "\\'c\\'],"
        "\\'markers\\':{\\'schema\\':{\\'name\\':0,\\'time\\':1},\\'data\\':[[0,2]]}}]}']}}");
    why_assert_text(why_test_dup_slices(capture),
                    "T|0|a 1000+2000\nMarkers|0|b 4000+2000\nC|0|c 12000\n");
    g_assert_cmpuint(capture->counts.processes, ==, 2);
}

static void test_detection(void)
{
    g_autofree char *filler = g_strnfill(100000, 'x');
    g_autofree char *late = g_strdup_printf("{'pages':['%s'],%s", filler, gecko + 1);
    g_autoptr(WhyCapture) profile = why_test_load(late);
    g_assert_cmpuint(profile->counts.samples, ==, 4);
    g_autofree char *other = g_strdup_printf("{'meta':{'version':1},'threads':['%s'],'traceEvents':"
                                             "[{'ph':'X','name':'a','ts':1,'dur':2}]}",
                                             filler);
    g_autoptr(WhyCapture) trace = why_test_load(other);
    g_assert_cmpstr(trace->sources.at[0].format, ==, "chrome-json");
    g_assert_cmpuint(trace->slices.len, ==, 1);

    static const char *const refused[][2] = {
        {"\xdc\xdfJSLB\x01", "JsonSlabs"},
        {"{'meta':{'preprocessedProfileVersion':54,'sampleUnits':{'time':'bytes'}}}",
         "size profile"},
        {ONE_THREAD(MARKERS("")), "no samples"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autofree char *text = why_test_dup_json(refused[i][0]);
        g_autoptr(GError) error = NULL;
        g_assert_null(why_test_try_bytes(text, strlen(text), NULL, &error));
        why_assert_contains(error->message, refused[i][1]);
    }
}

static WhyCapture *try_damaged(const char *text, size_t len, size_t budget)
{
    g_autoptr(GError) error = NULL;
    WhyCapture *capture =
        why_test_try_bytes(text, len, &(WhyLoadOptions){.memory_budget = budget}, &error);
    g_assert_true((capture != NULL) != (error != NULL));
    if (capture)
        why_test_assert_sound(capture);
    return capture;
}

static void test_cuts(void)
{
    g_autofree char *text = why_test_dup_json(gecko);
    const size_t samples_end = strstr(text, "\"stackTable\"") - text;
    for (size_t len = 1; len < strlen(text); len += 3) {
        g_autoptr(WhyCapture) capture = try_damaged(text, len, 0);
        if (len < samples_end)
            continue;
        g_assert_nonnull(capture);
        g_assert_cmpuint(capture->counts.samples, ==, 4);
        g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_TRUNCATED].count, ==, 1);
    }
}

static void test_damaged_row(void)
{
    g_autoptr(WhyCapture) capture = why_test_load(
        ONE_THREAD(MARKERS("[0,1,0,0],[0,2 x,0,0],[0,3,0,0]") ",'stringTable':['a']"));
    why_assert_text(why_test_dup_slices(capture), "T|0|a 1000\nT|0|a 3000\n");
    g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_DAMAGED_TEXT].count, ==, 1);
}

static void test_corruption(void)
{
    static const char *const splices[] = {
        "[", "]", "{",    "}",    "\"",  ",",          "\\",
        "-", "9", "\xff", "null", "e12", "4294967295", "4611686018427"};
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    unsigned loaded = 0;
    for (unsigned round = 0; round < 1000; round++) {
        g_autofree char *whole =
            why_test_dup_json(round % 3 ? gecko : processed[round / 3 % G_N_ELEMENTS(processed)]);
        g_autoptr(GString) text = g_string_new(whole);
        for (unsigned i = 0; i <= round % 4; i++) {
            const gssize at = g_rand_int_range(random, 0, (int)text->len);
            g_string_erase(text, at, g_rand_boolean(random));
            g_string_insert(text, at, splices[g_rand_int_range(random, 0, G_N_ELEMENTS(splices))]);
        }
        g_autoptr(WhyCapture) capture = try_damaged(text->str, text->len, 0);
        loaded += capture != NULL;
    }
    g_assert_cmpuint(loaded, >, 0);
}

static void test_memory_budget(void)
{
    g_autofree char *text = why_test_dup_json(gecko);
    for (size_t budget = 4096;; budget += budget / 64) {
        g_autoptr(WhyCapture) capture = try_damaged(text, strlen(text), budget);
        if (capture) {
            g_assert_cmpuint(capture->counts.samples, ==, 4);
            g_assert_cmpuint(capture->edges.len, ==, 2);
            return;
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/firefox/gecko-samples", test_gecko_samples);
    g_test_add_func("/firefox/links", test_links);
    g_test_add_func("/firefox/counters", test_counters);
    g_test_add_func("/firefox/processed-versions", test_processed_versions);
    g_test_add_func("/firefox/weight-types", test_weight_types);
    g_test_add_func("/firefox/weights-and-bad-rows", test_weights_and_bad_rows);
    g_test_add_func("/firefox/side-tracks", test_side_tracks);
    g_test_add_func("/firefox/old-gecko", test_old_gecko);
    g_test_add_func("/firefox/detection", test_detection);
    g_test_add_func("/firefox/cuts", test_cuts);
    g_test_add_func("/firefox/damaged-row", test_damaged_row);
    g_test_add_func("/firefox/corruption", test_corruption);
    g_test_add_func("/firefox/memory-budget", test_memory_budget);
    return g_test_run();
}

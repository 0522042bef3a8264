/* The table of span markers, on made-up events whose spans are worked out by hand. */
#include "why-run.h"
#include "why-script.h"

/* "kind name tid start+duration" for each span, with "!" if it outranks frames. */
static char *dup_spans(const char *json)
{
    g_autoptr(WhyCapture) capture = why_test_load(json);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < capture->spans.len; i++) {
        const WhySpan *span = &capture->spans.at[i];
        why_test_append_word(
            text, "%s %s %s %.0f+%.0f%s", why_span_kind_get_id(span->kind),
            span->name == WHY_STR_EMPTY ? "-" : why_capture_text(capture, span->name),
            why_capture_text(capture, capture->tracks.at[span->subject].tid),
            why_test_us(span->range.start), why_test_us(span->range.end - span->range.start),
            span->outranks_frames ? "!" : "");
    }
    return g_string_free(text, false);
}

#define SLICE(tid, category, name, ts, dur)                                                        \
    "{'ph':'X','pid':" #tid ",'tid':" #tid ",'cat':'" category "','name':'" name "','ts':" #ts     \
    ",'dur':" #dur "},"
#define THREAD(tid, name)                                                                          \
    "{'ph':'M','name':'thread_name','pid':" #tid ",'tid':" #tid ",'args':{'name':'" name "'}},"

/* The kernel has cut the app's name to its last 15 characters. */
static void test_launch(void)
{
#define LAUNCH                                                                                     \
    "[" SLICE(1, "", "launching: org.example.notebook", 0, 100) THREAD(2, "xample.notebook")       \
        SLICE(2, "", "bindApplication", 10, 50) THREAD(3, "notebook") SLICE(3, "", "work", 0, 90)
    why_assert_text(dup_spans(LAUNCH SLICE(2, "", "Choreographer#doFrame", 200, 99)),
                    "launch org.example.notebook 2 0+100!");
    why_assert_text(dup_spans(LAUNCH SLICE(2, "", "Choreographer#doFrame", 200, 101)),
                    "launch org.example.notebook 2 0+100");
}

#define PAGE_EVENT(name, ts, frame, data)                                                          \
    "{'ph':'R','pid':2,'tid':2,'name':'" name "','ts':" #ts ",'args':{'frame':'" frame "'" data    \
    "}},"
#define NAVIGATION(url)                                                                            \
    "[" PAGE_EVENT("navigationStart", 0, "A",                                                      \
                   ",'data':{'isLoadingMainFrame':true,'documentLoaderURL':'" url "'}")            \
        PAGE_EVENT("loadEventEnd", 60, "A", "") PAGE_EVENT("firstContentfulPaint", 80, "A", "")    \
            PAGE_EVENT("loadEventEnd", 95, "B", "")
#define PAGE_FRAME(ts) PAGE_EVENT("BeginMainThreadFrame", ts, "A", "")

static void test_page_load(void)
{
    why_assert_text(dup_spans(NAVIGATION("https://a.test/") PAGE_FRAME(100) PAGE_FRAME(120)),
                    "page-load https://a.test/ 2 0+80!");
    why_assert_text(dup_spans(NAVIGATION("https://a.test/") PAGE_FRAME(100) PAGE_FRAME(200)),
                    "page-load https://a.test/ 2 0+80");
    why_assert_text(dup_spans(NAVIGATION("chrome://popup/")), "");
#define METRIC(ts, dur) SLICE(1, "", "PageLoadMetrics.NavigationToLargestContentfulPaint", ts, dur)
    why_assert_text(dup_spans("[" METRIC(0, 50) METRIC(100, 70) THREAD(2, "CrRendererMain") THREAD(
                        3, "CrRendererMain") SLICE(2, "", "a", 10, 30) SLICE(3, "", "b", 40, 80)),
                    "page-load - 3 100+70! page-load - 2 0+50!");
}

#define REQUEST(id, type, start, end)                                                              \
    PAGE_EVENT("ResourceSendRequest", start, "A",                                                  \
               ",'data':{'requestId':'" id "','resourceType':'" type "','url':'https://a.test/" id \
               "'}")                                                                               \
    PAGE_EVENT("ResourceFinish", end, "A", ",'data':{'requestId':'" id "'}")

/* The load waits for the script from 10 to 70, of which its thread works 5. The fetch ends later,
 * and holds up nothing. */
static void test_requests_of_a_load(void)
{
    g_autofree char *json = why_test_dup_json(
        NAVIGATION("https://a.test/") REQUEST("index", "Document", 5, 12)
            REQUEST("a.css", "Stylesheet", 9, 20) REQUEST("b.js", "Script", 10, 70)
                REQUEST("news", "Fetch", 2, 78) SLICE(2, "", "Tick", 30, 5) "]");
    why_assert_contains(
        why_run_cli("why -", json).out,
        "waited 55 µs for the network in ResourceSendRequest · https://a.test/b.js");
}

static void test_builds(void)
{
    why_assert_text(dup_spans("[" SLICE(1, "targets", "a.o", 0, 50) SLICE(
                        2, "targets", "b.o", 5, 20) SLICE(2, "targets", "app", 50, 10)),
                    "build - 2 0+60!");
    why_assert_text(
        dup_spans("[" SLICE(1, "cmake", "project", 0, 5) SLICE(1, "cmake", "set", 9, 1)),
        "build - 1 0+10!");
    why_assert_text(
        dup_spans("[" THREAD(1, "Main Thread") SLICE(1, "build phase marker", "Launch", 0, 5)
                      SLICE(2, "critical path component", "compile", 30, 20)
                          SLICE(2, "critical path component", "link", 55, 25)),
        "build the actions on the critical path 2 30+50! build the action graph 1 0+30!");
    /* The bundler builds again two seconds later. */
    why_assert_text(dup_spans("[" SLICE(1, "blink.user_timing", "EntryPlugin", 0, 5)
                                  SLICE(1, "blink.user_timing", "NormalModuleFactory", 10, 5)
                                      SLICE(1, "blink.user_timing", "EntryPlugin", 2000000, 9)),
                    "build - 1 0+15!");
    why_assert_text(
        dup_spans("[" SLICE(1, "", "ExecuteCompiler", 1, 40) SLICE(2, "", "Total Source", 0, 90)),
        "compilation - 1 1+40!");
    /* A program that marks frames is no build, whatever its categories. */
    why_assert_text(
        dup_spans("[" SLICE(1, "targets", "aim", 0, 5) SLICE(1, "", "Animator::BeginFrame", 9, 1)),
        "");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/span-markers/launch", test_launch);
    g_test_add_func("/span-markers/page-load", test_page_load);
    g_test_add_func("/span-markers/requests-of-a-load", test_requests_of_a_load);
    g_test_add_func("/span-markers/builds", test_builds);
    return g_test_run();
}

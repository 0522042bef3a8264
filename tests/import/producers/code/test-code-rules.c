/* The kind of code that slices and functions get, and what they are known to wait for. */
#include "why-test.h"

#include "why-patterns.h"
#include "why-samples.h"
#include "why-slices.h"

typedef struct {
    const char *name;
    /* A slice's category, a native function's library, or a JavaScript function's script. */
    const char *origin;
    WhyCode code;
} Case;

#define WAITS(kind, awaited)                                                                       \
    {                                                                                              \
        WHY_CODE_##kind, WHY_AWAITS_##awaited                                                      \
    }
#define IS(kind) WAITS(kind, NOTHING)

#define LIBC "/usr/lib/x86_64-linux-gnu/libc.so.6"
#define KERNEL "[kernel.kallsyms]"
#define PROGRAM "/opt/game"

static void assert_code(WhyCode code, const Case *expected)
{
    if (code.kind != expected->code.kind || code.awaits != expected->code.awaits)
        g_test_fail_printf("%s in “%s” is of kind %d and awaits %d", expected->name,
                           expected->origin, code.kind, code.awaits);
}

/* Here and below, `cases` ends with one that has no name. */
static void assert_slices(const Case *cases)
{
    g_autoptr(GString) json = g_string_new("[");
    for (size_t i = 0; cases[i].name; i++)
        g_string_append_printf(
            json, "%s{'ph':'X','pid':1,'tid':1,'ts':%zu,'dur':5,'name':'%s','cat':'%s'}",
            i > 0 ? "," : "", 10 * i, cases[i].name, cases[i].origin);
    g_autoptr(WhyCapture) capture = why_test_load(g_string_append_c(json, ']')->str);
    for (const Case *each = cases; each->name; each++)
        assert_code(why_slice_label(capture, why_test_find(capture, each->name))->code, each);
}

/* A sample for each case, so that the functions are in the order of the cases. */
static WhyCapture *load_perf(const Case *cases)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; cases[i].name; i++)
        g_string_append_printf(text, "game 7/7 [000] 1.%06zu: 1000 cpu-clock:\n\t1234 %s (%s)\n\n",
                               i, cases[i].name, cases[i].origin);
    return why_test_try_bytes(text->str, text->len, NULL, NULL);
}

static void assert_functions(const WhyCapture *capture, const Case *cases)
{
    size_t count = 0;
    for (; cases[count].name; count++) {
        g_assert_cmpuint(count, <, capture->functions.len);
        assert_code(capture->functions.at[count].code, &cases[count]);
    }
    g_assert_cmpuint(count, ==, capture->functions.len);
}

static void test_native(void)
{
    static const Case cases[] = {
        {"select", LIBC, WAITS(SERVICE, EVENTS)},
        {"select", PROGRAM, IS(OWN)},
        {"sleep", PROGRAM, IS(OWN)},
        {"send", "inlined", IS(OWN)},
        {"schedule", PROGRAM, IS(OWN)},
        {"update", "/opt/libutils.so", IS(OWN)},
        {"clock_nanosleep@GLIBC_2.2.5", LIBC, WAITS(SERVICE, TIMER)},
        {"___pthread_mutex_lock", LIBC, WAITS(SERVICE, LOCK)},
        {"__GI___libc_read", LIBC, IS(SERVICE)},
        {"fsync", LIBC, WAITS(SERVICE, DISK)},
        {"msort_with_tmp", LIBC, IS(INTERNAL)},
        {"__libc_start_call_main", LIBC, IS(DISPATCH)},
        {"__memmove_avx_unaligned_erms", PROGRAM, IS(INTERNAL)},
        {"[unknown]", PROGRAM, IS(INTERNAL)},
        {"futex_wait", KERNEL, WAITS(INTERNAL, THREAD)},
        {"schedule", KERNEL, IS(INTERNAL)},
        {"pipe_read", KERNEL, WAITS(INTERNAL, DATA)},
        {"io_schedule", KERNEL, WAITS(INTERNAL, DISK)},
        {"asm_exc_page_fault", KERNEL, IS(PAGE_FAULT)},
        {"inflate", "/lib/libz.so.1.2.13", IS(SERVICE)},
        {"glXSwapBuffers", "/lib/libGLX.so.0", WAITS(SERVICE, DISPLAY)},
        {"gc_collect_main", "/usr/bin/python3.11", IS(GARBAGE_COLLECTION)},
        {"py::loads:/usr/lib/python3.12/json/__init__.py", "/tmp/perf-7.map", IS(SERVICE)},
        {"void std::sort<game::Unit*>(game::Unit*, game::Unit*)", PROGRAM, IS(INTERNAL)},
        {"std::vector<int> game::plan<int>(int)", PROGRAM, IS(OWN)},
        {"_ZNSt6vectorIiSaIiEE5clearEv", PROGRAM, IS(INTERNAL)},
        {"core::Engine::update", PROGRAM, IS(OWN)},
        {"<usize as core::slice::index::SliceIndex<[T]>>::index", PROGRAM, IS(INTERNAL)},
        {"<game::Unit as core::fmt::Display>::fmt", PROGRAM, IS(OWN)},
        {"std::sync::mpsc::Receiver<T>::recv", PROGRAM, WAITS(SERVICE, DATA)},
        {"runtime.gcAssistAlloc1", PROGRAM, IS(GARBAGE_COLLECTION)},
        {"main.(*World).Step", PROGRAM, IS(OWN)},
        {"Ljava/lang/Thread;::sleep", "/tmp/perf-7.map", WAITS(SERVICE, TIMER)},
        {"JS:~emit node:events:467:44", "/tmp/perf-7.map", IS(INTERNAL)},
        {"io.shop.Cart.total", "/tmp/perf-7.map", IS(OWN)},
        {0},
    };
    g_autoptr(WhyCapture) capture = load_perf(cases);
    assert_functions(capture, cases);
}

static void test_labels_of_functions(void)
{
    g_autoptr(WhyCapture) capture = load_perf(
        (const Case[]){{"fsync", LIBC, {0}}, {"poll", PROGRAM, {0}}, {"poll", LIBC, {0}}, {0}});
    const WhyFunction *functions = capture->functions.at;
    g_assert_cmpint(capture->labels.at[functions[0].label].code.awaits, ==, WHY_AWAITS_DISK);
    g_assert_cmpuint(functions[1].label, ==, functions[2].label);
    g_assert_cmpint(capture->labels.at[functions[2].label].code.awaits, ==, WHY_AWAITS_NOTHING);
}

static void test_javascript(void)
{
    static const Case cases[] = {
        {"parse", "file:///app.js", IS(OWN)},
        {"parse", "", IS(SERVICE)},
        {"forEach", "", IS(INTERNAL)},
        {"(program)", "", IS(DISPATCH)},
        {"(garbage collector)", "", IS(GARBAGE_COLLECTION)},
        {"listOnTimeout", "node:internal/timers", IS(DISPATCH)},
        {"execSync", "node:child_process", WAITS(SERVICE, DATA)},
        {"malloc", "file:///app.js", IS(OWN)},
        {0},
    };
    g_autoptr(GString) json =
        g_string_new("{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},"
                     "'children':[2,3,4,5,6,7,8,9]}");
    for (size_t i = 0; cases[i].name; i++)
        g_string_append_printf(json, ",{'id':%zu,'callFrame':{'functionName':'%s','url':'%s'}}",
                               i + 2, cases[i].name, cases[i].origin);
    g_string_append(json, "],'startTime':0,'endTime':9,'samples':[2,3,4,5,6,7,8,9],"
                          "'timeDeltas':[1,1,1,1,1,1,1,1]}");
    g_autoptr(WhyCapture) capture = why_test_load(json->str);
    assert_functions(capture, cases);
}

/* Without a platform's signs, its names and categories are anybody's. */
static void test_own_slices(void)
{
    assert_slices((const Case[]){{"Layout", "", IS(OWN)},
                                 {"inflate", "", IS(OWN)},
                                 {"sleep", "game", IS(OWN)},
                                 {"Paint", "gpu", IS(OWN)},
                                 {"Styles", "Graphics", IS(OWN)},
                                 {"Spawn", "Runtime", IS(OWN)},
                                 {"WaitForTasks", "", IS(OWN)},
                                 {"vkWaitForFences", "", WAITS(SERVICE, GPU)},
                                 {"void Context::SwapBuffers(void)", "", WAITS(OWN, DISPLAY)},
                                 {0}});
}

static void test_chromium(void)
{
    assert_slices(
        (const Case[]){{"RunTask", "disabled-by-default-devtools.timeline", IS(DISPATCH)},
                       {"UpdateLayoutTree", "blink,devtools.timeline", IS(SERVICE)},
                       {"MajorGC", "devtools.timeline,v8", IS(GARBAGE_COLLECTION)},
                       {"V8.StackGuard", "v8.execute", IS(INTERNAL)},
                       {"CpuProfiler::StartProfiling", "v8", IS(PROFILER)},
                       {"Layout", "blink.user_timing", IS(OWN)},
                       {"URLLoader::loadSynchronously", "loading", WAITS(SERVICE, NETWORK)},
                       {"CrRendererMain", "", IS(OWN)},
                       {0}});
}

static void test_other_platforms(void)
{
    assert_slices((const Case[]){{"RefreshDriverTick", "Graphics", IS(INTERNAL)},
                                 {"setTimeout callback", "DOM", IS(DISPATCH)},
                                 {"Reflow (sync)", "Layout", IS(SERVICE)},
                                 {"GCMajor", "GC / CC", IS(GARBAGE_COLLECTION)},
                                 {"SetDisplayList", "Graphics", IS(INTERNAL)},
                                 {"UserTiming", "DOM", IS(OWN)},
                                 {0}});
    assert_slices((const Case[]){{"Choreographer#doFrame 12", "", IS(DISPATCH)},
                                 {"inflate", "", IS(SERVICE)},
                                 {"monitor contention with owner main", "", WAITS(SERVICE, LOCK)},
                                 {"binder transaction", "", WAITS(SERVICE, REPLY)},
                                 {"Background concurrent copying GC", "", IS(GARBAGE_COLLECTION)},
                                 {"loadFeed", "", IS(OWN)},
                                 {0}});
    assert_slices((const Case[]){{"Animator::BeginFrame", "Embedder", IS(DISPATCH)},
                                 {"BUILD", "Dart", IS(SERVICE)},
                                 {"OpacityLayer::Paint", "Embedder", IS(INTERNAL)},
                                 {"ClockFace", "Dart", IS(OWN)},
                                 {0}});
    assert_slices((const Case[]){{"FEngineLoop::Tick", "", IS(DISPATCH)},
                                 {"WaitForTasks", "", WAITS(SERVICE, THREAD)},
                                 {0}});
}

static void test_python(void)
{
    assert_slices((const Case[]){
        {"train.py(42): sleep", "python_function", IS(OWN)},
        {"torch/nn/modules/module.py(1782): _call_impl", "python_function", IS(DISPATCH)},
        {"torch/serialization.py(944): save", "python_function", IS(SERVICE)},
        {"queue.py(154): get", "python_function", WAITS(SERVICE, DATA)},
        {"<built-in function collect>", "python_function", IS(GARBAGE_COLLECTION)},
        {"<built-in function sleep>", "python_function", WAITS(SERVICE, TIMER)},
        {"<built-in function len>", "python_function", IS(INTERNAL)},
        {"<built-in method item of Tensor object at 0x7f10>", "python_function", IS(INTERNAL)},
        {"aten::mm", "cpu_op", IS(SERVICE)},
        {"forward", "user_annotation", IS(OWN)},
        {"cudaStreamSynchronize", "cuda_runtime", WAITS(SERVICE, GPU)},
        {"Queue.get (/usr/lib/python3.12/queue.py:154)", "fee", WAITS(SERVICE, DATA)},
        {"Queue.get (/home/me/queue.py:3)", "fee", IS(OWN)},
        {"time.sleep", "fee", WAITS(SERVICE, TIMER)},
        {"list.append", "fee", IS(INTERNAL)},
        {"zlib.compress", "fee", IS(SERVICE)},
        {"load level", "fee", IS(OWN)},
        {"$threading.py:323 wait", "", WAITS(SERVICE, THREAD)},
        {0}});
}

static void test_patterns(void)
{
    static const char *const lists[] = {"ab|a*b*b", "*b|", "a*"};
    static const struct {
        const char *text;
        const char *const *list;
    } cases[] = {{"ab", &lists[0]}, {"a-b-b", &lists[0]}, {"a-b", &lists[1]},
                 {"", &lists[1]},   {"abc", &lists[2]},   {"ba", NULL}};
    WhyPatternIndex *index = why_pattern_index_new();
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        why_pattern_index_add(index, lists[i], &lists[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_true(why_pattern_index_find(index, cases[i].text, strlen(cases[i].text)) ==
                      cases[i].list);
    why_pattern_index_free(index);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/code-rules/native", test_native);
    g_test_add_func("/code-rules/labels-of-functions", test_labels_of_functions);
    g_test_add_func("/code-rules/javascript", test_javascript);
    g_test_add_func("/code-rules/own-slices", test_own_slices);
    g_test_add_func("/code-rules/chromium", test_chromium);
    g_test_add_func("/code-rules/other-platforms", test_other_platforms);
    g_test_add_func("/code-rules/python", test_python);
    g_test_add_func("/code-rules/patterns", test_patterns);
    return g_test_run();
}

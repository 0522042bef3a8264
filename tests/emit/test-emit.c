/* whylate-trace.h, judged by json-glib and then by Whylate's reader. GPU ticks here are made up. */
#include "why-test.h"

#include "why-gpu.h"
#include "why-tasks.h"
#include "whylate-trace.h"

#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define THREADS 16
#define TASKS_PER_THREAD 1500

/* The path lasts for the test. */
static const char *make_path(void)
{
    char *path = why_test_dup_temp_file("trace.json", "", 0);
    g_test_queue_free(path);
    return path;
}

static const char *start(void)
{
    const char *path = make_path();
    g_assert_cmpint(whylate_trace_start(path), ==, 0);
    return path;
}

static void stop(void)
{
    g_assert_cmpint(whylate_trace_stop(), ==, 0);
}

static char *dup_contents(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static const char *text_of(JsonObject *object, const char *key)
{
    return json_object_get_string_member_with_default(object, key, "");
}

static JsonObject *args_of(JsonObject *event)
{
    return json_object_get_object_member(event, "args");
}

static int64_t nanoseconds_of(JsonObject *event, const char *key)
{
    return llround(json_object_get_double_member(event, key) * 1000);
}

/* The events whose phase is among `phases`, without queue declarations, which outlive the test
 * that made them. */
static GPtrArray *read_events(const char *path, const char *phases)
{
    /* json-glib would let these two faults pass. */
    g_autofree char *text = dup_contents(path);
    g_assert_true(g_utf8_validate(text, -1, NULL));
    for (const char *c = text; *c; c++)
        g_assert_true((unsigned char)*c >= ' ' ||
                      (*c == '\n' && c > text && strchr("[,}]", c[-1])));

    g_autoptr(JsonNode) root = why_test_parse_file(path);
    JsonArray *all = json_node_get_array(root);
    GPtrArray *events = g_ptr_array_new_with_free_func((GDestroyNotify)json_object_unref);
    for (unsigned i = 0; i < json_array_get_length(all); i++) {
        JsonObject *event = json_array_get_object_element(all, i);
        if (strstr(phases, text_of(event, "ph")) &&
            !g_str_equal(text_of(event, "name"), "gpu.queue"))
            g_ptr_array_add(events, json_object_ref(event));
    }
    return events;
}

/* A line for each event, with its phase, name and arguments, in single quotes. */
static char *dup_events(const char *path, const char *phases)
{
    g_autoptr(GPtrArray) events = read_events(path, phases);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < events->len; i++) {
        JsonObject *event = events->pdata[i];
        JsonNode *args = json_object_get_member(event, "args");
        g_autofree char *args_text = args ? json_to_string(args, FALSE) : g_strdup("");
        g_string_append_printf(text, "%s:%s%s\n", text_of(event, "ph"), text_of(event, "name"),
                               g_strdelimit(args_text, "\"", '\''));
    }
    return g_string_free(text, FALSE);
}

static WhyCapture *load_without_repairs(const char *path)
{
    WhyCapture *capture = why_test_load_path(path);
    why_assert_text(why_test_dup_report(capture), "");
    return capture;
}

static int64_t read_monotonic_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * WHY_SECOND + now.tv_nsec;
}

static void test_thread_events(void)
{
    const int64_t before = read_monotonic_clock();
    const char *path = start();
    whylate_frame_begin();
    {
        WHYLATE_SCOPE("Outer");
        WHYLATE_SCOPE("Inner");
        whylate_instant("Mark");
    }
    whylate_counter("Load", 3);
    whylate_task_created(7, 64);
    whylate_task_launched(7, "Physics", WHYLATE_TASK_PINNED);
    whylate_task_created(0, 0);
    whylate_task_launched(0, "Audio", WHYLATE_TASK_ANY_WORKER);
    whylate_task_depends(7, 0);
    whylate_wait_begin_tasks((WhylateTask[]){7, 0}, 2);
    whylate_task_scheduled(7);
    whylate_task_started(7);
    whylate_task_finished(7);
    whylate_task_completed(7);
    whylate_task_destroyed(7);
    whylate_wait_end();
    whylate_frame_end();
    stop();
    const int64_t after = read_monotonic_clock();

    why_assert_text(dup_events(path, "BEXiC"),
                    "i:frame.begin\nB:Outer\nB:Inner\ni:Mark\nE:\nE:\nC:Load{'':3}\n"
                    "i:task.created{'id':7,'size':64}\n"
                    "i:task.launched{'id':7,'name':'Physics','pinned':true}\n"
                    "i:task.created{'id':0}\ni:task.launched{'id':0,'name':'Audio'}\n"
                    "i:task.depends{'id':7,'on':0}\ni:wait.begin{'tasks':[7,0]}\n"
                    "i:task.scheduled{'id':7}\ni:task.started{'id':7}\ni:task.finished{'id':7}\n"
                    "i:task.completed{'id':7}\ni:task.destroyed{'id':7}\n"
                    "i:wait.end\ni:frame.end\n");
    g_autoptr(GPtrArray) events = read_events(path, "BEXiC");
    int64_t earlier = before;
    for (unsigned i = 0; i < events->len; i++) {
        JsonObject *event = events->pdata[i];
        g_assert_cmpint(json_object_get_int_member(event, "pid"), ==, getpid());
        g_assert_cmpint(json_object_get_int_member(event, "tid"), ==, gettid());
        g_assert_cmpstr(text_of(event, "cat"), ==,
                        strchr(text_of(event, "name"), '.') ? "whylate" : "");
        g_assert_cmpint(nanoseconds_of(event, "ts"), >=, earlier);
        earlier = nanoseconds_of(event, "ts");
    }
    g_assert_cmpint(earlier, <=, after);
}

static void test_escaping(void)
{
    char ascii[128] = {0};
    for (int i = 1; i < 128; i++)
        ascii[i - 1] = (char)i;
    /* Longer than a thread's whole buffer, and six times that as JSON. */
    g_autofree char *huge = g_strnfill(600000, '\x01');
    const char *const cases[][2] = {
        {ascii, ascii},
        {"é€😀", "é€😀"},
        {NULL, ""},
        {"stray \x80 \xff", "stray � �"},
        {"cut \xe2\x82", "cut ��"},
        {"\xc3\"", "�\""},
        {"overlong \xc0\xaf", "overlong ��"},
        {"surrogate \xed\xa0\x80", "surrogate ���"},
        {"too high \xf4\x90\x80\x80", "too high ����"},
        {huge, huge},
        {"last", "last"},
    };
    const char *path = start();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *short_lived = g_strdup(cases[i][0]);
        whylate_instant(short_lived);
    }
    stop();
    g_autoptr(GPtrArray) events = read_events(path, "i");
    g_assert_cmpuint(events->len, ==, G_N_ELEMENTS(cases));
    for (unsigned i = 0; i < events->len; i++)
        g_assert_cmpstr(text_of(events->pdata[i], "name"), ==, cases[i][1]);
}

static void test_counters(void)
{
    const double values[] = {0, 42, -3, 0.5, -1234.25, 0.1 + 0.2, 1e15, 1.5e300, 2.5e-7, DBL_MAX};
    const char *path = start();
    whylate_counter("Load", NAN);
    whylate_counter("Load", -INFINITY);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        whylate_counter("Load", values[i]);
    stop();
    g_autoptr(GPtrArray) events = read_events(path, "C");
    g_assert_cmpuint(events->len, ==, G_N_ELEMENTS(values));
    for (unsigned i = 0; i < events->len; i++)
        g_assert_cmpfloat(json_object_get_double_member(args_of(events->pdata[i]), ""), ==,
                          values[i]);
    g_autoptr(WhyCapture) capture = load_without_repairs(path);
    g_assert_cmpstr(why_track_name(capture, 0), ==, "Load");
}

/* Returns the exit status, or -1 if there is no such program. */
static int run(const char *const *command, char **out)
{
    g_autoptr(GSubprocess) child = g_subprocess_newv(
        command, G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE, NULL);
    if (!child)
        return -1;
    g_autofree char *text = NULL;
    g_assert_true(g_subprocess_communicate_utf8(child, NULL, NULL, &text, NULL, NULL));
    g_test_message("%s", text);
    if (out)
        *out = g_steal_pointer(&text);
    return g_subprocess_get_exit_status(child);
}

#define RUN(out, ...) run((const char *[]){__VA_ARGS__, NULL}, out)

static void test_decimal_comma(void)
{
    why_test_use_german(LC_NUMERIC);
    test_counters();
    test_thread_events();
}

static void *run_numbered_tasks(void *data)
{
    g_autofree char *name = g_strdup_printf("Thread %d", gettid());
    whylate_name_thread(name);
    for (int i = 0; i < TASKS_PER_THREAD; i++) {
        const WhylateTask task = whylate_task_new_id();
        whylate_task_launched(task, name, WHYLATE_TASK_ANY_WORKER);
        whylate_task_started(task);
        whylate_counter(name, i);
        whylate_task_finished(task);
    }
    return NULL;
}

/* All of them exit, with events still in their buffers, before the recording stops. */
static void test_many_threads(void)
{
    GThread *threads[THREADS];
    const char *path = start();
    for (int i = 0; i < THREADS; i++)
        threads[i] = g_thread_new(NULL, run_numbered_tasks, NULL);
    for (int i = 0; i < THREADS; i++)
        g_thread_join(threads[i]);
    stop();

    g_autoptr(GPtrArray) events = read_events(path, "C");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < events->len; i++) {
        JsonObject *event = events->pdata[i];
        const int tid = (int)json_object_get_int_member(event, "tid");
        const int count = GPOINTER_TO_INT(g_hash_table_lookup(seen, GINT_TO_POINTER(tid)));
        why_assert_text(g_strdup_printf("Thread %d", tid), text_of(event, "name"));
        g_assert_cmpint(json_object_get_int_member(args_of(event), ""), ==, count);
        g_hash_table_insert(seen, GINT_TO_POINTER(tid), GINT_TO_POINTER(count + 1));
    }
    const unsigned total = THREADS * TASKS_PER_THREAD;
    g_assert_cmpuint(g_hash_table_size(seen), ==, THREADS);
    g_assert_cmpuint(events->len, ==, total);

    g_autoptr(WhyCapture) capture = load_without_repairs(path);
    g_assert_cmpuint(capture->tasks.list.len, ==, total);
    for (WhyTaskId task = 0; task < total; task++)
        g_assert_cmpstr(why_track_name(capture, why_task_track(why_task(capture, task))), ==,
                        why_task_name(capture, task));
}

static void record_farewell(void *name)
{
    whylate_instant(name);
}

static void *exit_with_farewell(void *key)
{
    static char name[] = "Farewell";
    whylate_instant("Hello");
    g_private_set(key, name);
    return NULL;
}

/* The key is younger than the header's, so its destructor finds the thread's buffer gone. */
static void test_thread_exit(void)
{
    static GPrivate key = G_PRIVATE_INIT(record_farewell);
    const char *path = start();
    g_thread_join(g_thread_new(NULL, exit_with_farewell, &key));
    stop();
    why_assert_text(dup_events(path, "i"), "i:Hello\ni:Farewell\n");
}

/* Six buffers' worth, in records of every alignment. */
static void test_full_buffer(void)
{
    enum { COUNT = 2500 };
    g_autofree char *letters = g_strnfill(COUNT, 'x');
    const char *path = start();
    for (int i = 0; i < COUNT; i++)
        whylate_instant(letters + i);
    stop();
    g_autoptr(GPtrArray) events = read_events(path, "i");
    g_assert_cmpuint(events->len, ==, COUNT);
    for (unsigned i = 0; i < events->len; i++)
        g_assert_cmpstr(text_of(events->pdata[i], "name"), ==, letters + i);
    g_autofree char *stalls = dup_events(path, "X");
    why_assert_contains(stalls, "X:Trace buffer full\n");
}

/* What a crash would leave. */
static void test_flush_without_stop(void)
{
    const char *path = start();
    whylate_instant("Last words");
    for (bool written = false; !written; g_usleep(1000)) {
        g_autofree char *text = dup_contents(path);
        written = strstr(text, "Last words") && g_str_has_suffix(text, "}");
    }
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    g_assert_cmpuint(capture->counts.slices[WHY_SLICE_INSTANT], ==, 1);
    stop();
}

static void test_open_frame(void)
{
    const char *path = start();
    whylate_frame_begin();
    const int64_t before = read_monotonic_clock();
    stop();
    why_assert_text(dup_events(path, "i"), "i:frame.begin\ni:Recording stopped\n");
    g_autoptr(GPtrArray) events = read_events(path, "i");
    g_assert_cmpint(nanoseconds_of(events->pdata[1], "ts"), >=, before);
}

static void *name_and_record_twice(void *paths)
{
    whylate_name_process("Program");
    whylate_name_thread("Early");
    whylate_scope_begin("Before");
    whylate_frame_begin();
    whylate_wait_begin_tasks(NULL, 0);
    for (int i = 0; i < 2; i++) {
        g_assert_cmpint(whylate_trace_start(((const char **)paths)[i]), ==, 0);
        whylate_wait_end();
        whylate_frame_end();
        whylate_scope_end();
        whylate_scope_begin(i == 0 ? "First" : "Second");
        stop();
        whylate_instant("Between");
    }
    whylate_name_process(NULL);
    return NULL;
}

static void test_restart(void)
{
    const char *paths[] = {make_path(), make_path()};
    g_thread_join(g_thread_new(NULL, name_and_record_twice, paths));
    why_assert_text(dup_events(paths[0], "BEi"), "B:First\n");
    why_assert_text(dup_events(paths[1], "BEi"), "B:Second\n");
    g_autofree char *names = dup_events(paths[1], "M");
    why_assert_contains(names, "M:process_name{'name':'Program'}\nM:thread_name{'name':'Early'}\n");
}

static int scopes_recorded;

static void *record_until_told(void *done)
{
    while (!g_atomic_int_get((int *)done)) {
        WHYLATE_SCOPE("Busy");
        g_atomic_int_inc(&scopes_recorded);
        /* The scope's length, which keeps the trace small. */
        g_usleep(20);
    }
    return NULL;
}

static void test_stop_while_recording(void)
{
    int done = false;
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new(NULL, record_until_told, &done);
    for (int round = 0; round < 20; round++) {
        const char *path = start();
        for (const int before = g_atomic_int_get(&scopes_recorded);
             g_atomic_int_get(&scopes_recorded) < before + 100;)
            g_usleep(100);
        stop();
        g_autoptr(GPtrArray) begins = read_events(path, "B");
        g_autoptr(GPtrArray) ends = read_events(path, "E");
        /* Each thread may have begun one of the 100 scopes before the start. */
        g_assert_cmpuint(begins->len, >=, 100 - G_N_ELEMENTS(threads));
        g_assert_cmpuint(begins->len, >=, ends->len);
        g_assert_cmpuint(begins->len, <=, ends->len + G_N_ELEMENTS(threads));
    }
    g_atomic_int_set(&done, true);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
}

static void test_fork(void)
{
    const char *path = start();
    whylate_instant("Parent");
    const pid_t child = fork();
    if (child == 0) {
        whylate_instant("Child");
        _exit(whylate_trace_is_recording() || whylate_trace_stop());
    }
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_cmpint(status, ==, 0);
    stop();
    why_assert_text(dup_events(path, "i"), "i:Parent\n");
}

static void test_start_errors(void)
{
    g_autofree char *under_a_file = g_build_filename(make_path(), "trace.json", NULL);
    g_assert_cmpint(whylate_trace_start(under_a_file), ==, ENOTDIR);
    g_assert_cmpint(whylate_trace_start(NULL), ==, EINVAL);
    g_assert_false(whylate_trace_is_recording());
    stop();
    const char *path = start();
    whylate_instant("Kept");
    g_assert_cmpint(whylate_trace_start(path), ==, EBUSY);
    g_assert_true(whylate_trace_is_recording());
    stop();
    why_assert_text(dup_events(path, "i"), "i:Kept\n");
}

static void test_write_error(void)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    (void)signal(SIGXFSZ, SIG_IGN);
    const char *path = start();
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, usual.rlim_max});
    errno = EDOM;
    for (int i = 0; i < 100000; i++)
        whylate_instant("Too much");
    const int callers_errno = errno;
    const int error = whylate_trace_stop();
    setrlimit(RLIMIT_FSIZE, &usual);
    g_assert_cmpint(error, ==, EFBIG);
    g_assert_cmpint(callers_errno, ==, EDOM);
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    g_assert_cmpuint(capture->counts.slices[WHY_SLICE_INSTANT], >, 100);

    /* The error does not stick. */
    start();
    stop();
}

/* Calibrations outlive a recording, so each test has GPUs of its own. */
static void assert_pass_times(uint8_t gpu, WhylateTicks begin, WhylateTicks end, int64_t begin_ns,
                              int64_t end_ns)
{
    const char *path = start();
    whylate_gpu_pass(whylate_gpu_queue(gpu, WHYLATE_QUEUE_GRAPHICS, 0), "Pass", begin, end, NULL);
    stop();
    g_autoptr(GPtrArray) events = read_events(path, "X");
    g_assert_cmpuint(events->len, ==, 1);
    g_assert_cmpint(nanoseconds_of(events->pdata[0], "ts"), ==, begin_ns);
    g_assert_cmpint(nanoseconds_of(events->pdata[0], "dur"), ==, end_ns - begin_ns);
}

static void test_ticks_by_frequency(void)
{
    /* At 24 MHz a tick is 41.67 ns. */
    whylate_gpu_calibrate(1, 24000000, 1000000, 500000);
    /* At 19.2 MHz an hour's ticks times 10^9 overflow 64 bits, and no double holds this reading. */
    const WhylateTicks high = UINT64_C(0xf000000000000001);
    whylate_gpu_calibrate(2, 19200000, high, 7);

    assert_pass_times(1, 1000001, 1000024, 500042, 501000);
    assert_pass_times(1, 999952, 999999, 498000, 499958);
    assert_pass_times(1, 0, 1000000, 0, 500000);
    assert_pass_times(1, 1000048, 1000024, 502000, 502000);
    assert_pass_times(2, high + 12, high + 69120000000, 632, 3600000000007);
}

static void test_ticks_between_pairs(void)
{
    /* It claims 1,000 ns a tick, and takes 1,100. */
    whylate_gpu_calibrate(3, 1000000, 1000, 5000000);
    whylate_gpu_calibrate(3, 1000000, 2000, 6100000);
    assert_pass_times(3, 1500, 2500, 5550000, 6600000);
    /* Tick 2500 keeps its time, which leaves 800 ns for each tick up to the new pair. */
    whylate_gpu_calibrate(3, 1000000, 3500, 7400000);
    assert_pass_times(3, 2250, 2500, 6350000, 6600000);
    assert_pass_times(3, 2500, 3000, 6600000, 7000000);
    /* The clock restarts, at another frequency. A frequency of 0 is ignored. */
    whylate_gpu_calibrate(3, 2000000, 10, 9000000);
    whylate_gpu_calibrate(3, 0, 20, 9500000);
    assert_pass_times(3, 110, 2010, 9050000, 10000000);

    /* More pairs than are kept. */
    for (uint64_t i = 0; i < 10000; i++)
        whylate_gpu_calibrate(4, 1000000000, i * 100, i * 110);
    assert_pass_times(4, 850050, 999850, 935055, 1099835);
}

static void test_uncalibrated(void)
{
    const char *path = start();
    whylate_gpu_pass(whylate_gpu_queue(5, WHYLATE_QUEUE_COPY, 0), "Lost", 1, 2, NULL);
    whylate_instant("Kept");
    g_assert_cmpint(whylate_trace_stop(), ==, ENODATA);
    why_assert_text(dup_events(path, "Xi"), "i:Kept\n");
}

static const WhyQueue *find_queue(const WhyCapture *capture, const char *name)
{
    for (size_t i = 0; i < capture->queues.len; i++)
        if (g_str_equal(why_track_name(capture, capture->queues.at[i]), name))
            return capture->tracks.at[capture->queues.at[i]].queue;
    g_error("no queue is named %s", name);
}

static void test_gpu_in_whylate(void)
{
    const WhylateQueue graphics = whylate_gpu_queue(6, WHYLATE_QUEUE_GRAPHICS, 0);
    const char *path = start();
    const WhylateQueue compute = whylate_gpu_queue(6, WHYLATE_QUEUE_COMPUTE, 2);
    const WhylateQueue display = whylate_gpu_queue(6, WHYLATE_QUEUE_SWAPCHAIN, 0);
    const WhylateSubmission first = whylate_gpu_submission();
    whylate_gpu_signal(compute, 9);
    whylate_gpu_wait(graphics, compute, 9);
    const WhylateSubmission second = whylate_gpu_submission();
    whylate_gpu_signal(graphics, 4);
    whylate_wait_begin_fence(graphics, 4);

    /* A tick is a microsecond. */
    const WhylateTime zero = whylate_now();
    whylate_gpu_calibrate(6, 1000000, 0, zero);
    /* The recorded wait lasts until the made-up GPU work is done. */
    g_usleep(160);
    whylate_wait_end();
    const WhylateTime shown = whylate_now();
    whylate_gpu_work(compute, first, 10, 50);
    whylate_gpu_work(graphics, second, 60, 160);
    whylate_gpu_pass(graphics, "Opaque", 70, 100, &(WhylatePassCounts){1, 2, 3, 4});
    whylate_gpu_pass(graphics, "Scene", 60, 160, NULL);
    whylate_gpu_frame_end(graphics, 12, 160);
    whylate_gpu_vsync(display, shown);
    whylate_gpu_flip(display, shown + 1000);
    stop();

    g_autoptr(WhyCapture) capture = load_without_repairs(path);
    const WhyTime base = (WhyTime)zero - capture->origin;
    const WhyQueue *queue = find_queue(capture, "GPU6-Graphics0");
    g_assert_cmpuint(queue->work.len, ==, 1);
    const WhyGpuWork *work = queue->work.at;
    g_assert_cmpint(work->range.start, ==, base + 60000);
    g_assert_cmpint(work->range.end, ==, base + 160000);
    g_assert_cmpint(work->submitted + capture->origin, ==, second.time);
    why_assert_text(g_strdup_printf("%d", gettid()),
                    why_capture_text(capture, capture->tracks.at[work->submitter].tid));
    g_assert_cmpint(queue->boundaries.at[0].number, ==, 12);
    g_assert_cmpint(queue->boundaries.at[0].time, ==, base + 160000);

    /* Blocked until compute is done at 50, and idle from then until 60. */
    const WhyGpuSplit split = why_queue_split(queue, (WhyRange){base, base + 160000});
    g_assert_cmpint(split.wait, ==, 50000);
    g_assert_cmpint(split.idle, ==, 10000);
    g_assert_cmpint(split.busy, ==, 100000);
    g_assert_cmpuint(find_queue(capture, "GPU6-Compute2")->signals.at[0].value, ==, 9);
    g_assert_cmpuint(capture->waits.len, ==, 2);
    const WhyWait *on_cpu = &capture->waits.at[capture->waits.at[0].track != work->submitter];
    g_assert_true(on_cpu->fence == 4 && capture->tracks.at[on_cpu->queue].queue == queue);

    const WhySliceId opaque = why_test_find(capture, "Opaque");
    const WhyDrawCounts counts = why_pass_draw_counts(capture, opaque);
    g_assert_cmpuint(capture->slices.parent[opaque], ==, why_test_find(capture, "Scene"));
    g_assert_true(counts.of[WHY_DRAWS] == 1 && counts.of[WHY_DISPATCHES] == 2 &&
                  counts.of[WHY_PRIMITIVES] == 3 && counts.of[WHY_VERTICES] == 4);
    g_assert_cmpint(find_queue(capture, "GPU6-Swapchain0")->vsyncs.at[0] + capture->origin, ==,
                    shown);
    g_assert_cmpint(capture->origin + capture->duration, ==, shown + 1000);
}

/* The first of that name that was launched in a frame. */
static WhyTaskId find_task(const WhyCapture *capture, uint32_t frame, const char *name)
{
    for (WhyTaskId task = 0; task < capture->tasks.list.len; task++)
        if (why_task(capture, task)->time[WHY_LAUNCHED] >=
                capture->frame_series.at[0].frames[frame].start &&
            g_str_equal(why_task_name(capture, task), name))
            return task;
    g_error("no task is named %s", name);
}

static char *dup_relatives(const WhyCapture *capture, const char *name, WhyRelativeKind kind)
{
    const WhyRelatives relatives = why_task_relatives(capture, find_task(capture, 0, name), kind);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < relatives.len; i++)
        g_string_append_printf(text, "%s;",
                               why_task_name(capture, why_relatives_task(&relatives, i)));
    return g_string_free(text, FALSE);
}

static const char *example_path(void)
{
    return g_test_get_filename(G_TEST_BUILT, "..", "examples", "example-game", NULL);
}

/* The expected graph is the one drawn in examples/game.c. */
static void test_example(void)
{
    const char *path = make_path();
    g_assert_cmpint(RUN(NULL, example_path(), "--frames=3", "--scale=Audio=50", "-o", path), ==, 0);
    g_autoptr(GPtrArray) passes = read_events(path, "X");
    g_assert_cmpuint(passes->len, ==, 39);
    g_autoptr(WhyCapture) capture = load_without_repairs(path);
    g_assert_cmpuint(capture->frame_series.at[0].len, ==, 3);
    g_assert_cmpuint(capture->queues.len, ==, 3);
    why_assert_text(dup_relatives(capture, "Culling", WHY_PREREQUISITES),
                    "Physics;Animation;Pathfinding;");
    why_assert_text(dup_relatives(capture, "Physics", WHY_NESTED),
                    "Solve island;Solve island;Solve island;");
    const WhyTask *input = why_task(capture, find_task(capture, 0, "Input"));
    g_assert_true(input->pinned && input->size > 0 && !input->omitted);
    g_assert_cmpstr(why_track_name(capture, why_task_track(input)), ==, "Game");

    /* 50 times 450 µs, less 8%. It spins by the clock, so no machine can be quicker. */
    const WhyTask *audio = why_task(capture, find_task(capture, 0, "Audio"));
    g_assert_cmpint(audio->time[WHY_FINISHED] - audio->time[WHY_STARTED], >=, 20700000);
}

static void test_example_usage(void)
{
    const char *const wrong[] = {"--scale=Nothing=2", "--scale=Audio",     "--scale=Audio=",
                                 "--scale=Audio=-1",  "--scale=Audio=nan", "--frames=0",
                                 "--frames=2x",       "--bogus",           "stray"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        g_assert_cmpint(RUN(NULL, example_path(), "-o", make_path(), wrong[i]), ==, 2);
    g_assert_cmpint(RUN(NULL, example_path(), "-o", g_test_get_dir(G_TEST_BUILT)), ==, 1);
}

/* The frames and causes that docs/instrumenting.md promises. */
static void test_bundled_recording(void)
{
    g_autoptr(WhyCapture) capture = load_without_repairs(
        g_test_get_filename(G_TEST_DIST, "..", "data", "samples", "example-game.json.zst", NULL));
    const WhyFrameSeries *series = &capture->frame_series.at[0];
    GString *late = g_string_new(NULL);
    for (uint32_t i = 0; i < series->len; i++)
        if (why_frame_duration(&series->frames[i]) > series->budget)
            g_string_append_printf(late, "%u ", i);
    why_assert_text(g_string_free(late, FALSE), "50 100 150 200 ");

    const WhyTask *queued = why_task(capture, find_task(capture, 50, "Physics"));
    g_assert_cmpint(queued->time[WHY_STARTED] - queued->time[WHY_SCHEDULED], >, series->budget);
    g_assert_cmpuint(
        why_task_blocker(capture, find_task(capture, 100, "Culling"), WHY_PREREQUISITES), ==,
        find_task(capture, 100, "Pathfinding"));
    const WhyTask *parent = why_task(capture, find_task(capture, 150, "Physics"));
    g_assert_cmpint(parent->time[WHY_COMPLETED] - parent->time[WHY_FINISHED], >, series->budget);
    g_assert_cmpint(series->gpu_times[199], >, 2 * series->budget);
}

static void test_cpp(void)
{
    const char *recording = g_test_get_filename(G_TEST_BUILT, "emit-cpp", NULL);
    const char *disabled = g_test_get_filename(G_TEST_BUILT, "emit-cpp-disabled", NULL);
    if (!g_file_test(recording, G_FILE_TEST_EXISTS)) {
        g_test_skip("there is no C++ compiler");
        return;
    }
    const char *path = make_path();
    char *out = NULL;
    g_assert_cmpint(RUN(&out, disabled, path), ==, 0);
    why_assert_text(out, "recording=0 names=0");
    why_assert_text(dup_contents(path), "");

    g_assert_cmpint(RUN(&out, recording, path), ==, 0);
    why_assert_text(out, "recording=1 names=1");
    why_assert_text(dup_events(path, "BEXC"), "B:Name 1\nE:\nB:Rest\nX:Pass\nE:\nC:Names{'':1}\n");
    g_autofree char *events = dup_events(path, "Ei");
    why_assert_contains(events, "E:\ni:thrown\n");
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    const WhyTask *job = why_task(capture, find_task(capture, 0, "Job"));
    g_assert_cmpstr(why_track_name(capture, why_task_track(job)), ==, "Worker");
    g_assert_cmpuint(find_queue(capture, "GPU0-Graphics0")->work.len, ==, 1);

    g_assert_cmpuint(capture->locks.holds.len, ==, 2);
    unsigned lock_waits = 0;
    for (size_t i = 0; i < capture->waits.len; i++) {
        const WhyWait *wait = &capture->waits.at[i];
        if (wait->awaits != WHY_AWAITS_LOCK)
            continue;
        lock_waits++;
        g_assert_cmpstr(why_capture_text(capture, wait->name), ==,
                        wait->shared ? "Names" : "Cache");
        g_assert_cmpuint(wait->queue, ==, wait->shared ? WHY_NONE : job->thread[WHY_LAUNCHED]);
    }
    g_assert_cmpuint(lock_waits, ==, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/emit/thread-events", test_thread_events);
    g_test_add_func("/emit/escaping", test_escaping);
    g_test_add_func("/emit/counters", test_counters);
    g_test_add_func("/emit/decimal-comma", test_decimal_comma);
    g_test_add_func("/emit/many-threads", test_many_threads);
    g_test_add_func("/emit/thread-exit", test_thread_exit);
    g_test_add_func("/emit/full-buffer", test_full_buffer);
    g_test_add_func("/emit/flush-without-stop", test_flush_without_stop);
    g_test_add_func("/emit/open-frame", test_open_frame);
    g_test_add_func("/emit/restart", test_restart);
    g_test_add_func("/emit/stop-while-recording", test_stop_while_recording);
    g_test_add_func("/emit/fork", test_fork);
    g_test_add_func("/emit/start-errors", test_start_errors);
    g_test_add_func("/emit/write-error", test_write_error);
    g_test_add_func("/emit/ticks-by-frequency", test_ticks_by_frequency);
    g_test_add_func("/emit/ticks-between-pairs", test_ticks_between_pairs);
    g_test_add_func("/emit/uncalibrated", test_uncalibrated);
    g_test_add_func("/emit/gpu-in-whylate", test_gpu_in_whylate);
    g_test_add_func("/emit/example", test_example);
    g_test_add_func("/emit/example-usage", test_example_usage);
    g_test_add_func("/emit/bundled-recording", test_bundled_recording);
    g_test_add_func("/emit/cpp", test_cpp);
    return g_test_run();
}

/* Healthy CTF traces: simulated ones, whose results are worked out from their events here, and
 * other people's in the folder that WHYLATE_CORPUS names, against the figures that come with them.
 */
#include "why-ctf-sim.h"

#include "why-config.h"
#include "why-sched.h"

#include <glib/gstdio.h>

#define ASLEEP 1

static const WhyTrack *find_thread(const WhyCapture *capture, int64_t tid)
{
    for (const WhyTrack *track = capture->tracks.at;
         track < capture->tracks.at + capture->tracks.len; track++)
        if (track->kind == WHY_TRACK_THREAD &&
            g_ascii_strtoll(why_capture_text(capture, track->tid), NULL, 10) == tid)
            return track;
    g_error("There is no thread %" G_GINT64_FORMAT, tid);
}

static const char *pid_of(const WhyCapture *capture, int tid)
{
    return why_capture_text(capture, capture->groups.at[find_thread(capture, tid)->group].pid);
}

static int microseconds(const WhyCapture *capture, WhyTime time)
{
    return (int)((capture->origin + time) / WHY_MICROSECOND);
}

/* "running@10 sleeping@20". */
static char *dup_states(const WhyCapture *capture, int tid)
{
    GString *text = g_string_new(NULL);
    const WhySliceRun run = why_tier_slices(find_thread(capture, tid), WHY_TIER_STATES);
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        g_string_append_printf(
            text, "%s%s@%d", text->len ? " " : "",
            why_thread_state_get_id(why_slice_thread_span(capture, slice)->state),
            microseconds(capture, capture->slices.start[slice]));
    return g_string_free(text, FALSE);
}

/* The last vertex of the thread at that time. */
static const WhyVertex *vertex_at(const WhyCapture *capture, int tid, int time)
{
    const WhyTrack *track = find_thread(capture, tid);
    for (uint32_t i = track->vertex_count; i-- > 0;)
        if (microseconds(capture, track->vertices[i].time) == time)
            return &track->vertices[i];
    g_error("Thread %d has no vertex at %d", tid, time);
}

/* Thread 1 sleeps from 20, and thread 2 has the CPU until 60. */
static WhySim *begin_sleep(void)
{
    WhySim *sim = why_sim_new(WHY_SIM_KERNEL);
    why_sim_switch(sim, 0, 10, 0, 0, 1);
    why_sim_switch(sim, 0, 20, 1, ASLEEP, 2);
    return sim;
}

static const char *end_sleep(WhySim *sim, const char *name)
{
    why_sim_switch(sim, 0, 60, 2, ASLEEP, 1);
    why_sim_switch(sim, 0, 70, 1, ASLEEP, 0);
    return why_sim_write(sim, name);
}

static const char *write_wake_up(const char *name)
{
    WhySim *sim = begin_sleep();
    why_sim_add(sim, 1, 5, "kmem_kfree", "");
    why_sim_add(sim, 0, 40, "sched_waking", "comm=t1 tid=1");
    why_sim_add(sim, 0, 45, "sched_wakeup", "comm=t1 tid=1");
    why_sim_add(sim, 1, 80, "rcu_utilization", "s=start");
    why_sim_add(sim, 1, 90, "rcu_utilization", "s=end");
    return end_sleep(sim, name);
}

static void assert_wake_up(WhyCapture *taken)
{
    g_autoptr(WhyCapture) capture = taken;
    g_assert_nonnull(capture);
    g_assert_cmpstr(capture->sources.at[0].format, ==, "ctf");
    g_assert_cmpint(capture->origin, ==, 5000);
    g_assert_cmpint(capture->duration, ==, 85000);
    why_assert_text(dup_states(capture, 1),
                    "running@10 sleeping@20 runnable@40 running@60 sleeping@70");
    g_assert_cmpstr(why_track_name(capture, vertex_at(capture, 1, 40)->source), ==, "t2");
    why_assert_text(why_test_dup_report(capture), "unread-kernel-event=3");
    why_assert_text(
        g_strjoinv("; ", capture->report.entries[WHY_PROBLEM_UNREAD_KERNEL_EVENT].places),
        "rcu_utilization (2); kmem_kfree (1)");
}

static uint64_t size_of(const char *name)
{
    GStatBuf status;
    g_assert_no_errno(g_stat(why_sim_path(name), &status));
    return status.st_size;
}

static void test_ways_in(void)
{
    write_wake_up("session/host/kernel");
    why_sim_shell(
        "mkdir session/host/kernel/index; ln -s .. session/host/loop\n"
        "printf '\\301\\361\\334\\301 no real index' >session/host/kernel/index/cpu0.idx\n"
        "tar -cf t.tar session; tar -czf t.tgz -C session/host/kernel .");
    static const char *const names[] = {"session/host/kernel", "session",
                                        "session/host/kernel/metadata", "t.tar", "t.tgz"};
    /* A file that is opened counts too, as do the 18 bytes of index unpacked from an archive. */
    const uint64_t trace = size_of("session/host/kernel/metadata") +
                           size_of("session/host/kernel/cpu0") +
                           size_of("session/host/kernel/cpu1");
    const uint64_t totals[] = {trace, trace, size_of(names[2]) + trace,
                               size_of("t.tar") + trace + 18, size_of("t.tgz") + trace + 18};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        WhyProgress progress = {0};
        assert_wake_up(
            why_sim_load(why_sim_path(names[i]), &(WhyLoadOptions){.progress = &progress}));
        g_assert_cmpuint(progress.bytes_total, ==, totals[i]);
        g_assert_cmpuint(progress.bytes_read, >=, progress.bytes_total);
    }
    g_autofree char *bytes = NULL;
    size_t len;
    g_assert_true(g_file_get_contents(why_sim_path("t.tgz"), &bytes, &len, NULL));
    assert_wake_up(why_test_try_bytes(bytes, len, NULL, NULL));
}

static void test_not_traces(void)
{
    write_wake_up("a/kernel");
    why_sim_shell("mkdir -p b/package c; echo 'Name: app' >b/package/metadata\n"
                  "tar -cf streams.tar a/kernel/cpu0; rm a/kernel/cpu[123]; mv a/kernel/cpu0 .\n"
                  "cd c; seq 2001 | xargs mkdir");
    why_sim_assert_refused(why_sim_path("b"), NULL, "test: This is a folder. It holds no CTF");
    why_sim_assert_refused(why_sim_path("c"), NULL, "test: This is a folder. It holds too many");
    why_sim_assert_refused(why_sim_path("cpu0"), NULL, "one part of a CTF trace");
    why_sim_assert_refused(why_sim_path("streams.tar"), NULL, "not its “metadata”");
    why_sim_assert_refused(why_sim_path("a"), NULL, "The CTF trace holds no events.");
}

static void test_interrupts(void)
{
    static const struct {
        const char *entry;
        const char *exit;
        const char *fields;
        WhyPathState state;
        const char *label;
    } cases[] = {
        {"irq_handler_entry", "irq_handler_exit", "irq=9 name=acpi", WHY_PATH_INTERRUPT, "acpi"},
        {"softirq_entry", "softirq_exit", "vec=4", WHY_PATH_DISK, ""},
        {"irq_softirq_entry", "irq_softirq_exit", "vec=3", WHY_PATH_NETWORK, ""},
        {"irq:softirq_entry", "irq:softirq_exit", "vec=1", WHY_PATH_TIMER, ""},
        {"hrtimer_expire_entry", "hrtimer_expire_exit", "now=1", WHY_PATH_TIMER, ""},
        {"timer_hrtimer_expire_entry", "timer_hrtimer_expire_exit", "now=1", WHY_PATH_TIMER, ""},
        {"x86_irq_vectors_local_timer_entry", "x86_irq_vectors_local_timer_exit", "vector=239",
         WHY_PATH_TIMER, ""},
        {"x86_irq_vectors_reschedule_entry", "x86_irq_vectors_reschedule_exit", "vector=253",
         WHY_PATH_INTERRUPT, "reschedule"},
        {"irq_vectors:irq_work_entry", "irq_vectors:irq_work_exit", "vector=246",
         WHY_PATH_INTERRUPT, "irq_work"},
        {"ipi_entry", "ipi_exit", "reason=call", WHY_PATH_INTERRUPT, "call"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].entry);
        WhySim *sim = begin_sleep();
        why_sim_add(sim, 0, 30, cases[i].entry, cases[i].fields);
        why_sim_add(sim, 0, 40, "sched_waking", "comm=t1 tid=1");
        why_sim_add(sim, 0, 50, cases[i].exit, cases[i].fields);
        why_sim_add(sim, 0, 55, "sched_waking", "comm=t3 tid=3");
        g_autoptr(WhyCapture) capture = why_sim_load(end_sleep(sim, "kernel"), NULL);
        const WhyVertex *woken = vertex_at(capture, 1, 40);
        g_assert_cmpint(woken->before, ==, cases[i].state);
        g_assert_cmpuint(woken->source, ==, WHY_NONE);
        why_assert_contains(why_capture_text(capture, woken->label), cases[i].label);
        g_assert_cmpstr(why_track_name(capture, vertex_at(capture, 3, 55)->source), ==, "t2");
        why_assert_text(why_test_dup_report(capture), "");
    }
}

/* Thread 3 sends first, but another segment than the one that wakes thread 1. */
static void test_packets(void)
{
    static const char *const layouts[][4] = {
        {"inet_sock_local_out", "inet_sock_local_in", "", ""},
        {"net_dev_queue", "net_if_receive_skb", "< < ", " >transport_header >network_header"},
        {"net_dev_queue", "netif_receive_skb", "< ", " >transport_fields"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        const char *const *layout = layouts[i];
        g_autofree char *ours =
            g_strconcat(layout[2], "seq=4000000000 ack_seq=7 flags=24", layout[3], NULL);
        g_autofree char *other =
            g_strconcat(layout[2], "seq=4000000000 ack_seq=7 flags=16", layout[3], NULL);
        WhySim *sim = begin_sleep();
        why_sim_switch(sim, 1, 21, 0, 0, 3);
        why_sim_add(sim, 1, 22, layout[0], other);
        why_sim_switch(sim, 1, 23, 3, ASLEEP, 4);
        why_sim_add(sim, 1, 24, layout[0], ours);
        why_sim_add(sim, 0, 30, "softirq_entry", "vec=3");
        why_sim_add(sim, 0, 35, layout[1], ours);
        why_sim_add(sim, 0, 40, "sched_waking", "comm=t1 tid=1");
        why_sim_add(sim, 0, 50, "softirq_exit", "vec=3");
        g_autoptr(WhyCapture) capture = why_sim_load(end_sleep(sim, "kernel"), NULL);
        const WhyVertex *woken = vertex_at(capture, 1, 40);
        g_assert_cmpint(woken->before, ==, WHY_PATH_NETWORK);
        g_assert_cmpuint(woken->source, !=, WHY_NONE);
        g_assert_cmpstr(why_track_name(capture, woken->source), ==, "t4");
    }
}

static void test_processes(void)
{
    WhySim *sim = why_sim_new(WHY_SIM_KERNEL);
    why_sim_add(sim, 0, 1, "lttng_statedump_process_state", "tid=1 pid=100 name=t1 status=5");
    why_sim_switch(sim, 0, 10, 0, 0, 1);
    why_sim_switch(sim, 0, 20, 1, ASLEEP, 2);
    why_sim_add(sim, 0, 30, "sched_process_fork",
                "parent_tid=2 parent_pid=200 child_comm=caf\xc3 child_tid=3 child_pid=300");
    why_sim_add(sim, 0, 40, "sched_wakeup_new", "comm=caf\xc3 tid=3");
    g_autoptr(WhyCapture) capture = why_sim_load(end_sleep(sim, "kernel"), NULL);
    g_assert_cmpstr(pid_of(capture, 1), ==, "100");
    g_assert_cmpstr(pid_of(capture, 2), ==, "200");
    g_assert_cmpstr(pid_of(capture, 3), ==, "300");
    g_assert_cmpstr(why_capture_text(capture, find_thread(capture, 3)->name), ==, "caf\uFFFD");
    g_assert_cmpstr(why_track_name(capture, vertex_at(capture, 3, 30)->source), ==, "t2");
}

/* All is in one stream, "pid" is a thread, and the flags tell of interrupts. */
static void test_perf(void)
{
    static const char *const events[][2] = {
        {"sched:sched_switch", "perf_tid=1 perf_pid=100 perf_cpu=7 prev_comm=a prev_pid=1 "
                               "prev_state=1 next_comm=b next_pid=2"},
        {"sched:sched_wakeup", "perf_tid=2 perf_pid=200 perf_cpu=7 common_flags=9 comm=a pid=1"},
        {"sched:sched_process_fork",
         "perf_tid=2 perf_pid=200 perf_cpu=7 parent_pid=2 child_comm=c child_pid=3"},
        {"sched:sched_wakeup_new",
         "perf_tid=2 perf_pid=200 perf_cpu=7 common_flags=1 comm=c pid=3"},
        {"sched:sched_switch", "perf_tid=2 perf_pid=200 perf_cpu=7 prev_comm=b prev_pid=2 "
                               "prev_state=1 next_comm=a next_pid=1"},
    };
    WhySim *sim = why_sim_new("domain = \"kernel\"; host = \"sim\";");
    for (unsigned i = 0; i < G_N_ELEMENTS(events); i++)
        why_sim_add(sim, 0, (int64_t)10 * (i + 1), events[i][0], events[i][1]);
    g_autoptr(WhyCapture) capture = why_sim_load(why_sim_write(sim, "perf"), NULL);
    why_assert_text(dup_states(capture, 1), "sleeping@10 runnable@20");
    g_assert_cmpint(vertex_at(capture, 1, 20)->before, ==, WHY_PATH_INTERRUPT);
    g_assert_cmpstr(why_track_name(capture, vertex_at(capture, 3, 30)->source), ==, "b");
    g_assert_cmpstr(pid_of(capture, 1), ==, "100");
    g_assert_cmpstr(pid_of(capture, 2), ==, "200");
    why_assert_text(g_strdup(why_track_name(capture, 0)), "CPU 7");
}

static void test_discarded(void)
{
    WhySim *sim = why_sim_new(WHY_SIM_KERNEL);
    why_sim_switch(sim, 2, 10, 0, 0, 2);
    why_sim_end_packet(sim, 2, 15, 0);
    why_sim_switch(sim, 2, 20, 2, ASLEEP, 1);
    why_sim_add(sim, 2, 30, "sched_waking", "comm=t2 tid=2");
    why_sim_end_packet(sim, 2, 50, 118);
    why_sim_switch(sim, 2, 60, 1, ASLEEP, 0);
    g_autoptr(WhyCapture) capture = why_sim_load(why_sim_write(sim, "kernel"), NULL);
    g_autofree char *states = dup_states(capture, 1);
    why_assert_contains(states, "running@20 unknown@30");
    why_assert_text(why_report_dup_message(&capture->report, WHY_PROBLEM_DISCARDED_EVENTS),
                    "118 events were discarded by the tracer, such as at CPU 2");
}

static void test_programs(void)
{
    write_wake_up("session/kernel");
    WhySim *sim = why_sim_new(WHY_SIM_PROGRAM);
    why_sim_add(sim, 0, 15, "game:frame",
                "$vtid=1 $vpid=100 $procname=game n=-3 share=0.5 map=docks");
    why_sim_add(sim, 1, 16, "game:load", "$vtid=9 $vpid=100 $procname=loader");
    why_sim_write(sim, "session/ust/uid/1000/64-bit");
    sim = why_sim_new(WHY_SIM_PROGRAM);
    why_sim_add(sim, 0, 17, "daemon:tick", "n=1");
    why_sim_write(sim, "session/ust/uid/0/64-bit");
    why_sim_shell("tar -cf session.tar session");

    for (const char *const *name = (const char *[]){"session", "session.tar", NULL}; *name;
         name++) {
        g_autoptr(WhyCapture) capture = why_sim_load(why_sim_path(*name), NULL);
        g_assert_cmpuint(capture->sources.len, ==, 1);
        g_assert_cmpuint(capture->counts.threads, ==, 3);
        const WhySliceId frame = why_test_find(capture, "game:frame");
        g_assert_true(&capture->tracks.at[why_slice_track(capture, frame)] ==
                      find_thread(capture, 1));
        why_assert_text(why_test_dup_args(capture, frame), "n=-3 share=0.5 map=docks");
        g_assert_cmpstr(pid_of(capture, 9), ==, "100");
        g_autofree char *slices = why_test_dup_slices(capture);
        why_assert_contains(slices, "loader|0|game:load 16\n");
        why_assert_contains(slices, "Instants|0|daemon:tick 17\n");
    }
}

static void test_nested_values(void)
{
    g_autofree char *filler = g_strnfill(40000, 'x');
    g_autofree char *long_fields = g_strdup_printf("a=%s b=%s", filler, filler);
    WhySim *sim = why_sim_new(WHY_SIM_PROGRAM);
    why_sim_add(sim, 0, 1, "nested", "x=7 y=8 < width=3 >size");
    why_sim_add(sim, 0, 2, "long", long_fields);
    const char *folder = why_sim_write(sim, "ust");
    why_sim_shell("sed -i 's/i64 _x; i64 _y;/i64 _at[2];/' ust/metadata");
    g_autoptr(WhyCapture) capture = why_sim_load(folder, NULL);
    why_assert_text(why_test_dup_args(capture, why_test_find(capture, "nested")),
                    "at[0]=7 at[1]=8 tag=0 size.width=3");
    g_autofree char *args = why_test_dup_args(capture, why_test_find(capture, "long"));
    why_assert_contains(args, filler);
    why_assert_text(why_test_dup_report(capture), "bad-values=1");
}

/* Which half of this runs depends on the library that is installed. */
static void test_version_2(void)
{
#define BYTE "{'type':'fixed-length-unsigned-integer','length':8,'byte-order':'little-endian'"
    g_autofree char *metadata = why_test_dup_json(
        "\x1e{'version':2,'type':'preamble'}\n"
        "\x1e{'type':'clock-class','id':'c','frequency':1000000}\n"
        "\x1e{'type':'data-stream-class','default-clock-class-id':'c',"
        "'packet-context-field-class':{'type':'structure','member-classes':["
        "{'name':'begin','field-class':" BYTE ",'roles':['default-clock-timestamp']}},"
        "{'name':'end','field-class':" BYTE ",'roles':['packet-end-default-clock-timestamp']}}]},"
        "'event-record-header-field-class':{'type':'structure','member-classes':["
        "{'name':'t','field-class':" BYTE ",'roles':['default-clock-timestamp']}}]}}\n"
        "\x1e{'type':'event-record-class','name':'tick','payload-field-class':"
        "{'type':'structure','member-classes':[{'name':'n','field-class':" BYTE "}},"
        "{'name':'id','field-class':{'type':'static-length-blob','length':2}}]}}\n");
    why_sim_shell("mkdir two; printf '\\4\\10\\5\\1\\253\\315\\7\\2\\0\\0' >two/stream");
    g_assert_true(g_file_set_contents(why_sim_path("two/metadata"), metadata, -1, NULL));
    for (const char *const *name = (const char *[]){"two", "two/metadata", NULL}; *name; name++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) capture = why_sim_try(why_sim_path(*name), NULL, NULL, &error);
        if (!capture) {
            why_assert_contains(error->message, "CTF 2 trace, which needs libbabeltrace2 2.1 or "
                                                "later, and this system has 2.0.");
            continue;
        }
        why_assert_text(why_test_dup_slices(capture), "Instants|0|tick 5\nInstants|0|tick 7\n");
        why_assert_text(why_test_dup_args(capture, why_test_find(capture, "tick")), "n=1 id=abcd");
    }
}

static void test_several_kernels(void)
{
    write_wake_up("hosts/a");
    write_wake_up("hosts/b");
    g_autoptr(WhyCapture) hosts = why_sim_load(why_sim_path("hosts"), NULL);
    g_assert_cmpuint(hosts->sources.len, ==, 2);
    g_assert_cmpuint(hosts->counts.threads, ==, 4);

    WhySim *parts[] = {begin_sleep(), why_sim_new(WHY_SIM_KERNEL)};
    why_sim_share_uuid(parts[0]);
    why_sim_share_uuid(parts[1]);
    why_sim_write(parts[0], "rotated/1");
    end_sleep(parts[1], "rotated/2");
    g_autoptr(WhyCapture) rotated = why_sim_load(why_sim_path("rotated"), NULL);
    g_assert_cmpuint(rotated->sources.len, ==, 1);
    why_assert_text(dup_states(rotated, 1), "running@10 sleeping@20 running@60");
}

/* The expected figure leaves out the sched slices that either end of the trace cuts. */
static WhyTime sum_whole_turns(const WhyCapture *capture, const WhyTrack *thread)
{
    WhyTime sum = 0;
    const WhySliceRun run = why_tier_slices(thread, WHY_TIER_STATES);
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        if (why_slice_thread_span(capture, slice)->state == WHY_THREAD_RUNNING &&
            !why_sched_slice_is_partial(capture, slice))
            sum += why_slice_duration(capture, slice);
    return sum;
}

static void check_figures(const WhyCapture *capture, JsonObject *expected)
{
    g_assert_cmpint(
        capture->origin, ==,
        g_ascii_strtoll(json_object_get_string_member(expected, "first_event_ns"), NULL, 10));
    g_assert_cmpint(capture->duration, ==, json_object_get_int_member(expected, "span_ns"));
    JsonArray *threads = json_object_get_array_member(expected, "threads");
    for (unsigned i = 0; i < json_array_get_length(threads); i++) {
        JsonObject *figures = json_array_get_object_element(threads, i);
        const WhyTrack *thread = find_thread(capture, json_object_get_int_member(figures, "tid"));
        g_assert_cmpstr(why_capture_text(capture, thread->name), ==,
                        json_object_get_string_member(figures, "name"));
        g_assert_cmpint(sum_whole_turns(capture, thread), ==,
                        json_object_get_int_member(figures, "running_ns"));
    }
    int64_t vertices = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        vertices += capture->tracks.at[track].vertex_count;
    g_assert_cmpint(vertices, ==, json_object_get_int_member(expected, "graph_vertices"));
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++)
        if (why_problem_get_severity(problem) == WHY_SEVERITY_LOST)
            g_assert_cmpuint(capture->report.entries[problem].count, ==, 0);
}

static void test_corpus(const void *name)
{
    const char *corpus = g_getenv("WHYLATE_CORPUS");
    if (!corpus) {
        g_test_skip("WHYLATE_CORPUS is not set");
        return;
    }
    g_autofree char *folder = g_canonicalize_filename(corpus, NULL);
    g_autofree char *figures = g_build_filename(folder, "kernel", "expected.json", NULL);
    g_autofree char *archive = g_build_filename(folder, "kernel", name, NULL);
    g_autoptr(JsonNode) root = why_test_parse_file(figures);
    JsonObject *expected = json_object_get_object_member(
        json_object_get_object_member(json_node_get_object(root), "traces"), name);
    g_autofree char *quoted = g_shell_quote(archive);
    g_autofree char *unpack = g_strconcat("tar -xf ", quoted, NULL);
    why_sim_shell(unpack);

    const WhyLoadOptions options = {.rules = WHY_RULES_TRACE_COMPASS};
    g_autoptr(WhyCapture) packed = why_sim_load(archive, &options);
    g_autoptr(WhyCapture) unpacked = why_sim_load(why_sim_path("."), &options);
    check_figures(packed, expected);
    check_figures(unpacked, expected);
    g_autofree char *slices = why_test_dup_slices(packed);
    g_autofree char *same_slices = why_test_dup_slices(unpacked);
    g_assert_true(g_str_equal(slices, same_slices));
}

static void test_without_library(void)
{
    why_sim_assert_refused(write_wake_up("kernel"), NULL, "Build it with libbabeltrace2");
}

int main(int argc, char **argv)
{
    why_sim_test_init(&argc, &argv);
    if (!WHY_HAVE_CTF) {
        g_test_add_func("/ctf/without-library", test_without_library);
        return why_sim_test_run();
    }
    g_test_add_func("/ctf/ways-in", test_ways_in);
    g_test_add_func("/ctf/not-traces", test_not_traces);
    g_test_add_func("/ctf/interrupts", test_interrupts);
    g_test_add_func("/ctf/packets", test_packets);
    g_test_add_func("/ctf/processes", test_processes);
    g_test_add_func("/ctf/perf", test_perf);
    g_test_add_func("/ctf/discarded", test_discarded);
    g_test_add_func("/ctf/programs", test_programs);
    g_test_add_func("/ctf/nested-values", test_nested_values);
    g_test_add_func("/ctf/version-2", test_version_2);
    g_test_add_func("/ctf/several-kernels", test_several_kernels);
    static const char *const archives[] = {"lttng-16-cores-rt.tar.zst",
                                           "lttng-many-threads.tar.zst", "lttng-wget-make.tar.zst",
                                           "perf-ctf-taskset.tar.zst"};
    for (size_t i = 0; i < G_N_ELEMENTS(archives); i++) {
        g_autofree char *path = g_strconcat("/ctf/corpus/", archives[i], NULL);
        g_test_add_data_func(path, archives[i], test_corpus);
    }
    return why_sim_test_run();
}

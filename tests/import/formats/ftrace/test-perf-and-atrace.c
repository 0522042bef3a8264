/* What perf and atrace add to the kernel's text. Lines are made up unless a test says otherwise. */
#include "why-run.h"
#include "why-sched-test.h"

#include "why-error.h"
#include "why-samples.h"

static WhyCapture *load_bytes(const void *bytes, size_t len)
{
    g_autoptr(GError) error = NULL;
    WhyCapture *capture = why_test_try_bytes(bytes, len, NULL, &error);
    g_assert_no_error(error);
    why_test_assert_sound(capture);
    return capture;
}

static WhyCapture *load(const char *text)
{
    return load_bytes(text, strlen(text));
}

/* Two threads overlap, and the second ends at its last sample. */
#define FOLLOWED(cpu_of_a, cpu_of_b)                                                               \
    "a 7 " cpu_of_a " 0.000010: PERF_RECORD_SWITCH IN         \n"                                  \
    "b 8 " cpu_of_b " 0.000015: PERF_RECORD_SWITCH IN         \n"                                  \
    "a 7 " cpu_of_a " 0.000020: PERF_RECORD_SWITCH OUT preempt\n"                                  \
    "b 8 " cpu_of_b " 0.000025: 1000 cpu-clock: 11 f (/a)\n"                                       \
    "a 7 " cpu_of_b " 0.000030: PERF_RECORD_SWITCH IN         \n"                                  \
    "a 7 " cpu_of_b " 0.000040: PERF_RECORD_SWITCH OUT        \n"                                  \
    "a 7 " cpu_of_a " 0.000060: PERF_RECORD_SWITCH IN         \n"                                  \
    "a 7 " cpu_of_a " 0.000070: PERF_RECORD_EXIT(7:7):(1:1)\n"

static void test_switches_of_one_program(void)
{
    static const char *const texts[] = {FOLLOWED("", ""), FOLLOWED("[000]", "[001]")};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(WhyCapture) capture = load(texts[i]);
        why_assert_text(
            why_test_dup_states(capture, "7"),
            "running 10-20, preempted 20-30, running 30-40, sleeping 40-60, running 60-70");
        why_assert_text(why_test_dup_states(capture, "8"), "running 15-25");
        why_assert_text(why_test_dup_report(capture), "");
    }
}

#define WIDE " PERF_RECORD_SWITCH_CPU_WIDE "

static void test_switches_of_a_cpu(void)
{
    g_autoptr(WhyCapture) capture =
        load("a 7 [001] 0.000010:" WIDE "IN           prev pid/tid:     0/0    \n"
             "a 7 [001] 0.000020:" WIDE "OUT preempt  next pid/tid:     7/8    \n"
             "b 8 [001] 0.000021:" WIDE "IN           prev pid/tid:     7/7    \n"
             ":-1 -1 [001] 0.000030:" WIDE "OUT          next pid/tid:     7/7    \n"
             "a 7 [001] 0.000031:" WIDE "IN           prev pid/tid:    -1/-1   \n"
             "a 7 [001] 0.000040:" WIDE "OUT          next pid/tid:     0/0    \n");
    why_assert_text(why_test_dup_states(capture, "7"),
                    "running 10-20, preempted 20-30, running 30-40");
    why_assert_text(why_test_dup_states(capture, "8"), "running 20-30");
    why_assert_text(why_test_dup_report(capture), "");
}

/* The tracepoint knows the state, and the record knows when the thread came back. */
static void test_switches_beside_tracepoints(void)
{
    g_autoptr(WhyCapture) capture =
        load("a 7 [000] 0.000010: sched:sched_switch: a:7 [120] D ==> other:9 [120] "
             "ffffffff823e9b3e __schedule+0xbae ([kernel.kallsyms])\n"
             "a 7 [000] 0.000011: PERF_RECORD_SWITCH OUT        \n"
             "a 7 [001] 0.000030: PERF_RECORD_SWITCH IN         \n"
             "a 7 [001] 0.000040: sched:sched_switch/call-graph=no/: a:7 [120] S ==> w:8 [120]\n"
             "a 7 [001] 0.000041: PERF_RECORD_SWITCH OUT        \n"
             "a 7 [001] 0.000050: PERF_RECORD_SWITCH IN         \n"
             "a 7 [001] 0.000055: 1000 cpu-clock: 11 f (/a)\n"
             "w 8 [002] 0.000090: 1000 cpu-clock: 11 f (/a)\n");
    why_assert_text(why_test_dup_states(capture, "7"),
                    "uninterruptible 10-30, running 30-40?, sleeping 40-50, running 50-55?");
}

static void test_other_records(void)
{
    g_autoptr(WhyCapture) capture = load("perf-exec 7 0.000000: PERF_RECORD_COMM: perf-exec:7/7\n"
                                         "a 7 5.000010: 1000 cpu-clock: 11 f (/a)\n"
                                         "a 7 5.000020: PERF_RECORD_LOST lost 12\n"
                                         "a 7 5.000030: PERF_RECORD_SWITCH SIDEWAYS\n");
    g_assert_cmpint(capture->duration, ==, 10 * WHY_MICROSECOND);
    why_assert_text(why_test_dup_report(capture), "unreadable-line=1 lost-events=1 unread-event=1");
}

#define FRAME(function) "\tffffffff81454eee " function "+0x1e ([kernel.kallsyms])\n"

static void test_wake_up_in_interrupt(void)
{
    static const char *const stacks[][2] = {
        {FRAME("hrtimer_wakeup") FRAME("__sysvec_apic_timer_interrupt"), "timer"},
        {FRAME("blk_done_softirq") FRAME("handle_softirqs"), "interrupt"},
        {FRAME("handle_irq_event_percpu"), "interrupt"},
        {FRAME("futex_wake") FRAME("irqentry_exit") FRAME("asm_sysvec_reschedule_ipi"), NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(stacks); i++) {
        g_autofree char *text = g_strconcat(
            "a 7 [000] 0.000010: sched:sched_switch: a:7 [120] S ==> w:8 [120]\n"
            "w 8 [000] 0.000020: sched:sched_waking: comm=a pid=7 prio=120 target_cpu=000\n" FRAME(
                "try_to_wake_up"),
            stacks[i][0], NULL);
        g_autoptr(WhyCapture) capture = load(text);
        const WhyThreadSpan *sleep = capture->thread_spans.at;
        g_assert_cmpint(sleep->state, ==, WHY_THREAD_SLEEPING);
        g_assert_cmpint(sleep->waker == WHY_NONE, ==, stacks[i][1] != NULL);
        if (stacks[i][1])
            g_assert_cmpstr(why_path_state_get_id(sleep->woken_by), ==, stacks[i][1]);
    }
}

/* The figures are those of perf report, for a real recording. */
static void test_recorded(void)
{
    g_autofree char *path =
        g_test_build_filename(G_TEST_DIST, "cases", "perf-two-counters.txt", NULL);
    g_autofree char *text = why_test_dup_contents(path);
    g_assert_cmpstr(why_run_cli("folded -", text).out, ==, "grind 23\ntouch 1\n");
    g_assert_cmpstr(why_run_cli("folded - --event page-faults", text).out, ==,
                    "touch 6830\n__getrlimit 71\n_dl_start 36\n_start 1\n");

    g_autoptr(WhyCapture) capture = load(text);
    unsigned sleeps = 0;
    for (size_t i = 0; i < capture->thread_spans.len; i++)
        sleeps += capture->thread_spans.at[i].state == WHY_THREAD_SLEEPING;
    g_assert_cmpuint(sleeps, ==, 3);
    why_assert_text(why_test_dup_report(capture), "");
}

static void test_owners(void)
{
    g_autoptr(WhyCapture) capture = load("a-7 [0] 0.000001: tracing_mark_write: B|7|work\n"
                                         "a-7 [0] 0.000002: tracing_mark_write: C|30|level|1\n"
                                         "a-7 [0] 0.000003: tracing_mark_write: S|30|lock|5\n"
                                         "b-9 (8) [1] 0.000004: tracing_mark_write: S|30|lock|5\n"
                                         "b-9 (8) [1] 0.000005: tracing_mark_write: C|30|level|2\n"
                                         "b-9 (8) [1] 0.000006: tracing_mark_write: F|30|lock|5\n"
                                         "b-9 (8) [1] 0.000007: tracing_mark_write: S|30|lock|5\n"
                                         "b-9 (8) [1] 0.000009: tracing_mark_write: F|30|lock|5\n"
                                         "a-7 [0] 0.000010: tracing_mark_write: E|7\n");
    why_assert_text(why_test_dup_tracks(capture), "a 7: a; Process 30: level, lock");
    why_assert_text(why_test_dup_slices(capture),
                    "a|0|work 1+9\nlock|0|lock 3+3\nlock|0|lock 7+2\n");
    why_assert_text(why_test_dup_report(capture), "");
}

static void test_binder(void)
{
    g_autoptr(WhyCapture) capture =
        load("a-7 [0] 0.000001: binder_transaction: transaction=51 dest_proc=8 reply=0\n"
             "a-7 [0] 0.000002: binder_transaction: transaction=52 dest_proc=8 reply=0\n"
             "b-8 [1] 0.000003: binder_transaction_received: transaction=52\n"
             "b-8 [1] 0.000004: binder_transaction_alloc_buf: transaction=51 data_size=4\n"
             "c-9 [2] 0.000005: binder_transaction_received: transaction=51\n");
    why_assert_text(why_test_dup_edges(capture),
                    "binder_transaction@1>binder_transaction_received@5 "
                    "binder_transaction@2>binder_transaction_received@3");
    why_assert_text(why_test_dup_args(capture, 0), "payload=transaction=51 dest_proc=8 reply=0");
}

/* The one-way call before it is not waited for. */
static void test_binder_reply(void)
{
    g_autoptr(WhyCapture) capture =
        load("a-7 [0] 0.000000: binder_transaction: transaction=50 reply=0 flags=0x11 code=0x2\n"
             "c-9 [2] 0.000001: binder_transaction_received: transaction=50\n"
             "a-7 [0] 0.000002: binder_transaction: transaction=51 reply=0 flags=0x10 code=0x1\n"
             "b-8 [1] 0.000003: binder_transaction_received: transaction=51\n"
             "b-8 [1] 0.000008: binder_transaction: transaction=52 reply=1 flags=0x0 code=0x0\n"
             "a-7 [0] 0.000009: binder_transaction_received: transaction=52\n");
    why_assert_text(why_test_dup_queue_waits(capture), "7:2-8<8@8");
}

#define PACKED_SLICES 2000

static GString *new_packed(const char *text, size_t len)
{
    g_autoptr(GZlibCompressor) zlib = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB, 1);
    GString *file = g_string_new("capturing trace... done\nTRACE:\n");
    const size_t start = file->len;
    size_t read;
    size_t written;
    g_string_set_size(file, start + len);
    g_assert_cmpint(g_converter_convert(G_CONVERTER(zlib), text, len, file->str + start, len,
                                        G_CONVERTER_INPUT_AT_END, &read, &written, NULL),
                    ==, G_CONVERTER_FINISHED);
    return g_string_truncate(file, start + written);
}

static void test_packed(void)
{
    g_autoptr(GString) text = g_string_new("# tracer: nop\n");
    for (unsigned i = 0; i < PACKED_SLICES; i++)
        g_string_append_printf(text,
                               "a-7 [0] %u.000001: tracing_mark_write: B|7|step %x\n"
                               "a-7 [0] %u.000002: tracing_mark_write: E|7\n",
                               i, i * 2654435761U, i);
    g_autoptr(WhyCapture) plain = load(text->str);
    g_autofree char *expected = why_test_dup_everything(plain);
    g_autoptr(GString) file = new_packed(text->str, text->len);
    g_autoptr(WhyCapture) whole = load_bytes(file->str, file->len);
    why_assert_text(why_test_dup_everything(whole), expected);

    g_autoptr(GString) typed = g_string_new(NULL);
    for (size_t i = 0; i < file->len; i++)
        g_string_append_c(g_string_append(typed, file->str[i] == '\n' ? "\r" : ""), file->str[i]);
    g_autoptr(WhyCapture) from_terminal = load_bytes(typed->str, typed->len);
    why_assert_text(why_test_dup_everything(from_terminal), expected);

    g_autoptr(WhyCapture) cut = load_bytes(file->str, file->len / 2);
    g_assert_cmpuint(cut->report.entries[WHY_PROBLEM_CUT_STREAM].count, ==, 1);
    g_assert_cmpuint(cut->counts.slices[WHY_SLICE_SYNC], >, PACKED_SLICES / 3);

    file->str[file->len - 1] ^= 1;
    g_autoptr(WhyCapture) damaged = load_bytes(file->str, file->len);
    g_assert_cmpuint(damaged->report.entries[WHY_PROBLEM_CORRUPT_STREAM].count, ==, 1);
    g_assert_cmpuint(damaged->counts.slices[WHY_SLICE_SYNC], >, PACKED_SLICES * 2 / 3);

    g_autoptr(GError) error = NULL;
    g_assert_null(why_test_try_bytes(file->str, strlen("capturing trace... done\nTRACE:\n") + 3,
                                     NULL, &error));
    why_assert_contains(error->message, "cut off");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/perf/switches-of-one-program", test_switches_of_one_program);
    g_test_add_func("/perf/switches-of-a-cpu", test_switches_of_a_cpu);
    g_test_add_func("/perf/switches-beside-tracepoints", test_switches_beside_tracepoints);
    g_test_add_func("/perf/other-records", test_other_records);
    g_test_add_func("/perf/wake-up-in-interrupt", test_wake_up_in_interrupt);
    g_test_add_func("/perf/recorded", test_recorded);
    g_test_add_func("/atrace/owners", test_owners);
    g_test_add_func("/atrace/binder", test_binder);
    g_test_add_func("/atrace/binder-reply", test_binder_reply);
    g_test_add_func("/atrace/packed", test_packed);
    return g_test_run();
}

/* The readers of kernel traces as text, on made-up lines in the forms that the tools print. */
#include "why-run.h"
#include "why-sched-test.h"

#include "why-error.h"

#include <locale.h>

static WhyCapture *load(const char *text)
{
    g_autoptr(GError) error = NULL;
    WhyCapture *capture = why_test_try_bytes(text, strlen(text), NULL, &error);
    g_assert_no_error(error);
    return capture;
}

#define SWITCH(from, from_tid, state, to, to_tid)                                                  \
    "sched_switch: prev_comm=" from " prev_pid=" from_tid " prev_prio=120 prev_state=" state       \
    " ==> next_comm=" to " next_pid=" to_tid " next_prio=120"
#define A_IN SWITCH("swapper/0", "0", "R", "a b:c-1", "7")
#define A_OUT SWITCH("a b:c-1", "7", "D|K", "w", "8")
#define A_WOKEN "sched_waking: comm=a b:c-1 pid=7 prio=120 target_cpu=000"
#define A_BACK SWITCH("w", "8", "R+", "a b:c-1", "7")
#define A_STATES "running 10-20, uninterruptible 20-30 by 8, runnable 30-40 by 8"
/* The same four events, each between two texts. */
#define PLAIN(before, after)                                                                       \
    before "<idle>-0 [000] d..2 0.000010: " A_IN after before                                      \
           "a b:c-1-7 [000] d..2 0.000020: " A_OUT after before                                    \
           "w-8 [000] d..3 0.000030: " A_WOKEN after before                                        \
           "w-8 [000] d..2 0.000040: " A_BACK after

static void test_variants(void)
{
    static const struct {
        const char *format;
        const char *text;
    } variants[] = {
        {"ftrace-text", "# tracer: nop\n# w-9 [001] 0.000001: " A_BACK "\n" PLAIN("   ", "\n")},
        {"ftrace-text", "\xef\xbb\xbf" PLAIN("", "\r\n")},
        {"ftrace-text", "capturing trace... done\nTRACE:\n" PLAIN("\t", " \n\n")},
        {"ftrace-text", "<idle>-0 (-------) [000] dN.2. 0,000010: " A_IN "\n"
                        "<...>-7 (-------) [000] d..2. 0,000020: " A_OUT "\n"
                        "<8>-8 (-------) [000] d...3.. 0,000030: " A_WOKEN "\n"
                        "w-8 (-------) [000] d..2. 0,000040: " A_BACK "\n"},
        {"ftrace-text",
         "version = 6\nCPU 1 is empty\ncpus=2\n"
         "<idle>-0 [000] 0.000010000: sched_switch:    swapper/0:0 [120] R ==> a b:c-1:7 [120]\n"
         "a b:c-1-7 [000] 0.000020000: sched_switch:   a b:c-1:7 [120] D ==> w:8 [-1]\n"
         "w-8 [000] 0.000030000: sched_wakeup:         a b:c-1:7 [120] success=1 CPU:000\n"
         "w-8 [000] 0.000040000: sched_switch:   prev_comm=w prev_pid=8 prev_prio=120 "
         "prev_state=4096 next_comm=a b:c-1 next_pid=7 next_prio=120\n"},
        {"perf-script", "swapper     0 [000]  0.000010:  sched:" A_IN "\n"
                        "a b:c-1     7 [000]  0.000020:  sched:" A_OUT "\n"
                        "      w     8 [000]  0.000030:  1 sched:" A_WOKEN "\n"
                        "    :-1    -1 [000]  0.000040:  sched:" A_BACK "\n"},
        {"systrace-html",
         "<!DOCTYPE html>\n<script>if (x) sched_switch('var linuxPerfData = \"\\\\');\n"
         "  var linuxPerfData = \"\\\n# tracer: nop\\n\\\n" PLAIN(
             "", "\\n\\\r\n") "dummy-0000 [000] 0.0: 0: trace_event_clock_sync: "
                              "parent_ts=0.0\\n\";\n</script>"},
        {"systrace-html",
         "<html>\n  <script class=\"trace-data\" type=\"application/text\">\n" PLAIN(
             "", "\n") "  </script>\n</html>\n"},
        {"chrome-json", "{\"systemTraceEvents\":\"" PLAIN("", "\\n") "\",\"traceEvents\":[]}"},
    };
    why_test_use_german(LC_NUMERIC);
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autoptr(WhyCapture) capture = load(variants[i].text);
        g_assert_cmpstr(capture->sources.at[0].format, ==, variants[i].format);
        why_assert_text(why_test_dup_tracks(capture), "CPUs: CPU 0; Threads: a b:c-1, w");
        why_assert_text(why_test_dup_states(capture, "7"), A_STATES);
        why_assert_text(why_test_dup_report(capture), "");
    }
}

static void test_state_letters(void)
{
    static const char *const letters[][2] = {{"R", ", preempted"}, {"R+", ", preempted"},
                                             {"S", ", sleeping"},  {"D", ", uninterruptible"},
                                             {"I", ", sleeping"},  {"D|N", ", sleeping"},
                                             {"W", ", sleeping"},  {"T", ", sleeping"},
                                             {"t", ", sleeping"},  {"P", ", sleeping"},
                                             {"x", NULL},          {"X", NULL},
                                             {"Z", NULL},          {"64", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(letters); i++) {
        g_autofree char *text = g_strdup_printf(
            "x-0 [0] 0.000010: " A_IN "\n"
            "a-7 [0] 0.000020: " SWITCH("a", "7", "%s", "w", "8") "\n"
                                                                  "w-8 [0] 0.000030: print: end\n",
            letters[i][0]);
        g_autofree char *expected = g_strconcat("running 10-20", letters[i][1], " 20-30?", NULL);
        g_autoptr(WhyCapture) capture = load(text);
        why_assert_text(why_test_dup_states(capture, "7"), expected);
    }
}

static void test_interrupts(void)
{
    static const char *const cases[][3] = {
        {"d.h1 0.000029: irq_handler_entry: irq=41 name=nvme0q1", "d.h2", "disk (irq 41 nvme0q1)"},
        {"..s1 0.000029: softirq_entry: vec=1 [action=TIMER]", "d.s2", "timer (softirq TIMER)"},
        {"d.h1 0.000029: hrtimer_expire_entry: hrtimer=ff function=f now=1", "d.h2", "timer"},
        {"d.h1 0.000029: local_timer_entry: vector=236", "d.H2.", "timer"},
        {"d.h1 0.000029: call_function_single_entry: vector=251", "dNh2", "interrupt (IPI)"},
        {"d.h1 0.000029: irq_handler_exit: irq=41 ret=handled", "d..h2..", "interrupt"},
        {"d..1 0.000029: sched_blocked_reason: pid=7 iowait=1 caller=folio_wait+0x1c/0x40", "d.h2",
         "disk in folio_wait"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("a-7 [0] d..2 0.000020: " A_OUT "\nw-8 [0] %s\n"
                                                "w-8 [0] %s 0.000030: " A_WOKEN "\n",
                                                cases[i][0], cases[i][1]);
        g_autofree char *expected = g_strconcat("uninterruptible 20-30 by ", cases[i][2], NULL);
        g_autoptr(WhyCapture) capture = load(text);
        why_assert_text(why_test_dup_states(capture, "7"), expected);
    }
}

static void test_processes(void)
{
    g_autoptr(WhyCapture) capture =
        load("sh-5 (    5) [0] .... 0.000001: sched_process_fork: comm=sh pid=5 child_comm=sh "
             "child_pid=6\n"
             "sh-5 (    5) [0] .... 0.000002: " SWITCH(
                 "sh", "5", "S", "sh",
                 "6") "\n"
                      "ls-6 (-----) [0] .... 0.000003: sched_process_exec: filename=/bin/ls pid=6 "
                      "old_pid=6\n"
                      "io-21 (   20) [1] .... 0.000004: tracing_mark_write: B|1|sandboxed\n"
                      "ui-31 (-----) [2] .... 0.000005: tracing_mark_write: B|30|marked\n"
                      "app-30 (-----) [3] .... 0.000006: tracing_mark_write: hello\n"
                      "pool 40/41 [4] 0.000007: syscalls:sys_enter_read: fd: 0x3\n");
    why_assert_text(
        why_test_dup_tracks(capture),
        "CPUs: CPU 0; sh 5: sh; Process 20: io; app 30: app, ui; Process 40: pool; Threads: ls");
    why_assert_text(why_test_dup_vertices(capture, "6"), "|1<5@1 2:preempted 7:running");
    g_assert_cmpuint(capture->counts.processes, ==, 4);
}

static void test_markers(void)
{
    g_autoptr(WhyCapture) capture =
        load("a-7 [0] 0.000001: tracing_mark_write: E\n"
             "a-7 [0] 0.000002: tracing_mark_write: B|7|draw | more\n"
             "a-7 [0] 0.000003: print: tracing_mark_write: B|7|Layout|n=3;why=a=b|blink\n"
             "a-7 [0] 0.000004: print: 0xffff00000819ff24s: E|7|Layout|done=1|blink\n"
             "a-7 [0] 0.000005: 0: E|7\n"
             "a-7 [0] 0.000006: 0: S|7|fetch|1\n"
             "a-7 [0] 0.000007: 0: S|7|fetch|-2\n"
             "b-8 [1] 0.000008: 0: F|7|fetch|1\n"
             "b-8 [1] 0.000010: 0: F|7|fetch|-2\n"
             "b-8 [1] 0.000011: 0: C|7|a|b|-2.5\n"
             "b-8 [1] 0.000012: 0: C|7|a|b|4|gpu\n"
             "b-8 [1] 0.000013: 0: C|7|broken\n"
             "b-8 [1] 0.000014: 0: Early words\n"
             "b-8 [1] 0.000015: 0: trace_event_clock_sync: realtime_ts=15\n");
    why_assert_text(why_test_dup_slices(capture), "a|0|draw | more 2+3\na|1|Layout 3+1\n"
                                                  "b|0|0 13\nb|0|Early words 14\n"
                                                  "fetch|0|fetch 6+2\nfetch|0|fetch 7+3\n");
    why_assert_text(why_test_dup_args(capture, why_test_find(capture, "Layout")),
                    "n=3 why=a=b done=1");
    g_assert_cmpstr(why_track_name(capture, 0), ==, "a|b");
    g_assert_cmpuint(capture->tracks.at[0].counter->len, ==, 2);
    g_assert_cmpfloat(capture->tracks.at[0].counter->min, ==, -2.5);
    why_assert_text(why_test_dup_report(capture), "stray-end=1 odd-payload=1 unread-event=1");
}

static void test_other_events(void)
{
    g_autoptr(WhyCapture) capture =
        load("a-7 [0] .... 0.000001: sys_close(fd: 3)\n"
             "a-7 [0] .... 0.000002: sys_close -> 0x0\n"
             "a-7 [0] d.h. 0.000003: block_rq_complete: 8,0 R () 64 + 8 [0]\n"
             "a-7 [0] .... 0.000003: <stack trace>\n => schedule\n => do_nanosleep\n"
             "<idle>-0 [1] d... 0.000004: cpu_idle: state=1 cpu_id=1\n"
             "a\xc3-9 [1] .... 0.000005: sched_switch: surprise\n"
             "what is this\n"
             "a-7 [0] .... 99999999999.000006: late: x\n"
             "a-7 [0] .... 7000: counted: x\n");
    why_assert_text(why_test_dup_slices(capture),
                    "CPU 0|0|block_rq_complete 3\nCPU 1|0|cpu_idle 4\n"
                    "a|0|sys_close 1\na|0|sys_close 2\na|0|counted 7\na?|0|sched_switch 5\n");
    why_assert_text(why_test_dup_args(capture, 0), "payload=8,0 R () 64 + 8 [0]");
    why_assert_text(why_test_dup_report(capture),
                    "time-out-of-range=1 unreadable-line=1 odd-payload=1 tick-clock=1 "
                    "repaired-text=1 unread-samples=1");
    g_assert_cmpstr(capture->report.entries[WHY_PROBLEM_UNREADABLE_LINE].places[0], ==, "line 9");
}

static void test_perf(void)
{
    g_autoptr(WhyCapture) capture = load(
        "# ========\n# captured on    : today\n"
        "a 7 [000] 0.000010: sched:" SWITCH(
            "a", "7", "S", "swapper/0",
            "0") "\n"
                 "\tffffffff81a0c0de __schedule+0x2e ([kernel.kallsyms])\n"
                 "\t          4011a6 main+0x16 (/tmp/a)\n\n"
                 "a 7 [000] 0.000060:     250000 cpu-clock:pppH:  4011a6 main+0x16 (/tmp/a)\n"
                 "a 7 [000] 0.000070:     250000 cycles:\n\t          4011a6 main+0x16 (/tmp/a)\n\n"
                 "a 7 [000] 0.000089: sched:sched_stat_runtime: comm=a pid=7 runtime=59000 [ns]\n"
                 "a 7 [000] 0.000090: sched:" SWITCH("a", "7", "S", "swapper/0", "0") "\n");
    why_assert_text(why_test_dup_states(capture, "7"), "sleeping 10-30, running 30-90?");
    why_assert_text(why_test_dup_report(capture), "missing-switch=1");
}

static void test_losses(void)
{
    static const char *const notices[] = {"CPU:0 [LOST 118 EVENTS]", "CPU:0 [118 EVENTS DROPPED]",
                                          "##### CPU 0 buffer started ####",
                                          "w 8 [000] 0.000030: PERF_RECORD_LOST lost 118"};
    for (size_t i = 0; i < G_N_ELEMENTS(notices); i++) {
        g_autofree char *text = g_strconcat("a-7 [0] 0.000020: " A_OUT "\n", notices[i],
                                            "\nw-8 [0] 0.000030: print: back\n"
                                            "w-8 [0] 0.000035: " A_WOKEN "\n",
                                            NULL);
        g_autoptr(WhyCapture) capture = load(text);
        why_assert_text(why_test_dup_states(capture, "7"),
                        "unknown 20-30, uninterruptible 30-35? by 8");
        why_assert_text(why_test_dup_report(capture), "lost-events=1");
    }
}

#define JSON_EVENTS                                                                                \
    "\"traceEvents\":[{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":3,\"tid\":7,\"args\":{"       \
    "\"name\":\"Main\"}},"                                                                         \
    "{\"ph\":\"X\",\"name\":\"Work\",\"pid\":3,\"tid\":7,\"ts\":1012,\"dur\":50}]"
#define CLOCK_NOTE                                                                                 \
    "w-8 [000] .... 0.000040: tracing_mark_write: trace_event_clock_sync: parent_ts=0.00104"
#define SYSTEM_TRACE "\"systemTraceEvents\":\"# tracer: nop\\n" PLAIN("", "\\n") CLOCK_NOTE "\""
#define HTML_PART(text)                                                                            \
    "<script class=\"trace-data\" type=\"application/text\">\n" text "  </script>\n"

static void test_with_json(void)
{
    static const char *const files[][2] = {
        {"{" JSON_EVENTS "," SYSTEM_TRACE "}", "unread-event=1"},
        {"{" SYSTEM_TRACE "," JSON_EVENTS "}", "unread-event=1"},
        {"<html>\n" HTML_PART("PROCESS DUMP\nUSER PID\n") HTML_PART(PLAIN("", "\n") CLOCK_NOTE "\n")
             HTML_PART("{" JSON_EVENTS "}")
                 HTML_PART("{\"traceEvents\": [{\"ph\": \"c\", \"ts\": 9e12}], \"metadata\": "
                           "{\"clock-domain\": \"SYSTRACE\"}}"),
         "unread-block=1 unread-event=2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(WhyCapture) capture = load(files[i][0]);
        why_assert_text(why_test_dup_tracks(capture), "CPUs: CPU 0; Process 3: Main; Threads: w");
        why_assert_text(why_test_dup_own_slices(capture), "Main|0|Work 1012+50\n");
        why_assert_text(
            why_test_dup_states(capture, "7"),
            "running 1010-1020, uninterruptible 1020-1030 by 8, runnable 1030-1040 by 8");
        why_assert_text(why_test_dup_report(capture), files[i][1]);
        g_assert_cmpint(capture->duration, ==, 52 * WHY_MICROSECOND);
    }
}

static void test_old_drm_jobs(void)
{
#define JOB(id, fence, ring)                                                                       \
    "entity=00000000c0ffee00, id=" id ", fence=" fence ", ring=" ring                              \
    ", job count:0, hw job count:0"
    static const char *const lines[] = {
        "k-9 [0] 0.000001: drm_sched_process_job: fence=0xdd signaled",
        ("game-7 [0] 0.000002: amdgpu_cs_ioctl: sched_job=1, timeline=gfx, context=5, seqno=1, "
         "ring_name=gfx, num_ibs=1"),
        "game-7 [0] 0.000002: drm_sched_job: " JOB("1", "0xaa", "gfx"),
        "game-7 [0] 0.000003: drm_sched_job: " JOB("2", "0xbb", "gfx"),
        "blit-8 [0] 0.000004: drm_sched_job: " JOB("1", "0xcc", "sdma0"),
        ("k-9 [0] 0.000005: drm_sched_job_wait_dep: job ring=sdma0, id=1, depends fence=0xbb, "
         "context=5, seq=2"),
        "k-9 [0] 0.000006: drm_run_job: " JOB("1", "0xaa", "gfx"),
        "k-9 [0] 0.000007: drm_run_job: " JOB("2", "0xbb", "gfx"),
        "k-9 [0] 0.000020: drm_sched_process_job: fence=0xaa signaled",
        "k-9 [0] 0.000030: drm_sched_process_job: fence=0xbb signaled",
        "k-9 [0] 0.000031: drm_run_job: " JOB("1", "0xcc", "sdma0"),
        "game-7 [0] 0.000032: drm_sched_job: " JOB("3", "0xaa", "gfx"),
        "k-9 [0] 0.000033: drm_run_job: " JOB("3", "0xaa", "gfx"),
        "k-9 [0] 0.000040: drm_sched_process_job: fence=0xcc signaled",
        "k-9 [0] 0.000045: drm_sched_process_job: fence=0xaa signaled",
        "game-7 [0] 0.000046: drm_sched_job: " JOB("4", "0xbb", "gfx"),
        "",
        NULL};
    g_autofree char *text = g_strjoinv("\n", (char **)lines);
    g_autoptr(WhyCapture) capture = load(text);
    why_assert_text(why_test_dup_slices(capture),
                    "gfx|0|game 6+14\ngfx|0|game 20+10\ngfx|0|game 33+12\n"
                    "sdma0|0|Waiting for a fence 4+26\nsdma0|0|blit 31+9\n");
    why_assert_text(why_test_dup_edges(capture), "-@2>game@6 -@3>game@20 -@4>blit@31 "
                                                 "game@30>Waiting for a fence@30 -@32>game@33");
    why_assert_text(why_test_dup_report(capture), "lone-mark=2");
}

static void test_amdgpu_jobs(void)
{
    g_autoptr(WhyCapture) capture = load(
        "game-7 [0] 0.000001: amdgpu_cs_ioctl: sched_job=4, timeline=gfx, context=5, seqno=9, "
        "ring_name=ff, num_ibs=1\n"
        "gfx-9 [0] 0.000003: amdgpu_sched_run_job: sched_job=4, timeline=gfx, context=5, seqno=9, "
        "ring_name=ff, num_ibs=1\n"
        "gfx-9 [0] 0.000004: dma_fence_signaled: driver=amd_sched timeline=gfx context=4 seqno=9\n"
        "gfx-9 [0] 0.000010: dma_fence_signaled: driver=amd_sched timeline=gfx context=5 seqno=9\n"
        "<idle>-0 [0] 0.000016: drm_vblank_event: crtc=1, seq=20, time=16000, high-prec=true\n");
    why_assert_text(why_test_dup_tracks(capture), "Threads: game, gfx; GPU 0: CRTC 1, gfx");
    why_assert_text(why_test_dup_slices(capture),
                    "gfx|0|dma_fence_signaled 4\ngfx|0|dma_fence_signaled 10\n"
                    "CRTC 1|0|Vsync 16+0\ngfx|0|game 3+7\n");
    why_assert_text(why_test_dup_edges(capture), "-@1>game@3");
    why_assert_text(why_test_dup_report(capture), "");
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"# tracer: nop\n#\n", "has no events"},
        {"# tracer: function_graph\n 0)   0.1 us | f();\n",
         "no kernel event was skipped at line 2"},
        {"<!doctype html><p>sched_switch", "HTML, but holds no trace"},
        {"PERFILE2h", "perf script --ns"},
        {"\x17\x08\x44tracing6", "trace-cmd report -t"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(why_test_try_bytes(cases[i][0], strlen(cases[i][0]), NULL, &error));
        g_assert_error(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE);
        why_assert_contains(error->message, cases[i][1]);
    }
}

static void test_cli(void)
{
    why_assert_cli_json(
        "table states - --format json --track 'a b:c-1' --from 11us --to 12us", PLAIN("", "\n"),
        "[{'track':1,'track_name':'a b:c-1','tid':'7','state':'uninterruptible','start_ns':10000,"
        "'dur_ns':10000,'partial':false,'cpu_track':null,'cpu_track_name':null,'waker_track':2,"
        "'waker_track_name':'w','woken_by':null,'interrupt':null,'reason':null}]");
    const char *own = why_run_cli("table tracks - --format csv", PLAIN("", "\n")).out;
    why_assert_contains(own, "0,CPU 0,cpu,");
    g_assert_null(strstr(own, "swapper"));
    why_assert_contains(why_run_cli("table tracks - --rules tracecompass", PLAIN("", "\n")).out,
                        "swapper");
    const WhyOutcome wrong = why_run_cli("info - --rules perfetto", "");
    g_assert_cmpint(wrong.status, ==, 2);
    why_assert_contains(wrong.err, "whylate or tracecompass");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ftrace/variants", test_variants);
    g_test_add_func("/ftrace/state-letters", test_state_letters);
    g_test_add_func("/ftrace/interrupts", test_interrupts);
    g_test_add_func("/ftrace/processes", test_processes);
    g_test_add_func("/ftrace/markers", test_markers);
    g_test_add_func("/ftrace/other-events", test_other_events);
    g_test_add_func("/ftrace/perf", test_perf);
    g_test_add_func("/ftrace/losses", test_losses);
    g_test_add_func("/ftrace/with-json", test_with_json);
    g_test_add_func("/ftrace/old-drm-jobs", test_old_drm_jobs);
    g_test_add_func("/ftrace/amdgpu-jobs", test_amdgpu_jobs);
    g_test_add_func("/ftrace/refusals", test_refusals);
    g_test_add_func("/ftrace/cli", test_cli);
    return g_test_run();
}

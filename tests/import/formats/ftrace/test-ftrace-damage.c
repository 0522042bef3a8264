/* Whatever happens to a made-up kernel trace, the result is an error or a sound capture, and does
 * not depend on where blocks end. */
#include "why-sched-test.h"

#include "why-error.h"

static const char *const lines[] = {
    ("<idle>-0 (-----) [000] d..2 1.000010: sched_switch: prev_comm=swapper/0 prev_pid=0 "
     "prev_prio=120 prev_state=R ==> next_comm=é next_pid=17 next_prio=120"),
    "é-17 (   17) [000] .... 1.000011: tracing_mark_write: B|17|draw|a=1|gfx",
    "é-17 (   17) [000] .... 1.000012: drm_sched_job_queue: dev=0:3, fence=2:1, ring=gfx, x",
    "é-17 (   17) [000] .... 1.000012: drm_sched_job_queue: dev=0:4, fence=3:1, ring=sdma, x",
    "é-17 (   17) [000] .... 1.000013: drm_sched_job_add_dep: fence=3:1 depends on fence=2:1",
    "é-17 [000] 1.000014: sched_process_fork: comm=é pid=17 child_comm=w child_pid=18",
    "é-17 [000] 1.000020: sched_switch: é:17 [120] D ==> w:18 [120]",
    "w-18 [000] d.h1 1.000021: irq_handler_entry: irq=41 name=nvme0q1",
    "w-18 [000] d.h1 1.000022: drm_sched_job_done: fence=2:1 signaled",
    "w-18 [000] d.h1 1.000023: drm_sched_job_done: fence=3:1 signaled",
    "w-18 [000] d.h2 1.000024: sched_waking: comm=é pid=17 prio=120 target_cpu=001",
    "w-18 [000] d.h2 1.000024: sched_blocked_reason: pid=17 iowait=1 caller=f+0x1",
    "CPU:1 [LOST 3 EVENTS]",
    "é 17/17 [001] 1.000030: sched:sched_stat_runtime: comm=é pid=17 runtime=3000 [ns]",
    " => schedule",
    "é-17 [001] 1.000031: 0: C|17|n|5",
    "é-17 [001] 1.000032: 0: S|17|s|5",
    "é-17 [001] 1.000033: 0: F|17|s|5",
    "é-17 [001] 1.000034: 0: E",
    "é-17 [001] 1.000035: drm_vblank_event: crtc=0, seq=1",
};

typedef struct {
    const char *name;
    const char *opener;
    const char *line_break;
    const char *closer;
} Form;

static const Form forms[] = {
    {"text", "# tracer: nop\n", "\n", ""},
    {"old-html", "<html>\nvar linuxPerfData = \"\\\n", "\\n\\\n", "\\n\";"},
    {"new-html", "<html>\n<script class=\"trace-data\" type=\"application/text\">\n", "\n",
     "</script>"},
    {"json", "{\"traceEvents\":[],\"systemTraceEvents\":\"", "\\n", "\"}"},
};

static GString *write_file(const Form *form)
{
    GString *text = g_string_new(form->opener);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_string_append(g_string_append(text, lines[i]), form->line_break);
    return g_string_append(text, form->closer);
}

static WhyCapture *try_text(const char *text, size_t len)
{
    WhyLoadOptions options = {.rules =
                                  g_test_rand_bit() ? WHY_RULES_WHYLATE : WHY_RULES_TRACE_COMPASS};
    g_autoptr(GError) error = NULL;
    WhyCapture *capture = why_test_try_bytes(text, len, &options, &error);
    options.block_size = g_test_rand_int_range(20, 400);
    g_autoptr(WhyCapture) in_blocks = why_test_try_bytes(text, len, &options, NULL);
    g_assert_true(!capture != !error && !capture == !in_blocks);
    if (capture) {
        g_autofree char *whole = why_test_dup_with_sched(capture);
        why_assert_text(why_test_dup_with_sched(in_blocks), whole);
    }
    return capture;
}

static bool reports_a_cut(const WhyCapture *capture)
{
    const WhyReportEntry *entries = capture->report.entries;
    return entries[WHY_PROBLEM_TRUNCATED].count || entries[WHY_PROBLEM_UNENDED_LINE].count ||
           entries[WHY_PROBLEM_UNCLOSED_BLOCK].count ||
           entries[WHY_PROBLEM_UNCLOSED_DOCUMENT].count;
}

static void test_cut_everywhere(const void *data)
{
    const Form *form = data;
    g_autoptr(GString) file = write_file(form);
    const size_t first_event_end =
        strlen(form->opener) + strlen(lines[0]) + strlen(form->line_break);
    for (size_t len = 0; len <= file->len; len++) {
        g_autoptr(WhyCapture) capture = try_text(file->str, len);
        g_assert_true(capture || len < first_event_end);
        /* Plain text that stops between two lines cannot be told from a whole file. */
        const bool seems_whole =
            len == file->len ||
            (form == forms && len > 0 &&
             (file->str[len - 1] == '\n' || g_str_has_prefix(file->str + len - 1, " =>")));
        if (capture)
            g_assert_cmpint(reports_a_cut(capture), ==, !seems_whole);
    }
}

static void test_changed_bytes(const void *data)
{
    static const char significant[] = "\"\\[]():|=- \n\t09.\0";
    for (int round = 0; round < 600; round++) {
        g_autoptr(GString) file = write_file(data);
        const int changes = round % 6 + 1;
        for (int i = 0; i < changes; i++)
            file->str[g_test_rand_int_range(0, (int)file->len)] =
                (char)(g_test_rand_bit()
                           ? g_test_rand_int()
                           : significant[g_test_rand_int_range(0, sizeof significant)]);
        g_autoptr(WhyCapture) capture = try_text(file->str, file->len);
        /* One bad byte in plain text costs no more than the lines that it touches. */
        if (changes == 1 && data == forms && file->str[0] == '#')
            g_assert_cmpuint(capture->thread_spans.len, >, 0);
    }
}

static void test_long_line(void)
{
    g_autofree char *junk = g_strnfill(300000, '[');
    g_autofree char *text = g_strconcat(lines[0], "\n", junk, "\n", lines[6], "\n", NULL);
    g_autoptr(WhyCapture) capture = try_text(text, strlen(text));
    why_assert_text(why_test_dup_states(capture, "17"), "running 1000010-1000020");
    why_assert_text(why_test_dup_report(capture), "unreadable-line=1");
}

static void test_little_memory(const void *data)
{
    g_autoptr(GString) file = write_file(data);
    g_autoptr(WhyCapture) whole = why_test_try_bytes(file->str, file->len, NULL, NULL);
    g_autofree char *expected = why_test_dup_with_sched(whole);
    for (size_t budget = 1;; budget += 499) {
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) capture = why_test_try_bytes(
            file->str, file->len, &(WhyLoadOptions){.memory_budget = budget, .block_size = 512},
            &error);
        if (capture) {
            why_assert_text(why_test_dup_with_sched(capture), expected);
            break;
        }
        g_assert_error(error, WHY_ERROR, WHY_ERROR_NO_MEMORY);
    }
}

static void add_for_forms(const char *name, GTestDataFunc test)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *path = g_strdup_printf("/ftrace-damage/%s/%s", name, forms[i].name);
        g_test_add_data_func(path, &forms[i], test);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_for_forms("cut-everywhere", test_cut_everywhere);
    add_for_forms("changed-bytes", test_changed_bytes);
    add_for_forms("little-memory", test_little_memory);
    g_test_add_func("/ftrace-damage/long-line", test_long_line);
    return g_test_run();
}

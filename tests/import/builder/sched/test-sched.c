/* The scheduler tracker under both sets of rules, on made-up events that were worked out by hand.
 *
 * A script is events parted by ";", each "MICROSECONDS CPU VERB ARGUMENTS":
 *
 *     switch FROM STATE TO          waking, wakeup, new, fork, exit, charged TID
 *     dump TID STATUS               reason TID IOWAIT NAME
 *     enter CONTEXT [NUMBER NAME]   leave CONTEXT
 *     send, receive SEQUENCE        lost       slice TID END      host
 *
 * "+CONTEXT" at the end gives the flags, and "@TID" the thread that the event names. */
#include "why-sched-test.h"

#include "why-finish.h"
#include "why-sched-builder.h"

static int32_t number_of(const char *word)
{
    return word ? (int32_t)g_ascii_strtoll(word, NULL, 0) : 0;
}

static int find_word(const char *const *known, const char *word)
{
    int index = 0;
    while (known[index] && strcmp(known[index], word) != 0)
        index++;
    g_assert_nonnull(known[index]);
    return index;
}

static WhySchedContext context_of(const char *word)
{
    static const char *const contexts[] = {"none", "irq",   "softirq", "hrtimer", "ipi",
                                           "tick", "whole", "packet",  "task",    NULL};
    return (WhySchedContext)find_word(contexts, word);
}

static void add_event(WhyBuilder *builder, const char *text)
{
    static const char *const verbs[] = {"switch", "waking", "wakeup",  "new",   "fork", "exec",
                                        "exit",   "dump",   "enter",   "leave", "send", "receive",
                                        "reason", "lost",   "charged", NULL};
    g_auto(GStrv) split = g_strsplit(text, " ", -1);
    const char *words[8] = {NULL};
    WhySchedEvent event = {.current = WHY_SCHED_NOBODY};
    size_t len = 0;
    for (char **word = split; *word; word++) {
        if (**word == '+')
            event.context = context_of(*word + 1);
        else if (**word == '@')
            event.current = number_of(*word + 1);
        else
            words[len++] = *word;
    }
    g_assert_nonnull(words[2]);
    event.time = number_of(words[0]) * WHY_MICROSECOND;
    event.cpu = number_of(words[1]);
    event.tid = number_of(words[3]);
    event.number = number_of(words[4]);
    g_assert_true(why_builder_cover(builder, event.time, 0));
    if (strcmp(words[2], "slice") == 0) {
        const WhyRange range = {event.time, event.number * WHY_MICROSECOND};
        g_assert_true(why_builder_cover(builder, range.end, 0) &&
                      why_builder_add_sched_slice(builder, event.tid, event.cpu, range));
        return;
    }
    event.kind = (WhySchedKind)find_word(verbs, words[2]);
    if (event.kind == WHY_SCHED_SWITCH) {
        event.current = event.tid;
        event.tid = number_of(words[5]);
    } else if (event.kind == WHY_SCHED_SEND || event.kind == WHY_SCHED_RECEIVE) {
        event.is_tcp = true;
    } else if (words[5]) {
        event.name = why_strings_add(why_builder_get_strings(builder), words[5], strlen(words[5]));
    }
    if (event.kind == WHY_SCHED_ENTER || event.kind == WHY_SCHED_LEAVE)
        event.context = context_of(words[3]);
    g_assert_true(why_builder_add_sched_event(builder, &event));
}

static WhyCapture *build_from(WhySchedRules rules, const char *script)
{
    g_autoptr(WhyBuilder) builder = why_builder_new(why_memory_new(0), NULL);
    why_builder_set_sched_rules(builder, rules);
    g_autofree char *whole = g_strconcat("host;", script, NULL);
    g_auto(GStrv) events = g_strsplit(whole, ";", -1);
    for (char **event = events; *event; event++) {
        if (strcmp(g_strstrip(*event), "host") == 0)
            g_assert_true(why_builder_begin_source(builder, "test", "test", 0, NULL));
        else if (**event)
            add_event(builder, *event);
    }
    WhyCapture *capture = why_builder_finish(builder);
    why_test_assert_sound(capture);
    return capture;
}

/* What is expected of thread 1. A field that is NULL is not checked. */
typedef struct {
    const char *name;
    const char *script;
    const char *states;
    const char *vertices;
    const char *compass_vertices;
    const char *report;
} Case;

/* Thread 1 runs on CPU 0 and then sleeps, while thread 2 runs on CPU 1. */
#define ASLEEP "0 0 switch 0 0 1; 0 1 switch 0 0 2; 10 0 switch 1 1 0;"
#define RESUMED "; 40 0 switch 0 0 1"
#define WOKEN_BY(waker) "running 0-10, sleeping 10-30 by " waker ", runnable 30-40"
#define AROUND(vertex) "|0 10:running " vertex " 40:preempted"

static const Case cases[] = {
    {"wake-up", ASLEEP "30 1 waking 1; 31 0 wakeup 1" RESUMED, WOKEN_BY("2") " by 2",
     AROUND("30:blocked<2@30"), AROUND("30:blocked<2@30"), ""},
    {"any-order", "40 0 switch 0 0 1; 30 1 wakeup 1;" ASLEEP, WOKEN_BY("2") " by 2",
     AROUND("30:blocked<2@30"), AROUND("30:blocked<2@30"), ""},
    {"no-wake-up", ASLEEP RESUMED, "running 0-10, sleeping 10-40", "|0 10:running 40:blocked",
     "|0 10:running 40:blocked", ""},
    {"idle-is-not-blamed", ASLEEP "30 0 waking 1" RESUMED, WOKEN_BY("interrupt"),
     AROUND("30:interrupt"), AROUND("30:blocked<0@30"), ""},
    {"hard-flag", ASLEEP "30 1 waking 1 +irq" RESUMED, WOKEN_BY("interrupt"),
     AROUND("30:interrupt"), AROUND("30:blocked<2@30"), ""},
    {"soft-flag", ASLEEP "30 1 waking 1 +softirq" RESUMED, WOKEN_BY("interrupt (softirq)"),
     AROUND("30:interrupt(softirq)"), AROUND("30:blocked<2@30"), ""},
    {"flags-end-an-interrupt", ASLEEP "20 1 enter irq 9 acpi; 30 1 waking 1 +task" RESUMED, NULL,
     AROUND("30:blocked<2@30"), AROUND("30:blocked(acpi)"), ""},
    {"hard-flag-in-softirq", ASLEEP "20 1 enter softirq 1; 30 1 waking 1 +irq" RESUMED, NULL,
     AROUND("30:interrupt"), AROUND("30:timer"), ""},
    {"after-an-interrupt", ASLEEP "20 1 enter irq 9 acpi; 21 1 leave irq; 30 1 waking 1" RESUMED,
     NULL, AROUND("30:blocked<2@30"), AROUND("30:blocked<2@30"), ""},
    {"ipi", ASLEEP "29 1 enter ipi; 30 1 wakeup 1; 31 1 leave ipi" RESUMED,
     WOKEN_BY("interrupt (IPI)"), AROUND("30:interrupt(IPI)"), AROUND("30:blocked<2@30"), ""},
    {"tick", ASLEEP "29 1 enter tick; 30 1 waking 1; 31 1 leave tick" RESUMED, WOKEN_BY("timer"),
     AROUND("30:timer"), AROUND("30:blocked<2@30"), ""},
    {"hrtimer", ASLEEP "28 1 enter irq 3 odd; 29 1 enter hrtimer; 30 1 waking 1" RESUMED, NULL,
     AROUND("30:timer"), AROUND("30:timer"), ""},
    {"disk", ASLEEP "29 1 enter irq 25 virtio1-req.0; 30 1 waking 1" RESUMED,
     WOKEN_BY("disk (irq 25 virtio1-req.0)"), AROUND("30:disk(irq 25 virtio1-req.0)"),
     AROUND("30:blocked(virtio1-req.0)"), ""},
    {"disk-softirq", ASLEEP "29 1 enter softirq 4; 30 1 waking 1" RESUMED, NULL,
     AROUND("30:disk(softirq BLOCK)"), AROUND("30:disk"), ""},
    {"keyboard", ASLEEP "29 1 enter irq 1 i8042; 30 1 waking 1" RESUMED, NULL,
     AROUND("30:input(irq 1 i8042)"), AROUND("30:blocked(i8042)"), ""},
    {"network-card", ASLEEP "29 1 enter irq 7 virtio0-input.0; 30 1 waking 1" RESUMED, NULL,
     AROUND("30:network(irq 7 virtio0-input.0)"), AROUND("30:blocked(virtio0-input.0)"), ""},
    {"irq-0", ASLEEP "29 1 enter irq 0 timer; 30 1 waking 1" RESUMED, NULL,
     AROUND("30:timer(irq 0 timer)"), AROUND("30:interrupt"), ""},
    {"unknown-softirq", ASLEEP "29 1 enter softirq 99999; 30 1 waking 1" RESUMED, NULL,
     AROUND("30:interrupt(softirq)"), AROUND("30:blocked"), ""},
    {"preempted-softirq",
     ASLEEP "20 1 enter softirq 1; 21 1 switch 2 0 3; 22 1 switch 3 1 2; 30 1 waking 1" RESUMED,
     NULL, AROUND("30:timer(softirq TIMER)"), AROUND("30:timer"), ""},
    {"beside-a-preempted-softirq",
     ASLEEP "20 1 enter softirq 1; 21 1 switch 2 0 3; 30 1 waking 1" RESUMED, NULL,
     AROUND("30:blocked<3@30"), AROUND("30:timer"), ""},
    {"interrupt-within-a-switch", ASLEEP "20 1 switch 2 1 3; 30 1 wakeup 1 @2" RESUMED, NULL,
     AROUND("30:interrupt"), AROUND("30:blocked<3@30"), ""},
    {"double-wake-up", ASLEEP "30 1 wakeup 1; 35 1 wakeup 1" RESUMED, WOKEN_BY("2") " by 2",
     AROUND("30:blocked<2@30"), AROUND("30:blocked<2@30 35:blocked<2@35"), ""},
    {"race",
     "0 0 switch 0 0 1; 0 1 switch 0 0 2; 9 1 waking 1; 10 0 switch 1 1 0; 11 1 wakeup 1" RESUMED,
     "running 0-10, runnable 10-40 by 2", AROUND("10:blocked<2@9"), "|0 10:running 40:blocked", ""},
    {"race-without-wakeup",
     "0 0 switch 0 0 1; 0 1 switch 0 0 2; 9 1 waking 1; 10 0 switch 1 1 0" RESUMED, NULL,
     AROUND("10:blocked<2@9"), "|0 10:running 40:blocked", ""},
    {"woken-before-it-slept",
     "0 0 switch 0 0 1; 0 1 switch 0 0 2; 5 1 waking 1; 6 1 wakeup 1; 10 0 switch 1 1 0" RESUMED,
     "running 0-10, sleeping 10-40", "|0 10:running 40:blocked", NULL, ""},
    {"later-wake-up-wins",
     "0 0 switch 0 0 1; 0 1 switch 0 0 2; 9 1 waking 1; 10 0 switch 1 1 0; 30 1 waking 1" RESUMED,
     NULL, AROUND("30:blocked<2@30"), NULL, ""},
    {"woken-by-itself", ASLEEP "20 0 switch 0 0 1; 30 0 wakeup 1; 40 0 switch 1 1 0", NULL,
     "|0 10:running 20:blocked 40:running", "|0 10:running 20:blocked 40:running", ""},
    {"waker-before-its-first-switch",
     "0 0 switch 0 0 1; 10 0 switch 1 1 0; 30 1 waking 1; 35 1 switch 2 1 0" RESUMED, NULL,
     AROUND("30:blocked<2@30"), AROUND("30:blocked"), ""},
    {"asleep-in-the-dump", "0 1 switch 0 0 2; 10 1 dump 1 5; 30 1 waking 1" RESUMED,
     "sleeping 10-30? by 2, runnable 30-40 by 2", "|10 30:blocked<2@30 40:preempted", "|40", ""},
    {"dump-knows-less", ASLEEP "20 1 dump 1 5; 30 1 waking 1" RESUMED, NULL,
     AROUND("30:blocked<2@30"), "|0 10:running 30:blocked<2@30 40:preempted", ""},
    {"fork", "0 1 switch 0 0 2; 28 1 fork 1; 30 1 new 1" RESUMED, "runnable 28-40 by 2",
     "|28<2@28 40:preempted", "|30<2@30 40:preempted", ""},
    {"fork-alone", "0 1 switch 0 0 2; 28 1 fork 1" RESUMED, NULL, "|28<2@28 40:preempted", "|40",
     ""},
    {"idle-kernel-thread",
     "0 0 switch 0 0 1; 0 1 switch 0 0 2; 10 0 switch 1 128 0; 30 1 waking 1" RESUMED,
     WOKEN_BY("2") " by 2", AROUND("30:blocked<2@30"), "|0 10:running 40:preempted", ""},
    {"old-idle-kernel-thread", "0 0 switch 0 0 1; 10 0 switch 1 1026 0" RESUMED,
     "running 0-10, sleeping 10-40", NULL, "|0 10:running 40:blocked", ""},
    {"killable", "0 0 switch 0 0 1; 10 0 switch 1 130 0" RESUMED,
     "running 0-10, uninterruptible 10-40", NULL, "|0 10:running 40:blocked", ""},
    {"preemption-mark", "0 0 switch 0 0 1; 10 0 switch 1 4096 0" RESUMED,
     "running 0-10, preempted 10-40", "|0 10:running 40:preempted", "|0 10:running 40:preempted",
     ""},
    {"reused-id",
     "0 0 switch 0 0 1; 0 1 switch 0 0 2; 9 0 exit 1; 10 0 switch 1 128 0; 30 1 fork 1; 30 1 new "
     "1" RESUMED,
     "running 0-10, runnable 30-40 by 2", "|0 10:running |30<2@30 40:preempted",
     "|0 10:running 30:preempted<2@30 40:preempted", ""},
    {"row-reaches-the-end", ASLEEP "50 1 switch 2 1 0", "running 0-10, sleeping 10-50?",
     "|0 10:running 50:blocked", "|0 10:running", ""},
    {"clock-skew",
     "0 0 switch 0 0 1; 0 1 switch 0 0 2; 20 1 switch 2 1 1; 21 0 switch 1 0 0; 40 1 switch 1 1 0",
     "running 0-20, running 20-40", "|0 20:running 20:preempted 40:running", NULL, ""},
    {"missing-switch", ASLEEP "30 0 waking 3 @1; 40 0 switch 1 1 0",
     "running 0-10, unknown 10-30, running 30-40?",
     "|0 10:running 30:unknown 30:running 40:running", "|0 10:running 40:blocked",
     "missing-switch=1"},
    {"missing-switch-dated",
     ASLEEP "20 1 waking 1; 25 -1 charged 1; 35 -1 charged 1; 40 0 switch 1 1 0",
     "running 0-10, sleeping 10-20 by 2, runnable 20-25 by 2, running 25-40?",
     "|0 10:running 20:blocked<2@20 25:preempted 40:running", NULL, "missing-switch=1"},
    {"missing-switch-out", "0 0 switch 0 0 1; 10 0 waking 3 @1; 30 0 switch 2 1 0" RESUMED,
     "running 0-10?, unknown 10-40", "|0 10:running 10:running 40:unknown 40:running", NULL,
     "missing-switch=1"},
    {"asleep-across-a-loss", ASLEEP "15 1 waking 3; 25 1 lost; 30 1 waking 1 @2" RESUMED,
     "running 0-10, sleeping 10-15?, unknown 15-25, sleeping 25-30? by 2, runnable 30-40 by 2",
     AROUND("15:blocked 25:unknown 30:blocked<2@30"), AROUND("30:blocked<2@30"), "lost-events=1"},
    {"wake-up-lost", ASLEEP "15 1 waking 3; 25 1 lost" RESUMED,
     "running 0-10, sleeping 10-15?, unknown 15-40", "|0 10:running 15:blocked 40:unknown", NULL,
     "lost-events=1"},
    {"running-into-a-loss", "0 0 switch 0 0 1; 10 0 waking 3; 30 0 lost; 30 0 switch 2 1 0" RESUMED,
     "running 0-10?, unknown 10-40", NULL, NULL, "lost-events=1"},
    {"reason-after-waking",
     "0 0 switch 0 0 1; 10 0 switch 1 2 0; 30 0 waking 1; 31 0 reason 1 1 folio_wait" RESUMED,
     "running 0-10, uninterruptible 10-30 by disk in folio_wait, runnable 30-40",
     AROUND("30:disk(folio_wait)"), AROUND("30:blocked<0@30"), ""},
    {"reason-before-waking", ASLEEP "11 0 reason 1 0 mutex_lock; 30 1 waking 1" RESUMED,
     WOKEN_BY("2 in mutex_lock") " by 2", AROUND("30:blocked(mutex_lock)<2@30"), NULL, ""},
    {"packet", ASLEEP "20 1 send 7; 28 0 enter softirq 3; 29 0 receive 7; 30 0 waking 1" RESUMED,
     WOKEN_BY("2 by network (softirq NET_RX)") " by 2", AROUND("30:network(softirq NET_RX)<~2@20"),
     AROUND("30:network<~2@20"), ""},
    {"other-packet",
     ASLEEP "20 1 send 7; 28 0 enter softirq 3; 29 0 receive 8; 30 0 waking 1" RESUMED, NULL,
     AROUND("30:network(softirq NET_RX)"), AROUND("30:network"), ""},
    {"packet-from-another-host",
     "0 0 switch 0 0 1; 10 0 switch 1 1 0; 28 0 enter softirq 3; 29 0 receive 7; 30 0 waking "
     "1" RESUMED "; host; 0 0 switch 0 0 5; 20 0 send 7; 25 0 send 7",
     NULL, AROUND("30:network(softirq NET_RX)<~5@20"), AROUND("30:network<~5@20"), ""},
    {"packet-answered-by-a-kernel",
     ASLEEP "20 1 send 7; 21 1 enter softirq 3; 22 1 receive 7; 23 1 send 8; 24 1 leave softirq;"
            "28 0 enter softirq 3; 29 0 receive 8; 30 0 waking 1" RESUMED,
     NULL, AROUND("30:network(softirq NET_RX)<~2@20"), AROUND("30:network<~-1@23"), ""},
    {"sched-slices", "30 1 slice 1 40; 0 0 slice 1 10; 10 0 slice 0 20; 38 0 slice 1 45",
     "running 0-10, unknown 10-30, running 30-40, running 40-45", "", "", "overlapping-turn=1"},
};

static void test_case(const void *data)
{
    const Case *expected = data;
    g_autoptr(WhyCapture) own = build_from(WHY_RULES_WHYLATE, expected->script);
    g_autoptr(WhyCapture) compass = build_from(WHY_RULES_TRACE_COMPASS, expected->script);
    g_autofree char *states = why_test_dup_states(own, "1");
    why_assert_text(why_test_dup_states(compass, "1"), states);
    if (expected->states)
        g_assert_cmpstr(states, ==, expected->states);
    if (expected->vertices)
        why_assert_text(why_test_dup_vertices(own, "1"), expected->vertices);
    if (expected->compass_vertices)
        why_assert_text(why_test_dup_vertices(compass, "1"), expected->compass_vertices);
    why_assert_text(why_test_dup_report(own), expected->report);
}

static void test_cpus(void)
{
    g_autoptr(WhyCapture) capture =
        build_from(WHY_RULES_WHYLATE, "0 2147483647 switch 0 0 1; 10 2147483647 switch 1 0 2;"
                                      "20 3 switch 0 0 1; 25 3 dump 9 5; 30 3 switch 1 1 0");
    why_assert_text(why_test_dup_tracks(capture),
                    "CPUs: CPU 3, CPU 2147483647; Threads: Thread 1, Thread 2");
    g_autofree char *slices = why_test_dup_slices(capture);
    g_assert_true(g_str_has_prefix(slices, "CPU 3|0|Thread 1 20+10\n"
                                           "CPU 2147483647|0|Thread 1 0+10\n"
                                           "CPU 2147483647|0|Thread 2 10+?\n"));
    g_assert_cmpuint(why_slice_thread_on_cpu(capture, 2), ==, why_test_track(capture, "2"));
    const WhySliceId waiting = why_test_find(capture, "Preempted");
    g_assert_cmpstr(why_track_name(capture, why_slice_thread_span(capture, waiting)->cpu), ==,
                    "CPU 3");
    g_assert_cmpint(why_slice_label(capture, waiting)->tint, ==, WHY_TINT_RUNNABLE);
}

static void test_no_switches(void)
{
    g_autoptr(WhyCapture) capture =
        build_from(WHY_RULES_WHYLATE, "0 0 waking 1 @2; 5 0 enter irq 3");
    g_assert_cmpuint(capture->tracks.len, ==, 0);
    why_assert_text(why_test_dup_report(capture), "no-switches=2");
}

static void append_random_event(GString *script)
{
    static const char *const on_threads[] = {"waking",  "wakeup", "new",    "fork", "exit",
                                             "charged", "dump",   "reason", "send", "receive"};
    static const char *const contexts[] = {"irq", "softirq", "hrtimer", "ipi", "whole", "packet"};
    static const int states[] = {0, 1, 1, 2, 16, 128};
#define PICK(list) (list)[g_test_rand_int_range(0, G_N_ELEMENTS(list))]
    const int tid = g_test_rand_int_range(-1, 5);
    const int choice = g_test_rand_int_range(0, 30);
    g_string_append_printf(script, ";%d %d ", g_test_rand_int_range(0, 60),
                           g_test_rand_int_range(-1, 3));
    if (choice == 0)
        g_string_append(script, "lost");
    else if (choice < 12)
        g_string_append_printf(script, "switch %d %d %d", tid, PICK(states),
                               g_test_rand_int_range(-1, 5));
    else if (choice < 18)
        g_string_append_printf(script, "%s %s 3", g_test_rand_bit() ? "enter" : "leave",
                               PICK(contexts));
    else
        g_string_append_printf(script, "%s %d 5 @%d", PICK(on_threads), tid,
                               g_test_rand_int_range(-1, 5));
}

/* Events that contradict each other still give a sound capture, and the idle task no states. */
static void test_random_events(void)
{
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) script = g_string_new(NULL);
        for (int i = g_test_rand_int_range(1, 60); i > 0; i--)
            append_random_event(script);
        g_autoptr(WhyCapture) compass = build_from(WHY_RULES_TRACE_COMPASS, script->str);
        g_autoptr(WhyCapture) own = build_from(WHY_RULES_WHYLATE, script->str);
        g_assert_cmpuint(own->tracks.len, <=, compass->tracks.len);
        for (WhyTrackId track = 0; track < own->tracks.len; track++)
            g_assert_cmpstr(why_capture_text(own, own->tracks.at[track].tid), !=, "0");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/sched/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/sched/cpus", test_cpus);
    g_test_add_func("/sched/no-switches", test_no_switches);
    g_test_add_func("/sched/random-events", test_random_events);
    return g_test_run();
}

/* The sample tracker, against figures worked out by hand. Times are microseconds. */
#include "why-test.h"

#include "why-call-tree.h"
#include "why-finish.h"
#include "why-sample-builder.h"
#include "why-samples.h"

#define MISSING (-1)

static WhyBuilder *begin(void)
{
    WhyBuilder *builder = why_builder_new(why_memory_new(0), NULL);
    g_assert_true(why_builder_begin_source(builder, "test", "test", 0, NULL));
    return builder;
}

static WhyCapture *finish(WhyBuilder *builder)
{
    WhyCapture *capture = why_builder_finish(builder);
    why_builder_free(builder);
    why_test_assert_sound(capture);
    return capture;
}

static WhyTrackId thread_of(WhyBuilder *builder, uint64_t tid)
{
    return why_builder_thread(builder, why_builder_process(builder, (WhyId){1, WHY_ID_DECIMAL}),
                              (WhyId){tid, WHY_ID_DECIMAL});
}

/* A function for each letter, root first. "z" is idle, and a capital is on another line. */
static WhyStackId stack_of(WhyBuilder *builder, const char *letters)
{
    WhyStackId stack = WHY_NO_STACK;
    for (; *letters; letters++) {
        const char name = g_ascii_tolower(*letters);
        const WhyStackFrame frame = {
            .name = why_strings_add(why_builder_get_strings(builder), &name, 1),
            .line = name == *letters ? 1 : 2,
            .idle = name == 'z'};
        stack = why_builder_stack(builder, stack, &frame);
    }
    return stack;
}

static void add(WhyBuilder *builder, uint64_t tid, WhyTime time, const char *letters, double used)
{
    g_assert_true(why_builder_cover(builder, time * WHY_MICROSECOND, 0));
    g_assert_true(why_builder_add_sample(builder, thread_of(builder, tid), time * WHY_MICROSECOND,
                                         stack_of(builder, letters), 1, used));
}

static void describe(WhyBuilder *builder, uint64_t tid, WhyTime interval, WhyCpuUnit unit)
{
    g_assert_true(why_builder_describe_samples(builder, thread_of(builder, tid),
                                               interval * WHY_MICROSECOND, unit));
}

static char *dup_percents(const WhyCapture *capture, WhyTrackId track)
{
    const WhySamples *samples = &capture->tracks.at[track].samples;
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < samples->len; i++) {
        g_string_append_printf(text, "%s%.0f", i ? " " : "", 100 * (double)samples->at[i].cpu);
        g_assert_cmpfloat_with_epsilon(samples->cpu_before[i + 1] - samples->cpu_before[i],
                                       (double)samples->at[i].cpu, 1e-9);
    }
    return g_string_free(text, FALSE);
}

static void test_time_deltas(void)
{
    WhyBuilder *builder = begin();
    describe(builder, 1, 10, WHY_CPU_NANOSECONDS);
    add(builder, 1, 140, "a", 99000);
    add(builder, 1, 100, "a", 5000);
    add(builder, 1, 120, "z", 5000);
    add(builder, 1, 150, "a", 0);
    /* As a reader hands in microseconds. */
    describe(builder, 2, 10, WHY_CPU_NANOSECONDS);
    add(builder, 2, 100, "a", 700 * WHY_MICROSECOND);
    add(builder, 2, 140, "", 30 * WHY_MICROSECOND);
    g_autoptr(WhyCapture) capture = finish(builder);
    why_assert_text(dup_percents(capture, 0), "50 25 100 0");
    why_assert_text(dup_percents(capture, 1), "100 75");
    g_assert_true(capture->tracks.at[0].samples.measures_cpu);
    g_assert_cmpuint(capture->counts.samples, ==, 6);
}

static void test_cycles(void)
{
    WhyBuilder *builder = begin();
    describe(builder, 1, 10, WHY_CPU_CYCLES);
    add(builder, 1, 0, "a", 1e9);
    add(builder, 1, 10, "a", 1000);
    add(builder, 1, 30, "a", 4000);
    describe(builder, 2, 10, WHY_CPU_CYCLES);
    add(builder, 2, 0, "a", 0);
    add(builder, 2, 5, "a", 2000);
    add(builder, 2, 5, "a", 9000);
    g_autoptr(WhyCapture) capture = finish(builder);
    why_assert_text(dup_percents(capture, 0), "100 25 50");
    why_assert_text(dup_percents(capture, 1), "0 100 100");
}

static void test_missing_values(void)
{
    static const double used[] = {MISSING, 1000,    MISSING, MISSING, MISSING,
                                  9000,    MISSING, MISSING, 4000,    MISSING};
    WhyBuilder *builder = begin();
    describe(builder, 1, 10, WHY_CPU_NANOSECONDS);
    for (size_t i = 0; i < G_N_ELEMENTS(used); i++)
        add(builder, 1, (WhyTime)i * 10, "a", used[i]);
    describe(builder, 2, 0, WHY_CPU_NANOSECONDS);
    add(builder, 2, 0, "a", MISSING);
    add(builder, 2, 3, "az", MISSING);
    add(builder, 2, 10, "", MISSING);
    add(builder, 2, 90, "b", MISSING);
    /* No interval is declared, and no time passes. */
    describe(builder, 3, 0, WHY_CPU_NANOSECONDS);
    add(builder, 3, 5, "a", 200000);
    add(builder, 3, 5, "a", 7);
    g_autoptr(WhyCapture) capture = finish(builder);
    why_assert_text(dup_percents(capture, 0), "10 10 10 90 90 90 90 40 40 40");
    why_assert_text(dup_percents(capture, 1), "100 0 0 100");
    why_assert_text(dup_percents(capture, 2), "20 20");
    g_assert_false(capture->tracks.at[1].samples.measures_cpu);
    g_assert_cmpint(capture->tracks.at[1].samples.interval, ==, 7000);
}

static void test_slices(void)
{
    WhyBuilder *builder = begin();
    describe(builder, 1, 10, WHY_CPU_UNMEASURED);
    add(builder, 1, 0, "ab", MISSING);
    add(builder, 1, 30, "Ab", MISSING);
    add(builder, 1, 40, "cb", MISSING);
    add(builder, 1, 40, "az", MISSING);
    add(builder, 1, 71, "a", MISSING);
    add(builder, 1, 80, "", MISSING);
    g_assert_true(why_builder_cover(builder, 85 * WHY_MICROSECOND, 0));
    g_autoptr(WhyCapture) capture = finish(builder);
    why_assert_text(why_test_dup_slices(capture),
                    "Thread 1|0|b 0+30\nThread 1|0|b 30+10\nThread 1|0|b 40+0\n"
                    "Thread 1|0|z 40+10\nThread 1|0|a 71+9\nThread 1|0|(no stack) 80+5\n"
                    "Thread 1|0|a 0+40\nThread 1|0|c 40+0\nThread 1|0|a 40+10\n"
                    "Thread 1|0|a 71+9\n"
                    "Thread 1|1|b 0+40\nThread 1|1|b 40+0\nThread 1|1|z 40+10\n");
    for (WhySliceId i = 0; i < 3; i++)
        g_assert_cmpuint(capture->slices.parent[10 + i], ==, 6 + i);
    g_assert_cmpint(why_slice_label(capture, 12)->tint, ==, WHY_TINT_WAITING);
    g_assert_cmpint(why_slice_label(capture, 8)->tint, ==, WHY_TINT_OWN);
    g_assert_cmpuint(capture->functions.len, ==, 4);
    g_assert_cmpuint(why_slice_stack(capture, 5), ==, WHY_NONE);
}

static void add_event(WhyBuilder *builder, uint64_t tid, const char *event, WhyTime time,
                      const char *letters, uint64_t period)
{
    const WhyTrackId track =
        why_builder_sampled_event(builder, thread_of(builder, tid),
                                  why_builder_intern(builder, event), why_unit_of_event(event));
    g_assert_true(why_builder_cover(builder, time * WHY_MICROSECOND, 0));
    g_assert_true(why_builder_add_sample(builder, track, time * WHY_MICROSECOND,
                                         stack_of(builder, letters), period, MISSING));
}

/* "track=event/unit:weight,weight" for each track that has samples. */
static char *dup_weights(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhySamples *samples = &capture->tracks.at[track].samples;
        if (samples->len > 0)
            g_string_append_printf(text, "%s%s=%s/%s", text->len ? " " : "",
                                   why_track_name(capture, track),
                                   why_capture_text(capture, samples->event.name),
                                   why_weight_unit_get_id(why_weight_unit(&samples->event)));
        for (uint32_t i = 0; i < samples->len; i++)
            g_string_append_printf(text, "%c%" G_GUINT64_FORMAT, i ? ',' : ':',
                                   samples->at[i].weight);
    }
    return g_string_free(text, FALSE);
}

/* The unit, and "name=self" for each call of the tree over all tracks or one event's. */
static char *dup_profile(const WhyCapture *capture, const char *event)
{
    g_auto(WhyScope) scope = WHY_SCOPE_EVERYTHING;
    g_autoptr(GArray) events = why_list_sampled_events(capture);
    for (unsigned i = 0; i < events->len; i++)
        if (g_strcmp0(why_capture_text(capture, g_array_index(events, WhyStr, i)), event) == 0)
            why_scope_choose_event(capture, &scope, g_array_index(events, WhyStr, i));
    g_autoptr(WhyCallTree) tree =
        why_call_tree_new(capture, &(WhyCallQuery){scope, .of_samples = true}, NULL, NULL);
    GString *text = g_string_new(why_weight_unit_get_id(tree->unit));
    for (size_t i = 1; i < tree->calls.len; i++) {
        g_autofree char *name = why_callee_dup_name(capture, tree, tree->calls.at[i].callee);
        g_string_append_printf(text, " %s=%" G_GINT64_FORMAT, name, tree->calls.at[i].self);
    }
    return g_string_free(text, FALSE);
}

static void test_events(void)
{
    WhyBuilder *builder = begin();
    for (WhyTime time = 0; time < 4; time++)
        add_event(builder, 1 + time % 2, "page-faults", time, "f", 1 + time);
    add_event(builder, 1, "cycles", 4, "c", 5000000000);
    add_event(builder, 1, "cycles", 5, "d", 7);
    add_event(builder, 1, "task-clock", 6, "u", 250);
    add_event(builder, 1, "cpu-clock:u", 7, "t", 1000);
    add_event(builder, 1, "cpu-clock:u", 8, "t", 1000);
    g_autoptr(WhyCapture) capture = finish(builder);
    why_assert_text(dup_weights(capture),
                    "Thread 1=cpu-clock:u/samples:1,1 1 · cycles=cycles/cycles:5000000000,7 "
                    "1 · page-faults=page-faults/events:1,3 1 · task-clock=task-clock/samples:1 "
                    "2 · page-faults=page-faults/events:2,4");
    why_assert_text(dup_profile(capture, NULL), "samples t=2");
    why_assert_text(dup_profile(capture, "task-clock"), "samples u=1");
    why_assert_text(dup_profile(capture, "cycles"), "cycles c=5000000000 d=7");
    why_assert_text(dup_profile(capture, "page-faults"), "events f=10");
}

/* One file has two samples of 1 ms, and another has two of `period`. */
static char *dup_profile_of_two_files(const char *event, uint64_t period)
{
    WhyBuilder *builder = begin();
    add(builder, 1, 0, "a", MISSING);
    add(builder, 1, 1000, "a", MISSING);
    g_assert_true(why_builder_begin_source(builder, "other", "test", 0, NULL));
    add_event(builder, 1, event, 0, "b", period);
    add_event(builder, 1, event, 1000, "b", period);
    g_autoptr(WhyCapture) capture = finish(builder);
    return dup_profile(capture, NULL);
}

static void test_events_of_two_files(void)
{
    why_assert_text(dup_profile_of_two_files("cpu-clock", 1001001), "samples a=2 b=2");
    why_assert_text(dup_profile_of_two_files("cpu-clock", 250000), "ns a=2000000 b=500000");
    why_assert_text(dup_profile_of_two_files("page-faults", 1), "samples a=2");
}

/* Samples alternate between two stacks of 10,000 frames that share the first 7,001. */
static WhyCapture *build_deep(void)
{
    g_autofree char *letters = g_strnfill(10000, 'a');
    WhyBuilder *builder = begin();

    for (WhyTime time = 0; time < 4; time++) {
        letters[7001] = time % 2 ? 'b' : 'a';
        add(builder, 1, time, letters, MISSING);
    }
    return finish(builder);
}

static void test_deep_stacks(void)
{
    g_autoptr(WhyCapture) whole = build_deep();
    g_assert_cmpuint(whole->tracks.at[0].row_count, ==, 1 + 10000);
    g_assert_cmpuint(whole->counts.slices[WHY_SLICE_SAMPLED_FRAME], ==, 7001 + 4 * 2999);
    why_assert_text(why_test_dup_report(whole), "");
}

/* Samples alternate 2,000 times between a stack of 2,000 frames and its root. A whole chart would
 * need two million slices. */
static void test_chart_in_proportion(void)
{
    WhyBuilder *builder = begin();
    g_autofree char *letters = g_strnfill(2000, 'a');
    const WhyStackId stacks[] = {stack_of(builder, "a"), stack_of(builder, letters)};
    for (WhyTime time = 0; time < 2000; time++)
        g_assert_true(why_builder_cover(builder, time, 1) &&
                      why_builder_add_sample(builder, thread_of(builder, 1), time, stacks[time % 2],
                                             1, MISSING));
    g_autoptr(WhyCapture) capture = finish(builder);
    /* 250,000 and 16 for each sample and frame are 314,016: the root, and 314 rows of 1,000. */
    g_assert_cmpuint(capture->counts.slices[WHY_SLICE_SAMPLED_FRAME], ==, 1 + 314 * 1000);
    why_assert_text(why_test_dup_report(capture), "deep-stack-chart=1685000");
    g_assert_cmpuint(capture->stacks.at[capture->tracks.at[0].samples.at[1].stack].depth, ==, 1999);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/samples/time-deltas", test_time_deltas);
    g_test_add_func("/samples/cycles", test_cycles);
    g_test_add_func("/samples/missing-values", test_missing_values);
    g_test_add_func("/samples/slices", test_slices);
    g_test_add_func("/samples/events", test_events);
    g_test_add_func("/samples/events-of-two-files", test_events_of_two_files);
    g_test_add_func("/samples/deep-stacks", test_deep_stacks);
    g_test_add_func("/samples/chart-in-proportion", test_chart_in_proportion);
    return g_test_run();
}

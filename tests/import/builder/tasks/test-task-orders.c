/* Random task graphs with stamps left out and racing. GLib prints the seed; --seed repeats a run.
 */
#include "why-script.h"

enum { ROUNDS = 150, TASKS = 24, THREADS = 4, SHUFFLES = 3 };

static int below(int limit)
{
    return g_test_rand_int_range(0, limit);
}

static void add_task(GPtrArray *events, int id, int recording_start)
{
    static const char *const stamps[WHY_STAMPS] = {"created",  "launched",  "scheduled", "started",
                                                   "finished", "completed", "destroyed"};
    int time = below(60);
    for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++) {
        time += below(9) - 1;
        g_autofree char *facts = stamp > WHY_LAUNCHED
                                     ? g_strdup("")
                                     : g_strdup_printf(" name=N%d size=%d pinned=%s", below(5),
                                                       below(200), below(4) ? "false" : "true");
        if (below(4) > 0 && time >= recording_start)
            g_ptr_array_add(events, g_strdup_printf("%d %d task.%s id=%s%d%s", time, below(THREADS),
                                                    stamps[stamp], id % 2 ? "T" : "", id, facts));
    }
    for (int left = below(4); left > 0; left--) {
        const int on = below(TASKS + 2);
        g_ptr_array_add(events, g_strdup_printf("%d %d task.depends id=%s%d on=%s%d",
                                                recording_start + below(40), below(THREADS),
                                                id % 2 ? "T" : "", id, on % 2 ? "T" : "", on));
    }
}

static WhyCapture *load_shuffled(GPtrArray *events)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = (int)events->len; i > 0; i--) {
        const int chosen = below(i);
        void *event = events->pdata[chosen];
        events->pdata[chosen] = events->pdata[i - 1];
        events->pdata[i - 1] = event;
        g_string_append_c(g_string_append(script, event), ';');
    }
    return why_script_load(script->str);
}

static void append_taken(GString *text, char *part)
{
    g_string_append_printf(text, " {%s}", part);
    g_free(part);
}

static char *dup_outcome(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (WhyTaskId id = 0; id < capture->tasks.list.len; id++) {
        const WhyTask *task = why_task(capture, id);
        why_test_append_task(text, capture, id);
        why_test_append_word(text, "%s %u %d %u", why_task_name(capture, id), task->size,
                             task->pinned, task->slice);
        append_taken(text, why_test_dup_stamps(capture, id));
        for (WhyRelativeKind kinship = 0; kinship < WHY_RELATIVE_KINDS; kinship++)
            append_taken(text, why_test_dup_relatives(capture, id, kinship));
    }
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhyCounter *counter = capture->tracks.at[track].counter;
        for (uint32_t i = 0; counter && i < counter->len; i++)
            why_test_append_word(text, "%g:%g", why_test_us(counter->samples[i].time),
                                 counter->samples[i].value);
    }
    append_taken(text, why_test_dup_slices(capture));
    append_taken(text, why_test_dup_report(capture));
    return g_string_free(text, FALSE);
}

static void assert_nothing_is_negative(const WhyCapture *capture)
{
    for (WhyTaskId id = 0; id < capture->tasks.list.len; id++) {
        WhyRange span;
        for (WhyStamp state = 0; state < WHY_DESTROYED; state++)
            if (why_task_state_range(why_task(capture, id), state, &span))
                g_assert_true(span.start >= 0 && span.start <= span.end);
    }
    unsigned counters = 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhyCounter *counter = capture->tracks.at[track].counter;
        counters += counter != NULL;
        for (uint32_t i = 0; counter && i < counter->len; i++)
            g_assert_cmpfloat(counter->samples[i].value, >=, 0);
    }
    /* The last two have no samples where no task ran. */
    g_assert_cmpuint(counters, >=, 6);
}

static void test_any_order(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func(g_free);
        const int recording_start = round % 2 ? below(40) : 0;
        for (int id = 0; id < TASKS; id++)
            add_task(events, id, recording_start);
        g_autoptr(WhyCapture) first = load_shuffled(events);
        g_autofree char *outcome = dup_outcome(first);
        assert_nothing_is_negative(first);
        for (int i = 0; i < SHUFFLES; i++) {
            g_autoptr(WhyCapture) again = load_shuffled(events);
            why_assert_text(dup_outcome(again), outcome);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/task-orders/any-order", test_any_order);
    return g_test_run();
}

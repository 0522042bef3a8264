#include "why-kineto-threads.h"

#include "why-sort.h"
#include "why-task-builder.h"

static const char backward_prefix[] = "autograd::engine::evaluate_function";

typedef struct WhyOperator {
    WhyRange range;
    WhyTrackId thread;
    bool backward;
} Operator;

bool why_operators_add(WhyBuilder *builder, WhyOperators *operators, WhyTrackId thread,
                       WhyRange range, WhyStr name)
{
    const char *text = why_strings_get(why_builder_get_strings(builder), name);
    why_builder_set_runs_in_gaps(builder, thread);
    return why_column_push(why_builder_get_memory(builder), operators,
                           (Operator){range, thread, g_str_has_prefix(text, backward_prefix)});
}

static inline bool starts_earlier(const Operator *a, const Operator *b, const void *context)
{
    return a->range.start < b->range.start;
}

WHY_DEFINE_SORT(sort_operators, Operator, starts_earlier)

/* Of the threads that run no backward operator, the one with the most others. */
static bool find_forward_thread(WhyMemory *memory, const WhyOperators *operators,
                                WhyTrackId *forward)
{
    WhyTrackId threads = 0;
    for (size_t i = 0; i < operators->len; i++)
        threads = MAX(threads, operators->at[i].thread + 1);
    int64_t *counts = why_memory_array(memory, int64_t, threads);
    if (!counts)
        return false;
    for (size_t i = 0; i < operators->len; i++) {
        int64_t *count = &counts[operators->at[i].thread];
        *count = operators->at[i].backward ? INT64_MIN : *count + 1;
    }
    for (WhyTrackId thread = 0; thread < threads; thread++)
        if (counts[thread] > (*forward == WHY_NONE ? 0 : counts[*forward]))
            *forward = thread;
    why_memory_release(memory, counts);
    return true;
}

static bool add_wait(WhyBuilder *builder, WhyTrackId forward, Operator pass, WhyTime resumed)
{
    pass.range.end = MIN(pass.range.end, resumed);
    return !pass.backward || pass.range.end <= pass.range.start ||
           why_builder_add_wait_for_thread(builder, forward, pass.range, pass.thread);
}

/* A backward pass runs from a backward operator to the last that its thread starts before the
 * forward thread starts one. */
bool why_operators_finish(WhyBuilder *builder, WhyOperators *operators)
{
    WhyMemory *memory = why_builder_get_memory(builder);
    WhyTrackId forward = WHY_NONE;
    bool ok = sort_operators(memory, operators->at, operators->len, NULL) &&
              find_forward_thread(memory, operators, &forward);
    Operator pass = {0};

    for (size_t i = 0; ok && forward != WHY_NONE && i < operators->len; i++) {
        const Operator *op = &operators->at[i];
        if (op->thread == forward) {
            ok = add_wait(builder, forward, pass, op->range.start);
            pass.backward = false;
        } else if (pass.backward ? (op->backward || op->thread == pass.thread) &&
                                       op->range.end > pass.range.end
                                 : op->backward) {
            pass = (Operator){{pass.backward ? pass.range.start : op->range.start, op->range.end},
                              op->thread,
                              true};
        }
    }
    why_column_clear(memory, operators);
    return ok && add_wait(builder, forward, pass, INT64_MAX);
}

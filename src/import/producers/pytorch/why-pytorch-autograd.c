/* Infers two things that PyTorch's trace does not state. Threads run Python between operators, and
 * the thread that calls backward() waits while the autograd threads do the work:
 *
 *     forward thread    [op] [op]  . . . . . wait . . . . .  [op]
 *     autograd thread              [backward op] [backward op] */
#include "why-pytorch-private.h"

#include "why-sort.h"
#include "why-task-builder.h"

typedef struct WhyOperator {
    WhyRange range;
    WhyGroupId process : 31;
    bool backward : 1;
    WhyTrackId thread;
} Operator;

bool why_pytorch_add_operator(WhyPytorch *pytorch, const WhyPytorchRecord *record)
{
    const char *name = why_pytorch_text(pytorch, record->name);
    const bool backward = g_str_has_prefix(name, "autograd::engine::evaluate_function");
    why_builder_set_runs_in_gaps(pytorch->builder, record->thread);
    return why_column_push(
        pytorch->memory, &pytorch->operators,
        (Operator){record->range, record->process & INT32_MAX, backward, record->thread});
}

static inline bool starts_earlier(const Operator *a, const Operator *b, const void *context)
{
    return a->process != b->process ? a->process < b->process : a->range.start < b->range.start;
}

WHY_DEFINE_SORT(sort_operators, Operator, starts_earlier)

/* Finds the thread with the most operators among those that run no backward operator, or
 * WHY_NONE. */
static WhyTrackId find_forward_thread(const Operator *first, const Operator *end, int64_t *counts)
{
    for (const Operator *op = first; op < end; op++)
        counts[op->thread] = op->backward ? INT64_MIN : counts[op->thread] + 1;
    WhyTrackId forward = WHY_NONE;
    for (const Operator *op = first; op < end; op++)
        if (counts[op->thread] > (forward == WHY_NONE ? 0 : counts[forward]))
            forward = op->thread;
    return forward;
}

static bool add_wait(WhyBuilder *builder, WhyTrackId forward, Operator pass, WhyTime resumed)
{
    pass.range.end = MIN(pass.range.end, resumed);
    return !pass.backward || pass.range.end <= pass.range.start ||
           why_builder_add_wait_for_thread(builder, forward, pass.range, pass.thread);
}

/* Makes the forward thread wait for each backward pass. A pass begins with a backward operator, and
 * takes in later backward operators and later operators of the same thread, until the forward
 * thread starts an operator again. */
static bool add_passes(WhyBuilder *builder, WhyTrackId forward, const Operator *first,
                       const Operator *end)
{
    Operator pass = {0};
    for (const Operator *op = first; op < end; op++) {
        if (op->thread == forward) {
            if (!add_wait(builder, forward, pass, op->range.start))
                return false;
            pass.backward = false;
        } else if (pass.backward ? (op->backward || op->thread == pass.thread) &&
                                       op->range.end > pass.range.end
                                 : op->backward) {
            pass = (Operator){
                .range = {pass.backward ? pass.range.start : op->range.start, op->range.end},
                .backward = true,
                .thread = op->thread};
        }
    }
    return add_wait(builder, forward, pass, INT64_MAX);
}

bool why_pytorch_add_autograd_waits(WhyPytorch *pytorch)
{
    Operator *all = pytorch->operators.at;
    const size_t len = pytorch->operators.len;
    WhyTrackId threads = 0;
    for (size_t i = 0; i < len; i++)
        threads = MAX(threads, all[i].thread + 1);
    int64_t *counts = why_memory_array(pytorch->memory, int64_t, threads);
    bool ok = counts && sort_operators(pytorch->memory, all, len, NULL);
    for (size_t first = 0, end = 0; ok && first < len; first = end) {
        while (end < len && all[end].process == all[first].process)
            end++;
        const WhyTrackId forward = find_forward_thread(all + first, all + end, counts);
        ok = forward == WHY_NONE || add_passes(pytorch->builder, forward, all + first, all + end);
    }
    why_column_clear(pytorch->memory, &pytorch->operators);
    return ok;
}

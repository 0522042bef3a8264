/* Gathers operators and annotations, and infers what PyTorch's trace does not state of them.
 * Threads run Python between operators, and wait for a DataLoader's workers. The thread that calls
 * backward() waits while the autograd threads do the work:
 *
 *     forward thread    [op] [op]  . . . . . wait . . . . .  [op]
 *     autograd thread              [backward op] [backward op] */
#include "why-pytorch-private.h"

#include "why-sort.h"
#include "why-task-builder.h"

static OperatorRole role_of(const char *name)
{
    if (g_str_has_prefix(name, "autograd::engine::evaluate_function"))
        return OPERATOR_BACKWARD;
    if (g_str_has_prefix(name, "c10d::"))
        return OPERATOR_CALLS_COLLECTIVE;
    return g_str_has_suffix(name, "::wait_tensor") ? OPERATOR_WAITS : OPERATOR_PLAIN;
}

/* A loader with workers only takes a finished batch from their queue. One without does the work. */
static bool waits_for_loader(const char *name)
{
    return g_str_has_prefix(name, "enumerate(DataLoader)#") && strstr(name, "MultiProcessing");
}

bool why_pytorch_add_operator(WhyPytorch *pytorch, const WhyPytorchRecord *record,
                              bool is_annotation)
{
    WhyBuilder *builder = pytorch->builder;
    const char *name = why_pytorch_text(pytorch, record->name);
    if (g_str_has_prefix(name, "gloo:") || g_str_has_prefix(name, "mpi:"))
        return why_pytorch_gather_host_collective(pytorch, record);
    if (waits_for_loader(name) &&
        !why_builder_add_wait(builder,
                              &(WhyThreadWait){.thread = record->thread,
                                               .range = record->range,
                                               .released_by.thread = WHY_NONE,
                                               .awaits = WHY_AWAITS_DATA,
                                               .name = why_builder_intern(builder, "DataLoader"),
                                               .inferred = true}))
        return false;
    if (!is_annotation)
        why_builder_set_runs_in_gaps(builder, record->thread);
    return why_column_push(pytorch->memory, &pytorch->operators,
                           (Operator){record->range, record->process, record->thread,
                                      is_annotation ? OPERATOR_ANNOTATION : role_of(name)});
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
        if (op->role != OPERATOR_ANNOTATION)
            counts[op->thread] = op->role == OPERATOR_BACKWARD ? INT64_MIN : counts[op->thread] + 1;
    WhyTrackId forward = WHY_NONE;
    for (const Operator *op = first; op < end; op++)
        if (counts[op->thread] > (forward == WHY_NONE ? 0 : counts[forward]))
            forward = op->thread;
    return forward;
}

/* A backward pass so far, and the thread of its last operator; or WHY_NONE between passes. */
typedef struct {
    WhyRange range;
    WhyTrackId thread;
} Pass;

static bool add_wait(WhyBuilder *builder, WhyTrackId forward, Pass pass, WhyTime resumed)
{
    pass.range.end = MIN(pass.range.end, resumed);
    return pass.thread == WHY_NONE || pass.range.end <= pass.range.start ||
           why_builder_add_wait_for_thread(builder, forward, pass.range, pass.thread);
}

/* Makes the forward thread wait for each backward pass. A pass begins with a backward operator, and
 * takes in later backward operators and later operators of the same thread, until the forward
 * thread starts an operator again. */
static bool add_passes(WhyBuilder *builder, WhyTrackId forward, const Operator *first,
                       const Operator *end)
{
    Pass pass = {.thread = WHY_NONE};
    for (const Operator *op = first; op < end; op++) {
        const bool is_backward = op->role == OPERATOR_BACKWARD;
        if (op->role == OPERATOR_ANNOTATION)
            continue;
        if (op->thread == forward) {
            if (!add_wait(builder, forward, pass, op->range.start))
                return false;
            pass.thread = WHY_NONE;
        } else if (pass.thread == WHY_NONE) {
            pass = (Pass){op->range, is_backward ? op->thread : WHY_NONE};
        } else if ((is_backward || op->thread == pass.thread) && op->range.end > pass.range.end) {
            pass = (Pass){{pass.range.start, op->range.end}, op->thread};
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
    return ok;
}

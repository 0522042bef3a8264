/* PyTorch's collectives. NCCL and RCCL run one as a kernel, and gloo on a thread of its own.
 * Nothing records that the calling thread waits for gloo's, so that is inferred from its silence:
 *
 *     caller   [ c10d::allreduce_ ] [op] . . . . . wait . . . . .  [op]
 *     gloo      . . . wait . . [ gloo:all_reduce ................ ]
 *
 * A silence lasts from one start or end of an operator or annotation to the next. */
#include "why-pytorch-private.h"

#include "why-sort.h"
#include "why-task-builder.h"

/* A collective's record may outlast the wait for it by 1/MOST_OVERHANG of that wait. */
#define MOST_OVERHANG 10

/* Kernels that spin until their peers on other GPUs run. The last is of vLLM and SGLang. */
static const char *const kernel_patterns[] = {
    "nccl*", "void nccl*", "rccl*", "void rccl*", "msccl*", "*cross_device_reduce*",
};

bool why_pytorch_is_collective_kernel(const char *name)
{
    /* Names run to kilobytes, and nearly all fail this quicker test. */
    if (!strstr(name, "ccl") && !strstr(name, "cross_device"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(kernel_patterns); i++)
        if (g_pattern_match_simple(kernel_patterns[i], name))
            return true;
    return false;
}

/* A send has a receive for its peer, and only two ranks take part. Neither names the other, so each
 * is made a group of its own, which matches nothing. */
static WhyStr find_group(WhyPytorch *pytorch, const WhyPytorchRecord *record, const char *name)
{
    if (g_str_has_suffix(name, "send") || strstr(name, "recv"))
        return why_strings_add_printf(why_builder_get_strings(pytorch->builder), "track %u",
                                      record->thread);
    const char *group = why_args_find_text(record->args, "Process Group Name");
    return group ? why_builder_intern(pytorch->builder, group) : WHY_STR_EMPTY;
}

static WhyCollective describe(WhyPytorch *pytorch, const WhyPytorchRecord *record, WhyStr name)
{
    return (WhyCollective){
        .rank = record->process,
        .track = record->thread,
        .range = record->range,
        .name = name,
        .group = name == WHY_NONE ? WHY_NONE
                                  : find_group(pytorch, record, why_pytorch_text(pytorch, name)),
        .sequence = why_pytorch_number(record->args, "Seq"),
        .size = (uint32_t)CLAMP(why_pytorch_number(record->args, "Group size"), 0, INT32_MAX)};
}

bool why_pytorch_gather_collective_kernel(WhyPytorch *pytorch, const WhyPytorchRecord *record)
{
    const char *stated = why_args_find_text(record->args, "Collective name");
    const char *kernel = why_pytorch_text(pytorch, record->name);
    WhyStrings *strings = why_builder_get_strings(pytorch->builder);
    const WhyStr name = stated ? why_strings_add_printf(strings, "nccl:%s", stated)
                               : why_strings_add(strings, kernel, strcspn(kernel, "(<"));
    return why_column_push(
        pytorch->memory, &pytorch->collective_kernels,
        (CollectiveKernel){describe(pytorch, record, name), (uint32_t)pytorch->work.len});
}

bool why_pytorch_gather_host_collective(WhyPytorch *pytorch, const WhyPytorchRecord *record)
{
    return why_column_push(pytorch->memory, &pytorch->host_collectives,
                           (HostCollective){describe(pytorch, record, record->name), record->thread,
                                            record->range.start});
}

static bool add_collective(const WhyPytorch *pytorch, WhyCollective collective)
{
    collective.size = collective.size > 0 ? collective.size : pytorch->world_size;
    return why_builder_add_collective(pytorch->builder, &collective);
}

bool why_pytorch_add_collective_kernels(WhyPytorch *pytorch)
{
    for (size_t i = 0; i < pytorch->collective_kernels.len; i++) {
        CollectiveKernel kernel = pytorch->collective_kernels.at[i];
        kernel.part.rank = pytorch->work.at[kernel.work].rank;
        if (kernel.part.rank != WHY_NONE && !add_collective(pytorch, kernel.part))
            return false;
    }
    return true;
}

static inline bool begins_earlier(const HostCollective *a, const HostCollective *b,
                                  const void *context)
{
    return a->part.rank != b->part.rank ? a->part.rank < b->part.rank
                                        : a->part.range.start < b->part.range.start;
}

static inline bool ends_earlier(const HostCollective *a, const HostCollective *b,
                                const void *context)
{
    return a->caller != b->caller ? a->caller < b->caller : a->part.range.end < b->part.range.end;
}

static inline bool nests_earlier(const Operator *a, const Operator *b, const void *context)
{
    if (a->thread != b->thread)
        return a->thread < b->thread;
    return a->range.start != b->range.start ? a->range.start < b->range.start
                                            : a->range.end > b->range.end;
}

WHY_DEFINE_SORT(sort_by_start, HostCollective, begins_earlier)
WHY_DEFINE_SORT(sort_by_caller, HostCollective, ends_earlier)
WHY_DEFINE_SORT(sort_by_thread, Operator, nests_earlier)

/* A thread of gloo's is idle from its last collective until it is given the next. */
static bool add_idle_wait(const WhyPytorch *pytorch, const HostCollective *collective,
                          WhyTime since)
{
    const WhyCollective *part = &collective->part;
    return part->track == collective->caller || since >= part->range.start ||
           why_builder_add_wait(
               pytorch->builder,
               &(WhyThreadWait){.thread = part->track,
                                .range = {since, part->range.start},
                                .released_by = {collective->caller, collective->called},
                                .inferred = true});
}

/* Gives each collective the last call before it. Operators are in the order of process and time. */
static bool find_callers(WhyPytorch *pytorch)
{
    if (pytorch->operators.len == 0)
        return true;
    const Operator *op = pytorch->operators.at;
    const Operator *const end = op + pytorch->operators.len;
    const Operator *first = op;
    const Operator *call = NULL;
    WhyMap previous_on_track = {0};
    HostCollective *all = pytorch->host_collectives.at;
    for (uint32_t i = 0; i < pytorch->host_collectives.len; i++) {
        const WhyCollective *part = &all[i].part;
        for (; op < end && (op->process != part->rank ? op->process < part->rank
                                                      : op->range.start <= part->range.start);
             op++) {
            first = op->process == first->process ? first : op;
            call = op->role == OPERATOR_CALLS_COLLECTIVE ? op : call;
        }
        if (!call || call->process != part->rank)
            continue;
        all[i].caller = call->thread;
        all[i].called = call->range.start;
        const uint32_t previous = why_map_get(&previous_on_track, part->track);
        const WhyTime since =
            previous == WHY_NONE ? first->range.start : all[previous].part.range.end;
        if (!add_idle_wait(pytorch, &all[i], since) ||
            !why_map_set(pytorch->memory, &previous_on_track, part->track, i))
            return false;
    }
    return true;
}

typedef enum {
    /* Inside an operator that computes. */
    SILENCE_AT_WORK,
    /* In Python, which may be at work or waiting. */
    SILENCE_IN_DOUBT,
    /* After a call of a collective, with no operator begun since; or inside an operator that waits.
     */
    SILENCE_WAITING,
} SilenceKind;

/* It lasts until the next begins. */
typedef struct {
    WhyTime start;
    SilenceKind kind;
} Silence;

/* An operator or annotation that has begun, and when the innermost operator around it began that
 * might compute; or WHY_TIME_NONE. */
typedef struct {
    const Operator *op;
    WhyTime computes_since;
} OpenOperator;

/* The state of a sweep over one thread's operators. */
typedef struct {
    WhyMemory *memory;
    WHY_COLUMN(Silence) silences;
    WHY_COLUMN(OpenOperator) open;
    WhyTime last_call;
    bool after_call;
} Sweep;

static bool begin_silence(Sweep *sweep, WhyTime start)
{
    const OpenOperator *inner = sweep->open.len > 0 ? &sweep->open.at[sweep->open.len - 1] : NULL;
    /* An operator that has called a collective, as a custom one may, can go on to wait for it. */
    const bool computes = inner && inner->computes_since > sweep->last_call;
    const bool waits = sweep->after_call || (inner && inner->op->role == OPERATOR_WAITS);
    const SilenceKind kind = computes ? SILENCE_AT_WORK
                             : waits  ? SILENCE_WAITING
                                      : SILENCE_IN_DOUBT;
    const WhyTime earliest =
        sweep->silences.len > 0 ? sweep->silences.at[sweep->silences.len - 1].start : start;
    return why_column_push(sweep->memory, &sweep->silences, (Silence){MAX(start, earliest), kind});
}

static bool close_operators(Sweep *sweep, WhyTime until)
{
    while (sweep->open.len > 0 && sweep->open.at[sweep->open.len - 1].op->range.end <= until) {
        const Operator *op = sweep->open.at[--sweep->open.len].op;
        sweep->after_call |= op->role == OPERATOR_CALLS_COLLECTIVE;
        if (!begin_silence(sweep, op->range.end))
            return false;
    }
    return true;
}

static bool open_operator(Sweep *sweep, const Operator *op)
{
    OpenOperator opened = {op, op->role == OPERATOR_WAITS ? WHY_TIME_NONE : op->range.start};
    if (op->role == OPERATOR_ANNOTATION)
        opened.computes_since = sweep->open.len > 0
                                    ? sweep->open.at[sweep->open.len - 1].computes_since
                                    : WHY_TIME_NONE;
    sweep->after_call = false;
    if (op->role == OPERATOR_CALLS_COLLECTIVE)
        sweep->last_call = op->range.start;
    return why_column_push(sweep->memory, &sweep->open, opened) &&
           begin_silence(sweep, op->range.start);
}

static bool list_silences(const WhyPytorch *pytorch, WhyTrackId thread, Sweep *sweep)
{
    const Operator *all = pytorch->operators.at;
    const uint32_t len = (uint32_t)pytorch->operators.len;
    sweep->silences.len = 0;
    sweep->last_call = WHY_TIME_NONE;
    for (uint32_t i = WHY_BISECT(k, 0, len, all[k].thread >= thread);
         i < len && all[i].thread == thread; i++)
        if (!close_operators(sweep, all[i].range.start) || !open_operator(sweep, &all[i]))
            return false;
    return close_operators(sweep, INT64_MAX);
}

/* gloo's thread wakes the caller before it closes its record, and may lose its CPU in between. So
 * the wait can be a silence before the one at the collective's end, which is `last`. Only the time
 * since `earliest` counts. The range is empty if there is none. */
static WhyRange find_overhung_wait(const Silence *silences, uint32_t last, WhyTime earliest,
                                   WhyTime end)
{
    WhyRange wait = {0};
    for (uint32_t i = last; i > 0 && silences[i].start > earliest; i--) {
        const WhyRange range = {MAX(silences[i - 1].start, earliest), silences[i].start};
        if (silences[i - 1].kind != SILENCE_AT_WORK &&
            end - range.end <= (range.end - range.start) / MOST_OVERHANG)
            wait = range;
    }
    return wait;
}

/* The caller's wait for a collective, or an empty range. The caller's collectives before and after
 * it end at `previous_end` and `next_end`: of several that end in one silence, it waited for the
 * last. */
static WhyRange find_wait(const Sweep *sweep, const HostCollective *collective,
                          WhyTime previous_end, WhyTime next_end)
{
    const Silence *silences = sweep->silences.at;
    const uint32_t len = (uint32_t)sweep->silences.len;
    const WhyTime end = collective->part.range.end;
    const uint32_t after = WHY_BISECT(i, 0, len, silences[i].start >= end);
    if (after == 0)
        return (WhyRange){0};
    const WhyRange overhung =
        find_overhung_wait(silences, after - 1, MAX(collective->called, previous_end), end);
    if (overhung.start < overhung.end)
        return overhung;
    const Silence silence = silences[after - 1];
    const WhyTime start = MAX(silence.start, collective->called);
    const WhyTime resumed = after < len ? silences[after].start : end;
    const bool waits = silence.kind == SILENCE_WAITING ||
                       (silence.kind == SILENCE_IN_DOUBT && resumed - end <= end - start);
    return waits && next_end > resumed ? (WhyRange){start, end} : (WhyRange){0};
}

bool why_pytorch_add_host_collectives(WhyPytorch *pytorch)
{
    WhyMemory *memory = pytorch->memory;
    HostCollective *all = pytorch->host_collectives.at;
    const size_t len = pytorch->host_collectives.len;
    if (len == 0)
        return true;
    Sweep sweep = {.memory = memory};
    bool ok = sort_by_start(memory, all, len, NULL) && find_callers(pytorch) &&
              sort_by_caller(memory, all, len, NULL) &&
              sort_by_thread(memory, pytorch->operators.at, pytorch->operators.len, NULL);
    for (size_t i = 0; ok && i < len; i++) {
        const WhyTrackId caller = all[i].caller;
        const WhyCollective *part = &all[i].part;
        const bool is_first = i == 0 || all[i - 1].caller != caller;
        if (is_first && !list_silences(pytorch, caller, &sweep))
            return false;
        const bool is_last = i + 1 == len || all[i + 1].caller != caller;
        const WhyRange wait =
            find_wait(&sweep, &all[i], is_first ? WHY_TIME_NONE : all[i - 1].part.range.end,
                      is_last ? INT64_MAX : all[i + 1].part.range.end);
        ok = add_collective(pytorch, *part) &&
             (wait.start >= wait.end ||
              why_builder_await_collective(pytorch->builder, caller, wait)) &&
             (part->track == caller ||
              why_builder_await_collective(pytorch->builder, part->track, part->range));
    }
    return ok;
}

/* Implements why-trace-commit.h. Start at add_event(), which handles one parsed event. */
#include "why-trace-commit.h"

#include "why-chromium.h"
#include "why-clang.h"
#include "why-flow-builder.h"
#include "why-slice-builder.h"
#include "why-stages.h"
#include "why-typescript.h"

/* Events of different families never share a link, even if their ids are the same. */
typedef enum { FAMILY_NESTABLE, FAMILY_OLD_ASYNC, FAMILY_FLOW, FAMILY_BIND } LinkFamily;

/* One event on its way to the builder. */
typedef struct {
    WhyTraceCommitter *committer;
    WhyBuilder *builder;
    const WhyTraceEvent *parsed;
    const uint8_t *all_args;
    WhyArgReader args;
    WhyGroupId process;
    WhyEvent event;
} TraceCommit;

bool why_trace_committer_init(WhyTraceCommitter *committer, WhyBuilder *builder, WhyMemory *memory,
                              WhyTraceReporter reporter, void *reader)
{
    *committer = (WhyTraceCommitter){
        .builder = builder,
        .memory = memory,
        .report = reporter,
        .reader = reader,
        .function_call = why_builder_intern(builder, WHY_CHROMIUM_SCRIPT_CALL),
        .request = why_builder_intern(builder, WHY_CHROMIUM_REQUEST),
        .detail_key = why_builder_intern(builder, WHY_CLANG_DETAIL_ARG),
        .path_key = why_builder_intern(builder, WHY_TYPESCRIPT_PATH_ARG),
        .v8 = why_v8_new(builder, memory),
        .stacks.nodes = {.builder = builder, .memory = memory},
        .pytorch = why_pytorch_new(builder, memory),
    };
    return committer->function_call != WHY_NONE && committer->request != WHY_NONE &&
           committer->detail_key != WHY_NONE && committer->path_key != WHY_NONE && committer->v8 &&
           committer->pytorch && why_convention_init(&committer->convention, builder);
}

/* Returns true, as a reported problem does not stop the import. */
static bool report(const TraceCommit *commit, WhyProblem problem)
{
    commit->committer->report(commit->committer->reader, problem, commit->parsed->offset);
    return true;
}

static inline void report_repairs(const TraceCommit *commit)
{
    if (commit->parsed->flags & WHY_TRACE_MENDED)
        report(commit, WHY_PROBLEM_REPAIRED_TEXT);
    if (commit->parsed->flags & WHY_TRACE_DECIMAL_COMMA)
        report(commit, WHY_PROBLEM_DECIMAL_COMMA);
}

static inline WhyId id_or_zero(WhyId id)
{
    return id.form == WHY_ID_ABSENT ? (WhyId){0, WHY_ID_DECIMAL} : id;
}

static inline bool find_thread(TraceCommit *commit)
{
    const WhyId pid = id_or_zero(commit->parsed->pid);
    const WhyId tid = id_or_zero(commit->parsed->tid);
    struct WhyTraceThread *known =
        &commit->committer->threads[(pid.value * 31 + tid.value) % WHY_TRACE_THREAD_CACHE_SIZE];
    if (G_UNLIKELY(known->pid.value != pid.value || known->pid.form != pid.form ||
                   known->tid.value != tid.value || known->tid.form != tid.form)) {
        const WhyGroupId process = why_builder_process(commit->builder, pid);
        *known = (struct WhyTraceThread){pid, tid, process,
                                         why_builder_thread(commit->builder, process, tid)};
    }
    commit->process = known->process;
    commit->event.thread = known->track;
    return known->track != WHY_NONE;
}

/* Finds what a slice with a generic name works on, such as the function of Chromium's
 * "FunctionCall" or the file of clang's "Source". */
static inline WhyStr find_detail(const TraceCommit *commit)
{
    const char *detail = NULL;
    if (commit->parsed->name == commit->committer->function_call)
        detail = why_args_find_text(commit->args, WHY_CHROMIUM_FUNCTION_ARG);
    else if (commit->parsed->name == commit->committer->request)
        detail = why_args_find_text(commit->args, WHY_CHROMIUM_URL_ARG);
    else if (commit->args.next && why_args_first_key(commit->args) == commit->committer->detail_key)
        detail = why_args_find_text(commit->args, WHY_CLANG_DETAIL_ARG);
    else if (commit->args.next && why_args_first_key(commit->args) == commit->committer->path_key)
        detail = why_args_find_text(commit->args, WHY_TYPESCRIPT_PATH_ARG);
    return detail ? why_builder_intern(commit->builder, detail) : WHY_STR_EMPTY;
}

static WhyArgReader open_stack(const TraceCommit *commit)
{
    const bool has_stack = commit->parsed->flags & WHY_TRACE_HAS_STACK;
    return (WhyArgReader){commit->args.strings,
                          has_stack ? commit->all_args + commit->parsed->stack_start : NULL, 0};
}

G_ALWAYS_INLINE static inline const WhyEvent *fill_label_and_args(TraceCommit *commit)
{
    const WhyTraceEvent *parsed = commit->parsed;
    commit->event.label =
        why_builder_label(commit->builder, parsed->name, parsed->category, find_detail(commit));
    commit->event.args = WHY_ARGS_NONE;
    if (G_UNLIKELY(parsed->flags & WHY_TRACE_HAS_STACK))
        commit->event.args = why_trace_stacks_add_args(
            &commit->committer->stacks, commit->args.next, parsed->args_len, open_stack(commit));
    else if (parsed->args_len > 0)
        commit->event.args = why_builder_args(commit->builder, commit->args.next, parsed->args_len);
    return &commit->event;
}

WhyLink why_trace_bound_link(WhyBuilder *builder, WhyId id)
{
    return (WhyLink){id.value,
                     why_builder_space(builder, 0, (uint32_t)id.form << 4 | FAMILY_BIND << 2)};
}

/* Makes the key that joins the events of one async slice or flow: their id, in a space made of all
 * else that must match. With `local`, the events must also be of one process. */
static WhyLink make_link(const TraceCommit *commit, LinkFamily family, bool local)
{
    const WhyTraceEvent *parsed = commit->parsed;
    WhyBuilder *builder = commit->builder;
    const WhyId id = parsed->id;
    const bool scoped = parsed->id_scope != WHY_STR_EMPTY;
    /* Without an id, only events of one process can belong together. */
    local |= parsed->flags & WHY_TRACE_LOCAL_ID || id.form == WHY_ID_ABSENT;
    uint32_t space =
        why_builder_space(builder, 0, (uint32_t)id.form << 4 | family << 2 | scoped << 1 | local);
    space = why_builder_space(builder, space, parsed->category);
    if (family == FAMILY_OLD_ASYNC || family == FAMILY_FLOW)
        space = why_builder_space(builder, space, parsed->name);
    if (scoped)
        space = why_builder_space(builder, space, parsed->id_scope);
    if (local)
        space = why_builder_space(builder, space, commit->process);
    return (WhyLink){id.value, space};
}

/* Adds the flow point of an event that has "flow_in" or "flow_out", and a "bind_id". */
static inline bool add_bound_flow(const TraceCommit *commit)
{
    const bool in = commit->parsed->flags & WHY_TRACE_FLOW_IN;
    const bool out = commit->parsed->flags & WHY_TRACE_FLOW_OUT;
    if (G_LIKELY(!in && !out))
        return true;
    if (commit->parsed->bind_id.form == WHY_ID_ABSENT)
        return report(commit, WHY_PROBLEM_LONE_FLOW);
    const WhyFlowRole role = in && out ? WHY_FLOW_RELAY : in ? WHY_FLOW_CONSUME : WHY_FLOW_PRODUCE;
    return why_builder_add_flow_point(
        commit->builder, &commit->event,
        why_trace_bound_link(commit->builder, commit->parsed->bind_id), role);
}

static inline WhyPytorchRecord make_pytorch_record(const TraceCommit *commit, WhyTime duration)
{
    const WhyTraceEvent *parsed = commit->parsed;
    return (WhyPytorchRecord){.process = commit->process,
                              .tid = id_or_zero(parsed->tid),
                              .thread = commit->event.thread,
                              .range = {parsed->ts, parsed->ts + duration},
                              .name = parsed->name,
                              .category = parsed->category,
                              .args = commit->args};
}

G_ALWAYS_INLINE static inline bool add_complete(TraceCommit *commit, bool finished)
{
    const WhyTraceEvent *parsed = commit->parsed;
    if (!finished)
        report(commit, WHY_PROBLEM_NO_DURATION);
    if (finished && commit->args.next) {
        WhyPytorchRecord record = make_pytorch_record(commit, parsed->dur);
        if (!why_pytorch_add_slice(commit->committer->pytorch, &record))
            return false;
        commit->event.thread = record.thread;
    }
    if (!why_builder_add_slice(commit->builder, fill_label_and_args(commit),
                               finished ? parsed->dur : WHY_TIME_NONE, parsed->tdur))
        return false;
    if (why_pytorch_is_bookkeeping(commit->args.strings, parsed->pid, parsed->category))
        why_builder_mark_bookkeeping(commit->builder, commit->event.label);
    return add_bound_flow(commit);
}

static bool is_convention_event(const TraceCommit *commit)
{
    return commit->parsed->category == commit->committer->convention.category &&
           (commit->parsed->phase == 'i' || commit->parsed->phase == 'I');
}

static bool add_convention_event(const TraceCommit *commit)
{
    bool is_malformed;
    commit->committer->saw_convention = true;
    return why_convention_apply(&commit->committer->convention, commit->process,
                                (WhyTimePoint){commit->event.thread, commit->event.time},
                                commit->parsed->name, commit->args, &is_malformed) &&
           (!is_malformed || report(commit, WHY_PROBLEM_BAD_CONVENTION));
}

static bool add_v8_profile_event(const TraceCommit *commit)
{
    return why_v8_add_event(commit->committer->v8, commit->process,
                            (WhyTimePoint){commit->event.thread, commit->event.time},
                            commit->parsed->name, commit->parsed->id, commit->args);
}

static bool add_instant(TraceCommit *commit)
{
    if (is_convention_event(commit))
        return add_convention_event(commit);
    /* An instant that holds a V8 profile is shown, but not with the profile as its arguments. */
    if (why_v8_is_profile_instant(commit->committer->v8, commit->parsed->name, &commit->args)) {
        commit->event.label = why_builder_label(commit->builder, commit->parsed->name,
                                                commit->parsed->category, WHY_STR_EMPTY);
        commit->event.args = WHY_ARGS_NONE;
        return add_v8_profile_event(commit) &&
               why_builder_add_instant(commit->builder, &commit->event, WHY_SCOPE_THREAD);
    }
    const WhyPytorchRecord record = make_pytorch_record(commit, 0);
    if (!why_pytorch_add_instant(commit->committer->pytorch, &record))
        return false;
    const char letter = commit->parsed->instant_scope;
    const WhyInstantScope scope = letter == 'g'   ? WHY_SCOPE_GLOBAL
                                  : letter == 'p' ? WHY_SCOPE_PROCESS
                                                  : WHY_SCOPE_THREAD;
    return why_builder_add_instant(commit->builder, fill_label_and_args(commit), scope) &&
           add_bound_flow(commit);
}

static bool add_async(TraceCommit *commit, LinkFamily family, WhyAsyncRole role)
{
    fill_label_and_args(commit);
    const bool is_step = role == WHY_ASYNC_STEP_INTO || role == WHY_ASYNC_STEP_PAST;
    const char *step = is_step ? why_args_find_text(commit->args, "step") : NULL;
    if (step)
        commit->event.label =
            why_builder_label(commit->builder, why_builder_intern(commit->builder, step),
                              commit->parsed->category, WHY_STR_EMPTY);
    return why_builder_add_async(commit->builder, &commit->event, make_link(commit, family, false),
                                 role) &&
           add_bound_flow(commit);
}

static bool add_flow(TraceCommit *commit, WhyFlowRole role)
{
    commit->event.label = why_builder_label(commit->builder, commit->parsed->name,
                                            commit->parsed->category, WHY_STR_EMPTY);
    if (commit->parsed->args_len > 0)
        report(commit, WHY_PROBLEM_UNREAD_FLOW_ARGS);
    WhyPytorch *pytorch = commit->committer->pytorch;
    const WhyPytorchFlow kind =
        why_pytorch_classify_flow(pytorch, commit->parsed->category, commit->parsed->name);
    const WhyLink link = make_link(commit, FAMILY_FLOW, kind == WHY_PYTORCH_BACKWARD_FLOW);
    if (kind == WHY_PYTORCH_LAUNCH_FLOW)
        return why_pytorch_hold_flow(pytorch, commit->process, &commit->event, link, role);
    return why_builder_add_flow_point(commit->builder, &commit->event, link, role);
}

static bool add_metadata(TraceCommit *commit)
{
    WhyBuilder *builder = commit->builder;
    const char *kind = why_strings_get(commit->args.strings, commit->parsed->name);
    const bool is_labels = strcmp(kind, "process_labels") == 0;
    WhyArg arg;
    char buffer[WHY_ARG_TEXT_SIZE];
    const bool has_text = why_args_find(commit->args, is_labels ? "labels" : "name", &arg);
    const WhyStr text =
        has_text ? why_builder_intern(builder, why_arg_format(&arg, buffer)) : WHY_STR_EMPTY;
    double index = 0;
    const bool has_order =
        why_args_find(commit->args, "sort_index", &arg) && why_arg_get_number(&arg, &index);
    const int64_t order = (int64_t)CLAMP(index, -0x1p62, 0x1p62);
    if (text == WHY_NONE || !find_thread(commit))
        return false;

    if (has_text && is_labels)
        why_builder_label_process(builder, commit->process, text);
    else if (has_text && strcmp(kind, "process_name") == 0)
        why_builder_let_process_name_itself(builder, commit->process, text);
    else if (has_text && strcmp(kind, "thread_name") == 0)
        why_builder_name_track(builder, commit->event.thread, text);
    else if (has_order && strcmp(kind, "process_sort_index") == 0)
        why_builder_set_group_order(builder, commit->process, order);
    else if (has_order && strcmp(kind, "thread_sort_index") == 0)
        why_builder_set_track_order(builder, commit->event.thread, order);
    else
        report(commit, WHY_PROBLEM_UNREAD_METADATA);
    return true;
}

/* Adds an event with a valid time. An "X" event gets here only if its duration is unusable. */
static inline bool add_timed(TraceCommit *commit)
{
    const WhyTraceEvent *parsed = commit->parsed;
    switch (parsed->phase) {
    case 'X':
        return add_complete(commit, false);
    case 'B':
        return why_builder_begin_slice(commit->builder, fill_label_and_args(commit), parsed->tts) &&
               add_bound_flow(commit);
    case 'E':
        return why_builder_end_named_slice(commit->builder, fill_label_and_args(commit),
                                           parsed->tts) &&
               add_bound_flow(commit);
    case 'i':
    case 'I':
    case 'R':
        return add_instant(commit);
    case 'C':
        return why_trace_commit_counter(commit->committer, parsed, commit->process, commit->args);
    case 'b':
        return add_async(commit, FAMILY_NESTABLE, WHY_ASYNC_BEGIN);
    case 'e':
        return add_async(commit, FAMILY_NESTABLE, WHY_ASYNC_END);
    case 'n':
        return add_async(commit, FAMILY_NESTABLE, WHY_ASYNC_INSTANT);
    case 'S':
        return add_async(commit, FAMILY_OLD_ASYNC, WHY_ASYNC_BEGIN_UNNESTED);
    case 'T':
        return add_async(commit, FAMILY_OLD_ASYNC, WHY_ASYNC_STEP_INTO);
    case 'p':
        return add_async(commit, FAMILY_OLD_ASYNC, WHY_ASYNC_STEP_PAST);
    case 'F':
        return add_async(commit, FAMILY_OLD_ASYNC, WHY_ASYNC_END);
    case 's':
        return add_flow(commit, WHY_FLOW_START);
    case 't':
        return add_flow(commit, WHY_FLOW_STEP);
    case 'f':
        return add_flow(commit, parsed->flags & WHY_TRACE_BINDS_TO_ENCLOSING
                                    ? WHY_FLOW_FINISH
                                    : WHY_FLOW_FINISH_AT_NEXT);
    case 'P':
        if (parsed->flags & WHY_TRACE_HAS_STACK)
            return why_trace_stacks_add_sample(&commit->committer->stacks, parsed,
                                               open_stack(commit));
        return why_v8_is_profile_sample(commit->committer->v8, parsed->name)
                   ? add_v8_profile_event(commit)
                   : report(commit, WHY_PROBLEM_UNREAD_EVENT);
    default:
        return report(commit, WHY_PROBLEM_UNREAD_EVENT);
    }
}

static inline bool add_event(TraceCommit *commit)
{
    const WhyTraceEvent *parsed = commit->parsed;
    if (G_UNLIKELY(parsed->phase == '\0'))
        return parsed->flags & WHY_TRACE_EMPTY ||
               report(commit, parsed->flags & WHY_TRACE_DAMAGED ? WHY_PROBLEM_DAMAGED_TEXT
                                                                : WHY_PROBLEM_NOT_AN_EVENT);
    commit->committer->event_count++;
    report_repairs(commit);
    if (G_UNLIKELY(parsed->phase == 'M'))
        return add_metadata(commit);
    if (G_UNLIKELY(is_convention_event(commit)) &&
        why_convention_is_timeless(&commit->committer->convention, parsed->name))
        return find_thread(commit) && add_convention_event(commit);
    if (G_UNLIKELY(parsed->category == commit->committer->convention.copy_category))
        return true;
    if (G_UNLIKELY(parsed->ts == WHY_TIME_NONE))
        return report(commit, parsed->flags & WHY_TRACE_HUGE_TIME ? WHY_PROBLEM_TIME_OUT_OF_RANGE
                                                                  : WHY_PROBLEM_NO_TIME);
    commit->event.time = parsed->ts;
    if (parsed->phase == 'X' && parsed->dur >= 0 &&
        why_builder_cover(commit->builder, parsed->ts, parsed->dur))
        return find_thread(commit) && add_complete(commit, true);
    if (G_UNLIKELY(!why_builder_cover(commit->builder, parsed->ts, 0)))
        return report(commit,
                      why_builder_blame_time(commit->builder, WHY_PROBLEM_TIME_OUT_OF_RANGE));
    return find_thread(commit) && add_timed(commit);
}

bool why_trace_commit_events(WhyTraceCommitter *committer, const WhyTraceEvent *events, size_t len,
                             const uint8_t *args)
{
    const WhyStrings *strings = why_builder_get_strings(committer->builder);
    TraceCommit commit = {.committer = committer, .builder = committer->builder, .all_args = args};
    for (size_t i = 0; i < len; i++) {
        commit.parsed = &events[i];
        commit.args =
            (WhyArgReader){strings, events[i].args_len ? args + events[i].args_start : NULL, 0};
        if (!add_event(&commit))
            return false;
    }
    return true;
}

bool why_trace_commit_samples(WhyTraceCommitter *committer, const WhyTraceEvent *samples,
                              size_t len, const uint8_t *args)
{
    WhyBuilder *builder = committer->builder;
    TraceCommit commit = {
        .committer = committer, .all_args = args, .args.strings = why_builder_get_strings(builder)};
    for (size_t i = 0; i < len; i++) {
        const WhyTraceEvent *sample = commit.parsed = &samples[i];
        if (sample->flags & WHY_TRACE_DAMAGED) {
            report(&commit, WHY_PROBLEM_DAMAGED_TEXT);
        } else if (sample->ts != WHY_TIME_NONE && why_builder_cover(builder, sample->ts, 0)) {
            committer->event_count++;
            report_repairs(&commit);
            if (!why_trace_stacks_add_sample(&committer->stacks, sample, open_stack(&commit)))
                return false;
        } else if (!(sample->flags & WHY_TRACE_EMPTY)) {
            report(&commit, why_builder_blame_time(builder, WHY_PROBLEM_BAD_SAMPLE));
        }
    }
    return true;
}

bool why_trace_committer_finish(WhyTraceCommitter *committer)
{
    const bool had_events = committer->event_count > 0;
    if (!why_trace_stacks_finish(&committer->stacks) ||
        !why_v8_finish(committer->v8, &committer->event_count))
        return false;
    /* Samples without any event can only have come from the members of a .cpuprofile. */
    if (!had_events && committer->event_count > 0)
        why_builder_set_format(committer->builder, "cpuprofile");
    return why_pytorch_finish(committer->pytorch);
}

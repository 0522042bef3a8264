#include "why-chrome-commit.h"

#include "why-chromium.h"
#include "why-clang.h"
#include "why-flow-builder.h"
#include "why-slice-builder.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Each has its own ids. */
typedef enum { FAMILY_NESTABLE, FAMILY_OLD_ASYNC, FAMILY_FLOW, FAMILY_BIND } Family;

/* One event on its way to the builder. */
typedef struct {
    WhyChromeCommitter *committer;
    WhyBuilder *builder;
    const WhyChromeEvent *parsed;
    const WhyChromeBatch *batch;
    WhyArgReader args;
    WhyGroupId process;
    WhyEvent event;
} Commit;

bool why_chrome_committer_init(WhyChromeCommitter *committer, WhyBuilder *builder,
                               WhyMemory *memory, const WhyJsonKernels *kernels)
{
    *committer = (WhyChromeCommitter){
        .builder = builder,
        .memory = memory,
        .kernels = kernels,
        .function_call = why_builder_intern(builder, WHY_CHROMIUM_SCRIPT_CALL),
        .detail_key = why_builder_intern(builder, WHY_CLANG_DETAIL_ARG),
        .v8 = why_v8_new(builder, memory),
        .stacks.nodes = {.builder = builder, .memory = memory},
        .pytorch = why_pytorch_new(builder, memory),
    };
    return committer->function_call != WHY_NONE && committer->detail_key != WHY_NONE &&
           committer->v8 && committer->pytorch &&
           why_convention_init(&committer->convention, builder);
}

void why_chrome_report(WhyChromeCommitter *committer, WhyProblem problem, size_t offset)
{
    WhyReport *report = why_builder_get_report(committer->builder);
    g_autofree char *place = NULL;
    const WhyChromePiece *piece = &committer->piece;
    if (why_report_wants_place(report, problem) && !piece->text) {
        place = g_strdup_printf(_("byte %s"), why_text_count(piece->offset + offset).text);
    } else if (why_report_wants_place(report, problem)) {
        const uint64_t line =
            piece->lines + committer->kernels->count_lines(piece->text, offset) + 1;
        place = g_strdup_printf(_("line %s, byte %s"), why_text_count(line).text,
                                why_text_count(piece->offset + offset).text);
    }
    why_report_add(report, problem, 1, place);
}

/* Returns true, as a reported problem does not stop the import. */
static bool report(const Commit *commit, WhyProblem problem)
{
    why_chrome_report(commit->committer, problem, commit->parsed->offset);
    return true;
}

static inline void report_repairs(WhyChromeCommitter *committer, const WhyChromeEvent *event)
{
    if (G_LIKELY(!(event->flags & (WHY_CHROME_MENDED | WHY_CHROME_DECIMAL_COMMA))))
        return;
    if (event->flags & WHY_CHROME_MENDED)
        why_chrome_report(committer, WHY_PROBLEM_REPAIRED_TEXT, event->offset);
    if (event->flags & WHY_CHROME_DECIMAL_COMMA)
        why_chrome_report(committer, WHY_PROBLEM_DECIMAL_COMMA, event->offset);
}

static inline WhyId or_zero(WhyId id)
{
    return id.form == WHY_ID_ABSENT ? (WhyId){0, WHY_ID_DECIMAL} : id;
}

static inline bool same_id(WhyId a, WhyId b)
{
    return a.value == b.value && a.form == b.form;
}

static inline bool find_thread(Commit *commit)
{
    const WhyId pid = or_zero(commit->parsed->pid);
    const WhyId tid = or_zero(commit->parsed->tid);
    struct WhyChromeThread *known =
        &commit->committer->threads[(pid.value * 31 + tid.value) % WHY_CHROME_THREAD_CACHE_SIZE];
    if (G_UNLIKELY(!same_id(known->pid, pid) || !same_id(known->tid, tid))) {
        const WhyGroupId process = why_builder_process(commit->builder, pid);
        *known = (struct WhyChromeThread){pid, tid, process,
                                          why_builder_thread(commit->builder, process, tid)};
    }
    commit->process = known->process;
    commit->event.thread = known->track;
    return known->track != WHY_NONE;
}

/* What a slice with a generic name works on: Chromium's script function, clang's file or symbol. */
static inline WhyStr find_detail(const Commit *commit)
{
    const char *detail = NULL;
    if (commit->parsed->name == commit->committer->function_call)
        detail = why_args_find_text(commit->args, WHY_CHROMIUM_FUNCTION_ARG);
    else if (commit->args.next && why_args_first_key(commit->args) == commit->committer->detail_key)
        detail = why_args_find_text(commit->args, WHY_CLANG_DETAIL_ARG);
    return detail ? why_builder_intern(commit->builder, detail) : WHY_STR_EMPTY;
}

static WhyArgReader open_stack(const WhyChromeBatch *batch, const WhyChromeEvent *event)
{
    return (WhyArgReader){
        batch->json.strings,
        event->flags & WHY_CHROME_HAS_STACK ? batch->args.at + event->stack_start : NULL, 0};
}

static inline __attribute__((always_inline)) const WhyEvent *describe(Commit *commit)
{
    const WhyChromeEvent *parsed = commit->parsed;
    commit->event.label =
        why_builder_label(commit->builder, parsed->name, parsed->category, find_detail(commit));
    commit->event.args =
        G_UNLIKELY(parsed->flags & WHY_CHROME_HAS_STACK)
            ? why_chrome_stacks_add_args(&commit->committer->stacks, commit->args.next,
                                         parsed->args_len, open_stack(commit->batch, parsed))
        : parsed->args_len > 0
            ? why_builder_args(commit->builder, commit->args.next, parsed->args_len)
            : WHY_ARGS_NONE;
    return &commit->event;
}

WhyLink why_chrome_bound_link(WhyBuilder *builder, WhyId id)
{
    return (WhyLink){id.value,
                     why_builder_space(builder, 0, (uint32_t)id.form << 4 | FAMILY_BIND << 2)};
}

static WhyLink make_link(const Commit *commit, Family family, bool local)
{
    const WhyChromeEvent *parsed = commit->parsed;
    WhyBuilder *builder = commit->builder;
    const WhyId id = parsed->id;
    const bool scoped = parsed->id_scope != WHY_STR_EMPTY;
    /* Without an id, only events of one process can belong together. */
    local |= parsed->flags & WHY_CHROME_LOCAL_ID || id.form == WHY_ID_ABSENT;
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

static inline bool add_bound_flow(const Commit *commit)
{
    const bool in = commit->parsed->flags & WHY_CHROME_FLOW_IN;
    const bool out = commit->parsed->flags & WHY_CHROME_FLOW_OUT;
    if (G_LIKELY(!in && !out))
        return true;
    if (commit->parsed->bind_id.form == WHY_ID_ABSENT)
        return report(commit, WHY_PROBLEM_LONE_FLOW);
    const WhyFlowRole role = in && out ? WHY_FLOW_RELAY : in ? WHY_FLOW_CONSUME : WHY_FLOW_PRODUCE;
    return why_builder_add_flow_point(
        commit->builder, &commit->event,
        why_chrome_bound_link(commit->builder, commit->parsed->bind_id), role);
}

static inline WhyPytorchRecord make_record(const Commit *commit, WhyTime duration)
{
    const WhyChromeEvent *parsed = commit->parsed;
    return (WhyPytorchRecord){.process = commit->process,
                              .tid = or_zero(parsed->tid),
                              .thread = commit->event.thread,
                              .range = {parsed->ts, parsed->ts + duration},
                              .name = parsed->name,
                              .category = parsed->category,
                              .args = commit->args};
}

static inline __attribute__((always_inline)) bool add_complete(Commit *commit, bool finished)
{
    const WhyChromeEvent *parsed = commit->parsed;
    if (!finished)
        report(commit, WHY_PROBLEM_NO_DURATION);
    if (finished && commit->args.next) {
        WhyPytorchRecord record = make_record(commit, parsed->dur);
        if (!why_pytorch_add_slice(commit->committer->pytorch, &record))
            return false;
        commit->event.thread = record.thread;
    }
    if (!why_builder_add_slice(commit->builder, describe(commit),
                               finished ? parsed->dur : WHY_TIME_NONE, parsed->tdur))
        return false;
    if (why_pytorch_is_bookkeeping(commit->args.strings, parsed->pid, parsed->category))
        why_builder_mark_bookkeeping(commit->builder, commit->event.label);
    return add_bound_flow(commit);
}

static bool is_conventional(const Commit *commit)
{
    return commit->parsed->category == commit->committer->convention.category &&
           (commit->parsed->phase | 0x20) == 'i';
}

static bool add_conventional(const Commit *commit)
{
    commit->committer->saw_convention = true;
    const WhyConventionResult result =
        why_convention_apply(&commit->committer->convention, commit->process,
                             (WhyTimePoint){commit->event.thread, commit->event.time},
                             commit->parsed->name, commit->args);
    return result == WHY_CONVENTION_MALFORMED ? report(commit, WHY_PROBLEM_BAD_CONVENTION)
                                              : result == WHY_CONVENTION_DONE;
}

static bool add_profile_part(const Commit *commit)
{
    const WhyV8Event event = {commit->process,      commit->event.thread, commit->event.time,
                              commit->parsed->name, commit->parsed->id,   commit->args};
    return why_v8_add_event(commit->committer->v8, &event);
}

static bool add_sample(const Commit *commit)
{
    const WhyChromeEvent *parsed = commit->parsed;
    if (parsed->flags & WHY_CHROME_HAS_STACK)
        return why_chrome_stacks_add_sample(&commit->committer->stacks, parsed,
                                            open_stack(commit->batch, parsed));
    return why_v8_is_profile_sample(commit->committer->v8, parsed->name)
               ? add_profile_part(commit)
               : report(commit, WHY_PROBLEM_UNREAD_EVENT);
}

/* The instant stays, without the whole profile as its arguments. */
static bool add_profile_instant(Commit *commit)
{
    commit->event.label = why_builder_label(commit->builder, commit->parsed->name,
                                            commit->parsed->category, WHY_STR_EMPTY);
    commit->event.args = WHY_ARGS_NONE;
    return add_profile_part(commit) &&
           why_builder_add_instant(commit->builder, &commit->event, WHY_SCOPE_THREAD);
}

static bool add_instant(Commit *commit)
{
    if (is_conventional(commit))
        return add_conventional(commit);
    if (G_UNLIKELY(
            why_v8_is_profile_instant(commit->committer->v8, commit->parsed->name, &commit->args)))
        return add_profile_instant(commit);
    const WhyPytorchRecord record = make_record(commit, 0);
    if (!why_pytorch_add_instant(commit->committer->pytorch, &record))
        return false;
    const char letter = commit->parsed->instant_scope;
    const WhyInstantScope scope = letter == 'g'   ? WHY_SCOPE_GLOBAL
                                  : letter == 'p' ? WHY_SCOPE_PROCESS
                                                  : WHY_SCOPE_THREAD;
    return why_builder_add_instant(commit->builder, describe(commit), scope) &&
           add_bound_flow(commit);
}

static bool add_async(Commit *commit, Family family, WhyAsyncRole role)
{
    describe(commit);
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

static bool add_flow(Commit *commit, WhyFlowRole role)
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

static bool add_metadata(Commit *commit)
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
    const bool has_rank =
        why_args_find(commit->args, "sort_index", &arg) && why_arg_get_number(&arg, &index);
    const int64_t rank = (int64_t)CLAMP(index, -0x1p62, 0x1p62);
    if (text == WHY_NONE || !find_thread(commit))
        return false;

    if (has_text && is_labels)
        why_builder_label_process(builder, commit->process, text);
    else if (has_text && strcmp(kind, "process_name") == 0)
        why_builder_name_process(builder, commit->process, text);
    else if (has_text && strcmp(kind, "thread_name") == 0)
        why_builder_name_thread(builder, commit->event.thread, text);
    else if (has_rank && strcmp(kind, "process_sort_index") == 0)
        why_builder_rank_process(builder, commit->process, rank);
    else if (has_rank && strcmp(kind, "thread_sort_index") == 0)
        why_builder_rank_thread(builder, commit->event.thread, rank);
    else
        report(commit, WHY_PROBLEM_UNREAD_METADATA);
    return true;
}

static inline bool add_timed(Commit *commit)
{
    const WhyChromeEvent *parsed = commit->parsed;
    switch (parsed->phase) {
    case 'X':
        return add_complete(commit, false);
    case 'B':
        return why_builder_begin_slice(commit->builder, describe(commit), parsed->tts) &&
               add_bound_flow(commit);
    case 'E':
        return why_builder_end_named_slice(commit->builder, describe(commit), parsed->tts) &&
               add_bound_flow(commit);
    case 'i':
    case 'I':
    case 'R':
        return add_instant(commit);
    case 'C':
        return why_chrome_commit_counter(commit->committer, parsed, commit->process, commit->args);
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
        return add_flow(commit, parsed->flags & WHY_CHROME_BINDS_TO_ENCLOSING
                                    ? WHY_FLOW_FINISH
                                    : WHY_FLOW_FINISH_AT_NEXT);
    case 'P':
        return add_sample(commit);
    default:
        return report(commit, WHY_PROBLEM_UNREAD_EVENT);
    }
}

static inline bool add_event(Commit *commit)
{
    const WhyChromeEvent *parsed = commit->parsed;
    if (G_UNLIKELY(parsed->phase == '\0'))
        return parsed->flags & WHY_CHROME_EMPTY ||
               report(commit, parsed->flags & WHY_CHROME_DAMAGED ? WHY_PROBLEM_DAMAGED_TEXT
                                                                 : WHY_PROBLEM_NOT_AN_EVENT);
    commit->committer->event_count++;
    report_repairs(commit->committer, parsed);
    if (G_UNLIKELY(parsed->phase == 'M'))
        return add_metadata(commit);
    if (G_UNLIKELY(is_conventional(commit)) &&
        why_convention_is_timeless(&commit->committer->convention, parsed->name))
        return find_thread(commit) && add_conventional(commit);
    if (G_UNLIKELY(parsed->category == commit->committer->convention.copy_category))
        return true;
    if (G_UNLIKELY(parsed->ts == WHY_TIME_NONE))
        return report(commit, parsed->flags & WHY_CHROME_HUGE_TIME ? WHY_PROBLEM_TIME_OUT_OF_RANGE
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

bool why_chrome_commit_events(WhyChromeCommitter *committer, const WhyChromeBatch *batch)
{
    Commit commit = {.committer = committer, .builder = committer->builder, .batch = batch};
    for (size_t i = 0; i < batch->events.len; i++) {
        commit.parsed = &batch->events.at[i];
        commit.args = (WhyArgReader){
            batch->json.strings,
            commit.parsed->args_len ? batch->args.at + commit.parsed->args_start : NULL, 0};
        if (!add_event(&commit))
            return false;
    }
    return true;
}

bool why_chrome_commit_samples(WhyChromeCommitter *committer, const WhyChromeBatch *batch)
{
    for (size_t i = 0; i < batch->events.len; i++) {
        const WhyChromeEvent *sample = &batch->events.at[i];
        if (sample->flags & WHY_CHROME_DAMAGED) {
            why_chrome_report(committer, WHY_PROBLEM_DAMAGED_TEXT, sample->offset);
        } else if (sample->ts != WHY_TIME_NONE &&
                   why_builder_cover(committer->builder, sample->ts, 0)) {
            committer->event_count++;
            report_repairs(committer, sample);
            if (!why_chrome_stacks_add_sample(&committer->stacks, sample,
                                              open_stack(batch, sample)))
                return false;
        } else if (!(sample->flags & WHY_CHROME_EMPTY)) {
            why_chrome_report(committer,
                              why_builder_blame_time(committer->builder, WHY_PROBLEM_BAD_SAMPLE),
                              sample->offset);
        }
    }
    return true;
}

bool why_chrome_committer_finish(WhyChromeCommitter *committer)
{
    const bool had_events = committer->event_count > 0;
    if (!why_chrome_stacks_finish(&committer->stacks) ||
        !why_v8_finish(committer->v8, &committer->event_count))
        return false;
    if (!had_events && committer->event_count > 0)
        why_builder_set_format(committer->builder, "cpuprofile");
    return why_pytorch_finish(committer->pytorch);
}

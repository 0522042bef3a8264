/* Tells the builder about the staged track events, now that every descriptor is known. */
#include "why-perfetto-private.h"

#include "why-chrome-commit.h"
#include "why-flow-builder.h"
#include "why-slice-builder.h"
#include "why-sort.h"

#include <math.h>

#define CANCEL_CHECK_INTERVAL (1U << 16)
/* Apart from the spaces of legacy events and of atrace. */
#define FLOW_SPACE (1U << 30)
#define TRACK_SPACE (FLOW_SPACE + 1)

/* A begin or an end. `below` is the begin that was innermost when this one came. */
typedef struct {
    WhyTime time;
    uint32_t event;
    uint32_t below;
} Bracket;

typedef struct {
    WhyPf *pf;
    /* For ends with links, by their first link: the begins that they close. */
    WHY_COLUMN(WhyPfEvent) begins;
    WhyMap begin_of_link;
    WhyChromeCommitter chrome;
    uint32_t flow_space;
    uint32_t track_space;
} Committer;

static inline bool is_thread(const WhyPfTrack *track)
{
    return track->kind == WHY_PF_THREAD || (track->is_worker && track->kind != WHY_PF_COUNTER);
}

static void commit_value(WhyPf *pf, const WhyPfEvent *staged, const WhyPfTrack *track)
{
    const double value = (track->is_incremental ? staged->sum : staged->value) * track->multiplier;
    if (staged->kind == WHY_PF_EXTRA_VALUE && (track->is_cpu_time || track->is_instructions))
        return;
    if (track->kind == WHY_PF_COUNTER && isfinite(value))
        why_pf_check(
            pf, why_builder_add_counter_sample(pf->builder, track->placed, staged->time, value));
    else
        why_report_add(why_builder_get_report(pf->builder), WHY_PROBLEM_BAD_COUNTER_VALUE, 1, NULL);
}

/* Puts all of the event's arguments in the reader's list. */
static const WhyPfRest *restore_args(WhyPf *pf, const WhyPfEvent *staged)
{
    const WhyPfRest *rest = &pf->rests.at[staged->args];
    pf->offset = rest->offset;
    pf->args.len = 0;
    if (rest->args_len + rest->typed_len == 0)
        return rest;
    const uint8_t *list = pf->rest_bytes.at + rest->at;
    why_pf_check(pf, why_bytes_append(pf->memory, &pf->args, list, rest->args_len));
    why_pf_put_typed(pf, (WhyWire){list + rest->args_len, list + rest->args_len + rest->typed_len});
    why_pf_report_faults(pf);
    return rest;
}

/* The rules of Trace Event JSON apply. Gives the event's thread. */
static WhyTrackId commit_legacy(Committer *committer, const WhyPfEvent *staged,
                                const WhyPfTrack *track)
{
    WhyPf *pf = committer->pf;
    WhyChromeEvent *parsed = &pf->legacy.at[restore_args(pf, staged)->legacy];
    why_pf_close_args(pf);
    parsed->args_len = pf->args.len;
    if (parsed->pid.form == WHY_ID_ABSENT)
        parsed->pid = why_builder_get_pid(pf->builder, track->process);
    if (parsed->pid.form == WHY_ID_ABSENT)
        parsed->pid = why_id_of_number(0);
    if (parsed->tid.form == WHY_ID_ABSENT)
        parsed->tid = why_id_of_number(track->tid);
    const WhyChromeBatch batch = {
        .json.strings = pf->strings, .events = {parsed, 1, 1}, .args = pf->args};
    committer->chrome.piece.offset = pf->offset;
    why_pf_check(pf, !pf->failed && why_chrome_commit_events(&committer->chrome, &batch));
    return why_builder_thread(pf->builder, why_builder_process(pf->builder, parsed->pid),
                              parsed->tid);
}

static void commit_convention(WhyPf *pf, const WhyPfEvent *staged, const WhyPfTrack *track)
{
    const WhyStr name = restore_args(pf, staged)->name;
    const WhyConventionResult result = why_convention_apply(
        &pf->convention, track->process, (WhyTimePoint){track->placed, staged->time}, name,
        why_pf_close_args(pf));
    if (result == WHY_CONVENTION_MALFORMED)
        why_pf_report(pf, WHY_PROBLEM_BAD_CONVENTION);
    why_pf_check(pf, result != WHY_CONVENTION_NO_MEMORY);
}

static inline bool commit_on_thread(WhyBuilder *builder, const WhyPfEvent *staged,
                                    const WhyEvent *event)
{
    if (staged->kind == WHY_PF_BEGIN)
        return why_builder_begin_slice(builder, event, staged->cpu_clock);
    return staged->kind == WHY_PF_END ? why_builder_end_slice(builder, event, staged->cpu_clock)
                                      : why_builder_add_instant(builder, event, WHY_SCOPE_THREAD);
}

/* Each tree of a track without a name goes to the track that is named after its root. */
static bool commit_async(const Committer *committer, const WhyPfEvent *staged, WhyPfTrack *track,
                         WhyEvent *event)
{
    WhyBuilder *builder = committer->pf->builder;
    if (track->lane == WHY_NONE || (track->depth == 0 && staged->kind != WHY_PF_END))
        track->lane = track->placed != WHY_NONE
                          ? track->placed
                          : why_builder_async_track(builder, track->process,
                                                    why_builder_get_key(builder, event->label));
    event->thread = track->lane;
    const WhyLink link = {staged->track, committer->track_space};
    if (staged->kind != WHY_PF_END)
        return why_builder_add_async(builder, event, link,
                                     staged->kind == WHY_PF_BEGIN ? WHY_ASYNC_BEGIN
                                                                  : WHY_ASYNC_INSTANT);
    /* An end closes the innermost slice, whatever its name. */
    event->label = committer->pf->bare_label;
    return why_builder_add_async(builder, event, link, WHY_ASYNC_END);
}

/* A thread's slice that names GPU work is a wait for it. */
static void await_stage(WhyPf *pf, const WhyPfEvent *staged, WhyPfTrack *track,
                        const WhyEvent *event, uint64_t id)
{
    const bool can_wait = is_thread(track) && staged->kind == WHY_PF_BEGIN;
    const bool begins = can_wait && track->wait_depth == 0;
    if (begins) {
        track->wait_depth = track->depth;
        why_pf_check(
            pf, why_builder_begin_wait(pf->builder, (WhyTimePoint){event->thread, event->time}));
    }
    if (!pf->failed)
        why_pf_await_stage(pf, id, event, begins);
}

/* A flow on an end belongs to the slice that it closes, which the builder knows by its begin. */
static bool add_flow_point(const Committer *committer, const WhyPfEvent *staged, WhyEvent event,
                           WhyLink flow, WhyFlowRole role)
{
    const uint32_t row = staged->kind == WHY_PF_END
                             ? why_map_get(&committer->begin_of_link, staged->link)
                             : WHY_NONE;
    if (row < committer->begins.len) {
        event.time = committer->begins.at[row].time;
        event.label = committer->begins.at[row].label;
        role |= WHY_FLOW_AT_END;
    }
    return why_builder_add_flow_point(committer->pf->builder, &event, flow, role);
}

static void commit_links(const Committer *committer, const WhyPfEvent *staged, WhyPfTrack *track,
                         const WhyEvent *event)
{
    static const WhyFlowRole roles[] = {[WHY_PF_FLOW] = WHY_FLOW_RELAY,
                                        [WHY_PF_FLOW_END] = WHY_FLOW_LAST_RELAY,
                                        [WHY_PF_BOUND_IN] = WHY_FLOW_CONSUME,
                                        [WHY_PF_BOUND_OUT] = WHY_FLOW_PRODUCE,
                                        [WHY_PF_BOUND_BOTH] = WHY_FLOW_RELAY};
    WhyPf *pf = committer->pf;
    for (const WhyPfLink *link = &pf->links.at[staged->link]; !pf->failed; link++) {
        if (link->kind == WHY_PF_SUBMITS) {
            why_pf_note_submit(pf, link->id, (WhyTimePoint){event->thread, event->time});
        } else if (link->kind == WHY_PF_AWAITS) {
            await_stage(pf, staged, track, event, link->id);
        } else if (link->kind == WHY_PF_LOGS) {
            const WhyLogLine line = {
                event->time,   event->thread,    (WhyStr)(link->id >> 32),
                WHY_STR_EMPTY, (WhyStr)link->id, why_pf_log_level(link->priority)};
            why_pf_check(pf, why_builder_add_log_line(pf->builder, &line));
        } else {
            const WhyLink flow =
                link->kind <= WHY_PF_FLOW_END
                    ? (WhyLink){link->id, committer->flow_space}
                    : why_chrome_bound_link(pf->builder, (WhyId){link->id, WHY_ID_HEX});
            why_pf_check(pf, add_flow_point(committer, staged, *event, flow, roles[link->kind]));
        }
        if (link->is_last)
            break;
    }
}

static inline void follow_depth(WhyPf *pf, const WhyPfEvent *staged, WhyPfTrack *track)
{
    track->depth += staged->kind == WHY_PF_BEGIN;
    if (staged->kind != WHY_PF_END || track->depth == 0 || track->depth-- != track->wait_depth)
        return;
    track->wait_depth = 0;
    why_pf_check(pf,
                 why_builder_end_wait(pf->builder, (WhyTimePoint){track->placed, staged->time}));
}

static inline void commit_event(Committer *committer, const WhyPfEvent *staged)
{
    WhyPf *pf = committer->pf;
    WhyPfTrack *track = &pf->tracks.at[staged->track];
    if (G_UNLIKELY(!track->is_placed))
        why_pf_place_track(pf, track);
    if (pf->failed)
        return;
    if (staged->kind == WHY_PF_VALUE || staged->kind == WHY_PF_EXTRA_VALUE) {
        commit_value(pf, staged, track);
        return;
    }
    WhyEvent event = {track->placed, staged->time, staged->label,
                      staged->has_rest ? WHY_ARGS_NONE : staged->args};
    if (staged->kind == WHY_PF_LEGACY) {
        event.thread = commit_legacy(committer, staged, track);
    } else if (G_UNLIKELY(track->kind == WHY_PF_COUNTER)) {
        why_report_add(why_builder_get_report(pf->builder), WHY_PROBLEM_BAD_EVENT, 1, NULL);
        return;
    } else if (staged->kind == WHY_PF_CONVENTION) {
        commit_convention(pf, staged, track);
    } else {
        if (staged->has_rest) {
            restore_args(pf, staged);
            event.args = why_pf_store_args(pf);
        }
        why_pf_check(pf, is_thread(track) ? commit_on_thread(pf->builder, staged, &event)
                                          : commit_async(committer, staged, track, &event));
        follow_depth(pf, staged, track);
    }
    if (staged->link != WHY_NONE)
        commit_links(committer, staged, track, &event);
}

static inline bool happened_earlier(const WhyPfEvent *a, const WhyPfEvent *b, const void *context)
{
    return a->time < b->time;
}

WHY_DEFINE_SORT(sort_events, WhyPfEvent, happened_earlier)

static inline bool comes_earlier(const Bracket *a, const Bracket *b, const void *context)
{
    return a->time < b->time;
}

WHY_DEFINE_SORT(sort_brackets, Bracket, comes_earlier)

static void match_bracket(Committer *committer, Bracket *brackets, uint32_t index)
{
    WhyPf *pf = committer->pf;
    const WhyPfEvent *event = &pf->events.at[brackets[index].event];
    uint32_t *innermost = &pf->tracks.at[event->track].innermost;
    if (event->kind == WHY_PF_BEGIN) {
        brackets[index].below = *innermost;
        *innermost = index;
    } else if (*innermost != WHY_NONE) {
        const Bracket *begin = &brackets[*innermost];
        *innermost = begin->below;
        if (event->link != WHY_NONE &&
            why_pf_push(pf, &committer->begins, pf->events.at[begin->event]))
            why_pf_set(pf, &committer->begin_of_link, event->link,
                       (uint32_t)committer->begins.len - 1);
    }
}

static void match_linked_ends(Committer *committer)
{
    WhyPf *pf = committer->pf;
    bool needed = false;
    for (size_t i = 0; i < pf->tracks.len; i++)
        needed |= pf->tracks.at[i].has_linked_ends;
    WHY_COLUMN(Bracket) brackets = {0};
    for (uint32_t i = 0; needed && i < pf->events.len && !pf->failed; i++) {
        const WhyPfEvent *event = &pf->events.at[i];
        if (event->kind <= WHY_PF_END && pf->tracks.at[event->track].has_linked_ends)
            why_pf_push(pf, &brackets, (Bracket){event->time, i, WHY_NONE});
    }
    why_pf_check(pf, sort_brackets(pf->memory, brackets.at, brackets.len, NULL));
    for (uint32_t i = 0; i < brackets.len && !pf->failed; i++)
        match_bracket(committer, brackets.at, i);
    why_column_clear(pf->memory, &brackets);
}

static inline bool goes_on(WhyPf *pf, size_t index)
{
    if (index % CANCEL_CHECK_INTERVAL == 0)
        why_pf_check(pf, !g_cancellable_is_cancelled(why_builder_get_cancellable(pf->builder)));
    return !pf->failed;
}

void why_pf_commit_events(WhyPf *pf)
{
    Committer committer = {.pf = pf,
                           .flow_space = why_builder_space(pf->builder, 0, FLOW_SPACE),
                           .track_space = why_builder_space(pf->builder, 0, TRACK_SPACE)};
    if (!why_pf_check(pf, why_chrome_committer_init(&committer.chrome, pf->builder, pf->memory,
                                                    pf->json.kernels)))
        return;
    match_linked_ends(&committer);
    /* The builder takes any order. Only where we follow a track's depth is it sorted first. */
    WhyPfEvent *events = pf->events.at;
    size_t held = 0;
    for (size_t i = 0; i < pf->events.len && goes_on(pf, i); i++) {
        const WhyPfTrack *track = &pf->tracks.at[events[i].track];
        if (track->kind == WHY_PF_COUNTER || (is_thread(track) && !track->has_waits))
            commit_event(&committer, &events[i]);
        else
            events[held++] = events[i];
    }
    why_pf_check(pf, sort_events(pf->memory, events, held, NULL));
    for (size_t i = 0; i < held && goes_on(pf, i); i++)
        commit_event(&committer, &events[i]);
    pf->args.len = 0;
    why_column_clear(pf->memory, &pf->events);
    why_column_clear(pf->memory, &committer.begins);
    why_map_clear(pf->memory, &committer.begin_of_link);
    why_pf_check(pf, why_chrome_committer_finish(&committer.chrome));
}

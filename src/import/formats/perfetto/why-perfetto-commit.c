/* Tells the builder about the staged track events, now that every descriptor is known. */
#include "why-perfetto-private.h"

#include "why-flow-builder.h"
#include "why-link-spaces.h"
#include "why-perfetto-tracks.h"
#include "why-slice-builder.h"
#include "why-sort.h"
#include "why-trace-commit.h"

#include <math.h>

/* A begin or an end of a slice. For a begin, `enclosing` is the row of the begin around it. */
typedef struct {
    WhyTime time;
    uint32_t event;
    uint32_t enclosing;
} SliceBoundary;

typedef struct {
    WhyPerfettoReader *reader;
    /* For each end event that has links, the begin that it closes. The key is the end's first
     * link. */
    WHY_COLUMN(WhyPerfettoEvent) begins;
    WhyMap begin_of_link;
    WhyTraceCommitter legacy;
    uint32_t flow_space;
    uint32_t track_space;
} EventCommitter;

static inline bool is_thread(const WhyPerfettoTrack *track)
{
    return track->kind == WHY_PERFETTO_THREAD ||
           (track->is_worker && track->kind != WHY_PERFETTO_COUNTER);
}

static void commit_value(WhyPerfettoReader *reader, const WhyPerfettoEvent *staged,
                         const WhyPerfettoTrack *track)
{
    const double value = (track->is_incremental ? staged->sum : staged->value) * track->multiplier;
    if (staged->kind == WHY_PERFETTO_EXTRA_VALUE && (track->is_cpu_time || track->is_instructions))
        return;
    if (track->kind == WHY_PERFETTO_COUNTER && isfinite(value))
        why_perfetto_check(reader, why_builder_add_counter_sample(reader->builder, track->placed,
                                                                  staged->time, value));
    else
        why_report_add(reader->report, WHY_PROBLEM_BAD_COUNTER_VALUE, 1, NULL);
}

/* Puts all of the event's arguments in the reader's list. */
static const WhyPerfettoRest *restore_args(WhyPerfettoReader *reader,
                                           const WhyPerfettoEvent *staged)
{
    const WhyPerfettoRest *rest = &reader->staged.rests.at[staged->args];
    reader->offset = rest->offset;
    reader->args.len = 0;
    if (rest->args_len + rest->typed_len == 0)
        return rest;
    const uint8_t *list = reader->staged.rest_bytes.at + rest->at;
    why_perfetto_check(reader,
                       why_bytes_append(reader->memory, &reader->args, list, rest->args_len));
    why_perfetto_put_typed(
        reader, (WhyWire){list + rest->args_len, list + rest->args_len + rest->typed_len});
    why_perfetto_report_faults(reader);
    return rest;
}

/* Commits a legacy event by the rules of Trace Event, and gives its thread. */
static WhyTrackId commit_legacy(EventCommitter *committer, const WhyPerfettoEvent *staged,
                                const WhyPerfettoTrack *track)
{
    WhyPerfettoReader *reader = committer->reader;
    WhyTraceEvent *parsed = &reader->staged.legacy.at[restore_args(reader, staged)->legacy];
    why_perfetto_close_args(reader);
    parsed->args_len = reader->args.len;
    if (parsed->pid.form == WHY_ID_ABSENT)
        parsed->pid = why_builder_get_pid(reader->builder, track->process);
    if (parsed->pid.form == WHY_ID_ABSENT)
        parsed->pid = why_id_of_number(0);
    if (parsed->tid.form == WHY_ID_ABSENT)
        parsed->tid = why_id_of_number(track->tid);
    why_perfetto_check(reader,
                       !reader->failed &&
                           why_trace_commit_events(&committer->legacy, parsed, 1, reader->args.at));
    return why_builder_thread(reader->builder, why_builder_process(reader->builder, parsed->pid),
                              parsed->tid);
}

static inline bool commit_on_thread(WhyBuilder *builder, const WhyPerfettoEvent *staged,
                                    const WhyEvent *event)
{
    if (staged->kind == WHY_PERFETTO_BEGIN)
        return why_builder_begin_slice(builder, event, staged->cpu_clock);
    return staged->kind == WHY_PERFETTO_END
               ? why_builder_end_slice(builder, event, staged->cpu_clock)
               : why_builder_add_instant(builder, event, WHY_SCOPE_THREAD);
}

/* Adds an event of an async track. If the Perfetto track has no name, each top-level slice goes,
 * with its children, to a track that is named after that slice. */
static bool commit_async(const EventCommitter *committer, const WhyPerfettoEvent *staged,
                         WhyPerfettoTrack *track, WhyEvent *event)
{
    static const WhyAsyncRole roles[] = {[WHY_PERFETTO_BEGIN] = WHY_ASYNC_BEGIN,
                                         [WHY_PERFETTO_END] = WHY_ASYNC_END,
                                         [WHY_PERFETTO_INSTANT] = WHY_ASYNC_INSTANT};
    WhyBuilder *builder = committer->reader->builder;
    if (track->open_async_track == WHY_NONE ||
        (track->depth == 0 && staged->kind != WHY_PERFETTO_END))
        track->open_async_track =
            track->placed != WHY_NONE
                ? track->placed
                : why_builder_async_track(builder, track->process,
                                          why_builder_get_key(builder, event->label));
    event->thread = track->open_async_track;
    const WhyLink link = {staged->track, committer->track_space};
    /* An end closes the innermost slice, whatever its name. */
    if (staged->kind == WHY_PERFETTO_END)
        event->label = committer->reader->staged.bare_label;
    return why_builder_add_async(builder, event, link, roles[staged->kind]);
}

/* A flow on an end belongs to the slice that it closes, which the builder knows by its begin. */
static bool add_flow_point(const EventCommitter *committer, const WhyPerfettoEvent *staged,
                           WhyEvent event, WhyLink flow, WhyFlowRole role)
{
    const uint32_t row = staged->kind == WHY_PERFETTO_END
                             ? why_map_get(&committer->begin_of_link, staged->link)
                             : WHY_NONE;
    if (row < committer->begins.len) {
        event.time = committer->begins.at[row].time;
        event.label = committer->begins.at[row].label;
        role |= WHY_FLOW_AT_END;
    }
    return why_builder_add_flow_point(committer->reader->builder, &event, flow, role);
}

static void commit_links(const EventCommitter *committer, const WhyPerfettoEvent *staged,
                         WhyPerfettoTrack *track, const WhyEvent *event)
{
    static const WhyFlowRole roles[] = {[WHY_PERFETTO_FLOW] = WHY_FLOW_RELAY,
                                        [WHY_PERFETTO_FLOW_END] = WHY_FLOW_LAST_RELAY,
                                        [WHY_PERFETTO_BOUND_IN] = WHY_FLOW_CONSUME,
                                        [WHY_PERFETTO_BOUND_OUT] = WHY_FLOW_PRODUCE,
                                        [WHY_PERFETTO_BOUND_BOTH] = WHY_FLOW_RELAY};
    WhyPerfettoReader *reader = committer->reader;
    const WhyTimePoint point = {event->thread, event->time};
    for (const WhyPerfettoLink *link = &reader->staged.links.at[staged->link]; !reader->failed;
         link++) {
        if (link->kind == WHY_PERFETTO_SUBMITS) {
            why_perfetto_submit_stage(reader, link->id, point);
        } else if (link->kind == WHY_PERFETTO_AWAITS) {
            /* A thread's slice that names GPU work is a wait for it. */
            const bool waits =
                is_thread(track) && staged->kind == WHY_PERFETTO_BEGIN && track->wait_depth == 0;
            track->wait_depth = waits ? track->depth : track->wait_depth;
            if (!waits ||
                why_perfetto_check(reader, why_builder_begin_wait(reader->builder, point)))
                why_perfetto_await_stage(reader, link->id, event, waits);
        } else if (link->kind == WHY_PERFETTO_LOGS) {
            const WhyLogLine line = {
                event->time,   event->thread,    (WhyStr)(link->id >> 32),
                WHY_STR_EMPTY, (WhyStr)link->id, why_perfetto_log_level(link->priority)};
            why_perfetto_check(reader, why_builder_add_log_line(reader->builder, &line));
        } else {
            const WhyLink flow =
                link->kind <= WHY_PERFETTO_FLOW_END
                    ? (WhyLink){link->id, committer->flow_space}
                    : why_trace_bound_link(reader->builder, (WhyId){link->id, WHY_ID_HEX});
            why_perfetto_check(reader,
                               add_flow_point(committer, staged, *event, flow, roles[link->kind]));
        }
        if (link->is_last)
            break;
    }
}

static inline void commit_event(EventCommitter *committer, const WhyPerfettoEvent *staged)
{
    WhyPerfettoReader *reader = committer->reader;
    WhyPerfettoTrack *track = &reader->tracks.at[staged->track];
    if (G_UNLIKELY(!track->is_placed))
        why_perfetto_place_track(reader, track);
    if (reader->failed)
        return;
    if (staged->kind == WHY_PERFETTO_VALUE || staged->kind == WHY_PERFETTO_EXTRA_VALUE) {
        commit_value(reader, staged, track);
        return;
    }
    const WhyTimePoint point = {track->placed, staged->time};
    WhyEvent event = {track->placed, staged->time, staged->label,
                      staged->has_rest ? WHY_ARGS_NONE : staged->args};
    if (staged->kind == WHY_PERFETTO_LEGACY) {
        event.thread = commit_legacy(committer, staged, track);
    } else if (G_UNLIKELY(track->kind == WHY_PERFETTO_COUNTER)) {
        why_report_add(reader->report, WHY_PROBLEM_BAD_EVENT, 1, NULL);
        return;
    } else if (staged->kind == WHY_PERFETTO_CONVENTION) {
        const WhyStr name = restore_args(reader, staged)->name;
        bool is_malformed;
        why_perfetto_check(
            reader, why_convention_apply(&reader->staged.convention, track->process, point, name,
                                         why_perfetto_close_args(reader), &is_malformed));
        if (is_malformed)
            why_perfetto_report(reader, WHY_PROBLEM_BAD_CONVENTION);
    } else {
        if (staged->has_rest) {
            restore_args(reader, staged);
            event.args = why_perfetto_store_args(reader);
        }
        why_perfetto_check(reader, is_thread(track)
                                       ? commit_on_thread(reader->builder, staged, &event)
                                       : commit_async(committer, staged, track, &event));
        if (staged->kind == WHY_PERFETTO_BEGIN)
            track->depth++;
        if (staged->kind == WHY_PERFETTO_END && track->depth > 0 &&
            track->depth-- == track->wait_depth) {
            track->wait_depth = 0;
            why_perfetto_check(reader, why_builder_end_wait(reader->builder, point));
        }
    }
    if (staged->link != WHY_NONE)
        commit_links(committer, staged, track, &event);
}

WHY_DEFINE_SORT_BY(sort_events, WhyPerfettoEvent, time)

WHY_DEFINE_SORT_BY(sort_boundaries, SliceBoundary, time)

/* Finds the begin that each end with links closes, by pairing the begins and ends of its track in
 * time order. */
static void match_linked_ends(EventCommitter *committer)
{
    WhyPerfettoReader *reader = committer->reader;
    const WhyPerfettoEvent *events = reader->staged.events.at;
    bool needed = false;
    for (size_t i = 0; i < reader->tracks.len; i++)
        needed |= reader->tracks.at[i].has_linked_ends;
    WHY_COLUMN(SliceBoundary) boundaries = {0};
    for (uint32_t i = 0; needed && i < reader->staged.events.len && !reader->failed; i++)
        if (events[i].kind <= WHY_PERFETTO_END &&
            reader->tracks.at[events[i].track].has_linked_ends)
            why_perfetto_push(reader, &boundaries, (SliceBoundary){events[i].time, i, WHY_NONE});
    why_perfetto_check(reader,
                       sort_boundaries(reader->memory, boundaries.at, boundaries.len, NULL));
    for (uint32_t i = 0; i < boundaries.len && !reader->failed; i++) {
        const WhyPerfettoEvent *event = &events[boundaries.at[i].event];
        uint32_t *innermost = &reader->tracks.at[event->track].innermost;
        if (event->kind == WHY_PERFETTO_BEGIN) {
            boundaries.at[i].enclosing = *innermost;
            *innermost = i;
        } else if (*innermost != WHY_NONE) {
            const SliceBoundary *begin = &boundaries.at[*innermost];
            *innermost = begin->enclosing;
            if (event->link != WHY_NONE)
                why_perfetto_row(reader, &committer->begin_of_link, event->link, &committer->begins,
                                 events[begin->event]);
        }
    }
    why_column_clear(reader->memory, &boundaries);
}

static void report_legacy(void *reader, WhyProblem problem, size_t offset)
{
    why_perfetto_report(reader, problem);
}

void why_perfetto_commit_events(WhyPerfettoReader *reader)
{
    EventCommitter committer = {
        .reader = reader,
        .flow_space = why_builder_space(reader->builder, 0, WHY_SPACE_PERFETTO_FLOWS),
        .track_space = why_builder_space(reader->builder, 0, WHY_SPACE_PERFETTO_TRACKS)};
    if (!why_perfetto_check(reader,
                            why_trace_committer_init(&committer.legacy, reader->builder,
                                                     reader->memory, report_legacy, reader)))
        return;
    match_linked_ends(&committer);
    /* The builder takes events in any order. But commit_event() counts the open slices of async
     * tracks and of threads that wait for the GPU, so their events are held back and sorted by
     * time. */
    WhyPerfettoEvent *events = reader->staged.events.at;
    GCancellable *cancellable = why_builder_get_cancellable(reader->builder);
    size_t held = 0;
    for (size_t i = 0; i < reader->staged.events.len && !reader->failed; i++) {
        const WhyPerfettoTrack *track = &reader->tracks.at[events[i].track];
        why_perfetto_check(reader, !g_cancellable_is_cancelled(cancellable));
        if (track->kind == WHY_PERFETTO_COUNTER || (is_thread(track) && !track->has_waits))
            commit_event(&committer, &events[i]);
        else
            events[held++] = events[i];
    }
    why_perfetto_check(reader, sort_events(reader->memory, events, held, NULL));
    for (size_t i = 0; i < held && !reader->failed; i++)
        if (why_perfetto_check(reader, !g_cancellable_is_cancelled(cancellable)))
            commit_event(&committer, &events[i]);
    reader->args.len = 0;
    why_column_clear(reader->memory, &reader->staged.events);
    why_perfetto_check(reader, why_trace_committer_finish(&committer.legacy));
}

/* Slices of every kind, and the flows between them. */
#include "why-export-private.h"

#include "why-inputs.h"
#include "why-sched.h"
#include "why-sort.h"

/* Added to a category, it keeps a reader from drawing conclusions from that. */
#define PLAIN_CATEGORY ",whylate.plain"

/* A lane's rows. Each has a cursor, which is at its next chosen slice or at the one that is open.
 */
static void walk_lane(WhyExport *job, WhyTrackId track, WhySliceRun *rows, uint32_t len,
                      WhySliceVisitor enter, WhySliceVisitor leave)
{
    const WhySliceId *parent = job->capture->slices.parent;
    for (uint32_t depth = 0; !job->error;) {
        if (depth < len && rows[depth].first < rows[depth].end &&
            (depth == 0 || parent[rows[depth].first] == rows[depth - 1].first)) {
            enter(job, track, rows[depth].first, rows[0].first);
            depth++;
            continue;
        }
        if (depth-- == 0)
            return;
        if (leave)
            leave(job, track, rows[depth].first, rows[0].first);
        rows[depth].first = why_bits_next(job->slices, rows[depth].first + 1, rows[depth].end);
    }
}

void why_export_walk(WhyExport *job, WhyTrackId id, WhyTier tier, WhySliceVisitor enter,
                     WhySliceVisitor leave)
{
    const WhyTrack *track = &job->capture->tracks.at[id];
    const uint32_t end = track->tier_rows[tier + 1];
    WHY_COLUMN(WhySliceRun) lane = {0};
    for (uint32_t index = track->tier_rows[tier]; index < end; index++) {
        const WhyRow *row = &track->rows[index];
        const WhySliceRun left = {why_bits_next(job->slices, row->first, row->first + row->len),
                                  row->first + row->len};
        if (!why_export_check_memory(job, why_column_push(job->memory, &lane, left)))
            break;
        if (index + 1 == end || row[1].depth == 0) {
            walk_lane(job, id, lane.at, (uint32_t)lane.len, enter, leave);
            lane.len = 0;
        }
    }
    why_column_clear(job->memory, &lane);
}

static const char *category_of(const WhyCapture *capture, WhySliceId slice)
{
    return why_capture_text(capture, why_slice_label(capture, slice)->category);
}

static void write_label(WhyExport *job, WhyTrackId track, WhySliceId slice)
{
    const WhyCapture *capture = job->capture;
    const char *category = category_of(capture, slice);
    const bool misleads =
        (why_slice_is_instant(capture, slice) && strcmp(category, "whylate") == 0) ||
        (job->torch_source != WHY_NONE && why_track_source(capture, track) != job->torch_source &&
         why_export_is_torch(job, slice));
    g_autofree char *plain = misleads ? g_strconcat(category, PLAIN_CATEGORY, NULL) : NULL;
    why_export_text(job, "cat", plain ? plain : category);
    why_export_text(job, "name", why_slice_name(capture, slice));
}

static bool loses_detail(const WhyCapture *capture, WhySliceId slice)
{
    const WhyLabel *label = why_slice_label(capture, slice);
    if (label->bookkeeping || why_slice_kind(capture, slice) == WHY_SLICE_STEP ||
        capture->slices.flags[slice] & WHY_SLICE_UNBEGUN)
        return true;
    const WhyArgReader args = why_slice_args(capture, slice);
    return label->detail != WHY_STR_EMPTY && !why_args_find_text(args, "detail") &&
           !why_args_find_text(args, "data.functionName");
}

/* The rest of a slice's first event. */
static void describe(WhyExport *job, WhyTrackId track, WhySliceId slice)
{
    write_label(job, track, slice);
    why_export_slice_args(job, slice);
    why_export_end(job);
    job->summary.of[track == job->capture->bookmarks ? WHY_PLAIN_BOOKMARKS : WHY_EXPORTED_SLICES]++;
    job->summary.of[WHY_LOST_DETAILS] += loses_detail(job->capture, slice);
}

static bool lacks_end(const WhyCapture *capture, WhySliceId slice)
{
    return why_slice_is_unfinished(capture, slice) &&
           !(capture->slices.flags[slice] & WHY_SLICE_UNBEGUN);
}

/* An unfinished slice that overlaps others would take the end of one of those. */
static bool may_stay_open(const WhyExport *job, WhyTrackId id, WhySliceId root)
{
    const WhyTrack *track = &job->capture->tracks.at[id];
    const WhyRow *top = &track->rows[track->tier_rows[WHY_TIER_STACK]];
    const WhySliceId end = top->first + top->len;
    return root < end || why_bits_next(job->paired, top->first, end) == end;
}

static void enter_sync(WhyExport *job, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    const WhyCapture *capture = job->capture;
    const WhyTime start = capture->slices.start[slice];
    const WhyTime cpu = why_slice_cpu_time(capture, slice);
    /* Those of an earlier export are made anew from the tasks. */
    if (capture->tasks.list.len > 0 &&
        strcmp(category_of(capture, slice), WHY_TASK_COPY_CATEGORY) == 0)
        return;
    if (why_slice_is_instant(capture, slice)) {
        why_export_begin_event(job, 'I', track, WHY_SIDE_OWN, start);
        why_export_text(job, "s", "t");
    } else if (lacks_end(capture, slice)) {
        why_export_begin_event(job, may_stay_open(job, track, root) ? 'B' : 'X', track,
                               WHY_SIDE_OWN, start);
    } else if (why_bits_has(job->paired, slice)) {
        why_export_begin_event(job, 'B', track, WHY_SIDE_OWN, start);
        if (cpu != WHY_TIME_NONE)
            why_export_duration(job, "tts", 0);
    } else {
        why_export_begin_event(job, 'X', track, WHY_SIDE_OWN, start);
        why_export_duration(job, "dur", why_slice_duration(capture, slice));
        if (cpu != WHY_TIME_NONE)
            why_export_duration(job, "tdur", cpu);
    }
    describe(job, track, slice);
}

static void leave_sync(WhyExport *job, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    const WhyCapture *capture = job->capture;
    if (!why_bits_has(job->paired, slice) || lacks_end(capture, slice) ||
        (capture->tasks.list.len > 0 &&
         strcmp(category_of(capture, slice), WHY_TASK_COPY_CATEGORY) == 0))
        return;
    why_export_begin_event(job, 'E', track, WHY_SIDE_OWN, capture->slices.end[slice]);
    if (why_slice_cpu_time(capture, slice) != WHY_TIME_NONE)
        why_export_duration(job, "tts", why_slice_cpu_time(capture, slice));
    write_label(job, track, slice);
    why_export_begin_args(job);
    why_export_end_args(job);
}

static void begin_async(WhyExport *job, char phase, WhyTrackId track, WhySliceId root, WhyTime time)
{
    why_export_begin_event(job, phase, track, WHY_SIDE_OWN, time);
    g_string_append_printf(job->text, ",\"id2\":{\"local\":\"0x%x\"}", root);
}

static void enter_async(WhyExport *job, WhyTrackId id, WhySliceId slice, WhySliceId root)
{
    const WhyCapture *capture = job->capture;
    const WhyTrack *track = &capture->tracks.at[id];
    const WhyLabel *label = why_slice_label(capture, slice);
    const WhyTime start = capture->slices.start[slice];
    /* A reader names an async track after its roots, and a tree has one category. */
    const bool stays = slice == root ? label->key == track->name
                                     : label->category == why_slice_label(capture, root)->category;
    if (!why_slice_is_instant(capture, slice)) {
        begin_async(job, 'b', id, root, start);
        job->summary.of[WHY_LOST_DETAILS] += !stays;
    } else if (slice != root || stays) {
        begin_async(job, 'n', id, root, start);
    } else {
        /* The track of a process's instants has no id in its key. */
        const bool is_wide = g_str_has_suffix(why_capture_text(capture, track->key), "/async");
        const bool is_global = capture->groups.at[track->group].pid == WHY_NONE;
        why_export_begin_event(job, 'I', id, WHY_SIDE_OWN, start);
        why_export_text(job, "s", !is_wide ? "t" : is_global ? "g" : "p");
    }
    describe(job, id, slice);
}

static void leave_async(WhyExport *job, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    if (why_slice_is_instant(job->capture, slice) || lacks_end(job->capture, slice))
        return;
    begin_async(job, 'e', track, root, job->capture->slices.end[slice]);
    write_label(job, track, slice);
    why_export_begin_args(job);
    why_export_end_args(job);
}

static void write_track_name(WhyExport *job, const char *key, WhyTrackId track)
{
    if (track != WHY_NONE)
        why_export_text(job, key, why_track_name(job->capture, track));
}

static void write_if_known(WhyExport *job, const char *key, WhyStr text)
{
    if (text != WHY_STR_EMPTY)
        why_export_text(job, key, why_capture_text(job->capture, text));
}

/* A thread's state, or its turn on a CPU. */
static void enter_state(WhyExport *job, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    const WhyCapture *capture = job->capture;
    const WhyThreadSpan *span = why_slice_thread_span(capture, slice);
    const WhyTrackId thread = why_slice_thread_on_cpu(capture, slice);
    why_export_begin_event(job, 'X', track, span ? WHY_SIDE_STATES : WHY_SIDE_OWN,
                           capture->slices.start[slice]);
    why_export_duration(job, "dur", why_slice_duration(capture, slice));
    why_export_text(job, "cat", "whylate.state");
    why_export_text(job, "name", why_slice_name(capture, slice));
    why_export_begin_args(job);
    if (span) {
        write_track_name(job, "cpu", span->cpu);
        write_track_name(job, "waker", span->waker);
        write_if_known(job, "interrupt", span->interrupt);
        write_if_known(job, "reason", span->reason);
    } else if (thread != WHY_NONE && capture->tracks.at[thread].tid != WHY_NONE) {
        write_if_known(job, "tid", capture->tracks.at[thread].tid);
    }
    if (why_sched_slice_is_partial(capture, slice)) {
        why_export_key(job, "partial");
        g_string_append(job->text, "true");
    }
    why_export_end_args(job);
    job->summary.of[WHY_PLAIN_STATES]++;
}

static void count_wakeups(WhyExport *job, const WhyTrack *track)
{
    const WhyRange range = job->scope->range;
    for (uint32_t at =
             WHY_BISECT(i, 0, track->vertex_count, track->vertices[i].time >= range.start);
         at < track->vertex_count && track->vertices[at].time <= range.end; at++)
        job->summary.of[WHY_LOST_WAKEUPS] += track->vertices[at].source != WHY_NONE;
}

void why_export_write_slices(WhyExport *job)
{
    for (WhyTrackId id = 0; id < job->capture->tracks.len && !job->error; id++) {
        const WhyTrack *track = &job->capture->tracks.at[id];
        if (!why_scope_has_track(job->scope, id))
            continue;
        if (track->kind == WHY_TRACK_ASYNC)
            why_export_walk(job, id, WHY_TIER_STACK, enter_async, leave_async);
        else
            why_export_walk(job, id, WHY_TIER_STACK, enter_sync, leave_sync);
        why_export_walk(job, id, WHY_TIER_STATES, enter_state, NULL);
        count_wakeups(job, track);
    }
}

/* A point binds to the innermost slice, so one that begins with its first child is out of reach,
 * except as the next slice to begin. */
static bool binds_as_next(const WhyCapture *capture, const WhyEdgeEnd *end)
{
    if (end->slice == WHY_NONE || why_slice_kind(capture, end->slice) != WHY_SLICE_SYNC ||
        capture->slices.start[end->slice] != end->time)
        return false;
    const WhySliceId parent = capture->slices.parent[end->slice];
    const WhySliceRun children = why_slice_children(capture, end->slice);
    return (parent == WHY_NONE || capture->slices.start[parent] < end->time) &&
           children.first < children.end && capture->slices.start[children.first] == end->time &&
           !why_slice_is_instant(capture, children.first);
}

void why_export_write_arrow(WhyExport *job, const WhyEdge *edge, const char *category, uint64_t id)
{
    for (WhyEdgeSide side = WHY_FROM; side <= WHY_TO; side++) {
        const WhyEdgeEnd *end = &edge->ends[side];
        why_export_begin_event(job, side == WHY_FROM ? 's' : 'f', end->track, WHY_SIDE_OWN,
                               end->time);
        why_export_text(job, "cat", category);
        why_export_text(job, "name",
                        edge->kind == WHY_EDGE_FLOW ? why_capture_text(job->capture, edge->name)
                                                    : category);
        why_export_count(job, "id", id);
        if (side == WHY_TO && !binds_as_next(job->capture, end))
            why_export_text(job, "bp", "e");
        why_export_begin_args(job);
        why_export_end_args(job);
    }
}

void why_export_write_flows(WhyExport *job)
{
    const WhyEdges *edges = &job->capture->edges;
    const WhyRange range = job->scope->range;
    WHY_FOR_BITS (flow, job->flows, 0, edges->len) {
        if (job->error)
            return;
        why_export_write_arrow(job, &edges->at[flow], "flow", (uint64_t)flow + 1);
        job->summary.of[WHY_EXPORTED_FLOWS]++;
    }
    /* Each is counted once: where it leaves the scope, or else where it arrives. */
    for (WhyEdgeSide side = WHY_FROM; side <= WHY_TO; side++) {
        const uint32_t *order = side == WHY_TO ? edges->by_arrival : NULL;
        for (uint32_t at = WHY_BISECT(
                 i, 0, edges->len, edges->at[order ? order[i] : i].ends[side].time >= range.start);
             at < edges->len; at++) {
            const uint32_t number = order ? order[at] : at;
            const WhyEdge *edge = &edges->at[number];
            if (edge->ends[side].time > range.end)
                break;
            job->summary.of[WHY_CUT_LINKS] +=
                edge->kind == WHY_EDGE_FLOW && !why_bits_has(job->flows, number) &&
                why_scope_has_track(job->scope, edge->ends[side].track);
        }
    }
}

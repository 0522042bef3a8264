/* Slices of every kind, and the flows between them. */
#include "why-trace-export-private.h"

#include "why-inputs.h"
#include "why-sched.h"
#include "why-sort.h"

/* A suffix for a category, which keeps the reader from treating it specially. */
#define PLAIN_CATEGORY ",whylate.plain"

/* Visits one lane's chosen slices depth first, without recursion. `rows[depth].first` is a cursor:
 * above the current depth it is at the open slice, and from there down at the next chosen one.
 *
 *     depth 0   [ A          ]  [ D ]     enter A, enter B, leave B, enter C, leave C,
 *     depth 1    [ B ] [ C ]              leave A, enter D, leave D
 */
static void walk_lane(WhyExport *self, WhyTrackId track, WhySliceRun *rows, uint32_t len,
                      WhySliceVisitor enter, WhySliceVisitor leave)
{
    const WhySliceId *parent = self->capture->slices.parent;
    for (uint32_t depth = 0; !self->error;) {
        if (depth < len && rows[depth].first < rows[depth].end &&
            (depth == 0 || parent[rows[depth].first] == rows[depth - 1].first)) {
            enter(self, track, rows[depth].first, rows[0].first);
            depth++;
            continue;
        }
        if (depth-- == 0)
            return;
        if (leave)
            leave(self, track, rows[depth].first, rows[0].first);
        rows[depth].first = why_bits_next(self->slices, rows[depth].first + 1, rows[depth].end);
    }
}

void why_export_walk(WhyExport *self, WhyTrackId id, WhyTier tier, WhySliceVisitor enter,
                     WhySliceVisitor leave)
{
    const WhyTrack *track = &self->capture->tracks.at[id];
    const uint32_t end = track->tier_rows[tier + 1];
    WHY_COLUMN(WhySliceRun) lane = {0};
    for (uint32_t index = track->tier_rows[tier]; index < end; index++) {
        const WhyRow *row = &track->rows[index];
        const WhySliceRun unvisited = {
            why_bits_next(self->slices, row->first, row->first + row->len), row->first + row->len};
        if (!why_export_check_memory(self, why_column_push(self->memory, &lane, unvisited)))
            break;
        if (index + 1 == end || row[1].depth == 0) {
            walk_lane(self, id, lane.at, (uint32_t)lane.len, enter, leave);
            lane.len = 0;
        }
    }
    why_column_clear(self->memory, &lane);
}

static const char *category_of(const WhyCapture *capture, WhySliceId slice)
{
    return why_capture_text(capture, why_slice_label(capture, slice)->category);
}

static void write_label(WhyExport *self, WhyTrackId track, WhySliceId slice)
{
    const WhyCapture *capture = self->capture;
    const char *category = category_of(capture, slice);
    const bool would_be_misread =
        (why_slice_is_instant(capture, slice) && strcmp(category, "whylate") == 0) ||
        (self->correlated_source != WHY_NONE &&
         why_track_source(capture, track) != self->correlated_source &&
         why_slice_has_role(capture, slice, WHY_ROLE_CORRELATED));
    g_autofree char *plain = would_be_misread ? g_strconcat(category, PLAIN_CATEGORY, NULL) : NULL;
    why_export_label(self, plain ? plain : category, why_slice_name(capture, slice));
}

static bool loses_detail(const WhyCapture *capture, WhySliceId slice)
{
    const WhyLabel *label = why_slice_label(capture, slice);
    if (label->bookkeeping || why_slice_kind(capture, slice) == WHY_SLICE_STEP ||
        capture->slices.flags[slice] & WHY_SLICE_UNBEGUN)
        return true;
    const WhyProducerNames *names = &capture->producer_names;
    if (label->detail == WHY_STR_EMPTY)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(names->detail_args) && names->detail_args[i]; i++)
        if (why_args_find_text(why_slice_args(capture, slice), names->detail_args[i]))
            return false;
    return true;
}

/* Ends a slice's first event with its label and arguments, and counts the slice. */
static void finish_first_event(WhyExport *self, WhyTrackId track, WhySliceId slice)
{
    write_label(self, track, slice);
    why_export_slice_args(self, slice);
    const bool is_bookmark = track == self->capture->bookmarks;
    self->summary.of[is_bookmark ? WHY_PLAIN_BOOKMARKS : WHY_EXPORTED_SLICES]++;
    if (loses_detail(self->capture, slice))
        self->summary.of[WHY_LOST_DETAILS]++;
}

static bool lacks_end(const WhyCapture *capture, WhySliceId slice)
{
    return why_slice_is_unfinished(capture, slice) &&
           !(capture->slices.flags[slice] & WHY_SLICE_UNBEGUN);
}

/* Whether an unfinished slice may be written as a begin alone. Outside the first lane it could take
 * an end event that belongs to another slice. */
static bool may_stay_open(const WhyExport *self, WhyTrackId id, WhySliceId root)
{
    const WhyTrack *track = &self->capture->tracks.at[id];
    const WhyRow *top = &track->rows[track->tier_rows[WHY_TIER_STACK]];
    const WhySliceId end = top->first + top->len;
    return root < end || why_bits_next(self->paired, top->first, end) == end;
}

/* Whether a slice is a task's copy from an earlier export. write_copy() writes a new copy. */
static bool is_task_copy(const WhyCapture *capture, WhySliceId slice)
{
    return capture->tasks.list.len > 0 &&
           strcmp(category_of(capture, slice), WHY_TASK_COPY_CATEGORY) == 0;
}

static void enter_sync(WhyExport *self, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    const WhyCapture *capture = self->capture;
    const WhyTime start = capture->slices.start[slice];
    const WhyTime cpu = why_slice_cpu_time(capture, slice);
    if (is_task_copy(capture, slice))
        return;
    if (why_slice_is_instant(capture, slice)) {
        why_export_begin_event(self, 'I', track, WHY_TRACK_TID, start);
        /* The instant's scope is its thread. */
        why_export_text(self, "s", "t");
    } else if (lacks_end(capture, slice)) {
        why_export_begin_event(self, may_stay_open(self, track, root) ? 'B' : 'X', track,
                               WHY_TRACK_TID, start);
    } else if (why_bits_has(self->paired, slice)) {
        why_export_begin_event(self, 'B', track, WHY_TRACK_TID, start);
        if (cpu != WHY_TIME_NONE)
            why_export_duration(self, "tts", 0);
    } else {
        why_export_begin_event(self, 'X', track, WHY_TRACK_TID, start);
        why_export_duration(self, "dur", why_slice_duration(capture, slice));
        if (cpu != WHY_TIME_NONE)
            why_export_duration(self, "tdur", cpu);
    }
    finish_first_event(self, track, slice);
}

static void leave_sync(WhyExport *self, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    const WhyCapture *capture = self->capture;
    if (!why_bits_has(self->paired, slice) || lacks_end(capture, slice) ||
        is_task_copy(capture, slice))
        return;
    why_export_begin_event(self, 'E', track, WHY_TRACK_TID, capture->slices.end[slice]);
    if (why_slice_cpu_time(capture, slice) != WHY_TIME_NONE)
        why_export_duration(self, "tts", why_slice_cpu_time(capture, slice));
    write_label(self, track, slice);
    why_export_begin_args(self);
}

static void begin_async(WhyExport *self, char phase, WhyTrackId track, WhySliceId root,
                        WhyTime time)
{
    why_export_begin_event(self, phase, track, WHY_TRACK_TID, time);
    g_string_append_printf(self->text, ",\"id2\":{\"local\":\"0x%x\"}", root);
}

static void enter_async(WhyExport *self, WhyTrackId id, WhySliceId slice, WhySliceId root)
{
    const WhyCapture *capture = self->capture;
    const WhyTrack *track = &capture->tracks.at[id];
    const WhyLabel *label = why_slice_label(capture, slice);
    const WhyTime start = capture->slices.start[slice];
    /* Whether the slice is read back onto this track. The reader names an async track after its
     * roots, and nests only slices of one category. */
    const bool keeps_track = slice == root
                                 ? label->key == track->name
                                 : label->category == why_slice_label(capture, root)->category;
    if (!why_slice_is_instant(capture, slice)) {
        begin_async(self, 'b', id, root, start);
        if (!keeps_track)
            self->summary.of[WHY_LOST_DETAILS]++;
    } else if (slice != root || keeps_track) {
        begin_async(self, 'n', id, root, start);
    } else {
        /* A key without an id marks the track of process-wide ("p") or global ("g") instants. */
        const bool is_process_wide =
            g_str_has_suffix(why_capture_text(capture, track->key), "/async");
        const bool is_global = capture->groups.at[track->group].pid == WHY_NONE;
        why_export_begin_event(self, 'I', id, WHY_TRACK_TID, start);
        why_export_text(self, "s", !is_process_wide ? "t" : is_global ? "g" : "p");
    }
    finish_first_event(self, id, slice);
}

static void leave_async(WhyExport *self, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    if (why_slice_is_instant(self->capture, slice) || lacks_end(self->capture, slice))
        return;
    begin_async(self, 'e', track, root, self->capture->slices.end[slice]);
    write_label(self, track, slice);
    why_export_begin_args(self);
}

static void write_if_known(WhyExport *self, const char *key, WhyStr text)
{
    if (text != WHY_STR_EMPTY)
        why_export_text(self, key, why_capture_text(self->capture, text));
}

/* Writes a thread's state, or a sched slice. */
static void enter_state(WhyExport *self, WhyTrackId track, WhySliceId slice, WhySliceId root)
{
    const WhyCapture *capture = self->capture;
    const WhyThreadSpan *span = why_slice_thread_span(capture, slice);
    const WhyTrackId thread = why_slice_thread_on_cpu(capture, slice);
    why_export_begin_event(self, 'X', track, span ? WHY_STATES_TID : WHY_TRACK_TID,
                           capture->slices.start[slice]);
    why_export_duration(self, "dur", why_slice_duration(capture, slice));
    why_export_label(self, "whylate.state", why_slice_name(capture, slice));
    why_export_begin_args(self);
    if (span) {
        if (span->cpu != WHY_NONE)
            why_export_text(self, "cpu", why_track_name(capture, span->cpu));
        if (span->waker != WHY_NONE)
            why_export_text(self, "waker", why_track_name(capture, span->waker));
        write_if_known(self, "interrupt", span->interrupt);
        write_if_known(self, "reason", span->reason);
    } else if (thread != WHY_NONE && capture->tracks.at[thread].tid != WHY_NONE) {
        write_if_known(self, "tid", capture->tracks.at[thread].tid);
    }
    if (why_sched_slice_is_partial(capture, slice))
        why_export_literal(self, "partial", "true");
    self->summary.of[WHY_PLAIN_STATES]++;
}

void why_export_write_slices(WhyExport *self)
{
    const WhyRange range = self->scope->range;
    for (WhyTrackId id = 0; id < self->capture->tracks.len && !self->error; id++) {
        const WhyTrack *track = &self->capture->tracks.at[id];
        if (!why_scope_has_track(self->scope, id))
            continue;
        if (track->kind == WHY_TRACK_ASYNC)
            why_export_walk(self, id, WHY_TIER_STACK, enter_async, leave_async);
        else
            why_export_walk(self, id, WHY_TIER_STACK, enter_sync, leave_sync);
        why_export_walk(self, id, WHY_TIER_STATES, enter_state, NULL);
        const WhyVertex *vertices = track->vertices;
        for (uint32_t at = WHY_BISECT(i, 0, track->vertex_count, vertices[i].time >= range.start);
             at < track->vertex_count && vertices[at].time <= range.end; at++)
            if (vertices[at].source != WHY_NONE)
                self->summary.of[WHY_LOST_WAKEUPS]++;
    }
}

/* Whether a flow's end must bind to the next slice to begin. Binding to the enclosing slice picks
 * the innermost, which misses a slice that begins at the same time as its first child. */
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

void why_export_write_arrow(WhyExport *self, const WhyEdge *edge, const char *category, uint64_t id)
{
    const char *name =
        edge->kind == WHY_EDGE_FLOW ? why_capture_text(self->capture, edge->name) : category;
    for (WhyEdgeSide side = WHY_FROM; side <= WHY_TO; side++) {
        const WhyEdgeEnd *end = &edge->ends[side];
        why_export_begin_event(self, side == WHY_FROM ? 's' : 'f', end->track, WHY_TRACK_TID,
                               end->time);
        why_export_label(self, category, name);
        why_export_count(self, "id", id);
        if (side == WHY_TO && !binds_as_next(self->capture, end))
            /* The binding point "e" attaches the flow to the enclosing slice. */
            why_export_text(self, "bp", "e");
        why_export_begin_args(self);
    }
}

void why_export_write_flows(WhyExport *self)
{
    const WhyEdges *edges = &self->capture->edges;
    const WhyRange range = self->scope->range;
    WHY_FOR_BITS (flow, self->flows, 0, edges->len) {
        if (self->error)
            return;
        why_export_write_arrow(self, &edges->at[flow], "flow", (uint64_t)flow + 1);
        self->summary.of[WHY_EXPORTED_FLOWS]++;
    }
    /* Counts the flows that were left out although one of their ends is in the scope. */
    for (WhyEdgeSide side = WHY_FROM; side <= WHY_TO; side++) {
        const uint32_t *order = side == WHY_TO ? edges->by_arrival : NULL;
        for (uint32_t at = WHY_BISECT(
                 i, 0, edges->len, edges->at[order ? order[i] : i].ends[side].time >= range.start);
             at < edges->len; at++) {
            const uint32_t number = order ? order[at] : at;
            const WhyEdge *edge = &edges->at[number];
            if (edge->ends[side].time > range.end)
                break;
            if (edge->kind == WHY_EDGE_FLOW && !why_bits_has(self->flows, number) &&
                why_scope_has_track(self->scope, edge->ends[side].track))
                self->summary.of[WHY_CUT_LINKS]++;
        }
    }
}

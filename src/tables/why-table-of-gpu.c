/* The tables of GPU queues and of their passes. */
#include "why-tables.h"

#include "why-inputs.h"
#include "why-passes.h"

#include <glib/gi18n-lib.h>

/* Queues. The index is the queue's track. */

typedef struct {
    WhyGpuSplit time;
    WhyDrawCounts counts;
    const char *type;
    uint64_t gpu;
    uint64_t index;
    const char *source;
} QueueRow;

static const WhyTableColumn queue_columns[] = {
    {"track", NULL, WHY_CELL_INDEX, .get = why_table_get_index},
    {"track_name", NULL, WHY_CELL_TRACK, .get = why_table_get_index},
    {"busy_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(QueueRow, time.busy)},
    {"wait_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(QueueRow, time.wait)},
    {"idle_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(QueueRow, time.idle)},
    {"draws", NULL, WHY_CELL_COUNT, WHY_MEMBER(QueueRow, counts.of[WHY_DRAWS])},
    {"dispatches", NULL, WHY_CELL_COUNT, WHY_MEMBER(QueueRow, counts.of[WHY_DISPATCHES])},
    {"primitives", NULL, WHY_CELL_COUNT, WHY_MEMBER(QueueRow, counts.of[WHY_PRIMITIVES])},
    {"vertices", NULL, WHY_CELL_COUNT, WHY_MEMBER(QueueRow, counts.of[WHY_VERTICES])},
    {"type", NULL, WHY_CELL_TEXT, WHY_MEMBER(QueueRow, type)},
    {"gpu", NULL, WHY_CELL_INDEX, WHY_MEMBER(QueueRow, gpu)},
    {"index", NULL, WHY_CELL_INDEX, WHY_MEMBER(QueueRow, index)},
    {"source", NULL, WHY_CELL_TEXT, WHY_MEMBER(QueueRow, source)},
};

static bool scan_queues(WhyTableScan *scan, GError **error)
{
    const WhyCapture *capture = scan->capture;
    const WhyRange range = scan->scope->range;
    for (size_t i = 0; i < capture->queues.len; i++) {
        const WhyTrackId track = capture->queues.at[i];
        const WhyQueue *queue = capture->tracks.at[track].queue;
        const QueueRow row = {
            .time = why_queue_split(queue, why_range_clip(range, (WhyRange){0, capture->duration})),
            .counts = why_queue_draw_counts(queue, range),
            .type = why_queue_type_get_id(queue->key.type),
            .gpu = queue->key.gpu,
            .index = queue->key.index,
            .source = why_group_source_label(capture, capture->tracks.at[track].group)};
        if (why_scope_has_track(scan->scope, track))
            why_table_scan_visit(scan, track, &row, NULL);
    }
    return true;
}

const WhyTable why_gpu_table = {"gpu", WHY_COLUMNS(queue_columns), .scan = scan_queues};

/* Passes. The record is a WhyPassRow. Scripts get the passes of each frame in turn, with the
 * WhyQueueFrame as the source. The window gets sums, under a row for each queue. */

static WhyCell get_frame(const WhyTableRow *row)
{
    return row->in_window ? WHY_NO_CELL : why_cell_id(((const WhyQueueFrame *)row->source)->frame);
}

static WhyCell get_name(const WhyTableRow *row)
{
    const WhyCapture *capture = row->capture;
    const WhyPassRow *pass = row->record;
    if (pass->slice == WHY_NONE) {
        const char *file = why_group_source_label(capture, capture->tracks.at[pass->queue].group);
        return why_cell_take_text(
            g_strjoin(" · ", why_track_name(capture, pass->queue), file, NULL));
    }
    return (WhyCell){.text = why_slice_name(capture, pass->slice),
                     .indent = row->in_window ? pass->depth + 1 : 0};
}

/* The window leaves a pass's zeroes blank, so that the other figures stand out. */
#define PASS(member) WHY_MEMBER(WhyPassRow, member), .hides_zero = true

static const WhyTableColumn pass_columns[] = {
    {"frame", NULL, WHY_CELL_INDEX, .get = get_frame},
    {"track", NULL, WHY_CELL_INDEX, WHY_MEMBER(WhyPassRow, queue)},
    {"track_name", NULL, WHY_CELL_TRACK, WHY_MEMBER(WhyPassRow, queue)},
    {"name", N_("Queue and Pass"), WHY_CELL_TEXT, .get = get_name, .place = 1, .width = 18,
     .expands = true},
    {"depth", NULL, WHY_CELL_INDEX, WHY_MEMBER(WhyPassRow, depth)},
    {"count", N_("Count"), WHY_CELL_COUNT, PASS(instances), .place = 2, .width = 6},
    {"busy_ns", N_("Own Busy"), WHY_CELL_DURATION, PASS(own.time.busy), .place = 4, .width = 8},
    {"wait_ns", NULL, WHY_CELL_DURATION, PASS(own.time.wait)},
    {"idle_ns", NULL, WHY_CELL_DURATION, PASS(own.time.idle)},
    {"draws", NULL, WHY_CELL_COUNT, PASS(own.counts.of[WHY_DRAWS])},
    {"dispatches", NULL, WHY_CELL_COUNT, PASS(own.counts.of[WHY_DISPATCHES])},
    {"primitives", NULL, WHY_CELL_COUNT, PASS(own.counts.of[WHY_PRIMITIVES])},
    {"vertices", NULL, WHY_CELL_COUNT, PASS(own.counts.of[WHY_VERTICES])},
    {"total_busy_ns", N_("Busy"), WHY_CELL_DURATION, PASS(total.time.busy), .place = 3, .width = 8},
    {"total_wait_ns", N_("Wait"), WHY_CELL_DURATION, PASS(total.time.wait), .place = 5, .width = 8},
    {"total_idle_ns", N_("Idle"), WHY_CELL_DURATION, PASS(total.time.idle), .place = 6, .width = 8},
    {"total_draws", N_("Draws"), WHY_CELL_COUNT, PASS(total.counts.of[WHY_DRAWS]), .width = 8},
    {"total_dispatches", N_("Dispatches"), WHY_CELL_COUNT, PASS(total.counts.of[WHY_DISPATCHES]),
     .width = 8},
    {"total_primitives", N_("Primitives"), WHY_CELL_COUNT, PASS(total.counts.of[WHY_PRIMITIVES]),
     .width = 10},
    {"total_vertices", N_("Vertices"), WHY_CELL_COUNT, PASS(total.counts.of[WHY_VERTICES]),
     .width = 10},
    {"slack_ns", N_("Slack"), WHY_CELL_DURATION, WHY_MEMBER(WhyPassRow, slack), .place = 7,
     .width = 8},
};

/* Visits the passes of one queue frame. `tree` is scratch space that the calls share. */
static bool scan_queue_frame(const WhyTableScan *scan, WhyPassTree *tree, WhyQueueFrame frame,
                             GError **error)
{
    const WhyRange range = why_range_clip(frame.range, scan->scope->range);
    tree->rows.len = 0;
    if (range.start == range.end || !why_scope_has_track(scan->scope, frame.queue))
        return true;
    if (!why_pass_tree_add(tree, scan->capture, frame.queue, range, NULL, error))
        return false;
    /* Row 0 is the total of the queue, and not a pass. */
    for (uint32_t i = 1; i < tree->rows.len; i++)
        why_table_scan_visit(scan, i, &tree->rows.at[i], &frame);
    return true;
}

/* The passes between a queue's frames are listed too, with no frame. */
static bool scan_passes(WhyTableScan *scan, GError **error)
{
    const WhyCapture *capture = scan->capture;
    g_autoptr(WhyPassTree) tree = why_pass_tree_new();
    tree->slack = scan->slack;
    /* For each queue's track, the time up to which its passes have been visited. */
    g_autofree WhyTime *visited_until = g_new0(WhyTime, capture->tracks.len + 1);
    bool ok = true;
    for (uint32_t i = 0; ok && i < scan->frames->queue_frame_count; i++) {
        const WhyQueueFrame frame = scan->frames->queue_frames[i];
        const WhyQueueFrame gap = {
            {visited_until[frame.queue], frame.range.start}, WHY_NONE, frame.queue};
        ok = scan_queue_frame(scan, tree, gap, error) && scan_queue_frame(scan, tree, frame, error);
        visited_until[frame.queue] = MAX(visited_until[frame.queue], frame.range.end);
    }
    for (size_t i = 0; ok && i < capture->queues.len; i++) {
        const WhyTrackId queue = capture->queues.at[i];
        const WhyQueueFrame rest = {{visited_until[queue], INT64_MAX}, WHY_NONE, queue};
        ok = scan_queue_frame(scan, tree, rest, error);
    }
    return ok;
}

const WhyTable why_passes_table = {"passes", WHY_COLUMNS(pass_columns), .scan = scan_passes};

WhyTableRows *why_pass_rows_new(const WhyCapture *capture, const WhyScope *scope,
                                const WhyFrameSeries *series, uint32_t frame, const WhySlack *slack,
                                GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyPassTree) tree = why_pass_tree_new();
    tree->slack = slack;
    /* A GPU lags behind the CPU, so a frame's passes lie in its queue frames, not in its range. */
    uint32_t count = 0;
    const WhyQueueFrame *work =
        frame == WHY_NONE ? NULL : why_frame_queue_frames(series, frame, &count);
    for (uint32_t i = 0; i < count; i++)
        if (!why_pass_tree_add(tree, capture, work[i].queue, work[i].range, cancellable, error))
            return NULL;
    for (size_t i = 0; count == 0 && i < capture->queues.len; i++) {
        const WhyTrackId queue = capture->queues.at[i];
        if (why_scope_has_track(scope, queue) &&
            capture->tracks.at[queue].queue->key.type != WHY_QUEUE_SWAPCHAIN &&
            !why_pass_tree_add(tree, capture, queue, scope->range, cancellable, error))
            return NULL;
    }
    WhyTableRows rows = {&why_passes_table, capture, WHY_RECORDS(tree->rows),
                         .free_source = (GDestroyNotify)why_pass_tree_free};
    rows.source = g_steal_pointer(&tree);
    return why_table_rows_new(rows);
}

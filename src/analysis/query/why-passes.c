/* Builds the tree of GPU passes of why-passes.h. */
#include "why-passes.h"

#include "why-sort.h"

/* Node 0 is the queue. The rest are in order of first appearance, so parents come first. */
typedef struct {
    WhyPassRow row;
    uint32_t parent;
    /* The number of nodes below this one, and where in the list its next child goes. */
    uint32_t descendants;
    size_t next_place;
} Node;

typedef struct {
    WhyMemory *scratch;
    const WhyCapture *capture;
    const WhyQueue *queue;
    const WhySlack *slack;
    WhyRange range;
    WHY_COLUMN(Node) nodes;
    WhyMap child_of_name;
    /* For the current row and the row above, in turns: each slice's node, or 0 if it has none. */
    WhyIndexes row_nodes[2];
    /* The ranges of the passes of depth 0, which may overlap. */
    WhyRanges outermost;
} TreeBuilder;

WhyPassTree *why_pass_tree_new(void)
{
    return why_result_new(sizeof(WhyPassTree));
}

static void add_split(WhyGpuSplit *sum, WhyGpuSplit part, int sign)
{
    sum->busy = why_time_add_saturating(sum->busy, sign * part.busy);
    sum->wait = why_time_add_saturating(sum->wait, sign * part.wait);
    sum->idle = why_time_add_saturating(sum->idle, sign * part.idle);
}

/* Returns the number of the pass's node, or WHY_NONE when memory is refused. */
static uint32_t add_pass(TreeBuilder *builder, uint32_t parent, WhySliceId slice)
{
    const WhyCapture *capture = builder->capture;
    const uint64_t key = why_pair(parent, why_slice_label(capture, slice)->name);
    const uint32_t number = why_map_number(builder->scratch, &builder->child_of_name, key) + 1;
    const WhyPassRow *above = &builder->nodes.at[parent].row;
    const WhyPassRow added = {above->queue, slice, parent == 0 ? 0 : above->depth + 1,
                              .slack = WHY_TIME_NONE};
    if (number == 0 ||
        (number == builder->nodes.len &&
         !why_column_push(builder->scratch, &builder->nodes, (Node){added, .parent = parent})))
        return WHY_NONE;
    WhyPassRow *row = &builder->nodes.at[number].row;
    const WhyRange range = why_range_clip(why_slice_range(capture, slice), builder->range);
    const WhyGpuSplit split = why_queue_split(builder->queue, range);
    add_split(&row->total.time, split, 1);
    add_split(&row->own.time, split, 1);
    if (parent > 0)
        add_split(&builder->nodes.at[parent].row.own.time, split, -1);
    else if (!why_column_push(builder->scratch, &builder->outermost, range))
        return WHY_NONE;
    if (capture->slices.start[slice] >= builder->range.start) {
        const WhyDrawCounts counts = why_pass_draw_counts(capture, slice);
        why_draw_counts_add(&row->own.counts, &counts);
    }
    const WhyTime slack = why_slack_of_slice(builder->slack, capture, slice);
    if (slack != WHY_TIME_NONE && (row->slack == WHY_TIME_NONE || slack < row->slack))
        row->slack = slack;
    row->instances++;
    if (why_slice_duration(capture, slice) > why_slice_duration(capture, row->slice))
        row->slice = slice;
    return number;
}

static bool add_passes(TreeBuilder *builder, const WhyTrack *track, GCancellable *cancellable)
{
    const WhySlices *slices = &builder->capture->slices;
    WhyIndexes *nodes = builder->row_nodes;
    WhySliceId first_above = 0;
    const uint32_t end = track->tier_rows[WHY_TIER_STACK + 1];
    for (uint32_t index = track->tier_rows[WHY_TIER_STACK]; index < end; index++) {
        const WhySliceRun run =
            why_row_touching(builder->capture, &track->rows[index], builder->range);
        const WhyIndexes *above = &nodes[(index + 1) % 2];
        nodes[index % 2].len = 0;
        for (WhySliceId slice = run.first; slice < run.end; slice++) {
            const uint32_t parent_at = slices->parent[slice] - first_above;
            const uint32_t parent = slices->parent[slice] != WHY_NONE && parent_at < above->len
                                        ? above->at[parent_at]
                                        : 0;
            const bool inside =
                slices->start[slice] < builder->range.end &&
                why_range_overlaps(builder->range, slices->start[slice], slices->end[slice]) &&
                why_slice_kind(builder->capture, slice) == WHY_SLICE_SYNC;
            const uint32_t node = inside ? add_pass(builder, parent, slice) : 0;
            if (node == WHY_NONE || !why_column_push(builder->scratch, &nodes[index % 2], node) ||
                g_cancellable_is_cancelled(cancellable))
                return false;
        }
        first_above = run.first;
        /* If a row has nothing in the range, the deeper rows of its lane are skipped. */
        const uint32_t lane = index - track->rows[index].depth;
        if (run.first == run.end)
            index = WHY_GALLOP(i, index, end, i - track->rows[i].depth > lane) - 1;
    }
    return true;
}

/* The queue's own figures are what lies outside every pass. */
static bool find_rest_of_queue(TreeBuilder *builder)
{
    if (!why_sort_ranges(builder->scratch, &builder->outermost))
        return false;
    WhyPassFigures *rest = &builder->nodes.at[0].row.own;
    WhyTime reached = 0;
    for (size_t i = 0; i < builder->outermost.len; i++) {
        const WhyRange unseen =
            why_range_clip(builder->outermost.at[i], (WhyRange){reached, INT64_MAX});
        add_split(&rest->time, why_queue_split(builder->queue, unseen), -1);
        reached = unseen.end;
    }
    for (size_t i = 1; i < builder->nodes.len; i++)
        for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
            rest->counts.of[figure] -=
                MIN(rest->counts.of[figure], builder->nodes.at[i].row.own.counts.of[figure]);
    return true;
}

static bool list_depth_first(const TreeBuilder *builder, WhyPassTree *tree)
{
    Node *nodes = builder->nodes.at;
    for (size_t i = builder->nodes.len - 1; i > 0; i--) {
        Node *parent = &nodes[nodes[i].parent];
        parent->descendants += nodes[i].descendants + 1;
        why_draw_counts_add(&nodes[i].row.total.counts, &nodes[i].row.own.counts);
        /* The queue's total has all of its draws already, even those outside any pass. */
        if (nodes[i].parent > 0)
            why_draw_counts_add(&parent->row.total.counts, &nodes[i].row.total.counts);
    }
    if (!why_column_reserve(tree->memory, &tree->rows, builder->nodes.len))
        return false;
    for (size_t i = 0; i < builder->nodes.len; i++) {
        size_t *place = i == 0 ? &tree->rows.len : &nodes[nodes[i].parent].next_place;
        tree->rows.at[*place] = nodes[i].row;
        nodes[i].next_place = *place + 1;
        *place += nodes[i].descendants + 1;
    }
    return true;
}

bool why_pass_tree_add(WhyPassTree *tree, const WhyCapture *capture, WhyTrackId id, WhyRange range,
                       GCancellable *cancellable, GError **error)
{
    const WhyTrack *track = &capture->tracks.at[id];
    g_autoptr(WhyMemory) scratch = why_memory_new_child(tree->memory);
    TreeBuilder builder = {scratch, capture, track->queue, tree->slack, .range = range};
    const WhyPassFigures whole = {
        why_queue_split(track->queue, why_range_clip(range, (WhyRange){0, capture->duration})),
        why_queue_draw_counts(track->queue, range)};
    const Node root = {.row = {id, WHY_NONE, .own = whole, .total = whole, .slack = WHY_TIME_NONE}};
    const bool ok = why_column_push(scratch, &builder.nodes, root) &&
                    add_passes(&builder, track, cancellable) && find_rest_of_queue(&builder) &&
                    list_depth_first(&builder, tree);
    if (!ok)
        why_memory_explain_failure(tree->memory, cancellable, error);
    return ok;
}

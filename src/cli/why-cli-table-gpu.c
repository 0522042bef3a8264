/* The tables of GPU queues and of their passes. */
#include "why-cli-listing.h"

#include "why-inputs.h"
#include "why-passes.h"

static void write_figures(WhyTableWriter *writer, const WhyPassFigures *figures)
{
    why_write_duration(writer, figures->time.busy);
    why_write_duration(writer, figures->time.wait);
    why_write_duration(writer, figures->time.idle);
    for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
        why_write_count(writer, figures->counts.of[figure]);
}

static bool list_queues(const WhyListing *listing, GError **error)
{
    const WhyCapture *capture = listing->capture;
    const WhyRange range = listing->scope->range;
    for (size_t i = 0; i < capture->queues.len; i++) {
        const WhyTrackId track = capture->queues.at[i];
        const WhyQueue *queue = capture->tracks.at[track].queue;
        if (!why_scope_has_track(listing->scope, track))
            continue;
        why_list_track(listing, track);
        write_figures(
            listing->writer,
            &(WhyPassFigures){
                why_queue_split(queue, why_range_clip(range, (WhyRange){0, capture->duration})),
                why_queue_draw_counts(queue, range)});
        why_write_text(listing->writer, why_queue_type_get_id(queue->key.type));
        why_write_count(listing->writer, queue->key.gpu);
        why_write_count(listing->writer, queue->key.index);
        why_write_text(listing->writer,
                       why_group_source_label(capture, capture->tracks.at[track].group));
    }
    return true;
}

const WhyCliTable why_gpu_table = {
    "gpu",
    list_queues,
    {"track", "track_name", "busy_ns", "wait_ns", "idle_ns", "draws", "dispatches", "primitives",
     "vertices", "type", "gpu", "index", "source"},
};

static bool write_turn(const WhyListing *listing, WhyPassTree *tree, WhyQueueFrame turn,
                       GError **error)
{
    const WhyRange range = why_range_clip(turn.range, listing->scope->range);
    tree->rows.len = 0;
    if (range.start == range.end || !why_scope_has_track(listing->scope, turn.queue))
        return true;
    if (!why_pass_tree_add(tree, listing->capture, turn.queue, range, NULL, error))
        return false;
    for (size_t i = 1; i < tree->rows.len; i++) {
        const WhyPassRow *row = &tree->rows.at[i];
        why_write_index(listing->writer, turn.frame);
        why_list_track(listing, row->queue);
        why_write_text(listing->writer, why_slice_name(listing->capture, row->slice));
        why_write_count(listing->writer, row->depth);
        why_write_count(listing->writer, row->instances);
        write_figures(listing->writer, &row->own);
        write_figures(listing->writer, &row->total);
        why_write_duration(listing->writer, row->slack);
    }
    return true;
}

/* What lies between a queue's turns is listed too, with no frame. */
static bool list_passes(const WhyListing *listing, GError **error)
{
    const WhyCapture *capture = listing->capture;
    g_autoptr(WhyPassTree) tree = why_pass_tree_new();
    tree->slack = listing->slack;
    g_autofree WhyTime *reached = g_new0(WhyTime, capture->tracks.len + 1);
    bool ok = true;
    for (uint32_t i = 0; ok && i < listing->frames->queue_frame_count; i++) {
        const WhyQueueFrame turn = listing->frames->queue_frames[i];
        ok = write_turn(
                 listing, tree,
                 (WhyQueueFrame){{reached[turn.queue], turn.range.start}, WHY_NONE, turn.queue},
                 error) &&
             write_turn(listing, tree, turn, error);
        reached[turn.queue] = MAX(reached[turn.queue], turn.range.end);
    }
    for (size_t i = 0; ok && i < capture->queues.len; i++)
        ok = write_turn(listing, tree,
                        (WhyQueueFrame){{reached[capture->queues.at[i]], INT64_MAX},
                                        WHY_NONE,
                                        capture->queues.at[i]},
                        error);
    return ok;
}

const WhyCliTable why_passes_table = {
    "passes",
    list_passes,
    {"frame",
     "track",
     "track_name",
     "name",
     "depth",
     "count",
     "busy_ns",
     "wait_ns",
     "idle_ns",
     "draws",
     "dispatches",
     "primitives",
     "vertices",
     "total_busy_ns",
     "total_wait_ns",
     "total_idle_ns",
     "total_draws",
     "total_dispatches",
     "total_primitives",
     "total_vertices",
     "slack_ns"},
};

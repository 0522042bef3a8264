/* The tree of passes on each queue, with their children's figures included. */
#include "why-panel.h"

#include "why-inputs.h"
#include "why-navigation.h"
#include "why-passes.h"

#include <glib/gi18n-lib.h>

enum { NAME, COUNT, BUSY, OWN_BUSY, WAIT, IDLE, SLACK, FIRST_FIGURE };

static bool applies(WhySession *session)
{
    return why_session_get_capture(session)->queues.len > 0;
}

/* A GPU lags behind the CPU, so a frame's work is where its turns are, not where the frame is. */
static void *find(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    const WhyCapture *capture = request->capture;
    g_autoptr(WhyPassTree) tree = why_pass_tree_new();
    tree->slack = request->slack;
    uint32_t turn_count = 0;
    const WhyQueueFrame *turns =
        request->frame == WHY_NONE
            ? NULL
            : why_frame_queue_frames(&request->frames->series, request->frame, &turn_count);

    bool ok = true;
    for (uint32_t i = 0; ok && i < turn_count; i++)
        ok = why_pass_tree_add(tree, capture, turns[i].queue, turns[i].range, cancellable, error);
    for (size_t i = 0; ok && turn_count == 0 && i < capture->queues.len; i++)
        if (why_scope_has_track(&request->scope, capture->queues.at[i]) &&
            capture->tracks.at[capture->queues.at[i]].queue->key.type != WHY_QUEUE_SWAPCHAIN)
            ok = why_pass_tree_add(tree, capture, capture->queues.at[i], request->scope.range,
                                   cancellable, error);
    return ok ? g_steal_pointer(&tree) : NULL;
}

static size_t count(const void *rows)
{
    return ((const WhyPassTree *)rows)->rows.len;
}

static WhyCell get_name(const WhyCapture *capture, const WhyPassRow *pass)
{
    const char *file = why_group_source_label(capture, capture->tracks.at[pass->queue].group);
    if (pass->slice == WHY_NONE)
        return why_cell_take(g_strjoin(" · ", why_track_name(capture, pass->queue), file, NULL));
    WhyCell cell = why_cell_text(why_slice_name(capture, pass->slice));
    cell.indent = pass->depth + 1;
    return cell;
}

static WhyCell get_cell(const WhyCapture *capture, const void *rows, uint32_t row, unsigned column)
{
    const WhyPassRow *pass = &((const WhyPassTree *)rows)->rows.at[row];
    const WhyTime times[] = {[BUSY] = pass->total.time.busy,
                             [OWN_BUSY] = pass->own.time.busy,
                             [WAIT] = pass->total.time.wait,
                             [IDLE] = pass->total.time.idle};
    if (column == NAME)
        return get_name(capture, pass);
    if (column == SLACK)
        return why_cell_duration(pass->slack);
    if (column >= BUSY && column <= IDLE)
        return why_cell_duration(times[column] > 0 ? times[column] : WHY_TIME_NONE);
    const uint64_t figure =
        column == COUNT ? pass->instances : pass->total.counts.of[column - FIRST_FIGURE];
    return why_cell(WHY_CELL_COUNT, figure > 0 ? (int64_t)MIN(figure, INT64_MAX) : WHY_CELL_EMPTY);
}

static void choose(WhySession *session, const void *rows, uint32_t row)
{
    const WhyPassRow *pass = &((const WhyPassTree *)rows)->rows.at[row];
    if (pass->slice != WHY_NONE)
        why_go_to_slice(session, pass->slice);
    else
        why_session_reveal(session,
                           why_item_of_track(why_session_get_capture(session), pass->queue), 0);
}

static const WhyTableColumn columns[] = {
    [NAME] = {.title = N_("Queue and Pass"), .width = 18, .is_text = true},
    [COUNT] = {.title = N_("Count"), .width = 6},
    [BUSY] = {.title = N_("Busy"), .width = 8},
    [OWN_BUSY] = {.title = N_("Own Busy"), .width = 8},
    [WAIT] = {.title = N_("Wait"), .width = 8},
    [IDLE] = {.title = N_("Idle"), .width = 8},
    [SLACK] = {.title = N_("Slack"), .width = 8},
    [FIRST_FIGURE + WHY_DRAWS] = {.title = N_("Draws"), .width = 8},
    [FIRST_FIGURE + WHY_DISPATCHES] = {.title = N_("Dispatches"), .width = 8},
    [FIRST_FIGURE + WHY_PRIMITIVES] = {.title = N_("Primitives"), .width = 10},
    [FIRST_FIGURE + WHY_VERTICES] = {.title = N_("Vertices"), .width = 10},
};

const WhyPanelKind why_gpu_panel = {
    .title = N_("GPU"),
    .applies = applies,
    .inputs = WHY_INPUT_RANGE | WHY_INPUT_SLACK,
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .sorted_column = WHY_NONE,
    .find = find,
    .free_rows = (GDestroyNotify)why_pass_tree_free,
    .count = count,
    .get_cell = get_cell,
    .choose = choose,
};

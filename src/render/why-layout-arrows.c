/* Flow arrows. Ends on rows that are out of sight go to the edge of their pane. */
#include "why-layout-private.h"

#include "why-flows.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>

/* Beyond these, arrows hide what they point at, and cairo's strokes set the frame rate. */
#define MAX_ARROWS 200
#define MAX_EDGES_TRIED 20000
#define MAX_INNER_ARROWS 12
#define FAINT_OPACITY 150

/* False if the end's track is not shown at all. */
static bool place_end(const WhyLayout *layout, const WhyEdgeEnd *end, int *y, bool *in_sight)
{
    const uint32_t row = end->slice == WHY_NONE
                             ? 0
                             : why_slice_row(&layout->capture->tracks.at[end->track], end->slice);
    WhyPaneId pane;
    int64_t top;
    if (!why_scene_row_top(layout->scene, end->track, row, &pane, &top))
        return false;
    const WhyBand band = why_scene_uncovered_band(layout->scene, pane);
    const int64_t middle = top + WHY_ROW_HEIGHT / 2;
    const int inset = 4;
    *in_sight = middle >= band.top && middle < band.bottom;
    *y = (int)(*in_sight           ? middle
               : middle < band.top ? band.top + inset
                                   : band.bottom - inset) *
         layout->scale;
    return true;
}

static bool draw_edge(const WhyLayout *layout, const WhyEdge *edge, bool faint,
                      bool needs_end_in_sight)
{
    WhyBox ends = {.left = why_layout_x(layout, edge->ends[WHY_FROM].time),
                   .right = why_layout_x(layout, edge->ends[WHY_TO].time)};
    bool from_in_sight;
    bool to_in_sight;
    if (!place_end(layout, &edge->ends[WHY_FROM], &ends.top, &from_in_sight) ||
        !place_end(layout, &edge->ends[WHY_TO], &ends.bottom, &to_in_sight))
        return false;
    if (!from_in_sight && !to_in_sight && (needs_end_in_sight || ends.top == ends.bottom))
        return false;
    const WhyColor color = faint ? why_color_with_alpha(layout->palette->arrow, FAINT_OPACITY)
                                 : layout->palette->arrow;
    why_draw_shape(
        layout->list,
        (WhyShape){.kind = WHY_SHAPE_ARROW, .color = color, .box = ends, .faint_arrow = faint});
    return true;
}

/* Those that leave in view, then those that only arrive in it. Returns whether that was all. */
static bool draw_all(const WhyLayout *layout)
{
    const WhyEdges *edges = &layout->capture->edges;
    const WhyRange view = layout->visible;
    int drawn = 0;
    int tried = 0;
    for (WhyEdgeSide side = WHY_FROM; side <= WHY_TO; side++) {
        uint32_t index = WHY_BISECT(
            i, 0, edges->len,
            edges->at[side == WHY_TO ? edges->by_arrival[i] : i].ends[side].time >= view.start);
        for (; index < edges->len; index++) {
            const WhyEdge *edge = &edges->at[side == WHY_TO ? edges->by_arrival[index] : index];
            const WhyTime left_at = edge->ends[WHY_FROM].time;
            if (edge->ends[side].time > view.end)
                break;
            if (drawn == MAX_ARROWS || tried++ == MAX_EDGES_TRIED)
                return false;
            if (side == WHY_FROM || !why_range_overlaps(view, left_at, left_at))
                drawn += draw_edge(layout, edge, true, true);
        }
    }
    return true;
}

static void draw_notice(const WhyLayout *layout, const char *text)
{
    const int bottom = layout->scene->height * layout->scale;
    const WhyBox box = {layout->right - 240 * layout->scale, bottom - 22 * layout->scale,
                        layout->right, bottom};
    why_draw_box(layout->list, box, layout->palette->band);
    why_draw_text(layout->list, box, text, layout->palette->text, WHY_TEXT_CENTERED);
}

void why_layout_arrows(const WhyLayout *layout)
{
    const WhyScene *scene = layout->scene;
    const int top = why_scene_pane_band(scene, WHY_PANE_PINNED).top;
    why_draw_clip(layout->list, why_layout_band(layout, top * layout->scale,
                                                (scene->height - top) * layout->scale));
    if (scene->all_flows && !draw_all(layout))
        draw_notice(layout, _("Zoom in to see every flow"));
    for (WhyEdgeSide side = WHY_FROM; side <= WHY_TO && scene->selected_slice != WHY_NONE; side++) {
        WhyFlows flows;
        why_flows_find(layout->capture, scene->selected_slice, side, &flows);
        for (uint32_t i = 0;
             i < flows.len && (flows.at[i].relation != WHY_FLOW_INSIDE || i < MAX_INNER_ARROWS);
             i++)
            draw_edge(layout, flows.at[i].edge, flows.at[i].relation != WHY_FLOW_OWN, false);
    }
}

/* The selection's arrows, and every flow, submit and fence in view if the user asks for all. */
#include "why-layout-private.h"

#include <glib/gi18n-lib.h>

#define MAX_EDGES_TRIED 20000
#define FAINT_OPACITY 150

/* Draws an arrow if at least `ends_needed` of its ends are in sight, and returns whether it did. */
static bool draw_arrow(const WhyLayout *layout, const WhyArrow *arrow, bool hovered,
                       int ends_needed)
{
    const WhyPalette *palette = layout->palette;
    const int scale = layout->scale;
    WhyBox ends;
    if (why_scene_place_arrow(layout->scene, arrow, &ends) < ends_needed)
        return false;

    /* Kinds that can be in sight together differ in their line or head, and not only in colour. */
    const struct {
        WhyColor color;
        WhyLineStyle line;
        bool open_head;
    } styles[WHY_ARROW_KINDS] = {
        [WHY_ARROW_PREREQUISITE] = {palette->arrow, WHY_LINE_SOLID, false},
        [WHY_ARROW_SUBSEQUENT] = {palette->onward_arrow, WHY_LINE_SOLID, true},
        [WHY_ARROW_PARENT] = {palette->nested_arrow, WHY_LINE_DASHED, true},
        [WHY_ARROW_NESTED] = {palette->nested_arrow, WHY_LINE_DASHED, false},
        [WHY_ARROW_STAGE] = {palette->faint_text, WHY_LINE_DOTTED, false},
        [WHY_ARROW_LAUNCH] = {palette->onward_arrow, WHY_LINE_SOLID, true},
        [WHY_ARROW_AWAITED] = {palette->arrow, WHY_LINE_DASH_DOT, false},
        [WHY_ARROW_FLOW] = {palette->arrow, WHY_LINE_SOLID, false},
        [WHY_ARROW_SUBMIT] = {palette->onward_arrow, WHY_LINE_DASHED, true},
        [WHY_ARROW_WAKEUP] = {palette->arrow, WHY_LINE_SOLID, true},
        [WHY_ARROW_FENCE] = {palette->arrow, WHY_LINE_DASH_DOT, false},
    };
    WhyShape shape = {
        .kind = WHY_SHAPE_ARROW,
        .color = styles[arrow->kind].color,
        .box = {ends.left * scale, ends.top * scale, ends.right * scale, ends.bottom * scale},
        .arrow = {styles[arrow->kind].line, styles[arrow->kind].open_head,
                  arrow->faint && !hovered}};
    if (hovered)
        shape.color = why_color_mix(shape.color, palette->text, 140);
    else if (arrow->faint)
        shape.color = why_color_with_alpha(shape.color, FAINT_OPACITY);
    why_draw_shape(layout->list, shape);
    return true;
}

/* Draws the edges that start in the visible range, and then those that only end in that range.
 * Returns false if it gave up because there are too many. */
static bool draw_all_edges(const WhyLayout *layout)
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
            const WhyTime departure = edge->ends[WHY_FROM].time;
            if (edge->ends[side].time > view.end)
                break;
            if (drawn == WHY_ARROWS_MAX || tried++ == MAX_EDGES_TRIED)
                return false;
            const WhyArrow arrow = why_arrow_of_edge(edge, side, true);
            if (why_arrow_is_chosen(layout->scene->arrow_choice, arrow.kind) &&
                (side == WHY_FROM || !why_range_overlaps(view, departure, departure)) &&
                draw_arrow(layout, &arrow, false, 1))
                drawn++;
        }
    }
    return true;
}

static void draw_notice(const WhyLayout *layout, const char *text)
{
    const int bottom = layout->scene->height * layout->scale;
    const WhyBox box = {layout->right - 240 * layout->scale, bottom - 22 * layout->scale,
                        layout->right, bottom};
    why_draw_box(layout->list, box, layout->palette->header);
    why_draw_text(layout->list, box, text, layout->palette->text, WHY_TEXT_CENTERED);
}

void why_layout_arrows(const WhyLayout *layout)
{
    const WhyScene *scene = layout->scene;
    const int top = why_scene_pane_extent(scene, WHY_PANE_PINNED).top;
    why_draw_clip(layout->list, why_layout_across(layout, top * layout->scale,
                                                  (scene->height - top) * layout->scale));
    why_layout_path(layout);
    if (scene->arrow_choice.all_edges && !draw_all_edges(layout))
        draw_notice(layout, _("Zoom in to see every flow"));
    else if (scene->arrows && scene->arrows->partial)
        draw_notice(layout, _("Too many arrows to show them all"));

    for (uint32_t i = 0; scene->arrows && i < scene->arrows->len; i++)
        draw_arrow(layout, &scene->arrows->at[i], i == scene->hover.arrow, 0);
}

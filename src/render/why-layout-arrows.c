/* The selection's arrows, and every flow, submit and fence in view if the user asks for all. */
#include "why-layout-private.h"

#include "why-arrow-legend.h"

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

    WhyShape shape = why_arrow_look(palette, arrow->kind);
    shape.box =
        (WhyBox){ends.left * scale, ends.top * scale, ends.right * scale, ends.bottom * scale};
    shape.arrow.faint = arrow->faint && !hovered;
    if (hovered)
        shape.color = why_color_mix(shape.color, palette->text, 140);
    else if (arrow->faint)
        shape.color = why_color_with_alpha(shape.color, FAINT_OPACITY);
    why_draw_shape(layout->list, shape);
    return true;
}

/* Draws the edges that start in the visible range, and then those that only end in that range, and
 * sets a bit in `kinds` for each. Returns false if it gave up because there are too many. */
static bool draw_all_edges(const WhyLayout *layout, unsigned *kinds)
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
                draw_arrow(layout, &arrow, false, 1)) {
                drawn++;
                *kinds |= 1U << arrow.kind;
            }
        }
    }
    return true;
}

static void draw_notice(const WhyLayout *layout, const char *text)
{
    const int bottom = why_scene_bottom(layout->scene) * layout->scale;
    const WhyBox box = {layout->right - 240 * layout->scale, bottom - 22 * layout->scale,
                        layout->right, bottom};
    why_draw_box(layout->list, box, layout->palette->header);
    why_draw_text(layout->list, box, text, layout->palette->text, WHY_TEXT_CENTERED);
}

static void draw_legend(const WhyLayout *layout, unsigned kinds)
{
    WhyLegendEntry entries[WHY_ARROW_KINDS];
    size_t count = 0;
    for (WhyArrowKind kind = 0; kind < WHY_ARROW_KINDS; kind++)
        if (kinds & 1U << kind)
            entries[count++] = (WhyLegendEntry){why_arrow_look(layout->palette, kind),
                                                why_arrow_kind_get_title(kind)};
    if (count == 0)
        return;
    /* It stands at the very bottom, also below a typical frame. */
    const WhyBox room = why_layout_across(layout, 0, layout->scene->height * layout->scale);
    why_draw_clip(layout->list, room);
    why_draw_legend(layout->list, layout->palette, layout->scale, room, entries, count);
}

void why_layout_arrows(const WhyLayout *layout)
{
    const WhyScene *scene = layout->scene;
    const int top = why_scene_pane_extent(scene, WHY_PANE_PINNED).top;
    why_draw_clip(layout->list, why_layout_across(layout, top * layout->scale,
                                                  (why_scene_bottom(scene) - top) * layout->scale));
    why_layout_path(layout);
    unsigned kinds = 0;
    const bool has_all = !scene->arrow_choice.all_edges || draw_all_edges(layout, &kinds);
    for (uint32_t i = 0; scene->arrows && i < scene->arrows->len; i++)
        if (draw_arrow(layout, &scene->arrows->at[i], i == scene->hover.arrow, 0))
            kinds |= 1U << scene->arrows->at[i].kind;

    draw_legend(layout, kinds);
    if (!has_all)
        draw_notice(layout, _("Zoom in to see every flow"));
    else if (scene->arrows && scene->arrows->partial)
        draw_notice(layout, _("Too many arrows to show them all"));
}

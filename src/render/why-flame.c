/* Lays out and hit-tests the flame graph (see why-flame.h). */
#include "why-flame.h"

#include <glib/gi18n-lib.h>

#define MIN_LABELLED_WIDTH 24
#define PADDING 4
#define MAX_ROWS_AHEAD 4096
#define MAX_CALLS_AHEAD 2000000

void why_flame_visit(const WhyFlame *flame, uint32_t max_depth, WhyFlameVisitor visit, void *data)
{
    WhyCallView *view = flame->view;
    const uint32_t top = view->nodes.at[flame->zoomed].depth;
    for (uint32_t node = flame->zoomed; node > 0;) {
        node = view->nodes.at[node].parent;
        visit(node, 0, flame->width, data);
    }
    if (view->nodes.at[flame->zoomed].total == 0)
        return;

    const double pixels_per_weight = flame->width / (double)view->nodes.at[flame->zoomed].total;
    /* The x at which the next node begins, for each depth counted from the zoomed node. */
    g_autoptr(GArray) lefts = g_array_new(FALSE, TRUE, sizeof(double));
    uint32_t node = flame->zoomed;
    do {
        const WhyCallNode at = view->nodes.at[node];
        g_array_set_size(lefts, MAX(lefts->len, at.depth - top + 2));
        double *left = &g_array_index(lefts, double, at.depth - top);
        const double width = (double)at.total * pixels_per_weight;
        /* Siblings are sorted by weight, so those after a thin one are thinner still. */
        if (width < 1 && node != flame->zoomed) {
            node = why_call_view_next(view, at.parent, false);
            continue;
        }
        visit(node, left[0], left[0] + width, data);
        left[1] = left[0];
        left[0] += width;
        node = why_call_view_next(view, node,
                                  at.depth < max_depth && why_call_view_expand(view, node));
    } while (node > 0 && view->nodes.at[node].depth > top);
}

typedef struct {
    const WhyFlame *flame;
    WhyDrawList *list;
} FlamePainter;

static WhyColor get_fill(const WhyFlame *flame, uint32_t node)
{
    const WhyCallee callee = why_flame_callee(flame, node);
    if (flame->look)
        return flame->look->get_fill(flame->look_data, flame->palette, callee);
    return node == 0 ? flame->palette->header
                     : why_palette_fill(flame->palette,
                                        why_callee_hash(flame->capture, flame->view->tree, callee));
}

static char *dup_label(const WhyFlame *flame, uint32_t node)
{
    const WhyCallee callee = why_flame_callee(flame, node);
    if (flame->look)
        return flame->look->dup_label(flame->look_data, callee);
    return node == 0 ? g_strdup(_("All"))
                     : why_callee_dup_name(flame->capture, flame->view->tree, callee);
}

static void draw_node(uint32_t index, double left, double right, void *data)
{
    const WhyFlame *flame = ((const FlamePainter *)data)->flame;
    WhyDrawList *list = ((const FlamePainter *)data)->list;
    const WhyPalette *palette = flame->palette;
    const WhyCallNode *node = &flame->view->nodes.at[index];
    const int64_t top = (int64_t)node->depth * WHY_FLAME_ROW_HEIGHT - flame->scroll;
    const int scale = flame->scale;
    if (top < -WHY_FLAME_ROW_HEIGHT || top > flame->height)
        return;

    WhyBox box = {(int)(left * scale), (int)top * scale, (int)(right * scale),
                  (int)(top + WHY_FLAME_ROW_HEIGHT - 1) * scale};
    if (box.right - box.left > 2)
        box.right--;
    const WhyColor fill = get_fill(flame, index);
    const bool is_ancestor = node->depth < flame->view->nodes.at[flame->zoomed].depth;
    why_draw_box(list, box, is_ancestor ? why_color_mix(palette->background, fill, 110) : fill);
    if (index == flame->selected)
        why_draw_outline(list, box, 2 * scale, palette->text);
    if (right - left < MIN_LABELLED_WIDTH)
        return;
    g_autofree char *name = dup_label(flame, index);
    box.left += PADDING * scale;
    why_draw_text(list, box, name, palette->text, 0);
}

void why_flame_layout(const WhyFlame *flame, WhyDrawList *list)
{
    why_draw_list_reset(list, flame->scale);
    why_draw_box(list, (WhyBox){0, 0, flame->width * flame->scale, flame->height * flame->scale},
                 flame->palette->background);
    if (flame->view)
        why_flame_visit(flame, (uint32_t)((flame->scroll + flame->height) / WHY_FLAME_ROW_HEIGHT),
                        draw_node, &(FlamePainter){flame, list});
    if (!flame->look)
        return;
    const WhyBox legend = {0, flame->height * flame->scale, flame->width * flame->scale,
                           (flame->height + WHY_FLAME_LEGEND_HEIGHT) * flame->scale};
    why_draw_box(list, legend, flame->palette->panel);
    flame->look->draw_legend(list, flame->palette, legend);
}

typedef struct {
    const WhyCallView *view;
    double x;
    uint32_t depth;
    uint32_t found;
} FlameProbe;

static void probe_node(uint32_t node, double left, double right, void *data)
{
    FlameProbe *probe = data;
    if (probe->view->nodes.at[node].depth == probe->depth && probe->x >= left && probe->x < right)
        probe->found = node;
}

uint32_t why_flame_hit(const WhyFlame *flame, double x, double y)
{
    FlameProbe probe = {flame->view, x,
                        (uint32_t)(MAX(y + (double)flame->scroll, 0) / WHY_FLAME_ROW_HEIGHT),
                        WHY_NONE};
    if (flame->view && (!flame->look || y < flame->height))
        why_flame_visit(flame, probe.depth, probe_node, &probe);
    return probe.found;
}

static void probe_depth(uint32_t node, double left, double right, void *data)
{
    FlameProbe *probe = data;
    probe->depth = MAX(probe->depth, probe->view->nodes.at[node].depth + 1);
}

uint32_t why_flame_count_rows(const WhyFlame *flame)
{
    FlameProbe probe = {.view = flame->view};
    if (!flame->view)
        return 0;
    /* Expanding one row of an inverted tree can visit every call, so look fewer rows ahead. */
    const size_t ahead =
        flame->view->way == WHY_CALLS_INVERTED
            ? CLAMP(MAX_CALLS_AHEAD / flame->view->tree->calls.len, 1, MAX_ROWS_AHEAD)
            : MAX_ROWS_AHEAD;
    why_flame_visit(flame,
                    (uint32_t)((flame->scroll + flame->height) / WHY_FLAME_ROW_HEIGHT + ahead),
                    probe_depth, &probe);
    return probe.depth;
}

/* Outlines the culprits of the scene's spotlight, and tags each with its label. */
#include "why-layout-private.h"

#define OUTLINE 2
/* Room for a character of a tag. The tag takes only what it needs. */
#define LETTER_WIDTH 10
#define USUAL_LETTER_WIDTH 8

WhyColor why_layout_culprit_color(const WhyLayout *layout)
{
    return why_culprit_color(layout->palette, layout->scene->spotlight);
}

/* False if the culprit is out of sight. */
static bool place_culprit(const WhyLayout *layout, const WhyCulprit *culprit, WhyBox *box)
{
    const WhyScene *scene = layout->scene;
    const int scale = layout->scale;
    WhyPaneId pane;
    int64_t top;
    if (!why_scene_slice_top(scene, culprit->track, culprit->slice, &pane, &top))
        return false;
    const WhyExtent extent = why_scene_uncovered_extent(scene, pane);
    if (top + WHY_ROW_HEIGHT / 2 < extent.top || top + WHY_ROW_HEIGHT / 2 > extent.bottom)
        return false;
    *box = (WhyBox){why_layout_x(layout, culprit->range.start) - OUTLINE * scale,
                    ((int)top - OUTLINE) * scale,
                    why_layout_x(layout, culprit->range.end) + OUTLINE * scale,
                    ((int)top + WHY_ROW_HEIGHT - 1 + OUTLINE) * scale};
    return box->right > layout->left && box->left < layout->right;
}

/* A tag lies on its culprit if that has room, and else below it. Beside it, it would read as the
 * label of a neighbour. */
static WhyBox place_tag(const WhyLayout *layout, WhyBox culprit, const char *label,
                        bool *ends_right)
{
    const int letters = (int)g_utf8_strlen(label, -1) * layout->scale;
    const int width = letters * LETTER_WIDTH;
    const int left = MAX(culprit.left, layout->left);
    const int right = MIN(culprit.right, layout->right);
    const int row = WHY_ROW_HEIGHT * layout->scale;
    const bool has_row_below =
        culprit.bottom + row <= why_scene_bottom(layout->scene) * layout->scale;
    const int down = right - left >= letters * USUAL_LETTER_WIDTH ? 0 : has_row_below ? row : -row;
    *ends_right = down != 0 && left + width > layout->right;
    const int start = *ends_right ? MAX(right - width, layout->left) : left;
    return (WhyBox){start, culprit.top + down, MIN(start + width, layout->right),
                    culprit.bottom + down};
}

static void draw_waiter(const WhyLayout *layout, const WhyCulprit *waiter)
{
    WhyBox box;
    if (!waiter->label || !place_culprit(layout, waiter, &box))
        return;
    box = why_box_intersect(box, why_layout_across(layout, box.top + OUTLINE * layout->scale,
                                                   (WHY_ROW_HEIGHT - 1) * layout->scale));
    why_draw_box(layout->list, box, layout->palette->states[WHY_PATH_BLOCKED]);
    box.left += WHY_LABEL_PADDING * layout->scale;
    why_draw_text(layout->list, box, waiter->label, layout->palette->text, 0);
}

void why_layout_culprits(const WhyLayout *layout)
{
    const WhySpotlight *spotlight = layout->scene->spotlight;
    const WhyColor color = why_layout_culprit_color(layout);
    WhyBox boxes[WHY_MAX_CULPRITS] = {{0}};
    why_draw_clip(layout->list,
                  why_layout_across(layout, 0, why_scene_bottom(layout->scene) * layout->scale));
    draw_waiter(layout, &spotlight->waiter);
    for (uint32_t i = 0; i < spotlight->culprit_count; i++)
        if (place_culprit(layout, &spotlight->culprits[i], &boxes[i]))
            why_draw_outline(layout->list, boxes[i], OUTLINE * layout->scale, color);
        else
            boxes[i] = (WhyBox){0};

    for (uint32_t i = 0; i < spotlight->culprit_count; i++) {
        if (boxes[i].top == boxes[i].bottom)
            continue;
        bool ends_right;
        WhyBox *tag = &boxes[i];
        *tag = place_tag(layout, *tag, spotlight->culprits[i].label, &ends_right);
        /* A tag that would cover an earlier one goes a row down. */
        for (uint32_t j = 0; j < i; j++) {
            if (boxes[j].top == tag->top && boxes[j].left < tag->right &&
                tag->left < boxes[j].right) {
                tag->top += WHY_ROW_HEIGHT * layout->scale;
                tag->bottom += WHY_ROW_HEIGHT * layout->scale;
            }
        }
        why_draw_text(layout->list, *tag, spotlight->culprits[i].label, color,
                      WHY_TEXT_TAG | WHY_TEXT_BOLD | (ends_right ? WHY_TEXT_RIGHT : 0));
    }
}

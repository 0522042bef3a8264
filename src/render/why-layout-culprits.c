/* Outlines the culprits of the scene's spotlight, and tags each with its label. */
#include "why-layout-private.h"

#define OUTLINE 2
#define WIDE 160
/* Room for a character of a tag. The tag takes only what it needs. */
#define LETTER_WIDTH 10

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

/* A tag lies on its culprit if that is wide, and else beside it. */
static WhyBox place_tag(const WhyLayout *layout, WhyBox culprit, const char *label,
                        bool *ends_right)
{
    const int width = (int)g_utf8_strlen(label, -1) * LETTER_WIDTH * layout->scale;
    const int left = MAX(culprit.left, layout->left);
    const int right = MIN(culprit.right, layout->right);
    const bool is_wide = right - left >= WIDE * layout->scale;
    WhyBox tag = {is_wide ? left : right, culprit.top, 0, culprit.bottom};
    *ends_right = tag.left + width > layout->right;
    if (*ends_right)
        tag.left =
            MAX((is_wide || left - width < layout->left ? right : left) - width, layout->left);
    tag.right = MIN(tag.left + width, layout->right);
    return tag;
}

void why_layout_culprits(const WhyLayout *layout)
{
    const WhySpotlight *spotlight = layout->scene->spotlight;
    const WhyColor color = why_layout_culprit_color(layout);
    WhyBox boxes[WHY_MAX_CULPRITS] = {{0}};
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

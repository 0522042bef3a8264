/* Outlines the culprits of the scene's spotlight, and tags each with its label. */
#include "why-layout-private.h"

#define OUTLINE 2
/* A box of this many pixels has its tag inside. */
#define TAG_ROOM 160

WhyColor why_layout_culprit_color(const WhyLayout *layout)
{
    return layout->scene->spotlight->blames ? layout->palette->culprit : layout->palette->accent;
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

void why_layout_culprits(const WhyLayout *layout)
{
    const WhySpotlight *spotlight = layout->scene->spotlight;
    const WhyColor color = why_layout_culprit_color(layout);
    WhyBox boxes[WHY_MAX_CULPRITS];
    bool is_shown[WHY_MAX_CULPRITS];
    for (uint32_t i = 0; i < spotlight->culprit_count; i++) {
        is_shown[i] = place_culprit(layout, &spotlight->culprits[i], &boxes[i]);
        if (is_shown[i])
            why_draw_outline(layout->list, boxes[i], OUTLINE * layout->scale, color);
    }
    for (uint32_t i = 0; i < spotlight->culprit_count; i++) {
        if (!is_shown[i])
            continue;
        const WhyBox box = boxes[i];
        const int left = MAX(box.left, layout->left);
        const int width = MIN(box.right, layout->right) - left;
        const bool is_inside = width >= TAG_ROOM * layout->scale;
        const bool goes_left = layout->right - (is_inside ? left : box.right) <
                               MIN(2 * TAG_ROOM * layout->scale, left - layout->left);
        WhyBox tag = box;
        tag.left = goes_left ? layout->left : is_inside ? left : box.right;
        tag.right = !goes_left ? layout->right : is_inside ? left + width : left;
        /* Where culprits are near each other in a row, the later ones have their tags below it. */
        int earlier = 0;
        for (uint32_t j = 0; j < i; j++)
            earlier += is_shown[j] && boxes[j].top == box.top &&
                       ABS(boxes[j].left - box.left) < 3 * TAG_ROOM * layout->scale;
        if (earlier > 0) {
            const int down = earlier * (box.bottom - box.top - OUTLINE * layout->scale);
            tag = (WhyBox){goes_left ? layout->left : left, box.top + down,
                           goes_left ? left + width : layout->right, box.bottom + down};
        }
        why_draw_text(layout->list, tag, spotlight->culprits[i].label, color,
                      WHY_TEXT_TAG | WHY_TEXT_BOLD | (goes_left ? WHY_TEXT_RIGHT : 0));
    }
}

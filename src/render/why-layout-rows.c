/* Puts the rows of the track that is being laid out on their lines. */
#include "why-layout-private.h"

typedef struct {
    const WhyLayout *layout;
    /* The logical y of the track's first line, and the part of the pane that is in sight. */
    int64_t top;
    WhyExtent extent;
} Sheet;

/* Draws those of `count` rows of a tier, from `depth` on, that are in sight. The first is on
 * `line`. */
static void draw_rows(const Sheet *sheet, WhyTier tier, uint32_t depth, uint32_t count,
                      uint32_t line, WhyRange range)
{
    const WhyLayout *layout = sheet->layout;
    const WhyTrack *track = &layout->capture->tracks.at[layout->track];
    const int64_t top = sheet->top + (int64_t)line * WHY_ROW_HEIGHT;
    const int left = MAX(why_layout_x(layout, range.start), layout->left);
    const int right = range.end >= layout->visible.end
                          ? layout->right
                          : MIN(why_layout_x(layout, range.end), layout->right);
    for (int64_t i = MAX(sheet->extent.top - top, 0) / WHY_ROW_HEIGHT;
         left < right && i < count && top + i * WHY_ROW_HEIGHT < sheet->extent.bottom; i++) {
        const int y = (int)(top + i * WHY_ROW_HEIGHT) * layout->scale;
        const WhyBox box = {left, y, right, y + (WHY_ROW_HEIGHT - 1) * layout->scale};
        if (tier == WHY_TIER_CPU_USE)
            why_layout_cpu_use(layout, track, box);
        else
            why_layout_row(layout, &track->rows[track->tier_rows[tier] + depth + i], box, 0);
    }
}

/* A row of slices is drawn in one go for as long as it stays on its line, so that each slice has
 * one label. */
static void draw_flame_chart(const Sheet *sheet, const WhyLines *lines)
{
    const WhyLayout *layout = sheet->layout;
    const uint32_t first_line = lines->first[WHY_TIER_STACK];
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(WhyStretch));
    for (WhyTime from = layout->visible.start; from < layout->visible.end;) {
        const WhyStretch stretch = why_stretch_from(layout->scene, layout->track, from);
        g_array_append_val(list, stretch);
        from = stretch.range.end;
    }
    const WhyStretch *stretches = (const WhyStretch *)(void *)list->data;
    for (uint32_t depth = 0; depth < why_lines_count(lines, WHY_TIER_STACK) &&
                             sheet->top + (int64_t)depth * WHY_ROW_HEIGHT < sheet->extent.bottom;
         depth++) {
        for (unsigned first = 0, end; first < list->len; first = end) {
            const uint32_t drop = why_stretch_drop(&stretches[first], depth);
            for (end = first + 1;
                 end < list->len && why_stretch_drop(&stretches[end], depth) == drop;)
                end++;
            draw_rows(sheet, WHY_TIER_STACK, depth, 1, first_line + depth + drop,
                      (WhyRange){stretches[first].range.start, stretches[end - 1].range.end});
        }
    }
    for (unsigned i = 0; i < list->len; i++)
        draw_rows(sheet, WHY_TIER_SAMPLED_STACK, 0, stretches[i].samples,
                  first_line + stretches[i].callers, stretches[i].range);
}

void why_layout_rows(const WhyLayout *layout, int64_t top, WhyExtent extent)
{
    const Sheet sheet = {layout, top, extent};
    const WhyLines lines = why_track_list_get_lines(layout->scene->tracks, layout->track);
    const bool has_samples = why_lines_count(&lines, WHY_TIER_SAMPLED_STACK) > 0;
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++) {
        if (has_samples && tier == WHY_TIER_STACK)
            draw_flame_chart(&sheet, &lines);
        else if (tier != WHY_TIER_SAMPLED_STACK)
            draw_rows(&sheet, tier, 0, why_lines_count(&lines, tier), lines.first[tier],
                      layout->visible);
    }
}

/* What the why-layout-*.c files share. Positions here are device pixels, and the constants in those
 * files logical ones. */
#pragma once

#include "why-layout.h"
#include "why-sort.h"

/* The narrowest box that gets a label, and the room before the label. */
#define WHY_MIN_LABELLED_WIDTH 24
#define WHY_LABEL_PADDING 4

/* A path bar is the range of x that an interval of the critical path covers. Where several
 * intervals share a pixel, one bar stands for all of them. */
typedef struct {
    int left;
    int right;
    uint32_t interval;
} WhyPathBar;

typedef struct {
    const WhyScene *scene;
    const WhyCapture *capture;
    const WhyPalette *palette;
    WhyDrawList *list;
    int scale;
    /* The edges of the part that shows time, to the right of the names. */
    int left;
    int right;
    WhyRange visible;
    double pixels_per_ns;
    double ns_per_pixel;
    /* The x of visible.start. */
    double origin;
    /* The time between grid lines. */
    WhyTime tick_step;
    /* The vsyncs in view, or none if they would crowd it. */
    const WhyTime *vsyncs;
    uint32_t vsync_count;
    /* The path's intervals in view, from left to right. */
    WhyPathBar *bars;
    uint32_t bar_count;
    /* The track being laid out, and the path bars that lie on that track. While a path is shown,
     * slices are faded wherever none of these bars covers them. */
    WhyTrackId track;
    WhyPathBar *track_bars;
    uint32_t track_bar_count;
} WhyLayout;

static inline int why_layout_x(const WhyLayout *layout, WhyTime time)
{
    const double x =
        layout->origin +
        (double)why_time_add_saturating(time, -layout->visible.start) * layout->pixels_per_ns;
    return (int)(CLAMP(x, -WHY_OVERHANG, layout->right + WHY_OVERHANG) + WHY_OVERHANG) -
           WHY_OVERHANG;
}

/* The last time that lies left of `x`. */
static inline WhyTime why_layout_time_before(const WhyLayout *layout, int x)
{
    const double offset = (x - layout->origin) * layout->ns_per_pixel;
    return why_time_add_saturating(layout->visible.start, (WhyTime)MIN(offset, 9e18));
}

/* The colour of a slice on `track`. */
static inline WhyColor why_layout_fill(const WhyLayout *layout, const WhyLabel *label)
{
    const WhyPalette *palette = layout->palette;
    if (label->tint)
        return palette->tints[label->tint];
    return why_palette_fill(palette, palette->coloring == WHY_COLOR_BY_NAME ? label->hash
                                     : palette->coloring == WHY_COLOR_BY_CATEGORY
                                         ? label->category_hash
                                         : layout->track);
}

/* A box across the part that shows time. */
static inline WhyBox why_layout_across(const WhyLayout *layout, int top, int height)
{
    return (WhyBox){layout->left, top, layout->right, top + height};
}

/* Draws the rows of `track` that are in `extent`. Its first line is at the logical y `top`. */
void why_layout_rows(const WhyLayout *layout, int64_t top, WhyExtent extent);
/* Draws a row of slices. Unless `fixed_color` is 0, every slice gets that colour and no label. */
void why_layout_row(const WhyLayout *layout, const WhyRow *row, WhyBox box, WhyColor fixed_color);
/* Draws the CPU use row as a bar chart. Each sample's bar is as high as its CPU use and coloured by
 * its category. Samples that share a pixel become one bar of their mean. */
void why_layout_cpu_use(const WhyLayout *layout, const WhyTrack *track, WhyBox box);
void why_layout_counter(const WhyLayout *layout, const WhyTrack *track, WhyBox box);

/* Sets `tick_step` and the vsyncs. */
void why_layout_choose_grid(WhyLayout *layout);
/* Adds the grid lines as spans. Call it between why_draw_begin_strip() and why_draw_end_strip(). */
void why_layout_grid(const WhyLayout *layout);
/* Draws the bands (see WhyBand), and the vertical lines that cross all tracks. */
void why_layout_bands(const WhyLayout *layout);
/* Fills `bars`, which like `track_bars` must have room for one bar to a pixel. */
void why_layout_find_path_bars(WhyLayout *layout);
/* Sets `track` and fills `track_bars`. */
void why_layout_begin_track(WhyLayout *layout, WhyTrackId track);
void why_layout_frames_band(const WhyLayout *layout, WhyBox band);
void why_layout_path_band(const WhyLayout *layout, WhyBox band);
/* Outlines the path's intervals on their tracks, and joins them with arrows. */
void why_layout_path(const WhyLayout *layout);
/* These need a spotlight. */
WhyColor why_layout_culprit_color(const WhyLayout *layout);
void why_layout_culprits(const WhyLayout *layout);
void why_layout_arrows(const WhyLayout *layout);

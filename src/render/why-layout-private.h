/* What the painters of each kind of track share. Here all positions are device pixels. */
#pragma once

#include "why-layout.h"

/* An interval of the path in view. Of those that share a pixel, one stands for all. */
typedef struct {
    int left;
    int right;
    uint32_t interval;
} WhyStripe;

typedef struct {
    const WhyScene *scene;
    const WhyCapture *capture;
    const WhyPalette *palette;
    WhyDrawList *list;
    int scale;
    /* Where the tracks lie. */
    int left;
    int right;
    WhyRange visible;
    double pixels_per_ns;
    double ns_per_pixel;
    /* The x of visible.start. */
    double origin;
    /* Between grid lines. */
    WhyTime tick_step;
    /* Those in view; none where they would crowd it. */
    const WhyTime *vsyncs;
    uint32_t vsync_count;
    /* From left to right. */
    const WhyStripe *stripes;
    uint32_t stripe_count;
    /* The one being laid out, and its stripes, which are not dimmed. */
    WhyTrackId track;
    WhyStripe *lit;
    uint32_t lit_count;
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

static inline WhyBox why_layout_band(const WhyLayout *layout, int top, int height)
{
    return (WhyBox){layout->left, top, layout->right, top + height};
}

/* A plain row has one colour and no labels. 0 for `plain` gives an ordinary one. */
void why_layout_row(const WhyLayout *layout, const WhyRow *row, WhyBox box, WhyColor plain);
/* A thread's samples: their height is the CPU use, and their colour the category. */
void why_layout_cpu_use(const WhyLayout *layout, const WhyTrack *track, WhyBox box);
void why_layout_counter(const WhyLayout *layout, const WhyTrack *track, WhyBox box);

WhyTime why_layout_choose_tick_step(const WhyLayout *layout);
void why_layout_choose_vsyncs(WhyLayout *layout);
/* Adds the grid lines to the strip in the making. */
void why_layout_grid(const WhyLayout *layout);
/* The lanes, and the lines that cross all tracks. */
void why_layout_ruler(const WhyLayout *layout);
void why_layout_task_states(const WhyLayout *layout, WhyBox lane);
/* Each of `stripes` and `lit` has room for one to a pixel. */
void why_layout_find_stripes(WhyLayout *layout, WhyStripe *stripes);
void why_layout_light_track(WhyLayout *layout, WhyTrackId track);
void why_layout_path_lane(const WhyLayout *layout, WhyBox lane);
/* The intervals where they happened, and the arrows that join them. */
void why_layout_path(const WhyLayout *layout);
void why_layout_arrows(const WhyLayout *layout);

#pragma once

#include "why-canvas.h"

#include "why-timeline.h"

typedef enum {
    WHY_DRAG_NONE,
    WHY_DRAG_PENDING,
    WHY_DRAG_RANGE,
    WHY_DRAG_PAN,
    WHY_DRAG_REORDER
} WhyDrag;

struct _WhyTimeline {
    GtkWidget parent_instance;
    WhySession *session;
    WhyCanvas canvas;
    GtkWidget *menu;
    GtkAdjustment *adjustments[2];
    bool syncing_adjustments;
    /* What a screen reader was last told. */
    char *description;

    /* It glides towards the session's viewport. */
    WhyViewport shown;
    unsigned tick;
    int64_t last_frame_time;
    /* The held keys as bits, and since when. */
    unsigned held_keys;
    int64_t held_since;
    /* What is left of a swipe, in pixels a second. */
    double coast_x;
    double coast_y;

    /* Negative when outside. */
    double pointer_x;
    double pointer_y;
    WhyDrag drag;
    WhyHit drag_hit;
    WhyTime drag_time;
    /* The offset that a pan, or the scale that a pinch, has been applied up to. */
    double dragged_x;
    double dragged_y;
    double pinched;
    WhyScope drag_range;
};

static inline bool why_timeline_coasts(const WhyTimeline *self)
{
    return self->coast_x != 0 || self->coast_y != 0;
}

void why_timeline_scroll_by(WhyTimeline *self, WhyPaneId pane, double pixels);
void why_timeline_start_ticking(WhyTimeline *self);
void why_timeline_popup_menu(WhyTimeline *self, double x, double y);

void why_timeline_add_controllers(WhyTimeline *self);
/* Moves for the keys that are held, and for a swipe. */
void why_timeline_glide(WhyTimeline *self, double seconds);

/* The state that why-timeline.c, which draws, shares with why-timeline-input.c. */
#pragma once

#include "why-canvas.h"
#include "why-timeline.h"

typedef enum {
    WHY_DRAG_NONE,
    /* A button is down, and the pointer has not yet moved enough to tell a drag from a click. */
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

    /* The viewport on screen. Each tick of the frame clock moves it nearer to the session's. */
    WhyViewport shown;
    unsigned tick;
    int64_t last_frame_time;
    /* A HeldKey bit for each key that is down, and when the first was pressed. */
    unsigned held_keys;
    int64_t held_since;
    /* The speed at which a swipe still coasts, in pixels a second. */
    double coast_x;
    double coast_y;

    WhyDrag drag;
    /* What was under the pointer, and at what time, when the drag began. */
    WhyHit drag_hit;
    WhyTime drag_time;
    /* How much of a drag's offset, and of a pinch's scale, has been applied so far. */
    double dragged_x;
    double dragged_y;
    double pinched;
    WhyScope drag_range;
};

void why_timeline_scroll_by(WhyTimeline *self, WhyPaneId pane, double pixels);
void why_timeline_start_ticking(WhyTimeline *self);
void why_timeline_popup_menu(WhyTimeline *self, double x, double y);

void why_timeline_add_controllers(WhyTimeline *self);
/* Applies `seconds` worth of the held keys and of a coasting swipe. False once both have ended. */
bool why_timeline_glide(WhyTimeline *self, double seconds);

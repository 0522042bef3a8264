/* The widget of a flame graph. Its "chosen" signal gives the node that the user selected. */
#pragma once

#include "why-flame.h"

#include <gtk/gtk.h>

#define WHY_TYPE_FLAME_VIEW (why_flame_view_get_type())
G_DECLARE_FINAL_TYPE(WhyFlameView, why_flame_view, WHY, FLAME_VIEW, GtkWidget)

/* Borrows `capture` and `view` until the next call. `view` may be NULL. */
void why_flame_view_set(WhyFlameView *self, const WhyCapture *capture, WhyCallView *view);
/* Borrows both. Call it before why_flame_view_set(), which then needs no capture. */
void why_flame_view_set_look(WhyFlameView *self, const WhyFlameLook *look, const void *data);
/* Scrolls so that the nodes of that depth are in sight, once the widget has a size. */
void why_flame_view_reveal_row(WhyFlameView *self, uint32_t row);
GtkAdjustment *why_flame_view_get_adjustment(WhyFlameView *self);

/* "120 samples", "9,000 cycles" or "3 ms". */
char *why_calls_dup_weight(const WhyCallTree *tree, int64_t weight);
char *why_calls_dup_samples(int64_t count);
/* The weight in percent of the whole tree's. */
char *why_calls_dup_share(const WhyCallTree *tree, int64_t weight);

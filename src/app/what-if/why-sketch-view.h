/* The recorded and the simulated frame of a session's experiment, as small timelines. A click or an
 * arrow key selects a bar's recorded slice, and a double click or Enter goes to it. */
#pragma once

#include "why-picture.h"
#include "why-session.h"

#include <gtk/gtk.h>

#define WHY_TYPE_SKETCH_VIEW (why_sketch_view_get_type())
G_DECLARE_FINAL_TYPE(WhySketchView, why_sketch_view, WHY, SKETCH_VIEW, GtkWidget)

/* Call it once. */
void why_sketch_view_set_session(WhySketchView *self, WhySession *session);
GtkAdjustment *why_sketch_view_get_adjustment(WhySketchView *self);
/* Both timelines, with the changes and the estimate in place of the picture's sentence. */
GBytes *why_sketch_view_make_picture(WhySketchView *self, WhyPicture picture, GError **error);

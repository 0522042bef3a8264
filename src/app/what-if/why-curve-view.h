/* An experiment's mean frame time against a pool's workers, as bars. A click, Left or Right gives
 * the pool that many. */
#pragma once

#include "why-experiment.h"

#include <gtk/gtk.h>

#define WHY_TYPE_CURVE_VIEW (why_curve_view_get_type())
G_DECLARE_FINAL_TYPE(WhyCurveView, why_curve_view, WHY, CURVE_VIEW, GtkWidget)

/* Call it once. */
void why_curve_view_set_experiment(WhyCurveView *self, WhyExperiment *experiment);

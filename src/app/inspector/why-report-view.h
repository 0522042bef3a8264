#pragma once

#include "why-report.h"

#include <gtk/gtk.h>

/* A details of all that the import skipped or repaired, the worst first. NULL if there is nothing.
 */
GtkWidget *why_report_view_build(const WhyReport *report);

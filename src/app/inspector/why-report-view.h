/* The import report as a widget. */
#pragma once

#include "why-report.h"

#include <gtk/gtk.h>

/* Lists all that the import skipped or repaired, the worst first. NULL if there is nothing. */
GtkWidget *why_report_view_build(const WhyReport *report);

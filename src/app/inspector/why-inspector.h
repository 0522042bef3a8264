#pragma once

#include "why-document.h"

#include <gtk/gtk.h>

/* A sheet about what is selected now. */
GtkWidget *why_inspector_build(WhyDocument *document);

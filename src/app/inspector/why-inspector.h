#pragma once

#include "why-session.h"

#include <gtk/gtk.h>

/* A details about what is selected now. */
GtkWidget *why_inspector_build(WhySession *session);

/* Line breaks for texts that hold long names from a capture. */
#pragma once

#include <gtk/gtk.h>

/* Makes a label that wraps break a long name between its parts (see why_name_part_length()), and
 * keep a time with its unit, in this text and all later ones. The text itself is not changed, so it
 * is copied and read as it is. */
void why_label_break_names(GtkLabel *label);

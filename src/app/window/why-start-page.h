/* What an empty window shows: the ways to open a capture, and the recent ones. */
#pragma once

#include <adwaita.h>

#define WHY_TYPE_START_PAGE (why_start_page_get_type())
G_DECLARE_FINAL_TYPE(WhyStartPage, why_start_page, WHY, START_PAGE, AdwBin)

/* Puts a capture first among the recent ones, unless the desktop keeps no history. */
void why_recent_add(GFile *file);

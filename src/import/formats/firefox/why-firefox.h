/* Profiles of the Firefox Profiler: as Firefox writes them (Gecko), and as the web app and samply
 * do (processed). */
#pragma once

#include "why-reader.h"

#define WHY_FIREFOX_GECKO "firefox-gecko"
#define WHY_FIREFOX_PROCESSED "firefox-processed"

/* Looks ahead in JSON until its keys tell whether it is a profile, and of which layout. */
bool why_firefox_find_variant(WhyBuilder *builder, WhyStream *stream, const char **variant);
bool why_firefox_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                      GError **error);

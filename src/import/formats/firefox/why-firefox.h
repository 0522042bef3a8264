/* Profiles of the Firefox Profiler: as Firefox writes them (Gecko), and as the web app and samply
 * do (processed). */
#pragma once

#include "why-reader.h"

typedef enum { WHY_FIREFOX_GECKO, WHY_FIREFOX_PROCESSED, WHY_FIREFOX_NONE } WhyFirefoxLayout;

/* Looks ahead in JSON until its keys tell. False when cancelled or refused memory. */
bool why_firefox_identify(WhyBuilder *builder, WhyStream *stream, WhyFirefoxLayout *layout);
bool why_firefox_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                      GError **error);
bool why_firefox_find_frames(WhyBuilder *builder, const WhyCapture *capture, uint32_t source);

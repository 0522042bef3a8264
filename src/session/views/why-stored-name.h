/* When the user makes frames out of slices, a view stores the slices' label key. A key that Whylate
 * made up, such as "Running", is stored in English, so that the view works in every language. */
#pragma once

#include "why-capture.h"

/* Returns the name to store for a translated `key`: a static English text, or `key` itself. */
const char *why_stored_name_of(const char *key);
/* The key of the slices on `track` that a stored name means, or WHY_NONE. It reads the whole track.
 * Older views hold one slice's full name, as their window showed it. */
WhyStr why_stored_name_find_key(const WhyCapture *capture, WhyTrackId track, const char *stored);

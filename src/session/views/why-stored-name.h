/* How a view names the slices that were made frames: by their key, the same in every language. */
#pragma once

#include "why-capture.h"

/* `key` is as the window shows it. The result is that very text, or a static one. */
const char *why_stored_name_of(const char *key);
/* The key of the slices on `track` that a stored name means, or WHY_NONE. It reads the whole track.
 * Older views hold one slice's full name, as their window showed it. */
WhyStr why_stored_name_find_key(const WhyCapture *capture, WhyTrackId track, const char *stored);

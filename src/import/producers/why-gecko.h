/* Firefox, whose engine is Gecko. */
#pragma once

#include "why-frame-search.h"

/* What Firefox calls the process that is not a content process or a helper. */
#define WHY_GECKO_PARENT_NAME "Parent Process"

/* Adds the frames of the track that spends longest in the marker, in a content process if any. */
bool why_gecko_add_frames(const WhyFrameSearch *search);

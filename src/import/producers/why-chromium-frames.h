/* The frames of a page's main thread in Chromium. */
#pragma once

#include "why-frame-search.h"

/* A WhyKnownMarker's `add_series`. It takes the renderer of the page that was recorded. */
bool why_chromium_add_main_frames(const WhyFrameSearch *search);

/* The frames of Android apps in a trace without the frame timeline: the calls of
 * Choreographer#doFrame on each app's UI thread. */
#pragma once

#include "why-frame-search.h"

/* A WhyKnownMarker's `add_series`. It adds a series for each thread, with the app that has the
 * worst frame first and the system's own UI last. */
bool why_choreographer_add_frames(const WhyFrameSearch *search);

/* A series of frames that is reference counted, so that a job can keep it after the session has
 * replaced it. Whoever holds one must also hold its capture. */
#pragma once

#include "why-capture.h"

typedef struct {
    WhyFrameSeries series;
    /* Holds a series that the user made. NULL for one of the capture's own. */
    WhyMemory *memory;
} WhySharedFrames;

/* Takes `memory`. */
WhySharedFrames *why_shared_frames_new(WhyMemory *memory);
/* Both accept NULL. */
WhySharedFrames *why_shared_frames_ref(WhySharedFrames *frames);
void why_shared_frames_unref(void *frames);

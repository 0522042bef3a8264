/* A series of frames that is reference counted, so that a job can keep it after the session has
 * replaced it. It keeps its capture alive. */
#pragma once

#include "why-capture.h"

typedef struct {
    WhyFrameSeries series;
    const WhyCapture *capture;
    /* Holds a series that the user made. NULL for one of the capture's own. */
    WhyMemory *memory;
} WhySharedFrames;

/* Takes `memory`. The caller fills in the series. */
WhySharedFrames *why_shared_frames_new(const WhyCapture *capture, WhyMemory *memory);
/* Both accept NULL. */
WhySharedFrames *why_shared_frames_ref(WhySharedFrames *frames);
void why_shared_frames_unref(void *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhySharedFrames, why_shared_frames_unref)

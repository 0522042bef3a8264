/* A series of frames that is reference counted, so that a job can keep it after the session has
 * replaced it. It keeps its capture alive. */
#pragma once

#include "why-capture.h"

typedef struct {
    WhyFrameSeries series;
    const WhyCapture *capture;
    /* The allocator of a series that the user made. NULL if the series is the capture's. */
    WhyMemory *memory;
} WhySharedFrames;

/* Takes ownership of `memory`, which may be NULL. The caller fills in `series`. */
WhySharedFrames *why_shared_frames_new(const WhyCapture *capture, WhyMemory *memory);
/* Both accept NULL. */
WhySharedFrames *why_shared_frames_ref(WhySharedFrames *frames);
void why_shared_frames_unref(void *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhySharedFrames, why_shared_frames_unref)

/* Implements the reference-counted frame series of why-shared-frames.h. */
#include "why-shared-frames.h"

WhySharedFrames *why_shared_frames_new(const WhyCapture *capture, WhyMemory *memory)
{
    WhySharedFrames *frames = g_atomic_rc_box_new0(WhySharedFrames);
    frames->capture = why_capture_ref(capture);
    frames->memory = memory;
    return frames;
}

WhySharedFrames *why_shared_frames_ref(WhySharedFrames *frames)
{
    return frames ? g_atomic_rc_box_acquire(frames) : NULL;
}

static void clear_shared_frames(void *data)
{
    WhySharedFrames *frames = data;
    g_clear_pointer(&frames->memory, why_memory_free);
    why_capture_unref(frames->capture);
}

void why_shared_frames_unref(void *frames)
{
    if (frames)
        g_atomic_rc_box_release_full(frames, clear_shared_frames);
}

#include "why-shared-frames.h"

WhySharedFrames *why_shared_frames_new(WhyMemory *memory)
{
    WhySharedFrames *frames = g_atomic_rc_box_new0(WhySharedFrames);
    frames->memory = memory;
    return frames;
}

WhySharedFrames *why_shared_frames_ref(WhySharedFrames *frames)
{
    return frames ? g_atomic_rc_box_acquire(frames) : NULL;
}

static void clear_shared_frames(void *frames)
{
    g_clear_pointer(&((WhySharedFrames *)frames)->memory, why_memory_free);
}

void why_shared_frames_unref(void *frames)
{
    if (frames)
        g_atomic_rc_box_release_full(frames, clear_shared_frames);
}

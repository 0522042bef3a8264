/* Implements why-shared-network.h. */
#include "why-shared-network.h"

struct WhySharedNetwork {
    WhySharedFrames *frames;
    GCancellable *building;
    GMutex lock;
    WhyNetwork *network;
};

WhySharedNetwork *why_shared_network_new(WhySharedFrames *frames)
{
    WhySharedNetwork *shared = g_atomic_rc_box_new0(WhySharedNetwork);
    shared->frames = why_shared_frames_ref(frames);
    shared->building = g_cancellable_new();
    g_mutex_init(&shared->lock);
    return shared;
}

WhySharedNetwork *why_shared_network_ref(WhySharedNetwork *shared)
{
    return shared ? g_atomic_rc_box_acquire(shared) : NULL;
}

static void clear(void *data)
{
    WhySharedNetwork *shared = data;
    g_clear_pointer(&shared->network, why_network_unref);
    g_mutex_clear(&shared->lock);
    g_object_unref(shared->building);
    why_shared_frames_unref(shared->frames);
}

void why_shared_network_unref(void *shared)
{
    if (shared)
        g_atomic_rc_box_release_full(shared, clear);
}

WhyNetwork *why_shared_network_await(WhySharedNetwork *shared, GError **error)
{
    g_mutex_lock(&shared->lock);
    if (!shared->network)
        shared->network = why_network_new(shared->frames->capture, &shared->frames->series,
                                          shared->building, error);
    WhyNetwork *network = shared->network;
    g_mutex_unlock(&shared->lock);
    return network;
}

void why_shared_network_abandon(WhySharedNetwork *shared)
{
    g_cancellable_cancel(shared->building);
}

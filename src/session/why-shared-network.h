/* The network of a series of frames. The first job that needs it builds it, and all share it. It
 * keeps the series alive, which the network only borrows. */
#pragma once

#include "why-network.h"
#include "why-shared-frames.h"

typedef struct WhySharedNetwork WhySharedNetwork;

WhySharedNetwork *why_shared_network_new(WhySharedFrames *frames);
/* Both accept NULL. */
WhySharedNetwork *why_shared_network_ref(WhySharedNetwork *shared);
void why_shared_network_unref(void *shared);

/* Builds the network, or waits for the job that does, so it is not for the main loop. The network
 * lasts as long as `shared`. */
WhyNetwork *why_shared_network_await(WhySharedNetwork *shared, GError **error);
/* Cancels the building for good. Cancelling a job does not, as the next job needs the same. */
void why_shared_network_abandon(WhySharedNetwork *shared);

/* The finishing steps that need several trackers, or belong to none. */
#pragma once

#include "why-staging.h"

/* Sets the `twin` of each program's thread that another file's scheduler data is about. */
void why_twin_threads_match(WhyBuilder *builder);
/* Moves all that is staged on each twin to the program's track. */
void why_twin_threads_merge(WhyBuilder *builder);
/* Gives the capture its groups and tracks, and lists the staged tracks in that order. */
bool why_tracks_order(WhyBuilder *builder, WhyIndexes *order);
/* Orders the tracks, and writes their slices and counters to the capture. */
void why_tracks_write(WhyBuilder *builder);
/* Orders the edges of every kind, and indexes them from both ends. */
void why_edges_index(WhyBuilder *builder);

/* What readers tell the builder about collective operations, by the rules of why-builder.h. A
 * collective, such as an all-reduce, ends on no rank before the last rank has arrived:
 *
 *     rank 0   [ backward ][ all-reduce . . . . . . . . . . ]
 *                                                 ^
 *     rank 1   [ load batch ..........][ backward ][ all-r. ]
 *
 * Each rank adds its own part. Once all sources are read, the builder finds the parts that belong
 * together, and leads the waits for them to the rank that arrived last. */
#pragma once

#include "why-builder.h"

/* One rank's part in a collective. */
typedef struct {
    /* The rank's process, and the thread or GPU queue that runs the operation. */
    WhyGroupId rank;
    WhyTrackId track;
    WhyRange range;
    /* Parts belong together only if they agree in these two. The group may be empty. */
    WhyStr name;
    WhyStr group;
    /* The operation's number in its group, or -1; and how many ranks take part, or 0. */
    int64_t sequence;
    uint32_t size;
} WhyCollective;

/* A GPU queue's wait for the last rank follows from this call alone. */
bool why_builder_add_collective(WhyBuilder *builder, const WhyCollective *collective);
/* Adds a thread's inferred wait for the collective that was added last. */
bool why_builder_await_collective(WhyBuilder *builder, WhyTrackId thread, WhyRange range);

/* Splits one stream into events and scope markers. It unpacks a packet at a time, so that the bytes
 * stay in a core's cache. Different streams can be walked at once.
 *
 * An event's strings and arrays follow it in blocks, up to an end byte. One array may take several
 * blocks, and whole events may lie between them. So items are held until the outermost event has
 * ended, and are then visited in the order in which they began:
 *
 *     A  a1  B  b1  end  a2  end     ->     A with a1 + a2, then B with b1
 */
#pragma once

#include "why-utrace-packets.h"
#include "why-utrace-types.h"

typedef enum {
    WHY_MARKER_UNTIMED,
    WHY_MARKER_ABSOLUTE,
    WHY_MARKER_SINCE_START,
    WHY_MARKER_SINCE_PREVIOUS,
} WhyUtraceMarkerClock;

/* Enters or leaves a scope. */
typedef struct {
    bool enters;
    WhyUtraceMarkerClock clock;
    uint64_t cycles;
} WhyUtraceMarker;

/* Each function may be NULL. Returning false stops the walk. What they are given lasts only for
 * the call. */
typedef struct {
    void (*packet)(void *data, uint32_t packet);
    bool (*declaration)(void *data, WhyUtraceBytes declaration, uint32_t packet);
    bool (*marker)(void *data, const WhyUtraceMarker *marker);
    bool (*event)(void *data, const WhyUtraceEvent *event);
} WhyUtraceVisitor;

typedef enum {
    WHY_WALK_WHOLE,
    /* By the visitor, by cancelling, or for want of memory. */
    WHY_WALK_STOPPED,
    WHY_WALK_CUT,
    WHY_WALK_CORRUPT_PACKET,
    /* A thread's events carry no length, so nothing after this one can be found. */
    WHY_WALK_UNDECLARED,
} WhyUtraceWalkEnd;

typedef struct {
    WhyUtraceWalkEnd end;
    uint32_t last_packet;
    /* For WHY_WALK_UNDECLARED. */
    uint32_t uid;
    /* How many malformed items could be stepped over. */
    uint64_t skipped;
    uint32_t first_skipped_packet;
} WhyUtraceWalked;

/* Also stores a serial in each of the stream's packets, for why_utrace_unwrap_serials(). */
WhyUtraceWalked why_utrace_walk(WhyUtraceFile *file, const WhyUtraceTypes *types, uint32_t stream,
                                const WhyUtraceVisitor *visitor, void *data);

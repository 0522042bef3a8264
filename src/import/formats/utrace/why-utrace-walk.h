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

/* A kind of marker. A marker is a built-in event that enters or leaves a scope. */
typedef struct {
    /* In bytes, with the uid; 0 for a uid that is no marker. */
    uint8_t size;
    bool enters;
    WhyUtraceMarkerClock clock;
} WhyUtraceMarker;

/* The stream of types needs only `declaration`, and any other only `event`. Returning false stops
 * the walk. What the functions are given lasts only for the call. */
typedef struct {
    void (*progress)(void *data, uint64_t bytes);
    bool (*declaration)(void *data, WhyUtraceBytes declaration, uint32_t stream, uint32_t packet);
    bool (*marker)(void *data, uint32_t stream, const WhyUtraceMarker *marker, uint64_t cycles);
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

/* How often a problem arose in one stream, and where it was first seen. `type` may be NULL. */
typedef struct {
    uint64_t count;
    uint32_t packet;
    const WhyUtraceType *type;
} WhyUtraceTally;

typedef struct {
    WhyUtraceWalkEnd end;
    uint32_t last_packet;
    /* For WHY_WALK_UNDECLARED. */
    uint32_t uid;
    /* The malformed items that could be stepped over. */
    WhyUtraceTally skipped;
} WhyUtraceWalked;

/* Also stores a serial in each of the stream's packets, for why_utrace_unwrap_serials(). */
WhyUtraceWalked why_utrace_walk(WhyUtraceFile *file, const WhyUtraceTypes *types, uint32_t stream,
                                const WhyUtraceVisitor *visitor, void *data);

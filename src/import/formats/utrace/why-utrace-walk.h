/* Splits one stream into events. It unpacks a packet at a time, so that the bytes stay in a core's
 * cache. Different streams can be walked at once. */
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

/* Each may be NULL, and stops the walk by returning false. What they are given lasts for the
 * call. */
typedef struct {
    bool (*packet)(void *data, uint32_t packet);
    bool (*declaration)(void *data, WhySpan declaration, uint32_t packet);
    bool (*marker)(void *data, const WhyUtraceMarker *marker);
    bool (*event)(void *data, const WhyUtraceEvent *event);
} WhyUtraceVisitor;

typedef enum {
    WHY_WALK_WHOLE,
    /* By the visitor, or for want of memory. */
    WHY_WALK_STOPPED,
    WHY_WALK_CUT,
    WHY_WALK_CORRUPT_PACKET,
    /* A thread's events carry no length, so nothing after this one can be found. */
    WHY_WALK_UNDECLARED,
} WhyUtraceWalkEnd;

typedef struct {
    WhyUtraceWalkEnd end;
    uint32_t last_packet;
    /* The undeclared one. */
    uint32_t uid;
    /* Malformed pieces that could be stepped over. */
    uint64_t skipped;
    uint32_t first_skipped_packet;
} WhyUtraceWalked;

/* Notes a serial in each of the stream's packets. */
WhyUtraceWalked why_utrace_walk(WhyUtraceFile *file, const WhyUtraceTypes *types, uint32_t stream,
                                const WhyUtraceVisitor *visitor, void *data);

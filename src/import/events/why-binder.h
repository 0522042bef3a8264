/* Binder, by which Android's processes call each other. The kernel traces each transaction where it
 * is sent and where it is received, and a reply is a transaction of its own:
 *
 *     caller   call . . . . . waits . . . . . . .    received
 *     server        received [does the work] reply
 *
 * Each end becomes an instant, and a flow joins the two. False means that memory was refused. */
#pragma once

#include "why-builder.h"

typedef enum __attribute__((packed)) {
    WHY_BINDER_CALL,
    /* A call whose sender goes on at once. */
    WHY_BINDER_ONE_WAY,
    WHY_BINDER_REPLY,
    WHY_BINDER_RECEIVED,
} WhyBinderRole;

/* The role of a sent transaction, from the kernel's fields of these names. */
static inline WhyBinderRole why_binder_role(bool reply, uint64_t flags)
{
    const uint64_t one_way = 1;
    return reply ? WHY_BINDER_REPLY : flags & one_way ? WHY_BINDER_ONE_WAY : WHY_BINDER_CALL;
}

/* Initialize it with zeroes. */
typedef WHY_COLUMN(struct WhyBinderEnd) WhyBinderEnds;

/* Ends may come in any order. `memory` owns the column. */
bool why_binder_add_end(WhyBuilder *builder, WhyMemory *memory, WhyBinderEnds *ends,
                        const WhyEvent *event, uint64_t transaction, WhyBinderRole role);
/* After the last end: makes each caller wait for the thread that replies. */
bool why_binder_add_waits(WhyBuilder *builder, WhyMemory *memory, WhyBinderEnds *ends);

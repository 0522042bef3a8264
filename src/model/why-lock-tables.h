/* Locks, and who held them when. A wait for one is a WhyWait. why-locks.h has the look-ups. */
#pragma once

#include "why-id.h"

typedef uint32_t WhyLockId;

/* A thread's time in a lock. Taking a lock again that it holds already makes no second hold. */
typedef struct {
    /* A start or an end that was not recorded is the capture's. */
    WhyRange range;
    WhyTrackId thread;
    /* Of the lock's holds up to this one, the one that ends last: [0] of all, and [1] of those that
     * are not shared, or WHY_NONE. They are rows of `holds`. */
    uint32_t ends_last[2];
    /* Other shared holds may overlap this one. */
    bool shared;
    bool unbegun;
    bool unfinished;
} WhyHold;

typedef struct {
    /* Unique in its process. */
    WhyId id;
    /* The first name that it was given; may be empty. */
    WhyStr name;
    /* A run of `holds`, ordered by start. */
    uint32_t first_hold;
    uint32_t hold_count;
} WhyLock;

typedef struct {
    WHY_COLUMN(WhyLock) list;
    WHY_COLUMN(WhyHold) holds;
} WhyLocks;

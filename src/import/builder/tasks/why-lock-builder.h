/* What readers tell the builder about locks, by the rules of why-builder.h. A capture either says
 * what each thread does with a lock, or has slices that say whom their thread waits for. */
#pragma once

#include "why-builder.h"

typedef enum __attribute__((packed)) {
    /* The thread asks for the lock. That makes a wait only if another thread then holds it. */
    WHY_LOCK_WAIT,
    /* This ends the thread's wait, and every other hold that cannot overlap the new one. */
    WHY_LOCK_ACQUIRED,
    /* The thread's wait ends without the lock. */
    WHY_LOCK_ABANDONED,
    /* If this is the thread's first event on the lock, it has held it from the start. */
    WHY_LOCK_RELEASED,
} WhyLockAction;

/* Events of the same lock and time take effect in the order given. */
typedef struct {
    WhyTimePoint point;
    /* The lock's id is unique in the process. */
    WhyGroupId process;
    WhyId lock;
    /* Empty keeps the lock's name as it is. */
    WhyStr name;
    WhyLockAction action;
    bool shared;
} WhyLockEvent;

bool why_builder_add_lock_event(WhyBuilder *builder, const WhyLockEvent *event);

/* Says that the thread's slices with this label are waits for a lock, which `holder` has when they
 * begin. `holder` may be WHY_NONE, and is ignored if it turns out to be in another process. Such
 * slices inside one another make one wait, with the outer's name and the inner's holder. */
bool why_builder_describe_lock_slices(WhyBuilder *builder, WhyTrackId thread, WhyLabelId label,
                                      WhyStr name, WhyTrackId holder);

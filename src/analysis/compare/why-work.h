/* What ran on all threads and queues of a capture, by name, whether on a critical path or not: a
 * task's running time, a slice's while it is the deepest, and a sampled function's while it answers
 * for the stack. Waits and sleeps are left out. */
#pragma once

#include "why-shared-names.h"

/* Each gives false to stop. */
typedef struct {
    /* The name ran during the range, for this share of it. */
    bool (*ran)(void *data, WhySharedId name, WhyRange range, double share);
    /* A slice, task or sampled call has the name. May be NULL. */
    bool (*called)(void *data, WhySharedId name, WhySliceId slice);
    void *data;
} WhyWorkVisitor;

/* False when it is stopped, cancelled or refused memory. */
bool why_work_visit(WhySharedNames *names, WhySide side, const WhyWorkVisitor *visitor,
                    GCancellable *cancellable);

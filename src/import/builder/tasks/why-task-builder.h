/* What readers tell the builder about tasks and waits, by the rules of why-builder.h. Waits for the
 * GPU are in why-gpu-builder.h. */
#pragma once

#include "why-builder.h"

/* What a task's creation or launch says about it. A field that is zero changes nothing. */
typedef struct {
    WhyStr name;
    uint64_t size;
    /* Whether only one named thread may run the task, and that thread's name if it is known. */
    bool pinned;
    WhyStr target;
    bool untracked;
} WhyTaskFacts;

/* Says when and where a task reached a stage of its life. `facts` may be NULL. */
bool why_builder_stamp_task(WhyBuilder *builder, WhyId task, WhyStamp stamp, WhyTimePoint point,
                            const WhyTaskFacts *facts);
/* Makes `on` a prerequisite of `task`; or nested in it, if `task` started before `point`. */
bool why_builder_add_dependency(WhyBuilder *builder, WhyId task, WhyId on, WhyTimePoint point);

bool why_builder_begin_wait(WhyBuilder *builder, WhyTimePoint point);
/* Adds a task to those that the wait begun last is for. */
bool why_builder_await_task(WhyBuilder *builder, WhyId task);
/* Says that the wait begun last is for a lock whose holds are not recorded (for those that are, see
 * why-lock-builder.h). `holder` has it when the wait begins, and may be WHY_NONE. */
bool why_builder_await_lock(WhyBuilder *builder, WhyStr name, WhyTrackId holder);
/* Ends the thread's innermost wait. */
bool why_builder_end_wait(WhyBuilder *builder, WhyTimePoint point);

/* A whole wait of one thread for another. */
typedef struct {
    WhyTrackId thread;
    WhyRange range;
    /* The other thread, and when it let this one go on. The thread may be of an earlier source (see
     * why_builder_get_offset()), or WHY_NONE if the capture does not say. With the time
     * WHY_TIME_NONE, scheduler data is asked first who ended the wait. */
    WhyTimePoint released_by;
    WhyAwaited awaits;
    /* The name of the lock, call or collective; may be empty. */
    WhyStr name;
    /* The capture does not state the wait: it follows from how its producer is known to work. */
    bool inferred;
} WhyThreadWait;

bool why_builder_add_wait(WhyBuilder *builder, const WhyThreadWait *wait);
/* Adds an inferred wait for the thread `other`, which is done at the range's end. */
bool why_builder_add_wait_for_thread(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                                     WhyTrackId other);
/* Adds a time in which a thread slept. It is inferred that `waker.thread`, which may be WHY_NONE,
 * ended the sleep by what it did at `waker.time`. */
bool why_builder_add_sleep(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                           WhyTimePoint waker);

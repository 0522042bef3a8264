/* What readers tell the builder about tasks and waits. Events may come in any order. The rules of
 * why-builder.h hold: times pass through why_builder_cover() first, and false means no memory. */
#pragma once

#include "why-builder.h"

/* Where and when something was recorded. */
typedef struct {
    WhyTrackId thread;
    WhyTime time;
} WhyTimePoint;

/* What a creation or launch says. Zeroes leave each as it is. */
typedef struct {
    WhyStr name;
    uint64_t size;
    /* For a named thread, and that thread's name if it is known. */
    bool pinned;
    WhyStr target;
    bool untracked;
} WhyTaskFacts;

/* `facts` may be NULL. */
bool why_builder_stamp_task(WhyBuilder *builder, WhyId task, WhyStamp stamp, WhyTimePoint moment,
                            const WhyTaskFacts *facts);
/* `on` is a prerequisite of `task`; or nested in it, if `task` had started strictly earlier. */
bool why_builder_add_dependency(WhyBuilder *builder, WhyId task, WhyId on, WhyTimePoint moment);

bool why_builder_begin_wait(WhyBuilder *builder, WhyTimePoint moment);
/* These say what the wait that was begun last is for. */
bool why_builder_await_task(WhyBuilder *builder, WhyId task);
bool why_builder_await_fence(WhyBuilder *builder, WhyTrackId queue, uint64_t value);
/* Ends the thread's innermost wait. */
bool why_builder_end_wait(WhyBuilder *builder, WhyTimePoint moment);
/* A whole wait of a thread's, for the work that ended on `queue` at `done`. */
bool why_builder_add_wait_for_work(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                                   WhyTrackId queue, WhyTime done, bool inferred);

/* An inferred wait for another thread, which is done at the range's end. */
bool why_builder_add_wait_for_thread(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                                     WhyTrackId other);

/* A stretch in which a thread slept. It is inferred that `waker` ended it by what it did at
 * `waker.time`; that thread may be WHY_NONE. */
bool why_builder_add_sleep(WhyBuilder *builder, WhyTrackId thread, WhyRange range,
                           WhyTimePoint waker);

/* Begins or ends a frame of a named series, or with WHY_STR_EMPTY, of the thread's own. Series are
 * in the order of their threads, but a process's named ones in that of their names. The first is
 * the default. */
bool why_builder_mark_frame(WhyBuilder *builder, WhyStr series, WhyTimePoint moment, bool begins);

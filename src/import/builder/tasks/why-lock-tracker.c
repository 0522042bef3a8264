/* Turns threads' events on locks into holds, and into the waits that some hold was in the way of.
 */
#include "why-task-tracker.h"

#include "why-lock-builder.h"
#include "why-locks.h"
#include "why-staging.h"

typedef struct {
    WhyTime time;
    WhyLockId lock;
    WhyTrackId thread;
    WhyStr name;
    WhyLockAction action;
    bool shared;
} StagedEvent;

typedef struct WhyLockTracker {
    WHY_COLUMN(StagedEvent) events;
    /* An id's value is numbered, then that with the id's form, and then that with the process. */
    WhyMap values;
    WhyMap ids;
    WhyMap lock_of_id;
} WhyLockTracker;

bool why_builder_add_lock_event(WhyBuilder *builder, const WhyLockEvent *event)
{
    WhyLockTracker *tracker = why_builder_ensure(builder, builder->trackers.locks);
    if (!tracker || event->point.thread == WHY_NONE || event->name == WHY_NONE)
        return false;
    WhyMemory *memory = builder->scratch;
    const uint32_t value = why_map_number(memory, &tracker->values, event->lock.value);
    const uint32_t id = why_map_number(memory, &tracker->ids, why_pair(value, event->lock.form));
    uint32_t *slot = why_map_slot(memory, &tracker->lock_of_id, why_pair(id, event->process));
    const StagedEvent staged = {.time = event->point.time + builder->offset,
                                .lock = why_column_intern(builder->memory,
                                                          &builder->capture->locks.list, slot,
                                                          (WhyLock){.id = event->lock}),
                                .thread = event->point.thread,
                                .name = event->name,
                                .action = event->action,
                                .shared = event->shared};
    return value != WHY_NONE && id != WHY_NONE && staged.lock != WHY_NONE &&
           why_column_push(memory, &tracker->events, staged);
}

static inline bool comes_first(const StagedEvent *a, const StagedEvent *b, const void *context)
{
    return a->lock != b->lock ? a->lock < b->lock : a->time < b->time;
}

WHY_DEFINE_SORT(sort_events, StagedEvent, comes_first)

/* What a thread is doing with the lock whose events are being gone through. */
typedef struct {
    /* One more than the lock that the other fields are about, so that zeroes are about none. */
    uint32_t lock_number;
    /* Its latest hold or WHY_NONE, and how many times it has taken the lock in that hold. */
    uint32_t hold;
    uint32_t depth;
    /* Its open wait, as a row of the sweep's `waits`, or WHY_NONE. */
    uint32_t wait;
} LockUser;

typedef struct {
    WhyWait wait;
    bool got_lock;
} PossibleWait;

typedef struct {
    WhyBuilder *builder;
    /* By staged track. */
    LockUser *users;
    /* The rest is of one lock. The holds before `first_open` have all ended. */
    WhyStr name;
    uint32_t first_open;
    WHY_COLUMN(PossibleWait) waits;
} Sweep;

static WhyHold *find_open_hold(const Sweep *sweep, uint32_t row)
{
    WhyHold *hold = row == WHY_NONE ? NULL : &sweep->builder->capture->locks.holds.at[row];
    return hold && hold->unfinished ? hold : NULL;
}

static void end_hold(WhyHold *hold, WhyTime time)
{
    if (hold) {
        hold->range.end = time;
        hold->unfinished = false;
    }
}

static void begin_hold(Sweep *sweep, const StagedEvent *event, bool unbegun)
{
    WhyBuilder *builder = sweep->builder;
    WhyCapture *capture = builder->capture;
    const WhyHold hold = {.range = {unbegun ? 0 : event->time, capture->duration},
                          .thread = event->thread,
                          .shared = event->shared,
                          .unbegun = unbegun,
                          .unfinished = true};
    sweep->users[event->thread].hold = (uint32_t)capture->locks.holds.len;
    sweep->users[event->thread].depth = 1;
    builder->tracks.at[event->thread].referenced = true;
    why_builder_push(builder, builder->memory, &capture->locks.holds, hold);
}

/* A release may be stamped late, or be missing. So a new hold ends those that it excludes. */
static void acquire(Sweep *sweep, const StagedEvent *event)
{
    LockUser *user = &sweep->users[event->thread];
    const WhyHold *own = find_open_hold(sweep, user->hold);
    if (own && (event->shared || !own->shared)) {
        user->depth++;
        return;
    }
    const uint32_t len = (uint32_t)sweep->builder->capture->locks.holds.len;
    /* An open hold that is not shared is the last one. */
    WhyHold *last = len > sweep->first_open ? find_open_hold(sweep, len - 1) : NULL;
    if (last && !last->shared)
        end_hold(last, event->time);
    for (; !event->shared && sweep->first_open < len; sweep->first_open++)
        end_hold(find_open_hold(sweep, sweep->first_open), event->time);
    begin_hold(sweep, event, false);
}

static void begin_wait(Sweep *sweep, const StagedEvent *event)
{
    WhyWait wait = why_wait_tracker_blank(sweep->builder, event->thread);
    wait.range = (WhyRange){event->time, WHY_TIME_OPEN};
    wait.awaits = WHY_AWAITS_LOCK;
    wait.name = sweep->name;
    wait.lock = event->lock;
    wait.shared = event->shared;
    sweep->users[event->thread].wait = (uint32_t)sweep->waits.len;
    why_builder_push(sweep->builder, sweep->builder->scratch, &sweep->waits,
                     (PossibleWait){wait, false});
}

static void apply(Sweep *sweep, const StagedEvent *event)
{
    LockUser *user = &sweep->users[event->thread];
    if (event->name != WHY_STR_EMPTY)
        sweep->name = event->name;
    if (event->action == WHY_LOCK_RELEASED) {
        if (find_open_hold(sweep, user->hold) && --user->depth == 0)
            end_hold(find_open_hold(sweep, user->hold), event->time);
        return;
    }
    if (user->wait < sweep->waits.len) {
        PossibleWait *open = &sweep->waits.at[user->wait];
        open->wait.range.end = event->time;
        open->got_lock = event->action == WHY_LOCK_ACQUIRED;
        user->wait = WHY_NONE;
    }
    if (event->action == WHY_LOCK_WAIT)
        begin_wait(sweep, event);
    else if (event->action == WHY_LOCK_ACQUIRED)
        acquire(sweep, event);
}

/* Names the lock, and adds the holds that began before the recording. */
static void begin_lock(Sweep *sweep, WhyLock *lock, const StagedEvent *events, size_t len)
{
    WhyBuilder *builder = sweep->builder;
    lock->first_hold = sweep->first_open = (uint32_t)builder->capture->locks.holds.len;
    for (const StagedEvent *event = events; !builder->failed && event < events + len; event++) {
        if (lock->name == WHY_STR_EMPTY)
            lock->name = event->name;
        LockUser *user = &sweep->users[event->thread];
        if (user->lock_number == event->lock + 1)
            continue;
        *user = (LockUser){event->lock + 1, WHY_NONE, 0, WHY_NONE};
        if (event->action == WHY_LOCK_RELEASED)
            begin_hold(sweep, event, true);
    }
    sweep->name = lock->name;
    sweep->waits.len = 0;
}

static void index_holds(WhyCapture *capture, WhyLock *lock)
{
    WhyHold *holds = capture->locks.holds.at;
    lock->hold_count = (uint32_t)capture->locks.holds.len - lock->first_hold;
    uint32_t ends_last[2] = {WHY_NONE, WHY_NONE};
    for (uint32_t row = lock->first_hold; row < capture->locks.holds.len; row++) {
        for (int exclusive = 0; exclusive <= (holds[row].shared ? 0 : 1); exclusive++)
            if (ends_last[exclusive] == WHY_NONE ||
                holds[row].range.end >= holds[ends_last[exclusive]].range.end)
                ends_last[exclusive] = row;
        memcpy(holds[row].ends_last, ends_last, sizeof ends_last);
    }
}

/* A thread that got a lock which nobody held did not wait. If it did not get it, somebody must have
 * held it, even if the capture does not say who. */
static void keep_real_wait(WhyBuilder *builder, const PossibleWait *possible)
{
    WhyWait wait = possible->wait;
    const WhyHold *hold = why_wait_find_hold(builder->capture, &wait, wait.range.end);
    if (wait.range.start == wait.range.end || (!hold && possible->got_lock))
        return;
    if (hold) {
        wait.queue = hold->thread;
        wait.signalled = hold->unfinished ? WHY_TIME_NONE : hold->range.end;
    }
    why_builder_push(builder, builder->memory, &builder->capture->waits, wait);
}

void why_lock_tracker_resolve(WhyBuilder *builder)
{
    WhyLockTracker *tracker = builder->trackers.locks;
    if (!tracker)
        return;
    StagedEvent *events = tracker->events.at;
    const size_t len = tracker->events.len;
    Sweep sweep = {builder,
                   .users = why_memory_array(builder->scratch, LockUser, builder->tracks.len)};
    why_builder_check(builder, sweep.users && sort_events(builder->memory, events, len, NULL));
    for (size_t first = 0, end = 0; !builder->failed && first < len; first = end) {
        for (; end < len && events[end].lock == events[first].lock; end++)
            events[end].time -= builder->capture->origin;
        WhyLock *lock = &builder->capture->locks.list.at[events[first].lock];
        begin_lock(&sweep, lock, events + first, end - first);
        for (size_t i = first; !builder->failed && i < end; i++)
            apply(&sweep, &events[i]);
        index_holds(builder->capture, lock);
        for (size_t i = 0; !builder->failed && i < sweep.waits.len; i++)
            keep_real_wait(builder, &sweep.waits.at[i]);
    }
}

void why_lock_tracker_link(WhyBuilder *builder)
{
    WhyLocks *locks = &builder->capture->locks;
    for (size_t i = 0; i < locks->holds.len; i++)
        locks->holds.at[i].thread = why_builder_finished_track(builder, locks->holds.at[i].thread);
}

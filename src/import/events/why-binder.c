/* Implements why-binder.h: goes through the ends in time order, and pairs calls with replies. */
#include "why-binder.h"

#include "why-flow-builder.h"
#include "why-link-spaces.h"
#include "why-slice-builder.h"
#include "why-sort.h"
#include "why-task-builder.h"

typedef struct WhyBinderEnd {
    WhyTimePoint point;
    uint64_t transaction;
    WhyBinderRole role;
} End;

/* What a thread is in the middle of. */
typedef struct {
    bool is_calling;
    /* Unless this is WHY_TIME_NONE, the thread has done nothing since but wait. */
    WhyTime waits_since;
    /* The thread that took the call, or WHY_NONE. */
    WhyTrackId server;
} Caller;

static const Caller no_call = {false, WHY_TIME_NONE, WHY_NONE};

bool why_binder_add_end(WhyBuilder *builder, WhyMemory *memory, WhyBinderEnds *ends,
                        const WhyEvent *event, uint64_t transaction, WhyBinderRole role)
{
    const WhyLink link = {transaction, why_builder_space(builder, 0, WHY_SPACE_BINDER)};
    return why_builder_add_instant(builder, event, WHY_SCOPE_THREAD) &&
           why_builder_add_flow_point(builder, event, link,
                                      role == WHY_BINDER_RECEIVED ? WHY_FLOW_CONSUME
                                                                  : WHY_FLOW_PRODUCE) &&
           why_column_push(memory, ends, (End){{event->thread, event->time}, transaction, role});
}

static inline bool comes_earlier(const End *a, const End *b, const void *context)
{
    return a->point.time != b->point.time ? a->point.time < b->point.time : a->role < b->role;
}

WHY_DEFINE_SORT(sort_ends, End, comes_earlier)

static void note_sent(Caller *sender, const End *end)
{
    if (end->role == WHY_BINDER_CALL)
        *sender = (Caller){true, end->point.time, WHY_NONE};
    else
        sender->waits_since =
            end->role == WHY_BINDER_REPLY && sender->is_calling ? end->point.time : WHY_TIME_NONE;
}

/* A server may call back, which the waiting thread itself then serves. Any other transaction that
 * reaches a caller shows that its call failed, or that the reply was not recorded. */
static bool note_received(WhyBuilder *builder, Caller *callers, const End *sent,
                          WhyTimePoint received)
{
    Caller *receiver = &callers[received.thread];
    const bool is_callback =
        sent->role == WHY_BINDER_CALL && sent->point.thread == receiver->server;
    const bool ends_wait = (is_callback || sent->role == WHY_BINDER_REPLY) &&
                           receiver->waits_since != WHY_TIME_NONE &&
                           receiver->waits_since < sent->point.time;
    /* From the reply on the caller lacks only a CPU, which is for the scheduler's events to tell.
     */
    const WhyRange range = {receiver->waits_since, sent->point.time};
    if (sent->role == WHY_BINDER_CALL)
        callers[sent->point.thread].server = received.thread;
    if (is_callback)
        receiver->waits_since = WHY_TIME_NONE;
    else
        *receiver = no_call;
    return !ends_wait ||
           why_builder_add_wait(
               builder,
               &(WhyThreadWait){received.thread, range, sent->point, WHY_AWAITS_REPLY,
                                .name = why_builder_intern(builder, "binder transaction")});
}

bool why_binder_add_waits(WhyBuilder *builder, WhyMemory *memory, WhyBinderEnds *ends)
{
    if (ends->len == 0)
        return true;
    WhyTrackId threads = 0;
    for (size_t i = 0; i < ends->len; i++)
        threads = MAX(threads, ends->at[i].point.thread + 1);
    Caller *callers = why_memory_array(memory, Caller, threads);
    bool ok = callers && sort_ends(memory, ends->at, ends->len, NULL);
    for (WhyTrackId thread = 0; ok && thread < threads; thread++)
        callers[thread] = no_call;

    WhyMap end_of_transaction = {0};
    for (uint32_t i = 0; ok && i < ends->len; i++) {
        const End *end = &ends->at[i];
        const uint32_t sent = why_map_get(&end_of_transaction, end->transaction);
        if (end->role != WHY_BINDER_RECEIVED) {
            note_sent(&callers[end->point.thread], end);
            ok = why_map_set(memory, &end_of_transaction, end->transaction, i);
        } else if (sent != WHY_NONE) {
            ok = note_received(builder, callers, &ends->at[sent], end->point);
        } else {
            callers[end->point.thread] = no_call;
        }
    }
    return ok;
}

/* Finds which parts make one collective, and which rank arrived at it last.
 *
 * The parts of one name and group are taken together, as one list for each rank. All ranks are in a
 * collective at the same moment, so the lists' heads belong together if they overlap and have the
 * same sequence number. A head that is over before another begins has no peer, and is passed over.
 * So the ranks' recordings need not begin with the same step.
 *
 * Hosts' clocks differ. A collective ends on all ranks at about the same time, so the usual
 * difference between two ranks' ends is the skew of their clocks. The path cannot shift in time, so
 * it crosses only the waits that are long beside that skew. */
#include "why-collective-private.h"

#include "why-percentile.h"

/* Each round of matching visits every rank. Only made-up files hold more. */
#define MAX_RANKS 512
/* A wait is followed if it is this many times as long as what puts it in doubt. */
#define TIMES_THE_SKEW 10
#define TIMES_THE_GAP_BETWEEN_ENDS 2

/* What remains of one rank's parts, and how far its clock is ahead of the first rank's. */
typedef struct {
    WhyCollectivePart *head;
    const WhyCollectivePart *end;
    WhyTime skew;
} RankList;

static inline bool of_one_kind(const WhyCollectivePart *a, const WhyCollectivePart *b)
{
    return a->stated.name == b->stated.name && a->stated.group == b->stated.group;
}

static inline bool listed_earlier(const WhyCollectivePart *a, const WhyCollectivePart *b,
                                  const void *context)
{
    const WhyCollective *x = &a->stated;
    const WhyCollective *y = &b->stated;
    if (!of_one_kind(a, b))
        return why_pair(x->name, x->group) < why_pair(y->name, y->group);
    return x->rank != y->rank ? x->rank < y->rank : x->range.start < y->range.start;
}

WHY_DEFINE_SORT(sort_parts, WhyCollectivePart, listed_earlier)

static bool share_a_clock(const WhyBuilder *builder, const RankList *a, const RankList *b)
{
    const WhySource *sources = builder->capture->sources.at;
    const WhyStr host = sources[why_builder_source_of(builder, a->head->stated.track)].host;
    return host != WHY_STR_EMPTY &&
           host == sources[why_builder_source_of(builder, b->head->stated.track)].host;
}

/* Pairs the two ranks' parts by sequence number, or else in order if both have as many. With no
 * pairs, the clocks are taken to agree. */
static bool measure_skew(WhyMemory *memory, const RankList *first, RankList *rank)
{
    const WhyCollectivePart *a = first->head;
    const WhyCollectivePart *b = rank->head;
    const bool numbered = a->stated.sequence >= 0 && b->stated.sequence >= 0;
    if (!numbered && first->end - a != rank->end - b)
        return true;
    WhyTimes gaps = {0};
    for (; b < rank->end; b++) {
        if (numbered)
            a += WHY_BISECT(i, 0, (uint32_t)(first->end - a),
                            a[i].stated.sequence >= b->stated.sequence);
        if (a == first->end || (numbered && a->stated.sequence != b->stated.sequence))
            continue;
        if (!why_column_push(memory, &gaps, b->stated.range.end - a->stated.range.end))
            return false;
        a++;
    }
    rank->skew = gaps.len > 0 ? why_percentile(gaps.at, gaps.len, 50) : 0;
    why_column_clear(memory, &gaps);
    return true;
}

/* The range of a rank's head, by the first rank's clock. */
static WhyRange range_of(const RankList *rank)
{
    const WhyRange range = rank->head->stated.range;
    return (WhyRange){why_time_add_saturating(range.start, -rank->skew),
                      why_time_add_saturating(range.end, -rank->skew)};
}

static WhyTime distance(WhyTime a, WhyTime b)
{
    return why_time_add_saturating(MAX(a, b), -MIN(a, b));
}

/* Says that `last` held `rank` up, if that is sound. `count` ranks are known to have taken part. */
static void blame(const RankList *rank, const RankList *last, size_t count)
{
    const WhyRange own = range_of(rank);
    const WhyRange late = range_of(last);
    const WhyTime wait = distance(own.start, late.start);
    /* A rank that waited long itself may have waited for one that is not in the capture. */
    const bool may_be_blameless =
        count < rank->head->stated.size && distance(late.start, late.end) > wait;
    if (wait == 0 || may_be_blameless || distance(rank->skew, last->skew) > wait / TIMES_THE_SKEW ||
        distance(own.end, late.end) > wait / TIMES_THE_GAP_BETWEEN_ENDS)
        return;
    const WhyCollective *culprit = &last->head->stated;
    rank->head->last = (WhyTimePoint){culprit->track, culprit->range.start};
    rank->head->waited_until = rank->head->stated.range.start + wait;
}

static bool precedes(const RankList *rank, const RankList *last)
{
    const int64_t sequence = rank->head->stated.sequence;
    return range_of(rank).end < range_of(last).start ||
           (sequence >= 0 && sequence < last->head->stated.sequence);
}

/* Takes at least one head. False once a rank has no more. */
static bool match_heads(RankList *ranks, size_t count)
{
    RankList *last = ranks;
    for (RankList *rank = ranks; rank < ranks + count; rank++) {
        if (rank->head == rank->end)
            return false;
        last = range_of(rank).start > range_of(last).start ? rank : last;
    }
    for (RankList *rank = ranks; rank < ranks + count; rank++) {
        RankList *without_peer = precedes(rank, last) ? rank : precedes(last, rank) ? last : NULL;
        if (without_peer) {
            without_peer->head++;
            return true;
        }
    }
    for (size_t i = 0; i < count; i++)
        blame(&ranks[i], last, count);
    for (size_t i = 0; i < count; i++)
        ranks[i].head++;
    return true;
}

static bool match_ranks(WhyBuilder *builder, RankList *ranks, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (!share_a_clock(builder, ranks, &ranks[i]) &&
            !measure_skew(builder->scratch, ranks, &ranks[i]))
            return false;
    while (match_heads(ranks, count))
        if (g_cancellable_is_cancelled(builder->cancellable))
            return false;
    return true;
}

bool why_collectives_match(WhyBuilder *builder, WhyCollectivePart *parts, size_t len)
{
    WHY_COLUMN(RankList) ranks = {0};
    bool ok = sort_parts(builder->scratch, parts, len, NULL);
    for (size_t first = 0, i = 0; ok && i < len; i++) {
        const bool ends_kind = i + 1 == len || !of_one_kind(&parts[i], &parts[i + 1]);
        if (ends_kind || parts[i].stated.rank != parts[i + 1].stated.rank) {
            ok = why_column_push(builder->scratch, &ranks,
                                 (RankList){&parts[first], &parts[i + 1], 0});
            first = i + 1;
        }
        if (ok && ends_kind) {
            ok =
                ranks.len < 2 || ranks.len > MAX_RANKS || match_ranks(builder, ranks.at, ranks.len);
            ranks.len = 0;
        }
    }
    return ok;
}

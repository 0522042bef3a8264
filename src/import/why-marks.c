/* Matches begins with ends, for whatever comes as such pairs in any order. */
#include "why-builder-private.h"

#include "why-sort.h"

static inline bool owned_earlier(const WhyMark *a, const WhyMark *b, const void *context)
{
    return a->owner < b->owner;
}

WHY_DEFINE_SORT(sort_by_owner, WhyMark, owned_earlier)

static inline bool marked_earlier(const WhyMark *a, const WhyMark *b, const void *context)
{
    return a->time != b->time ? a->time < b->time
                              : a->subject == WHY_NONE && b->subject != WHY_NONE;
}

WHY_DEFINE_SORT(sort_by_time, WhyMark, marked_earlier)

/* Marks that came in time order keep their order within one tick. Otherwise that order says
 * nothing, and ends go first. */
static bool put_in_order(WhyMemory *memory, WhyMark *marks, size_t len)
{
    for (size_t i = 1; i < len; i++)
        if (marks[i].time < marks[i - 1].time)
            return sort_by_time(memory, marks, len, NULL);
    return true;
}

static bool pair_owner(WhyBuilder *builder, const WhyMark *marks, size_t len, WhyIndexes *open,
                       WhyMarkVisitor visit)
{
    const WhyTime origin = builder->capture->origin;
    /* Ends with nothing open, which a begin in the same tick may still claim. */
    size_t early_ends = 0;
    for (uint32_t i = 0; i < len; i++) {
        const bool begins = marks[i].subject != WHY_NONE;
        if (begins && !why_column_push(builder->memory, open, i))
            return false;
        early_ends += !begins;
        if (early_ends > 0 && open->len > 0) {
            const WhyMark *begin = &marks[open->at[--open->len]];
            early_ends--;
            if (!visit(builder, begin, (WhyRange){begin->time - origin, marks[i].time - origin}))
                return false;
        }
        for (; early_ends > 0 && (i + 1 == len || marks[i + 1].time > marks[i].time); early_ends--)
            why_tally_add(&builder->tallies[WHY_PROBLEM_LONE_MARK], marks[i].time);
    }
    while (open->len > 0) {
        const WhyMark *begin = &marks[open->at[--open->len]];
        why_tally_add(&builder->tallies[WHY_PROBLEM_LONE_MARK], begin->time);
        if (!visit(builder, begin, (WhyRange){begin->time - origin, WHY_TIME_OPEN}))
            return false;
    }
    return true;
}

bool why_marks_pair(WhyBuilder *builder, WhyMarks *marks, WhyMarkVisitor visit)
{
    WhyIndexes open = {0};
    bool ok = sort_by_owner(builder->memory, marks->at, marks->len, NULL);
    for (size_t first = 0, end; ok && first < marks->len; first = end) {
        for (end = first + 1; end < marks->len && marks->at[end].owner == marks->at[first].owner;)
            end++;
        ok = put_in_order(builder->memory, marks->at + first, end - first) &&
             pair_owner(builder, marks->at + first, end - first, &open, visit);
    }
    why_column_clear(builder->memory, &open);
    why_column_clear(builder->memory, marks);
    return ok;
}

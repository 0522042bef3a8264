#include "why-marks.h"

WHY_DEFINE_SORT_BY(sort_by_owner, WhyMark, owner)

static inline bool begins(const WhyMark *mark)
{
    return mark->subject != WHY_NONE;
}

static inline bool marked_earlier(const WhyMark *a, const WhyMark *b, const void *context)
{
    const bool *ends_first = context;
    return a->time != b->time ? a->time < b->time : *ends_first && !begins(a) && begins(b);
}

WHY_DEFINE_SORT(sort_by_time, WhyMark, marked_earlier)

/* Where a pair is open, moves an end before the begins of the same time. Pairs that alternate end
 * before the next begins, whichever of the two was recorded first. */
static void end_before_beginning(WhyMark *marks, size_t len)
{
    for (size_t first = 1; first < len; first++) {
        if (marks[first].time == marks[first - 1].time || !begins(&marks[first - 1]))
            continue;
        size_t end = first;
        while (end < len && marks[end].time == marks[first].time && begins(&marks[end]))
            end++;
        if (end == len || marks[end].time != marks[first].time)
            continue;
        const WhyMark moved = marks[end];
        memmove(&marks[first + 1], &marks[first], (end - first) * sizeof *marks);
        marks[first] = moved;
    }
}

static void pair_owner(WhyBuilder *builder, WhyMark *marks, size_t len, WhyMarkOrder order,
                       WhyIndexes *open, WhyMarkVisitor visit)
{
    /* Begins less ends, among the marks still to come. */
    int64_t surplus = 0;
    /* If marks came out of time order, their order within one tick means nothing either. */
    bool ends_first = false;
    for (size_t i = 0; i < len; i++) {
        surplus += begins(&marks[i]) ? 1 : -1;
        ends_first |= order == WHY_MARKS_NEST && i > 0 && marks[i].time < marks[i - 1].time;
    }
    why_builder_check(builder, sort_by_time(builder->memory, marks, len, &ends_first));
    if (order == WHY_MARKS_ALTERNATE)
        end_before_beginning(marks, len);

    const WhyTime origin = builder->capture->origin;
    /* Ends that found nothing open. A begin of the same tick may still pair with one. */
    size_t early_ends = 0;
    for (uint32_t i = 0; i < len; i++) {
        if (begins(&marks[i]))
            why_builder_push(builder, builder->scratch, open, i);
        early_ends += !begins(&marks[i]);
        /* A recording can start just as one pair ends and the next begins. That begin has a later
         * end of its own, and must not take the early one. */
        const bool has_own_end = !ends_first && begins(&marks[i]) &&
                                 (surplus <= 0 || (i + 1 < len && !begins(&marks[i + 1])));
        surplus -= begins(&marks[i]) ? 1 : -1;
        if (early_ends > 0 && open->len > 0 && !has_own_end) {
            const WhyMark *begin = &marks[open->at[--open->len]];
            early_ends--;
            visit(builder, begin, (WhyRange){begin->time - origin, marks[i].time - origin});
        }
        for (; early_ends > 0 && (i + 1 == len || marks[i + 1].time > marks[i].time); early_ends--)
            why_tally_add(&builder->tallies[WHY_PROBLEM_LONE_MARK], marks[i].time);
    }
    while (open->len > 0) {
        const WhyMark *begin = &marks[open->at[--open->len]];
        why_tally_add(&builder->tallies[WHY_PROBLEM_LONE_MARK], begin->time);
        visit(builder, begin, (WhyRange){begin->time - origin, WHY_TIME_OPEN});
    }
}

void why_marks_pair(WhyBuilder *builder, WhyMarks *marks, WhyMarkOrder order, WhyMarkVisitor visit)
{
    WhyIndexes open = {0};
    why_builder_check(builder, sort_by_owner(builder->memory, marks->at, marks->len, NULL));
    for (size_t first = 0, end = 0; first < marks->len; first = end) {
        while (end < marks->len && marks->at[end].owner == marks->at[first].owner)
            end++;
        pair_owner(builder, marks->at + first, end - first, order, &open, visit);
    }
}

/* Pairs begin marks with end marks, as why-marks.h explains. */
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

/* Frames often end in the same clock tick in which the next frame begins, and either mark may be
 * recorded first. If a pair is open at such a tick, this moves the end before the begins. */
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
    /* The number of begins minus the number of ends, among the marks not yet visited. */
    int64_t surplus = 0;
    /* If the marks were not recorded in time order, their order within one clock tick means nothing
     * either, and ends are sorted before begins. */
    bool ends_first = false;
    for (size_t i = 0; i < len; i++) {
        surplus += begins(&marks[i]) ? 1 : -1;
        ends_first |= order == WHY_MARKS_NEST && i > 0 && marks[i].time < marks[i - 1].time;
    }
    if (!why_builder_check(builder, sort_by_time(builder->memory, marks, len, &ends_first)))
        return;
    if (order == WHY_MARKS_ALTERNATE)
        end_before_beginning(marks, len);

    const WhyTime origin = builder->capture->origin;
    /* Ends of the current tick that have no begin yet. A begin of the same tick may still come. */
    size_t unpaired_ends = 0;
    for (uint32_t i = 0; i < len; i++) {
        if (begins(&marks[i]))
            why_builder_push(builder, builder->scratch, open, i);
        else
            unpaired_ends++;
        /* A recording can start just as one pair ends and the next begins. That begin has a later
         * end of its own, and must not be paired with the end that came before it. */
        const bool has_own_end = !ends_first && begins(&marks[i]) &&
                                 (surplus <= 0 || (i + 1 < len && !begins(&marks[i + 1])));
        surplus -= begins(&marks[i]) ? 1 : -1;
        if (unpaired_ends > 0 && open->len > 0 && !has_own_end) {
            const WhyMark *begin = &marks[open->at[--open->len]];
            unpaired_ends--;
            visit(builder, begin, (WhyRange){begin->time - origin, marks[i].time - origin});
        }
        for (; unpaired_ends > 0 && (i + 1 == len || marks[i + 1].time > marks[i].time);
             unpaired_ends--)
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
    for (size_t first = 0, end = 0; !builder->failed && first < marks->len; first = end) {
        while (end < marks->len && marks->at[end].owner == marks->at[first].owner)
            end++;
        pair_owner(builder, marks->at + first, end - first, order, &open, visit);
    }
}

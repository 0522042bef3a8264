#include "why-path-sums.h"

#include "why-sort.h"

static bool is_greater(const WhyPathSum *a, const WhyPathSum *b, const void *context)
{
    return a->time > b->time;
}

WHY_DEFINE_SORT(sort_sums, WhyPathSum, is_greater)

bool why_path_sum(WhyMemory *memory, const WhyCapture *capture, const WhyPath *path,
                  WhySumKind kind, WhyPathSums *sums)
{
    WhyMap names = {0};
    WhyMap rows = {0};
    bool ok = true;
    sums->len = 0;
    for (uint32_t segment = 0; ok && segment < path->segments.len; segment++) {
        const WhyInterval *interval = why_segment_interval(path, segment);
        const WhyName name = why_segment_name(capture, path, segment);
        const uint32_t owner =
            kind == WHY_SUM_BY_NAME
                ? why_map_number(memory, &names,
                                 why_pair(name.key, why_detail_key(capture, name.detail)))
            : kind == WHY_SUM_BY_TRACK ? interval->track
                                       : 0;
        const uint32_t row = why_map_number(
            memory, &rows, why_pair(owner, kind == WHY_SUM_BY_TRACK ? 0 : interval->state));
        ok = owner != WHY_NONE && row != WHY_NONE &&
             (row < sums->len || why_column_push(memory, sums, (WhyPathSum){0, segment}));
        if (!ok)
            break;
        sums->at[row].time += why_segment_duration(path, segment);
        if (why_segment_duration(path, segment) > why_segment_duration(path, sums->at[row].segment))
            sums->at[row].segment = segment;
    }
    why_map_clear(memory, &names);
    why_map_clear(memory, &rows);
    return ok && sort_sums(memory, sums->at, sums->len, NULL);
}

/* Builds the summaries of long rows and of counters, which why-summary.h explains. */
#include "why-summary.h"

#include "why-percentile.h"

/* Fewer items than this are cheap to paint one by one. */
#define MIN_FOLDED_LEN 512
/* A level's resolution is chosen so that GROUP_PERCENTILE percent of the runs of GROUP_LEN
 * neighbours fit in one fold. GROUP_SAMPLES such runs are measured. */
#define GROUP_LEN 5
#define GROUP_PERCENTILE 75
#define GROUP_SAMPLES 61

typedef struct {
    const WhySlices *slices;
    const WhyRow *row;
    /* The level being folded, or NULL when it is the row's own slices. */
    const WhyFoldLevel *level;
} FoldInput;

static inline WhyFold input_item(const FoldInput *finer, uint32_t index)
{
    if (finer->level)
        return finer->level->folds[index];
    const WhySliceId slice = finer->row->first + index;
    return (WhyFold){finer->slices->start[slice], finer->slices->end[slice], slice,
                     finer->slices->label[slice]};
}

static WhyTime choose_resolution(const FoldInput *finer, uint32_t len)
{
    WhyTime extents[GROUP_SAMPLES];
    for (uint32_t i = 0; i < GROUP_SAMPLES; i++) {
        const uint32_t first = (uint32_t)((uint64_t)i * (len - GROUP_LEN) / GROUP_SAMPLES);
        extents[i] = input_item(finer, first + GROUP_LEN - 1).end - input_item(finer, first).start;
    }
    const WhyTime finest = finer->level ? finer->level->resolution : 0;
    /* The resolution at least doubles, which bounds the number of levels whatever was sampled. */
    return MAX(why_percentile(extents, GROUP_SAMPLES, GROUP_PERCENTILE),
               why_time_add_saturating(finest, finest + 1));
}

static WhyFoldLevel *fold_level(WhyMemory *memory, const FoldInput *finer, uint32_t len)
{
    const WhyTime resolution = choose_resolution(finer, len);
    WHY_COLUMN(WhyFold) folds = {0};
    if (!why_column_reserve(memory, &folds, len / (GROUP_LEN - 1)))
        return NULL;
    for (uint32_t index = 0; index < len;) {
        WhyFold fold = input_item(finer, index);
        WhyTime longest = fold.end - fold.start;
        for (index++; index < len; index++) {
            const WhyFold next = input_item(finer, index);
            if (next.end - fold.start > resolution)
                break;
            const bool longer = next.end - next.start > longest;
            longest = longer ? next.end - next.start : longest;
            fold.label = longer ? next.label : fold.label;
            fold.end = next.end;
        }
        if (!why_column_push(memory, &folds, fold))
            return NULL;
    }
    WhyFoldLevel *level = why_memory_array(memory, WhyFoldLevel, 1);
    if (level)
        *level = (WhyFoldLevel){resolution, folds.at, (uint32_t)folds.len, NULL};
    return level;
}

bool why_summarize_row(WhyMemory *memory, const WhySlices *slices, WhyRow *row)
{
    FoldInput finer = {slices, row, NULL};
    const WhyFoldLevel **link = &row->summary;
    for (uint32_t len = row->len; len >= MIN_FOLDED_LEN; len = finer.level->len) {
        WhyFoldLevel *level = fold_level(memory, &finer, len);
        if (!level)
            return false;
        *link = finer.level = level;
        link = &level->coarser;
        if (level->resolution == INT64_MAX)
            break;
    }
    return true;
}

bool why_summarize_counter(WhyMemory *memory, WhyCounter *counter)
{
    const WhyCounterNode *finer = NULL;
    uint32_t finer_len = counter->len;
    do {
        const uint32_t len = (finer_len - 1) / WHY_COUNTER_FANOUT + 1;
        WhyCounterNode *nodes = why_memory_array(memory, WhyCounterNode, len);
        if (!nodes)
            return false;
        for (uint32_t i = 0; i < finer_len; i++) {
            const WhyCounterSample *sample = &counter->samples[i];
            const WhyCounterNode part =
                finer ? finer[i]
                      : (WhyCounterNode){sample->time, sample->value, sample->value, sample->value};
            WhyCounterNode *node = &nodes[i / WHY_COUNTER_FANOUT];
            if (i % WHY_COUNTER_FANOUT == 0)
                *node = part;
            *node = (WhyCounterNode){node->start, MIN(node->min, part.min),
                                     MAX(node->max, part.max), part.last};
        }
        finer = counter->levels[counter->level_count++] = nodes;
        finer_len = len;
    } while (finer_len > 1);
    counter->min = finer->min;
    counter->max = finer->max;
    return true;
}

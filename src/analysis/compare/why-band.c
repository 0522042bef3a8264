/* Ranks frames, and makes the trees of a band, for why-band.h. */
#include "why-band.h"

#include "why-alignment.h"
#include "why-path-tree.h"
#include "why-sort.h"

#include <math.h>

/* Spare time is not blamed if work makes up this share of the excess. */
#define LEAST_WORK 0.25
/* A frame has missed ticks if it is this near to a multiple of the other's length. */
#define NEAR_MULTIPLE 0.05

bool why_ranking_init(WhyRanking *ranking, WhyMemory *memory, const WhyTimeList times[WHY_SIDES])
{
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        WhyKeyed *keyed = why_memory_array(memory, WhyKeyed, times[side].len);
        ranking->times[side] = times[side];
        ranking->order[side] = why_memory_array(memory, uint32_t, times[side].len);
        if (!keyed || !ranking->order[side])
            return false;
        for (uint32_t i = 0; i < times[side].len; i++)
            keyed[i] = (WhyKeyed){times[side].at[i], i};
        if (!why_sort_keyed(memory, keyed, times[side].len, ranking->order[side]))
            return false;
    }
    return true;
}

static size_t last_opposite(const WhyRanking *ranking, WhySide side, size_t rank)
{
    return ((rank + 1) * ranking->times[why_other_side(side)].len - 1) / ranking->times[side].len;
}

WhyTime why_ranking_opposite(const WhyRanking *ranking, WhySide side, size_t rank)
{
    return why_ranking_at(ranking, why_other_side(side), last_opposite(ranking, side, rank));
}

bool why_band_init(WhyBand *band, WhyMemory *memory, const WhyRanking *ranking, WhySide slower)
{
    *band = (WhyBand){ranking, .slower = slower};
    for (WhySide side = 0; side < WHY_SIDES; side++)
        band->has[side] = why_memory_array(memory, bool, ranking->times[side].len);
    return band->has[WHY_OLD] && band->has[WHY_NEW];
}

static void add_rank(WhyBand *band, WhySide side, size_t rank)
{
    band->counts[side] += !band->has[side][rank];
    band->has[side][rank] = true;
}

void why_band_add(WhyBand *band, size_t rank)
{
    const WhyTimeList *times = band->ranking->times;
    const WhySide other = why_other_side(band->slower);
    add_rank(band, band->slower, rank);
    for (size_t opposite = rank * times[other].len / times[band->slower].len;
         opposite <= last_opposite(band->ranking, band->slower, rank); opposite++)
        add_rank(band, other, opposite);
}

double why_band_mean(const WhyBand *band, WhySide side, const WhyTime *times)
{
    double sum = 0;
    for (size_t rank = 0; rank < band->ranking->times[side].len; rank++)
        sum += band->has[side][rank] ? (double)times[band->ranking->order[side][rank]] : 0;
    return sum / MAX(band->counts[side], 1);
}

/* A wait for the next tick shrinks as work grows, or grows because the work missed a tick. It is
 * the cause only where the work is as before. */
static bool is_work_at_fault(const WhyBand *band, const WhySurvey *surveys)
{
    const WhySide slower = band->slower;
    const WhySide faster = why_other_side(slower);
    const double length = why_band_mean(band, slower, surveys[slower].durations);
    const double other_length = why_band_mean(band, faster, surveys[faster].durations);
    const double work = why_band_mean(band, slower, surveys[slower].busy_times) -
                        why_band_mean(band, faster, surveys[faster].busy_times);
    const double ticks = length / fmax(other_length, 1);
    return work > 0 && (work >= LEAST_WORK * (length - other_length) ||
                        (ticks > 1.5 && fabs(ticks - round(ticks)) < NEAR_MULTIPLE));
}

static WhyTree *new_tree(const WhyBand *band, WhySurveys *surveys, WhySide side)
{
    const WhySurvey *survey = &surveys->of[side];
    g_autoptr(WhyMemory) scratch = why_memory_new_child(surveys->names.memory);
    bool *chosen = why_memory_array(scratch, bool, survey->subjects.len);
    WhySubject *subjects = why_memory_array(scratch, WhySubject, band->counts[side]);
    if (!chosen || !subjects)
        return NULL;
    for (size_t rank = 0; rank < survey->subjects.len; rank++)
        chosen[band->ranking->order[side][rank]] = band->has[side][rank];
    size_t len = 0;
    for (size_t i = 0; i < survey->subjects.len; i++)
        if (chosen[i])
            subjects[len++] = survey->subjects.at[i];
    return len == survey->subjects.len ? why_tree_ref(survey->tree)
                                       : why_tree_new_of_subjects(survey->capture, subjects, len,
                                                                  surveys->cancellable, NULL);
}

WhyDiagnosis *why_band_diagnose(const WhyBand *band, WhySurveys *surveys)
{
    g_autoptr(WhyTree) old = new_tree(band, surveys, WHY_OLD);
    g_autoptr(WhyTree) new = old ? new_tree(band, surveys, WHY_NEW) : NULL;
    if (!new)
        return NULL;
    WhyTreeToAlign trees[WHY_SIDES] = {{old, NULL}, {new, NULL}};
    const bool is_of_work = is_work_at_fault(band, surveys->of);
    for (WhySide side = 0; is_of_work && side < WHY_SIDES; side++) {
        trees[side].left_out = why_surveys_mark_spare(surveys, side, trees[side].tree);
        if (!trees[side].left_out)
            return NULL;
    }
    WhyTree *aligned[WHY_SIDES];
    const bool is_aligned = why_align_trees(&surveys->names, trees, band->slower, aligned);
    g_autoptr(WhyTree) slower = aligned[band->slower];
    g_autoptr(WhyTree) faster = aligned[why_other_side(band->slower)];
    return is_aligned ? why_diagnosis_new_of_trees(slower, faster, surveys->cancellable, NULL)
                      : NULL;
}

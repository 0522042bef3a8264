/* Looks into a band's trees and frames, for why-attribution.h. */
#include "why-attribution.h"

/* These are percent of the excess: what queueing must hold, and what one name then must not. */
#define LEAST_QUEUED 25
#define ALL_IN_ONE 90
/* Other work on the machine spares no name that has this share of the time. */
#define TOO_MUCH_TO_SPARE 0.3
/* The longest wait in a queue is looked at in this many frames. */
#define PROBED_FRAMES 15

static WhyTime excess_of(const WhyDiagnosis *diagnosis)
{
    return why_tree_mean(diagnosis->tree, diagnosis->tree->time.all) -
           why_tree_mean(diagnosis->usual, diagnosis->usual->time.all);
}

static WhyTime usual_time_of(const WhyDiagnosis *diagnosis, const WhyLine *line)
{
    const WhyLine *usual = why_tree_find_line(diagnosis->usual, line->name, line->state);
    return usual ? why_tree_mean(diagnosis->usual, usual->time) : 0;
}

static WhyTime line_excess(const WhyDiagnosis *diagnosis, const WhyLine *line)
{
    return why_tree_mean(diagnosis->tree, line->time) - usual_time_of(diagnosis, line);
}

/* NULL for a tree without lines. */
static const WhyLine *find_top_line(const WhyDiagnosis *diagnosis)
{
    const WhyLine *top = NULL;
    for (size_t i = 0; i < diagnosis->tree->lines.len; i++) {
        const WhyLine *line = &diagnosis->tree->lines.at[i];
        if (!top || line_excess(diagnosis, line) > line_excess(diagnosis, top))
            top = line;
    }
    return top;
}

/* Whether a worker was free for most of the path's longest wait of a task for one. */
static bool has_free_worker(const WhyCapture *capture, const WhyPath *path)
{
    uint32_t longest = WHY_NONE;
    for (uint32_t i = 0; i < path->segments.len; i++) {
        const WhyInterval *interval = why_segment_interval(path, i);
        if (interval->state == WHY_PATH_QUEUED && interval->task != WHY_NONE &&
            (longest == WHY_NONE ||
             why_segment_duration(path, i) > why_segment_duration(path, longest)))
            longest = i;
    }
    if (longest == WHY_NONE)
        return false;
    const WhyOccupants pool = why_segment_find_occupants(capture, path, longest);
    /* A task that waits to go on after a wait of its own has a worker already. */
    return pool.workers == 0 ||
           (!pool.partial && pool.available - pool.busy > pool.available / pool.workers / 2);
}

bool why_attribution_find_crowding(const WhyDiagnosis *diagnosis, GCancellable *cancellable,
                                   bool *is_crowded)
{
    const WhyTree *tree = diagnosis->tree;
    const WhyTree *usual = diagnosis->usual;
    const WhyTime queued = why_tree_mean(tree, tree->time.of[WHY_PATH_QUEUED]) -
                           why_tree_mean(usual, usual->time.of[WHY_PATH_QUEUED]);
    const WhyLine *top = find_top_line(diagnosis);
    *is_crowded = false;
    if (!top || !why_holds_percent(queued, excess_of(diagnosis), LEAST_QUEUED))
        return true;
    WhyTime grown = 0;
    for (size_t i = 0; i < tree->lines.len; i++)
        grown = why_time_add_saturating(grown, MAX(line_excess(diagnosis, &tree->lines.at[i]), 0));
    if (why_holds_percent(line_excess(diagnosis, top), grown, ALL_IN_ONE))
        return true;

    g_autoptr(WhyPath) path = why_path_new();
    const size_t probes = MIN(tree->subjects.len, PROBED_FRAMES);
    size_t with_free_worker = 0;
    for (size_t i = 0; i < probes; i++) {
        const WhySubject frame = tree->subjects.at[(2 * i + 1) * tree->subjects.len / probes / 2];
        if (!why_path_find(path, tree->capture, frame, cancellable, NULL))
            return false;
        with_free_worker += has_free_worker(tree->capture, path);
    }
    *is_crowded = 3 * with_free_worker >= probes;
    return true;
}

static double usual_length(const WhyDiagnosis *diagnosis)
{
    return (double)MAX(why_tree_mean(diagnosis->usual, diagnosis->usual->time.all), 1);
}

bool why_attribution_is_even(const WhyDiagnosis *diagnosis)
{
    const double excess = (double)excess_of(diagnosis);
    double astray = 0;
    double largest = 0;
    for (size_t i = 0; i < diagnosis->tree->lines.len; i++) {
        const WhyLine *line = &diagnosis->tree->lines.at[i];
        const double share = (double)usual_time_of(diagnosis, line) / usual_length(diagnosis);
        astray += MAX((double)line_excess(diagnosis, line) - share * excess, 0);
        largest = MAX(largest, share);
    }
    return 1 - largest >= TOO_MUCH_TO_SPARE && astray < (1 - WHY_NEARLY_ALL) * excess;
}

/* Whether half the excess is in names that have twice their share of it. */
static bool is_pointed(const WhyDiagnosis *diagnosis)
{
    const double excess = (double)excess_of(diagnosis);
    const double usual = usual_length(diagnosis);
    double beyond_share = 0;
    for (size_t i = 0; i < diagnosis->tree->lines.len; i++) {
        const WhyLine *line = &diagnosis->tree->lines.at[i];
        const double own = (double)line_excess(diagnosis, line);
        if (own > 2 * excess * (double)usual_time_of(diagnosis, line) / usual)
            beyond_share += own;
    }
    return 2 * beyond_share >= excess;
}

bool why_attribution_find_recurrence(const WhyBand *band, const WhyDiagnosis *diagnosis,
                                     WhySurveys *surveys, WhyRecurrence *recurrence)
{
    const WhyLine *top = find_top_line(diagnosis);
    *recurrence = (WhyRecurrence){.is_pointed = is_pointed(diagnosis)};
    if (!top || line_excess(diagnosis, top) <= 0)
        return true;
    recurrence->share_of_excess =
        (double)line_excess(diagnosis, top) / (double)MAX(excess_of(diagnosis), 1);
    recurrence->share_of_time = (double)usual_time_of(diagnosis, top) / usual_length(diagnosis);
    recurrence->is_pointed |= recurrence->share_of_excess >= WHY_NEARLY_ALL &&
                              1 - recurrence->share_of_time >= TOO_MUCH_TO_SPARE;
    const WhySharedId name = why_shared_names_add(&surveys->names, band->slower, top->name);
    const WhyTime *times[WHY_SIDES];
    double halfway = 0;
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        times[side] = why_surveys_times_inside(surveys, side, name, top->state);
        if (name == WHY_NONE || !times[side])
            return false;
        halfway += why_band_mean(band, side, times[side]) / 2;
    }
    for (WhySide side = 0; side < WHY_SIDES; side++)
        for (size_t i = 0; i < surveys->of[side].subjects.len; i++)
            recurrence->hits[side] += (double)times[side][i] > halfway;
    const WhySide slower = band->slower;
    /* The band's few faster frames may happen to have the name off their paths. */
    const WhySurvey *faster = &surveys->of[why_other_side(slower)];
    double sum = 0;
    for (size_t i = 0; i < faster->subjects.len; i++)
        sum += (double)times[why_other_side(slower)][i];
    recurrence->share_of_time =
        MAX(recurrence->share_of_time, sum / (double)MAX(faster->tree->time.all, 1));
    for (size_t rank = 0; rank < surveys->of[slower].subjects.len; rank++)
        recurrence->band_hits +=
            band->has[slower][rank] &&
            (double)times[slower][band->ranking->order[slower][rank]] > halfway;
    return true;
}

/* Finds the hitches of a series and groups them by cause, for why-hitches.h. */
#include "why-hitches.h"

#include "why-percentile.h"
#include "why-sort.h"

/* A hitch is further above the median than this many median deviations from it, so that frames
 * which merely vary a lot are not all hitches. */
#define DEVIATIONS 4
/* A frame joins one of this many earlier groups if that group's cause holds JOINS_AT percent of its
 * excess. */
#define JOINABLE_GROUPS 16
#define JOINS_AT 40
#define LEAST_FOR_PERIOD 4
/* Frames that overlap, or lie in one deep stack, visit the same slices again. So the segments and
 * nodes of all examined frames are kept in proportion to the capture. */
#define LEAST_WORK 250000
#define WORK_PER_SLICE 16

/* With a budget it is a fifth above that, because frames that keep pace still jitter. */
static WhyTime find_threshold(WhyTime typical, WhyTime budget)
{
    if (budget == 0)
        return why_time_add_saturating(typical, typical / 2);
    return MAX(why_time_add_saturating(budget, budget / 5),
               why_time_add_saturating(typical, typical / 4));
}

static WhyTime expected_duration(const WhyFrameSeries *series, const WhyUsual *usual,
                                 uint32_t frame)
{
    return why_tree_duration(why_usual_get_tree_at(usual, series, frame));
}

/* The median distance of frames from what is expected of them. -1 when memory is refused. */
static WhyTime find_deviation(WhyMemory *memory, const WhyFrameSeries *series,
                              const WhyUsual *usual)
{
    WhyTime *distances = why_memory_array(memory, WhyTime, series->len);
    for (uint32_t i = 0; distances && i < series->len; i++)
        distances[i] =
            ABS(why_frame_duration(&series->frames[i]) - expected_duration(series, usual, i));
    const WhyTime median = distances ? why_percentile(distances, series->len, 50) : -1;
    why_memory_release(memory, distances);
    return median;
}

static bool list_slow_frames(WhyHitches *hitches, const WhyFrameSeries *series,
                             const WhyUsual *usual, WhyTime budget)
{
    const WhyTime deviation = budget > 0 ? 0 : find_deviation(hitches->memory, series, usual);
    const WhyTime noise = MIN(deviation, INT64_MAX / 2 / DEVIATIONS) * DEVIATIONS;
    hitches->threshold = INT64_MAX;
    for (uint32_t frame = 0; deviation >= 0 && frame < series->len; frame++) {
        const WhyTime expected = expected_duration(series, usual, frame);
        const WhyTime duration = why_frame_duration(&series->frames[frame]);
        const WhyTime threshold =
            MAX(find_threshold(expected, budget), why_time_add_saturating(expected, noise));
        /* A frame may have been given more time than most. */
        const bool is_in_own_budget =
            budget == series->budget && duration <= series->frames[frame].budget;
        hitches->threshold = MIN(hitches->threshold, threshold);
        if (duration > threshold && !is_in_own_budget && series->len > 2 &&
            !why_column_push(hitches->memory, &hitches->list,
                             (WhyHitch){frame, WHY_NONE, duration - expected, 0}))
            return false;
    }
    return deviation >= 0;
}

typedef struct {
    WhyHitches *hitches;
    const WhyTree *usual;
    WhyTree *tree;
    WhyMap number_of_name;
    WhyMap group_of_cause;
} Grouping;

/* A call is one cause whether it runs or blocks. That it is queued or preempted is another's doing,
 * and a whole thread has as many causes as states. */
static bool is_told_by_state(const WhyHitchGroup *group)
{
    return group->state == WHY_PATH_QUEUED || group->state == WHY_PATH_PREEMPTED ||
           group->name.detail == WHY_NONE;
}

/* The number of the group for a frame's cause, which is added if it is new. */
static uint32_t find_group(Grouping *grouping, const WhyContrast *contrast, uint32_t frame)
{
    WhyHitches *hitches = grouping->hitches;
    const WhyBlame blame = why_blame(contrast).blames[0];
    const WhyNode *node = blame.node == WHY_NONE ? NULL : &contrast->tree->nodes.at[blame.node];
    const WhyHitchGroup own = {node ? node->name : (WhyNodeName){WHY_NONE, WHY_NONE}, blame.state,
                               .worst = frame};
    const uint32_t name = why_map_number(hitches->memory, &grouping->number_of_name,
                                         why_pair(own.name.key, own.name.detail));
    uint32_t *group =
        name == WHY_NONE
            ? NULL
            : why_map_slot(hitches->memory, &grouping->group_of_cause,
                           why_pair(name, is_told_by_state(&own) ? own.state : WHY_PATH_STATES));
    if (!group || *group != WHY_NONE)
        return group ? *group : WHY_NONE;

    /* Chance decides whether a cause or a call just inside it is blamed. A caller that usual frames
     * have too takes no frames in, as it may hold any cause. */
    for (uint32_t i = 0; node && i < MIN(hitches->groups.len, JOINABLE_GROUPS); i++) {
        const WhyHitchGroup *other = &hitches->groups.at[i];
        const WhyTotal *total = why_tree_find_total(contrast->tree, other->name);
        const WhyTime own_time = contrast->tree->totals.at[node->total].time.all;
        if (total && !is_told_by_state(other) && !is_told_by_state(&own) &&
            why_holds_percent(why_contrast_name_excess(contrast, other->name, WHY_PATH_STATES),
                              contrast->excess, JOINS_AT) &&
            why_holds_percent(why_contrast_name_excess(contrast, other->name, WHY_PATH_STATES),
                              total->time.all, 90) &&
            (total->time.all <= own_time || !why_tree_find_total(grouping->usual, other->name)))
            return i;
    }
    *group = (uint32_t)hitches->groups.len;
    return why_column_push(hitches->memory, &hitches->groups, own) ? *group : WHY_NONE;
}

static bool add_to_group(Grouping *grouping, const WhyPath *path, WhyHitch *hitch)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_child(grouping->hitches->memory);
    WhyContrast contrast;
    if (!why_tree_set_path(grouping->tree, path) ||
        !why_contrast_init(&contrast, scratch, grouping->tree, grouping->usual) ||
        (hitch->group = find_group(grouping, &contrast, hitch->frame)) == WHY_NONE)
        return false;
    WhyHitchGroup *group = &grouping->hitches->groups.at[hitch->group];
    hitch->extra = why_contrast_name_excess(
        &contrast, group->name, is_told_by_state(group) ? group->state : WHY_PATH_STATES);
    group->count++;
    group->lost = why_time_add_saturating(group->lost, hitch->lost);
    group->extra = why_time_add_saturating(group->extra, hitch->extra);
    return true;
}

/* Once it is begun, that group is the last. */
static bool add_to_unexamined(WhyHitches *hitches, WhyHitch *hitch)
{
    const WhyHitchGroup added = {
        {WHY_NONE, WHY_NONE}, .worst = hitch->frame, .is_unexamined = true};
    if (!hitches->groups.at[hitches->groups.len - 1].is_unexamined &&
        !why_column_push(hitches->memory, &hitches->groups, added))
        return false;
    hitch->group = (uint32_t)hitches->groups.len - 1;
    WhyHitchGroup *group = &hitches->groups.at[hitch->group];
    group->count++;
    group->lost = why_time_add_saturating(group->lost, hitch->lost);
    return true;
}

static size_t measure_work(const WhyPath *path, const WhyTree *tree)
{
    uint32_t depth = 0;
    for (size_t i = 0; i < path->intervals.len; i++)
        depth = MAX(depth, path->intervals.at[i].last_row);
    return path->segments.len + tree->nodes.len + depth;
}

static bool hitch_lost_more(const WhyHitch *a, const WhyHitch *b, const void *context)
{
    return a->lost > b->lost;
}

static bool is_earlier_in_group(const WhyHitch *a, const WhyHitch *b, const void *context)
{
    return a->group != b->group ? a->group < b->group : a->frame < b->frame;
}

static bool group_lost_more(const WhyHitchGroup *a, const WhyHitchGroup *b, const void *context)
{
    return a->lost > b->lost;
}

WHY_DEFINE_SORT(sort_worst_first, WhyHitch, hitch_lost_more)
WHY_DEFINE_SORT(sort_by_group, WhyHitch, is_earlier_in_group)
WHY_DEFINE_SORT(sort_groups, WhyHitchGroup, group_lost_more)

static bool order_groups(WhyHitches *hitches)
{
    for (size_t i = 1; i < hitches->groups.len; i++)
        hitches->groups.at[i].first =
            hitches->groups.at[i - 1].first + hitches->groups.at[i - 1].count;
    if (!sort_by_group(hitches->memory, hitches->list.at, hitches->list.len, NULL) ||
        !sort_groups(hitches->memory, hitches->groups.at, hitches->groups.len, NULL))
        return false;
    for (uint32_t i = 0; i < hitches->groups.len; i++)
        for (uint32_t k = 0; k < hitches->groups.at[i].count; k++)
            hitches->list.at[hitches->groups.at[i].first + k].group = i;
    return true;
}

WhyHitches *why_hitches_new(const WhyCapture *capture, const WhyFrameSeries *series,
                            const WhyUsual *usual, WhyTime budget, GCancellable *cancellable,
                            GError **error)
{
    g_autoptr(WhyHitches) hitches = why_result_new(sizeof(WhyHitches));
    g_autoptr(WhyPath) path = why_path_new();
    g_autoptr(WhyTree) tree = why_tree_new(capture);
    Grouping grouping = {hitches, .tree = tree};
    size_t work_left =
        LEAST_WORK + WORK_PER_SLICE * ((size_t)capture->slices.len + capture->tasks.list.len);
    /* The worst frames come first, so that each group is named after its worst. */
    bool ok = list_slow_frames(hitches, series, usual, budget > 0 ? budget : usual->pace) &&
              sort_worst_first(hitches->memory, hitches->list.at, hitches->list.len, NULL);
    for (size_t i = 0; ok && i < hitches->list.len; i++) {
        WhyHitch *hitch = &hitches->list.at[i];
        if (work_left == 0) {
            ok = add_to_unexamined(hitches, hitch);
            continue;
        }
        if (!why_path_find(path, capture, why_subject_of_frame(&series->frames[hitch->frame]),
                           cancellable, error))
            return NULL;
        grouping.usual = why_usual_get_tree_at(usual, series, hitch->frame);
        ok = add_to_group(&grouping, path, hitch);
        work_left -= MIN(work_left, measure_work(path, tree));
    }
    if (ok && order_groups(hitches))
        return g_steal_pointer(&hitches);
    why_memory_explain_failure(hitches->memory, cancellable, error);
    return NULL;
}

uint32_t why_hitch_group_find_period(const WhyHitches *hitches, const WhyHitchGroup *group)
{
    if (group->count < LEAST_FOR_PERIOD)
        return 0;
    const WhyHitch *list = &hitches->list.at[group->first];
    const uint32_t gaps = group->count - 1;
    const uint32_t period = (list[gaps].frame - list[0].frame + gaps / 2) / gaps;
    for (uint32_t i = 0; i < gaps; i++)
        if (ABS((int64_t)list[i + 1].frame - list[i].frame - period) > (period + 2) / 10)
            return 0;
    return period;
}

/* Finds the hitches of a series and groups them by cause, for why-hitches.h. */
#include "why-hitches.h"

#include "why-sort.h"

/* A frame joins one of this many earlier groups if that group's cause holds JOINS_AT percent of its
 * excess. */
#define JOINABLE_GROUPS 16
#define JOINS_AT 40
#define LEAST_FOR_PERIOD 4
#define LEAST_WORK 250000
#define WORK_PER_SLICE 16

static bool list_slow_frames(WhyHitches *hitches, const WhyFrameSeries *series, const WhyNorm *norm,
                             WhyTime budget)
{
    hitches->threshold = INT64_MAX;
    for (uint32_t frame = 0; frame < series->len; frame++) {
        const WhyTime lost =
            why_frame_duration(&series->frames[frame]) - why_norm_get_duration(norm, series, frame);
        hitches->threshold =
            MIN(hitches->threshold, why_norm_get_threshold(norm, series, budget, frame));
        if (why_norm_judge(norm, series, budget, frame) >= WHY_HITCH &&
            !why_column_push(hitches->memory, &hitches->list, (WhyHitch){frame, WHY_NONE, lost, 0}))
            return false;
    }
    return true;
}

typedef struct {
    WhyHitches *hitches;
    const WhyTree *usual;
    WhyTree *tree;
    WhyMap number_of_name;
    WhyMap group_of_cause;
} Grouping;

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
    uint32_t *group = name == WHY_NONE
                          ? NULL
                          : why_map_slot(hitches->memory, &grouping->group_of_cause,
                                         why_pair(name, why_hitch_group_is_told_by_state(&own)
                                                            ? own.state
                                                            : WHY_PATH_STATES));
    if (!group || *group != WHY_NONE)
        return group ? *group : WHY_NONE;

    /* Chance decides whether a cause or a call just inside it is blamed. A caller that usual frames
     * have too takes no frames in, as it may hold any cause. */
    for (uint32_t i = 0; node && i < MIN(hitches->groups.len, JOINABLE_GROUPS); i++) {
        const WhyHitchGroup *other = &hitches->groups.at[i];
        const WhyTotal *total = why_tree_find_total(contrast->tree, other->name);
        const WhyTime own_time = contrast->tree->totals.at[node->total].time.all;
        if (total && !why_hitch_group_is_told_by_state(other) &&
            !why_hitch_group_is_told_by_state(&own) &&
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

/* The source of the leaf inside a name that has most time, or WHY_NONE. */
static uint32_t find_source(const WhyTree *tree, const bool *inside)
{
    const WhyLeaf *largest = NULL;
    for (size_t i = 0; i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        if (inside[leaf->node] && (!largest || leaf->time > largest->time))
            largest = leaf;
    }
    return largest ? why_track_source(tree->capture, largest->longest.track) : WHY_NONE;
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
    const bool *inside = why_tree_mark_inside(scratch, grouping->tree, group->name);
    if (!inside)
        return false;
    const uint32_t source = find_source(grouping->tree, inside);
    group->source = group->count == 0 || group->source == source ? source : WHY_NONE;
    hitch->extra = why_contrast_name_excess(
        &contrast, group->name,
        why_hitch_group_is_told_by_state(group) ? group->state : WHY_PATH_STATES);
    group->count++;
    group->lost = why_time_add_saturating(group->lost, hitch->lost);
    group->extra = why_time_add_saturating(group->extra, hitch->extra);
    return true;
}

/* Once it is begun, that group is the last. */
static bool add_to_unexamined(WhyHitches *hitches, WhyHitch *hitch)
{
    const WhyHitchGroup added = {
        {WHY_NONE, WHY_NONE}, .worst = hitch->frame, .source = WHY_NONE, .is_unexamined = true};
    if (!hitches->groups.at[hitches->groups.len - 1].is_unexamined &&
        !why_column_push(hitches->memory, &hitches->groups, added))
        return false;
    hitch->group = (uint32_t)hitches->groups.len - 1;
    WhyHitchGroup *group = &hitches->groups.at[hitch->group];
    group->count++;
    group->lost = why_time_add_saturating(group->lost, hitch->lost);
    return true;
}

size_t why_work_limit(const WhyCapture *capture)
{
    return LEAST_WORK + WORK_PER_SLICE * ((size_t)capture->slices.len + capture->tasks.list.len);
}

size_t why_work_measure(const WhyPath *path, const WhyTree *tree)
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
    size_t work_left = why_work_limit(capture);
    /* The worst frames come first, so that each group is named after its worst. */
    bool ok = list_slow_frames(hitches, series, &usual->norm, budget) &&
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
        work_left -= MIN(work_left, why_work_measure(path, tree));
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

/* Walks the paths of all frames and finds their spare time, for why-survey.h. */
#include "why-survey.h"

#include "why-blame.h"
#include "why-path-tree.h"
#include "why-percentile.h"

/* A frame's path costs by its length, so if all frames overlapped, their paths would cost the
 * square of the capture. Beyond this many frames at a time, they are thinned out. */
#define MAX_OVERLAP 32
/* A sleep until the next tick has this many percent of the frames' time, and leaves no more. */
#define LEAST_SLEEP 2
/* With fewer frames, steadiness may be chance. */
#define LEAST_FOR_PACE 8

static uint32_t find_stride(const WhyFrameSeries *series)
{
    double sum = 0;
    double covered = 0;
    WhyTime reached = INT64_MIN;
    for (const WhyFrame *frame = series->frames; frame < series->frames + series->len; frame++) {
        sum += (double)why_frame_duration(frame);
        covered += (double)MAX(frame->end - MAX(frame->start, reached), 0);
        reached = MAX(reached, frame->end);
    }
    return 1 + (uint32_t)(sum / MAX(covered, 1) / MAX_OVERLAP);
}

static bool list_frames(WhyMemory *memory, WhySurvey *survey, const WhyFrameSeries *series)
{
    survey->stride = find_stride(series);
    for (size_t i = 0; i < series->len; i += survey->stride)
        if (!why_column_push(memory, &survey->subjects, why_subject_of_frame(&series->frames[i])))
            return false;
    return true;
}

static bool walk(WhySurveys *surveys, WhySide side)
{
    WhySurvey *survey = &surveys->of[side];
    const WhySubjects *subjects = &survey->subjects;
    survey->tree = why_tree_new(survey->capture);
    survey->tree->keeps_shares = true;
    if (!why_tree_set_subjects(survey->tree, subjects->at, subjects->len, surveys->cancellable,
                               NULL))
        return false;
    survey->name_of_total = why_shared_names_of_totals(&surveys->names, side, survey->tree);
    survey->durations = why_memory_array(surveys->names.memory, WhyTime, subjects->len);
    for (size_t i = 0; survey->durations && i < subjects->len; i++)
        survey->durations[i] = why_subject_duration(subjects->at[i]);
    return survey->name_of_total && survey->durations;
}

/* Each subject's length, less its time in the marked leaves. */
static WhyTime *subtract_leaves(WhyMemory *memory, const WhySurvey *survey, const bool *marked)
{
    const WhyTree *tree = survey->tree;
    WhyTime *times = marked ? why_memory_array(memory, WhyTime, survey->subjects.len) : NULL;
    for (size_t i = 0; times && i < survey->subjects.len; i++)
        times[i] = survey->durations[i];
    for (size_t i = 0; times && i < tree->shares.len; i++)
        if (marked[tree->shares.at[i].leaf])
            times[tree->shares.at[i].path] -= tree->shares.at[i].time;
    return times;
}

/* The largest leaf whose longest piece lasts to the end of its frame, or WHY_NONE. */
static uint32_t find_closing_leaf(const WhyTree *tree)
{
    uint32_t found = WHY_NONE;
    for (uint32_t i = 0; i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        const WhySubject frame = tree->subjects.at[leaf->longest_path];
        if (why_holds_percent(leaf->time, tree->time.all, LEAST_SLEEP) &&
            !why_holds_percent(frame.window.end - leaf->longest.range.end,
                               why_subject_duration(frame), LEAST_SLEEP) &&
            leaf->state == WHY_PATH_RUNNING && !leaf->longest.is_measured &&
            (found == WHY_NONE || leaf->time > tree->leaves.at[found].time))
            found = i;
    }
    return found;
}

/* A sleep that the capture does not mark looks like work. It is known by ending the frame, and by
 * making frames steadier than they are without it. Where nothing varies at all, only time outside
 * all slices is taken for one. */
static bool find_pacer(WhySurveys *surveys, const WhySurvey *survey)
{
    const WhyTree *tree = survey->tree;
    const size_t len = survey->subjects.len;
    const uint32_t leaf = len < LEAST_FOR_PACE ? WHY_NONE : find_closing_leaf(tree);
    if (leaf == WHY_NONE)
        return true;
    g_autoptr(WhyMemory) scratch = why_memory_new_child(surveys->names.memory);
    bool *marked = why_memory_array(scratch, bool, tree->leaves.len);
    WhyTime *whole = subtract_leaves(scratch, survey, marked);
    if (!whole)
        return false;
    marked[leaf] = true;
    WhyTime *rest = subtract_leaves(scratch, survey, marked);
    if (!rest)
        return false;
    const WhyNodeId node = tree->leaves.at[leaf].node;
    const WhyTime spread = why_quartile_spread(whole, len);
    if (spread < why_quartile_spread(rest, len) / 3 ||
        (spread == 0 && tree->nodes.at[node].kind == WHY_NODE_TRACK))
        surveys->pacer = why_survey_name_of(survey, node);
    return true;
}

bool *why_surveys_mark_spare(WhySurveys *surveys, WhySide side, const WhyTree *tree)
{
    bool *spare = why_memory_array(surveys->names.memory, bool, tree->leaves.len);
    for (size_t i = 0; spare && i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        const WhySharedId name =
            why_shared_names_add(&surveys->names, side, tree->nodes.at[leaf->node].name);
        if (name == WHY_NONE)
            return NULL;
        spare[i] = leaf->state == WHY_PATH_RUNNING
                       ? name == surveys->pacer
                       : why_leaf_waits_for_tick(leaf) || why_leaf_is_gap(tree, leaf);
    }
    return spare;
}

bool why_surveys_have_spare_time(const WhySurveys *surveys)
{
    for (const WhySurvey *survey = surveys->of; survey < surveys->of + WHY_SIDES; survey++) {
        size_t count = 0;
        for (size_t i = 0; i < survey->subjects.len; i++)
            count += why_holds_percent(survey->durations[i] - survey->busy_times[i],
                                       survey->durations[i], LEAST_SLEEP);
        if (2 * count > survey->subjects.len)
            return true;
    }
    return false;
}

bool why_surveys_fill(WhySurveys *surveys, const WhyFrameSeries *const series[WHY_SIDES],
                      bool of_spans)
{
    WhyMemory *memory = surveys->names.memory;
    WhyTrackId subjects[WHY_SIDES];
    bool ok = true;
    surveys->pacer = WHY_NONE;
    for (WhySide side = 0; ok && side < WHY_SIDES; side++) {
        WhySurvey *survey = &surveys->of[side];
        *survey = (WhySurvey){surveys->names.captures[side], .stride = 1};
        if (series)
            ok = list_frames(memory, survey, series[side]);
        else if (of_spans)
            ok = why_column_push(memory, &survey->subjects,
                                 why_question_of_span(survey->capture, 0).subject);
        subjects[side] = survey->subjects.len > 0 ? survey->subjects.at[0].track : WHY_NONE;
    }
    ok = ok && why_shared_names_join_tracks(&surveys->names, subjects);
    for (WhySide side = 0; ok && side < WHY_SIDES; side++)
        ok = walk(surveys, side) && find_pacer(surveys, &surveys->of[side]);
    for (WhySide side = 0; ok && side < WHY_SIDES; side++) {
        WhySurvey *survey = &surveys->of[side];
        survey->busy_times =
            subtract_leaves(memory, survey, why_surveys_mark_spare(surveys, side, survey->tree));
        ok = survey->busy_times != NULL;
    }
    return ok;
}

void why_surveys_clear(WhySurveys *surveys)
{
    for (WhySide side = 0; side < WHY_SIDES; side++)
        g_clear_pointer(&surveys->of[side].tree, why_tree_unref);
}

WhyTime *why_surveys_times_inside(const WhySurveys *surveys, WhySide side, WhySharedId name,
                                  WhyPathState state)
{
    const WhySurvey *survey = &surveys->of[side];
    const WhyTree *tree = survey->tree;
    WhyTime *times = why_memory_array(surveys->names.memory, WhyTime, survey->subjects.len);
    bool *inside = why_memory_array(surveys->names.memory, bool, tree->nodes.len);
    if (!times || !inside)
        return NULL;
    for (WhyNodeId id = 0; id < tree->nodes.len; id++) {
        const WhyNodeId parent = tree->nodes.at[id].parent;
        inside[id] =
            why_survey_name_of(survey, id) == name || (parent != WHY_NONE && inside[parent]);
    }
    for (size_t i = 0; i < tree->shares.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[tree->shares.at[i].leaf];
        if (inside[leaf->node] && (state == WHY_PATH_STATES || leaf->state == state))
            times[tree->shares.at[i].path] += tree->shares.at[i].time;
    }
    why_memory_release(surveys->names.memory, inside);
    return times;
}

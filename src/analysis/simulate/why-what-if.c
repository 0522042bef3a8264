/* Makes the estimate and the rows of why-what-if.h. */
#include "why-what-if.h"

#include "why-outcome.h"
#include "why-tasks.h"
#include "why-text.h"
#include "why-what-if-private.h"

/* What the recording has of one name. */
typedef struct {
    /* Its longest stint of work, which is empty if it has none. */
    WhyRange longest;
    WhyTrackId track;
    bool is_task;
    WhyNameRole role;
    /* Its least slack in each frame, summed over the `slack_frames` frames that have any. */
    WhyTime slack;
    uint32_t slack_frames;
    /* The last of those frames, and the least slack in it. */
    uint32_t last_frame;
    WhyTime least_slack;
    bool has_slack;
} NameTotals;

typedef struct {
    WhyWhatIf *result;
    const WhyNetwork *network;
    const WhyNames *names;
    /* What is asked about: one frame, or all time. */
    WhyRange range;
    /* For each name. */
    NameTotals *totals;
    WhyTime *on_path;
    WhyTime *on_new_path;
} Survey;

static WhyNameRole find_role(const WhyNetwork *network, WhyContextId context)
{
    const WhyLabelId id = network->contexts.at[context].label;
    if (id == WHY_NONE)
        return WHY_NAME_OF_THREAD;
    const WhyLabel *label = &network->capture->labels.at[id];
    const WhySliceId marker = network->series->frames[0].slice;
    const bool marks_frames =
        marker != WHY_NONE && why_slice_label(network->capture, marker)->key == label->key;
    return marks_frames || label->code.kind == WHY_CODE_DISPATCH ? WHY_NAME_OF_DISPATCH
                                                                 : WHY_NAME_OF_WORK;
}

static void offer_stint(const Survey *survey, const WhyStrand *strand, uint32_t index)
{
    const WhyNetwork *network = survey->network;
    const WhyStint *stint = &network->stints.at[index];
    const WhyRange part = why_range_clip(why_stint_range(network, strand, index), survey->range);
    const WhyContext *context = &network->contexts.at[stint->context];
    WhyNameId listed[2];
    const int count = why_stint_get_names(network, survey->names, stint, listed);
    for (int i = 0; i < count; i++) {
        NameTotals *totals = &survey->totals[listed[i]];
        if (part.end - part.start > totals->longest.end - totals->longest.start) {
            totals->longest = part;
            totals->track = why_strand_track(network, strand);
            totals->is_task = i == count - 1 && context->task != WHY_NONE;
            totals->role = totals->is_task ? WHY_NAME_OF_WORK : find_role(network, context->owner);
        }
    }
}

static void find_longest_stints(const Survey *survey)
{
    const WhyNetwork *network = survey->network;
    for (WhyStrandId id = 0; id < network->strands.len; id++) {
        const WhyStrand *strand = &network->strands.at[id];
        for (uint32_t i = strand->first_stint; i < strand->end_stint; i++)
            if (why_stint_is_work(&network->stints.at[i]))
                offer_stint(survey, strand, i);
    }
}

static WhySliceId find_example(const WhyCapture *capture, const NameTotals *totals)
{
    if (totals->longest.start == totals->longest.end)
        return WHY_NONE;
    return why_track_slice_at(capture, totals->track,
                              totals->is_task ? WHY_TIER_TASKS : WHY_TIER_STACK,
                              totals->longest.start);
}

/* Instances of one frame come one after another, as `time` rises. */
static void add_slack(const Survey *survey, const WhySlack *table, WhySliceId slice, WhyTime time)
{
    const WhyCapture *capture = survey->network->capture;
    const WhyRange range = why_slice_range(capture, slice);
    if (!why_range_overlaps(survey->range, range.start, range.end))
        return;
    NameTotals *totals = &survey->totals[survey->names->of_label[capture->slices.label[slice]]];
    const WhyTime slack = why_slack_of_slice(table, capture, slice);
    const uint32_t frame = survey->result->frame != WHY_NONE
                               ? survey->result->frame
                               : why_frame_series_find(survey->network->series, time);
    totals->has_slack = true;
    if (slack == WHY_TIME_NONE)
        return;
    if (totals->slack_frames == 0 || totals->last_frame != frame) {
        totals->last_frame = frame;
        totals->slack_frames++;
        totals->least_slack = slack;
        totals->slack = why_time_add_saturating(totals->slack, slack);
    } else if (slack < totals->least_slack) {
        totals->slack -= totals->least_slack - slack;
        totals->least_slack = slack;
    }
}

static bool sum_slack(const Survey *survey, GCancellable *cancellable)
{
    const WhyCapture *capture = survey->network->capture;
    if (!why_capture_has_slack(capture))
        return true;
    g_autoptr(WhySlack) table = why_slack_new_of_network(survey->network, cancellable, NULL);
    for (WhyTaskId id = 0; table && id < capture->tasks.list.len; id++)
        if (why_task(capture, id)->slice != WHY_NONE)
            add_slack(survey, table, why_task(capture, id)->slice,
                      why_task_first_time(why_task(capture, id)));
    for (size_t i = 0; table && i < capture->queues.len; i++) {
        const WhySliceRun passes =
            why_tier_slices(&capture->tracks.at[capture->queues.at[i]], WHY_TIER_STACK);
        for (WhySliceId slice = passes.first; slice < passes.end; slice++)
            if (why_slice_kind(capture, slice) == WHY_SLICE_SYNC)
                add_slack(survey, table, slice, capture->slices.start[slice]);
    }
    return table != NULL;
}

static bool list_rows(const Survey *survey, const char *filter)
{
    WhyWhatIf *result = survey->result;
    g_autofree char *folded = g_utf8_casefold(filter ? filter : "", -1);
    for (WhyNameId name = 0; name < survey->names->list.len; name++) {
        const NameTotals *totals = &survey->totals[name];
        if (totals->longest.start == totals->longest.end && !totals->has_slack &&
            !result->plan.is_named[name])
            continue;
        g_autofree char *text = why_names_dup_text(survey->network->capture, survey->names, name);
        if (*folded && !why_text_contains(text, folded))
            continue;
        const WhyEstimate row = {name,
                                 survey->on_path[name],
                                 survey->on_new_path[name],
                                 totals->has_slack,
                                 totals->slack_frames > 0 ? totals->slack / totals->slack_frames
                                                          : WHY_TIME_NONE,
                                 WHY_TIME_NONE,
                                 totals->role,
                                 find_example(survey->network->capture, totals)};
        if (!why_column_push(result->memory, &result->rows, row))
            return false;
    }
    return true;
}

static WhyTime measure_blind_time(const WhyNetwork *network, uint32_t frame)
{
    const WhyStrand *leader =
        &network->strands.at[network->frames.at[frame == WHY_NONE ? 0 : frame].start.strand];
    WhyTime sum = 0;
    for (uint32_t i = leader->first_stint; i < leader->end_stint; i++) {
        const WhyStint *stint = &network->stints.at[i];
        const WhyRange range = why_stint_range(network, leader, i);
        const uint32_t around = stint->is_blind && why_stint_is_work(stint)
                                    ? why_frame_series_find(network->series, range.start)
                                    : WHY_NONE;
        if (around != WHY_NONE && (frame == WHY_NONE || around == frame) &&
            range.end <= network->series->frames[around].end)
            sum += range.end - range.start;
    }
    return frame == WHY_NONE ? sum / network->series->len : sum;
}

static bool estimate(WhyWhatIf *result, const WhyWhatIfQuery *question, GCancellable *cancellable)
{
    const WhyNetwork *network = result->network;
    const WhyFrame *frames = network->series->frames;
    const size_t len = result->plan.names.list.len;
    g_autoptr(WhySimulation) simulation = why_simulation_new(network);
    if (!simulation)
        return false;
    const Survey survey = {result,
                           network,
                           &result->plan.names,
                           result->frame == WHY_NONE
                               ? WHY_RANGE_ALL
                               : (WhyRange){frames[result->frame].start, frames[result->frame].end},
                           why_memory_array(simulation->memory, NameTotals, len),
                           why_memory_array(simulation->memory, WhyTime, len),
                           why_memory_array(simulation->memory, WhyTime, len)};
    if (!survey.totals || !survey.on_path || !survey.on_new_path ||
        !why_simulation_run(simulation, (WhyScenario){0}, cancellable))
        return false;
    why_simulation_sum_path(simulation, survey.names, result->frame, survey.on_path);
    if (!why_simulation_run(simulation, result->plan.scenario, cancellable))
        return false;
    why_simulation_sum_path(simulation, survey.names, result->frame, survey.on_new_path);
    result->estimate = why_simulation_frame_time(simulation, result->frame);

    result->caveats = why_simulation_find_caveats(simulation, &result->plan);
    result->blind = measure_blind_time(network, result->frame);
    find_longest_stints(&survey);
    return sum_slack(&survey, cancellable) && list_rows(&survey, question->filter);
}

static WhyTime measure_recorded(const WhyFrameSeries *series, uint32_t frame)
{
    if (frame != WHY_NONE)
        return why_frame_duration(&series->frames[frame]);
    __int128 sum = 0;
    for (uint32_t i = 0; i < series->len; i++)
        sum += why_frame_duration(&series->frames[i]);
    return (WhyTime)(sum / MAX(series->len, 1));
}

WhyWhatIf *why_what_if_new(const WhyNetwork *network, const WhyWhatIfQuery *question,
                           GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyWhatIf) result = why_result_new(sizeof(WhyWhatIf));

    result->network = network;
    result->frame = question->frame;
    result->trial_factor = question->trial_factor;
    result->recorded = measure_recorded(network->series, question->frame);
    if (!why_changes_plan(result->memory, network, &question->changes, &result->plan, cancellable,
                          error))
        return NULL;
    if (estimate(result, question, cancellable) &&
        why_what_if_rank(result, question->filter && *question->filter, cancellable))
        return g_steal_pointer(&result);

    why_memory_explain_failure(result->memory, cancellable, error);
    return NULL;
}

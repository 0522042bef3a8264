/* Computes the estimates of why-what-if.h by replaying frames (see why-replay.h). */
#include "why-what-if.h"

#include "why-error.h"
#include "why-nearest.h"
#include "why-sort.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Scaling a slice scales its children too. A name counts as a mere wrapper, and is not ranked, if
 * the frame changes by over this many times what the name's own time on the path explains. */
#define WRAPPER_RATIO 4

/* What the replays have found of one name. */
typedef struct {
    /* The name's longest running segment: its length, or 0 if it never runs, and its slice. */
    WhyTime longest;
    WhySliceId example;
    /* The name's least slack in each frame, summed over the `slack_frames` frames that have any. */
    WhyTime slack;
    uint32_t slack_frames;
    /* The last of those frames, counted from 1, and the least slack in it. */
    uint32_t last_frame;
    WhyTime least_slack;
    bool has_slack;
    bool scaled;
} NameTotals;

typedef struct {
    const WhyCapture *capture;
    const WhyFrameSeries *series;
    const WhyWhatIfQuery *question;
    GCancellable *cancellable;
    WhyWhatIf *result;
    WhyReplay *replay;
    WhyIndexes frames;
    /* For each name. */
    NameTotals *entries;
    double *factors;
    WhyTime *on_path;
    WhyTime *on_new_path;
    uint32_t scaled_count;
} Estimator;

static bool has_name(const WhyCapture *capture, WhyName name, const char *wanted, bool by_detail)
{
    if (by_detail)
        return *wanted && strcmp(why_capture_text(capture, name.detail), wanted) == 0;
    g_autofree char *whole = why_name_dup_text(capture, name.key, name.detail);
    return strcmp(whole, wanted) == 0 || strcmp(why_capture_text(capture, name.key), wanted) == 0;
}

/* Numbers the names, and makes the tables that have an item for each. */
static bool list_names(Estimator *estimator)
{
    WhyWhatIf *result = estimator->result;
    bool ok = why_names_init(result->memory, estimator->capture, &result->names);
    for (size_t i = 0; ok && i < estimator->question->scale_count; i++) {
        const WhyScale *scale = &estimator->question->scales[i];
        ok = scale->is_key ||
             why_names_single_out(result->memory, estimator->capture, &result->names,
                                  why_capture_find_name(estimator->capture, scale->name));
    }
    WhyMemory *scratch = estimator->replay->memory;
    const size_t len = result->names.list.len;
    estimator->entries = why_memory_array(scratch, NameTotals, len);
    estimator->on_path = why_memory_array(scratch, WhyTime, len);
    estimator->on_new_path = why_memory_array(scratch, WhyTime, len);
    estimator->factors = why_memory_array(scratch, double, len);
    for (WhyNameId name = 0; estimator->factors && name < len; name++)
        estimator->factors[name] = 1;
    return ok && estimator->entries && estimator->on_path && estimator->on_new_path &&
           estimator->factors;
}

static bool apply_scale(Estimator *estimator, const WhyScale *scale, GError **error)
{
    const WhyNames *names = &estimator->result->names;
    const WhyStr known = why_capture_find_name(estimator->capture, scale->name);
    const char *wanted =
        known != WHY_NONE ? why_capture_text(estimator->capture, known) : scale->name;
    bool found = false;
    for (int by_detail = 0; by_detail < 2 && !found; by_detail++) {
        for (WhyNameId name = 0; name < names->list.len; name++) {
            if (has_name(estimator->capture, names->list.at[name], wanted, by_detail)) {
                estimator->factors[name] *= scale->factor;
                if (!estimator->entries[name].scaled)
                    estimator->scaled_count++;
                found = estimator->entries[name].scaled = true;
            }
        }
    }
    if (found)
        return true;
    WhyNearest nearest = {.wanted = scale->name};
    for (WhyNameId name = 0; name < names->list.len; name++)
        why_nearest_offer(&nearest, why_capture_text(estimator->capture, names->list.at[name].key));
    g_autofree char *list = why_nearest_dup_list(&nearest);
    g_set_error(error, WHY_ERROR, WHY_ERROR_USAGE,
                _("Nothing is named “%s”. The nearest names are: %s."), scale->name, list);
    return false;
}

static void add_to(WhyTime *sum, WhyTime time)
{
    *sum = why_time_add_saturating(*sum, time);
}

static NameTotals *totals_of_slice(const Estimator *estimator, WhySliceId slice)
{
    return &estimator->entries[estimator->result->names
                                   .of_label[estimator->capture->slices.label[slice]]];
}

static void add_slack(const Estimator *estimator, uint32_t frame, WhySliceSlack found)
{
    NameTotals *entry = totals_of_slice(estimator, found.slice);
    if (entry->last_frame != frame + 1) {
        entry->last_frame = frame + 1;
        entry->slack_frames++;
        entry->least_slack = found.slack;
        add_to(&entry->slack, found.slack);
    } else if (found.slack < entry->least_slack) {
        entry->slack -= entry->least_slack - found.slack;
        entry->least_slack = found.slack;
    }
    entry->has_slack = true;
}

static void find_examples(const Estimator *estimator)
{
    const WhyPath *recorded = &estimator->replay->recorded;
    for (uint32_t segment = 0; segment < recorded->segments.len; segment++) {
        const WhyInterval *interval = why_segment_interval(recorded, segment);
        NameTotals *entry = &estimator->entries[why_segment_name_id(
            estimator->capture, &estimator->result->names, recorded, segment)];
        if (interval->state != WHY_PATH_RUNNING ||
            why_segment_duration(recorded, segment) <= entry->longest)
            continue;
        entry->longest = why_segment_duration(recorded, segment);
        entry->example = interval->task != WHY_NONE
                             ? why_task(estimator->capture, interval->task)->slice
                             : recorded->segments.at[segment].slice;
    }
}

/* Marks the tasks and passes in a range, so that they are listed even if no frame needs them. */
static void mark_tasks_and_passes(const Estimator *estimator, WhyRange range)
{
    const WhyCapture *capture = estimator->capture;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        const WhyTier tier = track->queue ? WHY_TIER_STACK : WHY_TIER_TASKS;
        for (uint32_t row = track->tier_rows[tier]; row < track->tier_rows[tier + 1]; row++) {
            const WhySliceRun run = why_row_touching(capture, &track->rows[row],
                                                     (WhyRange){range.start + 1, range.end - 1});
            for (WhySliceId slice = run.first; slice < run.end; slice++)
                totals_of_slice(estimator, slice)->has_slack |=
                    why_slice_kind(capture, slice) ==
                    (track->queue ? WHY_SLICE_SYNC : WHY_SLICE_TASK);
        }
    }
}

static bool choose_frames(Estimator *estimator, uint32_t limit)
{
    WhyMemory *memory = estimator->replay->memory;
    estimator->frames.len = 0;
    return estimator->question->frame != WHY_NONE
               ? why_column_push(memory, &estimator->frames, estimator->question->frame)
               : why_frame_series_sample(memory, estimator->series, 0, limit, &estimator->frames);
}

static bool build_replay(Estimator *estimator, uint32_t index)
{
    return !g_cancellable_is_cancelled(estimator->cancellable) &&
           why_replay_build(
               estimator->replay, estimator->capture,
               why_subject_of_frame(&estimator->series->frames[estimator->frames.at[index]]),
               estimator->cancellable);
}

static bool replay_frames(Estimator *estimator)
{
    WhyWhatIf *result = estimator->result;
    WhyReplay *replay = estimator->replay;
    const WhyScaling as_recorded = {&result->names, estimator->factors, 0};
    const WhyScaling scaled = {&result->names, estimator->factors, estimator->scaled_count};
    const WhyRange *window = &replay->recorded.subject.window;
    for (uint32_t frame = 0; frame < result->frames; frame++) {
        if (!build_replay(estimator, frame) || !why_replay_find_slack(replay))
            return false;
        for (size_t i = 0; i < replay->slacks.len; i++)
            add_slack(estimator, frame, replay->slacks.at[i]);
        find_examples(estimator);
        add_to(&result->recorded, window->end - window->start);
        why_replay_run(replay, as_recorded);
        why_replay_sum_path(replay, as_recorded, estimator->on_path);
        add_to(&result->estimate, why_replay_run(replay, scaled));
        why_replay_sum_path(replay, scaled, estimator->on_new_path);
    }
    mark_tasks_and_passes(estimator,
                          estimator->question->frame == WHY_NONE ? WHY_RANGE_ALL : *window);
    result->recorded /= MAX(result->frames, 1);
    result->estimate /= MAX(result->frames, 1);
    return true;
}

static bool ranks_higher(const WhyEstimate *a, const WhyEstimate *b, const void *context)
{
    const WhyTime recorded = ((const WhyWhatIf *)context)->recorded;
    const WhyTime change_a = a->trial == WHY_TIME_NONE ? -1 : ABS(a->trial - recorded);
    const WhyTime change_b = b->trial == WHY_TIME_NONE ? -1 : ABS(b->trial - recorded);
    if (change_a != change_b)
        return change_a > change_b;
    if (a->on_path != b->on_path)
        return a->on_path > b->on_path;
    /* Compared as unsigned, WHY_TIME_NONE comes after every real slack. */
    return (uint64_t)a->slack < (uint64_t)b->slack;
}

WHY_DEFINE_SORT(sort_rows, WhyEstimate, ranks_higher)

static bool list_rows(Estimator *estimator)
{
    WhyWhatIf *result = estimator->result;
    const char *filter = estimator->question->filter;
    g_autofree char *folded = g_utf8_casefold(filter ? filter : "", -1);
    for (WhyNameId name = 0; name < result->names.list.len; name++) {
        const NameTotals *entry = &estimator->entries[name];
        if (entry->longest == 0 && !entry->has_slack && !entry->scaled)
            continue;
        g_autofree char *text = why_names_dup_text(estimator->capture, &result->names, name);
        if (*folded && !why_text_contains(text, folded))
            continue;
        const WhyEstimate row = {name,
                                 estimator->on_path[name] / result->frames,
                                 estimator->on_new_path[name] / result->frames,
                                 entry->has_slack,
                                 entry->slack_frames > 0 ? entry->slack / entry->slack_frames
                                                         : WHY_TIME_NONE,
                                 WHY_TIME_NONE,
                                 entry->longest > 0 ? entry->example : WHY_NONE};
        if (!why_column_push(result->memory, &result->rows, row))
            return false;
    }
    return sort_rows(result->memory, result->rows.at, result->rows.len, result);
}

/* Replays with the trial factor on each of the top names in turn, and sorts rows by the effect. */
static bool rank_names(Estimator *estimator)
{
    WhyWhatIf *result = estimator->result;
    const double factor = estimator->question->trial_factor;
    const size_t len = MIN(result->rows.len, WHY_RANKED_NAMES);
    const uint32_t frames = MIN(result->frames, WHY_RANKED_FRAMES);
    const WhyScaling one_name = {&result->names, estimator->factors, 1};
    WhyTime changes[WHY_RANKED_NAMES] = {0};
    for (WhyNameId name = 0; name < result->names.list.len; name++)
        estimator->factors[name] = 1;

    for (uint32_t i = 0; i < frames; i++) {
        if (!build_replay(estimator, i))
            return false;
        const WhyRange window = estimator->replay->recorded.subject.window;
        for (size_t row = 0; row < len; row++) {
            estimator->factors[result->rows.at[row].name] = factor;
            why_replay_forget_factors(estimator->replay);
            add_to(&changes[row],
                   why_replay_run(estimator->replay, one_name) - (window.end - window.start));
            estimator->factors[result->rows.at[row].name] = 1;
        }
    }
    for (size_t i = 0; i < len; i++) {
        WhyEstimate *row = &result->rows.at[i];
        const WhyTime change = changes[i] / MAX(frames, 1);
        const bool is_wrapper =
            !row->has_slack &&
            (double)ABS(change) > WRAPPER_RATIO * (double)row->on_path * ABS(1 - factor);
        if (!is_wrapper || (estimator->question->filter && *estimator->question->filter))
            row->trial = why_time_add_saturating(result->recorded, change);
    }
    return sort_rows(result->memory, result->rows.at, result->rows.len, result);
}

WhyWhatIf *why_what_if_new(const WhyCapture *capture, const WhyFrameSeries *series,
                           const WhyWhatIfQuery *question, GCancellable *cancellable,
                           GError **error)
{
    g_autoptr(WhyWhatIf) result = why_result_new(sizeof(WhyWhatIf));
    g_autoptr(WhyReplay) replay = why_replay_new();
    Estimator estimator = {capture, series, question, cancellable, result, .replay = replay};
    result->frames = question->frame != WHY_NONE ? 1 : MIN(series->len, question->max_frames);

    const bool ready = list_names(&estimator);
    for (size_t i = 0; ready && i < question->scale_count; i++)
        if (!apply_scale(&estimator, &question->scales[i], error))
            return NULL;
    if (ready && choose_frames(&estimator, result->frames) && replay_frames(&estimator) &&
        list_rows(&estimator) &&
        choose_frames(&estimator, MIN(result->frames, WHY_RANKED_FRAMES)) && rank_names(&estimator))
        return g_steal_pointer(&result);
    why_memory_explain_failure(replay->memory, cancellable, error);
    return NULL;
}

#include "why-what-if.h"

#include "why-error.h"
#include "why-nearest.h"
#include "why-sort.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* A name whose scaling changes the frame by this many times more than its own time on the path can,
 * is only a wrapper around others. */
#define WRAPPER_RATIO 4

typedef struct {
    WhyEstimate sums;
    WhyTime example_time;
    /* In the frame being played, and which that is, counted from 1. */
    WhyTime least_slack;
    uint32_t slack_frame;
    uint32_t slack_frames;
    bool runs;
    bool scaled;
} Entry;

typedef struct {
    const WhyCapture *capture;
    const WhyFrameSeries *series;
    const WhyQuestion *question;
    GCancellable *cancellable;
    WhyWhatIf *result;
    WhyReplay *replay;
    WhyIndexes frames;
    /* For each name. */
    Entry *entries;
    double *factors;
    uint32_t scaled_count;
    uint32_t played;
    bool is_scaled_run;
} Study;

static bool goes_by(const WhyCapture *capture, WhyName name, const char *wanted, bool by_detail)
{
    if (by_detail)
        return *wanted && strcmp(why_capture_text(capture, name.detail), wanted) == 0;
    g_autofree char *whole = why_name_dup_text(capture, name.key, name.detail);
    return strcmp(whole, wanted) == 0 || strcmp(why_capture_text(capture, name.key), wanted) == 0;
}

static bool name_all(const Study *study)
{
    WhyWhatIf *result = study->result;
    bool ok = why_names_init(result->memory, study->capture, &result->names);
    for (size_t i = 0; ok && i < study->question->scale_count; i++) {
        const WhyScale *scale = &study->question->scales[i];
        ok = scale->is_key ||
             why_names_single_out(result->memory, study->capture, &result->names,
                                  why_strings_find(study->capture->strings, scale->name));
    }
    return ok;
}

static bool apply_scale(Study *study, const WhyScale *scale, GError **error)
{
    const WhyNames *names = &study->result->names;
    WhyNearest nearest = {.wanted = scale->name};
    bool found = false;
    for (int by_detail = 0; by_detail < 2 && !found; by_detail++) {
        for (WhyNameId name = 0; name < names->list.len; name++) {
            if (goes_by(study->capture, names->list.at[name], scale->name, by_detail)) {
                study->factors[name] *= scale->factor;
                study->scaled_count += !study->entries[name].scaled;
                found = study->entries[name].scaled = true;
            }
        }
    }
    for (WhyNameId name = 0; !found && name < names->list.len; name++)
        why_nearest_offer(&nearest, why_capture_text(study->capture, names->list.at[name].key));
    g_autofree char *list = why_nearest_dup_list(&nearest);
    if (!found)
        g_set_error(error, WHY_ERROR, WHY_ERROR_USAGE,
                    _("Nothing is named “%s”. The nearest names are: %s."), scale->name, list);
    return found;
}

static void add_to(WhyTime *sum, WhyTime time)
{
    *sum = why_time_add_saturating(*sum, time);
}

static Entry *entry_of_segment(const Study *study, uint32_t segment)
{
    return &study->entries[why_segment_name_id(study->capture, &study->result->names,
                                               study->replay->spans, segment)];
}

static Entry *entry_of_slice(const Study *study, WhySliceId slice)
{
    return &study->entries[study->result->names.of_label[study->capture->slices.label[slice]]];
}

static bool note_on_path(uint32_t segment, WhyTime length, void *data)
{
    const Study *study = data;
    WhyEstimate *sums = &entry_of_segment(study, segment)->sums;
    if (why_segment_interval(study->replay->spans, segment)->state == WHY_PATH_RUNNING)
        add_to(study->is_scaled_run ? &sums->on_new_path : &sums->on_path, length);
    return true;
}

static bool note_slack(WhySliceId slice, WhyTime slack, void *data)
{
    const Study *study = data;
    Entry *entry = entry_of_slice(study, slice);
    if (entry->slack_frame != study->played) {
        entry->slack_frame = study->played;
        entry->slack_frames++;
        entry->least_slack = slack;
        add_to(&entry->sums.slack, slack);
    } else if (slack < entry->least_slack) {
        entry->sums.slack -= entry->least_slack - slack;
        entry->least_slack = slack;
    }
    entry->sums.has_slack = true;
    return true;
}

static void note_examples(const Study *study)
{
    const WhyPath *spans = study->replay->spans;
    for (uint32_t segment = 0; segment < spans->segments.len; segment++) {
        const WhyInterval *interval = why_segment_interval(spans, segment);
        Entry *entry = entry_of_segment(study, segment);
        if (interval->state != WHY_PATH_RUNNING ||
            why_segment_duration(spans, segment) <= entry->example_time)
            continue;
        entry->runs = true;
        entry->example_time = why_segment_duration(spans, segment);
        entry->sums.example = interval->task != WHY_NONE
                                  ? why_task(study->capture, interval->task)->slice
                                  : spans->segments.at[segment].slice;
    }
}

/* Tasks and passes that run meanwhile are listed too, though no frame waits for them. */
static void note_bystanders(const Study *study, WhyRange range)
{
    const WhyCapture *capture = study->capture;
    for (const WhyTrack *track = capture->tracks.at;
         track < capture->tracks.at + capture->tracks.len; track++) {
        const WhyTier tier = track->queue ? WHY_TIER_STACK : WHY_TIER_TASKS;
        for (uint32_t row = track->tier_rows[tier]; row < track->tier_rows[tier + 1]; row++) {
            const WhySliceRun run = why_row_touching(capture, &track->rows[row],
                                                     (WhyRange){range.start + 1, range.end - 1});
            for (WhySliceId slice = run.first; slice < run.end; slice++)
                entry_of_slice(study, slice)->sums.has_slack |=
                    why_slice_kind(capture, slice) ==
                    (track->queue ? WHY_SLICE_SYNC : WHY_SLICE_TASK);
        }
    }
}

static bool choose_frames(Study *study, uint32_t limit)
{
    WhyMemory *memory = study->replay->spans->walk.memory;
    study->frames.len = 0;
    return study->question->frame != WHY_NONE
               ? why_column_push(memory, &study->frames, study->question->frame)
               : why_frame_series_sample(memory, study->series, 0, limit, &study->frames);
}

static bool build(Study *study, uint32_t index)
{
    return !g_cancellable_is_cancelled(study->cancellable) &&
           why_replay_build(study->replay, study->capture,
                            why_subject_of_frame(&study->series->frames[study->frames.at[index]]),
                            study->cancellable);
}

static bool play_frames(Study *study)
{
    WhyWhatIf *result = study->result;
    for (uint32_t i = 0; i < result->frames; i++) {
        study->played++;
        if (!build(study, i) ||
            !why_replay_visit_slack(study->replay, study->capture, note_slack, study))
            return false;
        note_examples(study);
        for (int scaled = 0; scaled < 2; scaled++) {
            const WhyScaling scaling = {&result->names, study->factors,
                                        scaled ? study->scaled_count : 0};
            const WhyTime length = why_replay_run(study->replay, study->capture, scaling);
            const WhyRange window = study->replay->spans->subject.window;
            study->is_scaled_run = scaled;
            add_to(scaled ? &result->estimate : &result->recorded,
                   scaled ? length : window.end - window.start);
            why_replay_visit_path(study->replay, study->capture, scaling, note_on_path, study);
        }
    }
    note_bystanders(study, study->question->frame == WHY_NONE
                               ? WHY_RANGE_ALL
                               : study->replay->spans->subject.window);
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
    return (uint64_t)a->slack < (uint64_t)b->slack;
}

WHY_DEFINE_SORT(sort_rows, WhyEstimate, ranks_higher)

static bool list_rows(Study *study)
{
    WhyWhatIf *result = study->result;
    const char *filter = study->question->filter;
    g_autofree char *folded = g_utf8_casefold(filter ? filter : "", -1);
    for (WhyNameId name = 0; name < result->names.list.len; name++) {
        const Entry *entry = &study->entries[name];
        WhyEstimate row = entry->sums;
        g_autofree char *text =
            *folded ? why_names_dup_text(study->capture, &result->names, name) : NULL;
        if ((!entry->runs && !row.has_slack && !entry->scaled) ||
            (text && !why_text_contains(text, folded)))
            continue;
        row =
            (WhyEstimate){name,
                          row.on_path / result->frames,
                          row.on_new_path / result->frames,
                          row.has_slack,
                          entry->slack_frames > 0 ? row.slack / entry->slack_frames : WHY_TIME_NONE,
                          WHY_TIME_NONE,
                          entry->runs ? row.example : WHY_NONE};
        if (!why_column_push(result->memory, &result->rows, row))
            return false;
    }
    return sort_rows(result->memory, result->rows.at, result->rows.len, result);
}

static bool try_names(Study *study)
{
    WhyWhatIf *result = study->result;
    const double factor = study->question->trial_factor;
    const size_t len = MIN(result->rows.len, WHY_RANKED_NAMES);
    const uint32_t frames = MIN(result->frames, WHY_RANKED_FRAMES);
    WhyTime changes[WHY_RANKED_NAMES] = {0};
    for (WhyNameId name = 0; name < result->names.list.len; name++)
        study->factors[name] = 1;

    for (uint32_t i = 0; i < frames; i++) {
        if (!build(study, i))
            return false;
        const WhyRange window = study->replay->spans->subject.window;
        for (size_t row = 0; row < len; row++) {
            study->factors[result->rows.at[row].name] = factor;
            why_replay_forget_factors(study->replay);
            add_to(&changes[row], why_replay_run(study->replay, study->capture,
                                                 (WhyScaling){&result->names, study->factors, 1}) -
                                      (window.end - window.start));
            study->factors[result->rows.at[row].name] = 1;
        }
    }
    for (size_t i = 0; i < len; i++) {
        WhyEstimate *row = &result->rows.at[i];
        const WhyTime change = changes[i] / MAX(frames, 1);
        const bool wraps =
            !row->has_slack &&
            (double)ABS(change) > WRAPPER_RATIO * (double)row->on_path * ABS(1 - factor);
        if (!wraps || (study->question->filter && *study->question->filter))
            row->trial = why_time_add_saturating(result->recorded, change);
    }
    return sort_rows(result->memory, result->rows.at, result->rows.len, result);
}

WhyWhatIf *why_what_if_new(const WhyCapture *capture, const WhyFrameSeries *series,
                           const WhyQuestion *question, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyWhatIf) result = g_new0(WhyWhatIf, 1);
    g_autoptr(WhyReplay) replay = why_replay_new();
    WhyMemory *scratch = replay->spans->walk.memory;
    Study study = {.capture = capture,
                   .series = series,
                   .question = question,
                   .cancellable = cancellable,
                   .result = result,
                   .replay = replay};
    result->memory = why_memory_new(0);
    result->frames = question->frame != WHY_NONE ? 1 : MIN(series->len, question->max_frames);

    const bool ready = name_all(&study) &&
                       (study.entries = why_memory_array(scratch, Entry, result->names.list.len)) &&
                       (study.factors = why_memory_array(scratch, double, result->names.list.len));
    for (WhyNameId name = 0; ready && name < result->names.list.len; name++)
        study.factors[name] = 1;
    for (size_t i = 0; ready && i < question->scale_count; i++)
        if (!apply_scale(&study, &question->scales[i], error))
            return NULL;
    if (ready && choose_frames(&study, result->frames) && play_frames(&study) &&
        list_rows(&study) && choose_frames(&study, MIN(result->frames, WHY_RANKED_FRAMES)) &&
        try_names(&study))
        return g_steal_pointer(&result);
    why_memory_explain_failure(scratch, cancellable, error);
    return NULL;
}

void why_what_if_free(WhyWhatIf *what_if)
{
    why_memory_free(what_if->memory);
    g_free(what_if);
}

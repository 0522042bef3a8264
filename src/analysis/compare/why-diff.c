/* Compares two captures name by name, for why-diff.h. */
#include "why-diff.h"

#include "why-path.h"
#include "why-sched.h"
#include "why-sort.h"
#include "why-sums.h"
#include "why-sweep.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* A name's change is noise if it is within 2 standard deviations, 1/20 of the name's time or 1/200
 * of the frame's. A change in the median frame is noise if it is within 1/50 of the median. */
#define NOISE_DEVIATIONS 2
#define NOISE_OF_NAME 20
#define NOISE_OF_FRAME 200
#define NOISE_OF_MEDIAN 50
/* A change matters if at least 1/MATTERS_FROM of it is on the critical path. */
#define MATTERS_FROM 4
#define MAX_FRAMES 2000

/* One name's times, summed over the frames, and the slice that ran longest without a break. */
typedef struct {
    double sum;
    double squares;
    double on_path;
    WhyTime longest;
    WhySliceId example;
} Totals;

typedef struct {
    const WhyCapture *capture;
    GCancellable *cancellable;
    WhyNames names;
    WhySums frame;
    /* For each name. */
    Totals *totals;
} Survey;

static WhyNameId name_of(const Survey *survey, WhySliceId slice)
{
    return slice == WHY_NONE ? WHY_NONE
                             : survey->names.of_label[survey->capture->slices.label[slice]];
}

static bool add_time(Survey *survey, WhySliceId slice, WhyTime time)
{
    const WhyNameId name = name_of(survey, slice);
    if (time > survey->totals[name].longest) {
        survey->totals[name].longest = time;
        survey->totals[name].example = slice;
    }
    return why_sums_add(&survey->frame, name, time);
}

static bool is_counted(const WhyCapture *capture, WhySliceId slice)
{
    return slice != WHY_NONE && !why_slice_is_unfinished(capture, slice) &&
           !why_slice_label(capture, slice)->bookkeeping;
}

static bool add_track(Survey *survey, const WhyTrack *track, WhyRange range)
{
    const WhyCapture *capture = survey->capture;
    WhySliceId cursors[WHY_TIERS][WHY_MAX_SEARCHED_ROWS];
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++)
        memset(cursors[tier], 0, MIN(track->row_count, WHY_MAX_SEARCHED_ROWS) * sizeof(WhySliceId));

    bool ok = true;
    for (WhyTime time = range.start, until; ok && time < range.end; time = until) {
        if (g_cancellable_is_cancelled(survey->cancellable))
            return false;
        const WhyDeepest state =
            why_sweep(capture, track, WHY_TIER_STATES, cursors[WHY_TIER_STATES], time);
        const WhyDeepest task =
            why_sweep(capture, track, WHY_TIER_TASKS, cursors[WHY_TIER_TASKS], time);
        const WhyDeepest slice = why_sweep_stack(capture, track, cursors[WHY_TIER_STACK], time);
        until = MIN(MIN(state.until, task.until), MIN(slice.until, range.end));
        const bool runs = state.slice == WHY_NONE ||
                          why_slice_thread_span(capture, state.slice)->state == WHY_THREAD_RUNNING;
        if (!runs || why_slice_wait(capture, task.slice))
            continue;
        if (is_counted(capture, task.slice))
            ok = add_time(survey, task.slice, until - time);
        if (ok && is_counted(capture, slice.slice) &&
            name_of(survey, slice.slice) != name_of(survey, task.slice))
            ok = add_time(survey, slice.slice, until - time);
    }
    return ok;
}

static bool add_range(Survey *survey, WhyRange range)
{
    const WhyCapture *capture = survey->capture;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        if ((track->kind == WHY_TRACK_THREAD || track->queue) && !add_track(survey, track, range))
            return false;
    }
    for (size_t i = 0; i < survey->frame.used.len; i++) {
        const double time = (double)survey->frame.sums[survey->frame.used.at[i]];
        survey->totals[survey->frame.used.at[i]].sum += time;
        survey->totals[survey->frame.used.at[i]].squares += time * time;
    }
    why_sums_reset(&survey->frame);
    return true;
}

static void add_path(const Survey *survey, const WhyPath *path)
{
    for (uint32_t i = 0; i < path->segments.len; i++) {
        const WhyInterval *interval = why_segment_interval(path, i);
        if (interval->state != WHY_PATH_RUNNING)
            continue;
        const WhySliceId task = interval->task == WHY_NONE
                                    ? WHY_NONE
                                    : why_task(survey->capture, interval->task)->slice;
        const WhySliceId slice = path->segments.at[i].slice;
        if (task != WHY_NONE)
            survey->totals[name_of(survey, task)].on_path += (double)why_segment_duration(path, i);
        if (slice != WHY_NONE && name_of(survey, slice) != name_of(survey, task))
            survey->totals[name_of(survey, slice)].on_path += (double)why_segment_duration(path, i);
    }
}

static WhyTime to_time(double nanoseconds)
{
    return llround(fmin(nanoseconds, (double)WHY_TIME_LIMIT));
}

static WhyVerdict judge_frames(const WhyFrameTimes frames[WHY_SIDES])
{
    if (frames[WHY_OLD].len == 0 || frames[WHY_NEW].len == 0)
        return WHY_VERDICT_NOISE;
    const WhyTime change = why_figure_measure("median", &frames[WHY_NEW]) -
                           why_figure_measure("median", &frames[WHY_OLD]);
    WhyTime noise = why_figure_measure("median", &frames[WHY_OLD]) / NOISE_OF_MEDIAN;
    for (WhySide side = 0; side < WHY_SIDES; side++)
        noise = MAX(noise, why_figure_measure("p75", &frames[side]) -
                               why_figure_measure("p25", &frames[side]));
    return ABS(change) <= noise ? WHY_VERDICT_NOISE
           : change > 0         ? WHY_VERDICT_SLOWER
                                : WHY_VERDICT_FASTER;
}

static WhyTime change_in_time(const WhyChange *change)
{
    return change->costs[WHY_NEW].time - change->costs[WHY_OLD].time;
}

static WhyVerdict judge(const WhyChange *change, WhyTime noise_floor)
{
    const WhyCost *old = &change->costs[WHY_OLD];
    const WhyCost *new = &change->costs[WHY_NEW];
    const WhyTime size = ABS(change_in_time(change));
    const bool slower = change_in_time(change) > 0;
    if (size / NOISE_DEVIATIONS <= MAX(old->spread, new->spread) ||
        size <= MAX(MAX(old->time, new->time) / NOISE_OF_NAME, noise_floor))
        return WHY_VERDICT_NOISE;
    if (old->on_path == WHY_TIME_NONE ||
        (slower ? new->on_path - old->on_path : old->on_path - new->on_path) >= size / MATTERS_FROM)
        return slower ? WHY_VERDICT_SLOWER : WHY_VERDICT_FASTER;
    return slower ? WHY_VERDICT_SLOWER_HIDDEN : WHY_VERDICT_FASTER_HIDDEN;
}

static bool matters_more(const WhyChange *a, const WhyChange *b, const void *context)
{
    /* Verdicts come in pairs of slower and faster, which are ranked together. */
    if (a->verdict / 2 != b->verdict / 2)
        return a->verdict < b->verdict;
    if (ABS(change_in_time(a)) != ABS(change_in_time(b)))
        return ABS(change_in_time(a)) > ABS(change_in_time(b));
    return strcmp(a->name, b->name) < 0;
}

WHY_DEFINE_SORT(sort_changes, WhyChange, matters_more)

/* Fills the survey's totals from the typical frames or, if `series` is NULL, the whole capture. */
static bool add_frames(Survey *survey, WhyPath *path, const WhyFrameSeries *series,
                       WhyIndexes *frames)
{
    const WhyCapture *capture = survey->capture;
    if (!why_names_init(path->memory, capture, &survey->names))
        return false;
    survey->totals = why_memory_array(path->memory, Totals, survey->names.list.len);
    if (!survey->totals || !why_sums_init(&survey->frame, path->memory, survey->names.list.len))
        return false;
    if (!series)
        return add_range(survey, (WhyRange){0, capture->duration});
    bool ok = why_frame_series_list_typical(path->memory, series, MAX_FRAMES, frames);
    for (size_t i = 0; ok && i < frames->len; i++) {
        const WhySubject subject = why_subject_of_frame(&series->frames[frames->at[i]]);
        ok = add_range(survey, subject.window) &&
             why_path_find(path, capture, subject, survey->cancellable, NULL);
        if (ok)
            add_path(survey, path);
    }
    return ok;
}

/* Gives each name of one capture its cost in `changes`. `strings` holds both captures' names. */
static bool add_side(WhyDiff *diff, WhyStrings *strings, WhyMap *known, WhySide side,
                     const WhyCapture *capture, const WhyFrameSeries *series,
                     GCancellable *cancellable)
{
    g_autoptr(WhyPath) path = why_path_new();
    Survey survey = {.capture = capture, .cancellable = cancellable};
    WhyIndexes frames = {0};
    if (!add_frames(&survey, path, series, &frames))
        return false;
    const double count = (double)MAX(frames.len, 1);
    const WhyCost none = {.on_path = series ? 0 : WHY_TIME_NONE, .example = WHY_NONE};
    const WhyChange unseen = {.costs = {none, none}};
    for (WhyNameId name = 0; name < survey.names.list.len; name++) {
        const Totals *totals = &survey.totals[name];
        const double mean = totals->sum / count;
        if (to_time(mean) == 0)
            continue;
        g_autofree char *text = why_names_dup_text(capture, &survey.names, name);
        const WhyStr string = why_strings_add_text(strings, text);
        const uint32_t row =
            string == WHY_NONE ? WHY_NONE : why_map_number(diff->memory, known, string);
        if (row == WHY_NONE ||
            (row == diff->changes.len && !why_column_push(diff->memory, &diff->changes, unseen)))
            return false;
        diff->changes.at[row].name = why_strings_get(strings, string);
        diff->changes.at[row].costs[side] =
            (WhyCost){to_time(mean), to_time(sqrt(fmax(totals->squares / count - mean * mean, 0))),
                      series ? to_time(totals->on_path / count) : WHY_TIME_NONE, totals->example};
    }
    return true;
}

WhyDiff *why_diff_new(const WhyCapture *const captures[WHY_SIDES],
                      const WhyFrameSeries *const series[WHY_SIDES], GCancellable *cancellable,
                      GError **error)
{
    g_autoptr(WhyDiff) diff = why_result_new(sizeof(WhyDiff));
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    WhyStrings *strings = why_strings_new(diff->memory);
    WhyMap known = {0};
    const bool by_frame = series[WHY_OLD] && series[WHY_NEW];

    bool ok = strings != NULL;
    for (WhySide side = 0; ok && side < WHY_SIDES; side++) {
        const WhyStr name = why_strings_add_text(strings, series[side] ? series[side]->name : "");
        if (series[side] && name != WHY_NONE)
            diff->series_names[side] = why_strings_get(strings, name);
        diff->names_series |=
            captures[side]->frame_series.len > 1 ||
            (by_frame && strcmp(series[WHY_OLD]->name, series[WHY_NEW]->name) != 0);
        ok = name != WHY_NONE &&
             why_frame_times_init(diff->memory, series[side], &diff->frames[side]) &&
             add_side(diff, strings, &known, side, captures[side], by_frame ? series[side] : NULL,
                      cancellable);
    }
    const WhyTime whole = by_frame ? series[WHY_OLD]->median : captures[WHY_OLD]->duration;
    for (size_t i = 0; ok && i < diff->changes.len; i++)
        diff->changes.at[i].verdict = judge(&diff->changes.at[i], whole / NOISE_OF_FRAME);
    diff->verdict = judge_frames(diff->frames);
    if (ok && sort_changes(scratch, diff->changes.at, diff->changes.len, NULL))
        return g_steal_pointer(&diff);
    why_memory_explain_failure(scratch, cancellable, error);
    return NULL;
}

const char *why_verdict_get_id(WhyVerdict verdict)
{
    static const char *const ids[] = {"slower", "faster", "slower-hidden", "faster-hidden",
                                      "noise"};
    return ids[verdict];
}

const char *why_verdict_get_title(WhyVerdict verdict)
{
    static const char *const titles[] = {N_("Slower, and it matters"), N_("Faster, and it matters"),
                                         N_("Slower, but hidden"), N_("Faster, but hidden"),
                                         N_("Noise")};
    return _(titles[verdict]);
}

static char *dup_change(const WhyDiff *diff)
{
    const WhyTime old = why_figure_measure("median", &diff->frames[WHY_OLD]);
    const WhyTime new = why_figure_measure("median", &diff->frames[WHY_NEW]);
    if (old == WHY_TIME_NONE || new == WHY_TIME_NONE)
        return g_strdup(
            _("Not both captures have frames, so these are times in all, without a path."));
    const WhyShortText from = why_time_brief(old);
    const WhyShortText to = why_time_brief(new);
    if (diff->verdict == WHY_VERDICT_NOISE)
        return g_strdup_printf(_("The median frame went from %s to %s, which is within the noise."),
                               from.text, to.text);
    return g_strdup_printf(diff->verdict == WHY_VERDICT_SLOWER
                               ? _("The median frame went from %s to %s: %s slower.")
                               : _("The median frame went from %s to %s: %s faster."),
                           from.text, to.text, why_time_brief(ABS(new - old)).text);
}

char *why_diff_dup_sentence(const WhyDiff *diff)
{
    g_autofree char *change = dup_change(diff);
    if (!diff->names_series || !diff->series_names[WHY_OLD] || !diff->series_names[WHY_NEW])
        return g_steal_pointer(&change);
    g_autofree char *old = why_text_dup_printable(diff->series_names[WHY_OLD], WHY_TEXT_NAME_CHARS);
    g_autofree char *new = why_text_dup_printable(diff->series_names[WHY_NEW], WHY_TEXT_NAME_CHARS);
    /* Translators: a sentence about the median frame, then the names of series of frames. */
    return strcmp(old, new) == 0
               ? g_strdup_printf(_("%s These are the frames of “%s”."), change, old)
               : g_strdup_printf(_("%s The old frames are those of “%s”, and the new of “%s”."),
                                 change, old, new);
}

#include "why-profile.h"

#include "why-path.h"
#include "why-sched.h"
#include "why-sums.h"
#include "why-sweep.h"

#include <math.h>

#define MAX_FRAMES 2000

typedef struct {
    double sum;
    double squares;
    double on_path;
    WhyTime longest;
} Totals;

typedef struct {
    const WhyCapture *capture;
    WhyProfile *profile;
    WhySums frame;
    /* For each name. */
    Totals *totals;
} Survey;

static WhyNameId name_of(const Survey *survey, WhySliceId slice)
{
    return slice == WHY_NONE
               ? WHY_NONE
               : survey->profile->names.of_label[survey->capture->slices.label[slice]];
}

static bool add_time(Survey *survey, WhySliceId slice, WhyTime time)
{
    const WhyNameId name = name_of(survey, slice);
    if (time > survey->totals[name].longest) {
        survey->totals[name].longest = time;
        survey->profile->costs[name].example = slice;
    }
    return why_sums_add(&survey->frame, name, time);
}

static bool is_counted(const WhyCapture *capture, WhySliceId slice)
{
    return slice != WHY_NONE && !why_slice_is_unfinished(capture, slice) &&
           !why_slice_label(capture, slice)->bookkeeping;
}

static bool add_track(Survey *survey, const WhyTrack *track, WhyRange range,
                      GCancellable *cancellable)
{
    const WhyCapture *capture = survey->capture;
    WhySliceId cursors[WHY_TIERS][WHY_MAX_SEARCHED_ROWS];
    for (WhyTier tier = 0; tier < WHY_TIERS; tier++)
        memset(cursors[tier], 0, MIN(track->row_count, WHY_MAX_SEARCHED_ROWS) * sizeof(WhySliceId));

    bool ok = true;
    for (WhyTime time = range.start, until; ok && time < range.end; time = until) {
        if (g_cancellable_is_cancelled(cancellable))
            return false;
        const WhyDeepest state =
            why_sweep(capture, track, WHY_TIER_STATES, cursors[WHY_TIER_STATES], time);
        const WhyDeepest task =
            why_sweep(capture, track, WHY_TIER_TASKS, cursors[WHY_TIER_TASKS], time);
        const WhyDeepest slice = why_sweep_stack(capture, track, cursors[WHY_TIER_STACK], time);
        until = MIN(MIN(state.until, task.until), MIN(slice.until, range.end));
        const WhyThreadState thread = state.slice == WHY_NONE
                                          ? WHY_THREAD_RUNNING
                                          : why_slice_thread_span(capture, state.slice)->state;
        if (thread != WHY_THREAD_RUNNING || why_slice_wait(capture, task.slice))
            continue;
        if (is_counted(capture, task.slice))
            ok = add_time(survey, task.slice, until - time);
        if (ok && is_counted(capture, slice.slice) &&
            name_of(survey, slice.slice) != name_of(survey, task.slice))
            ok = add_time(survey, slice.slice, until - time);
    }
    return ok;
}

static bool add_range(Survey *survey, WhyRange range, GCancellable *cancellable)
{
    const WhyCapture *capture = survey->capture;
    for (const WhyTrack *track = capture->tracks.at;
         track && track < capture->tracks.at + capture->tracks.len; track++)
        if ((track->kind == WHY_TRACK_THREAD || track->queue) &&
            (!add_track(survey, track, range, cancellable) ||
             g_cancellable_is_cancelled(cancellable)))
            return false;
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
        const WhyNameId task =
            interval->task == WHY_NONE
                ? WHY_NONE
                : name_of(survey, why_task(survey->capture, interval->task)->slice);
        const WhyNameId slice = name_of(survey, path->segments.at[i].slice);
        const double time =
            interval->state == WHY_PATH_RUNNING ? (double)why_segment_duration(path, i) : 0;
        if (task != WHY_NONE)
            survey->totals[task].on_path += time;
        if (slice != WHY_NONE && slice != task)
            survey->totals[slice].on_path += time;
    }
}

static WhyTime to_time(double nanoseconds)
{
    return llround(fmin(nanoseconds, (double)WHY_TIME_LIMIT));
}

bool why_profile_init(WhyMemory *memory, const WhyCapture *capture, const WhyFrameSeries *series,
                      WhyProfile *profile, GCancellable *cancellable)
{
    g_autoptr(WhyPath) path = why_path_new();
    WhyMemory *scratch = path->walk.memory;
    Survey survey = {.capture = capture, .profile = profile};
    WhyIndexes frames = {0};
    if (!why_names_init(memory, capture, &profile->names))
        return false;
    const size_t names = profile->names.list.len;
    profile->costs = why_memory_array(memory, WhyCost, names);
    survey.totals = why_memory_array(scratch, Totals, names);
    bool ok = profile->costs && survey.totals && why_sums_init(&survey.frame, scratch, names) &&
              (series ? why_frame_series_list_typical(scratch, series, MAX_FRAMES, &frames)
                      : add_range(&survey, (WhyRange){0, capture->duration}, cancellable));

    for (size_t i = 0; ok && i < frames.len; i++) {
        const WhySubject subject = why_subject_of_frame(&series->frames[frames.at[i]]);
        ok = add_range(&survey, subject.window, cancellable) &&
             why_path_find(path, capture, subject, cancellable, NULL);
        if (ok)
            add_path(&survey, path);
    }
    const double count = (double)MAX(frames.len, 1);
    for (size_t name = 0; ok && name < names; name++) {
        const Totals *totals = &survey.totals[name];
        const double mean = totals->sum / count;
        profile->costs[name] =
            (WhyCost){to_time(mean), to_time(sqrt(fmax(totals->squares / count - mean * mean, 0))),
                      series ? to_time(totals->on_path / count) : WHY_TIME_NONE,
                      totals->longest > 0 ? profile->costs[name].example : WHY_NONE};
    }
    return ok;
}

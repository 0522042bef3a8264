/* Which series of frames a session follows, and their budget. */
#include "why-session-private.h"

#include "why-error.h"
#include "why-series.h"
#include "why-stored-name.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

static void stop_making_frames(WhySession *self)
{
    why_job_cancel(&self->making_frames);
    g_clear_pointer(&self->awaited_name, g_free);
    g_clear_pointer(&self->awaited_track, g_free);
}

static WhySharedFrames *get_shared(WhySession *self, uint32_t index)
{
    return index < self->series->len ? self->series->pdata[index] : NULL;
}

const WhyFrameSeries *why_session_get_series(WhySession *self, uint32_t index)
{
    const WhySharedFrames *shared = get_shared(self, index);
    return shared ? &shared->series : NULL;
}

uint32_t why_session_get_chosen_series(WhySession *self)
{
    return self->chosen_series;
}

const WhyFrameSeries *why_session_get_frames(WhySession *self)
{
    return why_session_get_series(self, self->chosen_series);
}

WhySharedFrames *why_session_ref_frames(WhySession *self)
{
    return why_shared_frames_ref(get_shared(self, self->chosen_series));
}

void why_session_choose_series(WhySession *self, uint32_t index)
{
    const bool is_other = index != self->chosen_series || index >= self->capture->frame_series.len;
    stop_making_frames(self);
    self->chosen_series = index;
    self->state.frame =
        self->state.has_range && !self->state.range.tracks
            ? why_frame_series_match(why_session_get_frames(self), self->state.range.range)
            : WHY_NONE;
    /* Drop the old series' analysis results before any handler of "frames-changed" runs. */
    why_frame_analysis_set_frames(self->analysis, get_shared(self, index));
    /* A spotlight's figures and typical frame are of the old series. */
    if (is_other && self->spotlight)
        why_session_reset_path(self, self->path_follows_frames);
    g_signal_emit_by_name(self, "frames-changed");
    why_session_selection_changed(self);
}

typedef struct {
    const WhyCapture *capture;
    char *name;
    WhyTrackId track;
    WhySharedFrames *made;
} FramesJob;

static void make_frames(void *data, GCancellable *cancellable, GError **error)
{
    FramesJob *job = data;
    const WhyStr key = job->track == WHY_NONE
                           ? WHY_NONE
                           : why_stored_name_find_key(job->capture, job->track, job->name);
    if (key == WHY_NONE) {
        g_autofree char *name = why_text_dup_printable(job->name, WHY_TEXT_NAME_CHARS);
        g_set_error(error, WHY_ERROR, WHY_ERROR_USAGE,
                    _("The view’s frames, “%s”, are not in this capture"), name);
        return;
    }
    job->made = why_shared_frames_new(job->capture, why_memory_new_scratch(cancellable));
    why_frame_series_from_key(job->made->memory, job->capture, key, job->track, &job->made->series,
                              error);
}

static void on_frames_made(void *owner, void *data, const GError *error)
{
    WhySession *self = owner;
    FramesJob *job = data;
    if (error) {
        why_session_notice(self, error->message);
        return;
    }
    g_ptr_array_set_size(self->series, (int)self->capture->frame_series.len);
    g_ptr_array_add(self->series, g_steal_pointer(&job->made));
    why_session_choose_series(self, self->series->len - 1);
}

static void clear_frames_job(void *data)
{
    FramesJob *job = data;
    why_shared_frames_unref(job->made);
    g_free(job->name);
    why_capture_unref(job->capture);
}

static void start_making_frames(WhySession *self, const char *name, WhyTrackId track)
{
    static const WhyJobType type = {sizeof(FramesJob), make_frames, on_frames_made,
                                    clear_frames_job};
    const FramesJob job = {why_capture_ref(self->capture), g_strdup(name), track, NULL};
    why_job_start(&self->making_frames, &type, &job, self);
}

void why_session_make_frames(WhySession *self, WhySliceId slice)
{
    const WhyCapture *capture = self->capture;
    start_making_frames(self, why_capture_text(capture, why_slice_label(capture, slice)->key),
                        why_slice_track(capture, slice));
}

WhyFrameSource why_session_dup_frame_source(WhySession *self)
{
    const WhyCapture *capture = self->capture;
    const WhyFrameSeries *frames = why_session_get_frames(self);
    if (!frames || self->awaited_name)
        return (WhyFrameSource){g_strdup(self->awaited_name), g_strdup(self->awaited_track),
                                WHY_NONE, self->budget};
    const bool is_user_made = self->chosen_series >= capture->frame_series.len;
    const WhyStr track = capture->tracks.at[frames->frames[0].subject].key;
    return (WhyFrameSource){
        g_strdup(is_user_made ? why_stored_name_of(frames->name) : frames->name),
        g_strdup(why_capture_text(capture, track)), is_user_made ? WHY_NONE : self->chosen_series,
        self->budget};
}

/* Chooses the series that best matches a stored view. A series' name depends on the language and on
 * which other files are open, and its track and index on the release. A matching name counts most,
 * as one track can have several series; then a matching track, and then the index. */
static void choose_best_match(WhySession *self, const WhyFrameSource *source, WhyTrackId track)
{
    unsigned best_score = 0;
    uint32_t best = 0;
    for (uint32_t i = 0; i < self->capture->frame_series.len; i++) {
        const WhyFrameSeries *series = &self->capture->frame_series.at[i];
        const bool same_name =
            strcmp(series->name, source->name) == 0 || strcmp(series->bare_name, source->name) == 0;
        const unsigned score = (same_name ? 4 : 0) + (series->frames[0].subject == track ? 2 : 0) +
                               (i == source->series ? 1 : 0);
        best = score > best_score ? i : best;
        best_score = MAX(score, best_score);
    }
    if (best_score > 0)
        why_session_choose_series(self, best);
}

void why_session_restore_frames(WhySession *self, const WhyFrameSource *source)
{
    const WhyTrackId track =
        source->track ? why_capture_find_track(self->capture, source->track) : WHY_NONE;
    why_session_set_budget(self, source->budget);
    if (source->name && source->series != WHY_NONE) {
        choose_best_match(self, source, track);
    } else if (source->name) {
        stop_making_frames(self);
        self->awaited_name = g_strdup(source->name);
        self->awaited_track = g_strdup(source->track);
        start_making_frames(self, source->name, track);
    }
}

WhyTime why_budget_of_rate(int rate)
{
    return rate < 0 ? WHY_BUDGET_FROM_CAPTURE : rate == 0 ? 0 : WHY_SECOND / rate;
}

WhyTime why_session_get_budget_choice(WhySession *self)
{
    return self->budget != WHY_BUDGET_UNCHOSEN ? self->budget : self->default_budget;
}

WhyTime why_session_get_budget(WhySession *self)
{
    const WhyFrameSeries *frames = why_session_get_frames(self);
    const WhyTime choice = why_session_get_budget_choice(self);
    if (choice != WHY_BUDGET_FROM_CAPTURE)
        return choice;
    return frames && frames->budget > 0 ? frames->budget : why_session_get_norm(self).pace;
}

WhyNorm why_session_get_norm(WhySession *self)
{
    const WhyUsual *usual = why_frame_analysis_get_usual(self->analysis);
    return usual ? usual->norm : (WhyNorm){0};
}

void why_session_set_budget(WhySession *self, WhyTime budget)
{
    self->budget = budget;
    g_signal_emit_by_name(self, "question-changed");
    why_session_selection_changed(self);
}

void why_session_set_default_budget(WhySession *self, WhyTime budget)
{
    if (budget == self->default_budget)
        return;
    self->default_budget = budget;
    why_session_set_budget(self, self->budget);
}

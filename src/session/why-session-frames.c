/* Which series of frames a session follows, and their budget. */
#include "why-session-private.h"

#include "why-error.h"
#include "why-series.h"
#include "why-settings.h"
#include "why-stored-name.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

WhySharedFrames *why_session_get_shared_frames(WhySession *self, uint32_t index)
{
    return index < self->series->len ? self->series->pdata[index] : NULL;
}

uint32_t why_session_count_series(WhySession *self)
{
    return self->series->len;
}

const WhyFrameSeries *why_session_get_series(WhySession *self, uint32_t index)
{
    return why_session_get_shared_frames(self, index)
               ? &why_session_get_shared_frames(self, index)->series
               : NULL;
}

uint32_t why_session_get_chosen_series(WhySession *self)
{
    return self->chosen_series;
}

void why_session_choose_series(WhySession *self, uint32_t index)
{
    why_work_cancel(&self->making_frames);
    g_clear_pointer(&self->awaited_name, g_free);
    g_clear_pointer(&self->awaited_track, g_free);
    self->chosen_series = index;
    self->state.frame =
        self->state.has_range && !self->state.range.tracks
            ? why_frame_series_match(why_session_get_frames(self), self->state.range.range)
            : WHY_NONE;
    why_frame_analysis_follow(self->analysis, why_session_get_shared_frames(self, index), WHY_NONE);
    why_session_emit(self, FRAMES_CHANGED);
    why_session_announce(self, SELECTION_CHANGED);
}

const WhyFrameSeries *why_session_get_frames(WhySession *self)
{
    return why_session_get_series(self, self->chosen_series);
}

static void *make_frames(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    const WhyCapture *capture = request->capture;
    const WhyTrackId track = request->choice;
    const WhyStr key =
        track == WHY_NONE ? WHY_NONE : why_stored_name_find_key(capture, track, request->text);
    if (key == WHY_NONE) {
        g_autofree char *name = why_text_dup_printable(request->text, WHY_TEXT_NAME_CHARS);
        g_set_error(error, WHY_ERROR, WHY_ERROR_USAGE,
                    _("The view’s frames, “%s”, are not in this capture"), name);
        return NULL;
    }
    WhySharedFrames *made = why_shared_frames_new(why_memory_new_scratch(cancellable));
    if (!why_frame_series_from_key(made->memory, capture, key, track, &made->series, error))
        g_clear_pointer(&made, why_shared_frames_unref);
    return made;
}

static void on_frames_made(void *owner, void *result, const GError *error)
{
    WhySession *self = owner;
    if (error) {
        why_session_notice(self, error->message);
        return;
    }
    g_ptr_array_set_size(self->series, (int)self->capture->frame_series.len);
    g_ptr_array_add(self->series, result);
    why_session_choose_series(self, (uint32_t)self->capture->frame_series.len);
}

static void start_making_frames(WhySession *self, const char *name, WhyTrackId track)
{
    static const WhyWork work = {make_frames, why_shared_frames_unref, on_frames_made};
    why_work_start(&self->making_frames, &work,
                   &(WhyRequest){.capture = self->capture, .text = name, .choice = track}, self);
}

void why_session_make_frames(WhySession *self, WhySliceId slice)
{
    const WhyCapture *capture = self->capture;
    start_making_frames(self, why_capture_text(capture, why_slice_label(capture, slice)->key),
                        why_slice_track(capture, slice));
}

void why_session_restore_frames(WhySession *self, const WhyFrameSource *source)
{
    g_free(self->awaited_name);
    g_free(self->awaited_track);
    self->awaited_name = g_strdup(source->name);
    self->awaited_track = g_strdup(source->track);
    start_making_frames(self, source->name,
                        source->track ? why_capture_find_track(self->capture, source->track)
                                      : WHY_NONE);
}

WhyFrameSource why_session_dup_frame_source(WhySession *self)
{
    const WhyCapture *capture = self->capture;
    const WhyFrameSeries *frames = why_session_get_frames(self);
    if (!frames || self->awaited_name)
        return (WhyFrameSource){g_strdup(self->awaited_name), g_strdup(self->awaited_track),
                                WHY_NONE, self->budget};
    const bool made = self->chosen_series >= capture->frame_series.len;
    const WhyStr track = capture->tracks.at[frames->frames[0].subject].key;
    return (WhyFrameSource){g_strdup(made ? why_stored_name_of(frames->name) : frames->name),
                            g_strdup(why_capture_text(capture, track)),
                            made ? WHY_NONE : self->chosen_series, self->budget};
}

WhyTime why_budget_of_rate(int rate)
{
    return rate < 0 ? WHY_BUDGET_FROM_CAPTURE : rate == 0 ? 0 : WHY_SECOND / rate;
}

WhyTime why_session_get_budget_choice(WhySession *self)
{
    return self->budget != WHY_BUDGET_UNCHOSEN
               ? self->budget
               : why_budget_of_rate(g_settings_get_int(why_settings_get(), "frame-rate"));
}

WhyTime why_session_get_budget(WhySession *self)
{
    const WhyFrameSeries *frames = why_session_get_frames(self);
    const WhyTime choice = why_session_get_budget_choice(self);
    return choice != WHY_BUDGET_FROM_CAPTURE ? choice : frames ? frames->budget : 0;
}

void why_session_set_budget(WhySession *self, WhyTime budget)
{
    self->budget = budget;
    why_session_emit(self, QUESTION_CHANGED);
    why_session_announce(self, SELECTION_CHANGED);
}

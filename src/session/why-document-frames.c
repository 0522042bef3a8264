/* Which series of frames a document follows, and their budget. */
#include "why-document-private.h"

#include "why-error.h"
#include "why-series.h"
#include "why-settings.h"
#include "why-stored-name.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

WhySharedFrames *why_document_get_shared_frames(WhyDocument *self, uint32_t index)
{
    return index < self->series->len ? self->series->pdata[index] : NULL;
}

uint32_t why_document_count_series(WhyDocument *self)
{
    return self->series->len;
}

const WhyFrameSeries *why_document_get_series(WhyDocument *self, uint32_t index)
{
    return why_document_get_shared_frames(self, index)
               ? &why_document_get_shared_frames(self, index)->series
               : NULL;
}

uint32_t why_document_get_chosen_series(WhyDocument *self)
{
    return self->chosen_series;
}

void why_document_choose_series(WhyDocument *self, uint32_t index)
{
    why_work_cancel(&self->making_frames);
    g_clear_pointer(&self->awaited_name, g_free);
    g_clear_pointer(&self->awaited_track, g_free);
    self->chosen_series = index;
    self->state.frame =
        self->state.has_range && !self->state.range.tracks
            ? why_frame_series_match(why_document_get_frames(self), self->state.range.range)
            : WHY_NONE;
    why_findings_follow(self->findings, why_document_get_shared_frames(self, index), WHY_NONE);
    why_document_emit(self, FRAMES_CHANGED);
    why_document_announce(self, SELECTION_CHANGED);
}

const WhyFrameSeries *why_document_get_frames(WhyDocument *self)
{
    return why_document_get_series(self, self->chosen_series);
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
    WhyDocument *self = owner;
    if (error) {
        why_document_notice(self, error->message);
        return;
    }
    g_ptr_array_set_size(self->series, (int)self->capture->frame_series.len);
    g_ptr_array_add(self->series, result);
    why_document_choose_series(self, (uint32_t)self->capture->frame_series.len);
}

static void start_making_frames(WhyDocument *self, const char *name, WhyTrackId track)
{
    static const WhyWork work = {make_frames, why_shared_frames_unref, on_frames_made};
    why_work_start(&self->making_frames, &work,
                   &(WhyRequest){.capture = self->capture, .text = name, .choice = track}, self);
}

void why_document_make_frames(WhyDocument *self, WhySliceId slice)
{
    const WhyCapture *capture = self->capture;
    start_making_frames(self, why_capture_text(capture, why_slice_label(capture, slice)->key),
                        why_slice_track(capture, slice));
}

void why_document_restore_frames(WhyDocument *self, const WhyFrameSource *source)
{
    g_free(self->awaited_name);
    g_free(self->awaited_track);
    self->awaited_name = g_strdup(source->name);
    self->awaited_track = g_strdup(source->track);
    start_making_frames(self, source->name,
                        source->track ? why_capture_find_track(self->capture, source->track)
                                      : WHY_NONE);
}

WhyFrameSource why_document_dup_frame_source(WhyDocument *self)
{
    const WhyCapture *capture = self->capture;
    const WhyFrameSeries *frames = why_document_get_frames(self);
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

WhyTime why_document_get_budget_choice(WhyDocument *self)
{
    return self->budget != WHY_BUDGET_UNCHOSEN
               ? self->budget
               : why_budget_of_rate(g_settings_get_int(why_settings_get(), "frame-rate"));
}

WhyTime why_document_get_budget(WhyDocument *self)
{
    const WhyFrameSeries *frames = why_document_get_frames(self);
    const WhyTime choice = why_document_get_budget_choice(self);
    return choice != WHY_BUDGET_FROM_CAPTURE ? choice : frames ? frames->budget : 0;
}

void why_document_set_budget(WhyDocument *self, WhyTime budget)
{
    self->budget = budget;
    why_document_emit(self, QUESTION_CHANGED);
    why_document_announce(self, SELECTION_CHANGED);
}

/* Which series of frames a document follows, and their budget. */
#include "why-document-private.h"

#include "why-settings.h"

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
    WhySharedFrames *made = why_shared_frames_new(why_memory_new_scratch(cancellable));
    if (!why_frame_series_from_name(made->memory, request->capture, request->text, request->choice,
                                    &made->series, error))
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

void why_document_make_frames(WhyDocument *self, const char *name, WhyTrackId track)
{
    static const WhyWork work = {make_frames, why_shared_frames_unref, on_frames_made};
    g_free(self->made_name);
    self->made_name = g_strdup(name);
    self->made_track = track;
    why_work_start(&self->making_frames, &work,
                   &(WhyRequest){.capture = self->capture, .text = name, .choice = track}, self);
}

WhyFrameSource why_document_dup_frame_source(WhyDocument *self)
{
    const WhyCapture *capture = self->capture;
    const WhyFrameSeries *frames = why_document_get_frames(self);
    if (!frames && !self->making_frames)
        return (WhyFrameSource){.series = WHY_NONE, .budget = self->budget};
    const bool made = self->making_frames || self->chosen_series >= capture->frame_series.len;
    const WhyTrackId track = made ? self->made_track : frames->frames[0].subject;
    return (WhyFrameSource){g_strdup(made ? self->made_name : frames->name),
                            g_strdup(why_capture_text(capture, capture->tracks.at[track].key)),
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

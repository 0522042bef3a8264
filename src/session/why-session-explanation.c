/* Makes a question of a session's selection, and runs the job that explains it. */
#include "why-session-private.h"

#include "why-path-commands.h"

bool why_session_can_have_path(WhySession *self, WhyTrackId track)
{
    return track != WHY_NONE && !self->capture->tracks.at[track].counter &&
           self->capture->tracks.at[track].kind != WHY_TRACK_CPU;
}

bool why_session_find_default_question(WhySession *self, WhyQuestion *question)
{
    const WhyFrameSeries *frames = why_session_get_frames(self);
    /* Whoever chose or made a series of their own is after its frames. */
    if (!frames || (self->chosen_series == 0 && self->capture->frame_series.len > 0))
        return why_question_find_default(self->capture, frames, question);
    *question = why_question_of_frame(frames, frames->worst);
    return true;
}

/* The track on which the drag began, or else that of the default question, or else the first track
 * that the drag covered. */
static WhyTrackId find_track_of_range(WhySession *self)
{
    const WhyScope *range = &self->state.range;
    WhyQuestion first;
    const WhyTrackId likely[] = {
        self->state.current.track,
        why_session_find_default_question(self, &first) ? first.subject.track : WHY_NONE};
    for (size_t i = 0; i < G_N_ELEMENTS(likely); i++)
        if (why_session_can_have_path(self, likely[i]) && why_scope_has_track(range, likely[i]))
            return likely[i];
    for (WhyTrackId track = 0; range->tracks && track < self->capture->tracks.len; track++)
        if (why_session_can_have_path(self, track) && why_scope_has_track(range, track))
            return track;
    return WHY_NONE;
}

static WhyQuestion find_question_of_range(WhySession *self)
{
    const uint32_t span = why_session_get_selected_span(self);
    return span != WHY_NONE
               ? why_question_of_span(self->capture, span)
               : why_question_of_range(find_track_of_range(self), self->state.range.range);
}

/* Any gap in the samples ends a sampled function's slice, so others of its name are no measure. */
static WhyQuestion find_question_of_slice(const WhyCapture *capture, WhySliceId slice)
{
    return why_slice_kind(capture, slice) == WHY_SLICE_SAMPLED_FRAME
               ? why_question_of_range(why_slice_track(capture, slice),
                                       why_slice_range(capture, slice))
               : why_question_of_slice(capture, slice);
}

bool why_session_find_outer_question(WhySession *self, WhyQuestion *question)
{
    if (self->state.frame != WHY_NONE)
        *question = why_question_of_frame(why_session_get_frames(self), self->state.frame);
    else if (self->state.has_range)
        *question = find_question_of_range(self);
    else
        return why_session_find_default_question(self, question);
    return true;
}

bool why_session_find_selected_question(WhySession *self, WhyQuestion *question)
{
    const WhyViewState *state = &self->state;
    if (state->task != WHY_NONE)
        *question = why_question_of_task(self->capture, state->task);
    else if (state->slice != WHY_NONE)
        *question = find_question_of_slice(self->capture, state->slice);
    else
        return state->has_range && why_session_find_outer_question(self, question);
    return true;
}

/* A sample is one look at a stack, and its length says nothing. */
static bool is_explainable(const WhyCapture *capture, const WhyQuestion *question)
{
    return question->subject.track != WHY_NONE && why_subject_duration(question->subject) > 0 &&
           (question->topic != WHY_ABOUT_SLICE ||
            why_slice_kind(capture, question->number) != WHY_SLICE_SAMPLE);
}

typedef struct {
    const WhyCapture *capture;
    WhyQuestion question;
    /* For a frame, the series that the question points to and what is usual in it. */
    WhySharedFrames *frames;
    WhyUsual *usual;
    WhyExplanation *explanation;
    WhySpotlight *spotlight;
} ExplanationJob;

static void explain(void *data, GCancellable *cancellable, GError **error)
{
    ExplanationJob *job = data;
    job->explanation =
        why_explanation_new(job->capture, &job->question, job->usual, cancellable, error);
    if (job->explanation)
        job->spotlight = why_spotlight_new(job->explanation, cancellable, error);
}

static void on_explained(void *owner, void *data, const GError *error)
{
    WhySession *self = owner;
    ExplanationJob *job = data;
    self->explanation = error ? NULL : g_steal_pointer(&job->explanation);
    self->found_spotlight = g_steal_pointer(&job->spotlight);
    self->explanation_failure = error ? g_strdup(error->message) : NULL;
    g_signal_emit_by_name(self, "explanation-changed");
    if (self->awaits_cause)
        why_go_to_cause(self);
    else if (self->awaits_spotlight)
        why_session_show_spotlight(self);
}

static void clear_explanation_job(void *data)
{
    ExplanationJob *job = data;
    g_clear_pointer(&job->spotlight, why_spotlight_unref);
    g_clear_pointer(&job->explanation, why_explanation_free);
    g_clear_pointer(&job->usual, why_usual_unref);
    why_shared_frames_unref(job->frames);
    why_capture_unref(job->capture);
}

/* False for a frame, until it is known what is usual. */
static bool start_job(WhySession *self, GCancellable **slot, const WhyJobType *type,
                      const WhyQuestion *question)
{
    WhyUsual *usual = question->series ? why_frame_analysis_get_usual(self->analysis) : NULL;
    if (question->series && !usual)
        return false;
    const ExplanationJob job = {.capture = why_capture_ref(self->capture),
                                .question = *question,
                                .frames = usual ? why_session_ref_frames(self) : NULL,
                                .usual = usual ? why_usual_ref(usual) : NULL};
    why_job_start(slot, type, &job, self);
    return true;
}

static void start_explaining(WhySession *self)
{
    static const WhyJobType type = {sizeof(ExplanationJob), explain, on_explained,
                                    clear_explanation_job};
    if (!start_job(self, &self->explaining, &type, &self->question))
        self->explanation_failure = g_strdup(why_frame_analysis_get_failure(self->analysis));
}

static void on_outer_explained(void *owner, void *data, const GError *error)
{
    const ExplanationJob *job = data;
    why_session_on_spotlight_restored(owner, job->spotlight);
}

void why_session_resume_restoring(WhySession *self)
{
    static const WhyJobType type = {sizeof(ExplanationJob), explain, on_outer_explained,
                                    clear_explanation_job};
    WhyQuestion question;
    if (!self->restores_spotlight || self->awaited_name)
        return;
    if (why_session_find_outer_question(self, &question) &&
        is_explainable(self->capture, &question))
        start_job(self, &self->restoring, &type, &question);
    else
        why_session_drop_spotlight(self);
}

void why_session_drop_explanation(WhySession *self)
{
    why_job_cancel(&self->explaining);
    g_clear_pointer(&self->found_spotlight, why_spotlight_unref);
    g_clear_pointer(&self->explanation, why_explanation_free);
    g_clear_pointer(&self->explanation_failure, g_free);
    g_clear_pointer(&self->question_frames, why_shared_frames_unref);
    self->has_question = false;
    self->awaits_cause = self->awaits_spotlight = false;
}

void why_session_explain_selection(WhySession *self)
{
    WhyQuestion question;
    const bool has_question = (why_session_find_selected_question(self, &question) ||
                               why_session_find_default_question(self, &question)) &&
                              is_explainable(self->capture, &question);
    if (has_question ? self->has_question && why_question_equal(&question, &self->question)
                     : !self->has_question)
        return;
    why_session_drop_explanation(self);
    if (has_question) {
        self->has_question = true;
        self->question = question;
        self->question_frames = question.series ? why_session_ref_frames(self) : NULL;
        start_explaining(self);
    }
    g_signal_emit_by_name(self, "explanation-changed");
}

void why_session_on_frames_analysed(WhySession *self, WhyFound found)
{
    if (found != WHY_FOUND_USUAL)
        return;
    /* Which frames are late depends on what is usual. */
    why_session_redraw(self, true);
    why_session_resume_restoring(self);
    if (!self->question_frames)
        return;
    start_explaining(self);
    if (self->explanation_failure)
        g_signal_emit_by_name(self, "explanation-changed");
}

const WhyQuestion *why_session_get_question(WhySession *self)
{
    return self->has_question ? &self->question : NULL;
}

const WhyExplanation *why_session_get_explanation(WhySession *self)
{
    return self->explanation;
}

const char *why_session_get_explanation_failure(WhySession *self)
{
    return self->explanation_failure;
}

/* Runs the job for a session's findings, and keeps the user's place among the worst frames. */
#include "why-session-findings.h"

#include "why-navigation.h"
#include "why-ranking.h"
#include "why-session-private.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const WhyCapture *capture;
    /* Both are NULL without frames. */
    WhySharedFrames *frames;
    WhyUsual *usual;
    WhyTime budget;
    WhyFindings *findings;
} FindingsJob;

static void find(void *data, GCancellable *cancellable, GError **error)
{
    FindingsJob *job = data;
    job->findings =
        why_findings_new(job->capture, job->frames ? &job->frames->series : NULL, job->usual,
                         job->budget, WHY_FINDINGS_OF_CAPTURE, cancellable, error);
}

static void on_found(void *owner, void *data, const GError *error)
{
    WhySession *self = owner;
    FindingsJob *job = data;
    self->findings = g_steal_pointer(&job->findings);
    self->findings_failure = error ? g_strdup(error->message) : NULL;
    g_signal_emit_by_name(self, "findings-changed");
}

static void clear_job(void *data)
{
    FindingsJob *job = data;
    g_clear_pointer(&job->findings, why_findings_unref);
    g_clear_pointer(&job->usual, why_usual_unref);
    why_shared_frames_unref(job->frames);
    why_capture_unref(job->capture);
}

void why_session_drop_findings(WhySession *self)
{
    why_job_cancel(&self->finding);
    g_clear_pointer(&self->findings, why_findings_unref);
    g_clear_pointer(&self->findings_failure, g_free);
    g_clear_pointer(&self->findings_frames, why_shared_frames_unref);
    self->chosen_finding = NULL;
    self->ranked_frame = WHY_NONE;
}

static bool is_outdated(WhySession *self)
{
    return (self->findings_frames ? &self->findings_frames->series : NULL) !=
               why_session_get_frames(self) ||
           self->findings_budget != why_session_get_budget(self);
}

/* With frames, the job waits until it is known what is usual. */
static void start_finding(WhySession *self)
{
    static const WhyJobType type = {sizeof(FindingsJob), find, on_found, clear_job};
    WhyUsual *usual = why_frame_analysis_get_usual(self->analysis);
    if (self->findings_frames && !usual) {
        self->findings_failure = g_strdup(why_frame_analysis_get_failure(self->analysis));
        if (self->findings_failure)
            g_signal_emit_by_name(self, "findings-changed");
        return;
    }
    const FindingsJob job = {why_capture_ref(self->capture),
                             why_shared_frames_ref(self->findings_frames),
                             usual ? why_usual_ref(usual) : NULL, self->findings_budget, NULL};
    why_job_start(&self->finding, &type, &job, self);
}

void why_session_update_findings(WhySession *self)
{
    if (is_outdated(self)) {
        why_session_drop_findings(self);
        self->findings_frames = why_session_ref_frames(self);
        self->findings_budget = why_session_get_budget(self);
        g_signal_emit_by_name(self, "findings-changed");
    }
    if (!self->findings && !self->findings_failure && !self->finding)
        start_finding(self);
}

WhyFindings *why_session_get_findings(WhySession *self)
{
    return is_outdated(self) ? NULL : self->findings;
}

const char *why_session_get_findings_failure(WhySession *self)
{
    return is_outdated(self) ? NULL : self->findings_failure;
}

const WhyFinding *why_session_get_chosen_finding(WhySession *self)
{
    return is_outdated(self) ? NULL : self->chosen_finding;
}

static bool is_in(const WhyQuestion *question, WhyRange range)
{
    return question->subject.window.start < range.end && question->subject.window.end > range.start;
}

char *why_session_dup_sentence_in(WhySession *self, WhyRange range)
{
    if (self->explanation && is_in(&self->explanation->question, range))
        return why_explanation_dup_sentence(self->explanation);
    const WhyFindings *findings = why_session_get_findings(self);
    for (unsigned i = 0; findings && i < findings->list->len; i++) {
        const WhyFinding *finding = &g_array_index(findings->list, WhyFinding, i);
        if (finding->has_example && is_in(&finding->example, range))
            return g_strdup(finding->sentence);
    }
    return NULL;
}

static WhyRanking get_ranking(WhySession *self)
{
    const WhyFinding *finding = why_session_get_chosen_finding(self);
    return (WhyRanking){why_session_get_frames(self), finding ? finding->frames : NULL};
}

void why_session_choose_finding(WhySession *self, const WhyFinding *finding)
{
    why_go_to_finding(self, finding);
    why_session_leave_findings(self);
    self->chosen_finding = finding;
    /* A trend, for one, leads to a frame that is not its worst. */
    const uint32_t first =
        why_session_get_frames(self) ? why_ranking_step(get_ranking(self), WHY_NONE, 1) : WHY_NONE;
    self->ranked_frame = first == self->state.frame ? first : WHY_NONE;
}

/* A look at an ordinary frame does not lose the place among the slow ones. */
void why_session_rank_selection(WhySession *self)
{
    const uint32_t frame = self->state.frame;
    if (frame == WHY_NONE || frame == self->ranked_frame)
        return;
    const WhyFrameSeries *series = why_session_get_frames(self);
    const bool is_slow = self->findings && why_frame_duration(&series->frames[frame]) >
                                               self->findings->hitches->threshold;
    if (!is_slow && frame != series->worst)
        return;
    if (!why_ranking_is_chosen(get_ranking(self), frame))
        self->chosen_finding = NULL;
    self->ranked_frame = frame;
}

void why_go_to_next_worst(WhySession *self, int direction)
{
    const WhyRanking ranking = get_ranking(self);
    const uint32_t from = self->ranked_frame;
    const uint32_t frame = why_ranking_step(ranking, from, from == WHY_NONE ? 1 : direction);
    if (frame == WHY_NONE) {
        why_session_notice(self, direction > 0 ? _("That was the last frame")
                                               : _("That was the worst frame"));
        return;
    }
    self->ranked_frame = frame;
    const WhyQuestion question = why_question_of_frame(ranking.series, frame);
    why_go_to_question(self, &question);
}

char *why_session_dup_frame_rank(WhySession *self, uint32_t frame)
{
    WhyRanking ranking = get_ranking(self);
    const bool is_chosen =
        ranking.chosen && ranking.chosen->len > 1 && why_ranking_is_chosen(ranking, frame);
    ranking.chosen = is_chosen ? ranking.chosen : NULL;
    /* Translators: a frame's place, from the longest down, among a number of frames. */
    return g_strdup_printf(
        is_chosen ? _("%s of %s in this finding") : _("%s of %s by length"),
        why_text_count(why_ranking_count_before(ranking, frame) + 1).text,
        why_text_count(is_chosen ? ranking.chosen->len : ranking.series->len).text);
}

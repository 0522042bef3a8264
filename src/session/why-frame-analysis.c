#include "why-frame-analysis.h"

#include "why-job.h"

struct _WhyFrameAnalysis {
    GObject parent_instance;
    WhySharedFrames *frames;
    uint32_t frame;
    WhyBreakdown *breakdown;
    WhySlack *slack;
    WhyExplanation *explanation;
    char *failure;
    /* The slot of the jobs that cover all frames: the breakdown, and then the slack. */
    GCancellable *surveying;
    GCancellable *explaining;
};

G_DEFINE_FINAL_TYPE(WhyFrameAnalysis, why_frame_analysis, G_TYPE_OBJECT)

static unsigned changed_signal;

static void reset(WhyFrameAnalysis *self)
{
    why_job_cancel(&self->surveying);
    why_job_cancel(&self->explaining);
    g_clear_pointer(&self->breakdown, why_breakdown_unref);
    g_clear_pointer(&self->slack, why_slack_unref);
    g_clear_pointer(&self->explanation, why_explanation_free);
    g_clear_pointer(&self->frames, why_shared_frames_unref);
    g_clear_pointer(&self->failure, g_free);
}

static void emit_changed(WhyFrameAnalysis *self, WhyFound found, const GError *error)
{
    if (error && !self->failure)
        self->failure = g_strdup(error->message);
    g_signal_emit(self, changed_signal, 0, found);
}

typedef struct {
    WhySharedFrames *frames;
    WhyBreakdown *breakdown;
    uint32_t frame;
    WhyExplanation *explanation;
} ExplanationJob;

static void explain(void *data, GCancellable *cancellable, GError **error)
{
    ExplanationJob *job = data;
    job->explanation = why_explanation_new(job->frames->capture, &job->frames->series,
                                           job->breakdown, job->frame, cancellable, error);
}

static void on_explained(void *owner, void *data, const GError *error)
{
    ExplanationJob *job = data;
    WHY_FRAME_ANALYSIS(owner)->explanation = g_steal_pointer(&job->explanation);
    emit_changed(owner, WHY_FOUND_EXPLANATION, error);
}

static void clear_explanation_job(void *data)
{
    ExplanationJob *job = data;
    g_clear_pointer(&job->explanation, why_explanation_free);
    why_breakdown_unref(job->breakdown);
    why_shared_frames_unref(job->frames);
}

static void start_explaining(WhyFrameAnalysis *self)
{
    static const WhyJobType type = {sizeof(ExplanationJob), explain, on_explained,
                                    clear_explanation_job};
    g_clear_pointer(&self->explanation, why_explanation_free);
    if (!self->breakdown)
        return;
    const ExplanationJob job = {why_shared_frames_ref(self->frames),
                                why_breakdown_ref(self->breakdown), self->frame, NULL};
    why_job_start(&self->explaining, &type, &job, self);
}

typedef struct {
    WhySharedFrames *frames;
    WhySlack *slack;
} SlackJob;

static void find_slack(void *data, GCancellable *cancellable, GError **error)
{
    SlackJob *job = data;
    job->slack = why_slack_new(job->frames->capture, &job->frames->series, cancellable, error);
}

static void on_slack_found(void *owner, void *data, const GError *error)
{
    SlackJob *job = data;
    WHY_FRAME_ANALYSIS(owner)->slack = g_steal_pointer(&job->slack);
    emit_changed(owner, WHY_FOUND_SLACK, error);
}

static void clear_slack_job(void *data)
{
    SlackJob *job = data;
    g_clear_pointer(&job->slack, why_slack_unref);
    why_shared_frames_unref(job->frames);
}

typedef struct {
    WhySharedFrames *frames;
    WhyBreakdown *breakdown;
} BreakdownJob;

static void break_down(void *data, GCancellable *cancellable, GError **error)
{
    BreakdownJob *job = data;
    job->breakdown =
        why_breakdown_new(job->frames->capture, &job->frames->series, cancellable, error);
}

static void on_broken_down(void *owner, void *data, const GError *error)
{
    static const WhyJobType type = {sizeof(SlackJob), find_slack, on_slack_found, clear_slack_job};
    WhyFrameAnalysis *self = owner;
    BreakdownJob *job = data;
    self->breakdown = g_steal_pointer(&job->breakdown);
    start_explaining(self);
    if (why_capture_has_slack(self->frames->capture))
        why_job_start(&self->surveying, &type,
                      &(SlackJob){.frames = why_shared_frames_ref(self->frames)}, self);
    emit_changed(self, WHY_FOUND_BREAKDOWN, error);
}

static void clear_breakdown_job(void *data)
{
    BreakdownJob *job = data;
    g_clear_pointer(&job->breakdown, why_breakdown_unref);
    why_shared_frames_unref(job->frames);
}

void why_frame_analysis_follow(WhyFrameAnalysis *self, WhySharedFrames *frames, uint32_t frame)
{
    static const WhyJobType type = {sizeof(BreakdownJob), break_down, on_broken_down,
                                    clear_breakdown_job};
    const uint32_t old_frame = self->frame;
    self->frame = frame == WHY_NONE ? frames->series.worst : frame;
    if (frames != self->frames) {
        reset(self);
        self->frames = why_shared_frames_ref(frames);
        why_job_start(&self->surveying, &type,
                      &(BreakdownJob){.frames = why_shared_frames_ref(frames)}, self);
    } else if (self->frame != old_frame) {
        start_explaining(self);
    }
}

WhyFrameAnalysis *why_frame_analysis_new(void)
{
    return g_object_new(WHY_TYPE_FRAME_ANALYSIS, NULL);
}

WhyBreakdown *why_frame_analysis_get_breakdown(WhyFrameAnalysis *self)
{
    return self->breakdown;
}

WhySlack *why_frame_analysis_get_slack(WhyFrameAnalysis *self)
{
    return self->slack;
}

const WhyExplanation *why_frame_analysis_get_explanation(WhyFrameAnalysis *self)
{
    return self->explanation;
}

const char *why_frame_analysis_get_failure(WhyFrameAnalysis *self)
{
    return self->failure;
}

static void why_frame_analysis_finalize(GObject *object)
{
    reset(WHY_FRAME_ANALYSIS(object));
    G_OBJECT_CLASS(why_frame_analysis_parent_class)->finalize(object);
}

static void why_frame_analysis_class_init(WhyFrameAnalysisClass *class)
{
    G_OBJECT_CLASS(class)->finalize = why_frame_analysis_finalize;
    changed_signal = g_signal_new("changed", WHY_TYPE_FRAME_ANALYSIS, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void why_frame_analysis_init(WhyFrameAnalysis *self)
{
}

/* Runs the chain of analysis jobs that why-frame-analysis.h describes. */
#include "why-frame-analysis.h"

#include "why-job.h"

struct _WhyFrameAnalysis {
    GObject parent_instance;
    WhySharedFrames *frames;
    uint32_t frame;
    WhyUsual *usual;
    WhySlack *slack;
    WhyExplanation *explanation;
    char *failure;
    /* The slot of the jobs that cover all frames: the usual, and then the slack. */
    GCancellable *all_frames_job;
    GCancellable *explanation_job;
};

G_DEFINE_FINAL_TYPE(WhyFrameAnalysis, why_frame_analysis, G_TYPE_OBJECT)

static void reset(WhyFrameAnalysis *self)
{
    why_job_cancel(&self->all_frames_job);
    why_job_cancel(&self->explanation_job);
    g_clear_pointer(&self->usual, why_usual_unref);
    g_clear_pointer(&self->slack, why_slack_unref);
    g_clear_pointer(&self->explanation, why_explanation_free);
    g_clear_pointer(&self->frames, why_shared_frames_unref);
    g_clear_pointer(&self->failure, g_free);
}

typedef struct {
    WhyFound wanted;
    WhySharedFrames *frames;
    uint32_t frame;
    /* `usual` is the result of a usual job, and an input of an explanation job. */
    WhyUsual *usual;
    WhySlack *slack;
    WhyExplanation *explanation;
} AnalysisJob;

static void start_job(WhyFrameAnalysis *self, WhyFound wanted);

static void analyse(void *data, GCancellable *cancellable, GError **error)
{
    AnalysisJob *job = data;
    const WhyCapture *capture = job->frames->capture;
    const WhyFrameSeries *series = &job->frames->series;
    if (job->wanted == WHY_FOUND_USUAL)
        job->usual = why_usual_new(capture, series, cancellable, error);
    else if (job->wanted == WHY_FOUND_SLACK)
        job->slack = why_slack_new(capture, series, cancellable, error);
    else {
        const WhyQuestion question = why_question_of_frame(series, job->frame);
        job->explanation = why_explanation_new(capture, &question, job->usual, cancellable, error);
    }
}

static void on_analysed(void *owner, void *data, const GError *error)
{
    WhyFrameAnalysis *self = owner;
    AnalysisJob *job = data;
    if (job->wanted == WHY_FOUND_USUAL) {
        self->usual = g_steal_pointer(&job->usual);
        if (self->usual)
            start_job(self, WHY_FOUND_EXPLANATION);
        if (why_capture_has_slack(self->frames->capture))
            start_job(self, WHY_FOUND_SLACK);
    } else if (job->wanted == WHY_FOUND_SLACK) {
        self->slack = g_steal_pointer(&job->slack);
    } else {
        self->explanation = g_steal_pointer(&job->explanation);
    }
    if (error && !self->failure)
        self->failure = g_strdup(error->message);
    g_signal_emit_by_name(self, "changed", job->wanted);
}

static void clear_job(void *data)
{
    AnalysisJob *job = data;
    g_clear_pointer(&job->explanation, why_explanation_free);
    g_clear_pointer(&job->slack, why_slack_unref);
    g_clear_pointer(&job->usual, why_usual_unref);
    why_shared_frames_unref(job->frames);
}

static void start_job(WhyFrameAnalysis *self, WhyFound wanted)
{
    static const WhyJobType type = {sizeof(AnalysisJob), analyse, on_analysed, clear_job};
    const bool explains = wanted == WHY_FOUND_EXPLANATION;
    const AnalysisJob job = {wanted, why_shared_frames_ref(self->frames), self->frame,
                             .usual = explains ? why_usual_ref(self->usual) : NULL};
    why_job_start(explains ? &self->explanation_job : &self->all_frames_job, &type, &job, self);
}

void why_frame_analysis_follow(WhyFrameAnalysis *self, WhySharedFrames *frames, uint32_t frame)
{
    const uint32_t old_frame = self->frame;
    self->frame = frame == WHY_NONE ? frames->series.worst : frame;
    if (frames != self->frames) {
        reset(self);
        self->frames = why_shared_frames_ref(frames);
        start_job(self, WHY_FOUND_USUAL);
    } else if (self->frame != old_frame && self->usual) {
        g_clear_pointer(&self->explanation, why_explanation_free);
        start_job(self, WHY_FOUND_EXPLANATION);
    }
}

WhyUsual *why_frame_analysis_get_usual(WhyFrameAnalysis *self)
{
    return self->usual;
}

WhySlack *why_frame_analysis_ref_slack(WhyFrameAnalysis *self)
{
    return self->slack ? why_slack_ref(self->slack) : NULL;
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
    g_signal_new("changed", WHY_TYPE_FRAME_ANALYSIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void why_frame_analysis_init(WhyFrameAnalysis *self)
{
}

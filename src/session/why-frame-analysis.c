#include "why-frame-analysis.h"

struct _WhyFrameAnalysis {
    GObject parent_instance;
    WhyRequest request;
    WhyExplanation *explanation;
    char *failure;
    /* The breakdown, and then the slack. */
    GCancellable *surveying;
    GCancellable *explaining;
};

G_DEFINE_FINAL_TYPE(WhyFrameAnalysis, why_frame_analysis, G_TYPE_OBJECT)

static unsigned changed_signal;

static void forget(WhyFrameAnalysis *self)
{
    why_work_cancel(&self->surveying);
    why_work_cancel(&self->explaining);
    g_clear_pointer(&self->request.frames, why_shared_frames_unref);
    g_clear_pointer(&self->request.breakdown, why_breakdown_unref);
    g_clear_pointer(&self->request.slack, why_slack_unref);
    g_clear_pointer(&self->explanation, why_explanation_free);
    g_clear_pointer(&self->failure, g_free);
}

static void announce(WhyFrameAnalysis *self, WhyFound found, const GError *error)
{
    if (error && !self->failure)
        self->failure = g_strdup(error->message);
    g_signal_emit(self, changed_signal, 0, found);
}

static void *explain(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    return why_explanation_new(request->capture, &request->frames->series, request->breakdown,
                               request->frame, cancellable, error);
}

static void on_explained(void *owner, void *explanation, const GError *error)
{
    WHY_FRAME_ANALYSIS(owner)->explanation = explanation;
    announce(owner, WHY_FOUND_EXPLANATION, error);
}

static void start_explaining(WhyFrameAnalysis *self)
{
    static const WhyWork work = {explain, (GDestroyNotify)why_explanation_free, on_explained};
    g_clear_pointer(&self->explanation, why_explanation_free);
    if (self->request.breakdown)
        why_work_start(&self->explaining, &work, &self->request, self);
}

static void *find_slack(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    return why_slack_new(request->capture, &request->frames->series, cancellable, error);
}

static void on_slack_found(void *owner, void *slack, const GError *error)
{
    WHY_FRAME_ANALYSIS(owner)->request.slack = slack;
    announce(owner, WHY_FOUND_SLACK, error);
}

static void *break_down(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    return why_breakdown_new(request->capture, &request->frames->series, cancellable, error);
}

static void on_broken_down(void *owner, void *breakdown, const GError *error)
{
    static const WhyWork work = {find_slack, (GDestroyNotify)why_slack_unref, on_slack_found};
    WhyFrameAnalysis *self = owner;
    self->request.breakdown = breakdown;
    start_explaining(self);
    if (why_capture_has_slack(self->request.capture))
        why_work_start(&self->surveying, &work, &self->request, self);
    announce(self, WHY_FOUND_BREAKDOWN, error);
}

void why_frame_analysis_follow(WhyFrameAnalysis *self, WhySharedFrames *frames, uint32_t frame)
{
    static const WhyWork work = {break_down, (GDestroyNotify)why_breakdown_unref, on_broken_down};
    if (!frames)
        return;
    frame = frame == WHY_NONE ? frames->series.worst : frame;
    const bool same_frame = frame == self->request.frame;
    self->request.frame = frame;
    if (frames != self->request.frames) {
        forget(self);
        self->request.frames = g_atomic_rc_box_acquire(frames);
        why_work_start(&self->surveying, &work, &self->request, self);
    } else if (!same_frame) {
        start_explaining(self);
    }
}

WhyFrameAnalysis *why_frame_analysis_new(const WhyCapture *capture)
{
    WhyFrameAnalysis *self = g_object_new(WHY_TYPE_FRAME_ANALYSIS, NULL);
    self->request.capture = capture;
    return self;
}

WhyBreakdown *why_frame_analysis_get_breakdown(WhyFrameAnalysis *self)
{
    return self->request.breakdown;
}

WhySlack *why_frame_analysis_get_slack(WhyFrameAnalysis *self)
{
    return self->request.slack;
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
    forget(WHY_FRAME_ANALYSIS(object));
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

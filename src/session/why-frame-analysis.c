/* Runs the chain of analysis jobs that why-frame-analysis.h describes. */
#include "why-frame-analysis.h"

#include "why-job.h"

struct _WhyFrameAnalysis {
    GObject parent_instance;
    WhySharedFrames *frames;
    WhySharedNetwork *network;
    WhyUsual *usual;
    WhySlack *slack;
    char *failure;
    GCancellable *job;
};

G_DEFINE_FINAL_TYPE(WhyFrameAnalysis, why_frame_analysis, G_TYPE_OBJECT)

static void reset(WhyFrameAnalysis *self)
{
    why_job_cancel(&self->job);
    if (self->network)
        why_shared_network_abandon(self->network);
    g_clear_pointer(&self->network, why_shared_network_unref);
    g_clear_pointer(&self->usual, why_usual_unref);
    g_clear_pointer(&self->slack, why_slack_unref);
    g_clear_pointer(&self->frames, why_shared_frames_unref);
    g_clear_pointer(&self->failure, g_free);
}

typedef struct {
    WhyFound wanted;
    WhySharedFrames *frames;
    WhySharedNetwork *network;
    WhyUsual *usual;
    WhySlack *slack;
} AnalysisJob;

static void start_job(WhyFrameAnalysis *self, WhyFound wanted);

static void analyse(void *data, GCancellable *cancellable, GError **error)
{
    AnalysisJob *job = data;
    if (job->wanted == WHY_FOUND_USUAL) {
        job->usual = why_usual_new(job->frames->capture, &job->frames->series, cancellable, error);
        return;
    }
    const WhyNetwork *network = why_shared_network_await(job->network, error);
    job->slack = network ? why_slack_new_of_network(network, cancellable, error) : NULL;
}

static void on_analysed(void *owner, void *data, const GError *error)
{
    WhyFrameAnalysis *self = owner;
    AnalysisJob *job = data;
    if (job->wanted == WHY_FOUND_USUAL) {
        self->usual = g_steal_pointer(&job->usual);
        if (why_capture_has_slack(self->frames->capture))
            start_job(self, WHY_FOUND_SLACK);
    } else {
        self->slack = g_steal_pointer(&job->slack);
    }
    if (error && !self->failure)
        self->failure = g_strdup(error->message);
    g_signal_emit_by_name(self, "changed", job->wanted);
}

static void clear_job(void *data)
{
    AnalysisJob *job = data;
    g_clear_pointer(&job->slack, why_slack_unref);
    g_clear_pointer(&job->usual, why_usual_unref);
    why_shared_network_unref(job->network);
    why_shared_frames_unref(job->frames);
}

static void start_job(WhyFrameAnalysis *self, WhyFound wanted)
{
    static const WhyJobType type = {sizeof(AnalysisJob), analyse, on_analysed, clear_job};
    const AnalysisJob job = {wanted, .frames = why_shared_frames_ref(self->frames),
                             .network = why_shared_network_ref(self->network)};
    why_job_start(&self->job, &type, &job, self);
}

void why_frame_analysis_set_frames(WhyFrameAnalysis *self, WhySharedFrames *frames)
{
    if (frames == self->frames)
        return;
    reset(self);
    self->frames = why_shared_frames_ref(frames);
    self->network = why_shared_network_new(frames);
    start_job(self, WHY_FOUND_USUAL);
}

WhySharedNetwork *why_frame_analysis_get_network(WhyFrameAnalysis *self)
{
    return self->network;
}

WhyUsual *why_frame_analysis_get_usual(WhyFrameAnalysis *self)
{
    return self->usual;
}

WhySlack *why_frame_analysis_ref_slack(WhyFrameAnalysis *self)
{
    return self->slack ? why_slack_ref(self->slack) : NULL;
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

/* Chooses the window whose tasks are shown, and runs the jobs of why-graph-follower.h. */
#include "why-graph-follower.h"

#include "why-navigation.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

struct _WhyGraphFollower {
    GObject parent_instance;
    WhySession *session;
    /* What the graph is of, or will be when the job ends; `frames` keeps its series alive. */
    bool has_question;
    WhyQuestion question;
    WhySharedFrames *frames;
    WhyTaskGraph *graph;
    /* There is a graph, and it is of the question. */
    bool is_current;
    char *heading;
    /* The question's own explanation, as the session's follows each task that is selected. */
    bool is_explained;
    WhySpotlight *spotlight;
    char *sentence;
    GCancellable *job;
};

G_DEFINE_FINAL_TYPE(WhyGraphFollower, why_graph_follower, G_TYPE_OBJECT)

typedef struct {
    const WhyCapture *capture;
    WhyQuestion question;
    WhySharedFrames *frames;
    WhySlack *slack;
    WhyRefolding from;
    bool explains;
    WhyUsual *usual;
    WhyTaskGraph *graph;
    WhySpotlight *spotlight;
    char *sentence;
} GraphJob;

static void make_graph(void *data, GCancellable *cancellable, GError **error)
{
    GraphJob *job = data;
    g_autoptr(WhyFrameTasks) tasks =
        job->from.graph
            ? why_frame_tasks_ref(job->from.graph->tasks)
            : why_frame_tasks_new(job->capture, job->question.subject, cancellable, error);
    if (tasks)
        job->graph = why_task_graph_new(tasks, job->slack, job->from, cancellable, error);
    /* The graph is of use even if this fails. */
    g_autoptr(WhyExplanation) explanation =
        job->graph && job->explains
            ? why_explanation_new(job->capture, &job->question, job->usual, cancellable, NULL)
            : NULL;
    if (explanation) {
        job->sentence = why_explanation_dup_sentence(explanation);
        job->spotlight = why_spotlight_new(explanation, cancellable, NULL);
    }
}

static char *dup_heading(WhyGraphFollower *self)
{
    const WhyCapture *capture = why_session_get_capture(self->session);
    const WhyTime duration = why_subject_duration(self->question.subject);
    const size_t count = self->graph->tasks->task_count;
    g_autofree char *title =
        self->question.topic != WHY_ABOUT_RANGE
            ? why_question_dup_title(capture, &self->question)
            : g_strdup(duration > capture->duration ? _("The whole capture") : _("This range"));
    /* Translators: "Frame 12 · 33 ms · 25 tasks". */
    return g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%s · %s · %s task", "%s · %s · %s tasks", count), title,
        why_time_brief(MIN(duration, capture->duration)).text, why_text_count(count).text);
}

static void follow(WhyGraphFollower *self);

static void on_made(void *owner, void *data, const GError *error)
{
    WhyGraphFollower *self = owner;
    GraphJob *job = data;
    g_clear_pointer(&self->graph, why_task_graph_unref);
    g_free(self->heading);
    self->graph = g_steal_pointer(&job->graph);
    self->is_current = self->graph != NULL;
    if (job->explains || !job->from.graph || error) {
        g_clear_pointer(&self->spotlight, why_spotlight_unref);
        g_free(self->sentence);
        self->is_explained = job->explains;
        self->spotlight = g_steal_pointer(&job->spotlight);
        self->sentence = g_steal_pointer(&job->sentence);
    }
    self->heading = error ? g_strdup(error->message) : dup_heading(self);
    g_signal_emit_by_name(self, "changed");
    follow(self);
}

static void clear_job(void *data)
{
    GraphJob *job = data;
    g_clear_pointer(&job->graph, why_task_graph_unref);
    g_clear_pointer(&job->from.graph, why_task_graph_unref);
    g_clear_pointer(&job->slack, why_slack_unref);
    g_clear_pointer(&job->usual, why_usual_unref);
    g_clear_pointer(&job->spotlight, why_spotlight_unref);
    g_free(job->sentence);
    why_shared_frames_unref(job->frames);
    why_capture_unref(job->capture);
}

/* NULL unless the question is of a frame, and until it is known what is usual. */
static WhyUsual *get_usual(WhyGraphFollower *self)
{
    return self->question.series
               ? why_frame_analysis_get_usual(why_session_get_frame_analysis(self->session))
               : NULL;
}

static bool can_explain(WhyGraphFollower *self)
{
    return self->question.subject.track != WHY_NONE &&
           why_subject_duration(self->question.subject) > 0 &&
           (!self->question.series || get_usual(self));
}

static void start_job(WhyGraphFollower *self, WhyRefolding from)
{
    static const WhyJobType type = {sizeof(GraphJob), make_graph, on_made, clear_job};
    const GraphJob job = {
        why_capture_ref(why_session_get_capture(self->session)),
        self->question,
        why_shared_frames_ref(self->frames),
        why_frame_analysis_ref_slack(why_session_get_frame_analysis(self->session)),
        {from.graph ? why_task_graph_ref(from.graph) : NULL, from.node, from.unfolds},
        .explains = can_explain(self) && !(from.graph && self->is_explained),
        .usual = get_usual(self) ? why_usual_ref(get_usual(self)) : NULL};
    why_job_start(&self->job, &type, &job, self);
    g_signal_emit_by_name(self, "changed");
}

/* The selected frame, span or range, or else the default question, or else everything. */
static WhyQuestion find_question_of_selection(WhySession *session)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyViewState *state = why_session_get_state(session);
    WhyQuestion question = why_question_of_range(WHY_NONE, (WhyRange){0, capture->duration + 1});
    if (state->frame != WHY_NONE)
        return why_question_of_frame(why_session_get_frames(session), state->frame);
    if (why_session_get_selected_span(session) != WHY_NONE)
        return why_question_of_span(capture, why_session_get_selected_span(session));
    if (state->has_range)
        return why_question_of_range(WHY_NONE, state->range.range);
    why_session_find_default_question(session, &question);
    return question;
}

/* The frame that launched a task, or else the one that started it, or else its own life. */
static WhyQuestion find_question_of_task(WhySession *session, WhyTaskId id)
{
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyFrameSeries *series = why_session_get_frames(session);
    const WhyTask *task = why_task(capture, id);
    const WhyTime times[] = {why_task_launch_time(task), task->time[WHY_STARTED]};
    for (size_t i = 0; series && i < G_N_ELEMENTS(times); i++) {
        const uint32_t frame = why_frame_series_find(series, times[i]);
        if (frame != WHY_NONE && times[i] < series->frames[frame].end)
            return why_question_of_frame(series, frame);
    }
    const WhyTime end = MAX(why_task_release_time(task), MAX(times[0], times[1]) + 1);
    return why_question_of_range(WHY_NONE, (WhyRange){times[0], end});
}

uint32_t why_graph_follower_find_selected(WhyGraphFollower *self)
{
    const WhyViewState *state = why_session_get_state(self->session);
    if (!self->graph)
        return WHY_NONE;
    return state->task != WHY_NONE ? why_task_graph_find(self->graph, state->task)
                                   : why_task_graph_find_interlude(self->graph, state->slice);
}

static WhyQuestion find_question(WhyGraphFollower *self)
{
    const WhyCapture *capture = why_session_get_capture(self->session);
    const WhyTaskId task = why_session_get_state(self->session)->task;
    const WhyQuestion selected = find_question_of_selection(self->session);
    /* Selecting one of the graph's nodes must not take the graph away. */
    if (self->is_current && why_graph_follower_find_selected(self) != WHY_NONE)
        return self->question;
    if (task == WHY_NONE || why_task_launch_time(why_task(capture, task)) == WHY_TIME_NONE)
        return selected;
    return why_task_is_in_window(capture, task, selected.subject.window)
               ? selected
               : find_question_of_task(self->session, task);
}

static void follow(WhyGraphFollower *self)
{
    if (why_session_get_page(self->session) != WHY_PAGE_GRAPH)
        return;
    const WhyQuestion question = find_question(self);
    g_autoptr(WhySlack) slack =
        why_frame_analysis_ref_slack(why_session_get_frame_analysis(self->session));
    if (!self->has_question || !why_question_equal(&question, &self->question)) {
        self->has_question = true;
        self->is_current = false;
        self->question = question;
        why_shared_frames_unref(self->frames);
        self->frames = why_session_ref_frames(self->session);
        start_job(self, (WhyRefolding){0});
    } else if (self->is_current && !self->job &&
               ((slack && !self->graph->knows_slack) ||
                (!self->is_explained && can_explain(self)))) {
        why_graph_follower_refold(self, WHY_NONE, false);
    }
}

static void on_frames_changed(WhyGraphFollower *self)
{
    self->has_question = self->is_current = false;
    follow(self);
}

WhyGraphFollower *why_graph_follower_new(WhySession *session)
{
    WhyGraphFollower *self = g_object_new(WHY_TYPE_GRAPH_FOLLOWER, NULL);
    const GConnectFlags swapped = G_CONNECT_SWAPPED;
    self->session = g_object_ref(session);
    g_signal_connect_object(session, "selection-changed", G_CALLBACK(follow), self, swapped);
    g_signal_connect_object(session, "page-changed", G_CALLBACK(follow), self, swapped);
    g_signal_connect_object(session, "frames-changed", G_CALLBACK(on_frames_changed), self,
                            swapped);
    g_signal_connect_object(why_session_get_frame_analysis(session), "changed", G_CALLBACK(follow),
                            self, swapped);
    follow(self);
    return self;
}

WhyTaskGraph *why_graph_follower_get_graph(WhyGraphFollower *self)
{
    return self->graph;
}

bool why_graph_follower_is_busy(WhyGraphFollower *self)
{
    return self->job != NULL;
}

const char *why_graph_follower_get_heading(WhyGraphFollower *self)
{
    return self->heading ? self->heading : "";
}

const WhySpotlight *why_graph_follower_get_spotlight(WhyGraphFollower *self)
{
    return self->spotlight;
}

const char *why_graph_follower_get_sentence(WhyGraphFollower *self)
{
    return self->sentence;
}

void why_graph_follower_refold(WhyGraphFollower *self, uint32_t node, bool unfolds)
{
    if (self->is_current)
        start_job(self, (WhyRefolding){self->graph, node, unfolds});
}

void why_graph_follower_step_frame(WhyGraphFollower *self, int direction)
{
    const WhyFrameSeries *series = why_session_get_frames(self->session);
    if (!series || !self->has_question)
        return;
    const uint32_t frame =
        (self->question.topic == WHY_ABOUT_FRAME
             ? self->question.number
             : why_frame_series_find(series, self->question.subject.window.start)) +
        direction;
    if (frame < series->len)
        why_go_to_frame(self->session, frame);
}

static void why_graph_follower_finalize(GObject *object)
{
    WhyGraphFollower *self = WHY_GRAPH_FOLLOWER(object);
    why_job_cancel(&self->job);
    g_clear_pointer(&self->graph, why_task_graph_unref);
    why_shared_frames_unref(self->frames);
    g_clear_pointer(&self->spotlight, why_spotlight_unref);
    g_free(self->sentence);
    g_free(self->heading);
    g_object_unref(self->session);
    G_OBJECT_CLASS(why_graph_follower_parent_class)->finalize(object);
}

static void why_graph_follower_class_init(WhyGraphFollowerClass *class)
{
    G_OBJECT_CLASS(class)->finalize = why_graph_follower_finalize;
    g_signal_new("changed", WHY_TYPE_GRAPH_FOLLOWER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void why_graph_follower_init(WhyGraphFollower *self)
{
}

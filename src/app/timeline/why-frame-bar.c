/* Keeps the frame chart's controls up to date with a session, and makes the plot that they choose.
 */
#include "why-frame-bar.h"

#include "why-canvas.h"
#include "why-config.h"
#include "why-frame-view.h"
#include "why-plot-chooser.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_LISTED_SERIES 200

typedef enum { DURATIONS, CAUSES, VALUES } Mode;

static const char *const mode_names[] = {"durations", "causes", "values"};

struct _WhyFrameBar {
    GtkBox parent_instance;
    GtkLabel *series_name;
    GMenu *series_menu;
    WhyFrameView *frame_view;
    GtkLabel *plot_name;
    GtkWidget *plot_controls;
    WhyPlotChooser *chooser;
    WhySession *session;
    Mode mode;
    /* What is plotted in the mode VALUES. */
    WhyPlotSource source;
    GSimpleAction *mode_action;
    GCancellable *plotting;
};

G_DEFINE_FINAL_TYPE(WhyFrameBar, why_frame_bar, GTK_TYPE_BOX)

typedef struct {
    WhySharedFrames *frames;
    /* NULL unless the plot is of causes. */
    WhyUsual *usual;
    WhyTime budget;
    WhyPlotSource source;
    WhyFramePlot *plot;
} PlotJob;

static void make_plot(void *data, GCancellable *cancellable, GError **error)
{
    PlotJob *job = data;
    const WhySharedFrames *frames = job->frames;
    job->plot =
        job->usual
            ? why_frame_plot_new_of_causes(frames->capture, &frames->series, job->usual,
                                           job->budget, cancellable, error)
            : why_frame_plot_new(frames->capture, &frames->series, job->source, cancellable, error);
}

static void set_mode(WhyFrameBar *self, Mode mode);

static void on_plotted(void *owner, void *data, const GError *error)
{
    WhyFrameBar *self = owner;
    why_frame_view_take_plot(self->frame_view, g_steal_pointer(&((PlotJob *)data)->plot));
    why_set_outdated(GTK_WIDGET(self->frame_view), false);
    if (error) {
        why_session_notice(self->session, error->message);
        set_mode(self, DURATIONS);
    }
}

static void clear_job(void *data)
{
    PlotJob *job = data;
    g_clear_pointer(&job->plot, why_frame_plot_free);
    g_clear_pointer(&job->usual, why_usual_unref);
    why_shared_frames_unref(job->frames);
}

/* A plot of causes waits until it is known what is usual. */
static void start_plot(WhyFrameBar *self)
{
    static const WhyJobType type = {sizeof(PlotJob), make_plot, on_plotted, clear_job};
    WhyUsual *usual = why_frame_analysis_get_usual(why_session_get_frame_analysis(self->session));
    const bool has_plot = self->mode != DURATIONS && why_session_get_frames(self->session);
    why_job_cancel(&self->plotting);
    why_set_outdated(GTK_WIDGET(self->frame_view), has_plot);
    if (!has_plot) {
        why_frame_view_take_plot(self->frame_view, NULL);
    } else if (usual || self->mode == VALUES) {
        const PlotJob job = {why_session_ref_frames(self->session),
                             self->mode == CAUSES ? why_usual_ref(usual) : NULL,
                             why_session_get_budget(self->session), self->source, NULL};
        why_job_start(&self->plotting, &type, &job, self);
    }
}

static void on_causes_changed(WhyFrameBar *self)
{
    if (self->mode == CAUSES)
        start_plot(self);
}

static void on_analysed(WhyFrameBar *self, WhyFound found)
{
    if (found == WHY_FOUND_USUAL)
        on_causes_changed(self);
}

static char *dup_source_name(WhyFrameBar *self)
{
    const WhyCapture *capture = why_session_get_capture(self->session);
    g_autofree char *name = self->source.counter == WHY_NONE
                                ? why_node_name_dup_text(capture, self->source.name)
                                : g_strdup(why_track_name(capture, self->source.counter));
    return why_text_dup_printable(name, WHY_TEXT_NAME_CHARS);
}

static void set_mode(WhyFrameBar *self, Mode mode)
{
    self->mode = mode;
    g_simple_action_set_state(self->mode_action, g_variant_new_string(mode_names[mode]));
    g_autofree char *name = mode == VALUES ? dup_source_name(self)
                                           : g_strdup(mode == CAUSES ? _("Causes") : _("Duration"));
    gtk_label_set_text(self->plot_name, name);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->plot_name), mode == VALUES ? name : NULL);
    start_plot(self);
}

static void plot_source(WhyFrameBar *self, const WhyPlotSource *source)
{
    self->source = *source;
    set_mode(self, VALUES);
}

/* False if no function, slice, task or counter is selected. */
static bool find_selected_source(WhySession *session, WhyPlotSource *source)
{
    const WhyNodeName *picked = why_session_get_picked_name(session);
    if (picked) {
        *source = (WhyPlotSource){WHY_NONE, *picked};
        return true;
    }
    const WhyCapture *capture = why_session_get_capture(session);
    const WhyViewState *state = why_session_get_state(session);
    const WhyTrackId track = state->current.track;
    const WhyLabel *label = state->slice != WHY_NONE ? why_slice_label(capture, state->slice)
                            : state->task != WHY_NONE
                                ? &capture->labels.at[why_task(capture, state->task)->label]
                                : NULL;
    *source = label ? (WhyPlotSource){WHY_NONE, why_node_name_of_label(capture, label)}
                    : (WhyPlotSource){track, {WHY_NONE, WHY_NONE}};
    return label || (track != WHY_NONE && capture->tracks.at[track].counter);
}

/* The chart may be hidden, or on another page. */
static bool show_chart(WhyFrameBar *self)
{
    if (!why_session_get_frames(self->session)) {
        why_session_notice(self->session, _("This capture has no frames to plot"));
        return false;
    }
    why_session_set_page(self->session, WHY_PAGE_TIMELINE);
    return true;
}

static void plot_other(GSimpleAction *action, GVariant *parameter, void *data)
{
    WhyFrameBar *self = data;
    if (show_chart(self))
        gtk_popover_popup(GTK_POPOVER(self->chooser));
}

/* Without a selection, or with one that is plotted already, the list opens. */
static void plot_selection(GSimpleAction *action, GVariant *parameter, void *data)
{
    WhyFrameBar *self = data;
    WhyPlotSource source;
    if (!find_selected_source(self->session, &source) ||
        (self->mode == VALUES && source.counter == self->source.counter &&
         why_node_name_equal(source.name, self->source.name)))
        plot_other(action, parameter, self);
    else if (show_chart(self))
        plot_source(self, &source);
}

static void plot_causes(GSimpleAction *action, GVariant *parameter, void *data)
{
    WhyFrameBar *self = data;
    if (show_chart(self))
        set_mode(self, self->mode == DURATIONS ? CAUSES : DURATIONS);
}

static void choose_mode(WhyFrameBar *self, GVariant *name)
{
    set_mode(self, g_str_equal(g_variant_get_string(name, NULL), mode_names[CAUSES]) ? CAUSES
                                                                                     : DURATIONS);
}

void why_frame_bar_add_actions(WhyFrameBar *self, GActionMap *actions)
{
    static const GActionEntry entries[] = {{.name = "plot-causes", .activate = plot_causes},
                                           {.name = "plot-selection", .activate = plot_selection},
                                           {.name = "plot-other", .activate = plot_other}};
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
    g_action_map_add_action(actions, G_ACTION(self->mode_action));
}

static char *dup_series_title(const WhyFrameSeries *series)
{
    g_autofree char *name = why_text_dup_printable(series->name, WHY_TEXT_NAME_CHARS);
    /* Translators: the name of a series of frames that the capture does not mark. */
    return series->origin == WHY_FRAMES_MARKED ? g_steal_pointer(&name)
                                               : g_strdup_printf(_("%s (inferred)"), name);
}

static void on_frames_changed(WhyFrameBar *self)
{
    const WhyFrameSeries *frames = why_session_get_frames(self->session);
    gtk_widget_set_visible(GTK_WIDGET(self), frames != NULL);
    g_autofree char *chosen = frames ? dup_series_title(frames) : g_strdup("");
    gtk_label_set_text(self->series_name, chosen);
    g_menu_remove_all(self->series_menu);
    for (uint32_t i = 0; i < MAX_LISTED_SERIES && why_session_get_series(self->session, i); i++) {
        g_autofree char *name = dup_series_title(why_session_get_series(self->session, i));
        /* In a menu, a single underscore marks a mnemonic. */
        g_autoptr(GString) label = g_string_new(NULL);
        why_text_append_doubling(label, name, '_');
        g_autofree char *action = g_strdup_printf("session.series(%u)", i);
        g_menu_append(self->series_menu, label->str, action);
    }
    set_mode(self, self->mode);
}

void why_frame_bar_set_session(WhyFrameBar *self, WhySession *session)
{
    self->session = g_object_ref(session);
    why_frame_view_set_session(self->frame_view, session);
    g_signal_connect_object(session, "frames-changed", G_CALLBACK(on_frames_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "question-changed", G_CALLBACK(on_causes_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(why_session_get_frame_analysis(session), "changed",
                            G_CALLBACK(on_analysed), self, G_CONNECT_SWAPPED);
    why_plot_chooser_set_capture(self->chooser, why_session_get_capture(session));
    on_frames_changed(self);
}

void why_frame_bar_take_over(WhyFrameBar *self, WhyFrameBar *old)
{
    if (old->mode == CAUSES)
        set_mode(self, CAUSES);
}

static void why_frame_bar_dispose(GObject *object)
{
    WhyFrameBar *self = WHY_FRAME_BAR(object);
    why_job_cancel(&self->plotting);
    if (self->chooser)
        gtk_widget_unparent(GTK_WIDGET(g_steal_pointer(&self->chooser)));
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_FRAME_BAR);
    G_OBJECT_CLASS(why_frame_bar_parent_class)->dispose(object);
    g_clear_object(&self->mode_action);
    g_clear_object(&self->session);
}

static void why_frame_bar_class_init(WhyFrameBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_frame_bar_dispose;
    g_type_ensure(WHY_TYPE_FRAME_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-frame-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyFrameBar, series_name);
    gtk_widget_class_bind_template_child(widget_class, WhyFrameBar, series_menu);
    gtk_widget_class_bind_template_child(widget_class, WhyFrameBar, frame_view);
    gtk_widget_class_bind_template_child(widget_class, WhyFrameBar, plot_name);
    gtk_widget_class_bind_template_child(widget_class, WhyFrameBar, plot_controls);
}

static void why_frame_bar_init(WhyFrameBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->chooser = g_object_new(WHY_TYPE_PLOT_CHOOSER, NULL);
    gtk_widget_set_parent(GTK_WIDGET(self->chooser), self->plot_controls);
    g_signal_connect_swapped(self->chooser, "chosen", G_CALLBACK(plot_source), self);
    self->mode_action = g_simple_action_new_stateful("plot", G_VARIANT_TYPE_STRING,
                                                     g_variant_new_string(mode_names[DURATIONS]));
    g_signal_connect_object(self->mode_action, "change-state", G_CALLBACK(choose_mode), self,
                            G_CONNECT_SWAPPED);
}

/* Implements why-what-if-view.h. */
#include "why-what-if-view.h"

#include "why-canvas.h"
#include "why-compat.h"
#include "why-config.h"
#include "why-sketch-view.h"
#include "why-text.h"
#include "why-wrapping.h"

#include <glib/gi18n-lib.h>

#define MAX_FAILURE_CHARS 400

struct _WhyWhatIfView {
    AdwBin parent_instance;
    GtkLabel *estimate;
    GtkLabel *path;
    GtkLabel *failure;
    GtkWidget *words;
    GtkSpinner *spinner;
    WhySketchView *sketch;
    GtkScrollbar *scrollbar;

    WhyExperiment *experiment;
};

G_DEFINE_FINAL_TYPE(WhyWhatIfView, why_what_if_view, ADW_TYPE_BIN)

static char *dup_path_text(const WhyCapture *capture, const WhyForecast *forecast)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (uint32_t i = 0; i < forecast->leader_count; i++) {
        const WhyPathLeader *leader = &forecast->leaders[i];
        g_autofree char *name = why_name_dup_text(capture, leader->name.key, leader->name.detail);
        g_autofree char *printable = why_text_dup_printable(name, WHY_TEXT_NAME_CHARS / 3);
        g_string_append_printf(list, "%s%s (%s)", i > 0 ? ", " : "", printable,
                               why_time_brief(leader->on_path).text);
    }
    /* Translators: a list of names, each with its time. */
    return list->len > 0 ? g_strdup_printf(_("Most on the simulated path: %s."), list->str)
                         : g_strdup("");
}

static void on_results_changed(WhyWhatIfView *self)
{
    const WhyExperimentResults *results = why_experiment_get_results(self->experiment);
    const WhyForecast *forecast = results->forecast;
    g_autofree char *estimate =
        forecast ? why_forecast_dup_estimate(forecast) : g_strdup(_("working…"));
    g_autofree char *path =
        forecast ? dup_path_text(results->network->capture, forecast) : g_strdup("");
    g_autofree char *failure =
        why_text_dup_printable(results->failure ? results->failure : "", MAX_FAILURE_CHARS);
    if (*failure || strcmp(estimate, gtk_label_get_text(self->estimate)) != 0)
        why_announce(GTK_WIDGET(self), *failure ? failure : estimate);
    gtk_label_set_text(self->estimate, estimate);
    gtk_label_set_text(self->path, path);
    gtk_label_set_text(self->failure, failure);
    gtk_widget_set_visible(GTK_WIDGET(self->failure), *failure != '\0');
    gtk_widget_set_visible(self->words, *failure == '\0');
    gtk_spinner_set_spinning(self->spinner, results->is_forecast_outdated && !*failure);
    why_set_outdated(self->words, results->is_forecast_outdated);
    why_set_outdated(GTK_WIDGET(self->sketch), results->is_forecast_outdated);
}

static void follow_mapping(WhyWhatIfView *self)
{
    why_experiment_set_watched(self->experiment, gtk_widget_get_mapped(GTK_WIDGET(self)));
}

/* Hiding it would change the layout while that is being made. */
static void fade_idle_scrollbar(GtkWidget *scrollbar, GtkAdjustment *range)
{
    gtk_widget_set_opacity(scrollbar,
                           gtk_adjustment_get_upper(range) > gtk_adjustment_get_page_size(range));
}

void why_what_if_view_set_session(WhyWhatIfView *self, WhySession *session)
{
    self->experiment = g_object_ref(why_session_get_experiment(session));
    why_sketch_view_set_session(self->sketch, session);
    gtk_scrollbar_set_adjustment(self->scrollbar, why_sketch_view_get_adjustment(self->sketch));
    g_signal_connect_object(why_sketch_view_get_adjustment(self->sketch), "changed",
                            G_CALLBACK(fade_idle_scrollbar), self->scrollbar, G_CONNECT_SWAPPED);
    g_signal_connect_swapped(self->experiment, "changed", G_CALLBACK(on_results_changed), self);
    g_signal_connect_after(self, "map", G_CALLBACK(follow_mapping), NULL);
    g_signal_connect_after(self, "unmap", G_CALLBACK(follow_mapping), NULL);
}

GtkWidget *why_what_if_view_get_sketch(WhyWhatIfView *self)
{
    return GTK_WIDGET(self->sketch);
}

static void why_what_if_view_dispose(GObject *object)
{
    WhyWhatIfView *self = WHY_WHAT_IF_VIEW(object);
    if (self->experiment)
        g_signal_handlers_disconnect_by_data(self->experiment, self);
    g_clear_object(&self->experiment);
    adw_bin_set_child(ADW_BIN(self), NULL);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_WHAT_IF_VIEW);
    G_OBJECT_CLASS(why_what_if_view_parent_class)->dispose(object);
}

#define BIND(child) gtk_widget_class_bind_template_child(widget_class, WhyWhatIfView, child)

static void why_what_if_view_class_init(WhyWhatIfViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_what_if_view_dispose;
    g_type_ensure(WHY_TYPE_SKETCH_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-what-if-view.ui");
    BIND(estimate);
    BIND(path);
    BIND(failure);
    BIND(words);
    BIND(spinner);
    BIND(sketch);
    BIND(scrollbar);
}

static void why_what_if_view_init(WhyWhatIfView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    why_label_break_names(self->estimate);
}

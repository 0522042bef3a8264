/* Implements the list of what can be plotted, with its search (see why-plot-chooser.h). */
#include "why-plot-chooser.h"

#include "why-config.h"
#include "why-job.h"

#include <glib/gi18n-lib.h>

#define MAX_LISTED 40

struct _WhyPlotChooser {
    GtkPopover parent_instance;
    GtkEditable *entry;
    GtkListBox *list;
    GtkLabel *placeholder;
    const WhyCapture *capture;
    /* All that there is, and what the rows show. Both are NULL until the first search has ended. */
    WhyPlotOffers *offers;
    WhyPlotOffers *found;
    GCancellable *searching;
    /* Enter was pressed before the search had ended. */
    bool takes_first;
};

G_DEFINE_FINAL_TYPE(WhyPlotChooser, why_plot_chooser, GTK_TYPE_POPOVER)

static void choose(WhyPlotChooser *self, size_t index)
{
    if (!self->found || index >= self->found->list.len)
        return;
    const WhyPlotSource source = self->found->list.at[index].source;
    gtk_popover_popdown(GTK_POPOVER(self));
    g_signal_emit_by_name(self, "chosen", &source);
}

static void add_row(WhyPlotChooser *self, const WhyPlotOffer *offer)
{
    const WhyTrackId counter = offer->source.counter;
    g_autofree char *title = why_plot_source_dup_title(self->capture, offer->source);
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    GtkWidget *name = g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "hexpand", TRUE,
                                   "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
    /* Processes often have counters of one name. */
    const char *pid =
        counter == WHY_NONE
            ? NULL
            : why_capture_text(
                  self->capture,
                  self->capture->groups.at[self->capture->tracks.at[counter].group].pid);
    g_autofree char *text = counter == WHY_NONE ? g_strdup(why_time_brief(offer->total).text)
                            : pid && self->capture->counts.processes > 1
                                /* Translators: the id of a process. */
                                ? g_strdup_printf(_("Counter of %s"), pid)
                                : g_strdup(_("Counter"));
    GtkWidget *detail = g_object_new(GTK_TYPE_LABEL, "label", text, "ellipsize",
                                     PANGO_ELLIPSIZE_END, "max-width-chars", 18, NULL);
    gtk_widget_add_css_class(detail, "dim-label");
    gtk_box_append(GTK_BOX(row), name);
    gtk_box_append(GTK_BOX(row), detail);
    gtk_list_box_append(self->list, row);
}

typedef struct {
    const WhyCapture *capture;
    char *text;
    WhyPlotOffers *offers;
    WhyPlotOffers *found;
} SearchJob;

static void search(void *data, GCancellable *cancellable, GError **error)
{
    SearchJob *job = data;
    if (!job->offers)
        job->offers = why_plot_offers_new(job->capture, cancellable, error);
    if (job->offers)
        job->found = why_plot_offers_search(job->offers, job->capture, job->text, MAX_LISTED,
                                            cancellable, error);
}

static void on_searched(void *owner, void *data, const GError *error)
{
    WhyPlotChooser *self = owner;
    SearchJob *job = data;
    if (!self->offers)
        self->offers = g_steal_pointer(&job->offers);
    g_clear_pointer(&self->found, why_plot_offers_unref);
    self->found = g_steal_pointer(&job->found);
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0));)
        gtk_list_box_remove(self->list, GTK_WIDGET(row));
    for (size_t i = 0; self->found && i < self->found->list.len; i++)
        add_row(self, &self->found->list.at[i]);
    gtk_label_set_text(self->placeholder, error ? error->message : _("No name or counter matches"));
    if (self->takes_first)
        choose(self, 0);
    self->takes_first = false;
}

static void clear_job(void *data)
{
    SearchJob *job = data;
    g_clear_pointer(&job->found, why_plot_offers_unref);
    g_clear_pointer(&job->offers, why_plot_offers_unref);
    g_free(job->text);
    why_capture_unref(job->capture);
}

static void start_search(WhyPlotChooser *self)
{
    static const WhyJobType type = {sizeof(SearchJob), search, on_searched, clear_job};
    const SearchJob job = {why_capture_ref(self->capture),
                           g_strdup(gtk_editable_get_text(self->entry)),
                           self->offers ? why_plot_offers_ref(self->offers) : NULL, NULL};
    self->takes_first = false;
    why_job_start(&self->searching, &type, &job, self);
}

static void on_shown(WhyPlotChooser *self)
{
    gtk_editable_set_text(self->entry, "");
    gtk_widget_grab_focus(GTK_WIDGET(self->entry));
    start_search(self);
}

static void on_entered(WhyPlotChooser *self)
{
    self->takes_first = self->searching != NULL;
    if (!self->takes_first)
        choose(self, 0);
}

static gboolean on_key_pressed(WhyPlotChooser *self, unsigned key)
{
    GtkListBoxRow *first = gtk_list_box_get_row_at_index(self->list, 0);
    return key == GDK_KEY_Down && first && gtk_widget_grab_focus(GTK_WIDGET(first));
}

static void on_row_activated(WhyPlotChooser *self, GtkListBoxRow *row)
{
    choose(self, (size_t)gtk_list_box_row_get_index(row));
}

void why_plot_chooser_set_capture(WhyPlotChooser *self, const WhyCapture *capture)
{
    self->capture = why_capture_ref(capture);
}

static void why_plot_chooser_dispose(GObject *object)
{
    WhyPlotChooser *self = WHY_PLOT_CHOOSER(object);
    why_job_cancel(&self->searching);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_PLOT_CHOOSER);
    G_OBJECT_CLASS(why_plot_chooser_parent_class)->dispose(object);
    g_clear_pointer(&self->found, why_plot_offers_unref);
    g_clear_pointer(&self->offers, why_plot_offers_unref);
    g_clear_pointer(&self->capture, why_capture_unref);
}

static void why_plot_chooser_class_init(WhyPlotChooserClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_plot_chooser_dispose;
    g_signal_new("chosen", WHY_TYPE_PLOT_CHOOSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_POINTER);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-plot-chooser.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyPlotChooser, entry);
    gtk_widget_class_bind_template_child(widget_class, WhyPlotChooser, list);
    gtk_widget_class_bind_template_child(widget_class, WhyPlotChooser, placeholder);
    gtk_widget_class_bind_template_callback(widget_class, start_search);
    gtk_widget_class_bind_template_callback(widget_class, on_shown);
    gtk_widget_class_bind_template_callback(widget_class, on_entered);
    gtk_widget_class_bind_template_callback(widget_class, on_key_pressed);
    gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
    gtk_widget_class_bind_template_callback(widget_class, gtk_popover_popdown);
}

static void why_plot_chooser_init(WhyPlotChooser *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

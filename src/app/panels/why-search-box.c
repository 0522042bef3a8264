/* The search entry, which runs each search as a job. See why-search-box.h. */
#include "why-search-box.h"

#include "why-config.h"
#include "why-rows-job.h"
#include "why-search.h"

#include <glib/gi18n-lib.h>

struct _WhySearchBox {
    AdwBin parent_instance;
    GtkEditable *entry;
    GtkLabel *count;

    WhySession *session;
    WhyResults *results;
    /* What is being, or was last, searched for. */
    char *query;
    GCancellable *searching;
    /* The direction of a move that was asked for before the search was done, or 0. */
    int awaited_move;
};

G_DEFINE_FINAL_TYPE(WhySearchBox, why_search_box, ADW_TYPE_BIN)

static void show_count(WhySearchBox *self)
{
    gtk_label_set_text(self->count, why_results_get_status(self->results));
}

typedef struct {
    char *query;
} SearchJob;

static WhyTableRows *search(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                            GError **error)
{
    const SearchJob *job = inputs;
    return why_rows_of_slices(capture, why_search(capture, job->query, cancellable, error));
}

static void clear_search_job(void *inputs)
{
    SearchJob *job = inputs;
    g_free(job->query);
}

static void on_searched(void *owner, WhyTableRows *rows, const GError *error)
{
    WhySearchBox *self = owner;
    WhyList *found = rows ? rows->list : NULL;
    why_results_set_list(self->results, found, self->query);
    why_session_set_matches(self->session, found);
    if (error)
        gtk_label_set_text(self->count, error->message);
    if (!found || found->items.len == 0)
        gtk_widget_add_css_class(GTK_WIDGET(self->entry), "error");
    else if (self->awaited_move)
        why_results_move(self->results, self->awaited_move);
}

static void on_search_changed(WhySearchBox *self)
{
    g_autofree char *query = g_strstrip(g_strdup(gtk_editable_get_text(self->entry)));
    if (g_strcmp0(query, self->query) == 0)
        return;
    g_free(self->query);
    self->query = g_steal_pointer(&query);
    self->awaited_move = 0;
    gtk_widget_remove_css_class(GTK_WIDGET(self->entry), "error");
    if (*self->query) {
        gtk_label_set_text(self->count, _("Searching…"));
        static const WhyRowsJobType type = {sizeof(SearchJob), search, clear_search_job};
        const WhyRowsReceiver receiver = {self->session, &self->searching, on_searched,
                                          .owner = self};
        why_rows_job_start(receiver, &type, &(SearchJob){g_strdup(self->query)});
    } else {
        why_job_cancel(&self->searching);
        why_results_set_list(self->results, NULL, "");
        why_session_set_matches(self->session, NULL);
    }
}

static void move_activated(GtkWidget *widget, const char *action, GVariant *direction)
{
    WhySearchBox *self = WHY_SEARCH_BOX(widget);
    /* The entry reports typing only after a delay, so the search may not yet have the last
     * characters. */
    on_search_changed(self);
    self->awaited_move = g_variant_get_int32(direction);
    if (!self->searching)
        why_results_move(self->results, self->awaited_move);
}

static void on_activated(WhySearchBox *self)
{
    gtk_widget_activate_action(GTK_WIDGET(self), "search.move", "i", 1);
}

static void on_stopped(WhySearchBox *self)
{
    gtk_widget_activate_action(GTK_WIDGET(self), "session.focus-timeline", NULL);
}

void why_search_box_start(WhySearchBox *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->entry));
    gtk_editable_select_region(self->entry, 0, -1);
}

void why_search_box_set_query(WhySearchBox *self, const char *query)
{
    gtk_editable_set_text(self->entry, query);
    on_search_changed(self);
}

void why_search_box_take_over(WhySearchBox *self, WhySearchBox *old)
{
    gtk_editable_set_text(self->entry, gtk_editable_get_text(old->entry));
}

bool why_search_box_has_query(WhySearchBox *self)
{
    return self->query && *self->query;
}

void why_search_box_clear(WhySearchBox *self)
{
    why_search_box_set_query(self, "");
}

void why_search_box_set_session(WhySearchBox *self, WhySession *session, WhyResults *results)
{
    self->session = g_object_ref(session);
    self->results = g_object_ref(results);
    g_signal_connect_object(results, "changed", G_CALLBACK(show_count), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "close", G_CALLBACK(why_search_box_clear), self,
                            G_CONNECT_SWAPPED);
}

static void why_search_box_dispose(GObject *object)
{
    WhySearchBox *self = WHY_SEARCH_BOX(object);
    why_job_cancel(&self->searching);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_SEARCH_BOX);
    G_OBJECT_CLASS(why_search_box_parent_class)->dispose(object);
    g_clear_object(&self->session);
    g_clear_object(&self->results);
    g_clear_pointer(&self->query, g_free);
}

static void why_search_box_class_init(WhySearchBoxClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_search_box_dispose;
    gtk_widget_class_install_action(widget_class, "search.move", "i", move_activated);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-search-box.ui");
    gtk_widget_class_bind_template_child(widget_class, WhySearchBox, entry);
    gtk_widget_class_bind_template_child(widget_class, WhySearchBox, count);
    gtk_widget_class_bind_template_callback(widget_class, on_search_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_stopped);
}

static void why_search_box_init(WhySearchBox *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

/* The Statistics panel. See why-stats-view.h. */
#include "why-stats-view.h"

#include "why-config.h"
#include "why-panel.h"
#include "why-stats.h"
#include "why-table-view.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

struct _WhyStatsView {
    AdwBin parent_instance;
    GtkLabel *caption;
    WhyTableView *table;
    WhyResults *instances;

    WhySession *session;
    /* The name whose instances are open, or WHY_NONE. */
    WhyStr opened;
    GCancellable *measuring;
    GCancellable *listing;
};

G_DEFINE_FINAL_TYPE(WhyStatsView, why_stats_view, ADW_TYPE_BIN)

static void update_caption(WhyStatsView *self)
{
    g_autoptr(GString) caption = why_panel_dup_scope_title(self->session);
    const WhyTableRows *rows = why_table_view_get_rows(self->table);
    const uint64_t unfinished = rows ? ((const WhyStats *)rows->source)->unfinished : 0;
    if (unfinished > 0)
        g_string_append_printf(g_string_append(caption, " · "),
                               g_dngettext(GETTEXT_PACKAGE, "%s unfinished slice left out",
                                           "%s unfinished slices left out", unfinished),
                               why_text_count(unfinished).text);
    else if (!rows || rows->len == 0)
        g_string_append(g_string_append(caption, " · "), rows ? _("no slices") : _("measuring…"));
    gtk_label_set_text(self->caption, caption->str);
}

static WhyTableRows *find_stats(WhyPanelQuery *query, GError **error)
{
    return why_stat_rows_new(query->capture, &query->scope, query->cancellable, error);
}

static void on_measured(void *owner, WhyTableRows *rows, const GError *error)
{
    WhyStatsView *self = owner;
    why_table_view_set_rows(self->table, rows);
    update_caption(self);
    if (error)
        gtk_label_set_text(self->caption, error->message);
}

/* Starts the job that measures the statistics. If the table already has rows, the job only sorts
 * them again. */
static void measure(WhyStatsView *self)
{
    const WhyPanelQuery query = {.order = why_table_view_get_order(self->table),
                                 .rows = why_table_view_get_rows(self->table)};
    why_panel_job_start(&self->measuring, self->session, query, query.rows ? NULL : find_stats,
                        on_measured, self);
}

static WhyTableRows *find_instances(WhyPanelQuery *query, GError **error)
{
    return why_panel_query_list(query,
                                why_stats_list_instances(query->capture, &query->scope,
                                                         query->choice, query->cancellable, error));
}

static void on_listed(void *owner, WhyTableRows *rows, const GError *error)
{
    WhyStatsView *self = owner;
    if (error)
        why_results_set_list(self->instances, NULL, error->message);
    else
        why_results_set_list(self->instances, rows->list,
                             self->opened == WHY_STR_EMPTY
                                 ? _("(no name)")
                                 : why_capture_text(rows->capture, self->opened));
    gtk_widget_set_visible(GTK_WIDGET(self->instances), TRUE);
}

static void open_instances(WhyStatsView *self, WhyStr name)
{
    self->opened = name;
    why_panel_job_start(&self->listing, self->session, (WhyPanelQuery){.choice = name},
                        find_instances, on_listed, self);
}

static void on_row_chosen(WhyStatsView *self, uint32_t number)
{
    const WhyStat *stat = why_table_rows_get(why_table_view_get_rows(self->table), number).record;
    open_instances(self, stat->name);
}

void why_stats_view_close_instances(WhyStatsView *self)
{
    why_job_cancel(&self->listing);
    self->opened = WHY_NONE;
    why_results_set_list(self->instances, NULL, "");
    gtk_widget_set_visible(GTK_WIDGET(self->instances), FALSE);
}

static void on_range_changed(WhyStatsView *self)
{
    why_table_view_set_rows(self->table, NULL);
    update_caption(self);
    measure(self);
    if (self->opened != WHY_NONE)
        open_instances(self, self->opened);
}

void why_stats_view_set_session(WhyStatsView *self, WhySession *session)
{
    self->session = g_object_ref(session);
    why_table_view_set_table(self->table, &why_stats_table);
    why_results_set_session(self->instances, session, true);
    g_signal_connect_object(session, "range-changed", G_CALLBACK(on_range_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "frames-changed", G_CALLBACK(update_caption), self,
                            G_CONNECT_SWAPPED);
    on_range_changed(self);
}

WhyResults *why_stats_view_get_instances(WhyStatsView *self)
{
    return self->instances;
}

static void why_stats_view_dispose(GObject *object)
{
    WhyStatsView *self = WHY_STATS_VIEW(object);
    why_job_cancel(&self->measuring);
    why_job_cancel(&self->listing);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_STATS_VIEW);
    G_OBJECT_CLASS(why_stats_view_parent_class)->dispose(object);
    g_clear_object(&self->session);
}

static void why_stats_view_class_init(WhyStatsViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_stats_view_dispose;
    g_type_ensure(WHY_TYPE_RESULTS);
    g_type_ensure(WHY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-stats-view.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyStatsView, caption);
    gtk_widget_class_bind_template_child(widget_class, WhyStatsView, table);
    gtk_widget_class_bind_template_child(widget_class, WhyStatsView, instances);
    gtk_widget_class_bind_template_callback(widget_class, why_stats_view_close_instances);
    gtk_widget_class_bind_template_callback(widget_class, on_row_chosen);
    gtk_widget_class_bind_template_callback(widget_class, measure);
}

static void why_stats_view_init(WhyStatsView *self)
{
    self->opened = WHY_NONE;
    gtk_widget_init_template(GTK_WIDGET(self));
}

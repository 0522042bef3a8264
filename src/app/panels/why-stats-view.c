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

static WhyTableRows *find_stats(void *scope, const WhyCapture *capture, GCancellable *cancellable,
                                GError **error)
{
    return why_stat_rows_new(capture, scope, cancellable, error);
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
    static const WhyRowsJobType type = {sizeof(WhyScope), find_stats,
                                        (GDestroyNotify)why_scope_clear};
    const WhyRowsReceiver receiver = {self->session, &self->measuring, on_measured, self,
                                      why_table_view_get_order(self->table)};
    WhyTableRows *rows = why_table_view_get_rows(self->table);
    if (rows) {
        why_rows_job_sort(receiver, rows);
    } else {
        const WhyScope scope = why_session_dup_scope(self->session);
        why_rows_job_start(receiver, &type, &scope);
    }
}

typedef struct {
    WhyScope scope;
    WhyStr name;
} InstanceJob;

static WhyTableRows *find_instances(void *inputs, const WhyCapture *capture,
                                    GCancellable *cancellable, GError **error)
{
    const InstanceJob *job = inputs;
    return why_rows_of_slices(
        capture, why_stats_list_instances(capture, &job->scope, job->name, cancellable, error));
}

static void clear_instance_job(void *inputs)
{
    InstanceJob *job = inputs;
    why_scope_clear(&job->scope);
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
    static const WhyRowsJobType type = {sizeof(InstanceJob), find_instances, clear_instance_job};
    const WhyRowsReceiver receiver = {self->session, &self->listing, on_listed, .owner = self};
    self->opened = name;
    why_rows_job_start(receiver, &type, &(InstanceJob){why_session_dup_scope(self->session), name});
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

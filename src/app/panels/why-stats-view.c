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

typedef struct {
    const WhyCapture *capture;
    WhyScope scope;
    WhyTableOrder order;
    /* If it starts with rows, they are only sorted. */
    WhyTableRows *rows;
} MeasureJob;

static void run_measure(void *data, GCancellable *cancellable, GError **error)
{
    MeasureJob *job = data;
    g_autoptr(WhyTableRows) rows =
        job->rows ? job->rows : why_stat_rows_new(job->capture, &job->scope, cancellable, error);
    job->rows = rows ? why_table_rows_sort(rows, job->order, cancellable, error) : NULL;
}

static void on_measured(void *owner, void *job, const GError *error)
{
    WhyStatsView *self = owner;
    why_table_view_set_rows(self->table, ((MeasureJob *)job)->rows);
    update_caption(self);
    if (error)
        gtk_label_set_text(self->caption, error->message);
}

static void clear_measure(void *data)
{
    MeasureJob *job = data;
    g_clear_pointer(&job->rows, why_table_rows_unref);
    why_scope_clear(&job->scope);
    why_capture_unref(job->capture);
}

static void measure(WhyStatsView *self)
{
    static const WhyJobType type = {sizeof(MeasureJob), run_measure, on_measured, clear_measure};
    WhyTableRows *rows = why_table_view_get_rows(self->table);
    const MeasureJob job = {why_capture_ref(why_session_get_capture(self->session)),
                            why_session_dup_scope(self->session),
                            why_table_view_get_order(self->table),
                            rows ? why_table_rows_ref(rows) : NULL};
    why_job_start(&self->measuring, &type, &job, self);
}

typedef struct {
    const WhyCapture *capture;
    WhyScope scope;
    WhyStr name;
    WhyList *slices;
} InstancesJob;

static void run_instances(void *data, GCancellable *cancellable, GError **error)
{
    InstancesJob *job = data;
    job->slices =
        why_stats_list_instances(job->capture, &job->scope, job->name, cancellable, error);
}

static void on_listed(void *owner, void *data, const GError *error)
{
    WhyStatsView *self = owner;
    const InstancesJob *job = data;
    const char *name =
        job->name == WHY_STR_EMPTY ? _("(no name)") : why_capture_text(job->capture, job->name);
    why_results_set_list(self->instances, job->slices, error ? error->message : name);
    gtk_widget_set_visible(GTK_WIDGET(self->instances), TRUE);
}

static void clear_instances(void *data)
{
    InstancesJob *job = data;
    g_clear_pointer(&job->slices, why_list_unref);
    why_scope_clear(&job->scope);
    why_capture_unref(job->capture);
}

static void open_instances(WhyStatsView *self, WhyStr name)
{
    static const WhyJobType type = {sizeof(InstancesJob), run_instances, on_listed,
                                    clear_instances};
    self->opened = name;
    const InstancesJob job = {why_capture_ref(why_session_get_capture(self->session)),
                              why_session_dup_scope(self->session), name, NULL};
    why_job_start(&self->listing, &type, &job, self);
}

static void on_row_chosen(WhyStatsView *self, uint32_t position)
{
    const WhyStat *stat = why_table_rows_get(why_table_view_get_rows(self->table), position).record;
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

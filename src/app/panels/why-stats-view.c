#include "why-stats-view.h"

#include "why-config.h"
#include "why-panel.h"
#include "why-text.h"
#include "why-work.h"

#include <glib/gi18n-lib.h>

struct _WhyStatsView {
    AdwBin parent_instance;
    GtkLabel *caption;
    WhyTableView *table;
    WhyResults *instances;

    WhySession *session;
    WhyScope scope;
    /* NULL while the scope is being measured. */
    WhyStats *stats;
    WhyStatField field;
    bool descending;
    /* The name whose instances are open, or WHY_NONE. */
    WhyStr opened;
    GCancellable *measuring;
    GCancellable *listing;
};

G_DEFINE_FINAL_TYPE(WhyStatsView, why_stats_view, ADW_TYPE_BIN)

static const char *name_of(WhyStatsView *self, WhyStr name)
{
    return name == WHY_STR_EMPTY ? _("(no name)")
                                 : why_capture_text(why_session_get_capture(self->session), name);
}

static WhyCell get_cell(void *owner, uint32_t row, unsigned column)
{
    WhyStatsView *self = owner;
    const WhyStat *stat = &self->stats->rows.at[row];
    if (column == WHY_STAT_NAME)
        return why_cell_text(name_of(self, stat->name));
    return column == WHY_STAT_COUNT ? why_cell(WHY_CELL_COUNT, (int64_t)stat->count)
                                    : why_cell_duration(why_stat_get(stat, column));
}

static void update_caption(WhyStatsView *self)
{
    g_autoptr(GString) caption = why_panel_dup_scope_title(self->session);
    const uint64_t unfinished = self->stats ? self->stats->unfinished : 0;
    if (unfinished > 0)
        g_string_append_printf(g_string_append(caption, " · "),
                               g_dngettext(GETTEXT_PACKAGE, "%s unfinished slice left out",
                                           "%s unfinished slices left out", unfinished),
                               why_text_count(unfinished).text);
    else if (!self->stats || self->stats->rows.len == 0)
        g_string_append(g_string_append(caption, " · "),
                        self->stats ? _("no slices") : _("measuring…"));
    gtk_label_set_text(self->caption, caption->str);
}

static void show_stats(WhyStatsView *self, WhyStats *stats)
{

    g_clear_pointer(&self->stats, why_stats_unref);
    self->stats = stats;
    why_table_view_set_len(self->table, stats ? stats->rows.len : 0);
    update_caption(self);
}

static void *measure(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyStats) stats =
        request->stats ? why_stats_ref(request->stats)
                       : why_stats_new(request->capture, &request->scope, cancellable, error);
    return stats ? why_stats_sort(request->capture, stats, request->column, request->descending,
                                  cancellable, error)
                 : NULL;
}

static void on_measured(void *owner, void *result, const GError *error)
{
    WhyStatsView *self = owner;
    show_stats(self, result);
    if (error)
        gtk_label_set_text(self->caption, error->message);
}

static void sort(void *owner, unsigned column, bool descending)
{
    static const WhyWork work = {measure, (GDestroyNotify)why_stats_unref, on_measured};
    WhyStatsView *self = owner;
    self->field = column;
    self->descending = descending;
    const WhyRequest request = {.capture = why_session_get_capture(self->session),
                                .scope = self->scope,
                                .stats = self->stats,
                                .column = column,
                                .descending = descending};
    why_work_start(&self->measuring, &work, &request, self);
}

static void *list_instances(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    return why_stats_list_instances(request->capture, &request->scope, request->choice, cancellable,
                                    error);
}

static void on_listed(void *owner, void *result, const GError *error)
{
    WhyStatsView *self = owner;
    g_autoptr(WhyList) list = result;
    why_results_set_list(self->instances, list,
                         error ? error->message : name_of(self, self->opened));
    gtk_widget_set_visible(GTK_WIDGET(self->instances), TRUE);
}

static void open_instances(WhyStatsView *self, WhyStr name)
{
    static const WhyWork work = {list_instances, (GDestroyNotify)why_list_unref, on_listed};
    self->opened = name;
    why_work_start(&self->listing, &work,
                   &(WhyRequest){.capture = why_session_get_capture(self->session),
                                 .scope = self->scope,
                                 .choice = name},
                   self);
}

static void choose(void *owner, uint32_t row)
{
    WhyStatsView *self = owner;
    open_instances(self, self->stats->rows.at[row].name);
}

void why_stats_view_close_instances(WhyStatsView *self)
{
    why_work_cancel(&self->listing);
    self->opened = WHY_NONE;
    why_results_set_list(self->instances, NULL, "");
    gtk_widget_set_visible(GTK_WIDGET(self->instances), FALSE);
}

static void on_range_changed(WhyStatsView *self)
{
    const WhyViewState *state = why_session_get_state(self->session);
    why_scope_clear(&self->scope);
    self->scope = state->has_range ? why_scope_copy(&state->range) : WHY_SCOPE_EVERYTHING;
    show_stats(self, NULL);
    sort(self, self->field, self->descending);
    if (self->opened != WHY_NONE)
        open_instances(self, self->opened);
}

void why_stats_view_set_session(WhyStatsView *self, WhySession *session)
{
    static const WhyTableColumn columns[] = {
        [WHY_STAT_NAME] = {N_("Name"), 16, true, false, false},
        [WHY_STAT_COUNT] = {N_("Count"), 8, false, true, false},
        [WHY_STAT_TOTAL] = {N_("Total"), 8, false, true, false},
        [WHY_STAT_SELF] = {N_("Self"), 8, false, true, false},
        [WHY_STAT_MEAN] = {N_("Mean"), 8, false, true, false},
        [WHY_STAT_MEDIAN] = {N_("Median"), 8, false, true, false},
        [WHY_STAT_P95] = {N_("p95"), 8, false, true, false},
        [WHY_STAT_MAX] = {N_("Max"), 8, false, true, false},
        [WHY_STAT_SUM] = {N_("Sum"), 8, false, true, false},
    };
    static const WhyTableSource source = {
        columns, G_N_ELEMENTS(columns), get_cell, sort, choose, NULL, NULL};
    self->session = g_object_ref(session);
    why_table_view_set_source(self->table, &source, self, self->field);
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
    why_work_cancel(&self->measuring);
    why_work_cancel(&self->listing);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_STATS_VIEW);
    G_OBJECT_CLASS(why_stats_view_parent_class)->dispose(object);
    g_clear_pointer(&self->stats, why_stats_unref);
    why_scope_clear(&self->scope);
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
}

static void why_stats_view_init(WhyStatsView *self)
{
    self->field = WHY_STAT_TOTAL;
    self->descending = true;
    self->opened = WHY_NONE;
    gtk_widget_init_template(GTK_WIDGET(self));
}

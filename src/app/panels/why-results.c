/* The table and histogram of a search's matches or of a name's instances. See why-results.h. */
#include "why-results.h"

#include "why-config.h"
#include "why-histogram-view.h"
#include "why-navigation.h"
#include "why-rows-job.h"
#include "why-sort.h"
#include "why-table-view.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <wchar.h>

struct _WhyResults {
    AdwBin parent_instance;
    GtkLabel *title;
    GtkLabel *status;
    WhyHistogramView *histogram;
    WhyTableView *table;

    WhySession *session;
    const WhyTable *definition;
    /* The slices in ascending order. The table has no rows until they are first sorted. */
    WhyList *list;
    /* The slot of the job that sorts the list and makes its histogram. */
    GCancellable *sorting;
    /* The row that was last gone to, or WHY_NONE. */
    uint32_t current;
    /* The direction of a move that was asked for before the sort was done, or 0. */
    int awaited_move;
};

G_DEFINE_FINAL_TYPE(WhyResults, why_results, ADW_TYPE_BIN)

static unsigned changed_signal;
static unsigned close_signal;

static void update_status(WhyResults *self)
{
    const size_t len = self->list ? self->list->items.len : 0;
    const WhyShortText count = why_text_count(len);
    g_autofree char *status = NULL;
    if (self->current != WHY_NONE)
        status = g_strdup_printf(_("%s of %s"), why_text_count(self->current + 1).text, count.text);
    else if (len > WHY_MAX_SHOWN_ROWS)
        status = g_strdup_printf(_("%s found, %s listed"), count.text,
                                 why_text_count(WHY_MAX_SHOWN_ROWS).text);
    else
        status =
            g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s found", "%s found", len), count.text);
    gtk_label_set_text(self->status, self->list ? status : "");
    g_signal_emit(self, changed_signal, 0);
}

/* The slices in the table's order, or NULL if it has none yet. */
static const WhyIndexes *get_sorted(WhyResults *self)
{
    const WhyTableRows *rows = why_table_view_get_rows(self->table);
    return rows ? &rows->list->items : NULL;
}

static void go_to_row(WhyResults *self, uint32_t number)
{
    const WhyTableRow row = why_table_rows_get(why_table_view_get_rows(self->table), number);
    self->current = number;
    why_table_view_show_row(self->table, number);
    why_histogram_view_set(self->histogram, row.source, why_slice_duration(row.capture, row.index));
    why_go_to_slice(self->session, row.index);
    update_status(self);
}

void why_results_move(WhyResults *self, int direction)
{
    self->awaited_move = self->sorting ? direction : 0;
    const WhyIndexes *slices = get_sorted(self);
    if (self->sorting || !slices || slices->len == 0)
        return;
    const uint32_t len = (uint32_t)slices->len;
    uint64_t from = self->current;
    if (self->current == WHY_NONE) {
        /* In time order, the first move starts from what is in view. */
        const WhyTime *starts = why_session_get_capture(self->session)->slices.start;
        const WhyRange view = why_viewport_range(&why_session_get_state(self->session)->viewport);
        const WhyTableOrder order = why_table_view_get_order(self->table);
        const bool by_time = g_strcmp0(order.column->key, "start_ns") == 0 && !order.descending;
        from = by_time
                   ? WHY_BISECT(i, 0, len,
                                starts[slices->at[i]] >= (direction > 0 ? view.start : view.end))
                   : 0;
        /* Start one row earlier, so that a move forward lands on the row that was found. */
        from += direction > 0 ? len - 1 : 0;
    }
    go_to_row(self, (uint32_t)((from + len + direction) % len));
}

/* A slice's row is found by wmemchr(), which goes through 100 million within a frame or two. */
G_STATIC_ASSERT(sizeof(wchar_t) == sizeof(WhySliceId));

static void on_bar_chosen(WhyResults *self, WhySliceId slice)
{
    const WhyIndexes *slices = get_sorted(self);
    const wchar_t *found =
        slices ? wmemchr((const wchar_t *)slices->at, (wchar_t)slice, slices->len) : NULL;
    if (found)
        go_to_row(self, (uint32_t)((const WhySliceId *)found - slices->at));
}

typedef struct {
    const WhyTable *table;
    WhyList *slices;
} ResultsJob;

/* The source of the rows is a WhyHistogram of their durations. */
static WhyTableRows *make_rows(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                               GError **error)
{
    const ResultsJob *job = inputs;
    const WhyHistogram histogram = why_histogram_make(capture, job->slices);
    return why_table_rows_new((WhyTableRows){job->table, capture, .list = why_list_ref(job->slices),
                                             .source = g_memdup2(&histogram, sizeof histogram),
                                             .free_source = g_free});
}

static void clear_results_job(void *inputs)
{
    ResultsJob *job = inputs;
    why_list_unref(job->slices);
}

static void show_rows(void *owner, WhyTableRows *rows, const GError *error)
{
    WhyResults *self = owner;
    self->current = WHY_NONE;
    why_table_view_set_rows(self->table, rows);
    why_histogram_view_set(self->histogram, rows ? rows->source : NULL, WHY_TIME_NONE);
    update_status(self);
    if (error)
        why_session_notice(self->session, error->message);
    else if (self->awaited_move)
        why_results_move(self, self->awaited_move);
}

static void sort(WhyResults *self)
{
    if (!self->list)
        return;
    static const WhyRowsJobType type = {sizeof(ResultsJob), make_rows, clear_results_job};
    const WhyRowsReceiver receiver = {self->session, &self->sorting, show_rows, self,
                                      why_table_view_get_order(self->table)};
    why_rows_job_start(receiver, &type, &(ResultsJob){self->definition, why_list_ref(self->list)});
}

void why_results_set_list(WhyResults *self, WhyList *list, const char *title)
{
    why_job_cancel(&self->sorting);
    why_session_remove_highlight(self->session, self->list);
    g_clear_pointer(&self->list, why_list_unref);
    self->awaited_move = 0;
    if (list) {
        self->list = why_list_ref(list);
        why_session_add_highlight(self->session, list);
    }
    g_autofree char *printable = why_text_dup_printable(title, WHY_TEXT_NAME_CHARS);
    gtk_label_set_text(self->title, printable);
    show_rows(self, NULL, NULL);
    sort(self);
}

bool why_results_has_list(WhyResults *self)
{
    return self->list != NULL;
}

const char *why_results_get_status(WhyResults *self)
{
    return gtk_label_get_text(self->status);
}

void why_results_set_session(WhyResults *self, WhySession *session, bool one_name)
{
    self->session = g_object_ref(session);
    self->definition = one_name ? &why_instances_table : &why_slices_table;
    why_table_view_set_table(self->table, self->definition);
}

static void move_activated(GtkWidget *widget, const char *action, GVariant *direction)
{
    why_results_move(WHY_RESULTS(widget), g_variant_get_int32(direction));
}

static void close_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_signal_emit(widget, close_signal, 0);
}

static void why_results_dispose(GObject *object)
{
    WhyResults *self = WHY_RESULTS(object);
    why_job_cancel(&self->sorting);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_RESULTS);
    G_OBJECT_CLASS(why_results_parent_class)->dispose(object);
    g_clear_pointer(&self->list, why_list_unref);
    g_clear_object(&self->session);
}

static void why_results_class_init(WhyResultsClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_results_dispose;
    changed_signal = g_signal_new("changed", WHY_TYPE_RESULTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
    close_signal = g_signal_new("close", WHY_TYPE_RESULTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
    gtk_widget_class_install_action(widget_class, "results.move", "i", move_activated);
    gtk_widget_class_install_action(widget_class, "results.close", NULL, close_activated);
    g_type_ensure(WHY_TYPE_HISTOGRAM_VIEW);
    g_type_ensure(WHY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, WHY_RESOURCE_PATH "/why-results.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyResults, title);
    gtk_widget_class_bind_template_child(widget_class, WhyResults, status);
    gtk_widget_class_bind_template_child(widget_class, WhyResults, histogram);
    gtk_widget_class_bind_template_child(widget_class, WhyResults, table);
    gtk_widget_class_bind_template_callback(widget_class, on_bar_chosen);
    gtk_widget_class_bind_template_callback(widget_class, go_to_row);
    gtk_widget_class_bind_template_callback(widget_class, sort);
}

static void why_results_init(WhyResults *self)
{
    self->current = WHY_NONE;
    gtk_widget_init_template(GTK_WIDGET(self));
}

#include "why-results.h"

#include "why-config.h"
#include "why-histogram-view.h"
#include "why-navigation.h"
#include "why-slice-list.h"
#include "why-sort.h"
#include "why-table-view.h"
#include "why-text.h"
#include "why-work.h"

#include <glib/gi18n-lib.h>
#include <wchar.h>

typedef struct {
    WhyList *list;
    WhyHistogram histogram;
} Sorted;

struct _WhyResults {
    AdwBin parent_instance;
    GtkLabel *title;
    GtkLabel *status;
    WhyHistogramView *histogram;
    WhyTableView *table;

    WhySession *session;
    WhyList *list;
    /* What the table shows; NULL until the first sort is done. */
    Sorted *sorted;
    GCancellable *sorting;
    WhySliceOrder order;
    bool descending;
    uint32_t position;
    /* A step that was asked for before the sort was done. */
    int waiting_step;
};

G_DEFINE_FINAL_TYPE(WhyResults, why_results, ADW_TYPE_BIN)

static unsigned changed_signal;
static unsigned close_signal;

static void free_sorted(void *data)
{
    why_list_unref(((Sorted *)data)->list);
    g_free(data);
}

static void update_status(WhyResults *self)
{
    const size_t len = self->list ? self->list->items.len : 0;
    const WhyShortText count = why_text_count(len);
    g_autofree char *status = NULL;
    if (self->position != WHY_NONE)
        status =
            g_strdup_printf(_("%s of %s"), why_text_count(self->position + 1).text, count.text);
    else if (len > WHY_TABLE_MAX_ROWS)
        status = g_strdup_printf(_("%s found, %s listed"), count.text,
                                 why_text_count(WHY_TABLE_MAX_ROWS).text);
    else
        status =
            g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s found", "%s found", len), count.text);
    gtk_label_set_text(self->status, self->list ? status : "");
    g_signal_emit(self, changed_signal, 0);
}

static void go_to_row(void *owner, uint32_t row)
{
    WhyResults *self = owner;
    const WhySliceId slice = self->sorted->list->items.at[row];
    self->position = row;
    why_table_view_show_row(self->table, row);
    why_histogram_view_mark(self->histogram,
                            why_slice_duration(why_session_get_capture(self->session), slice));
    why_go_to_slice(self->session, slice);
    update_status(self);
}

void why_results_step(WhyResults *self, int direction)
{
    self->waiting_step = self->sorting ? direction : 0;
    if (self->sorting || !self->sorted || self->list->items.len == 0)
        return;
    const WhyIndexes *slices = &self->sorted->list->items;
    const uint32_t len = (uint32_t)slices->len;
    uint64_t from = self->position;
    if (self->position == WHY_NONE) {
        /* In time order, the first step starts from what is in view. */
        const WhyTime *starts = why_session_get_capture(self->session)->slices.start;
        const WhyRange view = why_viewport_range(&why_session_get_state(self->session)->viewport);
        const bool by_time = self->order == WHY_BY_START && !self->descending;
        from = by_time
                   ? WHY_BISECT(i, 0, len,
                                starts[slices->at[i]] >= (direction > 0 ? view.start : view.end))
                   : 0;
        from += direction > 0 ? len - 1 : 0;
    }
    go_to_row(self, (uint32_t)((from + len + direction) % len));
}

/* wmemchr() goes through 100 million rows within a frame or two. */
G_STATIC_ASSERT(sizeof(wchar_t) == sizeof(WhySliceId));

static void on_bar_chosen(WhyResults *self, WhySliceId slice)
{
    const WhyIndexes *slices = self->sorted ? &self->sorted->list->items : NULL;
    const wchar_t *found =
        slices ? wmemchr((const wchar_t *)slices->at, (wchar_t)slice, slices->len) : NULL;
    if (found)
        go_to_row(self, (uint32_t)((const WhySliceId *)found - slices->at));
}

static WhyCell get_cell(void *owner, uint32_t row, unsigned column)
{
    WhyResults *self = owner;
    const WhyCapture *capture = why_session_get_capture(self->session);
    const WhySliceId slice = self->sorted->list->items.at[row];
    switch ((WhySliceOrder)column) {
    case WHY_BY_START:
        return why_cell(WHY_CELL_TIME, capture->slices.start[slice]);
    case WHY_BY_DURATION:
        return why_slice_is_unfinished(capture, slice)
                   ? why_cell_no_duration(_("unfinished"))
                   : why_cell_duration(why_slice_duration(capture, slice));
    case WHY_BY_SELF_TIME:
        return why_cell_duration(why_slice_self_time(capture, slice));
    case WHY_BY_TRACK:
        return why_cell_text(why_track_name(capture, why_slice_track(capture, slice)));
    case WHY_BY_NAME:
        break;
    }
    return why_cell_take(why_label_dup_title(capture, why_slice_label(capture, slice), G_MAXSIZE));
}

static void *sort_list(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    WhyList *list = why_slice_list_sort(request->capture, request->list, request->column,
                                        request->descending, cancellable, error);
    if (!list)
        return NULL;
    Sorted *sorted = g_new(Sorted, 1);
    *sorted = (Sorted){list, why_histogram_make(request->capture, request->list)};
    return sorted;
}

static void show_sorted(WhyResults *self, Sorted *sorted)
{

    g_clear_pointer(&self->sorted, free_sorted);
    self->sorted = sorted;
    self->position = WHY_NONE;
    why_table_view_set_len(self->table, sorted ? sorted->list->items.len : 0);
    why_histogram_view_set(self->histogram, sorted ? &sorted->histogram : &(WhyHistogram){0});
    update_status(self);
}

static void on_sorted(void *owner, void *result, const GError *error)
{
    WhyResults *self = owner;
    show_sorted(self, result);
    if (error)
        why_session_notice(self->session, error->message);
    else if (self->waiting_step)
        why_results_step(self, self->waiting_step);
}

static void sort(void *owner, unsigned column, bool descending)
{
    static const WhyWork work = {sort_list, free_sorted, on_sorted};
    WhyResults *self = owner;
    self->order = column;
    self->descending = descending;
    const WhyRequest request = {.capture = why_session_get_capture(self->session),
                                .list = self->list,
                                .column = column,
                                .descending = descending};
    if (self->list)
        why_work_start(&self->sorting, &work, &request, self);
}

void why_results_set_list(WhyResults *self, WhyList *list, const char *title)
{
    why_work_cancel(&self->sorting);
    why_session_remove_highlight(self->session, self->list);
    g_clear_pointer(&self->list, why_list_unref);
    self->waiting_step = 0;
    if (list) {
        self->list = why_list_ref(list);
        why_session_add_highlight(self->session, list);
    }
    g_autofree char *printable = why_text_dup_printable(title, WHY_TEXT_NAME_CHARS);
    gtk_label_set_text(self->title, printable);
    show_sorted(self, NULL);
    sort(self, self->order, self->descending);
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
    static const WhyTableColumn columns[] = {
        [WHY_BY_START] = {N_("Start"), 13, false, false, false},
        [WHY_BY_DURATION] = {N_("Duration"), 9, false, true, false},
        [WHY_BY_SELF_TIME] = {N_("Self"), 9, false, true, false},
        [WHY_BY_TRACK] = {N_("Track"), 12, true, false, false},
        [WHY_BY_NAME] = {N_("Name"), 36, true, false, false},
    };
    static const WhyTableSource sources[] = {
        {columns, G_N_ELEMENTS(columns), get_cell, sort, go_to_row, NULL, NULL},
        {columns, WHY_BY_NAME, get_cell, sort, go_to_row, NULL, NULL}};
    self->session = g_object_ref(session);
    why_table_view_set_source(self->table, &sources[one_name], self, WHY_BY_START);
}

static void step_activated(GtkWidget *widget, const char *action, GVariant *direction)
{
    why_results_step(WHY_RESULTS(widget), g_variant_get_int32(direction));
}

static void close_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_signal_emit(widget, close_signal, 0);
}

static void why_results_dispose(GObject *object)
{
    WhyResults *self = WHY_RESULTS(object);
    why_work_cancel(&self->sorting);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_RESULTS);
    G_OBJECT_CLASS(why_results_parent_class)->dispose(object);
    g_clear_pointer(&self->sorted, free_sorted);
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
    gtk_widget_class_install_action(widget_class, "results.step", "i", step_activated);
    gtk_widget_class_install_action(widget_class, "results.close", NULL, close_activated);
    g_type_ensure(WHY_TYPE_HISTOGRAM_VIEW);
    g_type_ensure(WHY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, WHY_RESOURCE_PATH "/why-results.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyResults, title);
    gtk_widget_class_bind_template_child(widget_class, WhyResults, status);
    gtk_widget_class_bind_template_child(widget_class, WhyResults, histogram);
    gtk_widget_class_bind_template_child(widget_class, WhyResults, table);
    gtk_widget_class_bind_template_callback(widget_class, on_bar_chosen);
}

static void why_results_init(WhyResults *self)
{
    self->position = WHY_NONE;
    gtk_widget_init_template(GTK_WIDGET(self));
}

/* The Statistics panel. See why-stats-view.h. */
#include "why-stats-view.h"

#include "why-calls-panel.h"
#include "why-config.h"
#include "why-panel.h"
#include "why-stats.h"
#include "why-table-view.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_KEY_CHARS 60

struct _WhyStatsView {
    AdwBin parent_instance;
    GtkLabel *caption;
    GtkWidget *calls_button;
    GtkEditable *filter;
    GtkDropDown *group_by;
    GtkStringList *groupings;
    WhyTableView *table;
    WhyResults *instances;

    WhySession *session;
    /* Of char *: the arguments that `groupings` offers from WHY_BY_NAME_AND_ARGUMENT on. */
    GPtrArray *arguments;
    /* They are to be listed again once the panel is in sight. */
    bool arguments_outdated;
    /* The row whose instances are open: its name and group, and their title or else NULL. */
    WhyStr opened_name;
    char *opened_group;
    char *opened_title;
    GCancellable *measuring;
    GCancellable *listing;
    GCancellable *finding_arguments;
};

G_DEFINE_FINAL_TYPE(WhyStatsView, why_stats_view, ADW_TYPE_BIN)

static WhyFunctionId get_sampled_match(WhyStatsView *self)
{
    const WhyTableRows *rows = why_table_view_get_rows(self->table);
    return rows ? ((const WhyStats *)rows->source)->sampled_match : WHY_NONE;
}

static void show_sampled_match(WhyStatsView *self)
{
    why_calls_panels_show_function(
        GTK_NOTEBOOK(gtk_widget_get_ancestor(GTK_WIDGET(self), GTK_TYPE_NOTEBOOK)),
        get_sampled_match(self));
}

static void update_caption(WhyStatsView *self)
{
    g_autoptr(GString) caption = why_panel_dup_counted_title(self->session);
    const WhyTableRows *rows = why_table_view_get_rows(self->table);
    const bool matches_samples = get_sampled_match(self) != WHY_NONE;
    const char *nothing = matches_samples                        ? _("only sampled functions match")
                          : *gtk_editable_get_text(self->filter) ? _("no slice matches the filter")
                                                                 : _("no slices");
    const uint64_t unfinished = rows ? ((const WhyStats *)rows->source)->unfinished : 0;
    if (unfinished > 0)
        g_string_append_printf(g_string_append(caption, " · "),
                               g_dngettext(GETTEXT_PACKAGE, "%s unfinished slice left out",
                                           "%s unfinished slices left out", unfinished),
                               why_text_count(unfinished).text);
    else if (!rows || rows->len == 0)
        g_string_append(g_string_append(caption, " · "), rows ? nothing : _("measuring…"));
    gtk_label_set_text(self->caption, caption->str);
    gtk_widget_set_visible(self->calls_button, matches_samples);
}

/* The inputs of all three jobs. Only that of the instances has a name and a group. */
typedef struct {
    WhyScope scope;
    WhyGroupBy by;
    char *argument;
    char *filter;
    WhyStr name;
    char *group;
} Query;

/* NULL unless slices are grouped by an argument. */
static const char *get_argument(WhyStatsView *self)
{
    const unsigned index = gtk_drop_down_get_selected(self->group_by) - WHY_BY_NAME_AND_ARGUMENT;
    return index < self->arguments->len ? self->arguments->pdata[index] : NULL;
}

static Query dup_query(WhyStatsView *self)
{
    return (Query){.scope = why_session_dup_counted_scope(self->session),
                   .by = MIN(gtk_drop_down_get_selected(self->group_by), WHY_BY_NAME_AND_ARGUMENT),
                   .argument = g_strdup(get_argument(self)),
                   .filter = g_strdup(gtk_editable_get_text(self->filter)),
                   .name = self->opened_name,
                   .group = g_strdup(self->opened_group)};
}

static void clear_query(void *inputs)
{
    Query *query = inputs;
    why_scope_clear(&query->scope);
    g_free(query->argument);
    g_free(query->filter);
    g_free(query->group);
}

static WhyTableRows *find_stats(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                                GError **error)
{
    const Query *query = inputs;
    const WhyGrouping grouping = {query->by, query->argument, query->filter,
                                  .has_brief_titles = true};
    return why_stat_rows_new(capture, &query->scope, &grouping, cancellable, error);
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
    static const WhyRowsJobType type = {sizeof(Query), find_stats, clear_query};
    const WhyRowsReceiver receiver = {self->session, &self->measuring, on_measured, self,
                                      why_table_view_get_order(self->table)};
    WhyTableRows *rows = why_table_view_get_rows(self->table);
    if (rows) {
        why_rows_job_sort(receiver, rows);
    } else {
        const Query query = dup_query(self);
        why_rows_job_start(receiver, &type, &query);
    }
}

static WhyTableRows *find_instances(void *inputs, const WhyCapture *capture,
                                    GCancellable *cancellable, GError **error)
{
    const Query *query = inputs;
    const WhyGrouping grouping = {query->by, query->argument, query->filter,
                                  .has_brief_titles = true};
    return why_rows_of_slices(capture, why_stats_list_instances(capture, &query->scope, &grouping,
                                                                query->name, query->group,
                                                                cancellable, error));
}

static void on_listed(void *owner, WhyTableRows *rows, const GError *error)
{
    WhyStatsView *self = owner;
    why_results_set_list(self->instances, error ? NULL : rows->list,
                         error ? error->message : self->opened_title);
    gtk_widget_set_visible(GTK_WIDGET(self->instances), TRUE);
}

static void list_instances(WhyStatsView *self)
{
    static const WhyRowsJobType type = {sizeof(Query), find_instances, clear_query};
    const WhyRowsReceiver receiver = {self->session, &self->listing, on_listed, .owner = self};
    const Query query = dup_query(self);
    why_rows_job_start(receiver, &type, &query);
}

static void forget_opened_row(WhyStatsView *self)
{
    why_job_cancel(&self->listing);
    g_clear_pointer(&self->opened_group, g_free);
    g_clear_pointer(&self->opened_title, g_free);
}

static void on_row_chosen(WhyStatsView *self, uint32_t number)
{
    const WhyTableRow row = why_table_rows_get(why_table_view_get_rows(self->table), number);
    const WhyStat *stat = row.record;
    const char *name =
        stat->name == WHY_STR_EMPTY ? _("(no name)") : why_capture_text(row.capture, stat->name);
    forget_opened_row(self);
    self->opened_name = stat->name;
    self->opened_group = g_strdup(stat->group);
    self->opened_title = name ? g_strjoin(" · ", name, stat->group, NULL) : g_strdup(stat->group);
    list_instances(self);
}

void why_stats_view_close_instances(WhyStatsView *self)
{
    forget_opened_row(self);
    why_results_set_list(self->instances, NULL, "");
    gtk_widget_set_visible(GTK_WIDGET(self->instances), FALSE);
}

static void measure_anew(WhyStatsView *self)
{
    why_table_view_set_rows(self->table, NULL);
    update_caption(self);
    measure(self);
    if (self->opened_title)
        list_instances(self);
}

static void on_grouping_changed(WhyStatsView *self)
{
    if (!self->session)
        return;
    why_stats_view_close_instances(self);
    measure_anew(self);
}

typedef struct {
    Query query;
    const WhyCapture *capture;
    GStrv found;
} ArgumentsJob;

static void find_arguments(void *data, GCancellable *cancellable, GError **error)
{
    ArgumentsJob *job = data;
    job->found =
        why_list_arguments(job->capture, &job->query.scope, job->query.filter, cancellable, error);
}

/* The argument that is chosen stays so, even if no slice in scope has it now. */
static void offer_arguments(void *owner, void *data, const GError *error)
{
    WhyStatsView *self = owner;
    const ArgumentsJob *job = data;
    const unsigned selected = gtk_drop_down_get_selected(self->group_by);
    g_autofree char *chosen = g_strdup(get_argument(self));
    const unsigned removed = self->arguments->len;
    g_ptr_array_set_size(self->arguments, 0);
    for (char **path = job->found; path && *path; path++)
        g_ptr_array_add(self->arguments, g_strdup(*path));
    unsigned index = self->arguments->len;
    if (chosen && !g_ptr_array_find_with_equal_func(self->arguments, chosen, g_str_equal, &index))
        g_ptr_array_add(self->arguments, g_strdup(chosen));

    g_auto(GStrv) titles = g_new0(char *, self->arguments->len + 1);
    for (unsigned i = 0; i < self->arguments->len; i++) {
        g_autofree char *path = why_text_dup_printable(self->arguments->pdata[i], MAX_KEY_CHARS);
        /* Translators: the key of an argument, such as "data.url". */
        titles[i] = g_strdup_printf(_("By name and “%s”"), path);
    }
    g_signal_handlers_block_by_func(self->group_by, on_grouping_changed, self);
    gtk_string_list_splice(self->groupings, WHY_BY_NAME_AND_ARGUMENT, removed,
                           (const char *const *)titles);
    gtk_drop_down_set_selected(self->group_by,
                               chosen ? WHY_BY_NAME_AND_ARGUMENT + index : selected);
    g_signal_handlers_unblock_by_func(self->group_by, on_grouping_changed, self);
}

static void clear_arguments_job(void *data)
{
    ArgumentsJob *job = data;
    clear_query(&job->query);
    why_capture_unref(job->capture);
    g_strfreev(job->found);
}

static void update_arguments(WhyStatsView *self)
{
    static const WhyJobType type = {sizeof(ArgumentsJob), find_arguments, offer_arguments,
                                    clear_arguments_job};
    if (!self->arguments_outdated || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    self->arguments_outdated = false;
    const ArgumentsJob job = {dup_query(self),
                              why_capture_ref(why_session_get_capture(self->session)), NULL};
    why_job_start(&self->finding_arguments, &type, &job, self);
}

/* GTK binds a row again when the pointer enters it, and its label must outlive that. */
static void bind_listed_grouping(GtkListItemFactory *factory, GtkListItem *item)
{
    if (!gtk_list_item_get_child(item))
        gtk_list_item_set_child(item, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0F, NULL));
    gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)),
                       gtk_string_object_get_string(gtk_list_item_get_item(item)));
}

static void bind_grouping(GtkListItemFactory *factory, GtkListItem *item)
{
    bind_listed_grouping(factory, item);
    gtk_label_set_ellipsize(GTK_LABEL(gtk_list_item_get_child(item)), PANGO_ELLIPSIZE_MIDDLE);
}

/* For a change of the range, the tracks or the filter. */
static void on_slices_changed(WhyStatsView *self)
{
    measure_anew(self);
    self->arguments_outdated = true;
    update_arguments(self);
}

void why_stats_view_set_session(WhyStatsView *self, WhySession *session)
{
    self->session = g_object_ref(session);
    why_table_view_set_table(self->table, &why_stats_table);
    why_results_set_session(self->instances, session, true);
    g_signal_connect_object(session, "range-changed", G_CALLBACK(on_slices_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "counts-all-changed", G_CALLBACK(on_slices_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "frames-changed", G_CALLBACK(update_caption), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect(self, "map", G_CALLBACK(update_arguments), NULL);
    on_slices_changed(self);
}

WhyResults *why_stats_view_get_instances(WhyStatsView *self)
{
    return self->instances;
}

static void why_stats_view_dispose(GObject *object)
{
    WhyStatsView *self = WHY_STATS_VIEW(object);
    why_job_cancel(&self->measuring);
    why_job_cancel(&self->finding_arguments);
    forget_opened_row(self);
    g_clear_object(&self->session);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_STATS_VIEW);
    G_OBJECT_CLASS(why_stats_view_parent_class)->dispose(object);
    g_clear_pointer(&self->arguments, g_ptr_array_unref);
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
    gtk_widget_class_bind_template_child(widget_class, WhyStatsView, calls_button);
    gtk_widget_class_bind_template_child(widget_class, WhyStatsView, filter);
    gtk_widget_class_bind_template_child(widget_class, WhyStatsView, group_by);
    gtk_widget_class_bind_template_child(widget_class, WhyStatsView, groupings);
    gtk_widget_class_bind_template_child(widget_class, WhyStatsView, table);
    gtk_widget_class_bind_template_child(widget_class, WhyStatsView, instances);
    gtk_widget_class_bind_template_callback(widget_class, why_stats_view_close_instances);
    gtk_widget_class_bind_template_callback(widget_class, on_row_chosen);
    gtk_widget_class_bind_template_callback(widget_class, measure);
    gtk_widget_class_bind_template_callback(widget_class, show_sampled_match);
    gtk_widget_class_bind_template_callback(widget_class, bind_grouping);
    gtk_widget_class_bind_template_callback(widget_class, bind_listed_grouping);
    gtk_widget_class_bind_template_callback(widget_class, on_grouping_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_slices_changed);
}

static void why_stats_view_init(WhyStatsView *self)
{
    self->arguments = g_ptr_array_new_with_free_func(g_free);
    gtk_widget_init_template(GTK_WIDGET(self));
}

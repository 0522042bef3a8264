/* Compares in a job while the page is in sight, and shows the result. See why-comparison-page.h. */
#include "why-comparison-page.h"

#include "why-config.h"
#include "why-diff-flame.h"
#include "why-distribution-view.h"
#include "why-navigation.h"
#include "why-rows-job.h"
#include "why-series.h"
#include "why-table-view.h"
#include "why-text.h"
#include "why-workspace.h"
#include "why-wrapping.h"

#include <glib/gi18n-lib.h>

#define CHART_WIDTH 380
#define CHART_HEIGHT 120

struct _WhyComparisonPage {
    AdwBin parent_instance;
    GtkLabel *old_name;
    GtkLabel *new_name;
    GtkLabel *sentence;
    GtkLabel *note;
    GtkBox *summary;
    GtkWidget *distribution;
    GtkWidget *flame_pane;
    WhyDiffFlame *flame;
    WhyTableView *table;
    GtkWidget *go_button;

    WhySession *session;
    /* What was last picked, in the table's rows; or NULL. */
    const WhyChange *chosen;
    GCancellable *comparing;
    /* The captures are to be compared again once the page is in sight. */
    bool outdated;
};

G_DEFINE_FINAL_TYPE(WhyComparisonPage, why_comparison_page, ADW_TYPE_BIN)

/* Returns the baseline's series that corresponds to `series`, or else the series that the
 * baseline's window shows. */
static const WhyFrameSeries *find_old_series(const WhyCapture *old, const WhyFrameSeries *shown,
                                             const WhyCapture *new, const WhyFrameSeries *series)
{
    if (!shown || !series || strcmp(shown->name, series->name) == 0)
        return shown;
    g_autofree uint32_t *counterparts = why_series_dup_counterparts(
        (WhySeriesOfCapture){new, new->frame_series.at, new->frame_series.len},
        (WhySeriesOfCapture){old, old->frame_series.at, old->frame_series.len});
    for (size_t i = 0; i < new->frame_series.len; i++)
        if (new->frame_series.at[i].frames == series->frames && counterparts[i] != WHY_NONE)
            return &old->frame_series.at[counterparts[i]];
    return shown;
}

typedef struct {
    const WhyCapture *old_capture;
    /* The series that each window shows, or NULL. */
    WhySharedFrames *old_frames;
    WhySharedFrames *frames;
} DiffJob;

static WhyTableRows *find(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error)
{
    const DiffJob *job = inputs;
    const WhyFrameSeries *new = job->frames ? &job->frames->series : NULL;
    const WhyFrameSeries *shown = job->old_frames ? &job->old_frames->series : NULL;
    const bool is_default =
        !new || (capture->frame_series.len > 0 && new->frames == capture->frame_series.at->frames);
    const WhyDiffQuery query = {{job->old_capture, capture},
                                {find_old_series(job->old_capture, shown, capture, new), new},
                                .prefers_spans = is_default,
                                .least_change = WHY_LEAST_CHANGE};
    return why_diff_rows_new(&query, cancellable, error);
}

static void clear(void *inputs)
{
    DiffJob *job = inputs;
    why_shared_frames_unref(job->frames);
    why_shared_frames_unref(job->old_frames);
    why_capture_unref(job->old_capture);
}

/* A thread's own name has no slice to go to. */
static void choose(WhyComparisonPage *self, const WhyChange *change)
{
    const bool has_example = change && (change->costs[WHY_OLD].example != WHY_NONE ||
                                        change->costs[WHY_NEW].example != WHY_NONE);
    self->chosen = has_example ? change : NULL;
    gtk_widget_set_sensitive(self->go_button, has_example);
}

/* Takes both windows to the longest slice of the chosen name. */
static void go_to_chosen(WhyComparisonPage *self)
{
    const WhyChange *change = self->chosen;
    WhySession *const sessions[WHY_SIDES] = {why_session_get_baseline(self->session),
                                             self->session};
    for (WhySide side = 0; change && sessions[WHY_OLD] && side < WHY_SIDES; side++) {
        const WhySliceId example = change->costs[side].example;
        if (example < why_session_get_capture(sessions[side])->slices.len)
            why_zoom_to_slice(sessions[side], example);
        else
            why_session_notice(sessions[side],
                               _("Nothing of that name runs in this capture’s frames"));
    }
}

static void on_row_chosen(WhyComparisonPage *self, uint32_t number)
{
    choose(self, why_table_rows_get(why_table_view_get_rows(self->table), number).record);
}

static void on_name_chosen(WhyComparisonPage *self, WhySharedId name)
{
    const WhyDiff *diff =
        ((const WhyComparison *)why_table_view_get_rows(self->table)->source)->diff;
    uint32_t number = 0;
    while (number < diff->changes.len && diff->changes.at[number].name != diff->names.at[name].name)
        number++;
    why_table_view_show_row(self->table, number < diff->changes.len ? number : WHY_NONE);
    choose(self, &diff->names.at[name]);
}

/* Says why the sentence's figure for a name need not be the table's. */
static char *dup_note(const WhyDiff *diff)
{
    const size_t all = diff->frames[diff->cause_side].len;
    if (!diff->is_by_frame)
        return g_strdup("");
    if (diff->cause_frames == 0 || diff->cause_frames >= all)
        return g_strdup(_("The figures below are means of all frames."));
    return g_strdup_printf(_("The cause was measured in %s of %s frames, those that changed alike. "
                             "The figures below are means of all frames, so they differ."),
                           why_text_count(diff->cause_frames).text, why_text_count(all).text);
}

static void show_rows(void *owner, WhyTableRows *rows, const GError *error)
{
    WhyComparisonPage *self = owner;
    const WhyDiff *diff = rows ? ((const WhyComparison *)rows->source)->diff : NULL;
    g_autofree char *note = diff ? dup_note(diff) : g_strdup("");
    choose(self, NULL);
    gtk_label_set_text(self->sentence, error  ? error->message
                                       : diff ? diff->sentence
                                              : _("working…"));
    gtk_label_set_text(self->note, note);
    why_distribution_view_set_rows(self->distribution, rows);
    why_table_view_set_rows(self->table, rows);
    GtkWidget *cover = gtk_widget_get_parent(GTK_WIDGET(self));
    /* The keys need the focus somewhere in the view. */
    if (gtk_widget_get_focus_child(GTK_WIDGET(self)))
        gtk_widget_grab_focus(cover);
    gtk_widget_set_visible(self->flame_pane, why_diff_flame_set_rows(self->flame, rows));
    if (gtk_widget_is_focus(cover))
        gtk_widget_grab_focus(GTK_WIDGET(self));
}

/* Two runs often have files of one name, so the folder is at hand too. */
static void show_name(GtkLabel *label, const WhySession *session)
{
    WhyWorkspace *workspace = why_workspace_find(session);
    const WhyFileList *files = workspace ? why_workspace_get_files(workspace) : NULL;
    g_autofree char *title = files ? why_file_list_dup_title(files) : NULL;
    g_autofree char *path = files ? g_file_get_parse_name(why_file_list_at(files, 0)->file) : NULL;
    gtk_label_set_text(label, title ? title : "");
    gtk_widget_set_tooltip_text(GTK_WIDGET(label), path);
}

static void compare_if_outdated(WhyComparisonPage *self)
{
    static const WhyRowsJobType type = {sizeof(DiffJob), find, clear};
    WhySession *baseline = why_session_get_baseline(self->session);
    if (!self->outdated || !baseline || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    self->outdated = false;
    show_name(self->old_name, baseline);
    show_name(self->new_name, self->session);
    const DiffJob job = {why_capture_ref(why_session_get_capture(baseline)),
                         why_session_ref_frames(baseline), why_session_ref_frames(self->session)};
    const WhyRowsReceiver receiver = {self->session, &self->comparing, show_rows, .owner = self};
    why_rows_job_start(receiver, &type, &job);
}

static void on_input_changed(WhyComparisonPage *self)
{
    why_job_cancel(&self->comparing);
    show_rows(self, NULL, NULL);
    self->outdated = true;
    compare_if_outdated(self);
}

GtkWidget *why_comparison_page_new(WhySession *session)
{
    WhyComparisonPage *self = g_object_new(WHY_TYPE_COMPARISON_PAGE, NULL);
    self->session = g_object_ref(session);
    self->outdated = true;
    g_signal_connect_swapped(session, "baseline-changed", G_CALLBACK(on_input_changed), self);
    g_signal_connect_swapped(session, "frames-changed", G_CALLBACK(on_input_changed), self);
    g_signal_connect(self, "map", G_CALLBACK(compare_if_outdated), NULL);
    return GTK_WIDGET(self);
}

static gboolean why_comparison_page_grab_focus(GtkWidget *widget)
{
    WhyComparisonPage *self = WHY_COMPARISON_PAGE(widget);
    return gtk_widget_get_visible(self->flame_pane) &&
           gtk_widget_grab_focus(GTK_WIDGET(self->flame));
}

static void why_comparison_page_dispose(GObject *object)
{
    WhyComparisonPage *self = WHY_COMPARISON_PAGE(object);
    why_job_cancel(&self->comparing);
    if (self->session)
        g_signal_handlers_disconnect_by_data(self->session, self);
    adw_bin_set_child(ADW_BIN(self), NULL);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_COMPARISON_PAGE);
    G_OBJECT_CLASS(why_comparison_page_parent_class)->dispose(object);
    g_clear_object(&self->session);
}

#define BIND(child) gtk_widget_class_bind_template_child(widget_class, WhyComparisonPage, child)

static void why_comparison_page_class_init(WhyComparisonPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_comparison_page_dispose;
    widget_class->grab_focus = why_comparison_page_grab_focus;
    g_type_ensure(WHY_TYPE_DIFF_FLAME);
    g_type_ensure(WHY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-comparison-page.ui");
    BIND(old_name);
    BIND(new_name);
    BIND(sentence);
    BIND(note);
    BIND(summary);
    BIND(flame_pane);
    BIND(flame);
    BIND(table);
    BIND(go_button);
    gtk_widget_class_bind_template_callback(widget_class, go_to_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_name_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_row_chosen);
}

static void why_comparison_page_init(WhyComparisonPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    why_label_break_names(self->sentence);
    why_table_view_set_table(self->table, &why_diff_table);
    self->distribution = why_distribution_view_new();
    gtk_widget_set_size_request(self->distribution, CHART_WIDTH, CHART_HEIGHT);
    gtk_box_append(self->summary, self->distribution);
}

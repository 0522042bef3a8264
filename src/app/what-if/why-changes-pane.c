/* Implements why-changes-pane.h. */
#include "why-changes-pane.h"

#include "why-canvas.h"
#include "why-change-row.h"
#include "why-config.h"
#include "why-curve-view.h"
#include "why-distribution-view.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Further pools get their row once they are changed in the chart. */
#define MAX_LISTED_POOLS 12

struct _WhyChangesPane {
    AdwBin parent_instance;
    GtkBox *pool_rows;
    GtkBox *name_rows;
    GtkEditable *entry;
    GtkWidget *add_selection;
    GtkLabel *add_selection_label;
    GtkWidget *hint;
    AdwBin *distribution;
    GtkWidget *curve_section;
    GtkDropDown *pools;
    WhyCurveView *curve;

    WhySession *session;
    WhyExperiment *experiment;
    /* The network whose pools are listed. It is only compared. */
    const WhyNetwork *listed;
};

G_DEFINE_FINAL_TYPE(WhyChangesPane, why_changes_pane, ADW_TYPE_BIN)

static WhyChangeRow *find_row(GtkBox *rows, WhyEditKind kind, const char *name)
{
    GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(rows));
    while (row && !why_change_row_is_of(WHY_CHANGE_ROW(row), kind, name))
        row = gtk_widget_get_next_sibling(row);
    return (WhyChangeRow *)row;
}

static void remove_row(WhyChangesPane *self, GtkBox *rows, GtkWidget *row)
{
    /* Keys must keep working once the focused row is gone. */
    if (gtk_widget_get_focus_child(GTK_WIDGET(rows)) == row)
        gtk_widget_activate_action(GTK_WIDGET(self), "session.focus-page", NULL);
    gtk_box_remove(rows, row);
}

/* The rows of listed pools stay. Any other lasts as long as its edit. */
static void update_rows(WhyChangesPane *self)
{
    GtkBox *const boxes[] = {self->pool_rows, self->name_rows};
    for (size_t i = 0; i < G_N_ELEMENTS(boxes); i++) {
        for (GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(boxes[i])), *next; row;
             row = next) {
            next = gtk_widget_get_next_sibling(row);
            if (!why_change_row_update(WHY_CHANGE_ROW(row)) && boxes[i] == self->name_rows)
                remove_row(self, boxes[i], row);
        }
    }
    const GArray *edits = why_experiment_get_edits(self->experiment);
    for (unsigned i = 0; i < edits->len; i++) {
        const WhyEdit *edit = &g_array_index(edits, WhyEdit, i);
        if (!find_row(self->pool_rows, edit->kind, edit->name) &&
            !find_row(self->name_rows, edit->kind, edit->name))
            gtk_box_append(self->name_rows, GTK_WIDGET(why_change_row_new(
                                                self->experiment, edit->kind, edit->name, 1)));
    }
    gtk_widget_set_visible(self->hint, edits->len == 0);
}

static void list_pools(WhyChangesPane *self, const WhyNetwork *network)
{
    g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
    self->listed = network;
    for (GtkWidget *row; (row = gtk_widget_get_first_child(GTK_WIDGET(self->pool_rows)));)
        remove_row(self, self->pool_rows, row);
    for (WhyPoolId id = 0; network && id < network->pools.len; id++) {
        const WhyPool *pool = &network->pools.at[id];
        gtk_string_list_take(names, why_text_dup_printable(pool->name, WHY_TEXT_NAME_CHARS / 8));
        if (id >= MAX_LISTED_POOLS)
            continue;
        WhyChangeRow *unlisted = find_row(self->name_rows, WHY_EDIT_WORKERS, pool->name);
        if (unlisted)
            remove_row(self, self->name_rows, GTK_WIDGET(unlisted));
        gtk_box_append(self->pool_rows,
                       GTK_WIDGET(why_change_row_new(self->experiment, WHY_EDIT_WORKERS, pool->name,
                                                     pool->workers)));
    }
    gtk_drop_down_set_model(self->pools, G_LIST_MODEL(names));
    gtk_widget_set_visible(GTK_WIDGET(self->pools), network && network->pools.len > 1);
    gtk_widget_set_visible(self->curve_section, network && network->pools.len > 0);
    update_rows(self);
}

static void on_pool_chosen(WhyChangesPane *self)
{
    why_experiment_choose_pool(self->experiment, gtk_drop_down_get_selected(self->pools));
}

static void show_distributions(WhyChangesPane *self, const WhyForecast *forecast)
{
    GtkWidget *view = adw_bin_get_child(self->distribution);
    WhyFrameTimes times[WHY_FORECAST_SIDES] = {0};
    for (WhyForecastSideId side = 0; forecast && side < WHY_FORECAST_SIDES; side++)
        times[side] = (WhyFrameTimes){forecast->sides[side].durations, forecast->frame_count};
    why_distribution_view_set_times(view, times, _("Recorded (filled)"), _("Simulated (line)"));
    if (!forecast)
        return;
    g_autofree char *text =
        g_strdup_printf(_("The median goes from %s to %s, and p95 from %s to %s."),
                        why_time_brief(why_figure_measure("median", &times[WHY_RECORDED])).text,
                        why_time_brief(why_figure_measure("median", &times[WHY_SIMULATED])).text,
                        why_time_brief(why_figure_measure("p95", &times[WHY_RECORDED])).text,
                        why_time_brief(why_figure_measure("p95", &times[WHY_SIMULATED])).text);
    gtk_widget_set_tooltip_text(view, text);
    gtk_accessible_update_property(GTK_ACCESSIBLE(view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Recorded and simulated frame times"),
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
}

static void on_results_changed(WhyChangesPane *self)
{
    const WhyExperimentResults *results = why_experiment_get_results(self->experiment);
    g_signal_handlers_block_by_func(self->pools, on_pool_chosen, self);
    if (results->network != self->listed)
        list_pools(self, results->network);
    gtk_drop_down_set_selected(self->pools, results->pool);
    g_signal_handlers_unblock_by_func(self->pools, on_pool_chosen, self);
    show_distributions(self, results->forecast);
    why_set_outdated(GTK_WIDGET(self->distribution), results->is_forecast_outdated);
}

/* The key of the selected slice's name. NULL without one, or for a wait or a thread's state, whose
 * length is not its own. */
static char *dup_selected_name(WhyChangesPane *self)
{
    const WhyCapture *capture = why_session_get_capture(self->session);
    const WhySliceId slice = why_session_get_state(self->session)->slice;
    const WhyLabel *label = slice != WHY_NONE ? why_slice_label(capture, slice) : NULL;
    return label && label->tint == WHY_TINT_OWN
               ? why_name_dup_text(capture, label->key, why_detail_key(capture, label->detail))
               : NULL;
}

static void offer_selection(WhyChangesPane *self)
{
    g_autofree char *name = dup_selected_name(self);
    g_autofree char *printable = why_text_dup_printable(name ? name : "", WHY_TEXT_NAME_CHARS);
    g_autofree char *label = g_strdup_printf(_("Change “%s”"), printable);
    gtk_label_set_text(self->add_selection_label, label);
    gtk_widget_set_visible(self->add_selection,
                           name &&
                               !why_experiment_find_edit(self->experiment, WHY_EDIT_FACTOR, name));
}

static void add_name(WhyChangesPane *self, const char *name)
{
    why_experiment_add_name(self->experiment, name);
    why_change_row_focus(find_row(self->name_rows, WHY_EDIT_FACTOR, name));
}

void why_changes_pane_add_selection(WhyChangesPane *self)
{
    g_autofree char *name = dup_selected_name(self);
    if (name)
        add_name(self, name);
    else
        why_session_notice(self->session,
                           _("A wait or a state cannot be changed. Select the work behind it."));
}

static void on_name_entered(WhyChangesPane *self)
{
    g_autofree char *name = g_strdup(gtk_editable_get_text(self->entry));
    gtk_editable_set_text(self->entry, "");
    if (*name)
        add_name(self, name);
}

void why_changes_pane_set_session(WhyChangesPane *self, WhySession *session)
{
    self->session = g_object_ref(session);
    self->experiment = why_session_get_experiment(session);
    why_curve_view_set_experiment(self->curve, self->experiment);
    g_signal_connect_swapped(self->experiment, "edited", G_CALLBACK(update_rows), self);
    g_signal_connect_swapped(self->experiment, "edited", G_CALLBACK(offer_selection), self);
    g_signal_connect_swapped(self->experiment, "changed", G_CALLBACK(on_results_changed), self);
    g_signal_connect_swapped(session, "selection-changed", G_CALLBACK(offer_selection), self);
    g_signal_connect_swapped(self->pools, "notify::selected", G_CALLBACK(on_pool_chosen), self);
    update_rows(self);
    offer_selection(self);
}

static void why_changes_pane_dispose(GObject *object)
{
    WhyChangesPane *self = WHY_CHANGES_PANE(object);
    g_autoptr(WhySession) session = g_steal_pointer(&self->session);
    if (session) {
        g_signal_handlers_disconnect_by_data(session, self);
        g_signal_handlers_disconnect_by_data(self->experiment, self);
        g_signal_handlers_disconnect_by_data(self->pools, self);
    }
    adw_bin_set_child(ADW_BIN(self), NULL);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_CHANGES_PANE);
    G_OBJECT_CLASS(why_changes_pane_parent_class)->dispose(object);
}

#define BIND(child) gtk_widget_class_bind_template_child(widget_class, WhyChangesPane, child)

static void why_changes_pane_class_init(WhyChangesPaneClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_changes_pane_dispose;
    g_type_ensure(WHY_TYPE_CURVE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-changes-pane.ui");
    gtk_widget_class_bind_template_callback(widget_class, on_name_entered);
    BIND(pool_rows);
    BIND(name_rows);
    BIND(entry);
    BIND(add_selection);
    BIND(add_selection_label);
    BIND(hint);
    BIND(distribution);
    BIND(curve_section);
    BIND(pools);
    BIND(curve);
}

static void why_changes_pane_init(WhyChangesPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkWidget *view = why_distribution_view_new();
    gtk_widget_set_size_request(view, -1, -1);
    adw_bin_set_child(self->distribution, view);
}

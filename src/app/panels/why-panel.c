/* The widget that all panels of one table share. See why-panel.h. */
#include "why-panel.h"

#include "why-canvas.h"
#include "why-config.h"
#include "why-table-view.h"
#include "why-text.h"
#include "why-wrapping.h"

#include <glib/gi18n-lib.h>

struct _WhyPanel {
    AdwBin parent_instance;
    GtkLabel *caption;
    GtkButton *button;
    GtkDropDown *choices;
    GtkEditable *filter;
    WhyTableView *table;
    GtkNotebook *notebook;

    WhySession *session;
    const WhyPanelKind *kind;
    /* The slot of the job that finds the rows. */
    GCancellable *finding;
    /* The rows are to be found again once the panel is in sight. */
    bool outdated;
    /* Set while a picked row changes the selection, which must not move the table in turn. */
    bool choosing;
};

G_DEFINE_FINAL_TYPE(WhyPanel, why_panel, ADW_TYPE_BIN)

GString *why_panel_dup_scope_title(WhySession *session)
{
    const WhyViewState *state = why_session_get_state(session);
    const WhyShortText length = why_time_brief(state->range.range.end - state->range.range.start);
    GString *title = g_string_new(NULL);
    if (state->frame != WHY_NONE)
        g_string_printf(title, _("Frame %u (%s)"), state->frame, length.text);
    else if (state->has_range)
        g_string_printf(title, _("Selected range (%s)"), length.text);
    else
        g_string_assign(title, _("Whole capture"));
    return title;
}

GString *why_panel_dup_counted_title(WhySession *session)
{
    return why_session_counts_all(session) ? g_string_new(_("Whole capture"))
                                           : why_panel_dup_scope_title(session);
}

static void update_caption(WhyPanel *self)
{
    const WhyTableRows *rows = why_table_view_get_rows(self->table);
    if (self->kind->dup_caption) {
        g_autofree char *custom = rows ? self->kind->dup_caption(self->session, rows) : NULL;
        gtk_label_set_text(self->caption, custom ? custom : _("working…"));
        why_set_outdated(GTK_WIDGET(self->caption), custom && self->finding);
        why_set_outdated(GTK_WIDGET(self->table), self->finding != NULL);
        return;
    }

    g_autoptr(GString) caption = g_string_append(why_panel_dup_scope_title(self->session), " · ");
    const size_t len = rows ? rows->len : 0;
    if (self->finding)
        g_string_append(caption, _("working…"));
    else
        g_string_append_printf(caption, g_dngettext(GETTEXT_PACKAGE, "%s row", "%s rows", len),
                               why_text_count(len).text);
    gtk_label_set_text(self->caption, caption->str);
}

static void follow_selection(WhyPanel *self)
{
    const WhyTableRows *rows = why_table_view_get_rows(self->table);
    if (rows && self->kind->locate && !self->choosing && gtk_widget_get_mapped(GTK_WIDGET(self)))
        why_table_view_show_row(self->table, self->kind->locate(self->session, rows));
}

static void on_found(void *owner, WhyTableRows *rows, const GError *error)
{
    WhyPanel *self = owner;
    why_table_view_set_rows(self->table, rows);
    update_caption(self);
    if (error)
        gtk_label_set_text(self->caption, error->message);
    follow_selection(self);
}

static void refresh(WhyPanel *self)
{
    self->outdated =
        !gtk_widget_get_mapped(GTK_WIDGET(self)) || !self->kind->applies(self->session);
    if (self->outdated) {
        why_job_cancel(&self->finding);
        return;
    }
    const WhyPanelControls controls = {gtk_drop_down_get_selected(self->choices),
                                       gtk_editable_get_text(self->filter)};
    const WhyRowsReceiver receiver = {self->session, &self->finding, on_found, self,
                                      why_table_view_get_order(self->table)};
    self->kind->start_job(self->session, controls, receiver);
    update_caption(self);
}

static void on_mapped(WhyPanel *self)
{
    if (self->outdated)
        refresh(self);
    else
        follow_selection(self);
}

static void on_row_chosen(WhyPanel *self, uint32_t number)
{
    const WhyTableRow row = why_table_rows_get(why_table_view_get_rows(self->table), number);
    self->choosing = true;
    self->kind->choose(self->session, &row);
    self->choosing = false;
}

void why_panel_set_shown(GtkNotebook *notebook, GtkWidget *page, bool shown, bool to_front)
{
    const int number = gtk_notebook_page_num(notebook, page);
    if (shown == (bool)gtk_widget_get_visible(page))
        return;
    if (!shown && gtk_notebook_get_current_page(notebook) == number)
        gtk_notebook_set_current_page(notebook, 0);
    gtk_widget_set_visible(page, shown);
    /* GTK does not lay out the tabs again by itself when they scroll. */
    gtk_widget_queue_resize(
        gtk_notebook_get_tab_label(notebook, gtk_notebook_get_nth_page(notebook, 0)));
    if (shown && to_front)
        gtk_notebook_set_current_page(notebook, number);
}

static void on_input_changed(WhyPanel *self)
{
    refresh(self);
    why_panel_set_shown(self->notebook, GTK_WIDGET(self), self->kind->applies(self->session),
                        self->kind->is_asked_for && self->kind->is_asked_for(self->session));
}

static void on_analysis_changed(WhyPanel *self, WhyFound found)
{
    if (found == WHY_FOUND_SLACK && self->kind->needs_slack)
        on_input_changed(self);
}

GtkWidget *why_panel_add(GtkNotebook *notebook, int tab, WhySession *session,
                         const WhyPanelKind *kind)
{
    WhyPanel *self = g_object_new(WHY_TYPE_PANEL, NULL);
    self->session = g_object_ref(session);
    self->kind = kind;
    self->outdated = true;
    why_table_view_set_table(self->table, kind->table);

    g_autoptr(GtkStringList) choices = gtk_string_list_new(NULL);
    for (const char *const *choice = kind->choices; choice && *choice; choice++)
        gtk_string_list_append(choices, _(*choice));
    g_object_set(self->choices, "model", choices, "visible", kind->choices != NULL, NULL);
    if (kind->button)
        g_object_set(self->button, "label", _(kind->button), "action-name", kind->action, "visible",
                     TRUE, NULL);
    if (kind->filter_hint) {
        g_object_set(self->filter, "placeholder-text", _(kind->filter_hint), "visible", TRUE, NULL);
        gtk_accessible_update_property(GTK_ACCESSIBLE(self->filter), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                       _(kind->filter_hint), -1);
    }

    self->notebook = notebook;
    gtk_widget_set_visible(GTK_WIDGET(self), kind->applies(session));
    gtk_notebook_insert_page(notebook, GTK_WIDGET(self), gtk_label_new(_(kind->title)), tab);
    const char *const signals[] = {"frames-changed", kind->signals[0], kind->signals[1], NULL};
    for (const char *const *signal = signals; *signal; signal++)
        g_signal_connect_swapped(session, *signal, G_CALLBACK(on_input_changed), self);
    g_signal_connect_swapped(session, "selection-changed", G_CALLBACK(follow_selection), self);
    g_signal_connect_swapped(why_session_get_frame_analysis(session), "changed",
                             G_CALLBACK(on_analysis_changed), self);
    g_signal_connect_swapped(session, "experiment-edited", G_CALLBACK(follow_selection), self);
    g_signal_connect(self, "map", G_CALLBACK(on_mapped), NULL);
    return GTK_WIDGET(self);
}

static void why_panel_dispose(GObject *object)
{
    WhyPanel *self = WHY_PANEL(object);
    why_job_cancel(&self->finding);
    if (self->session) {
        g_signal_handlers_disconnect_by_data(self->session, self);
        g_signal_handlers_disconnect_by_data(why_session_get_frame_analysis(self->session), self);
    }
    adw_bin_set_child(ADW_BIN(self), NULL);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_PANEL);
    G_OBJECT_CLASS(why_panel_parent_class)->dispose(object);
    g_clear_object(&self->session);
}

static void why_panel_class_init(WhyPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_panel_dispose;
    g_type_ensure(WHY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, WHY_RESOURCE_PATH "/why-panel.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyPanel, caption);
    gtk_widget_class_bind_template_child(widget_class, WhyPanel, button);
    gtk_widget_class_bind_template_child(widget_class, WhyPanel, choices);
    gtk_widget_class_bind_template_child(widget_class, WhyPanel, filter);
    gtk_widget_class_bind_template_child(widget_class, WhyPanel, table);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, on_row_chosen);
}

static void why_panel_init(WhyPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    why_label_break_names(self->caption);
}

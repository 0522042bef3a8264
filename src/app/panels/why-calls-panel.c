/* The Call Tree and Flame Graph panels, which are two instances of one widget. See
 * why-calls-panel.h. */
#include "why-calls-panel.h"

#include "why-config.h"
#include "why-details.h"
#include "why-flame-view.h"
#include "why-inspector.h"
#include "why-panel.h"
#include "why-table-view.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_EVENT_CHARS 40

struct _WhyCallsPanel {
    AdwBin parent_instance;
    GtkLabel *caption;
    GtkDropDown *source;
    GtkCheckButton *inverted;
    GtkCheckButton *on_path;
    GtkCheckButton *hide_idle;
    GtkCheckButton *own_code;
    GtkCheckButton *fold_recursion;
    WhyTableView *table;
    GtkWidget *flame_box;
    WhyFlameView *flame;
    GtkScrollbar *flame_bar;
    GtkScrolledWindow *neighbours;

    WhySession *session;
    /* Of WhyStr: the sampled events. The `source` drop-down lists them, followed by "Slices". */
    GArray *events;
    /* The rows own the call tree and its WhyCallView, which the flame graph uses too. NULL until
     * the tree is built. */
    WhyTableRows *rows;
    /* The slices where the selected function ran, or NULL. The session holds the reference to this
     * list. */
    WhyList *highlight;
    GCancellable *building;
    GCancellable *locating;
    /* The sampled function to select in the tree that is being built, or WHY_NONE. */
    WhyFunctionId wanted;
    /* The tree is to be built again once the panel is in sight. */
    bool outdated;
};

G_DEFINE_FINAL_TYPE(WhyCallsPanel, why_calls_panel, ADW_TYPE_BIN)

static WhyCallView *get_view(const WhyCallsPanel *self)
{
    return self->rows ? self->rows->source : NULL;
}

typedef struct {
    WhyCallee callee;
    bool of_samples;
} CalleeJob;

static WhyTableRows *locate_callee(void *inputs, const WhyCapture *capture,
                                   GCancellable *cancellable, GError **error)
{
    const CalleeJob *job = inputs;
    return why_rows_of_slices(
        capture, why_callee_list_slices(capture, job->of_samples, job->callee, cancellable, error));
}

static void set_highlight(void *owner, WhyTableRows *slices, const GError *error)
{
    WhyCallsPanel *self = owner;
    why_session_remove_highlight(self->session, self->highlight);
    self->highlight = slices ? slices->list : NULL;
    if (slices)
        why_session_add_highlight(self->session, slices->list);
}

/* A function's callers or its callees, as the children of the view's first node. */
typedef struct {
    const WhyCapture *capture;
    const WhyCallView *view;
} Neighbours;

static void add_neighbour(WhyDetails *details, uint32_t index, const void *data)
{
    const Neighbours *neighbours = data;
    const WhyCallView *view = neighbours->view;
    const WhyCallNode *node = &view->nodes.at[view->nodes.at[0].first_child + index];
    g_autofree char *name = why_callee_dup_name(neighbours->capture, view->tree, node->callee);
    g_autofree char *share = why_calls_dup_share(view->tree, node->total);
    why_details_add_link(details, name, NULL, share, "calls.select",
                         g_variant_new_uint32(node->callee));
}

static void describe_callee(WhyDetails *details, const WhyCapture *capture, const WhyCallTree *tree,
                            WhyCallee callee)
{
    for (WhyCallViewKind way = WHY_CALLS_CALLERS; way <= WHY_CALLS_CALLEES; way++) {
        WhyCallView *view = why_call_view_new(tree, way, callee);
        if (!view)
            break;
        const char *heading = way == WHY_CALLS_CALLERS ? _("Callers") : _("Callees");
        g_object_set_data_full(G_OBJECT(details->box),
                               way == WHY_CALLS_CALLERS ? "callers" : "callees", view,
                               (GDestroyNotify)why_call_view_free);
        if (way == WHY_CALLS_CALLERS) {
            g_autofree char *name = why_callee_dup_name(capture, tree, callee);
            g_autofree char *total = why_calls_dup_weight(tree, view->nodes.at[0].total);
            g_autofree char *own = why_calls_dup_weight(tree, view->nodes.at[0].self);
            g_autofree char *figures = g_strdup_printf(_("%s in all, %s in itself"), total, own);
            g_autofree char *origin =
                tree->of_samples
                    ? why_inspect_dup_origin(capture, &capture->functions.at[callee], 0)
                    : NULL;
            why_details_add_title(details, name, figures);
            if (origin)
                why_details_add_note(details, origin);
        }
        why_details_add_list(details, heading, view->nodes.at[0].child_count, add_neighbour,
                             &(Neighbours){capture, view}, sizeof(Neighbours));
    }
}

static WhyNodeName get_name(const WhyCapture *capture, const WhyCallTree *tree, WhyCallee callee)
{
    return tree->of_samples
               ? (WhyNodeName){capture->functions.at[callee].distinct_name, WHY_STR_EMPTY}
               : (WhyNodeName){tree->names.list.at[callee].key, tree->names.list.at[callee].detail};
}

/* Describes a function beside the tree, and highlights where it ran. WHY_NONE selects none. */
static void select_callee(WhyCallsPanel *self, WhyCallee callee)
{
    const WhyCallView *view = get_view(self);
    WhyDetails details = why_details_new();
    if (view && callee < view->tree->callee_count) {
        static const WhyRowsJobType type = {sizeof(CalleeJob), locate_callee, NULL};
        const WhyRowsReceiver receiver = {self->session, &self->locating, set_highlight,
                                          .owner = self};
        describe_callee(&details, self->rows->capture, view->tree, callee);
        const WhyNodeName name = get_name(self->rows->capture, view->tree, callee);
        why_session_pick_name(self->session, &name);
        why_rows_job_start(receiver, &type, &(CalleeJob){callee, view->tree->of_samples});
    } else {
        why_details_add_note(&details,
                             _("Select a function to see its callers, its callees, and where it "
                               "ran. A double click opens it, or zooms the flame graph."));
        if (self->highlight || self->locating)
            why_session_pick_name(self->session, NULL);
        why_job_cancel(&self->locating);
        set_highlight(self, NULL, NULL);
    }
    if (gtk_widget_get_focus_child(GTK_WIDGET(self->neighbours)))
        gtk_widget_grab_focus(GTK_WIDGET(self->inverted));
    gtk_scrolled_window_set_child(self->neighbours, GTK_WIDGET(details.box));
}

static void select_nothing(WhyCallsPanel *self)
{
    select_callee(self, WHY_NONE);
}

static gboolean on_escape(GtkWidget *widget, GVariant *arguments, void *data)
{
    WhyCallsPanel *self = WHY_CALLS_PANEL(widget);
    const bool had_selection = self->highlight || self->locating;
    select_nothing(self);
    return had_selection;
}

static void on_node_chosen(WhyCallsPanel *self, uint32_t node)
{
    select_callee(self, node > 0 ? get_view(self)->nodes.at[node].callee : WHY_NONE);
}

static void on_row_chosen(WhyCallsPanel *self, uint32_t number)
{
    on_node_chosen(self, why_table_rows_get(self->rows, number).index);
}

static void select_activated(GtkWidget *widget, const char *action, GVariant *callee)
{
    select_callee(WHY_CALLS_PANEL(widget), g_variant_get_uint32(callee));
}

static char *dup_event_title(const WhyCapture *capture, WhyStr event)
{
    return event == WHY_STR_EMPTY
               ? g_strdup(_("Samples"))
               : why_text_dup_printable(why_capture_text(capture, event), MAX_EVENT_CHARS);
}

static void update_caption(WhyCallsPanel *self)
{
    g_autoptr(GString) caption = gtk_check_button_get_active(self->on_path)
                                     ? g_string_new(_("The critical path"))
                                     : why_panel_dup_counted_title(self->session);
    const WhyCallTree *tree = self->rows && !self->building ? get_view(self)->tree : NULL;
    g_autofree char *total = tree ? why_calls_dup_weight(tree, tree->calls.at[0].total) : NULL;
    g_string_append(caption, " · ");
    if (tree && tree->timed_samples > 0 && tree->hidden == 0 &&
        !why_session_get_matches(self->session)) {
        g_autofree char *count = why_calls_dup_samples(tree->timed_samples);
        g_string_append(g_string_append(caption, count), " ≈ ");
    }
    g_string_append(caption, tree ? total : _("working…"));
    if (tree && tree->hidden > 0 && !why_session_get_matches(self->session)) {
        g_autofree char *hidden = why_calls_dup_weight(tree, tree->hidden);
        /* Translators: an amount, such as "12 ms" or "300 samples". */
        g_string_append_printf(g_string_append(caption, " · "), _("%s hidden"), hidden);
    }
    if (tree && tree->event != WHY_STR_EMPTY) {
        g_autofree char *event = dup_event_title(self->rows->capture, tree->event);
        g_string_append(g_string_append(caption, " · "), event);
    }
    if (why_session_get_matches(self->session))
        g_string_append(g_string_append(caption, " · "), _("stacks that match the search"));
    gtk_label_set_text(self->caption, caption->str);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->caption), caption->str);
}

typedef struct {
    WhyScope scope;
    /* The event to narrow the scope to, or WHY_NONE. */
    WhyStr event;
    bool of_samples;
    bool inverted;
    WhyCallFilters filters;
    /* A path to keep to, and the matches of a search to keep to. Each may be NULL. */
    WhyPath *path;
    WhyList *matches;
} TreeJob;

static WhyTableRows *build_tree(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                                GError **error)
{
    const TreeJob *job = inputs;
    g_auto(WhyScope) scope = job->path ? WHY_SCOPE_EVERYTHING : why_scope_copy(&job->scope);
    if (job->event != WHY_NONE)
        why_scope_choose_event(capture, &scope, job->event);
    const WhyCallQuery query = {.scope = scope,
                                .of_samples = job->of_samples,
                                .path = job->path,
                                .matches = job->matches,
                                .filters = job->filters,
                                .as_time = true};
    return why_call_rows_new(capture, &query, job->inverted, cancellable, error);
}

static void clear_tree_job(void *inputs)
{
    TreeJob *job = inputs;
    why_scope_clear(&job->scope);
    g_clear_pointer(&job->path, why_path_unref);
    g_clear_pointer(&job->matches, why_list_unref);
}

/* Its row is selected too, if that is in an open branch. */
static void select_wanted(WhyCallsPanel *self)
{
    const WhyFunctionId function = self->wanted;
    self->wanted = WHY_NONE;
    if (function == WHY_NONE || !self->rows || !get_view(self)->tree->of_samples)
        return;
    uint32_t number = 0;
    while (number < self->rows->len &&
           ((const WhyCallNode *)why_table_rows_get(self->rows, number).record)->callee != function)
        number++;
    if (number < self->rows->len)
        why_table_view_show_row(self->table, number);
    select_callee(self, function);
}

static void on_built(void *owner, WhyTableRows *rows, const GError *error)
{
    WhyCallsPanel *self = owner;
    /* The flame graph and the details borrow from the former tree, so it is released last. */
    WhyTableRows *former = self->rows;
    self->rows = rows ? why_table_rows_ref(rows) : NULL;
    select_nothing(self);
    if (gtk_widget_get_visible(self->flame_box))
        why_flame_view_set(self->flame, why_session_get_capture(self->session), get_view(self));
    else
        why_table_view_set_rows(self->table, rows);
    g_clear_pointer(&former, why_table_rows_unref);
    select_wanted(self);
    update_caption(self);
    if (error)
        gtk_label_set_text(self->caption, error->message);
}

static void refresh(WhyCallsPanel *self)
{
    self->outdated = !gtk_widget_get_mapped(GTK_WIDGET(self));
    if (self->outdated)
        return;
    const unsigned source = gtk_drop_down_get_selected(self->source);
    const bool of_samples = source < self->events->len;
    static const WhyRowsJobType type = {sizeof(TreeJob), build_tree, clear_tree_job};
    WhyPath *path = why_session_get_path(self->session);
    WhyList *matches = why_session_get_matches(self->session);
    const TreeJob job = {
        .scope = why_session_dup_counted_scope(self->session),
        /* The first event is the default. It is passed as WHY_NONE, so that the timer samples of
           other files count too, whatever their event is called. */
        .event = of_samples && source > 0 ? g_array_index(self->events, WhyStr, source) : WHY_NONE,
        .of_samples = of_samples,
        .inverted = gtk_check_button_get_active(self->inverted),
        .filters =
            (gtk_check_button_get_active(self->hide_idle) ? WHY_CALLS_HIDE_IDLE : 0) |
            (gtk_check_button_get_active(self->own_code) ? WHY_CALLS_OWN_CODE : 0) |
            (gtk_check_button_get_active(self->fold_recursion) ? WHY_CALLS_FOLD_RECURSION : 0),
        .path = path && gtk_check_button_get_active(self->on_path) ? why_path_ref(path) : NULL,
        .matches = matches ? why_list_ref(matches) : NULL};
    const WhyRowsReceiver receiver = {self->session, &self->building, on_built, .owner = self};
    why_rows_job_start(receiver, &type, &job);
    update_caption(self);
}

static void on_path_changed(WhyCallsPanel *self)
{
    const bool has_path = why_session_get_path(self->session) != NULL;
    gtk_widget_set_sensitive(GTK_WIDGET(self->on_path), has_path);
    if (has_path && gtk_check_button_get_active(self->on_path))
        refresh(self);
    else
        gtk_check_button_set_active(self->on_path, FALSE);
}

static void on_mapped(WhyCallsPanel *self)
{
    if (self->outdated)
        refresh(self);
}

static void list_sources(WhyCallsPanel *self, const WhyCapture *capture)
{
    g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
    self->events = why_list_sampled_events(capture);
    for (unsigned i = 0; i < self->events->len; i++)
        gtk_string_list_take(titles,
                             dup_event_title(capture, self->events->len > 1
                                                          ? g_array_index(self->events, WhyStr, i)
                                                          : WHY_STR_EMPTY));
    if (capture->counts.slices[WHY_SLICE_SYNC] > 0)
        gtk_string_list_append(titles, _("Slices"));
    g_object_set(self->source, "model", titles, "visible",
                 g_list_model_get_n_items(G_LIST_MODEL(titles)) > 1, NULL);
}

static WhyCallsPanel *new_panel(WhySession *session, bool is_flame)
{
    WhyCallsPanel *self = g_object_new(WHY_TYPE_CALLS_PANEL, NULL);
    self->session = g_object_ref(session);
    self->outdated = true;
    self->wanted = WHY_NONE;
    list_sources(self, why_session_get_capture(session));
    why_table_view_set_table(self->table, &why_calls_table);
    gtk_widget_set_visible(GTK_WIDGET(self->table), !is_flame);
    gtk_widget_set_visible(self->flame_box, is_flame);
    gtk_scrollbar_set_adjustment(self->flame_bar, why_flame_view_get_adjustment(self->flame));

    g_signal_connect_swapped(session, "range-changed", G_CALLBACK(refresh), self);
    g_signal_connect_swapped(session, "counts-all-changed", G_CALLBACK(refresh), self);
    g_signal_connect_swapped(session, "matches-changed", G_CALLBACK(refresh), self);
    g_signal_connect_swapped(session, "path-changed", G_CALLBACK(on_path_changed), self);
    g_signal_connect(self, "map", G_CALLBACK(on_mapped), NULL);
    g_signal_connect(self, "unmap", G_CALLBACK(select_nothing), NULL);
    return self;
}

static void tie(GtkCheckButton *a, GtkCheckButton *b)
{
    g_object_bind_property(a, "active", b, "active", G_BINDING_BIDIRECTIONAL);
}

void why_calls_panels_add(GtkNotebook *notebook, int tab, WhySession *session)
{
    const WhyCounts *counts = &why_session_get_capture(session)->counts;
    if (counts->samples == 0 && counts->slices[WHY_SLICE_SYNC] == 0)
        return;
    WhyCallsPanel *tree = new_panel(session, false);
    WhyCallsPanel *flame = new_panel(session, true);
    tie(tree->hide_idle, flame->hide_idle);
    tie(tree->own_code, flame->own_code);
    tie(tree->fold_recursion, flame->fold_recursion);
    gtk_notebook_insert_page(notebook, GTK_WIDGET(tree), gtk_label_new(_("Call Tree")), tab);
    gtk_notebook_insert_page(notebook, GTK_WIDGET(flame), gtk_label_new(_("Flame Graph")), tab + 1);
}

void why_calls_panels_show_function(GtkNotebook *notebook, WhyFunctionId function)
{
    for (int tab = 0; tab < gtk_notebook_get_n_pages(notebook); tab++) {
        GtkWidget *page = gtk_notebook_get_nth_page(notebook, tab);
        if (!WHY_IS_CALLS_PANEL(page))
            continue;
        WhyCallsPanel *self = WHY_CALLS_PANEL(page);
        self->wanted = function;
        self->outdated = true;
        if (gtk_drop_down_get_selected(self->source) >= self->events->len)
            gtk_drop_down_set_selected(self->source, 0);
        gtk_notebook_set_current_page(notebook, tab);
        return;
    }
}

static void why_calls_panel_dispose(GObject *object)
{
    WhyCallsPanel *self = WHY_CALLS_PANEL(object);
    why_job_cancel(&self->building);
    why_job_cancel(&self->locating);
    g_signal_handlers_disconnect_by_func(self, select_nothing, NULL);
    if (self->session)
        g_signal_handlers_disconnect_by_data(self->session, self);
    adw_bin_set_child(ADW_BIN(self), NULL);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_CALLS_PANEL);
    G_OBJECT_CLASS(why_calls_panel_parent_class)->dispose(object);
    g_clear_pointer(&self->rows, why_table_rows_unref);
    g_clear_pointer(&self->events, g_array_unref);
    g_clear_object(&self->session);
}

static void why_calls_panel_class_init(WhyCallsPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_calls_panel_dispose;
    g_type_ensure(WHY_TYPE_TABLE_VIEW);
    g_type_ensure(WHY_TYPE_FLAME_VIEW);
    gtk_widget_class_install_action(widget_class, "calls.select", "u", select_activated);
    gtk_widget_class_add_binding(widget_class, GDK_KEY_Escape, 0, on_escape, NULL);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WHY_RESOURCE_PATH "/why-calls-panel.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, caption);
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, source);
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, inverted);
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, on_path);
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, hide_idle);
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, own_code);
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, fold_recursion);
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, table);
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, flame_box);
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, flame);
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, flame_bar);
    gtk_widget_class_bind_template_child(widget_class, WhyCallsPanel, neighbours);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, on_node_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_row_chosen);
}

static void why_calls_panel_init(WhyCallsPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

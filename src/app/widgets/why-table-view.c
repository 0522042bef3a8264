#include "why-table-view.h"

#include "why-blank-list.h"
#include "why-compat.h"
#include "why-memory.h"

#include <glib/gi18n-lib.h>

#define INDENT 12
#define MAX_INDENTED_DEPTH 48
/* GTK keeps widgets for this many rows, whatever is in sight. Making or dropping them all at once
 * takes over a tenth of a second. */
#define ROWS_WITH_WIDGETS 208
#define ROWS_AT_ONCE 16
#define FRAME_MS 16

typedef struct {
    WhyTableView *table;
    unsigned index;
} Column;

struct _WhyTableView {
    AdwBin parent_instance;
    GtkColumnView *view;
    GtkSingleSelection *selection;
    /* It takes some frames to reach `len`. Meanwhile rows beyond that are blank. */
    WhyBlankList *rows;
    unsigned resizing;
    /* To be shown once it is listed, or WHY_NONE. */
    uint32_t awaited_row;
    GtkWidget *menu;
    const WhyTableSource *source;
    void *owner;
    Column *columns;
    /* From each list item that has a cell to its column. */
    GHashTable *bound;
    unsigned compared_column;
    unsigned sorted_column;
    bool selecting;
    size_t len;
    uint64_t edition;
};

G_DEFINE_FINAL_TYPE(WhyTableView, why_table_view, ADW_TYPE_BIN)

static bool is_tree(const Column *column)
{
    return column->table->source->describe &&
           column->index + 1 == column->table->source->column_count;
}

static void on_arrow_clicked(GtkWidget *arrow, GtkListItem *item)
{
    const WhyTableView *self = WHY_TABLE_VIEW(gtk_widget_get_ancestor(arrow, WHY_TYPE_TABLE_VIEW));
    self->source->toggle(self->owner, gtk_list_item_get_position(item));
}

static GtkWidget *new_tree_cell(GtkListItem *item, GtkWidget *text)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 2);
    GtkWidget *arrow = g_object_new(GTK_TYPE_BUTTON, "has-frame", FALSE, "focusable", FALSE, NULL);
    gtk_widget_add_css_class(arrow, "tree-arrow");
    gtk_accessible_update_property(GTK_ACCESSIBLE(arrow), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Open or Close"), -1);
    g_signal_connect_object(arrow, "clicked", G_CALLBACK(on_arrow_clicked), item, 0);
    gtk_widget_set_hexpand(text, TRUE);
    gtk_box_append(GTK_BOX(box), arrow);
    gtk_box_append(GTK_BOX(box), text);
    return box;
}

/* Setting a tooltip beforehand would cost a round trip to the display for each cell. */
static gboolean show_whole_text(GtkInscription *cell, int x, int y, gboolean keyboard,
                                GtkTooltip *tooltip)
{
    const char *text = gtk_inscription_get_text(cell);
    gtk_tooltip_set_text(tooltip, text);
    return text && *text;
}

static void set_up_cell(const Column *column, GtkListItem *item)
{
    const WhyTableColumn *kind = &column->table->source->columns[column->index];
    GtkWidget *cell = g_object_new(GTK_TYPE_INSCRIPTION, "min-chars", kind->width, "nat-chars",
                                   kind->width, "xalign", kind->is_text ? 0.0F : 1.0F,
                                   "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
    gtk_widget_add_css_class(cell, "numeric");
    gtk_widget_set_has_tooltip(cell, kind->is_text);
    g_signal_connect(cell, "query-tooltip", G_CALLBACK(show_whole_text), NULL);
    gtk_list_item_set_child(item, is_tree(column) ? new_tree_cell(item, cell) : cell);
}

static void fill_cell(GtkListItem *item, const Column *column)
{
    const WhyTableView *self = column->table;
    const unsigned position = gtk_list_item_get_position(item);
    g_auto(WhyCell) value = position < self->len
                                ? self->source->get_cell(self->owner, position, column->index)
                                : why_cell_text("");
    g_autofree char *text = why_cell_dup_shown(&value);
    GtkWidget *cell = gtk_list_item_get_child(item);
    if (is_tree(column)) {
        const WhyTreeRow row =
            position < self->len ? self->source->describe(self->owner, position) : (WhyTreeRow){0};
        g_object_set(gtk_widget_get_first_child(cell), "icon-name",
                     row.is_open ? "pan-down-symbolic" : "pan-end-symbolic", "margin-start",
                     (int)MIN(row.depth, MAX_INDENTED_DEPTH) * INDENT, "opacity",
                     (double)row.has_children, "sensitive", row.has_children, NULL);
        cell = gtk_widget_get_last_child(cell);
    }
    gtk_inscription_set_text(GTK_INSCRIPTION(cell), text);
}

static void bind_cell(Column *column, GtkListItem *item)
{
    g_hash_table_insert(column->table->bound, item, column);
    fill_cell(item, column);
}

static void unbind_cell(GHashTable *bound, GtkListItem *item)
{
    g_hash_table_remove(bound, item);
}

static void unref_bound(void *bound, GClosure *closure)
{
    g_hash_table_unref(bound);
}

/* GTK 4.8 does not tell which column sorts. But asked to compare two things, the view's sorter asks
 * that column first, and reverses its answer for a descending order. */
static int note_comparison(const void *a, const void *b, void *data)
{
    const Column *column = data;
    column->table->compared_column = column->index;
    return -1;
}

static void on_sorter_changed(WhyTableView *self, GtkSorterChange change, GtkSorter *sorter)
{
    const GtkOrdering ordering = gtk_sorter_compare(sorter, self, self->view);
    if (ordering == GTK_ORDERING_EQUAL)
        return;
    const unsigned index = self->compared_column;
    const bool first_click = index != self->sorted_column;
    self->sorted_column = index;
    if (first_click && ordering == GTK_ORDERING_SMALLER &&
        self->source->columns[index].largest_first) {
        g_autoptr(GtkColumnViewColumn) column =
            g_list_model_get_item(gtk_column_view_get_columns(self->view), index);
        gtk_column_view_sort_by_column(self->view, column, GTK_SORT_DESCENDING);
    } else {
        self->source->sort(self->owner, index, ordering == GTK_ORDERING_LARGER);
    }
}

static void on_activated(WhyTableView *self, unsigned row)
{
    if (row < self->len)
        (self->source->toggle ? self->source->toggle : self->source->choose)(self->owner, row);
}

static void on_selected(WhyTableView *self, GParamSpec *property, GtkSingleSelection *selection)
{
    const unsigned row = gtk_single_selection_get_selected(selection);
    if (!self->selecting && row < self->len)
        self->source->choose(self->owner, row);
}

/* Right opens a row of a tree, and Left closes it. */
static gboolean on_key_pressed(WhyTableView *self, unsigned key, unsigned keycode,
                               GdkModifierType modifiers)
{
    const unsigned row = gtk_single_selection_get_selected(self->selection);
    if (!self->source->toggle || row >= self->len ||
        modifiers & gtk_accelerator_get_default_mod_mask() ||
        (key != GDK_KEY_Left && key != GDK_KEY_Right))
        return GDK_EVENT_PROPAGATE;
    if (self->source->describe(self->owner, row).is_open == (key == GDK_KEY_Left))
        self->source->toggle(self->owner, row);
    return GDK_EVENT_STOP;
}

void why_table_view_set_source(WhyTableView *self, const WhyTableSource *source, void *owner,
                               unsigned sorted_column)
{
    self->source = source;
    self->owner = owner;
    self->sorted_column = sorted_column;
    self->columns = g_new(Column, source->column_count);
    for (unsigned i = 0; i < source->column_count; i++) {
        self->columns[i] = (Column){self, i};
        GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
        g_signal_connect_swapped(factory, "setup", G_CALLBACK(set_up_cell), &self->columns[i]);
        g_signal_connect_swapped(factory, "bind", G_CALLBACK(bind_cell), &self->columns[i]);
        g_signal_connect_data(factory, "unbind", G_CALLBACK(unbind_cell),
                              g_hash_table_ref(self->bound), unref_bound, G_CONNECT_SWAPPED);
        g_autoptr(GtkColumnViewColumn) column =
            gtk_column_view_column_new(_(source->columns[i].title), factory);
        g_autoptr(GtkSorter) sorter =
            GTK_SORTER(gtk_custom_sorter_new(note_comparison, &self->columns[i], NULL));
        g_object_set(column, "sorter", source->sort ? sorter : NULL, "expand",
                     source->columns[i].is_text && !source->columns[i].is_narrow, "resizable", TRUE,
                     NULL);
        gtk_column_view_append_column(self->view, column);
        if (source->sort && i == sorted_column)
            gtk_column_view_sort_by_column(self->view, column,
                                           source->columns[i].largest_first ? GTK_SORT_DESCENDING
                                                                            : GTK_SORT_ASCENDING);
        if (!source->columns[i].is_text)
            why_align_last_heading_right(self->view);
    }
    g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed",
                            G_CALLBACK(on_sorter_changed), self, G_CONNECT_SWAPPED);
}

static unsigned count_listed(const WhyTableView *self)
{
    return g_list_model_get_n_items(G_LIST_MODEL(self->rows));
}

static unsigned count_wanted(const WhyTableView *self)
{
    return (unsigned)MIN(self->len, WHY_TABLE_MAX_ROWS);
}

static void list_rows(WhyTableView *self, unsigned count)
{
    const unsigned listed = count_listed(self);
    const unsigned kept = MIN(listed, count);
    why_blank_list_splice(self->rows, kept, listed - kept, count - kept);
}

static gboolean resize_a_little(void *data)
{
    WhyTableView *self = data;
    const unsigned wanted = count_wanted(self);
    const int from = (int)MIN(count_listed(self), ROWS_WITH_WIDGETS);
    const int step = (int)MIN(wanted, ROWS_WITH_WIDGETS) - from;
    const bool arrives = ABS(step) <= ROWS_AT_ONCE;
    list_rows(self,
              arrives ? wanted : (unsigned)(from + (step > 0 ? ROWS_AT_ONCE : -ROWS_AT_ONCE)));
    if (arrives)
        g_clear_handle_id(&self->resizing, g_source_remove);
    else if (!self->resizing)
        self->resizing =
            g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, FRAME_MS, resize_a_little, self, NULL);
    if (self->awaited_row < count_listed(self))
        why_table_view_show_row(self, self->awaited_row);
    return !arrives;
}

static void fill_all(WhyTableView *self)
{
    GHashTableIter cells;
    g_hash_table_iter_init(&cells, self->bound);
    for (void *item, *column; g_hash_table_iter_next(&cells, &item, &column);)
        fill_cell(item, column);
}

void why_table_view_set_len(WhyTableView *self, size_t len)
{
    self->len = len;
    self->edition++;
    gtk_single_selection_set_selected(self->selection, GTK_INVALID_LIST_POSITION);
    gtk_adjustment_set_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view)), 0);
    self->awaited_row = WHY_NONE;
    resize_a_little(self);
    fill_all(self);
}

void why_table_view_splice(WhyTableView *self, uint32_t row, uint32_t removed, uint32_t added)
{
    const unsigned former = count_wanted(self);
    self->len = self->len + added - removed;
    self->edition++;
    self->selecting = true;
    list_rows(self, former);
    why_blank_list_splice(self->rows, row, removed + 1, added + 1);
    self->selecting = false;
    if (self->resizing)
        fill_all(self);
}

void why_table_view_show_row(WhyTableView *self, uint32_t row)
{
    self->awaited_row = row < count_listed(self) ? WHY_NONE : row;
    if (row >= count_listed(self)) {
        gtk_single_selection_set_selected(self->selection, GTK_INVALID_LIST_POSITION);
        return;
    }
    self->selecting = true;
    gtk_selection_model_select_item(GTK_SELECTION_MODEL(self->selection), row, TRUE);
    self->selecting = false;
    why_scroll_to_row(self->view, row);
}

size_t why_table_view_get_len(WhyTableView *self)
{
    return self->len;
}

uint64_t why_table_view_get_edition(WhyTableView *self)
{
    return self->edition;
}

void why_table_view_append_csv_heading(WhyTableView *self, GString *out)
{
    if (self->source->describe) {
        why_cell_append_csv_heading(WHY_CELL_COUNT, _("Depth"), out);
        g_string_append_c(out, ',');
    }
    for (unsigned i = 0; i < self->source->column_count; i++) {
        g_auto(WhyCell) cell = self->source->get_cell(self->owner, 0, i);
        why_cell_append_csv_heading(cell.kind, _(self->source->columns[i].title), out);
        g_string_append_c(out, i + 1 < self->source->column_count ? ',' : '\n');
    }
}

void why_table_view_append_csv_row(WhyTableView *self, uint32_t row, GString *out)
{
    if (self->source->describe)
        g_string_append_printf(out, "%u,", self->source->describe(self->owner, row).depth);
    for (unsigned i = 0; i < self->source->column_count; i++) {
        g_auto(WhyCell) cell = self->source->get_cell(self->owner, row, i);
        why_cell_append_csv(&cell, out);
        g_string_append_c(out, i + 1 < self->source->column_count ? ',' : '\n');
    }
}

static GtkWidget *find_first_in_sight(GtkWidget *top)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (g_ptr_array_add(pending, top); pending->len > 0;) {
        GtkWidget *widget = g_ptr_array_steal_index(pending, pending->len - 1);
        if (WHY_IS_TABLE_VIEW(widget))
            return widget;
        for (GtkWidget *child = gtk_widget_get_last_child(widget); child;
             child = gtk_widget_get_prev_sibling(child))
            if (gtk_widget_get_mapped(child))
                g_ptr_array_add(pending, child);
    }
    return NULL;
}

WhyTableView *why_table_view_find(GtkWidget *widget)
{
    GtkWidget *focused = widget;
    while (focused && !WHY_IS_TABLE_VIEW(focused))
        focused = gtk_widget_get_focus_child(focused);
    return WHY_TABLE_VIEW(focused ? focused : find_first_in_sight(widget));
}

static void copy_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhyTableView *self = WHY_TABLE_VIEW(widget);
    const unsigned row = gtk_single_selection_get_selected(self->selection);
    g_autoptr(GString) line = g_string_new(NULL);
    for (unsigned i = 0; row < self->len && i < self->source->column_count; i++) {
        g_auto(WhyCell) cell = self->source->get_cell(self->owner, row, i);
        g_autofree char *text = why_cell_dup_shown(&cell);
        g_string_append(g_string_append(line, i > 0 ? "\t" : ""), text);
    }
    if (line->len > 0)
        gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), line->str);
}

static void show_menu(WhyTableView *self, int presses, double x, double y)
{
    if (!self->menu) {
        g_autoptr(GMenu) items = g_menu_new();
        g_menu_append(items, _("_Copy the Selected Row"), "table.copy");
        g_menu_append(items, _("Export the _Table…"), "win.export-table");
        self->menu = g_object_new(GTK_TYPE_POPOVER_MENU, "menu-model", items, "has-arrow", FALSE,
                                  "halign", GTK_ALIGN_START, NULL);
        gtk_widget_set_parent(self->menu, GTK_WIDGET(self));
    }
    gtk_popover_set_pointing_to(GTK_POPOVER(self->menu), &(GdkRectangle){(int)x, (int)y, 1, 1});
    gtk_popover_popup(GTK_POPOVER(self->menu));
}

static void menu_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    show_menu(WHY_TABLE_VIEW(widget), 1, INDENT, INDENT);
}

static void why_table_view_dispose(GObject *object)
{
    WhyTableView *self = WHY_TABLE_VIEW(object);
    g_clear_handle_id(&self->resizing, g_source_remove);
    g_clear_pointer(&self->menu, gtk_widget_unparent);
    /* Taking the view apart changes its sorter, and the owner may be gone by now. */
    if (self->view)
        g_signal_handlers_disconnect_by_data(
            gtk_column_view_get_sorter(g_steal_pointer(&self->view)), self);
    G_OBJECT_CLASS(why_table_view_parent_class)->dispose(object);
}

static void why_table_view_finalize(GObject *object)
{
    g_free(WHY_TABLE_VIEW(object)->columns);
    g_hash_table_unref(WHY_TABLE_VIEW(object)->bound);
    G_OBJECT_CLASS(why_table_view_parent_class)->finalize(object);
}

static void why_table_view_class_init(WhyTableViewClass *class)
{
    G_OBJECT_CLASS(class)->dispose = why_table_view_dispose;
    G_OBJECT_CLASS(class)->finalize = why_table_view_finalize;
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_install_action(widget_class, "table.copy", NULL, copy_activated);
    gtk_widget_class_install_action(widget_class, "table.menu", NULL, menu_activated);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "table.copy",
                                        NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Menu, 0, "table.menu", NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_F10, GDK_SHIFT_MASK, "table.menu",
                                        NULL);
}

static void why_table_view_init(WhyTableView *self)
{
    g_autoptr(WhyBlankList) rows = g_object_new(WHY_TYPE_BLANK_LIST, NULL);
    g_autoptr(GtkSingleSelection) selection =
        g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "model", rows, NULL);
    g_signal_connect_object(selection, "notify::selected", G_CALLBACK(on_selected), self,
                            G_CONNECT_SWAPPED);
    self->awaited_row = WHY_NONE;
    self->rows = rows;
    self->selection = selection;
    self->bound = g_hash_table_new(NULL, NULL);
    self->view = g_object_new(GTK_TYPE_COLUMN_VIEW, "reorderable", FALSE, "model", selection, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self->view), "data-table");
    g_signal_connect_swapped(self->view, "activate", G_CALLBACK(on_activated), self);
    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key_pressed), self);
    gtk_widget_add_controller(GTK_WIDGET(self), keys);
    GtkGesture *click = g_object_new(GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY, NULL);
    g_signal_connect_swapped(click, "released", G_CALLBACK(show_menu), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
    adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                                  "vexpand", TRUE, "hexpand", TRUE, NULL));
}

/* GtkColumnView is given a list of blank items, and each cell is filled by its row number. GTK
 * keeps widgets for about 200 rows whatever is in sight, and making or dropping them all at once
 * takes over a tenth of a second. So when the rows change, the list goes to its new length over a
 * few frames:
 *
 *     rows:    0 -> 1,000,000
 *     items:   0, 16, 32 ... 192, 1,000,000 */
#include "why-table-view.h"

#include "why-compat.h"
#include "why-wrapping.h"

#include <glib/gi18n-lib.h>

#define INDENT 12
#define WRAPPED_MARGIN 2
#define MAX_INDENTED_DEPTH 48
#define ROWS_WITH_WIDGETS 208
#define ROWS_AT_ONCE 16
#define FRAME_MS 16
/* A column of names is as wide as those in its first rows need, up to a limit. */
#define MEASURED_ROWS 30
#define MAX_NAME_CHARS 56

G_DECLARE_FINAL_TYPE(WhyBlankList, why_blank_list, WHY, BLANK_LIST, GObject)

/* A GListModel that has only a length. Its items are blank objects, made when asked for. */
struct _WhyBlankList {
    GObject parent_instance;
    unsigned len;
};

static GType get_item_type(GListModel *model)
{
    return G_TYPE_OBJECT;
}

static unsigned get_n_items(GListModel *model)
{
    return WHY_BLANK_LIST(model)->len;
}

static void *get_item(GListModel *model, unsigned position)
{
    return position < get_n_items(model) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void init_list_model(GListModelInterface *interface)
{
    interface->get_item_type = get_item_type;
    interface->get_n_items = get_n_items;
    interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(WhyBlankList, why_blank_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_list_model))

static void why_blank_list_class_init(WhyBlankListClass *class)
{
}

static void why_blank_list_init(WhyBlankList *self)
{
}

static void splice_items(WhyBlankList *items, unsigned first, unsigned removed, unsigned added)
{
    items->len += added - removed;
    if (removed > 0 || added > 0)
        g_list_model_items_changed(G_LIST_MODEL(items), first, removed, added);
}

struct _WhyTableView {
    AdwBin parent_instance;
    GtkColumnView *view;
    GtkSingleSelection *selection;
    GtkWidget *menu;
    /* One item for each row. While a resize is under way, any items beyond the rows show as blank.
     */
    WhyBlankList *items;
    unsigned resize_source;
    /* A row to select and scroll to as soon as `items` is long enough, or WHY_NONE. */
    uint32_t awaited_row;
    /* Set while our own code changes the selection, so that "chosen" is not emitted. */
    bool selecting;

    const WhyTable *table;
    /* Of WhyTableColumn, from the left. */
    GPtrArray *columns;
    /* For each column of the table, the characters that its cells would like to show. */
    unsigned *wanted_widths;
    WhyTableRows *rows;
    WhyTableOrder order;
};

G_DEFINE_FINAL_TYPE(WhyTableView, why_table_view, ADW_TYPE_BIN)

static unsigned chosen_signal;
static unsigned activated_signal;
static unsigned order_changed_signal;
/* Makes every cell fill itself again. */
static unsigned refill_signal;

static size_t count_rows(const WhyTableView *self)
{
    return self->rows ? self->rows->len : 0;
}

static unsigned count_shown_rows(const WhyTableView *self)
{
    return (unsigned)MIN(count_rows(self), WHY_MAX_SHOWN_ROWS);
}

static void set_item_count(WhyTableView *self, unsigned count)
{
    const unsigned kept = MIN(self->items->len, count);
    splice_items(self->items, kept, self->items->len - kept, count - kept);
}

static char *dup_cell_text(const WhyTableView *self, uint32_t number, const WhyTableColumn *column)
{
    g_auto(WhyCell) cell = number < count_rows(self)
                               ? why_table_rows_get_cell(self->rows, number, column)
                               : WHY_NO_CELL;
    return why_cell_dup_for_window(&cell);
}

/* Returns the WhyTableColumn stored on a column's factory or list item, or on the view by
 * record_sort_column(). */
static WhyTableColumn *get_column(void *object)
{
    return g_object_get_data(object, "column");
}

static void fill_cell(const WhyTableView *self, GtkListItem *item)
{
    const unsigned number = gtk_list_item_get_position(item);
    g_autofree char *text = dup_cell_text(self, number, get_column(item));
    GtkWidget *cell = gtk_list_item_get_child(item);
    if (GTK_IS_BOX(cell)) {
        const WhyTreeRow row =
            number < count_rows(self) ? self->table->describe(self->rows, number) : (WhyTreeRow){0};
        g_object_set(gtk_widget_get_first_child(cell), "icon-name",
                     row.is_open ? "pan-down-symbolic" : "pan-end-symbolic", "margin-start",
                     (int)MIN(row.depth, MAX_INDENTED_DEPTH) * INDENT, "opacity",
                     row.has_children ? 1.0 : 0.0, "sensitive", row.has_children, NULL);
        cell = gtk_widget_get_last_child(cell);
    }
    if (GTK_IS_LABEL(cell))
        gtk_label_set_text(GTK_LABEL(cell), text);
    else if (cell)
        g_object_set(cell, "text", text, "nat-chars",
                     self->wanted_widths[get_column(item) - self->table->columns], NULL);
}

/* Opens or closes a row of a tree. The row's own item is replaced too, to turn its arrow. */
static void toggle_row(WhyTableView *self, uint32_t number)
{
    const unsigned before = count_shown_rows(self);
    self->selecting = true;
    set_item_count(self, before);
    self->table->toggle(self->rows, number);
    const unsigned after = count_shown_rows(self);
    const unsigned kept = MIN(before, after);
    splice_items(self->items, number, before - kept + 1, after - kept + 1);
    self->selecting = false;
    if (self->resize_source)
        g_signal_emit(self, refill_signal, 0);
    why_table_view_show_row(self, number);
    g_signal_emit(self, chosen_signal, 0, number);
}

static void on_arrow_clicked(GtkWidget *arrow, GtkListItem *item)
{
    toggle_row(WHY_TABLE_VIEW(gtk_widget_get_ancestor(arrow, WHY_TYPE_TABLE_VIEW)),
               gtk_list_item_get_position(item));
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

static unsigned get_width(const WhyTableColumn *column)
{
    if (column->width > 0)
        return column->width;
    return why_cell_type_is_text(column->type) ? 12 : column->type == WHY_CELL_TIME ? 13 : 9;
}

static GtkWidget *new_wrapping_cell(const WhyTableColumn *column)
{
    GtkWidget *cell =
        g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "xalign", 0.0F, "width-chars", get_width(column),
                     "max-width-chars", get_width(column), "margin-top", WRAPPED_MARGIN,
                     "margin-bottom", WRAPPED_MARGIN, NULL);
    why_label_break_names(GTK_LABEL(cell));
    return cell;
}

static GtkWidget *new_cell(const WhyTableColumn *column)
{
    const bool is_text = why_cell_type_is_text(column->type);
    GtkWidget *cell = g_object_new(GTK_TYPE_INSCRIPTION, "min-chars", get_width(column), "xalign",
                                   is_text ? 0.0F : 1.0F, "text-overflow",
                                   GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
    gtk_widget_add_css_class(cell, "numeric");
    gtk_widget_set_has_tooltip(cell, is_text);
    g_signal_connect(cell, "query-tooltip", G_CALLBACK(show_whole_text), NULL);
    return cell;
}

static void set_up_cell(WhyTableView *self, GtkListItem *item, GtkListItemFactory *factory)
{
    WhyTableColumn *column = get_column(factory);
    GtkWidget *cell = column->wraps ? new_wrapping_cell(column) : new_cell(column);
    const bool has_arrow = self->table->toggle && column->expands;
    gtk_list_item_set_child(item, has_arrow ? new_tree_cell(item, cell) : cell);
    g_object_set_data(G_OBJECT(item), "column", column);
    g_signal_connect_object(self, "refill", G_CALLBACK(fill_cell), item, 0);
}

/* GTK 4.8 cannot be asked which column it sorts by. But when the view's sorter compares two
 * objects, it calls that column's sorter first, and reverses the answer for a descending order. So
 * this function, which is every column's sorter, stores its column on the first object for
 * on_sorter_changed() to read. */
static int record_sort_column(const void *a, const void *b, void *column)
{
    g_object_set_data(G_OBJECT(a), "column", column);
    return -1;
}

static void sort_by(WhyTableView *self, WhyTableOrder order)
{
    unsigned index = 0;
    g_ptr_array_find(self->columns, order.column, &index);
    g_autoptr(GtkColumnViewColumn) column =
        g_list_model_get_item(gtk_column_view_get_columns(self->view), index);
    self->order = order;
    gtk_column_view_sort_by_column(self->view, column,
                                   order.descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

static void on_sorter_changed(WhyTableView *self, GtkSorterChange change, GtkSorter *sorter)
{
    const GtkOrdering ordering = gtk_sorter_compare(sorter, self, self->view);
    if (ordering == GTK_ORDERING_EQUAL)
        return;
    const WhyTableOrder order = {get_column(self), ordering == GTK_ORDERING_LARGER};
    /* GTK always starts a column ascending. sort_by() reverses that, which makes GTK call this
     * function again. */
    if (order.column != self->order.column && !order.descending &&
        why_table_column_starts_descending(order.column)) {
        sort_by(self, (WhyTableOrder){order.column, true});
        return;
    }
    self->order = order;
    g_signal_emit(self, order_changed_signal, 0);
}

static void on_activated(WhyTableView *self, unsigned number)
{
    if (number >= count_rows(self))
        return;
    if (self->table->toggle)
        toggle_row(self, number);
    else
        g_signal_emit(self, chosen_signal, 0, number);
    g_signal_emit(self, activated_signal, 0);
}

static void on_selected(WhyTableView *self, GParamSpec *property, GtkSingleSelection *selection)
{
    const unsigned number = gtk_single_selection_get_selected(selection);
    if (!self->selecting && number < count_rows(self))
        g_signal_emit(self, chosen_signal, 0, number);
}

/* Right opens a row of a tree, and Left closes it. */
static gboolean on_key_pressed(WhyTableView *self, unsigned key, unsigned keycode,
                               GdkModifierType modifiers)
{
    const unsigned number = gtk_single_selection_get_selected(self->selection);
    if (number >= count_rows(self) || !self->table->toggle ||
        modifiers & gtk_accelerator_get_default_mod_mask() ||
        (key != GDK_KEY_Left && key != GDK_KEY_Right))
        return GDK_EVENT_PROPAGATE;
    if (self->table->describe(self->rows, number).is_open == (key == GDK_KEY_Left))
        toggle_row(self, number);
    return GDK_EVENT_STOP;
}

static bool takes_all_spare_width(const WhyTableView *self, const WhyTableColumn *column)
{
    return column->expands &&
           (column->wraps || column == self->columns->pdata[self->columns->len - 1]);
}

static unsigned measure_column(const WhyTableView *self, const WhyTableColumn *column)
{
    unsigned width = get_width(column);
    for (uint32_t number = 0; column->expands && number < MIN(count_rows(self), MEASURED_ROWS);
         number++) {
        g_autofree char *text = dup_cell_text(self, number, column);
        width = MAX(width, (unsigned)MIN(g_utf8_strlen(text, -1), MAX_NAME_CHARS));
    }
    return width;
}

static bool is_shown(const WhyTableView *self, const WhyTableColumn *column)
{
    return self->rows ? why_table_rows_have(self->rows, column) : !column->is_in;
}

/* Gives the columns the widths and the presence that the rows ask for. */
static void fit_columns(WhyTableView *self)
{
    for (unsigned i = 0; i < self->columns->len; i++) {
        const WhyTableColumn *column = self->columns->pdata[i];
        g_autoptr(GtkColumnViewColumn) shown =
            g_list_model_get_item(gtk_column_view_get_columns(self->view), i);
        self->wanted_widths[column - self->table->columns] = measure_column(self, column);
        gtk_column_view_column_set_visible(shown, is_shown(self, column));
    }
}

static void append_column(WhyTableView *self, WhyTableColumn *column)
{
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_object_set_data(G_OBJECT(factory), "column", column);
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(set_up_cell), self);
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(fill_cell), self);
    g_autoptr(GtkColumnViewColumn) added = gtk_column_view_column_new(_(column->title), factory);
    g_autoptr(GtkSorter) sorter =
        GTK_SORTER(gtk_custom_sorter_new(record_sort_column, column, NULL));
    g_object_set(added, "sorter", self->table->sorted_by ? sorter : NULL, "expand",
                 takes_all_spare_width(self, column), "resizable", TRUE, NULL);
    gtk_column_view_append_column(self->view, added);
    /* Rows of several lines would run into each other. */
    if (column->wraps)
        gtk_column_view_set_show_row_separators(self->view, TRUE);
    why_finish_last_heading(self->view, !why_cell_type_is_text(column->type),
                            column->tip ? _(column->tip) : NULL);
}

void why_table_view_set_table(WhyTableView *self, const WhyTable *table)
{
    self->table = table;
    self->columns = why_table_list_columns(table, true);
    self->wanted_widths = g_new0(unsigned, table->column_count);
    bool is_filled = false;
    for (unsigned i = 0; i < self->columns->len; i++) {
        append_column(self, self->columns->pdata[i]);
        is_filled |= takes_all_spare_width(self, self->columns->pdata[i]);
    }
    /* GTK 4.8 takes columns that leave spare width for a view that is scrolled past its end. */
    if (!is_filled) {
        g_autoptr(GtkColumnViewColumn) blank = gtk_column_view_column_new("", NULL);
        gtk_column_view_column_set_expand(blank, TRUE);
        gtk_column_view_append_column(self->view, blank);
    }
    fit_columns(self);
    const WhyTableColumn *first = why_table_find_column(table, table->sorted_by);
    if (first)
        sort_by(self, (WhyTableOrder){first, why_table_column_starts_descending(first)});
    g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed",
                            G_CALLBACK(on_sorter_changed), self, G_CONNECT_SWAPPED);
}

WhyTableOrder why_table_view_get_order(WhyTableView *self)
{
    return self->order;
}

/* Moves the number of items towards the number of rows, and repeats itself once a frame until the
 * two are equal. */
static gboolean resize_a_little(void *data)
{
    WhyTableView *self = data;
    const unsigned wanted = count_shown_rows(self);
    const int from = (int)MIN(self->items->len, ROWS_WITH_WIDGETS);
    const int change = (int)MIN(wanted, ROWS_WITH_WIDGETS) - from;
    const bool is_last_round = ABS(change) <= ROWS_AT_ONCE;
    set_item_count(self, is_last_round
                             ? wanted
                             : (unsigned)(from + (change > 0 ? ROWS_AT_ONCE : -ROWS_AT_ONCE)));
    if (is_last_round)
        g_clear_handle_id(&self->resize_source, g_source_remove);
    else if (!self->resize_source)
        self->resize_source =
            g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, FRAME_MS, resize_a_little, self, NULL);
    if (self->awaited_row < self->items->len)
        why_table_view_show_row(self, self->awaited_row);
    return !is_last_round;
}

void why_table_view_set_rows(WhyTableView *self, WhyTableRows *rows)
{
    WhyTableRows *former = self->rows;
    self->rows = rows ? why_table_rows_ref(rows) : NULL;
    g_clear_pointer(&former, why_table_rows_unref);
    gtk_single_selection_set_selected(self->selection, GTK_INVALID_LIST_POSITION);
    gtk_adjustment_set_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view)), 0);
    self->awaited_row = WHY_NONE;
    if (rows)
        fit_columns(self);
    resize_a_little(self);
    g_signal_emit(self, refill_signal, 0);
}

WhyTableRows *why_table_view_get_rows(WhyTableView *self)
{
    return self->rows;
}

void why_table_view_show_row(WhyTableView *self, uint32_t number)
{
    self->awaited_row = number < self->items->len ? WHY_NONE : number;
    if (number >= self->items->len) {
        gtk_single_selection_set_selected(self->selection, GTK_INVALID_LIST_POSITION);
        return;
    }
    self->selecting = true;
    gtk_selection_model_select_item(GTK_SELECTION_MODEL(self->selection), number, TRUE);
    self->selecting = false;
    why_scroll_to_row(self->view, number);
}

WhyTableView *why_table_view_find(GtkWidget *top)
{
    for (GtkWidget *focused = top; focused; focused = gtk_widget_get_focus_child(focused))
        if (WHY_IS_TABLE_VIEW(focused))
            return WHY_TABLE_VIEW(focused);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (g_ptr_array_add(pending, top); pending->len > 0;) {
        GtkWidget *widget = g_ptr_array_steal_index(pending, pending->len - 1);
        if (WHY_IS_TABLE_VIEW(widget))
            return WHY_TABLE_VIEW(widget);
        for (GtkWidget *child = gtk_widget_get_last_child(widget); child;
             child = gtk_widget_get_prev_sibling(child))
            if (gtk_widget_get_mapped(child))
                g_ptr_array_add(pending, child);
    }
    return NULL;
}

static void copy_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhyTableView *self = WHY_TABLE_VIEW(widget);
    const unsigned number = gtk_single_selection_get_selected(self->selection);
    g_autoptr(GString) line = g_string_new(NULL);
    for (unsigned i = 0; number < count_rows(self) && i < self->columns->len; i++) {
        g_autofree char *text = dup_cell_text(self, number, self->columns->pdata[i]);
        if (is_shown(self, self->columns->pdata[i]))
            g_string_append(g_string_append_c(line, '\t'), text);
    }
    if (line->len > 0)
        gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), line->str + 1);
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
    g_clear_handle_id(&self->resize_source, g_source_remove);
    g_clear_pointer(&self->menu, gtk_widget_unparent);
    /* Taking the view apart changes its sorter, and the owner may be gone by now. */
    if (self->view)
        g_signal_handlers_disconnect_by_data(
            gtk_column_view_get_sorter(g_steal_pointer(&self->view)), self);
    G_OBJECT_CLASS(why_table_view_parent_class)->dispose(object);
    g_clear_pointer(&self->columns, g_ptr_array_unref);
    g_clear_pointer(&self->wanted_widths, g_free);
    g_clear_pointer(&self->rows, why_table_rows_unref);
}

static void why_table_view_class_init(WhyTableViewClass *class)
{
    G_OBJECT_CLASS(class)->dispose = why_table_view_dispose;
    chosen_signal = g_signal_new("chosen", WHY_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
    activated_signal = g_signal_new("activated", WHY_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 0);
    order_changed_signal = g_signal_new("order-changed", WHY_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 0);
    refill_signal = g_signal_new("refill", WHY_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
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
    g_autoptr(WhyBlankList) items = g_object_new(why_blank_list_get_type(), NULL);
    g_autoptr(GtkSingleSelection) selection =
        g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "model", items, NULL);
    g_signal_connect_object(selection, "notify::selected", G_CALLBACK(on_selected), self,
                            G_CONNECT_SWAPPED);
    self->awaited_row = WHY_NONE;
    self->items = items;
    self->selection = selection;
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

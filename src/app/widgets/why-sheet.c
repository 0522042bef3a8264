#include "why-sheet.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

#define MAX_CHARS 2000
#define KEY_WIDTH_CHARS 20
/* Widgets are slow to make, and the arrow keys remake them at every step. */
#define FIRST_ITEMS 8
#define MORE_ITEMS 100

WhySheet why_sheet_new(void)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    gtk_widget_add_css_class(box, "sheet");
    return (WhySheet){.box = GTK_BOX(box)};
}

/* With 0 for `lines` it shows the whole text. */
static GtkWidget *new_label(const char *text, const char *css_class, int lines)
{
    g_autofree char *printable = why_text_dup_printable(text, MAX_CHARS);
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", printable, "xalign", 0.0F, "yalign", 0.0F, "wrap",
                     lines != 1, "wrap-mode", PANGO_WRAP_WORD_CHAR, "ellipsize",
                     lines > 0 ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, "lines",
                     lines > 1 ? lines : -1, NULL);
    /* A hyphen at a line break would look like a part of the name. */
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    gtk_label_set_attributes(GTK_LABEL(label), attributes);
    gtk_widget_add_css_class(label, css_class);
    return label;
}

static GtkWidget *selectable(GtkWidget *label)
{
    gtk_label_set_selectable(GTK_LABEL(label), TRUE);
    return label;
}

static void append(WhySheet *sheet, GtkWidget *widget)
{
    sheet->facts = NULL;
    gtk_box_append(sheet->box, widget);
}

void why_sheet_add_title(WhySheet *sheet, const char *title, const char *subtitle)
{
    append(sheet, selectable(new_label(title, "sheet-title", 5)));
    append(sheet, new_label(subtitle, "dim-label", 2));
}

void why_sheet_add_heading(WhySheet *sheet, const char *heading)
{
    append(sheet, new_label(heading, "heading", 0));
}

void why_sheet_add_line(WhySheet *sheet, const char *line)
{
    append(sheet, selectable(new_label(line, "sheet-line", 0)));
}

void why_sheet_add_note(WhySheet *sheet, const char *note)
{
    append(sheet, new_label(note, "dim-label", 0));
}

void why_sheet_add_banner(WhySheet *sheet, const char *text)
{
    append(sheet, selectable(new_label(text, "sheet-banner", 0)));
}

void why_sheet_begin_facts(WhySheet *sheet, const char *caption)
{
    if (*caption)
        append(sheet, new_label(caption, "sheet-line", 0));
    GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 3,
                                   "margin-start", *caption ? 12 : 0, NULL);
    append(sheet, grid);
    sheet->facts = GTK_GRID(grid);
    sheet->fact_count = 0;
}

void why_sheet_add_fact(WhySheet *sheet, const char *key, const char *value)
{
    if (!sheet->facts)
        why_sheet_begin_facts(sheet, "");
    GtkWidget *key_label = new_label(key, "dim-label", 0);
    const int key_width = (int)MIN(g_utf8_strlen(key, -1), KEY_WIDTH_CHARS);
    gtk_label_set_width_chars(GTK_LABEL(key_label), key_width);
    gtk_label_set_max_width_chars(GTK_LABEL(key_label), key_width);
    GtkWidget *value_label = selectable(new_label(value, "numeric", 8));
    gtk_widget_set_hexpand(value_label, TRUE);
    gtk_grid_attach(sheet->facts, key_label, 0, sheet->fact_count, 1, 1);
    gtk_grid_attach(sheet->facts, value_label, 1, sheet->fact_count++, 1, 1);
}

void why_sheet_add_link(WhySheet *sheet, const char *title, const char *subtitle,
                        const char *figure, const char *action, GVariant *target)
{
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, NULL);
    GtkWidget *title_label = new_label(title, "accent", 1);
    gtk_widget_set_hexpand(title_label, TRUE);
    gtk_grid_attach(grid, title_label, 0, 0, 1, 1);
    gtk_grid_attach(grid,
                    g_object_new(GTK_TYPE_LABEL, "label", figure, "css-classes",
                                 (const char *[]){"numeric", NULL}, NULL),
                    1, 0, 1, 1);
    if (subtitle) {
        GtkWidget *subtitle_label = new_label(subtitle, "caption", 1);
        gtk_widget_add_css_class(subtitle_label, "dim-label");
        gtk_grid_attach(grid, subtitle_label, 0, 1, 2, 1);
    }
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", grid, "has-frame", FALSE,
                                     "action-target", target, "action-name", action, NULL);
    gtk_widget_add_css_class(button, "sheet-link");
    gtk_widget_set_tooltip_text(button, gtk_label_get_text(GTK_LABEL(title_label)));
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   gtk_label_get_text(GTK_LABEL(title_label)), -1);
    append(sheet, button);
}

void why_sheet_add_remainder(WhySheet *sheet, const char *title, const char *figure)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    GtkWidget *label = new_label(title, "dim-label", 1);
    gtk_widget_set_hexpand(label, TRUE);
    gtk_widget_add_css_class(row, "sheet-remainder");
    gtk_box_append(GTK_BOX(row), label);
    gtk_box_append(GTK_BOX(row), g_object_new(GTK_TYPE_LABEL, "label", figure, "css-classes",
                                              (const char *[]){"numeric", NULL}, NULL));
    append(sheet, row);
}

WhySheet why_sheet_add_details(WhySheet *sheet, bool open)
{
    GtkWidget *link = g_object_ref(gtk_widget_get_last_child(GTK_WIDGET(sheet->box)));
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkWidget *details = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    GtkWidget *expander = g_object_new(GTK_TYPE_EXPANDER, "expanded", open, "valign",
                                       GTK_ALIGN_START, "tooltip-text", _("Details"), NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(expander), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Details"), -1);
    gtk_widget_add_css_class(details, "sheet-details");
    g_object_bind_property(expander, "expanded", details, "visible", G_BINDING_SYNC_CREATE);

    gtk_box_remove(sheet->box, link);
    gtk_box_append(GTK_BOX(row), expander);
    gtk_box_append(GTK_BOX(row), link);
    g_object_unref(link);
    append(sheet, row);
    append(sheet, details);
    return (WhySheet){.box = GTK_BOX(details)};
}

typedef struct {
    WhySheet sheet;
    uint32_t shown;
    uint32_t len;
    WhySheetItem add_item;
    _Alignas(max_align_t) char data[];
} List;

static void show_items(GtkButton *button, List *list)
{
    const uint32_t end = MIN(list->shown + (list->shown > 0 ? MORE_ITEMS : FIRST_ITEMS), list->len);
    for (; list->shown < end; list->shown++)
        list->add_item(&list->sheet, list->shown, list->data);
    g_autofree char *label = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "Show More (%s left)", "Show More (%s left)", list->len - end),
        why_text_count(list->len - end).text);
    g_object_set(button, "label", label, "visible", end < list->len, NULL);
}

void why_sheet_add_list(WhySheet *sheet, const char *heading, uint32_t len, WhySheetItem add_item,
                        const void *data, size_t data_size)
{
    if (len == 0)
        return;
    List *list = g_malloc(sizeof *list + data_size);
    *list = (List){{.box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0))}, 0, len, add_item};
    memcpy(list->data, data, data_size);

    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "has-frame", FALSE, "focus-on-click", FALSE, NULL);
    gtk_widget_add_css_class(button, "sheet-link");
    g_object_set_data_full(G_OBJECT(button), "list", list, g_free);
    g_signal_connect(button, "clicked", G_CALLBACK(show_items), list);
    why_sheet_add_heading(sheet, heading);
    append(sheet, GTK_WIDGET(list->sheet.box));
    append(sheet, button);
    show_items(GTK_BUTTON(button), list);
}

void why_sheet_add_buttons(WhySheet *sheet, const char *const *labels_and_actions)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    gtk_widget_add_css_class(row, "sheet-buttons");
    for (const char *const *pair = labels_and_actions; *pair; pair += 2)
        gtk_box_append(GTK_BOX(row), g_object_new(GTK_TYPE_BUTTON, "label", pair[0], "action-name",
                                                  pair[1], "focus-on-click", FALSE, NULL));
    append(sheet, row);
}

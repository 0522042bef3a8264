/* Builds the widgets of a details box (see why-details.h). */
#include "why-details.h"

#include "why-text.h"
#include "why-wrapping.h"

#include <adwaita.h>
#include <glib/gi18n-lib.h>

#define MAX_CHARS 2000
#define KEY_WIDTH_CHARS 20
/* A list starts short, because widgets are slow to make and each new selection makes them anew. */
#define FIRST_ITEMS 8
#define MORE_ITEMS 100

WhyDetails why_details_new(void)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    gtk_widget_add_css_class(box, "details");
    return (WhyDetails){.box = GTK_BOX(box)};
}

/* A label cut to `lines`, or whole if that is 0. */
static GtkWidget *new_label(const char *text, const char *css_class, int lines)
{
    g_autofree char *printable = why_text_dup_printable(text, MAX_CHARS);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", printable, "xalign", 0.0F, "yalign",
                                    0.0F, "wrap", lines != 1, "ellipsize",
                                    lines > 0 ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, "lines",
                                    lines > 1 ? lines : -1, NULL);
    if (lines != 1)
        why_label_break_names(GTK_LABEL(label));
    gtk_widget_add_css_class(label, css_class);
    return label;
}

static GtkWidget *selectable(GtkWidget *label)
{
    gtk_label_set_selectable(GTK_LABEL(label), TRUE);
    return label;
}

static void append(WhyDetails *details, GtkWidget *widget)
{
    details->facts = NULL;
    gtk_box_append(details->box, widget);
}

void why_details_add_title(WhyDetails *details, const char *title, const char *subtitle)
{
    append(details, selectable(new_label(title, "details-title", 5)));
    append(details, new_label(subtitle, "dim-label", 2));
}

void why_details_add_heading(WhyDetails *details, const char *heading)
{
    append(details, new_label(heading, "heading", 0));
}

void why_details_add_line(WhyDetails *details, const char *line)
{
    append(details, selectable(new_label(line, "details-line", 0)));
}

void why_details_add_note(WhyDetails *details, const char *note)
{
    append(details, new_label(note, "dim-label", 0));
}

void why_details_add_banner(WhyDetails *details, const char *text)
{
    append(details, selectable(new_label(text, "details-banner", 0)));
}

void why_details_begin_facts(WhyDetails *details, const char *caption)
{
    if (*caption)
        append(details, new_label(caption, "details-line", 0));
    GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 3,
                                   "margin-start", *caption ? 12 : 0, NULL);
    append(details, grid);
    details->facts = GTK_GRID(grid);
    details->fact_count = 0;
}

void why_details_add_fact(WhyDetails *details, const char *key, const char *value)
{
    if (!details->facts)
        why_details_begin_facts(details, "");
    GtkWidget *key_label = new_label(key, "dim-label", 0);
    const int key_width = (int)MIN(g_utf8_strlen(key, -1), KEY_WIDTH_CHARS);
    gtk_label_set_width_chars(GTK_LABEL(key_label), key_width);
    gtk_label_set_max_width_chars(GTK_LABEL(key_label), key_width);
    GtkWidget *value_label = selectable(new_label(value, "numeric", 8));
    gtk_widget_set_hexpand(value_label, TRUE);
    gtk_grid_attach(details->facts, key_label, 0, details->fact_count, 1, 1);
    gtk_grid_attach(details->facts, value_label, 1, details->fact_count++, 1, 1);
}

void why_details_add_fact_printf(WhyDetails *details, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    why_details_add_fact(details, key, value);
}

static GtkWidget *new_figure(const char *text)
{
    return g_object_new(GTK_TYPE_LABEL, "label", text, "css-classes",
                        (const char *[]){"numeric", NULL}, NULL);
}

void why_details_add_link(WhyDetails *details, const char *title, const char *subtitle,
                          const char *figure, const char *action, GVariant *target)
{
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, NULL);
    GtkWidget *title_label = new_label(title, "accent", 1);
    gtk_widget_set_hexpand(title_label, TRUE);
    gtk_grid_attach(grid, title_label, 0, 0, 1, 1);
    gtk_grid_attach(grid, new_figure(figure), 1, 0, 1, 1);
    if (subtitle) {
        GtkWidget *subtitle_label = new_label(subtitle, "caption", 1);
        gtk_widget_add_css_class(subtitle_label, "dim-label");
        gtk_grid_attach(grid, subtitle_label, 0, 1, 2, 1);
    }
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", grid, "has-frame", FALSE,
                                     "action-target", target, "action-name", action, NULL);
    gtk_widget_add_css_class(button, "details-link");
    gtk_widget_set_tooltip_text(button, gtk_label_get_text(GTK_LABEL(title_label)));
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   gtk_label_get_text(GTK_LABEL(title_label)), -1);
    append(details, button);
}

void why_details_set_tooltip(WhyDetails *details, const char *text)
{
    g_autofree char *printable = why_text_dup_printable(text, MAX_CHARS);
    gtk_widget_set_tooltip_text(gtk_widget_get_last_child(GTK_WIDGET(details->box)), printable);
}

void why_details_add_remainder(WhyDetails *details, const char *title, const char *figure)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    GtkWidget *label = new_label(title, "dim-label", 1);
    gtk_widget_set_hexpand(label, TRUE);
    gtk_widget_add_css_class(row, "details-remainder");
    gtk_box_append(GTK_BOX(row), label);
    gtk_box_append(GTK_BOX(row), new_figure(figure));
    append(details, row);
}

WhyDetails why_details_add_expander(WhyDetails *details, bool open)
{
    GtkWidget *link = g_object_ref(gtk_widget_get_last_child(GTK_WIDGET(details->box)));
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkWidget *inner = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    GtkWidget *expander = g_object_new(GTK_TYPE_EXPANDER, "expanded", open, "valign",
                                       GTK_ALIGN_START, "tooltip-text", _("Details"), NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(expander), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Details"), -1);
    gtk_widget_add_css_class(inner, "details-expander");
    g_object_bind_property(expander, "expanded", inner, "visible", G_BINDING_SYNC_CREATE);

    gtk_box_remove(details->box, link);
    gtk_box_append(GTK_BOX(row), expander);
    gtk_box_append(GTK_BOX(row), link);
    g_object_unref(link);
    append(details, row);
    append(details, inner);
    return (WhyDetails){.box = GTK_BOX(inner)};
}

typedef struct {
    WhyDetails details;
    uint32_t shown;
    uint32_t len;
    WhyDetailsItem add_item;
    _Alignas(max_align_t) char data[];
} PagedList;

static void show_items(GtkButton *button, PagedList *list)
{
    const uint32_t end = MIN(list->shown + (list->shown > 0 ? MORE_ITEMS : FIRST_ITEMS), list->len);
    for (; list->shown < end; list->shown++)
        list->add_item(&list->details, list->shown, list->data);
    g_autofree char *label = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "Show More (%s left)", "Show More (%s left)", list->len - end),
        why_text_count(list->len - end).text);
    g_object_set(button, "label", label, "visible", end < list->len, NULL);
}

void why_details_add_list(WhyDetails *details, const char *heading, uint32_t len,
                          WhyDetailsItem add_item, const void *data, size_t data_size)
{
    if (len == 0)
        return;
    PagedList *list = g_malloc(sizeof *list + data_size);
    *list =
        (PagedList){{.box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0))}, 0, len, add_item};
    memcpy(list->data, data, data_size);

    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "has-frame", FALSE, "focus-on-click", FALSE, NULL);
    gtk_widget_add_css_class(button, "details-link");
    g_object_set_data_full(G_OBJECT(button), "list", list, g_free);
    g_signal_connect(button, "clicked", G_CALLBACK(show_items), list);
    why_details_add_heading(details, heading);
    append(details, GTK_WIDGET(list->details.box));
    append(details, button);
    show_items(GTK_BUTTON(button), list);
}

void why_details_add_buttons(WhyDetails *details, const char *const *labels_and_actions)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    gtk_widget_add_css_class(row, "details-buttons");
    for (const char *const *pair = labels_and_actions; *pair; pair += 2)
        gtk_box_append(GTK_BOX(row), g_object_new(GTK_TYPE_BUTTON, "label", pair[0], "action-name",
                                                  pair[1], "focus-on-click", FALSE, NULL));
    append(details, row);
}

GtkWidget *why_details_add_section(WhyDetails *details)
{
    GtkWidget *section = g_object_new(ADW_TYPE_BIN, NULL);
    append(details, section);
    return section;
}

WhyDetails why_details_clear_section(GtkWidget *section)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    gtk_widget_add_css_class(box, "details-section");
    adw_bin_set_child(ADW_BIN(section), box);
    return (WhyDetails){.box = GTK_BOX(box)};
}

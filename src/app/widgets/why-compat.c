/* Implements why-compat.h, with the calls of later GTK versions where the build has them. */
#undef GDK_VERSION_MIN_REQUIRED
#undef GDK_VERSION_MAX_ALLOWED

#include "why-compat.h"

void why_announce(GtkWidget *widget, const char *text)
{
#if GTK_CHECK_VERSION(4, 14, 0)
    if (*text && gtk_widget_get_root(widget))
        gtk_accessible_announce(GTK_ACCESSIBLE(widget), text,
                                GTK_ACCESSIBLE_ANNOUNCEMENT_PRIORITY_MEDIUM);
#endif
}

void why_describe(GtkWidget *widget, const char *text)
{
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   text, -1);
    if (gtk_widget_has_focus(widget))
        why_announce(widget, text);
}

/* GTK has no call for this, so walk down to the header, its last title, and that title's box. */
void why_finish_last_heading(GtkColumnView *view, bool is_right_aligned, const char *tip)
{
    GtkWidget *title = gtk_widget_get_last_child(gtk_widget_get_first_child(GTK_WIDGET(view)));
    GtkWidget *box = title ? gtk_widget_get_first_child(title) : NULL;
    if (title)
        gtk_widget_set_tooltip_text(title, tip);
    if (box && is_right_aligned)
        gtk_widget_set_halign(box, GTK_ALIGN_END);
}

void why_scroll_to_row(GtkColumnView *view, unsigned row)
{
#if GTK_CHECK_VERSION(4, 12, 0)
    gtk_column_view_scroll_to(view, row, NULL, GTK_LIST_SCROLL_NONE, NULL);
#else
    gtk_widget_activate_action(gtk_widget_get_last_child(GTK_WIDGET(view)), "list.scroll-to-item",
                               "u", row);
#endif
}

static gboolean on_any_realized(GSignalInvocationHint *hint, unsigned count, const GValue *values,
                                void *unused)
{
    GtkWidget *widget = g_value_get_object(values);
    if (GTK_IS_NATIVE(widget) && g_str_equal(gtk_widget_get_css_name(widget), "tooltip")) {
        cairo_region_t *nothing = cairo_region_create();
        gdk_surface_set_input_region(gtk_native_get_surface(GTK_NATIVE(widget)), nothing);
        cairo_region_destroy(nothing);
    }
    return TRUE;
}

/* A tooltip's window is private, so watch all widgets for it. */
void why_let_clicks_through_tooltips(void)
{
    g_autoptr(GTypeClass) class = g_type_class_ref(GTK_TYPE_WIDGET);
    g_signal_add_emission_hook(g_signal_lookup("realize", G_TYPE_FROM_CLASS(class)), 0,
                               on_any_realized, NULL, NULL);
}

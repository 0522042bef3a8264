#undef GDK_VERSION_MIN_REQUIRED
#undef GDK_VERSION_MAX_ALLOWED

#include "why-compat.h"

#include <glib/gi18n-lib.h>

typedef struct {
    GtkWindow *parent;
    void (*chosen)(GtkWindow *parent, GFile *file);
} Choice;

static GListModel *new_filters(void)
{
    static const char *const suffixes[] = {"json", "jsonl", "ndjson", "trace", "utrace", "gz",
                                           "tgz",  "zst",   "xz",     "zip",   "tar"};
    g_autoptr(GtkFileFilter) captures =
        g_object_new(GTK_TYPE_FILE_FILTER, "name", _("Captures"), NULL);
    g_autoptr(GtkFileFilter) all = g_object_new(GTK_TYPE_FILE_FILTER, "name", _("All Files"), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        gtk_file_filter_add_suffix(captures, suffixes[i]);
    gtk_file_filter_add_pattern(all, "*");
    GListStore *filters = g_list_store_new(GTK_TYPE_FILE_FILTER);
    g_list_store_append(filters, captures);
    g_list_store_append(filters, all);
    return G_LIST_MODEL(filters);
}

static Choice *new_choice(GtkWindow *parent, void (*chosen)(GtkWindow *parent, GFile *file))
{
    Choice *choice = g_new0(Choice, 1);
    g_set_weak_pointer(&choice->parent, parent);
    choice->chosen = chosen;
    return choice;
}

static void finish_choice(Choice *choice, GFile *file)
{
    if (file && choice->parent)
        choice->chosen(choice->parent, file);
    g_clear_weak_pointer(&choice->parent);
    g_free(choice);
}

#if GTK_CHECK_VERSION(4, 10, 0)
static void on_opened(GObject *dialog, GAsyncResult *result, void *choice)
{
    g_autoptr(GFile) file = gtk_file_dialog_open_finish(GTK_FILE_DIALOG(dialog), result, NULL);
    finish_choice(choice, file);
}

void why_choose_capture(GtkWindow *parent, void (*chosen)(GtkWindow *parent, GFile *file))
{
    g_autoptr(GListModel) filters = new_filters();
    g_autoptr(GtkFileDialog) dialog =
        g_object_new(GTK_TYPE_FILE_DIALOG, "title", _("Open a Capture"), "filters", filters, NULL);
    gtk_file_dialog_open(dialog, parent, NULL, on_opened, new_choice(parent, chosen));
}

static void on_folder_selected(GObject *dialog, GAsyncResult *result, void *choice)
{
    g_autoptr(GFile) folder =
        gtk_file_dialog_select_folder_finish(GTK_FILE_DIALOG(dialog), result, NULL);
    finish_choice(choice, folder);
}

void why_choose_folder(GtkWindow *parent, void (*chosen)(GtkWindow *parent, GFile *file))
{
    g_autoptr(GtkFileDialog) dialog =
        g_object_new(GTK_TYPE_FILE_DIALOG, "title", _("Open a CTF Trace’s Folder"), NULL);
    gtk_file_dialog_select_folder(dialog, parent, NULL, on_folder_selected,
                                  new_choice(parent, chosen));
}
#else
static void on_response(GtkFileChooser *dialog, int response, Choice *choice)
{
    g_autoptr(GFile) file =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(dialog) : NULL;
    finish_choice(choice, file);
    g_object_unref(dialog);
}

static void show_chooser(GtkFileChooserNative *dialog, Choice *choice)
{
    g_signal_connect(dialog, "response", G_CALLBACK(on_response), choice);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

void why_choose_capture(GtkWindow *parent, void (*chosen)(GtkWindow *parent, GFile *file))
{
    g_autoptr(GListModel) filters = new_filters();
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        _("Open a Capture"), parent, GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
    for (unsigned i = 0; i < g_list_model_get_n_items(filters); i++) {
        g_autoptr(GtkFileFilter) filter = g_list_model_get_item(filters, i);
        gtk_file_chooser_add_filter(GTK_FILE_CHOOSER(dialog), filter);
    }
    show_chooser(dialog, new_choice(parent, chosen));
}

void why_choose_folder(GtkWindow *parent, void (*chosen)(GtkWindow *parent, GFile *file))
{
    show_chooser(gtk_file_chooser_native_new(_("Open a CTF Trace’s Folder"), parent,
                                             GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL, NULL),
                 new_choice(parent, chosen));
}
#endif

/* No version has a call for this, so it goes by the widgets: header, title, box. */
void why_align_last_heading_right(GtkColumnView *view)
{
    GtkWidget *title = gtk_widget_get_last_child(gtk_widget_get_first_child(GTK_WIDGET(view)));
    GtkWidget *box = title ? gtk_widget_get_first_child(title) : NULL;
    if (box)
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

/* The file chooser: GtkFileDialog from GTK 4.10 on, and GtkFileChooserNative before. */
#undef GDK_VERSION_MIN_REQUIRED
#undef GDK_VERSION_MAX_ALLOWED
#undef ADW_VERSION_MIN_REQUIRED
#undef ADW_VERSION_MAX_ALLOWED

#include "why-compat-dialogs.h"

#include <glib/gi18n-lib.h>

static const struct {
    const char *title;
    const char *filter;
    /* Separated by spaces. */
    const char *suffixes;
} kinds[] = {
    [WHY_CHOOSE_CAPTURE] = {N_("Open a Capture"), N_("Captures and Views"),
                            "json jsonl ndjson trace utrace pftrace perfetto-trace pb cpuprofile "
                            "txt html whylate gz tgz zst xz zip tar"},
    [WHY_CHOOSE_FOLDER] = {N_("Open a CTF Trace’s Folder"), NULL, NULL},
    [WHY_CHOOSE_VIEW] = {N_("Save the View"), N_("Views"), "whylate"},
    [WHY_CHOOSE_PICTURE] = {N_("Export a Picture as PNG or SVG"), N_("Pictures"), "png svg"},
    [WHY_CHOOSE_RANGE] = {N_("Export a Range as Trace Event JSON"), N_("Trace Event JSON"), "json"},
    [WHY_CHOOSE_TABLE] = {N_("Export the Table as CSV"), N_("Tables"), "csv"},
};

typedef struct {
    /* A weak pointer, because the window may close before the dialog does. */
    GtkWindow *parent;
    WhyChoice choice;
    WhyChosen chosen;
} FileRequest;

static GListModel *new_filters(WhyChoice choice)
{
    GListStore *filters = g_list_store_new(GTK_TYPE_FILE_FILTER);
    if (!kinds[choice].filter)
        return G_LIST_MODEL(filters);
    g_auto(GStrv) suffixes = g_strsplit(kinds[choice].suffixes, " ", -1);
    g_autoptr(GtkFileFilter) some =
        g_object_new(GTK_TYPE_FILE_FILTER, "name", _(kinds[choice].filter), NULL);
    g_autoptr(GtkFileFilter) all = g_object_new(GTK_TYPE_FILE_FILTER, "name", _("All Files"), NULL);
    for (char **suffix = suffixes; *suffix; suffix++)
        gtk_file_filter_add_suffix(some, *suffix);
    gtk_file_filter_add_pattern(all, "*");
    g_list_store_append(filters, some);
    g_list_store_append(filters, all);
    return G_LIST_MODEL(filters);
}

static FileRequest *new_request(GtkWindow *parent, WhyChoice choice, WhyChosen chosen)
{
    FileRequest *request = g_new(FileRequest, 1);
    *request = (FileRequest){NULL, choice, chosen};
    g_set_weak_pointer(&request->parent, parent);
    return request;
}

/* Calls `chosen`, and frees the request and `file`. `file` is NULL if the user cancelled. */
static void finish_request(FileRequest *request, GFile *file)
{
    if (file && request->parent)
        request->chosen(request->parent, file);
    g_clear_object(&file);
    g_clear_weak_pointer(&request->parent);
    g_free(request);
}

#if GTK_CHECK_VERSION(4, 10, 0)
static void on_chosen(GObject *dialog, GAsyncResult *result, void *data)
{
    FileRequest *request = data;
    finish_request(request,
                   (request->choice == WHY_CHOOSE_CAPTURE ? gtk_file_dialog_open_finish
                    : request->choice == WHY_CHOOSE_FOLDER
                        ? gtk_file_dialog_select_folder_finish
                        : gtk_file_dialog_save_finish)(GTK_FILE_DIALOG(dialog), result, NULL));
}

void why_choose_file(GtkWindow *parent, WhyChoice choice, GFile *folder, const char *name,
                     WhyChosen chosen)
{
    g_autoptr(GListModel) filters = new_filters(choice);
    g_autoptr(GtkFileDialog) dialog = g_object_new(
        GTK_TYPE_FILE_DIALOG, "title", _(kinds[choice].title), "filters", filters, NULL);
    g_object_set(dialog, "initial-folder", folder, "initial-name", name, NULL);
    (choice == WHY_CHOOSE_CAPTURE  ? gtk_file_dialog_open
     : choice == WHY_CHOOSE_FOLDER ? gtk_file_dialog_select_folder
                                   : gtk_file_dialog_save)(dialog, parent, NULL, on_chosen,
                                                           new_request(parent, choice, chosen));
}
#else
static void on_response(GtkFileChooser *dialog, int response, FileRequest *request)
{
    finish_request(request,
                   response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(dialog) : NULL);
    g_object_unref(dialog);
}

void why_choose_file(GtkWindow *parent, WhyChoice choice, GFile *folder, const char *name,
                     WhyChosen chosen)
{
    g_autoptr(GListModel) filters = new_filters(choice);
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        _(kinds[choice].title), parent,
        choice == WHY_CHOOSE_CAPTURE  ? GTK_FILE_CHOOSER_ACTION_OPEN
        : choice == WHY_CHOOSE_FOLDER ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                      : GTK_FILE_CHOOSER_ACTION_SAVE,
        NULL, NULL);
    for (unsigned i = 0; i < g_list_model_get_n_items(filters); i++) {
        g_autoptr(GtkFileFilter) filter = g_list_model_get_item(filters, i);
        gtk_file_chooser_add_filter(GTK_FILE_CHOOSER(dialog), filter);
    }
    if (folder)
        gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(dialog), folder, NULL);
    if (name)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), name);
    g_signal_connect(dialog, "response", G_CALLBACK(on_response),
                     new_request(parent, choice, chosen));
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}
#endif

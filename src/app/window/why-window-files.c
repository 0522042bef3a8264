/* The actions that open, add, compare and export files, and which window a capture opens in. */
#include "why-window-private.h"

#include "why-captures-dialog.h"
#include "why-compat-dialogs.h"
#include "why-picture.h"
#include "why-session-findings.h"
#include "why-sketch-view.h"
#include "why-table-view.h"
#include "why-table-writer.h"
#include "why-task-graph-view.h"

#include <glib/gi18n-lib.h>

typedef bool (*WorkspaceTest)(WhyWorkspace *workspace, const void *wanted);

static WhyWorkspace *workspace_of(void *window)
{
    return WHY_WINDOW(window)->workspace;
}

/* The most recently used window whose workspace passes the test, or NULL. */
static WhyWindow *find_window(GtkApplication *application, WorkspaceTest passes, const void *wanted)
{
    for (const GList *window = gtk_application_get_windows(application); window;
         window = window->next)
        if (WHY_IS_WINDOW(window->data) && passes(workspace_of(window->data), wanted))
            return window->data;
    return NULL;
}

/* Whether the workspace has exactly these files. If `files` is NULL, whether it is empty. */
static bool has_files(WhyWorkspace *workspace, const void *files)
{
    const WhyFileList *own = why_workspace_get_files(workspace);
    return own && files ? why_file_list_equal(own, files) : own == files;
}

static bool has_session(WhyWorkspace *workspace, const void *session)
{
    return why_workspace_get_session(workspace) == session;
}

static bool fits_view(WhyWorkspace *workspace, const void *view)
{
    return why_workspace_fits_view(workspace, view);
}

static void load_files(GtkWindow *window, const WhyFileList *files)
{
    why_workspace_load(workspace_of(window), files, NULL);
    gtk_window_present(window);
}

static WhyWindow *get_empty_window(GtkApplication *application)
{
    WhyWindow *window = find_window(application, has_files, NULL);
    return window ? window : why_window_new(application);
}

static void open_view(GtkApplication *application, GFile *file)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WhySavedView) view = why_saved_view_read(file, &error);
    WhyWindow *window = view ? find_window(application, fits_view, view) : NULL;
    g_autoptr(WhyFileList) files =
        view && !window ? why_file_list_of_view(view, file, &error) : NULL;
    if (window) {
        why_workspace_show_view(window->workspace, view);
    } else if (files) {
        window = find_window(application, has_files, files);
        window = window ? window : get_empty_window(application);
        why_workspace_load(window->workspace, files, g_steal_pointer(&view));
    } else {
        window = get_empty_window(application);
        why_window_show_message(window, error->message, WHY_OFFER_NOTHING);
    }
    gtk_window_present(GTK_WINDOW(window));
}

void why_open(GtkApplication *application, GFile *const *files, unsigned count)
{
    if (count == 1 && g_file_is_native(files[0]) && why_is_view_file(files[0])) {
        open_view(application, files[0]);
        return;
    }
    g_autoptr(WhyFileList) list = why_file_list_new();
    for (unsigned i = 0; i < count; i++)
        why_file_list_add(list, files[i], 0);
    WhyWindow *window = find_window(application, has_files, list);
    if (window)
        gtk_window_present(GTK_WINDOW(window));
    else
        load_files(GTK_WINDOW(get_empty_window(application)), list);
}

static void on_chosen(GtkWindow *window, GFile *file)
{
    why_open(gtk_window_get_application(window), &file, 1);
}

static void on_addition_chosen(GtkWindow *window, GFile *file)
{
    g_autoptr(WhyFileList) files =
        why_file_list_copy(why_workspace_get_files(workspace_of(window)));
    why_file_list_add(files, file, 0);
    load_files(window, files);
}

static void on_older_chosen(GtkWindow *window, GFile *file)
{
    GtkApplication *application = gtk_window_get_application(window);
    g_autoptr(WhyFileList) files = why_file_list_new();
    why_file_list_add(files, file, 0);
    WhyWindow *older = find_window(application, has_files, files);
    if (!older || older == WHY_WINDOW(window)) {
        older = why_window_new(application);
        load_files(GTK_WINDOW(older), files);
    }
    why_workspace_compare(workspace_of(window), older->workspace);
}

/* The rows of the comparison or else the panel in front. NULL, with a message, if there are none.
 */
static WhyTableRows *find_rows(WhyWindow *self)
{
    GtkWidget *panel = gtk_widget_get_visible(self->view->comparison_page)
                           ? self->view->comparison_page
                           : why_session_view_get_panel(self->view);
    WhyTableView *table = gtk_widget_get_mapped(panel) ? why_table_view_find(panel) : NULL;
    WhyTableRows *rows = table ? why_table_view_get_rows(table) : NULL;
    if (rows && rows->len > 0)
        return rows;
    why_window_show_message(self, _("Show a panel whose table has rows first"), WHY_OFFER_NOTHING);
    return NULL;
}

static void on_table_file_chosen(GtkWindow *window, GFile *file)
{
    WhyWindow *self = WHY_WINDOW(window);
    g_autoptr(GError) error = NULL;
    WhyTableRows *shown = find_rows(self);
    WhyTableRows *frozen = shown ? why_table_rows_freeze(shown, &error) : NULL;
    if (frozen)
        why_workspace_export(self->workspace, file, why_content_of_rows, frozen,
                             (GDestroyNotify)why_table_rows_unref, NULL);
    else if (error)
        why_workspace_refuse_export(self->workspace, file, error->message);
}

/* Makes a picture of the page in front, and sets `about` to a sentence on what that shows. */
static GBytes *make_picture(WhySessionView *view, WhyPicture picture, const char **about,
                            GError **error)
{
    const WhyPage page = why_session_get_page(view->session);
    if (page == WHY_PAGE_GRAPH) {
        *about = _("It shows the whole task graph.");
        return why_task_graph_view_make_picture(
            WHY_TASK_GRAPH_VIEW(adw_bin_get_child(ADW_BIN(view->graph_page))), picture, error);
    }
    if (page == WHY_PAGE_WHAT_IF) {
        *about = _("It shows the recorded and the simulated frame.");
        return why_sketch_view_make_picture(
            WHY_SKETCH_VIEW(why_what_if_view_get_sketch(view->what_if)), picture, error);
    }
    *about = page == WHY_PAGE_FINDINGS
                 ? _("It shows the timeline. Open a finding for a picture of it.")
                 : _("It shows the timeline.");
    const WhyScene scene = why_timeline_get_scene(view->timeline);
    g_autofree char *sentence =
        why_session_dup_sentence_in(view->session, why_viewport_range(&scene.viewport));
    picture.sentence = sentence;
    return why_picture_make(&picture, scene, error);
}

static void on_picture_file_chosen(GtkWindow *window, GFile *file)
{
    WhyWindow *self = WHY_WINDOW(window);
    g_autofree char *name = g_file_get_basename(file);
    g_autoptr(GError) error = NULL;
    WhyPictureFormat format;
    if (!why_picture_format_of(name, &format)) {
        why_workspace_refuse_export(self->workspace, file, _("The name must end in .png or .svg."));
        return;
    }
    g_autofree char *title = why_file_list_dup_title(why_workspace_get_files(self->workspace));
    const char *about;
    GBytes *picture =
        make_picture(self->view, (WhyPicture){format, .title = title}, &about, &error);
    if (picture)
        why_workspace_export(self->workspace, file, why_content_of_bytes, picture,
                             (GDestroyNotify)g_bytes_unref, about);
    else
        why_workspace_refuse_export(self->workspace, file, error->message);
}

static void on_range_file_chosen(GtkWindow *window, GFile *file)
{
    why_workspace_export_range(workspace_of(window), file);
}

static void on_view_file_chosen(GtkWindow *window, GFile *file)
{
    why_workspace_export_view(workspace_of(window), file);
}

/* An action that asks the user for a file. */
typedef struct {
    const char *name;
    WhyChoice choice;
    WhyChosen chosen;
    /* The end of the name that is suggested for a file to write; otherwise NULL. */
    const char *suffix;
} FileAction;

static const FileAction file_actions[] = {
    {"open", WHY_CHOOSE_CAPTURE, on_chosen, NULL},
    {"open-folder", WHY_CHOOSE_FOLDER, on_chosen, NULL},
    {"add", WHY_CHOOSE_CAPTURE, on_addition_chosen, NULL},
    {"add-folder", WHY_CHOOSE_FOLDER, on_addition_chosen, NULL},
    {"compare", WHY_CHOOSE_CAPTURE, on_older_chosen, NULL},
    {"save-view", WHY_CHOOSE_VIEW, on_view_file_chosen, WHY_VIEW_SUFFIX},
    {"export-picture", WHY_CHOOSE_PICTURE, on_picture_file_chosen, ".png"},
    {"export-range", WHY_CHOOSE_RANGE, on_range_file_chosen, "-part.json"},
    {"export-table", WHY_CHOOSE_TABLE, on_table_file_chosen, ".csv"},
};

/* Starts beside the first capture, and names a file to write after it. */
static void ask_beside_capture(GtkWindow *window, const FileAction *asked, GFile *capture)
{
    g_autoptr(GFile) folder = g_file_get_parent(capture);
    g_autofree char *stem = why_file_dup_name(capture);
    stem[strcspn(stem, "./")] = '\0';
    g_autofree char *name =
        asked->suffix ? g_strconcat(*stem ? stem : "capture", asked->suffix, NULL) : NULL;
    why_choose_file(window, asked->choice, folder ? folder : capture, name, asked->chosen);
}

static void ask_for_file(GSimpleAction *action, GVariant *parameter, void *window)
{
    const FileAction *asked = file_actions;
    while (strcmp(asked->name, g_action_get_name(G_ACTION(action))) != 0)
        asked++;
    const WhyFileList *files = why_workspace_get_files(workspace_of(window));
    if (!WHY_WINDOW(window)->view || !files)
        why_choose_file(window, asked->choice, NULL, NULL, asked->chosen);
    else if (asked->choice != WHY_CHOOSE_TABLE || find_rows(window))
        ask_beside_capture(window, asked, why_file_list_at(files, 0)->file);
}

static void open_recent_activated(GSimpleAction *action, GVariant *uri, void *window)
{
    g_autoptr(GFile) file = g_file_new_for_uri(g_variant_get_string(uri, NULL));
    on_chosen(window, file);
}

static void captures_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    WhyWorkspace *workspace = workspace_of(window);
    why_captures_dialog_show(window, why_workspace_get_files(workspace),
                             why_session_get_capture(why_workspace_get_session(workspace)),
                             load_files);
}

static void show_baseline_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    WhySession *session = why_workspace_get_session(workspace_of(window));
    const WhySession *baseline = session ? why_session_get_baseline(session) : NULL;
    WhyWindow *older =
        baseline ? find_window(gtk_window_get_application(window), has_session, baseline) : NULL;
    if (older)
        gtk_window_present(GTK_WINDOW(older));
}

static void reload_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    why_workspace_reload(workspace_of(window));
}

static void cancel_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    why_workspace_cancel(workspace_of(window));
}

static gboolean on_drop(GtkWindow *window, const GValue *value)
{
    for (const GSList *file = g_value_get_boxed(value); file; file = file->next)
        on_chosen(window, file->data);
    return TRUE;
}

void why_window_add_file_actions(WhyWindow *self)
{
    static const GActionEntry entries[] = {
        {.name = "open-recent", .activate = open_recent_activated, .parameter_type = "s"},
        {.name = "captures", .activate = captures_activated},
        {.name = "show-baseline", .activate = show_baseline_activated},
        {.name = "reload", .activate = reload_activated},
        {.name = "cancel", .activate = cancel_activated},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
    for (size_t i = 0; i < G_N_ELEMENTS(file_actions); i++) {
        const GActionEntry entry = {.name = file_actions[i].name, .activate = ask_for_file};
        g_action_map_add_action_entries(G_ACTION_MAP(self), &entry, 1, self);
    }
    GtkDropTarget *drop = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(drop), GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop));
}

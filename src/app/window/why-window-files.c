/* The actions that open, add and compare captures, and which window a capture opens in. */
#include "why-window-private.h"

#include "why-captures-dialog.h"
#include "why-compat-dialogs.h"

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

static bool is_empty(WhyWorkspace *workspace, const void *unused)
{
    return why_workspace_get_state(workspace) == WHY_WORKSPACE_EMPTY;
}

static bool has_files(WhyWorkspace *workspace, const void *files)
{
    const WhyFileList *own = why_workspace_get_files(workspace);
    return own && why_file_list_equal(own, files);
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
    WhyWindow *window = find_window(application, is_empty, NULL);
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

static void open_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    why_choose_file(window, WHY_CHOOSE_CAPTURE, NULL, on_chosen);
}

static void open_folder_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    why_choose_file(window, WHY_CHOOSE_FOLDER, NULL, on_chosen);
}

static void open_recent_activated(GSimpleAction *action, GVariant *uri, void *window)
{
    g_autoptr(GFile) file = g_file_new_for_uri(g_variant_get_string(uri, NULL));
    on_chosen(window, file);
}

static void add_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    why_choose_file(window, WHY_CHOOSE_CAPTURE, NULL, on_addition_chosen);
}

static void add_folder_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    why_choose_file(window, WHY_CHOOSE_FOLDER, NULL, on_addition_chosen);
}

static void compare_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    why_choose_file(window, WHY_CHOOSE_CAPTURE, NULL, on_older_chosen);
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
        {.name = "open", .activate = open_activated},
        {.name = "open-folder", .activate = open_folder_activated},
        {.name = "open-recent", .activate = open_recent_activated, .parameter_type = "s"},
        {.name = "add", .activate = add_activated},
        {.name = "add-folder", .activate = add_folder_activated},
        {.name = "captures", .activate = captures_activated},
        {.name = "compare", .activate = compare_activated},
        {.name = "show-baseline", .activate = show_baseline_activated},
        {.name = "reload", .activate = reload_activated},
        {.name = "cancel", .activate = cancel_activated},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
    GtkDropTarget *drop = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(drop), GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop));
}

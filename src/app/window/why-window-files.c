/* Choosing files, and which window they open in. */
#include "why-window-private.h"

#include "why-captures-dialog.h"
#include "why-compat.h"

typedef bool (*WindowTest)(WhyWindow *window, const void *wanted);

/* The one that was last in use first. */
static WhyWindow *find_window(GtkApplication *application, WindowTest passes, const void *wanted)
{
    for (const GList *window = gtk_application_get_windows(application); window;
         window = window->next)
        if (WHY_IS_WINDOW(window->data) && passes(window->data, wanted))
            return window->data;
    return NULL;
}

static bool is_empty(WhyWindow *window, const void *unused)
{
    return !why_window_get_files(window);
}

static bool has_files(WhyWindow *window, const void *files)
{
    return why_window_get_files(window) && why_file_list_equal(why_window_get_files(window), files);
}

static bool has_session(WhyWindow *window, const void *session)
{
    return why_window_get_session(window) == session;
}

static bool fits_view(WhyWindow *window, const void *data)
{
    const WhySavedView *view = data;
    if (!window->keeper || window->loading)
        return false;
    const WhyOpening *opening = why_view_keeper_get_opening(window->keeper);
    for (unsigned i = 0; i < MIN(view->captures->len, opening->files->len); i++)
        if (why_file_list_at(opening->files, i)->offset != why_saved_view_capture(view, i)->offset)
            return false;
    return why_opening_count_shared(opening, view) == view->captures->len;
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
        view && !window ? why_find_viewed_files(view, file, &error) : NULL;
    if (window) {
        why_window_show_view(window, g_steal_pointer(&view));
    } else if (files) {
        window = find_window(application, has_files, files);
        window = window ? window : get_empty_window(application);
        why_window_load(window, files, g_steal_pointer(&view));
    } else {
        window = get_empty_window(application);
        why_window_complain(window, error->message);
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
        why_window_load(get_empty_window(application), list, NULL);
}

static void on_chosen(GtkWindow *window, GFile *file)
{
    why_open(gtk_window_get_application(window), &file, 1);
}

static void on_addition_chosen(GtkWindow *window, GFile *file)
{
    g_autoptr(WhyFileList) files = why_file_list_copy(why_window_get_files(WHY_WINDOW(window)));
    why_file_list_add(files, file, 0);
    why_window_load(WHY_WINDOW(window), files, NULL);
}

static void on_older_chosen(GtkWindow *window, GFile *file)
{
    GtkApplication *application = gtk_window_get_application(window);
    g_autoptr(WhyFileList) files = why_file_list_new();
    why_file_list_add(files, file, 0);
    WhyWindow *older = find_window(application, has_files, files);
    if (!older || older == WHY_WINDOW(window))
        why_window_load(older = why_window_new(application), files, NULL);
    g_set_weak_pointer(&older->newer, WHY_WINDOW(window));
    if (older->view)
        why_session_set_baseline(why_window_get_session(WHY_WINDOW(window)),
                                 why_window_get_session(older));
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

static void on_files_applied(GtkWindow *window, const WhyFileList *files)
{
    why_window_load(WHY_WINDOW(window), files, NULL);
}

static void captures_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    why_captures_dialog_show(window, why_window_get_files(window),
                             why_session_get_capture(why_window_get_session(window)),
                             on_files_applied);
}

static void show_baseline_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    WhySession *session = why_window_get_session(window);
    const WhySession *baseline = session ? why_session_get_baseline(session) : NULL;
    WhyWindow *older =
        baseline ? find_window(gtk_window_get_application(window), has_session, baseline) : NULL;
    if (older)
        gtk_window_present(GTK_WINDOW(older));
}

static void reload_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    why_window_reload(window);
}

static void cancel_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    why_window_cancel(window);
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

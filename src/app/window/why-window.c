/* The window's pages, and the life of its session from loading to closing. */
#include "why-window-private.h"

#include "why-compat.h"
#include "why-config.h"
#include "why-keys.h"
#include "why-settings.h"
#include "why-start-page.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define PROGRESS_INTERVAL_MS 60

G_DEFINE_FINAL_TYPE(WhyWindow, why_window, ADW_TYPE_APPLICATION_WINDOW)

WhySession *why_window_get_session(WhyWindow *self)
{
    return self->view ? why_session_view_get_session(self->view) : NULL;
}

const WhyFileList *why_window_get_files(WhyWindow *self)
{
    return self->opening  ? self->opening->files
           : self->keeper ? why_view_keeper_get_opening(self->keeper)->files
                          : NULL;
}

static void enable(WhyWindow *self, const char *action, bool enabled)
{
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), action)), enabled);
}

void why_window_update_actions(WhyWindow *self)
{
    static const char *const with_session[] = {"add",          "add-folder",  "captures",
                                               "compare",      "save-view",   "export-picture",
                                               "export-range", "export-table"};
    const bool shows_session = self->view && (!self->loading || self->reloading);
    for (size_t i = 0; i < G_N_ELEMENTS(with_session); i++)
        enable(self, with_session[i], shows_session);
    enable(self, "reload",
           shows_session && why_file_list_can_be_reread(why_window_get_files(self)));
    enable(self, "cancel", self->loading || self->exports);
    gtk_widget_set_visible(self->history_buttons, shows_session);
    gtk_widget_set_visible(self->pane_buttons, shows_session);
}

static void show_page(WhyWindow *self, const char *page, const char *subtitle)
{
    const WhyFileList *files = why_window_get_files(self);
    g_autofree char *name = files ? why_file_list_dup_title(files) : NULL;
    g_autofree char *title =
        name ? g_strdup_printf(_("%s — Whylate"), name) : g_strdup(_("Whylate"));
    gtk_stack_set_visible_child_name(self->pages, page);
    adw_window_title_set_title(self->title, name ? name : title);
    adw_window_title_set_subtitle(self->title, subtitle);
    gtk_window_set_title(GTK_WINDOW(self), title);
    why_window_update_actions(self);
}

static void show_session_page(WhyWindow *self)
{
    const WhyCapture *capture = why_session_get_capture(why_window_get_session(self));
    const uint32_t threads = capture->counts.threads;
    const unsigned files = why_window_get_files(self)->len;
    g_autoptr(GString) subtitle = g_string_new(NULL);
    if (files > 1) {
        g_string_printf(subtitle, g_dngettext(GETTEXT_PACKAGE, "%u capture", "%u captures", files),
                        files);
        g_string_append(subtitle, " · ");
    }
    g_string_append_printf(subtitle, "%s · ", why_time_brief(capture->duration).text);
    g_string_append_printf(subtitle,
                           g_dngettext(GETTEXT_PACKAGE, "%s thread", "%s threads", threads),
                           why_text_count(threads).text);
    const bool returns = !gtk_widget_get_child_visible(GTK_WIDGET(self->session_page));
    show_page(self, "session", subtitle->str);
    if (returns)
        gtk_widget_activate_action(GTK_WIDGET(self), "doc.focus-timeline", NULL);
}

void why_window_complain(WhyWindow *self, const char *message)
{
    if (self->view) {
        why_session_view_show_toast(self->view, message, NULL, NULL);
        return;
    }
    g_autofree char *markup = g_markup_escape_text(message, -1);
    adw_status_page_set_description(self->error_page, markup);
    show_page(self, "error", NULL);
}

static void stop_loading(WhyWindow *self)
{
    why_work_cancel(&self->loading);
    g_clear_pointer(&self->opening, why_opening_unref);
    g_clear_pointer(&self->opening_watch, why_file_watch_free);
    g_clear_pointer(&self->awaited_view, why_saved_view_free);
    g_clear_handle_id(&self->progress_timer, g_source_remove);
    self->reloading = false;
}

/* The actions point into the view, so they go first. */
static void drop_session(WhyWindow *self)
{
    if (!self->view)
        return;
    /* A notebook that is taken apart with the focus in it tries to focus its next page. */
    gtk_window_set_focus(GTK_WINDOW(self), NULL);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "doc", NULL);
    g_clear_pointer(&self->watch, why_file_watch_free);
    g_clear_pointer(&self->keeper, why_view_keeper_free);
    self->view = NULL;
    adw_bin_set_child(self->session_page, NULL);
}

/* A comparison goes on with the new session on either side of it. */
static void keep_comparing(WhyWindow *self, WhySession *old, WhySession *session)
{
    WhySession *newer = self->newer ? why_window_get_session(self->newer) : NULL;
    if (newer && (!old || why_session_get_baseline(newer) == old))
        why_session_set_baseline(newer, session);
    if (newer && !old)
        gtk_window_present(GTK_WINDOW(self->newer));
    if (old && why_session_get_baseline(old))
        why_session_set_baseline(session, why_session_get_baseline(old));
}

/* A change during a load is heeded when that ends. */
static void heed_changes(void *window)
{
    WhyWindow *self = window;
    if (self->loading || !self->watch || !why_file_watch_take_change(self->watch))
        return;
    if (!why_file_list_can_be_reread(why_window_get_files(self)))
        why_window_complain(self, _("The capture’s file has changed"));
    else if (g_settings_get_boolean(why_settings_get(), "reload-on-change"))
        why_window_reload(self);
    else
        why_session_view_show_toast(self->view, _("The capture’s file has changed"), _("Reload"),
                                    "win.reload");
}

/* Places are on the first file's clock, so a view means nothing once that file is removed. */
static void carry_over(WhyWindow *self, WhySavedView *former, WhySessionView *old)
{
    const WhyTime origin = former->origin;
    const WhyOpening *opening = why_view_keeper_get_opening(self->keeper);
    if (why_opening_count_shared(opening, former) == 0)
        return;
    /* An earlier state of the former view was read before the load, and may have notes that have
     * been removed since. */
    if (opening->stored && g_strcmp0(why_saved_view_capture(former, 0)->fingerprint,
                                     why_saved_view_capture(opening->stored, 0)->fingerprint) == 0)
        why_session_set_notes(why_window_get_session(self), former->notes);
    why_view_keeper_show(self->keeper, former);
    if (former->origin == origin)
        why_session_take_history(why_window_get_session(self), why_session_view_get_session(old));
}

/* Takes `opening` and `watch`. */
static void show_session(WhyWindow *self, const WhyCapture *capture, WhyOpening *opening,
                         WhyFileWatch *watch)
{
    g_autoptr(WhySessionView) old = self->view ? g_object_ref(self->view) : NULL;
    g_autoptr(WhySavedView) former = old ? why_view_keeper_dup_view(self->keeper) : NULL;
    g_autoptr(WhySession) session = why_session_new(capture);
    drop_session(self);
    self->view = why_session_view_new(session);
    self->keeper = why_view_keeper_new(session, opening);
    self->watch = watch;
    if (old) {
        why_session_view_take_over(self->view, old);
        carry_over(self, former, old);
    }
    adw_bin_set_child(self->session_page, GTK_WIDGET(self->view));
    show_session_page(self);
    why_session_view_take_commands(self->view, GTK_WINDOW(self));
    keep_comparing(self, old ? why_session_view_get_session(old) : NULL, session);
    if (opening->is_fresh)
        why_recent_add(why_file_list_at(opening->files, 0)->file);

    if (opening->view_error) {
        g_autofree char *text =
            g_strdup_printf(_("The stored view was not opened, and is left as it is. %s"),
                            opening->view_error->message);
        why_window_complain(self, text);
    } else if (capture->report.entries[WHY_PROBLEM_APART].count > 0) {
        why_session_view_show_toast(self->view, _("The captures do not all overlap in time"),
                                    _("Set Offsets…"), "win.captures");
    }
}

void why_window_show_view(WhyWindow *self, WhySavedView *view)
{
    const char *viewed = why_saved_view_capture(view, 0)->fingerprint;
    const char *own = why_view_keeper_get_opening(self->keeper)->fingerprints->pdata[0];
    why_session_remember(why_window_get_session(self));
    why_view_keeper_show(self->keeper, view);
    if (viewed && own && strcmp(viewed, own) != 0)
        why_window_complain(
            self, _("The view was saved from a file with other content, so it may not fit"));
    why_saved_view_free(view);
}

static void on_loaded(GObject *source, GAsyncResult *result, void *data)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WhyCapture) capture = why_opening_load_finish(result, &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    WhyWindow *self = data;
    g_autoptr(WhyOpening) opening = g_steal_pointer(&self->opening);
    g_autoptr(WhySavedView) view = g_steal_pointer(&self->awaited_view);
    g_autoptr(WhyFileWatch) watch = g_steal_pointer(&self->opening_watch);
    stop_loading(self);
    if (capture && self->keeper) {
        why_view_keeper_catch_up(self->keeper);
        /* If this fails, so will the next, which says why. */
        why_view_keeper_flush(self->keeper, NULL);
    }
    if (capture) {
        show_session(self, capture, g_steal_pointer(&opening), g_steal_pointer(&watch));
        if (view)
            why_window_show_view(self, g_steal_pointer(&view));
    } else if (self->view) {
        show_session_page(self);
        why_window_complain(self, error->message);
    } else if (why_file_watch_take_change(watch) && why_file_list_can_be_reread(opening->files)) {
        why_window_load(self, opening->files, g_steal_pointer(&view));
    } else {
        why_window_complain(self, error->message);
    }
    heed_changes(self);
}

static gboolean show_progress(void *data)
{
    WhyWindow *self = data;
    const uint64_t read = self->opening->progress.bytes_read;
    const uint64_t total = self->opening->progress.bytes_total;
    g_autofree char *read_size = g_format_size(read);
    g_autofree char *total_size = g_format_size(total);
    g_autofree char *share = g_strdup_printf(_("%s of %s"), read_size, total_size);
    gtk_progress_bar_set_text(self->progress_bar, total == 0     ? read_size
                                                  : read < total ? share
                                                                 : _("Indexing…"));
    if (read < total)
        gtk_progress_bar_set_fraction(self->progress_bar, (double)read / (double)total);
    else
        gtk_progress_bar_pulse(self->progress_bar);
    return G_SOURCE_CONTINUE;
}

static void start_loading(WhyWindow *self, WhyOpening *opening)
{
    stop_loading(self);
    self->opening = opening;
    self->opening_watch = why_file_watch_new(opening->files, heed_changes, self);
    self->loading = g_cancellable_new();
    why_opening_load_async(opening, self->loading, on_loaded, self);
}

void why_window_load(WhyWindow *self, const WhyFileList *files, WhySavedView *view)
{
    start_loading(self, why_opening_new(files, !self->view && !view));
    self->awaited_view = view;
    self->progress_timer = g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, self);
    show_progress(self);
    show_page(self, "loading", NULL);
    gtk_window_present(GTK_WINDOW(self));
}

void why_window_reload(WhyWindow *self)
{
    const WhyFileList *files = why_view_keeper_get_opening(self->keeper)->files;
    if (!why_file_list_can_be_reread(files))
        return;
    start_loading(self, why_opening_new(files, false));
    self->reloading = true;
    show_page(self, "session", _("Reloading…"));
}

void why_window_cancel(WhyWindow *self)
{
    if (!self->loading) {
        why_window_cancel_exports(self);
        why_window_update_actions(self);
        return;
    }
    stop_loading(self);
    if (!self->view) {
        show_page(self, "start", NULL);
        return;
    }
    show_session_page(self);
    /* To reload now would undo the cancelling. */
    why_window_complain(self,
                        self->watch && why_file_watch_take_change(self->watch)
                            ? _("Loading was cancelled, though the capture’s file has changed")
                            : _("Loading was cancelled, so nothing has changed"));
}

static void remember_size(GtkWindow *window)
{
    int width;
    int height;
    gtk_window_get_default_size(window, &width, &height);
    g_settings_set_int(why_settings_get(), "window-width", width);
    g_settings_set_int(why_settings_get(), "window-height", height);
    g_settings_set_boolean(why_settings_get(), "window-maximized", gtk_window_is_maximized(window));
}

static void close_anyway(GtkWindow *window)
{
    why_window_cancel_exports(WHY_WINDOW(window));
    gtk_window_destroy(window);
}

/* True if it asks instead of letting the window close. */
static bool ask_about_notes(WhyWindow *self)
{
    g_autoptr(GError) error = NULL;
    if (!self->keeper || why_view_keeper_flush(self->keeper, &error) ||
        why_session_get_notes(why_window_get_session(self))->len == 0)
        return false;
    g_autofree char *body = g_strdup_printf(
        _("%s\n\nTo keep them, go back and choose Save View in the menu."), error->message);
    why_confirm_loss(GTK_WINDOW(self), _("Your Notes Could Not Be Stored"), body,
                     _("Close _Anyway"), close_anyway);
    return true;
}

static void close_despite_exports(GtkWindow *window)
{
    if (!ask_about_notes(WHY_WINDOW(window)))
        close_anyway(window);
}

static gboolean why_window_close_request(GtkWindow *window)
{
    WhyWindow *self = WHY_WINDOW(window);
    remember_size(window);
    if (self->exports)
        why_confirm_loss(window, _("An Export Is Still Running"),
                         _("Its file is saved only if the window stays open until it ends."),
                         _("Close _Anyway"), close_despite_exports);
    else if (!ask_about_notes(self))
        return GTK_WINDOW_CLASS(why_window_parent_class)->close_request(window);
    return GDK_EVENT_STOP;
}

/* Another window may have changed the notes meanwhile. */
static void on_activity_changed(WhyWindow *self)
{
    if (self->keeper && gtk_window_is_active(GTK_WINDOW(self)))
        why_view_keeper_catch_up(self->keeper);
}

static void why_window_dispose(GObject *object)
{
    WhyWindow *self = WHY_WINDOW(object);
    /* The window leaves the screen first, as taking its tables apart takes a moment. */
    gdk_display_flush(gtk_widget_get_display(GTK_WIDGET(self)));
    g_clear_weak_pointer(&self->newer);
    why_window_cancel_exports(self);
    stop_loading(self);
    drop_session(self);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_WINDOW);
    G_OBJECT_CLASS(why_window_parent_class)->dispose(object);
}

#define BIND(child) gtk_widget_class_bind_template_child(widget_class, WhyWindow, child)

static void why_window_class_init(WhyWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_window_dispose;
    GTK_WINDOW_CLASS(class)->close_request = why_window_close_request;
    g_type_ensure(WHY_TYPE_START_PAGE);
    gtk_widget_class_set_template_from_resource(widget_class, WHY_RESOURCE_PATH "/why-window.ui");
    BIND(title);
    BIND(pages);
    BIND(progress_bar);
    BIND(error_page);
    BIND(session_page);
    BIND(history_buttons);
    BIND(pane_buttons);
    BIND(main_menu);
}

static void why_window_init(WhyWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    why_window_add_file_actions(self);
    why_window_add_export_actions(self);
    why_keys_check("win.", G_ACTION_MAP(self));
    why_keys_install(GTK_WIDGET(self), WHY_IN_WINDOW);
    why_keys_show_in_menu(self->main_menu);
    g_signal_connect(self, "notify::is-active", G_CALLBACK(on_activity_changed), NULL);
    show_page(self, "start", NULL);
}

WhyWindow *why_window_new(GtkApplication *application)
{
    GSettings *settings = why_settings_get();
    return g_object_new(WHY_TYPE_WINDOW, "application", application, "default-width",
                        g_settings_get_int(settings, "window-width"), "default-height",
                        g_settings_get_int(settings, "window-height"), "maximized",
                        g_settings_get_boolean(settings, "window-maximized"), NULL);
}

/* The window shows the state of its workspace: a page for each state, and its messages. */
#include "why-window-private.h"

#include "why-compat-dialogs.h"
#include "why-config.h"
#include "why-keys.h"
#include "why-settings.h"
#include "why-start-page.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define PROGRESS_INTERVAL_MS 60

G_DEFINE_FINAL_TYPE(WhyWindow, why_window, ADW_TYPE_APPLICATION_WINDOW)

static void enable(WhyWindow *self, const char *action, bool enabled)
{
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), action)), enabled);
}

static void update_actions(WhyWindow *self)
{
    static const char *const with_session[] = {"add",          "add-folder",  "captures",
                                               "compare",      "save-view",   "export-picture",
                                               "export-range", "export-table"};
    const WhyWorkspaceState state = why_workspace_get_state(self->workspace);
    const bool shows_session = state == WHY_WORKSPACE_OPEN || state == WHY_WORKSPACE_RELOADING;
    const bool loads = state == WHY_WORKSPACE_LOADING || state == WHY_WORKSPACE_RELOADING;
    for (size_t i = 0; i < G_N_ELEMENTS(with_session); i++)
        enable(self, with_session[i], shows_session);
    enable(self, "reload",
           shows_session && why_file_list_can_be_reread(why_workspace_get_files(self->workspace)));
    enable(self, "cancel", loads || why_workspace_is_exporting(self->workspace));
    gtk_widget_set_visible(self->history_buttons, shows_session);
    gtk_widget_set_visible(self->pane_buttons, shows_session);
}

static void show_page(WhyWindow *self, const char *page, const char *subtitle)
{
    const WhyFileList *files = why_workspace_get_files(self->workspace);
    g_autofree char *name = files ? why_file_list_dup_title(files) : NULL;
    g_autofree char *title =
        name ? g_strdup_printf(_("%s — Whylate"), name) : g_strdup(_("Whylate"));
    gtk_stack_set_visible_child_name(self->pages, page);
    adw_window_title_set_title(self->title, name ? name : title);
    adw_window_title_set_subtitle(self->title, subtitle);
    gtk_window_set_title(GTK_WINDOW(self), title);
    update_actions(self);
}

static void show_session_page(WhyWindow *self)
{
    const WhyCapture *capture = why_session_get_capture(why_workspace_get_session(self->workspace));
    const uint32_t threads = capture->counts.threads;
    const unsigned files = why_workspace_get_files(self->workspace)->len;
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
    const bool was_hidden = !gtk_widget_get_child_visible(GTK_WIDGET(self->session_page));
    show_page(self, "session", subtitle->str);
    if (was_hidden && self->view)
        why_session_view_focus_page(self->view);
}

static gboolean show_progress(void *data)
{
    WhyWindow *self = data;
    const WhyProgress *progress = why_workspace_get_progress(self->workspace);
    const uint64_t read = progress->bytes_read;
    const uint64_t total = progress->bytes_total;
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

static void show_state(WhyWindow *self)
{
    g_clear_handle_id(&self->progress_timer, g_source_remove);
    switch (why_workspace_get_state(self->workspace)) {
    case WHY_WORKSPACE_EMPTY:
        show_page(self, "start", NULL);
        break;
    case WHY_WORKSPACE_LOADING:
        self->progress_timer = g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, self);
        show_progress(self);
        show_page(self, "loading", NULL);
        break;
    case WHY_WORKSPACE_OPEN:
        show_session_page(self);
        break;
    case WHY_WORKSPACE_RELOADING:
        show_page(self, "session", _("Reloading…"));
        break;
    }
}

void why_window_show_message(WhyWindow *self, const char *text, WhyOffer offer)
{
    const struct {
        const char *label;
        const char *action;
    } buttons[] = {[WHY_OFFER_RELOAD] = {_("Reload"), "win.reload"},
                   [WHY_OFFER_OFFSETS] = {_("Set Offsets…"), "win.captures"},
                   [WHY_OFFER_CANCEL] = {_("Cancel"), "win.cancel"}};
    if (self->view) {
        why_session_view_show_toast(self->view, text, buttons[offer].label, buttons[offer].action);
        return;
    }
    g_autofree char *markup = g_markup_escape_text(text, -1);
    adw_status_page_set_description(self->error_page, markup);
    show_page(self, "error", NULL);
}

static void remove_view(WhyWindow *self)
{
    if (!self->view)
        return;
    /* A GtkNotebook that is destroyed while it has the focus tries to focus its next page. */
    gtk_window_set_focus(GTK_WINDOW(self), NULL);
    /* The actions hold pointers into the view, so remove them before the view. */
    gtk_widget_insert_action_group(GTK_WIDGET(self), "session", NULL);
    self->view = NULL;
    adw_bin_set_child(self->session_page, NULL);
}

static void on_session_replaced(WhyWindow *self, gboolean is_fresh)
{
    g_autoptr(WhySessionView) old = self->view ? g_object_ref(self->view) : NULL;
    remove_view(self);
    self->view = why_session_view_new(why_workspace_get_session(self->workspace));
    adw_bin_set_child(self->session_page, GTK_WIDGET(self->view));
    /* A notebook cannot switch pages until it is in a window. */
    if (old)
        why_session_view_copy_layout(self->view, old);
    show_state(self);
    why_session_view_install_actions(self->view, GTK_WINDOW(self));
    if (is_fresh)
        why_recent_add(why_file_list_at(why_workspace_get_files(self->workspace), 0)->file);
}

static void apply_preferences(WhyWindow *self)
{
    GSettings *settings = why_settings_get();
    why_workspace_set_preferences(self->workspace,
                                  why_budget_of_rate(g_settings_get_int(settings, "frame-rate")),
                                  g_settings_get_boolean(settings, "reload-on-change"));
}

void why_window_cancel_exports(WhyWindow *self)
{
    why_workspace_cancel_exports(self->workspace);
}

static gboolean close_anyway(void *window)
{
    why_window_cancel_exports(window);
    gtk_window_destroy(window);
    return G_SOURCE_REMOVE;
}

/* Stores the view. If that would lose marks, asks whether to close anyway, and returns true. */
static bool ask_about_notes(WhyWindow *self)
{
    g_autoptr(GError) error = NULL;
    if (why_workspace_store_view(self->workspace, &error))
        return false;
    g_autofree char *body = g_strdup_printf(
        _("%s\n\nTo keep them, go back and choose Save View in the menu."), error->message);
    why_confirm_loss(GTK_WINDOW(self), _("Your Notes Could Not Be Stored"), body,
                     _("Close _Anyway"), close_anyway);
    return true;
}

static gboolean close_despite_exports(void *window)
{
    return ask_about_notes(window) ? G_SOURCE_REMOVE : close_anyway(window);
}

static gboolean why_window_close_request(GtkWindow *window)
{
    WhyWindow *self = WHY_WINDOW(window);
    int width;
    int height;
    gtk_window_get_default_size(window, &width, &height);
    g_settings_set_int(why_settings_get(), "window-width", width);
    g_settings_set_int(why_settings_get(), "window-height", height);
    g_settings_set_boolean(why_settings_get(), "window-maximized", gtk_window_is_maximized(window));

    if (why_workspace_is_exporting(self->workspace))
        why_confirm_loss(window, _("An Export Is Still Running"),
                         _("Its file is saved only if the window stays open until it ends."),
                         _("Close _Anyway"), close_despite_exports);
    else if (!ask_about_notes(self))
        return GTK_WINDOW_CLASS(why_window_parent_class)->close_request(window);
    return GDK_EVENT_STOP;
}

/* Another window may have changed the marks while this one was not active. */
static void on_is_active_changed(WhyWindow *self)
{
    if (self->workspace && gtk_window_is_active(GTK_WINDOW(self)))
        why_workspace_sync_notes(self->workspace);
}

static void why_window_dispose(GObject *object)
{
    WhyWindow *self = WHY_WINDOW(object);
    /* Flush so that the window disappears now, because destroying its tables takes a while. */
    gdk_display_flush(gtk_widget_get_display(GTK_WIDGET(self)));
    g_signal_handlers_disconnect_by_data(why_settings_get(), self);
    g_clear_handle_id(&self->progress_timer, g_source_remove);
    g_clear_pointer(&self->workspace, why_workspace_close);
    remove_view(self);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_WINDOW);
    G_OBJECT_CLASS(why_window_parent_class)->dispose(object);
    /* GTK 4.8 detaches the tooltip last, which can give the window a new table of actions. */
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
    why_keys_check("win.", G_ACTION_MAP(self));
    why_keys_install(GTK_WIDGET(self), WHY_IN_WINDOW);
    why_keys_show_in_menu(self->main_menu);
    g_signal_connect(self, "notify::is-active", G_CALLBACK(on_is_active_changed), NULL);

    self->workspace = why_workspace_new();
    g_signal_connect_swapped(self->workspace, "changed", G_CALLBACK(show_state), self);
    g_signal_connect_swapped(self->workspace, "session-replaced", G_CALLBACK(on_session_replaced),
                             self);
    g_signal_connect_swapped(self->workspace, "message", G_CALLBACK(why_window_show_message), self);
    g_signal_connect_swapped(self->workspace, "baseline-loaded", G_CALLBACK(gtk_window_present),
                             self);
    g_signal_connect_swapped(why_settings_get(), "changed", G_CALLBACK(apply_preferences), self);
    apply_preferences(self);
    show_state(self);
}

WhyWindow *why_window_new(GtkApplication *application)
{
    GSettings *settings = why_settings_get();
    return g_object_new(WHY_TYPE_WINDOW, "application", application, "default-width",
                        g_settings_get_int(settings, "window-width"), "default-height",
                        g_settings_get_int(settings, "window-height"), "maximized",
                        g_settings_get_boolean(settings, "window-maximized"), NULL);
}

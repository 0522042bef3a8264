#include "why-window.h"

#include "why-captures-dialog.h"
#include "why-compat.h"
#include "why-config.h"
#include "why-document-view.h"
#include "why-handover.h"
#include "why-text.h"
#include "why-work.h"

#include <glib/gi18n-lib.h>

#define PROGRESS_INTERVAL_MS 60
#define WARNING_SECONDS 10

/* Shared with the loading thread. */
typedef struct {
    WhyFileList *files;
    WhyProgress progress;
} Load;

struct _WhyWindow {
    AdwApplicationWindow parent_instance;
    AdwWindowTitle *title;
    GtkStack *pages;
    GtkProgressBar *progress_bar;
    AdwStatusPage *error_page;
    AdwToastOverlay *toasts;
    AdwBin *document_page;
    GtkWidget *history_buttons;
    GtkWidget *pane_buttons;

    /* NULL until there is a document: its files, and its keys that work anywhere in the window. */
    WhyFileList *files;
    GtkEventController *document_keys;
    /* Weak. */
    AdwToast *toast;
    /* Both NULL unless a load is running; the task owns the Load. */
    GCancellable *loading;
    const Load *load;
    unsigned progress_timer;
    /* The window that this one was opened to be compared with; weak. */
    WhyWindow *newer;
};

G_DEFINE_FINAL_TYPE(WhyWindow, why_window, ADW_TYPE_APPLICATION_WINDOW)

static void show_page(WhyWindow *self, const char *page, const char *name, const char *subtitle)
{
    gtk_stack_set_visible_child_name(self->pages, page);
    adw_window_title_set_title(self->title, name ? name : _("Whylate"));
    adw_window_title_set_subtitle(self->title, subtitle);
    g_autofree char *title =
        name ? g_strdup_printf(_("%s — Whylate"), name) : g_strdup(_("Whylate"));
    gtk_window_set_title(GTK_WINDOW(self), title);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.cancel", self->load != NULL);
    static const char *const with_document[] = {"win.add", "win.add-folder", "win.captures",
                                                "win.compare"};
    const bool shows_document = self->files && !self->load;
    for (size_t i = 0; i < G_N_ELEMENTS(with_document); i++)
        gtk_widget_action_set_enabled(GTK_WIDGET(self), with_document[i], shows_document);
    gtk_widget_set_visible(self->history_buttons, shows_document);
    gtk_widget_set_visible(self->pane_buttons, shows_document);
}

static void dismiss_toast(WhyWindow *self)
{
    if (self->toast)
        adw_toast_dismiss(self->toast);
    g_clear_weak_pointer(&self->toast);
}

/* `button` and its `action` may be NULL. */
static void show_toast(WhyWindow *self, const char *text, const char *button, const char *action)
{
    g_autofree char *markup = g_markup_escape_text(text, -1);
    dismiss_toast(self);
    AdwToast *toast = g_object_new(ADW_TYPE_TOAST, "title", markup, "timeout", WARNING_SECONDS,
                                   "button-label", button, "action-name", action, NULL);
    g_set_weak_pointer(&self->toast, toast);
    adw_toast_overlay_add_toast(self->toasts, toast);
}

static void stop_loading(WhyWindow *self)
{
    why_work_cancel(&self->loading);
    self->load = NULL;
    g_clear_handle_id(&self->progress_timer, g_source_remove);
}

static void free_load(void *data)
{
    Load *load = data;
    g_array_unref(load->files);
    g_free(load);
}

static void load_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    Load *load = data;
    GError *error = NULL;
    WhyCapture *capture =
        why_load(why_file_list_at(load->files, 0), load->files->len,
                 &(WhyLoadOptions){.progress = &load->progress}, cancellable, &error);
    if (capture)
        g_task_return_pointer(task, capture, (GDestroyNotify)why_capture_unref);
    else
        g_task_return_error(task, error);
}

/* NULL until it has one. */
static WhyDocument *get_document(WhyWindow *self)
{
    GtkWidget *view = adw_bin_get_child(self->document_page);
    return view ? why_document_view_get_document(WHY_DOCUMENT_VIEW(view)) : NULL;
}

static void show_document_page(WhyWindow *self)
{
    const WhyCapture *capture = why_document_get_capture(get_document(self));
    const uint32_t threads = capture->counts.threads;
    const unsigned files = self->files->len;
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
    g_autofree char *title = why_file_list_dup_title(self->files);
    show_page(self, "document", title, subtitle->str);
}

/* The actions point into the view, so they go first. */
static void drop_document(WhyWindow *self)
{
    /* A notebook that is taken apart with the focus in it tries to focus its next page. */
    gtk_window_set_focus(GTK_WINDOW(self), NULL);
    if (self->document_keys)
        gtk_widget_remove_controller(GTK_WIDGET(self), g_steal_pointer(&self->document_keys));
    gtk_widget_insert_action_group(GTK_WIDGET(self), "doc", NULL);
    g_clear_pointer(&self->files, g_array_unref);
    if (self->document_page)
        adw_bin_set_child(self->document_page, NULL);
}

/* A comparison goes on with the new document on either side of it. */
static void keep_comparing(WhyWindow *self, WhyDocument *old, WhyDocument *document)
{
    WhyDocument *newer = self->newer ? get_document(self->newer) : NULL;
    if (newer && (!old || why_document_get_baseline(newer) == old))
        why_document_set_baseline(newer, document);
    if (newer && !old)
        gtk_window_present(GTK_WINDOW(self->newer));
    if (old && why_document_get_baseline(old))
        why_document_set_baseline(document, why_document_get_baseline(old));
}

static void show_document(WhyWindow *self, const WhyCapture *capture, WhyFileList *files)
{
    g_autoptr(WhyDocument) old = self->files ? g_object_ref(get_document(self)) : NULL;
    g_autoptr(WhyDocument) document = why_document_new(capture);
    drop_document(self);
    self->files = g_array_ref(files);
    WhyDocumentView *view = why_document_view_new(document);
    if (old)
        why_hand_over(old, document);
    adw_bin_set_child(self->document_page, GTK_WIDGET(view));
    show_document_page(self);
    self->document_keys = why_document_view_take_commands(view, GTK_WINDOW(self));
    keep_comparing(self, old, document);
    if (capture->report.entries[WHY_PROBLEM_APART].count > 0)
        show_toast(self, _("The captures do not all overlap in time"), _("Set Offsets…"),
                   "win.captures");
}

static void return_to_document(WhyWindow *self, const char *reason)
{
    show_document_page(self);
    gtk_widget_activate_action(GTK_WIDGET(self), "doc.focus-timeline", NULL);
    show_toast(self, reason, NULL, NULL);
}

static void on_loaded(GObject *source, GAsyncResult *result, void *data)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WhyCapture) capture = g_task_propagate_pointer(G_TASK(result), &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    WhyWindow *self = data;
    const Load *load = g_task_get_task_data(G_TASK(result));
    stop_loading(self);
    if (capture) {
        show_document(self, capture, load->files);
    } else if (self->files) {
        return_to_document(self, error->message);
    } else {
        g_autofree char *markup = g_markup_escape_text(error->message, -1);
        adw_status_page_set_description(self->error_page, markup);
        show_page(self, "error", NULL, NULL);
    }
}

static gboolean show_progress(void *data)
{
    WhyWindow *self = data;
    const uint64_t read = self->load->progress.bytes_read;
    const uint64_t total = self->load->progress.bytes_total;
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

/* The open document, if any, stays until the new one is there. */
static void start_loading(WhyWindow *self, const WhyFileList *files)
{
    stop_loading(self);
    dismiss_toast(self);
    g_autofree char *title = why_file_list_dup_title(files);
    Load *load = g_new0(Load, 1);
    load->files = why_file_list_copy(files);
    self->load = load;
    self->loading = g_cancellable_new();
    self->progress_timer = g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, self);
    show_progress(self);
    show_page(self, "loading", title, NULL);
    gtk_window_present(GTK_WINDOW(self));

    g_autoptr(GTask) task = g_task_new(NULL, self->loading, on_loaded, self);
    g_task_set_task_data(task, load, free_load);
    g_task_run_in_thread(task, load_in_thread);
}

void why_window_open_together(WhyWindow *self, GFile *const *files, unsigned count)
{
    g_return_if_fail(count > 0);
    if (self->load || self->files)
        self = why_window_new(gtk_window_get_application(GTK_WINDOW(self)));
    g_autoptr(WhyFileList) list = why_file_list_new();
    for (unsigned i = 0; i < count; i++)
        why_file_list_add(list, files[i], 0);
    start_loading(self, list);
}

void why_window_open(WhyWindow *self, GFile *file)
{
    why_window_open_together(self, &file, 1);
}

static void on_addition_chosen(GtkWindow *window, GFile *file)
{
    WhyWindow *self = WHY_WINDOW(window);
    if (!self->files)
        return;
    g_autoptr(WhyFileList) files = why_file_list_copy(self->files);
    why_file_list_add(files, file, 0);
    start_loading(self, files);
}

static void add_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    why_choose_capture(GTK_WINDOW(widget), on_addition_chosen);
}

static void add_folder_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    why_choose_folder(GTK_WINDOW(widget), on_addition_chosen);
}

static void on_files_applied(GtkWindow *window, const WhyFileList *files)
{
    start_loading(WHY_WINDOW(window), files);
}

static void captures_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhyWindow *self = WHY_WINDOW(widget);
    why_captures_dialog_show(GTK_WINDOW(self), self->files,
                             why_document_get_capture(get_document(self)), on_files_applied);
}

static void on_chosen(GtkWindow *window, GFile *file)
{
    why_window_open(WHY_WINDOW(window), file);
}

static void open_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    why_choose_capture(GTK_WINDOW(widget), on_chosen);
}

static void open_folder_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    why_choose_folder(GTK_WINDOW(widget), on_chosen);
}

static void on_older_chosen(GtkWindow *window, GFile *file)
{
    WhyWindow *older = why_window_new(gtk_window_get_application(window));
    g_set_weak_pointer(&older->newer, WHY_WINDOW(window));
    why_window_open(older, file);
}

static void compare_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    why_choose_capture(GTK_WINDOW(widget), on_older_chosen);
}

static void show_baseline_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhyDocument *document = get_document(WHY_WINDOW(widget));
    const WhyDocument *baseline = document ? why_document_get_baseline(document) : NULL;
    for (const GList *window =
             gtk_application_get_windows(gtk_window_get_application(GTK_WINDOW(widget)));
         baseline && window; window = window->next) {
        if (WHY_IS_WINDOW(window->data) && get_document(window->data) == baseline) {
            gtk_window_present(window->data);
            return;
        }
    }
}

static void cancel_activated(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WhyWindow *self = WHY_WINDOW(widget);
    stop_loading(self);
    if (self->files)
        return_to_document(self, _("Loading was cancelled, so nothing has changed"));
    else
        show_page(self, "start", NULL, NULL);
}

static gboolean on_drop(WhyWindow *self, const GValue *value)
{
    for (const GSList *file = g_value_get_boxed(value); file; file = file->next)
        why_window_open(self, file->data);
    return TRUE;
}

static void why_window_dispose(GObject *object)
{
    g_clear_weak_pointer(&WHY_WINDOW(object)->newer);
    WhyWindow *self = WHY_WINDOW(object);
    stop_loading(self);
    g_clear_weak_pointer(&self->toast);
    drop_document(self);
    gtk_widget_dispose_template(GTK_WIDGET(self), WHY_TYPE_WINDOW);
    G_OBJECT_CLASS(why_window_parent_class)->dispose(object);
}

static void why_window_class_init(WhyWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = why_window_dispose;
    gtk_widget_class_install_action(widget_class, "win.open", NULL, open_activated);
    gtk_widget_class_install_action(widget_class, "win.open-folder", NULL, open_folder_activated);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_o, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                        "win.open-folder", NULL);
    gtk_widget_class_install_action(widget_class, "win.add", NULL, add_activated);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_a, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                        "win.add", NULL);
    gtk_widget_class_install_action(widget_class, "win.add-folder", NULL, add_folder_activated);
    gtk_widget_class_install_action(widget_class, "win.captures", NULL, captures_activated);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_l, GDK_CONTROL_MASK, "win.captures",
                                        NULL);
    gtk_widget_class_install_action(widget_class, "win.compare", NULL, compare_activated);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_d, GDK_CONTROL_MASK, "win.compare",
                                        NULL);
    gtk_widget_class_install_action(widget_class, "win.show-baseline", NULL,
                                    show_baseline_activated);
    gtk_widget_class_install_action(widget_class, "win.cancel", NULL, cancel_activated);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "win.cancel", NULL);
    gtk_widget_class_set_template_from_resource(widget_class, WHY_RESOURCE_PATH "/why-window.ui");
    gtk_widget_class_bind_template_child(widget_class, WhyWindow, title);
    gtk_widget_class_bind_template_child(widget_class, WhyWindow, pages);
    gtk_widget_class_bind_template_child(widget_class, WhyWindow, progress_bar);
    gtk_widget_class_bind_template_child(widget_class, WhyWindow, error_page);
    gtk_widget_class_bind_template_child(widget_class, WhyWindow, toasts);
    gtk_widget_class_bind_template_child(widget_class, WhyWindow, document_page);
    gtk_widget_class_bind_template_child(widget_class, WhyWindow, history_buttons);
    gtk_widget_class_bind_template_child(widget_class, WhyWindow, pane_buttons);
}

static void why_window_init(WhyWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkDropTarget *drop = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(drop), GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop));
    show_page(self, "start", NULL, NULL);
}

WhyWindow *why_window_new(GtkApplication *application)
{
    return g_object_new(WHY_TYPE_WINDOW, "application", application, NULL);
}

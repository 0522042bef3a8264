#include "why-window.h"

#include "why-compat.h"
#include "why-config.h"
#include "why-document-view.h"
#include "why-load.h"
#include "why-text.h"
#include "why-work.h"

#include <glib/gi18n-lib.h>

#define PROGRESS_INTERVAL_MS 60

/* Shared with the loading thread. */
typedef struct {
    GFile *file;
    char *name;
    WhyProgress progress;
} Load;

struct _WhyWindow {
    AdwApplicationWindow parent_instance;
    AdwWindowTitle *title;
    GtkStack *pages;
    GtkProgressBar *progress_bar;
    AdwStatusPage *error_page;
    AdwBin *document_page;
    GtkWidget *history_buttons;
    GtkWidget *pane_buttons;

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
    g_object_unref(load->file);
    g_free(load->name);
    g_free(load);
}

static void load_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    Load *load = data;
    GError *error = NULL;
    WhyCapture *capture =
        why_load(&(WhyInput){.file = load->file, .name = load->name}, 1,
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

static void show_document(WhyWindow *self, const WhyCapture *capture, const char *name)
{
    g_autoptr(WhyDocument) document = why_document_new(capture);
    WhyDocumentView *view = why_document_view_new(document);
    adw_bin_set_child(self->document_page, GTK_WIDGET(view));
    gtk_widget_set_visible(self->history_buttons, TRUE);
    gtk_widget_set_visible(self->pane_buttons, TRUE);

    const uint32_t threads = capture->counts.threads;
    g_autofree char *thread_count =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s thread", "%s threads", threads),
                        why_text_count(threads).text);
    g_autofree char *subtitle =
        g_strconcat(why_time_brief(capture->duration).text, " · ", thread_count, NULL);
    show_page(self, "document", name, subtitle);
    why_document_view_take_commands(view, GTK_WINDOW(self));
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.compare", TRUE);
    if (self->newer && get_document(self->newer)) {
        why_document_set_baseline(get_document(self->newer), document);
        gtk_window_present(GTK_WINDOW(self->newer));
    }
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
        show_document(self, capture, load->name);
        return;
    }
    g_autofree char *markup = g_markup_escape_text(error->message, -1);
    adw_status_page_set_description(self->error_page, markup);
    show_page(self, "error", NULL, NULL);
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

void why_window_open(WhyWindow *self, GFile *file)
{
    if (self->load || adw_bin_get_child(self->document_page))
        self = why_window_new(gtk_window_get_application(GTK_WINDOW(self)));
    g_autofree char *basename = g_file_get_basename(file);
    Load *load = g_new0(Load, 1);
    load->file = g_object_ref(file);
    load->name = why_text_dup_printable(basename ? basename : "", G_MAXSIZE);
    self->load = load;
    self->loading = g_cancellable_new();
    self->progress_timer = g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, self);
    show_progress(self);
    show_page(self, "loading", load->name, NULL);
    gtk_window_present(GTK_WINDOW(self));

    g_autoptr(GTask) task = g_task_new(NULL, self->loading, on_loaded, self);
    g_task_set_task_data(task, load, free_load);
    g_task_run_in_thread(task, load_in_thread);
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
    stop_loading(WHY_WINDOW(widget));
    show_page(WHY_WINDOW(widget), "start", NULL, NULL);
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
    gtk_widget_insert_action_group(GTK_WIDGET(self), "doc", NULL);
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
    gtk_widget_class_bind_template_child(widget_class, WhyWindow, document_page);
    gtk_widget_class_bind_template_child(widget_class, WhyWindow, history_buttons);
    gtk_widget_class_bind_template_child(widget_class, WhyWindow, pane_buttons);
}

static void why_window_init(WhyWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.compare", FALSE);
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

/* Saving the view, and exporting a picture, a table or a range. */
#include "why-window-private.h"

#include "why-compat.h"
#include "why-picture.h"
#include "why-table.h"
#include "why-text.h"
#include "why-trace-export.h"

#include <glib/gi18n-lib.h>

/* How long a table's rows are gathered before the main loop gets its turn. */
#define TURN_US 8000
/* Without it, spreadsheets on Windows misread UTF-8. */

/* It has one source: a picture, a table or a capture. */
typedef struct {
    GFile *file;
    bool existed;
    /* NULL once the file is in its place. */
    GOutputStream *stream;

    GBytes *picture;
    WhyTable *table;
    uint64_t edition;
    size_t rows_written;
    const WhyCapture *capture;
    WhyScope scope;
    WhyExportSummary summary;
} Export;

/* GIO leaves a file as it was if the closing of its replacement is cancelled. */
static void abandon(Export *job)
{
    g_autoptr(GOutputStream) stream = g_steal_pointer(&job->stream);
    g_autoptr(GCancellable) cancelled = g_cancellable_new();
    g_cancellable_cancel(cancelled);
    if (stream)
        g_output_stream_close(stream, cancelled, NULL);
    if (stream && !job->existed)
        g_file_delete(job->file, NULL, NULL);
}

static void free_export(void *data)
{
    Export *job = data;
    abandon(job);
    g_object_unref(job->file);
    g_clear_pointer(&job->picture, g_bytes_unref);
    g_clear_pointer(&job->capture, why_capture_unref);
    why_scope_clear(&job->scope);
    g_free(job);
}

static void report(WhyWindow *self, GFile *file, const char *outcome, bool failed)
{
    g_autofree char *name = why_file_dup_name(file);
    g_autofree char *text =
        g_strdup_printf(failed ? _("“%s” was not saved. %s") : _("Saved “%s”. %s"), name, outcome);
    why_document_view_show_toast(self->view, g_strchomp(text), NULL, NULL);
}

static bool may_write(WhyWindow *self, GFile *file)
{
    for (const GList *window =
             gtk_application_get_windows(gtk_window_get_application(GTK_WINDOW(self)));
         window; window = window->next) {
        const WhyFileList *files =
            WHY_IS_WINDOW(window->data) ? why_window_get_files(window->data) : NULL;
        if (files && why_file_list_covers(files, file)) {
            report(self, file, _("That would overwrite an open capture."), true);
            return false;
        }
    }
    return true;
}

static void on_exported(GObject *source, GAsyncResult *result, void *window)
{
    g_autoptr(GError) error = NULL;
    Export *job = g_task_get_task_data(G_TASK(result));
    g_task_propagate_boolean(G_TASK(result), &error);
    abandon(job);
    g_clear_object(&job->table);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    WhyWindow *self = window;
    g_autofree char *summary =
        job->capture && !error ? why_export_summary_dup_sentence(&job->summary) : NULL;
    g_clear_object(&self->exporting);
    why_window_update_actions(self);
    report(self, job->file, error ? error->message : summary ? summary : "", error != NULL);
}

/* NULL after telling the user why not. */
static GTask *begin_export(WhyWindow *self, GFile *file)
{
    g_autoptr(GError) error = NULL;
    if (self->exporting) {
        report(self, file, _("Another export is still running."), true);
        return NULL;
    }
    if (!may_write(self, file))
        return NULL;
    const bool existed = g_file_query_exists(file, NULL);
    GFileOutputStream *stream = g_file_replace(file, NULL, FALSE, 0, NULL, &error);
    if (!stream) {
        report(self, file, error->message, true);
        return NULL;
    }
    Export *job = g_new(Export, 1);
    *job =
        (Export){.file = g_object_ref(file), .existed = existed, .stream = G_OUTPUT_STREAM(stream)};
    self->exporting = g_cancellable_new();
    GTask *task = g_task_new(NULL, self->exporting, on_exported, self);
    g_task_set_task_data(task, job, free_export);
    why_window_update_actions(self);
    why_document_view_show_toast(self->view, _("Exporting…"), _("Cancel"), "win.cancel");
    return task;
}

static bool write_range(Export *job, GCancellable *cancellable, GError **error)
{
    if (!why_export_trace(job->capture, &job->scope, job->stream, &job->summary, cancellable,
                          error))
        return false;
    if (why_export_summary_is_empty(&job->summary))
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                            _("There is nothing in that range."));
    return !why_export_summary_is_empty(&job->summary);
}

static void finish_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    Export *job = data;
    GError *error = NULL;
    if ((job->picture &&
         !g_output_stream_write_all(job->stream, g_bytes_get_data(job->picture, NULL),
                                    g_bytes_get_size(job->picture), NULL, cancellable, &error)) ||
        (job->capture && !write_range(job, cancellable, &error)) ||
        !g_output_stream_close(job->stream, cancellable, &error)) {
        g_task_return_error(task, error);
        return;
    }
    g_clear_object(&job->stream);
    g_task_return_boolean(task, TRUE);
}

/* A table's cells can be asked for on the main loop alone. */
static gboolean write_some_rows(void *task)
{
    Export *job = g_task_get_task_data(task);
    const size_t len = why_table_get_len(job->table);
    if (!gtk_widget_get_root(GTK_WIDGET(job->table)) ||
        why_table_get_edition(job->table) != job->edition) {
        g_task_return_new_error(task, G_IO_ERROR, G_IO_ERROR_FAILED, "%s",
                                _("The table changed meanwhile."));
        return G_SOURCE_REMOVE;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (job->rows_written == 0)
        why_table_append_csv_heading(job->table, g_string_append(text, WHY_BYTE_ORDER_MARK));
    const int64_t deadline = g_get_monotonic_time() + TURN_US;
    do
        why_table_append_csv_row(job->table, (uint32_t)job->rows_written++, text);
    while (job->rows_written < len && g_get_monotonic_time() < deadline);

    GError *error = NULL;
    if (!g_output_stream_write_all(job->stream, text->str, text->len, NULL,
                                   g_task_get_cancellable(task), &error))
        g_task_return_error(task, error);
    else if (job->rows_written < len)
        return G_SOURCE_CONTINUE;
    else
        g_task_run_in_thread(task, finish_in_thread);
    return G_SOURCE_REMOVE;
}

static WhyTable *find_table(WhyWindow *self)
{
    GtkWidget *panel = why_document_view_get_panel(self->view);
    WhyTable *table = gtk_widget_get_mapped(panel) ? why_table_find(panel) : NULL;
    if (table && why_table_get_len(table) > 0)
        return table;
    why_window_complain(self, _("Show a panel whose table has rows first"));
    return NULL;
}

static void on_table_file_chosen(GtkWindow *window, GFile *file)
{
    WhyTable *table = find_table(WHY_WINDOW(window));
    GTask *task = table ? begin_export(WHY_WINDOW(window), file) : NULL;
    if (!task)
        return;
    Export *job = g_task_get_task_data(task);
    job->table = g_object_ref(table);
    job->edition = why_table_get_edition(table);
    g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, write_some_rows, task, g_object_unref);
}

static void on_picture_file_chosen(GtkWindow *window, GFile *file)
{
    WhyWindow *self = WHY_WINDOW(window);
    g_autofree char *name = g_file_get_basename(file);
    g_autoptr(GError) error = NULL;
    WhyPictureFormat format;
    if (!why_picture_format_of(name, &format)) {
        report(self, file, _("The name must end in .png or .svg."), true);
        return;
    }
    WhyScene scene = why_document_view_get_scene(self->view);
    scene.hover = WHY_NO_HIT;
    scene.scale = format == WHY_PICTURE_SVG ? 1 : scene.scale;
    g_autoptr(GBytes) picture = why_picture_make(&scene, format, &error);
    g_autoptr(GTask) task = picture ? begin_export(self, file) : NULL;
    if (!picture)
        report(self, file, error->message, true);
    if (!task)
        return;
    ((Export *)g_task_get_task_data(task))->picture = g_steal_pointer(&picture);
    g_task_run_in_thread(task, finish_in_thread);
}

static void on_range_file_chosen(GtkWindow *window, GFile *file)
{
    WhyDocument *document = why_window_get_document(WHY_WINDOW(window));
    const WhyViewState *state = why_document_get_state(document);
    g_autoptr(GTask) task = begin_export(WHY_WINDOW(window), file);
    if (!task)
        return;
    Export *job = g_task_get_task_data(task);
    job->capture = why_capture_ref(why_document_get_capture(document));
    job->scope =
        state->has_range
            ? why_scope_copy(&state->range)
            : (WhyScope){why_range_clip(why_viewport_range(&state->viewport), WHY_RANGE_ALL), NULL,
                         false};
    g_task_run_in_thread(task, finish_in_thread);
}

static void on_view_file_chosen(GtkWindow *window, GFile *file)
{
    WhyWindow *self = WHY_WINDOW(window);
    g_autoptr(WhySavedView) view = why_view_keeper_dup_view(self->keeper);
    g_autoptr(GError) error = NULL;
    if (!g_file_peek_path(file))
        report(self, file, _("Choose a folder on this computer."), true);
    else if (may_write(self, file) && why_saved_view_write(view, g_file_peek_path(file), &error))
        report(self, file, "", false);
    if (error)
        report(self, file, error->message, true);
}

/* Suggests a file beside the capture and named after it. */
static void choose(WhyWindow *self, WhyChoice choice, const char *ending, WhyChosen chosen)
{
    GFile *capture = why_file_list_at(why_window_get_files(self), 0)->file;
    g_autoptr(GFile) folder = g_file_get_parent(capture);
    g_autofree char *stem = why_file_dup_name(capture);
    stem[strcspn(stem, "./")] = '\0';
    g_autofree char *name = g_strconcat(*stem ? stem : "capture", ending, NULL);
    g_autoptr(GFile) suggested = g_file_get_child(folder ? folder : capture, name);
    why_choose_file(GTK_WINDOW(self), choice, suggested, chosen);
}

static void save_view_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    choose(window, WHY_CHOOSE_VIEW, WHY_VIEW_SUFFIX, on_view_file_chosen);
}

static void picture_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    choose(window, WHY_CHOOSE_PICTURE, ".png", on_picture_file_chosen);
}

static void range_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    choose(window, WHY_CHOOSE_RANGE, "-part.json", on_range_file_chosen);
}

static void table_activated(GSimpleAction *action, GVariant *parameter, void *window)
{
    if (find_table(window))
        choose(window, WHY_CHOOSE_TABLE, ".csv", on_table_file_chosen);
}

void why_window_add_export_actions(WhyWindow *self)
{
    static const GActionEntry entries[] = {
        {.name = "save-view", .activate = save_view_activated},
        {.name = "export-picture", .activate = picture_activated},
        {.name = "export-range", .activate = range_activated},
        {.name = "export-table", .activate = table_activated},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
}

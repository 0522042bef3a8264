/* Saving the view, and exporting a picture, a table or a range. */
#include "why-window-private.h"

#include "why-compat.h"
#include "why-picture.h"
#include "why-save.h"
#include "why-table-view.h"
#include "why-text.h"
#include "why-trace-export.h"

#include <glib/gi18n-lib.h>

/* How long a table's rows are gathered before the main loop gets its turn. */
#define TURN_US 8000

/* A table's cells can be asked for on the main loop alone, which hands them to the writing thread
 * as text, a batch at a time. */
typedef struct {
    WhyTableView *table;
    uint64_t edition;
    size_t rows_done;
    bool has_more;
    bool changed;
    /* Of GString. */
    GAsyncQueue *batches;
} TableExport;

/* It has one source: a view, a picture, a table or a range. */
typedef struct {
    /* Weak. */
    WhyWindow *window;
    GApplication *application;
    GFile *file;

    WhySavedView *view;
    GBytes *picture;
    TableExport table;
    WhyRangeExport range;
} Export;

static void free_export(Export *job)
{
    g_clear_weak_pointer(&job->window);
    g_clear_object(&job->file);
    g_clear_pointer(&job->view, why_saved_view_free);
    g_clear_pointer(&job->picture, g_bytes_unref);
    g_clear_object(&job->table.table);
    g_clear_pointer(&job->table.batches, g_async_queue_unref);
    g_clear_pointer(&job->range.capture, why_capture_unref);
    why_scope_clear(&job->range.scope);
    g_free(job);
}

static void report(WhyWindow *self, GFile *file, const char *outcome, bool failed)
{
    g_autofree char *name = why_file_dup_name(file);
    g_autofree char *text =
        g_strdup_printf(failed ? _("“%s” was not saved. %s") : _("Saved “%s”. %s"), name, outcome);
    why_window_complain(self, g_strchomp(text));
}

static gboolean gather_rows(void *data)
{
    TableExport *rows = data;
    GString *text = g_string_new(NULL);
    rows->changed = !gtk_widget_get_root(GTK_WIDGET(rows->table)) ||
                    why_table_view_get_edition(rows->table) != rows->edition;
    rows->has_more = !rows->changed;
    /* Without the mark, spreadsheets on Windows misread UTF-8. */
    if (rows->has_more && rows->rows_done == 0)
        why_table_view_append_csv_heading(rows->table, g_string_append(text, WHY_BYTE_ORDER_MARK));
    const int64_t deadline = g_get_monotonic_time() + TURN_US;
    while (rows->has_more && g_get_monotonic_time() < deadline) {
        why_table_view_append_csv_row(rows->table, (uint32_t)rows->rows_done++, text);
        rows->has_more = rows->rows_done < why_table_view_get_len(rows->table);
    }
    g_async_queue_push(rows->batches, text);
    return G_SOURCE_REMOVE;
}

static bool content_of_table(GOutputStream *out, void *data, GCancellable *cancellable,
                             GError **error)
{
    TableExport *rows = data;
    do {
        g_idle_add(gather_rows, rows);
        g_autoptr(GString) text = g_async_queue_pop(rows->batches);
        if (!g_output_stream_write_all(out, text->str, text->len, NULL, cancellable, error))
            return false;
    } while (rows->has_more);
    if (rows->changed)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                            _("The table changed meanwhile."));
    return !rows->changed;
}

static void export_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    Export *job = data;
    const char *path = g_file_peek_path(job->file);
    GError *error = NULL;
    if (job->view)
        why_saved_view_write(job->view, path, cancellable, &error);
    else if (job->picture)
        why_save(path, why_content_of_bytes, job->picture, cancellable, &error);
    else if (job->table.table)
        why_save(path, content_of_table, &job->table, cancellable, &error);
    else
        why_save(path, why_content_of_range, &job->range, cancellable, &error);
    if (error)
        g_task_return_error(task, error);
    else
        g_task_return_boolean(task, TRUE);
}

static void on_exported(GObject *source, GAsyncResult *result, void *data)
{
    Export *job = data;
    WhyWindow *self = job->window;
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(result), &error);
    g_autofree char *summary =
        job->range.capture && !error ? why_export_summary_dup_sentence(&job->range.summary) : NULL;
    if (self && self->view) {
        self->exports = g_slist_remove(self->exports, g_task_get_cancellable(G_TASK(result)));
        why_window_update_actions(self);
        if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
            why_window_complain(self, _("The export was cancelled"));
        else
            report(self, job->file, error ? error->message : summary ? summary : "", error != NULL);
    }
    g_application_release(job->application);
    free_export(job);
}

static bool is_open(WhyWindow *window, GFile *file)
{
    return (window->opening && why_file_list_covers(window->opening->files, file)) ||
           (window->keeper &&
            why_file_list_covers(why_view_keeper_get_opening(window->keeper)->files, file));
}

/* NULL if there is no reason. */
static const char *find_reason_not_to_write(WhyWindow *self, GFile *file)
{
    if (!g_file_peek_path(file))
        return _("Choose a folder on this computer.");
    for (const GList *window =
             gtk_application_get_windows(gtk_window_get_application(GTK_WINDOW(self)));
         window; window = window->next)
        if (WHY_IS_WINDOW(window->data) && is_open(window->data, file))
            return _("That would change an open capture.");
    return NULL;
}

/* Takes what `source` holds. The program outlasts the window until the draft is gone. */
static void start_export(WhyWindow *self, GFile *file, Export source)
{
    Export *job = g_memdup2(&source, sizeof source);
    const char *reason = find_reason_not_to_write(self, file);
    if (reason) {
        report(self, file, reason, true);
        free_export(job);
        return;
    }
    g_set_weak_pointer(&job->window, self);
    job->application = G_APPLICATION(gtk_window_get_application(GTK_WINDOW(self)));
    job->file = g_object_ref(file);
    g_application_hold(job->application);

    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(NULL, cancellable, on_exported, job);
    /* A cancellation that comes too late must not deny that the file was replaced. */
    g_task_set_check_cancellable(task, FALSE);
    g_task_set_task_data(task, job, NULL);
    self->exports = g_slist_prepend(self->exports, cancellable);
    why_window_update_actions(self);
    why_session_view_show_toast(self->view, _("Exporting…"), _("Cancel"), "win.cancel");
    g_task_run_in_thread(task, export_in_thread);
}

void why_window_cancel_exports(WhyWindow *self)
{
    g_clear_slist(&self->exports, (GDestroyNotify)g_cancellable_cancel);
}

static WhyTableView *find_table(WhyWindow *self)
{
    GtkWidget *panel = why_session_view_get_panel(self->view);
    WhyTableView *table = gtk_widget_get_mapped(panel) ? why_table_view_find(panel) : NULL;
    if (table && why_table_view_get_len(table) > 0)
        return table;
    why_window_complain(self, _("Show a panel whose table has rows first"));
    return NULL;
}

static void on_table_file_chosen(GtkWindow *window, GFile *file)
{
    WhyTableView *table = find_table(WHY_WINDOW(window));
    if (table)
        start_export(WHY_WINDOW(window), file,
                     (Export){.table = {.table = g_object_ref(table),
                                        .edition = why_table_view_get_edition(table),
                                        .batches = g_async_queue_new()}});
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
    WhyScene scene = why_session_view_get_scene(self->view);
    scene.hover = WHY_NO_HIT;
    scene.scale = format == WHY_PICTURE_SVG ? 1 : scene.scale;
    GBytes *picture = why_picture_make(&scene, format, &error);
    if (picture)
        start_export(self, file, (Export){.picture = picture});
    else
        report(self, file, error->message, true);
}

static void on_range_file_chosen(GtkWindow *window, GFile *file)
{
    WhySession *session = why_window_get_session(WHY_WINDOW(window));
    const WhyViewState *state = why_session_get_state(session);
    const WhyScope in_view = {why_range_clip(why_viewport_range(&state->viewport), WHY_RANGE_ALL),
                              NULL, false};
    const WhyRangeExport range = {.capture = why_capture_ref(why_session_get_capture(session)),
                                  .scope =
                                      state->has_range ? why_scope_copy(&state->range) : in_view};
    start_export(WHY_WINDOW(window), file, (Export){.range = range});
}

static void on_view_file_chosen(GtkWindow *window, GFile *file)
{
    WhyWindow *self = WHY_WINDOW(window);
    why_view_keeper_catch_up(self->keeper);
    start_export(self, file, (Export){.view = why_view_keeper_dup_view(self->keeper)});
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

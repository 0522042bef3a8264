/* The actions that ask for a file, and have the workspace export something to it. */
#include "why-window-private.h"

#include "why-compat-dialogs.h"
#include "why-picture.h"
#include "why-table-view.h"
#include "why-text.h"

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

static void free_table_export(void *data)
{
    TableExport *rows = data;
    g_object_unref(rows->table);
    g_async_queue_unref(rows->batches);
    g_free(rows);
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

static WhyTableView *find_table(WhyWindow *self)
{
    GtkWidget *panel = why_session_view_get_panel(self->view);
    WhyTableView *table = gtk_widget_get_mapped(panel) ? why_table_view_find(panel) : NULL;
    if (table && why_table_view_get_len(table) > 0)
        return table;
    why_window_show_message(self, _("Show a panel whose table has rows first"), WHY_OFFER_NOTHING);
    return NULL;
}

static void on_table_file_chosen(GtkWindow *window, GFile *file)
{
    WhyTableView *table = find_table(WHY_WINDOW(window));
    if (!table)
        return;
    const TableExport rows = {.table = g_object_ref(table),
                              .edition = why_table_view_get_edition(table),
                              .batches = g_async_queue_new()};
    why_workspace_export(WHY_WINDOW(window)->workspace, file, content_of_table,
                         g_memdup2(&rows, sizeof rows), free_table_export);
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
    WhyScene scene = why_session_view_get_scene(self->view);
    scene.hover = WHY_NO_HIT;
    scene.scale = format == WHY_PICTURE_SVG ? 1 : scene.scale;
    GBytes *picture = why_picture_make(&scene, format, &error);
    if (picture)
        why_workspace_export(self->workspace, file, why_content_of_bytes, picture,
                             (GDestroyNotify)g_bytes_unref);
    else
        why_workspace_refuse_export(self->workspace, file, error->message);
}

static void on_range_file_chosen(GtkWindow *window, GFile *file)
{
    why_workspace_export_range(WHY_WINDOW(window)->workspace, file);
}

static void on_view_file_chosen(GtkWindow *window, GFile *file)
{
    why_workspace_export_view(WHY_WINDOW(window)->workspace, file);
}

/* Asks for a file, and suggests one beside the capture and named after it. */
static void choose(WhyWindow *self, WhyChoice choice, const char *ending, WhyChosen chosen)
{
    GFile *capture = why_file_list_at(why_workspace_get_files(self->workspace), 0)->file;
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

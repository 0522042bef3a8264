/* The actions that ask for a file, and have the workspace export something to it. */
#include "why-window-private.h"

#include "why-compat-dialogs.h"
#include "why-picture.h"
#include "why-table-view.h"
#include "why-table-writer.h"

#include <glib/gi18n-lib.h>

/* The rows of the panel in front. NULL, with a message, if there are none. */
static WhyTableRows *find_rows(WhyWindow *self)
{
    GtkWidget *panel = why_session_view_get_panel(self->view);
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
                             (GDestroyNotify)why_table_rows_unref);
    else if (error)
        why_workspace_refuse_export(self->workspace, file, error->message);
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
    if (find_rows(window))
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

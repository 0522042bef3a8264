/* Implements the list of a workspace's input files (see why-file-list.h). */
#include "why-file-list.h"

#include "why-save.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

static void clear_input(void *data)
{
    WhyInput *input = data;
    g_object_unref(input->file);
    g_free((char *)input->name);
}

WhyFileList *why_file_list_new(void)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(WhyInput));
    g_array_set_clear_func(list, clear_input);
    return list;
}

WhyFileList *why_file_list_copy(const WhyFileList *list)
{
    WhyFileList *copy = why_file_list_new();
    for (unsigned i = 0; i < list->len; i++)
        why_file_list_add(copy, why_file_list_at(list, i)->file, why_file_list_at(list, i)->offset);
    return copy;
}

char *why_file_dup_name(GFile *file)
{
    g_autofree char *basename = g_file_get_basename(file);
    return why_text_dup_printable(basename ? basename : "", G_MAXSIZE);
}

void why_file_list_add(WhyFileList *list, GFile *file, WhyTime offset)
{
    g_autofree char *name = why_file_dup_name(file);
    g_autoptr(GFile) folder = NULL;
    for (unsigned i = 0; i < list->len && !folder; i++)
        if (strcmp(why_file_list_at(list, i)->name, name) == 0)
            folder = g_file_get_parent(file);
    g_autofree char *folder_name = folder ? why_file_dup_name(folder) : NULL;
    char *shown = folder ? g_build_filename(folder_name, name, NULL) : g_strdup(name);
    const WhyInput input = {.file = g_object_ref(file), .name = shown, .offset = offset};
    g_array_append_val(list, input);
}

/* A view may come from anyone, and must not make the program read a device or a pipe. */
WhyFileList *why_file_list_of_view(const WhySavedView *view, GFile *view_file, GError **error)
{
    g_autoptr(WhyFileList) files = why_file_list_new();
    g_autoptr(GFile) folder = g_file_get_parent(view_file);
    for (unsigned i = 0; i < view->captures->len; i++) {
        const WhyViewedCapture *viewed = why_saved_view_capture(view, i);
        g_autofree char *name = g_file_get_basename(viewed->file);
        g_autoptr(GFile) beside = g_file_get_child(folder, name);
        GFile *file = why_file_can_be_reread(viewed->file) ? viewed->file : beside;
        if (!why_file_can_be_reread(file)) {
            g_autofree char *printable = why_text_dup_printable(name, WHY_TEXT_NAME_CHARS);
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                        _("This view is of “%s”, which was not found. Put it beside the view, or "
                          "open it first."),
                        printable);
            return NULL;
        }
        why_file_list_add(files, file, viewed->offset);
    }
    return g_steal_pointer(&files);
}

char *why_file_list_dup_title(const WhyFileList *list)
{
    const char *first = why_file_list_at(list, 0)->name;
    if (list->len == 1)
        return g_strdup(first);
    if (list->len == 2)
        return g_strconcat(first, " + ", why_file_list_at(list, 1)->name, NULL);
    /* Translators: a file's name, and how many other files are open with it. */
    return g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%s + %u more", "%s + %u more", list->len - 1), first,
        list->len - 1);
}

bool why_file_list_equal(const WhyFileList *a, const WhyFileList *b)
{
    for (unsigned i = 0; i < MIN(a->len, b->len); i++)
        if (!g_file_equal(why_file_list_at(a, i)->file, why_file_list_at(b, i)->file))
            return false;
    return a->len == b->len;
}

bool why_file_list_covers(const WhyFileList *list, GFile *file)
{
    for (unsigned i = 0; i < list->len; i++) {
        const char *capture = g_file_peek_path(why_file_list_at(list, i)->file);
        if (capture && why_save_would_change(g_file_peek_path(file), capture))
            return true;
    }
    return false;
}

bool why_file_can_be_reread(GFile *file)
{
    const GFileType type =
        g_file_is_native(file) ? g_file_query_file_type(file, 0, NULL) : G_FILE_TYPE_UNKNOWN;
    return type == G_FILE_TYPE_REGULAR || type == G_FILE_TYPE_DIRECTORY;
}

bool why_file_list_can_be_reread(const WhyFileList *list)
{
    for (unsigned i = 0; i < list->len; i++)
        if (!why_file_can_be_reread(why_file_list_at(list, i)->file))
            return false;
    return true;
}

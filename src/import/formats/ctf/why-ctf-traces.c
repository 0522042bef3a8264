/* Implements why-ctf-traces.h with a breadth-first search of folders. */
#include "why-ctf-traces.h"

#include "why-error.h"

#include <glib/gi18n-lib.h>

/* The most folders to look in besides the traces, so that a search of a home folder ends soon. */
#define MAX_FOLDERS 2000
#define ATTRIBUTES                                                                                 \
    G_FILE_ATTRIBUTE_STANDARD_NAME "," G_FILE_ATTRIBUTE_STANDARD_TYPE                              \
                                   "," G_FILE_ATTRIBUTE_STANDARD_SIZE "," G_FILE_ATTRIBUTE_ID_FILE

static void free_trace(void *data)
{
    WhyCtfTrace *trace = data;
    g_free(trace->path);
    g_free(trace->name);
    g_free(trace);
}

GPtrArray *why_ctf_traces_new(void)
{
    return g_ptr_array_new_with_free_func(free_trace);
}

WhyCtfTrace *why_ctf_traces_add(GPtrArray *traces, const char *path, const char *name,
                                uint64_t bytes)
{
    const WhyCtfTrace trace = {g_strdup(path), g_utf8_make_valid(name, -1), .bytes = bytes};
    g_ptr_array_add(traces, g_memdup2(&trace, sizeof trace));
    return traces->pdata[traces->len - 1];
}

typedef struct {
    /* Traces are named by their path from this folder. */
    GFile *top;
    GPtrArray *traces;
    /* Every folder found so far, in the order of their visits. */
    GPtrArray *folders;
    /* The folders' file ids, as links may lead in circles. */
    GHashTable *seen;
    GCancellable *cancellable;
} FolderSearch;

static bool is_ctf_file(GFile *file, GCancellable *cancellable)
{
    g_autoptr(GFileInputStream) stream = g_file_read(file, cancellable, NULL);
    uint8_t head[WHY_CTF_HEAD_SIZE];
    size_t len = 0;
    if (stream)
        g_input_stream_read_all(G_INPUT_STREAM(stream), head, sizeof head, &len, cancellable, NULL);
    return why_ctf_classify(head, len) != WHY_CTF_FILE_OTHER;
}

static bool search_folder(FolderSearch *search, GFile *folder, GError **error)
{
    g_autoptr(GFileEnumerator) children = g_file_enumerate_children(
        folder, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, search->cancellable, error);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_object_unref);
    g_autoptr(GPtrArray) subfolders = g_ptr_array_new_with_free_func(g_object_unref);
    bool has_metadata = false;
    uint64_t bytes = 0;
    for (;;) {
        GFileInfo *info;
        GFile *child;
        if (!children ||
            !g_file_enumerator_iterate(children, &info, &child, search->cancellable, error))
            return false;
        if (!info)
            break;
        const char *id = g_file_info_get_attribute_string(info, G_FILE_ATTRIBUTE_ID_FILE);
        if (g_file_info_get_name(info)[0] == '.')
            continue;
        if (g_file_info_get_file_type(info) == G_FILE_TYPE_REGULAR) {
            g_ptr_array_add(files, g_object_ref(child));
            has_metadata |= g_str_equal(g_file_info_get_name(info), WHY_CTF_METADATA_NAME);
            bytes += g_file_info_get_size(info);
        } else if (g_file_info_get_file_type(info) == G_FILE_TYPE_DIRECTORY &&
                   (!id || g_hash_table_add(search->seen, g_strdup(id)))) {
            g_ptr_array_add(subfolders, g_object_ref(child));
        }
    }
    /* Other programs have files named "metadata" too, so some file must also begin like CTF. A
     * stream will do, so that damaged metadata is reported and not overlooked. */
    for (unsigned i = 0; has_metadata && i < files->len; i++) {
        if (is_ctf_file(files->pdata[i], search->cancellable)) {
            g_autofree char *name = folder == search->top
                                        ? g_file_get_basename(folder)
                                        : g_file_get_relative_path(search->top, folder);
            why_ctf_traces_add(search->traces, g_file_peek_path(folder), name, bytes);
            return true;
        }
    }
    g_ptr_array_extend_and_steal(search->folders, g_steal_pointer(&subfolders));
    return true;
}

static GPtrArray *refuse(GError **error, const char *message)
{
    g_set_error_literal(error, WHY_ERROR, WHY_ERROR_UNREADABLE, message);
    return NULL;
}

GPtrArray *why_ctf_find_traces(GFile *folder, WhyReport *report, GCancellable *cancellable,
                               GError **error)
{
    if (!g_file_peek_path(folder))
        return refuse(error, _("This is a folder. It is not on this computer, so copy it here."));
    g_autoptr(GPtrArray) traces = why_ctf_traces_new();
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_object_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FolderSearch search = {folder, traces, folders, seen, cancellable};
    if (!search_folder(&search, folder, error))
        return NULL;
    for (unsigned i = 0; i < folders->len; i++) {
        if (i - traces->len >= MAX_FOLDERS)
            return refuse(error, _("This is a folder. It holds too many others to be searched for "
                                   "CTF traces, so choose one further down."));
        g_autoptr(GError) failure = NULL;
        if (search_folder(&search, folders->pdata[i], &failure))
            continue;
        if (g_cancellable_set_error_if_cancelled(cancellable, error))
            return NULL;
        why_report_add(report, WHY_PROBLEM_UNREAD_FOLDER, 1, failure->message);
    }
    if (traces->len == 0)
        return refuse(error, _("This is a folder. It holds no CTF trace, so choose a capture file "
                               "inside it."));
    return g_steal_pointer(&traces);
}

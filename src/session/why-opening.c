#include "why-opening.h"

#include "why-fingerprint.h"
#include "why-text.h"
#include "why-work.h"

#include <glib/gi18n-lib.h>

WhyOpening *why_opening_new(const WhyFileList *files, bool is_fresh)
{
    WhyOpening *opening = g_atomic_rc_box_new0(WhyOpening);
    opening->files = why_file_list_copy(files);
    opening->is_fresh = is_fresh;
    opening->fingerprints = g_ptr_array_new_with_free_func(g_free);
    return opening;
}

static void clear_opening(void *data)
{
    WhyOpening *opening = data;
    g_array_unref(opening->files);
    g_ptr_array_unref(opening->fingerprints);
    g_clear_pointer(&opening->store, why_view_store_unref);
    g_clear_pointer(&opening->stored, why_saved_view_free);
    g_clear_error(&opening->view_error);
}

void why_opening_unref(WhyOpening *opening)
{
    g_atomic_rc_box_release_full(opening, clear_opening);
}

unsigned why_opening_count_shared(const WhyOpening *opening, const WhySavedView *view)
{
    unsigned count = 0;
    for (; count < MIN(opening->files->len, view->captures->len); count++) {
        const WhyViewedCapture *viewed = why_saved_view_capture(view, count);
        const bool same_content =
            viewed->fingerprint &&
            g_strcmp0(viewed->fingerprint, opening->fingerprints->pdata[count]) == 0;
        if (!same_content &&
            !g_file_equal(viewed->file, why_file_list_at(opening->files, count)->file))
            break;
    }
    return count;
}

static void load_view(WhyOpening *opening, GCancellable *cancellable)
{
    const WhyFileList *files = opening->files;
    for (unsigned i = 0; i < files->len; i++)
        g_ptr_array_add(opening->fingerprints,
                        why_fingerprint_dup(why_file_list_at(files, i)->file, cancellable));
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "whylate", "views", NULL);
    opening->store = why_view_store_new(folder, why_file_list_at(files, 0)->file,
                                        opening->fingerprints->pdata[0]);
    opening->stored = why_view_store_load(opening->store, &opening->view_error);
    if (!opening->is_fresh || !opening->stored || files->len < 2 ||
        why_opening_count_shared(opening, opening->stored) < files->len)
        return;
    for (unsigned i = 0; i < files->len; i++)
        why_file_list_at(files, i)->offset = why_saved_view_capture(opening->stored, i)->offset;
}

static void load_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    WhyOpening *opening = data;
    GError *error = NULL;
    why_work_give_way();
    load_view(opening, cancellable);
    WhyCapture *capture =
        why_load(why_file_list_at(opening->files, 0), opening->files->len,
                 &(WhyLoadOptions){.progress = &opening->progress}, cancellable, &error);
    if (capture)
        g_task_return_pointer(task, capture, (GDestroyNotify)why_capture_unref);
    else
        g_task_return_error(task, error);
}

void why_opening_load_async(WhyOpening *opening, GCancellable *cancellable,
                            GAsyncReadyCallback callback, void *data)
{
    g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
    g_task_set_task_data(task, g_atomic_rc_box_acquire(opening), (GDestroyNotify)why_opening_unref);
    g_task_run_in_thread(task, load_in_thread);
}

WhyCapture *why_opening_load_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}

/* Someone else's view must not make us read a device or a pipe. */
WhyFileList *why_find_viewed_files(const WhySavedView *view, GFile *view_file, GError **error)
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

#include "why-opening.h"

#include "why-fingerprint.h"

WhyOpening *why_opening_new(const WhyFileList *files, bool is_fresh)
{
    WhyOpening *opening = g_atomic_rc_box_new0(WhyOpening);
    opening->files = why_file_list_copy(files);
    opening->is_fresh = is_fresh;
    opening->fingerprints = g_ptr_array_new_with_free_func(g_free);
    return opening;
}

WhyOpening *why_opening_ref(WhyOpening *opening)
{
    return g_atomic_rc_box_acquire(opening);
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

WhyCapture *why_opening_load(WhyOpening *opening, GCancellable *cancellable, GError **error)
{
    load_view(opening, cancellable);
    return why_load(why_file_list_at(opening->files, 0), opening->files->len,
                    &(WhyLoadOptions){.progress = &opening->progress}, cancellable, error);
}

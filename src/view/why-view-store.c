/* A view is in CONTENT.whylate, or where that cannot be read, in CONTENT-2.whylate and so on. A
 * link named after the capture's path leads to the last view saved for it. */
#include "why-view-store.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define MAX_SLOTS 100
/* Notes are private. */
#define FOLDER_MODE 0700

struct WhyViewStore {
    GMutex mutex;
    char *folder;
    char *stem;
    char *link;
    /* Those last loaded or saved here; a note on disk that is not among them is someone else's. */
    WhyNotes *known;
    uint64_t serial;
};

WhyViewStore *why_view_store_new(const char *folder, GFile *capture, const char *fingerprint)
{
    WhyViewStore *store = g_atomic_rc_box_new0(WhyViewStore);
    g_autofree char *uri = g_file_get_uri(capture);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, uri, -1);
    g_mutex_init(&store->mutex);
    store->folder = g_strdup(folder);
    store->stem = g_strdup(fingerprint ? fingerprint : hash);
    store->link = g_strconcat(folder, "/path-", hash, NULL);
    return store;
}

WhyViewStore *why_view_store_ref(WhyViewStore *store)
{
    return g_atomic_rc_box_acquire(store);
}

static void clear_store(void *data)
{
    WhyViewStore *store = data;
    g_mutex_clear(&store->mutex);
    g_free(store->folder);
    g_free(store->stem);
    g_free(store->link);
    g_clear_pointer(&store->known, why_notes_unref);
}

void why_view_store_unref(WhyViewStore *store)
{
    g_atomic_rc_box_release_full(store, clear_store);
}

static char *dup_slot_path(const WhyViewStore *store, unsigned slot)
{
    return slot == 1
               ? g_strconcat(store->folder, "/", store->stem, WHY_VIEW_SUFFIX, NULL)
               : g_strdup_printf("%s/%s-%u" WHY_VIEW_SUFFIX, store->folder, store->stem, slot);
}

static void add_notes(WhySavedView *view, const WhyNotes *added, const WhyNotes *known)
{
    g_autoptr(WhyNotes) own = view->notes;
    view->notes = why_notes_merge(own, added, known);
}

typedef struct {
    /* From the first readable file, with the notes of all. NULL if there is none. */
    WhySavedView *view;
    /* Why the first unreadable one is so. */
    GError *error;
    /* The readable files, or else one that is free. */
    GPtrArray *paths;
} Slots;

static void clear_slots(Slots *slots)
{
    g_clear_pointer(&slots->view, why_saved_view_free);
    g_clear_error(&slots->error);
    g_ptr_array_unref(slots->paths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Slots, clear_slots)

/* It looks past gaps, which a user who deletes a damaged file leaves. */
static Slots read_slots(const WhyViewStore *store)
{
    Slots slots = {.paths = g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *free_path = NULL;
    for (unsigned slot = 1; slot <= MAX_SLOTS; slot++) {
        g_autofree char *path = dup_slot_path(store, slot);
        if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
            free_path = free_path ? free_path : g_steal_pointer(&path);
            continue;
        }
        g_autoptr(GFile) file = g_file_new_for_path(path);
        g_autoptr(WhySavedView) view = why_saved_view_read(file, slots.error ? NULL : &slots.error);
        if (view)
            g_ptr_array_add(slots.paths, g_steal_pointer(&path));
        if (view && slots.view)
            add_notes(slots.view, view->notes, NULL);
        else if (view)
            slots.view = g_steal_pointer(&view);
    }
    if (!slots.view && free_path)
        g_ptr_array_add(slots.paths, g_steal_pointer(&free_path));
    return slots;
}

static void set_known(WhyViewStore *store, WhyNotes *notes)
{
    g_clear_pointer(&store->known, why_notes_unref);
    store->known = why_notes_ref(notes);
}

WhySavedView *why_view_store_load(WhyViewStore *store, GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&store->mutex);
    g_auto(Slots) slots = read_slots(store);
    if (slots.view) {
        set_known(store, slots.view->notes);
        return g_steal_pointer(&slots.view);
    }
    if (slots.error) {
        g_propagate_error(error, g_steal_pointer(&slots.error));
        return NULL;
    }
    g_autoptr(GFile) link = g_file_new_for_path(store->link);
    return g_file_test(store->link, G_FILE_TEST_EXISTS) ? why_saved_view_read(link, error) : NULL;
}

static bool fail(const char *path, int code, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code), "%s: %s", name, g_strerror(code));
    return false;
}

static bool point_link(const WhyViewStore *store, const char *path, GError **error)
{
    g_autofree char *target = g_path_get_basename(path);
    g_autofree char *present = g_file_read_link(store->link, NULL);
    g_autofree char *draft = g_strdup_printf("%s.%08x", store->link, g_random_int());
    return g_strcmp0(present, target) == 0 ||
           (symlink(target, draft) == 0 && g_rename(draft, store->link) == 0) ||
           fail(store->link, errno, error);
}

bool why_view_store_save(WhyViewStore *store, WhySavedView *view, uint64_t serial, GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&store->mutex);
    if (serial < store->serial)
        return true;
    if (g_mkdir_with_parents(store->folder, FOLDER_MODE) != 0)
        return fail(store->folder, errno, error);
    g_auto(Slots) slots = read_slots(store);
    if (slots.paths->len == 0)
        return fail(store->folder, EEXIST, error);
    g_autoptr(WhyNotes) own = why_notes_ref(view->notes);
    if (slots.view)
        add_notes(view, slots.view->notes, store->known);
    if (!why_saved_view_write(view, slots.paths->pdata[0], error))
        return false;
    store->serial = serial;
    set_known(store, own);
    const bool linked = point_link(store, slots.paths->pdata[0], error);
    /* Their notes are in the first now. */
    for (unsigned i = 1; i < slots.paths->len; i++)
        g_unlink(slots.paths->pdata[i]);
    return linked;
}

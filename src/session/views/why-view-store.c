/* The store is one folder. A view is named after its capture's fingerprint, so it follows a file
 * that is moved. A link named after the hash of the capture's path leads to the view last saved for
 * that path, so a new recording there inherits it:
 *
 *     path-9c1e -> 41f7.whylate      the first slot
 *                  41f7-2.whylate    the next, used only while the first cannot be read
 *
 * Several windows may save one view. The last place wins, but notes are merged three ways: each
 * store knows the notes that it last read or wrote, so it can tell its changes from others'. */
#include "why-view-store.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define MAX_SLOTS 100
/* The user's notes are private. */
#define FOLDER_MODE 0700

struct WhyViewStore {
    GMutex mutex;
    char *folder;
    char *stem;
    char *link;
    /* The notes last loaded or saved here. What differs on disk is another window's change. */
    WhyNotes *last_seen_notes;
    /* `last_seen_notes` came from an earlier recording at this path, and are not yet saved. */
    bool inherited;
    uint64_t serial;
};

WhyViewStore *why_view_store_new(const char *folder, GFile *capture, const char *fingerprint)
{
    WhyViewStore *store = g_new0(WhyViewStore, 1);
    g_autofree char *uri = g_file_get_uri(capture);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, uri, -1);
    g_mutex_init(&store->mutex);
    store->folder = g_strdup(folder);
    store->stem = g_strdup(fingerprint ? fingerprint : hash);
    store->link = g_strconcat(folder, "/path-", hash, NULL);
    return store;
}

void why_view_store_free(WhyViewStore *store)
{
    g_mutex_clear(&store->mutex);
    g_free(store->folder);
    g_free(store->stem);
    g_free(store->link);
    g_clear_pointer(&store->last_seen_notes, why_notes_unref);
    g_free(store);
}

static char *dup_slot_path(const WhyViewStore *store, unsigned slot)
{
    return slot == 1
               ? g_strconcat(store->folder, "/", store->stem, WHY_VIEW_SUFFIX, NULL)
               : g_strdup_printf("%s/%s-%u" WHY_VIEW_SUFFIX, store->folder, store->stem, slot);
}

static void merge_notes(WhySavedView *view, const WhyNotes *other, const WhyNotes *base)
{
    g_autoptr(WhyNotes) own = view->notes;
    view->notes = why_notes_merge(own, other, base);
}

typedef struct {
    /* The view of the first readable file, with the notes of all. NULL if there is none. */
    WhySavedView *view;
    /* The error of the first unreadable file. */
    GError *error;
    /* The paths of the readable files, or else of the first free slot. */
    GPtrArray *paths;
} Slots;

static void clear_slots(Slots *slots)
{
    g_clear_pointer(&slots->view, why_saved_view_free);
    g_clear_error(&slots->error);
    g_ptr_array_unref(slots->paths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Slots, clear_slots)

/* Tries every slot, because a user who deletes a damaged file leaves a gap. */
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
            merge_notes(slots.view, view->notes, NULL);
        else if (view)
            slots.view = g_steal_pointer(&view);
    }
    if (!slots.view && free_path)
        g_ptr_array_add(slots.paths, g_steal_pointer(&free_path));
    return slots;
}

static void set_known(WhyViewStore *store, WhyNotes *notes)
{
    g_clear_pointer(&store->last_seen_notes, why_notes_unref);
    store->last_seen_notes = why_notes_ref(notes);
    store->inherited = false;
}

static bool link_leads_to(const WhyViewStore *store, const char *path)
{
    g_autofree char *target = g_path_get_basename(path);
    g_autofree char *present = g_file_read_link(store->link, NULL);
    return g_strcmp0(present, target) == 0;
}

/* Returns the common ancestor for the three-way merge of notes, or NULL if there is none. Notes
 * inherited from an earlier recording count only if the stored view was saved for the same path,
 * since only then did its writer inherit them too. */
static const WhyNotes *find_base(const WhyViewStore *store, const Slots *slots)
{
    return !store->inherited || link_leads_to(store, slots->paths->pdata[0])
               ? store->last_seen_notes
               : NULL;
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
    WhySavedView *view =
        g_file_test(store->link, G_FILE_TEST_EXISTS) ? why_saved_view_read(link, error) : NULL;
    if (view) {
        set_known(store, view->notes);
        store->inherited = true;
    }
    return view;
}

WhyNotes *why_view_store_sync_notes(WhyViewStore *store, const WhyNotes *own, uint64_t serial)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&store->mutex);
    g_auto(Slots) slots = read_slots(store);
    g_autoptr(WhyNotes) notes =
        slots.view ? why_notes_merge(own, slots.view->notes, find_base(store, &slots)) : NULL;
    if (!notes || why_notes_equal(notes, own))
        return NULL;
    store->serial = serial;
    set_known(store, slots.view->notes);
    return g_steal_pointer(&notes);
}

static bool name_file_in_error(const char *path, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    g_prefix_error(error, "%s: ", name);
    return false;
}

static bool fail(const char *path, int code, GError **error)
{
    g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(code), g_strerror(code));
    return name_file_in_error(path, error);
}

/* Points the path's link at `path` by renaming a temporary link over it. The temporary name is
 * fixed, so that the next save removes a link that a crash left behind. */
static bool point_link(const WhyViewStore *store, const char *path, GError **error)
{
    if (link_leads_to(store, path))
        return true;
    g_autofree char *target = g_path_get_basename(path);
    g_autofree char *draft = g_strconcat(store->link, ".new", NULL);
    g_unlink(draft);
    return (symlink(target, draft) == 0 && g_rename(draft, store->link) == 0) ||
           fail(store->link, errno, error);
}

static bool merge_and_write(WhyViewStore *store, WhySavedView *view, uint64_t serial,
                            GError **error)
{
    g_auto(Slots) slots = read_slots(store);
    if (slots.paths->len == 0)
        return fail(store->folder, EEXIST, error);
    const char *path = slots.paths->pdata[0];
    g_autoptr(WhyNotes) own = why_notes_ref(view->notes);
    if (slots.view)
        merge_notes(view, slots.view->notes, find_base(store, &slots));
    if (!why_saved_view_write(view, path, NULL, error))
        return name_file_in_error(path, error);
    store->serial = serial;
    set_known(store, own);
    const bool linked = point_link(store, path, error);
    /* The notes of the other slots are in the first now. */
    for (unsigned i = 1; i < slots.paths->len; i++)
        g_unlink(slots.paths->pdata[i]);
    return linked;
}

bool why_view_store_save(WhyViewStore *store, WhySavedView *view, uint64_t serial, GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&store->mutex);
    if (serial < store->serial)
        return true;
    const int folder = g_mkdir_with_parents(store->folder, FOLDER_MODE) == 0
                           ? open(store->folder, O_DIRECTORY | O_RDONLY | O_CLOEXEC)
                           : -1;
    if (folder < 0)
        return fail(store->folder, errno, error);
    /* No other window or program may save between the reading and the writing. */
    flock(folder, LOCK_EX);
    const bool saved = merge_and_write(store, view, serial, error);
    flock(folder, LOCK_UN);
    close(folder);
    return saved;
}

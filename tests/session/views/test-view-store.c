/* The view store loses no note, whatever happens to the capture, the files or the program. */
#include "why-test.h"

#include "why-view-store.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

#define KILLS 25

static WhyViewStore *new_store(const char *folder, const char *path, const char *fingerprint)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    return why_view_store_new(folder, file, fingerprint);
}

/* Saves a view with one note for each word of `notes`. */
static bool save(WhyViewStore *store, const char *notes, uint64_t serial, GError **error)
{
    g_autofree char *json = why_test_dup_json("{'whylate-view':1,'captures':[{'file':'a'}],'origin_"
                                              "ns':'0','in_view':{'start_ns':'0','span_ns':'10'}}");
    g_autoptr(GFile) root = g_file_new_for_path("/");
    g_autoptr(WhySavedView) view = why_saved_view_parse(json, strlen(json), root, NULL);
    g_auto(GStrv) texts = g_strsplit(notes, " ", -1);
    g_autofree WhyNote *list = g_new0(WhyNote, g_strv_length(texts) + 1);
    for (unsigned i = 0; texts[i]; i++)
        list[i].text = texts[i];
    why_notes_unref(view->notes);
    view->notes = why_notes_new(list, g_strv_length(texts));
    return why_view_store_save(store, view, serial, error);
}

/* The stored notes with spaces between them, or else the error, or else "none". */
static char *dup_notes(WhyViewStore *store)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WhySavedView) view = why_view_store_load(store, &error);
    if (!view)
        return g_strdup(error ? error->message : "none");
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < view->notes->len; i++)
        g_string_append(g_string_append(text, i > 0 ? " " : ""), view->notes->at[i].text);
    return g_string_free(text, FALSE);
}

static char *dup_reopened(const char *folder, const char *path, const char *fingerprint)
{
    g_autoptr(WhyViewStore) store = new_store(folder, path, fingerprint);
    return dup_notes(store);
}

static void test_moved_and_recorded_anew(void)
{
    const char *folder = why_test_make_folder();
    g_autoptr(WhyViewStore) first = new_store(folder, "/trace.json", "1111");
    why_assert_text(dup_notes(first), "none");
    g_assert_true(save(first, "old", 1, NULL));
    why_assert_text(dup_reopened(folder, "/other.json", "3333"), "none");

    g_autoptr(WhyViewStore) second = new_store(folder, "/trace.json", "2222");
    why_assert_text(dup_notes(second), "old");
    g_assert_true(save(second, "new", 1, NULL));
    why_assert_text(dup_reopened(folder, "/trace.json", "2222"), "new");
    why_assert_text(dup_reopened(folder, "/trace.json", NULL), "new");
    why_assert_text(dup_reopened(folder, "/moved.json", "1111"), "old");
}

static void test_two_windows(void)
{
    const char *folder = why_test_make_folder();
    g_autoptr(WhyViewStore) left = new_store(folder, "/trace.json", "1111");
    g_autoptr(WhyViewStore) right = new_store(folder, "/copy.json", "1111");
    g_assert_true(save(left, "a b", 1, NULL));
    g_assert_true(save(right, "c", 1, NULL));
    g_assert_true(save(right, "c d", 2, NULL));
    g_assert_true(save(left, "a", 3, NULL));
    why_assert_text(dup_reopened(folder, "/trace.json", "1111"), "a c d");
    /* An earlier save that comes late changes nothing. */
    g_assert_true(save(left, "late", 2, NULL));
    why_assert_text(dup_reopened(folder, "/trace.json", "1111"), "a c d");
}

static void test_removed_stays_removed(void)
{
    /* The second round is of a new recording, whose windows inherit the notes of the last. */
    static const char *const fingerprints[] = {"1111", "2222"};
    for (size_t i = 0; i < G_N_ELEMENTS(fingerprints); i++) {
        const char *folder = why_test_make_folder();
        g_autoptr(WhyViewStore) first = new_store(folder, "/trace.json", "1111");
        g_assert_true(save(first, "a b c", 1, NULL));
        g_autoptr(WhyViewStore) left = new_store(folder, "/trace.json", fingerprints[i]);
        g_autoptr(WhyViewStore) right = new_store(folder, "/trace.json", fingerprints[i]);
        why_assert_text(dup_notes(left), "a b c");
        why_assert_text(dup_notes(right), "a b c");
        g_assert_true(save(left, "b2 c", 1, NULL));
        g_assert_true(save(right, "a b c", 1, NULL));
        g_assert_true(save(right, "a b c d", 2, NULL));
        why_assert_text(dup_reopened(folder, "/trace.json", fingerprints[i]), "b2 c d");
        /* Undoing the removal brings it back. */
        g_assert_true(save(left, "a b2 c", 2, NULL));
        why_assert_text(dup_reopened(folder, "/trace.json", fingerprints[i]), "a b2 c d");
    }
}

static void test_inherited_notes_join(void)
{
    const char *folder = why_test_make_folder();
    g_autoptr(WhyViewStore) first = new_store(folder, "/trace.json", "1111");
    g_autoptr(WhyViewStore) heir = new_store(folder, "/trace.json", "2222");
    g_autoptr(WhyViewStore) copy = new_store(folder, "/copy.json", "2222");
    g_assert_true(save(first, "a", 1, NULL));
    why_assert_text(dup_notes(heir), "a");
    g_assert_true(save(copy, "b", 1, NULL));
    g_assert_true(save(heir, "a", 1, NULL));
    why_assert_text(dup_reopened(folder, "/trace.json", "2222"), "a b");
}

static void test_sync_notes(void)
{
    const char *folder = why_test_make_folder();
    g_autoptr(WhyViewStore) left = new_store(folder, "/trace.json", "1111");
    g_autoptr(WhyViewStore) right = new_store(folder, "/copy.json", "1111");
    g_assert_true(save(left, "a", 1, NULL));
    g_autoptr(WhySavedView) view = why_view_store_load(right, NULL);
    g_assert_null(why_view_store_sync_notes(right, view->notes, 1));
    g_assert_true(save(left, "b", 2, NULL));
    g_autoptr(WhyNotes) notes = why_view_store_sync_notes(right, view->notes, 3);
    g_assert_cmpuint(notes->len, ==, 1);
    g_assert_cmpstr(notes->at[0].text, ==, "b");
    /* A save that began before the sync is dropped. */
    g_assert_true(save(right, "a", 2, NULL));
    why_assert_text(dup_reopened(folder, "/trace.json", "1111"), "b");
    g_assert_true(save(right, "c", 4, NULL));
    why_assert_text(dup_reopened(folder, "/trace.json", "1111"), "c");
}

static void test_unreadable_is_left(void)
{
    static const char *const cases[][2] = {
        {"{\"whylate-view\": 1, \"marks\": [{\"note\": \"prec", "damaged"},
        {"{\"whylate-view\": 2}", "newer"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = why_test_dup_temp_file("1111.whylate", cases[i][0], -1);
        g_autofree char *folder = g_path_get_dirname(path);
        g_autoptr(WhyViewStore) store = new_store(folder, "/trace.json", "1111");
        g_autofree char *message = dup_notes(store);
        why_assert_contains(message, path);
        why_assert_contains(message, cases[i][1]);
        g_assert_true(save(store, "since", 1, NULL));
        why_assert_text(why_test_dup_contents(path), cases[i][0]);
        why_assert_text(dup_reopened(folder, "/trace.json", "1111"), "since");

        /* Once the damaged file is mended, the notes of both are there, and a removed one stays
         * removed. */
        const char *aside = why_test_make_folder();
        g_autoptr(WhyViewStore) mender = new_store(aside, "/trace.json", "1111");
        g_autofree char *mended = g_build_filename(aside, "1111.whylate", NULL);
        g_assert_true(save(mender, "before", 1, NULL) && g_rename(mended, path) == 0);
        why_assert_text(dup_notes(store), "before since");
        g_assert_true(save(store, "before", 2, NULL));
        why_assert_text(dup_reopened(folder, "/trace.json", "1111"), "before");
    }
}

static void test_unwritable(void)
{
    g_autofree char *not_a_folder = why_test_dup_temp_file("views", "", 0);
    g_autoptr(WhyViewStore) store = new_store(not_a_folder, "/trace.json", "1111");
    g_autoptr(GError) error = NULL;
    g_assert_false(save(store, "a", 1, &error));
    why_assert_contains(error->message, not_a_folder);
}

/* Each save has one more long note, so that writing takes a while. */
static void save_until_killed(const char *folder, int saved)
{
    WhyViewStore *store = new_store(folder, "/trace.json", "1111");
    GString *notes = g_string_new("first");
    for (uint64_t serial = 1; save(store, notes->str, serial, NULL) && write(saved, "", 1) == 1;
         serial++)
        g_string_append_printf(notes, " %020000u", (unsigned)serial);
    _exit(1);
}

static void test_killed_while_saving(void)
{
    for (int round = 0; round < KILLS; round++) {
        const char *folder = why_test_make_folder();
        int saved[2];
        g_assert_cmpint(pipe(saved), ==, 0);
        const pid_t child = fork();
        if (child == 0)
            save_until_killed(folder, saved[1]);
        close(saved[1]);
        char byte;
        unsigned saves = read(saved[0], &byte, 1) == 1;
        /* The delay only makes the kill land at a different point of a save in each round. */
        g_usleep(g_test_rand_int_range(0, 30000));
        int status;
        g_assert_true(saves == 1 && kill(child, SIGKILL) == 0 &&
                      waitpid(child, &status, 0) == child && WIFSIGNALED(status));
        while (read(saved[0], &byte, 1) == 1)
            saves++;
        close(saved[0]);

        g_autoptr(WhyViewStore) store = new_store(folder, "/trace.json", "1111");
        g_autoptr(GError) error = NULL;
        g_autoptr(WhySavedView) view = why_view_store_load(store, &error);
        g_assert_no_error(error);
        g_assert_true(view->notes->len == saves || view->notes->len == saves + 1);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/view-store/moved-and-recorded-anew", test_moved_and_recorded_anew);
    g_test_add_func("/view-store/two-windows", test_two_windows);
    g_test_add_func("/view-store/removed-stays-removed", test_removed_stays_removed);
    g_test_add_func("/view-store/inherited-notes-join", test_inherited_notes_join);
    g_test_add_func("/view-store/sync-notes", test_sync_notes);
    g_test_add_func("/view-store/unreadable-is-left", test_unreadable_is_left);
    g_test_add_func("/view-store/unwritable", test_unwritable);
    g_test_add_func("/view-store/killed-while-saving", test_killed_while_saving);
    return g_test_run();
}

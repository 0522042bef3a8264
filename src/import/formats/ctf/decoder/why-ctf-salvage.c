/* The library checks each packet's header and size before it reads any event, unless LTTng has left
 * an index of the packets. So a bad file gets such an index, and is then read as far as it goes.
 * The trace itself is never written to: the library is shown folders of links in $TMPDIR. */
#include "why-ctf-salvage.h"

#include "why-ctf-files.h"
#include "why-ctf-index.h"
#include "why-ctf-output.h"

#include <glib/gstdio.h>
#include <unistd.h>

typedef enum { SHELF_SOUND, SHELF_BAD, SHELVES } Shelf;

typedef struct {
    char *path;
    /* Where it is, or would be, linked on each shelf. */
    char *links[SHELVES];
    bool is_linked[SHELVES];
    /* SHELVES once it is given up. */
    Shelf shelf;
} File;

typedef struct {
    const bt_component_class_source *class;
    WhyCtfOpened *opened;
    GPtrArray *files;
    /* On each shelf, one folder stands in for each part. */
    GPtrArray *folders[SHELVES];
} Salvage;

static void free_file(void *data)
{
    File *file = data;
    g_free(file->path);
    for (Shelf shelf = 0; shelf < SHELVES; shelf++)
        g_free(file->links[shelf]);
    g_free(file);
}

static void free_bad_file(void *data)
{
    WhyCtfBadFile *bad = data;
    g_free(bad->path);
    g_free(bad->stand_in);
    g_free(bad->cause);
    g_free(bad);
}

/* Moves a file from the sound ones to the bad ones, or from those out of sight. */
static void demote(Salvage *salvage, File *file, const char *cause)
{
    if (file->shelf++ == SHELF_BAD)
        return;
    WhyCtfBadFile *bad = g_new0(WhyCtfBadFile, 1);
    bad->path = g_strdup(file->path);
    bad->stand_in = g_strdup(file->links[SHELF_BAD]);
    bad->packets = why_ctf_write_index(file->path, bad->stand_in);
    if (bad->packets == 0)
        file->shelf = SHELVES;
    if (cause) {
        GString *renamed = g_string_new(cause);
        g_string_replace(renamed, file->links[SHELF_SOUND], file->path, 0);
        bad->cause = g_string_free(renamed, FALSE);
    }
    g_ptr_array_add(salvage->opened->bad_files, bad);
}

/* For some tracers the library decodes each stream's last packet in advance, to correct times that
 * Whylate does not use, and refuses the trace if that fails. So the copy names no tracer. */
static bool copy_metadata(const char *from, const char *to)
{
    static const char key[] = "tracer_name";
    g_autofree char *source = g_build_filename(from, WHY_CTF_METADATA_NAME, NULL);
    g_autofree char *target = g_build_filename(to, WHY_CTF_METADATA_NAME, NULL);
    g_autofree char *bytes = NULL;
    size_t len;
    if (!g_file_get_contents(source, &bytes, &len, NULL))
        return false;
    char *found = memmem(bytes, len, key, strlen(key));
    if (found)
        *found = 'T';
    return g_file_set_contents_full(target, bytes, (gssize)len, G_FILE_SET_CONTENTS_NONE, 0600,
                                    NULL);
}

static void list_streams(GPtrArray *files, const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] == '.' || g_str_equal(name, WHY_CTF_METADATA_NAME) ||
            !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        File *file = g_new0(File, 1);
        file->path = g_steal_pointer(&path);
        g_ptr_array_add(files, file);
    }
}

static bool make_stand_ins(Salvage *salvage, const char *part, GPtrArray *files)
{
    for (Shelf shelf = 0; shelf < SHELVES; shelf++) {
        char *folder = g_dir_make_tmp("XXXXXX", NULL);
        if (!folder)
            return false;
        g_ptr_array_add(salvage->folders[shelf], folder);
        g_autofree char *indexes = g_build_filename(folder, WHY_CTF_INDEX_FOLDER, NULL);
        if (!copy_metadata(part, folder) || (shelf == SHELF_BAD && g_mkdir(indexes, 0700) != 0))
            return false;
        for (unsigned i = 0; i < files->len; i++) {
            File *file = files->pdata[i];
            g_autofree char *name = g_path_get_basename(file->path);
            file->links[shelf] = g_build_filename(folder, name, NULL);
        }
    }
    return true;
}

static bool shelve(Salvage *salvage, char *const *parts)
{
    for (char *const *part = parts; *part; part++) {
        GPtrArray *files = g_ptr_array_new();
        list_streams(files, *part);
        const bool made = make_stand_ins(salvage, *part, files);
        g_ptr_array_extend_and_steal(salvage->files, files);
        if (!made)
            return false;
    }
    for (unsigned i = 0; i < salvage->files->len; i++) {
        File *file = salvage->files->pdata[i];
        if (why_ctf_is_shorter_than_index(file->path))
            demote(salvage, file, NULL);
    }
    return true;
}

typedef struct {
    unsigned first;
    unsigned end;
} Span;

/* Shows the library those of the files that are on the shelf, and no others. */
static WhyCtfReader *try_files(const Salvage *salvage, Shelf shelf, Span span)
{
    why_ctf_record_write(WHY_CTF_WORKING, 0, 0, NULL);
    for (unsigned i = 0; i < salvage->files->len; i++) {
        File *file = salvage->files->pdata[i];
        const bool is_shown = file->shelf == shelf && i >= span.first && i < span.end;
        if (is_shown && !file->is_linked[shelf] && symlink(file->path, file->links[shelf]) != 0)
            return NULL;
        if (!is_shown && file->is_linked[shelf])
            (void)g_unlink(file->links[shelf]);
        file->is_linked[shelf] = is_shown;
    }
    return why_ctf_reader_new(salvage->class, (char **)salvage->folders[shelf]->pdata,
                              BT_LOGGING_LEVEL_NONE);
}

/* NULL if the library takes the files. */
static char *dup_refusal(const Salvage *salvage, Shelf shelf, Span span)
{
    WhyCtfReader *reader = try_files(salvage, shelf, span);
    if (!reader)
        return why_ctf_take_cause();
    why_ctf_reader_free(reader);
    return NULL;
}

/* The library does not always say which file it refuses, so they are tried by halves. */
static void weed_out(Salvage *salvage, Shelf shelf)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_array_append_vals(spans, &(Span){0, salvage->files->len}, 1);
    for (unsigned i = 0; i < spans->len; i++) {
        const Span span = g_array_index(spans, Span, i);
        const unsigned middle = span.first + (span.end - span.first) / 2;
        g_autofree char *cause = dup_refusal(salvage, shelf, span);
        if (cause && middle > span.first)
            g_array_append_vals(spans, (Span[]){{span.first, middle}, {middle, span.end}}, 2);
        else if (cause && ((File *)salvage->files->pdata[middle])->shelf == shelf)
            demote(salvage, salvage->files->pdata[middle], cause);
    }
}

static bool open_shelf(Salvage *salvage, Shelf shelf)
{
    const Span all = {0, salvage->files->len};
    WhyCtfReader *reader = try_files(salvage, shelf, all);
    bt_current_thread_clear_error();
    if (!reader) {
        g_autofree char *metadata_fault = dup_refusal(salvage, shelf, (Span){0});
        if (metadata_fault)
            return false;
        weed_out(salvage, shelf);
        reader = try_files(salvage, shelf, all);
        bt_current_thread_clear_error();
    }
    if (reader)
        g_ptr_array_add(salvage->opened->readers, reader);
    return reader;
}

static bool salvage_trace(WhyCtfOpened *opened, const bt_component_class_source *class,
                          char *const *parts)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(free_file);
    g_autoptr(GPtrArray) sound = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_autoptr(GPtrArray) bad = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    Salvage salvage = {class, opened, files, {sound, bad}};
    if (!shelve(&salvage, parts) || files->len == 0 || !open_shelf(&salvage, SHELF_SOUND))
        return false;
    /* Bad files that it cannot open are reported all the same. */
    open_shelf(&salvage, SHELF_BAD);
    return true;
}

static bool has_cut_file(char *const *parts)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(free_file);
    for (char *const *part = parts; *part; part++)
        list_streams(files, *part);
    for (unsigned i = 0; i < files->len; i++)
        if (why_ctf_is_shorter_than_index(((File *)files->pdata[i])->path))
            return true;
    return false;
}

bool why_ctf_open(WhyCtfOpened *opened, const bt_component_class_source *class,
                  char *const *folders)
{
    opened->readers = g_ptr_array_new_with_free_func((GDestroyNotify)why_ctf_reader_free);
    opened->bad_files = g_ptr_array_new_with_free_func(free_bad_file);
    WhyCtfReader *reader =
        has_cut_file(folders) ? NULL : why_ctf_reader_new(class, folders, BT_LOGGING_LEVEL_NONE);
    bt_current_thread_clear_error();
    if (reader)
        g_ptr_array_add(opened->readers, reader);
    return reader || salvage_trace(opened, class, folders);
}

void why_ctf_opened_clear(WhyCtfOpened *opened)
{
    g_ptr_array_unref(opened->readers);
    g_ptr_array_unref(opened->bad_files);
}

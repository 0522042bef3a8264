/* The library checks each packet's header and size before it reads any event, and refuses the whole
 * trace for one bad file, unless LTTng has left an index of that file's packets. So the files are
 * sorted into two groups, and a bad one gets such an index and is read as far as it goes. The trace
 * itself is never written to: each group is a folder of links in $TMPDIR, with a reader of its own.
 *
 *     trace:  metadata cpu0 cpu1 (cut)  ->  sound:  metadata cpu0
 *                                           bad:    metadata cpu1 index/cpu1.idx
 */
#include "why-ctf-salvage.h"

#include "why-ctf-files.h"
#include "why-ctf-index.h"
#include "why-ctf-output.h"

#include <glib/gstdio.h>
#include <unistd.h>

typedef enum { GROUP_SOUND, GROUP_BAD, GROUPS } Group;

typedef struct {
    char *path;
    /* The path of the file's link in each group, whether or not it exists now. */
    char *links[GROUPS];
    bool is_linked[GROUPS];
    /* GROUPS once the file is given up. */
    Group group;
} File;

typedef struct {
    const bt_component_class_source *class;
    WhyCtfOpened *opened;
    GPtrArray *files;
    /* For each group, a stand-in for each of the trace's folders. */
    GPtrArray *folders[GROUPS];
} Salvage;

static void free_file(void *data)
{
    File *file = data;
    g_free(file->path);
    for (Group group = 0; group < GROUPS; group++)
        g_free(file->links[group]);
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

/* Moves a sound file to the bad ones, or gives up a bad one. */
static void demote(Salvage *salvage, File *file, const char *cause)
{
    if (file->group++ == GROUP_BAD)
        return;
    WhyCtfBadFile *bad = g_new0(WhyCtfBadFile, 1);
    bad->path = g_strdup(file->path);
    bad->stand_in = g_strdup(file->links[GROUP_BAD]);
    bad->packets = why_ctf_write_index(file->path, bad->stand_in);
    if (bad->packets == 0)
        file->group = GROUPS;
    if (cause) {
        GString *renamed = g_string_new(cause);
        g_string_replace(renamed, file->links[GROUP_SOUND], file->path, 0);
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
    for (Group group = 0; group < GROUPS; group++) {
        char *folder = g_dir_make_tmp("XXXXXX", NULL);
        if (!folder)
            return false;
        g_ptr_array_add(salvage->folders[group], folder);
        g_autofree char *indexes = g_build_filename(folder, WHY_CTF_INDEX_FOLDER, NULL);
        if (!copy_metadata(part, folder) || (group == GROUP_BAD && g_mkdir(indexes, 0700) != 0))
            return false;
        for (unsigned i = 0; i < files->len; i++) {
            File *file = files->pdata[i];
            g_autofree char *name = g_path_get_basename(file->path);
            file->links[group] = g_build_filename(folder, name, NULL);
        }
    }
    return true;
}

static bool group_files(Salvage *salvage, char *const *parts)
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
} FileRange;

/* Opens a reader on the group's files within the range, after linking those and no others. */
static WhyCtfReader *try_files(const Salvage *salvage, Group group, FileRange range)
{
    why_ctf_record_write(WHY_CTF_WORKING, 0, 0, NULL);
    for (unsigned i = 0; i < salvage->files->len; i++) {
        File *file = salvage->files->pdata[i];
        const bool is_shown = file->group == group && i >= range.first && i < range.end;
        if (is_shown && !file->is_linked[group] && symlink(file->path, file->links[group]) != 0)
            return NULL;
        if (!is_shown && file->is_linked[group])
            (void)g_unlink(file->links[group]);
        file->is_linked[group] = is_shown;
    }
    return why_ctf_reader_new(salvage->class, (char **)salvage->folders[group]->pdata,
                              BT_LOGGING_LEVEL_NONE);
}

/* Why the library refuses the files, or NULL if it takes them. */
static char *dup_refusal(const Salvage *salvage, Group group, FileRange range)
{
    WhyCtfReader *reader = try_files(salvage, group, range);
    if (!reader)
        return why_ctf_take_cause();
    why_ctf_reader_free(reader);
    return NULL;
}

/* The library does not always say which file it refuses, so they are tried by halves. */
static void demote_refused(Salvage *salvage, Group group)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(FileRange));
    g_array_append_vals(ranges, &(FileRange){0, salvage->files->len}, 1);
    for (unsigned i = 0; i < ranges->len; i++) {
        const FileRange range = g_array_index(ranges, FileRange, i);
        const unsigned middle = range.first + (range.end - range.first) / 2;
        g_autofree char *cause = dup_refusal(salvage, group, range);
        if (cause && middle > range.first)
            g_array_append_vals(ranges, (FileRange[]){{range.first, middle}, {middle, range.end}},
                                2);
        else if (cause && ((File *)salvage->files->pdata[middle])->group == group)
            demote(salvage, salvage->files->pdata[middle], cause);
    }
}

static bool open_group(Salvage *salvage, Group group)
{
    const FileRange all = {0, salvage->files->len};
    WhyCtfReader *reader = try_files(salvage, group, all);
    bt_current_thread_clear_error();
    if (!reader) {
        g_autofree char *metadata_fault = dup_refusal(salvage, group, (FileRange){0});
        if (metadata_fault)
            return false;
        demote_refused(salvage, group);
        reader = try_files(salvage, group, all);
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
    if (!group_files(&salvage, parts) || files->len == 0 || !open_group(&salvage, GROUP_SOUND))
        return false;
    /* Bad files that cannot be opened are reported all the same. */
    open_group(&salvage, GROUP_BAD);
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

/* Implements why-ctf-salvage.h.
 *
 * The library checks each packet's header and size before it reads any event, and refuses the whole
 * trace for one bad file, unless LTTng has left an index of that file's packets. So the files are
 * sorted into two groups, and a bad one gets such an index and is read as far as it goes. The trace
 * itself is never written to: each group is a folder of links in $TMPDIR, with a reader of its own.
 *
 *     trace:  metadata cpu0 cpu1 (cut)  ->  sound:  metadata cpu0
 *                                           bad:    metadata cpu1 index/cpu1.idx
 */
#include "why-ctf-salvage.h"

#include "why-ctf-files.h"
#include "why-ctf-output.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <unistd.h>

#define MAGIC_SIZE 4
#define MAGIC_AND_UUID_SIZE 20

/* LTTng's index files, version 1.0. All numbers are big-endian. */
typedef struct {
    uint32_t magic;
    uint32_t major;
    uint32_t minor;
    uint32_t entry_size;
} IndexHeader;

typedef struct {
    uint64_t offset;
    uint64_t packet_bits;
    uint64_t content_bits;
    uint64_t begin;
    uint64_t end;
    uint64_t discarded;
    uint64_t stream_class;
} IndexEntry;

static char *dup_index_path(const char *stream)
{
    g_autofree char *folder = g_path_get_dirname(stream);
    g_autofree char *name = g_path_get_basename(stream);
    return g_strdup_printf("%s/" WHY_CTF_INDEX_FOLDER "/%s.idx", folder, name);
}

/* Only LTTng's index reveals that a stream file was cut between two packets. */
static bool is_shorter_than_index(const char *path)
{
    g_autofree char *index_path = dup_index_path(path);
    g_autoptr(GMappedFile) index = g_mapped_file_new(index_path, FALSE, NULL);
    const size_t len = index ? g_mapped_file_get_length(index) : 0;
    IndexHeader header;
    GStatBuf status;
    if (len < sizeof header || g_stat(path, &status) != 0)
        return false;
    const char *bytes = g_mapped_file_get_contents(index);
    memcpy(&header, bytes, sizeof header);
    const size_t step = GUINT32_FROM_BE(header.entry_size);
    IndexEntry last;
    if (GUINT32_FROM_BE(header.magic) != WHY_CTF_INDEX_MAGIC || step < sizeof last ||
        step > len - sizeof header)
        return false;
    memcpy(&last, bytes + sizeof header + ((len - sizeof header) / step - 1) * step, sizeof last);
    return GUINT64_FROM_BE(last.offset) + GUINT64_FROM_BE(last.packet_bits) / 8 >
           (uint64_t)status.st_size;
}

/* The length of the prefix that all packets begin with, or 0 if this is no stream file. The prefix
 * includes the trace's UUID if there is one, since the magic number alone can also occur in
 * data. */
static size_t measure_packet_prefix(const char *bytes, size_t len)
{
    if (why_ctf_classify((const uint8_t *)bytes, len) != WHY_CTF_FILE_STREAM)
        return 0;
    return len > MAGIC_AND_UUID_SIZE && memmem(bytes + 1, len - 1, bytes, MAGIC_AND_UUID_SIZE)
               ? MAGIC_AND_UUID_SIZE
               : MAGIC_SIZE;
}

/* The offset of the next packet, or `len`. A packet that is cut inside its prefix counts too. */
static size_t find_next_packet(const char *bytes, size_t len, size_t prefix_len, size_t packet)
{
    const size_t from = MIN(packet + MAX(prefix_len, 1), len);
    const char *next = prefix_len ? memmem(bytes + from, len - from, bytes, prefix_len) : NULL;
    for (size_t tail = MIN(prefix_len, len - from); !next && tail > 0; tail--)
        if (memcmp(bytes + len - tail, bytes, tail) == 0)
            next = bytes + len - tail;
    return next ? (size_t)(next - bytes) : len;
}

/* Indexes the packets of `stream` for a `link` to it, and gives their number, or 0 on failure. The
 * library uses an entry's times only to put the packets in order, so they just count up. */
static uint64_t write_index(const char *stream, const char *link)
{
    static uint64_t rank;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(stream, FALSE, NULL);
    g_autofree char *path = dup_index_path(link);
    FILE *index = mapped ? fopen(path, "wxe") : NULL;
    if (!index)
        return 0;
    const IndexHeader header = {GUINT32_TO_BE(WHY_CTF_INDEX_MAGIC), GUINT32_TO_BE(1), 0,
                                GUINT32_TO_BE(sizeof(IndexEntry))};
    bool ok = fwrite(&header, sizeof header, 1, index) == 1;
    const char *bytes = g_mapped_file_get_contents(mapped);
    const size_t len = g_mapped_file_get_length(mapped);
    const size_t prefix_len = measure_packet_prefix(bytes, len);
    uint64_t packets = 0;
    for (size_t start = 0, end; ok && start < len; start = end, packets++) {
        end = find_next_packet(bytes, len, prefix_len, start);
        const uint64_t bits = GUINT64_TO_BE((end - start) * 8);
        rank++;
        const IndexEntry entry = {GUINT64_TO_BE(start), bits, bits, .begin = GUINT64_TO_BE(rank),
                                  .end = GUINT64_TO_BE(rank)};
        ok = fwrite(&entry, sizeof entry, 1, index) == 1;
    }
    return fclose(index) == 0 && ok ? packets : 0;
}

static void free_file(void *data)
{
    WhyCtfStreamFile *file = data;
    g_free(file->path);
    for (WhyCtfGroup group = 0; group < WHY_CTF_GROUPS; group++)
        g_free(file->links[group]);
    g_free(file->error_text);
    g_free(file);
}

/* Moves a file from the sound group to the bad group, or gives up a file that is already bad. */
static void demote(WhyCtfOpened *opened, WhyCtfStreamFile *file, const char *error_text)
{
    if (file->group++ == WHY_CTF_BAD)
        return;
    file->packets = write_index(file->path, file->links[WHY_CTF_BAD]);
    if (file->packets == 0)
        file->group = WHY_CTF_GROUPS;
    if (error_text) {
        GString *renamed = g_string_new(error_text);
        g_string_replace(renamed, file->links[WHY_CTF_SOUND], file->path, 0);
        file->error_text = g_string_free(renamed, FALSE);
    }
    g_ptr_array_add(opened->bad_files, file);
}

/* For some tracers the library decodes each stream's last packet in advance, to correct times that
 * Whylate does not use, and refuses the trace if that fails. To prevent that, the copy hides the
 * tracer's name by changing the key "tracer_name" to "Tracer_name". */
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

/* Lists the stream files of all the parts. True if one is known to be cut. */
static bool list_files(GPtrArray *files, char *const *parts)
{
    bool has_cut_file = false;
    for (unsigned part = 0; parts[part]; part++) {
        g_autoptr(GDir) dir = g_dir_open(parts[part], 0, NULL);
        for (const char *name; dir && (name = g_dir_read_name(dir));) {
            g_autofree char *path = g_build_filename(parts[part], name, NULL);
            if (name[0] == '.' || g_str_equal(name, WHY_CTF_METADATA_NAME) ||
                !g_file_test(path, G_FILE_TEST_IS_REGULAR))
                continue;
            has_cut_file |= is_shorter_than_index(path);
            const WhyCtfStreamFile file = {g_steal_pointer(&path), .part = part};
            g_ptr_array_add(files, g_memdup2(&file, sizeof file));
        }
    }
    return has_cut_file;
}

static bool make_link_folders(WhyCtfOpened *opened, WhyCtfGroup group, char *const *parts)
{
    for (char *const *part = parts; *part; part++) {
        char *folder = g_dir_make_tmp("XXXXXX", NULL);
        if (!folder)
            return false;
        g_ptr_array_add(opened->folders[group], folder);
        g_autofree char *indexes = g_build_filename(folder, WHY_CTF_INDEX_FOLDER, NULL);
        if (!copy_metadata(*part, folder) || (group == WHY_CTF_BAD && g_mkdir(indexes, 0700) != 0))
            return false;
    }
    for (unsigned i = 0; i < opened->files->len; i++) {
        WhyCtfStreamFile *file = opened->files->pdata[i];
        g_autofree char *name = g_path_get_basename(file->path);
        file->links[group] =
            g_build_filename(opened->folders[group]->pdata[file->part], name, NULL);
    }
    return true;
}

typedef struct {
    unsigned first;
    unsigned end;
} FileRange;

/* Opens a reader on the group's files within the range, after linking those and no others. */
static WhyCtfReader *try_files(const WhyCtfOpened *opened, WhyCtfGroup group, FileRange range)
{
    why_ctf_record_write(WHY_CTF_WORKING, 0, 0, NULL);
    for (unsigned i = 0; i < opened->files->len; i++) {
        WhyCtfStreamFile *file = opened->files->pdata[i];
        const bool needs_link = file->group == group && i >= range.first && i < range.end;
        if (needs_link && !file->is_linked[group] && symlink(file->path, file->links[group]) != 0)
            return NULL;
        if (!needs_link && file->is_linked[group])
            (void)g_unlink(file->links[group]);
        file->is_linked[group] = needs_link;
    }
    return why_ctf_reader_new(opened->class, (char **)opened->folders[group]->pdata,
                              BT_LOGGING_LEVEL_NONE);
}

/* Why the library refuses the files, or NULL if it takes them. */
static char *dup_refusal(const WhyCtfOpened *opened, WhyCtfGroup group, FileRange range)
{
    g_autoptr(WhyCtfReader) reader = try_files(opened, group, range);
    return reader ? NULL : why_ctf_take_error();
}

/* The library does not always say which file it refuses, so this bisects the list of files. */
static void demote_refused(WhyCtfOpened *opened, WhyCtfGroup group)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(FileRange));
    g_array_append_vals(ranges, &(FileRange){0, opened->files->len}, 1);
    for (unsigned i = 0; i < ranges->len; i++) {
        const FileRange range = g_array_index(ranges, FileRange, i);
        const unsigned middle = range.first + (range.end - range.first) / 2;
        g_autofree char *error_text = dup_refusal(opened, group, range);
        if (error_text && middle > range.first)
            g_array_append_vals(ranges, (FileRange[]){{range.first, middle}, {middle, range.end}},
                                2);
        else if (error_text && ((WhyCtfStreamFile *)opened->files->pdata[middle])->group == group)
            demote(opened, opened->files->pdata[middle], error_text);
    }
}

/* Adds the reader to `opened`, or returns false if it is NULL. Clears the library's error. */
static bool add_reader(WhyCtfOpened *opened, WhyCtfReader *reader)
{
    bt_current_thread_clear_error();
    if (reader)
        g_ptr_array_add(opened->readers, reader);
    return reader;
}

static bool open_group(WhyCtfOpened *opened, WhyCtfGroup group)
{
    const FileRange all = {0, opened->files->len};
    if (add_reader(opened, try_files(opened, group, all)))
        return true;
    g_autofree char *metadata_fault = dup_refusal(opened, group, (FileRange){0});
    if (metadata_fault)
        return false;
    demote_refused(opened, group);
    return add_reader(opened, try_files(opened, group, all));
}

bool why_ctf_open(WhyCtfOpened *opened, const bt_component_class_source *class, char *const *parts)
{
    opened->class = class;
    opened->readers = g_ptr_array_new_with_free_func((GDestroyNotify)why_ctf_reader_free);
    opened->files = g_ptr_array_new_with_free_func(free_file);
    opened->bad_files = g_ptr_array_new();
    for (WhyCtfGroup group = 0; group < WHY_CTF_GROUPS; group++)
        opened->folders[group] = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    const bool has_cut_file = list_files(opened->files, parts);
    if (!has_cut_file &&
        add_reader(opened, why_ctf_reader_new(class, parts, BT_LOGGING_LEVEL_NONE)))
        return true;

    if (opened->files->len == 0 || !make_link_folders(opened, WHY_CTF_SOUND, parts) ||
        !make_link_folders(opened, WHY_CTF_BAD, parts))
        return false;
    for (unsigned i = 0; i < opened->files->len; i++) {
        WhyCtfStreamFile *file = opened->files->pdata[i];
        if (is_shorter_than_index(file->path))
            demote(opened, file, NULL);
    }
    if (!open_group(opened, WHY_CTF_SOUND))
        return false;
    /* Bad files that cannot be opened are reported all the same. */
    open_group(opened, WHY_CTF_BAD);
    return true;
}

void why_ctf_opened_clear(WhyCtfOpened *opened)
{
    g_ptr_array_unref(opened->readers);
    g_ptr_array_unref(opened->bad_files);
    g_ptr_array_unref(opened->files);
    for (WhyCtfGroup group = 0; group < WHY_CTF_GROUPS; group++)
        g_ptr_array_unref(opened->folders[group]);
}

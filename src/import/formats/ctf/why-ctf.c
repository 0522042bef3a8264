/* Implements why-ctf.h. libbabeltrace2 reads only folders, so an archive's CTF files are copied
 * into a private temporary folder. Only the last component of a member's path is used there. */
#include "why-ctf.h"

#include "why-ctf-read.h"
#include "why-ctf-scratch.h"
#include "why-error.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <limits.h>
#include <sys/statvfs.h>

#define MAX_FILES 65536
#define CHUNK_SIZE ((size_t)256 << 10)

typedef struct {
    WhyReport *report;
    GCancellable *cancellable;
    uint64_t limit;
    uint64_t bytes;
    WhyCtfScratch *root;
    unsigned files;
    /* A WhyCtfTrace for each folder of the archive, even one without metadata. */
    GPtrArray *folders;
    /* Keyed by the name's checksum, as a name can be a megabyte long. */
    GHashTable *folder_of_name;
} Unpacker;

/* A `limit` of 0 bytes means half the free space. */
static Unpacker *new_unpacker(WhyBuilder *builder, uint64_t limit, GError **error)
{
    WhyCtfScratch *root = why_ctf_scratch_new(error);
    if (!root)
        return NULL;
    struct statvfs disk;
    if (limit == 0)
        limit = statvfs(root->path, &disk) == 0 && disk.f_blocks > 0
                    ? (uint64_t)disk.f_bavail * disk.f_frsize / 2
                    : UINT32_MAX;
    Unpacker *unpacker = g_new0(Unpacker, 1);
    unpacker->report = why_builder_get_report(builder);
    unpacker->cancellable = why_builder_get_cancellable(builder);
    unpacker->limit = limit;
    unpacker->root = root;
    unpacker->folders = why_ctf_traces_new();
    unpacker->folder_of_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return unpacker;
}

static void free_unpacker(void *data)
{
    Unpacker *unpacker = data;
    why_ctf_scratch_free(unpacker->root);
    g_hash_table_unref(unpacker->folder_of_name);
    g_ptr_array_unref(unpacker->folders);
    g_free(unpacker);
}

static WhyCtfFile classify_member(WhyStream *stream)
{
    size_t len;
    const uint8_t *head = why_stream_peek(stream, &len);
    const char *member = why_stream_get_member(stream);
    if (!member)
        return WHY_CTF_FILE_OTHER;
    const WhyCtfFile file = why_ctf_classify(head, len);
    g_autofree char *name = g_path_get_basename(member);
    /* The library passes over hidden files, and knows the metadata by its name alone. */
    if (name[0] == '.' || name[0] == G_DIR_SEPARATOR ||
        (file == WHY_CTF_FILE_METADATA) != g_str_equal(name, WHY_CTF_METADATA_NAME))
        return WHY_CTF_FILE_OTHER;
    return file;
}

/* Folders get numbers for names, so the archive has no say in where anything goes. */
static WhyCtfTrace *get_folder(Unpacker *unpacker, const char *name, GError **error)
{
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    WhyCtfTrace *folder = g_hash_table_lookup(unpacker->folder_of_name, key);
    if (folder)
        return folder;
    g_autofree char *path = g_strdup_printf("%s/%u", unpacker->root->path, unpacker->folders->len);
    g_autoptr(GFile) made = g_file_new_for_path(path);
    if (!g_file_make_directory(made, NULL, error))
        return NULL;
    g_autofree char *printable = why_text_dup_printable(name, PATH_MAX);
    folder = why_ctf_traces_add(unpacker->folders, path, printable, 0);
    g_hash_table_insert(unpacker->folder_of_name, g_steal_pointer(&key), folder);
    return folder;
}

static bool refuse_size(const Unpacker *unpacker, GError **error)
{
    g_autofree char *size = g_format_size(unpacker->limit);
    g_set_error(error, WHY_ERROR, WHY_ERROR_UNREADABLE,
                _("It is more than %s or %d files. Unpack it yourself and open the folder."), size,
                MAX_FILES);
    return false;
}

static bool copy_member(Unpacker *unpacker, WhyCtfTrace *folder, WhyStream *stream,
                        GOutputStream *output, GError **error)
{
    g_autofree uint8_t *chunk = g_malloc(CHUNK_SIZE);
    for (size_t len; (len = why_stream_read(stream, chunk, CHUNK_SIZE)) > 0;) {
        folder->bytes += len;
        unpacker->bytes += len;
        if (unpacker->bytes > unpacker->limit)
            return refuse_size(unpacker, error);
        if (!g_output_stream_write_all(output, chunk, len, NULL, unpacker->cancellable, error))
            return false;
    }
    return g_output_stream_close(output, NULL, error);
}

static bool unpack_member(Unpacker *unpacker, WhyStream *stream, WhyCtfFile kind, GError **error)
{
    const char *member = why_stream_get_member(stream);
    const bool is_index = kind == WHY_CTF_FILE_INDEX;
    g_autofree char *parent = g_path_get_dirname(member);
    g_autofree char *trace = is_index ? g_path_get_dirname(parent) : g_strdup(parent);
    WhyCtfTrace *folder = get_folder(unpacker, trace, error);
    if (!folder)
        return false;
    if (++unpacker->files > MAX_FILES)
        return refuse_size(unpacker, error);
    g_autofree char *destination =
        g_build_filename(folder->path, is_index ? WHY_CTF_INDEX_FOLDER : NULL, NULL);
    /* If this fails, so does making the file. */
    if (is_index)
        (void)g_mkdir(destination, 0700);
    g_autofree char *name = g_path_get_basename(member);
    g_autoptr(GFile) file = g_file_new_build_filename(destination, name, NULL);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GFileOutputStream) output =
        g_file_create(file, G_FILE_CREATE_PRIVATE, NULL, &failure);
    if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_EXISTS) ||
        g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_FILENAME_TOO_LONG)) {
        why_report_add(unpacker->report, WHY_PROBLEM_UNREAD_MEMBER, 1, member);
        return true;
    }
    if (!output) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    folder->files += is_index ? 0 : 1;
    folder->has_metadata |= kind == WHY_CTF_FILE_METADATA;
    return copy_member(unpacker, folder, stream, G_OUTPUT_STREAM(output), error);
}

static WhyUnpacked unpack(void **unpacker, WhyBuilder *builder, WhyStream *stream,
                          const WhyLoadOptions *options, GError **error)
{
    const WhyCtfFile kind = classify_member(stream);
    if (kind == WHY_CTF_FILE_OTHER)
        return WHY_UNPACKED_NOTHING;
    if (!*unpacker)
        *unpacker = new_unpacker(builder, options->unpack_limit, error);
    if (*unpacker && unpack_member(*unpacker, stream, kind, error))
        return kind == WHY_CTF_FILE_METADATA ? WHY_UNPACKED_MAIN_FILE : WHY_UNPACKED_PART;
    g_prefix_error(error, _("The CTF trace could not be unpacked in %s: "), g_get_tmp_dir());
    return WHY_UNPACKING_FAILED;
}

bool why_ctf_recognize(const uint8_t *head, size_t len)
{
    return why_ctf_classify(head, len) != WHY_CTF_FILE_OTHER;
}

bool why_ctf_refuse_lone_file(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                              GError **error)
{
    g_set_error_literal(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE,
                        _("The file is one part of a CTF trace. Open the trace’s folder, or an "
                          "archive of it."));
    return false;
}

static bool is_metadata(const uint8_t *head, size_t len)
{
    return why_ctf_classify(head, len) == WHY_CTF_FILE_METADATA;
}

static bool read_folder(WhyBuilder *builder, const WhyInput *input, GFile *folder,
                        const WhyLoadOptions *options, GError **error)
{
    g_autoptr(GPtrArray) traces = why_ctf_find_traces(folder, why_builder_get_report(builder),
                                                      why_builder_get_cancellable(builder), error);
    return traces && why_ctf_read_traces(builder, input, traces, options, error);
}

static bool read_unpacked(void *data, WhyBuilder *builder, const WhyInput *input,
                          const WhyLoadOptions *options, GError **error)
{
    const Unpacker *unpacker = data;
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    for (unsigned i = 0; i < unpacker->folders->len; i++) {
        WhyCtfTrace *folder = unpacker->folders->pdata[i];
        if (folder->has_metadata)
            g_ptr_array_add(traces, folder);
        else if (folder->files > 0)
            why_report_add(unpacker->report, WHY_PROBLEM_UNREAD_MEMBER, folder->files,
                           folder->name);
    }
    if (traces->len > 0)
        return why_ctf_read_traces(builder, input, traces, options, error);
    g_set_error_literal(error, WHY_ERROR, WHY_ERROR_UNREADABLE,
                        _("The archive holds parts of a CTF trace, but not its “metadata”."));
    return false;
}

const WhyFolderReader why_ctf_folder_reader = {
    .main_file = WHY_CTF_METADATA_NAME,
    .is_main_file = is_metadata,
    .read_folder = read_folder,
    .unpack = unpack,
    .read_unpacked = read_unpacked,
    .free_unpacker = free_unpacker,
    .cut_archive_message = N_("The archive stops before the CTF trace’s “metadata”."),
};

/* Compressed and archived captures, whole and damaged. zlib and libarchive write them. */
#include "why-test.h"

#include <archive.h>
#include <archive_entry.h>

#define EVENTS 20000

typedef struct {
    const char *name;
    int format;
    int filter;
} Packing;

static GBytes *new_trace(void)
{
    GString *json = g_string_new("[");
    for (int i = 0; i < EVENTS; i++)
        g_string_append_printf(json, "{\"ph\":\"X\",\"name\":\"n%u\",\"ts\":%d,\"dur\":1},\n",
                               g_test_rand_int(), i * 2);
    return g_string_free_to_bytes(json);
}

static la_ssize_t append_packed(struct archive *archive, void *packed, const void *bytes,
                                size_t len)
{
    g_byte_array_append(packed, bytes, (unsigned)len);
    return (la_ssize_t)len;
}

static void add_member(struct archive *archive, const char *name, const void *bytes, size_t len)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, (la_int64_t)len);
    g_assert_cmpint(archive_write_header(archive, entry), ==, ARCHIVE_OK);
    g_assert_cmpint(archive_write_data(archive, bytes, len), ==, len);
    archive_entry_free(entry);
}

static GByteArray *pack(const Packing *packing, const void *bytes, size_t len, bool with_company)
{
    GByteArray *packed = g_byte_array_new();
    struct archive *archive = archive_write_new();
    archive_write_set_format(archive, packing->format);
    archive_write_add_filter(archive, packing->filter);
    archive_write_set_bytes_in_last_block(archive, 1);
    g_assert_cmpint(archive_write_open(archive, packed, NULL, append_packed, NULL), ==, ARCHIVE_OK);
    if (with_company) {
        add_member(archive, "__MACOSX/._trace.json", "\0\5", 2);
        add_member(archive, "README", "Hello", 5);
        add_member(archive, "package.json", "{\"a\":1}", 7);
    }
    add_member(archive, "trace.json", bytes, len);
    if (with_company)
        add_member(archive, "second.json", bytes, len);
    archive_write_free(archive);
    return packed;
}

static const Packing packings[] = {
    {"gzip", ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP},
    {"zip", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE},
    {"tar-gzip", ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_GZIP},
    {"zstd", ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_ZSTD},
    {"xz", ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_XZ},
    {"tar", ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_NONE},
    {"tar-zstd", ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_ZSTD},
};
static const Packing *const gzip = &packings[0];
static const Packing *const zip = &packings[1];
static const Packing *const tar_gzip = &packings[2];

static GByteArray *pack_trace(const Packing *packing, bool with_company)
{
    g_autoptr(GBytes) trace = new_trace();
    return pack(packing, g_bytes_get_data(trace, NULL), g_bytes_get_size(trace), with_company);
}

static void assert_loads_whole(const GByteArray *packed, const char *report)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WhyCapture) capture = why_test_try_bytes(packed->data, packed->len, NULL, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(capture->slices.len, ==, EVENTS);
    why_assert_text(why_test_dup_report(capture), report);
}

static void test_packing(const void *packing)
{
    g_autoptr(GByteArray) packed = pack_trace(packing, false);
    assert_loads_whole(packed, "");

    g_autoptr(WhyCapture) cut = why_test_try_bytes(packed->data, packed->len * 3 / 4, NULL, NULL);
    g_assert_cmpuint(cut->slices.len, >, EVENTS / 3);
    g_assert_cmpuint(cut->report.entries[WHY_PROBLEM_CUT_STREAM].count, ==, 1);

    for (int round = 0; round < 20; round++) {
        packed->data[g_test_rand_int_range(0, round % 2 ? 600 : (int)packed->len)] ^= 1
                                                                                      << round % 8;
        g_autoptr(GError) error = NULL;
        g_autoptr(WhyCapture) damaged = why_test_try_bytes(packed->data, packed->len, NULL, &error);
        g_assert_true(!damaged != !error);
    }
}

static void test_checksums(void)
{
    for (const Packing *const *packing = (const Packing *[]){gzip, tar_gzip, NULL}; *packing;
         packing++) {
        g_autoptr(GByteArray) packed = pack_trace(*packing, false);
        packed->data[packed->len - 6] ^= 1;
        assert_loads_whole(packed, "bad-checksum=1");
    }
    g_autoptr(GByteArray) zipped = pack_trace(zip, false);
    uint8_t *descriptor = memmem(zipped->data + zipped->len - 200, 200, "PK\7\10", 4);
    g_assert_nonnull(descriptor);
    descriptor[4] ^= 1;
    assert_loads_whole(zipped, "bad-checksum=1");
}

static void test_gzip_members(void)
{
    g_autoptr(GBytes) trace = new_trace();
    const char *text = g_bytes_get_data(trace, NULL);
    g_autoptr(GByteArray) packed = pack(gzip, text, 1001, false);
    g_autoptr(GByteArray) second = pack(gzip, text + 1001, g_bytes_get_size(trace) - 1001, false);
    g_byte_array_append(packed, second->data, second->len);
    assert_loads_whole(packed, "");
    assert_loads_whole(g_byte_array_append(packed, (const uint8_t *)"\0\0\0", 3), "");
    g_autoptr(GByteArray) nested = pack(zip, packed->data, packed->len, false);
    assert_loads_whole(nested, "");
    assert_loads_whole(g_byte_array_append(packed, (const uint8_t *)"junk", 4), "corrupt-stream=1");
}

static void test_other_members(void)
{
    for (const Packing *const *packing = (const Packing *[]){zip, tar_gzip, NULL}; *packing;
         packing++) {
        g_autoptr(GByteArray) packed = pack_trace(*packing, true);
        assert_loads_whole(packed, "unread-member=3");
    }
}

static void test_nothing_readable(void)
{
    g_autoptr(GByteArray) packed = pack_trace(gzip, false);
    g_autoptr(GError) error = NULL;
    g_assert_null(why_test_try_bytes(packed->data, 12, NULL, &error));
    why_assert_contains(error->message, "cut off at byte 12");
    g_clear_error(&error);

    g_autoptr(GByteArray) picture = pack(zip, "\x89PNG", 4, false);
    g_assert_null(why_test_try_bytes(picture->data, picture->len, NULL, &error));
    why_assert_contains(error->message, "test: trace.json: The file is a PNG");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(packings); i++) {
        g_autofree char *path = g_strconcat("/streams/", packings[i].name, NULL);
        g_test_add_data_func(path, &packings[i], test_packing);
    }
    g_test_add_func("/streams/checksums", test_checksums);
    g_test_add_func("/streams/gzip-members", test_gzip_members);
    g_test_add_func("/streams/other-members", test_other_members);
    g_test_add_func("/streams/nothing-readable", test_nothing_readable);
    return g_test_run();
}

/* Compressed and archived captures, whole and damaged. zlib and libarchive write them. */
#include "why-test.h"

#include "why-headroom.h"
#include "why-stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/resource.h>

#define EVENTS 20000
#define LINE "{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":1},\n"

typedef struct {
    const char *name;
    int format;
    int filter;
    /* For libarchive's writer. */
    const char *options;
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
    g_assert_cmpint(archive_write_set_options(archive, packing->options), ==, ARCHIVE_OK);
    archive_write_set_passphrase(archive, "secret");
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
    {"gzip", ARCHIVE_FORMAT_RAW, .filter = ARCHIVE_FILTER_GZIP},
    {"zip", ARCHIVE_FORMAT_ZIP, .filter = ARCHIVE_FILTER_NONE},
    {"tar-gzip", ARCHIVE_FORMAT_TAR_USTAR, .filter = ARCHIVE_FILTER_GZIP},
    {"zstd", ARCHIVE_FORMAT_RAW, .filter = ARCHIVE_FILTER_ZSTD},
    {"xz", ARCHIVE_FORMAT_RAW, .filter = ARCHIVE_FILTER_XZ},
    {"tar", ARCHIVE_FORMAT_TAR_USTAR, .filter = ARCHIVE_FILTER_NONE},
    {"tar-zstd", ARCHIVE_FORMAT_TAR_USTAR, .filter = ARCHIVE_FILTER_ZSTD},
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

static void assert_refused(const GByteArray *packed, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(why_test_try_bytes(packed->data, packed->len, NULL, &error));
    why_assert_contains(error->message, cause);
    g_assert_null(strstr(error->message, "corrupt"));
}

/* What a shell command prints, in a folder that has the file "trace". */
static GByteArray *run_on_trace(const char *command)
{
    g_autoptr(GBytes) trace = new_trace();
    g_autofree char *path = why_test_dup_temp_file("trace", g_bytes_get_data(trace, NULL),
                                                   (gssize)g_bytes_get_size(trace));
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GSubprocess) shell = g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "env",
                                                    "-C", folder, "sh", "-ec", command, NULL);
    GBytes *output;
    g_assert_true(g_subprocess_communicate(shell, NULL, NULL, &output, NULL, NULL));
    g_assert_true(g_subprocess_get_successful(shell));
    return g_bytes_unref_to_array(output);
}

/* From a pipe, zstd cannot shrink the window to the content. */
static void test_long_windows(void)
{
    g_autoptr(GByteArray) packed = run_on_trace("cat trace | zstd -1 --single-thread --long=28");
    assert_loads_whole(packed, "");
    /* The window's descriptor, as `zstd --long=31` writes it (RFC 8878, 3.1.1.1.2). */
    g_assert_cmpuint(packed->data[5], ==, (28 - 10) << 3);
    packed->data[5] = (31 - 10) << 3;
    if (why_headroom("/") > (size_t)3 << 30)
        assert_loads_whole(packed, "");
}

static void test_too_little_memory(void)
{
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
        g_test_trap_assert_passed();
        return;
    }
    g_autoptr(GByteArray) zstd = run_on_trace("cat trace | zstd -1 --single-thread --long=29");
    g_autoptr(GByteArray) xz = run_on_trace("xz --lzma2=preset=0,dict=512MiB,mf=hc3 <trace");
    /* Counted from what is mapped already, which under a sanitizer is terabytes. */
    g_autofree char *status = why_test_dup_contents("/proc/self/status");
    const rlim_t mapped = g_ascii_strtoull(strstr(status, "VmData:") + 7, NULL, 10) << 10;
    const rlim_t limit = mapped + ((rlim_t)400 << 20);
    g_assert_no_errno(setrlimit(RLIMIT_DATA, &(struct rlimit){limit, limit}));
    assert_refused(zstd, "Unpacking the file takes 537.");
    assert_refused(xz, "Unpacking the file takes 536.9");
}

/* Each block holds 128 KiB of the trace, and ends where the block's header says. */
static void test_damaged_zstd_block(void)
{
    g_autoptr(GByteArray) packed = run_on_trace("printf '" LINE "%.0s' $(seq 20000) | zstd -1");
    size_t at = 6;
    for (int block = 0; block < 3; block++)
        at +=
            3 + ((packed->data[at] | packed->data[at + 1] << 8 | packed->data[at + 2] << 16) >> 3);
    /* The reserved type. */
    packed->data[at] |= 6;
    g_autoptr(WhyCapture) capture = why_test_try_bytes(packed->data, packed->len, NULL, NULL);
    g_assert_cmpuint(capture->slices.len, ==, 3 * ((size_t)128 << 10) / strlen(LINE));
    g_assert_cmpuint(capture->report.entries[WHY_PROBLEM_CORRUPT_STREAM].count, ==, 1);
}

static void test_obstacles(void)
{
    g_autoptr(GByteArray) trained =
        run_on_trace("split -l 100 trace part; zstd -q --train-fastcover=k=50,d=8 --maxdict=2000 "
                     "part* -o words; zstd -D words <trace; rm part* words");
    assert_refused(trained, "test: The file was compressed with a zstd dictionary");

    static const char *const locks[] = {"encryption=zipcrypt", "encryption=aes256",
                                        "encryption=zipcrypt,compression=store"};
    for (size_t i = 0; i < G_N_ELEMENTS(locks); i++) {
        const Packing locked = {"", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, locks[i]};
        g_autoptr(GByteArray) packed = pack_trace(&locked, false);
        assert_refused(packed, "test: trace.json: The file is protected by a password");
        g_autoptr(GByteArray) crowded = pack_trace(&locked, true);
        assert_refused(crowded, "password");

        /* A locked member after the capture takes nothing from it. */
        g_autoptr(GByteArray) mixed = pack_trace(zip, false);
        const uint8_t *directory = memmem(mixed->data + mixed->len - 200, 200, "PK\1\2", 4);
        g_byte_array_set_size(mixed, (unsigned)(directory - mixed->data));
        assert_loads_whole(g_byte_array_append(mixed, packed->data, packed->len),
                           "unread-member=1");
    }

    /* Deflate64, which Windows uses for large files. */
    g_autoptr(GByteArray) packed = pack_trace(zip, false);
    packed->data[8] = 9;
    assert_refused(packed, "trace.json: The file is packed with a zip method");
}

static GByteArray *encode(const char *text, const char *charset)
{
    g_autofree char *marked = g_strconcat("\xef\xbb\xbf", text, NULL);
    size_t len;
    char *bytes = g_convert(marked, -1, charset, "UTF-8", NULL, &len, NULL);
    return g_byte_array_new_take((uint8_t *)bytes, len);
}

static char *dup_loaded(const void *bytes, size_t len)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WhyCapture) capture = why_test_try_bytes(bytes, len, NULL, &error);
    g_assert_no_error(error);
    return why_test_dup_everything(capture);
}

static void assert_same_in_utf16(const char *text)
{
    g_autofree char *expected = dup_loaded(text, strlen(text));
    g_autoptr(GByteArray) little = encode(text, "UTF-16LE");
    g_autoptr(GByteArray) big = encode(text, "UTF-16BE");
    g_autoptr(GByteArray) packed = pack(tar_gzip, little->data, little->len, false);
    why_assert_text(dup_loaded(little->data, little->len), expected);
    why_assert_text(dup_loaded(big->data, big->len), expected);
    why_assert_text(dup_loaded(packed->data, packed->len), expected);
}

#define SWITCH                                                                                      \
    "  é-1 [000] d..2 1.000001: sched_switch: prev_comm=é prev_pid=1 prev_prio=120 prev_state=S " \
    "==> next_comm=b next_pid=2 next_prio=120\r\n"

static void test_utf16(void)
{
    assert_same_in_utf16("# tracer: nop\r\n" SWITCH);
    assert_same_in_utf16("<!DOCTYPE html>\r\n<html>\r\n<script class=\"trace-data\" "
                         "type=\"application/text\">\r\n# tracer: nop\r\n" SWITCH "</script>\r\n");
    assert_same_in_utf16("é 7 1.000001000: 1000 cycles:\r\n\t10 größe+0x1 (/bin/a)\r\n\r\n");

    /* With either padding, a pair of surrogates lies across the end of what is converted at once.
     */
    for (int padding = 0; padding < 2; padding++) {
        g_autoptr(GString) json = g_string_new(padding ? "[ " : "[");
        g_string_append(json, "{\"ph\":\"X\",\"ts\":1,\"dur\":1,\"name\":\"");
        for (int i = 0; i < 70000; i++)
            g_string_append(json, "🎮");
        assert_same_in_utf16(g_string_append(json, "\"}]")->str);
    }
}

static void test_damaged_utf16(void)
{
    g_autoptr(GByteArray) text = encode("[" LINE LINE LINE, "UTF-16LE");
    const size_t third = 2 * (2 + 2 * strlen(LINE));
    g_autoptr(WhyCapture) cut = why_test_try_bytes(text->data, third + 1, NULL, NULL);
    g_assert_cmpuint(cut->slices.len, ==, 2);
    g_assert_cmpstr(cut->report.entries[WHY_PROBLEM_READ_ERROR].places[0], ==,
                    "byte 156 (the UTF-16 text stops inside a character)");

    /* The second half of a surrogate pair, alone. */
    text->data[third + 1] = 0xdc;
    g_autoptr(WhyCapture) invalid = why_test_try_bytes(text->data, text->len, NULL, NULL);
    g_assert_cmpuint(invalid->slices.len, ==, 2);
    g_assert_cmpstr(invalid->report.entries[WHY_PROBLEM_READ_ERROR].places[0], ==,
                    "byte 156 (the text is not valid UTF-16)");
}

static void test_odd_members(void)
{
    /* Members that only begin like UTF-16 and gzip leave the capture whole. */
    g_autoptr(GByteArray) mixed = run_on_trace("printf '\\377\\376\\1' >a; printf '\\37\\213' >b;"
                                               "tar -c a trace b; rm a b");
    assert_loads_whole(mixed, "unread-member=2");

    /* A damaged header hides its own member only. */
    g_autoptr(GByteArray) torn = run_on_trace("echo >a; : >b; tar -c a b trace; rm a b");
    torn->data[1024] ^= 1;
    assert_loads_whole(torn, "corrupt-stream=1 unread-member=1");
}

static uint64_t measure_volume(const GByteArray *packed, size_t *first_member_len)
{
    g_autoptr(GInputStream) input =
        g_memory_input_stream_new_from_data(packed->data, packed->len, NULL);
    g_autoptr(WhyStream) stream = why_stream_new(input, NULL, NULL);
    uint8_t buffer[4096];
    why_stream_peek(stream, first_member_len);
    *first_member_len = 0;
    for (size_t len; (len = why_stream_read(stream, buffer, sizeof buffer)) > 0;)
        *first_member_len += len;
    while (why_stream_next_member(stream))
        continue;
    return why_stream_get_volume(stream);
}

static void test_volume(void)
{
    size_t len;
    g_autoptr(GByteArray) plain = run_on_trace("cp trace copy; tar -c trace copy; rm copy");
    g_assert_cmpuint(measure_volume(plain, &len), ==, plain->len);
    g_autoptr(GByteArray) packed = pack(gzip, plain->data, plain->len, false);
    g_assert_cmpuint(measure_volume(packed, &len), <, plain->len + packed->len);

    /* tar leaves out the holes of a sparse file. */
    g_autoptr(GByteArray) sparse =
        run_on_trace("echo >a; truncate -s 1M a; echo >>a; truncate -s 3M a; tar -cS a; rm a");
    g_assert_cmpuint(measure_volume(sparse, &len), >=, 3 << 20);
    g_assert_cmpuint(len, ==, 3 << 20);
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
    g_test_add_func("/streams/long-windows", test_long_windows);
    g_test_add_func("/streams/too-little-memory", test_too_little_memory);
    g_test_add_func("/streams/damaged-zstd-block", test_damaged_zstd_block);
    g_test_add_func("/streams/obstacles", test_obstacles);
    g_test_add_func("/streams/utf16", test_utf16);
    g_test_add_func("/streams/damaged-utf16", test_damaged_utf16);
    g_test_add_func("/streams/odd-members", test_odd_members);
    g_test_add_func("/streams/volume", test_volume);
    return g_test_run();
}

/* The table of formats (see why-formats.h), and the messages for files that are not captures. */
#include "why-formats.h"

#include "why-chrome.h"
#include "why-ctf.h"
#include "why-error.h"
#include "why-firefox.h"
#include "why-ftrace.h"
#include "why-perfetto.h"
#include "why-utrace.h"

#include <glib/gi18n-lib.h>

/* The first row that recognises a file gets it, so magic numbers come before guesses. */
static const WhyFormat formats[] = {
    {"ctf", why_ctf_recognize, why_ctf_refuse_lone_file, .folder_reader = &why_ctf_folder_reader},
    /* Before JSON, since its first tag is a line feed, and the length after it can be a brace. */
    {"perfetto", why_perfetto_recognize, .read = why_perfetto_read},
    {"chrome-json", why_chrome_recognize, why_chrome_read,
     .find_variant = why_firefox_find_variant},
    {WHY_FIREFOX_GECKO, .read = why_firefox_read},
    {WHY_FIREFOX_PROCESSED, .read = why_firefox_read},
    {"utrace", why_utrace_recognize, .read = why_utrace_read},
    {"systrace-html", why_systrace_recognize, .read = why_systrace_read},
    {"ftrace-text", why_ftrace_recognize, why_ftrace_read,
     .read_embedded = why_ftrace_read_embedded},
    {"perf-script", why_perf_script_recognize, .read = why_ftrace_read},
};

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

static const char utf16_message[] = N_("The file looks like UTF-16 text without a byte order mark. "
                                       "Save it as UTF-8 and open it again.");
static const char big_endian_message[] =
    N_("The file is an Unreal trace from a big-endian machine, which Whylate cannot read.");

/* Files that people are likely to open by mistake, and what to tell them. */
static const struct {
    const char *magic;
    size_t len;
    const char *message;
} other_files[] = {
    {MAGIC("{\0"), utf16_message},
    {MAGIC("[\0"), utf16_message},
    {MAGIC("\0{"), utf16_message},
    {MAGIC("\0["), utf16_message},
    {MAGIC("\x89PNG"), N_("The file is a PNG image, not a capture.")},
    {MAGIC("BZh"),
     N_("The file is compressed with bzip2. Unpack it, or use gzip, zstd, xz or zip.")},
    {MAGIC("7z\xbc\xaf"),
     N_("The file is a 7-Zip archive. Unpack it, or use gzip, zstd, xz or zip.")},
    {MAGIC("\x04\x22\x4d\x18"),
     N_("The file is compressed with LZ4. Unpack it, or use gzip, zstd, xz or zip.")},
    {MAGIC("Rar!\x1a"), N_("The file is a RAR archive. Unpack it, or use gzip, zstd, xz or zip.")},
    {MAGIC("PK\7\10"), N_("The file is the first part of a split zip archive. Unpack the archive "
                          "yourself and open the result.")},
    {MAGIC("PK\5\6"), N_("The file is a zip archive with nothing in it.")},
    {MAGIC("TRC2"), big_endian_message},
    {MAGIC("TRCE"), big_endian_message},
    {MAGIC("PERFILE2"), N_("The file is a perf recording. Turn it into text with “perf script --ns "
                           "--show-switch-events --show-lost-events -F +pid,+ip,+sym,+symoff,+dso "
                           "-i FILE > trace.txt” and open that.")},
    {MAGIC("\x17\x08\x44tracing"), N_("The file is a trace-cmd recording. Turn it into text with "
                                      "“trace-cmd report -t -i FILE > trace.txt” and open that.")},
    {MAGIC("\xdc\xdfJSLB"),
     N_("The file is a Firefox profile in the binary JsonSlabs container, which Whylate cannot "
        "read. Save the profile as JSON and open that.")},
    {MAGIC("version https://git-lfs"),
     N_("The file is a Git LFS pointer. Fetch the capture itself with “git lfs pull”.")},
};

static const char *describe_other_file(const uint8_t *head, size_t len)
{
    if (len == 0)
        return _("The file is empty.");
    for (size_t i = 0; i < G_N_ELEMENTS(other_files); i++)
        if (len >= other_files[i].len &&
            memcmp(head, other_files[i].magic, other_files[i].len) == 0)
            return _(other_files[i].message);
    /* The last character may be cut by the end of the head. */
    const char *valid_end;
    if (g_utf8_validate_len((const char *)head, len, &valid_end) ||
        (len == WHY_STREAM_HEAD_SIZE && valid_end + 4 > (const char *)head + len))
        return _("The file is text, but neither Trace Event JSON nor a kernel trace from ftrace, "
                 "trace-cmd report, systrace or perf script.");
    return _("The file holds binary data in no format that Whylate knows.");
}

const WhyFormat *why_format_find(const char *id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_str_equal(formats[i].id, id))
            return &formats[i];
    return NULL;
}

const WhyFormat *why_format_detect(const uint8_t *head, size_t len, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].recognize && formats[i].recognize(head, len))
            return &formats[i];
    g_set_error_literal(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE, describe_other_file(head, len));
    return NULL;
}

const WhyFolderReader *why_format_get_folder_reader(void)
{
    const WhyFormat *format = formats;
    while (!format->folder_reader)
        format++;
    return format->folder_reader;
}

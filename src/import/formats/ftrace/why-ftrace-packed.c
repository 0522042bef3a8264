/* Reads the output of "atrace -z": the usual opening lines, then the kernel's text as a zlib
 * stream. */
#include "why-ftrace.h"

#include "why-ftrace-private.h"

#define OUTPUT_SIZE ((size_t)1 << 20)

size_t why_ftrace_find_packed(const uint8_t *head, size_t len)
{
    WhyChars text = {(const char *)head, (const char *)head + len};
    while (text.at < text.end &&
           !why_chars_equal(why_ftrace_take_line(&text), WHY_LITERAL("TRACE:")))
        continue;
    /* zlib's header says deflate, and has a check that makes its two bytes a multiple of 31. */
    const uint8_t *zlib = (const uint8_t *)text.at;
    const bool is_packed = why_chars_len(text) >= 2 && zlib[0] == 0x78 &&
                           (zlib[0] << 8 | zlib[1]) % 31 == 0 && !(zlib[1] & 0x20);
    return is_packed ? zlib - head : 0;
}

/* An old "adb shell" puts carriage returns before every line feed, even in compressed data. This
 * removes them. The line break just before `start` shows how many were added each time. */
static void undo_line_breaks(WhyBytes *file, size_t start)
{
    size_t returns = 0;
    while (file->at[start - 2 - returns] == '\r')
        returns++;
    if (returns == 0)
        return;
    size_t len = start;
    for (size_t i = start, returns_in_a_row = 0; i < file->len; i++) {
        len -= file->at[i] == '\n' ? MIN(returns_in_a_row, returns) : 0;
        returns_in_a_row = file->at[i] == '\r' ? returns_in_a_row + 1 : 0;
        file->at[len++] = file->at[i];
    }
    file->len = len;
}

/* Decompresses into `text`, and keeps what comes before any damage. False if the load is cancelled,
 * memory is refused, or the data expands beyond the stream's limit. */
static bool unpack(WhyBuilder *builder, WhyStream *stream, const uint8_t *packed, size_t len,
                   WhyBytes *text, bool *is_whole)
{
    g_autoptr(GZlibDecompressor) zlib = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
    for (size_t used = 0; !*is_whole;) {
        if (!why_column_reserve(why_builder_get_memory(builder), text, OUTPUT_SIZE))
            return false;
        /* A call that meets damage gives no output at all, so each is given little input. */
        const size_t offered = MIN(len - used, WHY_STREAM_HEAD_SIZE);
        size_t read = 0;
        size_t written = 0;
        g_autoptr(GError) damage = NULL;
        *is_whole = g_converter_convert(G_CONVERTER(zlib), packed + used, offered,
                                        text->at + text->len, OUTPUT_SIZE, G_CONVERTER_NO_FLAGS,
                                        &read, &written, &damage) == G_CONVERTER_FINISHED;
        if (damage) {
            why_report_add(why_builder_get_report(builder),
                           offered == 0 ? WHY_PROBLEM_CUT_STREAM : WHY_PROBLEM_CORRUPT_STREAM, 1,
                           NULL);
            break;
        }
        used += read;
        text->len += written;
        if (!why_stream_count_unpacked(stream, written))
            return false;
    }
    return true;
}

bool why_ftrace_read_packed(WhyBuilder *builder, WhyStream *stream, size_t start,
                            const WhyLoadOptions *options, uint64_t *event_count)
{
    WhyMemory *memory = why_builder_get_memory(builder);
    WhyBytes *file = why_stream_look_ahead(stream, memory, SIZE_MAX);
    WhyBytes text = {0};
    bool is_whole = false;
    if (!file)
        return false;
    undo_line_breaks(file, start);
    bool ok = unpack(builder, stream, file->at + start, file->len - start, &text, &is_whole);
    why_column_clear(memory, file);
    const WhyEmbeddedText trace = {
        .text = (const char *)text.at, .len = text.len, .name = "TRACE", .is_cut = !is_whole};
    ok = ok && why_ftrace_read_embedded(builder, &trace, options, event_count);
    why_column_clear(memory, &text);
    return ok;
}

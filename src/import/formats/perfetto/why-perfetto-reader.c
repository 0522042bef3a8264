/* Implements the decoding, reporting and string helpers of why-perfetto-reader.h. */
#include "why-perfetto-reader.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

WhyMessage why_perfetto_decode(WhyPerfettoReader *reader, WhyWire wire)
{
    WhyMessage message;
    why_perfetto_decode_into(reader, &message, wire);
    return message;
}

void why_perfetto_report_at(WhyPerfettoReader *reader, WhyProblem problem, uint64_t count,
                            uint64_t offset)
{
    g_autofree char *place = why_report_wants_place(reader->report, problem)
                                 ? g_strdup_printf(_("byte %s"), why_text_count(offset).text)
                                 : NULL;
    why_report_add(reader->report, problem, count, place);
}

void why_perfetto_report(WhyPerfettoReader *reader, WhyProblem problem)
{
    why_perfetto_report_at(reader, problem, 1, reader->offset);
}

void why_perfetto_report_faults(WhyPerfettoReader *reader)
{
    if (reader->faults & WHY_PERFETTO_MALFORMED)
        why_perfetto_report(reader, WHY_PROBLEM_BAD_EVENT);
    if (reader->faults & WHY_PERFETTO_BAD_TEXT)
        why_perfetto_report(reader, WHY_PROBLEM_REPAIRED_TEXT);
    if (reader->faults & WHY_PERFETTO_UNDEFINED)
        why_perfetto_report(reader, WHY_PROBLEM_UNDEFINED_ID);
    reader->faults = 0;
}

void why_perfetto_report_unread(WhyPerfettoReader *reader, WhyProblem problem, uint32_t field)
{
    const uint64_t kind = why_pair(problem, field);
    g_autofree char *place = NULL;
    if (why_report_wants_place(reader->report, problem) &&
        why_map_get(&reader->unread_kinds, kind) == WHY_NONE) {
        why_perfetto_set(reader, &reader->unread_kinds, kind, 0);
        /* Translators: the number of a protobuf field, and a place in the file. */
        place = g_strdup_printf(_("field %u, byte %s"), field, why_text_count(reader->offset).text);
    }
    why_report_add(reader->report, problem, 1, place);
}

WhyChars why_perfetto_chars(WhyPerfettoReader *reader, WhyWire bytes)
{
    const char *text = (const char *)bytes.at;
    size_t len = why_wire_len(bytes);
    /* The kernel's strings can keep their terminator. */
    while (len > 0 && text[len - 1] == '\0')
        len--;
    if (G_LIKELY(why_is_ascii_without_nul(bytes.at, len)) || g_utf8_validate_len(text, len, NULL))
        return (WhyChars){text, text + len};

    reader->text.len = 0;
    if (!why_perfetto_check(reader, why_bytes_append(reader->memory, &reader->text, text, len)))
        return WHY_LITERAL("");
    char *copy = (char *)reader->text.at;
    for (const char *bad = copy; !g_utf8_validate_len(bad, copy + len - bad, &bad);)
        copy[bad - copy] = '?';
    reader->faults |= WHY_PERFETTO_BAD_TEXT;
    return (WhyChars){copy, copy + len};
}

static WhyStr intern(WhyPerfettoReader *reader, const char *text, size_t len)
{
    const WhyStr id = len > 0
                          ? why_strings_add_cached(reader->strings, reader->json.cache, text, len)
                          : WHY_STR_EMPTY;
    return why_perfetto_check(reader, id != WHY_NONE) ? id : WHY_STR_EMPTY;
}

WhyStr why_perfetto_string(WhyPerfettoReader *reader, WhyWire bytes)
{
    const WhyChars text = why_perfetto_chars(reader, bytes);
    return intern(reader, text.at, why_chars_len(text));
}

WhyStr why_perfetto_text(WhyPerfettoReader *reader, const WhyMessage *message, uint32_t field)
{
    return why_perfetto_string(reader, why_message_bytes(message, field));
}

WhyStr why_perfetto_intern(WhyPerfettoReader *reader, const char *text)
{
    return intern(reader, text, strlen(text));
}

WhyStr why_perfetto_printf(WhyPerfettoReader *reader, const char *format, ...)
{
    /* The fixed size limits names that are built from other names, such as a track's path. */
    char text[1024];
    va_list values;
    va_start(values, format);
    g_vsnprintf(text, sizeof text, format, values);
    va_end(values);
    const char *end;
    g_utf8_validate(text, -1, &end);
    return intern(reader, text, end - text);
}

WhyStr why_perfetto_hex(WhyPerfettoReader *reader, WhyWire bytes)
{
    static const uint8_t digits[] = "0123456789abcdef";
    reader->text.len = 0;
    for (const uint8_t *at = bytes.at; at < bytes.end && !reader->failed; at++) {
        why_perfetto_push(reader, &reader->text, digits[*at >> 4]);
        why_perfetto_push(reader, &reader->text, digits[*at & 0xf]);
    }
    return intern(reader, (const char *)reader->text.at, reader->text.len);
}

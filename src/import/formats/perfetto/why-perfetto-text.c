/* Text from the trace, and the places of its problems. */
#include "why-perfetto-private.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

void why_pf_report_at(WhyPf *pf, WhyProblem problem, uint64_t count, uint64_t offset)
{
    WhyReport *report = why_builder_get_report(pf->builder);
    g_autofree char *place = why_report_wants_place(report, problem)
                                 ? g_strdup_printf(_("byte %s"), why_text_count(offset).text)
                                 : NULL;
    why_report_add(report, problem, count, place);
}

void why_pf_report(WhyPf *pf, WhyProblem problem)
{
    why_pf_report_at(pf, problem, 1, pf->offset);
}

void why_pf_report_faults(WhyPf *pf)
{
    static const WhyProblem problems[WHY_PF_FAULTS] = {
        WHY_PROBLEM_BAD_EVENT, WHY_PROBLEM_REPAIRED_TEXT, WHY_PROBLEM_UNDEFINED_ID};
    for (WhyPfFault fault = 0; fault < WHY_PF_FAULTS; fault++)
        if (pf->faults >> fault & 1)
            why_pf_report(pf, problems[fault]);
    pf->faults = 0;
}

void why_pf_report_unread(WhyPf *pf, WhyProblem problem, uint32_t field)
{
    WhyReport *report = why_builder_get_report(pf->builder);
    const uint64_t kind = why_pair(problem, field);
    g_autofree char *place = NULL;
    if (why_report_wants_place(report, problem) &&
        why_map_get(&pf->unread_kinds, kind) == WHY_NONE) {
        why_pf_set(pf, &pf->unread_kinds, kind, 0);
        /* Translators: the number of a protobuf field, and a place in the file. */
        place = g_strdup_printf(_("field %u, byte %s"), field, why_text_count(pf->offset).text);
    }
    why_report_add(report, problem, 1, place);
}

WhyChars why_pf_chars(WhyPf *pf, WhyWire bytes)
{
    const char *text = (const char *)bytes.at;
    size_t len = why_wire_len(bytes);
    /* The kernel's strings can keep their terminator. */
    while (len > 0 && text[len - 1] == '\0')
        len--;
    if (G_LIKELY(why_is_ascii_without_nul(bytes.at, len)) || g_utf8_validate_len(text, len, NULL))
        return (WhyChars){text, text + len};

    pf->text.len = 0;
    if (!why_pf_check(pf, why_bytes_append(pf->memory, &pf->text, text, len)))
        return WHY_LITERAL("");
    char *copy = (char *)pf->text.at;
    for (const char *bad = copy; !g_utf8_validate_len(bad, copy + len - bad, &bad);)
        copy[bad - copy] = '?';
    why_pf_fault(pf, WHY_PF_BAD_TEXT);
    return (WhyChars){copy, copy + len};
}

static WhyStr intern(WhyPf *pf, const char *text, size_t len)
{
    const WhyStr id =
        len > 0 ? why_strings_add_cached(pf->strings, pf->json.cache, text, len) : WHY_STR_EMPTY;
    return why_pf_check(pf, id != WHY_NONE) ? id : WHY_STR_EMPTY;
}

WhyStr why_pf_string(WhyPf *pf, WhyWire bytes)
{
    const WhyChars text = why_pf_chars(pf, bytes);
    return intern(pf, text.at, why_chars_len(text));
}

WhyStr why_pf_word(WhyPf *pf, const char *text)
{
    return intern(pf, text, strlen(text));
}

WhyStr why_pf_printf(WhyPf *pf, const char *format, ...)
{
    /* Names that are made of other names stay short, however long those are. */
    char text[1024];
    va_list values;
    va_start(values, format);
    g_vsnprintf(text, sizeof text, format, values);
    va_end(values);
    const char *end;
    g_utf8_validate(text, -1, &end);
    return intern(pf, text, end - text);
}

WhyStr why_pf_hex(WhyPf *pf, WhyWire bytes)
{
    static const char digits[] = "0123456789abcdef";
    pf->text.len = 0;
    for (const uint8_t *at = bytes.at; at < bytes.end; at++) {
        const char pair[] = {digits[*at >> 4], digits[*at & 0xf]};
        if (!why_pf_check(pf, why_bytes_append(pf->memory, &pf->text, pair, sizeof pair)))
            return WHY_STR_EMPTY;
    }
    return intern(pf, (const char *)pf->text.at, pf->text.len);
}

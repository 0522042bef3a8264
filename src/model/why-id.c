/* Parses, formats and compares the ids of why-id.h. */
#include "why-id.h"

#include <inttypes.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Accepts only digits that print back as the same text: no leading zero, and no capitals. */
static bool read_plain_digits(const char *digits, size_t len, unsigned base, uint64_t *value)
{
    if (len == 0 || (digits[0] == '0' && len > 1))
        return false;
    *value = 0;
    for (size_t i = 0; i < len; i++) {
        const unsigned digit = digits[i] >= 'a'   ? digits[i] - 'a' + 10U
                               : digits[i] <= '9' ? digits[i] - (unsigned)'0'
                                                  : base;
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return true;
}

bool why_id_parse_number(const char *text, size_t len, WhyId *id)
{
    const bool hex = len > 2 && text[0] == '0' && text[1] == 'x';
    const bool negative = len > 1 && text[0] == '-';
    const size_t prefix = hex ? 2 : negative ? 1 : 0;
    id->form = hex ? WHY_ID_HEX : negative ? WHY_ID_NEGATIVE : WHY_ID_DECIMAL;
    return read_plain_digits(text + prefix, len - prefix, hex ? 16 : 10, &id->value);
}

const char *why_id_format(const WhyStrings *strings, WhyId id, WhyShortText *buffer)
{
    if (id.form == WHY_ID_TEXT || id.form == WHY_ID_ABSENT)
        return why_strings_get(strings, (WhyStr)id.value);
    g_snprintf(buffer->text, sizeof buffer->text,
               id.form == WHY_ID_HEX ? "%s0x%" PRIx64 : "%s%" PRIu64,
               id.form == WHY_ID_NEGATIVE ? "-" : "", id.value);
    return buffer->text;
}

int why_id_compare(const WhyStrings *strings, WhyId a, WhyId b)
{
    if (a.form != b.form)
        return COMPARE(a.form, b.form);
    if (a.form != WHY_ID_TEXT)
        return COMPARE(a.value, b.value);
    return strverscmp(why_strings_get(strings, (WhyStr)a.value),
                      why_strings_get(strings, (WhyStr)b.value));
}

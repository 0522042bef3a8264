/* Implements why-utrace-text.h: string decoding, packed printf and CBOR values, and formatting. */
#include "why-utrace-text.h"

#include "why-chars.h"
#include "why-text.h"

#include <inttypes.h>
#include <math.h>

#define ELLIPSIS "…"
#define REPLACEMENT_CHARACTER 0xfffd
#define MAX_WIDTH 256
#define MAX_DECIMALS 64
/* The longest double, written without an exponent. */
#define FLOAT_TEXT_SIZE (DBL_MAX_10_EXP + MAX_DECIMALS + 8)

/* Strings */

static void truncate_to_limit(GString *text)
{
    if (text->len <= WHY_UTRACE_MAX_TEXT)
        return;
    const char *cut = g_utf8_find_prev_char(text->str, text->str + WHY_UTRACE_MAX_TEXT + 1);
    g_string_append(g_string_truncate(text, cut - text->str), ELLIPSIS);
}

static void append_character(GString *text, uint64_t code)
{
    const bool valid = code > 0 && code <= UINT32_MAX && g_unichar_validate((gunichar)code);
    if (valid && code < 0x80)
        g_string_append_c(text, (char)code);
    else
        g_string_append_unichar(text, valid ? (gunichar)code : REPLACEMENT_CHARACTER);
}

/* Units of one byte are UTF-8, or failing that Latin-1. */
static void append_string(GString *text, WhyUtraceBytes units, size_t unit_size)
{
    if (unit_size == 1 && units.len > 0) {
        units.len = strnlen((const char *)units.at, units.len);
        if (g_utf8_validate_len((const char *)units.at, units.len, NULL)) {
            /* One byte more than the limit lets truncate_to_limit() cut between characters. */
            g_string_append_len(text, (const char *)units.at,
                                (gssize)MIN(units.len, WHY_UTRACE_MAX_TEXT + 1));
            return;
        }
    }
    for (uint64_t code; text->len <= WHY_UTRACE_MAX_TEXT &&
                        why_utrace_read_le(&units, unit_size, &code) && code != 0;) {
        WhyUtraceBytes rest = units;
        uint64_t low;
        if (code >> 10 == 0xd800 >> 10 && why_utrace_read_le(&rest, unit_size, &low) &&
            low >> 10 == 0xdc00 >> 10) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
            units = rest;
        }
        append_character(text, code);
    }
}

void why_utrace_append_value(GString *text, const WhyUtraceValue *value)
{
    switch (value->kind) {
    case WHY_VALUE_BITS:
    case WHY_VALUE_UNSIGNED:
        g_string_append_printf(text, "%" PRIu64, value->bits);
        break;
    case WHY_VALUE_SIGNED:
        g_string_append_printf(text, "%" PRId64, (int64_t)value->bits);
        break;
    case WHY_VALUE_BOOLEAN:
        g_string_append(text, value->bits ? "true" : "false");
        break;
    case WHY_VALUE_FLOAT:
        g_string_append(text, why_text_exact_number(value->number).text);
        break;
    case WHY_VALUE_TEXT:
        append_string(text, value->bytes, value->size);
        break;
    case WHY_VALUE_BINARY:
        for (size_t i = 0; i < value->bytes.len && text->len <= WHY_UTRACE_MAX_TEXT; i++)
            g_string_append_printf(text, "%02x", value->bytes.at[i]);
        break;
    }
    truncate_to_limit(text);
}

bool why_utrace_put_arg(WhyMemory *memory, WhyBytes *list, WhyStr key, const WhyUtraceValue *value)
{
    if (value->kind == WHY_VALUE_BOOLEAN)
        return why_args_put(memory, list, key, value->bits ? WHY_ARG_TRUE : WHY_ARG_FALSE);
    if (value->kind == WHY_VALUE_SIGNED && (int64_t)value->bits < 0)
        return why_args_put_number(memory, list, key, WHY_ARG_NEGATIVE_INTEGER, -value->bits);
    if (value->kind <= WHY_VALUE_SIGNED)
        return why_args_put_number(memory, list, key, WHY_ARG_INTEGER, value->bits);
    /* Most text needs neither converting nor cutting. */
    if (value->kind == WHY_VALUE_TEXT && value->size == 1 &&
        value->bytes.len <= WHY_UTRACE_MAX_TEXT &&
        why_is_ascii_without_nul(value->bytes.at, value->bytes.len))
        return why_args_put_text(memory, list, key, WHY_ARG_STRING, (const char *)value->bytes.at,
                                 value->bytes.len);
    g_autoptr(GString) text = g_string_new(NULL);
    why_utrace_append_value(text, value);
    const bool is_number = value->kind == WHY_VALUE_FLOAT && isfinite(value->number);
    return why_args_put_text(memory, list, key, is_number ? WHY_ARG_DECIMAL : WHY_ARG_STRING,
                             text->str, text->len);
}

/* Packed values */

static bool read_printf_value(WhyUtraceBytes *packed, uint8_t code, WhyUtraceValue *value)
{
    enum { INTEGER = 1, FLOAT, STRING };
    const uint8_t size = code & 0x3f;
    const WhyUtraceBytes start = *packed;
    uint64_t bits;
    if (size == 0 || size > sizeof bits || !why_utrace_read_le(packed, size, &bits))
        return false;
    switch (code >> 6) {
    case INTEGER:
        *value = (WhyUtraceValue){WHY_VALUE_BITS, size, .bits = bits};
        return true;
    case FLOAT:
        *value = (WhyUtraceValue){WHY_VALUE_FLOAT, size, .number = why_float_from_bits(bits, size)};
        return size == sizeof(float) || size == sizeof(double);
    case STRING:
        while (bits != 0 && why_utrace_read_le(packed, size, &bits))
            continue;
        *value =
            (WhyUtraceValue){WHY_VALUE_TEXT, size, .bytes = {start.at, start.len - packed->len}};
        return bits == 0;
    default:
        return false;
    }
}

bool why_utrace_unpack_printf(WhyUtraceBytes packed, WhyUtraceValues *values)
{
    uint64_t count;
    WhyUtraceBytes codes;
    values->len = 0;
    if (!why_utrace_read_le(&packed, 1, &count))
        return true;
    if (!why_utrace_read_bytes(&packed, count, &codes))
        return false;
    while (values->len < count &&
           read_printf_value(&packed, codes.at[values->len], &values->at[values->len]))
        values->len++;
    return values->len == count;
}

static double half_float_from_bits(uint64_t bits)
{
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double magnitude = exponent == 0   ? ldexp(fraction, -24)
                             : exponent < 31 ? ldexp(fraction + 1024, exponent - 25)
                             : fraction == 0 ? INFINITY
                                             : NAN;
    return bits >> 15 ? -magnitude : magnitude;
}

/* The scalars of RFC 8949. */
static bool read_cbor_value(WhyUtraceBytes *packed, WhyUtraceValue *value)
{
    enum { UNSIGNED, NEGATIVE, BINARY, TEXT, SIMPLE = 7 };
    enum { IS_FALSE = 20, IS_TRUE, IN_ONE_BYTE = 24, IN_EIGHT_BYTES = 27 };
    uint64_t head;
    if (!why_utrace_read_le(packed, 1, &head) || (head & 31) > IN_EIGHT_BYTES)
        return false;
    uint64_t argument = head & 31;
    const uint8_t size = argument < IN_ONE_BYTE ? 0 : (uint8_t)(1 << (argument - IN_ONE_BYTE));
    if (size > 0 && !why_utrace_read_le(packed, size, &argument))
        return false;
    if (size > 0)
        argument = GUINT64_SWAP_LE_BE(argument) >> (64 - 8 * size);

    switch (head >> 5) {
    case UNSIGNED:
        *value = (WhyUtraceValue){WHY_VALUE_UNSIGNED, sizeof argument, .bits = argument};
        return true;
    case NEGATIVE:
        *value = (WhyUtraceValue){WHY_VALUE_SIGNED, sizeof argument, .bits = ~argument};
        return argument <= INT64_MAX;
    case BINARY:
    case TEXT:
        *value = (WhyUtraceValue){.kind = head >> 5 == TEXT ? WHY_VALUE_TEXT : WHY_VALUE_BINARY,
                                  .size = 1};
        return why_utrace_read_bytes(packed, argument, &value->bytes);
    case SIMPLE:
        if (size <= 1) {
            *value = (WhyUtraceValue){WHY_VALUE_BOOLEAN, 1, .bits = argument == IS_TRUE};
            return argument == IS_FALSE || argument == IS_TRUE;
        }
        *value = (WhyUtraceValue){WHY_VALUE_FLOAT, size,
                                  .number = size == 2 ? half_float_from_bits(argument)
                                                      : why_float_from_bits(argument, size)};
        return true;
    default:
        return false;
    }
}

bool why_utrace_unpack_cbor(WhyUtraceBytes packed, WhyUtraceValues *values)
{
    for (values->len = 0; packed.len > 0; values->len++)
        if (values->len == WHY_UTRACE_MAX_VALUES ||
            !read_cbor_value(&packed, &values->at[values->len]))
            return false;
    return true;
}

/* Formats */

typedef struct {
    bool left;
    bool zeroes;
    bool alternate;
    /* What a number that is not negative begins with. */
    const char *plus;
    int width;
    /* Negative if there is none. */
    int precision;
    char letter;
} Conversion;

typedef struct {
    const char *at;
    const WhyUtraceValues *values;
    size_t used;
} Formatter;

static const WhyUtraceValue *next_value(Formatter *formatter)
{
    return formatter->used < formatter->values->len ? &formatter->values->at[formatter->used++]
                                                    : NULL;
}

static int read_amount(Formatter *formatter)
{
    int64_t amount = 0;
    if (*formatter->at == '*') {
        const WhyUtraceValue *value = next_value(formatter);
        formatter->at++;
        if (value && value->kind <= WHY_VALUE_SIGNED)
            amount = why_sign_extend(value->bits, value->size);
        return (int)CLAMP(amount, -WHY_UTRACE_MAX_TEXT, WHY_UTRACE_MAX_TEXT);
    }
    for (; g_ascii_isdigit(*formatter->at); formatter->at++)
        amount = MIN(amount * 10 + (*formatter->at - '0'), WHY_UTRACE_MAX_TEXT);
    return (int)amount;
}

/* Reads what follows a percent sign. False if that is no conversion. */
static bool read_conversion(Formatter *formatter, Conversion *conversion)
{
    const char *flags = formatter->at;
    const size_t flag_count = strspn(flags, "-0#+ ");
    formatter->at += flag_count;
    const int width = read_amount(formatter);
    *conversion = (Conversion){.left = memchr(flags, '-', flag_count) || width < 0,
                               .zeroes = memchr(flags, '0', flag_count) != NULL,
                               .alternate = memchr(flags, '#', flag_count) != NULL,
                               .plus = memchr(flags, '+', flag_count)   ? "+"
                                       : memchr(flags, ' ', flag_count) ? " "
                                                                        : "",
                               .width = MIN(ABS(width), MAX_WIDTH),
                               .precision = -1};
    if (*formatter->at == '.') {
        formatter->at++;
        conversion->precision = read_amount(formatter);
    }
    /* Length modifiers are skipped, as values know their sizes. "I64" is Microsoft's. */
    formatter->at += *formatter->at == 'I' ? 1 + strspn(formatter->at + 1, "2346")
                                           : strspn(formatter->at, "hlLqjzt");
    conversion->letter = *formatter->at;
    if (!conversion->letter || !strchr("diuoxXpcCsSeEfFgGaA", conversion->letter))
        return false;
    formatter->at++;
    return true;
}

static void insert_run(GString *text, size_t position, char filler, int64_t count)
{
    char run[MAX_WIDTH];
    if (count > 0)
        g_string_insert_len(text, (gssize)position, memset(run, filler, sizeof run),
                            MIN(count, MAX_WIDTH));
}

/* append_integer() and append_float() return where the digits begin, for padding with zeroes. */

static size_t append_integer(GString *text, const Conversion *conversion,
                             const WhyUtraceValue *value)
{
    const char letter = conversion->letter;
    const bool signed_letter = letter == 'd' || letter == 'i';
    const bool hexadecimal = letter == 'x' || letter == 'X' || letter == 'p';
    const int64_t extended = why_sign_extend(value->bits, value->size);
    const bool negative = extended < 0 && (value->kind == WHY_VALUE_SIGNED ||
                                           (value->kind == WHY_VALUE_BITS && signed_letter));
    const uint64_t magnitude = negative ? -(uint64_t)extended : value->bits;
    g_string_append(text, negative ? "-" : signed_letter ? conversion->plus : "");
    if (letter == 'p' || (conversion->alternate && magnitude > 0))
        g_string_append(text, letter == 'X' ? "0X" : hexadecimal ? "0x" : letter == 'o' ? "0" : "");
    const size_t digits = text->len;
    g_string_append_printf(text,
                           letter == 'X'   ? "%" PRIX64
                           : hexadecimal   ? "%" PRIx64
                           : letter == 'o' ? "%" PRIo64
                                           : "%" PRIu64,
                           magnitude);
    insert_run(text, digits, '0', conversion->precision - (int64_t)(text->len - digits));
    return digits;
}

static size_t append_float(GString *text, const Conversion *conversion, double number)
{
    char format[16];
    char buffer[FLOAT_TEXT_SIZE];
    g_snprintf(format, sizeof format, "%%.%d%c",
               conversion->precision < 0 ? 6 : MIN(conversion->precision, MAX_DECIMALS),
               strchr("eEfFG", conversion->letter) ? conversion->letter : 'g');
    g_string_append(text, signbit(number) ? "-" : conversion->plus);
    const size_t digits = text->len;
    g_string_append(text, g_ascii_formatd(buffer, sizeof buffer, format, fabs(number)));
    return digits;
}

/* The value's own kind decides how it is written, as the format may be wrong about it. */
static void append_converted(GString *text, const Conversion *conversion,
                             const WhyUtraceValue *value)
{
    const size_t start = text->len;
    const char letter = g_ascii_tolower(conversion->letter);
    size_t digits = SIZE_MAX;
    if (value->kind == WHY_VALUE_FLOAT) {
        digits = append_float(text, conversion, value->number);
    } else if (value->kind > WHY_VALUE_FLOAT || letter == 's') {
        why_utrace_append_value(text, value);
        const char *added = text->str + start;
        if (conversion->precision >= 0 && conversion->precision < g_utf8_strlen(added, -1))
            g_string_truncate(text,
                              g_utf8_offset_to_pointer(added, conversion->precision) - text->str);
    } else if (letter == 'c') {
        append_character(text, value->bits);
    } else {
        digits = append_integer(text, conversion, value);
    }
    if (conversion->width == 0 || text->len > WHY_UTRACE_MAX_TEXT)
        return;
    const int64_t missing = conversion->width - g_utf8_strlen(text->str + start, -1);
    if (conversion->zeroes && !conversion->left && digits != SIZE_MAX)
        insert_run(text, digits, '0', missing);
    else
        insert_run(text, conversion->left ? text->len : start, ' ', missing);
}

void why_utrace_append_formatted(GString *text, const char *format, const WhyUtraceValues *values)
{
    Formatter formatter = {format, values, 0};
    /* Below the limit by more than a character, so that nothing is added after an ellipsis. */
    while (*formatter.at && text->len < WHY_UTRACE_MAX_TEXT - sizeof ELLIPSIS) {
        const char *start = formatter.at;
        const WhyUtraceValue *value = NULL;
        Conversion conversion;
        if (*start != '%') {
            formatter.at += strcspn(start, "%");
        } else if (start[1] == '%') {
            start++;
            formatter.at += 2;
        } else {
            formatter.at++;
            value = read_conversion(&formatter, &conversion) ? next_value(&formatter) : NULL;
        }
        if (value)
            append_converted(text, &conversion, value);
        else
            g_string_append_len(text, start, formatter.at - start);
        truncate_to_limit(text);
    }
    if (*formatter.at && !g_str_has_suffix(text->str, ELLIPSIS))
        g_string_append(text, ELLIPSIS);
}

/* Implements the slower paths of the scanner in why-json.h: escapes, numbers and skimming. */
#include "why-json.h"

#define REPLACEMENT_CHARACTER 0xfffd

bool why_json_init(WhyJson *json, WhyMemory *memory, WhyStrings *strings,
                   const WhyJsonKernels *kernels)
{
    *json = (WhyJson){.kernels = kernels,
                      .memory = memory,
                      .strings = strings,
                      .cache = why_memory_array(memory, WhyStringCache, 1)};
    return json->cache != NULL;
}

void why_json_clear(WhyJson *json)
{
    why_memory_release(json->memory, json->cache);
    why_column_clear(json->memory, &json->decoded);
}

const char *why_json_use(WhyJson *json, WhyBytes *bytes)
{
    if (!why_column_reserve(json->memory, bytes, WHY_JSON_PADDING))
        return why_json_refuse(json, NULL);
    json->end = memset(bytes->at + bytes->len, 0, WHY_JSON_PADDING);
    return (const char *)bytes->at;
}

/* The value of a \uXXXX escape, or -1. */
static int read_code_unit(const char *at)
{
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    int unit = 0;
    for (int i = 2; i < 6; i++) {
        const int digit = g_ascii_xdigit_value(at[i]);
        if (digit < 0)
            return -1;
        unit = unit * 16 + digit;
    }
    return unit;
}

/* The character of a two-byte escape, or 0. */
static char unescape(char letter)
{
    static const char characters[128] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                         ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    return (char)((signed char)letter > 0 ? characters[(unsigned char)letter] : 0);
}

static const char *find_closing_quote(WhyJson *json, const char *at, bool *bare_backslashes)
{
    for (;; at++) {
        at = json->kernels->find_string_stop(at);
        if (*at == '"')
            return at;
        /* A line break here means that a quote is missing. */
        if (*at == '\0' || *at == '\n')
            return why_json_fail(json, at);
        if (*at == '\\' && unescape(at[1]))
            at++;
        else if (*at == '\\' && read_code_unit(at) < 0)
            *bare_backslashes = true;
    }
}

static const char *decode_escape(WhyJson *json, const char *at, gunichar *c)
{
    const int unit = read_code_unit(at);
    if (unit < 0) {
        *c = (gunichar)unescape(at[1]);
        return at + 2;
    }
    const int low = (unit & 0xfc00) == 0xd800 ? read_code_unit(at + 6) : -1;
    if (low >= 0xdc00 && low <= 0xdfff) {
        *c = 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff);
        return at + 12;
    }
    const bool usable = unit != 0 && g_unichar_validate(unit);
    json->mended |= !usable;
    *c = usable ? (gunichar)unit : REPLACEMENT_CHARACTER;
    return at + 6;
}

const char *why_json_decode_string(WhyJson *json, const char *quote, WhyJsonText *text)
{
    /* One invalid escape shows that the writer escaped nothing: in "C:\temp\core", \t is no tab. */
    bool bare_backslashes = false;
    const char *const end = find_closing_quote(json, quote + 1, &bare_backslashes);
    if (!end)
        return NULL;
    json->mended |= bare_backslashes;
    /* At worst each byte becomes a replacement character. */
    if (!why_column_reserve(json->memory, &json->decoded,
                            (size_t)(end - quote) * 3 + WHY_STRING_PADDING))
        return why_json_refuse(json, quote);

    char *out = (char *)json->decoded.at;
    for (const char *at = quote + 1;;) {
        const char *stop = json->kernels->find_string_stop(at);
        out = mempcpy(out, at, stop - at);
        if (stop == end)
            break;
        gunichar c = (unsigned char)*stop;
        at = stop + 1;
        if (c == '\\' && (!bare_backslashes || *at == '"' || *at == '\\')) {
            at = decode_escape(json, stop, &c);
        } else if (c < 0x80) {
            json->mended = true;
        } else if (g_unichar_validate(c = g_utf8_get_char_validated(stop, end - stop))) {
            at = g_utf8_next_char(stop);
        } else {
            json->mended = true;
            c = REPLACEMENT_CHARACTER;
        }
        out += g_unichar_to_utf8(c, out);
    }
    *text = (WhyJsonText){(const char *)json->decoded.at, out - (char *)json->decoded.at};
    return end + 1;
}

static const char *read_word(WhyJson *json, const char *at, WhyArg *scalar)
{
    static const struct {
        const char *word;
        WhyArgType type;
    } words[] = {
        {"true", WHY_ARG_TRUE},
        {"false", WHY_ARG_FALSE},
        {"null", WHY_ARG_NULL},
        /* Python's and printf's spellings of what JSON has no number for. */
        {"NaN", WHY_ARG_DECIMAL},
        {"Infinity", WHY_ARG_DECIMAL},
        {"nan", WHY_ARG_DECIMAL},
        {"inf", WHY_ARG_DECIMAL},
    };
    const char *furthest = at;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        const char *read = *at == '-' && words[i].type == WHY_ARG_DECIMAL ? at + 1 : at;
        const char *word = words[i].word;
        for (; *word && *word == *read; word++)
            read++;
        scalar->type = words[i].type;
        if (*word == '\0')
            return read;
        furthest = MAX(furthest, read);
    }
    return why_json_fail(json, furthest);
}

static inline const char *skip_digits(const char *at)
{
    while (why_is_digit(*at))
        at++;
    return at;
}

const char *why_json_scalar(WhyJson *json, const char *at, WhyArg *scalar)
{
    static const char largest[] = "18446744073709551615";
    const char *const digits = at + (*at == '-' ? 1 : 0);
    const char *end = digits;
    uint64_t magnitude = 0;
    for (; why_is_digit(*end); end++)
        magnitude = magnitude * 10 + (uint64_t)(*end - '0');
    const size_t len = end - digits;
    if (len == 0)
        return read_word(json, at, scalar);

    if (*end == '.')
        end = skip_digits(end + 1);
    if ((*end | 0x20) == 'e') {
        const char *exponent = end[1] == '-' || end[1] == '+' ? end + 2 : end + 1;
        end = skip_digits(exponent);
        if (end == exponent)
            return why_json_fail(json, end);
    }
    const bool fits =
        len < strlen(largest) || (len == strlen(largest) && memcmp(digits, largest, len) <= 0);
    scalar->magnitude = magnitude;
    if (end != digits + len || !fits)
        scalar->type = WHY_ARG_DECIMAL;
    else
        scalar->type = digits == at ? WHY_ARG_INTEGER : WHY_ARG_NEGATIVE_INTEGER;
    return end;
}

#ifdef __x86_64__
#define BLOCK_SIZE 64

/* A bit for each of the next 64 bytes that equals `wanted` after its `ignored` bits are set. With
 * 0x20 ignored, a brace matches a bracket too. */
static inline uint64_t match_block(const char *at, char wanted, char ignored)
{
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_SIZE; i += 16) {
        const __m128i bytes =
            _mm_or_si128(_mm_loadu_si128((const __m128i *)(at + i)), _mm_set1_epi8(ignored));
        bits |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted))) << i;
    }
    return bits;
}

/* The fast path of why_json_skim(): counts brackets 64 bytes at a time. A running XOR of the
 * quotes' bits marks the bytes inside strings, whose brackets do not count:
 *
 *     text       ["a]",[1]]
 *     quotes     0100100000
 *     in_string  0111000000
 *
 * It starts and stops outside a string: when `depth` is 0, and before a backslash, a string that
 * fills a block, or the last bytes. */
static const char *skim_blocks(const WhyJson *json, const char *at, uint64_t *depth)
{
    while (json->end - at >= BLOCK_SIZE && !match_block(at, '\\', 0)) {
        const uint64_t quotes = match_block(at, '"', 0);
        uint64_t in_string = quotes;
#pragma GCC unroll 6
        for (int shift = 1; shift < BLOCK_SIZE; shift *= 2)
            in_string ^= in_string << shift;
        const uint64_t openers = match_block(at, '{', 0x20) & ~in_string;
        const uint64_t closers = match_block(at, '}', 0x20) & ~in_string;
        for (uint64_t left = openers | closers; left; left &= left - 1) {
            /* Adds 1 for an opening bracket and subtracts 1 for a closing one, without a branch. */
            *depth += 2 * (openers >> __builtin_ctzll(left) & 1) - 1;
            if (*depth == 0)
                return at + __builtin_ctzll(left) + 1;
        }
        /* If the block ends inside a string, advance only to that string's opening quote. */
        const int whole =
            in_string >> (BLOCK_SIZE - 1) ? BLOCK_SIZE - 1 - __builtin_clzll(quotes) : BLOCK_SIZE;
        if (whole == 0)
            break;
        at += whole;
    }
    return at;
}
#endif

const char *why_json_skim(const WhyJson *json, const char *at, uint64_t *depth)
{
    do {
        at = json->kernels->find_structure(at);
        const char *next = at + 1;
        if (*at == '"') {
            while (*(next = json->kernels->find_string_stop(next)) != '"' && next < json->end)
                next += *next == '\\' ? 2 : 1;
            next++;
        }
        if (next > json->end)
            return at;
        if (*at == '[' || *at == '{')
            (*depth)++;
        else if (*at == ']' || *at == '}')
            (*depth)--;
        at = next;
#ifdef __x86_64__
        if (*depth > 0)
            at = skim_blocks(json, at, depth);
#endif
    } while (*depth > 0);
    return at;
}

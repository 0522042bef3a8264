/* A JSON scanner that works in place on a block of text and builds no tree.
 *
 * Each call takes a position and returns the position after what it read. On failure it returns
 * NULL, and why_json_ran_out() tells text that merely stops too soon from text that is wrong. NULs
 * follow the text, so searches read whole vectors and never check for the end.
 *
 *     {"name": "Draw", "ts": 12}000000...
 *      ^ why_json_key()         ^ end
 *              ^ why_json_string()
 *                    ^ why_json_comma()
 *
 * Trailing commas, NaN and Infinity are accepted. Faults inside a string, and decimal commas in an
 * object's members, are mended and flagged. */
#pragma once

#include "why-args.h"
#include "why-json-kernels.h"
#include "why-time.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct {
    /* The end of the text. WHY_JSON_PADDING NUL bytes follow. */
    const char *end;
    const WhyJsonKernels *kernels;
    WhyMemory *memory;
    WhyStrings *strings;
    WhyStringCache *cache;
    /* The last string that needed decoding. */
    WhyBytes decoded;
    const char *failed_at;
    /* The scanner sets these flags and never clears them. */
    bool mended;
    bool read_decimal_comma;
    bool refused_memory;
} WhyJson;

/* Valid UTF-8 without NUL bytes, not terminated. It lasts until the next string is read. */
typedef struct {
    const char *at;
    size_t len;
} WhyJsonText;

bool why_json_init(WhyJson *json, WhyMemory *memory, WhyStrings *strings,
                   const WhyJsonKernels *kernels);
void why_json_clear(WhyJson *json);
/* Puts the padding after `bytes`, and points the scanner at them. NULL when memory is refused. */
const char *why_json_use(WhyJson *json, WhyBytes *bytes);

static inline const char *why_json_fail(WhyJson *json, const char *at)
{
    json->failed_at = at;
    return NULL;
}

static inline const char *why_json_refuse(WhyJson *json, const char *at)
{
    json->refused_memory = true;
    return why_json_fail(json, at);
}

static inline bool why_json_ran_out(const WhyJson *json)
{
    return json->failed_at >= json->end;
}

static inline bool why_json_text_is(WhyJsonText text, const char *expected)
{
    return text.len == strlen(expected) && memcmp(text.at, expected, text.len) == 0;
}

static inline const char *why_json_space(const WhyJson *json, const char *at)
{
    if (G_LIKELY((unsigned char)*at > ' '))
        return at;
    if ((*at == ' ' || *at == '\n') && (unsigned char)at[1] > ' ')
        return at + 1;
    return json->kernels->skip_space(at);
}

/* The slow path of why_json_string(), for escapes and text outside ASCII. */
const char *why_json_decode_string(WhyJson *json, const char *quote, WhyJsonText *text);

/* As the kernel of that name. Most strings are short, so the first 32 bytes are searched inline. */
static inline const char *why_json_find_string_stop(const WhyJson *json, const char *at)
{
#ifdef __SSE2__
    typedef signed char Bytes __attribute__((vector_size(16)));
    uint32_t stops = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < 2 * sizeof(Bytes); i += sizeof(Bytes)) {
        Bytes bytes;
        memcpy(&bytes, at + i, sizeof bytes);
        stops |=
            (uint32_t)_mm_movemask_epi8((__m128i)((bytes == '"') | (bytes == '\\') | (bytes < ' ')))
            << i;
    }
    if (G_LIKELY(stops))
        return at + __builtin_ctz(stops);
    at += 2 * sizeof(Bytes);
#endif
    return json->kernels->find_string_stop(at);
}

/* `quote` is the opening quote. */
static inline const char *why_json_string(WhyJson *json, const char *quote, WhyJsonText *text)
{
    const char *stop = why_json_find_string_stop(json, quote + 1);
    if (G_UNLIKELY(*stop != '"'))
        return why_json_decode_string(json, quote, text);
    *text = (WhyJsonText){quote + 1, stop - quote - 1};
    return stop + 1;
}

/* WHY_NONE, with `refused_memory` set, when memory is refused. */
static inline WhyStr why_json_intern(WhyJson *json, WhyJsonText text)
{
    const WhyStr id = why_strings_add_cached(json->strings, json->cache, text.at, text.len);
    json->refused_memory |= id == WHY_NONE;
    return id;
}

/* A faster why_json_intern() for text that the scanner has just read, as that is padded. */
static inline WhyStr why_json_intern_read(WhyJson *json, WhyJsonText text)
{
    const WhyStr id = why_strings_add_padded(json->strings, json->cache, text.at, text.len);
    json->refused_memory |= id == WHY_NONE;
    return id;
}

/* From the end of a key to the start of its value. */
static inline const char *why_json_colon(WhyJson *json, const char *at)
{
    if (G_UNLIKELY(*at != ':') && *(at = why_json_space(json, at)) != ':')
        return why_json_fail(json, at);
    return why_json_space(json, at + 1);
}

/* From the start of an object's member to the start of its value. */
static inline const char *why_json_key(WhyJson *json, const char *at, WhyJsonText *key)
{
    if (G_UNLIKELY(*at != '"'))
        return why_json_fail(json, at);
    at = why_json_string(json, at, key);
    return at ? why_json_colon(json, at) : NULL;
}

/* From the end of a member to the start of the next, or to `closer`. */
static inline const char *why_json_comma(WhyJson *json, const char *at, char closer)
{
    at = why_json_space(json, at);
    if (*at == ',')
        return why_json_space(json, at + 1);
    return *at == closer ? at : why_json_fail(json, at);
}

/* A number, true, false or null. Sets the argument's type and, for an integer, its magnitude. */
const char *why_json_scalar(WhyJson *json, const char *at, WhyArg *scalar);

/* Whether the comma after a member's number is a decimal mark, as printf writes it in many locales.
 * In an object it can be nothing else, since a key would begin with a quote. */
static inline bool why_json_is_decimal_comma(const char *at)
{
    return G_UNLIKELY(why_is_digit(at[1]) && at[0] == ',');
}

/* Reads a number that has a decimal comma at `comma` into NUL-terminated text with a point. */
const char *why_json_mend_number(WhyJson *json, const char *at, const char *comma,
                                 WhyJsonText *text);

/* Passes over any value, checking it, down to WHY_ARGS_MAX_DEPTH. */
const char *why_json_skip(WhyJson *json, const char *at);

/* Passes over the rest of a value of any size and depth, looking only at strings and brackets.
 * `depth` counts the brackets that are open. If it is not 0 on return, the text ran out, and a
 * call with more text can go on from the position returned. */
const char *why_json_skim(const WhyJson *json, const char *at, uint64_t *depth);

/* Appends a value to `list` as a closed list of arguments: an object's members, or else the value
 * under the key "value". An empty object or null appends nothing. */
const char *why_json_args(WhyJson *json, const char *at, WhyBytes *list);

/* Appends any value to `list` as one argument. */
const char *why_json_arg(WhyJson *json, const char *at, WhyStr key, WhyBytes *list);
/* Appends a string that was read already. False when memory is refused. */
bool why_json_put_string(WhyJson *json, WhyBytes *list, WhyStr key, WhyJsonText text);

/* How many bytes why_json_requote() looks at. */
#define WHY_JSON_REQUOTE_WINDOW ((size_t)64 << 10)
/* Copies the object at `at` into `fixed`, escaping the quotes, backslashes and line breaks that
 * its writer left bare in strings. On failure, `failed_at` is where it gave up. */
const char *why_json_requote(WhyJson *json, const char *at, WhyBytes *fixed);

/* Mends what writers get wrong when they print JSON by hand: numbers in their own locale, and text
 * pasted into strings without escaping it. */
#include "why-json.h"

#define MAX_KEY_LEN 128

const char *why_json_mend_number(WhyJson *json, const char *at, const char *comma,
                                 WhyJsonText *text)
{
    const char *digits = *at == '-' ? at + 1 : at;
    WhyArg fraction;
    const char *end = why_json_scalar(json, comma + 1, &fraction);
    if (!end)
        return NULL;
    /* With a point or a second comma, the commas group thousands. */
    if (digits == comma || digits + strspn(digits, "0123456789") != comma ||
        memchr(comma, '.', end - comma) || why_json_is_decimal_comma(end))
        return why_json_fail(json, comma);
    const size_t len = end - at;
    if (!why_column_reserve(json->memory, &json->decoded, len + WHY_STRING_PADDING))
        return why_json_refuse(json, at);
    char *mended = memcpy(json->decoded.at, at, len);
    mended[comma - at] = '.';
    mended[len] = '\0';
    *text = (WhyJsonText){mended, len};
    json->read_decimal_comma = true;
    return end;
}

static bool is_key(const WhyJson *json, const char *at)
{
    if (*at != '"')
        return false;
    const char *stop = json->kernels->find_string_stop(at + 1);
    return *stop == '"' && stop - at < MAX_KEY_LEN && *why_json_space(json, stop + 1) == ':';
}

/* A quote is taken to end its string only if what follows it would make sense there. */
static bool may_follow_value(const WhyJson *json, const char *at, char closer)
{
    at = why_json_space(json, at);
    const char *next = why_json_space(json, at + 1);
    if (*at == ',')
        return closer == ']' || is_key(json, next);
    /* strchr() also finds the NUL at the end of the text. */
    return *at == closer && strchr(",]}{", *next);
}

/* Whether another record begins here, which shows that `record` was cut short. */
static bool is_next_record(const WhyJson *json, const char *at, const char *record)
{
    /* A producer begins all its records with the same key. */
    const size_t opening_len = strlen("{\"ph\"");
    if (*at == '{')
        return memcmp(at, record, opening_len) == 0;
    const bool after_brace = at[0] == '}' && at[1] == ',';
    if (*at != '\n' && !after_brace)
        return false;
    /* Only the next line is looked at, or a run of empty lines would take quadratic time. */
    at = after_brace ? why_json_space(json, at + 2) : at + 1 + strspn(at + 1, " \t");
    return *at == '{' && is_key(json, why_json_space(json, at + 1));
}

static bool put(WhyJson *json, WhyBytes *fixed, const char *text, size_t len)
{
    json->refused_memory |= !why_bytes_append(json->memory, fixed, text, len);
    return !json->refused_memory;
}

static const char *copy_string(WhyJson *json, const char *at, const char *record, char closer,
                               WhyBytes *fixed)
{
    bool ok = put(json, fixed, at++, 1);
    for (; ok && at < record + WHY_JSON_REQUOTE_WINDOW && *at && !is_next_record(json, at, record);
         at++) {
        if (*at == '"' && may_follow_value(json, at + 1, closer))
            return put(json, fixed, at, 1) ? at + 1 : NULL;
        /* A Windows folder, whose last backslash seems to escape the closing quote. */
        if (at[0] == '\\' && at[1] == '"' && closer == '}' &&
            may_follow_value(json, at + 2, closer))
            ok = put(json, fixed, "\\\\", 2);
        else if (at[0] == '\\' && (at[1] == '"' || at[1] == '\\'))
            ok = put(json, fixed, at++, 2);
        else if (*at == '"' || *at == '\n')
            ok = put(json, fixed, *at == '"' ? "\\\"" : "\\n", 2);
        else
            ok = put(json, fixed, at, 1);
    }
    return why_json_fail(json, at);
}

const char *why_json_requote(WhyJson *json, const char *at, WhyBytes *fixed)
{
    const char *const limit = at + MIN((size_t)(json->end - at), WHY_JSON_REQUOTE_WINDOW);
    const char *const record = at;
    char closers[WHY_ARGS_MAX_DEPTH];
    size_t depth = 0;
    char previous = '\0';
    fixed->len = 0;
    while (at && at < limit) {
        const char c = *at;
        const bool expects_key = depth > 0 && closers[depth - 1] == '}' && previous != ':';
        previous = (char)(g_ascii_isspace(c) ? previous : c);
        if (c == '"' && depth > 0 && !expects_key) {
            at = copy_string(json, at, record, closers[depth - 1], fixed);
            continue;
        }
        const char *end =
            c == '"' && is_key(json, at) ? json->kernels->find_string_stop(at + 1) + 1 : at + 1;
        if ((c == '"' && end == at + 1) || !put(json, fixed, at, end - at))
            break;
        if ((c == '{' || c == '[') && (depth == WHY_ARGS_MAX_DEPTH || expects_key))
            break;
        if (c == '{' || c == '[')
            closers[depth++] = (char)(c + 2);
        else if (depth > 0 && c == closers[depth - 1] && --depth == 0)
            return end;
        at = end;
    }
    return at ? why_json_fail(json, at) : NULL;
}

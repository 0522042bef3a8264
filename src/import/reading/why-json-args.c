/* Walks a JSON value without recursion, to check it or to encode it as arguments. */
#include "why-json.h"

/* Only strings of these lengths are interned. Shorter ones cost no more when stored in the list,
 * and longer ones seldom repeat. */
#define MIN_INTERNED_LEN 12
#define MAX_INTERNED_LEN 2048

static inline bool put_string(WhyJson *json, WhyBytes *list, WhyStr key, WhyJsonText text,
                              bool just_read)
{
    /* Addresses rarely repeat either, and would only crowd the table. */
    if (text.len < MIN_INTERNED_LEN || text.len > MAX_INTERNED_LEN ||
        (text.at[0] == '0' && text.at[1] == 'x'))
        return why_args_put_text(json->memory, list, key, WHY_ARG_STRING, text.at, text.len);
    const WhyStr interned =
        just_read ? why_json_intern_read(json, text) : why_json_intern(json, text);
    return interned != WHY_NONE &&
           why_args_put_number(json->memory, list, key, WHY_ARG_INTERNED, interned);
}

static __attribute__((noinline)) const char *
read_comma_number(WhyJson *json, const char *at, const char *comma, WhyBytes *list, WhyStr key)
{
    WhyJsonText text;
    const char *end = why_json_mend_number(json, at, comma, &text);
    if (end && list &&
        !why_args_put_text(json->memory, list, key, WHY_ARG_DECIMAL, text.at, text.len))
        return why_json_refuse(json, at);
    return end;
}

/* Reads a value that is not an object or array, and appends it to `list` unless that is NULL. */
static inline const char *read_leaf(WhyJson *json, const char *at, WhyBytes *list, WhyStr key,
                                    bool in_object)
{
    const char *end;
    bool stored;
    if (*at == '"') {
        WhyJsonText text;
        end = why_json_string(json, at, &text);
        stored = !end || !list || put_string(json, list, key, text, true);
    } else {
        WhyArg scalar;
        end = why_json_scalar(json, at, &scalar);
        if (end && in_object && why_json_is_decimal_comma(end))
            return read_comma_number(json, at, end, list, key);
        if (!end || !list)
            stored = true;
        else if (scalar.type == WHY_ARG_INTEGER || scalar.type == WHY_ARG_NEGATIVE_INTEGER)
            stored = why_args_put_number(json->memory, list, key, scalar.type, scalar.magnitude);
        else if (scalar.type == WHY_ARG_DECIMAL)
            stored = why_args_put_text(json->memory, list, key, scalar.type, at, end - at);
        else
            stored = why_args_put(json->memory, list, key, scalar.type);
    }
    return stored ? end : why_json_refuse(json, at);
}

/* Reads an object or array, from its opening bracket to past its closing one. Its members, and the
 * WHY_ARG_END after them, go to `list` unless that is NULL. */
static inline __attribute__((always_inline)) const char *walk(WhyJson *json, const char *at,
                                                              WhyBytes *list)
{
    /* In ASCII each closing bracket is two after its opening one. */
    char outer_closers[WHY_ARGS_MAX_DEPTH];
    size_t depth = 0;
    char closer = (char)(*at + 2);
    at = why_json_space(json, at + 1);
    while (at) {
        if (*at == closer) {
            if (list && !why_args_put(json->memory, list, WHY_STR_EMPTY, WHY_ARG_END))
                return why_json_refuse(json, at);
            if (depth == 0)
                return at + 1;
            closer = outer_closers[--depth];
            at = why_json_comma(json, at + 1, closer);
            continue;
        }
        WhyStr key = WHY_STR_EMPTY;
        if (closer == '}') {
            WhyJsonText text;
            at = why_json_key(json, at, &text);
            if (!at)
                return NULL;
            key = list ? why_json_intern_read(json, text) : key;
        }
        if (*at != '{' && *at != '[') {
            at = read_leaf(json, at, list, key, closer == '}');
            at = at ? why_json_comma(json, at, closer) : NULL;
            continue;
        }
        if (depth == WHY_ARGS_MAX_DEPTH - 1)
            return why_json_fail(json, at);
        if (list &&
            !why_args_put(json->memory, list, key, *at == '{' ? WHY_ARG_OBJECT : WHY_ARG_ARRAY))
            return why_json_refuse(json, at);
        outer_closers[depth++] = closer;
        closer = (char)(*at + 2);
        at = why_json_space(json, at + 1);
    }
    return NULL;
}

const char *why_json_skip(WhyJson *json, const char *at)
{
    return *at == '{' || *at == '[' ? walk(json, at, NULL)
                                    : read_leaf(json, at, NULL, WHY_STR_EMPTY, false);
}

const char *why_json_arg(WhyJson *json, const char *at, WhyStr key, WhyBytes *list)
{
    if (*at != '{' && *at != '[')
        return read_leaf(json, at, list, key, false);
    return why_args_put(json->memory, list, key, *at == '{' ? WHY_ARG_OBJECT : WHY_ARG_ARRAY)
               ? walk(json, at, list)
               : why_json_refuse(json, at);
}

bool why_json_put_string(WhyJson *json, WhyBytes *list, WhyStr key, WhyJsonText text)
{
    return put_string(json, list, key, text, false);
}

const char *why_json_args(WhyJson *json, const char *at, WhyBytes *list)
{
    if (*at == 'n' && at[1] == 'u')
        return why_json_skip(json, at);
    if (*at == '{') {
        const char *first = why_json_space(json, at + 1);
        return *first == '}' ? first + 1 : walk(json, at, list);
    }
    const WhyStr key = why_json_intern(json, (WhyJsonText){"value", strlen("value")});
    at = why_json_arg(json, at, key, list);
    if (at && !why_args_put(json->memory, list, WHY_STR_EMPTY, WHY_ARG_END))
        return why_json_refuse(json, at);
    return at;
}

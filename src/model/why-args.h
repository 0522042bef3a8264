/* The compact store for arguments, shared by every format.
 *
 * A list of arguments is a run of entries closed by WHY_ARG_END. An entry is a varint of (key << 4
 * | type), then its value. An object or array is followed by such a list of its own:
 *
 *   {"n": 5, "a": [true]}    n|INTEGER 5   a|ARRAY   ""|TRUE   END   END
 */
#pragma once

#include "why-strings.h"

/* A list's offset in the store, in units of WHY_ARGS_ALIGNMENT. */
typedef uint32_t WhyArgsRef;
#define WHY_ARGS_NONE ((WhyArgsRef)0)
#define WHY_ARGS_ALIGNMENT 4
#define WHY_ARGS_MAX_DEPTH 256

typedef enum {
    WHY_ARG_END,
    WHY_ARG_NULL,
    WHY_ARG_FALSE,
    WHY_ARG_TRUE,
    WHY_ARG_INTEGER,
    WHY_ARG_NEGATIVE_INTEGER,
    /* Any other number, kept as the text that the file holds. */
    WHY_ARG_DECIMAL,
    WHY_ARG_STRING,
    /* A string stored as its WhyStr. why_args_next() reports it as WHY_ARG_STRING. */
    WHY_ARG_INTERNED,
    WHY_ARG_OBJECT,
    WHY_ARG_ARRAY,
} WhyArgType;

typedef struct {
    WhyArgType type;
    /* Empty in an array. */
    WhyStr key;
    uint32_t depth;
    /* An integer's value, without its sign. */
    uint64_t magnitude;
    /* The text of a string or decimal, and otherwise NULL. */
    const char *text;
    /* The WhyStr of `text`, or WHY_NONE if it was not interned. */
    WhyStr interned;
} WhyArg;

typedef struct {
    const WhyStrings *strings;
    /* NULL when there is nothing more. */
    const uint8_t *next;
    uint32_t depth;
} WhyArgReader;

/* Visits objects and arrays before their members. False at the end. */
bool why_args_next(WhyArgReader *reader, WhyArg *arg);
/* The key of the first entry. The list must not be empty. */
WhyStr why_args_first_key(WhyArgReader reader);
/* Looks up a path of keys such as "data.functionName". */
bool why_args_find(WhyArgReader reader, const char *path, WhyArg *arg);
/* The string at a path, or NULL. */
const char *why_args_find_text(WhyArgReader reader, const char *path);
/* The integer at a path, also when it is written as a string. */
bool why_args_find_integer(WhyArgReader reader, const char *path, int64_t *value);
/* A finite number, or a string that holds one. */
bool why_arg_get_number(const WhyArg *arg, double *value);
/* A whole number from 0 up, however it is written. Leaves `count` alone if there is none. */
bool why_arg_get_count(const WhyArg *arg, uint64_t *count);

#define WHY_ARG_TEXT_SIZE 24
/* The value as text, which may be written in `buffer`. */
const char *why_arg_format(const WhyArg *arg, char buffer[WHY_ARG_TEXT_SIZE]);

/* Visits each leaf with its path, such as "data.sizes[2]". Stops and returns false as soon as
 * `visit` does. */
typedef bool (*WhyArgVisitor)(const char *path, const WhyArg *arg, void *data);
bool why_args_foreach_leaf(WhyArgReader reader, WhyArgVisitor visit, void *data);

/* The functions below write lists. They return false or WHY_NONE when memory is refused. */

#define WHY_VARINT_MAX_SIZE 10

static inline void why_args_put_varint(WhyBytes *list, uint64_t value)
{
    uint8_t *out = list->at + list->len;
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    list->len = out - list->at;
}

/* Appends an entry's key and type, and reserves room for a varint after them. */
static inline bool why_args_put(WhyMemory *memory, WhyBytes *list, WhyStr key, WhyArgType type)
{
    if (key == WHY_NONE || !why_column_reserve(memory, list, (size_t)2 * WHY_VARINT_MAX_SIZE))
        return false;
    why_args_put_varint(list, (uint64_t)key << 4 | type);
    return true;
}

/* Appends an entry whose value is an integer's magnitude or a WhyStr. */
static inline bool why_args_put_number(WhyMemory *memory, WhyBytes *list, WhyStr key,
                                       WhyArgType type, uint64_t number)
{
    if (!why_args_put(memory, list, key, type))
        return false;
    why_args_put_varint(list, number);
    return true;
}

/* Appends a WHY_ARG_STRING or WHY_ARG_DECIMAL entry. */
bool why_args_put_text(WhyMemory *memory, WhyBytes *list, WhyStr key, WhyArgType type,
                       const char *text, size_t len);

/* Copies a closed list into the store. */
WhyArgsRef why_args_store(WhyMemory *memory, WhyBytes *store, const uint8_t *list, size_t len);
/* Stores the entries of two lists that are not empty; `later` wins where both have a key. */
WhyArgsRef why_args_merge(WhyMemory *memory, WhyBytes *store, WhyArgsRef earlier, WhyArgsRef later);

static inline WhyArgReader why_args_open(const WhyStrings *strings, const WhyBytes *store,
                                         WhyArgsRef ref)
{
    return (WhyArgReader){strings, ref ? store->at + (size_t)ref * WHY_ARGS_ALIGNMENT : NULL, 0};
}

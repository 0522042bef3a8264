/* Reads, writes and merges lists of arguments in the encoding that why-args.h explains. */
#include "why-args.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>

/* A merge searches this many keys one by one, and keeps any further ones in a table. */
#define MAX_LISTED_KEYS 64

static uint64_t read_varint(const uint8_t **at)
{
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
        const uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

/* Decodes one entry, WHY_ARG_END included. */
static const uint8_t *read_entry(const uint8_t *at, WhyArg *arg)
{
    const uint64_t head = read_varint(&at);
    *arg = (WhyArg){
        .type = (WhyArgType)(head & 0xf), .key = (WhyStr)(head >> 4), .interned = WHY_NONE};
    if (arg->type == WHY_ARG_INTEGER || arg->type == WHY_ARG_NEGATIVE_INTEGER) {
        arg->magnitude = read_varint(&at);
    } else if (arg->type == WHY_ARG_INTERNED) {
        arg->interned = (WhyStr)read_varint(&at);
    } else if (arg->type == WHY_ARG_STRING || arg->type == WHY_ARG_DECIMAL) {
        arg->text = (const char *)at;
        at += strlen(arg->text) + 1;
    }
    return at;
}

static bool is_container(const WhyArg *arg)
{
    return arg->type == WHY_ARG_OBJECT || arg->type == WHY_ARG_ARRAY;
}

bool why_args_next(WhyArgReader *reader, WhyArg *arg)
{
    while (reader->next) {
        reader->next = read_entry(reader->next, arg);
        if (arg->type == WHY_ARG_END) {
            if (reader->depth-- == 0)
                reader->next = NULL;
            continue;
        }
        arg->depth = reader->depth;
        if (is_container(arg))
            reader->depth++;
        if (arg->type == WHY_ARG_INTERNED) {
            arg->type = WHY_ARG_STRING;
            arg->text = why_strings_get(reader->strings, arg->interned);
        }
        return true;
    }
    return false;
}

WhyStr why_args_first_key(WhyArgReader reader)
{
    return (WhyStr)(read_varint(&reader.next) >> 4);
}

bool why_args_find(WhyArgReader reader, const char *path, WhyArg *arg)
{
    uint32_t depth = 0;
    size_t len = strcspn(path, ".");
    while (why_args_next(&reader, arg) && arg->depth >= depth) {
        const char *key = why_strings_get(reader.strings, arg->key);
        if (arg->depth > depth || strncmp(key, path, len) != 0 || key[len] != '\0')
            continue;
        if (path[len] == '\0')
            return true;
        path += len + 1;
        len = strcspn(path, ".");
        depth++;
    }
    return false;
}

const char *why_args_find_text(WhyArgReader reader, const char *path)
{
    WhyArg arg;
    return why_args_find(reader, path, &arg) && arg.type == WHY_ARG_STRING ? arg.text : NULL;
}

bool why_args_find_integer(WhyArgReader reader, const char *path, int64_t *value)
{
    WhyArg arg;
    if (!why_args_find(reader, path, &arg))
        return false;
    if (arg.type == WHY_ARG_STRING)
        return g_ascii_string_to_signed(arg.text, 10, INT64_MIN, INT64_MAX, value, NULL);
    if ((arg.type != WHY_ARG_INTEGER && arg.type != WHY_ARG_NEGATIVE_INTEGER) ||
        arg.magnitude > INT64_MAX)
        return false;
    *value = arg.type == WHY_ARG_INTEGER ? (int64_t)arg.magnitude : -(int64_t)arg.magnitude;
    return true;
}

bool why_arg_get_number(const WhyArg *arg, double *value)
{
    if (arg->type == WHY_ARG_INTEGER || arg->type == WHY_ARG_NEGATIVE_INTEGER) {
        *value = arg->type == WHY_ARG_INTEGER ? (double)arg->magnitude : -(double)arg->magnitude;
        return true;
    }
    if (!arg->text)
        return false;
    char *end;
    *value = g_ascii_strtod(arg->text, &end);
    return end != arg->text && *end == '\0' && isfinite(*value);
}

bool why_arg_get_count(const WhyArg *arg, uint64_t *count)
{
    double number;
    if (arg->type == WHY_ARG_INTEGER)
        *count = arg->magnitude;
    else if (arg->type == WHY_ARG_STRING &&
             g_ascii_string_to_unsigned(arg->text, 10, 0, UINT64_MAX, count, NULL))
        return true;
    else if (why_arg_get_number(arg, &number) && number >= 0 && number < 0x1p64 &&
             number == (double)(uint64_t)number)
        *count = (uint64_t)number;
    else
        return false;
    return true;
}

const char *why_arg_format(const WhyArg *arg, char buffer[WHY_ARG_TEXT_SIZE])
{
    static const char *const words[] = {
        [WHY_ARG_NULL] = "null", [WHY_ARG_FALSE] = "false", [WHY_ARG_TRUE] = "true",
        [WHY_ARG_OBJECT] = "{}", [WHY_ARG_ARRAY] = "[]",
    };
    if (arg->text)
        return arg->text;
    if (words[arg->type])
        return words[arg->type];
    g_snprintf(buffer, WHY_ARG_TEXT_SIZE, "%s%" PRIu64, arg->type == WHY_ARG_INTEGER ? "" : "-",
               arg->magnitude);
    return buffer;
}

bool why_args_foreach_leaf(WhyArgReader reader, WhyArgVisitor visit, void *data)
{
    struct Level {
        size_t path_len;
        size_t members;
        bool is_array;
    } levels[WHY_ARGS_MAX_DEPTH + 2];
    levels[0] = (struct Level){0};
    g_autoptr(GString) path = g_string_new(NULL);
    for (WhyArg arg; why_args_next(&reader, &arg);) {
        g_string_truncate(path, levels[arg.depth].path_len);
        if (levels[arg.depth].is_array) {
            g_string_append_printf(path, "[%zu]", levels[arg.depth].members++);
        } else {
            g_string_append(path, arg.depth > 0 ? "." : "");
            g_string_append(path, why_strings_get(reader.strings, arg.key));
        }
        if (is_container(&arg) && *reader.next != WHY_ARG_END) {
            levels[arg.depth + 1] = (struct Level){path->len, 0, arg.type == WHY_ARG_ARRAY};
        } else if (!visit(path->str, &arg, data)) {
            return false;
        }
    }
    return true;
}

bool why_args_put_text(WhyMemory *memory, WhyBytes *list, WhyStr key, WhyArgType type,
                       const char *text, size_t len)
{
    return why_strings_allow_len(memory, text, len) && why_args_put(memory, list, key, type) &&
           why_bytes_append(memory, list, text, len) && why_column_push(memory, list, '\0');
}

WhyArgsRef why_args_store(WhyMemory *memory, WhyBytes *store, const uint8_t *list, size_t len)
{
    const size_t ref = MAX((store->len + WHY_ARGS_ALIGNMENT - 1) / WHY_ARGS_ALIGNMENT, 1);
    if (ref >= WHY_NONE) {
        g_autofree char *limit = g_format_size_full(store->len, G_FORMAT_SIZE_IEC_UNITS);
        why_memory_refuse(
            memory, _("The capture has more arguments than the %s that Whylate can hold."), limit);
        return WHY_NONE;
    }
    if (!why_column_reserve(memory, store, len + WHY_ARGS_ALIGNMENT))
        return WHY_NONE;
    memcpy(store->at + ref * WHY_ARGS_ALIGNMENT, list, len);
    store->len = ref * WHY_ARGS_ALIGNMENT + len;
    return (WhyArgsRef)ref;
}

/* Passes over one entry with all its members. */
static const uint8_t *skip_entry(const uint8_t *at, WhyStr *key)
{
    WhyArg arg;
    at = read_entry(at, &arg);
    *key = arg.key;
    for (uint32_t depth = is_container(&arg) ? 1 : 0; depth > 0;) {
        at = read_entry(at, &arg);
        if (is_container(&arg))
            depth++;
        else if (arg.type == WHY_ARG_END)
            depth--;
    }
    return at;
}

WhyArgsRef why_args_merge(WhyMemory *memory, WhyBytes *store, WhyArgsRef earlier, WhyArgsRef later)
{
    WhyStr later_keys[MAX_LISTED_KEYS];
    WhyMap further_keys = {0};
    bool ok = true;
    size_t listed_count = 0;
    const uint8_t *const later_start = store->at + (size_t)later * WHY_ARGS_ALIGNMENT;
    const uint8_t *later_end = later_start;
    for (WhyStr key; *later_end != WHY_ARG_END;) {
        later_end = skip_entry(later_end, &key);
        if (listed_count < MAX_LISTED_KEYS)
            later_keys[listed_count++] = key;
        else
            ok = ok && why_map_number(memory, &further_keys, key) != WHY_NONE;
    }

    WhyBytes merged = {0};
    for (const uint8_t *at = store->at + (size_t)earlier * WHY_ARGS_ALIGNMENT;
         ok && *at != WHY_ARG_END;) {
        WhyStr key;
        const uint8_t *end = skip_entry(at, &key);
        size_t match = 0;
        while (match < listed_count && later_keys[match] != key)
            match++;
        ok = match < listed_count || why_map_get(&further_keys, key) != WHY_NONE ||
             why_bytes_append(memory, &merged, at, end - at);
        at = end;
    }
    ok = ok && why_bytes_append(memory, &merged, later_start, later_end + 1 - later_start);
    const WhyArgsRef ref =
        ok && merged.at ? why_args_store(memory, store, merged.at, merged.len) : WHY_NONE;
    why_column_clear(memory, &merged);
    why_map_clear(memory, &further_keys);
    return ref;
}

/* Builds the current event's arguments from values, debug annotations and source locations. */
#include "why-perfetto-sequences.h"
#include "why-text.h"

#include <inttypes.h>
#include <math.h>

#define MAX_DEPTH 64
/* Strings between these lengths are interned. A shorter string takes no more room when stored
 * inline, and a longer string seldom repeats. */
#define MIN_INTERNED_LEN 12
#define MAX_INTERNED_LEN 2048

void why_perfetto_put(WhyPerfettoReader *reader, WhyStr key, WhyArgType type)
{
    why_perfetto_check(reader, why_args_put(reader->memory, &reader->args, key, type));
}

void why_perfetto_put_number(WhyPerfettoReader *reader, WhyStr key, WhyArgType type, uint64_t value)
{
    why_perfetto_check(reader,
                       why_args_put_number(reader->memory, &reader->args, key, type, value));
}

void why_perfetto_put_signed(WhyPerfettoReader *reader, WhyStr key, int64_t value)
{
    if (value >= 0)
        why_perfetto_put_number(reader, key, WHY_ARG_INTEGER, value);
    else
        why_perfetto_put_number(reader, key, WHY_ARG_NEGATIVE_INTEGER, -(uint64_t)value);
}

static void put_text(WhyPerfettoReader *reader, WhyStr key, WhyArgType type, const char *text,
                     size_t len)
{
    why_perfetto_check(reader,
                       why_args_put_text(reader->memory, &reader->args, key, type, text, len));
}

/* A whole number becomes an integer, as it would be in JSON. */
void why_perfetto_put_double(WhyPerfettoReader *reader, WhyStr key, double value)
{
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value) {
        why_perfetto_put_signed(reader, key, (int64_t)value);
        return;
    }
    const WhyShortText number = why_text_exact_number(value);
    put_text(reader, key, WHY_ARG_DECIMAL, number.text, strlen(number.text));
}

void why_perfetto_put_bytes(WhyPerfettoReader *reader, WhyStr key, WhyWire bytes)
{
    if (why_wire_len(bytes) >= MIN_INTERNED_LEN && why_wire_len(bytes) <= MAX_INTERNED_LEN) {
        why_perfetto_put_number(reader, key, WHY_ARG_INTERNED, why_perfetto_string(reader, bytes));
        return;
    }
    const WhyChars text = why_perfetto_chars(reader, bytes);
    put_text(reader, key, WHY_ARG_STRING, text.at, why_chars_len(text));
}

static bool fits_depth_limit(const WhyPerfettoReader *reader, size_t start, unsigned depth)
{
    WhyArgReader list = {reader->strings, reader->args.at + start, 0};
    for (WhyArg arg; why_args_next(&list, &arg);)
        if (arg.depth + depth + 2 >= WHY_ARGS_MAX_DEPTH)
            return false;
    return true;
}

/* A JSON object becomes arguments. Any other JSON stays text. */
static void put_json(WhyPerfettoReader *reader, WhyStr key, WhyWire bytes, unsigned depth)
{
    const size_t before = reader->args.len;
    reader->text.len = 0;
    if (why_wire_len(bytes) > 0 && *bytes.at == '{' &&
        why_perfetto_check(reader, why_bytes_append(reader->memory, &reader->text, bytes.at,
                                                    why_wire_len(bytes)))) {
        why_perfetto_put(reader, key, WHY_ARG_OBJECT);
        const size_t start = reader->args.len;
        const char *text = why_json_use(&reader->json, &reader->text);
        const bool parsed = text && why_json_args(&reader->json, text, &reader->args);
        if (parsed && reader->args.len == start)
            why_perfetto_put(reader, WHY_STR_EMPTY, WHY_ARG_END);
        why_perfetto_check(reader, !reader->json.refused_memory);
        if (parsed && !reader->failed && fits_depth_limit(reader, start, depth))
            return;
    }
    reader->args.len = before;
    why_perfetto_put_bytes(reader, key, bytes);
}

/* Adds a DebugAnnotation.NestedValue, the older form of dictionaries and arrays. */
/* NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH */
static void put_nested_value(WhyPerfettoReader *reader, WhyStr key, WhyWire wire, unsigned depth)
{
    enum { TYPE = 1, KEYS = 2, VALUES = 3, ITEMS = 4, INT = 5, DOUBLE = 6, BOOL = 7, STRING = 8 };
    enum { DICTIONARY = 1, ARRAY = 2 };
    const WhyMessage value = why_perfetto_decode(reader, wire);
    const uint64_t type = value.values[TYPE];
    if (depth == MAX_DEPTH) {
        reader->faults |= WHY_PERFETTO_MALFORMED;
    } else if (type == DICTIONARY || type == ARRAY) {
        why_perfetto_put(reader, key, type == ARRAY ? WHY_ARG_ARRAY : WHY_ARG_OBJECT);
        WhyWire keys = wire;
        for (WhyWireField member, name;
             why_wire_find(&wire, type == ARRAY ? ITEMS : VALUES, &member);) {
            const bool is_named = type == DICTIONARY && why_wire_find(&keys, KEYS, &name);
            put_nested_value(reader,
                             is_named ? why_perfetto_string(reader, name.bytes) : WHY_STR_EMPTY,
                             member.bytes, depth + 1);
        }
        why_perfetto_put(reader, WHY_STR_EMPTY, WHY_ARG_END);
    } else if (why_message_has(&value, INT)) {
        why_perfetto_put_signed(reader, key, (int64_t)value.values[INT]);
    } else if (why_message_has(&value, DOUBLE)) {
        why_perfetto_put_double(reader, key, why_wire_double(value.values[DOUBLE]));
    } else if (why_message_has(&value, BOOL)) {
        why_perfetto_put(reader, key, value.values[BOOL] ? WHY_ARG_TRUE : WHY_ARG_FALSE);
    } else {
        why_perfetto_put_bytes(reader, key, why_message_bytes(&value, STRING));
    }
}

typedef enum {
    NAME_IID = 1,
    BOOL_VALUE = 2,
    UINT_VALUE = 3,
    INT_VALUE = 4,
    DOUBLE_VALUE = 5,
    STRING_VALUE = 6,
    POINTER_VALUE = 7,
    NESTED_VALUE = 8,
    JSON_VALUE = 9,
    NAME = 10,
    DICT_ENTRIES = 11,
    ARRAY_VALUES = 12,
    PROTO_VALUE = 14,
    STRING_IID = 17,
} AnnotationField;

static inline void put_value(WhyPerfettoReader *reader, WhyStr key, const WhyWireField *value,
                             unsigned depth)
{
    char address[WHY_ARG_TEXT_SIZE];
    switch (value->number) {
    case BOOL_VALUE:
        why_perfetto_put(reader, key, value->value ? WHY_ARG_TRUE : WHY_ARG_FALSE);
        break;
    case UINT_VALUE:
        why_perfetto_put_number(reader, key, WHY_ARG_INTEGER, value->value);
        break;
    case INT_VALUE:
        why_perfetto_put_signed(reader, key, (int64_t)value->value);
        break;
    case DOUBLE_VALUE:
        why_perfetto_put_double(reader, key, why_wire_double(value->value));
        break;
    case STRING_VALUE:
        why_perfetto_put_bytes(reader, key, value->bytes);
        break;
    case STRING_IID:
        why_perfetto_put_number(
            reader, key, WHY_ARG_INTERNED,
            why_perfetto_interned_string(reader, WHY_PERFETTO_ANNOTATION_VALUES, value->value));
        break;
    case POINTER_VALUE:
        put_text(reader, key, WHY_ARG_STRING, address,
                 g_snprintf(address, sizeof address, "0x%" PRIx64, value->value));
        break;
    case NESTED_VALUE:
        put_nested_value(reader, key, value->bytes, depth);
        break;
    case JSON_VALUE:
        put_json(reader, key, value->bytes, depth);
        break;
    case PROTO_VALUE:
        why_perfetto_report_unread(reader, WHY_PROBLEM_UNREAD_FIELD, PROTO_VALUE);
        break;
    default:
        why_perfetto_put(reader, key, WHY_ARG_NULL);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH */
void why_perfetto_put_annotation(WhyPerfettoReader *reader, WhyWire wire, unsigned depth)
{
    WhyStr key = WHY_STR_EMPTY;
    WhyWireField value = {0};
    WhyWire rest = wire;
    for (WhyWireField field; why_perfetto_next(reader, &rest, &field);) {
        if (field.number == NAME_IID)
            key = why_perfetto_interned_string(reader, WHY_PERFETTO_ANNOTATION_NAMES, field.value);
        else if (field.number == NAME)
            key = why_perfetto_string(reader, field.bytes);
        else if (field.number <= ARRAY_VALUES || field.number == PROTO_VALUE ||
                 field.number == STRING_IID)
            value = field;
    }
    if (value.number != DICT_ENTRIES && value.number != ARRAY_VALUES) {
        put_value(reader, key, &value, depth);
    } else if (depth == MAX_DEPTH) {
        reader->faults |= WHY_PERFETTO_MALFORMED;
    } else {
        why_perfetto_put(reader, key,
                         value.number == ARRAY_VALUES ? WHY_ARG_ARRAY : WHY_ARG_OBJECT);
        for (WhyWireField member; why_wire_find(&wire, value.number, &member);)
            why_perfetto_put_annotation(reader, member.bytes, depth + 1);
        why_perfetto_put(reader, WHY_STR_EMPTY, WHY_ARG_END);
    }
}

void why_perfetto_put_location(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { FILE_NAME = 2, FUNCTION_NAME = 3, LINE = 4 };
    for (WhyWireField field; why_wire_next(&wire, &field);) {
        if (field.number == FILE_NAME || field.number == FUNCTION_NAME)
            why_perfetto_put_bytes(reader, reader->location_keys[field.number - FILE_NAME],
                                   field.bytes);
        else if (field.number == LINE)
            why_perfetto_put_number(reader, reader->location_keys[LINE - FILE_NAME],
                                    WHY_ARG_INTEGER, field.value);
    }
}

WhyArgReader why_perfetto_close_args(WhyPerfettoReader *reader)
{
    if (reader->args.len > 0)
        why_perfetto_put(reader, WHY_STR_EMPTY, WHY_ARG_END);
    if (reader->failed)
        reader->args.len = 0;
    return (WhyArgReader){reader->strings, reader->args.len > 0 ? reader->args.at : NULL, 0};
}

WhyArgsRef why_perfetto_store_args(WhyPerfettoReader *reader)
{
    const WhyArgReader list = why_perfetto_close_args(reader);
    const WhyArgsRef stored = why_builder_args(reader->builder, list.next, reader->args.len);
    reader->args.len = 0;
    why_perfetto_check(reader, stored != WHY_NONE);
    return stored;
}

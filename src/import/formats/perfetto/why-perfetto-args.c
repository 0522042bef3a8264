/* Debug annotations and source locations as arguments. */
#include "why-perfetto-private.h"

#include "why-text.h"

#include <inttypes.h>
#include <math.h>

#define MAX_DEPTH 64
/* Shorter strings cost no more in place, and longer ones seldom repeat. */
#define MIN_INTERNED_LEN 12
#define MAX_INTERNED_LEN 2048

void why_pf_put(WhyPf *pf, WhyStr key, WhyArgType type)
{
    why_pf_check(pf, why_args_put(pf->memory, &pf->args, key, type));
}

void why_pf_put_unsigned(WhyPf *pf, WhyStr key, uint64_t value)
{
    why_pf_check(pf, why_args_put_number(pf->memory, &pf->args, key, WHY_ARG_INTEGER, value));
}

void why_pf_put_signed(WhyPf *pf, WhyStr key, int64_t value)
{
    if (value >= 0)
        why_pf_put_unsigned(pf, key, value);
    else
        why_pf_check(pf, why_args_put_number(pf->memory, &pf->args, key, WHY_ARG_NEGATIVE_INTEGER,
                                             -(uint64_t)value));
}

static void put_text(WhyPf *pf, WhyStr key, WhyArgType type, const char *text, size_t len)
{
    why_pf_check(pf, why_args_put_text(pf->memory, &pf->args, key, type, text, len));
}

/* A whole one is an integer, as it would be in JSON. */
void why_pf_put_double(WhyPf *pf, WhyStr key, double value)
{
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value) {
        why_pf_put_signed(pf, key, (int64_t)value);
        return;
    }
    const WhyShortText number = why_text_exact_number(value);
    put_text(pf, key, WHY_ARG_DECIMAL, number.text, strlen(number.text));
}

void why_pf_put_string(WhyPf *pf, WhyStr key, WhyStr value)
{
    why_pf_check(pf, why_args_put_number(pf->memory, &pf->args, key, WHY_ARG_INTERNED, value));
}

void why_pf_put_bytes(WhyPf *pf, WhyStr key, WhyWire bytes)
{
    if (why_wire_len(bytes) >= MIN_INTERNED_LEN && why_wire_len(bytes) <= MAX_INTERNED_LEN) {
        why_pf_put_string(pf, key, why_pf_string(pf, bytes));
        return;
    }
    const WhyChars text = why_pf_chars(pf, bytes);
    put_text(pf, key, WHY_ARG_STRING, text.at, why_chars_len(text));
}

static void put_pointer(WhyPf *pf, WhyStr key, uint64_t address)
{
    char text[WHY_ARG_TEXT_SIZE];
    put_text(pf, key, WHY_ARG_STRING, text, g_snprintf(text, sizeof text, "0x%" PRIx64, address));
}

static bool fits_below(const WhyPf *pf, size_t start, unsigned depth)
{
    WhyArgReader reader = {pf->strings, pf->args.at + start, 0};
    for (WhyArg arg; why_args_next(&reader, &arg);)
        if (arg.depth + depth + 2 >= WHY_ARGS_MAX_DEPTH)
            return false;
    return true;
}

/* An object becomes arguments. Anything else stays text. */
static void put_json(WhyPf *pf, WhyStr key, WhyWire bytes, unsigned depth)
{
    const size_t before = pf->args.len;
    pf->text.len = 0;
    if (why_wire_len(bytes) > 0 && *bytes.at == '{' &&
        why_pf_check(pf, why_bytes_append(pf->memory, &pf->text, bytes.at, why_wire_len(bytes)))) {
        why_pf_put(pf, key, WHY_ARG_OBJECT);
        const size_t start = pf->args.len;
        const char *text = why_json_use(&pf->json, &pf->text);
        const bool parsed = text && why_json_args(&pf->json, text, &pf->args);
        if (parsed && pf->args.len == start)
            why_pf_put(pf, WHY_STR_EMPTY, WHY_ARG_END);
        why_pf_check(pf, !pf->json.refused_memory);
        if (parsed && !pf->failed && fits_below(pf, start, depth))
            return;
    }
    pf->args.len = before;
    why_pf_put_bytes(pf, key, bytes);
}

/* The older form of dictionaries and arrays. */
/* NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH */
static void put_nested_value(WhyPf *pf, WhyStr key, WhyWire wire, unsigned depth)
{
    enum { TYPE = 1, KEYS = 2, VALUES = 3, ITEMS = 4, INT = 5, DOUBLE = 6, BOOL = 7, STRING = 8 };
    enum { DICTIONARY = 1, ARRAY = 2 };
    WhyMessage value;
    why_pf_read(pf, &value, wire);
    const uint64_t type = why_message_number(&value, TYPE);
    if (depth == MAX_DEPTH) {
        why_pf_fault(pf, WHY_PF_MALFORMED);
    } else if (type == DICTIONARY || type == ARRAY) {
        why_pf_put(pf, key, type == ARRAY ? WHY_ARG_ARRAY : WHY_ARG_OBJECT);
        WhyWire keys = wire;
        for (WhyField member, name; why_wire_find(&wire, type == ARRAY ? ITEMS : VALUES, &member);)
            put_nested_value(pf,
                             type == DICTIONARY && why_wire_find(&keys, KEYS, &name)
                                 ? why_pf_string(pf, name.bytes)
                                 : WHY_STR_EMPTY,
                             member.bytes, depth + 1);
        why_pf_put(pf, WHY_STR_EMPTY, WHY_ARG_END);
    } else if (why_message_has(&value, INT)) {
        why_pf_put_signed(pf, key, (int64_t)why_message_number(&value, INT));
    } else if (why_message_has(&value, DOUBLE)) {
        why_pf_put_double(pf, key, why_wire_double(why_message_number(&value, DOUBLE)));
    } else if (why_message_has(&value, BOOL)) {
        why_pf_put(pf, key, why_message_number(&value, BOOL) ? WHY_ARG_TRUE : WHY_ARG_FALSE);
    } else {
        why_pf_put_bytes(pf, key, why_message_bytes(&value, STRING));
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

static inline void put_value(WhyPf *pf, WhyStr key, const WhyField *value, unsigned depth)
{
    switch (value->number) {
    case BOOL_VALUE:
        why_pf_put(pf, key, value->value ? WHY_ARG_TRUE : WHY_ARG_FALSE);
        break;
    case UINT_VALUE:
        why_pf_put_unsigned(pf, key, value->value);
        break;
    case INT_VALUE:
        why_pf_put_signed(pf, key, (int64_t)value->value);
        break;
    case DOUBLE_VALUE:
        why_pf_put_double(pf, key, why_wire_double(value->value));
        break;
    case STRING_VALUE:
        why_pf_put_bytes(pf, key, value->bytes);
        break;
    case STRING_IID:
        why_pf_put_string(pf, key,
                          why_pf_interned_string(pf, WHY_PF_ANNOTATION_VALUES, value->value));
        break;
    case POINTER_VALUE:
        put_pointer(pf, key, value->value);
        break;
    case NESTED_VALUE:
        put_nested_value(pf, key, value->bytes, depth);
        break;
    case JSON_VALUE:
        put_json(pf, key, value->bytes, depth);
        break;
    case PROTO_VALUE:
        why_pf_report_unread(pf, WHY_PROBLEM_UNREAD_FIELD, PROTO_VALUE);
        break;
    default:
        why_pf_put(pf, key, WHY_ARG_NULL);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH */
static void put_annotation(WhyPf *pf, WhyWire wire, unsigned depth)
{
    WhyStr key = WHY_STR_EMPTY;
    WhyField value = {0};
    WhyWire rest = wire;
    for (WhyField field; why_wire_next(&rest, &field);) {
        if (field.number == NAME_IID)
            key = why_pf_interned_string(pf, WHY_PF_ANNOTATION_NAMES, field.value);
        else if (field.number == NAME)
            key = why_pf_string(pf, field.bytes);
        else if (field.number <= ARRAY_VALUES || field.number == PROTO_VALUE ||
                 field.number == STRING_IID)
            value = field;
    }
    why_pf_expect_end(pf, rest);
    if (value.number != DICT_ENTRIES && value.number != ARRAY_VALUES) {
        put_value(pf, key, &value, depth);
    } else if (depth == MAX_DEPTH) {
        why_pf_fault(pf, WHY_PF_MALFORMED);
    } else {
        why_pf_put(pf, key, value.number == ARRAY_VALUES ? WHY_ARG_ARRAY : WHY_ARG_OBJECT);
        for (WhyField member; why_wire_find(&wire, value.number, &member);)
            put_annotation(pf, member.bytes, depth + 1);
        why_pf_put(pf, WHY_STR_EMPTY, WHY_ARG_END);
    }
}

void why_pf_put_annotation(WhyPf *pf, WhyWire wire)
{
    put_annotation(pf, wire, 0);
}

void why_pf_put_location(WhyPf *pf, WhyWire wire)
{
    enum { FILE_NAME = 2, FUNCTION_NAME = 3, LINE = 4 };
    for (WhyField field; why_wire_next(&wire, &field);) {
        if (field.number == FILE_NAME || field.number == FUNCTION_NAME)
            why_pf_put_bytes(pf, pf->location_keys[field.number - FILE_NAME], field.bytes);
        else if (field.number == LINE)
            why_pf_put_unsigned(pf, pf->location_keys[LINE - FILE_NAME], field.value);
    }
}

WhyArgReader why_pf_close_args(WhyPf *pf)
{
    if (pf->args.len > 0)
        why_pf_put(pf, WHY_STR_EMPTY, WHY_ARG_END);
    if (pf->failed)
        pf->args.len = 0;
    return (WhyArgReader){pf->strings, pf->args.len > 0 ? pf->args.at : NULL, 0};
}

WhyArgsRef why_pf_store_args(WhyPf *pf)
{
    const WhyArgReader list = why_pf_close_args(pf);
    const WhyArgsRef stored = why_builder_args(pf->builder, list.next, pf->args.len);
    pf->args.len = 0;
    why_pf_check(pf, stored != WHY_NONE);
    return stored;
}

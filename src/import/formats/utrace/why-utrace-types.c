/* Implements why-utrace-types.h: parses type declarations and reads the fields of events. */
#include "why-utrace-types.h"

#include <math.h>

enum { HEAD_SIZE = 6, DESCRIPTOR_SIZE = 6, FAMILY_SIZE = 2, FIRST_PROTOCOL_WITH_FAMILIES = 6 };

typedef enum { REGULAR, REFERENCE, DEFINITION_ID } FieldFamily;

/* A declaration is a head, a descriptor for each field, and then the names one after another. */
typedef struct {
    WhyStrings *strings;
    WhyUtraceBytes rest;
    /* Set, and never cleared, by a fault in the declaration and by a refusal of memory. */
    bool is_bad;
    bool refused;
} Declaration;

static WhyStr read_name(Declaration *declaration, size_t len)
{
    g_autoptr(GString) text = g_string_new(NULL);
    WhyUtraceValue name = {.kind = WHY_VALUE_TEXT, .size = 1, .bytes = {0}};
    declaration->is_bad |= !why_utrace_read_bytes(&declaration->rest, len, &name.bytes);
    why_utrace_append_value(text, &name);
    const WhyStr interned = why_strings_add(declaration->strings, text->str, text->len);
    declaration->refused |= interned == WHY_NONE;
    return interned == WHY_NONE ? WHY_STR_EMPTY : interned;
}

static void add_field(Declaration *declaration, FieldFamily family, const uint8_t *descriptor,
                      WhyUtraceType *type)
{
    WhyUtraceField *field = &type->fields[type->field_count++];
    declaration->is_bad |= family > DEFINITION_ID;
    field->offset = (uint16_t)why_load_le(descriptor, 2);
    field->flags = descriptor[family == DEFINITION_ID ? 5 : 4];
    field->key = read_name(declaration, family == DEFINITION_ID ? 0 : descriptor[5]);
    field->name = why_strings_get(declaration->strings, field->key);
    field->name_len = strlen(field->name);

    const size_t element_size = (size_t)1 << (field->flags & WHY_FIELD_LOG2_SIZE);
    const size_t size = family == REGULAR ? why_load_le(descriptor + 2, 2) : element_size;
    type->fixed_size += size;
    field->size = (uint8_t)(field->flags & WHY_FIELD_ARRAY ? element_size
                            : size <= sizeof(uint64_t)     ? size
                                                           : 0);
}

WhyUtraceDeclared why_utrace_declare(WhyUtraceTypes *types, WhyMemory *memory, WhyStrings *strings,
                                     unsigned protocol, WhyUtraceBytes bytes)
{
    const size_t family_size = protocol >= FIRST_PROTOCOL_WITH_FAMILIES ? FAMILY_SIZE : 0;
    const size_t stride = family_size + DESCRIPTOR_SIZE;
    WhyUtraceBytes head;
    WhyUtraceBytes descriptors;
    if (!why_utrace_read_bytes(&bytes, HEAD_SIZE, &head) ||
        !why_utrace_read_bytes(&bytes, head.at[2] * stride, &descriptors) ||
        why_load_le(head.at, 2) < WHY_UTRACE_FIRST_UID)
        return WHY_DECLARATION_BAD;
    WhyUtraceType *type =
        why_memory_alloc(memory, 1, sizeof *type + head.at[2] * sizeof(WhyUtraceField));
    if (!type)
        return WHY_DECLARATION_NO_MEMORY;

    Declaration declaration = {.strings = strings, .rest = bytes};
    type->uid = (uint16_t)why_load_le(head.at, 2);
    type->flags = head.at[3];
    type->logger = why_strings_get(strings, read_name(&declaration, head.at[4]));
    type->name = why_strings_get(strings, read_name(&declaration, head.at[5]));
    for (WhyUtraceBytes next; why_utrace_read_bytes(&descriptors, stride, &next);)
        add_field(&declaration, family_size ? next.at[0] : REGULAR, next.at + family_size, type);
    for (const WhyUtraceField *field = type->fields; field < type->fields + head.at[2]; field++)
        if (!(field->flags & WHY_FIELD_ARRAY))
            declaration.is_bad |= (size_t)field->offset + field->size > type->fixed_size;
    if (declaration.refused || declaration.is_bad) {
        why_memory_release(memory, type);
        return declaration.refused ? WHY_DECLARATION_NO_MEMORY : WHY_DECLARATION_BAD;
    }

    while (types->len <= type->uid)
        if (!why_column_push(memory, types, NULL))
            return WHY_DECLARATION_NO_MEMORY;
    why_memory_release(memory, types->at[type->uid]);
    types->at[type->uid] = type;
    return WHY_DECLARED;
}

static bool is_number(const WhyUtraceField *field)
{
    return field && !(field->flags & WHY_FIELD_ARRAY) && field->size > 0;
}

uint64_t why_utrace_field_bits(const WhyUtraceEvent *event, const WhyUtraceField *field)
{
    if (!is_number(field))
        return 0;
    /* A constant size makes the usual case a single load. */
    const uint8_t *at = event->fixed + field->offset;
    return field->size == sizeof(uint64_t) ? why_load_le(at, sizeof(uint64_t))
                                           : why_load_le(at, field->size);
}

WhyUtraceBytes why_utrace_field_bytes(const WhyUtraceEvent *event, const WhyUtraceField *field)
{
    const ptrdiff_t index =
        field && field->flags & WHY_FIELD_ARRAY ? field - event->type->fields : PTRDIFF_MAX;
    return index < WHY_UTRACE_MAX_ARRAYS && event->present >> index & 1 ? event->arrays[index]
                                                                        : (WhyUtraceBytes){0};
}

WhyUtraceValue why_utrace_field_value(const WhyUtraceEvent *event, const WhyUtraceField *field)
{
    if (!is_number(field)) {
        const bool is_string = field && field->flags & WHY_FIELD_STRING && field->size > 0;
        return (WhyUtraceValue){is_string ? WHY_VALUE_TEXT : WHY_VALUE_BINARY,
                                is_string ? field->size : 1,
                                .bytes = why_utrace_field_bytes(event, field)};
    }
    const uint64_t bits = why_utrace_field_bits(event, field);
    if (field->flags & WHY_FIELD_FLOAT)
        return (WhyUtraceValue){WHY_VALUE_FLOAT, field->size,
                                .number = why_float_from_bits(bits, field->size)};
    if (field->flags & WHY_FIELD_SIGNED)
        return (WhyUtraceValue){WHY_VALUE_SIGNED, sizeof bits,
                                .bits = why_sign_extend(bits, field->size)};
    return (WhyUtraceValue){WHY_VALUE_UNSIGNED, field->size, .bits = bits};
}

int64_t why_utrace_signed(const WhyUtraceEvent *event, const char *name)
{
    const WhyUtraceField *field = why_utrace_field(event->type, name);
    return is_number(field) ? why_sign_extend(why_utrace_field_bits(event, field), field->size) : 0;
}

double why_utrace_real(const WhyUtraceEvent *event, const char *name)
{
    const WhyUtraceField *field = why_utrace_field(event->type, name);
    if (!is_number(field))
        return NAN;
    const uint64_t bits = why_utrace_field_bits(event, field);
    return field->flags & WHY_FIELD_FLOAT ? why_float_from_bits(bits, field->size)
                                          : (double)why_sign_extend(bits, field->size);
}

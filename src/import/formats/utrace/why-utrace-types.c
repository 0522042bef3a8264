#include "why-utrace-types.h"

#include <math.h>

enum { HEAD_SIZE = 6, DESCRIPTOR_SIZE = 6, FAMILY_SIZE = 2, FIRST_PROTOCOL_WITH_FAMILIES = 6 };

typedef enum { REGULAR, REFERENCE, DEFINITION_ID } FieldFamily;

typedef struct {
    WhyStrings *strings;
    WhyUtraceBytes names;
    GString *text;
    bool refused;
} Namer;

/* WHY_NONE if the declaration is too short, or memory is refused. */
static WhyStr read_name(Namer *namer, size_t len)
{
    WhyUtraceValue name = {.kind = WHY_VALUE_TEXT, .size = 1};
    if (!why_utrace_read_bytes(&namer->names, len, &name.bytes))
        return WHY_NONE;
    why_utrace_append_value(g_string_truncate(namer->text, 0), &name);
    const WhyStr interned = why_strings_add(namer->strings, namer->text->str, namer->text->len);
    namer->refused |= interned == WHY_NONE;
    return interned;
}

static bool read_field(Namer *namer, FieldFamily family, const uint8_t *descriptor,
                       WhyUtraceType *type)
{
    WhyUtraceField *field = &type->fields[type->field_count++];
    field->offset = (uint16_t)why_load_le(descriptor, 2);
    field->flags = descriptor[family == DEFINITION_ID ? 5 : 4];
    field->key = read_name(namer, family == DEFINITION_ID ? 0 : descriptor[5]);
    if (field->key == WHY_NONE || family > DEFINITION_ID)
        return false;
    field->name = why_strings_get(namer->strings, field->key);
    field->name_len = strlen(field->name);

    const size_t element_size = (size_t)1 << (field->flags & WHY_FIELD_LOG2_SIZE);
    const size_t size = family == REGULAR ? why_load_le(descriptor + 2, 2) : element_size;
    type->fixed_size += size;
    field->size = (uint8_t)(field->flags & WHY_FIELD_ARRAY ? element_size
                            : size <= sizeof(uint64_t)     ? size
                                                           : 0);
    return true;
}

static bool read_type(Namer *namer, const uint8_t *head, WhyUtraceBytes descriptors,
                      size_t family_size, WhyUtraceType *type)
{
    const WhyStr logger = read_name(namer, head[4]);
    const WhyStr name = read_name(namer, head[5]);
    if (logger == WHY_NONE || name == WHY_NONE)
        return false;
    type->logger = why_strings_get(namer->strings, logger);
    type->name = why_strings_get(namer->strings, name);
    type->flags = head[3];
    for (WhyUtraceBytes next;
         why_utrace_read_bytes(&descriptors, family_size + DESCRIPTOR_SIZE, &next);)
        if (!read_field(namer, family_size > 0 ? next.at[0] : REGULAR, next.at + family_size, type))
            return false;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const WhyUtraceField *field = &type->fields[i];
        if (!(field->flags & WHY_FIELD_ARRAY) &&
            (size_t)field->offset + field->size > type->fixed_size)
            return false;
    }
    return true;
}

WhyUtraceDeclared why_utrace_declare(WhyUtraceTypes *types, WhyMemory *memory, WhyStrings *strings,
                                     unsigned protocol, WhyUtraceBytes declaration)
{
    const size_t family_size = protocol >= FIRST_PROTOCOL_WITH_FAMILIES ? FAMILY_SIZE : 0;
    WhyUtraceBytes head;
    WhyUtraceBytes descriptors;
    if (!why_utrace_read_bytes(&declaration, HEAD_SIZE, &head) ||
        !why_utrace_read_bytes(&declaration, head.at[2] * (family_size + DESCRIPTOR_SIZE),
                               &descriptors))
        return WHY_DECLARATION_BAD;
    const uint16_t uid = (uint16_t)why_load_le(head.at, 2);
    if (uid < WHY_UTRACE_FIRST_UID)
        return WHY_DECLARATION_BAD;

    while (types->of_uid.len <= uid)
        if (!why_column_push(memory, &types->of_uid, NULL))
            return WHY_DECLARATION_NO_MEMORY;
    WhyUtraceType *type =
        why_memory_alloc(memory, 1, sizeof *type + head.at[2] * sizeof(WhyUtraceField));
    if (!type)
        return WHY_DECLARATION_NO_MEMORY;
    g_autoptr(GString) text = g_string_new(NULL);
    Namer namer = {strings, declaration, text, false};
    if (!read_type(&namer, head.at, descriptors, family_size, type)) {
        why_memory_release(memory, type);
        return namer.refused ? WHY_DECLARATION_NO_MEMORY : WHY_DECLARATION_BAD;
    }
    type->uid = uid;
    why_memory_release(memory, types->of_uid.at[uid]);
    types->of_uid.at[uid] = type;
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

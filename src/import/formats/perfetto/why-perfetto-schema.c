/* The typed fields of track events, named by the protobuf descriptors that a trace carries. */
#include "why-perfetto-private.h"

#define MAX_DEPTH 32
#define TRACK_EVENT ".perfetto.protos.TrackEvent"

/* As FieldDescriptorProto numbers them. */
typedef enum {
    DOUBLE = 1,
    FLOAT = 2,
    INT64 = 3,
    UINT64 = 4,
    INT32 = 5,
    FIXED64 = 6,
    FIXED32 = 7,
    BOOL = 8,
    STRING = 9,
    MESSAGE = 11,
    BYTES = 12,
    ENUM = 14,
    SFIXED32 = 15,
    SFIXED64 = 16,
    SINT32 = 17,
    SINT64 = 18,
} Type;

typedef struct {
    WhyStr name;
    /* Of a message or an enum. */
    WhyStr type_name;
    uint32_t type;
    bool is_repeated;
} Field;

/* Keys are pairs of a type's full name and a number. */
struct WhyPfSchema {
    WHY_COLUMN(Field) fields;
    WhyMap field_of_number;
    WhyMap name_of_value;
    WhyStr track_event;
};

/* What frames and paths need of Chromium's fields, as a cut trace may have lost its descriptors. */
static const struct {
    const char *owner;
    const char *name;
    const char *type_name;
    uint32_t number;
    Type type;
} known_fields[] = {
    {TRACK_EVENT, "chrome_frame_reporter", "reporter", 32, MESSAGE},
    {TRACK_EVENT, "frame_reporter", "reporter", 1075, MESSAGE},
    {"reporter", "state", "state", 1, ENUM},
    {"reporter", "frame_source", "", 3, UINT64},
    {"reporter", "frame_sequence", "", 4, UINT64},
    {"reporter", "affects_smoothness", "", 5, BOOL},
    {TRACK_EVENT, "chrome_task_annotator", "annotator", 1002, MESSAGE},
    {"annotator", "task_delay_us", "", 2, UINT64},
    {TRACK_EVENT, "chrome_mojo_event_info", "mojo", 38, MESSAGE},
    {"mojo", "ipc_hash", "", 2, UINT64},
    {"mojo", "mojo_interface_tag", "", 3, STRING},
};

static const char *const reporter_states[] = {"STATE_NO_UPDATE_DESIRED", "STATE_PRESENTED_ALL",
                                              "STATE_PRESENTED_PARTIAL", "STATE_DROPPED"};

static void define_field(WhyPf *pf, WhyPfSchema *schema, WhyStr owner, uint32_t number, Field field)
{
    if (why_pf_push(pf, &schema->fields, field))
        why_pf_set(pf, &schema->field_of_number, why_pair(owner, number),
                   (uint32_t)schema->fields.len - 1);
}

WhyPfSchema *why_pf_schema_new(WhyPf *pf)
{
    WhyPfSchema *schema = why_memory_array(pf->memory, WhyPfSchema, 1);
    if (!schema)
        return NULL;
    schema->track_event = why_pf_word(pf, TRACK_EVENT);
    for (size_t i = 0; i < G_N_ELEMENTS(known_fields); i++)
        define_field(pf, schema, why_pf_word(pf, known_fields[i].owner), known_fields[i].number,
                     (Field){why_pf_word(pf, known_fields[i].name),
                             why_pf_word(pf, known_fields[i].type_name), known_fields[i].type,
                             false});
    for (uint32_t state = 0; state < G_N_ELEMENTS(reporter_states); state++)
        why_pf_set(pf, &schema->name_of_value, why_pair(why_pf_word(pf, "state"), state),
                   why_pf_word(pf, reporter_states[state]));
    return schema;
}

void why_pf_schema_free(WhyPf *pf)
{
    if (!pf->schema)
        return;
    why_column_clear(pf->memory, &pf->schema->fields);
    why_map_clear(pf->memory, &pf->schema->field_of_number);
    why_map_clear(pf->memory, &pf->schema->name_of_value);
    why_memory_release(pf->memory, pf->schema);
}

static void read_field(WhyPf *pf, WhyStr owner, WhyWire wire)
{
    enum { NAME = 1, EXTENDEE = 2, NUMBER = 3, LABEL = 4, TYPE = 5, TYPE_NAME = 6 };
    const uint64_t repeated = 3;
    WhyMessage field;
    why_pf_read(pf, &field, wire);
    if (why_message_has(&field, EXTENDEE))
        owner = why_pf_string(pf, why_message_bytes(&field, EXTENDEE));
    define_field(pf, pf->schema, owner, (uint32_t)why_message_number(&field, NUMBER),
                 (Field){why_pf_string(pf, why_message_bytes(&field, NAME)),
                         why_pf_string(pf, why_message_bytes(&field, TYPE_NAME)),
                         (uint32_t)why_message_number(&field, TYPE),
                         why_message_number(&field, LABEL) == repeated});
}

/* `scope`, and then the name that a descriptor has in field `number`. */
static WhyStr qualify(WhyPf *pf, WhyStr scope, WhyWire wire, uint32_t number)
{
    WhyField name;
    if (!why_wire_find(&wire, number, &name))
        return scope;
    return why_pf_printf(pf, "%s.%s", why_strings_get(pf->strings, scope),
                         why_strings_get(pf->strings, why_pf_string(pf, name.bytes)));
}

static void read_enum(WhyPf *pf, WhyStr scope, WhyWire wire)
{
    enum { NAME = 1, VALUES = 2, NUMBER = 2 };
    const WhyStr type = qualify(pf, scope, wire, NAME);
    for (WhyField field; why_wire_find(&wire, VALUES, &field);) {
        WhyMessage value;
        why_pf_read(pf, &value, field.bytes);
        why_pf_set(pf, &pf->schema->name_of_value,
                   why_pair(type, (uint32_t)why_message_number(&value, NUMBER)),
                   why_pf_string(pf, why_message_bytes(&value, NAME)));
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH */
static void read_message(WhyPf *pf, WhyStr scope, WhyWire wire, unsigned depth)
{
    enum { NAME = 1, FIELDS = 2, MESSAGES = 3, ENUMS = 4, EXTENSIONS = 6 };
    const WhyStr type = qualify(pf, scope, wire, NAME);
    for (WhyField field; why_wire_next(&wire, &field);) {
        if (field.number == FIELDS || field.number == EXTENSIONS)
            read_field(pf, type, field.bytes);
        else if (field.number == MESSAGES && depth < MAX_DEPTH)
            read_message(pf, type, field.bytes, depth + 1);
        else if (field.number == ENUMS)
            read_enum(pf, type, field.bytes);
    }
    why_pf_expect_end(pf, wire);
}

static void read_file(WhyPf *pf, WhyWire wire)
{
    enum { PACKAGE = 2, MESSAGES = 4, ENUMS = 5, EXTENSIONS = 7 };
    const WhyStr package = qualify(pf, WHY_STR_EMPTY, wire, PACKAGE);
    for (WhyField field; why_wire_next(&wire, &field);) {
        if (field.number == MESSAGES)
            read_message(pf, package, field.bytes, 0);
        else if (field.number == ENUMS)
            read_enum(pf, package, field.bytes);
        else if (field.number == EXTENSIONS)
            read_field(pf, package, field.bytes);
    }
    why_pf_expect_end(pf, wire);
}

void why_pf_read_schema(WhyPf *pf, WhyWire wire)
{
    enum { FILE_SET = 1, FILES = 1 };
    for (WhyField set; why_wire_find(&wire, FILE_SET, &set);)
        for (WhyField file; why_wire_find(&set.bytes, FILES, &file);)
            read_file(pf, file.bytes);
}

static void put_number(WhyPf *pf, WhyStr key, const Field *field, uint64_t value)
{
    const uint32_t low = (uint32_t)value;
    float single;
    WhyStr name;
    switch (field->type) {
    case DOUBLE:
        why_pf_put_double(pf, key, why_wire_double(value));
        break;
    case FLOAT:
        memcpy(&single, &low, sizeof single);
        why_pf_put_double(pf, key, single);
        break;
    case BOOL:
        why_pf_put(pf, key, value ? WHY_ARG_TRUE : WHY_ARG_FALSE);
        break;
    case ENUM:
        name = why_map_get(&pf->schema->name_of_value, why_pair(field->type_name, low));
        if (name != WHY_NONE)
            why_pf_put_string(pf, key, name);
        else
            why_pf_put_signed(pf, key, (int32_t)low);
        break;
    case INT32:
    case SFIXED32:
        why_pf_put_signed(pf, key, (int32_t)low);
        break;
    case INT64:
    case SFIXED64:
        why_pf_put_signed(pf, key, (int64_t)value);
        break;
    case SINT32:
    case SINT64:
        why_pf_put_signed(pf, key, (int64_t)(value >> 1 ^ -(value & 1)));
        break;
    default:
        why_pf_put_unsigned(pf, key, value);
    }
}

static WhyWireType packing_of(uint32_t type)
{
    if (type == DOUBLE || type == FIXED64 || type == SFIXED64)
        return WHY_WIRE_FIXED64;
    return type == FLOAT || type == FIXED32 || type == SFIXED32 ? WHY_WIRE_FIXED32
                                                                : WHY_WIRE_VARINT;
}

/* NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH */
static void put_members(WhyPf *pf, WhyStr type, WhyWire wire, unsigned depth)
{
    /* The repeated field whose array is open. */
    const Field *listed = NULL;
    for (WhyField member; why_wire_next(&wire, &member);) {
        const uint32_t row =
            why_map_get(&pf->schema->field_of_number, why_pair(type, member.number));
        const Field *field = row == WHY_NONE ? NULL : &pf->schema->fields.at[row];
        if (!field || field->type == BYTES || depth == MAX_DEPTH) {
            if (depth == 0)
                why_pf_report_unread(pf, WHY_PROBLEM_UNREAD_FIELD, member.number);
            continue;
        }
        if (listed && listed != field)
            why_pf_put(pf, WHY_STR_EMPTY, WHY_ARG_END);
        if (field->is_repeated && listed != field)
            why_pf_put(pf, field->name, WHY_ARG_ARRAY);
        listed = field->is_repeated ? field : NULL;

        const WhyStr key = listed ? WHY_STR_EMPTY : field->name;
        if (field->type == MESSAGE) {
            why_pf_put(pf, key, WHY_ARG_OBJECT);
            put_members(pf, field->type_name, member.bytes, depth + 1);
            why_pf_put(pf, WHY_STR_EMPTY, WHY_ARG_END);
        } else if (field->type == STRING) {
            why_pf_put_bytes(pf, key, member.bytes);
        } else {
            for (uint64_t value; why_field_take(&member, packing_of(field->type), &value);)
                put_number(pf, key, field, value);
        }
    }
    if (listed)
        why_pf_put(pf, WHY_STR_EMPTY, WHY_ARG_END);
    why_pf_expect_end(pf, wire);
}

void why_pf_put_typed(WhyPf *pf, WhyWire wire)
{
    put_members(pf, pf->schema->track_event, wire, 0);
}

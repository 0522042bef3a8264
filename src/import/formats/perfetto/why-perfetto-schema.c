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
} SchemaType;

typedef struct {
    WhyStr name;
    /* Of a message or an enum. */
    WhyStr type_name;
    uint32_t type;
    bool is_repeated;
} SchemaField;

/* Keys are pairs of a type's full name and a number. */
typedef struct WhyPerfettoSchema {
    WHY_COLUMN(SchemaField) fields;
    WhyMap field_of_number;
    WhyMap name_of_value;
    WhyStr track_event;
} WhyPerfettoSchema;

/* The fields that why-chromium.c needs, and those that identify a Mojo (IPC) message. They are
 * built in, because a trace that was cut may have lost its descriptors. */
static const struct {
    const char *owner;
    const char *name;
    const char *type_name;
    uint32_t number;
    SchemaType type;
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

static void define_field(WhyPerfettoReader *reader, WhyPerfettoSchema *schema, WhyStr owner,
                         uint32_t number, SchemaField field)
{
    if (why_perfetto_push(reader, &schema->fields, field))
        why_perfetto_set(reader, &schema->field_of_number, why_pair(owner, number),
                         (uint32_t)schema->fields.len - 1);
}

WhyPerfettoSchema *why_perfetto_schema_new(WhyPerfettoReader *reader)
{
    WhyPerfettoSchema *schema = why_memory_array(reader->memory, WhyPerfettoSchema, 1);
    if (!schema)
        return NULL;
    schema->track_event = why_perfetto_intern(reader, TRACK_EVENT);
    for (size_t i = 0; i < G_N_ELEMENTS(known_fields); i++)
        define_field(reader, schema, why_perfetto_intern(reader, known_fields[i].owner),
                     known_fields[i].number,
                     (SchemaField){why_perfetto_intern(reader, known_fields[i].name),
                                   why_perfetto_intern(reader, known_fields[i].type_name),
                                   known_fields[i].type, false});
    for (uint32_t state = 0; state < G_N_ELEMENTS(reporter_states); state++)
        why_perfetto_set(reader, &schema->name_of_value,
                         why_pair(why_perfetto_intern(reader, "state"), state),
                         why_perfetto_intern(reader, reporter_states[state]));
    return schema;
}

static void read_field(WhyPerfettoReader *reader, WhyStr owner, WhyWire wire)
{
    enum { NAME = 1, EXTENDEE = 2, NUMBER = 3, LABEL = 4, TYPE = 5, TYPE_NAME = 6 };
    const uint64_t repeated = 3;
    const WhyMessage field = why_perfetto_decode(reader, wire);
    if (why_message_has(&field, EXTENDEE))
        owner = why_perfetto_text(reader, &field, EXTENDEE);
    define_field(reader, reader->schema, owner, (uint32_t)field.values[NUMBER],
                 (SchemaField){why_perfetto_text(reader, &field, NAME),
                               why_perfetto_text(reader, &field, TYPE_NAME),
                               (uint32_t)field.values[TYPE], field.values[LABEL] == repeated});
}

/* Returns "scope.name", where the name is in field `number` of the descriptor in `wire`. */
static WhyStr qualify(WhyPerfettoReader *reader, WhyStr scope, WhyWire wire, uint32_t number)
{
    WhyWireField name;
    if (!why_wire_find(&wire, number, &name))
        return scope;
    return why_perfetto_printf(
        reader, "%s.%s", why_strings_get(reader->strings, scope),
        why_strings_get(reader->strings, why_perfetto_string(reader, name.bytes)));
}

static void read_enum(WhyPerfettoReader *reader, WhyStr scope, WhyWire wire)
{
    enum { NAME = 1, VALUES = 2, NUMBER = 2 };
    const WhyStr type = qualify(reader, scope, wire, NAME);
    for (WhyWireField field; why_wire_find(&wire, VALUES, &field);) {
        const WhyMessage value = why_perfetto_decode(reader, field.bytes);
        why_perfetto_set(reader, &reader->schema->name_of_value,
                         why_pair(type, (uint32_t)value.values[NUMBER]),
                         why_perfetto_text(reader, &value, NAME));
    }
}

/* The numbers of the fields to read in a FileDescriptorProto or a DescriptorProto, or 0 for
 * none. */
typedef struct {
    uint32_t name, fields, messages, enums, extensions;
} ScopeLayout;

/* NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH */
static void read_scope(WhyPerfettoReader *reader, WhyStr outer, WhyWire wire, unsigned depth)
{
    const ScopeLayout layout =
        depth == 0 ? (ScopeLayout){2, 0, 4, 5, 7} : (ScopeLayout){1, 2, 3, 4, 6};
    const WhyStr scope = qualify(reader, outer, wire, layout.name);
    for (WhyWireField field; why_perfetto_next(reader, &wire, &field);) {
        if (field.number == layout.fields || field.number == layout.extensions)
            read_field(reader, scope, field.bytes);
        else if (field.number == layout.messages && depth <= MAX_DEPTH)
            read_scope(reader, scope, field.bytes, depth + 1);
        else if (field.number == layout.enums)
            read_enum(reader, scope, field.bytes);
    }
}

void why_perfetto_read_schema(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { FILE_SET = 1, FILES = 1 };
    for (WhyWireField set; why_wire_find(&wire, FILE_SET, &set);)
        for (WhyWireField file; why_wire_find(&set.bytes, FILES, &file);)
            read_scope(reader, WHY_STR_EMPTY, file.bytes, 0);
}

static void put_number(WhyPerfettoReader *reader, WhyStr key, const SchemaField *field,
                       uint64_t value)
{
    const uint32_t low = (uint32_t)value;
    float single;
    WhyStr name;
    switch (field->type) {
    case DOUBLE:
        why_perfetto_put_double(reader, key, why_wire_double(value));
        break;
    case FLOAT:
        memcpy(&single, &low, sizeof single);
        why_perfetto_put_double(reader, key, single);
        break;
    case BOOL:
        why_perfetto_put(reader, key, value ? WHY_ARG_TRUE : WHY_ARG_FALSE);
        break;
    case ENUM:
        name = why_map_get(&reader->schema->name_of_value, why_pair(field->type_name, low));
        if (name != WHY_NONE)
            why_perfetto_put_number(reader, key, WHY_ARG_INTERNED, name);
        else
            why_perfetto_put_signed(reader, key, (int32_t)low);
        break;
    case INT32:
    case SFIXED32:
        why_perfetto_put_signed(reader, key, (int32_t)low);
        break;
    case INT64:
    case SFIXED64:
        why_perfetto_put_signed(reader, key, (int64_t)value);
        break;
    case SINT32:
    case SINT64:
        why_perfetto_put_signed(reader, key, (int64_t)(value >> 1 ^ -(value & 1)));
        break;
    default:
        why_perfetto_put_number(reader, key, WHY_ARG_INTEGER, value);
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
static void put_members(WhyPerfettoReader *reader, WhyStr type, WhyWire wire, unsigned depth)
{
    /* The repeated field whose array is open. */
    const SchemaField *open_array = NULL;
    for (WhyWireField member; why_perfetto_next(reader, &wire, &member);) {
        const uint32_t row =
            why_map_get(&reader->schema->field_of_number, why_pair(type, member.number));
        const SchemaField *field = row == WHY_NONE ? NULL : &reader->schema->fields.at[row];
        if (!field || field->type == BYTES || depth == MAX_DEPTH) {
            if (depth == 0)
                why_perfetto_report_unread(reader, WHY_PROBLEM_UNREAD_FIELD, member.number);
            continue;
        }
        if (open_array && open_array != field)
            why_perfetto_put(reader, WHY_STR_EMPTY, WHY_ARG_END);
        if (field->is_repeated && open_array != field)
            why_perfetto_put(reader, field->name, WHY_ARG_ARRAY);
        open_array = field->is_repeated ? field : NULL;

        const WhyStr key = open_array ? WHY_STR_EMPTY : field->name;
        if (field->type == MESSAGE) {
            why_perfetto_put(reader, key, WHY_ARG_OBJECT);
            put_members(reader, field->type_name, member.bytes, depth + 1);
            why_perfetto_put(reader, WHY_STR_EMPTY, WHY_ARG_END);
        } else if (field->type == STRING) {
            why_perfetto_put_bytes(reader, key, member.bytes);
        } else {
            for (uint64_t value; why_wire_field_next(&member, packing_of(field->type), &value);)
                put_number(reader, key, field, value);
        }
    }
    if (open_array)
        why_perfetto_put(reader, WHY_STR_EMPTY, WHY_ARG_END);
}

void why_perfetto_put_typed(WhyPerfettoReader *reader, WhyWire wire)
{
    put_members(reader, reader->schema->track_event, wire, 0);
}

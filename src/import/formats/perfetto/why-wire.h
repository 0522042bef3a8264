/* The protobuf wire format, decoded in place. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The unread bytes of a message. A read that fails consumes nothing, so bytes that are left after a
 * loop over the fields mean that the message is malformed. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
} WhyWire;

typedef enum {
    WHY_WIRE_VARINT = 0,
    WHY_WIRE_FIXED64 = 1,
    WHY_WIRE_BYTES = 2,
    WHY_WIRE_FIXED32 = 5
} WhyWireType;

/* Bytes have a value of 0 and numbers have no bytes, so a field of the wrong type does no harm. */
typedef struct {
    uint32_t number;
    WhyWireType type;
    uint64_t value;
    WhyWire bytes;
} WhyWireField;

static inline size_t why_wire_len(WhyWire wire)
{
    return wire.end - wire.at;
}

G_ALWAYS_INLINE static inline bool why_wire_take_varint(WhyWire *wire, uint64_t *value)
{
    const uint8_t *at = wire->at;
    if (G_LIKELY(at != wire->end && *at < 0x80)) {
        *value = *wire->at++;
        return true;
    }
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 64 && at != wire->end; shift += 7) {
        sum |= (uint64_t)(*at & 0x7f) << shift;
        if (*at++ < 0x80) {
            *value = sum;
            wire->at = at;
            return true;
        }
    }
    return false;
}

G_ALWAYS_INLINE static inline bool why_wire_take_number(WhyWire *wire, WhyWireType type,
                                                        uint64_t *value)
{
    if (type == WHY_WIRE_VARINT)
        return why_wire_take_varint(wire, value);
    uint64_t word = 0;
    if (type == WHY_WIRE_FIXED64 && why_wire_len(*wire) >= 8)
        memcpy(&word, wire->at, 8);
    else if (type == WHY_WIRE_FIXED32 && why_wire_len(*wire) >= 4)
        memcpy(&word, wire->at, 4);
    else
        return false;
    wire->at += type == WHY_WIRE_FIXED64 ? 8 : 4;
    *value = GUINT64_FROM_LE(word);
    return true;
}

/* Takes a field's tag and its numeric value. For a field of bytes, `value` is set to the length,
 * and the bytes are not taken. */
G_ALWAYS_INLINE static inline bool why_wire_take_head(WhyWire *wire, WhyWireField *field)
{
    WhyWire rest = *wire;
    uint64_t tag;
    if (!why_wire_take_varint(&rest, &tag) || tag < 8 || tag > UINT32_MAX)
        return false;
    field->number = (uint32_t)(tag >> 3);
    field->type = (WhyWireType)(tag & 7);
    if (!why_wire_take_number(&rest, field->type == WHY_WIRE_BYTES ? WHY_WIRE_VARINT : field->type,
                              &field->value))
        return false;
    field->bytes = (WhyWire){rest.at, rest.at};
    *wire = rest;
    return true;
}

G_ALWAYS_INLINE static inline bool why_wire_next(WhyWire *wire, WhyWireField *field)
{
    WhyWire rest = *wire;
    if (!why_wire_take_head(&rest, field))
        return false;
    if (field->type == WHY_WIRE_BYTES) {
        if (field->value > why_wire_len(rest))
            return false;
        field->bytes.end += field->value;
        field->value = 0;
    }
    wire->at = field->bytes.end;
    return true;
}

static inline bool why_wire_find(WhyWire *wire, uint32_t number, WhyWireField *field)
{
    while (why_wire_next(wire, field))
        if (field->number == number)
            return true;
    return false;
}

/* Gives the next number of a repeated field, which holds one, or any count of them packed. */
static inline bool why_wire_field_next(WhyWireField *field, WhyWireType packed_as, uint64_t *value)
{
    if (field->type == WHY_WIRE_BYTES)
        return why_wire_take_number(&field->bytes, packed_as, value);
    *value = field->value;
    field->type = WHY_WIRE_BYTES;
    return true;
}

/* All the varints of one repeated field of a message. */
typedef struct {
    WhyWire rest;
    WhyWireField field;
} WhyVarints;

static inline WhyVarints why_wire_varints(WhyWire message, uint32_t number)
{
    return (WhyVarints){message, {number, WHY_WIRE_BYTES, 0, {message.at, message.at}}};
}

static inline bool why_varints_next(WhyVarints *list, uint64_t *value)
{
    for (WhyWireField next; !why_wire_field_next(&list->field, WHY_WIRE_VARINT, value);
         list->field = next)
        if (!why_wire_find(&list->rest, list->field.number, &next))
            return false;
    return true;
}

static inline double why_wire_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#define WHY_MESSAGE_FIELDS 32

/* A message whose fields are looked up by number. It keeps the last field of each number below
 * WHY_MESSAGE_FIELDS. An absent field has a value of 0, and no bytes. */
typedef struct {
    uint32_t present;
    uint64_t values[WHY_MESSAGE_FIELDS];
    WhyWire bytes[WHY_MESSAGE_FIELDS];
} WhyMessage;

static inline bool why_message_has(const WhyMessage *message, uint32_t number)
{
    return message->present >> number & 1;
}

static inline WhyWire why_message_bytes(const WhyMessage *message, uint32_t number)
{
    static const uint8_t nothing[1];
    return why_message_has(message, number) ? message->bytes[number] : (WhyWire){nothing, nothing};
}

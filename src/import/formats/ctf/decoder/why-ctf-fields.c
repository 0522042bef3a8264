#include "why-ctf-fields.h"

#include "why-sched-builder.h"

static const bt_field_class *class_of_scope(const bt_event_class *class, WhyCtfScope scope)
{
    const bt_stream_class *stream = bt_event_class_borrow_stream_class_const(class);
    if (scope == WHY_CTF_IN_PAYLOAD)
        return bt_event_class_borrow_payload_field_class_const(class);
    return scope == WHY_CTF_IN_CONTEXT
               ? bt_stream_class_borrow_event_common_context_field_class_const(stream)
               : bt_stream_class_borrow_packet_context_field_class_const(stream);
}

static WhyCtfFieldRef find(const bt_event_class *class, WhyCtfScope scope, const char *name,
                           bt_field_class_type type)
{
    const bt_field_class *parent = name ? class_of_scope(class, scope) : NULL;
    const uint64_t count = parent ? bt_field_class_structure_get_member_count(parent) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const bt_field_class_structure_member *member =
            bt_field_class_structure_borrow_member_by_index_const(parent, i);
        const bt_field_class *found =
            bt_field_class_structure_member_borrow_field_class_const(member);
        if (strcmp(bt_field_class_structure_member_get_name(member), name) == 0 &&
            bt_field_class_type_is(bt_field_class_get_type(found), type))
            return (WhyCtfFieldRef){scope, i};
    }
    return (WhyCtfFieldRef){0};
}

WhyCtfFieldRef why_ctf_find_integer(const bt_event_class *class, WhyCtfScope scope,
                                    const char *name)
{
    return find(class, scope, name, BT_FIELD_CLASS_TYPE_INTEGER);
}

WhyCtfFieldRef why_ctf_find_string(const bt_event_class *class, WhyCtfScope scope, const char *name)
{
    return find(class, scope, name, BT_FIELD_CLASS_TYPE_STRING);
}

static const bt_field *get(const bt_event *event, WhyCtfFieldRef field)
{
    const bt_field *parent;
    if (field.scope == WHY_CTF_IN_PAYLOAD)
        parent = bt_event_borrow_payload_field_const(event);
    else if (field.scope == WHY_CTF_IN_CONTEXT)
        parent = bt_event_borrow_common_context_field_const(event);
    else
        parent = bt_packet_borrow_context_field_const(bt_event_borrow_packet_const(event));
    return bt_field_structure_borrow_member_field_by_index_const(parent, field.index);
}

static bool is_a(const bt_field *field, bt_field_class_type type)
{
    return field && bt_field_class_type_is(bt_field_get_class_type(field), type);
}

static bool read_wide(const bt_field *field, int64_t *value)
{
    if (is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
        *value = bt_field_integer_signed_get_value(field);
    else if (is_a(field, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
        *value = (int64_t)bt_field_integer_unsigned_get_value(field);
    else
        return false;
    return true;
}

int32_t why_ctf_get_integer(const bt_event *event, WhyCtfFieldRef field)
{
    uint32_t value;
    return field.scope && why_ctf_read_integer(get(event, field), &value) ? (int32_t)value
                                                                          : WHY_SCHED_NOBODY;
}

int32_t why_ctf_get_amount(const bt_event *event, WhyCtfFieldRef field)
{
    int64_t value;
    return field.scope && read_wide(get(event, field), &value) ? (int32_t)CLAMP(value, 0, INT32_MAX)
                                                               : 0;
}

const char *why_ctf_get_string(const bt_event *event, WhyCtfFieldRef field)
{
    return field.scope ? bt_field_string_get_value(get(event, field)) : NULL;
}

const bt_field *why_ctf_get_member(const bt_field *parent, const char *name)
{
    if (!is_a(parent, BT_FIELD_CLASS_TYPE_STRUCTURE))
        return NULL;
    const bt_field *member = bt_field_structure_borrow_member_field_by_name_const(parent, name);
    return is_a(member, BT_FIELD_CLASS_TYPE_VARIANT)
               ? bt_field_variant_borrow_selected_option_field_const(member)
               : member;
}

bool why_ctf_read_integer(const bt_field *field, uint32_t *value)
{
    int64_t wide;
    if (!read_wide(field, &wide))
        return false;
    *value = (uint32_t)wide;
    return true;
}

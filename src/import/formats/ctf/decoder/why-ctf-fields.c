/* Implements why-ctf-fields.h on libbabeltrace2's field API. */
#include "why-ctf-fields.h"

#include "why-ctf-output.h"

#include <inttypes.h>

static bool is_a(const bt_field *field, bt_field_class_type type)
{
    return field && bt_field_class_type_is(bt_field_get_class_type(field), type);
}

bool why_ctf_read_integer(const bt_field *field, int64_t *value)
{
    if (is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
        *value = bt_field_integer_signed_get_value(field);
    else if (is_a(field, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
        *value = (int64_t)bt_field_integer_unsigned_get_value(field);
    else
        return false;
    return true;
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

bool why_ctf_read_member(const bt_field *parent, const char *name, uint32_t *value)
{
    int64_t wide;
    if (!why_ctf_read_integer(why_ctf_get_member(parent, name), &wide))
        return false;
    *value = (uint32_t)wide;
    return true;
}

static bool add_number(const char *key, const bt_field *field, bt_field_class_type type)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE] = "";
    if (is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
        g_snprintf(number, sizeof number, "%" PRId64, bt_field_integer_signed_get_value(field));
    else if (is_a(field, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
        g_snprintf(number, sizeof number, "%" PRIu64, bt_field_integer_unsigned_get_value(field));
    else if (type == BT_FIELD_CLASS_TYPE_BIT_ARRAY)
        g_snprintf(number, sizeof number, "%" PRIu64,
                   bt_field_bit_array_get_value_as_integer(field));
    else if (type == BT_FIELD_CLASS_TYPE_BOOL)
        number[0] = bt_field_bool_get_value(field) ? '1' : '0';
    else if (type == BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL)
        g_ascii_formatd(number, sizeof number, "%.9g",
                        bt_field_real_single_precision_get_value(field));
    else if (type == BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL)
        g_ascii_dtostr(number, sizeof number, bt_field_real_double_precision_get_value(field));
    return *number && why_ctf_record_add_field(key, WHY_CTF_NUMBER_MARK, number);
}

#if WHY_HAVE_CTF_2
static bool add_blob(const char *key, const bt_field *field)
{
    const uint8_t *bytes = bt_field_blob_get_data_const(field);
    g_autoptr(GString) hex = g_string_new(NULL);
    for (uint64_t i = 0; i < MIN(bt_field_blob_get_length(field), WHY_CTF_MAX_RECORD); i++)
        g_string_append_printf(hex, "%02x", bytes[i]);
    return why_ctf_record_add_field(key, WHY_CTF_STRING_MARK, hex->str);
}
#endif

/* NOLINTBEGIN(misc-no-recursion): the library has recursed as deep to parse the metadata. */
static bool add_field(GString *key, const bt_field *field);

static bool add_members(GString *key, const bt_field *field)
{
    const bt_field_class *class = bt_field_borrow_class_const(field);
    const size_t len = key->len;
    bool is_whole = true;
    for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(class); i++) {
        if (len > 0)
            g_string_append_c(key, '.');
        g_string_append(key, bt_field_class_structure_member_get_name(
                                 bt_field_class_structure_borrow_member_by_index_const(class, i)));
        is_whole &= add_field(key, bt_field_structure_borrow_member_field_by_index_const(field, i));
        g_string_truncate(key, len);
    }
    return is_whole;
}

static bool add_elements(GString *key, const bt_field *field)
{
    const size_t len = key->len;
    bool is_whole = true;
    for (uint64_t i = 0; is_whole && i < bt_field_array_get_length(field); i++) {
        g_string_append_printf(key, "[%" PRIu64 "]", i);
        is_whole = add_field(key, bt_field_array_borrow_element_field_by_index_const(field, i));
        g_string_truncate(key, len);
    }
    return is_whole;
}

static bool add_field(GString *key, const bt_field *field)
{
    const bt_field_class_type type = bt_field_get_class_type(field);
    if (type == BT_FIELD_CLASS_TYPE_STRING)
        return why_ctf_record_add_field(key->str, WHY_CTF_STRING_MARK,
                                        bt_field_string_get_value(field));
    if (type == BT_FIELD_CLASS_TYPE_STRUCTURE)
        return add_members(key, field);
    if (is_a(field, BT_FIELD_CLASS_TYPE_ARRAY))
        return add_elements(key, field);
    if (is_a(field, BT_FIELD_CLASS_TYPE_VARIANT))
        return add_field(key, bt_field_variant_borrow_selected_option_field_const(field));
#if WHY_HAVE_CTF_2
    if (is_a(field, BT_FIELD_CLASS_TYPE_BLOB))
        return add_blob(key->str, field);
#endif
    if (!is_a(field, BT_FIELD_CLASS_TYPE_OPTION))
        return add_number(key->str, field, type);
    const bt_field *content = bt_field_option_borrow_field_const(field);
    return !content || add_field(key, content);
}
/* NOLINTEND(misc-no-recursion) */

bool why_ctf_add_values(const bt_field *payload)
{
    g_autoptr(GString) key = g_string_new(NULL);
    return add_field(key, payload);
}

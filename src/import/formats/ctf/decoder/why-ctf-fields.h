/* Reads an event's fields, whatever their types and nesting. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

/* Looks through a variant to what it holds. NULL if `parent` is NULL or has no such member. */
const bt_field *why_ctf_get_member(const bt_field *parent, const char *name);
/* These two are false, and leave `value` alone, for a field that is NULL, absent or no integer. */
bool why_ctf_read_integer(const bt_field *field, int64_t *value);
bool why_ctf_read_member(const bt_field *parent, const char *name, uint32_t *value);

/* Adds a payload to the record as keys and values. What is nested gets a key such as "size.width"
 * or "bones[2]". False if anything is left out. */
bool why_ctf_add_values(const bt_field *payload);

/* A program's event's payload, as the keys and values of a record. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

/* What is nested gets a key such as "size.width" or "bones[2]". False if anything is left out. */
bool why_ctf_add_values(const bt_field *payload);

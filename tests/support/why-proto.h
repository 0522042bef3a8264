/* Writes protobuf from a short text. "8:5" is a varint, "47#5" a fixed64, "23'name'" a string, and
 * "11{ … }" a message. */
#pragma once

#include <glib.h>

GByteArray *why_proto_encode(const char *text);

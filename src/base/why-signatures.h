/* Reads the signatures of C++, Rust and Java functions, as demanglers and compilers print them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets `name` to the qualified name in a signature, without types, parameters and template
 * arguments. False, with anything in `name`, if the text does not look like a signature. */
bool why_signature_get_name(const char *text, size_t len, GString *name);

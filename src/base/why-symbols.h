/* Function names as a compiler writes them, made fit to read. */
#pragma once

#include <glib.h>

/* A name for a sentence: without the argument lists, template arguments, return type, hash and
 * source folders that make it long. It is not made printable. */
char *why_symbol_dup_short(const char *name);

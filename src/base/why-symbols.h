/* Function names as compilers and profilers write them, made fit to read. Only the first
 * WHY_TEXT_EXAMINED_LEN bytes of a name are parsed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A name for a sentence: without the argument lists, template arguments, return type, hash and
 * source folders that make it long. A name that is no symbol stays. It is not made printable. */
char *why_symbol_dup_short(const char *name);

/* Sets `bare` to that name, but with all its namespaces and however long. */
void why_symbol_get_bare(const char *name, GString *bare);

/* Takes apart a Python function's name that includes its file, as profilers write it.
 * False if the name is not one. */
bool why_symbol_split_python(const char *name, GString *file, GString *function);

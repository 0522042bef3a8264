/* Shortens function names, for why-symbols.h. */
#include "why-symbols.h"

char *why_symbol_dup_short(const char *name)
{
    return g_strdup(name);
}

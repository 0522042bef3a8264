/* Interned UTF-8 strings. Any thread may add and read. Numbers depend on which thread came first,
 * so nothing that users see may be ordered by them. */
#pragma once

#include "why-memory.h"

typedef uint32_t WhyStr;
#define WHY_STR_EMPTY ((WhyStr)0)

typedef struct WhyStrings WhyStrings;

/* Lives as long as `memory`. NULL when memory is refused. */
WhyStrings *why_strings_new(WhyMemory *memory);
/* WHY_NONE when memory is refused. */
WhyStr why_strings_add(WhyStrings *strings, const char *text, size_t len);
WhyStr why_strings_add_printf(WhyStrings *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* WHY_NONE if absent. */
WhyStr why_strings_find(WhyStrings *strings, const char *text);
const char *why_strings_get(const WhyStrings *strings, WhyStr id);
uint32_t why_strings_count(const WhyStrings *strings);

/* One thread's recent strings, which it finds without taking the lock. Start with zeroes. */
#define WHY_STRING_CACHE_SIZE 8192
typedef struct {
    struct WhyCachedString {
        const char *text;
        uint32_t len;
        WhyStr id;
    } entries[WHY_STRING_CACHE_SIZE];
} WhyStringCache;

WhyStr why_strings_add_cached(WhyStrings *strings, WhyStringCache *cache, const char *text,
                              size_t len);

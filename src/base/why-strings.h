/* Interned UTF-8 strings. Any thread may add and read. Numbers depend on which thread came first,
 * so nothing that users see may be ordered by them. */
#pragma once

#include "why-map.h"

typedef uint32_t WhyStr;
#define WHY_STR_EMPTY ((WhyStr)0)

typedef struct WhyStrings WhyStrings;

/* Lives as long as `memory`. NULL when memory is refused. */
WhyStrings *why_strings_new(WhyMemory *memory);
/* WHY_NONE when memory is refused. */
WhyStr why_strings_add(WhyStrings *strings, const char *text, size_t len);
WhyStr why_strings_add_text(WhyStrings *strings, const char *text);
WhyStr why_strings_add_printf(WhyStrings *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* WHY_NONE if absent. */
WhyStr why_strings_find(WhyStrings *strings, const char *text);
const char *why_strings_get(const WhyStrings *strings, WhyStr id);
uint32_t why_strings_count(const WhyStrings *strings);

#define WHY_STRING_MAX_LEN ((size_t)64 << 20)

/* These note the limit that was passed, and return false. */
bool why_strings_refuse_count(WhyMemory *memory, uint64_t limit);
bool why_strings_refuse_len(WhyMemory *memory, const char *text);

static inline bool why_strings_allow_len(WhyMemory *memory, const char *text, size_t len)
{
    return G_LIKELY(len <= WHY_STRING_MAX_LEN) || why_strings_refuse_len(memory, text);
}

#define WHY_SHORT_STRING_LEN 28
#define WHY_SHORT_STRING_BITS 11
#define WHY_STRING_PADDING 32

typedef union {
    struct {
        /* Filled up with NULs. */
        char text[WHY_SHORT_STRING_LEN];
        WhyStr id;
    };
    uint64_t words[4];
    uint32_t halves[8];
} WhyShortString;

/* One thread's recent strings, which it finds without taking the lock. Start with zeroes. */
#define WHY_STRING_CACHE_SIZE 8192
typedef struct {
    struct WhyCachedString {
        const char *text;
        uint32_t len;
        WhyStr id;
    } entries[WHY_STRING_CACHE_SIZE];
    WhyShortString short_ones[1 << WHY_SHORT_STRING_BITS][2];
} WhyStringCache;

WhyStr why_strings_add_cached(WhyStrings *strings, WhyStringCache *cache, const char *text,
                              size_t len);
WhyStr why_strings_add_short(WhyStrings *strings, WhyStringCache *cache, const char *text,
                             size_t len, WhyShortString ways[2]);

static inline bool why_short_string_equal(const WhyShortString *a, const WhyShortString *b)
{
    return ((a->words[0] ^ b->words[0]) | (a->words[1] ^ b->words[1]) |
            (a->words[2] ^ b->words[2]) | (a->halves[6] ^ b->halves[6])) == 0;
}

/* For text without NULs of which WHY_STRING_PADDING bytes may be read, whatever its length. Names
 * follow one another at random, so this finds them without a branch on their length. */
static inline WhyStr why_strings_add_padded(WhyStrings *strings, WhyStringCache *cache,
                                            const char *text, size_t len)
{
    static const uint64_t masks[8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    if (len > WHY_SHORT_STRING_LEN)
        return why_strings_add_cached(strings, cache, text, len);
    WhyShortString wanted;
#pragma GCC unroll 4
    for (size_t i = 0; i < G_N_ELEMENTS(wanted.words); i++) {
        uint64_t word;
        uint64_t mask;
        memcpy(&word, text + 8 * i, 8);
        memcpy(&mask, (const char *)masks + sizeof wanted - len + 8 * i, 8);
        wanted.words[i] = word & mask;
    }
    const uint64_t hash =
        wanted.words[0] * 0x9e3779b97f4a7c15 + wanted.words[1] * 0xc2b2ae3d27d4eb4f +
        wanted.words[2] * 0xff51afd7ed558ccd + wanted.words[3] * 0xc4ceb9fe1a85ec53;
    WhyShortString *ways = cache->short_ones[hash >> (64 - WHY_SHORT_STRING_BITS)];
    const WhyShortString *way = &ways[!why_short_string_equal(&ways[0], &wanted)];
    return G_LIKELY(why_short_string_equal(way, &wanted))
               ? way->id
               : why_strings_add_short(strings, cache, text, len, ways);
}

/* Interned UTF-8 strings: equal texts get one id. Any thread may add and read. Ids depend on which
 * thread came first, so nothing that users see may be ordered by them. */
#pragma once

#include "why-map.h"

typedef uint32_t WhyStr;
#define WHY_STR_EMPTY ((WhyStr)0)

typedef struct WhyStrings WhyStrings;

/* The table and its texts live as long as `memory`. NULL when memory is refused. */
WhyStrings *why_strings_new(WhyMemory *memory);
/* Every why_strings_add function copies the text, and gives WHY_NONE when memory is refused. */
WhyStr why_strings_add(WhyStrings *strings, const char *text, size_t len);
WhyStr why_strings_add_text(WhyStrings *strings, const char *text);
WhyStr why_strings_add_printf(WhyStrings *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The id of a text, or WHY_NONE if it was never added. */
WhyStr why_strings_find(WhyStrings *strings, const char *text);
const char *why_strings_get(const WhyStrings *strings, WhyStr id);
uint32_t why_strings_count(const WhyStrings *strings);

#define WHY_STRING_MAX_LEN ((size_t)64 << 20)

/* why_memory_refuse() for too many strings, and for one that is too long. */
bool why_strings_refuse_count(WhyMemory *memory, uint64_t limit);
bool why_strings_refuse_len(WhyMemory *memory, const char *text);

static inline bool why_strings_allow_len(WhyMemory *memory, const char *text, size_t len)
{
    return G_LIKELY(len <= WHY_STRING_MAX_LEN) || why_strings_refuse_len(memory, text);
}

#define WHY_SHORT_STRING_LEN 28
#define WHY_SHORT_STRING_BITS 11
#define WHY_STRING_PADDING 32

/* A cache entry for a short string, which is compared as whole machine words. */
typedef union {
    struct {
        /* Filled up with NULs. */
        char text[WHY_SHORT_STRING_LEN];
        WhyStr id;
    };
    uint64_t words[4];
    uint32_t halves[8];
} WhyShortString;

#define WHY_STRING_CACHE_SIZE 8192

/* One thread's recent strings, which it finds without taking the table's lock. A zeroed cache is
 * empty. It is two-way set-associative, so two common strings with one hash do not evict each
 * other. */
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
/* The slow path of why_strings_add_padded(). */
WhyStr why_strings_add_short(WhyStrings *strings, WhyStringCache *cache, const char *text,
                             size_t len, WhyShortString ways[2]);

static inline bool why_short_string_equal(const WhyShortString *a, const WhyShortString *b)
{
    return ((a->words[0] ^ b->words[0]) | (a->words[1] ^ b->words[1]) |
            (a->words[2] ^ b->words[2]) | (a->halves[6] ^ b->halves[6])) == 0;
}

/* Interns text that contains no NUL. WHY_STRING_PADDING bytes must be readable at `text`, however
 * small `len` is. Lengths are unpredictable, so this masks whole words instead of branching. */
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
    const WhyShortString *way = &ways[why_short_string_equal(&ways[0], &wanted) ? 0 : 1];
    return G_LIKELY(why_short_string_equal(way, &wanted))
               ? way->id
               : why_strings_add_short(strings, cache, text, len, ways);
}

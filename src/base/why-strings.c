/* Implements why-strings.h: a hash table of ids under a lock, with the texts stored in chunks. */
#include "why-strings.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Texts and the pages that point to them never move, so reading needs no lock. */
#define PAGE_BITS 14
#define PAGE_LEN (1U << PAGE_BITS)
#define MAX_PAGES (1U << 14)
#define TEXT_CHUNK_SIZE ((size_t)64 << 10)

typedef struct {
    uint32_t hash;
    /* WHY_STR_EMPTY marks a free slot; the empty string is not in the table. */
    WhyStr id;
} Slot;

struct WhyStrings {
    WhyMemory *memory;
    uint64_t seed;
    const char **pages[MAX_PAGES];
    GMutex lock;
    uint32_t count;
    Slot *slots;
    size_t mask;
    char *chunk;
    size_t chunk_left;
};

static inline uint64_t load_word(const char *bytes, size_t len)
{
    uint64_t word = 0;
    memcpy(&word, bytes, len);
    return word;
}

static inline uint32_t hash_text(uint64_t seed, const char *text, size_t len)
{
    const uint64_t salt = seed * 0x9e3779b97f4a7c15;
    uint64_t state = seed ^ len;
    uint64_t head;
    uint64_t tail;
    if (len >= 8) {
        size_t done = 0;
        for (; done + 16 < len; done += 16)
            state = why_hash_mix(load_word(text + done, 8) ^ salt,
                                 load_word(text + done + 8, 8) ^ state);
        head = load_word(text + (len > 16 ? len - 16 : 0), 8);
        tail = load_word(text + len - 8, 8);
    } else if (len >= 4) {
        head = load_word(text, 4);
        tail = load_word(text + len - 4, 4);
    } else {
        head = load_word(text, 1) << 8 | load_word(text + len / 2, 1);
        tail = load_word(text + len - 1, 1);
    }
    return (uint32_t)why_hash_mix(why_hash_mix(head ^ salt, tail ^ state), 0x9e3779b97f4a7c15);
}

const char *why_strings_get(const WhyStrings *strings, WhyStr id)
{
    return strings->pages[id >> PAGE_BITS][id & (PAGE_LEN - 1)];
}

uint32_t why_strings_count(const WhyStrings *strings)
{
    return strings->count;
}

static Slot *probe(const WhyStrings *strings, uint32_t hash, const char *text, size_t len)
{
    for (size_t index = hash;; index++) {
        Slot *slot = &strings->slots[index & strings->mask];
        if (slot->id == WHY_STR_EMPTY)
            return slot;
        if (slot->hash != hash)
            continue;
        const char *stored = why_strings_get(strings, slot->id);
        if (strnlen(stored, len + 1) == len && memcmp(stored, text, len) == 0)
            return slot;
    }
}

static bool grow_table(WhyStrings *strings)
{
    const size_t old_size = strings->slots ? strings->mask + 1 : 0;
    const size_t size = MAX(1024, old_size * 2);
    Slot *slots = why_memory_array(strings->memory, Slot, size);
    if (!slots)
        return false;
    for (size_t i = 0; i < old_size; i++) {
        if (strings->slots[i].id == WHY_STR_EMPTY)
            continue;
        size_t index = strings->slots[i].hash & (size - 1);
        while (slots[index].id != WHY_STR_EMPTY)
            index = (index + 1) & (size - 1);
        slots[index] = strings->slots[i];
    }
    why_memory_release(strings->memory, strings->slots);
    strings->slots = slots;
    strings->mask = size - 1;
    return true;
}

bool why_strings_refuse_count(WhyMemory *memory, uint64_t limit)
{
    return why_memory_refuse(
        memory, _("The capture has more different names or ids than the %s that Whylate can hold."),
        why_text_count(limit).text);
}

bool why_strings_refuse_len(WhyMemory *memory, const char *text)
{
    enum { SHOWN_CHARS = 24 };
    g_autofree char *head = g_strndup(text, (size_t)SHOWN_CHARS * 8);
    g_autofree char *shown = why_text_dup_printable(head, SHOWN_CHARS);
    g_autofree char *limit = g_format_size_full(WHY_STRING_MAX_LEN, G_FORMAT_SIZE_IEC_UNITS);
    return why_memory_refuse(
        memory, _("The text that begins “%s” is longer than the %s that Whylate can hold."), shown,
        limit);
}

static WhyStr store(WhyStrings *strings, const char *text, size_t len)
{
    const uint32_t page = strings->count >> PAGE_BITS;
    if (page == MAX_PAGES) {
        why_strings_refuse_count(strings->memory, strings->count);
        return WHY_NONE;
    }
    if (!why_strings_allow_len(strings->memory, text, len))
        return WHY_NONE;
    if (!strings->pages[page])
        strings->pages[page] = why_memory_array(strings->memory, const char *, PAGE_LEN);
    if (strings->chunk_left <= len) {
        const size_t size = MAX(TEXT_CHUNK_SIZE, len + 1);
        strings->chunk = why_memory_array(strings->memory, char, size);
        strings->chunk_left = strings->chunk ? size : 0;
    }
    if (!strings->pages[page] || !strings->chunk)
        return WHY_NONE;
    strings->pages[page][strings->count & (PAGE_LEN - 1)] = memcpy(strings->chunk, text, len);
    strings->chunk += len + 1;
    strings->chunk_left -= len + 1;
    return strings->count++;
}

WhyStrings *why_strings_new(WhyMemory *memory)
{
    WhyStrings *strings = why_memory_array(memory, WhyStrings, 1);
    if (!strings)
        return NULL;
    strings->memory = memory;
    strings->seed = why_hash_seed();
    return grow_table(strings) && store(strings, "", 0) == WHY_STR_EMPTY ? strings : NULL;
}

static WhyStr add_hashed(WhyStrings *strings, uint32_t hash, const char *text, size_t len)
{
    WhyStr id = WHY_NONE;
    g_mutex_lock(&strings->lock);
    if ((size_t)strings->count * 2 < strings->mask || grow_table(strings)) {
        Slot *slot = probe(strings, hash, text, len);
        id = slot->id != WHY_STR_EMPTY ? slot->id : store(strings, text, len);
        if (id != WHY_NONE)
            *slot = (Slot){hash, id};
    }
    g_mutex_unlock(&strings->lock);
    return id;
}

WhyStr why_strings_add(WhyStrings *strings, const char *text, size_t len)
{
    return len ? add_hashed(strings, hash_text(strings->seed, text, len), text, len)
               : WHY_STR_EMPTY;
}

WhyStr why_strings_add_text(WhyStrings *strings, const char *text)
{
    return why_strings_add(strings, text, strlen(text));
}

WhyStr why_strings_add_printf(WhyStrings *strings, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return why_strings_add(strings, text, strlen(text));
}

WhyStr why_strings_add_cached(WhyStrings *strings, WhyStringCache *cache, const char *text,
                              size_t len)
{
    if (len == 0)
        return WHY_STR_EMPTY;
    const uint32_t hash = hash_text(strings->seed, text, len);
    struct WhyCachedString *ways = &cache->entries[hash & (WHY_STRING_CACHE_SIZE - 2)];
    for (int way = 0; way < 2; way++)
        if (ways[way].len == len && memcmp(ways[way].text, text, len) == 0)
            return ways[way].id;

    const WhyStr id = add_hashed(strings, hash, text, len);
    if (id != WHY_NONE) {
        ways[1] = ways[0];
        ways[0] = (struct WhyCachedString){why_strings_get(strings, id), (uint32_t)len, id};
    }
    return id;
}

WhyStr why_strings_add_short(WhyStrings *strings, WhyStringCache *cache, const char *text,
                             size_t len, WhyShortString ways[2])
{
    WhyShortString added = {.id = why_strings_add_cached(strings, cache, text, len)};
    if (added.id != WHY_NONE) {
        memcpy(added.text, text, len);
        ways[1] = ways[0];
        ways[0] = added;
    }
    return added.id;
}

WhyStr why_strings_find(WhyStrings *strings, const char *text)
{
    const size_t len = strlen(text);
    if (len == 0)
        return WHY_STR_EMPTY;
    g_mutex_lock(&strings->lock);
    const WhyStr id = probe(strings, hash_text(strings->seed, text, len), text, len)->id;
    g_mutex_unlock(&strings->lock);
    return id == WHY_STR_EMPTY ? WHY_NONE : id;
}

/* Implements why-map.h with open addressing and linear probing. The table is at most half full. */
#include "why-map.h"

#define FIRST_SIZE 64

uint64_t why_hash_seed(void)
{
    return why_pair(g_random_int(), g_random_int());
}

static WhyMapEntry *probe(const WhyMap *map, uint64_t key)
{
    size_t index = why_hash_mix(key ^ map->seed, 0x9e3779b97f4a7c15) & map->mask;
    while (map->entries[index].used && map->entries[index].key != key)
        index = (index + 1) & map->mask;
    return &map->entries[index];
}

static bool grow(WhyMemory *memory, WhyMap *map)
{
    const size_t old_size = map->entries ? map->mask + 1 : 0;
    const size_t size = MAX(FIRST_SIZE, old_size * 2);
    const WhyMap grown = {why_memory_array(memory, WhyMapEntry, size), size - 1, map->len,
                          why_hash_seed()};
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < old_size; i++)
        if (map->entries[i].used)
            *probe(&grown, map->entries[i].key) = map->entries[i];
    why_memory_release(memory, map->entries);
    *map = grown;
    return true;
}

uint32_t why_map_get(const WhyMap *map, uint64_t key)
{
    const WhyMapEntry *entry = map->entries ? probe(map, key) : NULL;
    return entry && entry->used ? entry->value : WHY_NONE;
}

uint32_t *why_map_slot(WhyMemory *memory, WhyMap *map, uint64_t key)
{
    if (G_UNLIKELY(!map->entries || map->len * 2 >= map->mask) && !grow(memory, map))
        return NULL;
    WhyMapEntry *entry = probe(map, key);
    if (!entry->used) {
        *entry = (WhyMapEntry){key, WHY_NONE, true};
        map->len++;
    }
    return &entry->value;
}

uint32_t why_map_number(WhyMemory *memory, WhyMap *map, uint64_t key)
{
    uint32_t *slot = why_map_slot(memory, map, key);
    if (slot && *slot == WHY_NONE)
        *slot = (uint32_t)map->len - 1;
    return slot ? *slot : WHY_NONE;
}

void why_map_clear(WhyMemory *memory, WhyMap *map)
{
    why_memory_release(memory, map->entries);
    *map = (WhyMap){0};
}

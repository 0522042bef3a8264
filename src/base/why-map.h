/* A hash table from 64-bit keys to 32-bit values, usually row numbers, with its memory from a
 * WhyMemory. All zeroes is an empty one. Keys cannot be removed. */
#pragma once

#include "why-memory.h"

typedef struct {
    uint64_t key;
    uint32_t value;
    bool used;
} WhyMapEntry;

typedef struct {
    WhyMapEntry *entries;
    size_t mask;
    size_t len;
    /* Random, so that no file can be crafted to make its keys collide. */
    uint64_t seed;
} WhyMap;

static inline uint64_t why_hash_mix(uint64_t a, uint64_t b)
{
    const unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* One key made of two numbers. */
static inline uint64_t why_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

uint64_t why_hash_seed(void);

/* The key's value, or WHY_NONE if the key is absent. */
uint32_t why_map_get(const WhyMap *map, uint64_t key);
/* A pointer to the key's value, valid until the map next changes. A new key is added with the value
 * WHY_NONE. NULL when memory is refused. */
uint32_t *why_map_slot(WhyMemory *memory, WhyMap *map, uint64_t key);
/* Numbers keys from 0 in the order that they are first seen. WHY_NONE when memory is refused. */
uint32_t why_map_number(WhyMemory *memory, WhyMap *map, uint64_t key);
void why_map_clear(WhyMemory *memory, WhyMap *map);

/* False when memory is refused. */
static inline bool why_map_set(WhyMemory *memory, WhyMap *map, uint64_t key, uint32_t value)
{
    uint32_t *slot = why_map_slot(memory, map, key);
    if (slot)
        *slot = value;
    return slot != NULL;
}

/* Increments the key's count and returns it, so 1 for a new key. 0 when memory is refused. */
static inline uint32_t why_map_count(WhyMemory *memory, WhyMap *map, uint64_t key)
{
    uint32_t *count = why_map_slot(memory, map, key);
    return count ? (*count = *count == WHY_NONE ? 1 : *count + 1) : 0;
}

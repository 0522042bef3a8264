/* A hash table from 64-bit keys to row numbers, within a memory budget. All zeroes is empty. */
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
    /* Random, so that no file can be made to collide. */
    uint64_t seed;
} WhyMap;

static inline uint64_t why_hash_mix(uint64_t a, uint64_t b)
{
    const unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t why_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

uint64_t why_hash_seed(void);

/* WHY_NONE if absent. */
uint32_t why_map_get(const WhyMap *map, uint64_t key);
/* Where the key's value lives until the next call; WHY_NONE is stored for a new key. NULL when
 * memory is refused. */
uint32_t *why_map_slot(WhyMemory *memory, WhyMap *map, uint64_t key);
/* Numbers keys from 0 in the order that they are first seen. WHY_NONE when memory is refused. */
uint32_t why_map_number(WhyMemory *memory, WhyMap *map, uint64_t key);
void why_map_clear(WhyMemory *memory, WhyMap *map);

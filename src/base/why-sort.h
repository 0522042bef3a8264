/* Sorting and binary search.
 *
 * The sort is a stable merge sort that moves only what is out of order, since captures are nearly
 * sorted. It sorts short runs by insertion, then merges neighbouring runs of doubling length. Two
 * runs that are already in order cost one comparison. Otherwise a binary search finds where the
 * right run first belongs, only the left run's rest is copied out, and merging stops once that
 * copy is used up:
 *
 *     left run      right run
 *     1 2 3 7 8  |  5 9 10 11
 *     stay  copy    ^ stay         5 moves down, and 7 and 8 come back after it
 */
#pragma once

#include "why-memory.h"
#include "why-time.h"

#define WHY_SORT_RUN 32

/* Defines `bool name(WhyMemory *, Type *items, size_t len, const void *context)`, which is false
 * when memory is refused or its work is cancelled. `before` is a strict order, called with pointers
 * to two items and with `context`. This is a macro so that `before` is inlined. */
#define WHY_DEFINE_SORT(name, Type, before)                                                        \
    typedef Type name##_item;                                                                      \
    typedef WHY_COLUMN(name##_item) name##_spare;                                                  \
    static void name##_insert(name##_item *items, size_t len, const void *context)                 \
    {                                                                                              \
        for (size_t i = 1; i < len; i++) {                                                         \
            if (!before(&items[i], &items[i - 1], context))                                        \
                continue;                                                                          \
            const name##_item moved = items[i];                                                    \
            size_t hole = i;                                                                       \
            do {                                                                                   \
                items[hole] = items[hole - 1];                                                     \
                hole--;                                                                            \
            } while (hole > 0 && before(&moved, &items[hole - 1], context));                       \
            items[hole] = moved;                                                                   \
        }                                                                                          \
    }                                                                                              \
    static bool name##_merge(WhyMemory *memory, name##_spare *spare, name##_item *items,           \
                             size_t middle, size_t len, const void *context)                       \
    {                                                                                              \
        if (!before(&items[middle], &items[middle - 1], context))                                  \
            return true;                                                                           \
        size_t out = 0;                                                                            \
        for (size_t high = middle - 1; out < high;) {                                              \
            const size_t probe = out + (high - out) / 2;                                           \
            if (before(&items[middle], &items[probe], context))                                    \
                high = probe;                                                                      \
            else                                                                                   \
                out = probe + 1;                                                                   \
        }                                                                                          \
        const size_t displaced = middle - out;                                                     \
        if (!why_column_reserve(memory, spare, displaced))                                         \
            return false;                                                                          \
        memcpy(spare->at, items + out, displaced * sizeof(name##_item));                           \
        for (size_t left = 0, right = middle; left < displaced; out++) {                           \
            if (right < len && before(&items[right], &spare->at[left], context))                   \
                items[out] = items[right++];                                                       \
            else                                                                                   \
                items[out] = spare->at[left++];                                                    \
        }                                                                                          \
        return true;                                                                               \
    }                                                                                              \
    static bool name(WhyMemory *memory, name##_item *items, size_t len, const void *context)       \
    {                                                                                              \
        name##_spare spare = {0};                                                                  \
        bool ok = true;                                                                            \
        for (size_t at = 0; at < len && (ok = !why_memory_is_cancelled(memory));                   \
             at += WHY_SORT_RUN)                                                                   \
            name##_insert(items + at, MIN(WHY_SORT_RUN, len - at), context);                       \
        for (size_t run = WHY_SORT_RUN; ok && run < len; run *= 2)                                 \
            for (size_t at = 0; ok && at + run < len; at += 2 * run)                               \
                ok = !why_memory_is_cancelled(memory) &&                                           \
                     name##_merge(memory, &spare, items + at, run, MIN(2 * run, len - at),         \
                                  context);                                                        \
        why_memory_release(memory, spare.at);                                                      \
        return ok;                                                                                 \
    }

/* The first `index` in [low, high) for which `reached` holds, or `high`. `reached` is an expression
 * of `index` that turns true once and stays so. */
#define WHY_BISECT(index, low, high, reached)                                                      \
    ({                                                                                             \
        uint32_t bisect_low = (low);                                                               \
        uint32_t bisect_high = (high);                                                             \
        while (bisect_low < bisect_high) {                                                         \
            const uint32_t index = bisect_low + (bisect_high - bisect_low) / 2;                    \
            if (reached)                                                                           \
                bisect_high = index;                                                               \
            else                                                                                   \
                bisect_low = (index) + 1;                                                          \
        }                                                                                          \
        bisect_low;                                                                                \
    })

/* As WHY_BISECT, but faster when the answer is near `low`: it first probes in doubling strides. */
#define WHY_GALLOP(index, low, high, reached)                                                      \
    ({                                                                                             \
        uint32_t gallop_low = (low);                                                               \
        uint32_t gallop_high = (high);                                                             \
        for (uint64_t gallop_step = 1; gallop_step <= gallop_high - gallop_low;                    \
             gallop_step *= 2) {                                                                   \
            const uint32_t index = gallop_low + (uint32_t)gallop_step - 1;                         \
            if (reached) {                                                                         \
                gallop_high = index;                                                               \
                break;                                                                             \
            }                                                                                      \
            gallop_low = (index) + 1;                                                              \
        }                                                                                          \
        WHY_BISECT(index, gallop_low, gallop_high, reached);                                       \
    })

/* Defines a sort by one field, with WHY_DEFINE_SORT(). */
#define WHY_DEFINE_SORT_BY(name, Type, field)                                                      \
    static inline bool name##_before(const Type *a, const Type *b, const void *context)            \
    {                                                                                              \
        return a->field < b->field;                                                                \
    }                                                                                              \
    WHY_DEFINE_SORT(name, Type, name##_before)

/* A row number with the key to order it by. */
typedef struct {
    int64_t key;
    uint32_t row;
} WhyKeyed;

/* Writes the rows to `sorted` in the order of their keys. Releases `keyed` even when it fails. */
bool why_sort_keyed(WhyMemory *memory, WhyKeyed *keyed, size_t len, uint32_t *sorted);

typedef WHY_COLUMN(WhyRange) WhyRanges;

/* Sorts ranges by their starts. */
bool why_sort_ranges(WhyMemory *memory, WhyRanges *ranges);
bool why_sort_times(WhyMemory *memory, WhyTime *times, size_t len);

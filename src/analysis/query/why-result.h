/* Allocates and frees the results of analyses. A result is a struct whose first member, `memory`,
 * is the allocator of all its tables. Freeing the allocator frees the tables. */
#pragma once

#include "why-memory.h"

/* A zeroed result of `size` bytes, with its allocator. */
static inline void *why_result_new(size_t size)
{
    WhyMemory **result = g_atomic_rc_box_alloc0(size);
    *result = why_memory_new(0);
    return result;
}

static inline void why_result_clear(void *result)
{
    why_memory_free(*(WhyMemory **)result);
}

/* Defines the function that releases a type of result, and g_autoptr() for it. */
#define WHY_DEFINE_RESULT(Type, release)                                                           \
    G_STATIC_ASSERT(offsetof(Type, memory) == 0);                                                  \
    static inline void release(__typeof__(Type) *result)                                           \
    {                                                                                              \
        g_atomic_rc_box_release_full(result, why_result_clear);                                    \
    }                                                                                              \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, release)

/* As WHY_DEFINE_RESULT(), for a result with several owners on any threads. */
#define WHY_DEFINE_SHARED_RESULT(Type, ref, unref)                                                 \
    WHY_DEFINE_RESULT(Type, unref)                                                                 \
    static inline __typeof__(Type) *ref(__typeof__(Type) *result)                                  \
    {                                                                                              \
        return g_atomic_rc_box_acquire(result);                                                    \
    }

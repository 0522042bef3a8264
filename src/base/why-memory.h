/* The one allocator for everything whose size a capture dictates. It fails instead of aborting,
 * keeps to a budget, and owns its blocks: freeing it frees them all, so error paths need no
 * clean-up. Any thread may call it. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* No row of a table. */
#define WHY_NONE UINT32_MAX

typedef struct WhyMemory WhyMemory;

/* A budget of 0 means most of the memory that is available, shared with all others that have it. */
WhyMemory *why_memory_new(size_t budget);
/* For work that can be cancelled. From then on all is refused, which ends sorts and growth. */
WhyMemory *why_memory_new_scratch(GCancellable *cancellable);
void why_memory_set_cancellable(WhyMemory *memory, GCancellable *cancellable);
bool why_memory_is_cancelled(const WhyMemory *memory);
void why_memory_free(WhyMemory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyMemory, why_memory_free)

/* Zeroed. NULL when refused. */
void *why_memory_alloc(WhyMemory *memory, size_t count, size_t size);
/* NULL when refused, with the old block intact. Added bytes are not zeroed. */
void *why_memory_resize(WhyMemory *memory, void *block, size_t count, size_t size);
void why_memory_release(WhyMemory *memory, void *block);
/* Gives the system the pages of a part of a block that will not be read again. */
void why_memory_discard(void *start, size_t size);
#define why_memory_array(memory, Type, count)                                                      \
    ((Type *)why_memory_alloc(memory, count, sizeof(Type)))

/* Notes in a sentence which of our limits was passed. Returns false. */
bool why_memory_refuse(WhyMemory *memory, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool why_memory_refuse_rows(WhyMemory *memory);
/* Explains why work that returns only false gave up: it was cancelled, passed a limit, or else was
 * refused memory. */
void why_memory_explain_failure(WhyMemory *memory, GCancellable *cancellable, GError **error);

/* For loops: looks only now and then. */
static inline bool why_is_cancelled_at(GCancellable *cancellable, size_t step)
{
    return step % (1U << 12) == 0 && g_cancellable_is_cancelled(cancellable);
}

/* A growing array. All zeroes is an empty one. The macros are false when memory is refused. */
#define WHY_COLUMN(Type)                                                                           \
    struct {                                                                                       \
        Type *at;                                                                                  \
        size_t len;                                                                                \
        size_t capacity;                                                                           \
    }

typedef WHY_COLUMN(uint8_t) WhyBytes;
typedef WHY_COLUMN(uint32_t) WhyIndexes;

#define why_column_reserve(memory, column, extra)                                                  \
    (G_LIKELY((column)->capacity - (column)->len >= (size_t)(extra)) ||                            \
     why_column_grow(memory, &(column)->at, &(column)->capacity, (column)->len + (extra),          \
                     sizeof(__typeof__(*(column)->at))))
#define why_column_push(memory, column, ...)                                                       \
    (why_column_reserve(memory, column, 1) && ((column)->at[(column)->len++] = (__VA_ARGS__), true))
#define why_column_clear(memory, column)                                                           \
    (why_memory_release(memory, (column)->at), memset(column, 0, sizeof *(column)))

bool why_column_grow(WhyMemory *memory, void *at, size_t *capacity, size_t needed, size_t size);

static inline bool why_bytes_append(WhyMemory *memory, WhyBytes *bytes, const void *data,
                                    size_t len)
{
    if (len == 0)
        return true;
    if (!why_column_reserve(memory, bytes, len))
        return false;
    memcpy(bytes->at + bytes->len, data, len);
    bytes->len += len;
    return true;
}

/* The allocator for everything whose size a capture dictates, and the growing arrays built on it.
 *
 * Unlike g_malloc(), it refuses instead of aborting: past its budget, when the system has no more,
 * and once its work is cancelled. It keeps every block in a ring, so freeing the allocator frees
 * them all, and error paths need no clean-up. Small blocks come from malloc(). Large ones are
 * mapped, so they grow without a copy and go back to the system at once. Any thread may call it.
 *
 *     WhyMemory <-> [header|data] <-> [header|data...........] <-> back to WhyMemory
 *     used, budget          ^ what the caller gets
 */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* In place of a row number or an id: there is none, or the call that makes one failed. */
#define WHY_NONE UINT32_MAX

typedef struct WhyMemory WhyMemory;

/* `budget` is in bytes. With 0 it is most of the memory available, shared with every other
 * allocator made that way. */
WhyMemory *why_memory_new(size_t budget);
/* An allocator with the shared budget that refuses everything once `cancellable` is cancelled. */
WhyMemory *why_memory_new_scratch(GCancellable *cancellable);
/* For tables that end before their parent does, such as a reader's: freeing the child frees them
 * all, and must come before freeing the parent. It shares the parent's budget, cancellable and
 * refusal. */
WhyMemory *why_memory_new_child(WhyMemory *parent);
void why_memory_set_cancellable(WhyMemory *memory, GCancellable *cancellable);
bool why_memory_is_cancelled(const WhyMemory *memory);
void why_memory_free(WhyMemory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyMemory, why_memory_free)

/* A zeroed block, or NULL when refused. */
void *why_memory_alloc(WhyMemory *memory, size_t count, size_t size);
/* NULL when refused, with the old block intact. Added bytes are not zeroed. */
void *why_memory_resize(WhyMemory *memory, void *block, size_t count, size_t size);
void why_memory_release(WhyMemory *memory, void *block);
/* Returns to the system the whole pages within part of a block that will not be read again. */
void why_memory_discard(void *start, size_t size);
#define why_memory_array(memory, Type, count)                                                      \
    ((Type *)why_memory_alloc(memory, count, sizeof(Type)))

/* Records a message about a limit that the capture exceeded, for why_memory_explain_failure(). Only
 * the first message is kept. Both functions return false. */
bool why_memory_refuse(WhyMemory *memory, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool why_memory_refuse_rows(WhyMemory *memory);
/* Sets `error` for work that failed without setting it. The reason given is cancellation, an
 * exceeded limit, or else a lack of memory. */
void why_memory_explain_failure(WhyMemory *memory, GCancellable *cancellable, GError **error);

/* A growing array; all zeroes is an empty one. Reserving, pushing and appending may move `at`, and
 * are false when memory is refused. */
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

/* The slow path of why_column_reserve(). `at` points to the column's pointer. */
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

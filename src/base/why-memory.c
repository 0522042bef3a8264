#include "why-memory.h"

#include "why-error.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Large blocks are mapped, so that they grow without a copy and go back to the system when
 * released. AddressSanitizer only watches malloc. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define MAPPED_SIZE SIZE_MAX
#else
#define MAPPED_SIZE ((size_t)128 << 10)
#endif
#define HUGE_PAGES_SIZE ((size_t)8 << 20)
#define DOUBLING_SIZE ((size_t)1 << 20)

typedef struct Block {
    _Alignas(16) struct Block *previous;
    struct Block *next;
    size_t size;
} Block;

struct WhyMemory {
    GMutex lock;
    Block ring;
    size_t budget;
    size_t used;
};

/* The number after `key` in a kernel file, times `unit`; SIZE_MAX if there is none. */
static size_t read_kernel_figure(const char *path, const char *key, size_t unit)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return SIZE_MAX;
    const char *found = strstr(text, key);
    const size_t figure = found ? g_ascii_strtoull(found + strlen(key), NULL, 10) : 0;
    return figure ? figure * unit : SIZE_MAX;
}

WhyMemory *why_memory_new(size_t budget)
{
    if (budget == 0) {
        const size_t machine = read_kernel_figure("/proc/meminfo", "MemAvailable:", 1024);
        const size_t container = read_kernel_figure("/sys/fs/cgroup/memory.max", "", 1);
        budget = MIN(machine, container) / 10 * 9;
    }
    WhyMemory *memory = g_new0(WhyMemory, 1);
    g_mutex_init(&memory->lock);
    memory->ring.previous = memory->ring.next = &memory->ring;
    memory->budget = budget;
    return memory;
}

static void system_release(Block *block)
{
    if (block->size >= MAPPED_SIZE)
        munmap(block, block->size);
    else
        free(block);
}

static Block *system_resize(Block *old, size_t size)
{
    Block *block;
    if (old && old->size >= MAPPED_SIZE && size >= MAPPED_SIZE) {
        block = mremap(old, old->size, size, MREMAP_MAYMOVE);
        old = NULL;
    } else if (size >= MAPPED_SIZE) {
        block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    } else {
        block = calloc(1, size);
    }
    if (!block || block == MAP_FAILED)
        return NULL;
    if (size >= MAX(HUGE_PAGES_SIZE, MAPPED_SIZE))
        madvise(block, size, MADV_HUGEPAGE);
    if (old) {
        memcpy(block, old, MIN(old->size, size));
        system_release(old);
    }
    block->size = size;
    return block;
}

void why_memory_free(WhyMemory *memory)
{
    for (Block *block = memory->ring.next, *next; block != &memory->ring; block = next) {
        next = block->next;
        system_release(block);
    }
    g_mutex_clear(&memory->lock);
    g_free(memory);
}

static void unlink_block(WhyMemory *memory, const Block *block)
{
    block->previous->next = block->next;
    block->next->previous = block->previous;
    memory->used -= block->size;
}

static void link_block(WhyMemory *memory, Block *block)
{
    block->previous = &memory->ring;
    block->next = memory->ring.next;
    block->next->previous = block;
    memory->ring.next = block;
    memory->used += block->size;
}

void *why_memory_resize(WhyMemory *memory, void *block, size_t count, size_t size)
{
    size_t total;
    if (!g_size_checked_mul(&total, count, size) ||
        !g_size_checked_add(&total, total, sizeof(Block)))
        return NULL;

    Block *old = block ? (Block *)block - 1 : NULL;
    g_mutex_lock(&memory->lock);
    if (old)
        unlink_block(memory, old);
    Block *resized = total <= memory->budget - memory->used ? system_resize(old, total) : NULL;
    if (resized || old)
        link_block(memory, resized ? resized : old);
    g_mutex_unlock(&memory->lock);
    return resized ? resized + 1 : NULL;
}

void *why_memory_alloc(WhyMemory *memory, size_t count, size_t size)
{
    return why_memory_resize(memory, NULL, count, size);
}

void why_memory_release(WhyMemory *memory, void *block)
{
    if (!block)
        return;
    Block *header = (Block *)block - 1;
    g_mutex_lock(&memory->lock);
    unlink_block(memory, header);
    g_mutex_unlock(&memory->lock);
    system_release(header);
}

void why_memory_explain_failure(const WhyMemory *memory, GCancellable *cancellable, GError **error)
{
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return;
    g_autofree char *budget = g_format_size(memory->budget);
    g_set_error(error, WHY_ERROR, WHY_ERROR_NO_MEMORY,
                _("There is not enough memory for this capture (at most %s could be used)."),
                budget);
}

bool why_column_grow(WhyMemory *memory, void *at, size_t *capacity, size_t needed, size_t size)
{
    /* Rows are numbered in 32 bits; only byte buffers may be longer. */
    if (size > 1 && needed >= WHY_NONE)
        return false;
    const size_t step = *capacity * size < DOUBLING_SIZE ? MAX(*capacity, 4) : *capacity / 4;
    const size_t wanted = MAX(needed, MIN(*capacity + step, size > 1 ? WHY_NONE - 1 : SIZE_MAX));
    void *block;
    memcpy(&block, at, sizeof block);
    block = why_memory_resize(memory, block, wanted, size);
    if (!block)
        return false;
    memcpy(at, &block, sizeof block);
    *capacity = wanted;
    return true;
}

/* Implements the allocator and the growing arrays that why-memory.h explains. */
#include "why-memory.h"

#include "why-error.h"
#include "why-headroom.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Blocks of at least MAPPED_SIZE come from mmap(), so that they grow without a copy and go back to
 * the system when released. Under AddressSanitizer, which only watches malloc(), no block does. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define MAPPED_SIZE SIZE_MAX
#else
#define MAPPED_SIZE ((size_t)128 << 10)
#endif
/* Blocks from this size up ask for huge pages. */
#define HUGE_BLOCK_SIZE ((size_t)8 << 20)
/* A column doubles up to this size, and then grows by quarters. */
#define DOUBLING_SIZE ((size_t)1 << 20)
/* Up to this much is granted without working out the budget, and freed without a thread. */
#define MODEST_SIZE ((size_t)16 << 20)
#define HUGE_PAGE_SIZE ((size_t)2 << 20)
/* Memory kept out of the budget for GTK and other code that aborts when an allocation fails. */
#define RESERVE_SIZE ((size_t)192 << 20)

typedef struct Block {
    _Alignas(16) struct Block *previous;
    struct Block *next;
    size_t size;
} Block;

struct WhyMemory {
    Block ring;
    /* Points to this allocator, or for a child to its parent. Only the root's fields below are
     * used. */
    WhyMemory *root;
    GMutex lock;
    size_t used;
    /* The shared budget stays 0 until more than MODEST_SIZE is needed. */
    size_t budget;
    /* How far `used_by_all` may rise; 0 if the caller gave a budget. */
    size_t ceiling;
    GCancellable *cancellable;
    char *refusal;
};

/* The sum over all allocators, so that two loads at once do not count on the same free memory. */
static atomic_size_t used_by_all;

WhyMemory *why_memory_new(size_t budget)
{
    WhyMemory *memory = g_new0(WhyMemory, 1);
    g_mutex_init(&memory->lock);
    memory->ring.previous = memory->ring.next = &memory->ring;
    memory->budget = budget;
    memory->root = memory;
    return memory;
}

WhyMemory *why_memory_new_child(WhyMemory *parent)
{
    WhyMemory *child = why_memory_new(0);
    child->root = parent->root;
    return child;
}

WhyMemory *why_memory_new_scratch(GCancellable *cancellable)
{
    WhyMemory *memory = why_memory_new(0);
    why_memory_set_cancellable(memory, cancellable);
    return memory;
}

void why_memory_set_cancellable(WhyMemory *memory, GCancellable *cancellable)
{
    g_set_object(&memory->cancellable, cancellable);
}

bool why_memory_is_cancelled(const WhyMemory *memory)
{
    return g_cancellable_is_cancelled(memory->root->cancellable);
}

static void work_out_budget(WhyMemory *memory)
{
    if (memory->budget > 0)
        return;
    const size_t headroom = MIN(why_headroom("/"), SIZE_MAX / 2);
    const size_t usable = headroom - MAX(headroom / 10, MIN(headroom / 2, RESERVE_SIZE));
    memory->budget = MAX(memory->used + usable, MODEST_SIZE);
    memory->ceiling = used_by_all + usable;
}

static bool charge(WhyMemory *memory, size_t size)
{
    if (size > MODEST_SIZE - MIN(memory->used, MODEST_SIZE))
        work_out_budget(memory);
    if ((memory->budget > 0 && size > memory->budget - memory->used) ||
        (memory->ceiling > 0 && used_by_all + size > memory->ceiling))
        return false;
    memory->used += size;
    used_by_all += size;
    return true;
}

static void refund(WhyMemory *memory, size_t size)
{
    memory->used -= size;
    used_by_all -= size;
}

void why_memory_discard(void *start, size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t to_page_start = MIN(-(uintptr_t)start % page, size);
    madvise((char *)start + to_page_start, (size - to_page_start) / page * page, MADV_DONTNEED);
}

static void system_release(Block *block)
{
    const size_t size = block->size;
    if (size < MAPPED_SIZE) {
        free(block);
        return;
    }
    /* Unmap in chunks, since munmap() blocks every other thread that wants to map memory. */
    for (size_t done = 0; done < size; done += MODEST_SIZE)
        munmap((char *)block + done, MIN(size - done, MODEST_SIZE));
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
    if (size >= MAX(HUGE_BLOCK_SIZE, MAPPED_SIZE))
        madvise(block, size, MADV_HUGEPAGE);
    if (old) {
        memcpy(block, old, MIN(old->size, size));
        system_release(old);
    }
    block->size = size;
    return block;
}

static void free_blocks(WhyMemory *memory)
{
    while (memory->ring.next != &memory->ring)
        why_memory_release(memory, memory->ring.next + 1);
    g_mutex_clear(&memory->lock);
    g_clear_object(&memory->cancellable);
    g_free(memory->refusal);
    g_free(memory);
}

static void *free_blocks_and_heap(void *memory)
{
    free_blocks(memory);
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    return NULL;
}

void why_memory_free(WhyMemory *memory)
{
    /* Unmapping gigabytes would stall a main loop. */
    GThread *thread = memory->used > MODEST_SIZE && g_main_context_is_owner(NULL)
                          ? g_thread_try_new("why-release", free_blocks_and_heap, memory, NULL)
                          : NULL;
    if (thread)
        g_thread_unref(thread);
    else
        free_blocks(memory);
}

static void unlink_block(const Block *block)
{
    block->previous->next = block->next;
    block->next->previous = block->previous;
}

static void link_block(WhyMemory *memory, Block *block)
{
    block->previous = &memory->ring;
    block->next = memory->ring.next;
    block->next->previous = block;
    memory->ring.next = block;
}

void *why_memory_resize(WhyMemory *owner, void *block, size_t count, size_t size)
{
    WhyMemory *memory = owner->root;
    size_t total;
    if (!g_size_checked_mul(&total, count, size) || total > SIZE_MAX / 2 ||
        why_memory_is_cancelled(memory))
        return NULL;
    total += sizeof(Block);
    /* Round up to whole huge pages, or mremap() would split them when it moves the block. */
    if (total > MODEST_SIZE)
        total += -total % HUGE_PAGE_SIZE;

    Block *old = block ? (Block *)block - 1 : NULL;
    const size_t old_size = old ? old->size : 0;
    const size_t growth = total - MIN(old_size, total);
    g_mutex_lock(&memory->lock);
    const bool granted = charge(memory, growth);
    if (granted && old)
        unlink_block(old);
    g_mutex_unlock(&memory->lock);
    if (!granted)
        return NULL;

    Block *resized = system_resize(old, total);
    g_mutex_lock(&memory->lock);
    refund(memory, resized ? old_size + growth - total : growth);
    if (resized || old)
        link_block(owner, resized ? resized : old);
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
    memory = memory->root;
    g_mutex_lock(&memory->lock);
    unlink_block(header);
    refund(memory, header->size);
    g_mutex_unlock(&memory->lock);
    system_release(header);
}

bool why_memory_refuse(WhyMemory *memory, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    memory = memory->root;
    g_mutex_lock(&memory->lock);
    if (!memory->refusal)
        memory->refusal = g_strdup_vprintf(format, args);
    g_mutex_unlock(&memory->lock);
    va_end(args);
    return false;
}

bool why_memory_refuse_rows(WhyMemory *memory)
{
    return why_memory_refuse(
        memory, _("The capture has more events of one kind than the %s that Whylate can hold."),
        why_text_count(WHY_NONE - 1).text);
}

void why_memory_explain_failure(WhyMemory *memory, GCancellable *cancellable, GError **error)
{
    memory = memory->root;
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return;
    if (memory->refusal) {
        g_set_error_literal(error, WHY_ERROR, WHY_ERROR_PAST_LIMIT, memory->refusal);
        return;
    }
    work_out_budget(memory);
    g_autofree char *budget = g_format_size(memory->budget);
    g_set_error(error, WHY_ERROR, WHY_ERROR_NO_MEMORY,
                _("There is not enough memory for this capture (at most %s could be used)."),
                budget);
}

bool why_column_grow(WhyMemory *memory, void *at, size_t *capacity, size_t needed, size_t size)
{
    /* Rows are numbered in 32 bits; only byte buffers may be longer. */
    if (size > 1 && needed >= WHY_NONE)
        return why_memory_refuse_rows(memory);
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

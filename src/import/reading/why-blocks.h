/* Reads a text stream on all cores. Each thread in turn takes a block, parses it beside the others,
 * and commits it in file order. So reading, decompressing, parsing and building all overlap, and
 * a block stays in one core's cache throughout. */
#pragma once

#include "why-memory.h"
#include "why-stream.h"

typedef struct {
    WhyBytes text;
    /* Whether it begins where `find_cut` chose to cut. */
    bool aligned;
    bool last;
} WhyBlock;

/* Each returns false, or NULL, when memory is refused. */
typedef struct {
    void *(*new_worker)(void *reader);
    void (*free_worker)(void *worker);
    /* Sets `cut` to a likely start of a record near the end; what follows goes to the next block.
     * Leaves it alone if there is none. */
    bool (*find_cut)(void *worker, WhyBytes *text, size_t *cut);
    /* Runs on many blocks at once. */
    bool (*parse)(void *worker, WhyBlock *block);
    /* Runs on one block at a time, in order. */
    bool (*commit)(void *reader, void *worker, WhyBlock *block);
} WhyBlockReader;

/* False when cancelled or refused memory. */
bool why_blocks_read(const WhyBlockReader *class, void *reader, WhyStream *stream,
                     size_t block_size, WhyMemory *memory, GCancellable *cancellable);

/* Reads a text stream on all cores, a block at a time.
 *
 * Each thread loops: it reads the next block under a lock, parses it beside the other threads, and
 * commits it to the builder once all earlier blocks are committed. So decompressing, parsing and
 * building overlap, the builder sees the file's order, and a block stays in one core's cache.
 *
 *     thread 1   read 0 | parse 0      | commit 0 | read 2   | parse 2
 *     thread 2          | read 1 | parse 1   wait | commit 1 | read 3
 *
 * A block is cut where a record seems to start, and the bytes after the cut begin the next block.
 * That is only a guess, so `commit` must cope with a record that spans blocks. */
#pragma once

#include "why-stream.h"

typedef struct {
    WhyBytes text;
    /* The block begins at a cut that `find_cut` chose. */
    bool aligned;
    bool last;
} WhyBlock;

/* `reader` is shared, and each thread has a `parser` of its own. A function returns false, or NULL,
 * when memory is refused. */
typedef struct {
    void *(*new_parser)(void *reader);
    void (*free_parser)(void *parser);
    /* Sets `cut` to a likely start of a record near the end; what follows goes to the next block.
     * Leaves it alone if there is none. */
    bool (*find_cut)(void *parser, WhyBytes *text, size_t *cut);
    /* Runs on many blocks at once. */
    bool (*parse)(void *parser, WhyBlock *block);
    /* Runs on one block at a time, in order. */
    bool (*commit)(void *reader, void *parser, WhyBlock *block);
} WhyBlockReader;

/* False when cancelled or refused memory. */
bool why_blocks_read(const WhyBlockReader *class, void *reader, WhyStream *stream,
                     size_t block_size, WhyMemory *memory, GCancellable *cancellable);

/* One layer of a stream: the file, a decompressor, an archive or a text's encoding. */
#pragma once

#include "why-stream.h"

#define WHY_LAYER_INPUT_SIZE ((size_t)256 << 10)

typedef struct WhyLayer WhyLayer;

/* The base struct. Each kind of layer has it as its first field, and is allocated by g_new0(). */
struct WhyLayer {
    /* Gives any number of bytes up to `size`, and 0 at the end. */
    size_t (*read)(WhyLayer *layer, uint8_t *buffer, size_t size);
    /* NULL except for archives. */
    bool (*next_member)(WhyLayer *layer);
    void (*clear)(WhyLayer *layer);
    WhyStream *stream;
    WhyLayer *below;
    unsigned layers_below;
    /* For an archive, the name of its current member. */
    char *member;
    /* How many bytes the layer has produced, and the most by which that ever exceeded its input. */
    uint64_t made;
    uint64_t growth;
    /* Bytes that were peeked at and are still to be read. */
    uint8_t head[WHY_STREAM_HEAD_SIZE];
    size_t head_len;
    size_t head_used;
    bool peeked;
    /* Once this is set, `read` is not called again. `read` may set it too. */
    bool ended;
    /* What why_layer_alloc() has given out, and the size last asked of it. */
    WhyMemory *memory;
    size_t last_request;
};

/* Gives fewer than `size` bytes only at the end. */
size_t why_layer_read(WhyLayer *layer, uint8_t *buffer, size_t size);
/* Counts a layer's output against the limit on expansion. False once the stream must end. */
bool why_layer_count(WhyLayer *layer, uint64_t made);
/* Remembers the first damage. `reason` may be NULL; for an obstacle it is whole sentences. */
void why_layer_report(WhyLayer *layer, WhyDamageKind kind, uint64_t offset, const char *reason);

/* An allocator for a decompression library, so that its window counts against the memory limit.
 * Blocks that the library does not release are freed with the layer. */
void *why_layer_alloc(void *layer, size_t size);
void why_layer_release(void *layer, void *block);
/* Reports as an obstacle that why_layer_alloc() was refused. */
void why_layer_report_no_memory(WhyLayer *layer, uint64_t offset);

WhyLayer *why_gzip_layer_new(void);
WhyLayer *why_zstd_layer_new(void);
WhyLayer *why_xz_layer_new(void);
WhyLayer *why_archive_layer_new(void);
WhyLayer *why_utf16_layer_new(void);

/* One step of a stream: the file, a decompressor, an archive or a text's encoding. Private to
 * base. */
#pragma once

#include "why-stream.h"

#define WHY_LAYER_INPUT_SIZE ((size_t)256 << 10)

typedef struct WhyLayer WhyLayer;

typedef struct {
    /* Any number of bytes; 0 at the end. */
    size_t (*read)(WhyLayer *layer, uint8_t *buffer, size_t size);
    /* Archives only. */
    bool (*next_member)(WhyLayer *layer);
    void (*clear)(WhyLayer *layer);
} WhyLayerClass;

/* The first member of each kind of layer, which is allocated with g_new0(). */
struct WhyLayer {
    const WhyLayerClass *class;
    WhyStream *stream;
    WhyLayer *below;
    char *member;
    /* The bytes that it has made, and the most by which they ever exceeded those from below. */
    uint64_t made;
    uint64_t growth;
    /* Bytes that were peeked at and are still to be read. */
    uint8_t head[WHY_STREAM_HEAD_SIZE];
    size_t head_len;
    size_t head_used;
    bool peeked;
    bool ended;
};

size_t why_layer_read(WhyLayer *layer, uint8_t *buffer, size_t size);
/* For bytes that a layer makes and passes over. False once the stream must end. */
bool why_layer_count(WhyLayer *layer, uint64_t made);
/* `reason` may be NULL. For WHY_DAMAGE_OBSTACLE it is in whole sentences. */
void why_layer_report(WhyLayer *layer, WhyDamage damage, uint64_t offset, const char *reason);
/* Reports the obstacle that a decompressor was refused `size` bytes. */
void why_layer_report_no_memory(WhyLayer *layer, uint64_t offset, uint64_t size);

WhyLayer *why_gzip_layer_new(void);
WhyLayer *why_zstd_layer_new(void);
WhyLayer *why_xz_layer_new(void);
WhyLayer *why_archive_layer_new(void);
WhyLayer *why_utf16_layer_new(void);

/* One step of a stream: the file, a decompressor or an archive. Private to base. */
#pragma once

#include "why-stream.h"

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
    /* Bytes that were peeked at and are still to be read. */
    uint8_t head[WHY_STREAM_HEAD_SIZE];
    size_t head_len;
    size_t head_used;
    bool peeked;
    bool ended;
};

size_t why_layer_read(WhyLayer *layer, uint8_t *buffer, size_t size);
/* `reason` may be NULL. */
void why_layer_report(WhyLayer *layer, WhyDamage damage, uint64_t offset, const char *reason);

WhyLayer *why_gzip_layer_new(void);
WhyLayer *why_archive_layer_new(void);

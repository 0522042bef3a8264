/* The bytes of a capture, with compression, archives and UTF-16 peeled off.
 *
 * A stream is a stack of layers, each reading from the one below. Peeking looks at the top layer's
 * first bytes, and pushes a layer for as long as they are a known wrapper's. Moving to an archive's
 * next member pops the layers above that archive. For a .json.gz inside a .tar.zst:
 *
 *     file -> zstd -> tar -> gzip -> why_stream_read()
 *                      ^ why_stream_next_member() drops gzip, and moves tar on
 *
 * Reading never fails. Damage ends the stream and is remembered, so what came before it is kept. */
#pragma once

#include "why-memory.h"

typedef struct WhyStream WhyStream;

/* How far a load has come. The loading thread writes it, and another polls it. */
typedef struct {
    _Atomic uint64_t bytes_read;
    /* 0 if unknown. */
    _Atomic uint64_t bytes_total;
} WhyProgress;

typedef enum {
    WHY_DAMAGE_NONE,
    WHY_DAMAGE_CUT,
    WHY_DAMAGE_CHECKSUM,
    WHY_DAMAGE_CORRUPT,
    WHY_DAMAGE_READ_ERROR,
    /* The bytes may be sound, but unpacking them takes a password, say, or more memory. */
    WHY_DAMAGE_OBSTACLE,
} WhyDamageKind;

typedef struct {
    WhyDamageKind kind;
    /* The position and any reason, as text for the import report: "byte 512 (reason)". */
    char *place;
    /* May be NULL. For an obstacle: what is in the way and what to do, in sentences. */
    char *reason;
    /* The damage is confined to the archive's current member, so the others can still be read. */
    bool is_in_member;
} WhyDamage;

#define WHY_STREAM_HEAD_SIZE 4096

/* `progress` and `cancellable` may be NULL. */
WhyStream *why_stream_new(GInputStream *input, WhyProgress *progress, GCancellable *cancellable);
void why_stream_free(WhyStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyStream, why_stream_free)

/* Returns up to WHY_STREAM_HEAD_SIZE first bytes without consuming them. Call this before any read,
 * since peeking is what sets up the layers. */
const uint8_t *why_stream_peek(WhyStream *stream, size_t *len);
/* At least `size` first bytes, or all there are, without consuming them. A reader may take the
 * column over and leave it empty. NULL when cancelled or refused `memory`, which must outlive the
 * stream. */
WhyBytes *why_stream_look_ahead(WhyStream *stream, WhyMemory *memory, size_t size);
/* Gives fewer than `size` bytes only at the end. */
size_t why_stream_read(WhyStream *stream, void *buffer, size_t size);

/* For a reader that does most of its work after reading. Between these two calls only a quarter of
 * the bytes read count as progress. The second returns the rest, for the reader to add later. */
void why_stream_hold_progress(WhyStream *stream);
uint64_t why_stream_take_held_progress(WhyStream *stream);

/* The name of the archive member being read, or NULL outside archives. */
const char *why_stream_get_member(const WhyStream *stream);
/* Moves on to the archive's next file. False if there is none. */
bool why_stream_next_member(WhyStream *stream);
/* Counts bytes that a reader unpacks itself against the limit on expansion. False once that limit
 * is passed, or the load is cancelled. */
bool why_stream_count_unpacked(WhyStream *stream, uint64_t unpacked);
/* The number of bytes read from the file, plus those that unpacking added. */
uint64_t why_stream_get_volume(const WhyStream *stream);
/* False, with an error, if the stream was ended for passing the limit on expansion. */
bool why_stream_check_expansion(const WhyStream *stream, GError **error);
/* The first damage met, or NULL. */
const WhyDamage *why_stream_find_damage(const WhyStream *stream);
void why_stream_forget_damage(WhyStream *stream);

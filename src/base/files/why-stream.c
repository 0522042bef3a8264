/* Implements why-stream.h: the stack of layers, look-ahead, and the limit on expansion. */
#include "why-stream-private.h"

#include "why-error.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Enough for a .json.gz in a .tar.gz in a zip. It stops an archive that contains itself. */
#define MAX_LAYERS 8
/* The guard against decompression bombs: unpacking may add this many bytes, plus MAX_EXPANSION
 * times the bytes read. Real captures expand by 10 to 100 times. */
#define UNPACKED_FREELY ((uint64_t)1 << 30)
#define MAX_EXPANSION 500
#define HELD_PROGRESS_DIVISOR 4
#define LOOK_AHEAD_CHUNK ((size_t)1 << 20)

struct WhyStream {
    WhyLayer *top;
    GInputStream *input;
    WhyProgress *progress;
    GCancellable *cancellable;
    uint64_t offset;
    uint64_t unpacked;
    bool is_bomb;
    bool holds_progress;
    uint64_t held_progress;
    WhyDamage damage;
    WhyMemory *ahead_memory;
    WhyBytes ahead;
    size_t ahead_used;
};

static size_t read_file(WhyLayer *layer, uint8_t *buffer, size_t size)
{
    WhyStream *stream = layer->stream;
    g_autoptr(GError) error = NULL;
    const gssize len =
        g_input_stream_read(stream->input, buffer, size, stream->cancellable, &error);
    if (len < 0) {
        why_layer_report(layer, WHY_DAMAGE_READ_ERROR, stream->offset, error->message);
        return 0;
    }
    stream->offset += len;
    if (stream->progress) {
        const uint64_t counted = stream->holds_progress ? len / HELD_PROGRESS_DIVISOR : len;
        stream->progress->bytes_read += counted;
        stream->held_progress += len - counted;
    }
    return len;
}

bool why_stream_count_unpacked(WhyStream *stream, uint64_t unpacked)
{
    stream->unpacked += unpacked;
    stream->is_bomb |= stream->unpacked > UNPACKED_FREELY + MAX_EXPANSION * stream->offset;
    return !stream->is_bomb && !g_cancellable_is_cancelled(stream->cancellable);
}

bool why_layer_count(WhyLayer *layer, uint64_t made)
{
    layer->made += made;
    if (!layer->below)
        return true;
    const uint64_t counted = layer->below->made + layer->growth;
    const uint64_t added = layer->made - MIN(counted, layer->made);
    layer->growth += added;
    return why_stream_count_unpacked(layer->stream, added);
}

size_t why_layer_read(WhyLayer *layer, uint8_t *buffer, size_t size)
{
    size_t done = MIN(size, layer->head_len - layer->head_used);
    memcpy(buffer, layer->head + layer->head_used, done);
    layer->head_used += done;
    while (done < size && !layer->ended) {
        const size_t len = layer->read(layer, buffer + done, size - done);
        layer->ended |= len == 0 || !why_layer_count(layer, len);
        done += len;
    }
    return done;
}

static const WhyLayer *find_archive(const WhyStream *stream)
{
    const WhyLayer *layer = stream->top;
    while (layer && !layer->member)
        layer = layer->below;
    return layer;
}

void why_layer_report(WhyLayer *layer, WhyDamageKind kind, uint64_t offset, const char *reason)
{
    WhyDamage *damage = &layer->stream->damage;
    if (damage->kind != WHY_DAMAGE_NONE)
        return;
    damage->kind = kind;
    damage->place = reason ? g_strdup_printf(_("byte %s (%s)"), why_text_count(offset).text, reason)
                           : g_strdup_printf(_("byte %s"), why_text_count(offset).text);
    damage->reason = g_strdup(reason);
    const WhyLayer *archive = find_archive(layer->stream);
    damage->is_in_member = layer == archive
                               ? kind == WHY_DAMAGE_OBSTACLE
                               : archive && layer->layers_below > archive->layers_below;
}

void *why_layer_alloc(void *data, size_t size)
{
    WhyLayer *layer = data;
    if (!layer->memory)
        layer->memory = why_memory_new(0);
    layer->last_request = size;
    return why_memory_alloc(layer->memory, size, 1);
}

void why_layer_release(void *layer, void *block)
{
    why_memory_release(((WhyLayer *)layer)->memory, block);
}

void why_layer_report_no_memory(WhyLayer *layer, uint64_t offset)
{
    g_autofree char *needed = g_format_size(layer->last_request);
    g_autofree char *reason = g_strdup_printf(
        _("Unpacking the file takes %s of memory, and less is available. Unpack it on a machine "
          "with more and open the result."),
        needed);
    why_layer_report(layer, WHY_DAMAGE_OBSTACLE, offset, reason);
}

static void pop_layer(WhyStream *stream)
{
    WhyLayer *layer = stream->top;
    stream->top = layer->below;
    if (layer->clear)
        layer->clear(layer);
    g_clear_pointer(&layer->memory, why_memory_free);
    g_free(layer->member);
    g_free(layer);
}

WhyStream *why_stream_new(GInputStream *input, WhyProgress *progress, GCancellable *cancellable)
{
    WhyStream *stream = g_new0(WhyStream, 1);
    stream->input = g_object_ref(input);
    stream->progress = progress;
    stream->cancellable = cancellable;
    stream->top = g_new0(WhyLayer, 1);
    stream->top->read = read_file;
    stream->top->stream = stream;
    return stream;
}

static void forget_ahead(WhyStream *stream)
{
    why_column_clear(stream->ahead_memory, &stream->ahead);
    stream->ahead_used = 0;
}

void why_stream_free(WhyStream *stream)
{
    forget_ahead(stream);
    while (stream->top)
        pop_layer(stream);
    g_object_unref(stream->input);
    why_stream_forget_damage(stream);
    g_free(stream);
}

static WhyLayer *new_layer_for(const WhyLayer *below)
{
    static const struct {
        const char *magic;
        WhyLayer *(*new_layer)(void);
    } wrappers[] = {
        {"\x1f\x8b", why_gzip_layer_new},
        {"\x28\xb5\x2f\xfd", why_zstd_layer_new},
        /* A skippable zstd frame, with which pzstd begins. */
        {"\x50\x2a\x4d\x18", why_zstd_layer_new},
        {"\3757zXZ", why_xz_layer_new},
        {"PK\3\4", why_archive_layer_new},
        {"\xff\xfe", why_utf16_layer_new},
        {"\xfe\xff", why_utf16_layer_new},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        const size_t len = strlen(wrappers[i].magic);
        if (below->head_len >= len && memcmp(below->head, wrappers[i].magic, len) == 0)
            return wrappers[i].new_layer();
    }
    /* Any text could have "ustar" at this offset, but only tar has NUL padding before it. */
    const size_t tar_magic_offset = 257;
    if (below->head_len > tar_magic_offset + 5 &&
        memcmp(below->head + tar_magic_offset, "ustar", 5) == 0 &&
        memchr(below->head, '\0', tar_magic_offset))
        return why_archive_layer_new();
    return NULL;
}

const uint8_t *why_stream_peek(WhyStream *stream, size_t *len)
{
    while (!stream->top->peeked) {
        WhyLayer *top = stream->top;
        top->head_len = why_layer_read(top, top->head, sizeof top->head);
        top->peeked = true;
        WhyLayer *layer = top->layers_below + 1 < MAX_LAYERS ? new_layer_for(top) : NULL;
        if (!layer)
            break;
        layer->stream = stream;
        layer->below = top;
        layer->layers_below = top->layers_below + 1;
        stream->top = layer;
    }
    *len = stream->top->head_len;
    return stream->top->head;
}

WhyBytes *why_stream_look_ahead(WhyStream *stream, WhyMemory *memory, size_t size)
{
    WhyBytes *ahead = &stream->ahead;
    stream->ahead_memory = memory;
    while (ahead->len < size) {
        const size_t wanted = MIN(size - ahead->len, LOOK_AHEAD_CHUNK);
        if (g_cancellable_is_cancelled(stream->cancellable) ||
            !why_column_reserve(memory, ahead, wanted))
            return NULL;
        const size_t len = why_layer_read(stream->top, ahead->at + ahead->len, wanted);
        ahead->len += len;
        if (len < wanted)
            break;
    }
    return ahead;
}

size_t why_stream_read(WhyStream *stream, void *buffer, size_t size)
{
    const size_t buffered = MIN(size, stream->ahead.len - stream->ahead_used);
    if (buffered > 0)
        memcpy(buffer, stream->ahead.at + stream->ahead_used, buffered);
    stream->ahead_used += buffered;
    if (stream->ahead_used == stream->ahead.len)
        forget_ahead(stream);
    return buffered + why_layer_read(stream->top, (uint8_t *)buffer + buffered, size - buffered);
}

void why_stream_hold_progress(WhyStream *stream)
{
    stream->holds_progress = true;
    stream->held_progress = 0;
}

uint64_t why_stream_take_held_progress(WhyStream *stream)
{
    stream->holds_progress = false;
    return stream->held_progress;
}

const char *why_stream_get_member(const WhyStream *stream)
{
    const WhyLayer *archive = find_archive(stream);
    return archive ? archive->member : NULL;
}

bool why_stream_next_member(WhyStream *stream)
{
    if (!why_stream_get_member(stream) || !why_stream_count_unpacked(stream, 0))
        return false;
    forget_ahead(stream);
    stream->damage.is_in_member = false;
    for (; stream->top->below; pop_layer(stream)) {
        WhyLayer *top = stream->top;
        if (top->member && top->next_member(top)) {
            top->head_len = top->head_used = 0;
            top->peeked = top->ended = false;
            return true;
        }
        /* An archive ends before its wrapper does, and the wrapper's checksum comes last. */
        uint8_t padding[WHY_STREAM_HEAD_SIZE];
        while (top->member && why_layer_read(top->below, padding, sizeof padding) > 0)
            continue;
    }
    return false;
}

uint64_t why_stream_get_volume(const WhyStream *stream)
{
    return stream->offset + stream->unpacked;
}

bool why_stream_check_expansion(const WhyStream *stream, GError **error)
{
    if (!stream->is_bomb)
        return true;
    g_autofree char *packed = g_format_size(stream->offset);
    g_autofree char *unpacked = g_format_size(why_stream_get_volume(stream));
    g_set_error(error, WHY_ERROR, WHY_ERROR_PAST_LIMIT,
                _("The first %s of the file unpack to %s, which is far more than a capture would. "
                  "If you trust it, unpack it first."),
                packed, unpacked);
    return false;
}

const WhyDamage *why_stream_find_damage(const WhyStream *stream)
{
    return stream->damage.kind == WHY_DAMAGE_NONE ? NULL : &stream->damage;
}

void why_stream_forget_damage(WhyStream *stream)
{
    g_free(stream->damage.place);
    g_free(stream->damage.reason);
    stream->damage = (WhyDamage){0};
}

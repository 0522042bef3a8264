/* Implements the walk over one stream that why-utrace-walk.h explains. */
#include "why-utrace-walk.h"

/* A walker's `window` holds the unpacked bytes. Bytes already visited are dropped from it when no
 * unread bytes follow, or when there are more than this many. */
#define MAX_SPENT_BYTES 65536

enum { RECORD_HEADER_SIZE = 4, BLOCK_HEADER_SIZE = 4, SERIAL_SIZE = 3 };
enum { UID_BLOCK = 1, UID_END_OF_BLOCKS = 3 };
enum { FIRST_PROTOCOL_WITHOUT_DELTAS = 7 };

static const WhyUtraceMarker markers_with_deltas[WHY_UTRACE_FIRST_UID] = {
    [4] = {1, true, WHY_MARKER_UNTIMED},
    [5] = {1, false, WHY_MARKER_UNTIMED},
    [8] = {8, true, WHY_MARKER_SINCE_PREVIOUS},
    [12] = {8, false, WHY_MARKER_SINCE_PREVIOUS},
};

static const WhyUtraceMarker markers_without_deltas[WHY_UTRACE_FIRST_UID] = {
    [4] = {1, true, WHY_MARKER_UNTIMED},     [5] = {1, false, WHY_MARKER_UNTIMED},
    [6] = {9, true, WHY_MARKER_ABSOLUTE},    [7] = {9, false, WHY_MARKER_ABSOLUTE},
    [8] = {8, true, WHY_MARKER_SINCE_START}, [9] = {8, false, WHY_MARKER_SINCE_START},
};

/* A part of a string or an array. Offsets are into the window, which moves as it grows. */
typedef struct {
    size_t offset;
    uint32_t len;
    uint32_t field;
    /* The same event's previous block, or WHY_NONE. */
    uint32_t previous;
} ArrayBlock;

/* An event or a marker that is held until the outermost event is whole. */
typedef struct {
    /* NULL for a marker. */
    const WhyUtraceType *type;
    const WhyUtraceMarker *marker;
    size_t offset;
    uint32_t packet;
    uint32_t serial;
    uint32_t last_block;
    /* The event among whose blocks this item lies, or WHY_NONE. */
    uint32_t outer;
    bool awaits_blocks;
} Item;

typedef struct {
    WhyUtraceFile *file;
    WhyMemory *memory;
    const WhyUtraceTypes *types;
    const WhyUtraceMarker *markers;
    const WhyUtraceVisitor *visitor;
    void *data;
    uint32_t stream;
    uint32_t next_packet;
    WhyBytes window;
    size_t position;
    WHY_COLUMN(Item) items;
    WHY_COLUMN(ArrayBlock) blocks;
    WhyBytes joined;
    /* The innermost item that awaits blocks, or WHY_NONE. */
    uint32_t open;
    bool just_entered;
    WhyUtraceWalked result;
} Walker;

static bool stop(Walker *walker, WhyUtraceWalkEnd end)
{
    walker->result.end = end;
    return false;
}

static void count_skipped(Walker *walker)
{
    if (walker->result.skipped.count++ == 0)
        walker->result.skipped.packet = walker->result.last_packet;
}

static bool unpack_next(Walker *walker)
{
    if (walker->next_packet == WHY_NONE) {
        const bool whole = walker->position == walker->window.len && walker->open == WHY_NONE;
        return stop(walker, whole ? WHY_WALK_WHOLE : WHY_WALK_CUT);
    }
    const WhyUtracePacket *packet = &walker->file->packets.at[walker->next_packet];
    walker->result.last_packet = walker->next_packet;
    walker->next_packet = packet->next;
    if (walker->visitor->progress)
        walker->visitor->progress(walker->data, packet->size);
    if (why_memory_is_cancelled(walker->memory) ||
        !why_column_reserve(walker->memory, &walker->window, packet->payload_size + 1))
        return stop(walker, WHY_WALK_STOPPED);
    if (!why_utrace_unpack(walker->file, packet, walker->window.at + walker->window.len))
        return stop(walker, WHY_WALK_CORRUPT_PACKET);
    walker->window.len += packet->payload_size;
    return true;
}

/* Unpacks packets until the window has `len` unread bytes. False if the walk has to stop. */
static inline bool have(Walker *walker, size_t len)
{
    while (G_UNLIKELY(walker->window.len - walker->position < len))
        if (!unpack_next(walker))
            return false;
    return true;
}

static inline uint32_t peek(const Walker *walker, size_t offset, size_t size)
{
    return (uint32_t)why_load_le(walker->window.at + walker->position + offset, size);
}

static inline bool hold(Walker *walker, Item item)
{
    item.last_block = WHY_NONE;
    item.outer = walker->open;
    if (!why_column_push(walker->memory, &walker->items, item))
        return stop(walker, WHY_WALK_STOPPED);
    if (item.awaits_blocks)
        walker->open = (uint32_t)walker->items.len - 1;
    return true;
}

static void end_blocks(Walker *walker)
{
    Item *item = &walker->items.at[walker->open];
    item->awaits_blocks = false;
    walker->open = item->outer;
}

static inline uint32_t block_len(uint32_t header)
{
    return header >> 13;
}

/* The caller has checked that the whole block is in the window. */
static inline bool add_block(Walker *walker, uint32_t header)
{
    Item *item = &walker->items.at[walker->open];
    const ArrayBlock block = {walker->position + BLOCK_HEADER_SIZE, block_len(header),
                              header >> 8 & (WHY_UTRACE_MAX_ARRAYS - 1), item->last_block};
    item->last_block = (uint32_t)walker->blocks.len;
    walker->position = block.offset + block.len;
    return why_column_push(walker->memory, &walker->blocks, block) ||
           stop(walker, WHY_WALK_STOPPED);
}

/* Thread streams */

static bool read_block(Walker *walker)
{
    if (!have(walker, BLOCK_HEADER_SIZE))
        return false;
    const uint32_t header = peek(walker, 0, BLOCK_HEADER_SIZE);
    if (!have(walker, BLOCK_HEADER_SIZE + block_len(header)))
        return false;
    if (walker->open != WHY_NONE)
        return add_block(walker, header);
    /* A late recording can begin inside an event. Skip the block; the end byte reports the loss. */
    walker->position += BLOCK_HEADER_SIZE + block_len(header);
    return true;
}

static bool read_declared(Walker *walker, const WhyUtraceType *type, size_t uid_size)
{
    const uint32_t packet = walker->result.last_packet;
    const bool has_serial = !(type->flags & WHY_TYPE_NO_SERIAL);
    const size_t header_size = uid_size + (has_serial ? SERIAL_SIZE : 0);
    if (!have(walker, header_size + type->fixed_size))
        return false;
    const Item item = {.type = type,
                       .offset = walker->position + header_size,
                       .packet = packet,
                       .serial = has_serial ? peek(walker, uid_size, SERIAL_SIZE) : WHY_NONE,
                       .awaits_blocks = type->flags & WHY_TYPE_HAS_ARRAYS};
    if (has_serial)
        walker->file->packets.at[packet].serial = item.serial;
    walker->position = item.offset + type->fixed_size;
    return hold(walker, item);
}

static bool read_item(Walker *walker)
{
    if (!have(walker, 1))
        return false;
    const size_t uid_size = 1 + (peek(walker, 0, 1) & 1);
    if (!have(walker, uid_size))
        return false;
    const uint32_t uid = (uid_size == 1 ? peek(walker, 0, 1) : peek(walker, 0, 2)) >> 1;
    const WhyUtraceType *type = why_utrace_type(walker->types, uid);
    if (type)
        return read_declared(walker, type, uid_size);

    const bool built_in = uid_size == 1 && uid < WHY_UTRACE_FIRST_UID;
    if (built_in && uid == UID_BLOCK)
        return read_block(walker);
    if (built_in && uid == UID_END_OF_BLOCKS) {
        if (walker->open == WHY_NONE)
            count_skipped(walker);
        else
            end_blocks(walker);
        walker->position++;
        return true;
    }
    if (!built_in || walker->markers[uid].size == 0) {
        walker->result.uid = uid;
        return stop(walker, WHY_WALK_UNDECLARED);
    }
    const Item item = {.marker = &walker->markers[uid], .offset = walker->position + 1};
    if (!have(walker, item.marker->size))
        return false;
    walker->position += item.marker->size;
    return hold(walker, item);
}

/* The first two streams, whose records carry their size */

static bool read_important(Walker *walker, const WhyUtraceType *type, size_t end)
{
    if (!hold(walker, (Item){.type = type,
                             .offset = walker->position,
                             .packet = walker->result.last_packet,
                             .serial = WHY_NONE,
                             .awaits_blocks = true}))
        return false;
    walker->position += type->fixed_size;
    while (type->flags & WHY_TYPE_HAS_ARRAYS && walker->position < end &&
           peek(walker, 0, 1) != UID_END_OF_BLOCKS) {
        const size_t left = end - walker->position;
        const uint32_t header = left >= BLOCK_HEADER_SIZE ? peek(walker, 0, BLOCK_HEADER_SIZE) : 0;
        if ((header & 0xff) != UID_BLOCK || block_len(header) > left - BLOCK_HEADER_SIZE) {
            count_skipped(walker);
            break;
        }
        if (!add_block(walker, header))
            return false;
    }
    end_blocks(walker);
    return true;
}

static bool read_record(Walker *walker)
{
    if (!have(walker, RECORD_HEADER_SIZE))
        return false;
    const uint32_t uid = peek(walker, 0, 2);
    const size_t size = peek(walker, 2, 2);
    if (!have(walker, RECORD_HEADER_SIZE + size))
        return false;
    walker->position += RECORD_HEADER_SIZE;
    const size_t end = walker->position + size;
    const WhyUtraceType *type = why_utrace_type(walker->types, uid);
    const WhyUtraceBytes record = {walker->window.at + walker->position, size};
    const WhyUtraceVisitor *visitor = walker->visitor;
    bool ok = true;
    if (visitor->declaration && uid == 0)
        ok = visitor->declaration(walker->data, record, walker->stream, walker->result.last_packet);
    else if (visitor->event && type && type->fixed_size <= size)
        ok = read_important(walker, type, end);
    else
        count_skipped(walker);
    walker->position = end;
    return ok || stop(walker, WHY_WALK_STOPPED);
}

/* Visiting */

/* Copies each array's blocks together, last first. `event->arrays` already has the lengths. */
static bool join_blocks(Walker *walker, const Item *item, size_t total, WhyUtraceEvent *event)
{
    size_t ends[WHY_UTRACE_MAX_ARRAYS] = {0};
    if (!why_column_reserve(walker->memory, &walker->joined, total + 1))
        return false;
    for (size_t field = 0, used = 0; field < WHY_UTRACE_MAX_ARRAYS; field++) {
        if (event->present >> field & 1) {
            event->arrays[field].at = walker->joined.at + used;
            ends[field] = used += event->arrays[field].len;
        }
    }
    for (uint32_t at = item->last_block; at != WHY_NONE; at = walker->blocks.at[at].previous) {
        const ArrayBlock *block = &walker->blocks.at[at];
        ends[block->field] -= block->len;
        memcpy(walker->joined.at + ends[block->field], walker->window.at + block->offset,
               block->len);
    }
    return true;
}

static bool visit_event(Walker *walker, const Item *item)
{
    /* Not zeroed, as most events use one of its 32 arrays or none. */
    WhyUtraceEvent event;
    event.type = item->type;
    event.fixed = walker->window.at + item->offset;
    event.stream = walker->stream;
    event.packet = item->packet;
    event.serial = item->serial;
    event.names_scope = walker->just_entered;
    event.present = 0;
    walker->just_entered = false;

    size_t total = 0;
    bool split = false;
    for (uint32_t at = item->last_block; at != WHY_NONE; at = walker->blocks.at[at].previous) {
        const ArrayBlock *block = &walker->blocks.at[at];
        const bool seen = event.present >> block->field & 1;
        event.arrays[block->field] =
            (WhyUtraceBytes){walker->window.at + block->offset,
                             block->len + (seen ? event.arrays[block->field].len : 0)};
        event.present |= 1U << block->field;
        total += block->len;
        split |= seen;
    }
    return (!split || join_blocks(walker, item, total, &event)) &&
           walker->visitor->event(walker->data, &event);
}

static bool visit_marker(Walker *walker, const Item *item)
{
    walker->just_entered = item->marker->enters;
    const uint64_t cycles = why_load_le(walker->window.at + item->offset, item->marker->size - 1U);
    return !walker->visitor->marker ||
           walker->visitor->marker(walker->data, walker->stream, item->marker, cycles);
}

/* Passes over events that still await blocks, as they do where a stream breaks off. */
static bool visit_items(Walker *walker)
{
    for (size_t i = 0; i < walker->items.len; i++) {
        const Item *item = &walker->items.at[i];
        if (item->awaits_blocks)
            walker->just_entered = false;
        else if (!(item->type ? visit_event(walker, item) : visit_marker(walker, item)))
            return stop(walker, WHY_WALK_STOPPED);
    }
    walker->items.len = walker->blocks.len = 0;

    WhyBytes *window = &walker->window;
    if (window->at && (walker->position == window->len || walker->position > MAX_SPENT_BYTES)) {
        window->len -= walker->position;
        memmove(window->at, window->at + walker->position, window->len);
        walker->position = 0;
    }
    return true;
}

WhyUtraceWalked why_utrace_walk(WhyUtraceFile *file, const WhyUtraceTypes *types, uint32_t stream,
                                const WhyUtraceVisitor *visitor, void *data)
{
    const bool of_thread = file->streams.at[stream].id > WHY_UTRACE_IMPORTANT_STREAM;
    g_autoptr(WhyMemory) memory = why_memory_new_child(file->memory);
    Walker walker = {.file = file,
                     .memory = memory,
                     .types = types,
                     .markers = file->protocol >= FIRST_PROTOCOL_WITHOUT_DELTAS
                                    ? markers_without_deltas
                                    : markers_with_deltas,
                     .visitor = visitor,
                     .data = data,
                     .stream = stream,
                     .next_packet = file->streams.at[stream].first_packet,
                     .open = WHY_NONE};
    while ((of_thread ? read_item(&walker) : read_record(&walker)) &&
           (walker.open != WHY_NONE || visit_items(&walker)))
        continue;
    if (walker.result.end != WHY_WALK_STOPPED)
        visit_items(&walker);
    return walker.result;
}

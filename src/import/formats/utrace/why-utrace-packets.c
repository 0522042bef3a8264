/* Implements why-utrace-packets.h: reads the file into memory and indexes its packets. */
#include "why-utrace-packets.h"

#include "why-error.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <lz4.h>

enum { FIRST_TRANSPORT = 3, LAST_TRANSPORT = 4, FIRST_PROTOCOL = 5, LAST_PROTOCOL = 7 };
enum { PLAIN_HEADER_SIZE = 4, COMPRESSED_HEADER_SIZE = 6, PACKET_NUMBER_SIZE = 8 };
enum { ID_MASK = 0x3fff, SYNC_ID = 0x3fff, MAYBE_NUMBERED = 0x4000, COMPRESSED = 0x8000 };
enum { SERIAL_SIZE = 3, SERIAL_MASK = 0xffffff };

typedef struct {
    WhyUtraceFile *file;
    WhyStream *input;
    size_t block_size;
    /* Where the next packet begins. */
    size_t next;
    bool ended;
    /* The load was cancelled, or memory was refused. */
    bool failed;
} PacketReader;

/* Reads input until `len` bytes are available from `next` on. False if there are fewer. */
static bool have(PacketReader *reader, size_t len)
{
    WhyBytes *bytes = &reader->file->bytes;
    while (bytes->len < reader->next + len && !reader->ended && !reader->failed) {
        reader->failed = why_memory_is_cancelled(reader->file->memory) ||
                         !why_column_reserve(reader->file->memory, bytes, reader->block_size);
        if (reader->failed)
            break;
        const size_t read =
            why_stream_read(reader->input, bytes->at + bytes->len, reader->block_size);
        bytes->len += read;
        reader->ended = read < reader->block_size;
    }
    return bytes->len >= reader->next + len;
}

static uint32_t peek(const PacketReader *reader, size_t offset, size_t size)
{
    return (uint32_t)why_load_le(reader->file->bytes.at + reader->next + offset, size);
}

static bool read_header(PacketReader *reader, GError **error)
{
    size_t versions_offset = WHY_UTRACE_MAGIC_SIZE;
    if (have(reader, WHY_UTRACE_MAGIC_SIZE + 2) &&
        memcmp(reader->file->bytes.at, WHY_UTRACE_MAGIC, WHY_UTRACE_MAGIC_SIZE) == 0)
        versions_offset += 2 + peek(reader, WHY_UTRACE_MAGIC_SIZE, 2);
    if (!have(reader, versions_offset + 2)) {
        if (!reader->failed)
            g_set_error_literal(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE,
                                _("The Unreal trace stops inside its header."));
        return false;
    }
    const unsigned transport = peek(reader, versions_offset, 1);
    const unsigned protocol = peek(reader, versions_offset + 1, 1);
    if (transport < FIRST_TRANSPORT || transport > LAST_TRANSPORT || protocol < FIRST_PROTOCOL ||
        protocol > LAST_PROTOCOL) {
        g_set_error(error, WHY_ERROR, WHY_ERROR_NOT_A_CAPTURE,
                    _("The Unreal trace has protocol %u and transport %u. Whylate reads protocols "
                      "5 to 7 with transport 3 or 4, which Unreal Engine 5 writes."),
                    protocol, transport);
        return false;
    }
    reader->file->protocol = protocol;
    reader->next = versions_offset + 2;
    return true;
}

static bool index_packet(WhyUtraceFile *file, uint32_t id, WhyUtracePacket packet)
{
    const uint32_t number = (uint32_t)file->packets.len;
    const uint32_t row = why_map_number(file->memory, &file->stream_of_id, id);
    if (row == WHY_NONE || !why_column_push(file->memory, &file->packets, packet))
        return false;
    if (row == file->streams.len)
        return why_column_push(file->memory, &file->streams,
                               (WhyUtraceStream){id, number, number, packet.size});
    WhyUtraceStream *stream = &file->streams.at[row];
    file->packets.at[stream->last_packet].next = number;
    stream->last_packet = number;
    stream->size += packet.size;
    return true;
}

/* Indexes all whole packets. Returns the problem to report if any bytes are left over. */
static WhyProblem read_packets(PacketReader *reader)
{
    while (!reader->failed && have(reader, PLAIN_HEADER_SIZE)) {
        const uint16_t size = (uint16_t)peek(reader, 0, 2);
        const uint32_t word = peek(reader, 2, 2);
        if (size < (word & COMPRESSED ? COMPRESSED_HEADER_SIZE : PLAIN_HEADER_SIZE))
            return WHY_PROBLEM_BAD_PACKET;
        if (!have(reader, size))
            break;
        WhyUtracePacket packet = {reader->next, WHY_UTRACE_NO_SERIAL, WHY_NONE, size,
                                  size - PLAIN_HEADER_SIZE};
        if (word & COMPRESSED) {
            packet.payload_size = (uint16_t)peek(reader, PLAIN_HEADER_SIZE, 2);
            reader->failed |= !why_stream_count_unpacked(reader->input, packet.payload_size);
        }
        if ((word & ID_MASK) != SYNC_ID)
            reader->failed |= !index_packet(reader->file, word & ID_MASK, packet);
        reader->next += size;
        /* In some engine versions this flag means that a 64-bit packet number follows. Such a
         * number is recognised by its high half being zero, where a next packet would have
         * payload. */
        if (word & MAYBE_NUMBERED && have(reader, PACKET_NUMBER_SIZE) && peek(reader, 4, 4) == 0)
            reader->next += PACKET_NUMBER_SIZE;
    }
    return WHY_PROBLEM_TRUNCATED;
}

bool why_utrace_file_read(WhyUtraceFile *file, WhyStream *input, size_t block_size,
                          WhyReport *report, GError **error)
{
    PacketReader reader = {.file = file, .input = input, .block_size = block_size};
    if (!read_header(&reader, error))
        return false;
    const WhyProblem problem = read_packets(&reader);
    if (reader.next < file->bytes.len) {
        g_autofree char *place = g_strdup_printf(
            problem == WHY_PROBLEM_BAD_PACKET ? _("byte %s and all after it") : _("byte %s"),
            why_text_count(reader.next).text);
        why_report_add(report, problem, 1, place);
    }
    return !reader.failed;
}

bool why_utrace_unpack(const WhyUtraceFile *file, const WhyUtracePacket *packet, uint8_t *payload)
{
    const uint8_t *header = file->bytes.at + packet->offset;
    if (!(why_load_le(header + 2, 2) & COMPRESSED)) {
        memcpy(payload, header + PLAIN_HEADER_SIZE, packet->payload_size);
        return true;
    }
    return LZ4_decompress_safe((const char *)header + COMPRESSED_HEADER_SIZE, (char *)payload,
                               packet->size - COMPRESSED_HEADER_SIZE,
                               packet->payload_size) == packet->payload_size;
}

int64_t why_utrace_serial_near(int64_t near, uint32_t serial)
{
    return near + why_sign_extend((serial - (uint64_t)near) & SERIAL_MASK, SERIAL_SIZE);
}

/* Goes in file order, since one thread can be silent for longer than serials take to wrap. */
void why_utrace_unwrap_serials(WhyUtraceFile *file)
{
    int64_t highest = WHY_UTRACE_NO_SERIAL;
    for (size_t i = 0; i < file->packets.len; i++) {
        int64_t *serial = &file->packets.at[i].serial;
        if (*serial != WHY_UTRACE_NO_SERIAL && highest != WHY_UTRACE_NO_SERIAL)
            *serial = why_utrace_serial_near(highest, (uint32_t)*serial);
        highest = MAX(highest, *serial);
        if (*serial == WHY_UTRACE_NO_SERIAL)
            *serial = highest;
    }
}

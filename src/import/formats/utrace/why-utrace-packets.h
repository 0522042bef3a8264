/* The outer layer of a capture: a header, then packets, each holding some bytes of one stream. They
 * stay compressed in memory, linked by stream, so that each stream can be unpacked by itself. */
#pragma once

#include "why-map.h"
#include "why-report.h"
#include "why-stream.h"
#include "why-utrace-bytes.h"

#define WHY_UTRACE_MAGIC_SIZE 4
#define WHY_UTRACE_MAGIC "2CRT"
/* An older header, which has no metadata. */
#define WHY_UTRACE_OLD_MAGIC "ECRT"

/* The ids of the two special streams. Any other stream has the events of the thread with its id. */
enum { WHY_UTRACE_TYPE_STREAM, WHY_UTRACE_IMPORTANT_STREAM };

#define WHY_UTRACE_NO_SERIAL INT64_MIN

typedef struct {
    uint64_t offset;
    /* The serial of one of the packet's events, from which the others' can be unwrapped. */
    int64_t serial;
    /* The next packet of the same stream, or WHY_NONE. */
    uint32_t next;
    /* How many bytes the packet takes in the file, and how many it holds once unpacked. */
    uint16_t size;
    uint16_t payload_size;
} WhyUtracePacket;

typedef struct {
    uint32_t id;
    uint32_t first_packet;
    uint32_t last_packet;
    uint64_t size;
} WhyUtraceStream;

typedef struct {
    WhyMemory *memory;
    unsigned protocol;
    WhyBytes bytes;
    WHY_COLUMN(WhyUtracePacket) packets;
    /* In the order of their first packets. */
    WHY_COLUMN(WhyUtraceStream) streams;
    WhyMap stream_of_id;
} WhyUtraceFile;

/* Reads all whole packets into a zeroed file that has its `memory`, and reports what follows them.
 * Sets `error` if the header is of no use; fails without it when cancelled or refused memory. */
bool why_utrace_file_read(WhyUtraceFile *file, WhyStream *input, size_t block_size,
                          WhyReport *report, GError **error);

/* False if the packet is corrupt. */
bool why_utrace_unpack(const WhyUtraceFile *file, const WhyUtracePacket *packet, uint8_t *payload);

/* A serial is an event's sequence number across all threads, in 24 bits that wrap around. Once
 * every stream has been walked, this extends the packets' serials to 64 bits that do not wrap. */
void why_utrace_unwrap_serials(WhyUtraceFile *file);
/* The number nearest to `near` that ends in the 24 bits of `serial`. */
int64_t why_utrace_serial_near(int64_t near, uint32_t serial);

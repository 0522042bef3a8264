/* Splits a stream into packets, and finds the next one after damage. */
#pragma once

#include "why-perfetto-reader.h"
#include "why-stream.h"

#define WHY_PERFETTO_PACKET_TAG 0x0a
#define WHY_PERFETTO_MAX_HEAD_SIZE (1 + WHY_VARINT_MAX_SIZE)
/* The most that Perfetto's own length prefix can state. */
#define WHY_PERFETTO_MAX_PACKET_SIZE ((uint64_t)256 << 20)

typedef enum {
    FTRACE_EVENTS = 1,
    PROCESS_TREE = 2,
    CLOCK_SNAPSHOT = 6,
    SYSTEM_STATS = 7,
    TIMESTAMP = 8,
    PROCESS_STATS = 9,
    SEQUENCE_ID = 10,
    TRACK_EVENT = 11,
    INTERNED_DATA = 12,
    SEQUENCE_FLAGS = 13,
    TRACE_CONFIG = 33,
    FTRACE_STATS = 34,
    TRACE_STATS = 35,
    SYNC_MARKER = 36,
    ANDROID_LOG = 39,
    STATE_CLEARED = 41,
    PREVIOUS_DROPPED = 42,
    PROCESS_DESCRIPTOR = 43,
    THREAD_DESCRIPTOR = 44,
    SYSTEM_INFO = 45,
    ZLIB_PACKETS = 50,
    CHROME_METADATA = 51,
    GPU_COUNTERS = 52,
    GPU_STAGE = 53,
    STREAMED_SAMPLES = 54,
    CLOCK_ID = 58,
    DEFAULTS = 59,
    TRACK_DESCRIPTOR = 60,
    MODULE_SYMBOLS = 61,
    VULKAN_CALL = 65,
    PERF_SAMPLE = 66,
    SERVICE_EVENT = 69,
    EXTENSIONS = 72,
    FRAME_EVENT = 76,
    TRUSTED_PID = 79,
    FIRST_PACKET = 87,
    TRACE_UUID = 89,
    MACHINE_ID = 98,
    ZSTD_PACKETS = 133,
} WhyPerfettoPacketField;

typedef enum { CLEARS_STATE = 1, NEEDS_STATE = 2 } WhyPerfettoSequenceFlags;

/* A packet's bytes lie in the input's buffer, and last until the next packet is read. */
typedef struct {
    uint64_t timestamp;
    uint64_t flags;
    uint32_t clock;
    uint32_t sequence;
    int32_t writer;
    uint32_t machine;
    bool has_time;
    bool follows_loss;
    bool is_first;
    /* The packet's bytes from its first interned data, defaults or clock snapshot to its end. These
     * fields may repeat, so they are scanned again. */
    WhyWire state;
    WhyWireField payload;
} WhyPerfettoPacket;

typedef void (*WhyPerfettoPacketFunc)(WhyPerfettoReader *reader, const WhyPerfettoPacket *packet);

/* Whether bytes at an uncertain place look like the fields of a packet. */
bool why_perfetto_is_plausible(WhyWire wire);
/* Calls `read` for each packet, also within compressed ones. Damage is skipped, reported and
 * counted in `gaps`. */
void why_perfetto_read_packets(WhyPerfettoReader *reader, WhyStream *stream, size_t block_size,
                               WhyPerfettoPacketFunc read);

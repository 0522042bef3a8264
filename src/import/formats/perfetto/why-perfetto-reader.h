/* The state of reading one Perfetto trace, and what all parts of the reader do with it: text,
 * faults and refusals of memory. why-perfetto.c gives the overview. */
#pragma once

#include "why-android.h"
#include "why-chars.h"
#include "why-json.h"
#include "why-perfetto-staged.h"
#include "why-wire.h"

typedef enum {
    WHY_PERFETTO_REALTIME = 1,
    WHY_PERFETTO_MONOTONIC = 3,
    WHY_PERFETTO_MONOTONIC_RAW = 5,
    WHY_PERFETTO_BOOTTIME = 6,
} WhyPerfettoClockId;

typedef struct WhyPerfettoSequence WhyPerfettoSequence;
typedef struct WhyPerfettoTrack WhyPerfettoTrack;

typedef struct {
    WhyBuilder *builder;
    /* Keeps all of the reader's tables, and is freed when the file has been read. */
    WhyMemory *memory;
    WhyStrings *strings;
    WhyReport *report;
    WhyJson json;
    /* Memory was refused or the load was cancelled. Reading ends after the current packet. */
    bool failed;
    uint64_t event_count;
    /* At how many places so far packets of any sequence may be missing from the file. */
    uint32_t gaps;
    /* From the recorder's statistics. */
    uint64_t discarded_chunks;
    bool has_overwritten_chunks;
    /* The machine whose kernel data is read, once there is any. */
    bool has_kernel;
    uint32_t kernel_machine;

    /* The current packet: its place, its writer, and its time in nanoseconds of `clock`. */
    uint64_t offset;
    WhyPerfettoSequence *sequence;
    int32_t writer;
    uint32_t machine;
    bool has_time;
    uint32_t clock;
    uint64_t reading;
    /* A bit for each WhyPerfettoFault that was found in it. */
    unsigned faults;
    /* The arguments of the current event, and room for mended text. */
    WhyBytes args;
    WhyBytes text;
    WhyStr location_keys[3];
    /* The problems and fields that why_perfetto_report_unread() has named. */
    WhyMap unread_kinds;

    /* Each of the rest belongs to the file of its name. */
    WHY_COLUMN(WhyPerfettoSequence) sequences;
    WhyMap sequence_of_id;
    WHY_COLUMN(WhyPerfettoTrack) tracks;
    WhyMap track_of_uuid;
    /* By the kernel's pid and tid: the threads that keep a sandbox's id. */
    WhyMap sandboxed_tracks;
    /* For each of the builder's counters, how many tracks have asked for its name. */
    WhyMap counter_name_uses;
    WhyPerfettoStaged staged;
    WhyAndroidTimeline timeline;
    struct WhyPerfettoClocks *clocks;
    struct WhyPerfettoSchema *schema;
    struct WhyPerfettoKernel *kernel;
    struct WhyPerfettoProcesses *processes;
    struct WhyPerfettoSamples *samples;
    struct WhyPerfettoStacks *stacks;
    struct WhyPerfettoGpu *gpu;
} WhyPerfettoReader;

/* Sets `failed` unless `ok`, the result of a call that memory may refuse. Returns `ok`. */
static inline bool why_perfetto_check(WhyPerfettoReader *reader, bool ok)
{
    reader->failed |= !ok;
    return ok;
}

#define why_perfetto_push(reader, column, ...)                                                     \
    why_perfetto_check(reader, why_column_push((reader)->memory, column, __VA_ARGS__))

static inline void why_perfetto_set(WhyPerfettoReader *reader, WhyMap *map, uint64_t key,
                                    uint32_t value)
{
    why_perfetto_check(reader, why_map_set(reader->memory, map, key, value));
}

/* What is reported once for a packet, however often it is found there. */
typedef enum {
    WHY_PERFETTO_MALFORMED,
    WHY_PERFETTO_BAD_TEXT,
    WHY_PERFETTO_UNDEFINED,
    WHY_PERFETTO_FAULTS
} WhyPerfettoFault;

static inline void why_perfetto_fault(WhyPerfettoReader *reader, WhyPerfettoFault fault)
{
    reader->faults |= 1U << fault;
}

/* Call after a loop over a message: bytes that are left over are malformed. */
static inline void why_perfetto_expect_end(WhyPerfettoReader *reader, WhyWire wire)
{
    if (G_UNLIKELY(wire.at != wire.end))
        why_perfetto_fault(reader, WHY_PERFETTO_MALFORMED);
}

static inline void why_perfetto_decode(WhyPerfettoReader *reader, WhyMessage *message, WhyWire wire)
{
    if (G_UNLIKELY(!why_message_read(message, wire)))
        why_perfetto_fault(reader, WHY_PERFETTO_MALFORMED);
}

void why_perfetto_report_at(WhyPerfettoReader *reader, WhyProblem problem, uint64_t count,
                            uint64_t offset);
/* Reports a problem at the current packet. */
void why_perfetto_report(WhyPerfettoReader *reader, WhyProblem problem);
void why_perfetto_report_faults(WhyPerfettoReader *reader);
/* Counts a message that is not read, and names its field if it is the first of its kind. */
void why_perfetto_report_unread(WhyPerfettoReader *reader, WhyProblem problem, uint32_t field);
/* The bytes as valid UTF-8 without NULs. The text lasts until the next call. */
WhyChars why_perfetto_chars(WhyPerfettoReader *reader, WhyWire bytes);
/* These make a string of the capture's, or the empty string when memory is refused. */
WhyStr why_perfetto_string(WhyPerfettoReader *reader, WhyWire bytes);
WhyStr why_perfetto_text(WhyPerfettoReader *reader, const WhyMessage *message, uint32_t field);
WhyStr why_perfetto_intern(WhyPerfettoReader *reader, const char *text);
WhyStr why_perfetto_printf(WhyPerfettoReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Makes a string of hexadecimal digits from any bytes. */
WhyStr why_perfetto_hex(WhyPerfettoReader *reader, WhyWire bytes);

/* The state of reading one Perfetto trace, and what all parts of the reader do with it: text,
 * faults, arguments, times and processes. why-perfetto.c gives the overview. */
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

/* Problems that are reported once for a packet, however often they occur in the packet. */
typedef enum {
    WHY_PERFETTO_MALFORMED = 1 << 0,
    WHY_PERFETTO_BAD_TEXT = 1 << 1,
    WHY_PERFETTO_UNDEFINED = 1 << 2,
} WhyPerfettoFaults;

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
    /* How many damaged ranges have been skipped. Each may have held packets of any sequence. */
    uint32_t gaps;
    /* From the recorder's statistics. */
    uint64_t discarded_chunks;
    bool has_overwritten_chunks;
    /* The machine whose kernel data is read, once there is any. */
    bool has_kernel;
    uint32_t kernel_machine;

    /* The current packet: its file offset, its writer's pid, and its timestamp (`reading`), which
     * is in nanoseconds on `clock`. */
    uint64_t offset;
    WhyPerfettoSequence *sequence;
    int32_t writer;
    uint32_t machine;
    bool has_time;
    uint32_t clock;
    uint64_t reading;
    WhyPerfettoFaults faults;
    /* The arguments of the current event, and room for mended text. */
    WhyBytes args;
    WhyBytes text;
    WhyStr location_keys[3];
    /* The problems and fields that why_perfetto_report_unread() has named. */
    WhyMap unread_kinds;

    /* The rest is the state of the reader's parts: `tracks` of why-perfetto-tracks.c, and so on. */
    WHY_COLUMN(WhyPerfettoSequence) sequences;
    WhyMap sequence_of_id;
    WHY_COLUMN(WhyPerfettoTrack) tracks;
    WhyMap track_of_uuid;
    /* For each of the builder's counters, how many tracks have asked for its name. */
    WhyMap counter_name_uses;
    struct {
        WhyMap of_tid;
        /* From the kernel's pid and a tid in that process's own namespace, to the kernel's tid. */
        WhyMap tid_of_inner_id;
        /* From the kernel's pid and tid, to the track of a thread that goes by a sandbox's tid. */
        WhyMap sandboxed_tracks;
        /* Process descriptors whose pid may be a namespace's, kept until the process tree is
         * known. */
        WHY_COLUMN(struct ProcessDescription) deferred_descriptions;
    } processes;
    WhyPerfettoStaged staged;
    WhyAndroidTimeline timeline;
    struct WhyPerfettoClocks *clocks;
    struct WhyPerfettoSchema *schema;
    struct WhyPerfettoKernel *kernel;
    struct WhyPerfettoSamples *samples;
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

/* The row of `column` that `map` has for `key`, or NULL when memory is refused. The last argument
 * is the row for a new key. */
#define why_perfetto_row(reader, map, key, column, ...)                                            \
    ({                                                                                             \
        const uint32_t found = why_map_number((reader)->memory, map, key);                         \
        if (found == (column)->len)                                                                \
            why_perfetto_push(reader, column, __VA_ARGS__);                                        \
        why_perfetto_check(reader, found < (column)->len) ? &(column)->at[found] : NULL;           \
    })

static inline void why_perfetto_set(WhyPerfettoReader *reader, WhyMap *map, uint64_t key,
                                    uint32_t value)
{
    why_perfetto_check(reader, why_map_set(reader->memory, map, key, value));
}

/* As why_wire_next(), but bytes that are left over at the end are a fault. */
G_ALWAYS_INLINE static inline bool why_perfetto_next(WhyPerfettoReader *reader, WhyWire *wire,
                                                     WhyWireField *field)
{
    if (why_wire_next(wire, field))
        return true;
    if (G_UNLIKELY(wire->at != wire->end))
        reader->faults |= WHY_PERFETTO_MALFORMED;
    return false;
}

/* Of a malformed message, the fields before the damage are kept. */
WhyMessage why_perfetto_decode(WhyPerfettoReader *reader, WhyWire wire);

/* The same without a copy of the message, for what runs for every event. */
static inline void why_perfetto_decode_into(WhyPerfettoReader *reader, WhyMessage *message,
                                            WhyWire wire)
{
    message->present = 0;
#pragma GCC unroll 32
    for (size_t i = 0; i < WHY_MESSAGE_FIELDS; i++)
        message->values[i] = 0;
    for (WhyWireField field; why_perfetto_next(reader, &wire, &field);) {
        if (field.number >= WHY_MESSAGE_FIELDS)
            continue;
        message->present |= 1U << field.number;
        message->values[field.number] = field.value;
        message->bytes[field.number] = field.bytes;
    }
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
/* These intern text in the capture's strings, and give the empty string when memory is refused. */
WhyStr why_perfetto_string(WhyPerfettoReader *reader, WhyWire bytes);
WhyStr why_perfetto_text(WhyPerfettoReader *reader, const WhyMessage *message, uint32_t field);
WhyStr why_perfetto_intern(WhyPerfettoReader *reader, const char *text);
WhyStr why_perfetto_printf(WhyPerfettoReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Makes a string of hexadecimal digits from any bytes. */
WhyStr why_perfetto_hex(WhyPerfettoReader *reader, WhyWire bytes);

/* why-perfetto-args.c: these add to the current event's `args`. */

void why_perfetto_put(WhyPerfettoReader *reader, WhyStr key, WhyArgType type);
/* `type` is one whose value is a number: an integer's magnitude, or an interned string. */
void why_perfetto_put_number(WhyPerfettoReader *reader, WhyStr key, WhyArgType type,
                             uint64_t value);
void why_perfetto_put_signed(WhyPerfettoReader *reader, WhyStr key, int64_t value);
void why_perfetto_put_double(WhyPerfettoReader *reader, WhyStr key, double value);
void why_perfetto_put_bytes(WhyPerfettoReader *reader, WhyStr key, WhyWire bytes);
void why_perfetto_put_annotation(WhyPerfettoReader *reader, WhyWire wire, unsigned depth);
void why_perfetto_put_location(WhyPerfettoReader *reader, WhyWire wire);
/* Closes the list unless it is empty. */
WhyArgReader why_perfetto_close_args(WhyPerfettoReader *reader);
/* Closes the list, stores it in the capture, and empties it. */
WhyArgsRef why_perfetto_store_args(WhyPerfettoReader *reader);

/* why-perfetto-clocks.c */

struct WhyPerfettoClocks *why_perfetto_clocks_new(WhyPerfettoReader *reader);
void why_perfetto_read_snapshot(WhyPerfettoReader *reader, WhyWire wire);
/* Sets the reader's `clock` and `reading` from a packet's timestamp. True if the clock is
 * incremental, and so has advanced. */
bool why_perfetto_stamp_packet(WhyPerfettoReader *reader, uint32_t clock, uint64_t timestamp);
/* Puts a reading in nanoseconds on the trace's clock, or gives WHY_TIME_NONE. */
WhyTime why_perfetto_convert(WhyPerfettoReader *reader, uint32_t clock, uint64_t reading);
/* Passes an event's time to why_builder_cover() and counts the event. False, and reported, if the
 * time cannot be used. */
bool why_perfetto_cover(WhyPerfettoReader *reader, WhyTime time);
/* Converts the packet's time, and returns what why_perfetto_cover() says of it. */
bool why_perfetto_packet_time(WhyPerfettoReader *reader, WhyTime *time);

/* why-perfetto-processes.c */

WhyTrackId why_perfetto_thread(WhyPerfettoReader *reader, int32_t pid, int64_t tid);
/* Reads a ProcessDescriptor, and gives its pid. */
int32_t why_perfetto_read_process(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_read_process_tree(WhyPerfettoReader *reader, WhyWire wire);
/* These two go by the kernel's ids. */
void why_perfetto_set_process_of_tid(WhyPerfettoReader *reader, int32_t tid, int32_t pid);
void why_perfetto_suggest_name(WhyPerfettoReader *reader, int32_t tid, WhyWire name);
/* Only the first machine's kernel data is read. False, and reported, for another's packet. */
bool why_perfetto_use_kernel(WhyPerfettoReader *reader);
/* Once the whole tree is known: turns descriptors' ids into the kernel's, and names their processes
 * and threads. */
void why_perfetto_resolve_ids(WhyPerfettoReader *reader);
/* The kernel's id for a process that `writer` calls `pid`. Reliable once the process tree is
 * read. */
int32_t why_perfetto_translate_pid(const WhyPerfettoReader *reader, int32_t writer, int32_t pid);

/* A sequence is the packets of one writer, mostly a thread. They build on incremental state:
 * strings and messages that are interned under an id (an iid), defaults, and times given as deltas.
 * A writer clears that state now and then, which lets reading go on after a loss:
 *
 *     packets   clear a b   (lost)   c d       clear e
 *               read                 skipped   read */
#pragma once

#include "why-perfetto-reader.h"

/* The tables of InternedData, by their field numbers. Those from 60 on are the reader's own. */
typedef enum {
    WHY_PERFETTO_CATEGORIES = 1,
    WHY_PERFETTO_EVENT_NAMES = 2,
    WHY_PERFETTO_ANNOTATION_NAMES = 3,
    WHY_PERFETTO_LOCATIONS = 4,
    WHY_PERFETTO_FUNCTION_NAMES = 5,
    WHY_PERFETTO_FRAMES = 6,
    WHY_PERFETTO_CALLSTACKS = 7,
    WHY_PERFETTO_BUILD_IDS = 16,
    WHY_PERFETTO_MAPPING_PATHS = 17,
    WHY_PERFETTO_SOURCE_PATHS = 18,
    WHY_PERFETTO_MAPPINGS = 19,
    WHY_PERFETTO_LOG_BODIES = 20,
    WHY_PERFETTO_GPU_CONTEXTS = 23,
    WHY_PERFETTO_GPU_NAMES = 24,
    WHY_PERFETTO_KERNEL_SYMBOLS = 26,
    WHY_PERFETTO_ANNOTATION_VALUES = 29,
    WHY_PERFETTO_GPU_COUNTER_SETS = 47,
    WHY_PERFETTO_LISTED_QUEUES = 60,
    WHY_PERFETTO_LISTED_STAGES,
    /* A bit that turns a table of messages into the table of what they were decoded to. */
    WHY_PERFETTO_DECODED = 64,
} WhyPerfettoTable;

#define WHY_PERFETTO_MAX_EXTRA_COUNTERS 8

/* The tracks for the extra counter values that a track event can carry. */
typedef struct {
    uint32_t tracks[WHY_PERFETTO_MAX_EXTRA_COUNTERS];
    uint32_t len;
} WhyPerfettoExtraTracks;

/* Tracks here are rows of the reader's `tracks`, or WHY_NONE. */
struct WhyPerfettoSequence {
    uint32_t id;
    /* How often the state has been cleared. */
    uint32_t epoch;
    bool lacks_state;
    /* Whether the writer gives times or values as deltas, and whether a delta of time may have been
     * lost. */
    bool has_deltas;
    bool lacks_time;
    bool has_switches;
    /* How often the recorder lost packets of this sequence, and the reader's `gaps` at the
     * sequence's latest packet. */
    uint32_t losses;
    uint32_t gaps_seen;
    /* Packets that were skipped before its first clear, and where the first is. */
    uint64_t early_skips;
    uint64_t early_offset;
    /* What its perf samples count: a row of the samplers, or WHY_NONE. */
    uint32_t sampler;
    /* From why_perfetto_iid_key() to a WhyStr, or to where a message lies in `messages`. */
    WhyMap interned;
    WhyMap large_iids;
    WhyBytes messages;
    uint32_t default_clock;
    uint32_t default_track;
    /* For integers, and for doubles. */
    WhyPerfettoExtraTracks extra_tracks[2];
    /* From the thread descriptor of old writers. Times are in microseconds. */
    uint32_t thread;
    uint64_t old_time;
    uint64_t old_cpu_time;
    uint64_t sample_time;
};

/* Makes a sequence the reader's current one, and says whether it is new. */
bool why_perfetto_enter_sequence(WhyPerfettoReader *reader, uint32_t id);
void why_perfetto_clear_sequence(WhyPerfettoReader *reader);
/* Counts a packet that cannot be read without ones that were lost. */
void why_perfetto_skip_stateless(WhyPerfettoReader *reader);
/* After the last packet: reports skipped packets that no clear followed, and frees the tables. */
void why_perfetto_end_sequences(WhyPerfettoReader *reader);
void why_perfetto_forget_defaults(WhyPerfettoSequence *sequence);
/* Reads one entry of InternedData. */
void why_perfetto_read_entry(WhyPerfettoReader *reader, WhyPerfettoTable table, WhyWire wire);

void why_perfetto_define(WhyPerfettoReader *reader, WhyPerfettoTable table, uint64_t iid,
                         uint32_t value);

/* A map key holds both the table and the iid. An iid of this size or more would not fit, and is
 * replaced by its number in `large_iids`. */
#define WHY_PERFETTO_LARGE_IID (UINT64_C(1) << 56)

static inline uint64_t why_perfetto_iid_key(const WhyPerfettoReader *reader, WhyPerfettoTable table,
                                            uint64_t iid)
{
    if (G_UNLIKELY(iid >= WHY_PERFETTO_LARGE_IID))
        iid = WHY_PERFETTO_LARGE_IID + why_map_get(&reader->sequence->large_iids, iid);
    return table * (2 * WHY_PERFETTO_LARGE_IID) + iid;
}

static inline uint32_t why_perfetto_look_up(const WhyPerfettoReader *reader, WhyPerfettoTable table,
                                            uint64_t iid)
{
    return why_map_get(&reader->sequence->interned, why_perfetto_iid_key(reader, table, iid));
}

/* These two give an empty value, and note a fault, if there is no such entry. */
WhyStr why_perfetto_interned_string(WhyPerfettoReader *reader, WhyPerfettoTable table,
                                    uint64_t iid);
WhyWire why_perfetto_interned_message(WhyPerfettoReader *reader, WhyPerfettoTable table,
                                      uint64_t iid);

/* What the parts of the Perfetto reader share.
 *
 * Packets are decoded once, in file order, which settles names and times. What needs a descriptor
 * is staged until the end, as those may come after their use. A refusal of memory only sets
 * `failed`, which ends the reading after that packet. */
#pragma once

#include "why-android.h"
#include "why-chrome-event.h"
#include "why-chromium.h"
#include "why-convention.h"
#include "why-ftrace-record.h"
#include "why-wire.h"

typedef enum {
    WHY_PF_REALTIME = 1,
    WHY_PF_MONOTONIC = 3,
    WHY_PF_MONOTONIC_RAW = 5,
    WHY_PF_BOOTTIME = 6,
} WhyPfClockId;

/* The tables of InternedData, by their field numbers, and from 60 on our own. */
typedef enum {
    WHY_PF_CATEGORIES = 1,
    WHY_PF_EVENT_NAMES = 2,
    WHY_PF_ANNOTATION_NAMES = 3,
    WHY_PF_LOCATIONS = 4,
    WHY_PF_FUNCTION_NAMES = 5,
    WHY_PF_FRAMES = 6,
    WHY_PF_CALLSTACKS = 7,
    WHY_PF_BUILD_IDS = 16,
    WHY_PF_MAPPING_PATHS = 17,
    WHY_PF_SOURCE_PATHS = 18,
    WHY_PF_MAPPINGS = 19,
    WHY_PF_LOG_BODIES = 20,
    WHY_PF_GPU_CONTEXTS = 23,
    WHY_PF_GPU_NAMES = 24,
    WHY_PF_KERNEL_SYMBOLS = 26,
    WHY_PF_ANNOTATION_VALUES = 29,
    WHY_PF_GPU_COUNTER_SETS = 47,
    WHY_PF_READ_STACKS = 60,
    WHY_PF_READ_FRAMES,
    WHY_PF_READ_COUNTER_SETS,
    WHY_PF_LISTED_QUEUES,
    WHY_PF_LISTED_STAGES,
} WhyPfTable;

#define WHY_PF_TRACK_BITS 28
#define WHY_PF_TRACK_MASK ((1U << WHY_PF_TRACK_BITS) - 1)
#define WHY_PF_KIND_MASK 7U
#define WHY_PF_MAX_EXTRA_COUNTERS 8

/* The tracks for the counter values that ride on an event. */
typedef struct {
    uint32_t tracks[WHY_PF_MAX_EXTRA_COUNTERS];
    uint32_t len;
} WhyPfExtraTracks;

/* One writer's state. Its tracks are rows of the reader's, or WHY_NONE. */
typedef struct {
    uint32_t id;
    /* Counts its clears. */
    uint32_t epoch;
    bool lacks_state;
    /* It gives times or values as steps from earlier ones, and steps of time may have been lost. */
    bool has_deltas;
    bool lacks_time;
    bool has_switches;
    /* How often the recorder lost its packets, and how many of the file's gaps it knows of. */
    uint32_t losses;
    uint32_t gaps_seen;
    /* Packets that were skipped before its first clear, and where the first is. */
    uint64_t early_skips;
    uint64_t early_offset;
    /* What its perf samples count: a row of the samplers, or WHY_NONE. */
    uint32_t sampler;
    /* To a WhyStr, or to where a message lies in `messages`. */
    WhyMap interned;
    WhyMap large_iids;
    WhyBytes messages;
    uint32_t default_clock;
    uint32_t default_track;
    /* For integers, and for doubles. */
    WhyPfExtraTracks extra_tracks[2];
    /* From the thread descriptor of old writers. Times are in microseconds. */
    uint32_t thread;
    uint64_t old_time;
    uint64_t old_cpu_time;
    uint64_t sample_time;
} WhyPfSequence;

typedef enum { WHY_PF_PLAIN, WHY_PF_PROCESS, WHY_PF_THREAD, WHY_PF_COUNTER } WhyPfTrackKind;

typedef struct {
    uint64_t uuid;
    uint32_t parent;
    WhyPfTrackKind kind;
    WhyStr name;
    /* As the writer sees them, until why_pf_settle_ids(). */
    int32_t pid;
    int64_t tid;
    /* The kernel's id for the process that wrote the descriptor, or 0. */
    int32_t writer;
    uint32_t machine;
    /* The pid is the kernel's, but the tid is not. */
    bool is_sandboxed;
    /* Of a counter. */
    double multiplier;
    WhyUnit unit;
    bool is_incremental;
    bool is_cpu_time;
    bool is_instructions;
    /* The sequence that last added to it, and their row of `sums`, or WHY_NONE. */
    uint32_t summed_by;
    uint32_t sum;
    /* It has Whylate's events, which need a thread or a queue. */
    bool is_worker;
    /* It has slices that wait for the GPU. */
    bool has_waits;
    /* It has ends with flows. While those are matched, its innermost open begin. */
    bool has_linked_ends;
    uint32_t innermost;
    /* Set by why_pf_place_track(). Without a name, an async track has no `placed`. */
    bool is_placed;
    WhyGroupId process;
    WhyTrackId placed;
    /* While its events are committed in time order. */
    WhyTrackId lane;
    uint32_t depth;
    uint32_t wait_depth;
} WhyPfTrack;

/* The first four are TrackEvent's own types. */
typedef enum {
    WHY_PF_BEGIN = 1,
    WHY_PF_END,
    WHY_PF_INSTANT,
    WHY_PF_VALUE,
    WHY_PF_EXTRA_VALUE,
    WHY_PF_CONVENTION,
    WHY_PF_LEGACY,
} WhyPfEventKind;

typedef struct {
    WhyTime time;
    union {
        struct {
            WhyTime cpu_clock;
            WhyLabelId label;
            /* With `has_rest`, a row of `rests`. */
            WhyArgsRef args;
        };
        /* Which of the two counts depends on the track's descriptor. */
        struct {
            double value;
            double sum;
        };
    };
    uint32_t track : WHY_PF_TRACK_BITS;
    WhyPfEventKind kind : 3;
    uint32_t has_rest : 1;
    /* Its first, or WHY_NONE. */
    uint32_t link;
} WhyPfEvent;

/* For an event whose arguments cannot be stored yet. In `rest_bytes` lie an unclosed list, and
 * then the fields that only a schema can name. */
typedef struct {
    size_t at;
    size_t args_len;
    size_t typed_len;
    uint64_t offset;
    WhyStr name;
    /* A row of `legacy`. */
    uint32_t legacy;
} WhyPfRest;

typedef enum __attribute__((packed)) {
    WHY_PF_FLOW,
    WHY_PF_FLOW_END,
    /* By a legacy bind_id, in the order of FlowDirection. */
    WHY_PF_BOUND_IN,
    WHY_PF_BOUND_OUT,
    WHY_PF_BOUND_BOTH,
    WHY_PF_SUBMITS,
    WHY_PF_AWAITS,
    /* The id is the pair of its text and origin. */
    WHY_PF_LOGS,
} WhyPfLinkKind;

typedef struct {
    uint64_t id;
    WhyPfLinkKind kind;
    uint8_t priority;
    bool is_last;
} WhyPfLink;

typedef struct WhyPfClocks WhyPfClocks;
typedef struct WhyPfSchema WhyPfSchema;
typedef struct WhyPfKernel WhyPfKernel;
typedef struct WhyPfProcesses WhyPfProcesses;
typedef struct WhyPfSamples WhyPfSamples;
typedef struct WhyPfStacks WhyPfStacks;
typedef struct WhyPfGpu WhyPfGpu;

typedef struct {
    uint32_t epoch;
    double sum;
} WhyPfSum;

typedef struct {
    WhyBuilder *builder;
    WhyMemory *memory;
    WhyStrings *strings;
    WhyJson json;
    WhyConvention convention;
    bool failed;
    uint64_t event_count;
    /* The places so far where packets of any sequence may be missing from the file. */
    uint32_t gaps;

    /* Of the packet being read. */
    uint64_t offset;
    WhyPfSequence *sequence;
    int32_t writer;
    uint32_t machine;
    bool has_time;
    uint32_t clock;
    uint64_t reading;
    /* A bit for each WhyPfFault. */
    unsigned faults;

    WHY_COLUMN(WhyPfSequence) sequences;
    WhyMap sequence_of_id;
    WHY_COLUMN(WhyPfTrack) tracks;
    WhyMap track_of_uuid;
    WHY_COLUMN(WhyPfEvent) events;
    WHY_COLUMN(WhyPfRest) rests;
    WhyBytes rest_bytes;
    WHY_COLUMN(WhyChromeEvent) legacy;
    WHY_COLUMN(WhyPfLink) links;
    WHY_COLUMN(WhyPfSum) sums;
    WhyMap sum_of_track;
    WhyMap joined_categories;
    WhyMap unread_kinds;
    /* For each counter track of the builder's, how many of ours have asked for it. */
    WhyMap counter_claims;
    uint64_t discarded_chunks;
    bool has_overwritten_chunks;
    /* For the event at hand. */
    WhyBytes args;
    WhyBytes typed;
    WhyBytes text;
    WhyLabelId bare_label;
    WhyStr function_call;
    WhyStr location_keys[3];

    WhyPfClocks *clocks;
    WhyPfSchema *schema;
    WhyPfKernel *kernel;
    WhyPfProcesses *processes;
    WhyPfSamples *samples;
    WhyPfStacks *stacks;
    WhyAndroidTimeline timeline;
    WhyPfGpu *gpu;
} WhyPf;

/* Passes on the result of a call that is false when memory is refused. */
static inline bool why_pf_check(WhyPf *pf, bool ok)
{
    pf->failed |= !ok;
    return ok;
}

#define why_pf_push(pf, column, ...)                                                               \
    why_pf_check(pf, why_column_push((pf)->memory, column, __VA_ARGS__))

static inline void why_pf_set(WhyPf *pf, WhyMap *map, uint64_t key, uint32_t value)
{
    uint32_t *slot = why_map_slot(pf->memory, map, key);
    if (why_pf_check(pf, slot != NULL))
        *slot = value;
}

/* What is reported once for a packet, however often it is found there. */
typedef enum { WHY_PF_MALFORMED, WHY_PF_BAD_TEXT, WHY_PF_UNDEFINED, WHY_PF_FAULTS } WhyPfFault;

static inline void why_pf_fault(WhyPf *pf, WhyPfFault fault)
{
    pf->faults |= 1U << fault;
}

static inline void why_pf_expect_end(WhyPf *pf, WhyWire wire)
{
    if (G_UNLIKELY(wire.at != wire.end))
        why_pf_fault(pf, WHY_PF_MALFORMED);
}

static inline void why_pf_read(WhyPf *pf, WhyMessage *message, WhyWire wire)
{
    if (G_UNLIKELY(!why_message_read(message, wire)))
        why_pf_fault(pf, WHY_PF_MALFORMED);
}

/* why-perfetto-text.c */

void why_pf_report_at(WhyPf *pf, WhyProblem problem, uint64_t count, uint64_t offset);
/* At the packet being read. */
void why_pf_report(WhyPf *pf, WhyProblem problem);
void why_pf_report_faults(WhyPf *pf);
/* Counts a message that is not read, and names its field if it is the first of its kind. */
void why_pf_report_unread(WhyPf *pf, WhyProblem problem, uint32_t field);
/* Valid UTF-8 without NUL bytes. It lasts until the next call. */
WhyChars why_pf_chars(WhyPf *pf, WhyWire bytes);
/* These give the empty string when memory is refused. */
WhyStr why_pf_string(WhyPf *pf, WhyWire bytes);
WhyStr why_pf_word(WhyPf *pf, const char *text);
WhyStr why_pf_printf(WhyPf *pf, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Any bytes, as hexadecimal digits. */
WhyStr why_pf_hex(WhyPf *pf, WhyWire bytes);

/* why-perfetto-sequences.c */

/* Sets `sequence`, and says whether it is new. */
bool why_pf_enter_sequence(WhyPf *pf, uint32_t id);
void why_pf_clear_sequence(WhyPf *pf);
/* Counts a packet that cannot be read without ones that were lost. */
void why_pf_skip_stateless(WhyPf *pf);
/* Reports what is still to be, and frees the sequences' tables. */
void why_pf_end_sequences(WhyPf *pf);
void why_pf_read_defaults(WhyPf *pf, WhyWire wire);
void why_pf_add_extra_tracks(WhyPf *pf, WhyField field, WhyPfExtraTracks *list);
void why_pf_read_interned(WhyPf *pf, WhyWire wire);

void why_pf_define(WhyPf *pf, WhyPfTable table, uint64_t iid, uint32_t value);

/* An iid shares a key with its table, so one from here up is numbered first. */
#define WHY_PF_LARGE_IID (UINT64_C(1) << 56)

static inline uint64_t why_pf_key(const WhyPf *pf, WhyPfTable table, uint64_t iid)
{
    if (G_UNLIKELY(iid >= WHY_PF_LARGE_IID))
        iid = WHY_PF_LARGE_IID + why_map_get(&pf->sequence->large_iids, iid);
    return table * (2 * WHY_PF_LARGE_IID) + iid;
}

static inline uint32_t why_pf_look_up(const WhyPf *pf, WhyPfTable table, uint64_t iid)
{
    return why_map_get(&pf->sequence->interned, why_pf_key(pf, table, iid));
}

/* These two are empty, and note the fault, if there is no such entry. */
WhyStr why_pf_interned_string(WhyPf *pf, WhyPfTable table, uint64_t iid);
WhyWire why_pf_interned_message(WhyPf *pf, WhyPfTable table, uint64_t iid);

/* why-perfetto-clocks.c */

WhyPfClocks *why_pf_clocks_new(WhyPf *pf);
void why_pf_clocks_free(WhyPf *pf);
void why_pf_read_snapshot(WhyPf *pf, WhyWire wire);
/* Sets `clock` and `reading` from a packet's timestamp, and advances an incremental clock. Says
 * whether it is one. */
bool why_pf_stamp_packet(WhyPf *pf, uint32_t clock, uint64_t timestamp);
/* Puts a reading in nanoseconds on the trace's clock, or gives WHY_TIME_NONE. */
WhyTime why_pf_convert(WhyPf *pf, uint32_t clock, uint64_t reading);
/* Counts an event at a time, or else reports it. */
bool why_pf_cover(WhyPf *pf, WhyTime time);
/* The packet's time, covered. False, and reported, if it has none that can be used. */
bool why_pf_packet_time(WhyPf *pf, WhyTime *time);

/* why-perfetto-tracks.c */

/* Its row, which is made if need be. Row 0 is the global track, and stands in after a refusal. */
uint32_t why_pf_track(WhyPf *pf, uint64_t uuid);
void why_pf_read_track(WhyPf *pf, WhyWire wire);
void why_pf_read_sequence_thread(WhyPf *pf, WhyWire wire);
/* The row of the thread that writes the sequence, or of the global track. */
uint32_t why_pf_sequence_track(const WhyPf *pf);
/* Finds a track its place in the capture, once all descriptors are known. */
void why_pf_place_track(WhyPf *pf, WhyPfTrack *track);

/* why-perfetto-processes.c */

WhyPfProcesses *why_pf_processes_new(WhyPf *pf);
void why_pf_processes_free(WhyPf *pf);
WhyGroupId why_pf_process(WhyPf *pf, int32_t pid);
WhyTrackId why_pf_thread(WhyPf *pf, int32_t pid, int64_t tid);
/* Gives the pid. */
int32_t why_pf_read_process(WhyPf *pf, WhyWire wire);
void why_pf_read_process_tree(WhyPf *pf, WhyWire wire);
/* Of the kernel's threads. The pid is WHY_SCHED_NOBODY if it is not known. */
void why_pf_set_process_of_tid(WhyPf *pf, int32_t tid, int32_t pid);
int32_t why_pf_get_process_of_tid(const WhyPf *pf, int32_t tid);
void why_pf_suggest_name(WhyPf *pf, int32_t tid, WhyWire name);
/* Turns descriptors' ids into the kernel's and names their threads, once the whole tree is known.
 * The two calls below come after it. */
void why_pf_settle_ids(WhyPf *pf);
/* The kernel's id for a process that `writer` calls `pid`. */
int32_t why_pf_translate_pid(const WhyPf *pf, int32_t writer, int32_t pid);
/* The track of a thread by the kernel's ids, even if it goes by a sandbox's. */
WhyTrackId why_pf_system_thread(WhyPf *pf, int32_t pid, int32_t tid);

/* why-perfetto-args.c; all add to `args`. */

void why_pf_put(WhyPf *pf, WhyStr key, WhyArgType type);
void why_pf_put_unsigned(WhyPf *pf, WhyStr key, uint64_t value);
void why_pf_put_signed(WhyPf *pf, WhyStr key, int64_t value);
void why_pf_put_double(WhyPf *pf, WhyStr key, double value);
void why_pf_put_string(WhyPf *pf, WhyStr key, WhyStr value);
void why_pf_put_bytes(WhyPf *pf, WhyStr key, WhyWire bytes);
void why_pf_put_annotation(WhyPf *pf, WhyWire wire);
void why_pf_put_location(WhyPf *pf, WhyWire wire);
/* Closes the list unless it is empty. */
WhyArgReader why_pf_close_args(WhyPf *pf);
/* Closes, stores and empties it. */
WhyArgsRef why_pf_store_args(WhyPf *pf);

/* why-perfetto-schema.c */

WhyPfSchema *why_pf_schema_new(WhyPf *pf);
void why_pf_schema_free(WhyPf *pf);
void why_pf_read_schema(WhyPf *pf, WhyWire wire);
/* Adds a track event's typed fields to `args`. */
void why_pf_put_typed(WhyPf *pf, WhyWire wire);

/* why-perfetto-events.c and why-perfetto-commit.c */

void why_pf_read_event(WhyPf *pf, WhyWire wire);
void why_pf_commit_events(WhyPf *pf);

/* why-perfetto-kernel.c and why-perfetto-bundles.c */

WhyPfKernel *why_pf_kernel_new(WhyPf *pf);
void why_pf_kernel_free(WhyPf *pf);
void why_pf_read_bundle(WhyPf *pf, WhyWire wire);
/* The first machine that tells of its kernel is the one that is read. False, and reported, for a
 * packet of any other. */
bool why_pf_use_kernel(WhyPf *pf);
bool why_pf_is_other_machine(const WhyPf *pf, uint32_t machine);
/* Comes last, when all the threads that the kernel's may be are known. */
void why_pf_commit_kernel(WhyPf *pf);

/* why-perfetto-android.c */

void why_pf_read_frame_event(WhyPf *pf, WhyWire wire);
WhyLogLevel why_pf_log_level(uint64_t priority);
void why_pf_read_log(WhyPf *pf, WhyWire wire);

/* why-perfetto-gpu.c */

WhyPfGpu *why_pf_gpu_new(WhyPf *pf);
void why_pf_gpu_free(WhyPf *pf);
void why_pf_read_stage(WhyPf *pf, WhyWire wire);
void why_pf_read_vulkan_call(WhyPf *pf, WhyWire wire);
void why_pf_read_gpu_counters(WhyPf *pf, WhyWire wire);
/* In this order: the second and third for the track events that name a stage's id. */
void why_pf_index_stages(WhyPf *pf);
void why_pf_note_submit(WhyPf *pf, uint64_t id, WhyTimePoint moment);
/* With `in_wait`, the thread's open wait is for the stage; without, an arrow leads to the event. */
void why_pf_await_stage(WhyPf *pf, uint64_t id, const WhyEvent *event, bool in_wait);
void why_pf_commit_stages(WhyPf *pf);

/* why-perfetto-samples.c */

WhyPfSamples *why_pf_samples_new(WhyPf *pf);
void why_pf_samples_free(WhyPf *pf);
void why_pf_read_sample_defaults(WhyPf *pf, WhyWire wire);
void why_pf_read_perf_sample(WhyPf *pf, WhyWire wire);
void why_pf_read_streamed_samples(WhyPf *pf, WhyWire wire);
void why_pf_commit_samples(WhyPf *pf);

/* why-perfetto-stacks.c */

WhyPfStacks *why_pf_stacks_new(WhyPf *pf);
void why_pf_stacks_free(WhyPf *pf);
/* Keeps one of the sequence's call stacks, and gives its row. */
uint32_t why_pf_keep_stack(WhyPf *pf, uint64_t iid);
void why_pf_read_module_symbols(WhyPf *pf, WhyWire wire);
/* Once all symbols are known. */
WhyStackId why_pf_build_stack(WhyPf *pf, uint32_t row);

/* Track descriptors, and how their tree becomes the capture's groups and tracks. */
#pragma once

#include "why-perfetto-sequences.h"

typedef enum {
    WHY_PERFETTO_PLAIN,
    WHY_PERFETTO_PROCESS,
    WHY_PERFETTO_THREAD,
    WHY_PERFETTO_COUNTER
} WhyPerfettoTrackKind;

struct WhyPerfettoTrack {
    uint64_t uuid;
    uint32_t parent;
    WhyPerfettoTrackKind kind;
    WhyStr name;
    /* The ids are as the writer sees them, until why_perfetto_resolve_ids(). */
    int32_t pid;
    int64_t tid;
    /* The kernel's id for the process that wrote the descriptor, or 0. */
    int32_t writer;
    uint32_t machine;
    /* The pid is the kernel's, but the tid is not. */
    bool is_sandboxed;
    /* Only for a counter. */
    double multiplier;
    WhyUnit unit;
    bool is_incremental;
    bool is_cpu_time;
    bool is_instructions;
    /* A cache: the sequence that last added to the counter, and its row of `sums`, or WHY_NONE. */
    uint32_t summed_by;
    uint32_t sum;
    /* The track has events of Whylate's convention, which need a thread or a queue. */
    bool is_worker;
    /* The track has slices that wait for the GPU. */
    bool has_waits;
    /* The track has end events with links. match_linked_ends() pairs them with their begins, and
     * keeps the innermost open begin in `innermost`. */
    bool has_linked_ends;
    uint32_t innermost;
    /* Set by why_perfetto_place_track(). `placed` is the builder's track, and stays WHY_NONE for an
     * async track without a name. */
    bool is_placed;
    WhyGroupId process;
    WhyTrackId placed;
    /* While committing: the async track of the open slices, how many are open, and at which depth a
     * wait for the GPU began. */
    WhyTrackId open_async_track;
    uint32_t depth;
    uint32_t wait_depth;
};

/* The row of a uuid's track, which is made if need be. Row 0 is the global track, and stands in
 * when memory is refused. */
uint32_t why_perfetto_track(WhyPerfettoReader *reader, uint64_t uuid);
void why_perfetto_read_track(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_read_sequence_thread(WhyPerfettoReader *reader, WhyWire wire);
/* The row of the thread that writes the sequence, or of the global track. */
uint32_t why_perfetto_sequence_track(const WhyPerfettoReader *reader);
/* Makes the builder's process and track for a Perfetto track, once all descriptors are known. */
void why_perfetto_place_track(WhyPerfettoReader *reader, WhyPerfettoTrack *track);
void why_perfetto_read_event_defaults(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_add_extra_tracks(WhyPerfettoReader *reader, WhyWireField field,
                                   WhyPerfettoExtraTracks *list);

/* What is gathered of PyTorch's records. A rank is a process that makes API calls. */
#pragma once

#include "why-kineto-gpu.h"
#include "why-kineto-threads.h"
#include "why-map.h"

#define WHY_KINETO_CATEGORIES 17
#define WHY_KINETO_FLOW_CATEGORIES 6

typedef struct {
    WhyRange range;
    WhyGroupId rank;
    WhyTrackId thread;
    WhyStr name;
    /* Another rank's call with the same correlation, or WHY_NONE. */
    uint32_t namesake;
    /* The stream of its first work, or WHY_NONE if it launches nothing. */
    uint32_t stream;
    /* Its work runs on several streams, as a graph's branches do. */
    bool branches;
    bool has_sync_record;
    bool blocks;
} Call;

typedef struct {
    WhyTrackId track;
    WhyGroupId gpu;
    uint32_t device;
    /* While gathering, the rank in whose part of the file its last work lay. */
    WhyGroupId rank;
    /* The greatest so far, as CUPTI hands over its buffers in no set order. */
    WhyTime last_end;
    int64_t last_correlation;
} Stream;

typedef struct {
    WhyRange range;
    /* -1 if absent. */
    int64_t correlation;
    /* When its call began, or else when it did. */
    WhyTime launched;
    uint32_t stream;
    WhyStr name;
    /* Each is WHY_NONE if unknown. */
    WhyGroupId rank;
    uint32_t call;
} Work;

/* Where a record lies: in which process, and in which rank's part of the file. */
typedef struct {
    WhyGroupId process;
    WhyGroupId turn;
} Origin;

typedef struct {
    int64_t correlation;
    /* The correlation of the call that recorded the event, and its stream. */
    int64_t event;
    WhyTrackId event_queue;
    WhyTrackId queue;
    uint32_t device;
    WhyStr name;
    Origin origin;
} Sync;

typedef struct {
    WhyEvent event;
    WhyLink link;
    WhyFlowRole role;
    Origin origin;
} HeldFlow;

typedef struct {
    /* The set of processes that have operators or calls, and the last of them in the file. */
    WhyMap seen;
    WhyGroupId turn;
    /* The order of the file does not tell whose a GPU record is. */
    bool mixed;
    /* The first rank to make a call, and whether any other does. */
    WhyGroupId first;
    bool several;
    /* From a correlation to its first call, and from that and another rank to that rank's. */
    WhyMap first_calls;
    WhyMap later_calls;
    /* From a stream's track and a rank that came to it second, to that rank's own track. */
    WhyMap own_tracks;
    /* When mixed: from a GPU's process to its rank. */
    WhyMap rank_of_gpu;
} Ranks;

struct WhyKineto {
    WhyBuilder *builder;
    WhyMemory *memory;
    WhyStr categories[WHY_KINETO_CATEGORIES];
    WhyStr flow_categories[WHY_KINETO_FLOW_CATEGORIES];
    WhyStr memory_event;
    WhyStr out_of_memory_event;
    WhyOperators operators;
    WHY_COLUMN(Call) calls;
    WHY_COLUMN(Stream) streams;
    WHY_COLUMN(Work) work;
    WHY_COLUMN(Sync) syncs;
    WHY_COLUMN(HeldFlow) flows;
    WhyMap stream_of_track;
    WhyMap memory_counters;
    Ranks ranks;
};

static inline const char *why_kineto_text(const WhyKineto *kineto, WhyStr string)
{
    return why_strings_get(why_builder_get_strings(kineto->builder), string);
}

/* Kineto writes -1 for what it does not know. Scripts that rewrite a trace may turn 7 into 7.0. */
static inline int64_t why_kineto_number(WhyArgReader args, const char *key)
{
    WhyArg arg;
    uint64_t number;
    return why_args_find(args, key, &arg) && why_arg_get_count(&arg, &number) && number <= INT64_MAX
               ? (int64_t)number
               : -1;
}

/* Ranks, in why-kineto-ranks.c. */

/* Notes that the file has come to an operator or call of that process. */
bool why_ranks_take_turn(WhyKineto *kineto, WhyGroupId process);
bool why_ranks_add_call(WhyKineto *kineto, Call call, int64_t correlation);
/* Gives the current rank a track of its own, if this work shows that the stream was another's. */
bool why_ranks_part_stream(WhyKineto *kineto, const WhyKinetoRecord *record, int64_t correlation);
WhyTrackId why_ranks_get_track(const WhyKineto *kineto, WhyTrackId track, WhyGroupId rank);
/* Once all is gathered: sets the rank and the call of all work. */
bool why_ranks_assign(WhyKineto *kineto);
/* After that: the rank of another record, and its call. WHY_NONE and NULL if there is none. */
WhyGroupId why_ranks_get_owner(const WhyKineto *kineto, Origin origin);
Call *why_ranks_find_call(const WhyKineto *kineto, WhyGroupId rank, int64_t correlation);
/* Whether ranks use the same correlations. */
static inline bool why_ranks_collide(const WhyKineto *kineto)
{
    return kineto->ranks.later_calls.len > 0;
}
void why_ranks_clear(WhyKineto *kineto);

/* Gives the builder the waits of calls and streams, once work has its calls. */
bool why_kineto_add_waits(WhyKineto *kineto);

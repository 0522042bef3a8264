/* What is gathered of PyTorch's records until the file ends. A rank is one process of a distributed
 * run, and its section is its part of a merged file; see why-pytorch-ranks.c. A correlation is the
 * id that a call shares with the GPU work that it launched. False means that memory was refused. */
#pragma once

#include "why-collective-builder.h"
#include "why-pytorch.h"

typedef enum __attribute__((packed)) {
    OPERATOR_PLAIN,
    OPERATOR_BACKWARD,
    /* It hands a collective to gloo or NCCL, as c10d::allreduce_ does. */
    OPERATOR_CALLS_COLLECTIVE,
    /* It waits for a collective, as _c10d_functional::wait_tensor does. */
    OPERATOR_WAITS,
    /* It is no operator, but a range that the program named. */
    OPERATOR_ANNOTATION,
} OperatorRole;

typedef struct {
    WhyRange range;
    WhyGroupId process;
    WhyTrackId thread;
    OperatorRole role;
} Operator;

/* A collective that runs on the CPU, and which thread called it when. If no call is recorded, those
 * are its own thread and start. */
typedef struct {
    WhyCollective part;
    WhyTrackId caller;
    WhyTime called;
} HostCollective;

/* A collective that runs on the GPU, with its row of `work`. */
typedef struct {
    WhyCollective part;
    uint32_t work;
} CollectiveKernel;

/* A call of the GPU's API, such as cudaLaunchKernel. */
typedef struct {
    WhyRange range;
    WhyGroupId rank;
    WhyTrackId thread;
    WhyStr name;
    /* The next call with the same correlation, which is another rank's, or WHY_NONE. */
    uint32_t next_rank;
    /* The stream of the call's first work, or WHY_NONE if it launches nothing. */
    uint32_t stream;
    /* The call's work runs on several streams, as a CUDA graph's branches do. */
    bool branches;
    bool has_sync_record;
    bool blocks;
    /* It waits for a GPU that is busy with work from before the recording. */
    bool awaits_unrecorded;
} ApiCall;

typedef struct {
    WhyTrackId track;
    WhyGroupId gpu;
    uint32_t device;
    /* The rank in whose section of the file the stream's latest work was found. */
    WhyGroupId rank;
    WhyTime first_start;
    /* The greatest end and correlation so far. CUPTI delivers records in no fixed order. */
    WhyTime last_end;
    int64_t last_correlation;
} GpuStream;

/* A kernel, copy or memset. */
typedef struct {
    WhyRange range;
    /* -1 if absent. */
    int64_t correlation;
    /* When the launching call began or, without one, when the work did. */
    WhyTime launched;
    uint32_t stream;
    WhyStr name;
    /* The rank, and a row of `calls`. Each is WHY_NONE if unknown. */
    WhyGroupId rank;
    uint32_t call;
    bool is_collective;
} GpuRecord;

/* Where a record lies: in which process, and in which rank's section of the file. */
typedef struct {
    WhyGroupId process;
    WhyGroupId section;
} RecordPlace;

/* A "cuda_sync" record, which says what a call or a stream waited for. */
typedef struct {
    int64_t correlation;
    /* For a wait on a CUDA event: the correlation of its cudaEventRecord call, and its stream. */
    int64_t event;
    WhyTrackId event_queue;
    WhyTrackId queue;
    uint32_t device;
    WhyStr name;
    RecordPlace place;
} SyncRecord;

typedef struct {
    WhyEvent event;
    WhyLink link;
    WhyFlowRole role;
    RecordPlace place;
} HeldFlow;

typedef struct {
    /* The processes that have operators or calls, and the one whose section is being read. */
    WhyMap seen;
    WhyGroupId section;
    /* Sections are interleaved, so the file's order does not tell whose a GPU record is. */
    bool mixed;
    /* The first rank to make a call, and whether any other does. */
    WhyGroupId first;
    bool several;
    /* `first_calls` maps a correlation to the row of the first call that has it. `later_calls` maps
     * that row and another rank to the other rank's call with the same correlation. */
    WhyMap first_calls;
    WhyMap later_calls;
    /* From a stream's track and a second rank that uses the same ids, to that rank's own track. */
    WhyMap own_tracks;
    /* When mixed: from a GPU's process to its rank. */
    WhyMap rank_of_gpu;
} Ranks;

struct WhyPytorch {
    WhyBuilder *builder;
    WhyMemory *memory;
    /* From a category to its RecordKind. */
    WhyMap kinds;
    WhyStr memory_event;
    WhyStr out_of_memory_event;
    WHY_COLUMN(Operator) operators;
    WHY_COLUMN(HostCollective) host_collectives;
    WHY_COLUMN(CollectiveKernel) collective_kernels;
    WHY_COLUMN(ApiCall) calls;
    WHY_COLUMN(GpuStream) streams;
    WHY_COLUMN(GpuRecord) work;
    WHY_COLUMN(SyncRecord) syncs;
    WHY_COLUMN(HeldFlow) flows;
    WhyMap stream_of_track;
    WhyMap memory_counters;
    Ranks ranks;
    /* How many ranks the job has, or 0. */
    uint32_t world_size;
    /* Whether sync records say which streams wait for which, and when calls told one to wait. */
    bool states_stream_waits;
    WhyTimes stream_wait_calls;
};

static inline const char *why_pytorch_text(const WhyPytorch *pytorch, WhyStr string)
{
    return why_strings_get(why_builder_get_strings(pytorch->builder), string);
}

/* Gives -1 if unknown, as Kineto writes it. Scripts that rewrite a trace may turn 7 into 7.0. */
static inline int64_t why_pytorch_number(WhyArgReader args, const char *key)
{
    WhyArg arg;
    uint64_t number;
    return why_args_find(args, key, &arg) && why_arg_get_count(&arg, &number) && number <= INT64_MAX
               ? (int64_t)number
               : -1;
}

/* Notes that the file has come to an operator or call of `process`. */
bool why_pytorch_enter_section(WhyPytorch *pytorch, WhyGroupId process);
bool why_pytorch_add_call(WhyPytorch *pytorch, ApiCall call, int64_t correlation);
/* Gives the current section's rank its own track for the record's stream, if the record shows that
 * another rank already uses the same pid and tid. */
bool why_pytorch_split_stream(WhyPytorch *pytorch, const WhyPytorchRecord *record,
                              int64_t correlation);
/* The track that why_pytorch_split_stream() gave `rank` in place of `track`, or else `track`. */
WhyTrackId why_pytorch_get_track(const WhyPytorch *pytorch, WhyTrackId track, WhyGroupId rank);
/* Once all is gathered: sets the rank and the call of all work. */
bool why_pytorch_assign_ranks(WhyPytorch *pytorch);
/* Once ranks are assigned: a record's rank, or WHY_NONE; and a rank's call, or NULL. */
WhyGroupId why_pytorch_get_rank(const WhyPytorch *pytorch, RecordPlace place);
ApiCall *why_pytorch_find_call(const WhyPytorch *pytorch, WhyGroupId rank, int64_t correlation);
/* Whether ranks use the same correlations. */
static inline bool why_pytorch_ranks_collide(const WhyPytorch *pytorch)
{
    return pytorch->ranks.later_calls.len > 0;
}

/* Gives the builder the waits of calls and streams, once work has its calls. */
bool why_pytorch_add_waits(WhyPytorch *pytorch);

bool why_pytorch_add_operator(WhyPytorch *pytorch, const WhyPytorchRecord *record,
                              bool is_annotation);
/* Orders the operators by process and time, and gives the builder the waits for backward passes. */
bool why_pytorch_add_autograd_waits(WhyPytorch *pytorch);

bool why_pytorch_is_collective_kernel(const char *name);
/* The kernel is the work that will be gathered next. */
bool why_pytorch_gather_collective_kernel(WhyPytorch *pytorch, const WhyPytorchRecord *record);
bool why_pytorch_gather_host_collective(WhyPytorch *pytorch, const WhyPytorchRecord *record);
/* These give the builder the collectives: the first once work has its ranks and before it is
 * sorted, and the second once operators are ordered. */
bool why_pytorch_add_collective_kernels(WhyPytorch *pytorch);
bool why_pytorch_add_host_collectives(WhyPytorch *pytorch);

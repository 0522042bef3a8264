/* Lines as workers parse them, and how they then reach the builder. */
#pragma once

#include "why-ftrace-text.h"
#include "why-map.h"
#include "why-sample-builder.h"

typedef enum __attribute__((packed)) {
    WHY_RECORD_SCHED,
    /* atrace's markers. */
    WHY_RECORD_BEGIN,
    WHY_RECORD_END,
    WHY_RECORD_COUNTER,
    WHY_RECORD_ASYNC_BEGIN,
    WHY_RECORD_ASYNC_END,
    WHY_RECORD_MARK,
    /* Any event that means nothing more to us. */
    WHY_RECORD_INSTANT,
    /* Instants that the two ends of a Binder transaction's arrow are tied to. */
    WHY_RECORD_BINDER_SENT,
    WHY_RECORD_BINDER_RECEIVED,
    WHY_RECORD_GPU,
    WHY_RECORD_CLOCK_SYNC,
    WHY_RECORD_SAMPLE,
    /* perf's switch records, and its note that a thread ends. */
    WHY_RECORD_PERF_SWITCH,
    WHY_RECORD_PERF_EXIT,
    /* ftrace's, which is not read. */
    WHY_RECORD_STACK_TRACE,
    /* From here on they have no header. */
    WHY_RECORD_STACK_FRAME,
    /* Of the frame before. */
    WHY_RECORD_SOURCE_LINE,
    /* The CPU lost events before its next one. */
    WHY_RECORD_LOSS,
    WHY_RECORD_PROBLEM,
} WhyRecordKind;

static inline bool why_record_is_binder(WhyRecordKind kind)
{
    return kind == WHY_RECORD_BINDER_SENT || kind == WHY_RECORD_BINDER_RECEIVED;
}

typedef enum __attribute__((packed)) {
    WHY_JOB_QUEUED,
    WHY_JOB_HANDED_OVER,
    WHY_JOB_DONE,
    WHY_JOB_DEPENDS,
    WHY_JOB_VBLANK,
} WhyJobStep;

/* The events that tell of jobs, each with its own way to identify one. */
typedef enum __attribute__((packed)) {
    WHY_JOBS_DRM,
    /* Before Linux 6.17. */
    WHY_JOBS_DRM_BY_ADDRESS,
    WHY_JOBS_AMDGPU,
    WHY_JOB_FAMILIES
} WhyJobFamily;

typedef struct {
    /* 0 where `number` is the fence's address. */
    uint64_t context;
    uint64_t number;
} WhyFence;

typedef struct {
    WhyTime time;
    WhyFence fence;
    /* What the job depends on. */
    WhyFence awaited;
    /* The job's number on its ring, or a vblank's CRTC. */
    uint64_t id;
    WhyStr ring;
    WhyStr device;
    /* The thread that it happened on, and that thread's name. */
    int32_t tid;
    WhyStr task;
    WhyJobStep step;
    WhyJobFamily family;
} WhyJobEvent;

typedef WHY_COLUMN(WhyJobEvent) WhyJobEvents;

typedef struct {
    /* The thread on the other side, if the record is of a whole CPU; else the idle task. */
    int32_t other;
    bool is_cpu_wide;
    bool leaves;
    bool is_preempted;
} WhyPerfSwitch;

typedef struct {
    /* Its time, CPU, current thread and context serve every kind that has a header. */
    WhySchedEvent event;
    /* The thread's process and name, as far as the line gives them. */
    int32_t pid;
    WhyStr task;
    /* Within the block, from 0. */
    uint32_t line;
    WhyRecordKind kind;
    union {
        struct {
            WhyStr name;
            WhyStr category;
            /* A closed list in the batch's `args`. */
            uint32_t args_at;
            uint32_t args_len;
            /* The process that a marker names. */
            int32_t owner;
            /* The track of that process that it names, if any. */
            WhyStr track;
            union {
                double value;
                /* Or the number of a Binder transaction. */
                uint64_t cookie;
            };
        };
        struct {
            WhyStr event;
            uint64_t period;
        } sample;
        WhyPerfSwitch switching;
        WhyStackFrame frame;
        /* A row of the batch's `jobs`. */
        uint32_t job;
        WhyProblem problem;
    };
} WhyRecord;

/* What one worker makes of one block. */
typedef struct {
    WhyMemory *memory;
    WhyStrings *strings;
    WhyStringCache cache;
    WHY_COLUMN(WhyRecord) records;
    WhyJobEvents jobs;
    WhyBytes args;
    uint32_t line_count;
    /* Set, and never cleared, by the calls below. */
    bool refused_memory;
} WhyFtraceBatch;

static inline WhyStr why_batch_intern(WhyFtraceBatch *batch, WhyChars text)
{
    const WhyStr id =
        why_strings_add_cached(batch->strings, &batch->cache, text.at, why_chars_len(text));
    batch->refused_memory |= id == WHY_NONE;
    return id;
}

static inline void why_batch_add(WhyFtraceBatch *batch, const WhyRecord *record)
{
    batch->refused_memory |= !why_column_push(batch->memory, &batch->records, *record);
}

void why_batch_add_problem(WhyFtraceBatch *batch, WhyProblem problem);
/* Gives a record one more argument. No other record may get one in between. */
void why_batch_add_arg(WhyFtraceBatch *batch, WhyRecord *record, WhyChars key, WhyChars value);

/* Adds the records for what follows a line's header. */
void why_ftrace_parse_event(WhyFtraceBatch *batch, const WhyFtraceHeader *header);

/* These complete a record, and are false if the payload is not as it should be. */
bool why_ftrace_parse_marker(WhyFtraceBatch *batch, WhyChars payload, WhyRecord *record);
bool why_ftrace_parse_job(WhyFtraceBatch *batch, WhyChars payload, WhyJobStep step,
                          WhyJobFamily family, WhyRecord *record);

/* Completes a sample's record, and adds it with the frame that its line may end in. */
void why_perf_parse_sample(WhyFtraceBatch *batch, const WhyFtraceHeader *header, WhyRecord *record);
/* These add a record if the line is "address symbol+offset (library)", or else, as perf's srcline
 * field has it, "file:line" or "library[address]". */
bool why_perf_parse_frame(WhyFtraceBatch *batch, WhyChars line);
bool why_perf_parse_source_line(WhyFtraceBatch *batch, WhyChars line);
/* Takes off the frame that perf can put after a tracepoint's payload. */
void why_perf_drop_frame(WhyChars *payload);
/* The interrupt that a kernel function serves, or WHY_CONTEXT_NONE. */
WhySchedContext why_perf_find_context(const char *function);
/* False if the payload is not as it should be. */
bool why_perf_parse_switch(WhyChars payload, bool is_cpu_wide, WhyRecord *record);

/* The latest sample, whose frames may go on in the next block. */
typedef struct {
    WHY_COLUMN(WhyStackFrame) frames;
    WhyTime time;
    uint64_t period;
    WhyTrackId track;
    bool is_idle;
    bool is_open;
} WhyPerfSample;

bool why_perf_begin_sample(WhyBuilder *builder, WhyPerfSample *sample, const WhyRecord *record,
                           WhyTime time);
/* Takes a frame or a source line. */
bool why_perf_extend_sample(WhyBuilder *builder, WhyPerfSample *sample, const WhyRecord *record);
bool why_perf_end_sample(WhyBuilder *builder, WhyPerfSample *sample);

typedef struct {
    WhyTime time;
    /* The time of the thread's last line before its next switch. */
    WhyTime last_seen;
    int32_t cpu;
    int32_t tid;
    WhyPerfSwitch what;
} WhyHeldSwitch;

typedef struct {
    WHY_COLUMN(WhyHeldSwitch) held;
    WhyMap last_of_tid;
    bool has_tracepoint;
} WhyPerfSwitches;

bool why_perf_hold_switch(WhyMemory *memory, WhyPerfSwitches *switches, const WhyRecord *record,
                          WhyTime time);
void why_perf_note_running(WhyPerfSwitches *switches, int32_t tid, WhyTime time);
bool why_perf_add_switches(WhyBuilder *builder, const WhyPerfSwitches *switches);

/* Joins the events into jobs, and adds those to their queues. It reorders the events. */
bool why_ftrace_add_jobs(WhyBuilder *builder, WhyJobEvents *events);

#define WHY_FTRACE_TASK_CACHE_SIZE 1024

typedef struct {
    WhyBuilder *builder;
    /* For the report; see WhyEmbeddedTrace. */
    uint64_t lines_before;
    const char *name;
    /* Added to all times. */
    WhyTime shift;
    uint64_t event_count;
    WhyTime latest;
    WhyPerfSample sample;
    WhyPerfSwitches switches;
    /* A wake-up without flags waits for its call chain, which may show an interrupt. */
    WhySchedEvent wake_up;
    bool holds_wake_up;
    /* In one that is not read. */
    bool in_stack;
    /* The CPUs that have lost events since their last one have a value of 1. */
    WhyMap losing;
    size_t losing_count;
    WhyJobEvents jobs;
    /* What the builder has been told of recent threads. */
    struct WhyFtraceTask {
        int32_t tid;
        int32_t pid;
        WhyStr name;
    } tasks[WHY_FTRACE_TASK_CACHE_SIZE];
} WhyFtraceCommitter;

bool why_ftrace_commit(WhyFtraceCommitter *committer, const WhyFtraceBatch *batch);
/* Hands in what had to wait for the last event. */
bool why_ftrace_commit_rest(WhyFtraceCommitter *committer);

/* Kernel text is read in two stages. Threads parse blocks of lines into records, side by side, and
 * the committer gives the records to the builder in file order. */
#pragma once

#include "why-binder.h"
#include "why-blocks.h"
#include "why-ftrace-line.h"
#include "why-gpu-jobs.h"
#include "why-kernel-events.h"
#include "why-reader.h"
#include "why-sample-builder.h"

typedef enum __attribute__((packed)) {
    WHY_FTRACE_SCHED,
    WHY_FTRACE_MARKER,
    /* An event that is only shown, with its payload as an argument. */
    WHY_FTRACE_INSTANT,
    /* The two ends of a Binder transaction, which are instants too. */
    WHY_FTRACE_BINDER_SENT,
    WHY_FTRACE_BINDER_RECEIVED,
    WHY_FTRACE_GPU,
    WHY_FTRACE_SAMPLE,
    /* perf's switch records, and its note that a thread ends. */
    WHY_FTRACE_PERF_SWITCH,
    WHY_FTRACE_PERF_EXIT,
    /* The lines that announce ftrace's stack traces. A user stack has only addresses. */
    WHY_FTRACE_KERNEL_STACK,
    WHY_FTRACE_USER_STACK,
    /* The kinds from here on are of lines without a header. */
    WHY_FTRACE_STACK_FRAME,
    /* The source line of the stack frame before it. */
    WHY_FTRACE_SOURCE_LINE,
    /* The CPU lost events before its next one. */
    WHY_FTRACE_LOSS,
    WHY_FTRACE_PROBLEM,
} WhyFtraceRecordKind;

typedef struct {
    /* With `is_cpu_wide`, the tid on the other side of the switch. Otherwise 0, the idle task. */
    int32_t other;
    bool is_cpu_wide;
    bool leaves;
    bool is_preempted;
} WhyPerfSwitch;

typedef struct {
    /* The time, CPU, current thread and context here serve every kind that has a header. */
    WhySchedEvent event;
    /* The thread's process and name, as far as the line gives them. */
    int32_t pid;
    WhyStr task;
    /* The line's number within the block, from 0. */
    uint32_t line;
    WhyFtraceRecordKind kind;
    WhyBinderRole binder_role;
    union {
        WhyAtraceMarker marker;
        struct {
            WhyStr name;
            WhyStr category;
            WhyInternedArgs args;
            uint64_t binder_id;
        } instant;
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
} WhyFtraceRecord;

/* The records of one block. */
typedef struct {
    /* Its `refused_memory` stands for the whole batch. */
    WhyInterner text;
    WHY_COLUMN(WhyFtraceRecord) records;
    WhyGpuJobEvents jobs;
    uint32_t line_count;
    /* A copy of WhyFtraceCommitter's `is_whole`. */
    bool is_whole;
} WhyFtraceBatch;

static inline void why_ftrace_add_record(WhyFtraceBatch *batch, const WhyFtraceRecord *record)
{
    batch->text.refused_memory |= !why_column_push(batch->text.memory, &batch->records, *record);
}

void why_ftrace_add_problem(WhyFtraceBatch *batch, WhyProblem problem);

/* Adds the records for what follows a line's header. */
void why_ftrace_parse_event(WhyFtraceBatch *batch, const WhyFtraceHeader *header);

/* Completes an event that has its stage and family. False for a payload that does not fit them. */
bool why_ftrace_parse_job(WhyFtraceBatch *batch, WhyChars payload, WhyGpuJobEvent *job);

/* Turns the name that perf printed for a sampled event into the one that its samples go by. */
WhyStr why_perf_name_event(WhyFtraceBatch *batch, WhyChars printed);
/* Each adds a record and returns true if the line has its form. A frame is "address symbol+offset
 * (library)". A source line, from perf's srcline field, is "file:line" or "library[address]". */
bool why_perf_parse_frame(WhyFtraceBatch *batch, WhyChars line);
bool why_perf_parse_source_line(WhyFtraceBatch *batch, WhyChars line);
/* Adds the record for a frame of ftrace's: what follows "=> ". */
void why_ftrace_parse_frame(WhyFtraceBatch *batch, WhyChars line);
/* Takes off the frame that perf can put after a tracepoint's payload. */
void why_perf_drop_frame(WhyChars *payload);
/* The interrupt that a kernel function serves, or WHY_CONTEXT_NONE. */
WhySchedContext why_perf_find_context(const char *function);
/* False if the payload is not as it should be. */
bool why_perf_parse_switch(WhyChars payload, bool is_cpu_wide, WhyFtraceRecord *record);

/* What the lines of a stack belong to. */
typedef enum { WHY_CHAIN_NONE, WHY_CHAIN_OF_SAMPLE, WHY_CHAIN_OF_SWITCH } WhyChainOwner;

/* The latest sample or switch, whose frames may go on in the next block. */
typedef struct {
    WHY_COLUMN(WhyStackFrame) frames;
    WhyChainOwner owner;
    WhyTime time;
    /* The thread of a switch. */
    int32_t tid;
    /* These are a sample's. */
    uint64_t period;
    WhyTrackId track;
    int32_t pid;
    WhyStr task;
    WhyStr event;
    WhyWeightUnit unit;
    bool is_idle;
} WhyCallChain;

typedef struct {
    WhyTime time;
    /* The time of the thread's last event before its next switch. */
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

bool why_perf_add_switches(WhyBuilder *builder, const WhyPerfSwitches *switches);

typedef struct {
    WhyTime time;
    /* The thread that left. */
    int32_t tid;
} WhyFtraceSwitch;

typedef struct {
    WhyBuilder *builder;
    /* Keeps the tables below until it is freed. */
    WhyMemory *memory;
    /* For the report; see WhyEmbeddedText. */
    uint64_t lines_before;
    const char *name;
    /* The text is known not to be cut, even if it does not end with a line break. */
    bool is_whole;
    /* Added to all times. */
    WhyTime shift;
    uint64_t event_count;
    WhyTime latest;
    WhyCallChain chain;
    /* By CPU, while a switch is its last event. CPUs that share an entry only lose a stack. */
    WhyFtraceSwitch last_switches[256];
    /* Maps a tid to 1 from a sched_switch that takes it off a CPU until its next line. */
    WhyMap has_left;
    /* Some sample's event measures time. */
    bool samples_time;
    WhyPerfSwitches switches;
    /* A wake-up whose line has no flags column is held until its call chain has been read, since
     * the chain may show that it came from an interrupt. */
    WhySchedEvent wake_up;
    bool holds_wake_up;
    /* The lines of a stack that is not read are being skipped. */
    bool in_stack;
    /* Maps a CPU to 1 from a notice of lost events until that CPU's next event. */
    WhyMap losing;
    size_t losing_count;
    WhyGpuJobEvents jobs;
    WhyBinderEnds binder;
    WhyKernelThreads threads;
} WhyFtraceCommitter;

/* The `commit` of a WhyBlockReader. */
bool why_ftrace_commit(void *committer, void *batch, WhyBlock *block);
/* Call this after the last line. It adds the last stack, the held switches, Binder's waits
 * and the GPU jobs. */
bool why_ftrace_commit_rest(WhyFtraceCommitter *committer);

/* Where the output of "atrace -z" has its packed text; 0 for any other file. */
size_t why_ftrace_find_packed(const uint8_t *head, size_t len);
bool why_ftrace_read_packed(WhyBuilder *builder, WhyStream *stream, size_t start,
                            const WhyLoadOptions *options, uint64_t *event_count);

/* Sets an error from what was reported, or else says `otherwise`. */
void why_ftrace_explain_no_events(WhyBuilder *builder, const char *otherwise, GError **error);

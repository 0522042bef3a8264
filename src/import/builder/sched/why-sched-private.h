/* What the parts of the scheduler tracker share. Until it is linked, its tables name threads and
 * CPUs by their rows here, and all times but those of vertices are on the capture's clock. */
#pragma once

#include "why-builder-private.h"
#include "why-sched-builder.h"

/* The state of a thread that has not been seen yet, or has died. */
#define WHY_THREAD_ABSENT WHY_THREAD_STATES
#define WHY_IDLE_TID 0

typedef enum {
    WHY_SOFTIRQ_HI,
    WHY_SOFTIRQ_TIMER,
    WHY_SOFTIRQ_NET_TX,
    WHY_SOFTIRQ_NET_RX,
    WHY_SOFTIRQ_BLOCK,
    WHY_SOFTIRQ_IRQ_POLL,
    WHY_SOFTIRQ_TASKLET,
    WHY_SOFTIRQ_SCHED,
    WHY_SOFTIRQ_HRTIMER,
    WHY_SOFTIRQ_RCU,
    WHY_SOFTIRQS
} WhySoftirq;

/* A WhySchedEvent with rows for ids. */
typedef struct {
    WhyTime time;
    uint32_t cpu;
    uint32_t current;
    /* A thread, or the number of a TCP packet; or WHY_NONE. */
    uint32_t subject;
    WhyStr name;
    int32_t number;
    WhySchedKind kind;
    WhySchedContext context;
    /* For a switch: the CPU's next one takes off another thread than this one brings in. */
    bool before_missing;
} WhySchedStep;

typedef struct {
    WhyRange range;
    uint32_t thread;
    uint32_t cpu;
} WhySchedSlice;

/* What ended a sleep. */
typedef struct {
    /* Where a thread is behind it; or WHY_NONE for both. */
    uint32_t thread;
    uint32_t vertex;
    WhyStr label;
    WhyPathState state;
} WhyCause;

#define WHY_CAUSE_UNKNOWN ((WhyCause){WHY_NONE, WHY_NONE, WHY_STR_EMPTY, WHY_PATH_BLOCKED})

typedef struct {
    WhyStr name;
    int32_t number;
    WhySchedContext context;
} WhyInterrupt;

/* A source's machine. */
typedef struct {
    uint32_t source;
    /* Its groups for CPUs, and for threads of no known process. */
    WhyGroupId cpus;
    WhyGroupId threads;
    WhyRange extent;
    bool has_switches;
    bool has_waking;
    bool misses_switches;
    /* Where some CPU's events were lost. In order, and apart. */
    WHY_COLUMN(WhyRange) gaps;
} WhySchedHost;

typedef struct {
    uint32_t host;
    /* Negative for the events that name no CPU. */
    int32_t number;
    WhyTrackId track;
    uint32_t current;
    /* The thread that its first switch takes off, until then. */
    uint32_t first;
    /* The thread that its last switch took off, and whether the next switch bears `current` out. */
    uint32_t departed;
    bool is_sure;
    WhyTime last_event;
    /* Outermost first. */
    WHY_COLUMN(WhyInterrupt) interrupts;
    /* The sender of the packet that it is handling. */
    WhyCause packet;
    WhyStagedSlices turns;
} WhySchedCpu;

typedef struct {
    uint32_t host;
    int32_t tid;
    WhyTrackId track;
    WhyGroupId process;
    WhyStr name;
    WhyTime named_at;
    WHY_COLUMN(WhyVertex) vertices;
    WhyStagedSlices states;
    /* It ran, or some table names it, so it needs a track. */
    bool took_part;

    WhyThreadState state;
    WhyTime since;
    /* The start of this state was not recorded. */
    bool partial;
    bool exiting;
    /* While it runs, or is about to. */
    uint32_t cpu;
    /* What made it runnable. */
    WhyCause cause;
    /* A wake-up that came while it ran, and the latest switch-out that it can have raced. */
    WhyCause early_cause;
    WhyTime early_until;
    /* When it was first charged for CPU time while not known to run, or WHY_TIME_NONE. */
    WhyTime charged_from;
    /* For the sleep that has yet to end. */
    WhyStr reason;
    bool waits_for_io;
    /* The span and the vertex with which its latest sleep ended, or WHY_NONE. */
    uint32_t sleep_span;
    uint32_t sleep_vertex;
    /* Real-time kernels take threads off the CPU in the middle of a softirq. */
    WhyInterrupt softirq;
} WhySchedThread;

struct WhySched {
    WhyBuilder *builder;
    WhyMemory *memory;
    WHY_COLUMN(WhySchedStep) steps;
    WHY_COLUMN(WhySchedSlice) turns;
    WHY_COLUMN(WhySchedHost) hosts;
    WHY_COLUMN(WhySchedCpu) cpus;
    WHY_COLUMN(WhySchedThread) threads;
    WhyMap cpu_of_number;
    WhyMap thread_of_tid;
    WhyMap packet_sequences;
    WhyMap packets;

    /* While playing. For each packet, who sent it, until it arrives. */
    WhyCause *senders;
    WhyMap interrupt_names;
    WhyMap cause_of_interrupt;
    WHY_COLUMN(WhyCause) interrupt_causes;
    /* False once the vertices have come from other rules. */
    bool writes_vertices;
    /* By state, and then by whether the span is partial. */
    WhyLabelId state_labels[WHY_THREAD_STATES][2];
};

static inline bool why_is_asleep(WhyThreadState state)
{
    return state == WHY_THREAD_SLEEPING || state == WHY_THREAD_UNINTERRUPTIBLE;
}

static inline bool why_sched_is_gap(WhySchedKind kind)
{
    return kind == WHY_SCHED_LOST || kind == WHY_SCHED_UNRECORDED;
}

/* Staging */

/* What the kernel would call a track's thread. Not positive if that is not known. */
int32_t why_sched_tid_of_track(const WhyStagedTrack *track);
/* Traces that leave the pid out, or name their process instead, contradict nothing. */
bool why_sched_may_be_one_process(const WhyBuilder *builder, WhyTrackId track,
                                  const WhySchedThread *thread);

/* These are WHY_NONE when memory is refused. */
uint32_t why_sched_thread(WhySched *sched, uint32_t host, int32_t tid);
WhyTrackId why_sched_thread_track(WhySched *sched, uint32_t thread);
WhyTrackId why_sched_cpu_track(WhySched *sched, uint32_t cpu);

/* Rows */

/* Puts a vertex at the end of a thread's row. `vertex.time` is on the capture's clock. */
static inline bool why_sched_add_vertex(WhySched *sched, WhySchedThread *thread, WhyVertex vertex)
{
    vertex.time -= sched->builder->capture->origin;
    thread->took_part = true;
    return !sched->writes_vertices || (thread->vertices.len < WHY_NONE &&
                                       why_column_push(sched->memory, &thread->vertices, vertex));
}

/* Ends a thread's state and begins another. `cause` is NULL unless this is a wake-up. */
bool why_sched_change_state(WhySched *sched, WhySchedThread *thread, WhyTime time,
                            WhyThreadState next, const WhyCause *cause);
/* Takes its state up to the end of the recording. */
bool why_sched_end_row(WhySched *sched, WhySchedThread *thread);
/* Names the sleep that a thread is in, is about to begin, or has just been woken from. */
void why_sched_give_reason(WhySched *sched, WhySchedThread *thread, WhyStr reason, bool for_io);
bool why_sched_add_turn(WhySched *sched, const WhySchedSlice *turn);

/* Causes */

bool why_sched_enter(WhySched *sched, WhySchedCpu *cpu, WhyInterrupt interrupt);
void why_sched_leave(WhySchedCpu *cpu, WhySchedContext context);
/* Who or what is acting on the step's CPU. A thread gets a vertex for it. */
bool why_sched_find_cause(WhySched *sched, const WhySchedStep *step, WhyCause *cause);
bool why_sched_follow_packet(WhySched *sched, const WhySchedStep *step);

/* The rule sets, which go through the steps in order */

bool why_sched_play_own_rules(WhySched *sched);
/* Makes only vertices. */
bool why_sched_play_reference_rules(WhySched *sched);

/* Whether to give up, asked at every step. */
static inline bool why_sched_is_cancelled(const WhySched *sched, size_t step)
{
    return step % (1U << 16) == 0 && g_cancellable_is_cancelled(sched->builder->cancellable);
}

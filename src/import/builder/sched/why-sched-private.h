/* The scheduler tracker's state, and what its files share.
 *
 * Until the tracker is linked, threads and CPUs are named by their rows here, even in the capture's
 * tables. Vertices count from the origin; all other times are staged ones. */
#pragma once

#include "why-sched-builder.h"
#include "why-staging.h"

/* The state of a thread that has not been seen yet, or has died. */
#define WHY_THREAD_ABSENT WHY_THREAD_STATES
#define WHY_IDLE_TID 0

/* The kernel's numbers for softirqs. why-sched-wakers.c names them all. */
enum { WHY_SOFTIRQ_NET_TX = 2, WHY_SOFTIRQ_NET_RX = 3, WHY_SOFTIRQS = 10 };

/* A WhySchedEvent with rows in place of ids. */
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
    /* For a switch: a switch is missing after it, because the CPU's next recorded switch takes off
     * a different thread than this one brings in. */
    bool before_missing;
} WhyStagedSchedEvent;

typedef struct {
    WhyRange range;
    uint32_t thread;
    uint32_t cpu;
} WhySchedSlice;

/* What was behind an event: a thread, an interrupt or a packet's sender. Mostly the event is a
 * wake-up, and this is what ended the sleep. */
typedef struct {
    /* The thread and its vertex; WHY_NONE for both if no thread is behind the event. */
    uint32_t thread;
    uint32_t vertex;
    /* The interrupt's name, or empty; and what the sleeper was therefore waiting for. */
    WhyStr label;
    WhyPathState state;
} WhyWaker;

#define WHY_WAKER_UNKNOWN ((WhyWaker){WHY_NONE, WHY_NONE, WHY_STR_EMPTY, WHY_PATH_BLOCKED})

typedef struct {
    WhyStr name;
    int32_t number;
    WhySchedContext context;
} WhyInterrupt;

/* The machine that a source recorded. */
typedef struct {
    uint32_t source;
    /* The host's groups for CPUs, and for threads of no known process. */
    WhyGroupId cpus;
    WhyGroupId threads;
    WhyRange extent;
    bool has_switches;
    bool has_sched_slices;
    /* It records sched_waking, which names the waker better than sched_wakeup does. */
    bool has_waking;
    /* Some event is known to be in an interrupt, or known not to be. */
    bool tells_interrupts;
    bool misses_switches;
    /* Where some CPU's events were lost, in order and without overlaps. */
    WHY_COLUMN(WhyRange) gaps;
    /* The thread that Trace Compass makes up for the kernel's network work. */
    uint32_t kernel;
} WhySchedHost;

typedef struct {
    uint32_t host;
    /* Negative for the events that name no CPU. */
    int32_t number;
    WhyTrackId track;
    uint32_t current;
    /* Until the CPU's first switch: the thread which that switch takes off. */
    uint32_t first;
    /* `departed` is the thread that the CPU's last switch took off. `is_sure` means that the CPU's
     * next switch takes off `current`, so no switch is missing in between. */
    uint32_t departed;
    bool is_sure;
    /* Of the threads that were preempted here and still wait, the first; or WHY_NONE. */
    uint32_t displaced;
    WhyTime last_event;
    /* What the CPU is in the middle of, outermost first. */
    WHY_COLUMN(WhyInterrupt) interrupts;
    /* The sender of the packet that the CPU is handling. */
    WhyWaker packet;
    WhyStagedSlices slices;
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
    /* The labels of its sched slices: [0] for whole slices, [1] for partly recorded; 0 until
     * made. */
    WhyLabelId cpu_labels[2];
    /* The thread ran, or some table names it, so it needs a track. */
    bool took_part;

    WhyThreadState state;
    WhyTime since;
    /* The start of this state was not recorded. */
    bool partial;
    bool exiting;
    /* The CPU that it runs on, or is about to. */
    uint32_t cpu;
    /* While it is preempted: the CPU that it was taken off. */
    uint32_t taken_off;
    /* What made the thread runnable. */
    WhyWaker waker;
    /* A wake-up that came while the thread still ran, and the latest time at which a switch-out
     * counts as having raced with it. */
    WhyWaker early_waker;
    WhyTime early_until;
    /* When it was first charged for CPU time while not known to run, or WHY_TIME_NONE. */
    WhyTime charged_from;
    /* The kernel function of the sleep that has yet to end, and whether that waits for I/O. */
    WhyStr reason;
    bool waits_for_io;
    /* The span and the vertex with which its latest sleep ended, or WHY_NONE. */
    uint32_t sleep_span;
    uint32_t sleep_vertex;
    /* Real-time kernels take threads off the CPU in the middle of a softirq. */
    WhyInterrupt softirq;
} WhySchedThread;

typedef struct WhySchedTracker {
    WhyBuilder *builder;
    WHY_COLUMN(WhyStagedSchedEvent) events;
    WHY_COLUMN(WhySchedSlice) slices;
    WHY_COLUMN(WhySchedHost) hosts;
    WHY_COLUMN(WhySchedCpu) cpus;
    WHY_COLUMN(WhySchedThread) threads;
    WhyMap cpu_of_number;
    WhyMap thread_of_tid;
    WhyMap packet_sequences;
    WhyMap packets;

    /* While rules are applied. For each packet, who sent it, until it arrives. */
    WhyWaker *senders;
    WhyMap interrupt_names;
    WhyMap waker_of_interrupt;
    WHY_COLUMN(WhyWaker) interrupt_wakers;
    /* False once Trace Compass's rules have made the vertices, and ours make only thread states. */
    bool writes_vertices;
    /* The labels of state slices: by state, and then by whether the span is partial. */
    WhyLabelId state_labels[WHY_THREAD_STATES][2];
} WhySchedTracker;

static inline bool why_is_asleep(WhyThreadState state)
{
    return state == WHY_THREAD_SLEEPING || state == WHY_THREAD_UNINTERRUPTIBLE;
}

static inline bool why_sched_is_gap(WhySchedKind kind)
{
    return kind == WHY_SCHED_LOST || kind == WHY_SCHED_UNRECORDED;
}

/* why-sched-staging.c. These are WHY_NONE when memory is refused. */

uint32_t why_sched_thread(WhySchedTracker *sched, uint32_t host, int32_t tid);
WhyTrackId why_sched_cpu_track(WhySchedTracker *sched, uint32_t cpu);

/* why-thread-states.c */

/* Appends to a thread's vertices. `time` is a staged one, and `waker` may be WHY_WAKER_UNKNOWN.
 * `before` is the state since the previous vertex, and `joined` is false if the thread's history
 * has a break there. */
static inline void why_sched_add_vertex(WhySchedTracker *sched, WhySchedThread *thread,
                                        WhyTime time, WhyPathState before, const WhyWaker *waker,
                                        bool joined)
{
    const bool by_packet = waker->thread != WHY_NONE && waker->state == WHY_PATH_NETWORK;
    const WhyVertex vertex = {.time = time - sched->builder->capture->origin,
                              .source = waker->thread,
                              .source_vertex = waker->vertex,
                              .label = waker->label,
                              .before = before,
                              .transit = by_packet ? WHY_PATH_NETWORK : WHY_PATH_UNKNOWN,
                              .joined = joined};
    thread->took_part = true;
    if (sched->writes_vertices)
        why_builder_push(sched->builder, sched->builder->memory, &thread->vertices, vertex);
}

/* Ends a thread's state and begins another. `waker` is NULL unless this is a wake-up. */
void why_sched_change_state(WhySchedTracker *sched, WhySchedThread *thread, WhyTime time,
                            WhyThreadState next, const WhyWaker *waker);
/* Shows a thread on a CPU for a range in which it may have left, without changing its states. */
void why_sched_presume_on_cpu(WhySchedTracker *sched, WhySchedCpu *cpu, uint32_t thread,
                              WhyRange range);
/* Extends a thread's last state to the end of the recording. */
void why_sched_end_states(WhySchedTracker *sched, WhySchedThread *thread);
/* Names the sleep that a thread is in, is about to begin, or has just been woken from. */
void why_sched_give_reason(WhySchedTracker *sched, WhySchedThread *thread, WhyStr reason,
                           bool for_io);
/* Makes a thread run for a reader's sched slice. Slices come in the order of their starts. */
void why_sched_apply_slice(WhySchedTracker *sched, const WhySchedSlice *slice);

/* why-sched-wakers.c */

void why_sched_enter(WhySchedTracker *sched, WhySchedCpu *cpu, WhyInterrupt interrupt);
void why_sched_leave(WhySchedCpu *cpu, WhySchedContext context);
/* Finds who or what is acting on the event's CPU. A thread gets a vertex for it. */
WhyWaker why_sched_find_waker(WhySchedTracker *sched, const WhyStagedSchedEvent *event);
void why_sched_follow_packet(WhySchedTracker *sched, const WhyStagedSchedEvent *event);

/* why-timer-wake-ups.c. Gives a timer's context to wake-ups. False when memory is refused. */

bool why_sched_mark_timer_wake_ups(WhySchedTracker *sched);

/* The two sets of rules, which go through the sorted events. False when they cannot go on. */

bool why_sched_apply_own_rules(WhySchedTracker *sched);
/* Makes only vertices, and no thread states. */
bool why_sched_apply_trace_compass_rules(WhySchedTracker *sched);

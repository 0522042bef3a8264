/* What readers tell the builder about the scheduler, by the rules of why-builder.h. Events of the
 * same time take effect in the order given. */
#pragma once

#include "why-builder.h"
#include "why-sched-rules.h"

/* No thread, or no CPU. Thread 0 is the idle task. */
#define WHY_SCHED_NOBODY (-1)

typedef enum __attribute__((packed)) {
    WHY_SCHED_SWITCH,
    WHY_SCHED_WAKING,
    WHY_SCHED_WAKEUP,
    WHY_SCHED_WAKEUP_NEW,
    WHY_SCHED_FORK,
    WHY_SCHED_EXEC,
    WHY_SCHED_EXIT,
    /* A thread that existed when the recording began. */
    WHY_SCHED_DUMP,
    /* A CPU enters or leaves a WhySchedContext. */
    WHY_SCHED_ENTER,
    WHY_SCHED_LEAVE,
    /* A network packet. */
    WHY_SCHED_SEND,
    WHY_SCHED_RECEIVE,
    /* The kernel function that a thread slept in. */
    WHY_SCHED_BLOCKED_REASON,
    /* Events of this CPU are missing, from its last one up to this time. */
    WHY_SCHED_LOST,
    /* The kernel began to charge `tid` for CPU time, or it was first seen to run again, which dates
       a switch that is missing. The time need not pass through why_builder_cover(). */
    WHY_SCHED_CHARGED,
    /* Like a loss, but at the start or end of a recording, where that is usual. */
    WHY_SCHED_UNRECORDED,
} WhySchedKind;

/* What a CPU can be in the middle of. */
typedef enum __attribute__((packed)) {
    WHY_CONTEXT_NONE,
    WHY_CONTEXT_IRQ,
    WHY_CONTEXT_SOFTIRQ,
    WHY_CONTEXT_HRTIMER,
    WHY_CONTEXT_IPI,
    /* The processor's own timer interrupt. */
    WHY_CONTEXT_TICK,
    WHY_CONTEXT_WHOLE_IRQ,
    WHY_CONTEXT_PACKET,
    /* Only from an event's flags, which say that it is in no interrupt. */
    WHY_CONTEXT_TASK,
} WhySchedContext;

typedef struct {
    WhyTime time;
    int32_t cpu;
    /* The thread on the CPU, where the event itself says so; for a switch, the one that leaves. */
    int32_t current;
    WhySchedKind kind;
    /* What is entered or left. For other kinds, what the event's own flags say. */
    WhySchedContext context;
    /* For a send or receive: whether it has a TCP header. */
    bool is_tcp;
    union {
        struct {
            /* The thread that is switched in, woken, forked, ended, dumped or given a reason. */
            int32_t tid;
            /* That thread's name; or the file executed, the interrupt's name or the reason. May be
             * empty. */
            WhyStr name;
            /* The name of the thread that a switch takes off the CPU. */
            WhyStr current_name;
            /* The kernel's prev_state, LTTng's dumped status, an IRQ's or softirq's number, or
             * whether a reason is a wait for I/O. */
            int32_t number;
        };
        struct {
            uint32_t seq;
            uint32_t ack_seq;
            uint32_t flags;
        } tcp;
    };
} WhySchedEvent;

bool why_builder_add_sched_event(WhyBuilder *builder, const WhySchedEvent *event);
/* Says at which call stack (why-sample-builder.h) a thread left the CPU, at about this time. The
 * time need not pass through why_builder_cover(). */
bool why_builder_add_departure(WhyBuilder *builder, WhyTimePoint point, WhyStackId stack);
/* Says which process a thread belongs to, at any time before the source ends. */
bool why_builder_set_process_of_tid(WhyBuilder *builder, int32_t tid, int32_t pid);
/* Says when the recording of the scheduler stopped, if that is after its last event. */
bool why_builder_end_sched_trace(WhyBuilder *builder, WhyTime time);
void why_builder_set_sched_rules(WhyBuilder *builder, WhySchedRules rules);

/* Says that a thread ran on a CPU, for captures that do not say why it stopped. */
bool why_builder_add_sched_slice(WhyBuilder *builder, int32_t tid, int32_t cpu, WhyRange range);

/* The track of a thread of the operating system, for the reader's own events. It ends up in the
 * thread's process, if that is ever known. */
WhyTrackId why_builder_track_of_tid(WhyBuilder *builder, int32_t tid);
WhyTrackId why_builder_track_of_cpu(WhyBuilder *builder, int32_t cpu);
/* Says what the kernel calls a thread whose id is from a pid namespace; WHY_SCHED_NOBODY if that
 * is not known, or the thread is another machine's. */
void why_builder_set_system_tid(WhyBuilder *builder, WhyTrackId thread, int32_t tid);
/* Says that the ids of the source's threads so far are the operating system's. Their tracks then
 * get thread states, unless an id is known to be in another process. They keep their names and
 * groups. */
bool why_builder_use_ids_as_tids(WhyBuilder *builder);
/* The latest name that a thread has been given so far, which may be empty. */
WhyStr why_builder_get_name_of_tid(WhyBuilder *builder, int32_t tid);
/* Names a thread for as long as no event does. */
bool why_builder_suggest_name_of_tid(WhyBuilder *builder, int32_t tid, WhyStr name);

/* What the decoder process writes to its standard output: records in the machine's byte order.
 * Each is a header, the body that its type names, then texts that end in NUL. */
#pragma once

#include "why-sched-builder.h"

/* Changes with anything in this file, and with the enums of why-sched-builder.h. */
#define WHY_CTF_PROTOCOL 0x57435402
#define WHY_CTF_MAX_RECORD UINT16_MAX

typedef enum __attribute__((packed)) {
    /* Comes first. `number` is WHY_CTF_PROTOCOL. */
    WHY_CTF_HELLO,
    /* The decoder is examining a folder, which is to blame if the decoder now dies. `number` is the
     * folder's index among the decoder's arguments. */
    WHY_CTF_LOOKING_AT,
    /* As WHY_CTF_LOOKING_AT, but the folder is now decoded and will not be named again. A trace of
     * several folders sends this record for each folder, before any of its events. */
    WHY_CTF_DECODING,
    /* Before a trace's events: `number` has WhyCtfOrigin's flags. Text: the host's name. */
    WHY_CTF_ORIGIN,
    /* Defines the next event class; they count from 0. Text: its name. */
    WHY_CTF_CLASS,
    /* An event of class `number` of which only the time is used. */
    WHY_CTF_UNREAD,
    /* Body: WhyCtfSched. Texts: WhySchedEvent's `name` and `current_name`. */
    WHY_CTF_SCHED,
    /* A program's event of class `number`. Body: WhyCtfThread. Texts: the thread's name, then a key
     * and a value for each field. A value begins with a WhyCtfValueMark. */
    WHY_CTF_INSTANT,
    /* Says which process a thread belongs to. Body: WhyCtfThread. */
    WHY_CTF_PROCESS,
    /* Events are missing up to the header's time, if it has one. Body: WhyCtfGap. */
    WHY_CTF_GAP,
    /* The rest of this trace is lost. `number` is a WhyCtfFailure. Text: the library's error, or
     * for WHY_CTF_TOO_NEW its version. */
    WHY_CTF_FAILURE,
    /* Comes last. */
    WHY_CTF_END,
    /* Part of a stream is lost. `number` is a WhyCtfLoss. Texts: the file, the library's error. */
    WHY_CTF_LOSS,
    /* Shows that the decoder has not hung. */
    WHY_CTF_WORKING,
} WhyCtfType;

typedef struct {
    WhyTime time;
    uint32_t number;
    /* In bytes, with this header. */
    uint16_t size;
    WhyCtfType type;
    uint8_t padding;
} WhyCtfHeader;

typedef enum {
    WHY_CTF_FROM_KERNEL = 1 << 0,
    WHY_CTF_UNIX_CLOCK = 1 << 1,
} WhyCtfOrigin;

/* WhySchedEvent's fields. For WHY_SCHED_CHARGED, `number` is the run time up to the record. */
typedef struct {
    int32_t cpu;
    int32_t current;
    int32_t tid;
    int32_t number;
    uint32_t seq;
    uint32_t ack_seq;
    uint32_t flags;
    WhySchedKind kind;
    WhySchedContext context;
    /* Not a bool, as any byte may arrive. */
    uint8_t is_tcp;
    uint8_t padding;
} WhyCtfSched;

/* Either may be WHY_SCHED_NOBODY. */
typedef struct {
    int32_t tid;
    int32_t pid;
} WhyCtfThread;

typedef enum { WHY_CTF_NUMBER_MARK = '#', WHY_CTF_STRING_MARK = '"' } WhyCtfValueMark;

/* What the tracer discarded. Both counts are 0 for a gap that damage made. */
typedef struct {
    uint64_t events;
    uint64_t packets;
    int32_t cpu;
    uint32_t padding;
} WhyCtfGap;

typedef enum {
    WHY_CTF_NO_PLUGINS,
    WHY_CTF_UNDECODABLE,
    /* CTF 2, for a library that reads only 1.8. */
    WHY_CTF_TOO_NEW,
    WHY_CTF_FAILURES,
} WhyCtfFailure;

typedef enum {
    WHY_CTF_CUT,
    WHY_CTF_BROKEN,
    WHY_CTF_NO_CLOCK,
    /* These two concern a single event. With WHY_CTF_BAD_VALUES the second text is the event's
     * name. */
    WHY_CTF_BAD_TIME,
    WHY_CTF_BAD_VALUES,
    WHY_CTF_LOSSES,
} WhyCtfLoss;

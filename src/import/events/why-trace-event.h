/* One event of the Trace Event format, decoded but not yet interpreted. JSON carries these, and so
 * do Perfetto's legacy events. Most members are named after the JSON keys. */
#pragma once

#include "why-builder.h"

typedef enum {
    WHY_TRACE_BINDS_TO_ENCLOSING = 1 << 0,
    WHY_TRACE_FLOW_IN = 1 << 1,
    WHY_TRACE_FLOW_OUT = 1 << 2,
    WHY_TRACE_LOCAL_ID = 1 << 3,
    WHY_TRACE_HAS_STACK = 1 << 4,
    /* The flags from here on are faults in the JSON. */
    WHY_TRACE_HUGE_TIME = 1 << 5,
    WHY_TRACE_MENDED = 1 << 6,
    /* This entry is not an event. It marks where invalid JSON was skipped. */
    WHY_TRACE_DAMAGED = 1 << 7,
    /* "{}", with which writers end a list after its last comma. */
    WHY_TRACE_EMPTY = 1 << 8,
    WHY_TRACE_DECIMAL_COMMA = 1 << 9,
} WhyTraceFlags;

typedef struct {
    /* Nanoseconds, or WHY_TIME_NONE when absent or not a number. */
    WhyTime ts;
    WhyTime dur;
    WhyTime tts;
    WhyTime tdur;
    /* A sample's weight; negative if it has none. */
    int64_t weight;
    WhyId pid;
    WhyId tid;
    WhyId id;
    WhyId bind_id;
    /* Where the event is, for the reader's WhyTraceReporter. */
    size_t offset;
    /* Its "args", within the encoded arguments that come with the events. */
    size_t args_start;
    size_t args_len;
    /* With WHY_TRACE_HAS_STACK: where the event's stack is in those same encoded arguments. It is
     * the value of "sf" (a stack frame's id) or of "stack" (a list of frames). */
    size_t stack_start;
    WhyStr name;
    WhyStr category;
    WhyStr id_scope;
    /* A sample's "comm" member. */
    WhyStr thread_name;
    uint16_t flags;
    /* The JSON members "ph" and "s". Each is NUL when absent. */
    char phase;
    char instant_scope;
} WhyTraceEvent;

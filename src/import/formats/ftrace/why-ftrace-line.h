/* Splits kernel text into lines, and parses the header columns at the start of an event's line. */
#pragma once

#include "why-chars.h"
#include "why-sched-builder.h"

typedef struct {
    /* The thread's name. Empty where the tracer did not know it. */
    WhyChars task;
    /* The ids and the CPU may be WHY_SCHED_NOBODY. */
    int32_t tid;
    int32_t pid;
    int32_t cpu;
    /* WHY_TIME_NONE if out of range. */
    WhyTime time;
    WhySchedContext context;
    /* The time is a whole number, from a clock that does not count nanoseconds. */
    bool counts_ticks;
    bool from_perf;
    /* The event's name and payload. */
    WhyChars rest;
} WhyFtraceHeader;

bool why_ftrace_parse_header(WhyChars line, WhyFtraceHeader *header);
/* Takes seconds with a fraction off the front. `time` is WHY_TIME_NONE if they are out of range. */
bool why_ftrace_take_seconds(WhyChars *rest, WhyTime *time);
/* Takes a line off the front, and gives it without its line break or what is blank at its ends. */
WhyChars why_ftrace_take_line(WhyChars *text);

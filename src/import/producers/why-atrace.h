/* atrace, by which Android and other programs write their own events into a kernel trace, as text
 * in trace_marker. Kernel text and Perfetto both carry it:
 *
 *     B|pid|name  E          a slice of the writing thread
 *     I|pid|name             an instant of it; so is any text in none of these forms
 *     C|pid|name|value       a counter of the process
 *     S|pid|name|cookie  F   an async slice of the process
 *     G|pid|track|name|cookie  H  N   the same, and an instant, on a named track */
#pragma once

#include "why-chars.h"
#include "why-sched-builder.h"

typedef enum __attribute__((packed)) {
    WHY_ATRACE_INSTANT,
    WHY_ATRACE_BEGIN,
    WHY_ATRACE_END,
    WHY_ATRACE_COUNTER,
    WHY_ATRACE_ASYNC_BEGIN,
    WHY_ATRACE_ASYNC_END,
    /* It relates the kernel's clock to a program's, and is not for why_atrace_add(). */
    WHY_ATRACE_CLOCK_SYNC,
} WhyAtraceKind;

#define WHY_ATRACE_CLOCK_SYNC_TEXT "trace_event_clock_sync:"

typedef struct {
    WhyStr name;
    WhyStr category;
    WhyInternedArgs args;
    /* The pid in the marker, or WHY_SCHED_NOBODY, and the track name of a G, H or N marker. */
    int32_t owner;
    WhyStr track;
    union {
        double value;
        uint64_t cookie;
    };
    WhyAtraceKind kind;
} WhyAtraceMarker;

/* False if the text begins like one of the forms, but does not keep to it. */
bool why_atrace_parse(WhyInterner *interner, WhyChars text, WhyAtraceMarker *marker);
/* `writer` gives the time, the CPU and the current thread. False when memory is refused. */
bool why_atrace_add(WhyBuilder *builder, const WhyInterner *interner, const WhyAtraceMarker *marker,
                    const WhySchedEvent *writer);

/* Whether the marker's pid is that of the thread which wrote it. Any thread may write to a
 * process's counters and async slices. */
static inline bool why_atrace_names_own_process(const WhyAtraceMarker *marker)
{
    return marker->track == WHY_STR_EMPTY && marker->kind <= WHY_ATRACE_END;
}

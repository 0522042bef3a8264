/* Copies of events, kept from the parallel walk until their stage gives them to the builder. */
#pragma once

#include "why-utrace-types.h"

/* False when memory is refused. */
bool why_utrace_backlog_add(WhyMemory *memory, WhyBytes *backlog, const WhyUtraceEvent *event);
/* Reads the event at an offset, all but its `stream`, and returns the offset of the next. */
size_t why_utrace_backlog_read(const WhyBytes *backlog, size_t offset, const WhyUtraceTypes *types,
                               WhyUtraceEvent *event);

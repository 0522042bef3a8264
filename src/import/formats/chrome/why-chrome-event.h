/* Parses the JSON of one trace event. Calls return as those of why-json.h do. */
#pragma once

#include "why-json.h"
#include "why-trace-event.h"

/* `at` is the opening brace. Arguments are appended to `args`. */
const char *why_chrome_parse_event(WhyJson *json, const char *at, WhyTraceEvent *event,
                                   WhyBytes *args);
/* An object that may or may not be an event must show its "ph" within this many bytes. */
#define WHY_CHROME_PHASE_REACH ((size_t)1 << 20)
/* Reads an object only as far as its "ph". Fails if it has none, or has "traceEvents" first. */
const char *why_chrome_find_phase(WhyJson *json, const char *at);
/* Parses a number, or a string that holds one, and multiplies it by ten to the power `scale`. Any
 * other value is skipped and gives WHY_TIME_NONE. A number out of range gives the same, and sets
 * WHY_TRACE_HUGE_TIME in `event` unless that is NULL. */
const char *why_chrome_parse_time(WhyJson *json, const char *at, int scale, WhyTime *time,
                                  WhyTraceEvent *event);

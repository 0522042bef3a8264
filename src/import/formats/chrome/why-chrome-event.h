/* One trace event, parsed but not yet interpreted. */
#pragma once

#include "why-builder.h"
#include "why-json.h"

typedef enum {
    WHY_CHROME_BINDS_TO_ENCLOSING = 1 << 0,
    WHY_CHROME_FLOW_IN = 1 << 1,
    WHY_CHROME_FLOW_OUT = 1 << 2,
    WHY_CHROME_LOCAL_ID = 1 << 3,
    WHY_CHROME_HAS_STACK = 1 << 4,
    WHY_CHROME_HUGE_TIME = 1 << 5,
    WHY_CHROME_MENDED = 1 << 6,
    /* Not an event: a note that invalid JSON was skipped here. */
    WHY_CHROME_DAMAGED = 1 << 7,
    /* "{}", with which writers end a list after its last comma. */
    WHY_CHROME_EMPTY = 1 << 8,
    WHY_CHROME_DECIMAL_COMMA = 1 << 9,
} WhyChromeFlags;

typedef struct {
    /* WHY_TIME_NONE when absent or not a number. */
    WhyTime ts;
    WhyTime dur;
    WhyTime tts;
    WhyTime tdur;
    /* A sample's; negative if it has none. */
    int64_t weight;
    WhyId pid;
    WhyId tid;
    WhyId id;
    WhyId bind_id;
    /* In the text, and in the list of encoded arguments. */
    size_t offset;
    size_t args_start;
    size_t args_len;
    /* With WHY_CHROME_HAS_STACK: where "sf" or "stack" is in that list. */
    size_t stack_start;
    WhyStr name;
    WhyStr category;
    WhyStr id_scope;
    /* A sample's "comm". */
    WhyStr thread_name;
    uint16_t flags;
    /* NUL when absent. */
    char phase;
    char instant_scope;
} WhyChromeEvent;

/* `at` is the opening brace. Arguments are appended to `args`. */
const char *why_chrome_parse_event(WhyJson *json, const char *at, WhyChromeEvent *event,
                                   WhyBytes *args);
/* An object that shows no "ph" within this is not taken for an event where that is in doubt. */
#define WHY_CHROME_PHASE_REACH ((size_t)1 << 20)
/* Reads an object only as far as its "ph". Fails if it has none, or has "traceEvents" first. */
const char *why_chrome_find_phase(WhyJson *json, const char *at);
/* A number, or a string that holds one, times ten to the power `scale`. Anything else is passed
 * over and gives WHY_TIME_NONE; `huge` is set for a number out of range. */
const char *why_chrome_parse_time(WhyJson *json, const char *at, int scale, WhyTime *time,
                                  bool *huge);

/* Parses a chunk of a list of events into a batch, mending or skipping what is broken. The events
 * that come out do not depend on where the text was cut into chunks.
 *
 *     {"ph":"X",...}, {"name":"a"b","ph":"X"}, {"ph":"X","ts ~~~ {"ph":"X",...}
 *     parsed          mended by requoting      skipped, by seeking the next "ph" */
#pragma once

#include "why-chrome-event.h"

/* The state of recovery from damage, which carries over from one chunk to the next. */
typedef struct {
    /* Whether the next event is being sought, and whether the damage began inside an event. */
    bool seeking;
    bool in_event;
    /* The offsets up to which parsing, and mending, have failed. Text that fails is tried again
     * only once, to avoid quadratic time. */
    size_t failed_to;
    size_t mended_to;
} WhyChromeDamage;

/* To initialize, zero it and call why_json_init() on `json`. */
typedef struct {
    WhyJson json;
    WHY_COLUMN(WhyTraceEvent) events;
    WhyBytes args;
    WhyBytes requoted;
    WhyChromeDamage damage;
    /* Whether parsing stopped at the list's closing bracket, or in an event that is cut off. */
    bool closed;
    bool truncated;
} WhyChromeBatch;

/* Replaces the batch with the events from `at` to the end of the scanner's text, with offsets from
 * `text`. Returns where it stopped, or NULL when memory is refused. `last` says that no more text
 * will come. */
const char *why_chrome_parse_list(WhyChromeBatch *batch, const char *text, const char *at,
                                  bool last);

/* Starts the search for the next event, after the scanner failed to read what begins at `at`.
 * Returns where to search from. */
const char *why_chrome_begin_seeking(WhyChromeBatch *batch, const char *text, const char *at,
                                     const char *failed_at);

/* Where the last event of the scanner's text seems to begin, or NULL. */
const char *why_chrome_guess_last_event(WhyJson *json, const char *text);

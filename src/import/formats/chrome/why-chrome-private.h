/* The state of reading one JSON file, shared by the parts that follow its structure.
 *
 * The file is read a chunk at a time, so the reader is a state machine. Each round takes a position
 * in the chunk, and returns a later one, or the same with a new `place`. It returns NULL when it
 * needs more text, or when memory is refused. `last` says that no more text will come. */
#pragma once

#include "why-chrome-list.h"
#include "why-trace-commit.h"

#define WHY_CHROME_EVENTS_KEY "traceEvents"
#define WHY_CHROME_SYSTEM_TRACE_KEY "systemTraceEvents"
/* How many objects and arrays may lie around a list of events. */
#define WHY_CHROME_MAX_LEVELS 16

typedef enum {
    /* Before a document. Several may follow one another. */
    PLACE_OUTSIDE,
    PLACE_MEMBERS,
    PLACE_UNKNOWN_MEMBER,
    PLACE_EVENTS,
    PLACE_SAMPLES,
} WhyChromePlace;

/* What has been seen, to tell the user what a document without events is instead. */
typedef enum {
    SEEN_OBJECT = 1 << 0,
    SEEN_EVENTS = 1 << 1,
    SEEN_TIME_DELTAS = 1 << 2,
} WhyChromeSeen;

/* An object or array around the events. */
typedef struct {
    char closer;
    /* LIST_OWN if the object has "traceEvents" as a direct member. Lists that are nested deeper in
     * such an object are not read, as they may be copies. */
    enum { LIST_UNKNOWN, LIST_OWN, LIST_FURTHER_DOWN } list;
} WhyChromeLevel;

typedef struct {
    WhyTraceCommitter committer;
    WhyChromeBatch batch;
    /* The text being parsed, its offset in the file, and how many line breaks come before it. */
    const char *chunk;
    uint64_t chunk_offset;
    uint64_t lines_before;
    WhyChromePlace place;
    WhyChromeLevel levels[WHY_CHROME_MAX_LEVELS];
    unsigned depth;
    /* The list being read is itself the document, and began with a bracket. */
    bool in_bare_array;
    /* How many bytes were searched for a list of events, and will be read again. */
    uint64_t looked_ahead;
    bool stopped_looking;
    bool truncated;
    /* The file's last byte so far that is neither a space nor a NUL. */
    char last_byte;
    /* How many brackets are open in the unknown member that is being skipped. */
    uint64_t skim_depth;
    unsigned seen;
    /* Text that could not be parsed yet, and how long it must grow before another try. */
    WhyBytes pending;
    size_t retry_len;
    /* The ftrace text of "systemTraceEvents". It is read last, when the threads that it may share
     * are known. */
    WhyBytes system_trace;
} WhyChromeReader;

/* Reports a problem at a position in the chunk. */
void why_chrome_report(WhyChromeReader *reader, WhyProblem problem, const char *at);

/* One round of the state machine, anywhere but in a list of events or samples. */
const char *why_chrome_advance(WhyChromeReader *reader, const char *at, bool last);

/* Reads the value of a member other than "traceEvents". Returns `at` for an unknown member. */
const char *why_chrome_read_member(WhyChromeReader *reader, WhyJsonText key, const char *at,
                                   bool last);

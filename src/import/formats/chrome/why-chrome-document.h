/* The state of reading one file, shared by the parts that follow its structure.
 *
 * A step takes a position and returns a later one, or the same with a new place. It returns NULL
 * when it needs more text, or when memory is refused. `last` says that no more text will come. */
#pragma once

#include "why-chrome-commit.h"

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
} Place;

/* What tells the kind of a document that has no events. */
typedef enum {
    SEEN_OBJECT = 1 << 0,
    SEEN_EVENTS = 1 << 1,
    SEEN_TIME_DELTAS = 1 << 2,
} Seen;

/* An object or array around the events. */
typedef struct {
    char closer;
    /* Lists further down count only if it has none of its own, as they may be copies. */
    enum { LIST_UNKNOWN, LIST_OWN, LIST_FURTHER_DOWN } list;
} Level;

typedef struct {
    WhyChromeCommitter committer;
    WhyChromeBatch batch;
    Place place;
    Level levels[WHY_CHROME_MAX_LEVELS];
    unsigned depth;
    /* In a list that is itself the document, and began with a bracket. */
    bool in_bare_array;
    /* How much text was looked through for a list of events, and then read again. */
    uint64_t looked_ahead;
    bool stopped_looking;
    bool truncated;
    /* The file's last byte so far that is neither a space nor a NUL. */
    char last_byte;
    uint64_t skim_depth;
    unsigned seen;
    /* Text that could not be parsed yet, and how long it must grow before another try. */
    WhyBytes pending;
    size_t retry_len;
    /* ftrace text, which is read last, when the threads that it may share are known. */
    WhyBytes system_trace;
} Reader;

const char *why_chrome_step_outside(Reader *reader, const char *at, bool last);
const char *why_chrome_step_members(Reader *reader, const char *at, bool last);
const char *why_chrome_step_unknown_member(Reader *reader, const char *at);

/* Reads the value of a member beside the events. Returns `at` if it does not know the member. */
const char *why_chrome_read_member(Reader *reader, WhyJsonText key, const char *at, bool last);

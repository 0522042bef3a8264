/* What the parts of the Firefox reader share. What returns bool is false when memory is refused or
 * the load is cancelled. Times are nanoseconds since the root process's start. */
#pragma once

#include "why-firefox-outline.h"
#include "why-firefox.h"
#include "why-map.h"
#include "why-sample-builder.h"
#include "why-task-builder.h"

/* A null, or a cell that the row or the table lacks. */
#define WHY_ABSENT WHY_TIME_NONE
/* From the file's milliseconds to nanoseconds, as a power of ten. */
#define WHY_MS_SCALE 6
/* What Firefox calls the process that is not a content process or a helper. */
#define WHY_FIREFOX_PARENT_NAME "Parent Process"

typedef struct {
    WhyStr name;
    bool idle;
} WhyCategory;

/* The payload keys and types that have a meaning to the reader. */
typedef enum {
    WHY_WORD_TYPE,
    WHY_WORD_STACK,
    WHY_WORD_CAUSE,
    WHY_WORD_OWN_STACK,
    WHY_WORD_NAME,
    WHY_WORD_EVENT_TYPE,
    WHY_WORD_MESSAGE,
    WHY_WORD_INTERVAL,
    WHY_WORD_START_TIME,
    WHY_WORD_END_TIME,
    WHY_WORD_ID,
    WHY_WORD_STATUS,
    WHY_WORD_DIRECTION,
    WHY_WORD_PHASE,
    WHY_WORD_OTHER_PID,
    WHY_WORD_SEQNO,
    WHY_WORD_MESSAGE_TYPE,
    WHY_WORD_IPC,
    WHY_WORD_NETWORK,
    WHY_WORD_AWAKE,
    WHY_WORD_TEXT,
    WHY_WORD_LOG,
    WHY_WORD_TRACING,
    WHY_WORD_DOM_EVENT,
    WHY_WORDS
} WhyWord;

typedef enum __attribute__((packed)) {
    WHY_FIELD_PLAIN,
    WHY_FIELD_TIME,
    /* From here on the value is a string index. */
    WHY_FIELD_STRING,
    WHY_FIELD_FLOW,
    WHY_FIELD_LAST_FLOW,
} WhyFieldFormat;

/* A member of a marker's payload. */
typedef struct {
    WhyStr key;
    WhyArgType type;
    WhyFieldFormat format;
    /* Where the value begins in the file. */
    const char *at;
    /* A string's content, or else the value as it is written. */
    WhyJsonText text;
    /* An integer's magnitude, or with WHY_ARG_INTERNED the string. */
    uint64_t number;
} WhyField;

/* Of the marker that was read last. */
typedef struct {
    WHY_COLUMN(WhyField) fields;
    WhyStr type;
    /* A row of the thread's stack table, or WHY_ABSENT. */
    int64_t stack;
} WhyPayload;

/* Literal text, and then the value of a field unless `key` is WHY_NONE. */
typedef struct {
    WhyJsonText text;
    WhyStr key;
} WhyLabelPart;

typedef struct {
    uint32_t first_part;
    uint32_t part_count;
    bool stack_based;
} WhySchema;

typedef struct {
    WHY_COLUMN(WhySchema) at;
    WHY_COLUMN(WhyLabelPart) parts;
    WhyMap of_type;
    /* By type and key. */
    WhyMap formats;
    /* The file is new enough to say which markers nest. */
    bool tell_nesting;
} WhySchemas;

typedef struct {
    WhyStr name;
    /* Where a Gecko process mapped it, and from which offset in its file. */
    int64_t start;
    int64_t end;
    int64_t offset;
} WhyLibrary;

/* What indexes in a thread's tables stand for. A thread's own tables replace the shared ones. */
typedef struct {
    WhyIndexes strings;
    WHY_COLUMN(WhyLibrary) libraries;
    WhyIndexes stacks;
} WhyLookups;

/* At one time, points take effect in this order. */
typedef enum __attribute__((packed)) {
    WHY_POINT_SEND,
    WHY_POINT_PASS,
    WHY_POINT_LAST,
    WHY_POINT_RECEIVE,
} WhyPointRole;

/* A marker's part in a flow or a message. */
typedef struct {
    WhyLink link;
    WhyTime time;
    WhyTrackId thread;
    /* The thread, or the side track that shows the marker. */
    WhyTrackId track;
    WhyLabelId label;
    WhyPointRole role;
} WhyPoint;

typedef struct {
    WhyTrackId thread;
    WhyRange range;
    WhyTimePoint waker;
} WhySleep;

typedef struct {
    WhyBuilder *builder;
    WhyMemory *memory;
    WhyStrings *strings;
    WhyJson json;
    const char *text;
    WhyStr words[WHY_WORDS];

    WHY_COLUMN(WhyCategory) categories;
    /* That of a root frame without one, or WHY_ABSENT. */
    int64_t default_category;
    WhyTime interval;
    WhyCpuUnit cpu_unit;
    /* What a CPU delta is multiplied by to be in that unit. */
    double cpu_factor;
    WhySchemas schemas;
    WhyLookups lookups;
    /* What is added to the times of the process being read. */
    WhyTime shift;

    WhyPayload payload;
    WhyBytes scratch;
    WHY_COLUMN(WhyPoint) points;
    WHY_COLUMN(WhySleep) sleeps;
    /* By process and name, how many counters there have been. */
    WhyMap counter_names;
    uint64_t event_count;
} WhyFirefox;

typedef struct {
    const WhyNode *node;
    WhyTrackId track;
    WhyStr pid;
    /* From its first sample or marker to its last. */
    WhyRange extent;
} WhyFirefoxThread;

/* why-firefox.c */

/* `at` is a place in the text. */
void why_firefox_report(WhyFirefox *reader, WhyProblem problem, const char *at);
/* Puts a time of the current process on the root's clock. False, with a report, if it is unfit. */
bool why_firefox_place(WhyFirefox *reader, WhyTime *time, WhyRange *extent, const char *at);
/* False for a null or -1, which mean none, and with a report for an index beyond the table. */
bool why_firefox_has_row(WhyFirefox *reader, int64_t index, size_t len, const char *at);

static inline WhyStr why_firefox_string(WhyFirefox *reader, int64_t index, const char *at)
{
    const WhyIndexes *strings = &reader->lookups.strings;
    return why_firefox_has_row(reader, index, strings->len, at) ? strings->at[index]
                                                                : WHY_STR_EMPTY;
}

static inline WhyStackId why_firefox_stack(WhyFirefox *reader, int64_t index, const char *at)
{
    const WhyIndexes *stacks = &reader->lookups.stacks;
    return why_firefox_has_row(reader, index, stacks->len, at) ? stacks->at[index] : WHY_NO_STACK;
}

static inline WhyCategory why_firefox_category(const WhyFirefox *reader, int64_t index)
{
    return (uint64_t)index < reader->categories.len ? reader->categories.at[index]
                                                    : (WhyCategory){WHY_STR_EMPTY, false};
}

static inline WhyJsonText why_firefox_text(const WhyFirefox *reader, WhyStr id)
{
    const char *text = why_strings_get(reader->strings, id);
    return (WhyJsonText){text, strlen(text)};
}

/* why-firefox-identify.c */

/* The document, or the profile that an old DevTools recording wraps. */
const WhyNode *why_firefox_find_profile(const WhyOutline *outline);

/* why-firefox-symbols.c */

typedef struct {
    WhyStackFrame frame;
    int64_t category;
} WhyFirefoxFrame;

typedef WHY_COLUMN(WhyFirefoxFrame) WhyFirefoxFrames;

/* These read their table from `owner` into the look-ups, or leave them alone if it has none. */
bool why_firefox_read_strings(WhyFirefox *reader, const WhyNode *owner);
bool why_firefox_read_libraries(WhyFirefox *reader, const WhyNode *owner);
/* `sources` lists the file of each source, where functions name theirs that way. */
bool why_firefox_read_sources(WhyFirefox *reader, const WhyNode *shared, WhyIndexes *sources);
bool why_firefox_read_frames(WhyFirefox *reader, const WhyNode *owner, const WhyIndexes *sources,
                             WhyFirefoxFrames *frames);

/* why-firefox-stacks.c */

bool why_firefox_read_stacks(WhyFirefox *reader, const WhyNode *owner, const WhyIndexes *sources);
bool why_firefox_read_samples(WhyFirefox *reader, WhyFirefoxThread *thread);

/* why-firefox-schema.c */

bool why_firefox_init_words(WhyFirefox *reader);
/* Adds the schemas of types that have none yet. */
bool why_firefox_read_schemas(WhyFirefox *reader, const WhyNode *meta);
WhyFieldFormat why_firefox_field_format(const WhyFirefox *reader, WhyStr type, WhyStr key);
/* These speak of the current payload. */
bool why_firefox_is_stack_based(const WhyFirefox *reader);
/* What its schema's label says beyond the marker's name. WHY_NONE when memory is refused. */
WhyStr why_firefox_describe(WhyFirefox *reader, WhyStr name);

/* why-firefox-payload.c */

/* Makes any value the current payload, and returns its end as the scanner does. */
const char *why_firefox_scan_payload(WhyFirefox *reader, const char *at);
/* Looks up its string indexes. */
void why_firefox_resolve_payload(WhyFirefox *reader);
const WhyField *why_payload_find(const WhyPayload *payload, WhyStr key);
/* Leaves out a start and an end that only repeat the marker's `times`, which are unshifted. */
WhyArgsRef why_firefox_store_payload(WhyFirefox *reader, WhyRange times);

static inline const WhyField *why_firefox_field(const WhyFirefox *reader, WhyWord key)
{
    return why_payload_find(&reader->payload, reader->words[key]);
}

static inline bool why_field_is(const WhyField *field, const char *text)
{
    return field && why_json_text_is(field->text, text);
}

static inline int64_t why_field_number(const WhyField *field, int scale)
{
    int64_t number;
    return field && why_time_scan(field->at, scale, &number) ? number : WHY_ABSENT;
}

/* why-firefox-markers.c */

bool why_firefox_read_markers(WhyFirefox *reader, WhyFirefoxThread *thread);

/* why-firefox-links.c */

/* Notes the flows and the message in the current payload. `point` says where its marker is. */
bool why_firefox_note_links(WhyFirefox *reader, const WhyFirefoxThread *thread, WhyPoint point,
                            WhyStr name, WhyStr category);
/* Gives the builder the edges, and the sleeps with what ended them. */
bool why_firefox_join_links(WhyFirefox *reader);

/* why-firefox-counters.c */

bool why_firefox_read_counter(WhyFirefox *reader, const WhyNode *counter, WhyGroupId process);

/* What the files of the Firefox reader share. Unless its comment says otherwise, a function returns
 * false when memory is refused or the load is cancelled. Times are nanoseconds since the start of
 * the root process. */
#pragma once

#include "why-firefox-outline.h"
#include "why-firefox.h"
#include "why-map.h"
#include "why-sample-builder.h"
#include "why-task-builder.h"

/* The value of a null, and of a cell that the row or the table lacks. */
#define WHY_ABSENT WHY_TIME_NONE
/* From the file's milliseconds to nanoseconds, as a power of ten. */
#define WHY_MS_SCALE 6

typedef struct {
    WhyStr name;
    bool idle;
} WhyCategory;

typedef enum __attribute__((packed)) {
    WHY_PAYLOAD_PLAIN,
    WHY_PAYLOAD_TIME,
    /* In this format and those after it, the value is a string index. */
    WHY_PAYLOAD_STRING,
    WHY_PAYLOAD_FLOW,
    WHY_PAYLOAD_LAST_FLOW,
} WhyPayloadFormat;

/* A member of a marker's payload. */
typedef struct {
    /* The key, as text and interned. */
    WhyJsonText name;
    WhyStr key;
    WhyArgType type;
    WhyPayloadFormat format;
    /* Where the value begins in the file. */
    const char *at;
    /* A string's content, or else the value as it is written. */
    WhyJsonText text;
    /* An integer's magnitude, or with WHY_ARG_INTERNED the string. */
    uint64_t number;
} WhyPayloadField;

/* The payload of the marker that was read last. */
typedef struct {
    WHY_COLUMN(WhyPayloadField) fields;
    /* The member "type", as text and interned. */
    WhyJsonText type_name;
    WhyStr type;
    /* A row of the thread's stack table, or WHY_ABSENT. */
    int64_t stack;
} WhyPayload;

/* A part of a schema's label: literal text, then a field's value unless `key` is NULL. */
typedef struct {
    WhyJsonText text;
    const char *key;
} WhyLabelPart;

typedef struct {
    /* The label, as a range of WhySchemas' `parts`. */
    uint32_t first_part;
    uint32_t part_count;
    bool stack_based;
} WhySchema;

typedef struct {
    WHY_COLUMN(WhySchema) list;
    WHY_COLUMN(WhyLabelPart) parts;
    WhyMap of_type;
    /* The WhyPayloadFormat of each pair of a payload's type and a key. */
    WhyMap formats;
    /* The file is new enough to say which markers nest. */
    bool declares_nesting;
} WhySchemas;

/* Where a Gecko process mapped a library, and from which offset in its file. */
typedef struct {
    WhyStr library;
    int64_t start;
    int64_t end;
    int64_t offset;
} WhyFirefoxMapping;

/* What indexes in a thread's tables stand for. A thread's own tables replace the shared ones. */
typedef struct {
    WhyIndexes strings;
    WhyIndexes libraries;
    /* File names, in versions where a function names a source. */
    WhyIndexes sources;
    WhyIndexes stacks;
    /* The libraries again, by address. */
    WHY_COLUMN(WhyFirefoxMapping) mappings;
} WhyLookups;

/* Points with the same time take effect in this order. */
typedef enum __attribute__((packed)) {
    WHY_POINT_SEND,
    WHY_POINT_PASS,
    WHY_POINT_LAST,
    WHY_POINT_RECEIVE,
} WhyLinkRole;

/* A marker's part in a flow or a message. */
typedef struct {
    WhyLink link;
    WhyTime time;
    WhyTrackId thread;
    /* The thread, or the side track that shows the marker. */
    WhyTrackId track;
    WhyLabelId label;
    WhyLinkRole role;
} WhyLinkPoint;

typedef struct {
    WhyTrackId thread;
    WhyRange range;
    WhyTimePoint waker;
} WhySleep;

typedef struct {
    WhyBuilder *builder;
    /* Freed, with all the tables below, when the reader is done. */
    WhyMemory *memory;
    WhyStrings *strings;
    WhyJson json;
    const char *text;
    /* "Awake" and WHY_STACK_ARGUMENT, interned. */
    WhyStr awake;
    WhyStr stack_key;

    WHY_COLUMN(WhyCategory) categories;
    /* The category of a root frame that has none. */
    WhyCategory default_category;
    WhyTime interval;
    WhyCpuUnit cpu_unit;
    /* What a CPU delta is multiplied by to be in `cpu_unit`. */
    double cpu_factor;
    WhySchemas schemas;
    WhyLookups lookups;
    /* What is added to the times of the process being read. */
    WhyTime shift;
    /* The thread being read, its process, and the time from its first event to its last. */
    WhyTrackId thread;
    WhyStr pid;
    WhyRange extent;

    WhyPayload payload;
    WhyBytes scratch;
    WHY_COLUMN(WhyLinkPoint) points;
    WHY_COLUMN(WhySleep) sleeps;
    /* How many counters there have been of each pair of a process and a name. */
    WhyMap counter_names;
    uint64_t event_count;
} WhyFirefox;

/* why-firefox.c */

/* `at` is a place in the text. */
void why_firefox_report(WhyFirefox *reader, WhyProblem problem, const char *at);
/* Converts a time of the current process to the root process's clock, and extends the capture's
 * range and `extent` to include it. Reports the time and returns false if it cannot be used. */
bool why_firefox_cover(WhyFirefox *reader, WhyTime *time, const char *at);
/* Whether `index` is below `len`. A null or -1 means no row. Other bad indexes are reported. */
bool why_firefox_has_row(WhyFirefox *reader, int64_t index, size_t len, const char *at);

/* The string at an index in a list of them, or an empty one. */
static inline WhyStr why_firefox_look_up(WhyFirefox *reader, const WhyIndexes *table, int64_t index,
                                         const char *at)
{
    return why_firefox_has_row(reader, index, table->len, at) ? table->at[index] : WHY_STR_EMPTY;
}

static inline WhyStr why_firefox_string(WhyFirefox *reader, int64_t index, const char *at)
{
    return why_firefox_look_up(reader, &reader->lookups.strings, index, at);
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
const WhyOutlineNode *why_firefox_find_profile(const WhyOutline *outline);

/* why-firefox-lookups.c */

/* These read the tables that `owner` has into the look-ups, and leave the others alone. */
bool why_firefox_read_libraries(WhyFirefox *reader, const WhyOutlineNode *owner);
bool why_firefox_read_lookups(WhyFirefox *reader, const WhyOutlineNode *owner);

/* why-firefox-samples.c and why-firefox-markers.c */

bool why_firefox_read_samples(WhyFirefox *reader, const WhyOutlineNode *node);
bool why_firefox_read_markers(WhyFirefox *reader, const WhyOutlineNode *node);

/* why-firefox-schema.c */

/* Adds the schemas of types that have none yet. */
bool why_firefox_read_schemas(WhyFirefox *reader, const WhyOutlineNode *meta);
WhyPayloadFormat why_firefox_field_format(const WhyFirefox *reader, WhyStr type, WhyStr key);
/* Whether the current payload's schema promises that its markers nest. */
bool why_firefox_is_stack_based(const WhyFirefox *reader);
/* What the current payload's label adds to the marker's name. WHY_NONE when memory is refused. */
WhyStr why_firefox_describe(WhyFirefox *reader, WhyStr name);

/* why-firefox-payload.c */

/* Parses the JSON value at `at` into `reader->payload`. Returns its end, or NULL on failure. */
const char *why_firefox_scan_payload(WhyFirefox *reader, const char *at);
/* Replaces the current payload's string indexes with the strings. */
void why_firefox_resolve_payload(WhyFirefox *reader);
/* Stores the current payload as arguments. Leaves out a start and an end that only repeat `times`,
 * which are the marker's own before shifting. */
WhyArgsRef why_firefox_store_payload(WhyFirefox *reader, WhyRange times);

/* The current payload's member, or NULL. Inline, so that a literal is compared without a call. */
static inline const WhyPayloadField *why_firefox_field(const WhyFirefox *reader, const char *name)
{
    for (size_t i = 0; i < reader->payload.fields.len; i++)
        if (why_json_text_is(reader->payload.fields.at[i].name, name))
            return &reader->payload.fields.at[i];
    return NULL;
}

static inline bool why_payload_is(const WhyPayloadField *field, const char *text)
{
    return field && why_json_text_is(field->text, text);
}

static inline int64_t why_payload_number(const WhyPayloadField *field, int scale)
{
    int64_t number;
    return field && why_time_scan(field->at, scale, &number) ? number : WHY_ABSENT;
}

/* why-firefox-links.c */

/* Collects the flows and the message in the current payload. `point` says where its marker is. */
bool why_firefox_collect_links(WhyFirefox *reader, WhyLinkPoint point, WhyStr name,
                               WhyStr category);
/* Gives the builder the edges, and the sleeps with their wakers. */
bool why_firefox_join_links(WhyFirefox *reader);

/* why-firefox-counters.c */

bool why_firefox_read_counter(WhyFirefox *reader, const WhyOutlineNode *counter,
                              WhyGroupId process);

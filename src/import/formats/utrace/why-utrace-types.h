/* Event types, which a capture declares for itself, and the fields of their events. Layouts differ
 * between engines, so a field is found by its name, and one that is missing reads as empty. */
#pragma once

#include "why-utrace-text.h"

/* A uid is a type's number. Those below this one are built in. */
#define WHY_UTRACE_FIRST_UID 16
/* Only a type's first fields can be strings or arrays. */
#define WHY_UTRACE_MAX_ARRAYS 32

typedef enum {
    WHY_TYPE_IMPORTANT = 1,
    WHY_TYPE_HAS_ARRAYS = 2,
    WHY_TYPE_NO_SERIAL = 4,
} WhyUtraceTypeFlags;

typedef enum {
    WHY_FIELD_LOG2_SIZE = 0x03,
    WHY_FIELD_STRING = 0x08,
    WHY_FIELD_SIGNED = 0x10,
    WHY_FIELD_FLOAT = 0x40,
    WHY_FIELD_ARRAY = 0x80,
} WhyUtraceFieldFlags;

typedef struct {
    const char *name;
    size_t name_len;
    WhyStr key;
    uint16_t offset;
    /* The bytes of a number, or of each of an array's elements. 0 for any other field. */
    uint8_t size;
    uint8_t flags;
} WhyUtraceField;

typedef struct WhyUtraceKind WhyUtraceKind;

typedef struct {
    const char *logger;
    const char *name;
    size_t fixed_size;
    uint16_t uid;
    uint8_t flags;
    /* What reads the type's events, or NULL if nothing does, and the index of its topic. */
    const WhyUtraceKind *kind;
    uint32_t topic;
    /* The type lacks a field that its kind needs. */
    bool unusable;
    uint32_t field_count;
    WhyUtraceField fields[];
} WhyUtraceType;

/* Indexed by uid, with NULL where none is declared. */
typedef WHY_COLUMN(WhyUtraceType *) WhyUtraceTypes;

typedef struct {
    const WhyUtraceType *type;
    const uint8_t *fixed;
    /* Rows in WhyUtraceFile: the event's stream, and the packet in which it begins. */
    uint32_t stream;
    uint32_t packet;
    /* WHY_NONE if the type has no serials. */
    uint32_t serial;
    /* The event comes straight after a marker that enters a scope. */
    bool names_scope;
    /* A bit for each of `arrays` that is valid. They are indexed like the fields. */
    uint32_t present;
    WhyUtraceBytes arrays[WHY_UTRACE_MAX_ARRAYS];
} WhyUtraceEvent;

typedef enum { WHY_DECLARED, WHY_DECLARATION_BAD, WHY_DECLARATION_NO_MEMORY } WhyUtraceDeclared;

WhyUtraceDeclared why_utrace_declare(WhyUtraceTypes *types, WhyMemory *memory, WhyStrings *strings,
                                     unsigned protocol, WhyUtraceBytes bytes);

static inline const WhyUtraceType *why_utrace_type(const WhyUtraceTypes *types, uint64_t uid)
{
    return uid < types->len ? types->at[uid] : NULL;
}

/* NULL if the type has no such field. Inline, so that a literal name is compared without a call. */
static inline const WhyUtraceField *why_utrace_field(const WhyUtraceType *type, const char *name)
{
    const size_t len = strlen(name);
    for (uint32_t i = 0; i < type->field_count; i++)
        if (type->fields[i].name_len == len && memcmp(type->fields[i].name, name, len) == 0)
            return &type->fields[i];
    return NULL;
}

/* These take a field of the event's type, or NULL. */
uint64_t why_utrace_field_bits(const WhyUtraceEvent *event, const WhyUtraceField *field);
WhyUtraceBytes why_utrace_field_bytes(const WhyUtraceEvent *event, const WhyUtraceField *field);
/* The value in its declared type. An array that is not a string is binary. */
WhyUtraceValue why_utrace_field_value(const WhyUtraceEvent *event, const WhyUtraceField *field);

static inline uint64_t why_utrace_number(const WhyUtraceEvent *event, const char *name)
{
    return why_utrace_field_bits(event, why_utrace_field(event->type, name));
}

static inline WhyUtraceBytes why_utrace_bytes(const WhyUtraceEvent *event, const char *name)
{
    return why_utrace_field_bytes(event, why_utrace_field(event->type, name));
}

/* Extends the sign even if the field is not declared signed, as in older engines. */
int64_t why_utrace_signed(const WhyUtraceEvent *event, const char *name);
/* NAN unless the field is a number. */
double why_utrace_real(const WhyUtraceEvent *event, const char *name);

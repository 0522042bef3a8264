/* A capture's strings, and the two ways in which it packs values for a printf format. */
#pragma once

#include "why-args.h"
#include "why-utrace-bytes.h"

/* Longer text is cut and ends in an ellipsis, so it is safe to build in a GString. */
#define WHY_UTRACE_MAX_TEXT 65536
#define WHY_UTRACE_MAX_VALUES 255

typedef enum {
    /* An integer of which only the format says whether it is signed. */
    WHY_VALUE_BITS,
    WHY_VALUE_UNSIGNED,
    WHY_VALUE_SIGNED,
    WHY_VALUE_BOOLEAN,
    WHY_VALUE_FLOAT,
    WHY_VALUE_TEXT,
    WHY_VALUE_BINARY,
} WhyUtraceValueKind;

typedef struct {
    WhyUtraceValueKind kind;
    /* The bytes of a number, or of each of a text's code units. */
    uint8_t size;
    union {
        uint64_t bits;
        double number;
        WhyUtraceBytes bytes;
    };
} WhyUtraceValue;

typedef struct {
    WhyUtraceValue at[WHY_UTRACE_MAX_VALUES];
    size_t len;
} WhyUtraceValues;

/* At a value that cannot be read, both are false and keep the values before it. */
bool why_utrace_unpack_printf(WhyUtraceBytes packed, WhyUtraceValues *values);
bool why_utrace_unpack_cbor(WhyUtraceBytes packed, WhyUtraceValues *values);

/* Appends valid UTF-8. A string ends at its first NUL. */
void why_utrace_append_value(GString *text, const WhyUtraceValue *value);
/* Appends what printf would, without letting the C library see the format. A conversion that has no
 * value is left as it is. */
void why_utrace_append_formatted(GString *text, const char *format, const WhyUtraceValues *values);
/* Adds a value to a list of arguments. False when memory is refused. */
bool why_utrace_put_arg(WhyMemory *memory, WhyBytes *list, WhyStr key, const WhyUtraceValue *value);

/* The ways in for untrusted bytes. docs/fuzzing.md says how to run them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { WHY_FUZZ_TEXT, WHY_FUZZ_PROTOBUF, WHY_FUZZ_BINARY } WhyFuzzSyntax;

typedef struct {
    const char *name;
    WhyFuzzSyntax syntax;
    /* Whether the input was accepted. Aborts on a fault. */
    bool (*run)(const uint8_t *bytes, size_t len);
} WhyFuzzTarget;

/* Ends with one that has no name. */
extern const WhyFuzzTarget why_fuzz_targets[];

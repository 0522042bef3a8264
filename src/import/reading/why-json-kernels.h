/* The scanner's inner loops, in one version per instruction set. All give the same results. */
#pragma once

#include <stddef.h>

/* Text must be followed by this many NUL bytes. A NUL stops every search. */
#define WHY_JSON_PADDING 64

typedef struct {
    const char *name;
    /* The first quote, backslash, control character or byte outside ASCII. */
    const char *(*find_string_stop)(const char *at);
    /* The first quote, bracket or brace. */
    const char *(*find_structure)(const char *at);
    /* The first byte that is not white space. */
    const char *(*skip_space)(const char *at);
    size_t (*count_lines)(const char *at, size_t len);
} WhyJsonKernels;

/* The versions that this processor can run, from the fastest to the portable one, and then NULL. */
const WhyJsonKernels *const *why_json_kernels(void);

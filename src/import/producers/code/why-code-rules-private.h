/* The form of the tables. A name means little alone: `select` is a system call in libc, and may be
 * anything in a program. So rules are grouped into scopes, which say where code must come from.
 *
 * The first rule that matches decides, in the first scope that has one. Code that no rule matches
 * is the program's own. Lists of patterns are as in why-patterns.h. */
#pragma once

#include "why-code.h"

#include <stddef.h>

typedef struct {
    WhyCode code;
    const char *names;
} WhyCodeRule;

/* Rows of a table: IS(SERVICE, "Layout"), or WAITS(SERVICE, TIMER, "sleep|usleep"). */
#define WAITS(kind, awaited, names)                                                                \
    {                                                                                              \
        {WHY_CODE_##kind, WHY_AWAITS_##awaited}, names                                             \
    }
#define IS(kind, names) WAITS(kind, NOTHING, names)
#define END_OF_RULES IS(OWN, NULL)

typedef enum {
    WHY_OF_SLICES = 1 << 0,
    WHY_OF_FUNCTIONS = 1 << 1,
    WHY_OF_BOTH = WHY_OF_SLICES | WHY_OF_FUNCTIONS,
} WhyCodeSubjects;

/* The form of a name that a scope's rules are matched against. */
typedef enum {
    /* The label's key, which has no number at its end. */
    WHY_NAME_KEY,
    /* As why_symbol_get_bare() gives it. */
    WHY_NAME_BARE,
    /* The same without underscores at its start, of which C libraries' aliases have any number. */
    WHY_NAME_C,
    /* "json/decoder.py:decode": the file from its package on, and the function without its class.
     * No rule of the scope matches code that is not in a Python file. */
    WHY_NAME_PYTHON,
    WHY_NAME_FORMS
} WhyNameForm;

/* Code is in a scope if it meets all its conditions. NULL sets none, and "" asks for no text. */
typedef struct {
    WhyCodeSubjects subjects;
    WhyNameForm form;
    /* The capture must have a slice, category, thread or process with one of these whole names.
     * They tell a platform whose categories or names any program might use. */
    const char *signs;
    /* Matched against each of the categories that commas separate. */
    const char *categories;
    /* Matched against the library's name without its folder. */
    const char *libraries;
    const char *files;
    /* Ends with END_OF_RULES. */
    const WhyCodeRule *rules;
} WhyCodeScope;

/* Each list ends with a scope that has no rules. */
extern const WhyCodeScope why_android_scopes[];
extern const WhyCodeScope why_chromium_scopes[];
extern const WhyCodeScope why_engine_scopes[];
extern const WhyCodeScope why_gecko_scopes[];
extern const WhyCodeScope why_javascript_scopes[];
extern const WhyCodeScope why_kernel_scopes[];
extern const WhyCodeScope why_language_scopes[];
extern const WhyCodeScope why_library_scopes[];
extern const WhyCodeScope why_python_scopes[];
extern const WhyCodeScope why_pytorch_scopes[];

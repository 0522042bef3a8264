/* The error domain of all of Whylate. Messages are whole, translated sentences. */
#pragma once

#include <glib.h>

#define WHY_ERROR g_quark_from_static_string("whylate_error")

typedef enum {
    WHY_ERROR_UNREADABLE,
    WHY_ERROR_NOT_A_CAPTURE,
    WHY_ERROR_NO_MEMORY,
    /* The capture passes one of the limits that docs/input.md states. */
    WHY_ERROR_PAST_LIMIT,
    /* The user typed something that cannot be used: an option, a name, a search. */
    WHY_ERROR_USAGE,
    /* `whylate-cli check` ran, and the capture failed it. */
    WHY_ERROR_OVER_BUDGET,
} WhyError;

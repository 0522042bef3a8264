/* The names that time is summed and compared by, numbered so that they can index arrays. Labels
 * that differ only in a per-instance number, like "Frame 1" and "Frame 2", share a name. */
#pragma once

#include "why-capture.h"

typedef uint32_t WhyNameId;

typedef struct {
    WhyStr name;
    /* The name without its per-instance number. */
    WhyStr key;
    WhyStr detail;
} WhyName;

typedef struct {
    WHY_COLUMN(WhyName) list;
    WhyNameId *of_label;
    WhyNameId *of_track;
} WhyNames;

/* False when memory is refused. */
bool why_names_init(WhyMemory *memory, const WhyCapture *capture, WhyNames *names);
/* If some label is called exactly `name`, gives it a key that no other name shares. For "Layer 1"
 * that separates it from "Layer 2"; for "Layer", from both. False when memory is refused. */
bool why_names_single_out(WhyMemory *memory, const WhyCapture *capture, WhyNames *names,
                          WhyStr name);

/* The detail, or an empty one if it ends in a separate number, as "Transaction ID: 29" does. Such a
 * detail tells instances apart, not names. */
WhyStr why_detail_key(const WhyCapture *capture, WhyStr detail);
/* Such as "FunctionCall · tick". Neither function makes the text printable. */
char *why_name_dup_text(const WhyCapture *capture, WhyStr name, WhyStr detail);
char *why_names_dup_text(const WhyCapture *capture, const WhyNames *names, WhyNameId id);

/* The names that frames are compared by. Labels and tracks that read the same, but for a
 * per-instance number, share one. */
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
/* If some label is called exactly `name`, gives it a key that no other name shares: "Layer 1" is
 * parted from "Layer 2", and so is a plain "Layer". False when memory is refused. */
bool why_names_single_out(WhyMemory *memory, const WhyCapture *capture, WhyNames *names,
                          WhyStr name);

/* A detail that ends in a number of its own, as "Transaction ID: 29" does, tells instances apart
 * and not names. */
WhyStr why_detail_key(const WhyCapture *capture, WhyStr detail);
/* "FunctionCall · tick". These are not made printable. */
char *why_name_dup_text(const WhyCapture *capture, WhyStr name, WhyStr detail);

char *why_names_dup_text(const WhyCapture *capture, const WhyNames *names, WhyNameId id);

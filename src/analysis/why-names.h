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

/* A detail that is only a number, such as a frame's, tells instances apart and not names. */
WhyStr why_detail_key(const WhyCapture *capture, WhyStr detail);
/* "FunctionCall · tick". These are not made printable. */
char *why_name_dup_text(const WhyCapture *capture, WhyStr name, WhyStr detail);

char *why_names_dup_text(const WhyCapture *capture, const WhyNames *names, WhyNameId id);

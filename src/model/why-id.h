/* Ids: those from a file, and our own row numbers. */
#pragma once

#include "why-strings.h"
#include "why-time.h"

/* Row numbers in the capture's tables; WHY_NONE for none. */
typedef uint32_t WhyGroupId;
typedef uint32_t WhyTrackId;
typedef uint32_t WhyLabelId;
typedef uint32_t WhySliceId;
typedef uint32_t WhyTaskId;

/* An id from a file, stored without loss. Equal texts give equal ids, because a numeric form is
 * used only if it prints as the original text: "0x1f" is WHY_ID_HEX, but "007" is WHY_ID_TEXT. */
typedef enum {
    WHY_ID_ABSENT,
    WHY_ID_DECIMAL,
    WHY_ID_NEGATIVE,
    WHY_ID_HEX,
    WHY_ID_TEXT,
    WHY_ID_FORMS
} WhyIdForm;

typedef struct {
    /* The magnitude, or a WhyStr. */
    uint64_t value;
    WhyIdForm form;
} WhyId;

/* False if only WHY_ID_TEXT can hold that text. */
bool why_id_parse_number(const char *text, size_t len, WhyId *id);
/* The id's text, which may be written in `buffer`. */
const char *why_id_format(const WhyStrings *strings, WhyId id, WhyShortText *buffer);
/* Orders ids by value or text, never by WhyStr number, so that every load gives one order. */
int why_id_compare(const WhyStrings *strings, WhyId a, WhyId b);

static inline WhyId why_id_of_number(int64_t number)
{
    return number < 0 ? (WhyId){-(uint64_t)number, WHY_ID_NEGATIVE}
                      : (WhyId){number, WHY_ID_DECIMAL};
}

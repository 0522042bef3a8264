/* Readers give waits, GPU work and frames as separate begin and end events, in any order. Here each
 * such event is a mark, and marks are paired by time. */
#pragma once

#include "why-staging.h"

typedef struct {
    WhyTime time;
    /* Only marks of the same owner pair up. */
    uint32_t owner;
    /* The tracker's number for what begins; WHY_NONE for an end. */
    uint32_t subject;
} WhyMark;

typedef WHY_COLUMN(WhyMark) WhyMarks;

/* Whether an owner's pairs may lie inside each other, or each ends before the next begins. */
typedef enum { WHY_MARKS_NEST, WHY_MARKS_ALTERNATE } WhyMarkOrder;
/* `range` counts from the origin, and ends at WHY_TIME_OPEN for a begin without an end. */
typedef void (*WhyMarkVisitor)(WhyBuilder *builder, const WhyMark *begin, WhyRange range);

/* Calls `visit` for every begin, innermost first, and reports marks without a partner. When memory
 * is refused, this sets `builder->failed`, and some begins are not visited. */
void why_marks_pair(WhyBuilder *builder, WhyMarks *marks, WhyMarkOrder order, WhyMarkVisitor visit);

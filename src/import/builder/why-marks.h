/* Pairs begins with ends by time, for what readers give as such marks in any order: waits, GPU work
 * and frames. */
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

/* Visits every begin, innermost first. Reports marks without a partner. */
void why_marks_pair(WhyBuilder *builder, WhyMarks *marks, WhyMarkOrder order, WhyMarkVisitor visit);

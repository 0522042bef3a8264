/* The arrows that belong to a selection. */
#pragma once

#include "why-tasks.h"

typedef enum {
    /* The first four have the numbers of their WhyRelativeKind. */
    WHY_ARROW_PREREQUISITE,
    WHY_ARROW_SUBSEQUENT,
    WHY_ARROW_PARENT,
    WHY_ARROW_NESTED,
    /* From one of the task's own stamps to the next. */
    WHY_ARROW_STAGE,
    /* From a slice to a task that it launched. */
    WHY_ARROW_LAUNCH,
    WHY_ARROW_AWAITED,
    /* These three are in the order of WhyEdgeKind. */
    WHY_ARROW_FLOW,
    WHY_ARROW_SUBMIT,
    WHY_ARROW_FENCE,
    WHY_ARROW_WAKEUP,
    WHY_ARROW_KINDS,
} WhyArrowKind;

typedef struct {
    WhyEdgeEnd ends[2];
    WhyArrowKind kind;
    /* The end that is away from the selection, and the task there or WHY_NONE. */
    WhyEdgeSide far;
    WhyTaskId task;
    /* The arrow concerns the selection only indirectly, or came too early to hold anything up. */
    bool faint;
} WhyArrow;

/* Beyond this, arrows hide what they point at, and cairo's strokes set the frame rate. */
#define WHY_ARROWS_MAX 200

typedef struct {
    WhyArrow at[WHY_ARROWS_MAX];
    uint32_t len;
    /* There were more arrows than these. */
    bool partial;
} WhyArrows;

typedef struct {
    /* A bit for each WhyArrowKind that is not shown. */
    unsigned hidden;
    /* Show the relatives of relatives too, to any depth. */
    bool all_depths;
    /* Show every edge in view, selected or not. */
    bool all_edges;
} WhyArrowChoice;

static inline bool why_arrow_is_chosen(WhyArrowChoice choice, WhyArrowKind kind)
{
    return !(choice.hidden & 1U << kind);
}

static inline WhyArrow why_arrow_of_edge(const WhyEdge *edge, WhyEdgeSide far, bool faint)
{
    return (WhyArrow){{edge->ends[WHY_FROM], edge->ends[WHY_TO]},
                      (WhyArrowKind)(WHY_ARROW_FLOW + edge->kind),
                      far,
                      WHY_NONE,
                      faint};
}

/* Either of `slice` and `task` may be WHY_NONE. */
void why_arrows_find(const WhyCapture *capture, WhySliceId slice, WhyTaskId task,
                     WhyArrowChoice choice, WhyArrows *arrows);
/* Translated, such as "Prerequisite". */
const char *why_arrow_kind_get_title(WhyArrowKind kind);

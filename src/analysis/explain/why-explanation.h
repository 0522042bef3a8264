/* Why one frame took as long as it did: its critical path against the typical frame's. */
#pragma once

#include "why-breakdown.h"
#include "why-occupants.h"

/* This many lines get their parts and holders worked out. */
#define WHY_DETAILED_LINES 12
#define WHY_LINE_PARTS 6

/* Of a task, the slices inside it; of a slice, those that called it. */
typedef struct {
    WhyNameId name;
    WhyTime time;
    WhyTime typical;
    WhySliceId example;
} WhyPart;

typedef struct {
    WhyCauseId cause;
    WhyTime time;
    WhyTime typical;
    /* The longest of its segments on the path, or WHY_NONE if this frame has none. */
    uint32_t segment;
} WhyLine;

typedef struct {
    bool parts_are_callers;
    uint32_t part_count;
    WhyPart parts[WHY_LINE_PARTS];
    /* What held the workers, or the CPU, during the longest segment of a queued or preempted line.
     */
    WhyOccupants holders;
} WhyLineDetail;

typedef struct {
    WhyBreakdown *breakdown;
    WhyPath *path;
    uint32_t frame;
    bool is_unfinished;
    /* The greatest excess first. */
    WHY_COLUMN(WhyLine) lines;
    WhyLineDetail details[WHY_DETAILED_LINES];
    /* Where no line stands out: the innermost slice that holds most of the excess. Its name is
     * WHY_NONE otherwise. */
    WhyPart umbrella;
} WhyExplanation;

WhyExplanation *why_explanation_new(const WhyCapture *capture, const WhyFrameSeries *series,
                                    WhyBreakdown *breakdown, uint32_t frame,
                                    GCancellable *cancellable, GError **error);
void why_explanation_free(WhyExplanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyExplanation, why_explanation_free)

static inline WhyTime why_explanation_duration(const WhyExplanation *explanation)
{
    return explanation->path->subject.window.end - explanation->path->subject.window.start;
}

/* All translated and printable. */
char *why_explanation_dup_sentence(const WhyCapture *capture, const WhyExplanation *explanation);
/* That only the frame's own calls can be seen; NULL where the capture has dependency data. */
const char *why_explanation_get_caveat(const WhyCapture *capture);
/* The sentence, the caveat and the first lines, to paste. */
char *why_explanation_dup_text(const WhyCapture *capture, const WhyExplanation *explanation);

/* Why one frame took as long as it did. Its critical path is summed by cause, a name in a state,
 * and the typical frame's sums are subtracted. Each cause makes a line, and the differences add up
 * to the frame's excess. The first line makes the sentence.
 *
 *   cause               this frame   typical   extra
 *   Animation queued        22          0       +22    <- with what occupied the workers
 *   Submit running           2          2         0
 *   Animation running        6          7        -1
 *   all                     30          9       +21
 */
#pragma once

#include "why-breakdown.h"
#include "why-occupants.h"

/* This many lines get their parts and occupants worked out. */
#define WHY_DETAILED_LINES 12
#define WHY_LINE_PARTS 6

/* A part of a line's time: for a task, a slice inside it; for a slice, one that called it. */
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
    /* The longest of the cause's segments on the path, or WHY_NONE if this frame has none. */
    uint32_t segment;
} WhyExplanationLine;

typedef struct {
    bool parts_are_callers;
    uint32_t part_count;
    WhyPart parts[WHY_LINE_PARTS];
    /* For a queued or preempted line: what held the workers or the CPU in its longest segment. */
    WhyOccupants occupants;
} WhyLineDetail;

typedef struct {
    WhyBreakdown *breakdown;
    WhyPath *path;
    uint32_t frame;
    bool is_unfinished;
    /* The greatest excess first. */
    WHY_COLUMN(WhyExplanationLine) lines;
    WhyLineDetail details[WHY_DETAILED_LINES];
    /* If no line stands out: the innermost slice that encloses most of the excess. Otherwise its
     * name is WHY_NONE. */
    WhyPart enclosing;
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

/* The texts below are translated and safe to print. */
char *why_explanation_dup_sentence(const WhyCapture *capture, const WhyExplanation *explanation);
/* A warning that only the frame's own calls can be seen; NULL if dependencies are recorded. */
const char *why_explanation_get_caveat(const WhyCapture *capture);
/* The sentence, the caveat and the first lines, to paste. */
char *why_explanation_dup_text(const WhyCapture *capture, const WhyExplanation *explanation);

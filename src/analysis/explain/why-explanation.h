/* The answer to a WhyQuestion: a diagnosis, which makes the sentence, and lines that account for
 * all of the excess.
 *
 *   line                this frame   typical   extra
 *   Animation queued        22          0       +22    <- with what occupied the workers
 *   Submit running           2          2         0
 *   Animation running        6          7        -1
 *   all                     30          9       +21
 */
#pragma once

#include "why-usual.h"

/* This many lines get their parts and occupants worked out. */
#define WHY_DETAILED_LINES 12
#define WHY_LINE_PARTS 6

typedef struct {
    WhyNodeName name;
    WhyPathState state;
    WhyTime time;
    WhyTime typical;
    /* The line's longest piece. Its segment is WHY_NONE if only usual frames have the line. */
    WhyPiece longest;
} WhyExplanationLine;

typedef struct {
    /* A task's parts are the calls inside it, and any other line's are its callers. */
    bool parts_are_callers;
    uint32_t part_count;
    WhyExplanationLine parts[WHY_LINE_PARTS];
    /* For a queued or preempted line: what held the workers or the CPU. */
    WhyOccupants occupants;
} WhyLineDetail;

typedef struct {
    WhyQuestion question;
    /* That of a frame's series, or NULL. */
    WhyUsual *usual;
    /* The tree that the lines compare with. It has no paths where nothing is usual. */
    WhyTree *typical;
    /* Against `typical` if the subject took longer than that, and else of all its time. */
    WhyDiagnosis *diagnosis;
    /* Work that may be behind a stall, as why-meanwhile.h explains, or NULL. */
    WhyDiagnosis *meanwhile;
    /* The greatest excess first. */
    WHY_COLUMN(WhyExplanationLine) lines;
    WhyLineDetail details[WHY_DETAILED_LINES];
} WhyExplanation;

/* `usual` is that of the series for a frame, and otherwise NULL. */
WhyExplanation *why_explanation_new(const WhyCapture *capture, const WhyQuestion *question,
                                    WhyUsual *usual, GCancellable *cancellable, GError **error);
void why_explanation_free(WhyExplanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyExplanation, why_explanation_free)

static inline WhyTime why_explanation_duration(const WhyExplanation *explanation)
{
    return why_subject_duration(explanation->question.subject);
}

/* A subject within 1/WHY_USUAL_WITHIN of the typical duration is about as long as usual. */
#define WHY_USUAL_WITHIN 20

/* The texts below are translated and safe to print. */

/* How long the subject took, why, and what came with that. */
char *why_explanation_dup_verdict(const WhyExplanation *explanation);
/* The verdict, and then what the capture cannot show, and any trend that the frame is part of. */
char *why_explanation_dup_sentence(const WhyExplanation *explanation);
/* How the frames were inferred, and that only the subject's own calls can be seen where no
 * dependencies are recorded. NULL if neither applies. */
char *why_explanation_dup_caveat(const WhyExplanation *explanation);
/* The sentence, the caveat and the first lines, to paste. */
char *why_explanation_dup_text(const WhyExplanation *explanation);
/* Such as "Queued 22 ms, usually 1 ms". */
char *why_explanation_dup_line_times(const WhyExplanation *explanation,
                                     const WhyExplanationLine *line);

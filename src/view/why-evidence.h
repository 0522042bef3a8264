/* Evidence is what the timeline has to show for a piece of a critical path. */
#pragma once

#include "why-diagnosis.h"

/* The task if there is one, or else the slice, or else only the track. */
typedef struct {
    WhyTrackId track;
    WhyTaskId task;
    WhySliceId slice;
    WhyRange range;
} WhyEvidence;

/* Whether a slice or sampled function is a call of what a tree names so. */
bool why_slice_has_name(const WhyCapture *capture, WhySliceId slice, WhyNodeName name);
WhyEvidence why_evidence_of_segment(const WhyCapture *capture, const WhyPath *path,
                                    uint32_t segment);
/* The slice or sampled function of that name which the piece lies in. Where the timeline has none,
 * such as for the call in which a thread slept, it is the evidence of the piece's segment. */
WhyEvidence why_evidence_of_name(const WhyDiagnosis *diagnosis, const WhyPiece *piece,
                                 WhyNodeName name);
WhyEvidence why_evidence_of_cause(const WhyDiagnosis *diagnosis, const WhyCause *cause);
/* These two need a diagnosis with a cause. The second gives the evidence of what its sentence names
 * first. */
WhyEvidence why_evidence_of_part(const WhyDiagnosis *diagnosis, const WhyPart *part);
WhyEvidence why_evidence_of_diagnosis(const WhyDiagnosis *diagnosis);

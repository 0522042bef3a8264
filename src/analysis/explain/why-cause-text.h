/* Puts a WhyDiagnosis into words. All texts are translated and safe to print. */
#pragma once

#include "why-diagnosis.h"
#include "why-name-text.h"

/* A clause such as "rebuild ran for 71 ms under onTick", to follow a colon and end a sentence. */
char *why_diagnosis_dup_clause(const WhyDiagnosis *diagnosis);
/* The same for one cause that runs and is the very call asked about, so that it is not named again.
 */
char *why_diagnosis_dup_inner_clause(const WhyDiagnosis *diagnosis);
/* These append a space and a sentence, if there is one to say: on what came with the causes, and on
 * what the capture cannot show of them. */
void why_diagnosis_append_companion(const WhyDiagnosis *diagnosis, GString *text);
void why_diagnosis_append_blindness(const WhyDiagnosis *diagnosis, GString *text);

/* Sentences on how to learn the name of the function that is the cause, or NULL if that is known.
 */
const char *why_diagnosis_get_naming_advice(const WhyDiagnosis *diagnosis);
/* A sentence on how to record what a thread did in time that the capture does not explain. */
const char *why_get_recording_advice(const WhyCapture *capture, WhyTrackId track, bool is_measured);

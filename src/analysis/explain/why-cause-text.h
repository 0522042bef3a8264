/* Puts a WhyDiagnosis into words. All texts are translated and safe to print. */
#pragma once

#include "why-diagnosis.h"

/* A clause such as "rebuild ran for 71 ms under onTick", to follow a colon and end a sentence. */
char *why_diagnosis_dup_clause(const WhyDiagnosis *diagnosis);
/* These append a space and a sentence, if there is one to say: on what came with the causes, and on
 * what the capture cannot show of them. */
void why_diagnosis_append_companion(const WhyDiagnosis *diagnosis, GString *text);
void why_diagnosis_append_blindness(const WhyDiagnosis *diagnosis, GString *text);

/* A name, shortened for a sentence. */
char *why_node_name_dup_short(const WhyCapture *capture, WhyNodeName name);
/* The same, or else words for what a node is, such as "garbage collection". */
char *why_node_dup_short(const WhyTree *tree, WhyNodeId node);
/* A thread's or queue's name, with its rank or file if that is not the one of `beside`. */
char *why_track_dup_short(const WhyCapture *capture, WhyTrackId track, WhyTrackId beside);
/* Such as "Physics (4 ms) and Audio (2 ms)". */
char *why_parts_dup_text(const WhyTree *tree, const WhyParts *parts);
/* Sentences on how to learn the name of the function that is the cause, or NULL if that is known.
 */
const char *why_diagnosis_get_naming_advice(const WhyDiagnosis *diagnosis);
/* A sentence on how to record what a thread did in time that the capture does not explain. */
const char *why_get_recording_advice(const WhyCapture *capture, WhyTrackId track, bool is_measured);

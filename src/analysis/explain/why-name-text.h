/* The words by which sentences name threads, functions and what they wait for. All texts are
 * translated and safe to print. */
#pragma once

#include "why-parts.h"

#define WHY_SHORT_NAME_CHARS 80

char *why_text_dup_short_name(const WhyCapture *capture, WhyStr name);
/* The same, with a detail if that is short. */
char *why_node_name_dup_short(const WhyCapture *capture, WhyNodeName name);
/* The same, or else words for what a node is, such as "garbage collection". */
char *why_node_dup_short(const WhyTree *tree, WhyNodeId node);
/* A thread's or queue's name, with its rank or file if that is not the one of `beside`. */
char *why_track_dup_short(const WhyCapture *capture, WhyTrackId track, WhyTrackId beside);
/* The parts as they are listed: those that read alike, such as instances of a template, are one. */
WhyParts why_parts_merge(const WhyTree *tree, const WhyParts *parts);
/* Such as "Physics (4 ms) and Audio (2 ms)". */
char *why_parts_dup_text(const WhyTree *tree, const WhyParts *parts);
/* Whether it is a sampled function that the profile has no name for. */
bool why_node_is_nameless(const WhyTree *tree, const WhyNode *node);
/* Such as "the disk", or NULL if neither the call nor the state says. */
const char *why_awaited_get_title(WhyAwaited awaits, WhyPathState state);

/* Replaces a text by a longer one, which may quote it. */
static inline void why_text_replace(char **text, char *longer)
{
    g_free(*text);
    *text = longer;
}

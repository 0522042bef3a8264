/* Where the parts of a profile are in its text. Keys come in any order, and a table needs others
 * that may follow it, so one pass notes the structure down to the tables and skims their rows. */
#pragma once

#include "why-time.h"
#include "why-json.h"

typedef struct WhyNode {
    /* Empty in an array. */
    WhyJsonText key;
    const char *value;
    /* How many nodes further on the next sibling is, or 0. The first child follows at once. */
    uint32_t next;
    bool has_children;
} WhyNode;

typedef enum {
    WHY_OUTLINE_WHOLE,
    WHY_OUTLINE_CUT,
    WHY_OUTLINE_DAMAGED,
    /* It stopped at a key of another JSON format. */
    WHY_OUTLINE_FOREIGN,
} WhyOutlineEnding;

typedef struct {
    /* The first is the document. */
    WHY_COLUMN(WhyNode) nodes;
    WhyOutlineEnding ending;
    const char *stopped_at;
} WhyOutline;

typedef enum {
    WHY_OUTLINE_TO_IDENTIFY,
    /* Rewrites the text where old versions keep JSON inside a string. */
    WHY_OUTLINE_TO_READ,
} WhyOutlinePurpose;

/* Keeps all that comes before a cut or damage. False when memory is refused. */
bool why_outline_scan(WhyOutline *outline, WhyJson *json, WhyBytes *text,
                      WhyOutlinePurpose purpose);

/* All of these take NULL for a node that is absent. */

static inline const WhyNode *why_node_first(const WhyNode *node)
{
    return node && node->has_children ? node + 1 : NULL;
}

static inline const WhyNode *why_node_next(const WhyNode *node)
{
    return node->next ? node + node->next : NULL;
}

#define WHY_EACH_CHILD(child, node)                                                                \
    for (const WhyNode *(child) = why_node_first(node); (child); (child) = why_node_next(child))

static inline bool why_node_is(const WhyNode *node, char first_character)
{
    return node && *node->value == first_character;
}

const WhyNode *why_node_get(const WhyNode *node, const char *key);
/* The member's number times ten to the power `scale`, or WHY_TIME_NONE. */
int64_t why_node_number(const WhyNode *node, const char *key, int scale);
/* The member's string, or an empty one. It lasts until the next string is read. */
WhyJsonText why_node_text(WhyJson *json, const WhyNode *node, const char *key);
/* The same, kept. It is empty, with `refused_memory` set, when memory is refused. */
WhyStr why_node_string(WhyJson *json, const WhyNode *node, const char *key);

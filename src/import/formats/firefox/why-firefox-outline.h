/* Where the parts of a profile are in its text.
 *
 * Keys come in any order, and a table needs others that may follow it, so a profile cannot be read
 * as a stream. A full tree would take many times the text. So one pass makes a node for each member
 * down to the tables, and skims their rows, which are read later straight from the text. The nodes
 * lie in one array, each followed by its children:
 *
 *     {"meta": {"version": 34}, "threads": [{"name": "A", "stringTable": ["a", "b"]}]}
 *
 *     0 (document)   1 meta   2 version   3 threads   4 (element)   5 name   6 stringTable
 *                    next = 2 ------------^                         next = 1 -^
 */
#pragma once

#include "why-json.h"
#include "why-time.h"

typedef struct {
    /* Empty for an array's element. */
    WhyJsonText key;
    /* Where the value begins in the text. */
    const char *value;
    /* How many nodes further on the next sibling is, or 0. The first child follows at once. */
    uint32_t next;
    bool has_children;
} WhyOutlineNode;

typedef enum {
    WHY_OUTLINE_WHOLE,
    WHY_OUTLINE_CUT,
    WHY_OUTLINE_DAMAGED,
    /* Scanning stopped at a key of another JSON format. */
    WHY_OUTLINE_FOREIGN,
} WhyOutlineEnding;

typedef struct {
    /* The first node is the whole document. */
    WHY_COLUMN(WhyOutlineNode) nodes;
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

static inline const WhyOutlineNode *why_outline_first(const WhyOutlineNode *node)
{
    return node && node->has_children ? node + 1 : NULL;
}

static inline const WhyOutlineNode *why_outline_next(const WhyOutlineNode *node)
{
    return node->next ? node + node->next : NULL;
}

#define WHY_EACH_CHILD(child, node)                                                                \
    for (const WhyOutlineNode *(child) = why_outline_first(node); (child);                         \
         (child) = why_outline_next(child))

static inline bool why_outline_is(const WhyOutlineNode *node, char first_character)
{
    return node && *node->value == first_character;
}

const WhyOutlineNode *why_outline_get(const WhyOutlineNode *node, const char *key);
/* The member's number times ten to the power `scale`, or WHY_TIME_NONE. */
int64_t why_outline_number(const WhyOutlineNode *node, const char *key, int scale);
/* The member's string, or an empty one. It lasts until the next string is read. */
WhyJsonText why_outline_text(WhyJson *json, const WhyOutlineNode *node, const char *key);
/* The member's string, interned. It is empty, with `refused_memory` set, when memory is refused. */
WhyStr why_outline_string(WhyJson *json, const WhyOutlineNode *node, const char *key);

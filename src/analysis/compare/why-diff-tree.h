/* The critical paths of two captures as one call tree, for a flame graph. A node's weight is the
 * mean of its time in both, so that what only one of them has is there too. Each wait is a node of
 * its own, below the call that waits. */
#pragma once

#include "why-call-tree.h"
#include "why-costs.h"

/* How a node's time changed. "Maybe" is a change of the mean that the test of names does not back.
 */
typedef enum __attribute__((packed)) {
    WHY_TONE_SLOWER,
    WHY_TONE_MAYBE_SLOWER,
    WHY_TONE_SAME,
    WHY_TONE_MAYBE_FASTER,
    WHY_TONE_FASTER,
    WHY_TONES
} WhyTone;

typedef struct {
    /* That of a wait is its caller's. WHY_NONE for the top node. */
    WhySharedId name;
    /* WHY_PATH_RUNNING unless it is a wait. */
    WhyPathState state;
    WhyTone tone;
    /* In one frame, with all that is below. */
    WhyTime times[WHY_SIDES];
} WhyDiffNode;

typedef struct {
    /* Each call is its own callee, and has the node of that number. */
    WhyCallTree calls;
    WHY_COLUMN(WhyDiffNode) nodes;
} WhyDiffTree;

/* It lives as long as `memory`. NULL when that is refused. */
WhyDiffTree *why_diff_tree_new(WhyMemory *memory, const WhySurveys *surveys);

/* For each of `names` shared names, the growth of its nodes. One below another of its name counts
 * once. NULL when memory is refused. */
WhyTime *why_diff_tree_sum_names(const WhyDiffTree *tree, WhyMemory *memory, size_t names);

/* Whether the test backs that a node's name, or the whole for the top node, is slower on that side.
 */
typedef bool (*WhyDiffJudge)(const void *data, const WhyDiffNode *node, WhySide slower);
/* Sets the tones. False when memory is refused. */
bool why_diff_tree_judge(WhyDiffTree *tree, WhyMemory *scratch, WhyDiffJudge is_sure,
                         const void *data);

static inline WhyTime why_diff_node_growth(const WhyDiffNode *node)
{
    return node->times[WHY_NEW] - node->times[WHY_OLD];
}

/* Makes a tree of each capture fit to be subtracted from the other. Both get one capture's names.
 * And a call that only one has is left out if it mostly wraps what both do, as a function that was
 * renamed or a scope that was added does: all its time would else count as new. */
#pragma once

#include "why-shared-names.h"

typedef struct {
    const WhyTree *tree;
    /* For each leaf, whether to leave it out. May be NULL. */
    const bool *left_out;
} WhyTreeToAlign;

/* Sets `aligned` to copies with the names of `target`, which the caller releases even on failure.
 * False when memory is refused. */
bool why_align_trees(WhySharedNames *names, const WhyTreeToAlign trees[WHY_SIDES], WhySide target,
                     WhyTree *aligned[WHY_SIDES]);

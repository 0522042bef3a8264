/* Makes the WhyTree of one critical path, or of several subjects' paths. */
#pragma once

#include "why-tree.h"

/* Replaces what the tree holds by the path, and closes it. False when memory is refused. */
bool why_tree_set_path(WhyTree *tree, const WhyPath *path);
/* The same for the paths of several subjects. */
bool why_tree_set_subjects(WhyTree *tree, const WhySubject *subjects, size_t len,
                           GCancellable *cancellable, GError **error);
/* A closed tree of the subjects' paths; there may be none. */
WhyTree *why_tree_new_of_subjects(const WhyCapture *capture, const WhySubject *subjects, size_t len,
                                  GCancellable *cancellable, GError **error);

/* What a thread was in at one moment. */
typedef struct {
    /* The name that answers for the moment, and the blocking call below it. A key is WHY_NONE if
     * there is no such name. */
    WhyNodeName owner;
    WhyNodeName blocking_call;
    WhyAwaited awaits;
} WhyWhereabouts;

/* It is empty if memory is refused. */
WhyWhereabouts why_find_whereabouts(const WhyCapture *capture, WhyTrackId track, WhyTime time);

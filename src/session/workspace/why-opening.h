/* An opening is one load of a list of files, with what is found out beside the capture: each file's
 * fingerprint, and the view that was last stored for them. */
#pragma once

#include "why-file-list.h"
#include "why-view-store.h"

typedef struct {
    WhyFileList *files;
    WhyProgress progress;
    /* The user gave no offsets, so the files get those that they last had together. */
    bool is_fresh;

    /* The rest is written by why_opening_load(), and must not be read while that runs. */
    /* One for each file, or NULL where it has none. */
    GPtrArray *fingerprints;
    WhyViewStore *store;
    /* NULL if no view is stored, or it could not be read; `view_error` tells which. */
    WhySavedView *stored;
    GError *view_error;
} WhyOpening;

WhyOpening *why_opening_new(const WhyFileList *files, bool is_fresh);
WhyOpening *why_opening_ref(WhyOpening *opening);
void why_opening_unref(WhyOpening *opening);
/* Call it once, from any thread. */
WhyCapture *why_opening_load(WhyOpening *opening, GCancellable *cancellable, GError **error);

/* How many of the files, from the first on, are the view's captures, by content or by path. */
unsigned why_opening_count_shared(const WhyOpening *opening, const WhySavedView *view);

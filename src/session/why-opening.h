/* Loads a list of files off the main loop, with the view that was last stored for them. */
#pragma once

#include "why-file-list.h"
#include "why-view-store.h"

/* Only `progress` may be read while it loads. */
typedef struct {
    WhyFileList *files;
    WhyProgress progress;
    /* The files are newly opened, and take the offsets that they last had together. */
    bool is_fresh;

    /* One for each file; some may be NULL. */
    GPtrArray *fingerprints;
    WhyViewStore *store;
    /* Either or both may be NULL. */
    WhySavedView *stored;
    GError *view_error;
} WhyOpening;

WhyOpening *why_opening_new(const WhyFileList *files, bool is_fresh);
void why_opening_unref(WhyOpening *opening);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyOpening, why_opening_unref)
void why_opening_load_async(WhyOpening *opening, GCancellable *cancellable,
                            GAsyncReadyCallback callback, void *data);
WhyCapture *why_opening_load_finish(GAsyncResult *result, GError **error);

/* How many of the files, from the first, are a view's by their content or their path. */
unsigned why_opening_count_shared(const WhyOpening *opening, const WhySavedView *view);
/* The captures of a view file, looked for where it says and then beside it. */
WhyFileList *why_find_viewed_files(const WhySavedView *view, GFile *view_file, GError **error);

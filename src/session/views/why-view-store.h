/* Where the view of one capture is kept between runs. Any thread may call these. */
#pragma once

#include "why-saved-view.h"

typedef struct WhyViewStore WhyViewStore;

/* `fingerprint` may be NULL. */
WhyViewStore *why_view_store_new(const char *folder, GFile *capture, const char *fingerprint);
void why_view_store_free(WhyViewStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyViewStore, why_view_store_free)

/* The view with that fingerprint, or else the last one saved for that path. NULL without an error
 * if there is none. A file that cannot be read is left as it is, and saving goes to another. */
WhySavedView *why_view_store_load(WhyViewStore *store, GError **error);
/* Merges what other windows have done to the notes into `view`, and writes that. If calls overtake
 * each other, the one with the highest `serial` wins. */
bool why_view_store_save(WhyViewStore *store, WhySavedView *view, uint64_t serial, GError **error);
/* `own` with what other windows have done to the notes, or NULL if they did nothing. The caller
 * must go on from the result, so a save with a lower `serial` is then dropped. */
WhyNotes *why_view_store_sync_notes(WhyViewStore *store, const WhyNotes *own, uint64_t serial);

/* Where the view of one capture is kept between runs. Any thread may call these. */
#pragma once

#include "why-saved-view.h"

typedef struct WhyViewStore WhyViewStore;

/* `fingerprint` may be NULL. */
WhyViewStore *why_view_store_new(const char *folder, GFile *capture, const char *fingerprint);
void why_view_store_free(WhyViewStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyViewStore, why_view_store_free)

/* Loads the view stored for the capture's fingerprint, or else the last view saved for its path.
 * Returns NULL without an error if there is none. An unreadable view file is left as it is, and
 * later saves go to another file. */
WhySavedView *why_view_store_load(WhyViewStore *store, GError **error);
/* Merges other windows' changes to the notes into `view`, and writes the result. A call with a
 * lower `serial` than an earlier call is out of date, and does nothing. */
bool why_view_store_save(WhyViewStore *store, WhySavedView *view, uint64_t serial, GError **error);
/* Returns `own` merged with other windows' changes to the notes, or NULL if that changes nothing.
 * The caller must use the result from then on, because saves with a lower `serial` are dropped. */
WhyNotes *why_view_store_sync_notes(WhyViewStore *store, const WhyNotes *own, uint64_t serial);

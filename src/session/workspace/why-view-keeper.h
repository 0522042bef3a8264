/* Turns a session into a saved view and back, and stores that view shortly after each change. */
#pragma once

#include "why-opening.h"
#include "why-session.h"

typedef struct WhyViewKeeper WhyViewKeeper;

/* Shows the stored view of `opening`, which loaded the session's capture. Borrows both. */
WhyViewKeeper *why_view_keeper_new(WhySession *session, WhyOpening *opening);
/* Drops any change that is not yet stored. */
void why_view_keeper_free(WhyViewKeeper *keeper);

WhySavedView *why_view_keeper_dup_view(const WhyViewKeeper *keeper);
/* Changes the view's times and origin to fit the capture. Its marks join the session's. */
void why_view_keeper_show(WhyViewKeeper *keeper, WhySavedView *view);
/* Shows what other windows have done to the stored marks. */
void why_view_keeper_sync_notes(WhyViewKeeper *keeper);
/* Stores what has changed, and waits for that. */
bool why_view_keeper_flush(WhyViewKeeper *keeper, GError **error);

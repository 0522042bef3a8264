/* Turns a session into a saved view and back, and stores it shortly after each change. */
#pragma once

#include "why-opening.h"
#include "why-session.h"

typedef struct WhyViewKeeper WhyViewKeeper;

/* Takes `opening`, which has loaded the session's capture, and shows its stored view. */
WhyViewKeeper *why_view_keeper_new(WhySession *session, WhyOpening *opening);
/* Without saving. */
void why_view_keeper_free(WhyViewKeeper *keeper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyViewKeeper, why_view_keeper_free)
const WhyOpening *why_view_keeper_get_opening(const WhyViewKeeper *keeper);

WhySavedView *why_view_keeper_dup_view(const WhyViewKeeper *keeper);
/* Its notes join those that there are. */
void why_view_keeper_show(WhyViewKeeper *keeper, WhySavedView *view);
/* Shows what other windows have done to the notes. */
void why_view_keeper_catch_up(WhyViewKeeper *keeper);
/* Stores what has changed, and waits for that. */
bool why_view_keeper_flush(WhyViewKeeper *keeper, GError **error);

/* What why-workspace.c shares with why-workspace-exports.c. */
#pragma once

#include "why-file-watch.h"
#include "why-view-keeper.h"
#include "why-workspace.h"

/* A load that is running. All zeroes if there is none. */
typedef struct {
    GCancellable *job;
    WhyOpening *opening;
    /* Starts before the load, so that no change is missed, and then passes to the session. */
    WhyFileWatch *watch;
    /* The view file that the load is for, or NULL. */
    WhySavedView *view;
    bool is_reload;
} WhyRunningLoad;

struct _WhyWorkspace {
    GObject parent_instance;
    WhyTime default_budget;
    bool reloads_on_change;

    /* All NULL until the first load is done. */
    WhySession *session;
    WhyOpening *opening;
    WhyViewKeeper *keeper;
    WhyFileWatch *watch;

    WhyRunningLoad load;
    /* The GCancellable of each export that is running and not cancelled. Their jobs own them. */
    GSList *exports;
    /* The workspace whose baseline this one is. Weak. */
    WhyWorkspace *newer;
};

void why_workspace_emit_changed(WhyWorkspace *self);
void why_workspace_tell(WhyWorkspace *self, const char *text, WhyOffer offer);
/* Whether writing to a local file would change a capture that any workspace has open or loads. */
bool why_workspaces_cover(GFile *file);

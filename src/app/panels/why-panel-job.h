/* The one job of all panels: it finds a table's rows from a query, and sorts them. */
#pragma once

#include "why-session.h"
#include "why-tables.h"

/* What a job knows of the session and of its panel. It holds a reference to everything in it, since
 * the session moves on meanwhile. What the session lacks is NULL. */
typedef struct {
    /* Set by why_panel_job_start(). The scope is the selected range, or else the whole capture. */
    GCancellable *cancellable;
    const WhyCapture *capture;
    WhyScope scope;
    /* The chosen series, and the selected frame of it or WHY_NONE. */
    WhySharedFrames *frames;
    uint32_t frame;
    WhyTime budget;
    WhyBreakdown *breakdown;
    WhySlack *slack;
    WhyPath *path;
    WhyList *matches;
    WhyNotes *notes;
    char *scaled_name;
    /* The baseline, and the series that its window shows. */
    const WhyCapture *old_capture;
    WhySharedFrames *old_frames;

    /* Set by the panel: what is picked in a drop-down or a table, what is typed, and the order. */
    uint32_t choice;
    const char *text;
    WhyTableOrder order;
    /* Rows that the panel has already. With no `find`, the job only sorts them. */
    WhyTableRows *rows;
    /* For the call tree. */
    bool of_samples;
    bool inverted;
    bool on_path;
} WhyPanelQuery;

/* Runs in the job. */
typedef WhyTableRows *(*WhyPanelFind)(WhyPanelQuery *query, GError **error);
/* Runs on the main loop, and borrows `rows`. They are NULL if there is an error. */
typedef void (*WhyPanelDone)(void *owner, WhyTableRows *rows, const GError *error);

/* Starts the job in `slot`, as why_job_start() does. It borrows what the panel set in `query`. */
void why_panel_job_start(GCancellable **slot, WhySession *session, WhyPanelQuery query,
                         WhyPanelFind find, WhyPanelDone done, void *owner);
/* For a `find` that lists slices. Takes `slices`, and gives NULL for NULL. */
WhyTableRows *why_panel_query_list(const WhyPanelQuery *query, WhyList *slices);

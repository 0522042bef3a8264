/* The one job of all panels: it finds a table's rows from a query, and sorts them. */
#pragma once

#include "why-session.h"
#include "why-tables.h"

/* A snapshot of the session and of the panel's controls, for the job. It holds a reference to
 * everything in it, because the session may change while the job runs. Whatever the session lacks
 * is NULL. */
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

/* Runs off the main loop. Returns new rows, or NULL with an error. */
typedef WhyTableRows *(*WhyPanelFind)(WhyPanelQuery *query, GError **error);
/* Runs on the main loop, and borrows `rows`. They are NULL if there is an error. */
typedef void (*WhyPanelDone)(void *owner, WhyTableRows *rows, const GError *error);

/* Starts the job in `slot`, as why_job_start() does. The query's `text` is copied and its `rows`
 * get a new reference, so the caller keeps both. */
void why_panel_job_start(GCancellable **slot, WhySession *session, WhyPanelQuery query,
                         WhyPanelFind find, WhyPanelDone done, void *owner);
/* Wraps a list of slices as rows of why_slices_table. Takes `slices`, and returns NULL if that is
 * NULL. */
WhyTableRows *why_panel_query_list(const WhyPanelQuery *query, WhyList *slices);

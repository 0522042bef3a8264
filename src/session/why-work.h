/* Runs an analysis off the main loop. A new one in the same slot cancels the one before it. */
#pragma once

#include "why-breakdown.h"
#include "why-notes.h"
#include "why-shared-frames.h"
#include "why-slack.h"
#include "why-stats.h"

/* What an analysis may need. The thread gets its own references. */
typedef struct {
    const WhyCapture *capture;
    WhyScope scope;
    const char *text;
    WhyList *list;
    WhyStats *stats;
    WhyNotes *notes;
    WhyPath *path;
    WhySubject subject;
    WhyBreakdown *breakdown;
    WhySlack *slack;
    WhyTime budget;
    /* The name that a what-if scales, or NULL. */
    const char *scaled_name;
    /* What is compared with. */
    const WhyCapture *old_capture;
    WhySharedFrames *old_frames;
    WhySharedFrames *frames;
    /* The selected one of them, or WHY_NONE. */
    uint32_t frame;
    /* A name, a track or one of a panel's choices. */
    uint32_t choice;
    unsigned column;
    bool descending;
} WhyRequest;

typedef struct {
    void *(*run)(const WhyRequest *request, GCancellable *cancellable, GError **error);
    GDestroyNotify free_result;
    /* On the main loop, unless cancelled. It takes `result`, which is NULL with an error. */
    void (*done)(void *owner, void *result, const GError *error);
} WhyWork;

/* The slot is NULL whenever nothing is running. The owner must cancel before it goes. */
void why_work_start(GCancellable **slot, const WhyWork *work, const WhyRequest *request,
                    void *owner);
void why_work_cancel(GCancellable **slot);

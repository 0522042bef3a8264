/* The frame time with some changes, and a ranking of what would gain most. Each figure is that of
 * one frame, or the mean of all; either way the whole recording is simulated. */
#pragma once

#include "why-caveats.h"
#include "why-slack.h"

/* The ranking tries this many names and pools. */
#define WHY_RANKED_NAMES 24
#define WHY_TRIED_POOLS 8

typedef struct {
    /* One frame, or WHY_NONE for all. */
    uint32_t frame;
    WhyChanges changes;
    /* The ranking scales one name of the recording at a time by this factor. */
    double trial_factor;
    /* Only names that contain this are ranked. May be NULL. */
    const char *filter;
} WhyWhatIfQuery;

typedef enum {
    WHY_NAME_OF_WORK,
    /* It only calls other code, or marks the frame. */
    WHY_NAME_OF_DISPATCH,
    /* It stands for a thread's time outside all calls. */
    WHY_NAME_OF_THREAD,
} WhyNameRole;

typedef struct {
    WhyNameId name;
    /* The name's work on the critical path: as recorded, and with the changes. */
    WhyTime on_path;
    WhyTime on_new_path;
    /* Only tasks and passes have slack. It is WHY_TIME_NONE if no frame waits for any of them. */
    bool has_slack;
    WhyTime slack;
    /* The frame time with only this name scaled, by the trial factor; or WHY_TIME_NONE. */
    WhyTime trial;
    /* What it is, by its longest stint. */
    WhyNameRole role;
    /* The slice of the name's longest stint, or WHY_NONE. */
    WhySliceId example;
} WhyEstimate;

typedef struct {
    WhyMemory *memory;
    /* Borrowed. */
    const WhyNetwork *network;
    WhyPlannedChanges plan;
    uint32_t frame;
    double trial_factor;
    WhyTime recorded;
    WhyTime estimate;
    WhyCaveats caveats;
    /* The time in which the frames' thread waits and the capture does not say for what. */
    WhyTime blind;
    /* The names that were tried, the greatest gain or loss first; then the rest, by time on the
     * path. */
    WHY_COLUMN(WhyEstimate) rows;
    /* Two names that gain far more together than any one does, and the frame time with both scaled
     * by the trial factor. The time is WHY_TIME_NONE if there are none. */
    WhyNameId pair[2];
    WhyTime pair_trial;
    /* The pool in which twice the workers would gain most, and the frame time with them. The time
     * is WHY_TIME_NONE without pools. */
    WhyPoolId best_pool;
    WhyTime workers_trial;
} WhyWhatIf;

/* Errors in the changes are those of why_changes_plan(). */
WhyWhatIf *why_what_if_new(const WhyNetwork *network, const WhyWhatIfQuery *question,
                           GCancellable *cancellable, GError **error);
WHY_DEFINE_RESULT(WhyWhatIf, why_what_if_free)

/* Translated sentences that are safe to print. The first says what the frame took and would take
 * with the changes, and the second what would gain most if the trial factor is below 1, or NULL. */
char *why_what_if_dup_estimate(const WhyWhatIf *what_if);
char *why_what_if_dup_advice(const WhyWhatIf *what_if);

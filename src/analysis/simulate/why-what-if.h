/* Estimates of frame time with some names' running times scaled. All figures are means over the
 * frames asked about. */
#pragma once

#include "why-slack.h"

/* The ranking tries this many names, on this many frames. */
#define WHY_RANKED_NAMES 24
#define WHY_RANKED_FRAMES 500

typedef struct {
    /* A name, with or without its number or detail; or else a detail alone. */
    const char *name;
    double factor;
    /* The name is an estimate's key. It stands for all names that differ from it by a number, even
     * if some slice has exactly this name. */
    bool is_key;
} WhyScale;

typedef struct {
    /* One frame, or WHY_NONE for all. */
    uint32_t frame;
    /* With all frames, no more than this many are replayed, evenly spread over their durations. */
    uint32_t max_frames;
    const WhyScale *scales;
    size_t scale_count;
    /* The ranking scales one name at a time by this factor. */
    double trial_factor;
    /* Only names that contain this are ranked. May be NULL. */
    const char *filter;
} WhyWhatIfQuery;

typedef struct {
    WhyNameId name;
    /* The name's running time on the critical path: as recorded, and with the scales. */
    WhyTime on_path;
    WhyTime on_new_path;
    /* Only tasks and passes have slack. It is WHY_TIME_NONE if no frame waits for any of them. */
    bool has_slack;
    WhyTime slack;
    /* The frame time with only this name scaled, by the trial factor; or WHY_TIME_NONE. */
    WhyTime trial;
    /* The slice of the name's longest running segment in any replay, or WHY_NONE. */
    WhySliceId example;
} WhyEstimate;

typedef struct {
    WhyMemory *memory;
    WhyNames names;
    uint32_t frames;
    WhyTime recorded;
    WhyTime estimate;
    /* The names that were tried, the greatest change first; then the rest, by time on the path. */
    WHY_COLUMN(WhyEstimate) rows;
} WhyWhatIf;

/* A scale whose name is not in the capture gets a WHY_ERROR_USAGE that lists the nearest names. */
WhyWhatIf *why_what_if_new(const WhyCapture *capture, const WhyFrameSeries *series,
                           const WhyWhatIfQuery *question, GCancellable *cancellable,
                           GError **error);
WHY_DEFINE_RESULT(WhyWhatIf, why_what_if_free)

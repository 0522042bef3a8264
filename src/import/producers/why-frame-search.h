/* Finds the frames that one row of why-frame-markers.c describes, in one finished source. The
 * functions return false when memory is refused. */
#pragma once

#include "why-builder.h"

typedef struct WhyFrameSearch WhyFrameSearch;

/* A row of the table of markers. Only `name` is required. The row makes one series, from the
 * busiest track that has such markers. */
typedef struct {
    /* The marker's name without its per-instance number: "Frame" matches "Frame 12". It also
     * names the series. Markers of no fixed name have NULL here and an `add_series`. */
    const char *name;
    /* The category that the marker must have. */
    const char *category;
    /* The frames depend on GPU records that are joined by id; see WhyLabelRoles. */
    bool is_correlated;
    /* The row counts only in a source that has no frames by the rows before it. */
    bool is_fallback;
    /* The frames, or the `vsync` slices, come at some vsyncs but not at all. They give a budget
     * only if many of them are a common refresh interval apart. */
    bool follows_display;
    /* Each marker is a frame, unless this is WHY_FRAMES_START_TO_START: from one to the next. */
    WhyFrameRule rule;
    /* A glob that the name of the marker's track must match. */
    const char *thread;
    /* The name of a slice or instant at each vsync. It gives the frames a budget, and makes those
     * late that miss a vsync. The budget comes from the times between vsyncs or, with
     * `interval_arg`, from that argument in microseconds, in the process that has the frames. */
    const char *vsync;
    const char *interval_arg;
    /* A glob for the ids of the only formats to search. An export is in another format, so it
     * writes these frames as Whylate's own frame events. */
    const char *format;
    /* For frames that need more than the fields above: adds the series in place of the default. */
    bool (*add_series)(const WhyFrameSearch *search);
    /* For frames that pass through a pipeline: one of why-stages.h, for why_frame_search_add(). */
    bool (*add_stages)(WhyMemory *memory, const WhyCapture *capture, WhyFrameColumn *frames);
} WhyKnownMarker;

struct WhyFrameSearch {
    WhyBuilder *builder;
    /* The capture's memory, for frames; and memory that is freed after the search. */
    WhyMemory *memory;
    WhyMemory *scratch;
    const WhyCapture *capture;
    uint32_t source;
    const WhyKnownMarker *row;
    /* The row in the capture's strings, for why_frames_collect(). */
    WhyFrameMarker marker;
};

/* The default `add_series`: adds the frames of the busiest track that has any. */
bool why_frame_search_add_busiest(const WhyFrameSearch *search);
/* Collects the frames of the busiest track that has any, among those that `accept`, if given. */
typedef bool (*WhyTrackTest)(const WhyCapture *capture, WhyTrackId track, const void *data);
bool why_frame_search_collect_busiest(const WhyFrameSearch *search, WhyTrackTest accept,
                                      const void *data, WhyFrameColumn *frames);
/* Gives the frames of one track their budget, and adds them as a series with the row's name. */
bool why_frame_search_add(const WhyFrameSearch *search, WhyFrameColumn *frames);
/* Gives the frames of one track the budget that the row's `vsync` leads to, and judges them. */
bool why_frame_search_set_budget(const WhyFrameSearch *search, WhyFrameColumn *frames);

static inline bool why_frame_search_has_track(const WhyFrameSearch *search, WhyTrackId track)
{
    return why_track_source(search->capture, track) == search->source;
}

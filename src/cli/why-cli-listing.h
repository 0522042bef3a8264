/* What the tables of `whylate-cli table` share. */
#pragma once

#include "why-cli.h"
#include "why-slack.h"

typedef struct {
    const WhyCapture *capture;
    const WhyCliOptions *options;
    const WhyScope *scope;
    const WhyFrameSeries *frames;
    WhyTableWriter *writer;
    /* NULL unless the table lists it, and there are frames. */
    const WhySlack *slack;
} WhyListing;

typedef struct {
    const char *name;
    bool (*list)(const WhyListing *listing, GError **error);
    const char *keys[24];
} WhyCliTable;

extern const WhyCliTable why_tasks_table;
extern const WhyCliTable why_edges_table;
extern const WhyCliTable why_gpu_table;
extern const WhyCliTable why_passes_table;
extern const WhyCliTable why_samples_table;

static inline void why_list_string(const WhyListing *listing, WhyStr string)
{
    why_write_text(listing->writer, why_capture_text(listing->capture, string));
}

/* Two cells: its number and its name. */
static inline void why_list_track(const WhyListing *listing, WhyTrackId track)
{
    why_write_index(listing->writer, track);
    why_write_text(listing->writer,
                   track == WHY_NONE ? NULL : why_track_name(listing->capture, track));
}

/* Frame series by name: making them from slices that the user names, making their names unique, and
 * finding one capture's series in another. */
#pragma once

#include "why-frames.h"

typedef WHY_COLUMN(WhyFrameSeries) WhySeriesList;

/* Makes a series of one track's slices whose label has `key`. Its storage is in `memory`. */
bool why_frame_series_from_key(WhyMemory *memory, const WhyCapture *capture, WhyStr key,
                               WhyTrackId track, WhyFrameSeries *series, GError **error);
/* Makes series of the slices with that whole name or, if there are none, with that key: one for
 * each track, or for each pool of threads that alternate at the frames. Threads come first, and
 * then the series with the most frames. GPU times are not measured. An unknown name gets an error
 * that lists the nearest names. */
bool why_series_list_from_name(WhyMemory *memory, const WhyCapture *capture, const char *name,
                               WhySeriesList *list, GError **error);

/* Adds the process and thread to each name that several series share. False if `memory` refuses. */
bool why_series_tell_apart(WhyMemory *memory, const WhyCapture *capture, WhyFrameSeries *series,
                           size_t len);

typedef struct {
    const WhyCapture *capture;
    const WhyFrameSeries *at;
    size_t len;
} WhySeriesOfCapture;

/* For each series of `wanted`, the index of the corresponding series in `offered`, or WHY_NONE.
 * Series are paired one to one by the names of series, process and thread. A number at the end of a
 * name, such as a pid, may differ, but not the series' origin. */
uint32_t *why_series_dup_counterparts(WhySeriesOfCapture wanted, WhySeriesOfCapture offered);
/* For each series of `wanted`, the index of its twin, or WHY_NONE. The twin is the first offered
 * series with the same name whose process has the same name key, as in another rank of one job.
 * Several wanted series may have the same twin. */
uint32_t *why_series_dup_twins(WhySeriesOfCapture wanted, WhySeriesOfCapture offered);

/* Finds in a capture the tracks and frames that the options name. */
#include "why-cli.h"

#include "why-nearest.h"

#include <glib/gi18n-lib.h>

bool why_cli_get_scope(const WhyCapture *capture, const WhyCliOptions *options, WhyScope *scope,
                       GError **error)
{
    *scope = WHY_SCOPE_EVERYTHING;
    scope->range.start = MAX(options->range.start, 0);
    if (options->range.end != WHY_TIME_NONE)
        scope->range.end = options->range.end;
    if (!options->track)
        return true;

    bool *chosen = g_new0(bool, capture->tracks.len + 1);
    scope->tracks = g_bytes_new_take(chosen, capture->tracks.len + 1);
    WhyNearest nearest = {.wanted = options->track};
    bool found = false;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        found |= chosen[track] = strcmp(why_track_name(capture, track), options->track) == 0;
        why_nearest_offer(&nearest, why_track_name(capture, track));
    }
    g_autofree char *names = why_nearest_dup_list(&nearest);
    return found || why_cli_misuse(error, _("No track is named “%s”. The nearest names are: %s."),
                                   options->track, names);
}

bool why_cli_get_frames(WhyMemory *memory, const WhyCapture *capture, const WhyCliOptions *options,
                        WhyFrameSeries *series, GError **error)
{
    if (options->frames)
        return why_frame_series_from_name(memory, capture, options->frames, WHY_NONE, series,
                                          error);
    WhyNearest nearest = {.wanted = options->series};
    for (size_t i = 0; i < capture->frame_series.len; i++) {
        *series = capture->frame_series.at[i];
        if (!options->series || strcmp(series->name, options->series) == 0)
            return true;
        why_nearest_offer(&nearest, series->name);
    }
    *series = (WhyFrameSeries){0};
    g_autofree char *names = why_nearest_dup_list(&nearest);
    return !options->series ||
           why_cli_misuse(error, _("No frame series is named “%s”. This capture has: %s."),
                          options->series, names);
}

bool why_cli_get_frame(const WhyFrameSeries *series, const WhyCliOptions *options, uint32_t *frame,
                       GError **error)
{
    if (series->len == 0)
        return why_cli_misuse(
            error, "%s",
            _("This capture marks no frames. Name the slices that are frames with --frames."));
    if (options->frame >= series->len)
        return why_cli_misuse(error, _("There is no such frame: they run from 0 to %u."),
                              series->len - 1);
    *frame = options->frame < 0 ? series->worst : (uint32_t)options->frame;
    return true;
}

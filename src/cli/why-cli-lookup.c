/* Finds in a capture the tracks, frames and critical path that the options name. */
#include "why-cli.h"

#include "why-gpu.h"
#include "why-nearest.h"
#include "why-text.h"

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

/* Keeps the series whose whole name is `name`, or if there is none, those whose bare name is. */
static bool keep_named(WhySeriesList *list, const char *name, GError **error)
{
    WhyNearest nearest = {.wanted = name};
    bool is_whole = false;
    for (size_t i = 0; i < list->len; i++) {
        is_whole |= strcmp(list->at[i].name, name) == 0;
        why_nearest_offer(&nearest, list->at[i].name);
    }
    const size_t len = list->len;
    list->len = 0;
    for (size_t i = 0; i < len; i++)
        if (strcmp(is_whole ? list->at[i].name : list->at[i].bare_name, name) == 0)
            list->at[list->len++] = list->at[i];
    g_autofree char *names = why_nearest_dup_list(&nearest);
    return list->len > 0 ||
           why_cli_misuse(error, _("No frame series is named “%s”. This capture has: %s."), name,
                          names);
}

bool why_cli_list_series(WhyMemory *memory, const WhyCapture *capture, const WhyCliOptions *options,
                         WhySeriesList *list, GError **error)
{
    *list = (WhySeriesList){0};
    if (options->frames &&
        !why_series_list_from_name(memory, capture, options->frames, list, error))
        return false;
    for (size_t i = 0; !options->frames && i < capture->frame_series.len; i++) {
        if (!why_column_push(memory, list, capture->frame_series.at[i])) {
            why_memory_explain_failure(memory, NULL, error);
            return false;
        }
    }
    return !options->series || keep_named(list, options->series, error);
}

bool why_cli_get_frames(WhyMemory *memory, const WhyCapture *capture, const WhyCliOptions *options,
                        WhyFrameSeries *series, GError **error)
{
    WhySeriesList list;
    if (!why_cli_list_series(memory, capture, options, &list, error))
        return false;
    *series = list.len > 0 ? list.at[0] : (WhyFrameSeries){0};
    if (!options->frames)
        return true;
    if (list.len > 1) {
        g_autofree char *taken = why_text_dup_printable(list.at[0].name, G_MAXSIZE);
        g_autofree char *other = why_text_dup_printable(list.at[1].name, G_MAXSIZE);
        g_printerr(_("whylate-cli: these are the frames of “%s”; --series chooses others, such as "
                     "“%s”\n"),
                   taken, other);
    }
    if (why_frame_series_measure_gpu(memory, capture, series))
        return true;
    why_memory_explain_failure(memory, NULL, error);
    return false;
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

static bool find_task(const WhyCapture *capture, const char *id, WhySubject *subject,
                      GError **error)
{
    WhyShortText buffer;
    for (WhyTaskId task = 0; task < capture->tasks.list.len; task++) {
        if (strcmp(why_id_format(capture->strings, why_task(capture, task)->id, &buffer), id) != 0)
            continue;
        *subject = why_subject_of_task(capture, task);
        return subject->track != WHY_NONE ||
               why_cli_misuse(error, _("Task %s has no stamps, and so no path."), id);
    }
    return why_cli_misuse(error, _("No task has the id “%s”."), id);
}

/* Of several tracks that fit, the one with the most slices is taken. */
static bool find_track(const WhyCapture *capture, const WhyCliOptions *options, WhySubject *subject,
                       GError **error)
{
    g_auto(WhyScope) scope = WHY_SCOPE_EVERYTHING;
    if (!why_cli_get_scope(capture, options, &scope, error))
        return false;
    WhyTrackId best = WHY_NONE;
    unsigned fitting = 0;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        if (!why_scope_has_track(&scope, id) || track->counter || track->kind == WHY_TRACK_CPU ||
            (options->tid && g_strcmp0(why_capture_text(capture, track->tid), options->tid) != 0))
            continue;
        if (fitting++ == 0 || track->slice_count > capture->tracks.at[best].slice_count)
            best = id;
    }
    if (fitting == 0)
        return why_cli_misuse(error,
                              options->tid ? _("No thread has the id “%s”.")
                                           : _("“%s” is not a thread or a queue."),
                              options->tid ? options->tid : options->track);
    if (fitting > 1)
        (void)fprintf(
            stderr,
            _("whylate-cli: warning: %u tracks fit; the path is of the busiest, track %u\n"),
            fitting, best);
    *subject = why_subject_of_track(capture, best);
    return true;
}

static bool find_subject(const WhyCapture *capture, const WhyFrameSeries *series,
                         const WhyCliOptions *options, WhySubject *subject, GError **error)
{
    if (options->task)
        return find_task(capture, options->task, subject, error);
    if (options->track || options->tid)
        return find_track(capture, options, subject, error);
    if (series->len == 0 && options->frame < 0)
        return why_cli_misuse(error, "%s",
                              _("Say whose path you want, with --task, --track or --tid."));
    uint32_t frame;
    if (!why_cli_get_frame(series, options, &frame, error))
        return false;
    *subject = why_subject_of_frame(&series->frames[frame]);
    return true;
}

WhyPath *why_cli_find_path(const WhyCapture *capture, const WhyFrameSeries *series,
                           const WhyCliOptions *options, GError **error)
{
    WhySubject subject = {0};
    if (!find_subject(capture, series, options, &subject, error))
        return NULL;
    const WhyRange whole = subject.window;
    const WhyRange asked = {options->range.start,
                            options->range.end == WHY_TIME_NONE ? INT64_MAX : options->range.end};
    if (asked.start > whole.end || asked.end < whole.start) {
        why_cli_misuse(error, _("--from and --to leave nothing of the window, %s to %s."),
                       why_time_exact(whole.start).text, why_time_exact(whole.end).text);
        return NULL;
    }
    subject.window = why_range_clip(whole, asked);
    if (!why_graph_has_dependencies(capture))
        (void)fprintf(stderr, _("whylate-cli: warning: %s\n"), why_graph_get_advice());

    g_autoptr(WhyPath) path = why_path_new();
    return why_path_find(path, capture, subject, NULL, error) ? g_steal_pointer(&path) : NULL;
}

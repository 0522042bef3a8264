/* Finds in a capture the tracks, frames and critical path that the options name. */
#include "why-cli.h"

#include "why-gpu.h"
#include "why-nearest.h"

bool why_cli_find_scope(WhyCli *cli)
{
    const WhyCapture *capture = cli->capture;
    WhyScope *scope = &cli->scope;
    *scope = WHY_SCOPE_EVERYTHING;
    scope->range.start = MAX(cli->range.start, 0);
    if (cli->range.end != WHY_TIME_NONE)
        scope->range.end = cli->range.end;
    if (!cli->track)
        return true;

    bool *chosen = g_new0(bool, capture->tracks.len + 1);
    scope->tracks = g_bytes_new_take(chosen, capture->tracks.len + 1);
    WhyNearest nearest = {.wanted = cli->track};
    bool found = false;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        found |= chosen[track] = strcmp(why_track_name(capture, track), cli->track) == 0;
        why_nearest_offer(&nearest, why_track_name(capture, track));
    }
    g_autofree char *names = why_nearest_dup_list(&nearest);
    return found || why_cli_misuse(cli, _("No track is named “%s”. The nearest names are: %s."),
                                   cli->track, names);
}

bool why_cli_validate_start(WhyCli *cli)
{
    return cli->scope.range.start <= cli->capture->duration ||
           why_cli_misuse(cli, _("--from is after the capture’s end, %s."),
                          why_time_exact(cli->capture->duration).text);
}

/* Keeps the series whose whole name is `name`. If there is none, keeps those whose bare name
 * (without process and thread) is `name`. */
static bool keep_named(WhyCli *cli, WhySeriesList *list, const char *name)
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
           why_cli_misuse(cli, _("No frame series is named “%s”. This capture has: %s."), name,
                          names);
}

bool why_cli_list_series(WhyCli *cli, const WhyCapture *capture, WhySeriesList *list)
{
    *list = (WhySeriesList){0};
    if (cli->frame_name &&
        !why_series_list_from_name(cli->memory, capture, cli->frame_name, list, &cli->error))
        return false;
    for (size_t i = 0; !cli->frame_name && i < capture->frame_series.len; i++)
        if (!why_column_push(cli->memory, list, capture->frame_series.at[i]))
            return false;
    return !cli->series || keep_named(cli, list, cli->series);
}

bool why_cli_find_frames(WhyCli *cli)
{
    WhySeriesList list;
    if (!why_cli_list_series(cli, cli->capture, &list))
        return false;
    if (list.len > 0)
        cli->frames = list.at[0];
    if (cli->frame_name && list.len > 1)
        g_printerr(_("whylate-cli: these are the frames of “%s”; --series chooses others, such as "
                     "“%s”\n"),
                   why_cli_printable(list.at[0].name, G_MAXSIZE),
                   why_cli_printable(list.at[1].name, G_MAXSIZE));
    return !cli->frame_name ||
           why_frame_series_measure_gpu(cli->memory, cli->capture, &cli->frames);
}

void why_cli_note_origin(const WhyFrameSeries *frames)
{
    if (frames->origin != WHY_FRAMES_MARKED)
        g_printerr("whylate-cli: %s\n", why_frame_origin_get_note(frames->origin));
}

bool why_cli_find_frame(WhyCli *cli, uint32_t *frame)
{
    *frame = cli->frame < 0 ? cli->frames.worst : (uint32_t)cli->frame;
    if (cli->frames.len == 0)
        return why_cli_refuse(cli, WHY_NO_FRAMES);
    return cli->frame < cli->frames.len ||
           why_cli_misuse(cli, _("There is no such frame: they run from 0 to %u."),
                          cli->frames.len - 1);
}

static bool find_task(WhyCli *cli, const WhyCapture *capture, const char *id, WhySubject *subject)
{
    WhyShortText buffer;
    for (WhyTaskId task = 0; task < capture->tasks.list.len; task++) {
        if (strcmp(why_id_format(capture->strings, why_task(capture, task)->id, &buffer), id) != 0)
            continue;
        *subject = why_subject_of_task(capture, task);
        return subject->track != WHY_NONE ||
               why_cli_misuse(cli, _("Task %s has no stamps, and so no path."), id);
    }
    return why_cli_misuse(cli, _("No task has the id “%s”."), id);
}

/* Finds the track that --track or --tid names. If several fit, the track with the most slices is
 * taken. */
static bool find_track(WhyCli *cli, const WhyCapture *capture, WhySubject *subject)
{
    WhyTrackId best = WHY_NONE;
    unsigned fitting = 0;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        if (!why_scope_has_track(&cli->scope, id) || track->counter ||
            track->kind == WHY_TRACK_CPU ||
            (cli->tid && g_strcmp0(why_capture_text(capture, track->tid), cli->tid) != 0))
            continue;
        if (fitting++ == 0 || track->slice_count > capture->tracks.at[best].slice_count)
            best = id;
    }
    if (fitting == 0)
        return why_cli_misuse(
            cli, cli->tid ? _("No thread has the id “%s”.") : _("“%s” is not a thread or a queue."),
            cli->tid ? cli->tid : cli->track);
    if (fitting > 1)
        (void)fprintf(
            stderr,
            _("whylate-cli: warning: %u tracks fit; the path is of the busiest, track %u\n"),
            fitting, best);
    *subject = why_subject_of_track(capture, best);
    return true;
}

static bool find_subject(WhyCli *cli, WhySubject *subject)
{
    if (cli->task)
        return find_task(cli, cli->capture, cli->task, subject);
    if (cli->track || cli->tid)
        return find_track(cli, cli->capture, subject);
    if (cli->frames.len == 0 && cli->frame < 0)
        return why_cli_refuse(cli, _("Say whose path you want, with --task, --track or --tid."));
    uint32_t frame;
    if (!why_cli_find_frame(cli, &frame))
        return false;
    *subject = why_subject_of_frame(&cli->frames.frames[frame]);
    return true;
}

WhyPath *why_cli_find_path(WhyCli *cli)
{
    WhySubject subject = {0};
    if (!find_subject(cli, &subject))
        return NULL;
    const WhyRange whole = subject.window;
    const WhyRange asked = {cli->range.start,
                            cli->range.end == WHY_TIME_NONE ? INT64_MAX : cli->range.end};
    if (asked.start > whole.end || asked.end < whole.start) {
        why_cli_misuse(cli, _("--from and --to leave nothing of the window, %s to %s."),
                       why_time_exact(whole.start).text, why_time_exact(whole.end).text);
        return NULL;
    }
    subject.window = why_range_clip(whole, asked);
    if (!why_graph_has_dependencies(cli->capture))
        (void)fprintf(stderr, _("whylate-cli: warning: %s\n"), why_graph_get_advice());

    g_autoptr(WhyPath) path = why_path_new();
    return why_path_find(path, cli->capture, subject, NULL, &cli->error) ? g_steal_pointer(&path)
                                                                         : NULL;
}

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

static bool find_task(WhyCli *cli, WhyQuestion *question)
{
    const WhyCapture *capture = cli->capture;
    WhyShortText buffer;
    for (WhyTaskId task = 0; task < capture->tasks.list.len; task++) {
        if (strcmp(why_id_format(capture->strings, why_task(capture, task)->id, &buffer),
                   cli->task) != 0)
            continue;
        *question = why_question_of_task(capture, task);
        return question->subject.track != WHY_NONE ||
               why_cli_misuse(cli, _("Task %s has no stamps, and so no path."), cli->task);
    }
    return why_cli_misuse(cli, _("No task has the id “%s”."), cli->task);
}

static bool find_slice(WhyCli *cli, WhyQuestion *question)
{
    guint64 slice;
    if (!g_ascii_string_to_unsigned(cli->slice, 10, 0, G_MAXUINT32, &slice, NULL) ||
        slice >= cli->capture->slices.len)
        return why_cli_misuse(cli, _("No slice has the id “%s”."), cli->slice);
    *question = why_question_of_slice(cli->capture, (WhySliceId)slice);
    return true;
}

/* Finds the track that --track or --tid names. If several fit, the track with the most slices is
 * taken. */
static bool find_track(WhyCli *cli, WhyQuestion *question)
{
    const WhyCapture *capture = cli->capture;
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
    *question = why_question_of_range(best, why_subject_of_track(capture, best).window);
    return true;
}

/* What --slice, --task, --track, --tid or --frame names, or else the longest frame. */
static bool find_named(WhyCli *cli, WhyQuestion *question)
{
    if (cli->slice)
        return find_slice(cli, question);
    if (cli->task)
        return find_task(cli, question);
    if (cli->track || cli->tid)
        return find_track(cli, question);
    if (cli->frames.len == 0 && cli->frame < 0)
        return why_cli_refuse(cli, _("Say whose path you want, with --task, --track or --tid."));
    uint32_t frame;
    if (!why_cli_find_frame(cli, &frame))
        return false;
    *question = why_question_of_frame(&cli->frames, frame);
    return true;
}

/* Clips a subject's window to --from and --to. */
static bool clip_window(WhyCli *cli, WhyRange *window)
{
    const WhyRange asked = {cli->range.start,
                            cli->range.end == WHY_TIME_NONE ? INT64_MAX : cli->range.end};
    if (asked.start > window->end || asked.end < window->start)
        return why_cli_misuse(cli, _("--from and --to leave nothing of the window, %s to %s."),
                              why_time_exact(window->start).text, why_time_exact(window->end).text);
    *window = why_range_clip(*window, asked);
    return true;
}

bool why_cli_find_question(WhyCli *cli, WhyQuestion *question)
{
    const bool is_named = cli->slice || cli->task || cli->track || cli->tid || cli->frame >= 0;
    if (is_named || cli->series || cli->frame_name) {
        if (!find_named(cli, question))
            return false;
    } else if (!why_question_find_default(cli->capture, &cli->frames, question)) {
        return why_cli_refuse(cli, _("This capture shows no work that takes time, such as slices "
                                     "or a run of samples, so there is nothing to explain."));
    }
    if (!why_cli_has_range(cli))
        return true;
    /* A range alone is of the thread that would be explained without it. */
    WhySubject subject = question->subject;
    if (!is_named)
        subject =
            why_question_of_range(subject.track, (WhyRange){0, cli->capture->duration}).subject;
    *question = (WhyQuestion){WHY_ABOUT_RANGE, subject, WHY_NONE, NULL};
    return clip_window(cli, &question->subject.window) &&
           (why_subject_duration(question->subject) > 0 ||
            why_cli_refuse(cli, _("--from and --to leave no time to explain.")));
}

WhyPath *why_cli_find_path(WhyCli *cli)
{
    WhyQuestion question = {0};
    if (!find_named(cli, &question) || !clip_window(cli, &question.subject.window))
        return NULL;
    if (!why_graph_has_dependencies(cli->capture))
        (void)fprintf(stderr, _("whylate-cli: warning: %s\n"), why_graph_get_advice());

    g_autoptr(WhyPath) path = why_path_new();
    return why_path_find(path, cli->capture, question.subject, NULL, &cli->error)
               ? g_steal_pointer(&path)
               : NULL;
}

/* `render`: draws the timeline to a PNG or SVG file. */
#include "why-cli.h"

#include "why-picture.h"

bool why_cli_validate_render(WhyCli *cli)
{
    if (!cli->output || !why_picture_format_of(cli->output, &(WhyPictureFormat){0}))
        return why_cli_refuse(cli, _("Name the picture to write with -o OUT.png or -o OUT.svg."));
    if (!cli->path && (cli->task || cli->tid))
        return why_cli_refuse(cli, _("--task and --tid go with --path."));
    if (cli->path && !why_cli_validate_subject(cli))
        return false;
    return why_cli_validate_output(cli);
}

/* Without a path, a frame or a range, the scene keeps showing the whole capture. */
static void choose_view(const WhyCli *cli, WhyScene *scene)
{
    const WhyTime end = cli->range.end == WHY_TIME_NONE ? cli->capture->duration : cli->range.end;
    if (scene->path)
        scene->viewport = why_viewport_fit(scene->path->subject.window, WHY_FIT_MARGIN);
    else if (cli->frame >= 0)
        scene->viewport = why_viewport_fit(
            why_subject_of_frame(&cli->frames.frames[cli->frame]).window, WHY_FIT_MARGIN);
    else if (why_cli_has_range(cli))
        scene->viewport = why_viewport_fit((WhyRange){cli->scope.range.start, end}, 0);
}

static char *dup_title(const WhyCli *cli)
{
    GString *title = g_string_new(NULL);
    for (char **path = cli->operands; *path; path++) {
        g_autofree char *name = g_filename_display_basename(*path);
        g_string_append_printf(title, "%s%s", title->len > 0 ? " + " : "",
                               strcmp(*path, "-") == 0 ? _("standard input") : name);
    }
    return g_string_free(title, FALSE);
}

/* The frame or task that a path is of, unless it is a thread's or --from and --to cut it short. */
static WhyQuestion find_question_of_path(const WhyCli *cli, const WhyPath *path)
{
    const WhySubject subject = path->subject;
    const uint32_t frame = why_frame_series_match(&cli->frames, subject.window);
    WhyQuestion whole = why_question_of_range(subject.track, subject.window);
    if (subject.task != WHY_NONE)
        whole = why_question_of_task(cli->capture, subject.task);
    else if (frame != WHY_NONE)
        whole = why_question_of_frame(&cli->frames, frame);
    return why_subject_equal(whole.subject, subject)
               ? whole
               : (WhyQuestion){WHY_ABOUT_RANGE, subject, WHY_NONE, NULL};
}

/* What `why` says of the path or the frame. NULL with neither, and on an error. */
static WhyExplanation *explain(WhyCli *cli, const WhyPath *path, WhyUsual *usual)
{
    if (!path && cli->frame < 0)
        return NULL;
    const WhyQuestion question = path ? find_question_of_path(cli, path)
                                      : why_question_of_frame(&cli->frames, (uint32_t)cli->frame);
    if (why_subject_duration(question.subject) == 0)
        return NULL;
    return why_explanation_new(cli->capture, &question, question.series ? usual : NULL, NULL,
                               &cli->error);
}

bool why_cli_run_render(WhyCli *cli)
{
    if (!why_cli_find_scope(cli) || !why_cli_find_frames(cli))
        return false;
    g_autoptr(WhyPath) path = cli->path ? why_cli_find_path(cli) : NULL;
    if (cli->error || (cli->frame >= 0 && !why_cli_find_frame(cli, &(uint32_t){0})) ||
        !why_cli_validate_start(cli))
        return false;
    g_autoptr(WhyUsual) usual =
        cli->frames.len > 0 ? why_usual_new(cli->capture, &cli->frames, NULL, &cli->error) : NULL;
    if (cli->error)
        return false;

    g_autoptr(WhyTrackList) tracks = why_track_list_new(cli->capture);
    g_autoptr(GArray) raised = path ? why_path_list_tracks(path, cli->capture) : NULL;
    if (raised)
        why_track_list_raise(tracks, (const WhyTrackId *)(void *)raised->data, raised->len);
    else
        why_track_list_show_only(tracks, &cli->scope);
    WhyPalette palette;
    why_palette_init(&palette, (WhyStyle){.dark = cli->dark});
    WhyScene scene = why_scene_make(cli->capture, tracks, &palette, cli->width, cli->height);
    scene.frames = cli->frames.len > 0 ? &cli->frames : NULL;
    scene.norm = usual ? usual->norm : scene.norm;
    scene.budget = cli->frames.budget > 0 ? cli->frames.budget : scene.norm.pace;
    scene.arrow_choice.all_edges = cli->flows;
    scene.path = path;
    choose_view(cli, &scene);
    g_autofree char *title = dup_title(cli);
    g_autoptr(WhyExplanation) explanation = explain(cli, path, usual);
    g_autofree char *sentence = explanation ? why_explanation_dup_sentence(explanation) : NULL;
    g_autoptr(WhySpotlight) spotlight =
        explanation ? why_spotlight_new(explanation, NULL, &cli->error) : NULL;
    scene.spotlight = spotlight;
    why_track_list_cover(tracks, why_viewport_range(&scene.viewport));
    for (uint32_t i = 0; raised && spotlight && i < spotlight->culprit_count; i++)
        why_track_list_reveal(tracks, spotlight->culprits[i].track, spotlight->culprits[i].slice);
    WhyPicture picture = {.title = title, .sentence = sentence, .keeps_size = true};
    why_picture_format_of(cli->output, &picture.format);
    g_autoptr(GBytes) bytes = cli->error ? NULL : why_picture_make(&picture, scene, &cli->error);
    return bytes && why_cli_save(cli, why_content_of_bytes, bytes);
}

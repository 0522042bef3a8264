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

bool why_cli_run_render(WhyCli *cli)
{
    if (!why_cli_find_scope(cli) || !why_cli_find_frames(cli))
        return false;
    g_autoptr(WhyPath) path = cli->path ? why_cli_find_path(cli) : NULL;
    if (cli->error || (cli->frame >= 0 && !why_cli_find_frame(cli, &(uint32_t){0})) ||
        !why_cli_validate_start(cli))
        return false;

    g_autoptr(WhyTrackList) tracks = why_track_list_new(cli->capture);
    if (path)
        why_track_list_show_path(tracks, path);
    else
        why_track_list_show_only(tracks, &cli->scope);
    WhyPalette palette;
    why_palette_init(&palette, (WhyStyle){.dark = cli->dark});
    WhyScene scene = why_scene_make(cli->capture, tracks, &palette, cli->width, cli->height);
    scene.frames = cli->frames.len > 0 ? &cli->frames : NULL;
    scene.budget = cli->frames.budget;
    scene.arrow_choice.all_edges = cli->flows;
    scene.path = path;
    choose_view(cli, &scene);
    WhyPictureFormat format;
    why_picture_format_of(cli->output, &format);
    g_autoptr(GBytes) bytes = why_picture_make(&scene, format, &cli->error);
    return bytes && why_cli_save(cli, why_content_of_bytes, bytes);
}

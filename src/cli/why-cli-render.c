/* `render`: draws the timeline to a PNG or SVG file. */
#include "why-cli.h"

#include "why-picture.h"
#include "why-save.h"

#include <glib/gi18n-lib.h>

static bool check(const WhyCliOptions *options, GError **error)
{
    if (!options->output || !why_picture_format_of(options->output, &(WhyPictureFormat){0}))
        return why_cli_misuse(error, "%s",
                              _("Name the picture to write with -o OUT.png or -o OUT.svg."));
    if (!options->path && (options->task || options->tid))
        return why_cli_misuse(error, "%s", _("--task and --tid go with --path."));
    if (options->path && !why_cli_check_subject(options, error))
        return false;
    return why_cli_check_view(options, error) && why_cli_check_output(options, error);
}

static bool choose_view(WhyScene *scene, const WhyFrameSeries *frames, const WhyCliOptions *options,
                        WhyRange range, GError **error)
{
    uint32_t frame = 0;
    if (options->frame >= 0 && !why_cli_get_frame(frames, options, &frame, error))
        return false;
    if (range.start > scene->capture->duration)
        return why_cli_misuse(error, _("--from is after the capture’s end, %s."),
                              why_time_exact(scene->capture->duration).text);

    if (scene->path) {
        scene->viewport = why_viewport_fit(scene->path->subject.window, WHY_FIT_MARGIN);
    } else if (options->frame >= 0) {
        scene->viewport =
            why_viewport_fit(why_subject_of_frame(&frames->frames[frame]).window, WHY_FIT_MARGIN);
    } else if (options->range.start != WHY_TIME_NONE || options->range.end != WHY_TIME_NONE) {
        scene->viewport = why_viewport_fit(
            (WhyRange){range.start,
                       options->range.end == WHY_TIME_NONE ? scene->capture->duration : range.end},
            0);
    }
    return true;
}

static bool save(const WhyScene *scene, const char *path, GError **error)
{
    WhyPictureFormat format;
    why_picture_format_of(path, &format);
    g_autoptr(GBytes) bytes = why_picture_make(scene, format, error);
    return bytes && (why_save(path, why_content_of_bytes, bytes, NULL, error) ||
                     why_cli_prefix_output_error(path, error));
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    g_auto(WhyScope) scope = WHY_SCOPE_EVERYTHING;
    WhyFrameSeries frames;
    if (!why_cli_get_scope(capture, options, &scope, error) ||
        !why_cli_get_frames(memory, capture, options, &frames, error))
        return false;

    g_autoptr(WhyPath) path =
        options->path ? why_cli_find_path(capture, &frames, options, error) : NULL;
    if (options->path && !path)
        return false;

    g_autoptr(WhyTrackList) tracks = why_track_list_new(capture);
    if (path)
        why_track_list_show_path(tracks, path);
    else
        why_track_list_show_only(tracks, &scope);
    WhyPalette palette;
    why_palette_init(&palette, (WhyStyle){.dark = options->dark});
    WhyScene scene = why_scene_make(capture, tracks, &palette, options->width, options->height);
    scene.frames = frames.len > 0 ? &frames : NULL;
    scene.budget = frames.budget;
    scene.arrow_choice.all_edges = options->flows;
    scene.path = path;
    return choose_view(&scene, &frames, options, scope.range, error) &&
           save(&scene, options->output, error);
}

const WhyCommand why_render_command = {
    "render",
    N_("FILE… -o OUT.png|OUT.svg"),
    N_("Draw the timeline."),
    1,
    WHY_OPTIONS_SCOPE | WHY_OPTIONS_FRAMES | WHY_OPTIONS_FRAME | WHY_OPTIONS_SUBJECT |
        WHY_OPTIONS_PICTURE | WHY_OPTIONS_RULES,
    check,
    run,
};

#include "why-cli.h"

#include "why-layout.h"
#include "why-paint.h"

#include <cairo-svg.h>
#include <glib/gi18n-lib.h>

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

static bool check(const WhyCliOptions *options, GError **error)
{
    if (!options->output ||
        (!has_extension(options->output, ".png") && !has_extension(options->output, ".svg")))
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

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned len)
{
    g_byte_array_append(bytes, data, len);
    return CAIRO_STATUS_SUCCESS;
}

static bool save(const WhyScene *scene, const char *path, GError **error)
{
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    g_autoptr(WhyGlyphs) glyphs = why_glyphs_new("Cantarell, Sans", scene->scale);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    why_layout(scene, list);

    cairo_surface_t *surface;
    if (has_extension(path, ".svg")) {
        surface =
            cairo_svg_surface_create_for_stream(append_bytes, bytes, scene->width, scene->height);
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
        cairo_t *cr = cairo_create(surface);
        why_vector_paint(list, glyphs, cr);
        cairo_destroy(cr);
    } else {
        surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, scene->width, scene->height);
        why_raster_paint(list, glyphs, surface);
        cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    }
    cairo_surface_finish(surface);
    const cairo_status_t status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status != CAIRO_STATUS_SUCCESS)
        return why_cli_misuse(error, _("The picture could not be made: %s"),
                              cairo_status_to_string(status));
    return g_file_set_contents(path, (const char *)bytes->data, bytes->len, error);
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
    why_palette_init(&palette, options->dark);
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

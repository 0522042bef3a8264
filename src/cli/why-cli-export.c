/* `export`: writes a capture, or a part of it, as Trace Event JSON. */
#include "why-cli.h"

#include "why-save.h"
#include "why-trace-export.h"

#include <gio/gunixoutputstream.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

static bool check(const WhyCliOptions *options, GError **error)
{
    if (!options->output || !*options->output)
        return why_cli_misuse(
            error, "%s",
            _("Name the file to write with -o OUT.json, or -o - for standard output."));
    return why_cli_check_view(options, error) && why_cli_check_output(options, error);
}

static bool save(WhyRangeExport *request, const char *path, GError **error)
{
    g_autoptr(GOutputStream) standard =
        strcmp(path, "-") == 0 ? g_unix_output_stream_new(STDOUT_FILENO, FALSE) : NULL;
    return (standard ? why_content_of_range(standard, request, NULL, error)
                     : why_save(path, why_content_of_range, request, NULL, error)) ||
           why_cli_prefix_output_error(path, error);
}

static bool apply_frame(const WhyCapture *capture, const WhyCliOptions *options, WhyScope *scope,
                        GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyFrameSeries series;
    uint32_t frame;
    if (!why_cli_get_frames(memory, capture, options, &series, error) ||
        !why_cli_get_frame(&series, options, &frame, error))
        return false;
    scope->range = why_subject_of_frame(&series.frames[frame]).window;
    return true;
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_auto(WhyScope) scope = WHY_SCOPE_EVERYTHING;
    if (!why_cli_get_scope(capture, options, &scope, error) ||
        (options->frame >= 0 && !apply_frame(capture, options, &scope, error)))
        return false;
    if (scope.range.start > capture->duration)
        return why_cli_misuse(error, _("--from is after the capture’s end, %s."),
                              why_time_exact(capture->duration).text);
    WhyRangeExport request = {.capture = capture, .scope = scope};
    if (!save(&request, options->output, error))
        return false;
    g_autofree char *sentence = why_export_summary_dup_sentence(&request.summary);
    (void)fprintf(stderr, "%s\n", sentence);
    return true;
}

const WhyCommand why_export_command = {
    "export",
    N_("FILE… -o OUT.json"),
    N_("Write a range as Trace Event JSON."),
    1,
    WHY_OPTIONS_SCOPE | WHY_OPTIONS_FRAMES | WHY_OPTIONS_FRAME | WHY_OPTIONS_TRACE |
        WHY_OPTIONS_RULES,
    check,
    run,
};

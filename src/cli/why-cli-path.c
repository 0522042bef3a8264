/* `path`: the segments of a critical path, and in text the names that took most of it. */
#include "why-cli.h"

#include <glib/gi18n-lib.h>

#define MAX_TOTALS 10

static bool print_totals(const WhyCapture *capture, WhyPath *path, GError **error)
{
    g_autoptr(WhyTableRows) rows = why_path_rows_new(capture, path, WHY_PATH_BY_NAME, NULL, error);
    if (!rows)
        return false;
    putchar('\n');
    printf(_("Most of these %s went to:\n"),
           why_time_brief(path->subject.window.end - path->subject.window.start).text);
    why_cli_print_rows(&why_path_totals_table, rows, WHY_OUTPUT_TEXT, MAX_TOTALS);
    return true;
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyFrameSeries series;
    if (!why_cli_get_frames(memory, capture, options, &series, error))
        return false;
    g_autoptr(WhyPath) path = why_cli_find_path(capture, &series, options, error);
    g_autoptr(WhyTableRows) segments =
        path ? why_path_rows_new(capture, path, WHY_PATH_BY_SEGMENT, NULL, error) : NULL;
    if (!segments)
        return false;

    if (options->format == WHY_OUTPUT_JSON) {
        why_print_json_integer("{", "start_ns", path->subject.window.start);
        why_print_json_integer(", ", "end_ns", path->subject.window.end);
        why_print_json_key(", ", "segments");
    }
    why_cli_print_rows(&why_path_table, segments, options->format, SIZE_MAX);
    if (options->format == WHY_OUTPUT_JSON)
        puts("}");
    return options->format != WHY_OUTPUT_TEXT || print_totals(capture, path, error);
}

const WhyCommand why_path_command = {
    "path",
    N_("FILE…"),
    N_("List the critical path of a frame, task or thread."),
    1,
    WHY_OPTIONS_FORMAT | WHY_OPTIONS_SCOPE | WHY_OPTIONS_FRAMES | WHY_OPTIONS_FRAME |
        WHY_OPTIONS_SUBJECT | WHY_OPTIONS_RULES,
    why_cli_check_subject,
    run,
};

/* `path`: the segments of a critical path, and in text the names that took most of it. */
#include "why-cli.h"

#define MAX_TOTALS 10

bool why_cli_run_path(WhyCli *cli)
{
    if (!why_cli_find_frames(cli) || !why_cli_find_scope(cli))
        return false;
    g_autoptr(WhyPath) path = why_cli_find_path(cli);
    if (!path)
        return false;
    const WhyRange window = path->subject.window;
    if (cli->format == WHY_OUTPUT_JSON) {
        why_print_json_integer("{", "start_ns", window.start);
        why_print_json_integer(", ", "end_ns", window.end);
    }
    /* Rows by segment allocate nothing that can be refused, so this call cannot fail. */
    g_autoptr(WhyTableRows) segments =
        why_path_rows_new(cli->capture, path, WHY_PATH_BY_SEGMENT, NULL, NULL);
    why_cli_print_last(cli, "segments", segments, SIZE_MAX);
    if (cli->format != WHY_OUTPUT_TEXT)
        return true;

    g_autoptr(WhyTableRows) totals =
        why_path_rows_new(cli->capture, path, WHY_PATH_BY_NAME, NULL, &cli->error);
    if (!totals)
        return false;
    putchar('\n');
    printf(_("Most of these %s went to:\n"), why_time_brief(window.end - window.start).text);
    why_cli_print_rows(cli, &why_path_totals_table, totals, MAX_TOTALS);
    return true;
}

/* `export`: writes a capture, or a part of it, as Trace Event JSON. */
#include "why-cli.h"

#include "why-trace-export.h"

bool why_cli_validate_export(WhyCli *cli)
{
    if (!cli->output || !*cli->output)
        return why_cli_refuse(
            cli, _("Name the file to write with -o OUT.json, or -o - for standard output."));
    return why_cli_validate_output(cli);
}

bool why_cli_run_export(WhyCli *cli)
{
    if (!why_cli_find_scope(cli))
        return false;
    if (cli->frame >= 0) {
        uint32_t frame;
        if (!why_cli_find_frames(cli) || !why_cli_find_frame(cli, &frame))
            return false;
        cli->scope.range = why_subject_of_frame(&cli->frames.frames[frame]).window;
    }
    WhyRangeExport request = {.capture = cli->capture, .scope = cli->scope};
    if (!why_cli_validate_start(cli) || !why_cli_save(cli, why_content_of_range, &request))
        return false;
    g_autofree char *sentence = why_export_summary_dup_sentence(&request.summary);
    (void)fprintf(stderr, "%s\n", sentence);
    return true;
}

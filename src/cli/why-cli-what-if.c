/* `what-if`: the estimated frame time with some names scaled, and the slack of each name. */
#include "why-cli.h"

#define MAX_FACTOR 1e6
#define MAX_TEXT_ROWS 20

/* Parses each --scale, such as "Physics=0.5", and cuts the string in place down to the name. The
 * last "=" counts, as a name may contain one. */
bool why_cli_validate_what_if(WhyCli *cli)
{
    cli->parsed_scales = g_array_new(FALSE, FALSE, sizeof(WhyScale));
    for (char **text = cli->scales; text && *text; text++) {
        char *equals = strrchr(*text, '=');
        char *end = NULL;
        const WhyScale scale = {.name = *text,
                                .factor = equals ? g_ascii_strtod(equals + 1, &end) : -1};
        if (!equals || end == equals + 1 || *end ||
            !(scale.factor >= 0 && scale.factor <= MAX_FACTOR))
            return why_cli_misuse(
                cli, _("“%s” is not a name and a factor. Give one such as Physics=0.5."), *text);
        *equals = '\0';
        g_array_append_val(cli->parsed_scales, scale);
    }
    return true;
}

static void print_json_head(const WhyWhatIf *what_if, const WhyTableRows *rows)
{
    why_print_json_integer("{", "frames", what_if->frames);
    why_print_json_integer(", ", "recorded_ns", what_if->recorded);
    why_print_json_integer(", ", "estimate_ns", what_if->estimate);
    printf(", \"slack\": ");
    g_autoptr(WhyTableWriter) writer =
        why_table_writer_new(&why_slack_table, WHY_OUTPUT_JSON, stdout);
    for (uint32_t number = 0; number < rows->len; number++) {
        const WhyTableRow row = why_table_rows_get(rows, number);
        if (((const WhyEstimate *)row.record)->has_slack)
            why_table_writer_add(&row, writer);
    }
}

bool why_cli_run_what_if(WhyCli *cli)
{
    uint32_t frame;
    if (!why_cli_find_frames(cli) || !why_cli_find_frame(cli, &frame))
        return false;
    why_cli_note_origin(&cli->frames);
    const WhyWhatIfQuery question = {.frame = cli->frame < 0 ? WHY_NONE : frame,
                                     .max_frames = UINT32_MAX,
                                     .scales = (void *)cli->parsed_scales->data,
                                     .scale_count = cli->parsed_scales->len,
                                     .trial_factor = 0.5};
    g_autoptr(WhyTableRows) rows =
        why_what_if_rows_new(cli->capture, &cli->frames, &question, NULL, &cli->error);
    if (!rows)
        return false;
    const WhyWhatIf *what_if = ((const WhyWhatIfAnswer *)rows->source)->result;
    if (cli->format == WHY_OUTPUT_JSON) {
        print_json_head(what_if, rows);
    } else if (cli->format == WHY_OUTPUT_TEXT) {
        printf(cli->frame >= 0 ? _("The frame took %s. The estimate is %s (%s).\n")
                               : _("The mean frame took %s. The estimate is %s (%s).\n"),
               why_time_brief(what_if->recorded).text, why_time_brief(what_if->estimate).text,
               why_time_signed(what_if->estimate - what_if->recorded).text);
        putchar('\n');
    }
    why_cli_print_last(cli, "lines", rows, MAX_TEXT_ROWS);
    return true;
}

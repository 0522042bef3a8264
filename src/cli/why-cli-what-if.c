/* `what-if`: the simulated frame time with some changes, what would gain most, and the slack of
 * each name. */
#include "why-cli.h"

#define MAX_TEXT_ROWS 20

/* Parses each --scale, such as "Physics=0.5", and cuts the string in place down to the name. The
 * last "=" counts, as a name may contain one. */
static bool parse_scales(WhyCli *cli)
{
    cli->parsed_scales = g_array_new(FALSE, FALSE, sizeof(WhyScale));
    for (char **text = cli->scales; text && *text; text++) {
        char *equals = strrchr(*text, '=');
        char *end = NULL;
        const WhyScale scale = {.name = *text,
                                .factor = equals ? g_ascii_strtod(equals + 1, &end) : -1};
        if (!equals || end == equals + 1 || *end ||
            !(scale.factor >= 0 && scale.factor <= WHY_MOST_FACTOR))
            return why_cli_misuse(
                cli, _("“%s” is not a name and a factor. Give one such as Physics=0.5."), *text);
        *equals = '\0';
        g_array_append_val(cli->parsed_scales, scale);
    }
    return true;
}

/* The same for each --workers, such as "8" or "IO=2". */
static bool parse_workers(WhyCli *cli)
{
    cli->parsed_workers = g_array_new(FALSE, FALSE, sizeof(WhyStaffing));
    for (char **text = cli->workers; text && *text; text++) {
        char *equals = strrchr(*text, '=');
        guint64 count;
        if (!g_ascii_string_to_unsigned(equals ? equals + 1 : *text, 10, 1, WHY_MOST_WORKERS,
                                        &count, NULL))
            return why_cli_misuse(
                cli, _("“%s” is not a number of workers. Give one from 1 up, such as 8 or IO=2."),
                *text);
        if (equals)
            *equals = '\0';
        const WhyStaffing staffing = {equals ? *text : NULL, (uint32_t)count};
        g_array_append_val(cli->parsed_workers, staffing);
    }
    return true;
}

bool why_cli_validate_what_if(WhyCli *cli)
{
    return parse_scales(cli) && parse_workers(cli);
}

static void print_pools(const WhyTableRows *rows)
{
    const WhyNetwork *network = ((const WhyWhatIfAnswer *)rows->source)->network;
    printf(", \"pools\": ");
    g_autoptr(WhyTableWriter) writer =
        why_table_writer_new(&why_pools_table, WHY_OUTPUT_JSON, stdout);
    for (WhyPoolId pool = 0; pool < network->pools.len; pool++)
        why_table_writer_add(&(WhyTableRow){network->capture, pool, &network->pools.at[pool],
                                            .source = rows->source},
                             writer);
}

static void print_slack(const WhyTableRows *rows)
{
    printf(", \"slack\": ");
    g_autoptr(WhyTableWriter) writer =
        why_table_writer_new(&why_slack_table, WHY_OUTPUT_JSON, stdout);
    for (uint32_t number = 0; number < rows->len; number++) {
        const WhyTableRow row = why_table_rows_get(rows, number);
        if (((const WhyEstimate *)row.record)->has_slack)
            why_table_writer_add(&row, writer);
    }
}

static void print_pair(const WhyWhatIf *what_if)
{
    if (what_if->pair_trial == WHY_TIME_NONE) {
        printf(", \"pair\": null");
        return;
    }
    const WhyCapture *capture = what_if->network->capture;
    g_autofree char *first = why_names_dup_text(capture, &what_if->plan.names, what_if->pair[0]);
    g_autofree char *second = why_names_dup_text(capture, &what_if->plan.names, what_if->pair[1]);
    why_print_json_texts(", \"pair\": {", "names", (const char *[]){first, second}, 2);
    why_print_json_integer(", ", "gain_if_halved_ns", what_if->recorded - what_if->pair_trial);
    putchar('}');
}

static void print_json_head(const WhyWhatIf *what_if, const WhyTableRows *rows,
                            const char *sentence)
{
    const WhyNetwork *network = what_if->network;
    why_print_json_integer("{", "frames", what_if->frame == WHY_NONE ? network->series->len : 1);
    why_print_json_integer(", ", "recorded_ns", what_if->recorded);
    why_print_json_integer(", ", "estimate_ns", what_if->estimate);
    why_print_json_text(", ", "sentence", sentence);
    why_print_json_integer(", ", "pace_ns",
                           network->pace.kind == WHY_PACE_NONE ? WHY_TIME_NONE
                                                               : network->pace.period);
    why_print_json_integer(", ", "deadlocks", what_if->caveats.deadlocks);
    print_pair(what_if);
    print_pools(rows);
    print_slack(rows);
}

bool why_cli_run_what_if(WhyCli *cli)
{
    uint32_t frame;
    if (!why_cli_find_frames(cli) || !why_cli_find_frame(cli, &frame))
        return false;
    why_cli_note_origin(&cli->frames);
    const WhyWhatIfQuery question = {
        .frame = cli->frame < 0 ? WHY_NONE : frame,
        .changes = {(void *)cli->parsed_scales->data, cli->parsed_scales->len,
                    (void *)cli->parsed_workers->data, cli->parsed_workers->len},
        .trial_factor = 0.5};
    g_autoptr(WhyNetwork) network = why_network_new(cli->capture, &cli->frames, NULL, &cli->error);
    g_autoptr(WhyTableRows) rows =
        network ? why_what_if_rows_new(network, &question, NULL, &cli->error) : NULL;
    if (!rows)
        return false;
    const WhyWhatIf *what_if = ((const WhyWhatIfAnswer *)rows->source)->result;
    g_autofree char *estimate = why_what_if_dup_estimate(what_if);
    g_autofree char *advice = why_what_if_dup_advice(what_if);
    g_autofree char *sentence = g_strconcat(estimate, " ", advice, NULL);
    if (cli->format == WHY_OUTPUT_JSON)
        print_json_head(what_if, rows, sentence);
    else if (cli->format == WHY_OUTPUT_TEXT)
        printf("%s\n%s\n\n", estimate, advice);
    why_cli_print_last(cli, "lines", rows, MAX_TEXT_ROWS);
    return true;
}

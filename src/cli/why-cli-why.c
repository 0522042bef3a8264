/* `why`: the causes of one frame's length, and of all hitches. `check` prints the same. */
#include "why-cli.h"

#define MAX_TEXT_HITCHES 10

bool why_cli_explain(WhyCli *cli, const WhyFrameSeries *series, uint32_t frame)
{
    const WhyCapture *capture = cli->capture;
    g_autoptr(WhyBreakdown) breakdown = why_breakdown_new(capture, series, NULL, &cli->error);
    g_autoptr(WhyExplanation) explanation =
        breakdown ? why_explanation_new(capture, series, breakdown, frame, NULL, &cli->error)
                  : NULL;
    if (!explanation)
        return false;
    g_autoptr(WhyTableRows) hitches =
        why_hitch_rows_new(capture, breakdown, series, series->budget, false, NULL, &cli->error);
    if (!hitches)
        return false;

    const WhyTableRows causes = {
        .capture = capture, WHY_RECORDS(explanation->lines), .source = explanation};
    if (cli->format == WHY_OUTPUT_JSON) {
        g_autofree char *sentence = why_explanation_dup_sentence(capture, explanation);
        why_print_json_integer("{", "frame", explanation->frame);
        why_print_json_integer(", ", "dur_ns", why_explanation_duration(explanation));
        why_print_json_integer(", ", "typical_ns", breakdown->typical_duration);
        why_print_json_text(", ", "sentence", sentence);
        printf(", \"has_dependencies\": %s, \"lines\": ",
               why_graph_has_dependencies(capture) ? "true" : "false");
        why_cli_print_rows(cli, &why_causes_table, &causes, SIZE_MAX);
        why_cli_print_last(cli, "hitches", hitches, SIZE_MAX);
    } else if (cli->format == WHY_OUTPUT_CSV) {
        why_cli_print_rows(cli, &why_causes_table, &causes, SIZE_MAX);
    } else {
        g_autofree char *text = why_explanation_dup_text(capture, explanation);
        printf("%s%s", text, hitches->len > 0 ? "\n" : "");
        if (hitches->len == 0)
            return true;
        printf(_("All frames over %s, by their first cause:\n"),
               why_time_brief(((const WhyHitchSummary *)hitches->source)->threshold).text);
        why_cli_print_rows(cli, &why_hitches_table, hitches, MAX_TEXT_HITCHES);
    }
    return true;
}

bool why_cli_run_why(WhyCli *cli)
{
    uint32_t frame;
    return why_cli_find_frames(cli) && why_cli_find_frame(cli, &frame) &&
           why_cli_explain(cli, &cli->frames, frame);
}

/* `why`: the causes of one frame's length, and of all hitches. `check` prints the same. */
#include "why-cli.h"

#include <glib/gi18n-lib.h>

#define MAX_TEXT_HITCHES 10

static void print_json(const WhyTableRows *causes, const WhyTableRows *hitches)
{
    const WhyExplanation *explanation = causes->source;
    g_autofree char *sentence = why_explanation_dup_sentence(causes->capture, explanation);
    why_print_json_integer("{", "frame", explanation->frame);
    why_print_json_integer(", ", "dur_ns", why_explanation_duration(explanation));
    why_print_json_integer(", ", "typical_ns", explanation->breakdown->typical_duration);
    why_print_json_text(", ", "sentence", sentence);
    why_print_json_key(", ", "has_dependencies");
    printf("%s", why_graph_has_dependencies(causes->capture) ? "true" : "false");
    why_print_json_key(", ", "lines");
    why_cli_print_rows(&why_causes_table, causes, WHY_OUTPUT_JSON, SIZE_MAX);
    why_print_json_key(", ", "hitches");
    why_cli_print_rows(&why_hitches_table, hitches, WHY_OUTPUT_JSON, SIZE_MAX);
    puts("}");
}

static void print_text(const WhyExplanation *explanation, const WhyTableRows *hitches)
{
    const WhyHitchSummary *summary = hitches->source;
    g_autofree char *text = why_explanation_dup_text(hitches->capture, explanation);
    printf("%s", text);
    if (hitches->len == 0)
        return;
    putchar('\n');
    printf(_("All frames over %s, by their first cause:\n"),
           why_time_brief(summary->threshold).text);
    why_cli_print_rows(&why_hitches_table, hitches, WHY_OUTPUT_TEXT, MAX_TEXT_HITCHES);
}

bool why_cli_explain(const WhyCapture *capture, const WhyFrameSeries *series, uint32_t frame,
                     WhyOutputFormat format, GError **error)
{
    g_autoptr(WhyBreakdown) breakdown = why_breakdown_new(capture, series, NULL, error);
    g_autoptr(WhyExplanation) explanation =
        breakdown ? why_explanation_new(capture, series, breakdown, frame, NULL, error) : NULL;
    if (!explanation)
        return false;
    g_autoptr(WhyTableRows) causes = why_cause_rows_new(capture, explanation);
    g_autoptr(WhyTableRows) hitches =
        why_hitch_rows_new(capture, breakdown, series, series->budget, false, NULL, error);
    if (!hitches)
        return false;
    if (format == WHY_OUTPUT_JSON)
        print_json(causes, hitches);
    else if (format == WHY_OUTPUT_CSV)
        why_cli_print_rows(&why_causes_table, causes, format, SIZE_MAX);
    else
        print_text(explanation, hitches);
    return true;
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    WhyFrameSeries series;
    uint32_t frame;
    return why_cli_get_frames(memory, capture, options, &series, error) &&
           why_cli_get_frame(&series, options, &frame, error) &&
           why_cli_explain(capture, &series, frame, options->format, error);
}

const WhyCommand why_why_command = {
    "why",
    N_("FILE…"),
    N_("Say why the longest frame, or another, took as long as it did."),
    1,
    WHY_OPTIONS_FORMAT | WHY_OPTIONS_FRAMES | WHY_OPTIONS_FRAME | WHY_OPTIONS_RULES,
    NULL,
    run,
};

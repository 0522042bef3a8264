#include "why-cli.h"

#include "why-explanation.h"
#include "why-hitches.h"
#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>

#define MAX_GROUPS 10

static void write_cause(WhyTableWriter *writer, const WhyCapture *capture,
                        const WhyBreakdown *breakdown, WhyCauseId cause)
{
    g_autofree char *name = why_names_dup_text(capture, &breakdown->names, why_cause_name(cause));
    why_write_text(writer, name);
    why_write_text(writer, why_path_state_get_id(why_cause_state(cause)));
}

static void write_lines(const WhyCapture *capture, const WhyExplanation *explanation,
                        WhyOutputFormat format)
{
    static const char *const keys[] = {"name",     "state",   "dur_ns", "typical_ns",
                                       "extra_ns", "held_by", NULL};
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(format, keys);
    for (size_t i = 0; i < explanation->lines.len; i++) {
        const WhyLine *line = &explanation->lines.at[i];
        const WhyOccupants *holders =
            i < WHY_DETAILED_LINES ? &explanation->details[i].holders : NULL;
        write_cause(writer, capture, explanation->breakdown, line->cause);
        why_write_duration(writer, line->time);
        why_write_duration(writer, line->typical);
        why_write_duration(writer, line->time - line->typical);
        why_write_text(
            writer,
            holders && holders->len > 0
                ? why_capture_text(capture, why_slice_label(capture, holders->at[0].longest)->key)
                : NULL);
    }
}

static void write_hitches(const WhyCapture *capture, const WhyBreakdown *breakdown,
                          const WhyHitches *hitches, WhyOutputFormat format)
{
    static const char *const keys[] = {"frames", "extra_ns", "worst_frame", "name", "state", NULL};
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(format, keys);
    for (size_t i = 0, groups = 0;
         i < hitches->len && (format != WHY_OUTPUT_TEXT || groups < MAX_GROUPS);
         i += hitches->at[i].count + 1, groups++) {
        why_write_count(writer, hitches->at[i].count);
        why_write_duration(writer, hitches->at[i].extra);
        why_write_index(writer, hitches->at[i].frame);
        write_cause(writer, capture, breakdown, hitches->at[i].cause);
    }
}

static void print_json(const WhyCapture *capture, const WhyExplanation *explanation,
                       const WhyHitches *hitches)
{
    g_autofree char *sentence = why_explanation_dup_sentence(capture, explanation);
    why_print_json_time("{", "frame", explanation->frame);
    why_print_json_time(", ", "dur_ns", why_explanation_duration(explanation));
    why_print_json_time(", ", "typical_ns", explanation->breakdown->typical_duration);
    why_print_json_text(", ", "sentence", sentence);
    why_print_json_key(", ", "has_dependencies");
    printf("%s", why_graph_has_dependencies(capture) ? "true" : "false");
    why_print_json_key(", ", "lines");
    write_lines(capture, explanation, WHY_OUTPUT_JSON);
    why_print_json_key(", ", "hitches");
    write_hitches(capture, explanation->breakdown, hitches, WHY_OUTPUT_JSON);
    puts("}");
}

static void print_text(const WhyCapture *capture, const WhyExplanation *explanation,
                       const WhyHitches *hitches, WhyTime budget)
{
    g_autofree char *text = why_explanation_dup_text(capture, explanation);
    printf("%s", text);
    if (hitches->len == 0)
        return;
    putchar('\n');
    printf(_("All frames over %s, by their first cause:\n"),
           why_time_brief(why_hitch_threshold(explanation->breakdown, budget)).text);
    write_hitches(capture, explanation->breakdown, hitches, WHY_OUTPUT_TEXT);
}

bool why_cli_explain(const WhyCapture *capture, const WhyFrameSeries *series, uint32_t frame,
                     WhyOutputFormat format, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    g_autoptr(WhyBreakdown) breakdown = why_breakdown_new(capture, series, NULL, error);
    g_autoptr(WhyExplanation) explanation =
        breakdown ? why_explanation_new(capture, series, breakdown, frame, NULL, error) : NULL;
    WhyHitches hitches = {0};
    if (!explanation)
        return false;
    if (!why_hitches_find(memory, breakdown, series, series->budget, &hitches)) {
        why_memory_explain_failure(memory, NULL, error);
        return false;
    }
    if (format == WHY_OUTPUT_JSON)
        print_json(capture, explanation, &hitches);
    else if (format == WHY_OUTPUT_CSV)
        write_lines(capture, explanation, format);
    else
        print_text(capture, explanation, &hitches, series->budget);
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

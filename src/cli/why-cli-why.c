/* `why`, which explains one frame, span, slice, task or range, and `findings`, which sums up a
 * capture. `check` prints both when it fails. */
#include "why-cli.h"

#define MAX_TEXT_HITCHES 10

void why_cli_print_json_cause(const WhyCapture *capture, const WhyCauseSummary *cause)
{
    const GPtrArray *stack = cause->stack;
    printf(", \"cause\": %s", stack ? "" : "null");
    if (!stack)
        return;
    why_print_json_text("{", "name", stack->pdata[stack->len - 1]);
    why_print_json_text(", ", "state", why_path_state_get_id(cause->state));
    why_print_json_text(", ", "change", why_cause_change_get_id(cause->change));
    why_print_json_text(", ", "track_name", why_track_name(capture, cause->track));
    why_print_json_texts(", ", "stack", stack->pdata, stack->len);
    why_print_json_integer(", ", "extra_ns", cause->extra);
    putchar('}');
}

static void print_json_explanation(WhyCli *cli, const WhyExplanation *explanation,
                                   const WhyTableRows *lines, const WhyTableRows *hitches)
{
    const WhyQuestion *question = &explanation->question;
    g_autofree char *sentence = why_explanation_dup_sentence(explanation);
    g_auto(WhyCauseSummary) cause = why_cause_summary_new(explanation->diagnosis);
    why_print_json_integer("{", "frame",
                           question->series ? (int64_t)question->number : WHY_TIME_NONE);
    why_print_json_text(", ", "subject", why_question_get_id(cli->capture, question));
    why_print_json_integer(", ", "start_ns", question->subject.window.start);
    why_print_json_integer(", ", "dur_ns", why_explanation_duration(explanation));
    why_print_json_integer(", ", "typical_ns", why_tree_duration(explanation->typical));
    why_print_json_integer(", ", "baseline_count", (int64_t)explanation->typical->subjects.len);
    why_print_json_text(", ", "sentence", sentence);
    why_cli_print_json_cause(cli->capture, &cause);
    printf(", \"has_dependencies\": %s, \"lines\": ",
           why_graph_has_dependencies(cli->capture) ? "true" : "false");
    why_cli_print_rows(cli, lines->table, lines, SIZE_MAX);
    why_cli_print_last(cli, "hitches", hitches, SIZE_MAX);
}

/* `usual` and `hitches` are those of a frame's series, and otherwise NULL. */
static bool print_explanation(WhyCli *cli, const WhyQuestion *question, WhyUsual *usual,
                              WhyHitches *hitches)
{
    g_autoptr(WhyExplanation) explanation =
        why_explanation_new(cli->capture, question, usual, NULL, &cli->error);
    if (!explanation)
        return false;
    const WhyTableRows lines = {&why_causes_table, cli->capture, WHY_RECORDS(explanation->lines),
                                .source = explanation};
    WhyTableRows groups = {&why_hitches_table, .capture = cli->capture};
    if (hitches)
        groups = (WhyTableRows){&why_hitches_table, cli->capture, WHY_RECORDS(hitches->groups)};
    if (cli->format == WHY_OUTPUT_JSON) {
        print_json_explanation(cli, explanation, &lines, &groups);
    } else if (cli->format == WHY_OUTPUT_CSV) {
        why_cli_print_rows(cli, lines.table, &lines, SIZE_MAX);
    } else {
        g_autofree char *text = why_explanation_dup_text(explanation);
        printf("%s%s", text, groups.len > 0 ? "\n" : "");
        if (!hitches || groups.len == 0)
            return true;
        printf(_("All frames over %s, by their cause:\n"), why_time_brief(hitches->threshold).text);
        why_cli_print_rows(cli, groups.table, &groups, MAX_TEXT_HITCHES);
    }
    return true;
}

bool why_cli_run_why(WhyCli *cli)
{
    WhyQuestion question;
    if (!why_cli_find_frames(cli) || !why_cli_find_scope(cli) ||
        !why_cli_find_question(cli, &question))
        return false;
    const WhyFrameSeries *series = question.series;
    if (!series)
        return print_explanation(cli, &question, NULL, NULL);
    g_autoptr(WhyUsual) usual = why_usual_new(cli->capture, series, NULL, &cli->error);
    g_autoptr(WhyHitches) hitches =
        usual ? why_hitches_new(cli->capture, series, usual, series->budget, NULL, &cli->error)
              : NULL;
    return hitches && print_explanation(cli, &question, usual, hitches);
}

static void print_json_findings(const WhyCapture *capture, const WhyFindings *findings)
{
    printf("\"findings\": [");
    for (unsigned i = 0; i < findings->list->len; i++) {
        const WhyFinding *finding = &g_array_index(findings->list, WhyFinding, i);
        why_print_json_text(i > 0 ? ",\n  {" : "\n  {", "kind",
                            why_finding_kind_get_id(finding->kind));
        why_print_json_text(", ", "sentence", finding->sentence);
        why_print_json_integer(", ", "lost_ns", finding->lost);
        printf(", \"frames\": [");
        for (unsigned k = 0; k < finding->frames->len; k++)
            printf("%s%u", k > 0 ? ", " : "", g_array_index(finding->frames, uint32_t, k));
        putchar(']');
        why_cli_print_json_cause(capture, &finding->cause);
        putchar('}');
    }
    putchar(']');
}

static void print_text_findings(const WhyFindings *findings)
{
    for (unsigned i = 0; i < findings->list->len; i++) {
        const WhyFinding *finding = &g_array_index(findings->list, WhyFinding, i);
        printf("%s%s: %s\n", i > 0 ? "\n" : "", why_finding_kind_get_title(finding->kind),
               finding->sentence);
    }
}

bool why_cli_run_findings(WhyCli *cli)
{
    if (!why_cli_find_frames(cli))
        return false;
    const WhyCapture *capture = cli->capture;
    const WhyFrameSeries *series = cli->frames.len > 0 ? &cli->frames : NULL;
    g_autoptr(WhyUsual) usual = series ? why_usual_new(capture, series, NULL, &cli->error) : NULL;
    g_autoptr(WhyFindings) findings =
        cli->error ? NULL
                   : why_findings_new(capture, series, usual, cli->frames.budget,
                                      WHY_FINDINGS_OF_CAPTURE, NULL, &cli->error);
    if (!findings)
        return false;
    if (cli->format == WHY_OUTPUT_JSON) {
        putchar('{');
        print_json_findings(capture, findings);
        puts("}");
    } else if (cli->format == WHY_OUTPUT_CSV) {
        g_autoptr(WhyTableRows) rows = why_finding_rows_new(capture, findings);
        why_cli_print_rows(cli, rows->table, rows, SIZE_MAX);
    } else {
        g_autofree char *note = series ? why_series_dup_inference_note(capture, series) : NULL;
        print_text_findings(findings);
        if (note)
            printf("\n%s\n", note);
    }
    return true;
}

bool why_cli_explain_failure(WhyCli *cli, const WhyFrameSeries *series)
{
    const WhyQuestion worst = why_question_of_frame(series, series->worst);
    g_autoptr(WhyUsual) usual = why_usual_new(cli->capture, series, NULL, &cli->error);
    g_autoptr(WhyFindings) findings =
        usual ? why_findings_new(cli->capture, series, usual, series->budget,
                                 WHY_FINDINGS_OF_FAILURE, NULL, &cli->error)
              : NULL;
    if (!findings)
        return false;
    if (cli->format == WHY_OUTPUT_JSON) {
        print_json_findings(cli->capture, findings);
        printf(", \"why\": ");
        return print_explanation(cli, &worst, usual, findings->hitches);
    }
    print_text_findings(findings);
    putchar('\n');
    return print_explanation(cli, &worst, usual, NULL);
}

/* `check`, the gate for CI: measures series of frames against budgets and against a baseline. */
#include "why-cli-gate.h"

#include "why-error.h"
#include "why-inputs.h"

#define DEFAULT_TOLERANCE "5%"
#define MAX_LISTED_SERIES 10
/* Comparing by name costs by the whole captures, so further series go by their paths alone. */
#define MAX_SERIES_BY_NAME 8

static bool is_markdown_printed(const WhyCli *cli)
{
    return g_strcmp0(cli->output, "-") == 0;
}

bool why_cli_validate_check(WhyCli *cli)
{
    if (!cli->budgets && !cli->baseline)
        return why_cli_refuse(cli, _("Give a --budget, such as p95=16.6ms, or a --baseline."));
    if (cli->tolerance && !cli->baseline)
        return why_cli_refuse(cli, _("--tolerance goes with --baseline."));
    cli->parsed_budgets = g_array_new(FALSE, FALSE, sizeof(WhyBudget));
    for (char **text = cli->budgets; text && *text; text++) {
        WhyBudget budget;
        if (!why_budget_parse(*text, &budget, &cli->error))
            return false;
        g_array_append_val(cli->parsed_budgets, budget);
    }
    const char *text = cli->tolerance ? cli->tolerance : DEFAULT_TOLERANCE;
    char *end;
    const double share = cli->parsed_tolerance = g_ascii_strtod(text, &end) / 100;
    if (!(end != text && strcmp(end, "%") == 0 && share >= 0 && share <= 1000))
        return why_cli_misuse(cli, _("“%s” is not a tolerance. Give one such as 5%%."), text);
    if (is_markdown_printed(cli) && cli->format != WHY_OUTPUT_TEXT)
        return why_cli_refuse(
            cli,
            _("“--markdown -” takes the place of the output, so it does not go with --format."));
    return !cli->output || why_cli_validate_output(cli);
}

static const char *file_of(const WhyCapture *capture, uint32_t input)
{
    return why_capture_text(capture, why_input_source(capture, input)->name);
}

static void report_damage(WhyGate *gate, const WhyCapture *capture)
{
    for (WhyProblem problem = 0; problem < WHY_PROBLEM_KINDS; problem++) {
        const WhyReportEntry *entry = &capture->report.entries[problem];
        if (entry->count == 0 || !why_report_can_hide_frames(&capture->report, problem))
            continue;
        g_autofree char *message = why_report_dup_message(&capture->report, problem);
        const char *file = why_cli_printable(
            entry->files ? entry->files->pdata[0] : file_of(capture, 0), G_MAXSIZE);
        /* Translators: a file's name, and a problem such as "the file stops inside an event". */
        g_ptr_array_add(gate->incomplete_reasons,
                        g_strdup_printf(_("%s is incomplete: %s."), file, message));
    }
}

/* Whether a series is checked against the budgets: a file's first series is, and so are those of
 * the same name in other ranks and processes. */
static bool is_chosen(WhySeriesOfCapture file, size_t index)
{
    return strcmp(file.at[index].bare_name, file.at[0].bare_name) == 0;
}

static bool apply_budgets(WhyGate *gate, WhySeriesOfCapture file)
{
    const GArray *budgets = gate->cli->parsed_budgets;
    for (size_t i = 0; i < file.len && budgets->len > 0; i++) {
        if (!is_chosen(file, i))
            continue;
        WhyFrameTimes times;
        if (!why_frame_times_init(gate->cli->memory, &file.at[i], &times))
            return false;
        for (unsigned each = 0; each < budgets->len; each++) {
            const WhyBudget *budget = &g_array_index(budgets, WhyBudget, each);
            const WhyBudgetResult result = {budget->figure, &file.at[i], budget->limit,
                                            .measured = why_figure_measure(budget->figure, &times)};
            if (!why_column_push(gate->cli->memory, &gate->results, result))
                return false;
        }
    }
    return true;
}

static WhyBudgetResult hold_against_baseline(const WhyGate *gate, const WhyDiff *diff,
                                             const WhyFrameSeries *series, const char *figure)
{
    const WhyTime old = why_figure_measure(figure, &diff->frames[WHY_OLD]);
    const WhyTime allowed = why_time_from_double((double)old * gate->cli->parsed_tolerance);
    g_autofree char *name = g_strconcat("baseline-", figure, NULL);
    return (WhyBudgetResult){g_intern_string(name), series, why_time_add_saturating(old, allowed),
                             .measured = why_figure_measure(figure, &diff->frames[WHY_NEW])};
}

/* A series fails if a percentile that moved beyond noise is also beyond the tolerance. Its result
 * is of p95, unless only another percentile shows that. */
static WhyBudgetResult judge(const WhyGate *gate, const WhyDiff *diff, const WhyFrameSeries *series)
{
    WhyBudgetResult p95 = hold_against_baseline(gate, diff, series, "p95");
    for (size_t i = 0; i < diff->moves.len; i++) {
        const WhyMove *move = &diff->moves.at[i];
        const WhyBudgetResult moved = hold_against_baseline(gate, diff, series, move->figure);
        if (move->slower == WHY_NEW && !why_budget_result_passed(&moved))
            return why_budget_result_passed(&p95) ? moved : p95;
    }
    p95.is_noise = true;
    return p95;
}

static bool compare(WhyGate *gate, const WhyFrameSeries *old, const WhyFrameSeries *new)
{
    WhyCli *cli = gate->cli;
    const WhyDiffQuery query = {{cli->old_capture, cli->capture},
                                {old, new},
                                .skips_names = gate->compared_count++ >= MAX_SERIES_BY_NAME,
                                .least_change = MIN(cli->parsed_tolerance, WHY_LEAST_CHANGE)};
    g_autoptr(WhyDiff) diff = why_diff_new(&query, NULL, &cli->error);
    if (!diff || !why_column_push(cli->memory, &gate->results, judge(gate, diff, new)))
        return false;
    if (gate->comparisons->len == 0 || diff->verdict != WHY_VERDICT_NOISE)
        g_ptr_array_add(gate->comparisons, g_steal_pointer(&diff));
    return true;
}

static bool is_compared(WhySeriesOfCapture old, uint32_t index)
{
    return index != WHY_NONE && (old.at[index].is_marked || is_chosen(old, index));
}

/* Compares each series with the baseline's. The new capture must have the baseline's first
 * series. Any other series that the traced program marked itself is compared if both captures have
 * it, since nothing says which of them matters. */
static bool apply_baseline(WhyGate *gate, const WhySeriesList *list)
{
    const WhySeriesOfCapture old = {gate->cli->old_capture, list->at, list->len};
    const WhySeriesOfCapture new = {gate->cli->capture, gate->series.at, gate->series.len};
    if (old.len == 0 || new.len == 0)
        return true;
    g_autofree uint32_t *counterparts = why_series_dup_counterparts(old, new);
    /* The baseline may hold only one rank of a distributed job. Each new rank without a counterpart
     * is then compared with that rank, its twin. */
    g_autofree uint32_t *twins = why_series_dup_twins(new, old);
    for (uint32_t i = 0; i < old.len; i++) {
        if (counterparts[i] == WHY_NONE)
            continue;
        twins[counterparts[i]] = WHY_NONE;
        if (is_compared(old, i) && !compare(gate, &old.at[i], &new.at[counterparts[i]]))
            return false;
    }
    for (size_t i = 0; i < new.len; i++)
        if (is_compared(old, twins[i]) && !compare(gate, &old.at[twins[i]], &new.at[i]))
            return false;
    if (counterparts[0] == WHY_NONE) {
        const char *name = why_cli_printable(old.at[0].name, WHY_TEXT_NAME_CHARS);
        const char *path = why_cli_printable(file_of(gate->cli->capture, 0), G_MAXSIZE);
        g_ptr_array_add(
            gate->incomplete_reasons,
            g_strdup_printf(_("%s lacks the baseline’s frame series “%s”."), path, name));
    }
    return true;
}

static bool list_series(WhyGate *gate, const WhyCapture *capture, WhySeriesList *list)
{
    WhyCli *cli = gate->cli;
    if (why_cli_list_series(cli, capture, list) &&
        (list->len > 0 || why_cli_refuse(cli, WHY_NO_FRAMES)))
        return true;
    /* If a damaged capture lacks the frames, that counts as an incomplete run, and not as wrong
     * usage. */
    if (gate->incomplete_reasons->len > 0 &&
        g_error_matches(cli->error, WHY_ERROR, WHY_ERROR_USAGE)) {
        g_clear_error(&cli->error);
        return true;
    }
    g_prefix_error(&cli->error, "%s: ", file_of(capture, 0));
    return false;
}

static bool apply_to_files(WhyGate *gate)
{
    const WhyCapture *capture = gate->cli->capture;
    for (uint32_t input = 0; input < why_capture_count_inputs(capture); input++) {
        WhySeriesList of_file = {0};
        for (size_t i = 0; i < gate->series.len; i++)
            if (why_series_source(capture, &gate->series.at[i])->input == input &&
                !why_column_push(gate->cli->memory, &of_file, gate->series.at[i]))
                return false;
        if (!apply_budgets(gate, (WhySeriesOfCapture){capture, of_file.at, of_file.len}))
            return false;
        /* Only a rank must have frames. Another file may be given just for its scheduler data or
         * samples. */
        if (of_file.len == 0 && why_input_source(capture, input)->rank != WHY_NONE &&
            !gate->cli->series) {
            const char *path = why_cli_printable(file_of(capture, input), G_MAXSIZE);
            g_ptr_array_add(gate->incomplete_reasons,
                            g_strdup_printf(_("%s is a rank without frames."), path));
        }
    }
    return true;
}

static void print_results(const WhyGate *gate, WhyOutputFormat format)
{
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(&why_budgets_table, format, stdout);
    for (uint32_t i = 0; i < gate->results.len; i++)
        why_table_writer_add(&(WhyTableRow){.record = &gate->results.at[i]}, writer);
    /* CSV has nothing but this table, so it needs a failed row to show an incomplete run. */
    const WhyBudgetResult incomplete = {"complete", NULL, WHY_TIME_NONE, .measured = WHY_TIME_NONE};
    if (format == WHY_OUTPUT_CSV && gate->incomplete_reasons->len > 0)
        why_table_writer_add(&(WhyTableRow){.record = &incomplete}, writer);
}

/* The names of the series that no result is about. */
static GPtrArray *list_unchecked(const WhyGate *gate)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < gate->results.len; i++)
        g_hash_table_add(checked, (void *)gate->results.at[i].series->frames);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < gate->series.len; i++)
        if (!g_hash_table_contains(checked, gate->series.at[i].frames))
            g_ptr_array_add(names, (void *)gate->series.at[i].name);
    return names;
}

static void print_json_comparisons(const WhyGate *gate)
{
    printf(", \"comparisons\": [");
    for (unsigned i = 0; i < gate->comparisons->len; i++) {
        const WhyDiff *diff = gate->comparisons->pdata[i];
        why_print_json_text(i > 0 ? ",\n{" : "\n{", "series", diff->series_names[WHY_NEW]);
        why_cli_print_json_verdict(gate->cli, ", ", diff);
        putchar('}');
    }
    putchar(']');
}

/* `blamed` is the result whose worst frame is to be explained, or NULL. */
static bool print(const WhyGate *gate, bool passed, const WhyBudgetResult *blamed)
{
    const WhyOutputFormat format = gate->cli->format;
    g_autoptr(GPtrArray) unchecked = list_unchecked(gate);
    if (format == WHY_OUTPUT_JSON) {
        printf("{\"passed\": %s", passed ? "true" : "false");
        why_print_json_texts(", ", "incomplete", gate->incomplete_reasons->pdata,
                             gate->incomplete_reasons->len);
        why_print_json_texts(", ", "unchecked", unchecked->pdata, unchecked->len);
        print_json_comparisons(gate);
        printf(", \"budgets\": ");
        print_results(gate, format);
        printf(", %s", blamed ? "" : "\"findings\": [], \"why\": null");
        if (blamed && !why_cli_explain_failure(gate->cli, blamed->series))
            return false;
        puts("}");
        return true;
    }
    for (unsigned i = 0; format == WHY_OUTPUT_TEXT && i < gate->comparisons->len; i++)
        printf("%s\n\n", ((const WhyDiff *)gate->comparisons->pdata[i])->sentence);
    print_results(gate, format);
    if (format == WHY_OUTPUT_CSV)
        return true;
    for (unsigned i = 0; i < MIN(unchecked->len, MAX_LISTED_SERIES); i++)
        printf(_("Not checked: the series “%s”\n"),
               why_cli_printable(unchecked->pdata[i], G_MAXSIZE));
    for (unsigned i = 0; i < gate->incomplete_reasons->len; i++)
        printf("%s%s\n", i == 0 ? "\n" : "", (const char *)gate->incomplete_reasons->pdata[i]);
    if (blamed)
        putchar('\n');
    return !blamed || why_cli_explain_failure(gate->cli, blamed->series);
}

static bool conclude(const WhyGate *gate)
{
    const WhyBudgetResult *exceeded = NULL;
    for (size_t i = gate->results.len; i-- > 0;)
        if (!why_budget_result_passed(&gate->results.at[i]))
            exceeded = &gate->results.at[i];
    const bool passed = !exceeded && gate->incomplete_reasons->len == 0;
    /* JSON has a `why` with every failure, so an incomplete run explains its first result. Text
     * explains only an exceeded limit. */
    const bool needs_why = !passed && gate->cli->format == WHY_OUTPUT_JSON;
    if ((!is_markdown_printed(gate->cli) &&
         !print(gate, passed, !exceeded && needs_why ? gate->results.at : exceeded)) ||
        (gate->cli->output && !why_cli_write_markdown(gate, exceeded)))
        return false;
    if (exceeded)
        g_set_error(&gate->cli->error, WHY_ERROR, WHY_ERROR_OVER_BUDGET,
                    _("Over budget: %s of “%s” is %s, and may be %s."), exceeded->figure,
                    exceeded->series->name, why_time_brief(exceeded->measured).text,
                    why_time_brief(exceeded->limit).text);
    else if (!passed)
        g_set_error(&gate->cli->error, WHY_ERROR, WHY_ERROR_OVER_BUDGET,
                    _("An incomplete run does not pass. %s"),
                    (const char *)gate->incomplete_reasons->pdata[0]);
    return passed;
}

bool why_cli_run_check(WhyCli *cli)
{
    g_autoptr(GPtrArray) incomplete_reasons = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) comparisons =
        g_ptr_array_new_with_free_func((GDestroyNotify)why_diff_free);
    WhyGate gate = {
        .cli = cli, .incomplete_reasons = incomplete_reasons, .comparisons = comparisons};
    WhySeriesList old = {0};
    report_damage(&gate, cli->capture);
    if (cli->old_capture)
        report_damage(&gate, cli->old_capture);
    if (!list_series(&gate, cli->capture, &gate.series) ||
        (cli->old_capture && !list_series(&gate, cli->old_capture, &old)))
        return false;
    if (gate.series.len > 0)
        why_cli_note_origin(gate.series.at);
    return apply_to_files(&gate) && apply_baseline(&gate, &old) && conclude(&gate);
}

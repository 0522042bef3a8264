/* `check`, the gate for CI: measures series of frames against budgets and against a baseline. */
#include "why-cli.h"

#include "why-error.h"
#include "why-inputs.h"

#include <math.h>

#define DEFAULT_TOLERANCE "5%"
#define MAX_LISTED_SERIES 10

typedef struct {
    WhyCli *cli;
    WhySeriesList series;
    WHY_COLUMN(WhyBudgetResult) results;
    /* Sentences that say why the run is incomplete. */
    GPtrArray *incomplete_reasons;
} Gate;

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
    return (end != text && strcmp(end, "%") == 0 && share >= 0 && share <= 1000) ||
           why_cli_misuse(cli, _("“%s” is not a tolerance. Give one such as 5%%."), text);
}

static const char *file_of(const WhyCapture *capture, uint32_t input)
{
    return why_capture_text(capture, why_input_source(capture, input)->name);
}

static void report_damage(Gate *gate, const WhyCapture *capture)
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

static bool apply_budgets(Gate *gate, WhySeriesOfCapture file)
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
                                            why_figure_measure(budget->figure, &times)};
            if (!why_column_push(gate->cli->memory, &gate->results, result))
                return false;
        }
    }
    return true;
}

static bool compare(Gate *gate, const WhyFrameSeries *old, const WhyFrameSeries *new)
{
    const WhyTime allowed =
        llround(fmin((double)old->p95 * gate->cli->parsed_tolerance, (double)WHY_TIME_LIMIT));
    const WhyBudgetResult result = {"baseline-p95", new, why_time_add_saturating(old->p95, allowed),
                                    new->p95};
    return why_column_push(gate->cli->memory, &gate->results, result);
}

static bool is_compared(WhySeriesOfCapture old, uint32_t index)
{
    return index != WHY_NONE && (old.at[index].is_marked || is_chosen(old, index));
}

/* Compares each series' p95 with the baseline's. The new capture must have the baseline's first
 * series. Any other series that the traced program marked itself is compared if both captures have
 * it, since nothing says which of them matters. */
static bool apply_baseline(Gate *gate, const WhySeriesList *list)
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

static bool list_series(Gate *gate, const WhyCapture *capture, WhySeriesList *list)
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

static bool apply_to_files(Gate *gate)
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

static void print_results(const Gate *gate, WhyOutputFormat format)
{
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(&why_budgets_table, format, stdout);
    for (uint32_t i = 0; i < gate->results.len; i++)
        why_table_writer_add(&(WhyTableRow){.record = &gate->results.at[i]}, writer);
    /* CSV has nothing but this table, so it needs a failed row to show an incomplete run. */
    const WhyBudgetResult incomplete = {"complete", NULL, WHY_TIME_NONE, WHY_TIME_NONE};
    if (format == WHY_OUTPUT_CSV && gate->incomplete_reasons->len > 0)
        why_table_writer_add(&(WhyTableRow){.record = &incomplete}, writer);
}

/* The names of the series that no result is about. */
static GPtrArray *list_unchecked(const Gate *gate)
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

/* `blamed` is the result whose worst frame is to be explained, or NULL. */
static bool print(const Gate *gate, bool passed, const WhyBudgetResult *blamed)
{
    const WhyOutputFormat format = gate->cli->format;
    g_autoptr(GPtrArray) unchecked = list_unchecked(gate);
    if (format == WHY_OUTPUT_JSON) {
        printf("{\"passed\": %s", passed ? "true" : "false");
        why_print_json_texts(", ", "incomplete", gate->incomplete_reasons->pdata,
                             gate->incomplete_reasons->len);
        why_print_json_texts(", ", "unchecked", unchecked->pdata, unchecked->len);
        printf(", \"budgets\": ");
        print_results(gate, format);
        printf(", %s", blamed ? "" : "\"findings\": [], \"why\": null");
        if (blamed && !why_cli_explain_failure(gate->cli, blamed->series))
            return false;
        puts("}");
        return true;
    }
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

static bool conclude(const Gate *gate)
{
    const WhyBudgetResult *exceeded = NULL;
    for (size_t i = gate->results.len; i-- > 0;)
        if (gate->results.at[i].measured > gate->results.at[i].limit)
            exceeded = &gate->results.at[i];
    const bool passed = !exceeded && gate->incomplete_reasons->len == 0;
    /* JSON has a `why` with every failure, so an incomplete run explains its first result. Text
     * explains only an exceeded limit. */
    const bool needs_why = !passed && gate->cli->format == WHY_OUTPUT_JSON;
    if (!print(gate, passed, !exceeded && needs_why ? gate->results.at : exceeded))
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
    Gate gate = {.cli = cli, .incomplete_reasons = incomplete_reasons};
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

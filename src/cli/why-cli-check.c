/* `check`, the gate for CI: measures series of frames against budgets and against a baseline. */
#include "why-cli.h"

#include "why-error.h"
#include "why-inputs.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define DEFAULT_TOLERANCE "5%"
#define MAX_LISTED_SERIES 10

typedef struct {
    const WhyCapture *capture;
    const WhyCliOptions *options;
    WhyMemory *memory;
    /* How much longer p95 may be than the baseline's, as a share of that. */
    double tolerance;
    WhySeriesList series;
    WHY_COLUMN(WhyBudgetResult) results;
    /* Sentences that say why the run is incomplete. */
    GPtrArray *gaps;
} Gate;

static bool parse_tolerance(const WhyCliOptions *options, double *share, GError **error)
{
    const char *text = options->tolerance ? options->tolerance : DEFAULT_TOLERANCE;
    char *end;
    *share = g_ascii_strtod(text, &end) / 100;
    return (end != text && strcmp(end, "%") == 0 && *share >= 0 && *share <= 1000) ||
           why_cli_misuse(error, _("“%s” is not a tolerance. Give one such as 5%%."), text);
}

static GArray *parse_budgets(const WhyCliOptions *options, GError **error)
{
    g_autoptr(GArray) budgets = g_array_new(FALSE, TRUE, sizeof(WhyBudget));
    g_array_set_clear_func(budgets, (GDestroyNotify)why_budget_clear);
    for (char **text = options->budgets; text && *text; text++) {
        WhyBudget budget;
        if (!why_budget_parse(*text, &budget, error))
            return NULL;
        g_array_append_val(budgets, budget);
    }
    return g_steal_pointer(&budgets);
}

static bool check(const WhyCliOptions *options, GError **error)
{
    if (!options->budgets && !options->baseline)
        return why_cli_misuse(error, "%s",
                              _("Give a --budget, such as p95=16.6ms, or a --baseline."));
    if (options->tolerance && !options->baseline)
        return why_cli_misuse(error, "%s", _("--tolerance goes with --baseline."));
    g_autoptr(GArray) budgets = parse_budgets(options, error);
    return budgets && parse_tolerance(options, &(double){0}, error);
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
        g_autofree char *file = why_text_dup_printable(
            entry->files ? entry->files->pdata[0] : file_of(capture, 0), G_MAXSIZE);
        /* Translators: a file's name, and a problem such as "the file stops inside an event". */
        g_ptr_array_add(gate->gaps, g_strdup_printf(_("%s is incomplete: %s."), file, message));
    }
}

/* A file's first series is checked, and so are those of the same name in other ranks and
 * processes. */
static bool is_chosen(WhySeriesOfCapture file, size_t index)
{
    return strcmp(file.at[index].bare_name, file.at[0].bare_name) == 0;
}

static bool apply_budgets(Gate *gate, WhySeriesOfCapture file, const GArray *budgets)
{
    for (size_t i = 0; i < file.len && budgets->len > 0; i++) {
        if (!is_chosen(file, i))
            continue;
        WhyFrameTimes times;
        if (!why_frame_times_init(gate->memory, &file.at[i], &times))
            return false;
        for (unsigned each = 0; each < budgets->len; each++) {
            const WhyBudget *budget = &g_array_index(budgets, WhyBudget, each);
            const WhyBudgetResult result = {budget->figure, &file.at[i], budget->limit,
                                            why_figure_measure(budget->figure, &times)};
            if (!why_column_push(gate->memory, &gate->results, result))
                return false;
        }
    }
    return true;
}

static bool compare(Gate *gate, const WhyFrameSeries *old, const WhyFrameSeries *new)
{
    const WhyTime allowed =
        llround(fmin((double)old->p95 * gate->tolerance, (double)WHY_TIME_LIMIT));
    const WhyBudgetResult result = {"baseline-p95", new, why_time_add_saturating(old->p95, allowed),
                                    new->p95};
    return why_column_push(gate->memory, &gate->results, result);
}

static bool is_compared(WhySeriesOfCapture old, uint32_t index)
{
    return index != WHY_NONE && (old.at[index].is_marked || is_chosen(old, index));
}

/* The new capture must have the baseline's first series. Any other series that the program marked
 * is compared if both have it, since nothing says which of those matters. */
static bool apply_baseline(Gate *gate, const WhySeriesList *list)
{
    const WhySeriesOfCapture old = {gate->options->old_capture, list->at, list->len};
    const WhySeriesOfCapture new = {gate->capture, gate->series.at, gate->series.len};
    if (old.len == 0 || new.len == 0)
        return true;
    g_autofree uint32_t *counterparts = why_series_dup_counterparts(old, new);
    /* The baseline may hold one rank of several. Each new rank is then compared with that one. */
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
        g_autofree char *name = why_text_dup_printable(old.at[0].name, WHY_TEXT_NAME_CHARS);
        g_autofree char *path = why_text_dup_printable(file_of(gate->capture, 0), G_MAXSIZE);
        g_ptr_array_add(gate->gaps, g_strdup_printf(_("%s lacks the baseline’s frame series “%s”."),
                                                    path, name));
    }
    return true;
}

static bool list_series(Gate *gate, const WhyCapture *capture, WhySeriesList *list, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (why_cli_list_series(gate->memory, capture, gate->options, list, &failure) &&
        (list->len > 0 ||
         why_cli_get_frame(&(WhyFrameSeries){0}, gate->options, &(uint32_t){0}, &failure)))
        return true;
    /* Frames that a damaged capture lacks are an incomplete run, and not wrong usage. */
    if (gate->gaps->len > 0 && g_error_matches(failure, WHY_ERROR, WHY_ERROR_USAGE))
        return true;
    g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", file_of(capture, 0));
    return false;
}

static bool apply_to_files(Gate *gate, const GArray *budgets)
{
    const WhyCapture *capture = gate->capture;
    for (uint32_t input = 0; input < why_capture_count_inputs(capture); input++) {
        WhySeriesList own = {0};
        for (size_t i = 0; i < gate->series.len; i++)
            if (why_series_source(capture, &gate->series.at[i])->input == input &&
                !why_column_push(gate->memory, &own, gate->series.at[i]))
                return false;
        if (!apply_budgets(gate, (WhySeriesOfCapture){capture, own.at, own.len}, budgets))
            return false;
        /* A file without frames that is no rank is there for its scheduler data or samples. */
        if (own.len == 0 && why_input_source(capture, input)->rank != WHY_NONE &&
            !gate->options->series) {
            g_autofree char *path = why_text_dup_printable(file_of(capture, input), G_MAXSIZE);
            g_ptr_array_add(gate->gaps, g_strdup_printf(_("%s is a rank without frames."), path));
        }
    }
    return true;
}

static void print_results(const Gate *gate, WhyOutputFormat format)
{
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(&why_budgets_table, format, stdout);
    for (uint32_t i = 0; i < gate->results.len; i++)
        why_table_writer_add(&(WhyTableRow){gate->capture, i, .record = &gate->results.at[i]},
                             writer);
    /* CSV has nothing but this table, so it needs a failed row to show an incomplete run. */
    const WhyBudgetResult incomplete = {"complete", NULL, WHY_TIME_NONE, WHY_TIME_NONE};
    if (format == WHY_OUTPUT_CSV && gate->gaps->len > 0)
        why_table_writer_add(&(WhyTableRow){gate->capture, .record = &incomplete}, writer);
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
static bool print(const Gate *gate, bool passed, const WhyBudgetResult *blamed, GError **error)
{
    const WhyOutputFormat format = gate->options->format;
    g_autoptr(GPtrArray) unchecked = list_unchecked(gate);
    if (format == WHY_OUTPUT_JSON) {
        printf("{\"passed\": %s", passed ? "true" : "false");
        why_print_json_texts(", ", "incomplete", (const char *const *)gate->gaps->pdata,
                             gate->gaps->len);
        why_print_json_texts(", ", "unchecked", (const char *const *)unchecked->pdata,
                             unchecked->len);
        why_print_json_key(", ", "budgets");
    }
    print_results(gate, format);
    if (format == WHY_OUTPUT_CSV)
        return true;
    if (format == WHY_OUTPUT_TEXT) {
        for (unsigned i = 0; i < MIN(unchecked->len, MAX_LISTED_SERIES); i++) {
            g_autofree char *name = why_text_dup_printable(unchecked->pdata[i], G_MAXSIZE);
            printf(_("Not checked: the series “%s”\n"), name);
        }
        for (unsigned i = 0; i < gate->gaps->len; i++)
            printf("%s%s\n", i == 0 ? "\n" : "", (const char *)gate->gaps->pdata[i]);
    }
    if (format == WHY_OUTPUT_JSON)
        printf(", \"why\": %s", blamed ? "" : "null");
    else if (blamed)
        putchar('\n');
    if (blamed &&
        !why_cli_explain(gate->capture, blamed->series, blamed->series->worst, format, error))
        return false;
    if (format == WHY_OUTPUT_JSON)
        puts("}");
    return true;
}

static bool conclude(const Gate *gate, GError **error)
{
    const WhyBudgetResult *exceeded = NULL;
    for (size_t i = gate->results.len; i-- > 0;)
        if (gate->results.at[i].measured > gate->results.at[i].limit)
            exceeded = &gate->results.at[i];
    const bool passed = !exceeded && gate->gaps->len == 0;
    /* Scripts expect a `why` with every failure. People need one only for a slow frame. */
    const bool explains_any = !passed && gate->options->format == WHY_OUTPUT_JSON;
    if (!print(gate, passed, !exceeded && explains_any ? gate->results.at : exceeded, error))
        return false;
    if (exceeded)
        g_set_error(error, WHY_ERROR, WHY_ERROR_OVER_BUDGET,
                    _("Over budget: %s of “%s” is %s, and may be %s."), exceeded->figure,
                    exceeded->series->name, why_time_brief(exceeded->measured).text,
                    why_time_brief(exceeded->limit).text);
    else if (!passed)
        g_set_error(error, WHY_ERROR, WHY_ERROR_OVER_BUDGET,
                    _("An incomplete run does not pass. %s"), (const char *)gate->gaps->pdata[0]);
    return passed;
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    g_autoptr(GPtrArray) gaps = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) budgets = parse_budgets(options, error);
    Gate gate = {.capture = capture, .options = options, .memory = memory, .gaps = gaps};
    WhySeriesList old = {0};
    report_damage(&gate, capture);
    if (options->old_capture)
        report_damage(&gate, options->old_capture);
    if (!budgets || !parse_tolerance(options, &gate.tolerance, error) ||
        !list_series(&gate, capture, &gate.series, error) ||
        (options->old_capture && !list_series(&gate, options->old_capture, &old, error)))
        return false;
    if (apply_to_files(&gate, budgets) && apply_baseline(&gate, &old))
        return conclude(&gate, error);
    why_memory_explain_failure(memory, NULL, error);
    return false;
}

const WhyCommand why_check_command = {
    "check",
    N_("FILE…"),
    N_("Fail, and say why, if frames are over a budget or the run is incomplete."),
    1,
    WHY_OPTIONS_FORMAT | WHY_OPTIONS_FRAMES | WHY_OPTIONS_CHECK | WHY_OPTIONS_RULES,
    check,
    run,
};

#include "why-cli.h"

#include "why-diff.h"
#include "why-error.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>

#define MEAN UINT_MAX
#define BASELINE_PERMILLE 950
#define DEFAULT_TOLERANCE "5%"

typedef struct {
    WhyShortText figure;
    /* Or MEAN. */
    unsigned permille;
    WhyTime limit;
    WhyTime measured;
} Budget;

static bool parse_figure(const char *text, unsigned *permille)
{
    WhyTime tenths = 0;
    const char *end =
        *text == 'p' && g_ascii_isdigit(text[1]) ? why_time_scan(text + 1, 1, &tenths) : NULL;
    *permille = strcmp(text, "median") == 0                    ? 500
                : strcmp(text, "max") == 0                     ? 1000
                : strcmp(text, "mean") == 0                    ? MEAN
                : end && !*end && tenths > 0 && tenths <= 1000 ? (unsigned)tenths
                                                               : 0;
    return *permille > 0;
}

static bool parse_budget(const char *text, Budget *budget, GError **error)
{
    const char *equals = strchr(text, '=');
    g_strlcpy(budget->figure.text, text,
              equals ? MIN((size_t)(equals - text) + 1, sizeof budget->figure.text) : 1);
    if (!equals || !parse_figure(budget->figure.text, &budget->permille))
        return why_cli_misuse(error,
                              _("“%s” is not a budget. Give median, mean, max or a percentile, and "
                                "a time, as in p95=16.6ms."),
                              text);
    return why_time_parse(equals + 1, &budget->limit, error);
}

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
    g_autoptr(GArray) budgets = g_array_new(FALSE, TRUE, sizeof(Budget));
    for (char **text = options->budgets; text && *text; text++) {
        Budget budget = {0};
        if (!parse_budget(*text, &budget, error))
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

static bool get_times(WhyMemory *memory, const WhyCapture *capture, const WhyCliOptions *options,
                      WhyFrameSeries *series, WhyFrameTimes *times, GError **error)
{
    if (!why_cli_get_frames(memory, capture, options, series, error) ||
        !why_cli_get_frame(series, options, &(uint32_t){0}, error)) {
        g_prefix_error(error, "%s: ", why_capture_text(capture, capture->sources.at[0].name));
        return false;
    }
    if (why_frame_times_init(memory, series, times))
        return true;
    why_memory_explain_failure(memory, NULL, error);
    return false;
}

static bool add_baseline(WhyMemory *memory, const WhyCliOptions *options, GArray *budgets,
                         GError **error)
{
    WhyFrameSeries series;
    WhyFrameTimes times;
    double tolerance;
    if (!parse_tolerance(options, &tolerance, error) ||
        !get_times(memory, options->old_capture, options, &series, &times, error))
        return false;
    const WhyTime before = why_frame_times_at(&times, BASELINE_PERMILLE);
    const Budget budget = {{"baseline-p95"},
                           BASELINE_PERMILLE,
                           why_time_add_saturating(before, (WhyTime)MIN((double)before * tolerance,
                                                                        (double)WHY_TIME_LIMIT)),
                           0};
    g_array_append_val(budgets, budget);
    return true;
}

static WhyTime measure(const WhyFrameTimes *times, unsigned permille)
{
    if (permille != MEAN)
        return why_frame_times_at(times, permille);
    WhyTime sum = 0;
    for (uint32_t i = 0; i < times->len; i++)
        sum = why_time_add_saturating(sum, times->durations[i]);
    return sum / MAX(times->len, 1);
}

static void write_budgets(const GArray *budgets, WhyOutputFormat format)
{
    static const char *const keys[] = {"figure", "limit_ns", "measured_ns", "passed", NULL};
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(format, keys);
    for (unsigned i = 0; i < budgets->len; i++) {
        const Budget *budget = &g_array_index(budgets, Budget, i);
        why_write_text(writer, budget->figure.text);
        why_write_duration(writer, budget->limit);
        why_write_duration(writer, budget->measured);
        why_write_flag(writer, budget->measured <= budget->limit);
    }
}

static bool print(const WhyCapture *capture, const WhyFrameSeries *series, const GArray *budgets,
                  bool passed, WhyOutputFormat format, GError **error)
{
    if (format == WHY_OUTPUT_JSON)
        printf("{\"passed\": %s, \"budgets\": ", passed ? "true" : "false");
    write_budgets(budgets, format);
    if (!passed && format != WHY_OUTPUT_CSV) {
        printf(format == WHY_OUTPUT_JSON ? ", \"why\": " : "\n");
        if (!why_cli_explain(capture, series, series->worst, format, error))
            return false;
    }
    if (format == WHY_OUTPUT_JSON)
        puts(passed ? ", \"why\": null}" : "}");
    return true;
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    g_autoptr(GArray) budgets = parse_budgets(options, error);
    WhyFrameSeries series;
    WhyFrameTimes times;
    if (!budgets || !get_times(memory, capture, options, &series, &times, error) ||
        (options->old_capture && !add_baseline(memory, options, budgets, error)))
        return false;

    const Budget *exceeded = NULL;
    for (unsigned i = budgets->len; i-- > 0;) {
        Budget *budget = &g_array_index(budgets, Budget, i);
        budget->measured = measure(&times, budget->permille);
        exceeded = budget->measured > budget->limit ? budget : exceeded;
    }
    if (!print(capture, &series, budgets, !exceeded, options->format, error))
        return false;
    if (exceeded)
        g_set_error(error, WHY_ERROR, WHY_ERROR_OVER_BUDGET,
                    _("Over budget: %s is %s, and may be %s."), exceeded->figure.text,
                    why_time_brief(exceeded->measured).text, why_time_brief(exceeded->limit).text);
    return !exceeded;
}

const WhyCommand why_check_command = {
    "check",
    N_("FILE…"),
    N_("Fail, and say why, if frames are over a budget."),
    1,
    WHY_OPTIONS_FORMAT | WHY_OPTIONS_FRAMES | WHY_OPTIONS_CHECK | WHY_OPTIONS_RULES,
    check,
    run,
};

/* The summary that `check --markdown` writes, for a pull request. */
#include "why-cli-gate.h"

#include "why-explanation.h"

/* A comment on a pull request has a limit on its length. */
#define MAX_ROWS 10
#define WORD_JOINER "&#8288;"

/* Appends text so that it stays text. Forges make links of mentions, issue numbers and addresses
 * after Markdown's escapes are undone, so those are broken by a character that does not show. */
static void append_text(GString *out, const char *text, size_t max_chars)
{
    g_autofree char *line = why_text_dup_printable(text, max_chars);
    for (const char *at = line; *at; at++) {
        if (strchr("\\`*_[]<>|&~$!#{}", *at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
        const bool ends_www = at - line >= 2 && g_ascii_strncasecmp(at - 2, "www.", 4) == 0;
        if (ends_www || (strchr("@#!:", *at) && at[1] != ' ' && at[1] != '\0'))
            g_string_append(out, WORD_JOINER);
    }
}

/* The title comes first, so that no line begins with a capture's text. */
static void append_paragraph(GString *out, const char *title, const char *text)
{
    g_string_append_printf(out, "\n**%s** ", title);
    append_text(out, text, G_MAXSIZE);
    g_string_append_c(out, '\n');
}

/* `cells` ends with NULL. */
static void append_row(GString *out, const char *const *cells)
{
    for (; *cells; cells++) {
        g_string_append(out, "| ");
        append_text(out, *cells, WHY_TEXT_NAME_CHARS);
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

static void append_head(GString *out, const char *const *titles)
{
    append_row(g_string_append_c(out, '\n'), titles);
    for (; *titles; titles++)
        g_string_append(out, "|---");
    g_string_append(out, "|\n");
}

static void append_rest(GString *out, size_t count)
{
    if (count <= MAX_ROWS)
        return;
    g_string_append_c(out, '\n');
    g_string_append_printf(out,
                           g_dngettext(GETTEXT_PACKAGE, "%s more row is left out.",
                                       "%s more rows are left out.", count - MAX_ROWS),
                           why_text_count(count - MAX_ROWS).text);
    g_string_append_c(out, '\n');
}

static const char *outcome_of(const WhyBudgetResult *result)
{
    return !why_budget_result_passed(result)  ? _("Failed")
           : result->measured > result->limit ? _("Noise")
                                              : _("Passed");
}

/* Failures come first. */
static void append_results(GString *out, const WhyGate *gate)
{
    if (gate->results.len == 0)
        return;
    append_head(out, (const char *[]){_("Series"), _("Figure"), _("Measured"), _("Limit"),
                                      _("Result"), NULL});
    size_t rows = 0;
    for (int passed = 0; passed < 2; passed++) {
        for (size_t i = 0; i < gate->results.len && rows < MAX_ROWS; i++) {
            const WhyBudgetResult *result = &gate->results.at[i];
            if (why_budget_result_passed(result) != passed)
                continue;
            append_row(out, (const char *[]){result->series->name, result->figure,
                                             why_time_brief(result->measured).text,
                                             why_time_brief(result->limit).text, outcome_of(result),
                                             NULL});
            rows++;
        }
    }
    append_rest(out, gate->results.len);
}

static void append_frame_times(GString *out, const WhyDiff *diff)
{
    static const char *const figures[] = {"median", "p95", "p99", "max"};
    append_head(out, (const char *[]){_("Frame time"), _("Old"), _("New"), _("Change"), NULL});
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        const WhyTime old = why_figure_measure(figures[i], &diff->frames[WHY_OLD]);
        const WhyTime new = why_figure_measure(figures[i], &diff->frames[WHY_NEW]);
        append_row(out,
                   (const char *[]){figures[i], why_time_brief(old).text, why_time_brief(new).text,
                                    why_time_signed(new - old).text, NULL});
    }
}

static void append_changes(GString *out, const WhyDiff *diff)
{
    size_t count = 0;
    while (count < diff->changes.len && diff->changes.at[count].verdict != WHY_VERDICT_NOISE)
        count++;
    if (count == 0)
        return;
    append_head(
        out, (const char *[]){_("Name"), _("Verdict"), _("Old"), _("New"), _("On the Path"), NULL});
    for (const WhyChange *change = diff->changes.at;
         change < diff->changes.at + MIN(count, MAX_ROWS); change++)
        append_row(out,
                   (const char *[]){change->name, why_change_get_title(change),
                                    why_time_brief(change->costs[WHY_OLD].time).text,
                                    why_time_brief(change->costs[WHY_NEW].time).text,
                                    why_time_signed(why_change_path_growth(change)).text, NULL});
    append_rest(out, count);
}

static bool append_worst_frame(GString *out, WhyCli *cli, const WhyFrameSeries *series)
{
    const WhyQuestion worst = why_question_of_frame(series, series->worst);
    g_autoptr(WhyUsual) usual = why_usual_new(cli->capture, series, NULL, &cli->error);
    g_autoptr(WhyExplanation) explanation =
        usual ? why_explanation_new(cli->capture, &worst, usual, NULL, &cli->error) : NULL;
    if (!explanation)
        return false;
    g_autofree char *sentence = why_explanation_dup_sentence(explanation);
    append_paragraph(out, _("The longest frame:"), sentence);
    return true;
}

bool why_cli_write_markdown(const WhyGate *gate, const WhyBudgetResult *failed)
{
    const GPtrArray *reasons = gate->incomplete_reasons;
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "### %s\n",
                    failed || reasons->len > 0 ? _("Frame times: failed")
                                               : _("Frame times: passed"));
    for (unsigned i = 0; i < MIN(reasons->len, MAX_ROWS); i++)
        append_paragraph(out, _("Incomplete:"), reasons->pdata[i]);
    /* The tables are of the series that failed, or else of the first. */
    const WhyDiff *shown = NULL;
    for (unsigned i = 0; i < gate->comparisons->len; i++) {
        const WhyDiff *diff = gate->comparisons->pdata[i];
        const bool has_failed =
            failed && strcmp(diff->series_names[WHY_NEW], failed->series->name) == 0;
        if (i < MAX_ROWS || has_failed)
            append_paragraph(out, _("Against the baseline:"), diff->sentence);
        shown = !shown || has_failed ? diff : shown;
    }
    if (failed && !append_worst_frame(out, gate->cli, failed->series))
        return false;
    append_results(out, gate);
    if (shown) {
        append_frame_times(out, shown);
        append_changes(out, shown);
    }
    g_autoptr(GBytes) bytes = g_bytes_new_static(out->str, out->len);
    return why_cli_save(gate->cli, why_content_of_bytes, bytes);
}

/* `diff`: the frame times of two captures, and what changed by name. */
#include "why-cli.h"

#include <glib/gi18n-lib.h>

#define MAX_TEXT_ROWS 30

/* Each row of the table of frame times is an object, under the text of its first cell. */
static void print_json_head(const WhyDiff *diff)
{
    const WhyTable *table = &why_frame_times_table;
    why_print_json_text("{", "verdict", why_verdict_get_id(diff->verdict));
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        const WhyTableRow row = {.index = side, .record = &diff->frames[side]};
        why_print_json_key(", ", why_table_get_cell(&table->columns[0], row).text);
        for (size_t i = 1; i < table->column_count; i++) {
            g_auto(WhyCell) cell = why_table_get_cell(&table->columns[i], row);
            g_autoptr(GString) json = g_string_new(NULL);
            why_cell_append_json(&cell, json);
            why_print_json_key(i == 1 ? "{" : ", ", table->columns[i].key);
            printf("%s", json->str);
        }
        why_print_json_text(", ", "series", diff->series_names[side]);
        putchar('}');
    }
    why_print_json_key(", ", "lines");
}

static void print_text_head(const WhyDiff *diff)
{
    g_autofree char *sentence = why_diff_dup_sentence(diff);
    const WhyTableRows sides = {
        .records = diff->frames, .record_size = sizeof *diff->frames, .len = WHY_SIDES};
    printf("%s\n\n", sentence);
    why_cli_print_rows(&why_frame_times_table, &sides, WHY_OUTPUT_TEXT, SIZE_MAX);
    putchar('\n');
}

/* Finds the first old series that the new capture has too. If each capture has only one, those two
 * are compared whatever their names. */
static bool pair_series(const WhySeriesOfCapture sides_of[WHY_SIDES],
                        const WhyFrameSeries *found[WHY_SIDES], GError **error)
{
    const WhySeriesOfCapture *old = &sides_of[WHY_OLD];
    const WhySeriesOfCapture *new = &sides_of[WHY_NEW];
    g_autofree uint32_t *counterparts = why_series_dup_counterparts(*old, *new);
    size_t first = 0;
    while (first < old->len && counterparts[first] == WHY_NONE)
        first++;
    const bool paired = first < old->len;
    found[WHY_OLD] = paired ? &old->at[first] : old->at;
    found[WHY_NEW] = paired ? &new->at[counterparts[first]] : new->at;
    return paired || old->len * new->len <= 1 ||
           why_cli_misuse(error,
                          _("The captures have no frame series of the same name: the old one has "
                            "“%s”, and the new one “%s”. Name the slices that are frames with "
                            "--frames."),
                          old->at[0].name, new->at[0].name);
}

static bool run(const WhyCapture *capture, const WhyCliOptions *options, GError **error)
{
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    const WhyCapture *const captures[WHY_SIDES] = {options->old_capture, capture};
    WhySeriesOfCapture series[WHY_SIDES];
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        WhySeriesList list;
        if (!why_cli_list_series(memory, captures[side], options, &list, error))
            return false;
        series[side] = (WhySeriesOfCapture){captures[side], list.at, list.len};
    }
    const WhyFrameSeries *found[WHY_SIDES];
    if (!pair_series(series, found, error))
        return false;
    g_autoptr(WhyTableRows) rows = why_diff_rows_new(captures, found, NULL, error);
    if (!rows)
        return false;

    const WhyComparison *comparison = rows->source;
    if (options->format == WHY_OUTPUT_JSON)
        print_json_head(comparison->diff);
    else if (options->format == WHY_OUTPUT_TEXT)
        print_text_head(comparison->diff);
    why_cli_print_rows(&why_diff_table, rows, options->format, MAX_TEXT_ROWS);
    if (options->format == WHY_OUTPUT_JSON)
        puts("}");
    else if (options->format == WHY_OUTPUT_TEXT && rows->len > MAX_TEXT_ROWS)
        puts(_("--format csv lists every name."));
    return true;
}

const WhyCommand why_diff_command = {
    "diff",
    N_("OLD NEW"),
    N_("Compare frame times, and what changed on and off the critical path."),
    2,
    WHY_OPTIONS_FORMAT | WHY_OPTIONS_FRAMES | WHY_OPTIONS_RULES,
    NULL,
    run,
};

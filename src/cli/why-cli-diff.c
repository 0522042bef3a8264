/* `diff`: the frame times of two captures, and what changed by name. */
#include "why-cli.h"

#define MAX_TEXT_ROWS 30

void why_cli_print_json_verdict(const WhyCli *cli, const char *before, const WhyDiff *diff)
{
    why_print_json_text(before, "verdict", why_verdict_get_id(diff->verdict));
    why_print_json_text(", ", "figure", diff->moves.len > 0 ? diff->moves.at->figure : NULL);
    why_print_json_text(", ", "sentence", diff->sentence);
    why_cli_print_json_cause(diff->cause_side == WHY_OLD ? cli->old_capture : cli->capture,
                             &diff->cause);
}

/* Prints the verdict, and then each row of the table of frame times as an object. The row's first
 * cell, "old" or "new", is the object's key. */
static void print_json_head(const WhyCli *cli, const WhyDiff *diff)
{
    const WhyTable *table = &why_frame_times_table;
    why_cli_print_json_verdict(cli, "{", diff);
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        const WhyTableRow row = {.index = side, .record = &diff->frames[side]};
        printf(", \"%s\": ", why_table_get_cell(&table->columns[0], row).text);
        for (size_t i = 1; i < table->column_count; i++) {
            g_auto(WhyCell) cell = why_table_get_cell(&table->columns[i], row);
            why_print_json_cell(i == 1 ? "{" : ", ", table->columns[i].key, cell);
        }
        why_print_json_text(", ", "series", diff->series_names[side]);
        putchar('}');
    }
}

static void print_text_head(const WhyCli *cli, const WhyDiff *diff)
{
    const WhyTableRows sides = {
        .records = diff->frames, .record_size = sizeof *diff->frames, .len = WHY_SIDES};
    printf("%s\n\n", diff->sentence);
    why_cli_print_rows(cli, &why_frame_times_table, &sides, SIZE_MAX);
    putchar('\n');
}

static bool is_inferred(const WhySeriesList *list)
{
    return list->len > 0 && list->at[0].origin != WHY_FRAMES_MARKED;
}

/* Finds the first old series that the new capture has too. If each capture has only one, those two
 * are compared whatever their names. Inferred frames are compared only if both captures give the
 * same loop first; otherwise they count as none. */
static bool pair_series(WhyCli *cli, const WhySeriesList *old, const WhySeriesList *new,
                        const WhyFrameSeries *found[WHY_SIDES])
{
    g_autofree uint32_t *counterparts =
        why_series_dup_counterparts((WhySeriesOfCapture){cli->old_capture, old->at, old->len},
                                    (WhySeriesOfCapture){cli->capture, new->at, new->len});
    if (is_inferred(old) || is_inferred(new)) {
        const bool agree = counterparts[0] == 0;
        found[WHY_OLD] = agree || !is_inferred(old) ? old->at : NULL;
        found[WHY_NEW] = agree || !is_inferred(new) ? new->at : NULL;
        if (agree)
            why_cli_note_origin(new->at);
        return true;
    }
    size_t first = 0;
    while (first < old->len && counterparts[first] == WHY_NONE)
        first++;
    const bool paired = first < old->len;
    found[WHY_OLD] = paired ? &old->at[first] : old->at;
    found[WHY_NEW] = paired ? &new->at[counterparts[first]] : new->at;
    return paired || old->len * new->len <= 1 ||
           why_cli_misuse(cli,
                          _("The captures have no frame series of the same name: the old one has "
                            "“%s”, and the new one “%s”. Name the slices that are frames with "
                            "--frames."),
                          old->at[0].name, new->at[0].name);
}

bool why_cli_run_diff(WhyCli *cli)
{
    WhyDiffQuery query = {{cli->old_capture, cli->capture},
                          .prefers_spans = !cli->series && !cli->frame_name,
                          .least_change = WHY_LEAST_CHANGE};
    WhySeriesList old;
    WhySeriesList new;
    if (!why_cli_list_series(cli, cli->old_capture, &old) ||
        !why_cli_list_series(cli, cli->capture, &new) ||
        !pair_series(cli, &old, &new, query.series))
        return false;
    g_autoptr(WhyTableRows) rows = why_diff_rows_new(&query, NULL, &cli->error);
    if (!rows)
        return false;

    const WhyComparison *comparison = rows->source;
    if (cli->format == WHY_OUTPUT_JSON)
        print_json_head(cli, comparison->diff);
    else if (cli->format == WHY_OUTPUT_TEXT)
        print_text_head(cli, comparison->diff);
    why_cli_print_last(cli, "lines", rows, MAX_TEXT_ROWS);
    if (cli->format == WHY_OUTPUT_TEXT && rows->len > MAX_TEXT_ROWS)
        puts(_("--format csv lists every name."));
    return true;
}

/* The table of a capture's findings, each perhaps followed by its slow frames. The record is a
 * WhyFindingRow, and the source a WhyListedFindings. */
#include "why-tables.h"

#include "why-cause-text.h"
#include "why-sched.h"

#include <glib/gi18n-lib.h>

static WhyCell get_kind(const WhyTableRow *row)
{
    const WhyFindingRow *listed = row->record;
    if (listed->hitch)
        return WHY_NO_CELL;
    return why_cell_text(row->in_window ? why_finding_kind_get_title(listed->finding->kind)
                                        : why_finding_kind_get_id(listed->finding->kind));
}

static WhyCell get_lost(const WhyTableRow *row)
{
    const WhyFindingRow *listed = row->record;
    return why_cell_value(listed->hitch ? listed->hitch->lost : listed->finding->lost);
}

static WhyCell get_frame_count(const WhyTableRow *row)
{
    const WhyFindingRow *listed = row->record;
    return listed->hitch ? WHY_NO_CELL : why_cell_value(listed->finding->frames->len);
}

static WhyCell get_cause(const WhyTableRow *row)
{
    const GPtrArray *stack = ((const WhyFindingRow *)row->record)->finding->cause.stack;
    return why_cell_text(stack ? stack->pdata[stack->len - 1] : NULL);
}

/* It names the cause, as the frames of the last finding may each have another. */
static char *dup_hitch_text(const WhyCapture *capture, const WhyListedFindings *listed,
                            const WhyHitch *hitch)
{
    const WhyHitchGroup *group = &listed->findings->hitches->groups.at[hitch->group];
    const WhyShortText took =
        why_time_brief(why_frame_duration(&listed->series->frames[hitch->frame]));
    if (group->name.key == WHY_NONE)
        return g_strdup_printf(_("Frame %u (%s)"), hitch->frame, took.text);
    g_autofree char *cause = why_node_name_dup_short(capture, group->name);
    /* Translators: a frame's number and length, its cause, and a state such as "Queued". */
    return g_strdup_printf(_("Frame %u (%s): %s · %s"), hitch->frame, took.text, cause,
                           why_path_state_get_title(group->state));
}

static WhyCell get_sentence(const WhyTableRow *row)
{
    const WhyFindingRow *listed = row->record;
    if (!listed->hitch)
        return why_cell_text(listed->finding->sentence);
    WhyCell cell = why_cell_take_text(dup_hitch_text(row->capture, row->source, listed->hitch));
    cell.indent = 1;
    return cell;
}

static const WhyTableColumn finding_columns[] = {
    {"kind", N_("Kind"), WHY_CELL_TEXT, .get = get_kind, .width = 9},
    {"lost_ns", N_("Time Lost"), WHY_CELL_DURATION, .get = get_lost, .hides_zero = true,
     .width = 9},
    {"frame_count", N_("Frames"), WHY_CELL_COUNT, .get = get_frame_count, .hides_zero = true,
     .width = 7},
    {"cause", NULL, WHY_CELL_TEXT, .get = get_cause},
    {"sentence", N_("Finding"), WHY_CELL_TEXT, .get = get_sentence, .expands = true, .wraps = true,
     .width = 30},
};

const WhyTable why_findings_table = {"findings", WHY_COLUMNS(finding_columns)};

static void free_listed(void *data)
{
    WhyListedFindings *listed = data;
    g_array_unref(listed->rows);
    why_findings_unref(listed->findings);
    if (listed->release_series)
        listed->release_series(listed->series_owner);
    g_free(listed);
}

/* The hitches by the numbers of their frames. */
static GHashTable *index_hitches(const WhyHitches *hitches)
{
    GHashTable *index = g_hash_table_new(g_int_hash, g_int_equal);
    for (size_t i = 0; hitches && i < hitches->list.len; i++)
        g_hash_table_insert(index, &hitches->list.at[i].frame, &hitches->list.at[i]);
    return index;
}

WhyTableRows *why_listed_finding_rows_new(const WhyCapture *capture, WhyListedFindings listed,
                                          bool with_frames)
{
    const WhyFindings *findings = why_findings_ref(listed.findings);
    g_autoptr(GHashTable) hitches = index_hitches(with_frames ? findings->hitches : NULL);
    listed.rows = g_array_new(FALSE, FALSE, sizeof(WhyFindingRow));
    for (unsigned i = 0; i < findings->list->len; i++) {
        WhyFindingRow row = {&g_array_index(findings->list, WhyFinding, i), NULL};
        const GArray *frames = row.finding->frames;
        g_array_append_val(listed.rows, row);
        for (unsigned k = 0; row.finding->kind == WHY_FINDING_HITCH && k < frames->len; k++) {
            row.hitch = g_hash_table_lookup(hitches, &g_array_index(frames, uint32_t, k));
            if (row.hitch)
                g_array_append_val(listed.rows, row);
        }
    }
    return why_table_rows_new(
        (WhyTableRows){&why_findings_table, capture, listed.rows->len, .records = listed.rows->data,
                       .record_size = sizeof(WhyFindingRow),
                       .source = g_memdup2(&listed, sizeof listed), .free_source = free_listed});
}

WhyTableRows *why_finding_rows_new(const WhyCapture *capture, WhyFindings *findings)
{
    return why_listed_finding_rows_new(capture, (WhyListedFindings){.findings = findings}, false);
}

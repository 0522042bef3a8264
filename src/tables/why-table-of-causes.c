/* The tables of `whylate-cli why`: the causes of one frame's length, and the hitches of all frames
 * by their first cause. */
#include "why-tables.h"

#include "why-hitches.h"
#include "why-sched.h"

#include <glib/gi18n-lib.h>

static WhyCell name_cause(const WhyTableRow *row, const WhyBreakdown *breakdown, WhyCauseId cause)
{
    return why_cell_take_text(
        why_names_dup_text(row->capture, &breakdown->names, why_cause_name(cause)));
}

/* One frame's causes. The record is a WhyExplanationLine, and the source its WhyExplanation. */

static WhyCell get_line_name(const WhyTableRow *row)
{
    const WhyExplanation *explanation = row->source;
    return name_cause(row, explanation->breakdown,
                      ((const WhyExplanationLine *)row->record)->cause);
}

static WhyCell get_line_state(const WhyTableRow *row)
{
    const WhyExplanationLine *line = row->record;
    return why_cell_text(why_path_state_get_id(why_cause_state(line->cause)));
}

static WhyCell get_line_extra(const WhyTableRow *row)
{
    const WhyExplanationLine *line = row->record;
    return why_cell_value(line->time - line->typical);
}

/* For a cause that was queued or preempted: the name of what kept the workers or the CPU busy for
 * longest meanwhile. */
static WhyCell get_held_by(const WhyTableRow *row)
{
    const WhyExplanation *explanation = row->source;
    if (row->index >= WHY_DETAILED_LINES || explanation->details[row->index].occupants.len == 0)
        return WHY_NO_CELL;
    const WhySliceId holder = explanation->details[row->index].occupants.at[0].longest;
    return why_cell_id(why_slice_label(row->capture, holder)->key);
}

static const WhyTableColumn cause_columns[] = {
    {"name", NULL, WHY_CELL_TEXT, .get = get_line_name},
    {"state", NULL, WHY_CELL_TEXT, .get = get_line_state},
    {"dur_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyExplanationLine, time)},
    {"typical_ns", NULL, WHY_CELL_DURATION, WHY_MEMBER(WhyExplanationLine, typical)},
    {"extra_ns", NULL, WHY_CELL_CHANGE, .get = get_line_extra},
    {"held_by", NULL, WHY_CELL_TEXT, .get = get_held_by},
};

const WhyTable why_causes_table = {"causes", WHY_COLUMNS(cause_columns)};

/* Hitches. The record is a WhyHitch, for a cause or one of its frames, and the source a
 * WhyHitchSummary. */

static WhyCell get_frame_count(const WhyTableRow *row)
{
    const WhyHitch *hitch = row->record;
    return hitch->is_group ? why_cell_value(hitch->count) : WHY_NO_CELL;
}

static WhyCell get_longest(const WhyTableRow *row)
{
    return why_cell_value(((const WhyHitchSummary *)row->source)->durations[row->index]);
}

static WhyCell get_hitch_name(const WhyTableRow *row)
{
    const WhyHitch *hitch = row->record;
    if (hitch->is_group)
        return name_cause(row, ((const WhyHitchSummary *)row->source)->breakdown, hitch->cause);
    WhyCell cell = why_cell_take_text(g_strdup_printf(_("Frame %u"), hitch->frame));
    cell.indent = 1;
    return cell;
}

static WhyCell get_hitch_state(const WhyTableRow *row)
{
    const WhyHitch *hitch = row->record;
    const WhyPathState state = why_cause_state(hitch->cause);
    if (!hitch->is_group)
        return WHY_NO_CELL;
    return why_cell_text(row->in_window ? why_path_state_get_title(state)
                                        : why_path_state_get_id(state));
}

static const WhyTableColumn hitch_columns[] = {
    {"frames", N_("Frames"), WHY_CELL_COUNT, .get = get_frame_count, .width = 7},
    {NULL, N_("Longest"), WHY_CELL_DURATION, .get = get_longest, .width = 10},
    {"extra_ns", N_("Time Lost"), WHY_CELL_CHANGE, WHY_MEMBER(WhyHitch, extra), .width = 10},
    {"worst_frame", NULL, WHY_CELL_INDEX, WHY_MEMBER(WhyHitch, frame)},
    {"name", N_("First Cause"), WHY_CELL_TEXT, .get = get_hitch_name, .place = 1, .width = 26,
     .expands = true},
    {"state", N_("State"), WHY_CELL_TEXT, .get = get_hitch_state, .place = 2},
};

const WhyTable why_hitches_table = {"hitches", WHY_COLUMNS(hitch_columns)};

static void free_summary(void *data)
{
    WhyHitchSummary *summary = data;
    why_memory_free(summary->memory);
    why_breakdown_unref(summary->breakdown);
    g_free(summary);
}

WhyTableRows *why_hitch_rows_new(const WhyCapture *capture, WhyBreakdown *breakdown,
                                 const WhyFrameSeries *series, WhyTime budget, bool with_frames,
                                 GCancellable *cancellable, GError **error)
{
    WhyHitchSummary *summary = g_new(WhyHitchSummary, 1);
    *summary = (WhyHitchSummary){.memory = why_memory_new(0),
                                 .breakdown = why_breakdown_ref(breakdown),
                                 .threshold = why_hitch_threshold(breakdown, budget),
                                 .frames = series->len};
    WhyHitches hitches = {0};
    if (!why_hitches_find(summary->memory, breakdown, series, budget, &hitches) ||
        !(summary->durations = why_memory_array(summary->memory, WhyTime, hitches.len + 1))) {
        why_memory_explain_failure(summary->memory, cancellable, error);
        free_summary(summary);
        return NULL;
    }
    size_t kept = 0;
    for (size_t i = 0; i < hitches.len; i++) {
        const WhyHitch hitch = hitches.at[i];
        if (!hitch.is_group)
            summary->slow_frames++;
        if (hitch.is_group || with_frames) {
            summary->durations[kept] = why_frame_duration(&series->frames[hitch.frame]);
            hitches.at[kept++] = hitch;
        }
    }
    hitches.len = kept;
    return why_table_rows_new((WhyTableRows){&why_hitches_table, capture, WHY_RECORDS(hitches),
                                             .source = summary, .free_source = free_summary});
}

/* The tables of `whylate-cli why`: the lines of one explanation, and the hitches of all frames by
 * their cause. */
#include "why-tables.h"

#include "why-sched.h"

/* One explanation's lines. The record is a WhyExplanationLine, and the source its WhyExplanation.
 */

static WhyCell get_line_name(const WhyTableRow *row)
{
    const WhyExplanationLine *line = row->record;
    return why_cell_take_text(why_node_name_dup_text(row->capture, line->name));
}

static WhyCell get_line_state(const WhyTableRow *row)
{
    const WhyExplanationLine *line = row->record;
    return why_cell_text(why_path_state_get_id(line->state));
}

static WhyCell get_line_extra(const WhyTableRow *row)
{
    const WhyExplanationLine *line = row->record;
    return why_cell_value(line->time - line->typical);
}

/* For a line that was queued or preempted: the name of what kept the workers or the CPU busy for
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

/* Hitches. The record is a WhyHitchGroup. */

static WhyCell get_hitch_name(const WhyTableRow *row)
{
    const WhyHitchGroup *group = row->record;
    return group->name.key == WHY_NONE
               ? WHY_NO_CELL
               : why_cell_take_text(why_node_name_dup_text(row->capture, group->name));
}

static WhyCell get_hitch_state(const WhyTableRow *row)
{
    return why_cell_text(why_path_state_get_id(((const WhyHitchGroup *)row->record)->state));
}

static const WhyTableColumn hitch_columns[] = {
    {"frames", NULL, WHY_CELL_COUNT, WHY_MEMBER(WhyHitchGroup, count)},
    {"extra_ns", NULL, WHY_CELL_CHANGE, WHY_MEMBER(WhyHitchGroup, extra)},
    {"worst_frame", NULL, WHY_CELL_INDEX, WHY_MEMBER(WhyHitchGroup, worst)},
    {"name", NULL, WHY_CELL_TEXT, .get = get_hitch_name},
    {"state", NULL, WHY_CELL_TEXT, .get = get_hitch_state},
};

const WhyTable why_hitches_table = {"hitches", WHY_COLUMNS(hitch_columns)};

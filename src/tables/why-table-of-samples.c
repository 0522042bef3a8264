/* The table of sampled stacks. The index is the sample's track, the record a WhySample, and the
 * source what list_shown_stacks() gives. No panel shows it. */
#include "why-tables.h"

#include "why-samples.h"

#include <math.h>

/* Six decimal places, as more would only show the rounding of a float. */
#define CPU_PRECISION 1e6
/* More characters than an abridged cell shows. */
#define ABRIDGED_CHARS 100

static const void *find_event(const WhyTableRow *row)
{
    return &row->capture->tracks.at[row->index].samples.event;
}

static WhyCell get_cpu(const WhyTableRow *row)
{
    const WhySample *sample = row->record;
    return why_cell_real(round((double)sample->cpu * CPU_PRECISION) / CPU_PRECISION);
}

static WhyCell get_category(const WhyTableRow *row)
{
    const WhyStackId stack = ((const WhySample *)row->record)->stack;
    return stack == WHY_NONE ? WHY_NO_CELL : why_cell_id(row->capture->stacks.at[stack].category);
}

static WhyCell get_stack(const WhyTableRow *row)
{
    const WhyStack *stacks = row->capture->stacks.at;
    const WhyStackId *shown = row->source;
    const WhyStackId whole = ((const WhySample *)row->record)->stack;
    GPtrArray *names = g_ptr_array_new();
    if (whole == WHY_NONE)
        return why_cell_take_list(names);
    g_ptr_array_set_size(names, (int)stacks[shown[whole]].depth + 1);
    for (WhyStackId stack = shown[whole]; stack != WHY_NONE; stack = stacks[stack].parent)
        names->pdata[stacks[stack].depth] =
            (char *)why_function_name(row->capture, why_stack_function(row->capture, stack));
    return why_cell_take_list(names);
}

static WhyCell get_unit(const WhyTableRow *row)
{
    return why_cell_text(why_weight_unit_get_id(why_weight_unit(find_event(row))));
}

static const WhyTableColumn columns[] = {
    {"track", NULL, WHY_CELL_INDEX, .get = why_table_get_index},
    {"track_name", NULL, WHY_CELL_TRACK, .get = why_table_get_index},
    {"time_ns", NULL, WHY_CELL_TIME, WHY_MEMBER(WhySample, time)},
    {"cpu", NULL, WHY_CELL_REAL, .get = get_cpu},
    {"weight", NULL, WHY_CELL_COUNT, WHY_MEMBER(WhySample, weight)},
    {"category", NULL, WHY_CELL_TEXT, .get = get_category, .zero_is_absent = true},
    {"stack", NULL, WHY_CELL_STACK, .get = get_stack},
    {"unit", NULL, WHY_CELL_TEXT, .get = get_unit},
    {"event", NULL, WHY_CELL_TEXT, WHY_MEMBER(WhySampleEvent, name), .of = find_event,
     .zero_is_absent = true},
};

/* Returns, for each stack, the stack to write in its place. That is the stack itself unless
 * `abridged`. Then it is the shallowest ancestor whose names fill a cell, so that a very deep stack
 * costs no more than what is shown. NULL if memory is refused. */
static WhyStackId *list_shown_stacks(WhyMemory *memory, const WhyCapture *capture, bool abridged)
{
    WhyStackId *shown = why_memory_array(memory, WhyStackId, capture->stacks.len + 1);
    uint32_t *chars = why_memory_array(memory, uint32_t, capture->stacks.len + 1);
    if (!shown || !chars)
        return NULL;
    for (WhyStackId id = 0; id < capture->stacks.len; id++) {
        const WhyStackId parent = capture->stacks.at[id].parent;
        const char *name = why_function_name(capture, why_stack_function(capture, id));
        chars[id] = parent == WHY_NONE ? 0 : chars[parent];
        shown[id] = chars[id] > ABRIDGED_CHARS ? shown[parent] : id;
        if (abridged && shown[id] == id)
            chars[id] += 1 + (uint32_t)g_utf8_strlen(name, ABRIDGED_CHARS);
    }
    return shown;
}

static bool scan_samples(WhyTableScan *scan, GError **error)
{
    const WhyRange range = scan->scope->range;
    g_autoptr(WhyMemory) memory = why_memory_new(0);
    const WhyStackId *shown = list_shown_stacks(memory, scan->capture, scan->abridged);
    if (!shown) {
        why_memory_explain_failure(memory, NULL, error);
        return false;
    }
    for (WhyTrackId track = 0; track < scan->capture->tracks.len; track++) {
        const WhySamples *samples = &scan->capture->tracks.at[track].samples;
        if (!why_scope_has_track(scan->scope, track))
            continue;
        for (uint32_t i = why_samples_from(samples, range.start);
             i < samples->len && samples->at[i].time <= range.end; i++)
            why_table_scan_visit(scan, track, &samples->at[i], shown);
    }
    return true;
}

const WhyTable why_samples_table = {"samples", WHY_COLUMNS(columns), .scan = scan_samples};

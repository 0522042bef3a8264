/* The stack table, and the samples that point into it. */
#include "why-firefox-table.h"

enum { STACK_FRAME, STACK_PREFIX, STACK_PREFIX_OFFSET, STACK_CATEGORY, STACK_COLUMNS };

/* Parents come first, which also rules out cycles. WHY_ABSENT for a root. */
static int64_t find_parent(const WhyTable *table, size_t row)
{
    const int64_t offset = table->cells[STACK_PREFIX_OFFSET];
    int64_t parent = table->cells[STACK_PREFIX];
    if (offset != WHY_ABSENT && offset != 0)
        parent = offset > (int64_t)row ? (int64_t)row : (int64_t)row - offset;
    return why_firefox_has_row(table->reader, parent, row, table->at) ? parent : WHY_ABSENT;
}

bool why_firefox_read_stacks(WhyFirefox *reader, const WhyNode *owner, const WhyIndexes *sources)
{
    static const WhyColumnSpec columns[STACK_COLUMNS] = {
        {"frame", 0}, {"prefix", 0}, {"prefixOffset", 0}, {"category", 0}};
    const WhyNode *node = why_node_get(owner, "stackTable");
    if (!node)
        return true;
    WhyIndexes *stacks = &reader->lookups.stacks;
    WhyFirefoxFrames frames = {0};
    WHY_COLUMN(WhyCategory) categories = {0};
    bool ok = why_firefox_read_frames(reader, owner, sources, &frames);
    WhyTable table;
    why_table_open(&table, reader, node, columns, STACK_COLUMNS);
    for (stacks->len = 0; ok && why_table_next(&table);) {
        const int64_t parent = find_parent(&table, stacks->len);
        WhyStackId stack = parent == WHY_ABSENT ? WHY_NO_STACK : stacks->at[parent];
        WhyCategory category = parent == WHY_ABSENT || !categories.at
                                   ? why_firefox_category(reader, reader->default_category)
                                   : categories.at[parent];
        if (why_firefox_has_row(reader, table.cells[STACK_FRAME], frames.len, table.at)) {
            WhyFirefoxFrame own = frames.at[table.cells[STACK_FRAME]];
            if (table.cells[STACK_CATEGORY] != WHY_ABSENT)
                own.category = table.cells[STACK_CATEGORY];
            if (own.category != WHY_ABSENT)
                category = why_firefox_category(reader, own.category);
            own.frame.category = category.name;
            own.frame.idle = category.idle;
            stack = why_builder_stack(reader->builder, stack, &own.frame);
        }
        ok = stack != WHY_NONE && why_column_push(reader->memory, stacks, stack) &&
             why_column_push(reader->memory, &categories, category);
    }
    why_column_clear(reader->memory, &frames);
    why_column_clear(reader->memory, &categories);
    return ok;
}

/* What one sample's weight is in the table's unit, at WHY_MS_SCALE; 0 if weights are not time. */
static int64_t find_unit_weight(WhyFirefox *reader, const WhyNode *samples)
{
    const WhyJsonText type = why_node_text(&reader->json, samples, "weightType");
    if (why_json_text_is(type, "bytes"))
        return 0;
    return why_json_text_is(type, "tracing-ms") ? reader->interval : WHY_MILLISECOND;
}

static uint32_t count_weight(int64_t weight, int64_t unit)
{
    if (weight == WHY_ABSENT || unit == 0)
        return 1;
    const int64_t count = (weight + unit / 2) / unit;
    return (uint32_t)CLAMP(count, weight > 0, UINT32_MAX);
}

bool why_firefox_read_samples(WhyFirefox *reader, WhyFirefoxThread *thread)
{
    enum { STACK, TIME, TIME_DELTA, WEIGHT, CPU, COLUMNS };
    static const WhyColumnSpec columns[COLUMNS] = {{"stack", 0},
                                                   {"time", WHY_MS_SCALE},
                                                   {"timeDeltas", WHY_MS_SCALE},
                                                   {"weight", WHY_MS_SCALE},
                                                   {"threadCPUDelta", 0}};
    const WhyNode *node = why_node_get(thread->node, "samples");
    const int64_t unit_weight = find_unit_weight(reader, node);
    WhyTable table;
    why_table_open(&table, reader, node, columns, COLUMNS);
    bool described = false;
    for (WhyTime previous = 0; why_table_next(&table);) {
        const int64_t *cells = table.cells;
        WhyTime time = why_table_time(&table, TIME, TIME_DELTA, &previous);
        /* Only the difference of two profiles has these. */
        if (cells[WEIGHT] != WHY_ABSENT && cells[WEIGHT] < 0) {
            why_firefox_report(reader, WHY_PROBLEM_BAD_EVENT, table.at);
            continue;
        }
        if (!why_firefox_place(reader, &time, &thread->extent, table.at))
            continue;
        if (!described && !why_builder_describe_samples(
                              reader->builder, thread->track, reader->interval,
                              table.present[CPU] ? reader->cpu_unit : WHY_CPU_UNMEASURED))
            return false;
        described = true;
        reader->event_count++;
        if (!why_builder_add_sample(reader->builder, thread->track, time,
                                    why_firefox_stack(reader, cells[STACK], table.at),
                                    count_weight(cells[WEIGHT], unit_weight),
                                    cells[CPU] < 0 ? -1 : (double)cells[CPU] * reader->cpu_factor))
            return false;
    }
    return true;
}

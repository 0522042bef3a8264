/* The stack table, and the samples that point into it. */
#include "why-firefox-table.h"

enum { STACK_FRAME, STACK_PREFIX, STACK_PREFIX_OFFSET, STACK_CATEGORY, STACK_COLUMNS };

/* WHY_ABSENT for a root. A parent's row must be an earlier one, which rules out cycles. */
static int64_t find_parent(const WhyFirefoxTable *table, size_t row)
{
    const int64_t offset = table->cells[STACK_PREFIX_OFFSET];
    int64_t parent = table->cells[STACK_PREFIX];
    if (offset != WHY_ABSENT && offset != 0)
        parent = offset > (int64_t)row ? (int64_t)row : (int64_t)row - offset;
    return why_firefox_has_row(table->reader, parent, row, table->at) ? parent : WHY_ABSENT;
}

bool why_firefox_read_stacks(WhyFirefox *reader, const WhyOutlineNode *owner,
                             const WhyIndexes *sources)
{
    static const WhyFirefoxColumn columns[STACK_COLUMNS] = {
        {"frame", 0}, {"prefix", 0}, {"prefixOffset", 0}, {"category", 0}};
    const WhyOutlineNode *node = why_outline_get(owner, "stackTable");
    if (!node)
        return true;
    WhyIndexes *stacks = &reader->lookups.stacks;
    WhyFirefoxFrames frames = {0};
    WHY_COLUMN(WhyCategory) categories = {0};
    bool ok = why_firefox_read_frames(reader, owner, sources, &frames);
    WhyFirefoxTable table;
    why_firefox_open_table(&table, reader, node, columns, STACK_COLUMNS);
    for (stacks->len = 0; ok && why_firefox_next_row(&table);) {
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

/* What the weights measure, or NULL if they count samples. */
static const char *find_event(WhyFirefox *reader, const WhyOutlineNode *samples)
{
    const WhyJsonText type = why_outline_text(&reader->json, samples, "weightType");
    return why_json_text_is(type, "bytes")        ? WHY_EVENT_BYTES
           : why_json_text_is(type, "tracing-ms") ? WHY_EVENT_TIME
                                                  : NULL;
}

/* `weight` is at WHY_MS_SCALE, which makes nanoseconds of milliseconds. */
static uint64_t convert_weight(int64_t weight, WhyWeightUnit unit)
{
    if (weight == WHY_ABSENT)
        weight = WHY_MILLISECOND;
    if (unit == WHY_WEIGHT_NANOSECONDS)
        return weight;
    return MAX((weight + WHY_MILLISECOND / 2) / WHY_MILLISECOND, weight > 0);
}

bool why_firefox_read_samples(WhyFirefox *reader, WhyFirefoxThread *thread)
{
    enum { STACK, TIME, TIME_DELTA, WEIGHT, CPU, COLUMNS };
    static const WhyFirefoxColumn columns[COLUMNS] = {{"stack", 0},
                                                      {"time", WHY_MS_SCALE},
                                                      {"timeDeltas", WHY_MS_SCALE},
                                                      {"weight", WHY_MS_SCALE},
                                                      {"threadCPUDelta", 0}};
    const WhyOutlineNode *node = why_outline_get(thread->node, "samples");
    const char *event = find_event(reader, node);
    const WhyWeightUnit unit = event ? why_unit_of_event(event) : WHY_WEIGHT_SAMPLES;
    WhyFirefoxTable table;
    why_firefox_open_table(&table, reader, node, columns, COLUMNS);
    WhyTrackId track = WHY_NONE;
    for (WhyTime previous = 0; why_firefox_next_row(&table);) {
        const int64_t *cells = table.cells;
        WhyTime time = why_firefox_row_time(&table, TIME, TIME_DELTA, &previous);
        /* Only a comparison of two profiles has negative weights. */
        if (cells[WEIGHT] != WHY_ABSENT && cells[WEIGHT] < 0) {
            why_firefox_report(reader, WHY_PROBLEM_BAD_EVENT, table.at);
            continue;
        }
        if (!why_firefox_cover(reader, &time, &thread->extent, table.at))
            continue;
        if (track == WHY_NONE) {
            track = why_builder_sampled_event(
                reader->builder, thread->track,
                event ? why_builder_intern(reader->builder, event) : WHY_STR_EMPTY, unit);
            if (!why_builder_describe_samples(reader->builder, track, reader->interval,
                                              table.present[CPU] ? reader->cpu_unit
                                                                 : WHY_CPU_UNMEASURED))
                return false;
        }
        reader->event_count++;
        if (!why_builder_add_sample(reader->builder, track, time,
                                    why_firefox_stack(reader, cells[STACK], table.at),
                                    convert_weight(cells[WEIGHT], unit),
                                    cells[CPU] < 0 ? -1 : (double)cells[CPU] * reader->cpu_factor))
            return false;
    }
    return true;
}

/* A thread's samples, which point into its stack table. */
#include "why-firefox-table.h"

/* `weight` is the file's number times 1,000,000, which is nanoseconds if the file has milliseconds.
 * Other units are scaled back and rounded, and a positive weight stays at least 1. */
static uint64_t convert_weight(int64_t weight, WhyWeightUnit unit)
{
    if (weight == WHY_ABSENT)
        weight = WHY_MILLISECOND;
    if (unit == WHY_WEIGHT_NANOSECONDS)
        return weight;
    return MAX((weight + WHY_MILLISECOND / 2) / WHY_MILLISECOND, weight > 0 ? 1 : 0);
}

bool why_firefox_read_samples(WhyFirefox *reader, const WhyOutlineNode *node)
{
    enum { STACK, TIME, TIME_DELTA, WEIGHT, CPU, COLUMNS };
    static const WhyFirefoxColumn columns[COLUMNS] = {{"stack", 0},
                                                      {"time", WHY_MS_SCALE},
                                                      {"timeDeltas", WHY_MS_SCALE},
                                                      {"weight", WHY_MS_SCALE},
                                                      {"threadCPUDelta", 0}};
    const WhyJsonText type = why_outline_text(&reader->json, node, "weightType");
    /* What the weights measure, or NULL if they count samples. */
    const char *event = why_json_text_is(type, "bytes")        ? WHY_EVENT_BYTES
                        : why_json_text_is(type, "tracing-ms") ? WHY_EVENT_TIME
                                                               : NULL;
    const WhyWeightUnit unit = event ? why_unit_of_event(event) : WHY_WEIGHT_SAMPLES;
    WhyFirefoxTable table = why_firefox_open_table(reader, node, columns, COLUMNS);
    WhyTrackId track = WHY_NONE;
    for (WhyTime previous = 0; why_firefox_next_row(&table);) {
        const int64_t *cells = table.cells;
        WhyTime time = why_firefox_row_time(&table, TIME, TIME_DELTA, &previous);
        /* Only a comparison of two profiles has negative weights. */
        if (cells[WEIGHT] != WHY_ABSENT && cells[WEIGHT] < 0) {
            why_firefox_report(reader, WHY_PROBLEM_BAD_EVENT, table.at);
            continue;
        }
        if (!why_firefox_cover(reader, &time, table.at))
            continue;
        if (track == WHY_NONE) {
            track = why_builder_sampled_event(
                reader->builder, reader->thread,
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

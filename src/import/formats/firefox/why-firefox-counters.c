/* Reads counters. A row of the file holds the change since the previous row. The changes are summed
 * into a level, as for memory, or divided by time into a rate, as for bandwidth. */
#include "why-firefox-table.h"

#include <glib/gi18n-lib.h>

/* Counts keep three decimals. */
#define COUNT_SCALE 3
#define COUNT_UNIT 1e-3
#define JOULES_PER_PICOWATT_HOUR 3.6e-9

typedef struct {
    /* What a count per second is multiplied by; 0 for a counter that is summed. */
    double rate_factor;
    WhyUnit unit;
    /* Shown after the counter's name, and not yet translated. It may be NULL. */
    const char *unit_text;
} CounterStyle;

static CounterStyle find_style(WhyFirefox *reader, const WhyOutlineNode *counter)
{
    WhyJson *json = &reader->json;
    const WhyJsonText category = why_outline_text(json, counter, "category");
    if (why_json_text_is(category, "Memory"))
        return (CounterStyle){0, WHY_UNIT_BYTES, NULL};
    if (why_json_text_is(category, "Bandwidth"))
        return (CounterStyle){1, WHY_UNIT_BYTES, N_("per second")};
    if (why_json_text_is(category, "power"))
        return (CounterStyle){JOULES_PER_PICOWATT_HOUR, WHY_UNIT_PLAIN, N_("watts")};
    if (why_json_text_is(category, "CPU") && reader->cpu_unit == WHY_CPU_NANOSECONDS)
        return (CounterStyle){reader->cpu_factor / WHY_SECOND, WHY_UNIT_PLAIN, N_("cores")};

    const WhyOutlineNode *display = why_outline_get(counter, "display");
    const WhyUnit unit = why_json_text_is(why_outline_text(json, display, "unit"), "bytes")
                             ? WHY_UNIT_BYTES
                             : WHY_UNIT_PLAIN;
    return why_json_text_is(why_outline_text(json, display, "graphType"), "line-accumulated")
               ? (CounterStyle){0, unit, NULL}
               : (CounterStyle){1, unit, N_("per second")};
}

static WhyStr make_name(WhyStrings *strings, WhyStr name, const char *unit_text, uint32_t number)
{
    if (unit_text)
        name =
            why_strings_add_printf(strings, "%s (%s)", why_strings_get(strings, name), unit_text);
    return name != WHY_NONE && number > 1
               ? why_strings_add_printf(strings, "%s #%u", why_strings_get(strings, name), number)
               : name;
}

static WhyTrackId add_track(WhyFirefox *reader, WhyStr name, const CounterStyle *style,
                            WhyGroupId process)
{
    WhyBuilder *builder = reader->builder;
    const char *unit = style->unit_text;
    const WhyStr first = make_name(reader->strings, name, unit, 1);
    const uint32_t seen =
        why_map_count(reader->memory, &reader->counter_names, why_pair(process, first));
    if (seen == 0 || first == WHY_NONE)
        return WHY_NONE;
    const WhyOwnName own = {
        make_name(reader->strings, name, unit, seen),
        make_name(reader->strings, name, unit ? why_builder_translate(builder, unit) : NULL, seen)};
    const WhyTrackId track =
        why_builder_show_as(builder, why_builder_counter(builder, process, own.english), own);
    if (track != WHY_NONE)
        why_builder_set_counter_unit(reader->builder, track, style->unit);
    return track;
}

static bool read_samples(WhyFirefox *reader, const WhyOutlineNode *owner, const CounterStyle *style,
                         WhyTrackId track)
{
    enum { TIME, TIME_DELTA, COUNT, COLUMNS };
    static const WhyFirefoxColumn columns[COLUMNS] = {
        {"time", WHY_MS_SCALE}, {"timeDeltas", WHY_MS_SCALE}, {"count", COUNT_SCALE}};
    WhyFirefoxTable table =
        why_firefox_open_table(reader, why_outline_get(owner, "samples"), columns, COLUMNS);
    WhyTime previous_time = WHY_ABSENT;
    double value = 0;
    bool ok = track != WHY_NONE;
    for (WhyTime sum = 0; ok && why_firefox_next_row(&table);) {
        WhyTime time = why_firefox_row_time(&table, TIME, TIME_DELTA, &sum);
        if (table.cells[COUNT] == WHY_ABSENT) {
            why_firefox_report(reader, WHY_PROBLEM_BAD_COUNTER_VALUE, table.at);
            continue;
        }
        if (!why_firefox_cover(reader, &time, table.at))
            continue;
        const double count = (double)table.cells[COUNT] * COUNT_UNIT;
        reader->event_count++;
        if (style->rate_factor == 0) {
            value += count;
            ok = why_builder_add_counter_sample(reader->builder, track, time, value);
            continue;
        }
        /* A count covers the time before its row, so the rate is stored at the previous row's
         * time. */
        if (previous_time != WHY_ABSENT) {
            if (time > previous_time)
                value = count * style->rate_factor * WHY_SECOND / (double)(time - previous_time);
            ok = why_builder_add_counter_sample(reader->builder, track, previous_time, value);
        }
        previous_time = time;
    }
    return ok && (previous_time == WHY_ABSENT ||
                  why_builder_add_counter_sample(reader->builder, track, previous_time, value));
}

bool why_firefox_read_counter(WhyFirefox *reader, const WhyOutlineNode *counter, WhyGroupId process)
{
    const CounterStyle style = find_style(reader, counter);
    const WhyStr name = why_outline_string(&reader->json, counter, "name");
    /* Older versions put the samples in a group, or in a list of groups. */
    const WhyOutlineNode *groups = why_outline_get(counter, "sample_groups");
    groups = groups ? groups : why_outline_get(counter, "sampleGroups");
    if (!why_outline_is(groups, '['))
        return read_samples(reader, groups ? groups : counter, &style,
                            add_track(reader, name, &style, process));
    WHY_EACH_CHILD (group, groups)
        if (!read_samples(reader, group, &style, add_track(reader, name, &style, process)))
            return false;
    return true;
}

/* Several files on one timeline: their clocks, and the labels that tell them apart.
 *
 * A source's base is the Unix time at its clock's zero. A source that states none is placed by way
 * of a bridge, a source that states both its base and a reading of the monotonic clock:
 *
 *     source's clock  -->  monotonic clock  -->  bridge's clock  -->  Unix time
 *
 * The capture's clock is the first source's, with the user's offset. Bases do not depend on the
 * order of the files, and so neither do the distances between their events. */
#include "why-sources.h"

#include "why-inputs.h"
#include "why-staging.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

static bool is_empty(WhyRange extent)
{
    return extent.start > extent.end;
}

static WhySource *current_source(const WhyBuilder *builder)
{
    return &builder->capture->sources.at[builder->sources.len - 1];
}

static WhyTime subtract(WhyTime a, WhyTime b)
{
    return why_time_add_saturating(a, -b);
}

static WhyTime distance(WhyTime a, WhyTime b)
{
    return a > b ? subtract(a, b) : subtract(b, a);
}

/* The monotonic time at a source's zero. A source that states none is taken to be on that clock. */
static WhyTime monotonic_zero(const WhyBuilder *builder, size_t source)
{
    const WhyStagedSource *staged = &builder->sources.at[source];
    return subtract(staged->monotonic_reading, staged->own_reading);
}

/* Where a source ends, on its own clock. Sources are compared by their ends, because stray events
 * at time 0 spoil the starts. */
static WhyTime own_end(const WhyBuilder *builder, size_t index)
{
    const WhySource *source = &builder->capture->sources.at[index];
    const WhyRange extent = source == current_source(builder)
                                ? why_range_span_both(source->extent, builder->extent)
                                : source->extent;
    return is_empty(extent) ? builder->sources.at[index].own_reading
                            : subtract(extent.end, source->offset);
}

static WhyTime monotonic_end(const WhyBuilder *builder, size_t source)
{
    return why_time_add_saturating(own_end(builder, source), monotonic_zero(builder, source));
}

/* Where a source would end with that base: in Unix time, and with the user's offset. */
static WhyTime end_with_base(const WhyBuilder *builder, size_t source, WhyTime base)
{
    return why_time_add_saturating(why_time_add_saturating(own_end(builder, source), base),
                                   builder->capture->sources.at[source].given_offset);
}

static WhyTime base_by_bridge(const WhyBuilder *builder, size_t source, size_t bridge)
{
    return why_time_add_saturating(
        builder->capture->sources.at[bridge].clock_base,
        subtract(monotonic_zero(builder, source), monotonic_zero(builder, bridge)));
}

/* The bridge whose end is nearest to the source's on the monotonic clock, or WHY_NONE. There can be
 * bridges from different boots, and that clock starts again at each boot. */
static uint32_t find_bridge(const WhyBuilder *builder, size_t source)
{
    uint32_t best = WHY_NONE;
    WhyTime least = 0;
    for (uint32_t i = 0; i < builder->sources.len; i++) {
        if (!builder->sources.at[i].states_monotonic ||
            builder->capture->sources.at[i].clock_base == WHY_TIME_NONE)
            continue;
        const WhyTime apart = distance(monotonic_end(builder, i), monotonic_end(builder, source));
        if (best == WHY_NONE || apart < least ||
            (apart == least &&
             base_by_bridge(builder, source, i) < base_by_bridge(builder, source, best))) {
            best = i;
            least = apart;
        }
    }
    return best;
}

/* The Unix time at a source's zero. A source that states no base is either on the monotonic clock,
 * or already on Unix time, perhaps by the user's offset. Those two readings are decades apart, and
 * the right reading is the one that puts the source nearer to the bridge. */
static WhyTime base_of(const WhyBuilder *builder, size_t source)
{
    const WhySource *sources = builder->capture->sources.at;
    if (sources[source].clock_base != WHY_TIME_NONE)
        return sources[source].clock_base;
    const uint32_t bridge = find_bridge(builder, source);
    if (bridge == WHY_NONE)
        return monotonic_zero(builder, source);
    const WhyTime base = base_by_bridge(builder, source, bridge);
    const WhyTime goal = end_with_base(builder, bridge, sources[bridge].clock_base);
    return distance(end_with_base(builder, source, base), goal) <=
                   distance(end_with_base(builder, source, 0), goal)
               ? base
               : 0;
}

static WhyTime base_from_first(const WhyBuilder *builder, size_t source)
{
    return subtract(base_of(builder, source), base_of(builder, 0));
}

static WhyTime offset_with(const WhySource *source, WhyTime from_first)
{
    const WhyTime offset = why_time_add_saturating(source->given_offset, from_first);
    return CLAMP(offset, -WHY_TIME_LIMIT, WHY_TIME_LIMIT);
}

static WhyTime correct_offset(const WhyBuilder *builder, size_t source)
{
    return offset_with(&builder->capture->sources.at[source], base_from_first(builder, source));
}

/* The base to assume, relative to the first source's, until the current source states its own. If
 * the first file stated its base only after its events, another file of that format will too. Such
 * files are mostly the ranks of one job, which share a base, so the guess is 0. */
static WhyTime expect_base(const WhyBuilder *builder)
{
    const WhySource *first = builder->capture->sources.at;
    const size_t source = builder->sources.len - 1;
    if (builder->known_bases && source < builder->known_bases->len)
        return g_array_index(builder->known_bases, WhyTime, source);
    const bool alike = strcmp(first->format, current_source(builder)->format) == 0;
    return alike && builder->sources.at[0].base_came_late ? 0 : base_from_first(builder, source);
}

/* Hands the builder's extent over to the source that was being read. */
static void close_source(WhyBuilder *builder)
{
    if (builder->sources.len > 0)
        current_source(builder)->extent =
            why_range_span_both(current_source(builder)->extent, builder->extent);
    builder->extent = WHY_NO_EXTENT;
}

bool why_builder_begin_input(WhyBuilder *builder, uint32_t input, const char *name_in_report)
{
    WhyCapture *capture = builder->capture;
    builder->input = input;
    if (!capture->strings || !name_in_report)
        return capture->strings != NULL;
    capture->report.file =
        why_capture_text(capture, why_strings_add_text(capture->strings, name_in_report));
    return capture->report.file != NULL;
}

bool why_builder_begin_source(WhyBuilder *builder, const char *name, const char *format,
                              WhyTime offset, WhyFrameFinder find_frames)
{
    WhyCapture *capture = builder->capture;
    if (!capture->strings)
        return false;
    close_source(builder);
    const WhySource source = {.name = why_strings_add_text(capture->strings, name),
                              .format = format,
                              .input = builder->input,
                              .rank = WHY_NONE,
                              .clock_base = WHY_TIME_NONE,
                              .given_offset = offset,
                              .extent = WHY_NO_EXTENT};

    builder->root_space = why_map_number(builder->staging, &builder->spaces,
                                         why_pair(WHY_NONE, (uint32_t)capture->sources.len));
    if (source.name == WHY_NONE || builder->root_space == WHY_NONE ||
        !why_column_push(builder->memory, &capture->sources, source) ||
        !why_column_push(builder->staging, &builder->sources,
                         (WhyStagedSource){.find_frames = find_frames}))
        return false;
    builder->offset = current_source(builder)->offset =
        offset_with(current_source(builder), expect_base(builder));
    return true;
}

void why_builder_drop_source(WhyBuilder *builder)
{
    builder->sources.len--;
    builder->capture->sources.len--;
    builder->extent = WHY_NO_EXTENT;
}

/* Moves the source to where its clock now puts it, unless it has staged events already. */
static void move_current_source(WhyBuilder *builder)
{
    const size_t source = builder->sources.len - 1;
    if (is_empty(builder->extent) && !builder->known_bases)
        builder->offset = current_source(builder)->offset = correct_offset(builder, source);
    else
        builder->sources.at[source].base_came_late = true;
}

void why_builder_set_clock_base(WhyBuilder *builder, WhyTime unix_time)
{
    current_source(builder)->clock_base = unix_time;
    move_current_source(builder);
}

void why_builder_set_monotonic_time(WhyBuilder *builder, WhyTime time, WhyTime monotonic)
{
    WhyStagedSource *staged = why_builder_current_source(builder);
    staged->states_monotonic = true;
    staged->own_reading = time;
    staged->monotonic_reading = monotonic;
    move_current_source(builder);
}

WhyTime why_builder_get_offset(const WhyBuilder *builder)
{
    return builder->offset;
}

void why_builder_trust_clock(WhyBuilder *builder)
{
    why_builder_current_source(builder)->clusters.trusted = true;
}

void why_builder_set_format(WhyBuilder *builder, const char *format)
{
    current_source(builder)->format = format;
}

void why_builder_set_parents_come_last(WhyBuilder *builder)
{
    why_builder_current_source(builder)->parents_come_last = true;
}

void why_builder_set_one_buffer(WhyBuilder *builder)
{
    why_builder_current_source(builder)->has_one_buffer = true;
}

void why_builder_set_host(WhyBuilder *builder, WhyStr name)
{
    current_source(builder)->host = name;
}

void why_builder_set_rank(WhyBuilder *builder, uint32_t rank)
{
    current_source(builder)->rank = rank;
}

GArray *why_builder_dup_missed_bases(const WhyBuilder *builder)
{
    const WhyCapture *capture = builder->capture;
    g_autoptr(GArray) bases = g_array_new(FALSE, FALSE, sizeof(WhyTime));
    bool missed = false;
    for (size_t i = 0; i < capture->sources.len; i++) {
        const WhyTime base = base_from_first(builder, i);
        g_array_append_val(bases, base);
        missed |= capture->sources.at[i].offset != offset_with(&capture->sources.at[i], base);
    }
    return missed ? g_steal_pointer(&bases) : NULL;
}

void why_builder_set_known_bases(WhyBuilder *builder, const GArray *bases)
{
    builder->known_bases = bases;
}

typedef enum { BY_RANK, BY_FILE_NAME, BY_PATH, BY_NUMBER } SourceNaming;

/* NULL if the source cannot be named that way. Labels are not translated, as scripts pass them
 * back. */
static char *dup_label(const WhyCapture *capture, const WhySource *source, SourceNaming naming)
{
    const char *path = why_capture_text(capture, source->name);
    if (naming == BY_RANK)
        return source->rank == WHY_NONE ? NULL : g_strdup_printf("rank %" PRIu32, source->rank);
    g_autofree char *file_name = g_path_get_basename(path);
    if (naming == BY_NUMBER)
        return g_strdup_printf("%s #%" PRIu32, file_name, source->input + 1);
    return g_strdup(naming == BY_PATH ? path : file_name);
}

/* Finds the first naming that gives the source a label that no other file has. */
static WhyStr choose_label(WhyBuilder *builder, const WhySource *source)
{
    const WhyCapture *capture = builder->capture;
    for (SourceNaming naming = BY_RANK;; naming++) {
        g_autofree char *label = dup_label(capture, source, naming);
        bool is_unique = label != NULL;
        for (size_t i = 0; is_unique && naming < BY_NUMBER && i < capture->sources.len; i++) {
            g_autofree char *other = dup_label(capture, &capture->sources.at[i], naming);
            is_unique =
                capture->sources.at[i].input == source->input || g_strcmp0(label, other) != 0;
        }
        if (is_unique)
            return why_builder_printf(builder, "%s", label);
    }
}

static void advise_offset(WhyBuilder *builder, WhyProblem problem, const WhySource *source,
                          WhyTime offset)
{
    g_autofree char *advice =
        g_strdup_printf(problem == WHY_PROBLEM_APART ? _("an offset of %s lines up the starts")
                                                     : _("an offset of %s makes up for it"),
                        why_time_typed(offset).text);
    why_builder_report_in_source(builder, problem,
                                 (uint32_t)(source - builder->capture->sources.at), advice);
}

/* Reports the files that no chain of overlaps ties to the first. */
static void report_apart(WhyBuilder *builder)
{
    const WhyCapture *capture = builder->capture;
    WhyRange connected = why_input_extent(capture, 0);
    const uint32_t count = why_capture_count_inputs(capture);
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < capture->sources.len; i++) {
            const WhyRange extent = capture->sources.at[i].extent;
            if (why_extents_meet(connected, extent) &&
                (extent.start < connected.start || extent.end > connected.end)) {
                connected = why_range_span_both(connected, extent);
                grew = true;
            }
        }
    }
    for (uint32_t input = 1; input < count && !is_empty(connected); input++) {
        const WhyRange extent = why_input_extent(capture, input);
        if (!is_empty(extent) && !why_extents_meet(connected, extent))
            advise_offset(builder, WHY_PROBLEM_APART, why_input_source(capture, input),
                          why_input_offset_to_line_up(capture, input));
    }
}

void why_builder_close_sources(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    close_source(builder);
    capture->report.file = NULL;
    const bool are_several = why_capture_count_inputs(capture) > 1;
    for (size_t i = 0; are_several && i < capture->sources.len; i++) {
        WhySource *source = &capture->sources.at[i];
        source->label = choose_label(builder, source);
        const WhyTime correct = correct_offset(builder, i);
        if (source->offset != correct)
            advise_offset(
                builder, WHY_PROBLEM_LATE_BASE, source,
                why_time_add_saturating(source->given_offset, subtract(correct, source->offset)));
    }
    if (are_several)
        report_apart(builder);
    for (size_t i = 0; i < capture->sources.len; i++)
        builder->extent = why_range_span_both(builder->extent, capture->sources.at[i].extent);
    if (!is_empty(builder->extent)) {
        capture->origin = builder->extent.start;
        capture->duration = builder->extent.end - builder->extent.start;
    }
}

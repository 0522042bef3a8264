/* Several files on one timeline: their clocks, and the names that tell them apart.
 *
 * The capture's clock is the first source's, with the user's offset. A source that states no base
 * counts as having a base of 0, so distances do not depend on the order of the files. */
#include "why-sources.h"

#include "why-builder-private.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#define NO_EXTENT ((WhyRange){INT64_MAX, INT64_MIN})

static bool is_empty(WhyRange extent)
{
    return extent.start > extent.end;
}

static WhyRange span_both(WhyRange a, WhyRange b)
{
    return (WhyRange){MIN(a.start, b.start), MAX(a.end, b.end)};
}

static WhySource *current_source(const WhyBuilder *builder)
{
    return &builder->capture->sources.at[builder->sources.len - 1];
}

static WhyTime base_of(const WhySource *source)
{
    return source->clock_base == WHY_TIME_NONE ? 0 : source->clock_base;
}

static WhyTime offset_with_base(const WhyCapture *capture, const WhySource *source, WhyTime base)
{
    const WhyTime ahead = source == capture->sources.at ? 0 : base - base_of(capture->sources.at);
    const WhyTime offset = why_time_add_saturating(source->given_offset, ahead);
    return CLAMP(offset, -WHY_TIME_LIMIT, WHY_TIME_LIMIT);
}

static WhyTime right_offset(const WhyCapture *capture, const WhySource *source)
{
    return offset_with_base(capture, source, base_of(source));
}

/* What to go by until the current source states its base. Where the first file states it after its
 * events, another of its kind will too, and ranks mostly share theirs. */
static WhyTime expect_base(const WhyBuilder *builder)
{
    const WhySource *first = builder->capture->sources.at;
    const size_t source = builder->sources.len - 1;
    if (builder->known_bases && source < builder->known_bases->len)
        return g_array_index(builder->known_bases, WhyTime, source);
    const bool alike = strcmp(first->format, current_source(builder)->format) == 0;
    return alike && builder->sources.at[0].base_came_late ? base_of(first) : 0;
}

/* While a source is read, the builder's extent is that source's alone. */
static void close_source(WhyBuilder *builder)
{
    if (builder->sources.len > 0)
        current_source(builder)->extent =
            span_both(current_source(builder)->extent, builder->extent);
    builder->extent = NO_EXTENT;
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
                              .extent = NO_EXTENT};
    why_builder_forget_task_ids(builder);
    builder->root_space = why_map_number(builder->memory, &builder->spaces,
                                         why_pair(WHY_NONE, (uint32_t)capture->sources.len));
    if (source.name == WHY_NONE || builder->root_space == WHY_NONE ||
        !why_column_push(builder->memory, &capture->sources, source) ||
        !why_column_push(builder->memory, &builder->sources,
                         (WhyStagedSource){.find_frames = find_frames}))
        return false;
    builder->offset = current_source(builder)->offset =
        offset_with_base(capture, current_source(builder), expect_base(builder));
    return true;
}

void why_builder_drop_source(WhyBuilder *builder)
{
    builder->sources.len--;
    builder->capture->sources.len--;
    builder->extent = NO_EXTENT;
}

void why_builder_set_clock_base(WhyBuilder *builder, WhyTime unix_time)
{
    WhySource *source = current_source(builder);
    source->clock_base = unix_time;
    if (is_empty(builder->extent) && !builder->known_bases)
        builder->offset = source->offset = right_offset(builder->capture, source);
    else
        builder->sources.at[builder->sources.len - 1].base_came_late = true;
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
        const WhySource *source = &capture->sources.at[i];
        const WhyTime base = base_of(source);
        g_array_append_val(bases, base);
        missed |= source->offset != right_offset(capture, source);
    }
    return missed ? g_steal_pointer(&bases) : NULL;
}

void why_builder_set_known_bases(WhyBuilder *builder, const GArray *bases)
{
    builder->known_bases = bases;
}

typedef enum { BY_RANK, BY_FILE_NAME, BY_PATH, BY_NUMBER } Naming;

/* NULL if the source cannot be named that way. Scripts pass these on, so none is translated. */
static char *dup_label(const WhyCapture *capture, const WhySource *source, Naming naming)
{
    const char *path = why_capture_text(capture, source->name);
    g_autofree char *file_name = g_path_get_basename(path);
    switch (naming) {
    case BY_RANK:
        return source->rank == WHY_NONE ? NULL : g_strdup_printf("rank %" PRIu32, source->rank);
    case BY_FILE_NAME:
        return g_steal_pointer(&file_name);
    case BY_PATH:
        return g_strdup(path);
    default:
        return g_strdup_printf("%s #%" PRIu32, file_name, source->input + 1);
    }
}

static bool is_shared(const WhyCapture *capture, const WhySource *source, Naming naming,
                      const char *label)
{
    for (size_t i = 0; i < capture->sources.len; i++) {
        g_autofree char *other = dup_label(capture, &capture->sources.at[i], naming);
        if (capture->sources.at[i].input != source->input && g_strcmp0(label, other) == 0)
            return true;
    }
    return false;
}

static bool label_source(WhyCapture *capture, WhySource *source)
{
    for (Naming naming = BY_RANK;; naming++) {
        g_autofree char *label = dup_label(capture, source, naming);
        if (!label || (naming < BY_NUMBER && is_shared(capture, source, naming, label)))
            continue;
        source->label = why_strings_add_text(capture->strings, label);
        return source->label != WHY_NONE;
    }
}

static void advise_offset(WhyCapture *capture, WhyProblem problem, const WhySource *source,
                          WhyTime offset)
{
    g_autofree char *advice =
        g_strdup_printf(problem == WHY_PROBLEM_APART ? _("an offset of %s lines up the starts")
                                                     : _("an offset of %s makes up for it"),
                        why_time_typed(offset).text);
    capture->report.file = why_capture_text(capture, source->name);
    why_report_add(&capture->report, problem, 1, advice);
    capture->report.file = NULL;
}

/* Reports the files that no chain of overlaps ties to the first. */
static void report_apart(WhyCapture *capture)
{
    WhyRange tied = why_input_extent(capture, 0);
    const uint32_t count = why_capture_count_inputs(capture);
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < capture->sources.len; i++) {
            const WhyRange extent = capture->sources.at[i].extent;
            if (why_extents_meet(tied, extent) &&
                (extent.start < tied.start || extent.end > tied.end)) {
                tied = span_both(tied, extent);
                grew = true;
            }
        }
    }
    for (uint32_t input = 1; input < count && !is_empty(tied); input++) {
        const WhyRange extent = why_input_extent(capture, input);
        if (!is_empty(extent) && !why_extents_meet(tied, extent))
            advise_offset(capture, WHY_PROBLEM_APART, why_input_source(capture, input),
                          why_input_offset_to_line_up(capture, input));
    }
}

bool why_sources_settle(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    close_source(builder);
    capture->report.file = NULL;
    for (size_t i = 0; i < capture->sources.len; i++)
        builder->extent = span_both(builder->extent, capture->sources.at[i].extent);
    if (why_capture_count_inputs(capture) < 2)
        return true;
    for (size_t i = 0; i < capture->sources.len; i++) {
        WhySource *source = &capture->sources.at[i];
        if (!label_source(capture, source))
            return false;
        const WhyTime right = right_offset(capture, source);
        if (source->offset != right)
            advise_offset(capture, WHY_PROBLEM_LATE_BASE, source,
                          why_time_add_saturating(source->given_offset,
                                                  why_time_add_saturating(right, -source->offset)));
    }
    report_apart(capture);
    return true;
}

static inline const WhySource *source_of_series(const WhyCapture *capture,
                                                const WhyFrameSeries *series)
{
    return &capture->sources.at[why_track_source(capture, series->frames[0].subject)];
}

static inline bool of_earlier_file(const WhyFrameSeries *a, const WhyFrameSeries *b,
                                   const void *capture)
{
    return source_of_series(capture, a)->input < source_of_series(capture, b)->input;
}

WHY_DEFINE_SORT(sort_series, WhyFrameSeries, of_earlier_file)

bool why_sources_name_series(WhyBuilder *builder)
{
    WhyCapture *capture = builder->capture;
    WhyFrameSeries *all = capture->frame_series.at;
    const size_t len = capture->frame_series.len;
    if (!sort_series(builder->memory, all, len, capture))
        return false;
    /* As long as one file has all the frames, their names stay what scripts know. */
    if (len == 0 || !of_earlier_file(&all[0], &all[len - 1], capture))
        return true;
    for (size_t i = 0; i < len; i++) {
        const char *label = why_capture_text(capture, source_of_series(capture, &all[i])->label);
        all[i].name = why_capture_text(
            capture, why_strings_add_printf(capture->strings, "%s (%s)", all[i].name, label));
        if (!all[i].name)
            return false;
    }
    return true;
}

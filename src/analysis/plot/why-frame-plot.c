/* Measures a name or a counter in each frame, for why-frame-plot.h. Frames may overlap, so neither
 * is done by visiting what lies in each frame. */
#include "why-frame-plot.h"

#include "why-sampled-time.h"
#include "why-samples.h"
#include "why-sort.h"

#include <math.h>

/* Times in order, with the sums of those before each. Sums may wrap, as only differences count. */
typedef struct {
    WhyTimes times;
    uint64_t *sums;
} Edges;

/* Ranges that may overlap, by their starts and their ends. */
typedef struct {
    Edges starts;
    Edges ends;
} Cover;

static bool sum_edges(WhyMemory *memory, Edges *edges)
{
    edges->sums = why_memory_array(memory, uint64_t, edges->times.len + 1);
    if (!edges->sums || !why_sort_times(memory, edges->times.at, edges->times.len))
        return false;
    for (size_t i = 0; i < edges->times.len; i++)
        edges->sums[i + 1] = edges->sums[i] + (uint64_t)edges->times.at[i];
    return true;
}

static bool close_cover(WhyMemory *memory, Cover *cover)
{
    return sum_edges(memory, &cover->starts) && sum_edges(memory, &cover->ends);
}

/* The sum of the times since each edge before `time`. */
static uint64_t sum_since(const Edges *edges, WhyTime time)
{
    const uint32_t count = WHY_BISECT(i, 0, (uint32_t)edges->times.len, edges->times.at[i] >= time);
    return count * (uint64_t)time - edges->sums[count];
}

static double measure_cover(const Cover *cover, WhyRange window)
{
    return (double)(sum_since(&cover->starts, window.end) - sum_since(&cover->ends, window.end) -
                    sum_since(&cover->starts, window.start) +
                    sum_since(&cover->ends, window.start));
}

typedef struct {
    WhyMemory *memory;
    /* For each label, whether it has the name, and for each stack, whether it has it anywhere. */
    bool *labels;
    bool *stacks;
    /* Of the track that is being added. */
    WhyRanges ranges;
} Wanted;

static bool find_wanted(Wanted *wanted, const WhyCapture *capture, WhyNodeName name)
{
    wanted->labels = why_memory_array(wanted->memory, bool, capture->labels.len);
    wanted->stacks = why_memory_array(wanted->memory, bool, capture->stacks.len);
    if (!wanted->labels || !wanted->stacks)
        return false;
    for (WhyLabelId i = 0; i < capture->labels.len; i++)
        wanted->labels[i] =
            capture->labels.at[i].key == name.key &&
            (!why_node_name_has_detail(name) ||
             why_node_name_equal(why_node_name_of_label(capture, &capture->labels.at[i]), name));
    for (WhyStackId i = 0; i < capture->stacks.len; i++) {
        const WhyFunction *function = why_stack_function(capture, i);
        const WhyStackId parent = capture->stacks.at[i].parent;
        wanted->stacks[i] =
            wanted->labels[function->label] ||
            (function->distinct_name == name.key && !why_node_name_has_detail(name)) ||
            (parent != WHY_NONE && wanted->stacks[parent]);
    }
    return true;
}

static bool add_if_wanted(const WhySampledStretch *stretch, void *data)
{
    Wanted *wanted = data;
    WhyRanges *ranges = &wanted->ranges;
    if (!wanted->stacks[stretch->stack] &&
        (stretch->callers == WHY_NONE || !wanted->stacks[stretch->callers]))
        return true;
    if (ranges->len == 0 || ranges->at[ranges->len - 1].end != stretch->range.start)
        return why_column_push(wanted->memory, ranges, stretch->range);
    ranges->at[ranges->len - 1].end = stretch->range.end;
    return true;
}

/* Adds the time in which a track is inside the name. A call inside another counts once. */
static bool add_track(Wanted *wanted, const WhyCapture *capture, WhyTrackId id, Cover *cover)
{
    WhyMemory *memory = wanted->memory;
    const WhyTrack *track = &capture->tracks.at[id];
    wanted->ranges.len = 0;
    /* A track below a thread has the same time again, by another event. */
    if (track->samples.len > 0 && track->samples.thread == id &&
        !why_sampled_time_visit(capture, id, WHY_RANGE_ALL, add_if_wanted, wanted))
        return false;
    for (WhyTier tier = 0; tier < WHY_TIER_SAMPLED_STACK; tier++) {
        const WhySliceRun run = why_plot_tier_slices(track, tier);
        for (WhySliceId slice = run.first; slice < run.end; slice++)
            if (wanted->labels[capture->slices.label[slice]] &&
                !why_column_push(memory, &wanted->ranges, why_slice_range(capture, slice)))
                return false;
    }
    bool ok = why_sort_ranges(memory, &wanted->ranges) && !why_memory_is_cancelled(memory);
    WhyTime reached = INT64_MIN;
    for (size_t i = 0; ok && i < wanted->ranges.len; i++) {
        const WhyRange range = wanted->ranges.at[i];
        ok = range.end <= reached ||
             (why_column_push(memory, &cover->starts.times, MAX(range.start, reached)) &&
              why_column_push(memory, &cover->ends.times, range.end));
        reached = MAX(reached, range.end);
    }
    return ok;
}

static bool measure_name(WhyMemory *memory, const WhyCapture *capture, const WhyFrameSeries *series,
                         WhyNodeName name, double *values)
{
    Wanted wanted = {.memory = memory};
    /* A queue that has its own part of each frame has its own cover. Other tracks share the first.
     */
    uint32_t *cover_of_track = why_memory_array(memory, uint32_t, capture->tracks.len);
    Cover *covers = why_memory_array(memory, Cover, capture->queues.len + 1);
    if (!cover_of_track || !covers || !find_wanted(&wanted, capture, name))
        return false;
    uint32_t cover_count = 1;
    for (uint32_t i = 0; i < series->queue_frame_count; i++)
        if (cover_of_track[series->queue_frames[i].queue] == 0)
            cover_of_track[series->queue_frames[i].queue] = cover_count++;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        if (!add_track(&wanted, capture, track, &covers[cover_of_track[track]]))
            return false;
    for (uint32_t i = 0; i < cover_count; i++)
        if (!close_cover(memory, &covers[i]))
            return false;

    for (uint32_t i = 0; i < series->len; i++)
        values[i] =
            measure_cover(covers, (WhyRange){series->frames[i].start, series->frames[i].end});
    for (uint32_t i = 0; i < series->queue_frame_count; i++) {
        const WhyQueueFrame *part = &series->queue_frames[i];
        values[part->frame] += measure_cover(&covers[cover_of_track[part->queue]], part->range);
    }
    return true;
}

static double get_sample(const void *samples, uint32_t index)
{
    return ((const WhyCounterSample *)samples)[index].value;
}

/* A program often sets a counter once in each frame. The value from before the frame is then the
 * last frame's, so it counts only for a frame without samples of its own. */
static bool measure_counter(WhyMemory *memory, const WhyCounter *counter,
                            const WhyFrameSeries *series, double *values)
{
    WhyPeaks peaks;
    if (!why_peaks_init(memory, &peaks, get_sample, counter->samples, counter->len))
        return false;
    for (uint32_t i = 0; i < series->len; i++) {
        const uint32_t first = why_counter_find(counter, series->frames[i].start - 1) + 1;
        const uint32_t end = why_counter_find(counter, series->frames[i].end - 1) + 1;
        const uint32_t sample = first < end ? why_peaks_find(&peaks, first, end) : first - 1;
        values[i] = sample != WHY_NONE && isfinite(counter->samples[sample].value)
                        ? counter->samples[sample].value
                        : -INFINITY;
    }
    return true;
}

static double get_value(const void *values, uint32_t index)
{
    return ((const double *)values)[index];
}

static bool is_lower(const double *a, const double *b, const void *context)
{
    return *a < *b;
}

WHY_DEFINE_SORT(sort_values, double, is_lower)

static bool summarize(WhyMemory *scratch, WhyFramePlot *plot, uint32_t len)
{
    double *known = why_memory_array(scratch, double, len);
    size_t count = 0;
    for (uint32_t i = 0; known && i < len; i++)
        if (isfinite(plot->values[i]))
            known[count++] = plot->values[i];
    if (!known || !sort_values(scratch, known, count, NULL))
        return false;
    plot->lowest = known[0];
    plot->median = known[(MAX(count, 1) - 1) / 2];
    plot->highest = known[MAX(count, 1) - 1];
    return why_peaks_init(plot->memory, &plot->peaks, get_value, plot->values, len);
}

WhyFramePlot *why_frame_plot_new(const WhyCapture *capture, const WhyFrameSeries *series,
                                 WhyPlotSource source, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyFramePlot) plot = why_result_new(sizeof(WhyFramePlot));
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    const WhyCounter *counter =
        source.counter == WHY_NONE ? NULL : capture->tracks.at[source.counter].counter;
    plot->source = source;
    plot->title = why_plot_source_dup_title(capture, source);
    plot->unit = counter ? counter->unit : WHY_UNIT_NANOSECONDS;
    plot->values = why_memory_array(plot->memory, double, series->len);
    if (plot->values &&
        (counter ? measure_counter(scratch, counter, series, plot->values)
                 : measure_name(scratch, capture, series, source.name, plot->values)) &&
        summarize(scratch, plot, series->len))
        return g_steal_pointer(&plot);
    why_memory_explain_failure(scratch, cancellable, error);
    return NULL;
}

static void clear_plot(void *data)
{
    WhyFramePlot *plot = data;
    for (uint32_t i = 0; i < plot->layer_count; i++)
        g_free(plot->layers[i].title);
    g_free(plot->title);
    why_result_clear(plot);
}

void why_frame_plot_free(WhyFramePlot *plot)
{
    g_atomic_rc_box_release_full(plot, clear_plot);
}

WhyShortText why_frame_plot_brief(const WhyFramePlot *plot, double value)
{
    return why_counter_brief(&(WhyCounter){.unit = plot->unit}, value);
}

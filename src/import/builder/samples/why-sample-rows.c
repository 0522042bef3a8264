/* Writes the slices that stand for samples: a row with one for each sample, and the stack chart. In
 * the chart, a frame is one slice for as long as successive samples share it and its callers:
 *
 *     samples   a>b   a>b   a>c   d
 *     chart     [------ a ------][ d ]
 *               [--- b ---][- c ]
 *
 * These slices bypass why-nesting.c and are written straight into their rows, because times alone
 * could not nest the frames of samples that have the same time. */
#include "why-sample-tracker.h"

#include "why-sample-private.h"

#include <glib/gi18n-lib.h>

/* A sample lasts until the next if that comes within this many intervals. */
#define JOINED_INTERVALS 3
/* A sample may take only a few bytes of a file, however deep its stack is. To stay in proportion to
 * the file, the charts together get at most FREE_CHART_SLICES, plus CHART_SLICES_EACH for each
 * sample and for each stack frame that the file describes. */
#define FREE_CHART_SLICES 250000
#define CHART_SLICES_EACH 16
#define MAX_CHART_SLICES 20000000

static WhyTime sample_end(const WhyCapture *capture, const WhySamples *samples, uint32_t i)
{
    const WhyTime time = samples->at[i].time;
    if (i + 1 < samples->len) {
        const WhyTime gap = samples->at[i + 1].time - time;
        if (gap == 0 || (gap - 1) / JOINED_INTERVALS < samples->interval)
            return time + gap;
    }
    return time + MIN(samples->interval, capture->duration - time);
}

static uint32_t count_frames(const WhyCapture *capture, WhyStackId stack)
{
    return stack == WHY_NONE ? 0 : capture->stacks.at[stack].depth + 1;
}

/* The stack without what is deeper than `depth`. */
static WhyStackId cut_at(const WhyBuilder *builder, WhyStackId stack, uint32_t depth)
{
    const WhyStack *stacks = builder->capture->stacks.at;
    while (stacks[stack].depth > depth) {
        const WhyStackId jump = builder->trackers.samples->links.at[stack].jump;
        stack = stacks[jump].depth >= depth ? jump : stacks[stack].parent;
    }
    return stack;
}

/* How many frames, from the root on, sample `i` shares with the one before. */
static uint32_t count_shared_frames(const WhyBuilder *builder, const WhySamples *samples,
                                    uint32_t i)
{
    const WhyStack *stacks = builder->capture->stacks.at;
    const WhyStackLinks *links = builder->trackers.samples->links.at;
    if (i == 0 || sample_end(builder->capture, samples, i - 1) != samples->at[i].time)
        return 0;
    WhyStackId a = samples->at[i - 1].stack;
    WhyStackId b = samples->at[i].stack;
    if (a == WHY_NONE || b == WHY_NONE)
        return 0;
    a = cut_at(builder, a, stacks[b].depth);
    b = cut_at(builder, b, stacks[a].depth);
    while (links[a].chain != links[b].chain) {
        if (stacks[a].depth == 0)
            return 0;
        const bool can_jump = links[links[a].jump].chain != links[links[b].jump].chain;
        a = can_jump ? links[a].jump : stacks[a].parent;
        b = can_jump ? links[b].jump : stacks[b].parent;
    }
    return stacks[a].depth + 1;
}

/* Counts the slices of one thread's chart, as differences: `deltas[d]` grows by the number of
 * slices in row d minus that in row d - 1. A sample begins a slice in each row from `shared` up to
 * `frames`, which changes only two differences. Returns the number of rows, at most
 * `depth_limit`. */
static uint32_t count_deltas(const WhyBuilder *builder, const WhySamples *samples,
                             uint32_t depth_limit, int64_t *deltas)
{
    uint32_t rows = 0;
    for (uint32_t i = 0; i < samples->len; i++) {
        const uint32_t frames = count_frames(builder->capture, samples->at[i].stack);
        const uint32_t shared = count_shared_frames(builder, samples, i);
        deltas[MIN(shared, depth_limit)]++;
        deltas[MIN(frames, depth_limit)]--;
        rows = MAX(rows, MIN(frames, depth_limit));
    }
    return rows;
}

/* The most rows that keep all charts together within their limit. It leaves `deltas`
 * zeroed. */
static uint32_t choose_depth_limit(WhyBuilder *builder, uint32_t deepest, int64_t *deltas)
{
    for (WhyTrackId id = 0; id < builder->tracks.len; id++)
        if (builder->tracks.at[id].sampled)
            count_deltas(builder, &builder->tracks.at[id].sampled->samples, deepest, deltas);
    const WhyCapture *capture = builder->capture;
    const uint64_t limit =
        MIN(MAX_CHART_SLICES,
            FREE_CHART_SLICES + CHART_SLICES_EACH * (capture->counts.samples +
                                                     builder->trackers.samples->described_frames));
    uint32_t depth_limit = 0;
    int64_t row_length = 0;
    uint64_t total = 0;
    uint64_t shown = 0;
    for (uint32_t depth = 0; depth < deepest; depth++) {
        row_length += deltas[depth];
        total += (uint64_t)row_length;
        if (depth == 0 || total <= limit) {
            depth_limit = depth + 1;
            shown = total;
        }
    }
    if (shown < total) {
        g_autofree char *place = g_strdup_printf(_("depth %u"), depth_limit + 1);
        why_report_add(&builder->capture->report, WHY_PROBLEM_DEEP_STACK_CHART, total - shown,
                       place);
    }
    memset(deltas, 0, ((size_t)deepest + 1) * sizeof *deltas);
    return depth_limit;
}

static void plan_thread(WhyBuilder *builder, WhySampledThread *thread, uint32_t depth_limit,
                        int64_t *deltas)
{
    const uint32_t rows = count_deltas(builder, &thread->samples, depth_limit, deltas);
    int64_t row_length = 0;
    for (uint32_t depth = 0; depth < rows; depth++) {
        row_length += deltas[depth];
        thread->frame_count += (size_t)row_length;
        why_builder_push(builder, builder->staging, &thread->row_lengths, (uint32_t)row_length);
    }
    memset(deltas, 0, ((size_t)rows + 1) * sizeof *deltas);
}

void why_sample_rows_plan(WhyBuilder *builder)
{
    const WhyCapture *capture = builder->capture;
    WhySampleTracker *tracker = builder->trackers.samples;
    uint32_t deepest = 0;
    for (WhyStackId stack = 0; stack < capture->stacks.len; stack++)
        deepest = MAX(deepest, count_frames(capture, stack));
    int64_t *deltas = why_memory_array(builder->scratch, int64_t, (size_t)deepest + 1);
    tracker->no_stack_label = why_builder_own_label(builder, N_("(no stack)"), WHY_TINT_WAITING);
    if (!why_builder_check(builder, deltas != NULL))
        return;
    const uint32_t depth_limit = choose_depth_limit(builder, deepest, deltas);
    for (WhyTrackId id = 0; depth_limit > 0 && id < builder->tracks.len; id++)
        if (builder->tracks.at[id].sampled)
            plan_thread(builder, builder->tracks.at[id].sampled, depth_limit, deltas);
}

size_t why_sample_rows_count(const WhyStagedTrack *staged, WhyTier tier)
{
    const WhySampledThread *thread = staged->sampled;
    if (thread && tier == WHY_TIER_CPU_USE)
        return thread->samples.len;
    return thread && tier == WHY_TIER_SAMPLED_STACK ? thread->frame_count : 0;
}

static inline void begin_slice(const WhySlices *out, WhySliceId id, WhySliceKind kind,
                               WhyTime start, WhyLabelId label, uint32_t subject)
{
    out->start[id] = start;
    out->label[id] = label;
    out->parent[id] = WHY_NONE;
    out->args[id] = subject;
    out->flags[id] = (uint8_t)kind;
    if (out->cpu)
        out->cpu[id] = WHY_TIME_NONE;
}

static void write_sample_row(const WhyBuilder *builder, const WhySamples *samples, WhyRow *row)
{
    const WhySampleTracker *tracker = builder->trackers.samples;
    const WhySlices out = builder->capture->slices;
    for (uint32_t i = 0; i < samples->len; i++) {
        const WhyStackId stack = samples->at[i].stack;
        const WhySliceId id = row->first + row->len++;
        begin_slice(&out, id, WHY_SLICE_SAMPLE, samples->at[i].time,
                    stack == WHY_NONE ? tracker->no_stack_label : tracker->links.at[stack].label,
                    i);
        out.end[id] = sample_end(builder->capture, samples, i);
    }
}

static inline WhySliceId last_of(const WhyRow *row)
{
    return row->first + row->len - 1;
}

static void write_chart(const WhyBuilder *builder, const WhySamples *samples, WhyRow *rows,
                        uint32_t row_count)
{
    const WhyCapture *capture = builder->capture;
    const WhySlices out = capture->slices;
    uint32_t open = 0;
    for (uint32_t i = 0; i <= samples->len; i++) {
        const uint32_t shared = i < samples->len ? count_shared_frames(builder, samples, i) : 0;
        for (; open > shared; open--)
            out.end[last_of(&rows[open - 1])] = sample_end(capture, samples, i - 1);
        if (i == samples->len || samples->at[i].stack == WHY_NONE)
            continue;
        WhyStackId stack = cut_at(builder, samples->at[i].stack, row_count - 1);
        const uint32_t frames = count_frames(capture, stack);
        for (uint32_t depth = open; depth < frames; depth++)
            rows[depth].len++;
        for (uint32_t depth = frames; depth-- > open; stack = capture->stacks.at[stack].parent) {
            const WhySliceId id = last_of(&rows[depth]);
            begin_slice(&out, id, WHY_SLICE_SAMPLED_FRAME, samples->at[i].time,
                        builder->trackers.samples->links.at[stack].label, stack);
            if (depth > 0)
                out.parent[id] = last_of(&rows[depth - 1]);
        }
        open = frames;
    }
}

bool why_sample_rows_write(WhyBuilder *builder, WhyStagedTrack *staged, WhyTier tier,
                           WhySliceId first)
{
    WhyTrack *track = &builder->capture->tracks.at[staged->finished];
    const WhySampledThread *thread = staged->sampled;
    const bool is_chart = tier == WHY_TIER_SAMPLED_STACK;
    const uint32_t row_count = is_chart ? (uint32_t)thread->row_lengths.len : 1;
    WhyRow *rows = why_track_add_rows(builder->memory, track, row_count);
    if (!rows)
        return false;
    track->samples = thread->samples;
    track->samples.thread = staged->owner == WHY_NONE
                                ? staged->finished
                                : why_builder_finished_track(builder, staged->owner);
    staged->finished_slices[WHY_SLICE_SAMPLE] = thread->samples.len;
    staged->finished_slices[WHY_SLICE_SAMPLED_FRAME] = (uint32_t)thread->frame_count;
    for (uint32_t depth = 0; depth < row_count; depth++) {
        rows[depth] = (WhyRow){.first = first, .depth = depth};
        first += is_chart ? thread->row_lengths.at[depth] : 0;
    }
    if (is_chart)
        write_chart(builder, &thread->samples, rows, row_count);
    else
        write_sample_row(builder, &thread->samples, rows);
    return true;
}

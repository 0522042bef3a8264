/* Exports real captures, loads the result, and compares it with a plain scan of the original. */
#include "why-test.h"

#include "why-gpu.h"
#include "why-path.h"
#include "why-samples.h"
#include "why-trace-export.h"

#define SEED 8
#define RANGES 3

typedef enum {
    /* Async trees are regrouped, and thread instants stand in for some. */
    REGROUPS_ASYNC = 1 << 0,
    /* Its paths rest on wake-ups or sleeps, which the format cannot hold. */
    LOSES_PATHS = 1 << 1,
    /* Too large to export whole in every run. */
    LARGE = 1 << 2,
    /* Where slices partly overlap, their nesting depends on those before the range. */
    OVERLAPS = 1 << 3,
} Traits;

typedef struct {
    const char *file;
    Traits traits;
} Case;

typedef struct {
    const WhyCapture *capture;
    /* What makes its times comparable with the other's. */
    WhyTime shift;
    WhyRange range;
    Traits traits;
} View;

typedef struct {
    uint64_t hash;
    uint32_t row;
} Print;

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return (hash ^ hash >> 29 ^ value) * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return mix(hash, text ? g_str_hash(text) : 0);
}

static uint64_t mix_time(uint64_t hash, const View *view, WhyTime time)
{
    return mix(hash, time == WHY_TIME_NONE ? time : time + view->shift);
}

static uint64_t mix_track(uint64_t hash, const View *view, WhyTrackId track)
{
    return mix_text(hash, track == WHY_NONE ? NULL : why_track_name(view->capture, track));
}

static uint64_t mix_stack(uint64_t hash, const WhyCapture *capture, WhyStackId stack)
{
    for (; stack != WHY_NONE; stack = capture->stacks.at[stack].parent)
        hash = mix_text(hash, why_function_name(capture, why_stack_function(capture, stack)));
    return hash;
}

static void add_print(GArray *prints, uint64_t hash, uint32_t row)
{
    const Print print = {hash, row};
    g_array_append_val(prints, print);
}

static uint64_t mix_args(uint64_t hash, const WhyCapture *capture, WhySliceId slice)
{
    WhyArgReader reader = why_slice_args(capture, slice);
    for (WhyArg arg; why_args_next(&reader, &arg);) {
        const char *key = why_capture_text(capture, arg.key);
        if (strcmp(key, WHY_STACK_ARGUMENT) != 0)
            hash = mix_text(mix_text(mix(mix(hash, arg.depth), arg.magnitude), key), arg.text);
    }
    return mix_stack(hash, capture, why_slice_stack(capture, slice));
}

static void list_slices(const View *view, GArray *prints)
{
    const WhyCapture *capture = view->capture;
    for (WhySliceId slice = 0; slice < capture->slices.len; slice++) {
        const WhyRange span = why_slice_range(capture, slice);
        const bool is_open = why_slice_is_unfinished(capture, slice) &&
                             !(capture->slices.flags[slice] & WHY_SLICE_UNBEGUN);
        if (why_slice_is_derived(capture, slice) ||
            (is_open ? span.start >= view->range.end || span.start < view->range.start
                     : !why_range_overlaps(view->range, span.start, span.end)))
            continue;
        const char *category = why_capture_text(capture, why_slice_label(capture, slice)->category);
        if (g_str_has_prefix(category, "whylate.") && strcmp(category, "whylate.task") != 0)
            continue;
        uint64_t hash = mix_text(mix_text(0, why_slice_name(capture, slice)), category);
        hash = mix_time(mix_time(hash, view, span.start), view, is_open ? WHY_TIME_NONE : span.end);
        hash = mix_args(mix(hash, why_slice_cpu_time(capture, slice)), capture, slice);
        const WhySliceId parent =
            view->traits & OVERLAPS ? WHY_NONE : capture->slices.parent[slice];
        if (why_slice_kind(capture, slice) == WHY_SLICE_SYNC || !(view->traits & REGROUPS_ASYNC))
            hash = mix_text(mix_track(hash, view, why_slice_track(capture, slice)),
                            parent == WHY_NONE ? NULL : why_slice_name(capture, parent));
        add_print(prints, hash, slice);
    }
}

static uint64_t mix_task_id(uint64_t hash, const WhyCapture *capture, WhyTaskId task)
{
    WhyShortText buffer;
    return mix_text(hash, why_id_format(capture->strings, why_task(capture, task)->id, &buffer));
}

static void list_tasks(const View *view, GArray *prints)
{
    const WhyCapture *capture = view->capture;
    for (WhyTaskId id = 0; id < capture->tasks.list.len; id++) {
        const WhyTask *task = why_task(capture, id);
        if (!why_task_passes(capture, task, WHY_TASKS_ALIVE, view->range))
            continue;
        uint64_t hash = mix_text(mix_task_id(0, capture, id), why_task_name(capture, id));
        hash = mix(mix(mix(hash, task->size), task->pinned), task->omitted);
        for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++)
            hash = mix_track(mix_time(hash, view, task->time[stamp]), view, task->thread[stamp]);
        const WhyRelativeKind held_by[] = {WHY_PREREQUISITES, WHY_NESTED};
        for (size_t each = 0; each < G_N_ELEMENTS(held_by); each++) {
            const WhyRelatives relatives = why_task_relatives(capture, id, held_by[each]);
            for (uint32_t i = 0; i < relatives.len; i++)
                hash += mix_task_id(each, capture, why_relatives_task(&relatives, i));
        }
        add_print(prints, hash, id);
    }
}

static void list_flows(const View *view, GArray *prints)
{
    const WhyCapture *capture = view->capture;
    for (uint32_t i = 0; i < capture->edges.len; i++) {
        const WhyEdge *edge = &capture->edges.at[i];
        const WhyTime arrival = edge->ends[WHY_TO].time;
        const char *name = why_capture_text(capture, edge->name);
        if (edge->kind != WHY_EDGE_FLOW || arrival < view->range.start ||
            arrival > view->range.end || strcmp(name, "submit") == 0)
            continue;
        add_print(
            prints,
            mix_time(mix_time(mix_text(0, name), view, arrival), view, edge->ends[WHY_FROM].time),
            i);
    }
}

static void list_queue_totals(const View *view, GArray *prints)
{
    for (size_t i = 0; i < view->capture->queues.len; i++) {
        const WhyTrackId track = view->capture->queues.at[i];
        const WhyQueue *queue = view->capture->tracks.at[track].queue;
        const WhyGpuSplit split = why_queue_split(queue, view->range);
        const WhyDrawCounts counts = why_queue_draw_counts(queue, view->range);
        uint64_t hash = mix(mix(mix_track(0, view, track), split.busy), split.wait);
        for (WhyDrawFigure figure = 0; figure < WHY_DRAW_FIGURES; figure++)
            hash = mix(hash, counts.of[figure]);
        if (split.busy + split.wait > 0)
            add_print(prints, hash, track);
    }
}

static void list_samples_and_counters(const View *view, GArray *prints)
{
    const WhyCapture *capture = view->capture;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        for (uint32_t i = 0; i < track->samples.len; i++) {
            const WhySample *sample = &track->samples.at[i];
            if (sample->time >= view->range.start && sample->time <= view->range.end)
                add_print(prints,
                          mix_stack(mix_time(mix_track(0, view, id), view, sample->time), capture,
                                    sample->stack),
                          id);
        }
        const WhyTime probes[] = {view->range.start, view->range.end};
        for (size_t i = 0; track->counter && !capture->groups.at[track->group].derived && i < 2;
             i++) {
            const uint32_t sample = why_counter_find(track->counter, probes[i]);
            if (sample != WHY_NONE)
                add_print(prints, mix(i, g_double_hash(&track->counter->samples[sample].value)),
                          id);
        }
    }
}

static int compare_prints(const void *a, const void *b)
{
    const uint64_t first = ((const Print *)a)->hash;
    const uint64_t second = ((const Print *)b)->hash;
    return (first > second) - (first < second);
}

/* Returns how many rows were compared. */
static unsigned assert_same(const View views[2], const char *what,
                            void (*list)(const View *, GArray *))
{
    g_autoptr(GArray) before = g_array_new(FALSE, FALSE, sizeof(Print));
    g_autoptr(GArray) after = g_array_new(FALSE, FALSE, sizeof(Print));
    list(&views[0], before);
    list(&views[1], after);
    g_array_sort(before, compare_prints);
    g_array_sort(after, compare_prints);
    for (unsigned i = 0; i < MAX(before->len, after->len); i++) {
        const int order = i == before->len  ? 1
                          : i == after->len ? -1
                                            : compare_prints(&g_array_index(before, Print, i),
                                                             &g_array_index(after, Print, i));
        if (order != 0)
            g_error("From %s to %s, %s %u is only in the %s",
                    why_time_typed(views->range.start).text, why_time_typed(views->range.end).text,
                    what, g_array_index(order < 0 ? before : after, Print, i).row,
                    order < 0 ? "original" : "export");
    }
    return before->len;
}

static char *dup_path(const View *view, const WhyFrame *frame)
{
    g_autoptr(WhyPath) path = why_path_new();
    g_assert_true(why_path_find(path, view->capture, why_subject_of_frame(frame), NULL, NULL));
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < path->segments.len; i++) {
        const WhySegment *segment = &path->segments.at[i];
        const WhyInterval *interval = why_segment_interval(path, (uint32_t)i);
        const bool is_named =
            segment->slice != WHY_NONE && !view->capture->tracks.at[interval->track].queue;
        g_string_append_printf(
            text, "%s %d %s|%s|%s\n", why_time_typed(segment->range.start - frame->start).text,
            interval->state, why_track_name(view->capture, interval->track),
            interval->task == WHY_NONE ? "" : why_task_name(view->capture, interval->task),
            is_named ? why_slice_name(view->capture, segment->slice) : "");
    }
    return g_string_free(text, FALSE);
}

static const WhyFrame *find_frame(const View *view, WhyRange span)
{
    for (size_t each = 0; each < view->capture->frame_series.len; each++) {
        const WhyFrameSeries *series = &view->capture->frame_series.at[each];
        const uint32_t index = why_frame_series_find(series, span.start - view->shift);
        if (index != WHY_NONE && series->frames[index].start + view->shift == span.start &&
            series->frames[index].end + view->shift == span.end)
            return &series->frames[index];
    }
    return NULL;
}

static void assert_same_paths(const View views[2])
{
    const WhyFrameSeries *series = views->capture->frame_series.at;
    if (views->capture->frame_series.len == 0 || series->origin != WHY_FRAMES_MARKED)
        return;
    for (uint32_t i = 0; i < series->len; i++) {
        const WhyFrame *frame = &series->frames[i];
        if (frame->start < views->range.start || frame->end > views->range.end)
            continue;
        const WhyFrame *again = find_frame(
            &views[1], (WhyRange){frame->start + views->shift, frame->end + views->shift});
        if (!again)
            g_error("Frame %u is not in the export", i);
        g_autofree char *before = dup_path(&views[0], frame);
        why_assert_text(dup_path(&views[1], again), before);
    }
}

static WhyTime shift_of(const WhyCapture *capture)
{
    const WhyTime base = capture->sources.at[0].clock_base;
    return capture->origin + (base == WHY_TIME_NONE ? 0 : base);
}

static unsigned make_trip(const WhyCapture *capture, WhyRange range, Traits traits)
{
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    WhyExportSummary summary;
    g_assert_true(
        why_export_trace(capture, &(WhyScope){.range = range}, out, &summary, NULL, NULL));
    GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM(out);
    g_autoptr(WhyCapture) again =
        why_test_try_bytes(g_memory_output_stream_get_data(memory),
                           g_memory_output_stream_get_data_size(memory), NULL, NULL);
    if (!again) {
        g_assert_true(why_export_summary_is_empty(&summary));
        return 0;
    }
    const WhyProblem faults[] = {WHY_PROBLEM_DAMAGED_TEXT, WHY_PROBLEM_BAD_CONVENTION,
                                 WHY_PROBLEM_STRAY_END,    WHY_PROBLEM_STRAY_ASYNC,
                                 WHY_PROBLEM_LONE_FLOW,    WHY_PROBLEM_REPEATED_STAMP};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        g_assert_cmpuint(again->report.entries[faults[i]].count, ==, 0);

    const WhyTime moved = shift_of(capture) - shift_of(again);
    const View views[] = {
        {capture, shift_of(capture), range, traits},
        {again, shift_of(again), {range.start + moved, range.end + moved}, traits}};
    const unsigned compared =
        assert_same(views, "slice", list_slices) + assert_same(views, "task", list_tasks) +
        assert_same(views, "edge", list_flows) + assert_same(views, "queue", list_queue_totals) +
        assert_same(views, "series", list_samples_and_counters);
    if (!(traits & LOSES_PATHS))
        assert_same_paths(views);
    return compared + (unsigned)summary.of[WHY_PLAIN_STATES];
}

static void make_trips(const char *path, Traits traits)
{
    g_autoptr(WhyCapture) capture = why_test_load_path(path);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    const WhyFrameSeries *series = capture->frame_series.at;
    unsigned compared = 0;
    if (!(traits & LARGE) || g_test_thorough())
        compared += make_trip(capture, (WhyRange){0, capture->duration}, traits);
    for (int i = 0; i < (g_test_thorough() ? 10 * RANGES : RANGES); i++) {
        const double length = (double)capture->duration;
        const WhyTime start = (WhyTime)(g_rand_double(random) * length);
        const WhyTime end = start + (WhyTime)(g_rand_double(random) * length / 50);
        compared += make_trip(capture, (WhyRange){start, MIN(end, capture->duration)}, traits);
        if (capture->frame_series.len == 0 || (traits & LARGE && i > 0 && !g_test_thorough()))
            continue;
        const uint32_t frame = i == 0 ? series->worst : g_rand_int(random) % series->len;
        compared += make_trip(capture, why_subject_of_frame(&series->frames[frame]).window, traits);
    }
    g_assert_cmpuint(compared, >, 0);
}

static void test_sample(const void *data)
{
    const Case *sample = data;
    make_trips(g_test_get_filename(G_TEST_DIST, "..", "data", "samples", sample->file, NULL),
               sample->traits);
}

static void test_corpus(const void *data)
{
    const Case *capture = data;
    if (!g_getenv("WHYLATE_CORPUS")) {
        g_test_skip("WHYLATE_CORPUS is not set");
        return;
    }
    g_autofree char *path = g_build_filename(g_getenv("WHYLATE_CORPUS"), capture->file, NULL);
    make_trips(path, capture->traits);
}

static void add_cases(const char *folder, const Case *cases, size_t len, GTestDataFunc test)
{
    for (size_t i = 0; i < len; i++) {
        g_autofree char *name = g_strconcat("/export-trips/", folder, "/", cases[i].file, NULL);
        g_test_add_data_func(name, &cases[i], test);
    }
}

int main(int argc, char **argv)
{
    static const Case samples[] = {{"example-game.json.zst", 0},
                                   {"chromium-animation.json.zst", LARGE}};
    static const Case corpus[] = {
        {"simulated/engine.json", 0},
        {"simulated/engine-gpu-bound.json", 0},
        {"simulated/engine.utrace", REGROUPS_ASYNC},
        {"chrome/catapult-async-begin-end.json", 0},
        {"chrome/catapult-flow.json.gz", 0},
        {"chrome/catapult-instant-events.json", 0},
        {"chrome/catapult-main-thread-has-unclosed-slices.json.gz", 0},
        {"chrome/clang-time-trace.json", 0},
        {"chrome/cmake-configure.json.gz", 0},
        {"chrome/kineto-event-sync-multi-stream.json.gz", 0},
        {"chrome/kineto-rank0-no-flows.json.gz", 0},
        {"chrome/kineto-simple-add.json.gz", 0},
        {"chrome/node-trace-events.json.gz", REGROUPS_ASYNC},
        {"chrome/node.cpuprofile", 0},
        {"chrome/speedscope-overlapping-x.json", 0},
        {"firefox/processed-v58.json", REGROUPS_ASYNC | LOSES_PATHS},
        {"kernel/atrace-youtube.txt.zst", REGROUPS_ASYNC | LOSES_PATHS},
        {"kernel/perf-script-pipeline.txt", LOSES_PATHS},
        {"perfetto/nested-tracks.perfetto-trace", REGROUPS_ASYNC},
        {"perfetto/synthetic-gpu-flows.pftrace", 0},
        {"perfetto/synthetic-gpu-render-stages.pftrace", 0},
    };
    /* With -m thorough. */
    static const Case slow_corpus[] = {
        {"chrome/bazel-remote-build.json.gz", OVERLAPS},
        {"chrome/kineto-nccl-training.json.gz", 0},
        {"chrome/kineto-ns-resolution.json.gz", 0},
        {"firefox/firefox153-processed-v70.json.gz", REGROUPS_ASYNC | LOSES_PATHS},
        {"kernel/lttng-wget-make.tar.zst", REGROUPS_ASYNC | LOSES_PATHS},
        {"perfetto/android-frame-timeline.perfetto-trace", REGROUPS_ASYNC | LOSES_PATHS},
        {"perfetto/chromium-animation.pftrace.gz", REGROUPS_ASYNC},
        {"unreal/ue58-editor-nullrhi.utrace", REGROUPS_ASYNC},
    };
    g_test_init(&argc, &argv, NULL);
    add_cases("samples", samples, G_N_ELEMENTS(samples), test_sample);
    add_cases("corpus", corpus, G_N_ELEMENTS(corpus), test_corpus);
    if (g_test_thorough())
        add_cases("corpus", slow_corpus, G_N_ELEMENTS(slow_corpus), test_corpus);
    return g_test_run();
}

/* The slices by which producers show what a recording was made for. To teach Whylate another, add a
 * row to `markers`, a case to tests/import/producers/spans/test-span-markers.c, and a row to
 * "Spans" in docs/frames.md. */
#include "why-span-markers.h"

#include "why-frames.h"
#include "why-sort.h"
#include "why-stages.h"

#include <glib/gi18n-lib.h>

/* Only made-up files have more spans than this, and each costs a search for its subject. */
#define MAX_SPANS 32

typedef struct {
    const WhyBuilder *builder;
    WhyCapture *capture;
    uint32_t source;
} Search;

typedef struct SpanMarker SpanMarker;

/* Works out the rest of a span, which starts as the marker's own range and track. False if the
 * marker makes no span after all. */
typedef bool (*SpanShaper)(const Search *search, WhySliceId marker, WhySpan *span);

struct SpanMarker {
    WhySpanKind kind;
    /* The start of the marker's name, and its whole category. Either may be NULL. */
    const char *prefix;
    const char *category;
    SpanShaper shape;
    /* The span is only this part of a build, and other rows may add theirs. Translatable. */
    const char *part;
};

static bool in_source(const Search *search, WhyTrackId track, WhyTrackKind kind)
{
    return search->capture->tracks.at[track].kind == kind &&
           why_track_source(search->capture, track) == search->source;
}

static WhySliceRun top_slices(const WhyTrack *track, WhyRange range, const WhyCapture *capture)
{
    if (track->tier_rows[WHY_TIER_STACK] == track->tier_rows[WHY_TIER_STACK + 1])
        return (WhySliceRun){0, 0};
    return why_row_touching(capture, &track->rows[track->tier_rows[WHY_TIER_STACK]], range);
}

static WhyTime time_in_slices(const WhyCapture *capture, WhyTrackId track, WhyRange range)
{
    const WhySliceRun run = top_slices(&capture->tracks.at[track], range, capture);
    WhyTime total = 0;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyRange part = why_range_clip(why_slice_range(capture, slice), range);
        total += part.end - part.start;
    }
    return total;
}

/* Android */

#define LAUNCH_PREFIX "launching: "

/* The kernel keeps only the last 15 characters of a name. An app's other processes have a colon and
 * a name after the package. */
static bool names_package(const char *name, const char *package)
{
    return strlen(name) >= MIN(strlen(package), 15) && g_str_has_suffix(package, name);
}

/* A frame that takes longer than a whole launch is the greater news. */
static bool has_longer_frame(const WhyCapture *capture, WhyRange launch)
{
    const WhyFrameSeries *series = capture->frame_series.at;
    const WhyFrame *worst = series ? &series->frames[series->worst] : NULL;
    return worst && !why_range_overlaps(launch, worst->start, worst->end) &&
           why_frame_duration(worst) > launch.end - launch.start;
}

/* The system records the launch, but it is the app's main thread that does the work. */
static bool shape_launch(const Search *search, WhySliceId marker, WhySpan *span)
{
    const WhyCapture *capture = search->capture;
    const char *package = why_slice_name(capture, marker) + strlen(LAUNCH_PREFIX);
    WhyTime most = -1;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        const WhyGroup *process = &capture->groups.at[track->group];
        if (!in_source(search, id, WHY_TRACK_THREAD) || track->tid != process->pid ||
            !(names_package(why_capture_text(capture, process->name), package) ||
              names_package(why_track_name(capture, id), package)))
            continue;
        /* An app that was killed and started again has several processes. */
        const WhyTime busy = time_in_slices(capture, id, span->range);
        span->subject = busy > most ? id : span->subject;
        most = MAX(most, busy);
    }
    span->name = why_strings_add_text(capture->strings, package);
    span->outranks_frames = !has_longer_frame(capture, span->range);
    return most >= 0 && !why_slice_is_unfinished(capture, marker);
}

/* Chromium */

static const char *find_url(const WhyCapture *capture, WhySliceId slice)
{
    const char *url = why_args_find_text(why_slice_args(capture, slice), "data.documentLoaderURL");
    return url ? url : why_args_find_text(why_slice_args(capture, slice), "page_load.url");
}

static void name_after_url(const WhyCapture *capture, WhySliceId marker, WhySpan *span)
{
    const char *url = find_url(capture, marker);
    span->name = url ? why_strings_add_text(capture->strings, url) : WHY_STR_EMPTY;
}

/* A page that goes on to draw frames for longer than it took to load was recorded for those. */
static bool outweighs_frames(const WhyCapture *capture, WhyRange load)
{
    const WhyFrameSeries *series = capture->frame_series.at;
    WhyTime drawing = 0;
    for (uint32_t i = 0; series && i < series->len; i++)
        if (series->frames[i].start >= load.end || series->frames[i].end <= load.start)
            drawing = why_time_add_saturating(drawing, why_frame_duration(&series->frames[i]));
    return drawing < load.end - load.start;
}

/* The browser loads pages of its own, for parts of its UI. */
static bool is_users_page(const char *url)
{
    return url && (g_str_has_prefix(url, "http") || g_str_has_prefix(url, "file:"));
}

/* The browser's own measure of a load. The work is on the busiest renderer. */
static bool shape_measured_load(const Search *search, WhySliceId marker, WhySpan *span)
{
    const WhyCapture *capture = search->capture;
    WhyTime most = 0;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        if (!in_source(search, id, WHY_TRACK_THREAD) ||
            strcmp(why_track_name(capture, id), "CrRendererMain") != 0)
            continue;
        const WhyTime busy = time_in_slices(capture, id, span->range);
        span->subject = busy > most ? id : span->subject;
        most = MAX(most, busy);
    }
    name_after_url(capture, marker, span);
    span->outranks_frames = outweighs_frames(capture, span->range);
    return most > 0;
}

/* A load as DevTools records it: from the navigation's start until the page has both fired its load
 * event and painted its content. */
static bool shape_navigation(const Search *search, WhySliceId marker, WhySpan *span)
{
    const WhyCapture *capture = search->capture;
    const WhyArgReader args = why_slice_args(capture, marker);
    const char *url = find_url(capture, marker);
    const char *frame = why_args_find_text(args, "frame");
    WhyArg is_main;
    if (!is_users_page(url) || !frame ||
        !why_args_find(args, "data.isLoadingMainFrame", &is_main) || is_main.type != WHY_ARG_TRUE)
        return false;
    const WhyStr start = why_slice_label(capture, marker)->name;
    const WhyStr ends[] = {why_strings_find(capture->strings, "loadEventEnd"),
                           why_strings_find(capture->strings, "firstContentfulPaint")};
    WhyTime first_ends[] = {INT64_MAX, INT64_MAX};
    WhyTime next_start = INT64_MAX;
    const WhySliceRun run = why_tier_slices(&capture->tracks.at[span->subject], WHY_TIER_STACK);
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyStr name = why_slice_label(capture, slice)->name;
        const WhyTime time = capture->slices.start[slice];
        if (time <= span->range.start || (name != start && name != ends[0] && name != ends[1]) ||
            g_strcmp0(why_args_find_text(why_slice_args(capture, slice), "frame"), frame) != 0)
            continue;
        if (name != start)
            first_ends[name == ends[1]] = MIN(first_ends[name == ends[1]], time);
        else if (g_strcmp0(find_url(capture, slice), "") != 0)
            next_start = MIN(next_start, time);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(first_ends); i++)
        if (first_ends[i] < next_start)
            span->range.end = MAX(span->range.end, first_ends[i]);
    name_after_url(capture, marker, span);
    span->outranks_frames = outweighs_frames(capture, span->range);
    return true;
}

/* Builds and compilers */

/* All of the marker's thread. */
static bool shape_thread(const Search *search, WhySliceId marker, WhySpan *span)
{
    const WhyCapture *capture = search->capture;
    const WhySliceRun run = why_tier_slices(&capture->tracks.at[span->subject], WHY_TIER_STACK);
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        span->range.start = MIN(span->range.start, capture->slices.start[slice]);
        span->range.end = MAX(span->range.end, capture->slices.end[slice]);
    }
    span->outranks_frames = true;
    return true;
}

/* As shape_thread(), on the thread that finishes last. Without dependencies, its actions are the
 * best guide to what the build waited for. */
static bool shape_last_thread(const Search *search, WhySliceId marker, WhySpan *span)
{
    const WhyCapture *capture = search->capture;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhySliceRun run = top_slices(&capture->tracks.at[id], WHY_RANGE_ALL, capture);
        if (!in_source(search, id, WHY_TRACK_THREAD) || run.first == run.end)
            continue;
        span->range.start = MIN(span->range.start, capture->slices.start[run.first]);
        span->subject = capture->slices.end[run.end - 1] > span->range.end ? id : span->subject;
        span->range.end = MAX(span->range.end, capture->slices.end[run.end - 1]);
    }
    span->outranks_frames = true;
    return true;
}

/* Bazel's main thread loads and analyses packages, until the first action. */
static bool shape_analysis(const Search *search, WhySliceId marker, WhySpan *span)
{
    const WhyCapture *capture = search->capture;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhySliceRun run = top_slices(&capture->tracks.at[id], WHY_RANGE_ALL, capture);
        if (in_source(search, id, WHY_TRACK_THREAD) && run.first < run.end &&
            strcmp(why_track_name(capture, id), "Main Thread") == 0) {
            span->range = (WhyRange){capture->slices.start[run.first], span->range.start};
            span->subject = id;
            span->outranks_frames = true;
            return true;
        }
    }
    return false;
}

/* A bundler that watches its files is idle before and between builds. */
static bool ends_burst(WhyRange burst, WhyTime gap)
{
    return gap >= WHY_SECOND || (gap >= 100 * WHY_MILLISECOND && gap / 3 > burst.end - burst.start);
}

/* The marker's thread, from one such idle time to the next. */
static bool shape_burst(const Search *search, WhySliceId marker, WhySpan *span)
{
    const WhyCapture *capture = search->capture;
    const WhySlices *slices = &capture->slices;
    const WhySliceRun run = top_slices(&capture->tracks.at[span->subject], WHY_RANGE_ALL, capture);
    WhyRange burst = {span->range.start, span->range.start};
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const bool is_apart =
            slice == run.first || ends_burst(burst, slices->start[slice] - burst.end);
        if (is_apart && slices->start[slice] > span->range.start)
            break;
        burst = (WhyRange){is_apart ? slices->start[slice] : burst.start, slices->end[slice]};
    }
    span->range = (WhyRange){burst.start, MAX(burst.end, span->range.end)};
    span->outranks_frames = true;
    return true;
}

/* The first row that gives a source any span is the only one used, but for parts. */
static const SpanMarker markers[] = {
    /* Android's ActivityMetricsLogger */
    {WHY_SPAN_LAUNCH, LAUNCH_PREFIX, NULL, shape_launch, NULL},
    /* Chromium */
    {WHY_SPAN_PAGE_LOAD, "PageLoadMetrics.NavigationToLargestContentfulPaint", NULL,
     shape_measured_load, NULL},
    {WHY_SPAN_PAGE_LOAD, "navigationStart", NULL, shape_navigation, NULL},
    /* Bazel works out its own critical path, and records it as a thread. */
    {WHY_SPAN_BUILD, NULL, "critical path component", shape_thread,
     /* Translators: this and the next follow "The build of". */
     N_("the actions on the critical path")},
    {WHY_SPAN_BUILD, NULL, "critical path component", shape_analysis, N_("the action graph")},
    {WHY_SPAN_BUILD, NULL, "build phase marker", shape_thread, NULL},
    /* CMake's --profiling-format=google-trace, in old and in new versions */
    {WHY_SPAN_BUILD, NULL, "cmake", shape_thread, NULL},
    {WHY_SPAN_BUILD, "configure", "project", shape_thread, NULL},
    /* A Ninja log, as ninjatracing converts it */
    {WHY_SPAN_BUILD, NULL, "targets", shape_last_thread, NULL},
    /* webpack's ProfilingPlugin */
    {WHY_SPAN_BUILD, "NormalModuleFactory", "blink.user_timing", shape_burst, NULL},
    /* clang's -ftime-trace, and TypeScript's --generateTrace */
    {WHY_SPAN_COMPILATION, "ExecuteCompiler", NULL, shape_thread, NULL},
    {WHY_SPAN_COMPILATION, "createProgram", "program", shape_thread, NULL},
};

/* Sets `is_marker` for each label that fits the row. False if none does. */
static bool find_labels(const WhyCapture *capture, const SpanMarker *row, bool *is_marker)
{
    const WhyStr category = row->category ? why_strings_find(capture->strings, row->category) : 0;
    bool any = false;
    for (size_t i = 0; category != WHY_NONE && i < capture->labels.len; i++) {
        const WhyLabel *label = &capture->labels.at[i];
        is_marker[i] =
            (!row->category || label->category == category) &&
            (!row->prefix || g_str_has_prefix(why_capture_text(capture, label->name), row->prefix));
        any |= is_marker[i];
    }
    return any;
}

static bool add_spans(const Search *search, const SpanMarker *row, const bool *is_marker)
{
    WhyCapture *capture = search->capture;
    /* A build or a compilation has many markers, which all stand for the one span. Their names are
     * common words, but no compiler marks frames. */
    const bool is_build = row->kind == WHY_SPAN_BUILD || row->kind == WHY_SPAN_COMPILATION;
    size_t tries = !is_build ? MAX_SPANS : capture->frame_series.len == 0 ? 1 : 0;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        if (why_track_source(capture, track) != search->source)
            continue;
        const WhySliceRun run = why_tier_slices(&capture->tracks.at[track], WHY_TIER_STACK);
        for (WhySliceId slice = run.first; slice < run.end && tries > 0; slice++) {
            if (!is_marker[capture->slices.label[slice]])
                continue;
            WhySpan span = {row->kind, why_slice_range(capture, slice), track,
                            .name = WHY_STR_EMPTY};
            if (row->part)
                span.name = why_strings_add_text(capture->strings,
                                                 why_builder_translate(search->builder, row->part));
            tries--;
            if (row->shape(search, slice, &span) && span.range.end > span.range.start &&
                (span.name == WHY_NONE ||
                 (row->kind == WHY_SPAN_PAGE_LOAD &&
                  !why_chromium_add_load_stages(capture->memory, capture, &span)) ||
                 !why_column_push(capture->memory, &capture->spans, span)))
                return false;
        }
    }
    return true;
}

static inline bool matters_more(const WhySpan *a, const WhySpan *b, const void *context)
{
    return a->outranks_frames != b->outranks_frames
               ? a->outranks_frames
               : a->range.end - a->range.start > b->range.end - b->range.start;
}

WHY_DEFINE_SORT(sort_spans, WhySpan, matters_more)

bool why_span_markers_add_spans(const WhyBuilder *builder, WhyCapture *capture, uint32_t source)
{
    const Search search = {builder, capture, source};
    const size_t before = capture->spans.len;
    bool *is_marker = why_memory_array(capture->memory, bool, capture->labels.len + 1);
    bool ok = is_marker != NULL;
    for (const SpanMarker *row = markers; ok && row < markers + G_N_ELEMENTS(markers); row++)
        if (capture->spans.len == before || row->part)
            ok = !find_labels(capture, row, is_marker) || add_spans(&search, row, is_marker);
    why_memory_release(capture->memory, is_marker);
    return ok && sort_spans(capture->memory, capture->spans.at, capture->spans.len, NULL);
}

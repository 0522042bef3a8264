/* The slices and instants by which producers mark their frames.
 *
 * To teach Whylate another marker, add a row to `markers`. For example, for a slice "Tick" that
 * begins each frame, on a thread whose name ends in "Main":
 *
 *     {.name = "Tick", .rule = WHY_FRAMES_START_TO_START, .thread = "*Main"},
 *
 * No other code is needed. Only `name` is required, and WhyKnownMarker (why-frame-search.h)
 * explains the other fields. Rows are matched against finished slices, so they hold for JSON,
 * Perfetto, kernel text and every other format. `whylate-cli table frames FILE` shows the result.
 * A common name needs a `category` or `thread`, or other programs' slices will pass for frames.
 * Add a case to tests/import/producers/test-frame-markers.c, and a row to "Frames" in
 * docs/trace-event.md. */
#include "why-frame-markers.h"

#include "why-android.h"
#include "why-choreographer.h"
#include "why-chromium-frames.h"
#include "why-chromium.h"
#include "why-gecko.h"
#include "why-jax.h"
#include "why-pytorch-steps.h"
#include "why-stages.h"

/* A source's series come in this order, and the first is the default. */
static const WhyKnownMarker markers[] = {
    /* Chromium */
    {.name = "ProxyMain::BeginMainFrame",
     .rule = WHY_FRAMES_START_TO_START,
     .thread = "CrRendererMain",
     .vsync = "Scheduler::BeginImplFrame",
     .interval_arg = "args.interval_us",
     .add_series = why_chromium_add_main_frames,
     .add_stages = why_chromium_add_main_stages},
    /* Its name in old versions. */
    {.name = "ThreadProxy::BeginMainFrame",
     .rule = WHY_FRAMES_START_TO_START,
     .thread = "CrRendererMain",
     .follows_display = true,
     .add_series = why_chromium_add_main_frames},
    /* All that the Performance panel of DevTools records of them. */
    {.name = "BeginMainThreadFrame",
     .rule = WHY_FRAMES_START_TO_START,
     .is_fallback = true,
     .vsync = "BeginFrame",
     .follows_display = true,
     .add_series = why_chromium_add_main_frames,
     .add_stages = why_chromium_add_main_stages},
    {.name = "PipelineReporter", .add_series = why_chromium_add_reporters},
    /* PyTorch, with the servers that are built on it; and JAX */
    {.name = "ProfilerStep", .add_series = why_pytorch_add_steps, .is_correlated = true},
    {.add_series = why_pytorch_add_unscheduled_steps, .is_fallback = true},
    {.add_series = why_jax_add_steps, .is_fallback = true},
    /* Flutter. Old versions have only the framework's own slice. */
    {.name = "Animator::BeginFrame", .follows_display = true, .add_stages = why_flutter_add_stages},
    {.name = "Frame", .category = "dart", .is_fallback = true, .follows_display = true},
    /* Android's frame timeline, or without it the apps' own slices */
    {.name = WHY_ANDROID_APP_FRAME,
     .category = WHY_ANDROID_FRAME_CATEGORY,
     .format = "perfetto",
     .add_series = why_android_add_frames},
    {.name = "Choreographer#doFrame",
     .is_fallback = true,
     .follows_display = true,
     .add_series = why_choreographer_add_frames},
    {.name = WHY_ANDROID_DISPLAY_FRAME,
     .category = WHY_ANDROID_FRAME_CATEGORY,
     .format = "perfetto",
     .add_series = why_android_add_frames},
    /* Firefox */
    {.name = "RefreshDriverTick",
     .rule = WHY_FRAMES_START_TO_START,
     .vsync = "VsyncTimestamp",
     .format = "firefox-*",
     .add_series = why_gecko_add_frames},
    {.name = "CompositeToTarget",
     .rule = WHY_FRAMES_START_TO_START,
     .vsync = "VsyncTimestamp",
     .format = "firefox-*",
     .add_series = why_gecko_add_frames},
};

static bool has_category(const WhyCapture *capture, const WhyKnownMarker *row, WhyLabelId label)
{
    return !row->category || strcmp(why_capture_text(capture, capture->labels.at[label].category),
                                    row->category) == 0;
}

void why_frame_markers_set_roles(WhyCapture *capture)
{
    for (const WhyKnownMarker *row = markers; row < markers + G_N_ELEMENTS(markers); row++) {
        const WhyStr key =
            row->format || !row->name ? WHY_NONE : why_strings_find(capture->strings, row->name);
        for (WhyLabelId i = 0; key != WHY_NONE && i < capture->labels.len; i++)
            if (capture->labels.at[i].key == key && has_category(capture, row, i))
                capture->labels.at[i].roles |=
                    row->is_correlated ? WHY_ROLE_CORRELATED_FRAME : WHY_ROLE_FRAME;
    }
}

static bool has_series(const WhyCapture *capture, uint32_t source)
{
    for (size_t i = 0; i < capture->frame_series.len; i++)
        if (why_track_source(capture, capture->frame_series.at[i].frames[0].subject) == source)
            return true;
    return false;
}

bool why_frame_markers_add_series(WhyBuilder *builder, const WhyCapture *capture, uint32_t source)
{
    WhyMemory *memory = why_builder_get_memory(builder);
    const char *format = capture->sources.at[source].format;
    for (const WhyKnownMarker *row = markers; row < markers + G_N_ELEMENTS(markers); row++) {
        const WhyFrameMarker marker = {
            row->name ? why_strings_find(capture->strings, row->name) : WHY_NONE,
            row->category ? why_strings_find(capture->strings, row->category) : WHY_NONE,
            row->rule};
        if ((row->name && marker.key == WHY_NONE) ||
            (row->category && marker.category == WHY_NONE) ||
            (row->is_fallback && has_series(capture, source)) ||
            (row->format && !g_pattern_match_simple(row->format, format)))
            continue;
        g_autoptr(WhyMemory) scratch = why_memory_new_child(memory);
        const WhyFrameSearch search = {builder, memory, scratch, capture, source, row, marker};
        if (!(row->add_series ? row->add_series(&search) : why_frame_search_add_busiest(&search)))
            return false;
    }
    return true;
}

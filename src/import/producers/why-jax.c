/* JAX's steps. On the host, a StepTraceAnnotation is a slice of any name with a "step_num". A
 * device has them on a track "Steps", beside the tracks of its operations. Input is often loaded
 * outside the annotation, so a step lasts from the end of the one before:
 *
 *     slices    [ 1 ]    [ 2 ]         [ 3 ]
 *     steps     [ 1 ][ 2     ][ 3          ] */
#include "why-jax.h"

#include "why-frame-builder.h"
#include "why-sort.h"
#include "why-stage-list.h"

#define HOST_PROCESS "/host:"
#define DEVICE_PROCESS "/device:"

WHY_DEFINE_SORT_BY(sort_steps, WhyFrame, start)

static bool is_in_process(const WhyFrameSearch *search, WhyTrackId track, const char *name)
{
    const WhyCapture *capture = search->capture;
    return why_frame_search_has_track(search, track) &&
           strstr(
               why_capture_text(capture, capture->groups.at[capture->tracks.at[track].group].name),
               name);
}

/* Makes steps of a track's outermost slices, or of the outermost that have the argument `key`. Each
 * `slice` is WHY_NONE, as a step is more than its slice. */
static bool collect_steps(const WhyFrameSearch *search, WhyTrackId track, const char *key,
                          WhyTrackId subject, WhyFrameColumn *steps)
{
    const WhyCapture *capture = search->capture;
    const WhySliceRun run = why_tier_slices(&capture->tracks.at[track], WHY_TIER_STACK);
    WhyFrameColumn marked = {0};
    WhyArg arg;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyRange range = why_slice_range(capture, slice);
        if (range.start < range.end && !why_slice_is_unfinished(capture, slice) &&
            (!key || why_args_find(why_slice_args(capture, slice), key, &arg)) &&
            !why_column_push(
                search->scratch, &marked,
                (WhyFrame){range.start, range.end, .subject = subject, .slice = WHY_NONE}))
            return false;
    }
    bool ok = sort_steps(search->scratch, marked.at, marked.len, NULL);
    for (size_t i = 0; ok && i < marked.len; i++) {
        WhyFrame step = marked.at[i];
        step.start = steps->len > 0 ? steps->at[steps->len - 1].end : step.start;
        ok = step.end <= step.start || why_column_push(search->memory, steps, step);
    }
    return ok;
}

/* How much of a range a track spends in slices. */
static WhyTime busy_time(const WhyCapture *capture, WhyTrackId id, WhyRange range)
{
    const WhyTrack *track = &capture->tracks.at[id];
    if (track->tier_rows[WHY_TIER_STACK] == track->tier_rows[WHY_TIER_STACK + 1])
        return 0;
    const WhySliceRun run =
        why_row_touching(capture, &track->rows[track->tier_rows[WHY_TIER_STACK]], range);
    WhyTime busy = 0;
    for (WhySliceId slice = run.first; slice < run.end; slice++)
        busy += MAX(0, MIN(capture->slices.end[slice], range.end) -
                           MAX(capture->slices.start[slice], range.start));
    return busy;
}

/* The first device's tracks, or WHY_NONE. A TPU lists its operations on one track, and a GPU on one
 * for each stream, of which the busiest counts. */
typedef struct {
    WhyTrackId steps;
    WhyTrackId operations;
} Device;

static Device find_device(const WhyFrameSearch *search)
{
    const WhyCapture *capture = search->capture;
    Device device = {WHY_NONE, WHY_NONE};
    WhyTime most_busy = 0;
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const bool begins_group =
            id > 0 && capture->tracks.at[id].group != capture->tracks.at[id - 1].group;
        if (begins_group && device.operations != WHY_NONE)
            break;
        if (begins_group)
            device.steps = WHY_NONE;
        if (!is_in_process(search, id, DEVICE_PROCESS))
            continue;
        const char *name = why_track_name(capture, id);
        const WhyTime busy = strcmp(name, "XLA Ops") == 0 || g_str_has_prefix(name, "Stream #")
                                 ? busy_time(capture, id, (WhyRange){0, capture->duration})
                                 : 0;
        device.steps = strcmp(name, "Steps") == 0 ? id : device.steps;
        device.operations = busy > most_busy ? id : device.operations;
        most_busy = MAX(most_busy, busy);
    }
    return device.operations == WHY_NONE ? (Device){WHY_NONE, WHY_NONE} : device;
}

/* The trace states no waits. So the path runs through the device's operations, and through the
 * host's thread whenever the device has none. */
static bool follow_device(WhyMemory *memory, WhyFrameColumn *steps, WhyTrackId operations,
                          WhyTrackId host)
{
    for (size_t i = 0; i < steps->len; i++) {
        WhyStageList list = {.frame = &steps->at[i]};
        why_stage_list_add(&list, (WhyStage){steps->at[i].end, operations, host, WHY_NONE,
                                             .idle = WHY_PATH_BLOCKED});
        if (!why_stage_list_finish(&list, memory))
            return false;
    }
    return true;
}

bool why_jax_add_steps(const WhyFrameSearch *search)
{
    const WhyCapture *capture = search->capture;
    const Device device = find_device(search);
    WhyFrameColumn on_host = {0};
    WhyFrameColumn on_device = {0};
    bool ok = device.steps == WHY_NONE ||
              collect_steps(search, device.steps, NULL, device.operations, &on_device);
    for (WhyTrackId track = 0; ok && on_host.len == 0 && track < capture->tracks.len; track++)
        ok = !is_in_process(search, track, HOST_PROCESS) ||
             collect_steps(search, track, "step_num", track, &on_host);

    if (ok && on_host.len > 0 && device.operations != WHY_NONE) {
        const WhyTrackId host = on_host.at[0].subject;
        const WhyRange all = {on_host.at[0].start, on_host.at[on_host.len - 1].end};
        const bool is_device_bound =
            busy_time(capture, device.operations, all) > (all.end - all.start) / 2;
        ok = follow_device(search->memory, &on_device, device.operations, host) &&
             (!is_device_bound || follow_device(search->memory, &on_host, device.operations, host));
    }
    /* The device's steps are exact, while the host's may be far ahead of their work. */
    return ok && why_builder_add_frames(search->builder, "Steps (device)", &on_device) &&
           why_builder_add_frames(search->builder, "Steps", &on_host);
}

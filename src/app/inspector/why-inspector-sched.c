/* Thread states: who woke a thread, who held its CPU, and how a slice's thread spent its time. */
#include "why-inspector-private.h"

#include "why-sched.h"

/* The most thread states that are summed for one slice, as this runs on the main loop. */
#define MAX_STATES 200000

static const WhyRow *row_of_states(const WhyCapture *capture, WhyTrackId id)
{
    const WhyTrack *track = &capture->tracks.at[id];
    return track->tier_rows[WHY_TIER_STATES + 1] > 0 ? &track->rows[0] : NULL;
}

static void add_thread_link(WhyDetails *details, const WhyCapture *capture, WhyTrackId thread,
                            WhyTime time, const char *figure)
{
    g_autofree char *process = why_group_dup_title(capture, capture->tracks.at[thread].group);
    g_autofree char *subtitle = g_strdup_printf(
        _("Thread %s of %s"), why_capture_text(capture, capture->tracks.at[thread].tid), process);
    why_inspect_place_link(
        details, why_track_name(capture, thread), subtitle, figure,
        (WhyEdgeEnd){time, thread, why_track_slice_at(capture, thread, WHY_TIER_STATES, time)});
}

typedef struct {
    const WhyCapture *capture;
    WhySliceId first;
    WhyRange range;
} CpuHolders;

static void add_holder(WhyDetails *details, uint32_t index, const void *data)
{
    const CpuHolders *holders = data;
    const WhySliceId slice = holders->first + index;
    const WhyRange held = why_range_clip(why_slice_range(holders->capture, slice), holders->range);
    add_thread_link(details, holders->capture, why_slice_thread_on_cpu(holders->capture, slice),
                    held.start, why_time_brief(held.end - held.start).text);
}

static void add_state(WhyDetails *details, const WhyCapture *capture, WhySliceId slice)
{
    const WhyThreadSpan *span = why_slice_thread_span(capture, slice);
    const WhyRange range = why_slice_range(capture, slice);
    const bool wants_cpu =
        span->state == WHY_THREAD_RUNNABLE || span->state == WHY_THREAD_PREEMPTED;
    if (span->reason != WHY_STR_EMPTY)
        why_details_add_fact(details, _("Slept in"), why_capture_text(capture, span->reason));
    if (span->cpu != WHY_NONE && span->state == WHY_THREAD_RUNNING)
        why_details_add_fact(details, _("On"), why_track_name(capture, span->cpu));

    if (span->waker != WHY_NONE || span->woken_by != WHY_PATH_BLOCKED ||
        span->interrupt != WHY_STR_EMPTY)
        why_details_add_heading(details, _("Woken By"));
    if (span->woken_by != WHY_PATH_BLOCKED)
        why_details_add_line(details, why_path_state_get_title(span->woken_by));
    if (span->interrupt != WHY_STR_EMPTY)
        why_details_add_note(details, why_capture_text(capture, span->interrupt));
    if (span->waker != WHY_NONE)
        /* Link to the waker just before the wake-up, which starts a CPU wait or ends a sleep. */
        add_thread_link(details, capture, span->waker,
                        MAX((wants_cpu ? range.start : range.end) - 1, 0), "");
    if (!wants_cpu || span->cpu == WHY_NONE)
        return;

    const WhyRow *row = row_of_states(capture, span->cpu);
    const WhySliceRun run =
        row ? why_row_touching(capture, row, (WhyRange){range.start + 1, range.end - 1})
            : (WhySliceRun){0, 0};
    g_autofree char *heading =
        g_strdup_printf(_("Who Held %s"), why_track_name(capture, span->cpu));
    why_details_add_list(details, heading, run.end - run.first, add_holder,
                         &(CpuHolders){capture, run.first, range}, sizeof(CpuHolders));
    if (run.first == run.end) {
        why_details_add_heading(details, heading);
        why_details_add_note(details, _("No thread that the capture knows of."));
    }
}

static void add_time_by_state(WhyDetails *details, const WhyCapture *capture, const WhyRow *row,
                              WhyRange range)
{
    const WhySliceRun run = why_row_touching(capture, row, range);
    WhyTime times[WHY_THREAD_STATES] = {0};
    if (run.first == run.end || run.end - run.first > MAX_STATES)
        return;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyRange part = why_range_clip(why_slice_range(capture, slice), range);
        times[why_slice_thread_span(capture, slice)->state] += part.end - part.start;
    }
    why_details_add_heading(details, _("Its Thread Meanwhile"));
    for (unsigned state = 0; state < WHY_THREAD_STATES; state++)
        if (times[state] > 0)
            why_inspect_share(details, why_thread_state_get_title((WhyThreadState)state),
                              times[state], range.end - range.start);
}

void why_inspect_scheduling(WhyDetails *details, const WhyCapture *capture, WhySliceId slice)
{
    const WhyRow *states = row_of_states(capture, why_slice_track(capture, slice));
    if (why_slice_thread_on_cpu(capture, slice) != WHY_NONE) {
        why_details_add_heading(details, _("Thread"));
        add_thread_link(details, capture, why_slice_thread_on_cpu(capture, slice),
                        capture->slices.start[slice], "");
    } else if (why_slice_thread_span(capture, slice)) {
        add_state(details, capture, slice);
    } else if (states && why_slice_duration(capture, slice) > 0) {
        add_time_by_state(details, capture, states, why_slice_range(capture, slice));
    }
}

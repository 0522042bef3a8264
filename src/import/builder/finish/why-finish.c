/* Implements why_builder_finish(): runs the trackers' finishing steps, and explains their order. */
#include "why-finish.h"

#include "why-collective-tracker.h"
#include "why-demangling.h"
#include "why-finish-private.h"
#include "why-flow-tracker.h"
#include "why-frame-tracker.h"
#include "why-gpu-tracker.h"
#include "why-inference.h"
#include "why-sample-tracker.h"
#include "why-sched-tracker.h"
#include "why-slice-tracker.h"
#include "why-task-tracker.h"

static void free_scratch(WhyBuilder *builder)
{
    why_memory_free(builder->scratch);
    builder->scratch = why_memory_new_child(builder->memory);
}

static void infer_frames(WhyBuilder *builder)
{
    why_builder_check(builder, why_infer_frames_or_span(builder->capture));
}

static void (*const steps[])(WhyBuilder *builder) = {
    /* 1. Every later step counts its times from the origin. */
    why_builder_close_sources,
    /* Twins are matched by what readers staged, so before the trackers add to that. */
    why_twin_threads_match,

    /* 2. Trackers work out their tables, and stage slices for them on tracks. The scheduler is
       first, as it names threads and moves them into their processes. */
    why_sched_tracker_resolve,
    why_task_tracker_resolve,
    /* The counters follow from the tasks' restored stamps. */
    why_task_counters_derive,
    /* A thread's wait needs its end before the GPU tracker can find the signal that ended it. The
     * queues' own waits come from their fences, and only then can every wait get its slice. */
    why_wait_tracker_pair,
    why_collective_tracker_resolve,
    why_lock_tracker_resolve,
    why_lock_slices_resolve,
    why_gpu_tracker_resolve,
    why_wait_tracker_stage,
    /* Async slices go to the process that the scheduler has put their thread in. */
    why_async_tracker_pair,
    /* The tracks of sampled events take their thread's final name and group. */
    why_sample_tracker_resolve,
    /* Both tracks of a thread must have all their slices and samples before they become one. */
    why_twin_threads_merge,

    /* 3. Tracks and slices get their final numbers. This needs more memory than any other step. */
    free_scratch,
    why_tracks_write,

    /* 4. Trackers put those numbers into their tables, and add their edges. */
    why_sched_tracker_link,
    why_departures_link,
    why_flow_tracker_link,
    /* A fence's edge ends at the slice of its wait, so waits come before queues. */
    why_task_tracker_link,
    why_lock_tracker_link,
    why_gpu_tracker_link,
    why_builder_finish_log,
    why_edges_index,
    /* The steps above may match slices by the names that the file gave them. */
    why_labels_demangle,

    /* 5. Frames are found in the finished slices and edges, and measured against GPU work. */
    why_frame_tracker_add_series,
    /* Producers have now said which functions wait, and for what. */
    why_departures_explain_sleeps,
    /* Only now is it known whether any file marks frames. */
    infer_frames,
    /* Any step above may have counted a problem. */
    why_builder_report_tallies,
};

WhyCapture *why_builder_finish(WhyBuilder *builder)
{
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        steps[i](builder);
        if (builder->failed || g_cancellable_is_cancelled(builder->cancellable))
            return NULL;
    }
    return (WhyCapture *)why_capture_ref(builder->capture);
}

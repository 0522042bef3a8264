#include "why-scope.h"

/* The most slices in one visit, so that cancelling is prompt. */
#define MAX_RUN_LEN (1U << 16)

WhyScope why_scope_copy(const WhyScope *scope)
{
    return (WhyScope){scope->range, scope->tracks ? g_bytes_ref(scope->tracks) : NULL,
                      scope->with_async};
}

void why_scope_clear(WhyScope *scope)
{
    g_clear_pointer(&scope->tracks, g_bytes_unref);
}

bool why_scope_has_track(const WhyScope *scope, WhyTrackId track)
{
    return !scope->tracks || ((const bool *)g_bytes_get_data(scope->tracks, NULL))[track];
}

bool why_scope_has_task(const WhyScope *scope, const WhyTask *task)
{
    const WhyTrackId track = why_task_ran(task) ? why_task_track(task) : task->thread[WHY_LAUNCHED];
    return !scope->tracks || (track != WHY_NONE && why_scope_has_track(scope, track));
}

static bool overlaps(const WhyCapture *capture, WhyRange range, WhySliceId slice)
{
    return why_range_overlaps(range, capture->slices.start[slice], capture->slices.end[slice]);
}

bool why_scope_visit(const WhyCapture *capture, const WhyScope *scope, WhyRunVisitor visit,
                     void *data, GCancellable *cancellable)
{
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        for (uint32_t row = 0; row < track->row_count && why_scope_has_track(scope, id); row++) {
            WhySliceRun left = why_row_touching(capture, &track->rows[row], scope->range);
            left.first += left.first < left.end && !overlaps(capture, scope->range, left.first);
            left.end -= left.first < left.end && !overlaps(capture, scope->range, left.end - 1);
            while (left.first < left.end) {
                const WhySliceRun run = {left.first,
                                         left.first + MIN(left.end - left.first, MAX_RUN_LEN)};
                if (g_cancellable_is_cancelled(cancellable) || !visit(id, run, data))
                    return false;
                left.first = run.end;
            }
        }
    }
    return true;
}

/* Lists the slices, tasks and log lines in a scope, for why-scope.h. */
#include "why-scope.h"

#include "why-text.h"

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
            WhySliceRun rest = why_row_touching(capture, &track->rows[row], scope->range);
            if (rest.first < rest.end && !overlaps(capture, scope->range, rest.first))
                rest.first++;
            if (rest.first < rest.end && !overlaps(capture, scope->range, rest.end - 1))
                rest.end--;
            while (rest.first < rest.end) {
                const WhySliceRun run = {rest.first,
                                         rest.first + MIN(rest.end - rest.first, MAX_RUN_LEN)};
                if (g_cancellable_is_cancelled(cancellable) || !visit(id, run, data))
                    return false;
                rest.first = run.end;
            }
        }
    }
    return true;
}

typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    const char *text;
    const char *folded;
    WhyTaskFilter filter;
    WhyLogLevel level;
} Wanted;

static bool is_wanted_task(WhyTaskId id, const void *data)
{
    const Wanted *wanted = data;
    const WhyCapture *capture = wanted->capture;
    const WhyTask *task = why_task(capture, id);
    WhyShortText buffer;
    return why_task_passes(capture, task, wanted->filter, wanted->scope->range) &&
           why_scope_has_task(wanted->scope, task) &&
           (!*wanted->text || why_text_contains(why_task_name(capture, id), wanted->folded) ||
            strcmp(why_id_format(capture->strings, task->id, &buffer), wanted->text) == 0);
}

WhyList *why_tasks_list(const WhyCapture *capture, const WhyScope *scope, WhyTaskFilter filter,
                        const char *text, GCancellable *cancellable, GError **error)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return why_list_filter((uint32_t)capture->tasks.list.len, is_wanted_task,
                           &(Wanted){capture, scope, text, folded, .filter = filter}, cancellable,
                           error);
}

static bool is_wanted_line(uint32_t row, const void *data)
{
    const Wanted *wanted = data;
    const WhyLogLine *line = &wanted->capture->log.at[row];
    return line->level <= wanted->level &&
           why_range_overlaps(wanted->scope->range, line->time, line->time) &&
           why_scope_has_track(wanted->scope, line->thread) &&
           (!*wanted->folded ||
            why_text_contains(why_capture_text(wanted->capture, line->text), wanted->folded) ||
            why_text_contains(why_capture_text(wanted->capture, line->category), wanted->folded));
}

WhyList *why_log_list(const WhyCapture *capture, const WhyScope *scope, WhyLogLevel level,
                      const char *text, GCancellable *cancellable, GError **error)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return why_list_filter((uint32_t)capture->log.len, is_wanted_line,
                           &(Wanted){capture, scope, text, folded, .level = level}, cancellable,
                           error);
}

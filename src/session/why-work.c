#include "why-work.h"

typedef struct {
    WhyWork work;
    WhyRequest request;
    GCancellable **slot;
} Job;

static void free_job(void *data)
{
    Job *job = data;
    why_capture_unref(job->request.capture);
    why_scope_clear(&job->request.scope);
    g_free((char *)job->request.text);
    g_clear_pointer(&job->request.list, why_list_unref);
    g_clear_pointer(&job->request.stats, why_stats_unref);
    g_clear_pointer(&job->request.notes, why_notes_unref);
    g_clear_pointer(&job->request.path, why_path_unref);
    g_clear_pointer(&job->request.breakdown, why_breakdown_unref);
    g_clear_pointer(&job->request.slack, why_slack_unref);
    g_free((char *)job->request.scaled_name);
    g_clear_pointer(&job->request.old_capture, why_capture_unref);
    g_clear_pointer(&job->request.old_frames, why_shared_frames_unref);
    g_clear_pointer(&job->request.frames, why_shared_frames_unref);
    g_free(job);
}

static void run_job(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    const Job *job = data;
    GError *error = NULL;
    if (g_task_return_error_if_cancelled(task))
        return;
    void *result = job->work.run(&job->request, cancellable, &error);
    if (result)
        g_task_return_pointer(task, result, job->work.free_result);
    else
        g_task_return_error(task, error);
}

static void on_job_done(GObject *source, GAsyncResult *outcome, void *owner)
{
    const Job *job = g_task_get_task_data(G_TASK(outcome));
    g_autoptr(GError) error = NULL;
    void *result = g_task_propagate_pointer(G_TASK(outcome), &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    g_clear_object(job->slot);
    job->work.done(owner, result, error);
}

void why_work_start(GCancellable **slot, const WhyWork *work, const WhyRequest *request,
                    void *owner)
{
    why_work_cancel(slot);
    *slot = g_cancellable_new();
    Job *job = g_new(Job, 1);
    *job = (Job){*work, *request, slot};
    job->request.scope = why_scope_copy(&request->scope);
    job->request.text = g_strdup(request->text);
    job->request.scaled_name = g_strdup(request->scaled_name);
    /* All of these are counted boxes. */
    const void *const shared[] = {request->capture, request->list,        request->stats,
                                  request->path,    request->breakdown,   request->slack,
                                  request->frames,  request->old_capture, request->old_frames,
                                  request->notes};
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (shared[i])
            (void)g_atomic_rc_box_acquire((void *)shared[i]);

    g_autoptr(GTask) task = g_task_new(NULL, *slot, on_job_done, owner);
    g_task_set_task_data(task, job, free_job);
    g_task_run_in_thread(task, run_job);
}

void why_work_cancel(GCancellable **slot)
{
    g_cancellable_cancel(*slot);
    g_clear_object(slot);
}

/* The job that finds and sorts a table's rows. See why-rows-job.h. */
#include "why-rows-job.h"

typedef struct {
    const WhyRowsJobType *type;
    void *inputs;
    const WhyCapture *capture;
    WhyRowsReceiver receiver;
    WhyTableRows *rows;
} RowsJob;

static void run(void *data, GCancellable *cancellable, GError **error)
{
    RowsJob *job = data;
    g_autoptr(WhyTableRows) found = job->type->find(job->inputs, job->capture, cancellable, error);
    if (found)
        job->rows = why_table_rows_sort(found, job->receiver.order, cancellable, error);
}

static void finish(void *owner, void *data, const GError *error)
{
    const RowsJob *job = data;
    job->receiver.done(owner, job->rows, error);
}

static void clear(void *data)
{
    RowsJob *job = data;
    g_clear_pointer(&job->rows, why_table_rows_unref);
    if (job->type->clear)
        job->type->clear(job->inputs);
    g_free(job->inputs);
    why_capture_unref(job->capture);
}

void why_rows_job_start(WhyRowsReceiver receiver, const WhyRowsJobType *type, const void *inputs)
{
    static const WhyJobType job_type = {sizeof(RowsJob), run, finish, clear};
    const RowsJob job = {type, g_memdup2(inputs, type->size),
                         why_capture_ref(why_session_get_capture(receiver.session)), receiver,
                         NULL};
    why_job_start(receiver.slot, &job_type, &job, receiver.owner);
}

static WhyTableRows *ref_rows(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                              GError **error)
{
    return why_table_rows_ref(*(WhyTableRows **)inputs);
}

static void unref_rows(void *inputs)
{
    why_table_rows_unref(*(WhyTableRows **)inputs);
}

void why_rows_job_sort(WhyRowsReceiver receiver, WhyTableRows *rows)
{
    static const WhyRowsJobType type = {sizeof(WhyTableRows *), ref_rows, unref_rows};
    WhyTableRows *held = why_table_rows_ref(rows);
    why_rows_job_start(receiver, &type, &held);
}

WhyTableRows *why_rows_of_slices(const WhyCapture *capture, WhyList *slices)
{
    return slices ? why_table_rows_new((WhyTableRows){&why_slices_table, capture, .list = slices})
                  : NULL;
}

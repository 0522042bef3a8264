/* Jobs: their results, cancelling them, and the pool that they run in. */
#include "why-main-loop.h"

#include "why-job.h"

#include <sys/resource.h>
#include <unistd.h>

#define LOWEST_PRIORITY 19

typedef struct {
    /* What done() was given, as "49 " for a result and "message " for an error. */
    GString *outcomes;
    unsigned cleared;
    /* Jobs that block wait for this to be set. */
    _Atomic bool released;
    _Atomic unsigned started;
} Owner;

typedef struct {
    Owner *owner;
    int input;
    int result;
} Job;

static void square(void *data, GCancellable *cancellable, GError **error)
{
    Job *job = data;
    if (job->input < 0)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, "negative");
    job->result = job->input * job->input;
}

/* It ignores cancelling, as a read from a pipe may. */
static void block_and_square(void *data, GCancellable *cancellable, GError **error)
{
    Job *job = data;
    job->owner->started++;
    while (!job->owner->released)
        g_usleep(1000);
    square(data, cancellable, error);
}

static int get_niceness(void)
{
    return getpriority(PRIO_PROCESS, gettid());
}

static void measure_niceness(void *data, GCancellable *cancellable, GError **error)
{
    ((Job *)data)->result = get_niceness();
}

static void on_done(void *owner, void *data, const GError *error)
{
    GString *outcomes = ((Owner *)owner)->outcomes;
    g_assert_cmpint(gettid(), ==, getpid());
    if (error)
        g_string_append_printf(outcomes, "%s ", error->message);
    else
        g_string_append_printf(outcomes, "%d ", ((Job *)data)->result);
}

static void clear(void *data)
{
    g_assert_cmpint(gettid(), ==, getpid());
    ((Job *)data)->owner->cleared++;
}

static const WhyJobType squaring = {sizeof(Job), square, on_done, clear};
static const WhyJobType blocking = {sizeof(Job), block_and_square, on_done, clear};

static void set_up(Owner *owner, const void *unused)
{
    owner->outcomes = g_string_new(NULL);
}

static void tear_down(Owner *owner, const void *unused)
{
    g_string_free(owner->outcomes, TRUE);
}

static void test_result(Owner *owner, const void *unused)
{
    GCancellable *slot = NULL;
    why_job_start(&slot, &squaring, &(Job){.owner = owner, .input = 7}, owner);
    why_run_until(slot == NULL);
    why_job_start(&slot, &squaring, &(Job){.owner = owner, .input = -1}, owner);
    why_run_until(slot == NULL);
    g_assert_cmpstr(owner->outcomes->str, ==, "49 negative ");
    g_assert_cmpuint(owner->cleared, ==, 2);
}

static void test_newer_cancels_older(Owner *owner, const void *unused)
{
    GCancellable *slot = NULL;
    why_job_start(&slot, &blocking, &(Job){.owner = owner, .input = 2}, owner);
    g_autoptr(GCancellable) older = g_object_ref(slot);
    why_run_until(owner->started == 1);
    why_job_start(&slot, &squaring, &(Job){.owner = owner, .input = 3}, owner);
    g_assert_true(g_cancellable_is_cancelled(older));
    why_run_until(slot == NULL);

    /* The older job ends last, and must touch neither the owner nor the slot's next job. */
    g_autoptr(GCancellable) next = slot = g_cancellable_new();
    owner->released = true;
    why_run_until(owner->cleared == 2);
    g_assert_true(slot == next);
    g_assert_cmpstr(owner->outcomes->str, ==, "9 ");
}

static void test_detached(Owner *owner, const void *unused)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    why_job_start_detached(&blocking, &(Job){.owner = owner, .input = 4}, owner, cancellable);
    why_run_until(owner->started == 1);
    g_cancellable_cancel(cancellable);
    owner->released = true;
    why_run_until(owner->cleared == 1);

    why_job_start_detached(&blocking, &(Job){.owner = owner, .input = 5}, owner, cancellable);
    why_run_until(owner->cleared == 2);
    g_assert_cmpstr(owner->outcomes->str, ==, "16 Operation was cancelled ");
    g_assert_cmpuint(owner->started, ==, 1);
}

static void test_blocked_jobs_starve_none(Owner *owner, const void *unused)
{
    GCancellable *blocked[20] = {0};
    GCancellable *slot = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(blocked); i++)
        why_job_start(&blocked[i], &blocking, &(Job){.owner = owner}, owner);
    why_job_start(&slot, &squaring, &(Job){.owner = owner, .input = 6}, owner);
    why_run_until(slot == NULL);
    g_assert_cmpstr(owner->outcomes->str, ==, "36 ");
    owner->released = true;
    why_run_until(owner->cleared == G_N_ELEMENTS(blocked) + 1);
}

static void record_niceness(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    *(int *)data = get_niceness();
    g_task_return_boolean(task, TRUE);
}

static void test_priority(Owner *owner, const void *unused)
{
    static const WhyJobType measuring = {sizeof(Job), measure_niceness, on_done, clear};
    const int own = get_niceness();
    g_autofree char *lowered = g_strdup_printf("%d ", MIN(own + 5, LOWEST_PRIORITY));
    /* In a shared pool, each task would get the thread that the job before it left idle. */
    for (int round = 0; round < 10; round++) {
        GCancellable *slot = NULL;
        g_string_truncate(owner->outcomes, 0);
        why_job_start(&slot, &measuring, &(Job){.owner = owner}, owner);
        why_run_until(slot == NULL);
        g_assert_cmpstr(owner->outcomes->str, ==, lowered);

        int in_shared_pool = G_MAXINT;
        g_autoptr(GTask) task = g_task_new(NULL, NULL, NULL, NULL);
        g_task_set_task_data(task, &in_shared_pool, NULL);
        g_task_run_in_thread_sync(task, record_niceness);
        g_assert_cmpint(in_shared_pool, ==, own);
    }
    g_assert_cmpint(get_niceness(), ==, own);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/job/result", Owner, NULL, set_up, test_result, tear_down);
    g_test_add("/job/newer-cancels-older", Owner, NULL, set_up, test_newer_cancels_older,
               tear_down);
    g_test_add("/job/detached", Owner, NULL, set_up, test_detached, tear_down);
    g_test_add("/job/blocked-jobs-starve-none", Owner, NULL, set_up, test_blocked_jobs_starve_none,
               tear_down);
    g_test_add("/job/priority", Owner, NULL, set_up, test_priority, tear_down);
    return g_test_run();
}

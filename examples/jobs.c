#include "jobs.h"

#include "whylate-trace.h"

#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#define MAX_DEPENDANTS 8

typedef enum { JOB_BLOCKED, JOB_QUEUED, JOB_STARTED, JOB_COMPLETED } JobState;

struct Job {
    JobSpec spec;
    WhylateTask id;
    JobState state;
    /* Before it starts, its prerequisites. After, its own body and its nested jobs. */
    unsigned holds;
    unsigned references;
    Job *dependants[MAX_DEPENDANTS];
    size_t dependant_count;
    Job *next_queued;
};

/* One lock guards the queues and all jobs. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t workers_wake = PTHREAD_COND_INITIALIZER;
static pthread_cond_t main_wake = PTHREAD_COND_INITIALIZER;
static Job *queues[JOB_ON_MAIN_THREAD + 1];
static bool stopping;
static pthread_t workers[JOBS_MAX_WORKERS];
static unsigned worker_count;

static _Thread_local bool is_main_thread;
static _Thread_local Job *current_job;

static void drop_reference(Job *job)
{
    if (--job->references > 0)
        return;
    whylate_task_destroyed(job->id);
    free(job);
}

static void schedule(Job *job)
{
    whylate_task_scheduled(job->id);
    job->state = JOB_QUEUED;
    Job **link = &queues[job->spec.place];
    while (*link)
        link = &(*link)->next_queued;
    *link = job;
    pthread_cond_broadcast(job->spec.place == JOB_ON_MAIN_THREAD ? &main_wake : &workers_wake);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as jobs nest. */
static void drop_hold(Job *job)
{
    if (--job->holds > 0)
        return;
    if (job->state == JOB_BLOCKED) {
        schedule(job);
        return;
    }
    /* Stamped before anything is released, so that no effect precedes its cause. */
    whylate_task_completed(job->id);
    job->state = JOB_COMPLETED;
    for (size_t i = 0; i < job->dependant_count; i++)
        drop_hold(job->dependants[i]);
    pthread_cond_broadcast(&workers_wake);
    if (job->references > 1)
        pthread_cond_signal(&main_wake);
    drop_reference(job);
}

/* The same call records a prerequisite and a nested job: what differs is whether `job` has
 * started. */
static void hold_until(Job *job, Job *other)
{
    whylate_task_depends(job->id, other->id);
    if (other->state == JOB_COMPLETED)
        return;
    assert(other->dependant_count < MAX_DEPENDANTS);
    other->dependants[other->dependant_count++] = job;
    job->holds++;
}

/* Takes a job out of its queue and runs it, with the lock let go meanwhile. */
static void run(Job *job)
{
    Job **link = &queues[job->spec.place];
    while (*link != job)
        link = &(*link)->next_queued;
    *link = job->next_queued;
    job->state = JOB_STARTED;
    job->holds = 1;
    pthread_mutex_unlock(&lock);

    Job *const interrupted = current_job;
    current_job = job;
    whylate_task_started(job->id);
    job->spec.run(job->spec.data, job->spec.piece);
    whylate_task_finished(job->id);
    current_job = interrupted;

    pthread_mutex_lock(&lock);
    drop_hold(job);
}

static void *work(void *name)
{
    whylate_name_thread(name);
    /* For perf and debuggers. */
    prctl(PR_SET_NAME, name);
    pthread_mutex_lock(&lock);
    while (queues[JOB_ON_ANY_WORKER] || !stopping) {
        if (queues[JOB_ON_ANY_WORKER])
            run(queues[JOB_ON_ANY_WORKER]);
        else
            pthread_cond_wait(&workers_wake, &lock);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

void jobs_start(unsigned count)
{
    static char names[JOBS_MAX_WORKERS][24];
    is_main_thread = true;
    for (worker_count = 0; worker_count < count; worker_count++) {
        char *name = names[worker_count];
        (void)snprintf(name, sizeof names[0], "Worker %u", worker_count + 1);
        if (pthread_create(&workers[worker_count], NULL, work, name) != 0)
            abort();
    }
}

void jobs_stop(void)
{
    pthread_mutex_lock(&lock);
    stopping = true;
    pthread_cond_broadcast(&workers_wake);
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < worker_count; i++)
        pthread_join(workers[i], NULL);
}

static Job *launch(const JobSpec *spec, Job *parent)
{
    Job *job = malloc(sizeof *job);
    if (!job)
        abort();
    /* The pool has a reference until the job completes, and the caller one unless it is nested. */
    *job = (Job){.spec = *spec, .id = whylate_task_new_id(), .references = parent ? 1 : 2};
    whylate_task_created(job->id, sizeof *job);

    pthread_mutex_lock(&lock);
    whylate_task_launched(job->id, spec->name,
                          spec->place == JOB_ON_MAIN_THREAD ? WHYLATE_TASK_PINNED
                                                            : WHYLATE_TASK_ANY_WORKER);
    if (parent)
        hold_until(parent, job);
    for (size_t i = 0; i < sizeof spec->after / sizeof(Job *) && spec->after[i]; i++)
        hold_until(job, spec->after[i]);
    if (job->holds == 0)
        schedule(job);
    pthread_mutex_unlock(&lock);
    return job;
}

Job *jobs_launch(const JobSpec *spec)
{
    return launch(spec, NULL);
}

void jobs_launch_nested(const JobSpec *spec)
{
    launch(spec, current_job);
}

void jobs_release(Job *job)
{
    pthread_mutex_lock(&lock);
    drop_reference(job);
    pthread_mutex_unlock(&lock);
}

/* A worker takes only what it waits for: anything else could keep it long after the wait. */
static Job *find_job_to_help_with(Job *const *awaited, size_t count)
{
    if (is_main_thread)
        return queues[JOB_ON_MAIN_THREAD];
    for (size_t i = 0; i < count; i++)
        if (awaited[i]->state == JOB_QUEUED && awaited[i]->spec.place == JOB_ON_ANY_WORKER)
            return awaited[i];
    return NULL;
}

void jobs_wait(Job *const *jobs, size_t count)
{
    assert(count <= JOBS_MAX_AWAITED);
    WhylateTask ids[JOBS_MAX_AWAITED] = {0};
    for (size_t i = 0; i < count; i++)
        ids[i] = jobs[i]->id;

    whylate_wait_begin_tasks(ids, count);
    pthread_mutex_lock(&lock);
    for (size_t done = 0; done < count;) {
        Job *const help = find_job_to_help_with(jobs, count);
        if (jobs[done]->state == JOB_COMPLETED)
            done++;
        else if (help)
            run(help);
        else
            pthread_cond_wait(is_main_thread ? &main_wake : &workers_wake, &lock);
    }
    whylate_wait_end();
    for (size_t i = 0; i < count; i++)
        drop_reference(jobs[i]);
    pthread_mutex_unlock(&lock);
}

void jobs_parallel_for(JobSpec spec, unsigned count)
{
    assert(count <= JOBS_MAX_AWAITED);
    Job *pieces[JOBS_MAX_AWAITED] = {NULL};
    for (spec.piece = 0; spec.piece < count; spec.piece++)
        pieces[spec.piece] = jobs_launch(&spec);
    jobs_wait(pieces, count);
}

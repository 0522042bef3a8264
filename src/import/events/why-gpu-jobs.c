/* A job is queued by a thread, handed to the hardware, and done. No event marks when it starts to
 * execute, so that is taken to be the later of its hand-over and the end of the job before it:
 *
 *     job 1    queued   handed over [=========] done
 *     job 2        queued     handed over      [=======] done
 *
 * The events of one job are joined by its fence. Each ring becomes a queue, which signals the
 * number of each job at its end, so that a dependency is a wait for a fence. */
#include "why-gpu-jobs.h"

#include "why-gpu-builder.h"
#include "why-sched-builder.h"
#include "why-slice-builder.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

typedef struct GpuJob {
    /* The job's events, each NULL if it was not recorded. */
    const WhyGpuJobEvent *queued;
    const WhyGpuJobEvent *handed_over;
    const WhyGpuJobEvent *done;
    uint32_t ring;
    /* The head of its list of dependencies, or WHY_NONE. */
    uint32_t dependencies;
    /* Set by place_job(): the earliest time at which the ring could have taken the job, the job's
     * start, and the fence value that the ring signals at the job's end, counted from 1. */
    WhyTime ready;
    WhyTime start;
    uint64_t signal;
    /* The last job that was given a wait for this job, to skip dependencies that are repeated. */
    const struct GpuJob *last_waiter;
} GpuJob;

typedef struct {
    uint32_t job;
    uint32_t next;
} JobDependency;

typedef struct {
    WhyStr name;
    WhyStr device;
    WhyTrackId queue;
    WhyTime free_from;
    uint64_t job_count;
} JobRing;

typedef struct {
    WhyBuilder *builder;
    WhyMemory *memory;
    WhyStrings *strings;
    WHY_COLUMN(GpuJob) jobs;
    WHY_COLUMN(JobDependency) dependencies;
    WHY_COLUMN(JobRing) rings;
    /* The rows of the jobs that have a "done" event, in the order of those events. */
    WhyIndexes finished;
    /* Gives each 64-bit half of a fence a small number, so that both halves fit in one map key. */
    WhyMap fence_parts;
    WhyMap job_of_key;
    WhyMap ring_of_name;
    WhyMap gpu_of_device;
    /* The names of the rings that have events from the DRM scheduler. */
    WhyMap drm_rings;
    WhyBytes args;
} JobJoiner;

/* Jobs are looked up by fence, with one kind of key for each family. This extra kind is for kernels
 * before Linux 6.17, whose dependency event names a job by its ring and its id there. */
#define KEY_RING_AND_ID WHY_GPU_JOB_FAMILIES

/* The row of the latest job with a key, or WHY_NONE. */
static uint32_t find_job(const JobJoiner *joiner, unsigned kind, WhyDmaFence key)
{
    const uint32_t high = why_map_get(&joiner->fence_parts, key.context);
    return why_map_get(&joiner->job_of_key,
                       why_pair(high << 2 | kind, why_map_get(&joiner->fence_parts, key.number)));
}

static bool index_job(JobJoiner *joiner, unsigned kind, WhyDmaFence key, uint32_t job)
{
    const uint32_t high = why_map_number(joiner->memory, &joiner->fence_parts, key.context);
    const uint32_t low = why_map_number(joiner->memory, &joiner->fence_parts, key.number);
    return high < WHY_NONE >> 2 && low != WHY_NONE &&
           why_map_set(joiner->memory, &joiner->job_of_key, why_pair(high << 2 | kind, low), job);
}

static bool add_job(JobJoiner *joiner, const WhyGpuJobEvent *event, uint32_t *job)
{
    const uint32_t ring =
        why_map_number(joiner->memory, &joiner->ring_of_name, why_pair(event->device, event->ring));
    if (ring == WHY_NONE ||
        (ring == joiner->rings.len &&
         !why_column_push(joiner->memory, &joiner->rings,
                          (JobRing){event->ring, event->device, WHY_NONE, WHY_TIME_NONE, 0})))
        return false;
    *job = (uint32_t)joiner->jobs.len;
    return why_column_push(joiner->memory, &joiner->jobs,
                           (GpuJob){.ring = ring, .dependencies = WHY_NONE}) &&
           index_job(joiner, event->family, event->fence, *job) &&
           (event->family != WHY_GPU_JOBS_DRM_BY_ADDRESS ||
            index_job(joiner, KEY_RING_AND_ID, (WhyDmaFence){event->ring, event->id}, *job));
}

static void report(const JobJoiner *joiner, WhyProblem problem)
{
    why_report_add(why_builder_get_report(joiner->builder), problem, 1, NULL);
}

static bool join_dependency(JobJoiner *joiner, const WhyGpuJobEvent *event)
{
    const uint32_t job =
        event->family == WHY_GPU_JOBS_DRM_BY_ADDRESS
            ? find_job(joiner, KEY_RING_AND_ID, (WhyDmaFence){event->ring, event->id})
            : find_job(joiner, event->family, event->fence);
    const uint32_t awaited = find_job(joiner, event->family, event->awaited);
    if (job >= joiner->jobs.len || awaited == WHY_NONE || job == awaited) {
        report(joiner, WHY_PROBLEM_UNSEEN_SIGNAL);
        return true;
    }
    const JobDependency dependency = {awaited, joiner->jobs.at[job].dependencies};
    joiner->jobs.at[job].dependencies = (uint32_t)joiner->dependencies.len;
    return why_column_push(joiner->memory, &joiner->dependencies, dependency);
}

static bool join_stage(JobJoiner *joiner, const WhyGpuJobEvent *event)
{
    uint32_t row = find_job(joiner, event->family, event->fence);
    /* The kernel reuses a fence's address once the fence's job is done. */
    const bool is_new =
        row >= joiner->jobs.len || joiner->jobs.at[row].done || event->stage == WHY_GPU_JOB_QUEUED;
    if (is_new && event->stage == WHY_GPU_JOB_DONE) {
        /* amdgpu's "done" event, dma_fence_signaled, also fires for fences that are not jobs. */
        if (event->family != WHY_GPU_JOBS_AMDGPU)
            report(joiner, WHY_PROBLEM_LONE_MARK);
        return true;
    }
    if (is_new && !add_job(joiner, event, &row))
        return false;
    GpuJob *job = &joiner->jobs.at[row];
    *(event->stage == WHY_GPU_JOB_QUEUED ? &job->queued
      : event->stage == WHY_GPU_JOB_DONE ? &job->done
                                         : &job->handed_over) = event;
    return event->stage != WHY_GPU_JOB_DONE ||
           why_column_push(joiner->memory, &joiner->finished, row);
}

static WhyTrackId make_queue(JobJoiner *joiner, WhyStr name, WhyStr device, WhyQueueType type,
                             uint32_t index)
{
    WhyBuilder *builder = joiner->builder;
    /* An event that names no device is taken to be of GPU 0. */
    const uint32_t gpu = device == WHY_STR_EMPTY
                             ? 0
                             : why_map_number(joiner->memory, &joiner->gpu_of_device, device);
    const WhyStr id = gpu == 0 || name == WHY_NONE
                          ? name
                          : why_strings_add_printf(joiner->strings, "%s@%s",
                                                   why_strings_get(joiner->strings, name),
                                                   why_strings_get(joiner->strings, device));
    const WhyTrackId queue = why_builder_thread(
        builder, why_builder_process(builder, (WhyId){0, WHY_ID_ABSENT}), (WhyId){id, WHY_ID_TEXT});
    if (gpu == WHY_NONE ||
        !why_builder_declare_queue(builder, queue, (WhyQueueKey){type, gpu, index}))
        return WHY_NONE;
    why_builder_name_track(builder, queue, name);
    return queue;
}

static WhyQueueType type_of_ring(const char *name)
{
    return strstr(name, "gfx")    ? WHY_QUEUE_GRAPHICS
           : strstr(name, "comp") ? WHY_QUEUE_COMPUTE
           : strstr(name, "dma")  ? WHY_QUEUE_COPY
                                  : WHY_QUEUE_OTHER;
}

static WhyArgsRef describe_fence(JobJoiner *joiner, const WhyGpuJobEvent *event)
{
    g_autofree char *text =
        event->family == WHY_GPU_JOBS_DRM_BY_ADDRESS
            ? g_strdup_printf("%" PRIx64, event->fence.number)
            : g_strdup_printf("%" PRIu64 ":%" PRIu64, event->fence.context, event->fence.number);
    joiner->args.len = 0;
    return why_args_put_text(joiner->memory, &joiner->args,
                             why_strings_add_text(joiner->strings, "fence"), WHY_ARG_STRING, text,
                             strlen(text)) &&
                   why_args_put(joiner->memory, &joiner->args, WHY_STR_EMPTY, WHY_ARG_END)
               ? why_builder_args(joiner->builder, joiner->args.at, joiner->args.len)
               : WHY_NONE;
}

static bool place_job(JobJoiner *joiner, GpuJob *job)
{
    WhyBuilder *builder = joiner->builder;
    JobRing *ring = &joiner->rings.at[job->ring];
    if (ring->queue == WHY_NONE)
        ring->queue =
            make_queue(joiner, ring->name, ring->device,
                       type_of_ring(why_strings_get(joiner->strings, ring->name)), job->ring);
    const WhyGpuJobEvent *queued = job->queued;
    const WhyTime handed_over = (job->handed_over ? job->handed_over : queued)->time;
    job->start = MAX(handed_over, ring->free_from);
    job->ready = MAX(queued ? queued->time : handed_over, ring->free_from);
    job->signal = ++ring->job_count;
    ring->free_from = job->done->time;

    WhySubmit submit = {queued ? queued->time : WHY_TIME_NONE, WHY_NONE};
    if (queued && queued->tid > 0 &&
        (submit.thread = why_builder_track_of_tid(builder, queued->tid)) == WHY_NONE)
        return false;
    /* A job is named after the thread that queued it. Some recorders' events lack that name. */
    WhyStr name = queued ? queued->task : WHY_STR_EMPTY;
    if (name == WHY_STR_EMPTY && submit.thread != WHY_NONE)
        name = why_builder_get_name_of_tid(builder, queued->tid);
    if (name == WHY_STR_EMPTY)
        name = why_builder_intern(builder, why_builder_translate(builder, N_("GPU work")));
    const WhyEvent slice = {ring->queue, job->start,
                            why_builder_label(builder, name, WHY_STR_EMPTY, WHY_STR_EMPTY),
                            describe_fence(joiner, job->done)};
    return why_builder_add_slice(builder, &slice, job->done->time - job->start, WHY_TIME_NONE) &&
           why_builder_add_gpu_work(builder, ring->queue, (WhyRange){job->start, job->done->time},
                                    submit) &&
           why_builder_add_signal(builder, ring->queue, job->done->time, job->signal);
}

/* Adds a fence wait for each job that `job` depends on. The dependency that ended last is the one
 * that held `job` up, and the waits for the others have no length. */
static bool add_waits(JobJoiner *joiner, const GpuJob *job)
{
    GpuJob *jobs = joiner->jobs.at;
    const JobDependency *dependencies = joiner->dependencies.at;
    WhyTime last_dependency_end = job->ready;
    for (uint32_t i = job->dependencies; i != WHY_NONE; i = dependencies[i].next)
        if (jobs[dependencies[i].job].done)
            last_dependency_end = MAX(last_dependency_end, jobs[dependencies[i].job].done->time);
    WhyTime blocked_from = job->ready;
    for (uint32_t i = job->dependencies; i != WHY_NONE; i = dependencies[i].next) {
        GpuJob *awaited = &jobs[dependencies[i].job];
        if (awaited->last_waiter == job)
            continue;
        awaited->last_waiter = job;
        if (!awaited->done) {
            report(joiner, WHY_PROBLEM_UNSEEN_SIGNAL);
            continue;
        }
        const WhyTime end = MIN(last_dependency_end, job->start);
        const bool blocks = awaited->done->time == last_dependency_end;
        if (!why_builder_add_fence_wait(joiner->builder, joiner->rings.at[job->ring].queue,
                                        (WhyRange){blocks ? blocked_from : end, end},
                                        joiner->rings.at[awaited->ring].queue, awaited->signal))
            return false;
        blocked_from = blocks ? end : blocked_from;
    }
    return true;
}

static bool join_event(JobJoiner *joiner, const WhyGpuJobEvent *event)
{
    /* A job is there twice if both amdgpu and the DRM scheduler were recorded. */
    if (event->family == WHY_GPU_JOBS_AMDGPU &&
        why_map_get(&joiner->drm_rings, event->ring) != WHY_NONE)
        return true;
    if (event->stage == WHY_GPU_JOB_DEPENDS)
        return join_dependency(joiner, event);
    if (event->stage != WHY_GPU_JOB_VBLANK)
        return join_stage(joiner, event);
    const WhyStr name = why_strings_add_printf(joiner->strings, "CRTC %" PRIu64, event->id);
    const WhyTrackId display =
        make_queue(joiner, name, WHY_STR_EMPTY, WHY_QUEUE_SWAPCHAIN, (uint32_t)event->id);
    return why_builder_add_display_event(joiner->builder, display, event->time, WHY_DISPLAY_VSYNC);
}

WHY_DEFINE_SORT_BY(sort_events, WhyGpuJobEvent, time)

bool why_gpu_jobs_add(WhyBuilder *builder, WhyGpuJobEvents *events)
{
    g_autoptr(WhyMemory) memory = why_memory_new_child(why_builder_get_memory(builder));
    JobJoiner joiner = {
        .builder = builder, .memory = memory, .strings = why_builder_get_strings(builder)};
    bool ok = sort_events(memory, events->at, events->len, NULL);
    for (size_t i = 0; ok && i < events->len; i++)
        if (events->at[i].family != WHY_GPU_JOBS_AMDGPU &&
            events->at[i].stage == WHY_GPU_JOB_HANDED_OVER)
            ok = why_map_set(memory, &joiner.drm_rings, events->at[i].ring, 0);
    for (size_t i = 0; ok && i < events->len; i++)
        ok = join_event(&joiner, &events->at[i]);
    for (size_t i = 0; ok && i < joiner.finished.len; i++)
        ok = place_job(&joiner, &joiner.jobs.at[joiner.finished.at[i]]);
    for (size_t i = 0; ok && i < joiner.finished.len; i++)
        ok = add_waits(&joiner, &joiner.jobs.at[joiner.finished.at[i]]);
    why_report_add(why_builder_get_report(builder), WHY_PROBLEM_LONE_MARK,
                   joiner.jobs.len - joiner.finished.len, NULL);
    return ok;
}

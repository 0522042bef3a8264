/* GPU jobs, from the events of the DRM scheduler and of amdgpu, and vblanks.
 *
 * A job is queued by a thread, handed to the hardware, and done. Nothing marks when it starts to
 * execute: that is taken to be the later of its hand-over and the end of the job before it. */
#include "why-ftrace-record.h"

#include "why-gpu-builder.h"
#include "why-slice-builder.h"
#include "why-sort.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

typedef struct {
    /* NULL for what was not seen. */
    const WhyJobEvent *queued;
    const WhyJobEvent *handed_over;
    const WhyJobEvent *done;
    uint32_t ring;
    /* The head of its list of dependencies, or WHY_NONE. */
    uint32_t dependencies;
    /* Once placed: when its ring could first have taken it up, when it started, and the value
     * that its ring signals at its end, counted from 1. */
    WhyTime ready;
    WhyTime start;
    uint64_t signal;
} Job;

typedef struct {
    uint32_t job;
    uint32_t next;
} Dependency;

typedef struct {
    WhyStr name;
    WhyStr device;
    WhyTrackId queue;
    WhyTime free_from;
    uint64_t job_count;
} Ring;

typedef struct {
    WhyBuilder *builder;
    WhyMemory *memory;
    WhyStrings *strings;
    WHY_COLUMN(Job) jobs;
    WHY_COLUMN(Dependency) dependencies;
    WHY_COLUMN(Ring) rings;
    /* Jobs in the order that they end. */
    WhyIndexes finished;
    /* Numbers 64-bit values, so that two fit in a key. */
    WhyMap values;
    WhyMap job_of_key;
    WhyMap ring_of_name;
    WhyMap gpu_of_device;
    /* The names of the rings that the DRM scheduler tells of. */
    WhyMap drm_rings;
    WhyBytes args;
} Joiner;

/* Beside the families: the old dependency event names a job by its ring and its number there. */
#define KEY_RING_AND_ID WHY_JOB_FAMILIES

static uint32_t *job_slot(Joiner *joiner, unsigned sort, WhyFence key)
{
    const uint32_t high = why_map_number(joiner->memory, &joiner->values, key.context);
    const uint32_t low = why_map_number(joiner->memory, &joiner->values, key.number);
    return high >= 1U << 30 || low == WHY_NONE
               ? NULL
               : why_map_slot(joiner->memory, &joiner->job_of_key, why_pair(high << 2 | sort, low));
}

static bool find_job(Joiner *joiner, unsigned sort, WhyFence key, uint32_t *job)
{
    const uint32_t *slot = job_slot(joiner, sort, key);
    *job = slot ? *slot : WHY_NONE;
    return slot != NULL;
}

static bool file_job(Joiner *joiner, unsigned sort, WhyFence key, uint32_t job)
{
    uint32_t *slot = job_slot(joiner, sort, key);
    if (slot)
        *slot = job;
    return slot != NULL;
}

static bool add_job(Joiner *joiner, const WhyJobEvent *event, uint32_t *job)
{
    const uint32_t ring =
        why_map_number(joiner->memory, &joiner->ring_of_name, why_pair(event->device, event->ring));
    if (ring == WHY_NONE ||
        (ring == joiner->rings.len &&
         !why_column_push(joiner->memory, &joiner->rings,
                          (Ring){event->ring, event->device, WHY_NONE, WHY_TIME_NONE, 0})))
        return false;
    *job = (uint32_t)joiner->jobs.len;
    return why_column_push(joiner->memory, &joiner->jobs,
                           (Job){.ring = ring, .dependencies = WHY_NONE}) &&
           file_job(joiner, event->family, event->fence, *job) &&
           (event->family != WHY_JOBS_DRM_BY_ADDRESS ||
            file_job(joiner, KEY_RING_AND_ID, (WhyFence){event->ring, event->id}, *job));
}

static void report(const Joiner *joiner, WhyProblem problem)
{
    why_report_add(why_builder_get_report(joiner->builder), problem, 1, NULL);
}

static bool join_dependency(Joiner *joiner, const WhyJobEvent *event)
{
    uint32_t job;
    uint32_t awaited;
    const bool by_id = event->family == WHY_JOBS_DRM_BY_ADDRESS;
    if (!find_job(joiner, by_id ? KEY_RING_AND_ID : event->family,
                  by_id ? (WhyFence){event->ring, event->id} : event->fence, &job) ||
        !find_job(joiner, event->family, event->awaited, &awaited))
        return false;
    if (job == WHY_NONE || awaited == WHY_NONE || job == awaited) {
        report(joiner, WHY_PROBLEM_UNSEEN_SIGNAL);
        return true;
    }
    const Dependency dependency = {awaited, joiner->jobs.at[job].dependencies};
    joiner->jobs.at[job].dependencies = (uint32_t)joiner->dependencies.len;
    return why_column_push(joiner->memory, &joiner->dependencies, dependency);
}

static bool join_step(Joiner *joiner, const WhyJobEvent *event)
{
    uint32_t row;
    if (!find_job(joiner, event->family, event->fence, &row))
        return false;
    /* An address is used again once its job is done. */
    const bool is_new =
        row == WHY_NONE || joiner->jobs.at[row].done || event->step == WHY_JOB_QUEUED;
    if (is_new && event->step == WHY_JOB_DONE) {
        /* amdgpu's event is for fences of every kind, and is shown in any case. */
        if (event->family != WHY_JOBS_AMDGPU)
            report(joiner, WHY_PROBLEM_LONE_MARK);
        return true;
    }
    if (is_new && !add_job(joiner, event, &row))
        return false;
    Job *job = &joiner->jobs.at[row];
    *(event->step == WHY_JOB_QUEUED ? &job->queued
      : event->step == WHY_JOB_DONE ? &job->done
                                    : &job->handed_over) = event;
    return event->step != WHY_JOB_DONE || why_column_push(joiner->memory, &joiner->finished, row);
}

static WhyTrackId make_queue(Joiner *joiner, WhyStr name, WhyStr device, WhyQueueType type,
                             uint32_t index)
{
    WhyBuilder *builder = joiner->builder;
    /* Events that name no device are taken to be of the first. */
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
    why_builder_name_thread(builder, queue, name);
    return queue;
}

static WhyQueueType type_of_ring(const char *name)
{
    return strstr(name, "gfx")    ? WHY_QUEUE_GRAPHICS
           : strstr(name, "comp") ? WHY_QUEUE_COMPUTE
           : strstr(name, "dma")  ? WHY_QUEUE_COPY
                                  : WHY_QUEUE_OTHER;
}

static bool add_vblank(Joiner *joiner, const WhyJobEvent *event)
{
    const WhyStr name = why_strings_add_printf(joiner->strings, "CRTC %" PRIu64, event->id);
    return why_builder_add_display_event(
        joiner->builder,
        make_queue(joiner, name, WHY_STR_EMPTY, WHY_QUEUE_SWAPCHAIN, (uint32_t)event->id),
        event->time, WHY_DISPLAY_VSYNC);
}

static WhyArgsRef describe_fence(Joiner *joiner, const WhyJobEvent *event)
{
    g_autofree char *text =
        event->family == WHY_JOBS_DRM_BY_ADDRESS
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

/* After the thread that queued it. Not every recorder repeats that name in each event. */
static WhyStr name_job(WhyBuilder *builder, const WhyJobEvent *queued)
{
    WhyStr name = queued ? queued->task : WHY_STR_EMPTY;
    if (queued && name == WHY_STR_EMPTY && queued->tid > 0)
        name = why_builder_get_name_of_tid(builder, queued->tid);
    return name != WHY_STR_EMPTY
               ? name
               : why_builder_intern(builder, why_builder_translate(builder, N_("GPU work")));
}

static bool place_job(Joiner *joiner, Job *job)
{
    WhyBuilder *builder = joiner->builder;
    Ring *ring = &joiner->rings.at[job->ring];
    if (ring->queue == WHY_NONE)
        ring->queue =
            make_queue(joiner, ring->name, ring->device,
                       type_of_ring(why_strings_get(joiner->strings, ring->name)), job->ring);
    const WhyJobEvent *queued = job->queued;
    const WhyTime handed_over = (job->handed_over ? job->handed_over : queued)->time;
    job->start = MAX(handed_over, ring->free_from);
    job->ready = MAX(queued ? queued->time : handed_over, ring->free_from);
    job->signal = ++ring->job_count;
    ring->free_from = job->done->time;

    WhySubmit submit = {queued ? queued->time : WHY_TIME_NONE, WHY_NONE};
    if (queued && queued->tid > 0 &&
        (submit.thread = why_builder_track_of_tid(builder, queued->tid)) == WHY_NONE)
        return false;
    const WhyEvent slice = {
        ring->queue, job->start,
        why_builder_label(builder, name_job(builder, queued), WHY_STR_EMPTY, WHY_STR_EMPTY),
        describe_fence(joiner, job->done)};
    return why_builder_add_slice(builder, &slice, job->done->time - job->start, WHY_TIME_NONE) &&
           why_builder_add_gpu_work(builder, ring->queue, (WhyRange){job->start, job->done->time},
                                    submit) &&
           why_builder_add_signal(builder, ring->queue, job->done->time, job->signal);
}

/* The job that ended last is the one that held this one up. The others get waits of no length. */
static bool add_waits(Joiner *joiner, uint32_t row, uint32_t *last_waiter)
{
    const Job *jobs = joiner->jobs.at;
    const Dependency *dependencies = joiner->dependencies.at;
    const Job *job = &jobs[row];
    WhyTime released = job->ready;
    for (uint32_t i = job->dependencies; i != WHY_NONE; i = dependencies[i].next)
        if (jobs[dependencies[i].job].done)
            released = MAX(released, jobs[dependencies[i].job].done->time);
    WhyTime blocked_from = job->ready;
    for (uint32_t i = job->dependencies; i != WHY_NONE; i = dependencies[i].next) {
        const Job *awaited = &jobs[dependencies[i].job];
        if (last_waiter[dependencies[i].job] == row + 1)
            continue;
        last_waiter[dependencies[i].job] = row + 1;
        if (!awaited->done) {
            report(joiner, WHY_PROBLEM_UNSEEN_SIGNAL);
            continue;
        }
        const WhyTime end = MIN(released, job->start);
        const bool blocks = awaited->done->time == released;
        if (!why_builder_add_fence_wait(joiner->builder, joiner->rings.at[job->ring].queue,
                                        (WhyRange){blocks ? blocked_from : end, end},
                                        joiner->rings.at[awaited->ring].queue, awaited->signal))
            return false;
        blocked_from = blocks ? end : blocked_from;
    }
    return true;
}

static bool join_events(Joiner *joiner, const WhyJobEvents *events)
{
    bool ok = true;
    for (size_t i = 0; ok && i < events->len; i++)
        if (events->at[i].family != WHY_JOBS_AMDGPU && events->at[i].step == WHY_JOB_HANDED_OVER)
            ok = why_map_number(joiner->memory, &joiner->drm_rings, events->at[i].ring) != WHY_NONE;
    for (size_t i = 0; ok && i < events->len; i++) {
        const WhyJobEvent *event = &events->at[i];
        /* With both recorded, each job is told of twice. */
        if (event->family == WHY_JOBS_AMDGPU &&
            why_map_get(&joiner->drm_rings, event->ring) != WHY_NONE)
            continue;
        ok = event->step == WHY_JOB_VBLANK    ? add_vblank(joiner, event)
             : event->step == WHY_JOB_DEPENDS ? join_dependency(joiner, event)
                                              : join_step(joiner, event);
    }
    return ok;
}

static inline bool happened_earlier(const WhyJobEvent *a, const WhyJobEvent *b, const void *context)
{
    return a->time < b->time;
}

WHY_DEFINE_SORT(sort_events, WhyJobEvent, happened_earlier)

bool why_ftrace_add_jobs(WhyBuilder *builder, WhyJobEvents *events)
{
    WhyMemory *memory = why_builder_get_memory(builder);
    Joiner joiner = {
        .builder = builder, .memory = memory, .strings = why_builder_get_strings(builder)};
    if (!sort_events(memory, events->at, events->len, NULL) || !join_events(&joiner, events))
        return false;
    /* For each job, one more than the last that waited for it, as a dependency can be told twice.
     */
    uint32_t *last_waiter = why_memory_array(memory, uint32_t, joiner.jobs.len + 1);
    bool ok = last_waiter != NULL;
    for (size_t i = 0; ok && i < joiner.finished.len; i++)
        ok = place_job(&joiner, &joiner.jobs.at[joiner.finished.at[i]]);
    for (size_t i = 0; ok && i < joiner.finished.len; i++)
        ok = add_waits(&joiner, joiner.finished.at[i], last_waiter);
    why_report_add(why_builder_get_report(builder), WHY_PROBLEM_LONE_MARK,
                   joiner.jobs.len - joiner.finished.len, NULL);

    void *const spent[] = {joiner.jobs.at,
                           joiner.dependencies.at,
                           joiner.rings.at,
                           joiner.finished.at,
                           joiner.values.entries,
                           joiner.job_of_key.entries,
                           joiner.ring_of_name.entries,
                           joiner.gpu_of_device.entries,
                           joiner.drm_rings.entries,
                           joiner.args.at,
                           last_waiter};
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        why_memory_release(memory, spent[i]);
    return ok;
}

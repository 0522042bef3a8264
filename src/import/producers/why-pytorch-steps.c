/* PyTorch's frames: its profiler steps, as the CPU sees them and as the GPU does. The CPU can run a
 * step ahead, so a GPU step lasts from the end of the one before until its own last work ends:
 *
 *     CPU steps   [ 1  ][ 2  ][ 3  ]
 *     GPU work      [ of 1   ][ of 2   ][ of 3   ]
 *     GPU steps   [ 1        ][ 2      ][ 3      ] */
#include "why-pytorch-steps.h"

#include "why-frame-builder.h"
#include "why-gpu-builder.h"

/* A process that has steps. A file that was merged from several has one for each. */
typedef struct {
    const WhyGroup *group;
    WhyFrameColumn steps;
    WhyIndexes queues;
} SteppingRank;

typedef struct {
    WHY_COLUMN(SteppingRank) list;
    WhyMap of_pid;
    /* How many ranks have each process name. */
    WhyMap name_counts;
} SteppingRanks;

/* The GPU work that one step launched: where and when the last of it ends, and how long all ran. */
typedef struct {
    WhyTrackId queue;
    WhyTime end;
    WhyTime busy;
} StepWork;

static void add_work(const WhyFrameSeries *steps, StepWork *all, WhyTrackId queue,
                     const WhyGpuWork *work)
{
    const uint32_t step =
        work->submitted == WHY_TIME_NONE ? WHY_NONE : why_frame_series_find(steps, work->submitted);
    if (step == WHY_NONE || work->submitted >= steps->frames[step].end)
        return;
    all[step].busy = why_time_add_saturating(all[step].busy, work->range.end - work->range.start);
    all[step].queue = work->range.end > all[step].end ? queue : all[step].queue;
    all[step].end = MAX(all[step].end, work->range.end);
}

static bool add_rank(const WhyFrameSearch *search, SteppingRank *rank, const char *label)
{
    WhyBuilder *builder = search->builder;
    const char *step_name = search->row->name;
    const char *gpu_step_name = "ProfilerStep (GPU)";
    WhyFrameSeries steps = {0};
    StepWork *work = why_memory_array(search->scratch, StepWork, rank->steps.len);
    if (!work || !why_frame_series_init(search->memory, &steps, step_name, &rank->steps))
        return false;
    for (size_t i = 0; i < rank->queues.len; i++) {
        const WhyQueue *queue = search->capture->tracks.at[rank->queues.at[i]].queue;
        for (size_t each = 0; each < queue->work.len; each++)
            add_work(&steps, work, rank->queues.at[i], &queue->work.at[each]);
    }

    WhyFrameColumn gpu_steps = {0};
    uint32_t gpu_bound_steps = 0;
    for (uint32_t i = 0; rank->queues.len > 0 && i < steps.len; i++) {
        WhyFrame frame = steps.frames[i];
        const bool ends_on_gpu = work[i].end > frame.end;
        frame.start = MAX(frame.start, i > 0 ? gpu_steps.at[i - 1].end : 0);
        frame.end = MAX(frame.start, MAX(frame.end, work[i].end));
        frame.subject = ends_on_gpu ? work[i].queue : frame.subject;
        if (ends_on_gpu && work[i].busy > why_frame_duration(&frame) / 2)
            gpu_bound_steps++;
        if (!why_column_push(search->memory, &gpu_steps, frame))
            return false;
    }
    /* If most steps end on the GPU and keep it busy for over half their time, the run is GPU-bound.
     * The GPU's series is then added first, which makes it the default. */
    if (gpu_bound_steps > steps.len / 2)
        return why_builder_add_frames_of_rank(builder, gpu_step_name, label, &gpu_steps) &&
               why_builder_add_frames_of_rank(builder, step_name, label, &rank->steps);
    return why_builder_add_frames_of_rank(builder, step_name, label, &rank->steps) &&
           why_builder_add_frames_of_rank(builder, gpu_step_name, label, &gpu_steps);
}

static const WhyGroup *group_of(const WhyCapture *capture, WhyTrackId track)
{
    return &capture->groups.at[capture->tracks.at[track].group];
}

static bool add_steps(const WhyFrameSearch *search, WhyTrackId track, SteppingRanks *ranks)
{
    const WhyGroup *group = group_of(search->capture, track);
    WhyFrameColumn steps = {0};
    if (!why_frames_collect(search->scratch, search->capture, track, &search->marker, &steps))
        return false;
    if (steps.len == 0)
        return true;
    const uint32_t number = why_map_number(search->scratch, &ranks->of_pid, group->pid);
    bool ok = number != WHY_NONE;
    if (number == ranks->list.len)
        ok = why_map_count(search->scratch, &ranks->name_counts, group->name) &&
             why_column_push(search->scratch, &ranks->list, (SteppingRank){.group = group});
    for (size_t i = 0; ok && i < steps.len; i++)
        ok = why_column_push(search->memory, &ranks->list.at[number].steps, steps.at[i]);
    return ok;
}

/* A queue works for the process that submits to it. */
static bool add_queue(const WhyFrameSearch *search, WhyTrackId track, SteppingRanks *ranks)
{
    const WhyQueue *queue = search->capture->tracks.at[track].queue;
    WhyTrackId submitter = WHY_NONE;
    for (size_t i = 0; submitter == WHY_NONE && i < queue->work.len; i++)
        submitter = queue->work.at[i].submitter;
    const WhyStr pid = submitter == WHY_NONE ? WHY_NONE : group_of(search->capture, submitter)->pid;
    uint32_t number = ranks->list.len == 1 ? 0 : WHY_NONE;
    if (submitter != WHY_NONE)
        number = why_map_get(&ranks->of_pid, pid);
    if (ranks->list.len > 1)
        why_builder_give_queue_to_rank(search->builder, track, pid);
    return number == WHY_NONE ||
           why_column_push(search->scratch, &ranks->list.at[number].queues, track);
}

/* Makes the label that distinguishes a rank's series. Scripts and comparisons go by a series' name,
 * so the label holds no pid and is not translated. */
static char *dup_label(const WhyCapture *capture, const SteppingRanks *ranks, size_t number)
{
    const WhyGroup *group = ranks->list.at[number].group;
    const char *name = why_capture_text(capture, group->name);
    const char *pid = why_capture_text(capture, group->pid);
    return why_map_get(&ranks->name_counts, group->name) == 1 && pid && !g_str_has_suffix(name, pid)
               ? g_strdup(name)
               : g_strdup_printf("process #%zu", number + 1);
}

bool why_pytorch_add_steps(const WhyFrameSearch *search)
{
    const WhyCapture *capture = search->capture;
    SteppingRanks ranks = {0};
    bool ok = true;
    for (WhyTrackId track = 0; ok && track < capture->tracks.len; track++)
        ok = !why_frame_search_has_track(search, track) || add_steps(search, track, &ranks);
    for (size_t i = 0; ok && ranks.list.len > 0 && i < capture->queues.len; i++)
        ok = !why_frame_search_has_track(search, capture->queues.at[i]) ||
             add_queue(search, capture->queues.at[i], &ranks);
    for (size_t i = 0; ok && i < ranks.list.len; i++) {
        g_autofree char *label = ranks.list.len > 1 ? dup_label(capture, &ranks, i) : NULL;
        ok = add_rank(search, &ranks.list.at[i], label);
    }
    return ok;
}

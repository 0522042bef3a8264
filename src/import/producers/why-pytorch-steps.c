/* PyTorch's frames: its profiler steps, as the CPU sees them and as the GPU does. The CPU can run a
 * step ahead, so a GPU step lasts from the end of the one before until its own last work ends:
 *
 *     CPU steps   [ 1  ][ 2  ][ 3  ]
 *     GPU work      [ of 1   ][ of 2   ][ of 3   ]
 *     GPU steps   [ 1        ][ 2      ][ 3      ] */
#include "why-pytorch.h"

#include "why-frame-builder.h"
#include "why-gpu-builder.h"

/* A process that has steps. A file that was merged from several has one for each. */
typedef struct {
    WhyGroupId group;
    WhyFrameColumn steps;
    WhyIndexes queues;
} SteppingRank;

typedef struct {
    WHY_COLUMN(SteppingRank) list;
    WhyMap of_pid;
    /* How many ranks have each process name. */
    WhyMap name_counts;
} SteppingRanks;

typedef struct {
    WhyMemory *memory;
    WhyFrameSeries steps;
    /* Per step: the GPU work it launched that ends last, and how long all of that work ran. */
    WhyFrame *gpu_steps;
    WhyTime *gpu_busy;
} StepTimes;

static void add_work(StepTimes *times, WhyTrackId track, const WhyGpuWork *work)
{
    const uint32_t step = work->submitted == WHY_TIME_NONE
                              ? WHY_NONE
                              : why_frame_series_find(&times->steps, work->submitted);
    if (step == WHY_NONE || work->submitted >= times->steps.frames[step].end)
        return;
    times->gpu_busy[step] =
        why_time_add_saturating(times->gpu_busy[step], work->range.end - work->range.start);
    if (work->range.end > times->gpu_steps[step].end) {
        times->gpu_steps[step].end = work->range.end;
        times->gpu_steps[step].subject = track;
    }
}

/* The GPU is the limit, and `gpu_bound` is set, if most steps end on it and keep it busy for most
 * of their time. */
static bool list_gpu_steps(const StepTimes *times, WhyFrameColumn *frames, bool *gpu_bound)
{
    uint32_t limited = 0;
    WhyTime previous_end = 0;
    for (uint32_t i = 0; i < times->steps.len; i++) {
        WhyFrame frame = times->steps.frames[i];
        const bool ends_on_gpu = times->gpu_steps[i].end > frame.end;
        frame.start = MAX(frame.start, previous_end);
        frame.end = MAX(frame.start, MAX(frame.end, times->gpu_steps[i].end));
        frame.subject = ends_on_gpu ? times->gpu_steps[i].subject : frame.subject;
        previous_end = frame.end;
        limited += ends_on_gpu && times->gpu_busy[i] > why_frame_duration(&frame) / 2;
        if (!why_column_push(times->memory, frames, frame))
            return false;
    }
    *gpu_bound = limited > times->steps.len / 2;
    return true;
}

static bool add_rank(const WhyFrameSearch *search, SteppingRank *rank, const char *label)
{
    WhyBuilder *builder = search->builder;
    WhyMemory *memory = search->memory;
    const char *step_name = search->row->name;
    const char *gpu_step_name = "ProfilerStep (GPU)";
    StepTimes times = {.memory = memory,
                       .gpu_steps = why_memory_array(memory, WhyFrame, rank->steps.len),
                       .gpu_busy = why_memory_array(memory, WhyTime, rank->steps.len)};
    if (!times.gpu_steps || !times.gpu_busy ||
        !why_frame_series_init(memory, &times.steps, step_name, &rank->steps))
        return false;
    for (size_t i = 0; i < rank->queues.len; i++) {
        const WhyQueue *queue = search->capture->tracks.at[rank->queues.at[i]].queue;
        for (size_t each = 0; each < queue->work.len; each++)
            add_work(&times, rank->queues.at[i], &queue->work.at[each]);
    }
    WhyFrameColumn gpu_steps = {0};
    bool gpu_bound = false;
    if (rank->queues.len > 0 && !list_gpu_steps(&times, &gpu_steps, &gpu_bound))
        return false;
    why_memory_release(memory, times.gpu_steps);
    why_memory_release(memory, times.gpu_busy);

    if (gpu_bound)
        return why_builder_add_frames_of_rank(builder, gpu_step_name, label, &gpu_steps) &&
               why_builder_add_frames_of_rank(builder, step_name, label, &rank->steps);
    return why_builder_add_frames_of_rank(builder, step_name, label, &rank->steps) &&
           why_builder_add_frames_of_rank(builder, gpu_step_name, label, &gpu_steps);
}

static const WhyGroup *group_of(const WhyCapture *capture, WhyTrackId track)
{
    return &capture->groups.at[capture->tracks.at[track].group];
}

static bool add_steps(WhyMemory *memory, const WhyCapture *capture, WhyTrackId track,
                      const WhyFrameColumn *steps, SteppingRanks *ranks)
{
    const uint32_t number = why_map_number(memory, &ranks->of_pid, group_of(capture, track)->pid);
    if (number == ranks->list.len &&
        !(why_map_count(memory, &ranks->name_counts, group_of(capture, track)->name) &&
          why_column_push(memory, &ranks->list,
                          (SteppingRank){.group = capture->tracks.at[track].group})))
        return false;
    bool ok = number != WHY_NONE;
    for (size_t i = 0; ok && i < steps->len; i++)
        ok = why_column_push(memory, &ranks->list.at[number].steps, steps->at[i]);
    return ok;
}

/* A queue works for the process that submits to it. */
static bool add_queue(WhyBuilder *builder, const WhyCapture *capture, WhyTrackId track,
                      SteppingRanks *ranks)
{
    const WhyQueue *queue = capture->tracks.at[track].queue;
    WhyTrackId submitter = WHY_NONE;
    for (size_t i = 0; submitter == WHY_NONE && i < queue->work.len; i++)
        submitter = queue->work.at[i].submitter;
    const uint32_t number = submitter != WHY_NONE
                                ? why_map_get(&ranks->of_pid, group_of(capture, submitter)->pid)
                            : ranks->list.len == 1 ? 0
                                                   : WHY_NONE;
    if (ranks->list.len > 1)
        why_builder_give_queue_to_rank(
            builder, track, submitter == WHY_NONE ? WHY_NONE : group_of(capture, submitter)->pid);
    return number == WHY_NONE ||
           why_column_push(why_builder_get_memory(builder), &ranks->list.at[number].queues, track);
}

/* Tells a rank's series from the others. Scripts and comparisons go by a series' name, so the label
 * holds no pid and is not translated. */
static char *dup_label(const WhyCapture *capture, const SteppingRanks *ranks, size_t number)
{
    const WhyGroup *group = &capture->groups.at[ranks->list.at[number].group];
    const char *name = why_capture_text(capture, group->name);
    const char *pid = why_capture_text(capture, group->pid);
    return why_map_get(&ranks->name_counts, group->name) == 1 && pid && !g_str_has_suffix(name, pid)
               ? g_strdup(name)
               : g_strdup_printf("process #%zu", number + 1);
}

bool why_pytorch_add_steps(const WhyFrameSearch *search)
{
    const WhyCapture *capture = search->capture;
    WhyMemory *memory = search->memory;
    SteppingRanks ranks = {0};
    WhyFrameColumn steps = {0};
    bool ok = true;
    for (WhyTrackId track = 0; ok && track < capture->tracks.len; track++) {
        steps.len = 0;
        ok = !why_frame_search_has_track(search, track) ||
             (why_frames_collect(memory, capture, track, &search->marker, &steps) &&
              (steps.len == 0 || add_steps(memory, capture, track, &steps, &ranks)));
    }
    for (size_t i = 0; ok && ranks.list.len > 0 && i < capture->queues.len; i++)
        ok = !why_frame_search_has_track(search, capture->queues.at[i]) ||
             add_queue(search->builder, capture, capture->queues.at[i], &ranks);
    for (size_t i = 0; ok && i < ranks.list.len; i++) {
        g_autofree char *label = ranks.list.len > 1 ? dup_label(capture, &ranks, i) : NULL;
        ok = add_rank(search, &ranks.list.at[i], label);
        why_column_clear(memory, &ranks.list.at[i].queues);
    }
    why_column_clear(memory, &steps);
    why_column_clear(memory, &ranks.list);
    why_map_clear(memory, &ranks.of_pid);
    why_map_clear(memory, &ranks.name_counts);
    return ok;
}

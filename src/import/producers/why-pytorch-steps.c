/* PyTorch's frames: its steps, as the CPU sees them and as the GPU does. The CPU can run a
 * step ahead, so a GPU step lasts from the end of the one before until its own last work ends:
 *
 *     CPU steps   [ 1  ][ 2  ][ 3  ]
 *     GPU work      [ of 1   ][ of 2   ][ of 3   ]
 *     GPU steps   [ 1        ][ 2      ][ 3      ] */
#include "why-pytorch-steps.h"

#include "why-frame-builder.h"
#include "why-gpu-builder.h"
#include "why-gpu.h"
#include "why-pytorch.h"

#define PYTHON_CATEGORY "python_function"

/* What marks a program's steps. */
typedef struct {
    /* The name of the series. */
    const char *name;
    /* A glob for the marking slices' names, and their category; or NULL for any. */
    const char *pattern;
    const char *category;
    /* The names differ from step to step, so the labels get `name` for their key. */
    bool names_vary;
    /* The slice is only the last part of a step, which begins where the one before ends. */
    bool only_ends_step;
    /* A glob for the steps before which a server may have had nothing to do. Before any other step
     * requests were waiting, so the step before lasts until then. NULL is for all steps. */
    const char *may_follow_idle;
} StepKind;

/* The first kind that a source has gives its steps. */
static const StepKind unscheduled_kinds[] = {
    /* vLLM, then its older versions */
    {"execute_context", "execute_*context_*_generation_*", WHY_PYTORCH_ANNOTATION_CATEGORY,
     .names_vary = true, .may_follow_idle = "*_generation_0(*"},
    {"execute_new", "execute_new_*_cached_*", WHY_PYTORCH_ANNOTATION_CATEGORY, .names_vary = true,
     .may_follow_idle = "*_cached_0"},
    {"execute_model", "*vllm/*worker*.py(*): execute_model", .category = PYTHON_CATEGORY},
    /* SGLang, then its older versions */
    {"step", "step[* bs=*]", WHY_PYTORCH_ANNOTATION_CATEGORY, .names_vary = true,
     .may_follow_idle = "step[EXTEND*"},
    {"run_batch", "*sglang/*/scheduler.py(*): run_batch", .category = PYTHON_CATEGORY},
    /* Any training loop */
    {"Optimizer.step", "Optimizer.step#*", .only_ends_step = true},
};

/* A process that has steps. A file that was merged from several has one for each. */
typedef struct {
    const WhyGroup *group;
    WhyFrameColumn steps;
    WhyIndexes queues;
} SteppingRank;

typedef struct {
    const StepKind *kind;
    WhyFrameMarker marker;
    WHY_COLUMN(SteppingRank) list;
    WhyMap of_pid;
    /* How many ranks have each process name. */
    WhyMap name_counts;
} SteppingRanks;

/* The GPU work that one step launched: when the first of it starts, where and when the last ends,
 * and how long all ran. */
typedef struct {
    WhyTrackId queue;
    WhyTime start;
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
    all[step].start =
        all[step].end > 0 ? MIN(all[step].start, work->range.start) : work->range.start;
    all[step].busy = why_time_add_saturating(all[step].busy, work->range.end - work->range.start);
    all[step].queue = work->range.end > all[step].end ? queue : all[step].queue;
    all[step].end = MAX(all[step].end, work->range.end);
}

/* When the GPU was done with the step before the first. The recording may hold the end of that
 * step's work, without its launches. If it does not, and the first step's work starts only after
 * the CPU has left the step, then the GPU was still at work that was not recorded. */
static WhyTime find_earlier_end(const WhyCapture *capture, const WhyFrame *first,
                                const StepWork *work)
{
    if (work->end == 0)
        return first->start;
    const WhyQueue *queue = capture->tracks.at[work->queue].queue;
    const uint32_t before = why_queue_work_from(queue, work->start);
    const WhyTime recorded =
        before > 0 ? MIN(queue->work.at[before - 1].range.end, work->start) : 0;
    return recorded <= first->start && work->start > first->end ? work->start : recorded;
}

static bool add_rank(const WhyFrameSearch *search, const char *step_name, SteppingRank *rank,
                     const char *label)
{
    WhyBuilder *builder = search->builder;
    g_autofree char *gpu_step_name = g_strconcat(step_name, " (GPU)", NULL);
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
        frame.start = MAX(frame.start, i > 0 ? gpu_steps.at[i - 1].end
                                             : find_earlier_end(search->capture, &frame, work));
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

/* Turns a thread's marking slices into its steps. A step that is more than its slice has none. */
static void extend_steps(const WhyCapture *capture, const StepKind *kind, WhyFrameColumn *steps)
{
    for (size_t i = 0; i + 1 < steps->len; i++) {
        WhyFrame *step = &steps->at[i];
        const WhyFrame *next = step + 1;
        if (kind->only_ends_step)
            *step = (WhyFrame){step->end, MAX(step->end, next->end), .subject = step->subject,
                               .slice = WHY_NONE, .status = next->status};
        else if (kind->may_follow_idle &&
                 !g_pattern_match_simple(kind->may_follow_idle,
                                         why_slice_name(capture, next->slice)))
            step->end = next->start;
    }
    /* Nothing says when the first step began. */
    if (kind->only_ends_step)
        steps->len--;
}

/* A GPU has a copy of each annotation. */
static bool is_copy(const WhyCapture *capture, const WhyLabel *label)
{
    return strcmp(why_capture_text(capture, label->category),
                  WHY_PYTORCH_GPU_ANNOTATION_CATEGORY) == 0;
}

static bool add_steps(const WhyFrameSearch *search, WhyTrackId track, SteppingRanks *ranks)
{
    const WhyGroup *group = group_of(search->capture, track);
    WhyFrameColumn steps = {0};
    if (!why_frames_collect(search->scratch, search->capture, track, &ranks->marker, &steps))
        return false;
    if (steps.len == 0 ||
        is_copy(search->capture, why_slice_label(search->capture, steps.at[0].slice)))
        return true;
    extend_steps(search->capture, ranks->kind, &steps);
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

static bool add_series(const WhyFrameSearch *search, const StepKind *kind, WhyFrameMarker marker)
{
    const WhyCapture *capture = search->capture;
    SteppingRanks ranks = {.kind = kind, .marker = marker};
    bool ok = true;
    for (WhyTrackId track = 0; ok && track < capture->tracks.len; track++)
        ok = !why_frame_search_has_track(search, track) || add_steps(search, track, &ranks);
    for (size_t i = 0; ok && ranks.list.len > 0 && i < capture->queues.len; i++)
        ok = !why_frame_search_has_track(search, capture->queues.at[i]) ||
             add_queue(search, capture->queues.at[i], &ranks);
    for (size_t i = 0; ok && i < ranks.list.len; i++) {
        g_autofree char *label = ranks.list.len > 1 ? dup_label(capture, &ranks, i) : NULL;
        ok = add_rank(search, kind->name, &ranks.list.at[i], label);
    }
    return ok;
}

bool why_pytorch_add_steps(const WhyFrameSearch *search)
{
    return add_series(search, &(StepKind){.name = search->row->name}, search->marker);
}

/* The first of the kind's labels from `label` on, or NULL. */
static WhyLabel *find_label(const WhyCapture *capture, const StepKind *kind, bool takes_copies,
                            WhyLabel *label)
{
    g_autoptr(GPatternSpec) pattern = g_pattern_spec_new(kind->pattern);
    const WhyStr category =
        kind->category ? why_strings_find(capture->strings, kind->category) : WHY_NONE;
    const WhyStr copies = why_strings_find(capture->strings, WHY_PYTORCH_GPU_ANNOTATION_CATEGORY);
    for (; label && label < capture->labels.at + capture->labels.len; label++) {
        const bool may_mark = label->category == copies
                                  ? takes_copies
                                  : !kind->category || label->category == category;
        if (may_mark &&
            g_pattern_spec_match_string(pattern, why_capture_text(capture, label->name)))
            return label;
    }
    return NULL;
}

bool why_pytorch_add_unscheduled_steps(const WhyFrameSearch *search)
{
    const WhyCapture *capture = search->capture;
    const size_t known = capture->frame_series.len;
    for (size_t i = 0; i < G_N_ELEMENTS(unscheduled_kinds) && capture->frame_series.len == known;
         i++) {
        const WhyLabel *label =
            find_label(capture, &unscheduled_kinds[i], false, capture->labels.at);
        if (label &&
            !add_series(search, &unscheduled_kinds[i],
                        (WhyFrameMarker){label->key, label->category, WHY_FRAMES_ARE_SLICES}))
            return false;
    }
    return true;
}

bool why_pytorch_unite_steps(WhyBuilder *builder, WhyCapture *capture)
{
    for (size_t i = 0; i < G_N_ELEMENTS(unscheduled_kinds); i++) {
        const StepKind *kind = &unscheduled_kinds[i];
        WhyLabel *first =
            kind->names_vary ? find_label(capture, kind, true, capture->labels.at) : NULL;
        for (WhyLabel *label = first; label; label = find_label(capture, kind, true, label + 1)) {
            label->key = why_builder_intern(builder, kind->name);
            label->hash = first->hash;
            label->roles |= WHY_ROLE_CORRELATED_FRAME;
            if (label->key == WHY_NONE)
                return false;
        }
    }
    return true;
}

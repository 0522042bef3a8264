/* Cuts a strand's own time into stints, each with one context. */
#include "why-draft.h"

#include "why-samples.h"
#include "why-sweep.h"
#include "why-tree-stacks.h"

/* A slice in which this many frames begin is a thread's whole loop, and no call made in it. */
#define LOOP_FRAMES 4

/* The context of the slice that was last met in a row, inside `root`. */
typedef struct WhyKnownContext {
    WhySliceId slice;
    WhyContextId root;
    WhyContextId context;
} KnownContext;

/* A range in which a track is in one state and one task. */
typedef struct {
    WhyDraft *draft;
    WhyStrandId strand;
    WhyTrackId track;
    WhyTaskId task;
    WhyRange range;
    WhyPathState state;
} Stretch;

static WhyContextId *new_unknown_contexts(WhyMemory *memory, size_t len)
{
    WhyContextId *contexts = why_memory_array(memory, WhyContextId, len);
    if (contexts)
        memset(contexts, 0xff, len * sizeof(WhyContextId));
    return contexts;
}

bool why_draft_init_contexts(WhyDraft *draft)
{
    const WhyCapture *capture = draft->capture;
    uint32_t rows = 0;
    for (size_t i = 0; i < capture->tracks.len; i++)
        rows = MAX(rows, capture->tracks.at[i].row_count);
    draft->context_of_row = why_memory_array(draft->scratch, KnownContext, rows);
    draft->context_of_task_label = new_unknown_contexts(draft->scratch, capture->labels.len);
    draft->context_of_track = new_unknown_contexts(draft->scratch, capture->tracks.len);
    for (uint32_t row = 0; draft->context_of_row && row < rows; row++)
        draft->context_of_row[row].slice = WHY_NONE;
    return draft->context_of_row && draft->context_of_task_label && draft->context_of_track;
}

/* Completes a context from its parent, and adds it. `is_owner` is whether it is to own its time. */
static WhyContextId add_context(WhyDraft *draft, WhyContext context, bool is_owner)
{
    WhyNetwork *network = draft->network;
    context.owner = (WhyContextId)network->contexts.len;
    context.task = WHY_NONE;
    if (context.parent != WHY_NONE) {
        const WhyContext *parent = &network->contexts.at[context.parent];
        /* A thread's name stands only for its time outside all calls, so it is no parent of theirs.
         */
        context.parent = parent->label == WHY_NONE ? WHY_NONE : context.parent;
        context.task = parent->task;
        context.owner = is_owner ? context.owner : parent->owner;
        context.awaits = parent->awaits != WHY_AWAITS_NOTHING ? parent->awaits : context.awaits;
    }
    return why_column_push(network->memory, &network->contexts, context)
               ? (WhyContextId)network->contexts.len - 1
               : WHY_NONE;
}

static WhyContextId find_root(const Stretch *stretch)
{
    WhyDraft *draft = stretch->draft;
    const bool is_task = stretch->task != WHY_NONE;
    const WhyLabelId label = is_task ? why_task(draft->capture, stretch->task)->label : WHY_NONE;
    WhyContextId *root =
        is_task ? &draft->context_of_task_label[label] : &draft->context_of_track[stretch->track];
    if (*root != WHY_NONE)
        return *root;
    *root = add_context(draft, (WhyContext){label, stretch->track, .parent = WHY_NONE}, true);
    if (*root != WHY_NONE && is_task)
        draft->network->contexts.at[*root].task = *root;
    return *root;
}

static WhyContextId enter_slice(WhyDraft *draft, WhyContextId parent, WhyLabelId label)
{
    uint32_t *known =
        why_map_slot(draft->scratch, &draft->context_of_call, why_pair(parent, label));
    if (known && *known == WHY_NONE)
        *known = add_context(draft,
                             (WhyContext){label, WHY_NONE, parent,
                                          .awaits = draft->capture->labels.at[label].code.awaits},
                             true);
    return known ? *known : WHY_NONE;
}

/* Slices that began before the stretch's task belong to the thread that runs it. */
static WhyContextId find_slice_context(const Stretch *stretch, WhyContextId root,
                                       WhyDeepest deepest)
{
    WhyDraft *draft = stretch->draft;
    const WhySlices *slices = &draft->capture->slices;
    const WhyTime earliest = stretch->task == WHY_NONE
                                 ? WHY_TIME_NONE
                                 : why_task(draft->capture, stretch->task)->time[WHY_STARTED];
    KnownContext *known = draft->context_of_row;
    WhyContextId context = root;
    uint32_t row = deepest.row + 1;
    for (WhySliceId slice = deepest.slice; slice != WHY_NONE && slices->start[slice] >= earliest;
         slice = slices->parent[slice]) {
        if (known[row - 1].slice == slice && known[row - 1].root == root) {
            context = known[row - 1].context;
            break;
        }
        known[--row] = (KnownContext){slice, root, WHY_NONE};
    }
    for (; context != WHY_NONE && row <= deepest.row; row++)
        context = known[row].context = enter_slice(draft, context, slices->label[known[row].slice]);
    return context;
}

static WhyContextId find_stack_context(WhyDraft *draft, WhyContextId base, WhyStackId stack)
{
    const WhyCapture *capture = draft->capture;
    WhyContextId context = base;
    draft->pending.len = 0;
    for (; stack != WHY_NONE; stack = capture->stacks.at[stack].parent) {
        const WhyContextId known = why_map_get(&draft->context_of_stack, why_pair(base, stack));
        if (known != WHY_NONE) {
            context = known;
            break;
        }
        if (!why_column_push(draft->scratch, &draft->pending, stack))
            return WHY_NONE;
    }
    while (context != WHY_NONE && draft->pending.len > 0) {
        stack = draft->pending.at[--draft->pending.len];
        const WhyFunction *function = why_stack_function(capture, stack);
        const WhyCodeKind code = function->code.kind;
        context = add_context(
            draft,
            (WhyContext){function->label, WHY_NONE, context, .awaits = function->code.awaits},
            code != WHY_CODE_DISPATCH && code != WHY_CODE_INTERNAL);
        if (!why_map_set(draft->scratch, &draft->context_of_stack, why_pair(base, stack), context))
            return WHY_NONE;
    }
    return context;
}

/* What the samples say of a time. */
typedef struct {
    WhyStackId stack;
    WhyTime until;
    /* The thread is shown to be at work, or to be doing nothing. Neither may be the case. */
    bool is_busy;
    bool is_idle;
} Sampled;

/* `slice` is the deepest there, or WHY_NONE. */
static Sampled find_sampled(const Stretch *stretch, WhySliceId slice, WhyTime time)
{
    const WhyCapture *capture = stretch->draft->capture;
    const WhyTrack *track = &capture->tracks.at[stretch->track];
    const WhySamples *samples = why_thread_time_samples(capture, stretch->track);
    const bool has_scheduler = track->vertex_count > 0 && stretch->state != WHY_PATH_UNKNOWN;
    if (has_scheduler && stretch->state != WHY_PATH_RUNNING)
        return (Sampled){why_thread_blocked_stack(capture, stretch->track, time),
                         .until = INT64_MAX};
    if (!samples)
        return (Sampled){WHY_NONE, .until = INT64_MAX};

    const uint32_t next = why_samples_from(samples, time + 1);
    const WhySample *sample = next > 0 ? &samples->at[next - 1] : NULL;
    WhyTime until = next < samples->len ? samples->at[next].time : INT64_MAX;
    if (has_scheduler) {
        /* The thread ran throughout, and only the samples of this run tell where. */
        if (!sample || sample->time < stretch->range.start)
            sample = until <= stretch->range.end ? &samples->at[next] : NULL;
    } else if (sample) {
        const WhyTime end =
            capture->slices.end[why_tier_slices(track, WHY_TIER_CPU_USE).first + next - 1];
        until = end > time ? MIN(until, end) : until;
        /* Where the sampler was held up, the thread stayed in what the samples on both sides share.
         */
        if (end <= time && next < samples->len && slice != WHY_NONE &&
            capture->slices.start[slice] <= sample->time && capture->slices.end[slice] >= until)
            return (Sampled){why_stacks_find_common(capture, sample->stack, sample[1].stack),
                             .until = until};
        sample = end > time ? sample : NULL;
    }
    if (!sample || sample->stack == WHY_NONE)
        return (Sampled){WHY_NONE, until, .is_idle = stretch->state == WHY_PATH_UNKNOWN};
    const bool is_idle = capture->stacks.at[sample->stack].idle;
    return (Sampled){sample->stack, until, !is_idle, is_idle && stretch->state != WHY_PATH_RUNNING};
}

static bool awaits_tick(WhyAwaited awaits)
{
    return awaits == WHY_AWAITS_TIMER || awaits == WHY_AWAITS_DISPLAY ||
           awaits == WHY_AWAITS_EVENTS;
}

static bool is_between_calls(const Stretch *stretch, WhySliceId slice)
{
    const WhyCapture *capture = stretch->draft->capture;
    if (slice != WHY_NONE && awaits_tick(why_slice_label(capture, slice)->code.awaits))
        slice = capture->slices.parent[slice];
    if (stretch->task != WHY_NONE || slice == WHY_NONE)
        return stretch->task == WHY_NONE;
    const WhyRange range = why_slice_range(capture, slice);
    return (range.end - range.start) / LOOP_FRAMES >= stretch->draft->period &&
           why_draft_count_frames(stretch->draft, range) >= LOOP_FRAMES;
}

static WhyStint describe(const Stretch *stretch, WhySliceId slice, const Sampled *sampled,
                         WhyContextId context)
{
    const WhyPathState state = stretch->state;
    const bool is_measured = stretch->draft->capture->tracks.at[stretch->track].vertex_count > 0;
    const bool is_in_sleep = awaits_tick(stretch->draft->network->contexts.at[context].awaits);
    const bool is_active = state == WHY_PATH_RUNNING || state == WHY_PATH_PREEMPTED ||
                           state == WHY_PATH_QUEUED || state == WHY_PATH_DISK || sampled->is_busy;
    const bool is_asleep = is_measured && state != WHY_PATH_UNKNOWN
                               ? !is_active && (state != WHY_PATH_BLOCKED || is_in_sleep)
                               : is_in_sleep || sampled->is_idle || state == WHY_PATH_TIMER;
    return (WhyStint){.context = context,
                      .kind = WHY_STINT_WORK,
                      .is_asleep = is_asleep,
                      .is_blind = state == WHY_PATH_BLOCKED && !is_active && !is_asleep,
                      .is_gap = (is_asleep || !is_active) && is_between_calls(stretch, slice)};
}

/* Joins the stint to the strand's last if they are alike, unless `begins_anew`. */
static bool append(WhyDraft *draft, WhyStrandId strand, WhyStint stint, bool begins_anew)
{
    WhyNetwork *network = draft->network;
    WhyStint *last = network->stints.len > network->strands.at[strand].first_stint
                         ? &network->stints.at[network->stints.len - 1]
                         : NULL;
    if (!begins_anew && last && last->context == stint.context && last->kind == stint.kind &&
        last->is_asleep == stint.is_asleep && last->is_blind == stint.is_blind &&
        last->is_gap == stint.is_gap) {
        last->end = stint.end;
        return true;
    }
    return network->stints.len < WHY_NONE - 1
               ? why_column_push(network->memory, &network->stints, stint)
               : why_memory_refuse_rows(network->memory);
}

bool why_draft_add_work(WhyDraft *draft, WhyStrandId strand, WhyTrackId id, WhyTaskId task,
                        WhyRange range, WhyPathState state)
{
    const Stretch stretch = {draft, strand, id, task, range, state};
    const WhyTrack *track = &draft->capture->tracks.at[id];
    const WhyContextId root = find_root(&stretch);
    WhySliceId cursors[WHY_MAX_SEARCHED_ROWS];
    memset(cursors, 0, MIN(track->row_count, WHY_MAX_SEARCHED_ROWS) * sizeof cursors[0]);
    /* A sleep that ends a frame and the work that begins the next can be one gap between slices. */
    const WhyTime *boundaries = draft->boundaries.at;
    const uint32_t boundary_count = draft->tracks[id].leads ? (uint32_t)draft->boundaries.len : 0;
    uint32_t boundary = 0;

    for (WhyTime time = range.start; time < range.end;) {
        boundary = WHY_GALLOP(i, boundary, boundary_count, boundaries[i] > time);
        const WhyDeepest deepest = why_sweep_stack(draft->capture, track, cursors, time);
        const Sampled sampled = find_sampled(&stretch, deepest.slice, time);
        WhyContextId context =
            root == WHY_NONE ? root : find_slice_context(&stretch, root, deepest);
        if (context != WHY_NONE && sampled.stack != WHY_NONE)
            context = find_stack_context(draft, context, sampled.stack);
        if (context == WHY_NONE)
            return false;
        WhyStint stint = describe(&stretch, deepest.slice, &sampled, context);
        stint.end = MIN(MIN(range.end, deepest.until), sampled.until);
        if (boundary < boundary_count)
            stint.end = MIN(stint.end, boundaries[boundary]);
        if (!append(draft, strand, stint, boundary > 0 && boundaries[boundary - 1] == time))
            return false;
        time = stint.end;
    }
    return true;
}

bool why_draft_add_wait(WhyDraft *draft, WhyStrandId strand, WhyRange range)
{
    return range.start >= range.end ||
           append(draft, strand, (WhyStint){range.end, WHY_NONE, .kind = WHY_STINT_WAIT}, true);
}

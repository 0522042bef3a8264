/* Merges samples or slices into the call tree of why-call-tree.h. */
#include "why-call-tree.h"

#include "why-gpu.h"
#include "why-sampled-time.h"
#include "why-samples.h"
#include "why-text.h"

/* A timer's period is measured, so periods within 1/PERIOD_TOLERANCE count as equal. */
#define PERIOD_TOLERANCE 20
/* How far up a stack a recursion is looked for, so that the cost stays linear. */
#define MAX_ROUND_LEN 256

/* Time in a stack that was sampled without its callers. */
typedef struct {
    WhyStackId callers;
    WhyStackId stack;
    int64_t weight;
} Orphan;

typedef struct {
    const WhyCapture *capture;
    const WhyCallQuery *query;
    GCancellable *cancellable;
    WhyCallTree *tree;
    WhyMemory *scratch;
    WhyMap child_of_callee;
    /* For each track, when it runs on the query's path. NULL if the query has no path. */
    WhyRangeUnion *running;
    /* The samples that are being added, and the weight of each stack so far. */
    const WhySamples *samples;
    int64_t *weights;
    WHY_COLUMN(Orphan) orphans;
} TreeBuilder;

/* Finds or adds a call. WHY_NONE when cancelled or refused memory. */
static uint32_t find_child(TreeBuilder *builder, uint32_t parent, WhyCallee callee)
{
    WhyCallTree *tree = builder->tree;
    uint32_t *slot =
        why_map_slot(builder->scratch, &builder->child_of_callee, why_pair(parent, callee));
    if (!slot || *slot != WHY_NONE)
        return slot ? *slot : WHY_NONE;
    const WhyCall call = {callee, parent, 0, tree->calls.at[parent].first_child, 0, 0};
    if (!why_column_push(tree->memory, &tree->calls, call) ||
        g_cancellable_is_cancelled(builder->cancellable))
        return WHY_NONE;
    return *slot = tree->calls.at[parent].first_child = (uint32_t)tree->calls.len - 1;
}

static bool find_running_time(TreeBuilder *builder)
{
    const WhyPath *path = builder->query->path;
    bool ok = !path || (builder->running = why_memory_array(builder->scratch, WhyRangeUnion,
                                                            builder->capture->tracks.len));
    for (size_t i = 0; ok && path && i < path->intervals.len; i++) {
        const WhyInterval *interval = &path->intervals.at[i];
        ok = interval->state != WHY_PATH_RUNNING ||
             why_range_union_add(builder->scratch, &builder->running[interval->track],
                                 interval->range);
    }
    return ok;
}

/* How much of a range on a track is in the query's scope, and on its path. */
static WhyTime time_in_query(const TreeBuilder *builder, WhyTrackId track, WhyRange range)
{
    range = why_range_clip(range, builder->query->scope.range);
    return builder->running ? why_range_union_length_within(&builder->running[track], range)
                            : range.end - range.start;
}

static bool has_samples(const TreeBuilder *builder, WhyTrackId track)
{
    return builder->capture->tracks.at[track].samples.len > 0 &&
           why_scope_has_track(&builder->query->scope, track);
}

/* Whether a track's samples go into a tree of the event `best`. Different events do not add up,
 * except for the timers of different threads. */
static bool is_counted(const TreeBuilder *builder, WhyTrackId track, const WhySampleEvent *best)
{
    const WhySamples *samples = &builder->capture->tracks.at[track].samples;
    const WhySamples *on_thread = &builder->capture->tracks.at[samples->thread].samples;
    if (!has_samples(builder, track) || samples->event.unit != best->unit)
        return false;
    if (best->unit != WHY_WEIGHT_NANOSECONDS)
        return samples->event.name == best->name;
    /* Each thread counts one timer. That is the timer on the thread's own track if the scope has
     * it, and otherwise an extra track of the event `best`. */
    return on_thread == samples ||
           (samples->event.name == best->name &&
            !(has_samples(builder, samples->thread) && on_thread->event.unit == best->unit));
}

/* Sets the tree's event and unit. The unit is samples if they are all worth about the same. */
static const WhySampleEvent *choose_event(TreeBuilder *builder)
{
    const WhyCapture *capture = builder->capture;
    const WhySampleEvent *best = NULL;
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhySampleEvent *event = &capture->tracks.at[track].samples.event;
        if (has_samples(builder, track) && (!best || event->rank < best->rank))
            best = event;
    }
    builder->tree->unit = WHY_WEIGHT_SAMPLES;
    builder->tree->event = best ? best->name : WHY_STR_EMPTY;
    for (WhyTrackId track = 0; best && track < capture->tracks.len; track++) {
        const uint64_t period = capture->tracks.at[track].samples.event.period;
        const uint64_t difference = MAX(period, best->period) - MIN(period, best->period);
        if (is_counted(builder, track, best) &&
            (period == 0 || difference > period / PERIOD_TOLERANCE))
            builder->tree->unit = best->unit;
    }
    if (best && best->unit == WHY_WEIGHT_NANOSECONDS && builder->query->as_time)
        builder->tree->unit = WHY_WEIGHT_NANOSECONDS;
    return best;
}

static bool add_weight(TreeBuilder *builder, const WhySampledStretch *stretch, int64_t weight)
{
    const bool is_hidden = builder->query->filters & WHY_CALLS_HIDE_IDLE &&
                           (stretch->cpu == 0 || builder->capture->stacks.at[stretch->stack].idle);
    if (!is_hidden && stretch->callers != WHY_NONE && weight > 0)
        return why_column_push(builder->scratch, &builder->orphans,
                               (Orphan){stretch->callers, stretch->stack, weight});
    int64_t *sum = is_hidden ? &builder->tree->hidden : &builder->weights[stretch->stack];
    *sum = why_time_add_saturating(*sum, weight);
    return true;
}

static bool add_stretch(const WhySampledStretch *stretch, void *data)
{
    TreeBuilder *builder = data;
    const WhyTime time = time_in_query(builder, builder->samples->thread, stretch->range);
    builder->tree->timed_samples += stretch->sample && time > 0;
    return add_weight(builder, stretch, time);
}

/* Samples with weights of their own say more than their times do. */
static bool are_ticks(const WhySamples *samples)
{
    bool are_single = samples->event.unit == WHY_WEIGHT_NANOSECONDS && samples->event.period > 0;
    for (uint32_t i = 0; are_single && i < samples->len; i++)
        are_single = samples->at[i].weight == 1;
    return are_single;
}

static bool add_track_samples(TreeBuilder *builder, WhyTrackId track)
{
    const WhyRange range = builder->query->scope.range;
    const WhySamples *samples = builder->samples = &builder->capture->tracks.at[track].samples;
    if (builder->query->as_time && are_ticks(samples))
        return why_sampled_time_visit(builder->capture, track, range, add_stretch, builder);
    const uint64_t weight_scale =
        builder->tree->unit == WHY_WEIGHT_SAMPLES ? 1 : MAX(samples->event.period, 1);
    bool ok = true;
    for (uint32_t i = why_samples_from(samples, range.start);
         ok && i < samples->len && samples->at[i].time < range.end; i++) {
        const WhySample *sample = &samples->at[i];
        const WhySampledStretch moment = {
            {sample->time, sample->time + 1}, sample->stack, WHY_NONE, sample, sample->cpu};
        if (sample->stack == WHY_NONE ||
            (builder->running && time_in_query(builder, samples->thread, moment.range) == 0))
            continue;
        int64_t weight;
        if (__builtin_mul_overflow(sample->weight, weight_scale, &weight))
            weight = INT64_MAX;
        ok = add_weight(builder, &moment, weight);
    }
    return ok;
}

static bool add_samples(TreeBuilder *builder)
{
    const WhyCapture *capture = builder->capture;
    const int64_t *weights = builder->weights =
        why_memory_array(builder->scratch, int64_t, capture->stacks.len);
    /* Indexed by stack. The first pass over the stacks sets an entry to 1 if the stack or a
     * descendant has samples. The second pass replaces each 1 by the index of the stack's call. */
    uint32_t *calls = why_memory_array(builder->scratch, uint32_t, capture->stacks.len);
    if (!weights || !calls)
        return false;

    const WhySampleEvent *event = choose_event(builder);
    for (WhyTrackId track = 0; event && track < capture->tracks.len; track++)
        if (is_counted(builder, track, event) && !add_track_samples(builder, track))
            return false;
    for (size_t i = 0; i < builder->orphans.len; i++)
        calls[builder->orphans.at[i].callers] = 1;
    const WhyStack *stacks = capture->stacks.at;
    for (size_t stack = capture->stacks.len; stack-- > 0;) {
        if (weights[stack] > 0)
            calls[stack] = 1;
        if (calls[stack] && stacks[stack].parent != WHY_NONE)
            calls[stacks[stack].parent] = 1;
    }

    for (size_t stack = 0; stack < capture->stacks.len; stack++) {
        if (!calls[stack])
            continue;
        calls[stack] =
            find_child(builder, stacks[stack].parent == WHY_NONE ? 0 : calls[stacks[stack].parent],
                       stacks[stack].function);
        if (calls[stack] == WHY_NONE)
            return false;
        WhyCall *call = &builder->tree->calls.at[calls[stack]];
        call->self = why_time_add_saturating(call->self, weights[stack]);
    }
    for (size_t i = 0; i < builder->orphans.len; i++) {
        const Orphan *orphan = &builder->orphans.at[i];
        const uint32_t child =
            find_child(builder, calls[orphan->callers], stacks[orphan->stack].function);
        if (child == WHY_NONE)
            return false;
        WhyCall *call = &builder->tree->calls.at[child];
        call->self = why_time_add_saturating(call->self, orphan->weight);
    }
    return true;
}

/* The call of each slice in one row: `calls.at[i]` is that of slice `first + i`. */
typedef struct {
    WhySliceId first;
    WhyIndexes calls;
} Level;

static bool add_row(TreeBuilder *builder, WhyTrackId track, const WhyRow *row, const Level *above,
                    Level *level)
{
    const WhyCapture *capture = builder->capture;
    const WhySliceRun run = why_row_touching(capture, row, builder->query->scope.range);
    level->first = run.first;
    level->calls.len = 0;
    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const uint32_t index = capture->slices.parent[slice] - above->first;
        const uint32_t parent =
            row->depth > 0 && index < above->calls.len ? above->calls.at[index] : 0;
        const bool counts = why_slice_kind(capture, slice) == WHY_SLICE_SYNC &&
                            !why_slice_is_unfinished(capture, slice) &&
                            !why_slice_label(capture, slice)->bookkeeping;
        const WhyTime weight =
            counts ? time_in_query(builder, track, why_slice_range(capture, slice)) : 0;
        /* The children of a slice that is left out go to its parent. */
        const uint32_t call =
            weight > 0 ? find_child(builder, parent,
                                    builder->tree->names.of_label[capture->slices.label[slice]])
                       : parent;
        if (call == WHY_NONE || !why_column_push(builder->scratch, &level->calls, call))
            return false;
        WhyCall *calls = builder->tree->calls.at;
        calls[call].self = why_time_add_saturating(calls[call].self, weight);
        calls[parent].self -= parent > 0 ? weight : 0;
    }
    return !g_cancellable_is_cancelled(builder->cancellable);
}

static bool add_slices(TreeBuilder *builder)
{
    const WhyCapture *capture = builder->capture;
    Level levels[2] = {0};
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *track = &capture->tracks.at[id];
        if (track->kind == WHY_TRACK_ASYNC || !why_scope_has_track(&builder->query->scope, id) ||
            (builder->running && builder->running[id].len == 0))
            continue;
        for (uint32_t row = track->tier_rows[WHY_TIER_STACK];
             row < track->tier_rows[WHY_TIER_STACK + 1]; row++)
            if (!add_row(builder, id, &track->rows[row], &levels[(row + 1) % 2], &levels[row % 2]))
                return false;
    }
    return true;
}

static bool keep_matches(TreeBuilder *builder)
{
    const WhyCapture *capture = builder->capture;
    const WhyList *matches = builder->query->matches;
    WhyCallTree *tree = builder->tree;
    bool *matching = why_memory_array(builder->scratch, bool, tree->names.list.len);
    bool *is_under_match = why_memory_array(builder->scratch, bool, tree->calls.len);
    if (!matching || !is_under_match)
        return false;
    for (size_t i = 0; i < matches->items.len; i++)
        matching[tree->names.of_label[capture->slices.label[matches->items.at[i]]]] = true;
    for (size_t i = 1; i < tree->calls.len; i++) {
        WhyCall *call = &tree->calls.at[i];
        is_under_match[i] =
            is_under_match[call->parent] ||
            matching[tree->of_samples
                         ? tree->names.of_label[capture->functions.at[call->callee].label]
                         : call->callee];
        call->self = is_under_match[i] ? call->self : 0;
    }
    return true;
}

/* The code of each callee. A name that several labels share is the program's own if one is. */
static const WhyCode *list_codes(const TreeBuilder *builder)
{
    const WhyCapture *capture = builder->capture;
    const WhyCallTree *tree = builder->tree;
    WhyCode *codes = why_memory_array(builder->scratch, WhyCode, tree->callee_count);
    for (uint32_t i = 0; codes && i < tree->callee_count; i++)
        codes[i] =
            tree->of_samples ? capture->functions.at[i].code : (WhyCode){.kind = WHY_CODE_INTERNAL};
    for (size_t i = 0; codes && !tree->of_samples && i < capture->labels.len; i++) {
        const WhyNameId name = tree->names.of_label[i];
        if (codes[name].kind != WHY_CODE_OWN)
            codes[name] = capture->labels.at[i].code;
        /* The detail of dispatch names what it calls, as in "FunctionCall · tick". */
        if (codes[name].kind == WHY_CODE_DISPATCH &&
            tree->names.list.at[name].detail != WHY_STR_EMPTY)
            codes[name].kind = WHY_CODE_OWN;
    }
    return codes;
}

/* A sample that used the CPU in a sleep or a join is work, but a slice of one is by the clock. */
static bool waits_for_work(const WhyCallTree *tree, WhyCode code)
{
    return code.awaits == WHY_AWAITS_EVENTS ||
           (!tree->of_samples &&
            (code.awaits == WHY_AWAITS_TIMER || code.awaits == WHY_AWAITS_THREAD));
}

/* As find_child(), but goes back up to a call of the same callee if no function is on the stack
 * only below that call. `is_outermost` says of each call whether it is its function's first. */
static uint32_t find_folded_child(TreeBuilder *builder, bool *is_outermost, uint32_t parent,
                                  WhyCallee callee)
{
    const WhyCall *calls = builder->tree->calls.at;
    bool loses_a_function = false;
    uint32_t above = parent;
    for (unsigned i = 0; above > 0 && calls[above].callee != callee; i++) {
        loses_a_function |= is_outermost[above];
        above = i < MAX_ROUND_LEN ? calls[above].parent : 0;
    }
    if (above > 0 && !loses_a_function)
        return above;
    const uint32_t child = find_child(builder, parent, callee);
    if (child != WHY_NONE)
        is_outermost[child] = above == 0;
    return child;
}

/* Builds the tree anew from its own calls, as the query's filters ask. */
static bool apply_filters(TreeBuilder *builder)
{
    WhyCallTree *tree = builder->tree;
    const WhyCallFilters filters = builder->query->filters;
    const size_t len = tree->calls.len;
    WhyCall *former = why_memory_array(builder->scratch, WhyCall, len);
    uint32_t *merged_into = why_memory_array(builder->scratch, uint32_t, len);
    bool *is_idle = why_memory_array(builder->scratch, bool, len);
    bool *is_outermost = why_memory_array(builder->scratch, bool, len);
    const WhyCode *codes = list_codes(builder);
    if (!former || !merged_into || !is_idle || !is_outermost || !codes)
        return false;
    memcpy(former, tree->calls.at, len * sizeof *former);
    why_map_clear(builder->scratch, &builder->child_of_callee);
    tree->calls.len = 1;
    tree->calls.at[0].first_child = 0;

    for (size_t i = 1; i < len; i++) {
        const WhyCall *call = &former[i];
        const WhyCode code = codes[call->callee];
        /* An event loop may run its handlers inside the call in which it waits. */
        is_idle[i] =
            filters & WHY_CALLS_HIDE_IDLE &&
            (waits_for_work(tree, code) || (is_idle[call->parent] && code.kind != WHY_CODE_OWN &&
                                            code.kind != WHY_CODE_DISPATCH));
        uint32_t into = merged_into[call->parent];
        if (!(filters & WHY_CALLS_OWN_CODE) || code.kind == WHY_CODE_OWN)
            into = filters & WHY_CALLS_FOLD_RECURSION
                       ? find_folded_child(builder, is_outermost, into, call->callee)
                       : find_child(builder, into, call->callee);
        if (into == WHY_NONE)
            return false;
        merged_into[i] = into;
        int64_t *sum = is_idle[i] || into == 0 ? &tree->hidden : &tree->calls.at[into].self;
        *sum = why_time_add_saturating(*sum, call->self);
    }
    return true;
}

static bool add_calls(TreeBuilder *builder)
{
    const WhyCallQuery *query = builder->query;
    WhyCallTree *tree = builder->tree;
    tree->callee_count =
        (uint32_t)(query->of_samples ? builder->capture->functions.len : tree->names.list.len);
    return (query->of_samples ? add_samples : add_slices)(builder) &&
           (!query->matches || keep_matches(builder)) &&
           (!query->filters || apply_filters(builder));
}

WhyCallTree *why_call_tree_new(const WhyCapture *capture, const WhyCallQuery *query,
                               GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyCallTree) tree = why_result_new(sizeof(WhyCallTree));
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    TreeBuilder builder = {capture, query, cancellable, tree, .scratch = scratch};
    tree->of_samples = query->of_samples;
    tree->unit = WHY_WEIGHT_NANOSECONDS;
    if (!why_column_push(tree->memory, &tree->calls, (WhyCall){.callee = WHY_NONE}) ||
        !why_names_init(tree->memory, capture, &tree->names) || !find_running_time(&builder) ||
        !add_calls(&builder)) {
        why_memory_explain_failure(scratch, cancellable, error);
        return NULL;
    }
    for (WhyCall *call = tree->calls.at + tree->calls.len - 1; call > tree->calls.at; call--) {
        call->total = why_time_add_saturating(call->total, call->self);
        tree->calls.at[call->parent].total =
            why_time_add_saturating(tree->calls.at[call->parent].total, call->total);
    }
    return g_steal_pointer(&tree);
}

static int compare_ranks(const void *first, const void *second)
{
    const WhySampleEvent *a = first;
    const WhySampleEvent *b = second;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

GArray *why_list_sampled_events(const WhyCapture *capture)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(WhySampleEvent));
    for (WhyTrackId track = 0; track < capture->tracks.len; track++)
        if (capture->tracks.at[track].samples.len > 0)
            g_array_append_val(events, capture->tracks.at[track].samples.event);
    g_array_sort(events, compare_ranks);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int_hash, g_int_equal);
    GArray *names = g_array_new(FALSE, FALSE, sizeof(WhyStr));
    for (unsigned i = 0; i < events->len; i++) {
        WhyStr *name = &g_array_index(events, WhySampleEvent, i).name;
        if (g_hash_table_add(seen, name))
            g_array_append_vals(names, name, 1);
    }
    return names;
}

void why_scope_choose_event(const WhyCapture *capture, WhyScope *scope, WhyStr event)
{
    bool *chosen = g_new0(bool, capture->tracks.len + 1);
    for (WhyTrackId track = 0; track < capture->tracks.len; track++) {
        const WhySamples *samples = &capture->tracks.at[track].samples;
        chosen[track] =
            samples->len > 0 && samples->event.name == event &&
            (why_scope_has_track(scope, track) || why_scope_has_track(scope, samples->thread));
    }
    why_scope_clear(scope);
    scope->tracks = g_bytes_new_take(chosen, capture->tracks.len + 1);
}

char *why_callee_dup_name(const WhyCapture *capture, const WhyCallTree *tree, WhyCallee callee)
{
    return tree->of_samples ? g_strdup(why_function_name(capture, &capture->functions.at[callee]))
                            : why_names_dup_text(capture, &tree->names, callee);
}

uint32_t why_callee_hash(const WhyCapture *capture, const WhyCallTree *tree, WhyCallee callee)
{
    return tree->of_samples
               ? capture->labels.at[capture->functions.at[callee].label].hash
               : why_text_hash(why_capture_text(capture, tree->names.list.at[callee].key));
}

typedef struct {
    const WhyCapture *capture;
    WhyCallee callee;
    /* For samples, whether each stack contains the callee; NULL for slices. */
    bool *has_callee;
    WhyNames names;
} Wanted;

static bool is_wanted(WhySliceId slice, const void *data)
{
    const Wanted *wanted = data;
    const WhyCapture *capture = wanted->capture;
    const WhySliceKind kind = why_slice_kind(capture, slice);
    if (!wanted->has_callee)
        return kind == WHY_SLICE_SYNC &&
               wanted->names.of_label[capture->slices.label[slice]] == wanted->callee;
    const WhyStackId stack = kind == WHY_SLICE_SAMPLE || kind == WHY_SLICE_SAMPLED_FRAME
                                 ? why_slice_stack(capture, slice)
                                 : WHY_NONE;
    return stack != WHY_NONE &&
           (kind == WHY_SLICE_SAMPLE ? wanted->has_callee[stack]
                                     : capture->stacks.at[stack].function == wanted->callee);
}

WhyList *why_callee_list_slices(const WhyCapture *capture, bool of_samples, WhyCallee callee,
                                GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    Wanted wanted = {capture, callee,
                     .has_callee =
                         of_samples ? why_memory_array(scratch, bool, capture->stacks.len) : NULL};
    if (of_samples ? !wanted.has_callee : !why_names_init(scratch, capture, &wanted.names)) {
        why_memory_explain_failure(scratch, cancellable, error);
        return NULL;
    }
    for (size_t i = 0; of_samples && i < capture->stacks.len; i++) {
        const WhyStack *stack = &capture->stacks.at[i];
        wanted.has_callee[i] = stack->function == callee ||
                               (stack->parent != WHY_NONE && wanted.has_callee[stack->parent]);
    }
    return why_list_filter(capture->slices.len, is_wanted, &wanted, cancellable, error);
}

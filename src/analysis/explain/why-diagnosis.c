/* Gathers the evidence for the causes of one path, for why-diagnosis.h. */
#include "why-diagnosis.h"

/* A name is new if fewer than this share of the usual frames have it. */
#define RARE 0.1
/* In percent. */
#define NEARLY_ALL 90

static const WhyNode *node_of(const WhyDiagnosis *diagnosis, WhyNodeId id)
{
    return &diagnosis->tree->nodes.at[id];
}

static bool is_new_on_path(const WhyDiagnosis *diagnosis, WhyNodeId id)
{
    const WhyTotal *usual = why_tree_find_total(diagnosis->usual, node_of(diagnosis, id)->name);
    return !usual || usual->paths < RARE * (double)diagnosis->usual->subjects.len;
}

static const WhyLeaf *find_evidence(const WhyDiagnosis *diagnosis, WhyPathState state,
                                    const bool *inside)
{
    const WhyTree *tree = diagnosis->tree;
    const WhyLeaf *best = NULL;
    WhyTime most = INT64_MIN;
    for (const WhyLeaf *leaf = tree->leaves.at; leaf < tree->leaves.at + tree->leaves.len; leaf++) {
        const WhyTime excess = why_contrast_leaf_excess(&diagnosis->contrast, leaf);
        if (inside[leaf->node] && leaf->state == state && excess > most) {
            best = leaf;
            most = excess;
        }
    }
    return best;
}

/* Names the two nearest callers that the excess mostly came through, and one further out: the task,
 * or else the place where the stack leaves all that usual frames run. */
static void choose_callers(const WhyDiagnosis *diagnosis, WhyCause *cause)
{
    const WhyNodeName name = node_of(diagnosis, cause->node)->name;
    const WhyTime excess = cause->time.all - cause->usual.all;
    const WhyTime whole = diagnosis->tree->time.all;
    WhyNodeId chosen[WHY_MAX_NAMED_CALLERS];
    uint32_t count = 0;
    WhyStr last_key = name.key;
    for (WhyNodeId id = why_tree_caller(diagnosis->tree, cause->node); id != WHY_NONE;
         id = why_tree_caller(diagnosis->tree, id)) {
        const WhyNode *node = node_of(diagnosis, id);
        const bool is_task = node->kind == WHY_NODE_TASK;
        const bool is_new = why_diagnosis_has_usual(diagnosis) && is_new_on_path(diagnosis, id);
        /* A caller that fills the whole frame tells nothing of where to look. */
        const bool fills_frame =
            !is_new && !is_task && count > 0 && why_holds_percent(node->time.all, whole, 99);
        if (!node->is_meaningful || why_node_is_anonymous(diagnosis->tree, node) ||
            node->name.key == last_key || node->name.detail == last_key ||
            node->name.key == name.key || fills_frame ||
            !why_holds_percent(why_contrast_node_excess(&diagnosis->contrast, id), excess, 50))
            continue;
        last_key = node->name.key;
        if (count < WHY_MAX_NAMED_CALLERS - 1 || is_task || is_new) {
            count = MIN(count + 1, WHY_MAX_NAMED_CALLERS);
            chosen[count - 1] = id;
        }
    }
    for (cause->caller_count = 0; count > 0;)
        cause->callers[cause->caller_count++] = chosen[--count];
}

/* Whether a call only repeats its caller's name, as tick does for "FunctionCall · tick", and _save
 * for save. */
static bool repeats_name(const WhyCapture *capture, const WhyNode *call, const WhyNode *caller)
{
    const char *name = why_capture_text(capture, caller->name.key);
    const char *scope = strrchr(name, ':');
    return call->name.key == caller->name.detail || call->name.key == caller->name.key ||
           (why_code_is_service(caller->code) &&
            g_str_has_suffix(why_capture_text(capture, call->name.key), scope ? scope + 1 : name));
}

/* The deepest meaningful call that holds most of the cause's excess, or else the library call by
 * which that excess leaves the program's own code. */
static WhyNodeId find_inner(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    const WhyNode *own = node_of(diagnosis, cause->node);
    const WhyTime excess = cause->time.all - cause->usual.all;
    const bool is_explained =
        own->code > WHY_CODE_SERVICE || (cause->state != WHY_PATH_RUNNING && !cause->is_mixed);
    WhyNodeId inner = WHY_NONE;
    for (WhyNodeId id = cause->node;
         !is_explained &&
         (id = why_contrast_descend(&diagnosis->contrast, id, excess)) != WHY_NONE;) {
        const WhyNode *node = node_of(diagnosis, id);
        const bool is_library_call =
            (inner == WHY_NONE || (node->code == WHY_CODE_SERVICE &&
                                   node_of(diagnosis, inner)->code == WHY_CODE_INTERNAL)) &&
            node->code != WHY_CODE_DISPATCH &&
            !why_function_name_is_missing(why_capture_text(diagnosis->capture, node->name.key));
        if (!repeats_name(diagnosis->capture, node, own) &&
            (node->is_meaningful || is_library_call))
            inner = id;
    }
    return inner;
}

static bool find_parts(WhyDiagnosis *diagnosis, WhyCause *cause)
{
    const WhyNode *own = node_of(diagnosis, cause->node);
    const bool has_own_story =
        (cause->state != WHY_PATH_RUNNING && !cause->is_mixed && own->kind != WHY_NODE_TRACK) ||
        own->code > WHY_CODE_SERVICE;
    if (cause->state == WHY_PATH_PREEMPTED || has_own_story ||
        (cause->inner != WHY_NONE && node_of(diagnosis, cause->inner)->is_meaningful))
        return true;
    if (!why_parts_find(diagnosis->memory, &diagnosis->contrast, cause->node, WHY_PARTS_OF_ALL,
                        &cause->parts))
        return false;
    const WhyPart *first = &cause->parts.at[0];
    const WhyTime excess = why_cause_excess(cause);
    if (cause->parts.len == 0)
        return true;
    const bool is_all_own =
        repeats_name(diagnosis->capture, node_of(diagnosis, first->node), own) &&
        (cause->parts.len == 1 || why_holds_percent(first->excess, excess, WHY_MOST));
    if (is_all_own || !why_holds_percent(first->excess, excess, WHY_LEAST_PART))
        cause->parts.len = 0;
    else
        cause->inner = WHY_NONE;
    return true;
}

static WhyCauseChange find_change(const WhyDiagnosis *diagnosis, WhyCause *cause)
{
    const WhyNode *node = node_of(diagnosis, cause->node);
    if (!why_diagnosis_has_usual(diagnosis) || !diagnosis->path)
        return WHY_CHANGE_NONE;
    if (node->kind == WHY_NODE_TRACK)
        return cause->usual.of[cause->state] == 0 ? WHY_CHANGE_NEW : WHY_CHANGE_LONGER;
    if (node->kind == WHY_NODE_FUNCTION)
        return is_new_on_path(diagnosis, cause->node) ? WHY_CHANGE_NEW : WHY_CHANGE_LONGER;

    const WhyTrackId track = cause->evidence->longest.track;
    const bool is_in_task = node_of(diagnosis, node->root)->kind == WHY_NODE_TASK;
    cause->census = why_census_count(diagnosis->tree, node, is_in_task, track);
    cause->usual_census = why_census_count(diagnosis->usual, node, is_in_task, track);
    const double calls = cause->census.calls;
    const double usual_calls = cause->usual_census.calls;
    if (usual_calls == 0 && is_new_on_path(diagnosis, cause->node))
        return WHY_CHANGE_NEW;
    /* The count must explain much of the growth, and no single call most of it. */
    const double growth = (double)cause->census.time / (double)MAX(cause->usual_census.time, 1);
    const double more = calls / MAX(usual_calls, 1);
    return calls >= usual_calls + 3 && more >= 2 && 3 * more * more >= growth &&
                   !why_holds_percent(cause->census.longest,
                                      cause->census.time - cause->usual_census.time, WHY_MOST) &&
                   cause->state != WHY_PATH_QUEUED
               ? WHY_CHANGE_MORE
               : WHY_CHANGE_LONGER;
}

static bool is_mixed(const WhyDiagnosis *diagnosis, const WhyCause *cause, const bool *inside)
{
    const WhyTime all = cause->time.all - cause->usual.all;
    const WhyTime ran = cause->time.of[WHY_PATH_RUNNING] - cause->usual.of[WHY_PATH_RUNNING];
    const WhyTime off = cause->time.of[WHY_PATH_BLOCKED] - cause->usual.of[WHY_PATH_BLOCKED];
    const WhyLeaf *blocked = find_evidence(diagnosis, WHY_PATH_BLOCKED, inside);
    return node_of(diagnosis, cause->node)->kind != WHY_NODE_TRACK && blocked &&
           why_leaf_is_blind(blocked) && blocked->longest.is_measured &&
           why_holds_percent(ran, all, WHY_LEAST_PART) &&
           why_holds_percent(off, all, WHY_LEAST_IN_MIX) &&
           (cause->state == WHY_PATH_RUNNING || cause->state == WHY_PATH_BLOCKED);
}

static bool find_path(const WhyDiagnosis *diagnosis, WhyCause *cause, GCancellable *cancellable)
{
    cause->path = diagnosis->path ? why_path_ref(diagnosis->path) : why_path_new();
    return diagnosis->path ||
           why_path_find(cause->path, diagnosis->capture,
                         diagnosis->tree->subjects.at[cause->evidence->longest_path], cancellable,
                         NULL);
}

static bool is_within(WhyRange inner, WhyRange outer)
{
    return inner.start >= outer.start && inner.end <= outer.end;
}

/* The slice of the cause's name, or the run of its task, in which its longest piece lies. */
static WhySliceId find_call(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    const WhyCapture *capture = diagnosis->capture;
    const WhyNode *node = node_of(diagnosis, cause->node);
    const uint32_t segment = cause->evidence->longest.segment;
    const WhyTaskId task = why_segment_interval(cause->path, segment)->task;
    if (node->kind == WHY_NODE_TASK)
        return task == WHY_NONE ? WHY_NONE : why_task(capture, task)->slice;
    WhySliceId slice =
        node->kind == WHY_NODE_SLICE ? cause->path->segments.at[segment].slice : WHY_NONE;
    while (slice != WHY_NONE && why_slice_label(capture, slice)->key != node->name.key)
        slice = capture->slices.parent[slice];
    return slice;
}

static void measure_whole_call(const WhyDiagnosis *diagnosis, WhyCause *cause)
{
    const WhyCapture *capture = diagnosis->capture;
    const WhyPath *path = cause->path;
    const WhyTrackId track = cause->evidence->longest.track;
    const WhySliceId call = find_call(diagnosis, cause);
    if (call == WHY_NONE || why_slice_is_unfinished(capture, call))
        return;
    const WhyRange range = why_slice_range(capture, call);
    /* The path leaves the subject's own call only where that waits. */
    if (track == path->subject.track && is_within(range, path->subject.window))
        return;
    /* The length of a call around many frames says nothing of one. */
    for (size_t i = 0; i < diagnosis->usual->subjects.len; i++)
        if (is_within(diagnosis->usual->subjects.at[i].window, range) &&
            diagnosis->usual->subjects.at[i].track == track)
            return;
    WhyTime on_path = 0;
    for (size_t i = 0; i < path->intervals.len; i++) {
        const WhyInterval *interval = &path->intervals.at[i];
        if (interval->track == track && !interval->off_thread)
            on_path += MAX(
                MIN(interval->range.end, range.end) - MAX(interval->range.start, range.start), 0);
    }
    const WhyTime told = cause->is_mixed ? cause->time.all : cause->time.of[cause->state];
    if (why_holds_percent(on_path, told, NEARLY_ALL) &&
        why_holds_percent(told, on_path, NEARLY_ALL) &&
        !why_holds_percent(on_path, range.end - range.start, NEARLY_ALL)) {
        cause->whole_call = range.end - range.start;
        cause->call_on_path = on_path;
    }
}

static bool add_cause(WhyDiagnosis *diagnosis, WhyBlame blame, GCancellable *cancellable)
{
    const WhyTree *tree = diagnosis->tree;
    const WhyNode *node = node_of(diagnosis, blame.node);
    WhyCause *cause = &diagnosis->causes[diagnosis->cause_count];
    *cause = (WhyCause){blame.node, blame.state, .time = why_tree_mean_inside(tree, node->name),
                        .usual = why_contrast_usual_times(&diagnosis->contrast, node->name)};
    const bool *inside = why_tree_mark_inside(diagnosis->memory, tree, node->name);
    cause->evidence = inside ? find_evidence(diagnosis, cause->state, inside) : NULL;
    if (!cause->evidence)
        return inside != NULL;

    const WhyPiece *piece = &cause->evidence->longest;
    diagnosis->cause_count++;
    if (!find_path(diagnosis, cause, cancellable))
        return false;
    cause->is_mixed = is_mixed(diagnosis, cause, inside);
    if (diagnosis->path && (cause->state == WHY_PATH_RUNNING || cause->is_mixed))
        measure_whole_call(diagnosis, cause);
    choose_callers(diagnosis, cause);
    cause->inner = find_inner(diagnosis, cause);
    cause->change = find_change(diagnosis, cause);
    cause->waiter = why_waiter_find(diagnosis->capture, cause->path, piece->segment);
    cause->first_waiter =
        why_waiter_find_first(diagnosis->capture, cause->path, piece->segment, &cause->waiter);
    cause->waiter.has_other_holders =
        cause->waiter.awaits == WHY_AWAITS_LOCK &&
        !why_holds_percent(why_tree_mean(tree, node_of(diagnosis, node->root)->time.all),
                           cause->time.all, WHY_MOST);
    cause->occupants = why_segment_find_occupants(diagnosis->capture, cause->path, piece->segment);
    if (diagnosis->path && cause->state != WHY_PATH_PREEMPTED && cause->state != WHY_PATH_QUEUED &&
        node->kind != WHY_NODE_TRACK)
        cause->companion =
            why_companion_find(diagnosis->usual, diagnosis->path->subject.window, piece->track,
                               diagnosis->path->segments.at[piece->segment].slice);
    if (!find_parts(diagnosis, cause))
        return false;
    /* A thread's time off the CPU may be strewn over calls that run. */
    cause->is_mixed |= node->kind == WHY_NODE_TRACK && cause->state == WHY_PATH_BLOCKED &&
                       cause->parts.len > 0 && cause->parts.at[0].state == WHY_PATH_RUNNING;
    return true;
}

/* Whether the cause is only the thread, or a call around all its work. That says nothing of where
 * the time went. */
static bool is_whole_subject(const WhyDiagnosis *diagnosis)
{
    const WhyCause *cause = diagnosis->causes;
    if (diagnosis->cause_count == 0 || why_diagnosis_has_usual(diagnosis) ||
        cause->state == WHY_PATH_PREEMPTED || cause->waiter.thread != WHY_NONE)
        return false;
    const WhyNode *node = node_of(diagnosis, cause->node);
    return node->kind == WHY_NODE_TRACK ||
           (cause->parts.len > 1 &&
            (node->depth == 1 ||
             why_holds_percent(cause->time.all, diagnosis->tree->time.all, 95)));
}

static bool diagnose(WhyDiagnosis *diagnosis, GCancellable *cancellable)
{
    if (!why_contrast_init(&diagnosis->contrast, diagnosis->memory, diagnosis->tree,
                           diagnosis->usual))
        return false;
    const WhyBlames verdict = why_blame(&diagnosis->contrast);
    for (size_t i = 0; i < G_N_ELEMENTS(verdict.blames); i++)
        if (verdict.blames[i].node != WHY_NONE &&
            !add_cause(diagnosis, verdict.blames[i], cancellable))
            return false;
    if (!verdict.is_spread && !is_whole_subject(diagnosis))
        return true;
    if (!why_parts_find(diagnosis->memory, &diagnosis->contrast, WHY_NONE, WHY_PARTS_OF_ALL,
                        &diagnosis->parts))
        return false;
    diagnosis->is_spread = diagnosis->parts.len > 1;
    return true;
}

WhyDiagnosis *why_diagnosis_new(const WhyCapture *capture, WhySubject subject, WhyTree *usual,
                                GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyDiagnosis) diagnosis = g_new(WhyDiagnosis, 1);
    *diagnosis = (WhyDiagnosis){why_memory_new(0), capture, why_path_new(), why_tree_new(capture),
                                .usual = usual ? why_tree_ref(usual) : why_tree_new(capture)};
    if (!why_path_find(diagnosis->path, capture, subject, cancellable, error))
        return NULL;
    if (why_tree_set_path(diagnosis->tree, diagnosis->path) && diagnose(diagnosis, cancellable))
        return g_steal_pointer(&diagnosis);
    why_memory_explain_failure(diagnosis->memory, cancellable, error);
    return NULL;
}

WhyDiagnosis *why_diagnosis_new_of_trees(WhyTree *tree, WhyTree *other, GCancellable *cancellable,
                                         GError **error)
{
    g_autoptr(WhyDiagnosis) diagnosis = g_new(WhyDiagnosis, 1);
    *diagnosis = (WhyDiagnosis){why_memory_new(0), tree->capture, .tree = why_tree_ref(tree),
                                .usual = why_tree_ref(other), .is_against_others = true};
    if (diagnose(diagnosis, cancellable))
        return g_steal_pointer(&diagnosis);
    why_memory_explain_failure(diagnosis->memory, cancellable, error);
    return NULL;
}

void why_diagnosis_free(WhyDiagnosis *diagnosis)
{
    for (uint32_t i = 0; i < diagnosis->cause_count; i++) {
        why_companion_clear(&diagnosis->causes[i].companion);
        why_path_unref(diagnosis->causes[i].path);
    }
    why_tree_unref(diagnosis->usual);
    why_tree_unref(diagnosis->tree);
    g_clear_pointer(&diagnosis->path, why_path_unref);
    why_memory_free(diagnosis->memory);
    g_free(diagnosis);
}

bool why_cause_may_have_waited(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    const WhyNode *deepest = node_of(diagnosis, cause->evidence->node);
    return cause->state == WHY_PATH_RUNNING && !cause->evidence->longest.is_measured &&
           deepest->kind != WHY_NODE_TRACK &&
           node_of(diagnosis, deepest->root)->kind == WHY_NODE_TRACK;
}

GPtrArray *why_cause_dup_stack(const WhyDiagnosis *diagnosis, const WhyCause *cause)
{
    const WhyNode *own = node_of(diagnosis, cause->node);
    const bool is_in_task = node_of(diagnosis, own->root)->kind == WHY_NODE_TASK;
    unsigned len = is_in_task;
    for (WhyNodeId id = cause->node; id != WHY_NONE; id = why_tree_caller(diagnosis->tree, id))
        len++;
    GPtrArray *stack = g_ptr_array_new_full(len, g_free);
    g_ptr_array_set_size(stack, (int)len);
    for (WhyNodeId id = cause->node; id != WHY_NONE; id = why_tree_caller(diagnosis->tree, id))
        stack->pdata[--len] =
            why_node_name_dup_text(diagnosis->capture, node_of(diagnosis, id)->name);
    if (is_in_task)
        stack->pdata[0] =
            g_strdup(why_track_name(diagnosis->capture, cause->evidence->longest.track));
    return stack;
}

const char *why_cause_change_get_id(WhyCauseChange change)
{
    static const char *const ids[] = {NULL, "new", "longer", "more"};
    return ids[change];
}

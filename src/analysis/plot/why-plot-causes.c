/* Chooses the layers of a plot of causes, and splits each frame's path among them, for
 * why-frame-plot.h. */
#include "why-frame-plot.h"

#include "why-hitches.h"
#include "why-name-text.h"
#include "why-path-tree.h"
#include "why-sched.h"

#include <glib/gi18n-lib.h>

/* A cause needs this many percent of the worst one's loss, and a usual part of the usual work. */
#define LEAST_LAYER 3
#define WORK_PER_FRAME 16
#define NO_NAME ((WhyNodeName){WHY_NONE, WHY_NONE})

typedef struct {
    const WhyCapture *capture;
    const WhyTree *usual;
    /* The loop keeps a pace, so a gap in its work is a wait for the next tick. */
    bool is_paced;
    WhyFramePlot *plot;
    uint32_t other;
    /* Sets of layers, as bits. `novel` are the causes that no typical frame has. Any other cause
     * gets time only in its own hitches, so that the usual frames do not take its colour. */
    unsigned novel;
    uint8_t *in_frame;
    /* The causes that get time in the frame that is being split. */
    unsigned active;
} Splitter;

static bool is_idle(const Splitter *splitter, const WhyTree *tree, const WhyLeaf *leaf)
{
    return why_leaf_waits_for_tick(leaf) || (splitter->is_paced && why_leaf_is_gap(tree, leaf));
}

static WhyPathState state_of_group(const WhyHitchGroup *group)
{
    return why_hitch_group_is_told_by_state(group) ? group->state : WHY_PATH_STATES;
}

static uint32_t choose_causes(const WhyHitches *hitches, const WhyHitchGroup **causes)
{
    uint32_t len = 0;
    for (size_t i = 0; i < hitches->groups.len && len < WHY_MAX_CAUSE_LAYERS; i++) {
        const WhyHitchGroup *group = &hitches->groups.at[i];
        /* That a whole thread ran says nothing, and would hide the names in it. */
        if (group->name.key != WHY_NONE && state_of_group(group) != WHY_PATH_RUNNING &&
            why_holds_percent(group->lost, hitches->groups.at[0].lost, LEAST_LAYER))
            causes[len++] = group;
    }
    return len;
}

/* Sums the typical frame's work by the outermost names that have at most half of it, so that a few
 * of them cover much. `sums` has an entry for each of the tree's totals, and then for each state,
 * which gets the waits that are no name's doing. Returns all work, or -1 when memory is refused. */
static WhyTime sum_usual_parts(WhyMemory *memory, const Splitter *splitter, WhyTime *sums)
{
    const WhyTree *tree = splitter->usual;
    const WhyNode *nodes = tree->nodes.at;
    WhyNodeId *outermost = why_memory_array(memory, WhyNodeId, tree->nodes.len);
    if (!outermost)
        return -1;
    WhyTime work = tree->time.all;
    for (size_t i = 0; i < tree->leaves.len; i++)
        work -= is_idle(splitter, tree, &tree->leaves.at[i]) ? tree->leaves.at[i].time : 0;
    for (WhyNodeId id = 0; id < tree->nodes.len; id++) {
        outermost[id] = nodes[id].parent == WHY_NONE ? WHY_NONE : outermost[nodes[id].parent];
        if (outermost[id] == WHY_NONE && nodes[id].is_meaningful &&
            tree->totals.at[nodes[id].total].time.all <= work / 2)
            outermost[id] = id;
    }
    for (size_t i = 0; i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        const WhyNode *named = &nodes[outermost[leaf->node] != WHY_NONE ? outermost[leaf->node]
                                                                        : nodes[leaf->node].owner];
        const bool is_held_up = leaf->state == WHY_PATH_QUEUED || leaf->state == WHY_PATH_PREEMPTED;
        if (is_idle(splitter, tree, leaf) ||
            (!named->is_meaningful && leaf->state == WHY_PATH_RUNNING))
            continue;
        WhyTime *sum = &sums[named->is_meaningful && !is_held_up ? named->total
                                                                 : tree->totals.len + leaf->state];
        *sum = why_time_add_saturating(*sum, leaf->time);
    }
    return work;
}

static char *dup_layer_title(const WhyCapture *capture, const WhyLayer *layer)
{
    if (layer->kind == WHY_LAYER_OTHER || layer->kind == WHY_LAYER_IDLE)
        return g_strdup(layer->kind == WHY_LAYER_OTHER ? _("Other") : _("Idle"));
    if (layer->name.key == WHY_NONE)
        return g_strdup(why_path_state_get_title(layer->state));
    g_autofree char *name = why_node_name_dup_short(capture, layer->name);
    return layer->state == WHY_PATH_STATES
               ? g_steal_pointer(&name)
               : g_strconcat(why_path_state_get_title(layer->state), " · ", name, NULL);
}

static void add_layer(const Splitter *splitter, WhyLayerKind kind, WhyNodeName name,
                      WhyPathState state)
{
    WhyFramePlot *plot = splitter->plot;
    WhyLayer layer = {kind, name, state, .title = NULL};
    layer.title = dup_layer_title(splitter->capture, &layer);
    for (uint32_t i = 0; kind == WHY_LAYER_CAUSE && i < splitter->other; i++)
        if (why_node_name_equal(plot->layers[i].name, name) && state == WHY_PATH_STATES)
            /* Translators: a function or scope that the usual frames have too. */
            why_text_replace(&layer.title, g_strdup_printf(_("%s, in hitches"), layer.title));
    plot->layers[plot->layer_count++] = layer;
}

static bool add_usual_layers(WhyMemory *memory, const Splitter *splitter, uint32_t cause_count)
{
    WhyFramePlot *plot = splitter->plot;
    const size_t names = splitter->usual->totals.len;
    WhyTime *sums = why_memory_array(memory, WhyTime, names + WHY_PATH_STATES);
    const WhyTime work = sums ? sum_usual_parts(memory, splitter, sums) : -1;
    while (work > 0 && plot->layer_count + cause_count < WHY_MAX_NAMED_LAYERS) {
        size_t largest = 0;
        for (size_t i = 1; i < names + WHY_PATH_STATES; i++)
            largest = sums[i] > sums[largest] ? i : largest;
        if (!why_holds_percent(sums[largest], work, LEAST_LAYER))
            break;
        sums[largest] = 0;
        if (largest < names)
            add_layer(splitter, WHY_LAYER_USUAL, splitter->usual->totals.at[largest].name,
                      WHY_PATH_STATES);
        else
            add_layer(splitter, WHY_LAYER_USUAL, NO_NAME, (WhyPathState)(largest - names));
    }
    return work >= 0;
}

static bool choose_layers(WhyMemory *memory, Splitter *splitter, const WhyHitches *hitches)
{
    const WhyHitchGroup *causes[WHY_MAX_CAUSE_LAYERS];
    const uint32_t cause_count = choose_causes(hitches, causes);
    if (!add_usual_layers(memory, splitter, cause_count))
        return false;
    splitter->other = splitter->plot->layer_count;
    add_layer(splitter, WHY_LAYER_OTHER, NO_NAME, WHY_PATH_STATES);
    for (uint32_t i = 0; i < cause_count; i++) {
        const unsigned bit = 1U << splitter->plot->layer_count;
        if (!why_tree_find_total(splitter->usual, causes[i]->name))
            splitter->novel |= bit;
        for (uint32_t k = 0; k < causes[i]->count; k++)
            splitter->in_frame[hitches->list.at[causes[i]->first + k].frame] = (uint8_t)bit;
        add_layer(splitter, WHY_LAYER_CAUSE, causes[i]->name, state_of_group(causes[i]));
    }
    add_layer(splitter, WHY_LAYER_IDLE, NO_NAME, WHY_PATH_STATES);
    return true;
}

typedef struct {
    /* The layer of the innermost name on the node's stack. A novel cause keeps all that it calls.
     */
    uint8_t layer;
    /* The layers, as bits, whose names are on the stack. */
    uint8_t inside;
} Stack;

G_STATIC_ASSERT(WHY_MAX_NAMED_LAYERS + 2 <= 8);

static Stack enter(const Splitter *splitter, Stack stack, WhyNodeName name)
{
    for (uint32_t i = 0; i < splitter->plot->layer_count; i++) {
        const WhyLayer *layer = &splitter->plot->layers[i];
        if ((layer->kind == WHY_LAYER_CAUSE && !(splitter->active >> i & 1)) ||
            !why_node_name_equal(layer->name, name))
            continue;
        stack.inside |= 1U << i;
        if (layer->state == WHY_PATH_STATES &&
            (layer->kind == WHY_LAYER_CAUSE || !(splitter->novel >> stack.layer & 1)))
            stack.layer = (uint8_t)i;
    }
    return stack;
}

static uint32_t find_layer(const Splitter *splitter, const WhyTree *tree, const WhyLeaf *leaf,
                           Stack stack)
{
    const WhyFramePlot *plot = splitter->plot;
    const bool idles = is_idle(splitter, tree, leaf);
    const bool is_held_up = leaf->state == WHY_PATH_QUEUED || leaf->state == WHY_PATH_PREEMPTED;
    /* From the top, so that causes come first. */
    for (uint32_t i = plot->layer_count; i-- > 0;) {
        const WhyLayer *layer = &plot->layers[i];
        if (layer->state == leaf->state &&
            (layer->name.key == WHY_NONE ? !idles && (is_held_up || stack.layer == splitter->other)
                                         : stack.inside >> i & 1))
            return i;
    }
    return idles && plot->layers[stack.layer].kind != WHY_LAYER_CAUSE ? plot->layer_count - 1
                                                                      : stack.layer;
}

/* Moves a frame's time from the layer of all else to those that its tree shows. */
static bool split_tree(const Splitter *splitter, const WhyTree *tree, WhyTime *times)
{
    Stack *stacks = why_memory_array(tree->memory, Stack, tree->nodes.len);
    if (!stacks)
        return false;
    for (WhyNodeId id = 0; id < tree->nodes.len; id++) {
        const WhyNode *node = &tree->nodes.at[id];
        const Stack outer =
            node->parent == WHY_NONE ? (Stack){(uint8_t)splitter->other, 0} : stacks[node->parent];
        stacks[id] = enter(splitter, outer, node->name);
    }
    for (size_t i = 0; i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        times[splitter->other] -= leaf->time;
        times[find_layer(splitter, tree, leaf, stacks[leaf->node])] += leaf->time;
    }
    why_memory_release(tree->memory, stacks);
    return true;
}

static bool split_frames(Splitter *splitter, const WhyFrameSeries *series,
                         GCancellable *cancellable, GError **error)
{
    WhyFramePlot *plot = splitter->plot;
    g_autoptr(WhyPath) path = why_path_new();
    g_autoptr(WhyTree) tree = why_tree_new(splitter->capture);
    size_t work_left = why_work_limit(splitter->capture) + WORK_PER_FRAME * (size_t)series->len;
    for (uint32_t i = 0; i < series->len; i++) {
        WhyTime *times = plot->times + (size_t)i * plot->layer_count;
        times[splitter->other] = why_frame_duration(&series->frames[i]);
        splitter->active = splitter->novel | splitter->in_frame[i];
        if (work_left == 0)
            continue;
        if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
            !why_path_find(path, splitter->capture, why_subject_of_frame(&series->frames[i]),
                           cancellable, error))
            return false;
        if (!why_tree_set_path(tree, path) || !split_tree(splitter, tree, times)) {
            why_memory_explain_failure(tree->memory, cancellable, error);
            return false;
        }
        work_left -= MIN(work_left, why_work_measure(path, tree));
    }
    return true;
}

WhyFramePlot *why_frame_plot_new_of_causes(const WhyCapture *capture, const WhyFrameSeries *series,
                                           const WhyUsual *usual, WhyTime budget,
                                           GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyHitches) hitches =
        why_hitches_new(capture, series, usual, budget, cancellable, error);
    if (!hitches)
        return NULL;
    /* A single frame has no typical one, and its own parts are shown. */
    const WhySubject first = why_subject_of_frame(series->frames);
    g_autoptr(WhyTree) typical =
        usual->tree->subjects.len > 0
            ? why_tree_ref(usual->tree)
            : why_tree_new_of_subjects(capture, &first, 1, cancellable, error);
    if (!typical)
        return NULL;
    g_autoptr(WhyFramePlot) plot = why_result_new(sizeof(WhyFramePlot));
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    Splitter splitter = {capture, typical, why_usual_has_tick(usual, series), .plot = plot,
                         .in_frame = why_memory_array(scratch, uint8_t, series->len)};
    if (!splitter.in_frame || !choose_layers(scratch, &splitter, hitches) ||
        !(plot->times =
              why_memory_array(plot->memory, WhyTime, (size_t)series->len * plot->layer_count))) {
        why_memory_explain_failure(scratch, cancellable, error);
        return NULL;
    }
    if (!split_frames(&splitter, series, cancellable, error))
        return NULL;
    for (size_t i = 0; i < (size_t)series->len * plot->layer_count; i++)
        plot->layers[i % plot->layer_count].has_time |= plot->times[i] > 0;
    return g_steal_pointer(&plot);
}

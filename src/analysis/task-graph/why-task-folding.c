/* Folds a frame's tasks into nodes. Each step gives the groups so far a class, and merges those of
 * one class at one stage. The stage counts how often the class changes on the way to a group, so
 * merging never makes a cycle:
 *
 *     class   A -> A -> B -> A        A × 2 -> B -> A
 *     stage   0    0    1    2
 *
 * The first step's class is the name, which folds fans, chains and subgraphs that repeat side by
 * side. While there are too many groups, the next gives one class to names that take turns, and the
 * last to all that matters little. Interludes never fold. */
#include "why-task-graph-private.h"

#include "why-sort.h"

/* A graph of this many groups is shown whole. */
#define MAX_WHOLE 24
/* Of more, the first few keep their nodes, and so do others that have a fair share. */
#define LEAST_KEPT 4
#define MOST_KEPT 14
#define FAIR_SHARE 0.02
/* A name at this many stages is part of a loop. */
#define LOOP_STAGES 3
/* A group with this share of the weight stays out of its loop. */
#define OUTSTANDING_SHARE 0.1
/* Unfolding brings out this many tasks of one name, or groups of several names. */
#define UNFOLDED_TASKS 64
#define UNFOLDED_GROUPS 12

/* The flags of `unfolded`. Any of them keeps a member's group out of the later steps. */
enum { FROM_MIXED = 1 << 0, FROM_LIKE = 1 << 1, SINGLE = 1 << 2 };

typedef struct {
    /* Any of its members. */
    uint32_t member;
    bool is_unfolded;
    double weight;
    uint32_t class;
} Group;

typedef struct {
    WhyTaskGraph *graph;
    const WhyFrameTasks *tasks;
    WhyMemory *scratch;
    /* The graph's `node_of` has each member's group. */
    Group *groups;
    uint32_t count;
    uint32_t unfolded_count;
    double weight;
} Folding;

double why_member_weigh(const WhyFrameTasks *tasks, uint32_t number)
{
    const WhyMember *member = &tasks->members.at[number];
    const WhyRange run =
        member->task == WHY_NONE
            ? (WhyRange){0, 0}
            : why_range_clip(why_task_period(tasks->capture, member->task, WHY_STARTED),
                             tasks->window);
    return 1 + (double)(run.end - run.start) + 8 * ((double)member->on_path + (double)member->held);
}

WhyStr why_member_get_key(const WhyFrameTasks *tasks, uint32_t member)
{
    const WhyCapture *capture = tasks->capture;
    const WhyTaskId task = tasks->members.at[member].task;
    return task == WHY_NONE ? WHY_NONE : capture->labels.at[why_task(capture, task)->label].key;
}

/* False for a link that stays within a group, or that has no say in the order. */
static bool find_ends(const Folding *folding, size_t link, WhyArc *ends)
{
    const WhyTaskLink *at = &folding->tasks->links.at[link];
    *ends = (WhyArc){folding->graph->node_of[at->from], folding->graph->node_of[at->to], 0};
    return at->kind != WHY_TASK_LINK_HELD && ends->from != ends->to;
}

static bool merge(Folding *folding)
{
    g_autoptr(WhyMemory) memory = why_memory_new_child(folding->scratch);
    Group *groups = folding->groups;
    uint32_t *stages = why_memory_array(memory, uint32_t, folding->count);
    WhyArcs arcs = {0};
    WhyMap numbers = {0};
    bool ok = stages != NULL;
    for (size_t i = 0; ok && i < folding->tasks->links.len; i++) {
        WhyArc arc;
        if (!find_ends(folding, i, &arc))
            continue;
        arc.length = groups[arc.from].class != groups[arc.to].class;
        ok = why_column_push(memory, &arcs, arc);
    }
    if (!ok || !why_depths_raise(memory, &arcs, stages, folding->count))
        return false;
    uint32_t *group_of = folding->graph->node_of;
    for (size_t i = 0; i < folding->tasks->members.len; i++) {
        group_of[i] = why_map_number(memory, &numbers,
                                     why_pair(groups[group_of[i]].class, stages[group_of[i]]));
        if (group_of[i] == WHY_NONE)
            return false;
    }

    folding->count = (uint32_t)numbers.len;
    folding->unfolded_count = 0;
    memset(groups, 0, folding->count * sizeof *groups);
    for (uint32_t i = 0; i < folding->tasks->members.len; i++) {
        Group *group = &groups[group_of[i]];
        const bool is_unfolded = folding->graph->unfolded[i] || i >= folding->tasks->task_count;
        folding->unfolded_count += !group->is_unfolded && is_unfolded;
        *group = (Group){i, group->is_unfolded || is_unfolded,
                         group->weight + why_member_weigh(folding->tasks, i), group_of[i]};
    }
    return true;
}

/* Gives a group the class of the first that has its name and standing. */
static bool classify_by_name(Folding *folding, WhyMap *firsts, uint32_t number)
{
    Group *group = &folding->groups[number];
    uint32_t *first = why_map_slot(folding->scratch, firsts,
                                   why_pair(why_member_get_key(folding->tasks, group->member),
                                            folding->tasks->members.at[group->member].standing));
    if (first)
        group->class = *first = MIN(*first, number);
    return first != NULL;
}

static bool fold_like(Folding *folding)
{
    WhyMap firsts = {0};
    for (uint32_t i = 0; i < folding->count; i++) {
        folding->graph->node_of[i] = i;
        folding->weight += why_member_weigh(folding->tasks, i);
        folding->groups[i] = (Group){.member = i, .class = i};
        if (i < folding->tasks->task_count && !(folding->graph->unfolded[i] & SINGLE) &&
            !classify_by_name(folding, &firsts, i))
            return false;
    }
    return merge(folding);
}

static uint32_t find_root(Group *groups, uint32_t group)
{
    while (groups[group].class != group)
        group = groups[group].class = groups[groups[group].class].class;
    return group;
}

static bool fold_loops(Folding *folding)
{
    Group *groups = folding->groups;
    WhyMap firsts = {0};
    uint32_t *stages = why_memory_array(folding->scratch, uint32_t, folding->count);
    for (uint32_t i = 0; i < folding->count; i++) {
        const bool stays =
            groups[i].is_unfolded || groups[i].weight > OUTSTANDING_SHARE * folding->weight;
        if (!stages || (!stays && !classify_by_name(folding, &firsts, i)))
            return false;
        stages[groups[i].class]++;
    }
    for (size_t i = 0; i < folding->tasks->links.len; i++) {
        WhyArc arc;
        if (!find_ends(folding, i, &arc))
            continue;
        const uint32_t from = find_root(groups, arc.from);
        const uint32_t to = find_root(groups, arc.to);
        if (MIN(stages[from], stages[to]) >= LOOP_STAGES &&
            folding->tasks->members.at[groups[from].member].standing ==
                folding->tasks->members.at[groups[to].member].standing)
            groups[to].class = from;
    }
    for (uint32_t i = 0; i < folding->count; i++)
        groups[i].class = find_root(groups, i);
    return merge(folding);
}

/* The indexes of `weights`, the greatest first. NULL when memory is refused. */
static uint32_t *rank(WhyMemory *memory, const double *weights, uint32_t count)
{
    WhyKeyed *keyed = why_memory_array(memory, WhyKeyed, count);
    uint32_t *ranked = why_memory_array(memory, uint32_t, count);
    if (!keyed || !ranked)
        return NULL;
    /* Positive doubles are in the order of their bits. */
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&keyed[i].key, &weights[i], sizeof keyed[i].key);
        keyed[i] = (WhyKeyed){-keyed[i].key, i};
    }
    return why_sort_keyed(memory, keyed, count, ranked) ? ranked : NULL;
}

/* A group's share is of the weight and of the links, so that a fan keeps its root and its join. */
static bool fold_lesser(Folding *folding, bool by_standing)
{
    Group *groups = folding->groups;
    double *shares = why_memory_array(folding->scratch, double, folding->count);
    if (!shares)
        return false;
    for (uint32_t i = 0; i < folding->count; i++)
        shares[i] = groups[i].weight / folding->weight;
    const double link_share = 0.25 / (double)MAX(folding->tasks->links.len, folding->count);
    for (size_t i = 0; i < folding->tasks->links.len; i++) {
        WhyArc arc;
        if (find_ends(folding, i, &arc)) {
            shares[arc.from] += link_share;
            shares[arc.to] += link_share;
        }
    }

    const uint32_t *ranked = rank(folding->scratch, shares, folding->count);
    for (uint32_t i = LEAST_KEPT; ranked && i < folding->count; i++) {
        Group *group = &groups[ranked[i]];
        const WhyStanding standing = folding->tasks->members.at[group->member].standing;
        if (!group->is_unfolded && (i >= MOST_KEPT || shares[ranked[i]] < FAIR_SHARE))
            group->class = folding->count + (by_standing ? standing : 0);
    }
    return ranked && merge(folding);
}

/* Brings out the weightiest groups of like tasks, or if there is only one, the weightiest tasks. */
static bool unfold(Folding *folding, const WhyTaskGraph *old, uint32_t node)
{
    const uint32_t count = folding->count;
    bool is_mixed = false;
    for (uint32_t i = 0; i < count; i++)
        is_mixed |= old->node_of[i] == node && old->like[i] != old->like[old->nodes.at[node].lead];
    double *weights = why_memory_array(folding->scratch, double, count);
    bool *chosen = why_memory_array(folding->scratch, bool, count);
    if (!weights || !chosen)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (old->node_of[i] == node)
            weights[is_mixed ? old->like[i] : i] += why_member_weigh(folding->tasks, i);
    const uint32_t *ranked = rank(folding->scratch, weights, count);
    if (!ranked)
        return false;

    for (uint32_t i = 0; i < MIN(count, is_mixed ? UNFOLDED_GROUPS : UNFOLDED_TASKS); i++)
        chosen[ranked[i]] = true;
    for (uint32_t i = 0; i < count; i++)
        if (old->node_of[i] == node)
            folding->graph->unfolded[i] |= is_mixed ? (chosen[old->like[i]] ? FROM_MIXED : 0)
                                                    : FROM_LIKE | (chosen[i] ? SINGLE : 0);
    return true;
}

/* Folds the tasks of a member's name if they are unfolded, and else all groups of several names. */
static void fold_back(Folding *folding, uint32_t member)
{
    uint8_t *unfolded = folding->graph->unfolded;
    const WhyStr key = why_member_get_key(folding->tasks, member);
    const bool is_from_like = unfolded[member] & FROM_LIKE;
    for (uint32_t i = 0; i < folding->count; i++)
        if (!is_from_like)
            unfolded[i] &= FROM_LIKE | SINGLE;
        else if (why_member_get_key(folding->tasks, i) == key)
            unfolded[i] &= FROM_MIXED;
}

static bool fits(const Folding *folding, uint32_t most)
{
    return folding->count - folding->unfolded_count <= most;
}

bool why_task_graph_fold(WhyTaskGraph *graph, WhyMemory *scratch, WhyRefolding from,
                         uint32_t *count)
{
    const uint32_t members = (uint32_t)graph->tasks->members.len;
    Folding folding = {graph, graph->tasks, scratch, why_memory_array(scratch, Group, members),
                       .count = members};
    graph->node_of = why_memory_array(graph->memory, uint32_t, members);
    graph->like = why_memory_array(graph->memory, uint32_t, members);
    graph->unfolded = why_memory_array(graph->memory, uint8_t, members);
    if (!folding.groups || !graph->node_of || !graph->like || !graph->unfolded)
        return false;
    if (from.graph)
        memcpy(graph->unfolded, from.graph->unfolded, members);
    if (from.graph && from.node != WHY_NONE && !from.unfolds)
        fold_back(&folding, from.graph->nodes.at[from.node].lead);
    else if (from.graph && from.node != WHY_NONE && !unfold(&folding, from.graph, from.node))
        return false;

    if (!fold_like(&folding))
        return false;
    memcpy(graph->like, graph->node_of, members * sizeof *graph->like);
    /* Standings that take turns along a chain would leave any number of groups. */
    const bool ok = (fits(&folding, MAX_WHOLE) || fold_loops(&folding)) &&
                    (fits(&folding, MAX_WHOLE) || fold_lesser(&folding, true)) &&
                    (fits(&folding, 2 * MAX_WHOLE) || fold_lesser(&folding, false));
    *count = folding.count;
    return ok;
}

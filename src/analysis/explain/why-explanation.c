/* Diagnoses a question's subject and lists its lines, as why-explanation.h explains. */
#include "why-explanation.h"

#include "why-meanwhile.h"
#include "why-sort.h"

static bool exceeds_more(const WhyExplanationLine *a, const WhyExplanationLine *b,
                         const void *context)
{
    return a->time - a->typical != b->time - b->typical
               ? a->time - a->typical > b->time - b->typical
               : a->time > b->time;
}

WHY_DEFINE_SORT(sort_lines, WhyExplanationLine, exceeds_more)

static bool list_lines(WhyExplanation *explanation)
{
    WhyMemory *memory = explanation->diagnosis->memory;
    const WhyTree *tree = explanation->diagnosis->tree;
    const WhyTree *typical = explanation->typical;
    if (!why_column_reserve(memory, &explanation->lines, tree->lines.len + typical->lines.len))
        return false;
    for (size_t i = 0; i < tree->lines.len; i++) {
        const WhyLine *line = &tree->lines.at[i];
        const WhyLine *usual = why_tree_find_line(typical, line->name, line->state);
        explanation->lines.at[explanation->lines.len++] = (WhyExplanationLine){
            line->name, line->state, line->time, usual ? why_tree_mean(typical, usual->time) : 0,
            tree->leaves.at[line->leaf].longest};
    }
    for (size_t i = 0; i < typical->lines.len; i++) {
        const WhyLine *line = &typical->lines.at[i];
        const WhyTime time = why_tree_mean(typical, line->time);
        if (time > 0 && !why_tree_find_line(tree, line->name, line->state))
            explanation->lines.at[explanation->lines.len++] =
                (WhyExplanationLine){line->name, line->state, 0, time, {.segment = WHY_NONE}};
    }
    return sort_lines(memory, explanation->lines.at, explanation->lines.len, NULL);
}

/* The parts of one line. */
typedef struct {
    WhyMemory *memory;
    const WhyExplanationLine *line;
    WhyMap index_of_name;
    WHY_COLUMN(WhyExplanationLine) parts;
    bool are_callers;
} PartSums;

/* The node that names the part which a leaf of the line is in, or WHY_NONE. */
static WhyNodeId find_part(PartSums *sums, const WhyTree *tree, const WhyLeaf *leaf)
{
    const WhyNode *nodes = tree->nodes.at;
    const WhyNodeId named = why_tree_line_node(tree, leaf->node);
    if (leaf->state != sums->line->state ||
        !why_node_name_equal(nodes[named].name, sums->line->name))
        return WHY_NONE;
    sums->are_callers = nodes[named].kind != WHY_NODE_TASK;
    if (!sums->are_callers)
        return nodes[leaf->node].owner == named ? WHY_NONE : nodes[leaf->node].owner;
    const WhyNodeId caller = why_tree_caller(tree, named);
    return caller == WHY_NONE || nodes[caller].kind == WHY_NODE_TRACK ? WHY_NONE
                                                                      : nodes[caller].owner;
}

/* The typical tree adds only to parts that the explained one has. */
static bool add_parts(PartSums *sums, const WhyTree *tree, bool is_typical)
{
    for (size_t i = 0; i < tree->leaves.len; i++) {
        const WhyLeaf *leaf = &tree->leaves.at[i];
        const WhyNodeId node = find_part(sums, tree, leaf);
        if (node == WHY_NONE)
            continue;
        const WhyNodeName name = tree->nodes.at[node].name;
        const uint64_t key = why_pair(name.key, name.detail);
        const uint32_t index = is_typical ? why_map_get(&sums->index_of_name, key)
                                          : why_map_number(sums->memory, &sums->index_of_name, key);
        if (index == WHY_NONE && is_typical)
            continue;
        const WhyExplanationLine added = {name, leaf->state, .longest = leaf->longest};
        if (index == WHY_NONE ||
            (index >= sums->parts.len && !why_column_push(sums->memory, &sums->parts, added)))
            return false;
        WhyExplanationLine *part = &sums->parts.at[index];
        if (!is_typical && leaf->longest_time > part->longest.range.end - part->longest.range.start)
            part->longest = leaf->longest;
        *(is_typical ? &part->typical : &part->time) += why_tree_mean(tree, leaf->time);
    }
    return true;
}

static bool add_detail(WhyExplanation *explanation, size_t index)
{
    const WhyDiagnosis *diagnosis = explanation->diagnosis;
    const WhyExplanationLine *line = &explanation->lines.at[index];
    WhyLineDetail *detail = &explanation->details[index];
    g_autoptr(WhyMemory) scratch = why_memory_new_child(diagnosis->memory);
    PartSums sums = {scratch, .line = line};
    if (line->longest.segment == WHY_NONE)
        return true;
    if (!add_parts(&sums, diagnosis->tree, false) ||
        !add_parts(&sums, explanation->typical, true) ||
        !sort_lines(scratch, sums.parts.at, sums.parts.len, NULL))
        return false;
    detail->parts_are_callers = sums.are_callers;
    for (; detail->part_count < MIN(sums.parts.len, WHY_LINE_PARTS); detail->part_count++)
        detail->parts[detail->part_count] = sums.parts.at[detail->part_count];
    detail->occupants =
        why_segment_find_occupants(diagnosis->capture, diagnosis->path, line->longest.segment);
    return true;
}

WhyExplanation *why_explanation_new(const WhyCapture *capture, const WhyQuestion *question,
                                    WhyUsual *usual, GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyExplanation) explanation = g_new0(WhyExplanation, 1);
    explanation->question = *question;
    explanation->usual = usual ? why_usual_ref(usual) : NULL;
    explanation->typical = why_usual_ref_tree_for(capture, usual, question, cancellable, error);
    if (!explanation->typical)
        return NULL;
    const WhyTime typical = why_tree_duration(explanation->typical);
    const bool is_long =
        why_explanation_duration(explanation) - typical > typical / WHY_USUAL_WITHIN;
    explanation->diagnosis = why_diagnosis_new(
        capture, question->subject, is_long ? explanation->typical : NULL, cancellable, error);
    if (!explanation->diagnosis ||
        !why_meanwhile_find(explanation->diagnosis, &explanation->meanwhile, cancellable, error))
        return NULL;
    bool ok = list_lines(explanation);
    for (size_t i = 0; ok && i < MIN(explanation->lines.len, WHY_DETAILED_LINES); i++)
        ok = add_detail(explanation, i);
    if (ok)
        return g_steal_pointer(&explanation);
    why_memory_explain_failure(explanation->diagnosis->memory, cancellable, error);
    return NULL;
}

void why_explanation_free(WhyExplanation *explanation)
{
    g_clear_pointer(&explanation->diagnosis, why_diagnosis_free);
    g_clear_pointer(&explanation->meanwhile, why_diagnosis_free);
    g_clear_pointer(&explanation->typical, why_tree_unref);
    g_clear_pointer(&explanation->usual, why_usual_unref);
    g_free(explanation);
}

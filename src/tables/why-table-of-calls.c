/* The call tree as a table. The index is a node of the view, the record its WhyCallNode, and the
 * source a WhyCalls. Scripts get every node, and the window those under the rows that are open. */
#include "why-tables.h"

#include "why-samples.h"

#include <glib/gi18n-lib.h>

/* Opening a row goes on down while one child has most of its weight, but only so far. */
#define MAX_OPENED_LEVELS 40

static const WhyCallTree *find_tree(const WhyTableRow *row)
{
    return ((const WhyCalls *)row->source)->tree;
}

/* All zeroes in a tree of slices. */
static WhyFunction find_function(const WhyTableRow *row)
{
    const WhyCallNode *node = row->record;
    return find_tree(row)->of_samples ? row->capture->functions.at[node->callee] : (WhyFunction){0};
}

/* Node 0 stands above the roots and is no row, so ids are one less, and a root has no parent. */
static WhyCell get_id(const WhyTableRow *row)
{
    return why_cell_id(row->index - 1);
}

static WhyCell get_parent(const WhyTableRow *row)
{
    return why_cell_id(((const WhyCallNode *)row->record)->parent - 1);
}

static WhyCell get_share(const WhyTableRow *row)
{
    const WhyCallNode *node = row->record;
    return why_cell_share(node->total, find_tree(row)->calls.at[0].total);
}

/* The variant is the offset of the weight in the node. */
static WhyCell get_weight(const WhyTableRow *row)
{
    WhyCell cell = why_table_get_int64_member(row);
    cell.type = find_tree(row)->unit == WHY_WEIGHT_NANOSECONDS ? WHY_CELL_DURATION : WHY_CELL_COUNT;
    return cell;
}

static WhyCell get_unit(const WhyTableRow *row)
{
    return why_cell_text(why_weight_unit_get_id(find_tree(row)->unit));
}

/* The window adds the library, unless the name begins with it. */
static WhyCell get_name(const WhyTableRow *row)
{
    const WhyCallNode *node = row->record;
    g_autofree char *name = why_callee_dup_name(row->capture, find_tree(row), node->callee);
    const char *library = why_capture_text(row->capture, find_function(row).library);
    if (row->in_window && !g_str_has_prefix(name, library))
        return why_cell_take_text(g_strconcat(name, " · ", library, NULL));
    WhyCell cell = why_cell_take_text(g_steal_pointer(&name));
    cell.indent = row->in_window ? 0 : node->depth - 1;
    return cell;
}

/* The variant is the offset of a member of WhyFunction. */
static WhyCell get_of_function(const WhyTableRow *row)
{
    const WhyFunction function = find_function(row);
    return why_table_get_id_member(&(WhyTableRow){.record = &function, .variant = row->variant});
}

static WhyCell get_event(const WhyTableRow *row)
{
    return why_cell_id(find_tree(row)->event);
}

static const WhyTableColumn columns[] = {
    {"id", NULL, WHY_CELL_INDEX, .get = get_id},
    {"parent", NULL, WHY_CELL_INDEX, .get = get_parent},
    {NULL, N_("Share"), WHY_CELL_SHARE, .get = get_share, .width = 6},
    {"total", N_("Total"), WHY_CELL_COUNT, .get = get_weight,
     .variant = offsetof(WhyCallNode, total), .hides_zero = true},
    {"self", N_("Self"), WHY_CELL_COUNT, .get = get_weight, .variant = offsetof(WhyCallNode, self),
     .hides_zero = true},
    {"unit", NULL, WHY_CELL_TEXT, .get = get_unit},
    {"name", N_("Function"), WHY_CELL_TEXT, .get = get_name, .width = 24, .expands = true},
    {"library", NULL, WHY_CELL_TEXT, .get = get_of_function,
     .variant = offsetof(WhyFunction, library), .zero_is_absent = true},
    {"file", NULL, WHY_CELL_TEXT, .get = get_of_function, .variant = offsetof(WhyFunction, file),
     .zero_is_absent = true},
    {"line", NULL, WHY_CELL_INDEX, .get = get_of_function, .variant = offsetof(WhyFunction, line),
     .zero_is_absent = true},
    {"event", NULL, WHY_CELL_TEXT, .get = get_event, .zero_is_absent = true},
    {"column", NULL, WHY_CELL_INDEX, .get = get_of_function,
     .variant = offsetof(WhyFunction, column), .zero_is_absent = true},
};

static void free_calls(WhyCalls *calls)
{
    g_clear_pointer(&calls->view, why_call_view_free);
    g_clear_pointer(&calls->tree, why_call_tree_free);
    g_free(calls);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyCalls, free_calls)

static WhyCalls *new_calls(const WhyCapture *capture, const WhyCallQuery *query, bool inverted,
                           GCancellable *cancellable, GError **error)
{
    g_autoptr(WhyCalls) calls = g_new0(WhyCalls, 1);
    calls->tree = why_call_tree_new(capture, query, cancellable, error);
    if (!calls->tree)
        return NULL;
    calls->view =
        why_call_view_new(calls->tree, inverted ? WHY_CALLS_INVERTED : WHY_CALLS_TOP_DOWN, WHY_NONE);
    if (calls->view)
        return g_steal_pointer(&calls);
    why_memory_explain_failure(calls->tree->memory, cancellable, error);
    return NULL;
}

/* Each node has its children by the time that it is visited. */
static bool scan_calls(WhyTableScan *scan, GError **error)
{
    const WhyCallQuery query = {.scope = *scan->scope,
                                .of_samples = scan->capture->counts.samples > 0 && !scan->of_slices,
                                .path = scan->path};
    g_autoptr(WhyCalls) calls = new_calls(scan->capture, &query, scan->inverted, NULL, error);
    if (!calls)
        return false;
    for (uint32_t node = 0; (node = why_call_view_next(calls->view, node, true)) > 0;) {
        if (!why_call_view_expand(calls->view, node)) {
            why_memory_explain_failure(calls->tree->memory, NULL, error);
            return false;
        }
        why_table_scan_visit(scan, node, &calls->view->nodes.at[node], calls);
    }
    return true;
}

static const WhyCallNode *get_node(const WhyTableRows *rows, uint32_t position)
{
    return why_table_rows_get(rows, position).record;
}

static bool is_below(const WhyTableRows *rows, uint32_t position, uint32_t ancestor)
{
    return position < rows->len && get_node(rows, position)->depth > get_node(rows, ancestor)->depth;
}

static WhyTreeRow describe(const WhyTableRows *rows, uint32_t position)
{
    const WhyCallNode *node = get_node(rows, position);
    return (WhyTreeRow){node->depth - 1, node->has_children, is_below(rows, position + 1, position)};
}

/* Inserts the children of `node` at `position`. When memory is refused, fewer levels open. */
static void insert_children(WhyTableRows *rows, uint32_t node, uint32_t position, unsigned levels)
{
    WhyCallView *view = ((WhyCalls *)rows->source)->view;
    WhyIndexes *nodes = &rows->list->items;
    for (; levels > 0 && why_call_view_expand(view, node); levels--, position++) {
        const WhyCallNode *parent = &view->nodes.at[node];
        const size_t count = MIN(parent->child_count, WHY_MAX_SHOWN_ROWS - nodes->len);
        if (count == 0 || !why_column_reserve(rows->list->memory, nodes, count))
            break;
        memmove(nodes->at + position + count, nodes->at + position,
                (nodes->len - position) * sizeof *nodes->at);
        for (uint32_t i = 0; i < count; i++)
            nodes->at[position + i] = parent->first_child + i;
        nodes->len += count;
        node = parent->first_child;
        if (view->nodes.at[node].total <= parent->total / 2)
            break;
    }
    /* Expanding may have moved the nodes. */
    rows->records = view->nodes.at;
    rows->len = nodes->len;
}

static void toggle(WhyTableRows *rows, uint32_t position)
{
    WhyIndexes *nodes = &rows->list->items;
    const uint32_t first = position + 1;
    uint32_t end = first;
    while (is_below(rows, end, position))
        end++;
    if (end == first) {
        insert_children(rows, nodes->at[position], first, MAX_OPENED_LEVELS);
        return;
    }
    memmove(nodes->at + first, nodes->at + end, (nodes->len - end) * sizeof *nodes->at);
    rows->len = nodes->len -= end - first;
}

const WhyTable why_calls_table = {"calltree", WHY_COLUMNS(columns), .scan = scan_calls,
                                  .describe = describe, .toggle = toggle};

WhyTableRows *why_call_rows_new(const WhyCapture *capture, const WhyCallQuery *query, bool inverted,
                                GCancellable *cancellable, GError **error)
{
    WhyCalls *calls = new_calls(capture, query, inverted, cancellable, error);
    if (!calls)
        return NULL;
    WhyTableRows *rows = why_table_rows_new((WhyTableRows){
        &why_calls_table, capture, .list = why_list_new(), WHY_RECORDS(calls->view->nodes),
        .source = calls, .free_source = (GDestroyNotify)free_calls});
    insert_children(rows, 0, 0, inverted ? 1 : MAX_OPENED_LEVELS);
    return rows;
}

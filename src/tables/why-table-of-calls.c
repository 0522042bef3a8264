/* The call tree as a table. The index is a node of the view, the record its WhyCallNode, and the
 * source the WhyCallView. Scripts get every node, and the window those under open rows. */
#include "why-tables.h"

#include "why-samples.h"

#include <glib/gi18n-lib.h>

/* Opening a row also opens its heaviest child if that has over half of the row's weight, and so on
 * down, for at most this many levels. */
#define MAX_OPENED_LEVELS 40

static const WhyCallTree *find_tree(const WhyTableRow *row)
{
    return ((const WhyCallView *)row->source)->tree;
}

/* Returns the row's WhyFunction, or a blank one in a tree of slices. */
static const void *find_function(const WhyTableRow *row)
{
    static const WhyFunction none;
    const WhyCallNode *node = row->record;
    return find_tree(row)->of_samples ? &row->capture->functions.at[node->callee] : &none;
}

/* Node 0 stands above the roots and has no row, so a row's id is its node minus 1. For a root's
 * parent that wraps around to WHY_NONE. */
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

/* The variant is 1 for the self weight, and 0 for the total. */
static WhyCell get_weight(const WhyTableRow *row)
{
    const WhyCallNode *node = row->record;
    WhyCell cell = why_cell_value(row->variant ? node->self : node->total);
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
    const char *library =
        why_capture_text(row->capture, ((const WhyFunction *)find_function(row))->library);
    if (row->in_window && !g_str_has_prefix(name, library))
        return why_cell_take_text(g_strconcat(name, " · ", library, NULL));
    WhyCell cell = why_cell_take_text(g_steal_pointer(&name));
    cell.indent = row->in_window ? 0 : node->depth - 1;
    return cell;
}

#define OF_FUNCTION(name) WHY_MEMBER(WhyFunction, name), .of = find_function, .zero_is_absent = true

static WhyCell get_event(const WhyTableRow *row)
{
    return why_cell_id(find_tree(row)->event);
}

static const WhyTableColumn columns[] = {
    {"id", NULL, WHY_CELL_INDEX, .get = get_id},
    {"parent", NULL, WHY_CELL_INDEX, .get = get_parent},
    {NULL, N_("Share"), WHY_CELL_SHARE, .get = get_share, .width = 6},
    {"total", N_("Total"), WHY_CELL_COUNT, .get = get_weight, .hides_zero = true,
     .tip = N_("With all that it calls. A timer’s sample counts until the next one.")},
    {"self", N_("Self"), WHY_CELL_COUNT, .get = get_weight, .variant = 1, .hides_zero = true,
     .tip = N_("Without what it calls")},
    {"unit", NULL, WHY_CELL_TEXT, .get = get_unit},
    {"name", N_("Function"), WHY_CELL_TEXT, .get = get_name, .width = 24, .expands = true},
    {"library", NULL, WHY_CELL_TEXT, OF_FUNCTION(library)},
    {"file", NULL, WHY_CELL_TEXT, OF_FUNCTION(file)},
    {"line", NULL, WHY_CELL_INDEX, OF_FUNCTION(line)},
    {"event", NULL, WHY_CELL_TEXT, .get = get_event, .zero_is_absent = true},
    {"column", NULL, WHY_CELL_INDEX, OF_FUNCTION(column)},
};

/* Frees a view together with its tree. */
static void free_calls(void *view)
{
    WhyCallTree *tree = (WhyCallTree *)((WhyCallView *)view)->tree;
    why_call_view_free(view);
    why_call_tree_free(tree);
}

static WhyCallView *new_calls(const WhyCapture *capture, const WhyCallQuery *query, bool inverted,
                              GCancellable *cancellable, GError **error)
{
    WhyCallTree *tree = why_call_tree_new(capture, query, cancellable, error);
    if (!tree)
        return NULL;
    WhyCallView *view =
        why_call_view_new(tree, inverted ? WHY_CALLS_INVERTED : WHY_CALLS_TOP_DOWN, WHY_NONE);
    if (!view) {
        why_memory_explain_failure(tree->memory, cancellable, error);
        why_call_tree_free(tree);
    }
    return view;
}

/* Expands each node before visiting it, so that the callback can read its children. */
static bool scan_calls(WhyTableScan *scan, GError **error)
{
    const WhyCallQuery query = {.scope = *scan->scope,
                                .of_samples = scan->capture->counts.samples > 0 && !scan->of_slices,
                                .path = scan->path,
                                .filters = scan->filters};
    WhyCallView *view = new_calls(scan->capture, &query, scan->inverted, NULL, error);
    if (!view)
        return false;
    uint32_t node = 0;
    while ((node = why_call_view_next(view, node, true)) > 0 && why_call_view_expand(view, node))
        why_table_scan_visit(scan, node, &view->nodes.at[node], view);
    if (node > 0)
        why_memory_explain_failure(view->tree->memory, NULL, error);
    free_calls(view);
    return node == 0;
}

static const WhyCallNode *get_node(const WhyTableRows *rows, uint32_t number)
{
    return why_table_rows_get(rows, number).record;
}

static bool is_deeper(const WhyTableRows *rows, uint32_t number, uint32_t ancestor)
{
    return number < rows->len && get_node(rows, number)->depth > get_node(rows, ancestor)->depth;
}

static WhyTreeRow describe(const WhyTableRows *rows, uint32_t number)
{
    const WhyCallNode *node = get_node(rows, number);
    return (WhyTreeRow){node->depth - 1, node->has_children, is_deeper(rows, number + 1, number)};
}

/* Inserts the children of `node` as rows from `number` on, and opens up to `levels` levels. When
 * memory is refused, fewer levels open. */
static void insert_children(WhyTableRows *rows, uint32_t node, uint32_t number, unsigned levels)
{
    WhyCallView *view = rows->source;
    WhyIndexes *nodes = &rows->list->items;
    for (; levels > 0 && why_call_view_expand(view, node); levels--, number++) {
        const WhyCallNode *parent = &view->nodes.at[node];
        const size_t count = MIN(parent->child_count, WHY_MAX_SHOWN_ROWS - nodes->len);
        if (count == 0 || !why_column_reserve(rows->list->memory, nodes, count))
            break;
        memmove(nodes->at + number + count, nodes->at + number,
                (nodes->len - number) * sizeof *nodes->at);
        for (uint32_t i = 0; i < count; i++)
            nodes->at[number + i] = parent->first_child + i;
        nodes->len += count;
        node = parent->first_child;
        if (view->nodes.at[node].total <= parent->total / 2)
            break;
    }
    /* Expanding may have moved the nodes. */
    rows->records = view->nodes.at;
    rows->len = nodes->len;
}

static void toggle(WhyTableRows *rows, uint32_t number)
{
    WhyIndexes *nodes = &rows->list->items;
    const uint32_t first = number + 1;
    uint32_t end = first;
    while (is_deeper(rows, end, number))
        end++;
    if (end == first) {
        insert_children(rows, nodes->at[number], first, MAX_OPENED_LEVELS);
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
    WhyCallView *view = new_calls(capture, query, inverted, cancellable, error);
    if (!view)
        return NULL;
    g_autoptr(WhyTableRows) rows = why_table_rows_new(
        (WhyTableRows){&why_calls_table, capture, .list = why_list_new(), WHY_RECORDS(view->nodes),
                       .source = view, .free_source = free_calls});
    insert_children(rows, 0, 0, inverted ? 1 : MAX_OPENED_LEVELS);
    if (rows->len == 0 && view->nodes.at[0].child_count > 0) {
        why_memory_explain_failure(rows->list->memory, cancellable, error);
        return NULL;
    }
    return g_steal_pointer(&rows);
}

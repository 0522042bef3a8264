#include "why-call-table.h"

#include "why-flame-view.h"
#include "why-samples.h"
#include "why-table-view.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Opening a row goes on down while one child has most of its weight. */
#define MAX_OPENED_AT_ONCE 40

enum { SHARE, TOTAL, SELF, FUNCTION };

struct _WhyCallTable {
    AdwBin parent_instance;
    WhyTableView *table;
    const WhyCapture *capture;
    WhyCallView *view;
    /* The node of each row. */
    GArray *rows;
};

G_DEFINE_FINAL_TYPE(WhyCallTable, why_call_table, ADW_TYPE_BIN)

static unsigned chosen_signal;

static const WhyCallNode *node_at(const WhyCallTable *self, uint32_t row)
{
    return &self->view->nodes.at[g_array_index(self->rows, uint32_t, row)];
}

static WhyCell get_cell(void *owner, uint32_t row, unsigned column)
{
    const WhyCallTable *self = owner;
    const WhyCallTree *tree = self->view->tree;
    const WhyCallNode *node = node_at(self, row);
    const int64_t weight = column == SELF ? node->self : node->total;
    if (column == SHARE)
        return why_cell_share(weight, tree->calls.at[0].total);
    if (column != FUNCTION)
        return why_cell(tree->unit == WHY_WEIGHT_NANOSECONDS ? WHY_CELL_DURATION : WHY_CELL_COUNT,
                        weight == 0 ? WHY_CELL_EMPTY : weight);
    g_autofree char *name = why_callee_dup_name(self->capture, tree, node->callee);
    const WhyStr library =
        tree->of_samples ? self->capture->functions.at[node->callee].library : WHY_STR_EMPTY;
    return why_cell_take(g_strconcat(
        name, g_str_has_prefix(name, why_capture_text(self->capture, library)) ? NULL : " · ",
        why_capture_text(self->capture, library), NULL));
}

static WhyTreeRow describe(void *owner, uint32_t row)
{
    const WhyCallTable *self = owner;
    const WhyCallNode *node = node_at(self, row);
    return (WhyTreeRow){node->depth - 1, node->has_children,
                        row + 1 < self->rows->len && node_at(self, row + 1)->depth > node->depth};
}

/* Puts the children of a node at a row. Returns how many rows that made. */
static uint32_t insert_children(WhyCallTable *self, uint32_t node, uint32_t row, unsigned levels)
{
    const uint32_t before = self->rows->len;
    for (; levels > 0 && why_call_view_expand(self->view, node); levels--, row++) {
        const WhyCallNode *parent = &self->view->nodes.at[node];
        const uint32_t count = MIN(parent->child_count, WHY_TABLE_MAX_ROWS - self->rows->len);
        g_autofree uint32_t *children = g_new(uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            children[i] = parent->first_child + i;
        g_array_insert_vals(self->rows, row, children, count);
        if (count == 0 || self->view->nodes.at[parent->first_child].total <= parent->total / 2)
            break;
        node = parent->first_child;
    }
    return self->rows->len - before;
}

static void choose(void *owner, uint32_t row)
{
    g_signal_emit(owner, chosen_signal, 0,
                  g_array_index(((WhyCallTable *)owner)->rows, uint32_t, row));
}

static void toggle(void *owner, uint32_t row)
{
    WhyCallTable *self = owner;
    uint32_t below = 0;
    while (row + 1 + below < self->rows->len &&
           node_at(self, row + 1 + below)->depth > node_at(self, row)->depth)
        below++;
    g_array_remove_range(self->rows, row + 1, below);
    why_table_view_splice(self->table, row, below,
                          below > 0
                              ? 0
                              : insert_children(self, g_array_index(self->rows, uint32_t, row),
                                                row + 1, MAX_OPENED_AT_ONCE));
    why_table_view_show_row(self->table, row);
    choose(self, row);
}

void why_call_table_set(WhyCallTable *self, const WhyCapture *capture, WhyCallView *view)
{

    g_array_set_size(self->rows, 0);
    self->capture = capture;
    self->view = view;
    const unsigned opened = view && view->way == WHY_CALLS_INVERTED ? 1 : MAX_OPENED_AT_ONCE;
    why_table_view_set_len(self->table, view ? insert_children(self, 0, 0, opened) : 0);
}

static void why_call_table_finalize(GObject *object)
{
    g_array_unref(WHY_CALL_TABLE(object)->rows);
    G_OBJECT_CLASS(why_call_table_parent_class)->finalize(object);
}

static void why_call_table_class_init(WhyCallTableClass *class)
{
    G_OBJECT_CLASS(class)->finalize = why_call_table_finalize;
    chosen_signal = g_signal_new("chosen", WHY_TYPE_CALL_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void why_call_table_init(WhyCallTable *self)
{
    static const WhyTableColumn columns[] = {
        [SHARE] = {.title = N_("Share"), .width = 6},
        [TOTAL] = {.title = N_("Total"), .width = 9},
        [SELF] = {.title = N_("Self"), .width = 9},
        [FUNCTION] = {.title = N_("Function"), .width = 24, .is_text = true},
    };
    static const WhyTableSource source = {
        columns, G_N_ELEMENTS(columns), get_cell, NULL, choose, describe, toggle};
    self->rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    self->table = g_object_new(WHY_TYPE_TABLE_VIEW, NULL);
    why_table_view_set_source(self->table, &source, self, WHY_NONE);
    adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->table));
}

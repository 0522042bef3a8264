/* Holds, sorts and copies the rows of a table. See why-table-rows.h. */
#include "why-table-rows.h"

#include "why-sort.h"

WhyTableRows *why_table_rows_new(WhyTableRows rows)
{
    rows.capture = why_capture_ref(rows.capture);
    rows.len = rows.list ? rows.list->items.len : rows.len;
    return g_atomic_rc_box_dup(sizeof rows, &rows);
}

WhyTableRows *why_table_rows_ref(WhyTableRows *rows)
{
    return g_atomic_rc_box_acquire(rows);
}

static void clear_rows(void *data)
{
    WhyTableRows *rows = data;
    if (rows->original)
        why_table_rows_unref(rows->original);
    else if (rows->free_source)
        g_clear_pointer(&rows->source, rows->free_source);
    g_clear_pointer(&rows->list, why_list_unref);
    why_capture_unref(rows->capture);
}

void why_table_rows_unref(WhyTableRows *rows)
{
    g_atomic_rc_box_release_full(rows, clear_rows);
}

static WhyTableRow get_by_index(const WhyTableRows *rows, uint32_t index)
{
    const char *records = rows->records;
    return (WhyTableRow){.capture = rows->capture,
                         .index = index,
                         .record = records ? records + index * rows->record_size : NULL,
                         .source = rows->source};
}

WhyTableRow why_table_rows_get(const WhyTableRows *rows, uint32_t number)
{
    return get_by_index(rows, rows->list ? rows->list->items.at[number] : number);
}

WhyCell why_table_rows_get_cell(const WhyTableRows *rows, uint32_t number,
                                const WhyTableColumn *column)
{
    WhyTableRow row = why_table_rows_get(rows, number);
    row.in_window = true;
    return why_table_get_cell(column, row);
}

/* Returns rows with the same table and source as `rows`, in the order of `list`, which it takes. */
static WhyTableRows *copy_with_list(WhyTableRows *rows, WhyList *list)
{
    WhyTableRows copy = *rows;
    copy.list = list;
    copy.original = why_table_rows_ref(rows->original ? rows->original : rows);
    return why_table_rows_new(copy);
}

/* A new list of the rows' indexes. NULL if memory is refused. */
static WhyList *dup_indexes(const WhyTableRows *rows)
{
    g_autoptr(WhyList) list = why_list_new();
    if (!why_column_reserve(list->memory, &list->items, rows->len))
        return NULL;
    for (uint32_t number = 0; number < rows->len; number++)
        list->items.at[list->items.len++] = why_table_rows_get(rows, number).index;
    return g_steal_pointer(&list);
}

typedef struct {
    const WhyTableRows *rows;
    WhyTableOrder order;
    const WhyTableColumn *ties;
} RowSort;

static int64_t get_sort_key(const WhyCapture *capture, uint32_t index, const void *data)
{
    const RowSort *sort = data;
    WhyTableRow row = get_by_index(sort->rows, index);
    g_auto(WhyCell) cell = why_table_get_raw_cell(sort->order.column, &row);
    return cell.has_value ? cell.value : WHY_TIME_NONE;
}

static int compare_cells(const WhyTableRows *rows, WhyTableOrder order, uint32_t a, uint32_t b)
{
    g_auto(WhyCell) first = why_table_get_cell(order.column, get_by_index(rows, a));
    g_auto(WhyCell) second = why_table_get_cell(order.column, get_by_index(rows, b));
    const bool by_text = first.type == WHY_CELL_TEXT || first.type == WHY_CELL_LABEL;
    const bool has_first = by_text ? first.text != NULL : first.has_value;
    const bool has_second = by_text ? second.text != NULL : second.has_value;
    if (!has_first || !has_second)
        return has_first ? -1 : has_second ? 1 : 0;
    const int sign = order.descending ? -1 : 1;
    if (by_text)
        return sign * g_strcmp0(first.text, second.text);
    if (first.type == WHY_CELL_REAL)
        return sign * ((first.real > second.real) - (first.real < second.real));
    return sign * ((first.value > second.value) - (first.value < second.value));
}

static bool comes_before(const uint32_t *a, const uint32_t *b, const void *data)
{
    const RowSort *sort = data;
    const int order = compare_cells(sort->rows, sort->order, *a, *b);
    return order == 0 && sort->ties
               ? compare_cells(sort->rows, (WhyTableOrder){sort->ties, false}, *a, *b) < 0
               : order < 0;
}

WHY_DEFINE_SORT(sort_indexes, uint32_t, comes_before)

WhyTableRows *why_table_rows_sort(WhyTableRows *rows, WhyTableOrder order,
                                  GCancellable *cancellable, GError **error)
{
    if (!order.column)
        return why_table_rows_ref(rows);
    const RowSort sort = {rows, order, why_table_find_column(rows->table, rows->table->ties_by)};
    const WhyCellType type = order.column->type;

    /* If a row's sort key is a single integer, why_list_sort() sorts on all cores, which 100
     * million rows need. Otherwise cells are compared in pairs. */
    if (rows->list && !sort.ties && type != WHY_CELL_TEXT && type != WHY_CELL_REAL) {
        const WhyListOrder by_key = {.key = get_sort_key,
                                     .by_name = type == WHY_CELL_LABEL,
                                     .descending = order.descending,
                                     .data = &sort};
        WhyList *sorted = why_list_sort(rows->capture, rows->list, by_key, cancellable, error);
        return sorted ? copy_with_list(rows, sorted) : NULL;
    }
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    g_autoptr(WhyList) list = dup_indexes(rows);
    if (list && sort_indexes(scratch, list->items.at, list->items.len, &sort))
        return copy_with_list(rows, g_steal_pointer(&list));
    why_memory_explain_failure(scratch, cancellable, error);
    return NULL;
}

WhyTableRows *why_table_rows_freeze(WhyTableRows *rows, GError **error)
{
    if (!rows->table->toggle)
        return why_table_rows_ref(rows);
    g_autoptr(WhyList) list = dup_indexes(rows);
    /* Opening a row may move the records, so those that are in use are copied too. */
    size_t record_count = 0;
    for (size_t i = 0; list && i < list->items.len; i++)
        record_count = MAX(record_count, list->items.at[i] + 1);
    void *records = list ? why_memory_alloc(list->memory, record_count, rows->record_size) : NULL;
    if (!records) {
        why_memory_explain_failure(rows->list->memory, NULL, error);
        return NULL;
    }
    WhyTableRows *copy = copy_with_list(rows, g_steal_pointer(&list));
    copy->records = memcpy(records, rows->records, record_count * rows->record_size);
    return copy;
}

/* Reading a table's columns and cells. */
#include "why-table.h"

static WhyCell read_member(const WhyTableColumn *column, const WhyTableRow *row)
{
    const void *member = (const char *)(column->of ? column->of(row) : row->record) + row->variant;
    switch (column->member) {
    case WHY_INT64:
        return why_cell_value(*(const int64_t *)member);
    case WHY_UINT64:
        return (WhyCell){.has_value = true, .value = *(const int64_t *)member};
    case WHY_UINT32:
        return why_cell_id(*(const uint32_t *)member);
    case WHY_BOOL:
        return why_cell_value(*(const bool *)member);
    case WHY_DOUBLE:
        return why_cell_real(*(const double *)member);
    default:
        return why_cell_text(*(const char *const *)member);
    }
}

WhyCell why_table_get_index(const WhyTableRow *row)
{
    return why_cell_id(row->index);
}

WhyCell why_table_get_raw_cell(const WhyTableColumn *column, WhyTableRow *row)
{
    row->variant = column->variant;
    WhyCell cell = column->get ? column->get(row) : read_member(column, row);
    cell.type = cell.type ? cell.type : column->type;
    if (cell.value == 0 && (column->zero_is_absent || (column->hides_zero && row->in_window)))
        cell.has_value = false;
    return cell;
}

WhyCell why_table_get_cell(const WhyTableColumn *column, WhyTableRow row)
{
    WhyCell cell = why_table_get_raw_cell(column, &row);
    const WhyCapture *capture = row.capture;
    const uint32_t id = (uint32_t)cell.value;
    WhyShortText buffer;
    if (!cell.has_value)
        return cell;
    if (cell.type == WHY_CELL_TEXT)
        cell.text = why_capture_text(capture, id);
    else if (cell.type == WHY_CELL_TRACK)
        cell.text = why_track_name(capture, id);
    else if (cell.type == WHY_CELL_LABEL)
        cell.text = why_capture_text(capture, capture->labels.at[id].name);
    else if (cell.type == WHY_CELL_TASK)
        cell.text = cell.owned_text =
            g_strdup(why_id_format(capture->strings, why_task(capture, id)->id, &buffer));
    return cell;
}

const WhyTableColumn *why_table_find_column(const WhyTable *table, const char *key)
{
    for (size_t i = 0; key && i < table->column_count; i++)
        if (g_strcmp0(table->columns[i].key, key) == 0)
            return &table->columns[i];
    return NULL;
}

static int compare_places(const void *a, const void *b)
{
    const unsigned first = (*(const WhyTableColumn *const *)a)->place;
    const unsigned second = (*(const WhyTableColumn *const *)b)->place;
    if (first > 0 && second > 0)
        return (int)first - (int)second;
    /* A column without a place goes after those that have one. */
    return first > 0 ? -1 : second > 0 ? 1 : 0;
}

GPtrArray *why_table_list_columns(const WhyTable *table, bool in_window)
{
    GPtrArray *columns = g_ptr_array_new();
    const WhyTableColumn *hidden = why_table_find_column(table, table->hides);
    for (size_t i = 0; i < table->column_count; i++) {
        const WhyTableColumn *column = &table->columns[i];
        if (in_window ? column->title && column != hidden : column->key != NULL)
            g_ptr_array_add(columns, (void *)column);
    }
    if (in_window)
        g_ptr_array_sort(columns, compare_places);
    return columns;
}

bool why_table_column_starts_descending(const WhyTableColumn *column)
{
    return !why_cell_type_is_text(column->type) && column->type != WHY_CELL_TIME &&
           column->type != WHY_CELL_INDEX && !column->smallest_first;
}

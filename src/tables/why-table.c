/* Reading a table's columns and cells. */
#include "why-table.h"

static const void *find_member(const WhyTableRow *row)
{
    return (const char *)row->record + row->variant;
}

WhyCell why_table_get_int64_member(const WhyTableRow *row)
{
    return why_cell_value(*(const int64_t *)find_member(row));
}

WhyCell why_table_get_uint64_member(const WhyTableRow *row)
{
    return (WhyCell){.has_value = true, .value = *(const int64_t *)find_member(row)};
}

WhyCell why_table_get_id_member(const WhyTableRow *row)
{
    return why_cell_id(*(const uint32_t *)find_member(row));
}

WhyCell why_table_get_bool_member(const WhyTableRow *row)
{
    return why_cell_value(*(const bool *)find_member(row));
}

WhyCell why_table_get_text_member(const WhyTableRow *row)
{
    return why_cell_text(*(const char *const *)find_member(row));
}

WhyCell why_table_get_index(const WhyTableRow *row)
{
    return why_cell_id(row->index);
}

static void look_up_text(const WhyCapture *capture, WhyCell *cell)
{
    const uint32_t id = (uint32_t)cell->value;
    WhyShortText buffer;
    if (cell->type == WHY_CELL_TEXT)
        cell->text = why_capture_text(capture, id);
    else if (cell->type == WHY_CELL_TRACK)
        cell->text = why_track_name(capture, id);
    else if (cell->type == WHY_CELL_LABEL)
        cell->text = why_capture_text(capture, capture->labels.at[id].name);
    else if (cell->type == WHY_CELL_TASK)
        cell->text = cell->owned_text =
            g_strdup(why_id_format(capture->strings, why_task(capture, id)->id, &buffer));
}

WhyCell why_table_get_cell(const WhyTableColumn *column, WhyTableRow row)
{
    row.variant = column->variant;
    WhyCell cell = column->get(&row);
    cell.type = cell.type ? cell.type : column->type;
    if (cell.value == 0 && (column->zero_is_absent || (column->hides_zero && row.in_window)))
        cell.has_value = false;
    if (cell.has_value && why_cell_type_is_text(cell.type))
        look_up_text(row.capture, &cell);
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
    return first > 0 && second > 0 ? (int)first - (int)second : (first == 0) - (second == 0);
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

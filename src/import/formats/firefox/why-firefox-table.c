/* Implements why-firefox-table.h by parsing cells straight from the profile's text. */
#include "why-firefox-table.h"

static const char *enter_array(const WhyJson *json, const WhyOutlineNode *array)
{
    return why_outline_is(array, '[') ? why_json_space(json, array->value + 1) : NULL;
}

WhyFirefoxTable why_firefox_open_table(WhyFirefox *reader, const WhyOutlineNode *node,
                                       const WhyFirefoxColumn *specs, size_t count)
{
    const WhyOutlineNode *schema = why_outline_get(node, "schema");
    WhyFirefoxTable table = {.reader = reader, .specs = specs, .count = count, .by_rows = schema};
    table.next_row = enter_array(&reader->json, why_outline_get(node, "data"));
    for (size_t i = 0; i < count; i++) {
        const int64_t position = why_outline_number(schema, specs[i].name, 0);
        if ((uint64_t)position < WHY_FIREFOX_MAX_WIDTH)
            table.column_at[position] = (uint8_t)(i + 1);
        if (!schema)
            table.next_cells[i] = enter_array(&reader->json, why_outline_get(node, specs[i].name));
        table.present[i] = position >= 0 || table.next_cells[i];
    }
    return table;
}

static void clear_row(WhyFirefoxTable *table)
{
    WhyPayload *payload = &table->reader->payload;
    for (size_t i = 0; i < WHY_FIREFOX_MAX_COLUMNS; i++)
        table->cells[i] = WHY_ABSENT;
    payload->fields.len = 0;
    payload->type_name.len = 0;
    payload->type = WHY_STR_EMPTY;
    payload->stack = WHY_ABSENT;
}

/* Reads the cell at `at`, and returns the start of the next cell or the closing bracket. */
static inline const char *read_cell(WhyFirefoxTable *table, size_t column, const char *at)
{
    WhyJson *json = &table->reader->json;
    const char *end = NULL;
    if (column < table->count && table->specs[column].scale == WHY_FIREFOX_PAYLOAD)
        end = why_firefox_scan_payload(table->reader, at);
    else if (memcmp(at, "null", strlen("null")) == 0)
        end = at + strlen("null");
    else if (column >= table->count ||
             !(end = why_time_scan(at, table->specs[column].scale, &table->cells[column])))
        end = why_json_skip(json, at);
    return end ? why_json_comma(json, end, ']') : NULL;
}

/* Passes over an element that does not parse. NULL if the next cannot be found. */
static const char *recover(WhyFirefoxTable *table, const char *element)
{
    WhyJson *json = &table->reader->json;
    /* A cut was already reported from the outline. */
    if (why_json_ran_out(json) || json->refused_memory)
        return NULL;
    why_firefox_report(table->reader, WHY_PROBLEM_DAMAGED_TEXT, json->failed_at);
    uint64_t open = 0;
    const char *end = *element == '[' || *element == '{' ? why_json_skim(json, element, &open)
                                                         : element + strcspn(element, ",[]{}\"");
    return open == 0 ? why_json_comma(json, end, ']') : NULL;
}

static bool next_row(WhyFirefoxTable *table)
{
    WhyJson *json = &table->reader->json;
    const char *const row = table->at = table->next_row;
    if (!row || *row == ']')
        return false;
    const char *at = *row == '[' ? why_json_space(json, row + 1) : why_json_fail(json, row);
    for (size_t position = 0; at && *at != ']'; position++) {
        const size_t column = position < WHY_FIREFOX_MAX_WIDTH ? table->column_at[position] : 0;
        at = read_cell(table, column > 0 ? column - 1 : table->count, at);
    }
    if (at) {
        table->next_row = why_json_comma(json, at + 1, ']');
        if (!table->next_row && !why_json_ran_out(json))
            why_firefox_report(table->reader, WHY_PROBLEM_DAMAGED_TEXT, json->failed_at);
        return true;
    }
    clear_row(table);
    table->next_row = recover(table, row);
    return table->next_row != NULL;
}

static bool next_of_columns(WhyFirefoxTable *table)
{
    table->at = NULL;
    for (size_t i = 0; i < table->count; i++) {
        const char *cell = table->next_cells[i];
        if (!cell || *cell == ']')
            continue;
        table->next_cells[i] = read_cell(table, i, cell);
        if (!table->next_cells[i]) {
            table->cells[i] = WHY_ABSENT;
            table->next_cells[i] = recover(table, cell);
        }
        if (!table->at && table->next_cells[i])
            table->at = cell;
    }
    return table->at != NULL;
}

bool why_firefox_next_row(WhyFirefoxTable *table)
{
    clear_row(table);
    return !table->reader->json.refused_memory &&
           (table->by_rows ? next_row(table) : next_of_columns(table));
}

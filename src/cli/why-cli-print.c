/* Printing a command's tables, and the JSON object around them. */
#include "why-cli.h"

const char *why_cli_printable(const char *text, size_t max_chars)
{
    g_autofree char *printable = why_text_dup_printable(text, max_chars);
    return g_intern_string(printable);
}

void why_cli_print_rows(const WhyCli *cli, const WhyTable *table, const WhyTableRows *rows,
                        size_t max_text_rows)
{
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(table, cli->format, stdout);
    const size_t len = cli->format == WHY_OUTPUT_TEXT ? MIN(rows->len, max_text_rows) : rows->len;
    for (uint32_t number = 0; number < len; number++) {
        const WhyTableRow row = why_table_rows_get(rows, number);
        why_table_writer_add(&row, writer);
    }
}

void why_cli_print_last(const WhyCli *cli, const char *key, const WhyTableRows *rows,
                        size_t max_text_rows)
{
    if (cli->format == WHY_OUTPUT_JSON)
        printf(", \"%s\": ", key);
    why_cli_print_rows(cli, rows->table, rows, max_text_rows);
    if (cli->format == WHY_OUTPUT_JSON)
        puts("}");
}

void why_print_json_cell(const char *before, const char *key, WhyCell cell)
{
    g_autoptr(GString) json = g_string_new(NULL);
    why_cell_append_json(&cell, json);
    printf("%s\"%s\": %s", before, key, json->str);
}

void why_print_json_integer(const char *before, const char *key, int64_t value)
{
    why_print_json_cell(before, key,
                        (WhyCell){WHY_CELL_INDEX, value != WHY_TIME_NONE, .value = value});
}

void why_print_json_text(const char *before, const char *key, const char *text)
{
    why_print_json_cell(before, key, why_cell_text(text));
}

void why_print_json_texts(const char *before, const char *key, const void *texts, size_t len)
{
    g_autoptr(GString) json = g_string_new(NULL);
    for (size_t i = 0; i < len; i++)
        why_json_append_string(g_string_append(json, i > 0 ? ", " : ""), ((char *const *)texts)[i]);
    printf("%s\"%s\": [%s]", before, key, json->str);
}

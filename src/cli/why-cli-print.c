/* Printing a command's tables, and the JSON object around them. */
#include "why-cli.h"

#include "why-text.h"

#include <inttypes.h>

void why_cli_print_rows(const WhyTable *table, const WhyTableRows *rows, WhyOutputFormat format,
                        size_t max_text_rows)
{
    g_autoptr(WhyTableWriter) writer = why_table_writer_new(table, format, stdout);
    const size_t len = format == WHY_OUTPUT_TEXT ? MIN(rows->len, max_text_rows) : rows->len;
    for (uint32_t position = 0; position < len; position++) {
        const WhyTableRow row = why_table_rows_get(rows, position);
        why_table_writer_add(&row, writer);
    }
}

void why_print_json_key(const char *before, const char *key)
{
    printf("%s\"%s\": ", before, key);
}

void why_print_json_integer(const char *before, const char *key, int64_t value)
{
    why_print_json_key(before, key);
    if (value == WHY_TIME_NONE)
        printf("null");
    else
        printf("%" PRId64, value);
}

void why_print_json_text(const char *before, const char *key, const char *text)
{
    g_autoptr(GString) json = g_string_new(text ? "" : "null");
    if (text)
        why_json_append_string(json, text);
    why_print_json_key(before, key);
    printf("%s", json->str);
}

void why_print_json_texts(const char *before, const char *key, const char *const *texts, size_t len)
{
    g_autoptr(GString) json = g_string_new(NULL);
    for (size_t i = 0; i < len; i++)
        why_json_append_string(g_string_append(json, i > 0 ? ", " : ""), texts[i]);
    why_print_json_key(before, key);
    printf("[%s]", json->str);
}

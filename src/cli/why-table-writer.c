#include "why-table-writer.h"

#include "why-memory.h"
#include "why-text.h"

#include <inttypes.h>
#include <stdio.h>

#define FLUSH_SIZE ((size_t)64 << 10)
/* Text is held back this long to size its columns; later rows keep those widths. */
#define MEASURED_ROWS 2000
#define MAX_CELL_CHARS 80

typedef struct {
    size_t width;
    bool right_aligned;
} Column;

struct WhyTableWriter {
    WhyOutputFormat format;
    const char *const *keys;
    size_t key_count;
    uint64_t cells;
    GString *out;
    /* For text. */
    Column *columns;
    GPtrArray *held;
};

static void flush(WhyTableWriter *writer)
{
    (void)fwrite(writer->out->str, 1, writer->out->len, stdout);
    g_string_truncate(writer->out, 0);
}

static void print_held(WhyTableWriter *writer)
{
    for (size_t i = 0; i < writer->held->len; i++) {
        const char *cell = writer->held->pdata[i];
        const Column *column = &writer->columns[i % writer->key_count];
        const bool last = (i + 1) % writer->key_count == 0;
        const int padding = (int)MAX((glong)column->width - g_utf8_strlen(cell, -1), 0);
        g_string_append_printf(writer->out, "%*s%s%*s%s", column->right_aligned ? padding : 0, "",
                               cell, column->right_aligned || last ? 0 : padding, "",
                               last ? "\n" : "  ");
    }
    g_ptr_array_set_size(writer->held, 0);
}

static void hold(WhyTableWriter *writer, const char *text)
{
    char *cell = why_text_dup_printable(text, MAX_CELL_CHARS);
    Column *column = &writer->columns[writer->held->len % writer->key_count];
    if (writer->cells < MEASURED_ROWS * writer->key_count)
        column->width = MAX(column->width, (size_t)g_utf8_strlen(cell, -1));
    g_ptr_array_add(writer->held, cell);
}

WhyTableWriter *why_table_writer_new(WhyOutputFormat format, const char *const *keys)
{
    const size_t key_count = g_strv_length((char **)keys);
    WhyTableWriter *writer = g_new(WhyTableWriter, 1);
    *writer = (WhyTableWriter){format,
                               keys,
                               key_count,
                               0,
                               g_string_new(format == WHY_OUTPUT_JSON ? "[" : ""),
                               g_new0(Column, key_count),
                               g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < key_count; i++) {
        g_autofree char *heading = g_strndup(
            keys[i], strlen(keys[i]) - (g_str_has_suffix(keys[i], "_ns") ? strlen("_ns") : 0));
        if (format == WHY_OUTPUT_TEXT)
            hold(writer, heading);
        else if (format == WHY_OUTPUT_CSV)
            g_string_append_printf(writer->out, "%s%c", keys[i], i + 1 < key_count ? ',' : '\n');
    }
    return writer;
}

void why_table_writer_free(WhyTableWriter *writer)
{
    print_held(writer);
    if (writer->format == WHY_OUTPUT_JSON)
        g_string_append(writer->out, writer->cells > 0 ? "\n]\n" : "]\n");
    flush(writer);
    g_string_free(writer->out, TRUE);
    g_ptr_array_unref(writer->held);
    g_free(writer->columns);
    g_free(writer);
}

static void write_cell(WhyTableWriter *writer, const char *value, bool is_text)
{
    GString *out = writer->out;
    const size_t column = writer->cells % writer->key_count;
    const bool last = column + 1 == writer->key_count;
    if (writer->format == WHY_OUTPUT_TEXT) {
        hold(writer, value ? value : "-");
        writer->columns[column].right_aligned |= !is_text;
        if (last && writer->cells >= MEASURED_ROWS * writer->key_count)
            print_held(writer);
    } else if (writer->format == WHY_OUTPUT_JSON) {
        g_string_append(out, column > 0 ? ",\"" : writer->cells > 0 ? ",\n{\"" : "\n{\"");
        g_string_append(g_string_append(out, writer->keys[column]), "\":");
        if (value && is_text)
            why_json_append_string(out, value);
        else
            g_string_append(out, value ? value : "null");
        g_string_append(out, last ? "}" : "");
    } else {
        if (value && is_text)
            why_csv_append_text(out, value);
        else if (value)
            g_string_append(out, value);
        g_string_append_c(out, last ? '\n' : ',');
    }
    writer->cells++;
    if (out->len >= FLUSH_SIZE)
        flush(writer);
}

void why_write_text(WhyTableWriter *writer, const char *text)
{
    write_cell(writer, text, true);
}

void why_write_count(WhyTableWriter *writer, uint64_t count)
{
    WhyShortText digits;
    g_snprintf(digits.text, sizeof digits.text, "%" PRIu64, count);
    write_cell(writer, digits.text, false);
}

void why_write_index(WhyTableWriter *writer, uint32_t index)
{
    if (index == WHY_NONE)
        write_cell(writer, NULL, false);
    else
        why_write_count(writer, index);
}

static void write_nanoseconds(WhyTableWriter *writer, WhyTime time, WhyShortText (*spell)(WhyTime))
{
    WhyShortText digits;
    if (writer->format == WHY_OUTPUT_TEXT && time != WHY_TIME_NONE)
        digits = spell(time);
    else
        g_snprintf(digits.text, sizeof digits.text, "%" PRId64, time);
    write_cell(writer, time == WHY_TIME_NONE ? NULL : digits.text, false);
}

void why_write_time(WhyTableWriter *writer, WhyTime time)
{
    write_nanoseconds(writer, time, why_time_exact);
}

void why_write_duration(WhyTableWriter *writer, WhyTime duration)
{
    write_nanoseconds(writer, duration, why_time_brief);
}

void why_write_number(WhyTableWriter *writer, double value)
{
    write_cell(writer, why_text_exact_number(value).text, false);
}

void why_write_flag(WhyTableWriter *writer, bool flag)
{
    write_cell(writer, flag ? "true" : "false", false);
}

void why_write_texts(WhyTableWriter *writer, GPtrArray *texts)
{
    why_write_joined(writer, texts, " ");
}

void why_write_joined(WhyTableWriter *writer, GPtrArray *texts, const char *joint)
{
    const bool json = writer->format == WHY_OUTPUT_JSON;
    g_autoptr(GString) cell = g_string_new(json ? "[" : "");
    for (unsigned i = 0; i < texts->len; i++) {
        g_string_append(cell, i == 0 ? "" : json ? "," : joint);
        if (json)
            why_json_append_string(cell, texts->pdata[i]);
        else
            g_string_append(cell, texts->pdata[i]);
    }
    write_cell(writer, json || texts->len > 0 ? g_string_append(cell, json ? "]" : "")->str : NULL,
               !json);
    g_ptr_array_set_size(texts, 0);
}

void why_print_json_key(const char *before, const char *key)
{
    printf("%s\"%s\": ", before, key);
}

void why_print_json_time(const char *before, const char *key, WhyTime time)
{
    why_print_json_key(before, key);
    if (time == WHY_TIME_NONE)
        printf("null");
    else
        printf("%" PRId64, time);
}

void why_print_json_text(const char *before, const char *key, const char *text)
{
    g_autoptr(GString) json = g_string_new(NULL);
    why_json_append_string(json, text);
    why_print_json_key(before, key);
    printf("%s", json->str);
}

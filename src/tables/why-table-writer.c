/* Writes tables as aligned text, JSON or CSV. See why-table-writer.h. */
#include "why-table-writer.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

#define FLUSH_SIZE ((size_t)64 << 10)
/* Text is held back for this many rows to size its columns. Later rows keep those widths. */
#define MEASURED_ROWS 2000

struct WhyTableWriter {
    WhyOutputFormat format;
    FILE *file;
    GPtrArray *columns;
    uint64_t rows;
    GString *out;
    /* For text: each column's width in characters, and the cells that are not yet padded. */
    size_t *widths;
    GPtrArray *held;
};

static void flush(WhyTableWriter *writer)
{
    (void)fwrite(writer->out->str, 1, writer->out->len, writer->file);
    g_string_truncate(writer->out, 0);
}

/* Keeps a cell of aligned text until the columns' widths are known. Takes `text`. */
static void hold(WhyTableWriter *writer, unsigned column, char *text)
{
    if (writer->rows < MEASURED_ROWS)
        writer->widths[column] = MAX(writer->widths[column], (size_t)g_utf8_strlen(text, -1));
    g_ptr_array_add(writer->held, text);
}

static void append_held_cells(WhyTableWriter *writer)
{
    for (unsigned i = 0, index = 0; i < writer->held->len; i++) {
        const char *text = writer->held->pdata[i];
        const WhyTableColumn *column = writer->columns->pdata[index];
        const bool left = why_cell_type_is_text(column->type);
        const bool last = index + 1 == writer->columns->len;
        const int padding = (int)MAX((glong)writer->widths[index] - g_utf8_strlen(text, -1), 0);
        g_string_append_printf(writer->out, "%*s%s%*s%s", left ? 0 : padding, "", text,
                               left && !last ? padding : 0, "", last ? "\n" : "  ");
        index = last ? 0 : index + 1;
    }
    g_ptr_array_set_size(writer->held, 0);
}

static void end_csv_cell(GString *out, const GPtrArray *columns, unsigned index)
{
    g_string_append_c(out, index + 1 < columns->len ? ',' : '\n');
}

WhyTableWriter *why_table_writer_new(const WhyTable *table, WhyOutputFormat format, FILE *file)
{
    WhyTableWriter *writer = g_new(WhyTableWriter, 1);
    *writer = (WhyTableWriter){.format = format,
                               .file = file,
                               .columns = why_table_list_columns(table, false),
                               .out = g_string_new(format == WHY_OUTPUT_JSON ? "[" : ""),
                               .widths = g_new0(size_t, table->column_count),
                               .held = g_ptr_array_new_with_free_func(g_free)};
    for (unsigned i = 0; i < writer->columns->len; i++) {
        const char *key = ((const WhyTableColumn *)writer->columns->pdata[i])->key;
        const size_t suffix = g_str_has_suffix(key, "_ns") ? strlen("_ns") : 0;
        if (format == WHY_OUTPUT_TEXT)
            hold(writer, i, g_strndup(key, strlen(key) - suffix));
        else if (format == WHY_OUTPUT_CSV)
            end_csv_cell(g_string_append(writer->out, key), writer->columns, i);
    }
    return writer;
}

void why_table_writer_add(const WhyTableRow *row, void *data)
{
    WhyTableWriter *writer = data;
    GString *out = writer->out;
    for (unsigned i = 0; i < writer->columns->len; i++) {
        const WhyTableColumn *column = writer->columns->pdata[i];
        g_auto(WhyCell) cell = why_table_get_cell(column, *row);
        if (writer->format == WHY_OUTPUT_JSON) {
            g_string_append(out, i > 0 ? ",\"" : writer->rows > 0 ? ",\n{\"" : "\n{\"");
            why_cell_append_json(&cell, g_string_append(g_string_append(out, column->key), "\":"));
        } else if (writer->format == WHY_OUTPUT_CSV) {
            why_cell_append_csv(&cell, false, out);
            end_csv_cell(out, writer->columns, i);
        } else {
            hold(writer, i, why_cell_dup_for_terminal(&cell));
        }
    }
    if (writer->format == WHY_OUTPUT_JSON)
        g_string_append_c(out, '}');
    if (++writer->rows > MEASURED_ROWS)
        append_held_cells(writer);
    if (out->len >= FLUSH_SIZE)
        flush(writer);
}

void why_table_writer_free(WhyTableWriter *writer)
{
    append_held_cells(writer);
    if (writer->format == WHY_OUTPUT_JSON)
        g_string_append(writer->out, writer->rows > 0 ? "\n]\n" : "]\n");
    flush(writer);
    g_string_free(writer->out, TRUE);
    g_ptr_array_unref(writer->columns);
    g_ptr_array_unref(writer->held);
    g_free(writer->widths);
    g_free(writer);
}

static const char *get_unit_suffix(WhyCellType type)
{
    if (type == WHY_CELL_TIME || type == WHY_CELL_DURATION || type == WHY_CELL_CHANGE)
        return " (ns)";
    return type == WHY_CELL_SHARE ? " (%)" : "";
}

static void append_titles(GString *out, const WhyTableRows *rows, const GPtrArray *columns)
{
    if (rows->table->describe) {
        why_csv_append_text(out, _("Depth"));
        g_string_append_c(out, ',');
    }
    for (unsigned i = 0; i < columns->len; i++) {
        const WhyTableColumn *column = columns->pdata[i];
        /* The unit comes from the first cell, because a call tree's weights may be counts or times.
         */
        g_auto(WhyCell) first = rows->len > 0 ? why_table_rows_get_cell(rows, 0, column)
                                              : (WhyCell){.type = column->type};
        g_autofree char *title = g_strconcat(_(column->title), get_unit_suffix(first.type), NULL);
        why_csv_append_text(out, title);
        end_csv_cell(out, columns, i);
    }
}

bool why_content_of_rows(GOutputStream *out, void *data, GCancellable *cancellable, GError **error)
{
    const WhyTableRows *rows = data;
    g_autoptr(GPtrArray) columns = why_table_list_columns(rows->table, true);
    for (unsigned i = columns->len; i-- > 0;)
        if (!why_table_rows_have(rows, columns->pdata[i]))
            g_ptr_array_remove_index(columns, i);
    /* Without a byte order mark, spreadsheets on Windows misread UTF-8. */
    g_autoptr(GString) text = g_string_new(WHY_BYTE_ORDER_MARK);
    append_titles(text, rows, columns);
    for (uint32_t number = 0; number < rows->len; number++) {
        if (text->len >= FLUSH_SIZE) {
            if (!g_output_stream_write_all(out, text->str, text->len, NULL, cancellable, error))
                return false;
            g_string_truncate(text, 0);
        }
        if (rows->table->describe)
            g_string_append_printf(text, "%u,", rows->table->describe(rows, number).depth);
        for (unsigned i = 0; i < columns->len; i++) {
            g_auto(WhyCell) cell = why_table_rows_get_cell(rows, number, columns->pdata[i]);
            why_cell_append_csv(&cell, true, text);
            end_csv_cell(text, columns, i);
        }
    }
    return g_output_stream_write_all(out, text->str, text->len, NULL, cancellable, error);
}

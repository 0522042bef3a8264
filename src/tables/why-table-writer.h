/* Writes a table out: for scripts as aligned text, JSON or CSV, and for the window as CSV. */
#pragma once

#include "why-table-rows.h"

#include <stdio.h>

typedef enum { WHY_OUTPUT_TEXT, WHY_OUTPUT_JSON, WHY_OUTPUT_CSV } WhyOutputFormat;

/* Streams the columns that have a key. In text, headings lose their "_ns" and times get units. */
typedef struct WhyTableWriter WhyTableWriter;

/* The writer reports no errors. Check ferror() on `file` afterwards. */
WhyTableWriter *why_table_writer_new(const WhyTable *table, WhyOutputFormat format, FILE *file);
/* Writes one row. It can be used as the `visit` callback of a WhyTableScan. */
void why_table_writer_add(const WhyTableRow *row, void *writer);
/* Ends the table, and writes the output that is still buffered. */
void why_table_writer_free(WhyTableWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyTableWriter, why_table_writer_free)

/* A WhyContent for why_save(): the window's columns of some WhyTableRows, as CSV. A tree's rows
 * must be frozen, and each begins with its depth. */
bool why_content_of_rows(GOutputStream *out, void *rows, GCancellable *cancellable, GError **error);

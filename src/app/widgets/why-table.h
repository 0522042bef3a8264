/* The widget's former names, until app/window has moved to why-table-view.h. */
#pragma once

#include "why-table-view.h"

typedef WhyTableView WhyTable;
#define why_table_find why_table_view_find
#define why_table_get_len why_table_view_get_len
#define why_table_get_edition why_table_view_get_edition
#define why_table_append_csv_heading why_table_view_append_csv_heading
#define why_table_append_csv_row why_table_view_append_csv_row

/* The widget that shows a WhyTable. It asks only for the cells in sight, so the number of rows does
 * not matter, and it leaves sorting to its owner, which does that in a job. Its signals:
 *
 *   chosen (number)     the user picked a row, or opened or closed one of a tree
 *   activated           after "chosen", if that was by Enter or a double click
 *   order-changed       the user clicked a heading; see why_table_view_get_order() */
#pragma once

#include "why-table-rows.h"

#include <adwaita.h>

#define WHY_TYPE_TABLE_VIEW (why_table_view_get_type())
G_DECLARE_FINAL_TYPE(WhyTableView, why_table_view, WHY, TABLE_VIEW, AdwBin)

/* Call it once. */
void why_table_view_set_table(WhyTableView *self, const WhyTable *table);
WhyTableOrder why_table_view_get_order(WhyTableView *self);

/* Shows these rows from the top, with none selected. NULL shows none. */
void why_table_view_set_rows(WhyTableView *self, WhyTableRows *rows);
/* May be NULL. There can be more than the WHY_MAX_SHOWN_ROWS that are shown. */
WhyTableRows *why_table_view_get_rows(WhyTableView *self);
/* Selects a row and scrolls to it, without emitting "chosen". WHY_NONE selects none. */
void why_table_view_show_row(WhyTableView *self, uint32_t number);

/* The view under `top` that has the focus, or else the first in sight. NULL if there is none. */
WhyTableView *why_table_view_find(GtkWidget *top);

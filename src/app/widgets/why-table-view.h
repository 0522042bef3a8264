/* A table of any number of rows, which holds no data: it asks its owner for the cells in sight, and
 * leaves sorting to the owner as well. */
#pragma once

#include "why-cell.h"

#include <adwaita.h>

/* GTK's scroll range breaks beyond some tens of millions of rows. */
#define WHY_TABLE_MAX_ROWS 10000000U

#define WHY_TYPE_TABLE_VIEW (why_table_view_get_type())
G_DECLARE_FINAL_TYPE(WhyTableView, why_table_view, WHY, TABLE_VIEW, AdwBin)

typedef struct {
    /* Translatable. */
    const char *title;
    /* In characters. */
    unsigned width;
    /* Text grows with the table; numbers are set to the right. */
    bool is_text;
    /* Whether the first click sorts it from the largest down. */
    bool largest_first;
    /* Text that keeps its width. */
    bool is_narrow;
} WhyTableColumn;

typedef struct {
    uint32_t depth;
    bool has_children;
    bool is_open;
} WhyTreeRow;

typedef struct {
    const WhyTableColumn *columns;
    unsigned column_count;

    WhyCell (*get_cell)(void *owner, uint32_t row, unsigned column);
    /* NULL for a table that keeps its order. */
    void (*sort)(void *owner, unsigned column, bool descending);
    /* The user picked a row. */
    void (*choose)(void *owner, uint32_t row);
    /* These make the last column a tree; both are NULL otherwise. */
    WhyTreeRow (*describe)(void *owner, uint32_t row);
    void (*toggle)(void *owner, uint32_t row);
} WhyTableSource;

void why_table_view_set_source(WhyTableView *self, const WhyTableSource *source, void *owner,
                               unsigned sorted_column);
/* Call it as soon as the owner has new rows. It selects none. */
void why_table_view_set_len(WhyTableView *self, size_t len);
/* Redraws a row, and replaces some of those after it. */
void why_table_view_splice(WhyTableView *self, uint32_t row, uint32_t removed, uint32_t added);
/* Selects a row and scrolls to it, without calling `choose`. WHY_NONE selects none. */
void why_table_view_show_row(WhyTableView *self, uint32_t row);

/* All rows, those that GTK cannot show too. */
size_t why_table_view_get_len(WhyTableView *self);
/* It grows whenever the rows change. */
uint64_t why_table_view_get_edition(WhyTableView *self);
/* The table must have rows, which give the units. */
void why_table_view_append_csv_heading(WhyTableView *self, GString *out);
void why_table_view_append_csv_row(WhyTableView *self, uint32_t row, GString *out);
/* The one under `widget` that has the focus, or else the first in sight. NULL if there is none. */
WhyTableView *why_table_view_find(GtkWidget *widget);

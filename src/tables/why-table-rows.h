/* Rows that are held, so that they can be shown and sorted. A row's number counts from the top, and
 * its index says which slice, task or record it shows:
 *
 *     number         0   1   2
 *     list->items  [ 7,  2,  5 ]   indexes, which pick the records
 *
 * Rows never change, so threads share them. The exception is a tree, whose rows the main loop opens
 * and closes. */
#pragma once

#include "why-list.h"
#include "why-table.h"

/* The window shows no more, as GTK's scroll range breaks beyond some tens of millions of rows. */
#define WHY_MAX_SHOWN_ROWS 10000000U

struct WhyTableRows {
    const WhyTable *table;
    const WhyCapture *capture;
    size_t len;
    /* NULL if each row's index is its number. */
    WhyList *list;
    /* An array of records, in which a row's index picks its record. May be NULL. */
    const void *records;
    size_t record_size;
    /* What all the rows come from, and the function that frees it. Either may be NULL. */
    void *source;
    GDestroyNotify free_source;
    /* A sorted or frozen copy borrows `source`, and holds a reference here to the rows that own it.
     * NULL in other rows. */
    WhyTableRows *original;
};

/* Sets `records`, `record_size` and `len` to those of a WHY_COLUMN. */
#define WHY_RECORDS(array)                                                                         \
    .records = (array).at, .record_size = sizeof *(array).at, .len = (array).len

/* Takes ownership of the list and the source, and a reference to the capture. If there is a list,
 * `len` is set from it. */
WhyTableRows *why_table_rows_new(WhyTableRows rows);
WhyTableRows *why_table_rows_ref(WhyTableRows *rows);
void why_table_rows_unref(WhyTableRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyTableRows, why_table_rows_unref)

WhyTableRow why_table_rows_get(const WhyTableRows *rows, uint32_t number);
/* Whether the rows have a column of their table. See `is_in` in why-table.h. */
static inline bool why_table_rows_have(const WhyTableRows *rows, const WhyTableColumn *column)
{
    return !column->is_in || column->is_in(rows->source);
}

/* The cell as the window shows it. Clear it afterwards. */
WhyCell why_table_rows_get_cell(const WhyTableRows *rows, uint32_t number,
                                const WhyTableColumn *column);

typedef struct {
    /* NULL keeps the order. */
    const WhyTableColumn *column;
    bool descending;
} WhyTableOrder;

/* The same rows in another order, with absent values last. The sort is stable. */
WhyTableRows *why_table_rows_sort(WhyTableRows *rows, WhyTableOrder order,
                                  GCancellable *cancellable, GError **error);
/* Returns rows that another thread may read. A tree's rows are copied, since the main loop may
 * change them. Other rows only get a new reference. */
WhyTableRows *why_table_rows_freeze(WhyTableRows *rows, GError **error);

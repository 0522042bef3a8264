/* The definition of a table: its columns, and how to get its rows. whylate-cli, the window's panels
 * and CSV export all read it. why-tables.h lists the tables and their files.
 *
 *     a scan, row by row ---+--> WhyTableWriter: the columns with a key, as text, JSON or CSV
 *                          /
 *     WhyTableRows, held -+----> WhyTableView and its CSV: the columns with a title, sorted
 *
 * To add a column, append one entry to the table's array of columns in why-table-of-*.c, with its
 * cell function above the array:
 *
 *     static WhyCell get_end(const WhyTableRow *row)
 *     {
 *         return why_cell_value(row->capture->slices.end[row->index]);
 *     }
 *
 *     {"end_ns", N_("End"), WHY_CELL_TIME, .get = get_end},
 *
 * A member of the row's record needs no function: write WHY_MEMBER(WhyStat, max) for `.get = …`,
 * and add `.of = find_group` for a struct that a function finds. The column is then the last in
 * all three formats of whylate-cli, in the panel and in the panel's CSV, and it sorts if the
 * panel's other columns do. The panel is narrow, so give the column a `.place` if it should be seen
 * without scrolling.
 *
 * No other code changes, but tests fail until the key is in docs/cli.md, the title is translated
 * (docs/translating.md), and the expected rows in tests/tables and tests/cli have the new cell. */
#pragma once

#include "why-call-tree.h"
#include "why-cell.h"
#include "why-groups.h"
#include "why-path.h"
#include "why-scope.h"
#include "why-slack.h"
#include "why-tasks.h"

/* What a cell function is given. Each table says what its index, record and source are. */
typedef struct {
    const WhyCapture *capture;
    uint32_t index;
    const void *record;
    /* What all the rows come from, such as a critical path. */
    const void *source;
    /* True if the cell is for the window, which may show "unfinished" where scripts get null. It is
     * false while sorting. */
    bool in_window;
    /* The column's `variant`. */
    size_t variant;
} WhyTableRow;

/* The C type of a member that a column reads. See WHY_MEMBER(). */
typedef enum { WHY_INT64, WHY_UINT64, WHY_UINT32, WHY_BOOL, WHY_DOUBLE, WHY_STRING } WhyMemberType;

typedef struct {
    /* The column's name for scripts, ending in "_ns" for a time. It must not change between
     * releases. NULL if only the window has the column. */
    const char *key;
    /* The heading in the window, translatable. NULL if only scripts get the column. */
    const char *title;
    WhyCellType type;
    /* A value of 0, which is also the empty WhyStr, counts as absent. */
    bool zero_is_absent;

    /* The next six are for the window, and may be left out. */

    /* A 0 is left blank. */
    bool hides_zero;
    /* A first click sorts amounts from the largest down, unless this is set. */
    bool smallest_first;
    /* The column takes spare width: all of it if it is the last or wraps, and else only what its
     * texts need, so that the figures stay near them. In a tree it has the arrows that open rows.
     */
    bool expands;
    /* A long text takes several lines, and is not cut off. */
    bool wraps;
    /* The column's place from the left, from 1. Those without one follow in the array's order. */
    unsigned place;
    /* The least width in characters, or 0 for one that suits the type. */
    unsigned width;

    /* Without `get`, the type of the member to read. */
    WhyMemberType member;
    /* The cell function. Any thread may call it, and sorting calls it from several at once. */
    WhyCell (*get)(const WhyTableRow *row);
    /* With `get`, a number that tells apart the columns that share that function. Without `get`,
     * the offset of the member to read: in the row's record, or in the struct that `of` returns if
     * `of` is set. */
    size_t variant;
    const void *(*of)(const WhyTableRow *row);
    /* For the window: whether rows from this source have the column. NULL if all do. */
    bool (*is_in)(const void *source);
    /* For the window: the heading's tooltip, translatable. May be NULL. */
    const char *tip;
} WhyTableColumn;

/* A scan streams a table's rows to a callback without storing them. This struct says which rows are
 * wanted, and names the callback. */
typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    /* Of length 0 for a capture without frames. */
    const WhyFrameSeries *frames;
    /* May be NULL, which leaves the slack of tasks and passes absent. */
    const WhySlack *slack;
    /* Which tasks to list. WHY_TASK_FILTERS lists all, even those without stamps or outside the
     * range. */
    WhyTaskFilter task_filter;
    /* For the statistics. */
    WhyGrouping grouping;
    /* For the call tree: the options --on-path (or NULL), --slices and --inverted, and those that
     * simplify it. */
    const WhyPath *path;
    WhyCallFilters filters;
    bool of_slices;
    bool inverted;
    /* Only the start of a long cell will be shown, so the rest need not be worked out. */
    bool abridged;

    /* The row lasts only for the call. */
    void (*visit)(const WhyTableRow *row, void *data);
    void *data;
    /* Set by the scan of statistics: how many slices it left out for having no end. */
    uint64_t unfinished;
} WhyTableScan;

typedef struct WhyTableRows WhyTableRows;

/* How a row stands in a tree. The roots have depth 0. */
typedef struct {
    uint32_t depth;
    bool has_children;
    bool is_open;
} WhyTreeRow;

typedef struct {
    const char *name;
    /* In the order that scripts see. */
    const WhyTableColumn *columns;
    size_t column_count;
    /* Streams the rows without allocating for each. Only the tables in why_capture_tables have a
     * scan. */
    bool (*scan)(WhyTableScan *scan, GError **error);

    /* The key of the column that the window sorts by at first. NULL if rows keep their order. */
    const char *sorted_by;
    /* The key of a column that orders the rows that tie. Without one they keep their order. */
    const char *ties_by;
    /* The key of a column that the window leaves out though it has a title. May be NULL. */
    const char *hides;
    /* For a tree, and else NULL. Toggling inserts or removes the rows below row `number`. */
    WhyTreeRow (*describe)(const WhyTableRows *rows, uint32_t number);
    void (*toggle)(WhyTableRows *rows, uint32_t number);
} WhyTable;

#define WHY_COLUMNS(array) .columns = (array), .column_count = G_N_ELEMENTS(array)

/* Makes a column read a member. A uint32_t of WHY_NONE and an int64_t of WHY_TIME_NONE are absent.
 */
// clang-format off
#define WHY_MEMBER(Record, name)                                                                   \
    .variant = offsetof(Record, name),                                                             \
    .member = _Generic(((Record *)NULL)->name, int64_t: WHY_INT64, uint64_t: WHY_UINT64,           \
                       uint32_t: WHY_UINT32, bool: WHY_BOOL, double: WHY_DOUBLE,                   \
                       const char *: WHY_STRING)
// clang-format on

/* The cell function for the row's own index. */
WhyCell why_table_get_index(const WhyTableRow *row);

/* Gives `scan->visit` one row. */
static inline void why_table_scan_visit(const WhyTableScan *scan, uint32_t index,
                                        const void *record, const void *source)
{
    scan->visit(&(WhyTableRow){scan->capture, index, record, source, false, 0}, scan->data);
}

/* Returns the cell for sorting: the id of a track, label or string stays a number. Clear the cell
 * afterwards. */
WhyCell why_table_get_raw_cell(const WhyTableColumn *column, WhyTableRow *row);
/* The cell with the text that an id stands for. Clear it afterwards. */
WhyCell why_table_get_cell(const WhyTableColumn *column, WhyTableRow row);
/* NULL if no column has that key, or `key` is NULL. */
const WhyTableColumn *why_table_find_column(const WhyTable *table, const char *key);
/* Lists the columns that have a key or, if `in_window`, those that have a title, from left to
 * right. */
GPtrArray *why_table_list_columns(const WhyTable *table, bool in_window);
/* Whether a first click on the column's heading sorts it from the largest down. */
bool why_table_column_starts_descending(const WhyTableColumn *column);

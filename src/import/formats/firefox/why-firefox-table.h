/* Reads a table row by row in either layout: Gecko's rows with a schema, or processed columns. */
#pragma once

#include "why-firefox-private.h"

#define WHY_TABLE_MAX_COLUMNS 8
/* Several times the width of any Gecko table. */
#define WHY_TABLE_MAX_POSITIONS 32
/* In place of a scale: the cell becomes the reader's current payload. */
#define WHY_CELL_PAYLOAD (-1)

typedef struct {
    const char *name;
    /* Numbers are multiplied by ten to this power, and rounded. */
    int scale;
} WhyColumnSpec;

typedef struct {
    WhyFirefox *reader;
    const WhyColumnSpec *specs;
    size_t count;
    bool present[WHY_TABLE_MAX_COLUMNS];
    /* The current row, in the order of `specs`, and a place in it for reports. */
    int64_t cells[WHY_TABLE_MAX_COLUMNS];
    const char *at;

    bool by_rows;
    const char *next_row;
    /* One more than the column at each position of a row, or 0. */
    uint8_t column_at[WHY_TABLE_MAX_POSITIONS];
    const char *next_cells[WHY_TABLE_MAX_COLUMNS];
} WhyTable;

/* `node` may be NULL, which has no rows. */
void why_table_open(WhyTable *table, WhyFirefox *reader, const WhyNode *node,
                    const WhyColumnSpec *specs, size_t count);
/* A damaged row is reported and comes with all its cells absent, so that the others keep their
 * numbers. */
bool why_table_next(WhyTable *table);

/* For a table with a column of times or one of their differences. `previous` starts at 0. */
static inline WhyTime why_table_time(const WhyTable *table, size_t times, size_t deltas,
                                     WhyTime *previous)
{
    if (table->cells[deltas] == WHY_ABSENT)
        return table->cells[times];
    return *previous = why_time_add_saturating(*previous, table->cells[deltas]);
}

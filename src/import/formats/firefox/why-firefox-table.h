/* Reads a table row by row in either layout: Gecko's rows with a schema, or processed columns. */
#pragma once

#include "why-firefox-private.h"

#define WHY_FIREFOX_MAX_COLUMNS 8
/* Several times the width of any Gecko table. */
#define WHY_FIREFOX_MAX_WIDTH 32
/* In place of a scale: the cell becomes the reader's current payload. */
#define WHY_FIREFOX_PAYLOAD (-1)

typedef struct {
    const char *name;
    /* Numbers are multiplied by ten to this power, and rounded. */
    int scale;
} WhyFirefoxColumn;

typedef struct {
    WhyFirefox *reader;
    const WhyFirefoxColumn *specs;
    size_t count;
    bool present[WHY_FIREFOX_MAX_COLUMNS];
    /* The current row, in the order of `specs`, and a place in it for reports. */
    int64_t cells[WHY_FIREFOX_MAX_COLUMNS];
    const char *at;

    bool by_rows;
    const char *next_row;
    /* For each position in a Gecko row, its index in `specs` plus one, or 0 if it is not wanted. */
    uint8_t column_at[WHY_FIREFOX_MAX_WIDTH];
    const char *next_cells[WHY_FIREFOX_MAX_COLUMNS];
} WhyFirefoxTable;

/* `node` may be NULL, which has no rows. */
WhyFirefoxTable why_firefox_open_table(WhyFirefox *reader, const WhyOutlineNode *node,
                                       const WhyFirefoxColumn *specs, size_t count);
/* False at the end. A damaged row is reported and comes with all its cells absent, so that the
 * others keep their numbers. */
bool why_firefox_next_row(WhyFirefoxTable *table);

/* The row's time, from a column of times or one of deltas. `previous` starts at 0. */
static inline WhyTime why_firefox_row_time(const WhyFirefoxTable *table, size_t times,
                                           size_t deltas, WhyTime *previous)
{
    if (table->cells[deltas] == WHY_ABSENT)
        return table->cells[times];
    return *previous = why_time_add_saturating(*previous, table->cells[deltas]);
}

/* A cell of a table, which is rounded for the screen and exact in CSV. */
#pragma once

#include "why-time.h"

typedef enum {
    WHY_CELL_TEXT,
    WHY_CELL_TIME,
    WHY_CELL_DURATION,
    /* A duration with its sign. */
    WHY_CELL_CHANGE,
    WHY_CELL_COUNT,
    /* In millionths. */
    WHY_CELL_SHARE,
} WhyCellKind;

#define WHY_CELL_EMPTY WHY_TIME_NONE

typedef struct {
    WhyCellKind kind;
    int64_t value;
    /* Owned, and may be NULL. Beside an empty value, it is shown in its place. */
    char *text;
    /* Of text, in levels. */
    uint32_t indent;
} WhyCell;

static inline WhyCell why_cell(WhyCellKind kind, int64_t value)
{
    return (WhyCell){.kind = kind, .value = value};
}

static inline WhyCell why_cell_take(char *text)
{
    return (WhyCell){.value = WHY_CELL_EMPTY, .text = text};
}

static inline WhyCell why_cell_text(const char *text)
{
    return why_cell_take(g_strdup(text));
}

static inline WhyCell why_cell_duration(WhyTime duration)
{
    return why_cell(WHY_CELL_DURATION, duration);
}

static inline WhyCell why_cell_no_duration(const char *reason)
{
    return (WhyCell){.kind = WHY_CELL_DURATION, .value = WHY_CELL_EMPTY, .text = g_strdup(reason)};
}

WhyCell why_cell_share(int64_t part, int64_t whole);
void why_cell_clear(WhyCell *cell);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WhyCell, why_cell_clear)

/* Printable. */
char *why_cell_dup_shown(const WhyCell *cell);
void why_cell_append_csv(const WhyCell *cell, GString *out);
/* A column's title, with the unit of its cells. */
void why_cell_append_csv_heading(WhyCellKind kind, const char *title, GString *out);

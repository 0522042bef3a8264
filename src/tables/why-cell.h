/* A table's cell, and how each type is written: rounded for people, and exact for programs. */
#pragma once

#include "why-memory.h"
#include "why-time.h"

typedef enum {
    /* A cell gives its text, or a WhyStr as its value. */
    WHY_CELL_TEXT,
    /* The value is a WhyTrackId, WhyLabelId or WhyTaskId. The cell reads as the track's name, the
     * label's name or the task's id. Tracks and tasks sort in the capture's order. */
    WHY_CELL_TRACK,
    WHY_CELL_LABEL,
    WHY_CELL_TASK,
    /* Several texts: an array in JSON, and elsewhere joined by spaces or, for a stack, by ";". */
    WHY_CELL_LIST,
    WHY_CELL_STACK,

    /* Nanoseconds: from the origin, of a length, and of a length that the window signs. */
    WHY_CELL_TIME,
    WHY_CELL_DURATION,
    WHY_CELL_CHANGE,
    /* Unsigned. The window groups the digits of a count, but not of an index. */
    WHY_CELL_COUNT,
    WHY_CELL_INDEX,
    /* Millionths, written as percent. */
    WHY_CELL_SHARE,
    WHY_CELL_REAL,
    WHY_CELL_FLAG,
} WhyCellType;

/* Whether cells of a type are quoted and set to the left. */
static inline bool why_cell_type_is_text(WhyCellType type)
{
    return type < WHY_CELL_TIME;
}

typedef struct {
    /* Left unset by a cell function, it becomes the column's. */
    WhyCellType type;
    bool has_value;
    union {
        int64_t value;
        double real;
    };
    /* May be NULL. In a number without a value, it says why, and only the window shows it. */
    const char *text;
    /* How many levels the text is indented by, on screen and in the window's CSV. */
    uint32_t indent;
    /* What why_cell_clear() frees: the text, if it was made for this cell, and a list's texts. */
    char *owned_text;
    GPtrArray *items;
} WhyCell;

/* null in JSON, "-" on a terminal, and blank elsewhere. */
#define WHY_NO_CELL ((WhyCell){0})

/* Any whole number or flag. WHY_TIME_NONE gives an absent value. */
static inline WhyCell why_cell_value(int64_t value)
{
    return (WhyCell){.has_value = value != WHY_TIME_NONE, .value = value};
}

/* An index or id, such as a track's. WHY_NONE gives an absent value. */
static inline WhyCell why_cell_id(uint32_t id)
{
    return (WhyCell){.has_value = id != WHY_NONE, .value = id};
}

static inline WhyCell why_cell_real(double real)
{
    return (WhyCell){.has_value = true, .real = real};
}

/* Borrows `text`, which may be NULL. */
static inline WhyCell why_cell_text(const char *text)
{
    return (WhyCell){.text = text};
}

static inline WhyCell why_cell_take_text(char *text)
{
    return (WhyCell){.text = text, .owned_text = text};
}

/* A list sorts by its length. */
static inline WhyCell why_cell_take_list(GPtrArray *texts)
{
    return (WhyCell){.has_value = true, .value = texts->len, .items = texts};
}

WhyCell why_cell_share(int64_t part, int64_t whole);

static inline void why_cell_clear(WhyCell *cell)
{
    if (cell->owned_text)
        g_free(cell->owned_text);
    if (cell->items)
        g_ptr_array_unref(cell->items);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WhyCell, why_cell_clear)

/* Both are one printable line. Only the window's follows the locale. */
char *why_cell_dup_for_window(const WhyCell *cell);
char *why_cell_dup_for_terminal(const WhyCell *cell);
void why_cell_append_json(const WhyCell *cell, GString *out);
void why_cell_append_csv(const WhyCell *cell, bool indented, GString *out);

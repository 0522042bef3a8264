/* A table's cell, and how each type is written: rounded for people, and exact for programs. */
#pragma once

#include "why-memory.h"
#include "why-time.h"

typedef enum {
    /* The cell has either `text`, or a WhyStr as its value. */
    WHY_CELL_TEXT,
    /* The value is a WhyTrackId, WhyLabelId or WhyTaskId. The cell reads as the track's name, the
     * label's name or the task's id. Tracks and tasks sort in the capture's order. */
    WHY_CELL_TRACK,
    WHY_CELL_LABEL,
    WHY_CELL_TASK,
    /* Several texts: an array in JSON, and elsewhere joined by spaces or, for a stack, by ";". */
    WHY_CELL_LIST,
    WHY_CELL_STACK,

    /* All three are nanoseconds: a time from the origin, a length of time, and a difference, which
       the window shows with + or -. */
    WHY_CELL_TIME,
    WHY_CELL_DURATION,
    WHY_CELL_CHANGE,
    /* A count is unsigned. The window groups the digits of a count, as in 1,000, but not those of
       an index. */
    WHY_CELL_COUNT,
    WHY_CELL_INDEX,
    /* Millionths, written as percent. */
    WHY_CELL_SHARE,
    WHY_CELL_REAL,
    WHY_CELL_FLAG,
} WhyCellType;

/* Whether cells of a type are text, which is quoted in JSON and aligned to the left. */
static inline bool why_cell_type_is_text(WhyCellType type)
{
    return type < WHY_CELL_TIME;
}

typedef struct {
    /* If a cell function leaves this 0, the cell gets its column's type. */
    WhyCellType type;
    bool has_value;
    union {
        int64_t value;
        double real;
    };
    /* May be NULL. A numeric cell without a value may give the reason here, such as "unfinished".
     * Only the window shows that reason. */
    const char *text;
    /* How many levels the text is indented by, on screen and in the window's CSV. */
    uint32_t indent;
    /* What why_cell_clear() frees: the text, if it was made for this cell, and a list's texts. */
    char *owned_text;
    GPtrArray *items;
} WhyCell;

/* An absent value: null in JSON, "-" on a terminal, and blank elsewhere. */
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

/* The next two give one printable line. Only the text for the window follows the locale. */
char *why_cell_dup_for_window(const WhyCell *cell);
char *why_cell_dup_for_terminal(const WhyCell *cell);
void why_cell_append_json(const WhyCell *cell, GString *out);
void why_cell_append_csv(const WhyCell *cell, bool indented, GString *out);

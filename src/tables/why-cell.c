/* Formats cells for the window, a terminal, JSON and CSV. See why-cell.h. */
#include "why-cell.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>

#define MAX_WINDOW_CHARS 1500
#define MAX_WINDOW_INDENT 16
#define WINDOW_SPACES_PER_LEVEL 4
#define MAX_TERMINAL_CHARS 80
#define MAX_TERMINAL_INDENT 30
#define MILLION 1000000
#define PERCENT (MILLION / 100)

WhyCell why_cell_share(int64_t part, int64_t whole)
{
    return (WhyCell){.type = WHY_CELL_SHARE,
                     .has_value = true,
                     .value = llround(MILLION * ((double)part / (double)MAX(whole, 1)))};
}

/* Writes a number that has a value with all its digits, the same in any locale. Integers avoid
 * printf(), which would take most of the time of a long table. */
static const char *format_exactly(const WhyCell *cell, WhyShortText *buffer)
{
    if (cell->type == WHY_CELL_FLAG)
        return cell->value ? "true" : "false";
    if (cell->type == WHY_CELL_REAL) {
        *buffer = why_text_exact_number(cell->real);
        return buffer->text;
    }
    if (cell->type == WHY_CELL_SHARE) {
        g_snprintf(buffer->text, sizeof buffer->text, "%s%" PRId64 ".%04" PRId64,
                   cell->value < 0 ? "-" : "", ABS(cell->value) / PERCENT,
                   ABS(cell->value) % PERCENT);
        return buffer->text;
    }
    const bool negative = cell->value < 0 && cell->type != WHY_CELL_COUNT;
    uint64_t rest = negative ? -(uint64_t)cell->value : (uint64_t)cell->value;
    char *first = buffer->text + sizeof buffer->text - 1;
    *first = '\0';
    do
        *--first = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    if (negative)
        *--first = '-';
    return first;
}

/* Returns the cell's text, or its list joined into one text, indented by `spaces`. */
static char *dup_text(const WhyCell *cell, unsigned spaces)
{
    GString *text = g_string_new(NULL);
    while (text->len < spaces)
        g_string_append_c(text, ' ');
    for (unsigned i = 0; cell->items && i < cell->items->len; i++) {
        if (i > 0)
            g_string_append_c(text, cell->type == WHY_CELL_STACK ? ';' : ' ');
        g_string_append(text, cell->items->pdata[i]);
    }
    return g_string_free(g_string_append(text, cell->text ? cell->text : ""), FALSE);
}

static unsigned count_window_spaces(const WhyCell *cell)
{
    return MIN(cell->indent, MAX_WINDOW_INDENT) * WINDOW_SPACES_PER_LEVEL;
}

static char *dup_number(const WhyCell *cell)
{
    WhyShortText buffer;
    if (cell->type == WHY_CELL_TIME)
        return g_strdup(why_time_exact(cell->value).text);
    if (cell->type == WHY_CELL_DURATION || cell->type == WHY_CELL_CHANGE)
        return g_strdup(why_time_brief(cell->value).text);
    return g_strdup(format_exactly(cell, &buffer));
}

char *why_cell_dup_for_window(const WhyCell *cell)
{
    if (why_cell_type_is_text(cell->type) || !cell->has_value) {
        g_autofree char *text = dup_text(cell, count_window_spaces(cell));
        return why_text_dup_printable(text, MAX_WINDOW_CHARS);
    }
    switch (cell->type) {
    case WHY_CELL_CHANGE:
        return g_strdup(why_time_signed(cell->value).text);
    case WHY_CELL_COUNT:
        return g_strdup(why_text_count(cell->value).text);
    case WHY_CELL_SHARE:
        /* Translators: a share in percent. */
        return g_strdup_printf(_("%.1f%%"), 100.0 * (double)cell->value / MILLION);
    case WHY_CELL_REAL:
        return g_strdup(why_text_brief_number(cell->real).text);
    case WHY_CELL_FLAG:
        return g_strdup(cell->value ? "✓" : "");
    default:
        return dup_number(cell);
    }
}

char *why_cell_dup_for_terminal(const WhyCell *cell)
{
    if (!why_cell_type_is_text(cell->type))
        return cell->has_value ? dup_number(cell) : g_strdup("-");
    if (!cell->text && (!cell->items || cell->items->len == 0))
        return g_strdup("-");
    if (cell->indent == 0 && !cell->items)
        return why_text_dup_printable(cell->text, MAX_TERMINAL_CHARS);
    g_autofree char *text = dup_text(cell, MIN(cell->indent, MAX_TERMINAL_INDENT));
    return why_text_dup_printable(text, MAX_TERMINAL_CHARS);
}

void why_cell_append_json(const WhyCell *cell, GString *out)
{
    WhyShortText buffer;
    if (!why_cell_type_is_text(cell->type)) {
        g_string_append(out, cell->has_value ? format_exactly(cell, &buffer) : "null");
    } else if (cell->items) {
        g_string_append_c(out, '[');
        for (unsigned i = 0; i < cell->items->len; i++)
            why_json_append_string(g_string_append(out, i > 0 ? "," : ""), cell->items->pdata[i]);
        g_string_append_c(out, ']');
    } else if (cell->text) {
        why_json_append_string(out, cell->text);
    } else {
        g_string_append(out, "null");
    }
}

void why_cell_append_csv(const WhyCell *cell, bool indented, GString *out)
{
    WhyShortText buffer;
    const unsigned spaces = indented ? count_window_spaces(cell) : 0;
    if (!why_cell_type_is_text(cell->type)) {
        g_string_append(out, cell->has_value ? format_exactly(cell, &buffer) : "");
    } else if (cell->items || spaces > 0) {
        g_autofree char *text = dup_text(cell, spaces);
        why_csv_append_text(out, text);
    } else if (cell->text) {
        why_csv_append_text(out, cell->text);
    }
}

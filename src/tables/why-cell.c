#include "why-cell.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>

#define MAX_SHOWN_CHARS 400
#define MAX_INDENT 16
#define INDENT_SPACES 4
#define WHOLE 1000000
#define PERCENT (WHOLE / 100)

WhyCell why_cell_share(int64_t part, int64_t whole)
{
    return why_cell(WHY_CELL_SHARE, llround(WHOLE * ((double)part / (double)MAX(whole, 1))));
}

void why_cell_clear(WhyCell *cell)
{
    g_clear_pointer(&cell->text, g_free);
}

static char *dup_indented(const WhyCell *cell)
{
    return g_strdup_printf("%*s%s", (int)MIN(cell->indent, MAX_INDENT) * INDENT_SPACES, "",
                           cell->text ? cell->text : "");
}

char *why_cell_dup_shown(const WhyCell *cell)
{
    g_autofree char *text = cell->value == WHY_CELL_EMPTY ? dup_indented(cell) : NULL;
    if (text)
        return why_text_dup_printable(text, MAX_SHOWN_CHARS);
    switch (cell->kind) {
    case WHY_CELL_TIME:
        return g_strdup(why_time_exact(cell->value).text);
    case WHY_CELL_CHANGE:
        return g_strdup(why_time_signed(cell->value).text);
    case WHY_CELL_COUNT:
        return g_strdup(why_text_count(cell->value).text);
    case WHY_CELL_SHARE:
        /* Translators: a share in percent. */
        return g_strdup_printf(_("%.1f%%"), 100.0 * (double)cell->value / WHOLE);
    default:
        return g_strdup(why_time_brief(cell->value).text);
    }
}

void why_cell_append_csv(const WhyCell *cell, GString *out)
{
    g_autofree char *text = cell->kind == WHY_CELL_TEXT ? dup_indented(cell) : NULL;
    if (text)
        why_csv_append_text(out, text);
    else if (cell->value != WHY_CELL_EMPTY && cell->kind == WHY_CELL_SHARE)
        g_string_append_printf(out, "%" PRId64 ".%04" PRId64, cell->value / PERCENT,
                               cell->value % PERCENT);
    else if (cell->value != WHY_CELL_EMPTY)
        g_string_append_printf(out, "%" PRId64, cell->value);
}

void why_cell_append_csv_heading(WhyCellKind kind, const char *title, GString *out)
{
    g_autofree char *heading =
        g_strconcat(title,
                    kind == WHY_CELL_SHARE                            ? " (%)"
                    : kind == WHY_CELL_TEXT || kind == WHY_CELL_COUNT ? ""
                                                                      : " (ns)",
                    NULL);
    why_csv_append_text(out, heading);
}

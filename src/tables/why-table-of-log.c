/* The tables of the capture's log and of the user's marks. */
#include "why-tables.h"

#include <glib/gi18n-lib.h>

/* The log. The index is a line, and the record its WhyLogLine. */

static WhyCell get_level(const WhyTableRow *row)
{
    const WhyLogLevel level = ((const WhyLogLine *)row->record)->level;
    return why_cell_text(row->in_window ? why_log_level_get_title(level)
                                        : why_log_level_get_id(level));
}

static const WhyTableColumn log_columns[] = {
    {"time_ns", N_("Time"), WHY_CELL_TIME, WHY_MEMBER(WhyLogLine, time), .place = 1, .width = 14},
    {"track", NULL, WHY_CELL_INDEX, WHY_MEMBER(WhyLogLine, thread)},
    {"track_name", N_("Thread"), WHY_CELL_TRACK, WHY_MEMBER(WhyLogLine, thread)},
    {"level", N_("Level"), WHY_CELL_TEXT, .get = get_level, .place = 2, .width = 7},
    {"category", N_("Category"), WHY_CELL_TEXT, WHY_MEMBER(WhyLogLine, category), .width = 16},
    {"text", N_("Message"), WHY_CELL_TEXT, WHY_MEMBER(WhyLogLine, text), .width = 30,
     .expands = true},
    {"source", NULL, WHY_CELL_TEXT, WHY_MEMBER(WhyLogLine, origin)},
};

static bool scan_log(WhyTableScan *scan, GError **error)
{
    g_autoptr(WhyList) lines =
        why_log_list(scan->capture, scan->scope, WHY_LOG_VERBOSE, "", NULL, error);
    for (size_t i = 0; lines && i < lines->items.len; i++) {
        const uint32_t line = lines->items.at[i];
        why_table_scan_visit(scan, line, &scan->capture->log.at[line], NULL);
    }
    return lines != NULL;
}

const WhyTable why_log_table = {"log", WHY_COLUMNS(log_columns), .scan = scan_log};

/* Marks, which only the window has. The record is a WhyNote, and the source the WhyNotes. */

static WhyCell get_start(const WhyTableRow *row)
{
    return why_note_is_inside(row->capture, row->record)
               ? why_cell_value(why_note_range(row->capture, row->record).start)
               : why_cell_text(_("outside"));
}

static WhyCell get_duration(const WhyTableRow *row)
{
    const WhyNote *note = row->record;
    return why_cell_value(note->range.end - note->range.start);
}

static const WhyTableColumn mark_columns[] = {
    {NULL, N_("Start"), WHY_CELL_TIME, .get = get_start, .width = 14},
    {NULL, N_("Duration"), WHY_CELL_DURATION, .get = get_duration},
    {NULL, N_("Note"), WHY_CELL_TEXT, WHY_MEMBER(WhyNote, text), .width = 30, .expands = true},
};

const WhyTable why_marks_table = {"marks", WHY_COLUMNS(mark_columns)};

/* Builds a column of headings, facts and links. All text is shown as it is, never as markup. */
#pragma once

#include <gtk/gtk.h>
#include <stdint.h>

typedef struct {
    GtkBox *box;
    /* The grid that facts are being added to, or NULL. */
    GtkGrid *facts;
    int fact_count;
} WhySheet;

WhySheet why_sheet_new(void);
void why_sheet_add_title(WhySheet *sheet, const char *title, const char *subtitle);
void why_sheet_add_heading(WhySheet *sheet, const char *heading);
void why_sheet_add_line(WhySheet *sheet, const char *line);
void why_sheet_add_note(WhySheet *sheet, const char *note);
void why_sheet_add_banner(WhySheet *sheet, const char *text);
/* Starts a new group of facts, indented under `caption` unless that is empty. */
void why_sheet_begin_facts(WhySheet *sheet, const char *caption);
void why_sheet_add_fact(WhySheet *sheet, const char *key, const char *value);
/* A row that activates an action. `subtitle` may be NULL. Takes a floating `target`. */
void why_sheet_add_link(WhySheet *sheet, const char *title, const char *subtitle,
                        const char *figure, const char *action, GVariant *target);
/* A plain row that lines up with links that have details. */
void why_sheet_add_remainder(WhySheet *sheet, const char *title, const char *figure);
/* Makes the link added last open into a sheet of its own, which this returns. */
WhySheet why_sheet_add_details(WhySheet *sheet, bool open);
/* A list of any length, of which a button shows more. It keeps a copy of `data`. */
typedef void (*WhySheetItem)(WhySheet *sheet, uint32_t index, const void *data);
void why_sheet_add_list(WhySheet *sheet, const char *heading, uint32_t len, WhySheetItem add_item,
                        const void *data, size_t data_size);
/* A row of buttons, from pairs of a label and an action that end with NULL. */
void why_sheet_add_buttons(WhySheet *sheet, const char *const *labels_and_actions);

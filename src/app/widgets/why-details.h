/* Builds a column of headings, facts and links. All text is shown as it is, never as markup. */
#pragma once

#include <gtk/gtk.h>
#include <stdint.h>

typedef struct {
    GtkBox *box;
    /* The grid that facts are being added to, or NULL. */
    GtkGrid *facts;
    int fact_count;
} WhyDetails;

WhyDetails why_details_new(void);
void why_details_add_title(WhyDetails *details, const char *title, const char *subtitle);
void why_details_add_heading(WhyDetails *details, const char *heading);
void why_details_add_line(WhyDetails *details, const char *line);
void why_details_add_note(WhyDetails *details, const char *note);
void why_details_add_banner(WhyDetails *details, const char *text);
/* Starts a new group of facts, indented under `caption` unless that is empty. */
void why_details_begin_facts(WhyDetails *details, const char *caption);
void why_details_add_fact(WhyDetails *details, const char *key, const char *value);
/* A row that activates an action. `subtitle` may be NULL. Takes a floating `target`. */
void why_details_add_link(WhyDetails *details, const char *title, const char *subtitle,
                          const char *figure, const char *action, GVariant *target);
/* A plain row that lines up with links that have details. */
void why_details_add_remainder(WhyDetails *details, const char *title, const char *figure);
/* Makes the link added last open into a details of its own, which this returns. */
WhyDetails why_details_add_expander(WhyDetails *details, bool open);
/* A list of any length, of which a button shows more. It keeps a copy of `data`. */
typedef void (*WhyDetailsItem)(WhyDetails *details, uint32_t index, const void *data);
void why_details_add_list(WhyDetails *details, const char *heading, uint32_t len,
                          WhyDetailsItem add_item, const void *data, size_t data_size);
/* A row of buttons, from pairs of a label and an action that end with NULL. */
void why_details_add_buttons(WhyDetails *details, const char *const *labels_and_actions);

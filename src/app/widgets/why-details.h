/* Builds a details box: a column of headings, facts and links, added from the top down. All text is
 * shown as it is, never as markup.
 *
 *     Title             why_details_add_title()
 *     subtitle
 *     Heading           why_details_add_heading()
 *     key    value      why_details_add_fact()
 *     link    figure    why_details_add_link()
 */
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
/* A line is plain text, a note is dimmed, and a banner stands out on a tint. */
void why_details_add_line(WhyDetails *details, const char *line);
void why_details_add_note(WhyDetails *details, const char *note);
void why_details_add_banner(WhyDetails *details, const char *text);
/* Starts a new group of facts, indented under `caption` unless that is empty. */
void why_details_begin_facts(WhyDetails *details, const char *caption);
void why_details_add_fact(WhyDetails *details, const char *key, const char *value);
G_GNUC_PRINTF(3, 4)
void why_details_add_fact_printf(WhyDetails *details, const char *key, const char *format, ...);
/* A row that activates an action. `subtitle` may be NULL. Takes a floating `target`. */
void why_details_add_link(WhyDetails *details, const char *title, const char *subtitle,
                          const char *figure, const char *action, GVariant *target);
/* Sets the tooltip of what was added last. A link's is its title at first. */
void why_details_set_tooltip(WhyDetails *details, const char *text);
/* A row without an action, which lines up with links that have expanders. */
void why_details_add_remainder(WhyDetails *details, const char *title, const char *figure);
/* Puts an expander before the link that was added last, and returns the box that it opens. */
WhyDetails why_details_add_expander(WhyDetails *details, bool open);
/* Adds a heading and the first few of `len` items, with a button that shows more; or nothing for an
 * empty list. `data` is copied, since `add_item` is called again at each press. */
typedef void (*WhyDetailsItem)(WhyDetails *details, uint32_t index, const void *data);
void why_details_add_list(WhyDetails *details, const char *heading, uint32_t len,
                          WhyDetailsItem add_item, const void *data, size_t data_size);
/* A row of buttons, from pairs of a label and an action that end with NULL. */
void why_details_add_buttons(WhyDetails *details, const char *const *labels_and_actions);
/* A section is a place that can be filled later, and again: clearing it returns the box to fill. */
GtkWidget *why_details_add_section(WhyDetails *details);
WhyDetails why_details_clear_section(GtkWidget *section);

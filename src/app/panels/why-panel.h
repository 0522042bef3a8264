/* A page of the bottom pane that shows one table, with a caption and perhaps a drop-down, a filter
 * and a button. It finds its rows in a job, and only while it is in sight. A WhyPanelKind says
 * which table it is and how it follows the session; the columns are in src/tables. */
#pragma once

#include "why-rows-job.h"

#include <adwaita.h>

#define WHY_TYPE_PANEL (why_panel_get_type())
G_DECLARE_FINAL_TYPE(WhyPanel, why_panel, WHY, PANEL, AdwBin)

/* The drop-down's index and the filter's text, which is only lent. */
typedef struct {
    unsigned choice;
    const char *filter;
} WhyPanelControls;

/* All text is translatable. Only `title`, `table`, `applies`, `start_job` and `choose` must be set.
 */
typedef struct {
    const char *title;
    const WhyTable *table;
    /* The rows are found again when the frames change, on these signals of the session, and when
     * the slack arrives if they need that. */
    const char *signals[2];
    bool needs_slack;
    /* Whether there is anything to list. The panel is hidden while there is not. */
    bool (*applies)(WhySession *session);
    /* Whether the panel appears because the user asked for it, and so comes to the front. */
    bool (*is_asked_for)(WhySession *session);
    /* The drop-down's entries, ending with NULL. */
    const char *const *choices;
    const char *filter_hint;
    /* A button's label, and its action. */
    const char *button;
    const char *action;

    /* Gathers the inputs of the panel's analysis, and calls why_rows_job_start(). */
    void (*start_job)(WhySession *session, WhyPanelControls controls, WhyRowsReceiver receiver);
    /* A caption in place of the usual one, which is the range and the number of rows. */
    char *(*dup_caption)(WhySession *session, const WhyTableRows *rows);
    /* The user picked a row. The row may be older than the session's last change. */
    void (*choose)(WhySession *session, const WhyTableRow *row);
    /* The number of the row that goes with the session's selection, or WHY_NONE. */
    uint32_t (*locate)(WhySession *session, const WhyTableRows *rows);
} WhyPanelKind;

extern const WhyPanelKind why_hitch_panel;
extern const WhyPanelKind why_path_panel;
extern const WhyPanelKind why_what_if_panel;
extern const WhyPanelKind why_task_panel;
extern const WhyPanelKind why_gpu_panel;
extern const WhyPanelKind why_log_panel;
extern const WhyPanelKind why_note_panel;

/* Returns the new page. */
GtkWidget *why_panel_add(GtkNotebook *notebook, int tab, WhySession *session,
                         const WhyPanelKind *kind);
/* Shows or hides a page. Hiding the one in front brings the first page to the front. */
void why_panel_set_shown(GtkNotebook *notebook, GtkWidget *page, bool shown, bool to_front);

/* "Frame 3 (16 ms)", "Selected range (2 ms)" or "Whole capture". */
GString *why_panel_dup_scope_title(WhySession *session);
/* The same for why_session_dup_counted_scope(). */
GString *why_panel_dup_counted_title(WhySession *session);

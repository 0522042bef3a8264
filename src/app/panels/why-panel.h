/* A panel that lists something in the selected range, or else in the whole capture. It works only
 * while it is in sight, and off the main loop. A kind says what it lists. */
#pragma once

#include "why-session.h"
#include "why-table-view.h"

#define WHY_TYPE_PANEL (why_panel_get_type())
G_DECLARE_FINAL_TYPE(WhyPanel, why_panel, WHY, PANEL, AdwBin)

typedef enum {
    WHY_INPUT_RANGE = 1 << 0,
    WHY_INPUT_PATH = 1 << 1,
    WHY_INPUT_QUESTION = 1 << 2,
    WHY_INPUT_BREAKDOWN = 1 << 3,
    WHY_INPUT_SLACK = 1 << 4,
    WHY_INPUT_NOTES = 1 << 5,
} WhyPanelInputs;

/* All text is translatable. */
typedef struct {
    const char *title;
    /* Whether there is anything to list. The panel is absent while there is not. */
    bool (*applies)(WhySession *session);
    /* What its rows depend on, beside the frames. */
    WhyPanelInputs inputs;
    /* It comes to the front when it appears. */
    bool is_asked_for;
    /* A widget beside the table, and how to give it the rows, which may be NULL. Both may be NULL.
     */
    GtkWidget *(*new_side)(void);
    void (*update_side)(GtkWidget *side, const void *rows);
    /* What stands in place of the range and the number of rows. May be NULL. */
    char *(*dup_caption)(WhySession *session, const void *rows);
    /* A button for an action. May be NULL. */
    const char *button;
    const char *action;
    const WhyTableColumn *columns;
    unsigned column_count;
    /* WHY_NONE for a table that keeps its order. */
    unsigned sorted_column;
    /* For a drop-down, ending with NULL, and for an entry. Either may be NULL. */
    const char *const *choices;
    const char *filter_hint;

    /* The request has the choice, the entry's text and the order. */
    void *(*find)(const WhyRequest *request, GCancellable *cancellable, GError **error);
    GDestroyNotify free_rows;
    size_t (*count)(const void *rows);
    WhyCell (*get_cell)(const WhyCapture *capture, const void *rows, uint32_t row, unsigned column);
    void (*choose)(WhySession *session, const void *rows, uint32_t row);
    /* The row that goes with the selection, or WHY_NONE. May be NULL. */
    uint32_t (*locate)(WhySession *session, const void *rows);
} WhyPanelKind;

extern const WhyPanelKind why_hitch_panel;
extern const WhyPanelKind why_path_panel;
extern const WhyPanelKind why_what_if_panel;
extern const WhyPanelKind why_diff_panel;
extern const WhyPanelKind why_task_panel;
extern const WhyPanelKind why_gpu_panel;
extern const WhyPanelKind why_log_panel;
extern const WhyPanelKind why_note_panel;

void why_panel_add(GtkNotebook *notebook, int position, WhySession *session,
                   const WhyPanelKind *kind);
/* A page that goes gives way to the first. */
void why_panel_set_shown(GtkNotebook *notebook, GtkWidget *page, bool shown, bool to_front);

/* "Frame 3 (16 ms)", "Selected range (2 ms)" or "Whole capture". */
GString *why_panel_dup_scope_title(WhySession *session);

/* A panel that lists something in the selected range, or else in the whole capture. It works only
 * while it is in sight, and off the main loop. A kind says what it lists. */
#pragma once

#include "why-document.h"
#include "why-table.h"

#define WHY_TYPE_PANEL (why_panel_get_type())
G_DECLARE_FINAL_TYPE(WhyPanel, why_panel, WHY, PANEL, AdwBin)

/* All text is translatable. */
typedef struct {
    const char *title;
    bool (*applies)(const WhyCapture *capture);
    /* It lists the path, whatever range is selected. */
    bool is_of_path;
    /* What stands in place of the range and the number of rows. May be NULL. */
    char *(*dup_caption)(WhyDocument *document, const void *rows);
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
    char *(*dup_cell)(const WhyCapture *capture, const void *rows, uint32_t row, unsigned column);
    void (*choose)(WhyDocument *document, const void *rows, uint32_t row);
    /* The row that goes with the selection, or WHY_NONE. May be NULL. */
    uint32_t (*locate)(WhyDocument *document, const void *rows);
} WhyPanelKind;

extern const WhyPanelKind why_path_panel;
extern const WhyPanelKind why_task_panel;
extern const WhyPanelKind why_gpu_panel;
extern const WhyPanelKind why_log_panel;

GtkWidget *why_panel_new(WhyDocument *document, const WhyPanelKind *kind);

/* For kinds whose rows are a WhyList. */
size_t why_panel_count_list(const void *rows);
/* Empty for WHY_TIME_NONE. */
char *why_panel_dup_time(WhyTime time);
/* "Frame 3 (16 ms)", "Selected range (2 ms)" or "Whole capture". */
GString *why_panel_dup_scope_title(WhyDocument *document);

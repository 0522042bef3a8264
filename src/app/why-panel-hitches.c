#include "why-panel.h"

#include "why-hitches.h"
#include "why-navigation.h"
#include "why-sched.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

enum { CAUSE, STATE, FRAMES, DURATION, EXTRA };

typedef struct {
    WhyMemory *memory;
    WhyBreakdown *breakdown;
    WhySharedFrames *frames;
    WhyHitches hitches;
    WhyTime threshold;
} Rows;

static bool applies(WhyDocument *document)
{
    const WhyBreakdown *breakdown = why_findings_get_breakdown(why_document_get_findings(document));
    const WhyFrameSeries *series = why_document_get_frames(document);
    return breakdown && why_frame_duration(&series->frames[series->worst]) >
                            why_hitch_threshold(breakdown, why_document_get_budget(document));
}

static void free_rows(void *data)
{
    Rows *rows = data;
    why_memory_free(rows->memory);
    why_breakdown_unref(rows->breakdown);
    why_shared_frames_unref(rows->frames);
    g_free(rows);
}

static void *find(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){why_memory_new(0),
                   why_breakdown_ref(request->breakdown),
                   g_atomic_rc_box_acquire(request->frames),
                   {0},
                   why_hitch_threshold(request->breakdown, request->budget)};
    if (!why_hitches_find(rows->memory, rows->breakdown, &rows->frames->series, request->budget,
                          &rows->hitches)) {
        why_memory_explain_failure(rows->memory, cancellable, error);
        free_rows(rows);
        return NULL;
    }
    size_t kept = 0;
    for (size_t i = 0; i < rows->hitches.len; i++)
        if (rows->hitches.at[i].is_group || request->choice > 0)
            rows->hitches.at[kept++] = rows->hitches.at[i];
    rows->hitches.len = kept;
    return rows;
}

static size_t count(const void *rows)
{
    return ((const Rows *)rows)->hitches.len;
}

static char *dup_cell(const WhyCapture *capture, const void *data, uint32_t row, unsigned column)
{
    const Rows *rows = data;
    const WhyHitch *hitch = &rows->hitches.at[row];
    if (column == DURATION)
        return why_panel_dup_time(why_frame_duration(&rows->frames->series.frames[hitch->frame]));
    if (column == EXTRA)
        return g_strdup(why_time_signed(hitch->extra).text);
    if (!hitch->is_group) {
        g_autofree char *title = g_strdup_printf(_("Frame %u"), hitch->frame);
        return column == CAUSE ? g_strconcat("      ", title, NULL) : g_strdup("");
    }
    if (column != CAUSE)
        return g_strdup(column == STATE ? why_path_state_get_title(why_cause_state(hitch->cause))
                                        : why_text_count(hitch->count).text);
    g_autofree char *name =
        why_names_dup_text(capture, &rows->breakdown->names, why_cause_name(hitch->cause));
    return why_text_dup_printable(name, WHY_TEXT_NAME_CHARS);
}

static char *dup_caption(WhyDocument *document, const void *data)
{
    const Rows *rows = data;
    uint32_t slow = 0;
    for (size_t i = 0; i < rows->hitches.len; i++)
        slow += rows->hitches.at[i].is_group ? rows->hitches.at[i].count : 0;
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s frame of %s took over %s",
                                       "%s frames of %s took over %s", slow),
                           why_text_count(slow).text, why_text_count(rows->frames->series.len).text,
                           why_time_brief(rows->threshold).text);
}

static void choose(WhyDocument *document, const void *data, uint32_t row)
{
    const Rows *rows = data;
    if (&rows->frames->series == why_document_get_frames(document))
        why_go_to_frame(document, rows->hitches.at[row].frame);
}

static const WhyTableColumn columns[] = {
    [CAUSE] = {.title = N_("First Cause"), .width = 26, .is_text = true},
    [STATE] = {.title = N_("State"), .width = 12, .is_text = true, .is_narrow = true},
    [FRAMES] = {.title = N_("Frames"), .width = 7},
    [DURATION] = {.title = N_("Longest"), .width = 10},
    [EXTRA] = {.title = N_("Time Lost"), .width = 10},
};

static const char *const choices[] = {N_("Causes"), N_("Causes and their frames"), NULL};

const WhyPanelKind why_hitch_panel = {
    .title = N_("Hitches"),
    .applies = applies,
    .inputs = WHY_INPUT_BREAKDOWN | WHY_INPUT_QUESTION,
    .dup_caption = dup_caption,
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .sorted_column = WHY_NONE,
    .choices = choices,
    .find = find,
    .free_rows = free_rows,
    .count = count,
    .dup_cell = dup_cell,
    .choose = choose,
};

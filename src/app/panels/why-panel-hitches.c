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

static bool applies(WhySession *session)
{
    const WhyBreakdown *breakdown =
        why_frame_analysis_get_breakdown(why_session_get_frame_analysis(session));
    const WhyFrameSeries *series = why_session_get_frames(session);
    return breakdown && why_frame_duration(&series->frames[series->worst]) >
                            why_hitch_threshold(breakdown, why_session_get_budget(session));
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

static WhyCell get_cell(const WhyCapture *capture, const void *data, uint32_t row, unsigned column)
{
    const Rows *rows = data;
    const WhyHitch *hitch = &rows->hitches.at[row];
    if (column == DURATION)
        return why_cell_duration(why_frame_duration(&rows->frames->series.frames[hitch->frame]));
    if (column == EXTRA)
        return why_cell(WHY_CELL_CHANGE, hitch->extra);
    if (column == FRAMES)
        return why_cell(WHY_CELL_COUNT, hitch->is_group ? hitch->count : WHY_CELL_EMPTY);
    if (column == STATE)
        return why_cell_text(
            hitch->is_group ? why_path_state_get_title(why_cause_state(hitch->cause)) : NULL);
    WhyCell cell =
        why_cell_take(hitch->is_group ? why_names_dup_text(capture, &rows->breakdown->names,
                                                           why_cause_name(hitch->cause))
                                      : g_strdup_printf(_("Frame %u"), hitch->frame));
    cell.indent = !hitch->is_group;
    return cell;
}

static char *dup_caption(WhySession *session, const void *data)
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

static void choose(WhySession *session, const void *data, uint32_t row)
{
    const Rows *rows = data;
    if (&rows->frames->series == why_session_get_frames(session))
        why_go_to_frame(session, rows->hitches.at[row].frame);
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
    .get_cell = get_cell,
    .choose = choose,
};

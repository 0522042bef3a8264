#include "why-panel.h"

#include "why-distribution-view.h"
#include "why-navigation.h"
#include "why-series.h"

#include <glib/gi18n-lib.h>

enum { NAME, VERDICT, OLD, NEW, CHANGE, PATH_CHANGE };

static bool applies(WhySession *session)
{
    return why_session_get_baseline(session) != NULL;
}

typedef struct {
    WhyDiff *diff;
    /* Only to tell whether the rows are of the present baseline. */
    const WhyCapture *old_capture;
} Rows;

static void free_rows(void *data)
{
    why_diff_free(((Rows *)data)->diff);
    g_free(data);
}

/* The old capture's series that has the name of the one shown here, or else what its window shows.
 */
static const WhyFrameSeries *find_old_series(const WhyRequest *request)
{
    const WhyCapture *old = request->old_capture;
    const WhyFrameSeries *shown = request->old_frames ? &request->old_frames->series : NULL;
    if (!shown || !request->frames || strcmp(shown->name, request->frames->series.name) == 0)
        return shown;
    const WhyCapture *new = request->capture;
    g_autofree uint32_t *counterparts = why_series_dup_counterparts(
        (WhySeriesOfCapture){new, new->frame_series.at, new->frame_series.len},
        (WhySeriesOfCapture){old, old->frame_series.at, old->frame_series.len});
    for (size_t i = 0; i < new->frame_series.len; i++)
        if (new->frame_series.at[i].frames == request->frames->series.frames &&
            counterparts[i] != WHY_NONE)
            return &old->frame_series.at[counterparts[i]];
    return shown;
}

static void *find(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    const WhyCapture *const captures[WHY_SIDES] = {request->old_capture, request->capture};
    const WhyFrameSeries *const series[WHY_SIDES] = {
        find_old_series(request), request->frames ? &request->frames->series : NULL};
    WhyDiff *diff = why_diff_new(captures, series, cancellable, error);
    return diff ? g_memdup2(&(Rows){diff, request->old_capture}, sizeof(Rows)) : NULL;
}

static size_t count(const void *rows)
{
    return ((const Rows *)rows)->diff->changes.len;
}

static WhyCell get_cell(const WhyCapture *capture, const void *rows, uint32_t row, unsigned column)
{
    const WhyChange *change = &((const Rows *)rows)->diff->changes.at[row];
    const WhyCost *old = &change->costs[WHY_OLD];
    const WhyCost *new = &change->costs[WHY_NEW];
    switch (column) {
    case NAME:
        return why_cell_text(change->name);
    case VERDICT:
        return why_cell_text(why_verdict_get_title(change->verdict));
    case CHANGE:
        return why_cell(WHY_CELL_CHANGE, new->time - old->time);
    case PATH_CHANGE:
        return why_cell(WHY_CELL_CHANGE, old->on_path == WHY_TIME_NONE
                                             ? WHY_CELL_EMPTY
                                             : new->on_path - old->on_path);
    default:
        return why_cell_duration(column == OLD ? old->time : new->time);
    }
}

static char *dup_caption(WhySession *session, const void *rows)
{
    return why_diff_dup_sentence(((const Rows *)rows)->diff);
}

/* Both windows go there. */
static void choose(WhySession *session, const void *data, uint32_t row)
{
    const Rows *rows = data;
    WhySession *const sessions[WHY_SIDES] = {why_session_get_baseline(session), session};
    if (!sessions[WHY_OLD] || why_session_get_capture(sessions[WHY_OLD]) != rows->old_capture)
        return;
    for (WhySide side = 0; side < WHY_SIDES; side++) {
        const WhySliceId example = rows->diff->changes.at[row].costs[side].example;
        if (example < why_session_get_capture(sessions[side])->slices.len)
            why_go_to_slice(sessions[side], example);
        else
            why_session_notice(sessions[side],
                               _("Nothing of that name runs in this capture’s typical frames"));
    }
}

static void update_side(GtkWidget *side, const void *rows)
{
    why_distribution_view_set(WHY_DISTRIBUTION_VIEW(side),
                              rows ? ((const Rows *)rows)->diff->frames : NULL);
}

static const WhyTableColumn columns[] = {
    [NAME] = {.title = N_("Name"), .width = 16, .is_text = true},
    [VERDICT] = {.title = N_("Verdict"), .width = 18, .is_text = true, .is_narrow = true},
    [OLD] = {.title = N_("Old"), .width = 8},
    [NEW] = {.title = N_("New"), .width = 8},
    [CHANGE] = {.title = N_("Change"), .width = 9},
    [PATH_CHANGE] = {.title = N_("On the Path"), .width = 9},
};

const WhyPanelKind why_diff_panel = {
    .title = N_("Comparison"),
    .applies = applies,
    .inputs = WHY_INPUT_QUESTION,
    .is_asked_for = true,
    .dup_caption = dup_caption,
    .button = N_("Show the Old Capture"),
    .action = "win.show-baseline",
    .new_side = why_distribution_view_new,
    .update_side = update_side,
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .sorted_column = WHY_NONE,
    .find = find,
    .free_rows = free_rows,
    .count = count,
    .get_cell = get_cell,
    .choose = choose,
};

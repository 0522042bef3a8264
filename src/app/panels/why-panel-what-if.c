/* Each row estimates the frame with that one name scaled. The chosen row also gives the new path.
 */
#include "why-panel.h"

#include "why-navigation.h"
#include "why-text.h"
#include "why-what-if.h"

#include <glib/gi18n-lib.h>

enum { NAME, ON_PATH, SLACK, ESTIMATE, CHANGE, ON_NEW_PATH };

static const double factors[] = {0.5, 0.75, 0.9, 0, 1.5, 2};
static const char *const choices[] = {N_("If it took half as long"),
                                      N_("If it took a quarter less"),
                                      N_("If it took a tenth less"),
                                      N_("If it took no time"),
                                      N_("If it took half as long again"),
                                      N_("If it took twice as long"),
                                      NULL};

typedef struct {
    WhyWhatIf *what_if;
    /* NULL if none is chosen. */
    char *scaled_name;
    uint32_t frame;
} Rows;

static bool applies(WhySession *session)
{
    return why_session_get_frames(session) != NULL;
}

static void free_rows(void *data)
{
    Rows *rows = data;
    why_what_if_free(rows->what_if);
    g_free(rows->scaled_name);
    g_free(rows);
}

static void *find(const WhyRequest *request, GCancellable *cancellable, GError **error)
{
    const WhyScale scale = {request->scaled_name, factors[request->choice], true};
    const WhyQuestion question = {request->frame,     WHY_RANKED_FRAMES, &scale,
                                  scale.name != NULL, scale.factor,      request->text};
    WhyWhatIf *what_if =
        why_what_if_new(request->capture, &request->frames->series, &question, cancellable, error);
    return what_if ? g_memdup2(&(Rows){what_if, g_strdup(scale.name), request->frame}, sizeof(Rows))
                   : NULL;
}

static size_t count(const void *rows)
{
    return ((const Rows *)rows)->what_if->rows.len;
}

static char *dup_name(const WhyCapture *capture, const Rows *rows, uint32_t row)
{
    return why_names_dup_text(capture, &rows->what_if->names, rows->what_if->rows.at[row].name);
}

static WhyCell get_cell(const WhyCapture *capture, const void *data, uint32_t row, unsigned column)
{
    const Rows *rows = data;
    const WhyEstimate *estimate = &rows->what_if->rows.at[row];
    if (column == NAME)
        return why_cell_take(dup_name(capture, rows, row));
    if (column == CHANGE)
        return why_cell(WHY_CELL_CHANGE, estimate->trial == WHY_TIME_NONE
                                             ? WHY_CELL_EMPTY
                                             : estimate->trial - rows->what_if->recorded);
    if (column == SLACK && estimate->has_slack && estimate->slack == WHY_TIME_NONE)
        return why_cell_no_duration(_("not awaited"));
    const WhyTime times[] = {[ON_PATH] = estimate->on_path > 0 ? estimate->on_path : WHY_TIME_NONE,
                             [SLACK] = estimate->slack,
                             [ESTIMATE] = estimate->trial,
                             [ON_NEW_PATH] = rows->scaled_name && estimate->on_new_path > 0
                                                 ? estimate->on_new_path
                                                 : WHY_TIME_NONE};
    return why_cell_duration(times[column]);
}

static char *dup_caption(WhySession *session, const void *data)
{
    const Rows *rows = data;
    const WhyShortText recorded = why_time_brief(rows->what_if->recorded);
    g_autofree char *took =
        rows->frame == WHY_NONE
            ? g_strdup_printf(_("The mean frame took %s."), recorded.text)
            : g_strdup_printf(_("Frame %u took %s."), rows->frame, recorded.text);
    g_autofree char *name =
        why_text_dup_printable(rows->scaled_name ? rows->scaled_name : "", WHY_TEXT_NAME_CHARS / 2);
    g_autofree char *estimate = rows->scaled_name
                                    ? g_strdup_printf(_("With %s changed: about %s."), name,
                                                      why_time_brief(rows->what_if->estimate).text)
                                    : g_strdup(_("Choose a row to see the new path."));
    return g_strconcat(took, " ", estimate, NULL);
}

static void choose(WhySession *session, const void *data, uint32_t row)
{
    const Rows *rows = data;
    g_autofree char *name = dup_name(why_session_get_capture(session), rows, row);
    if (rows->what_if->rows.at[row].example != WHY_NONE && rows->frame != WHY_NONE)
        why_go_to_slice(session, rows->what_if->rows.at[row].example);
    why_session_set_scaled_name(session, name);
}

static uint32_t locate(WhySession *session, const void *data)
{
    const Rows *rows = data;
    for (uint32_t row = 0; rows->scaled_name && row < count(rows); row++) {
        g_autofree char *name = dup_name(why_session_get_capture(session), rows, row);
        if (strcmp(name, rows->scaled_name) == 0)
            return row;
    }
    return WHY_NONE;
}

static const WhyTableColumn columns[] = {
    [NAME] = {.title = N_("Name"), .width = 16, .is_text = true},
    [ON_PATH] = {.title = N_("On the Path"), .width = 10},
    [SLACK] = {.title = N_("Slack"), .width = 10},
    [ESTIMATE] = {.title = N_("Estimated Frame"), .width = 10},
    [CHANGE] = {.title = N_("Change"), .width = 10},
    [ON_NEW_PATH] = {.title = N_("On the New Path"), .width = 10},
};

const WhyPanelKind why_what_if_panel = {
    .title = N_("What If"),
    .applies = applies,
    .inputs = WHY_INPUT_RANGE | WHY_INPUT_QUESTION,
    .dup_caption = dup_caption,
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .sorted_column = WHY_NONE,
    .choices = choices,
    .filter_hint = N_("Name"),
    .find = find,
    .free_rows = free_rows,
    .count = count,
    .get_cell = get_cell,
    .choose = choose,
    .locate = locate,
};

/* The sentence that tells the user what an export wrote and what it left out. */
#include "why-trace-export.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Marks a singular and a plural for xgettext. */
#define NN_(one, many) one, many

static const char *const nouns[WHY_EXPORT_FIGURES][2] = {
    [WHY_EXPORTED_SLICES] = {NN_("%s slice", "%s slices")},
    [WHY_EXPORTED_TASKS] = {NN_("%s task", "%s tasks")},
    [WHY_EXPORTED_FLOWS] = {NN_("%s flow", "%s flows")},
    [WHY_EXPORTED_FRAMES] = {NN_("%s frame", "%s frames")},
    [WHY_EXPORTED_GPU_WORK] = {NN_("%s span of GPU work", "%s spans of GPU work")},
    [WHY_EXPORTED_COUNTER_VALUES] = {NN_("%s counter value", "%s counter values")},
    [WHY_EXPORTED_SAMPLES] = {NN_("%s sample", "%s samples")},
    [WHY_PLAIN_STATES] = {NN_("%s thread state", "%s thread states")},
    [WHY_PLAIN_LOG_LINES] = {NN_("%s log line", "%s log lines")},
    [WHY_PLAIN_BOOKMARKS] = {NN_("%s bookmark", "%s bookmarks")},
    [WHY_CUT_LINKS] = {NN_("%s link", "%s links")},
    [WHY_CUT_FRAMES] = {NN_("%s frame", "%s frames")},
    [WHY_LOST_WAKEUPS] = {NN_("%s wake-up", "%s wake-ups")},
    [WHY_LOST_WAITS] = {NN_("%s wait", "%s waits")},
    [WHY_LOST_GPU_LINKS] = {NN_("%s link from GPU work to its thread",
                                "%s links from GPU work to its thread")},
    [WHY_LOST_FRAMES] = {NN_("%s frame", "%s frames")},
    [WHY_LOST_DETAILS] = {NN_("%s detail, such as a unit or a source line",
                              "%s details, such as units and source lines")},
};

static char *dup_figure(WhyExportFigure figure, uint64_t count)
{
    GString *text =
        g_string_new(g_dngettext(GETTEXT_PACKAGE, nouns[figure][0], nouns[figure][1], count));
    g_string_replace(text, "%s", why_text_count(count).text, 1);
    return g_string_free(text, FALSE);
}

/* The figures from `first` to `last` that are not zero, or NULL if all are. */
static char *dup_list(const WhyExportSummary *summary, WhyExportFigure first, WhyExportFigure last)
{
    char *list = NULL;
    for (WhyExportFigure figure = first; figure <= last; figure++) {
        if (summary->of[figure] == 0)
            continue;
        g_autofree char *before = list;
        g_autofree char *item = dup_figure(figure, summary->of[figure]);
        /* Translators: joins the items of a list, such as "3 slices, 2 tasks". */
        list =
            before ? g_strdup_printf(C_("list", "%s, %s"), before, item) : g_steal_pointer(&item);
    }
    return list;
}

bool why_export_summary_is_empty(const WhyExportSummary *summary)
{
    for (WhyExportFigure figure = 0; figure <= WHY_PLAIN_BOOKMARKS; figure++)
        if (summary->of[figure] > 0)
            return false;
    return true;
}

char *why_export_summary_dup_sentence(const WhyExportSummary *summary)
{
    g_autofree char *written = dup_list(summary, WHY_EXPORTED_SLICES, WHY_EXPORTED_SAMPLES);
    g_autofree char *plain = dup_list(summary, WHY_PLAIN_STATES, WHY_PLAIN_BOOKMARKS);
    g_autofree char *cut = dup_list(summary, WHY_CUT_LINKS, WHY_CUT_FRAMES);
    g_autofree char *lost = dup_list(summary, WHY_LOST_WAKEUPS, WHY_LOST_DETAILS);
    GString *text = g_string_new(NULL);
    if (written)
        g_string_append_printf(text, _("Exported %s."), written);
    else if (!plain)
        g_string_append(text, _("There is nothing to export in this range."));
    if (plain)
        g_string_append_printf(g_string_append_c(text, ' '), _("Written as ordinary slices: %s."),
                               plain);
    if (cut)
        g_string_append_printf(g_string_append_c(text, ' '),
                               _("Left out for reaching beyond the selection: %s."), cut);
    if (lost)
        g_string_append_printf(g_string_append_c(text, ' '), _("The format cannot hold %s."), lost);
    return g_strchug(g_string_free(text, FALSE));
}

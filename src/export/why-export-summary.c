/* The sentence that tells the user what an export wrote and what it left out. */
#include "why-trace-export.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>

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

/* Appends a sentence that lists the figures from `first` to `last` that are not zero, if any. */
static void add_sentence(GString *text, const char *sentence, const WhyExportSummary *summary,
                         WhyExportFigure first, WhyExportFigure last)
{
    g_autofree char *list = NULL;
    for (WhyExportFigure figure = first; figure <= last; figure++) {
        if (summary->of[figure] == 0)
            continue;
        g_autofree char *before = list;
        const uint64_t count = summary->of[figure];
        g_autoptr(GString) item =
            g_string_new(g_dngettext(GETTEXT_PACKAGE, nouns[figure][0], nouns[figure][1], count));
        g_string_replace(item, "%s", why_text_count(count).text, 1);
        /* Translators: joins the items of a list, such as "3 slices, 2 tasks". */
        list =
            before ? g_strdup_printf(C_("list", "%s, %s"), before, item->str) : g_strdup(item->str);
    }
    if (list)
        g_string_replace(g_string_append(g_string_append_c(text, ' '), sentence), "%s", list, 1);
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
    GString *text = g_string_new(NULL);
    add_sentence(text, _("Exported %s."), summary, WHY_EXPORTED_SLICES, WHY_EXPORTED_SAMPLES);
    if (why_export_summary_is_empty(summary))
        g_string_append(text, _("There is nothing to export in this range."));
    add_sentence(text, _("Written as ordinary slices: %s."), summary, WHY_PLAIN_STATES,
                 WHY_PLAIN_BOOKMARKS);
    add_sentence(text, _("Left out for reaching beyond the selection: %s."), summary, WHY_CUT_LINKS,
                 WHY_CUT_FRAMES);
    add_sentence(text, _("The format cannot hold %s."), summary, WHY_LOST_WAKEUPS,
                 WHY_LOST_DETAILS);
    return g_strchug(g_string_free(text, FALSE));
}
